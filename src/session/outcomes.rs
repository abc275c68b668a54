//! What the session makes of each job that ends, well or badly.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::editor::Reread;
use super::jobs::{JobKind, Ticket};
use super::messages::{Notice, Remark};
use super::stage::Figure;
use super::state::{Leaving, Request, Session};
use super::work::{Done, JobError, Outcome};
use crate::anim;
use crate::document::{Built, Lost, file_title};
use crate::model::{Finding, Severity};

impl Session {
    /// Does nothing if the job has been abandoned.
    pub fn finish(&mut self, ticket: &Ticket, Outcome(outcome): Outcome) {
        let Some(job) = self.jobs.finish(ticket) else { return };
        let taken = match outcome {
            Ok(done) => self.take_success(done, job.title, ticket.kind),
            Err(error) => self.take_failure(error, job.title, ticket),
        };
        if let Err(notice) = taken {
            self.messages.notice = Some(notice);
        }
        self.settle();
    }

    fn take_success(&mut self, done: Done, title: String, kind: JobKind) -> Result<(), Notice> {
        match done {
            Done::Opened(opened) => self.waiting.leaving = Some(Leaving::For(opened)),
            Done::Imported { files, cache, failures } => {
                self.editor.take_imports(&cache, &files);
                self.add_files(files)?;
                if !failures.is_empty() {
                    return Err(Notice::SomeNotAdded(failures));
                }
            }
            Done::Built { result, cache, reread } => {
                self.editor.take_cache(cache);
                self.messages.build_failure = None;
                match result {
                    Ok((built, figure)) => self.take_built(built, figure, reread)?,
                    Err(error) => self.messages.build_failure = Some(error),
                }
            }
            Done::Checked(findings, repairs) => self.take_findings(findings, repairs),
            Done::Baseline(baseline) => self.take_baseline(baseline),
            Done::Compared(view) => self.take_comparison(*view)?,
            Done::Stretches(stretches) => self.stage.selection.take_stretches(stretches),
            Done::Packings(costs) => self.take_packings(costs),
            Done::Written if kind == JobKind::Write => {
                log::info!("wrote {title}");
                self.messages.remark = Some(Remark::Saved { title });
            }
            Done::Written => {}
            Done::Listed { browser, rules_failure } => {
                self.requests.push(Request::Remember(browser.folder.clone()));
                self.take_browser(*browser, rules_failure);
            }
            Done::Previewed(previews) => {
                if let Some(browser) = &mut self.browser {
                    browser.take_previews(previews);
                }
            }
        }
        Ok(())
    }

    fn take_failure(&mut self, error: JobError, title: String, ticket: &Ticket) -> Result<(), Notice> {
        log::info!("{:?} of {title} failed: {error}", ticket.kind);
        match ticket.kind {
            JobKind::Open | JobKind::List | JobKind::Import => {
                let names_its_file = matches!(error, JobError::File(_) | JobError::NotDrawn { .. });
                let lost = if let JobError::File(error) = &error { Lost::behind(error) } else { None };
                return Err(match lost.filter(|_| ticket.kind == JobKind::Open) {
                    Some(lost) => Notice::Lacks(error, lost.into()),
                    None if names_its_file => Notice::NotOpened(error),
                    None => Notice::OpeningFailed { title, error },
                });
            }
            JobKind::Build => self.messages.build_failure = Some(error),
            JobKind::Write => {
                // A quit that was waiting for it would hide that it failed.
                self.waiting.leaving.take_if(|leaving| matches!(leaving, Leaving::Quit { .. }));
                if !ticket.progress.is_cancelled() {
                    return Err(Notice::NotWritten(error));
                }
                self.messages.remark = Some(Remark::Cancelled);
            }
            JobKind::KeepDraft => self.messages.remark = Some(Remark::NoDraft(error)),
            JobKind::Check => {
                let bug = Finding::new("not-read", Severity::Warning, "The checks ran into a bug in rigscope.");
                self.take_findings([self.findings(), &[bug]].concat(), Vec::new());
            }
            JobKind::OpenBaseline => return Err(Notice::NotCompared(error)),
            JobKind::Compare => {
                self.stop_comparing()?;
                return Err(Notice::NotCompared(error));
            }
            // Only a bug gets here, and trying again would meet it again.
            JobKind::ReadPreviews | JobKind::DrawPreview => {
                let title = self.browser.take().map(|browser| file_title(&browser.folder)).unwrap_or_default();
                return Err(Notice::OpeningFailed { title, error });
            }
            JobKind::Stretches => self.stage.selection.take_stretches(Vec::new()),
            JobKind::MeasurePacking => {}
        }
        Ok(())
    }

    fn take_built(&mut self, built: Arc<Built>, figure: Figure, reread: Reread) -> Result<(), anim::Error> {
        if !Arc::ptr_eq(&built.model, &self.document().built.model) {
            self.forget_checks();
            if !built.work.reloaded.is_empty() {
                self.keep_previous_version();
            }
        }
        self.editor.take_built(built.clone());
        self.stage.show(self.editor.document(), Some(figure))?;
        if let refused @ [_, ..] = &self.editor.retract_refused_edits()[..] {
            self.messages.notice = Some(Notice::EditRefused(refused.to_vec()));
        }

        built.unreadable.iter().for_each(|error| log::info!("not reloaded: {error}"));
        let asked_for = (reread == Reread::Everything && built.unreadable.is_empty()).then(|| self.document().title());
        if let Some(title) = asked_for.or_else(|| titles(&built.work.reloaded)) {
            log::info!("reloaded {title}");
            self.messages.remark = Some(Remark::Reloaded { title });
        }
        if let Some(added) = self.waiting.added.take_if(|file| built.file(file).is_some()) {
            self.stage.show_added(built.file(&added).map(|report| report.clips.clone()).unwrap_or_default())?;
        }
        Ok(())
    }
}

/// Such as "skin.png" or "hero.gltf and 2 more"; `None` for no files.
fn titles(paths: &[PathBuf]) -> Option<String> {
    let names: BTreeSet<String> = paths.iter().map(|path| file_title(path)).collect();
    match &Vec::from_iter(names)[..] {
        [] => None,
        all @ [first, _, _, ..] => Some(format!("{first} and {} more", all.len() - 1)),
        few => Some(few.join(" and ")),
    }
}
