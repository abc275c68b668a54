//! How the session lists a folder, keeps its previews coming, and opens its files.

use std::path::PathBuf;

use super::browser::{BrowseAction, Browser};
use super::jobs::JobKind;
use super::messages::Notice;
use super::open::ToOpen;
use super::state::Session;
use super::work::Work;
use crate::document::{Error, FileKey, Origin, file_title};

impl Session {
    /// The browser, while its grid is in place of the model.
    pub fn shown_browser(&self) -> Option<&Browser> {
        self.browser.as_ref().filter(|browser| browser.is_shown)
    }

    pub(super) fn list_folder(&mut self, folder: PathBuf) {
        self.jobs.abandon(&[JobKind::List]);
        self.start(file_title(&folder), Work::List(folder));
    }

    /// A folder that is listed again keeps its query and its current file.
    pub(super) fn take_browser(&mut self, mut browser: Browser, rules_failure: Option<Error>) {
        self.jobs.abandon(&[JobKind::ReadPreviews, JobKind::DrawPreview]);
        if let Some(old) = self.browser.take().filter(|old| old.folder == browser.folder) {
            let current = old.current.map(|at| &old.entries[at].file.path);
            browser.current = browser.entries.iter().position(|entry| Some(&entry.file.path) == current);
            browser.query = old.query;
            browser.relist();
        }
        self.messages.notice.take_if(|notice| matches!(notice, Notice::RulesNotRead(_)));
        if let Some(error) = rules_failure {
            self.messages.notice = Some(Notice::RulesNotRead(error));
        }
        self.browser = Some(browser);
    }

    pub(super) fn browse(&mut self, action: BrowseAction) -> Result<(), Notice> {
        let Some(browser) = &mut self.browser else { return Ok(()) };
        let (entry, on_character) = match action {
            BrowseAction::Open(entry) => (Some(entry), false),
            BrowseAction::PlayOnCharacter(entry) => (Some(entry), true),
            BrowseAction::Step(by) => {
                let entry = browser.neighbour(by);
                let is_clips =
                    entry.and_then(|at| browser.entries[at].readable()).is_some_and(|it| it.is_clips_alone());
                (entry, browser.plays_on_character && is_clips)
            }
            BrowseAction::Show(shown) => {
                browser.is_shown = shown;
                (None, false)
            }
            BrowseAction::OnScreen(tiles) => {
                browser.on_screen = tiles;
                (None, false)
            }
            BrowseAction::Query(query) => {
                browser.query = query;
                browser.relist();
                (None, false)
            }
        };
        let chosen = entry.and_then(|at| browser.entries.get(at));
        let Some((path, target)) = chosen.map(|entry| (entry.file.path.clone(), entry.target.clone())) else {
            return Ok(());
        };
        (browser.current, browser.plays_on_character) = (entry, on_character);
        if on_character {
            browser.is_shown = false;
            return self.play_on_character(path);
        }
        self.open(ToOpen::Browsed(path, target));
        Ok(())
    }

    fn play_on_character(&mut self, path: PathBuf) -> Result<(), Notice> {
        let key = FileKey { origin: Origin::file(&path), repeat: 0 };
        match self.document().built.file(&key).map(|report| report.clips.clone()) {
            Some(clips) => Ok(self.stage.show_added(clips)?),
            None if self.editor.recipe().rig.file(&key).is_some() => Ok(()),
            None => self.add(&[path]),
        }
    }

    /// Only while the grid is shown, so that they never take time from a model that is playing.
    pub(super) fn start_previews(&mut self) {
        let is_idle = |kind: JobKind| self.jobs.find(kind).is_none();
        let to_read = self.shown_browser().filter(|_| is_idle(JobKind::ReadPreviews)).map(Browser::next_to_read);
        let to_draw = self.shown_browser().filter(|_| is_idle(JobKind::DrawPreview)).and_then(Browser::next_to_draw);
        if let Some(wanted) = to_read.filter(|wanted| !wanted.is_empty()) {
            self.start(String::new(), Work::ReadPreviews(wanted, self.preview_cache.clone()));
        }
        if let Some(wanted) = to_draw {
            self.start(String::new(), Work::DrawPreview(wanted, self.preview_cache.clone()));
        }
    }
}
