//! Opening, adding, saving and quitting, none of which may lose an edit unasked.

use std::path::PathBuf;
use std::sync::Arc;

use super::app::App;
use super::jobs::{self, Choice, Done, Job, Loaded, Opened};
use crate::document::{Origin, Wanted, is_setup};

use crate::import::Options;
use crate::ui::{Dialog, Remark};
use crate::viewer::{Purpose, Request};

/// Something that ends the open document. A file is loaded first, so nobody is asked about one that will not open, and
/// edits made while it loads are covered too.
pub(super) enum Leaving {
    For(Box<Opened>),
    Quit,
}

impl App {
    pub fn request(&mut self, request: Request) {
        match request {
            Request::Choose(purpose) => {
                self.held = None;
                self.choose(purpose);
            }
            Request::Open(paths) => self.open(paths, Options::default()),
            Request::OpenSample => self.start(Job::Open(vec![Origin::Sample], Box::default())),
            Request::OpenSampleSetup => self.start(Job::SampleSetup),
            Request::Add(paths) => {
                let options = jobs::watchable(Default::default());
                let added = paths.into_iter().map(|path| Wanted::new(Origin::File(path), &options));
                self.start(Job::Files(self.viewer.document.wanted().into_iter().chain(added).collect()));
            }
            Request::Reread { file, options } => {
                let mut wanted = self.viewer.document.wanted();
                if let Some(changed) = wanted.get_mut(file) {
                    changed.options = *options;
                    self.start(Job::Files(wanted));
                }
            }
            Request::Reload => self.reload(true),
            Request::Save => {
                self.held = None;
                self.save();
            }
            Request::SaveTo(path) => self.save_to(path),
            Request::Write(task, path) => self.start_task(task, path),
            Request::CancelTask => self.writing.iter_mut().for_each(|writing| writing.cancel()),
            Request::Proceed { save: true } => self.save(),
            Request::Proceed { save: false } => self.proceed(),
            Request::Notify(message) => self.panels.notice = Some(message),
            Request::CancelLoad => self.load = None,
            Request::ClearRecent => self.preferences.recent.clear(),
            Request::SetQuality(quality) => {
                self.screen.set_quality(quality);
                self.preferences.quality = Some(quality);
            }
            Request::Quit => self.leave(Leaving::Quit),
        }
    }

    /// Files dropped on a model of the user's own may be clips for it, so they get asked.
    pub fn take_drop(&mut self, mut paths: Vec<PathBuf>) {
        if paths.is_empty() {
            return;
        }
        paths.sort_by_key(|path| !is_setup(path));
        let document = &self.viewer.document;
        let is_own = document.main_path().is_some() || document.files.len() > 1 || self.viewer.has_unsaved_edits();
        if is_own && !is_setup(&paths[0]) {
            self.panels.dialog = Some(Dialog::Dropped(paths));
        } else {
            self.request(Request::Open(paths));
        }
    }

    pub fn finish(&mut self, done: Done) {
        match done {
            Done::Loaded(progress, result) => {
                // A load that was cancelled or overtaken is no longer the current one.
                if self.load.take_if(|load| Arc::ptr_eq(&load.progress, &progress)).is_some() {
                    match result {
                        Ok(Loaded::Opened(opened)) => self.leave(Leaving::For(opened)),
                        Ok(Loaded::Files(files)) => self.panels.notice = self.viewer.set_files(files).err(),
                        Err(message) => self.panels.notice = Some(format!("Could not open {message}")),
                    }
                }
            }
            Done::Checked(model, findings) => {
                self.checking = false;
                self.viewer.set_findings(&model, findings);
            }
            Done::Wrote(result) => self.finish_task(result),
            Done::Changed => return self.reload(false),
            Done::Reloaded(progress, attempt) => self.finish_reload(&progress, *attempt),
            Done::Chose(purpose, choice) => {
                self.choosing = false;
                match choice {
                    Choice::Files(paths) => match purpose.request(paths.clone()) {
                        // The system's dialog has asked only about a file of the very name that was chosen.
                        Request::Write(task, path)
                            if !(path == paths[0] && path.exists()) && task.replaces(&path, &self.viewer) =>
                        {
                            self.panels.dialog =
                                Some(Dialog::Path { purpose, text: path.display().to_string(), no_service: false });
                        }
                        request => self.request(request),
                    },
                    Choice::Cancelled => self.held = None,
                    Choice::NoDialog => {
                        let text = if let Purpose::Write(task) = purpose {
                            task.file_name(&self.viewer)
                        } else {
                            String::new()
                        };
                        self.panels.dialog = Some(Dialog::Path { purpose, text, no_service: true });
                    }
                }
            }
        }
        self.redraw();
    }

    /// Edits that an earlier run left unsaved come back with their file, or with none in place of the sample.
    pub fn open(&mut self, paths: Vec<PathBuf>, options: Options) {
        let orphan = self.recovery.orphan(paths.first().map(PathBuf::as_path));
        let origins: Vec<Origin> = paths.into_iter().map(Origin::File).collect();
        self.start(match orphan {
            Some(draft) => Job::Restore(draft),
            None => Job::Open(if origins.is_empty() { vec![Origin::Sample] } else { origins }, Box::new(options)),
        });
    }

    fn start(&mut self, job: Job) {
        self.panels.notice = None;
        self.load = Some(jobs::load(job, self.screen.preparer(), &self.proxy));
    }

    fn choose(&mut self, purpose: Purpose) {
        if !std::mem::replace(&mut self.choosing, true) {
            let recent = self.preferences.recent.first().filter(|_| matches!(purpose, Purpose::Open | Purpose::Add));
            let near = self.viewer.document.main_path().or(recent.map(PathBuf::as_path));
            jobs::choose(purpose, &self.screen.window, near, &self.viewer, &self.proxy);
        }
    }

    fn save(&mut self) {
        match self.viewer.document.path.clone() {
            Some(path) => self.save_to(path),
            None => self.choose(Purpose::Save),
        }
    }

    fn save_to(&mut self, path: PathBuf) {
        self.panels.notice = self.viewer.save(path).err().map(|error| format!("Could not save {error}"));
        if self.panels.notice.is_some() {
            self.held = None;
        } else {
            self.remember_document();
            self.proceed();
        }
    }

    fn leave(&mut self, leaving: Leaving) {
        self.held = Some(leaving);
        if self.viewer.has_unsaved_edits() { self.panels.dialog = Some(Dialog::Unsaved) } else { self.proceed() }
    }

    fn proceed(&mut self) {
        match self.held.take() {
            None => {}
            Some(Leaving::Quit) => {
                self.recovery.forget();
                self.quitting = true;
            }
            Some(Leaving::For(opened)) => {
                let Opened { mut viewer, on_gpu: uploaded, draft } = *opened;
                if let Some(draft) = draft {
                    viewer.mark_unsaved();
                    self.recovery.adopt(draft);
                    self.panels.remark = Some(Remark::brief("Your unsaved edits are back".to_owned()));
                }
                viewer.take_habits_from(&self.viewer);
                self.on_gpu = (viewer.document.model.clone(), uploaded);
                self.viewer = viewer;
                self.panels.reset();
                self.remember_document();
            }
        }
    }

    fn remember_document(&mut self) {
        if let Some(path) = self.viewer.document.main_path() {
            self.preferences.remember(path);
            self.save_preferences();
        }
    }
}
