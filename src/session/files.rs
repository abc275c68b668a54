//! Opening, adding, reloading, saving and quitting, none of which may lose a decision unasked.

use std::path::{Path, PathBuf};

use super::action::{FileAction, Purpose};
use super::checks::Checks;
use super::driving::DriveAction;
use super::editor::Reread;
use super::jobs::JobKind;
use super::messages::{Messages, Notice, Question, Remark};
use super::open::{Recovered, ToOpen, for_watching};
use super::stage::{PlayCommand, StageAction};
use super::state::{Leaving, Request, Session};
use super::task::Task;
use super::work::{Opened, Work};
use crate::document::{Change, File, Origin, Prop, SaveError, file_title, is_setup};
use crate::import::Options;
use crate::model::ClipId;

impl Session {
    /// Opens what the program was started with.
    pub fn open_arguments(&mut self, paths: Vec<PathBuf>, options: Options) {
        self.open(ToOpen::Arguments(paths, Box::new(options)));
    }

    pub(super) fn apply_file_action(&mut self, action: FileAction) -> Result<(), Notice> {
        // Whatever it is, it answers the question or the choice that was open.
        (self.messages.question, self.waiting.for_choice) = (None, false);
        match action {
            FileAction::Choose(purpose) => self.choose(purpose),
            FileAction::Chosen(purpose, paths) => self.take_choice(&purpose, paths)?,
            FileAction::Dropped(paths) => self.take_drop(paths),
            FileAction::Open(paths) => self.open(ToOpen::Files(paths)),
            FileAction::OpenSample => self.open(ToOpen::Sample),
            FileAction::OpenSampleSetup(which) => self.open(ToOpen::SampleSetup(which)),
            FileAction::Add(paths) => self.add(&paths)?,
            FileAction::AddProp(joint, path) => {
                let file = File::new(Origin::file(path), &for_watching(Options::default()));
                self.start(file.origin.title(), Work::Import(vec![File { prop: Some(Prop::new(joint)), ..file }]));
            }
            FileAction::Locate(lost, found) => {
                self.change(Change::Locate(lost, found))?;
                self.editor.end_gesture();
            }
            FileAction::OpenLocated(lost, found) => {
                if let Some(earlier) = self.waiting.last_opening.take() {
                    self.open(ToOpen::Again(Box::new(earlier), lost, found));
                }
            }
            FileAction::Compare(path) => self.compare_with(path, for_watching(Options::default())),
            FileAction::CompareWithPrevious => self.compare_with_previous(),
            FileAction::StopComparing => self.stop_comparing()?,
            FileAction::CancelLoad => self.jobs.abandon(&JobKind::LOADING),
            FileAction::Reload => match self.shown_browser() {
                Some(browser) => self.list_folder(browser.folder.clone()),
                None => {
                    self.editor.ask_to_reread(Reread::Everything);
                    self.follow_setup();
                }
            },
            FileAction::LoadSetup => {
                self.waiting.leaving = None;
                self.load_setup();
            }
            FileAction::Save => match self.document().setup_path.clone() {
                Some(path) => self.save(&path, None)?,
                None => self.choose(Purpose::Save),
            },
            FileAction::SaveTo(path) => self.save(&path, None)?,
            FileAction::SaveOver { path, found } => self.save(&path, Some(&found))?,
            FileAction::Write(task, path) => match self.writing_title() {
                Some(title) => return Err(Notice::StillWriting { title }),
                None => self.waiting.write = Some((task, path)),
            },
            FileAction::CancelWrite => {
                (self.waiting.write, self.waiting.leaving) = (None, None);
                if let Some(job) = self.jobs.find(JobKind::Write) {
                    job.ticket.progress.cancel();
                }
            }
            FileAction::Quit => {
                self.jobs.abandon(&[JobKind::Open]);
                self.waiting.leaving = Some(Leaving::Quit { waits_for_write: false });
            }
            FileAction::Discard => self.leave(),
            FileAction::QuitWhenWritten => self.waiting.leaving = Some(Leaving::Quit { waits_for_write: true }),
            FileAction::QuitWithoutWriting => {
                self.waiting.write = None;
                self.jobs.abandon(&[JobKind::Write]);
            }
            FileAction::Cancel => self.waiting.leaving = None,
        }
        Ok(())
    }

    fn choose(&mut self, purpose: Purpose) {
        self.waiting.for_choice = true;
        self.requests.push(Request::Choose(purpose));
    }

    /// The system's dialog has asked only about a file of the very name that was chosen, before any extension was added.
    fn take_choice(&mut self, purpose: &Purpose, paths: Vec<PathBuf>) -> Result<(), Notice> {
        let (chosen, action) = (paths[0].clone(), purpose.action(paths));
        match self.replaced_by(&action).filter(|replaced| *replaced != chosen) {
            Some(path) => self.messages.question = Some(Question::Replace { path, action }),
            None => self.apply_file_action(action)?,
        }
        Ok(())
    }

    /// The first file that an action would write over, if any.
    pub fn replaced_by(&self, action: &FileAction) -> Option<PathBuf> {
        match action {
            FileAction::SaveTo(path) => path.exists().then(|| path.clone()),
            FileAction::Write(task, path) => task.first_replaced(path, &self.stage),
            _ => None,
        }
    }

    /// Files dropped on a model of the user's own may be clips for it, so they get asked.
    fn take_drop(&mut self, mut paths: Vec<PathBuf>) {
        paths.sort_by_key(|path| !is_setup(path));
        let has_files = self.editor.recipe().rig.files.iter().any(|file| file.origin.path().is_some());
        let is_own = has_files || self.editor.setup().is_some() || self.editor.has_unsaved_edits();
        if is_own && !is_setup(&paths[0]) && !paths[0].is_dir() {
            self.messages.question = Some(Question::Dropped(paths));
        } else {
            self.open(ToOpen::Files(paths));
        }
    }

    pub(super) fn open(&mut self, what: ToOpen) {
        if let Some(folder) = what.folder() {
            return self.list_folder(folder.clone());
        }
        self.jobs.abandon(&[JobKind::Open]);
        (self.waiting.leaving, self.messages.notice) = (None, None);
        self.waiting.last_opening = Some(what.clone());
        self.start(what.title(), Work::Open(what, self.recovery.folder.clone()));
    }

    /// Files join the recipe once they have been read, so one that cannot be never does. Any number may be on their way.
    pub(super) fn add(&mut self, paths: &[PathBuf]) -> Result<(), Notice> {
        let (rig, options) = (&self.editor.recipe().rig, for_watching(Options::default()));
        let files = paths.iter().map(|path| File::new(Origin::file(path), &options));
        let (lenders, own): (Vec<File>, Vec<File>) = files.partition(|file| rig.would_borrow_from(&file.origin));
        if let Some(last) = own.last() {
            self.start(last.origin.title(), Work::Import(own));
        }
        self.add_files(lenders)
    }

    /// They are added to the recipe as it is now, whatever has changed since they were asked for.
    pub(super) fn add_files(&mut self, files: Vec<File>) -> Result<(), Notice> {
        let count_before = self.editor.recipe().rig.files.len();
        self.editor.end_gesture();
        let clip_names = self.editor.clip_names_in(&files);
        self.change(Change::AddFiles(files, clip_names))?;
        self.editor.end_gesture();
        self.waiting.added = self.editor.recipe().rig.file_keys().into_iter().nth(count_before);
        Ok(())
    }

    /// One of the files that [`Request::Watch`] named has changed on disk.
    pub fn files_changed(&mut self) {
        self.editor.ask_to_reread(Reread::ChangedFiles);
        if self.editor.setup_has_news() {
            self.follow_setup();
        } else if !self.editor.setup_has_changed() {
            self.forget_setup_messages();
        }
        self.settle();
    }

    /// Loads a setup file that another program has changed, unless that would replace unsaved edits.
    fn follow_setup(&mut self) {
        if !self.editor.setup_has_changed() {
            self.forget_setup_messages();
        } else if self.editor.has_unsaved_edits() {
            self.messages.notice = Some(Notice::SetupChanged { title: self.document().title() });
        } else {
            self.load_setup();
        }
    }

    fn load_setup(&mut self) {
        self.forget_setup_messages();
        match self.editor.load_setup() {
            Ok(()) => self.messages.remark = Some(Remark::Reloaded { title: self.document().title() }),
            Err(error) => self.messages.setup_failure = Some(error),
        }
    }

    fn forget_setup_messages(&mut self) {
        self.messages.notice.take_if(|notice| matches!(notice, Notice::SetupChanged { .. }));
        self.messages.setup_failure = None;
    }

    fn save(&mut self, path: &Path, may_lose: Option<&str>) -> Result<(), Notice> {
        match self.editor.save(path, may_lose) {
            Ok(()) => {
                self.forget_setup_messages();
                self.messages.notice.take_if(|notice| matches!(notice, Notice::NotSaved(_)));
                self.messages.remark = Some(Remark::Saved { title: file_title(path) });
                self.discard_draft();
                self.requests.push(Request::Remember(path.to_owned()));
            }
            Err(SaveError::ChangedOutside(found)) => {
                self.messages.question = Some(Question::SetupChanged { path: path.to_owned(), found });
            }
            Err(SaveError::Failed(error)) => {
                self.waiting.leaving = None;
                return Err(Notice::NotSaved(error));
            }
        }
        Ok(())
    }

    /// The export or picture that is being written, or is about to be.
    fn writing_title(&self) -> Option<String> {
        let waiting = self.waiting.write.as_ref().map(|(_, path)| file_title(path));
        waiting.or_else(|| Some(self.jobs.find(JobKind::Write)?.title.clone()))
    }

    /// An export or a picture shows all of the recipe, so it waits for any build. It then has its own copy of that.
    pub(super) fn start_write(&mut self) -> Result<(), Notice> {
        let is_building = self.jobs.find(JobKind::Build).is_some();
        let Some((task, path)) = self.waiting.write.take_if(|_| !is_building) else { return Ok(()) };
        let possible = if self.editor.is_built() {
            self.document().check_output(&path).map_err(Notice::NotSaved)
        } else {
            Err(Notice::NotBuilt)
        };
        if possible.is_err() {
            self.waiting.leaving = None;
            return possible;
        }
        let title = file_title(&path);
        let work = match task {
            Task::Export(export) => Work::Export(self.editor.document().clone(), export, path),
            Task::Picture(picture) => Work::Picture(Box::new(picture.job(&self.stage)), path),
        };
        self.start(title, work);
        Ok(())
    }

    /// Leaves the document if that is wanted and would lose nothing. Otherwise it asks about the first thing in the way.
    pub(super) fn go_on_leaving(&mut self) {
        if self.writing_title().is_none() {
            self.messages.question.take_if(|question| matches!(question, Question::StillWriting { .. }));
        }
        if self.messages.question.is_some() || self.waiting.for_choice {
            return;
        }
        match (&self.waiting.leaving, self.writing_title()) {
            (None, _) | (Some(Leaving::Quit { waits_for_write: true }), Some(_)) => {}
            (Some(Leaving::Quit { .. }), Some(title)) => {
                self.messages.question = Some(Question::StillWriting { title })
            }
            (Some(Leaving::For(_)), _) if self.waiting.write.is_some() => {}
            // Clips on their way will be an unsaved edit, and are asked about then.
            _ if self.jobs.find(JobKind::Import).is_some() => {}
            _ if self.editor.has_unsaved_edits() => self.messages.question = Some(Question::Unsaved),
            _ => self.leave(),
        }
    }

    fn leave(&mut self) {
        let Some(leaving) = self.waiting.leaving.take() else { return };
        self.discard_draft();
        self.jobs.abandon(&[JobKind::Import, JobKind::Build]);
        match leaving {
            Leaving::For(opened) => self.replace_document(*opened),
            Leaving::Quit { .. } => {
                self.recovery.has_ended = true;
                self.requests.push(Request::Quit);
            }
        }
    }

    pub(super) fn replace_document(
        &mut self,
        Opened { editor, mut stage, recovered, browsed, starts_driving }: Opened,
    ) {
        let taken = stage.take_view_from(&self.stage, browsed.is_some());
        // A clip file that the rules put on a character opens with that, and is what the user came to see.
        let own_file = browsed.as_ref().and_then(|(path, _)| {
            stage.document().built.files[1..].iter().find(|it| it.key.origin == Origin::file(path))
        });
        let own_clip = own_file.and_then(|file| file.clips.clone().next()).map(ClipId);
        let taken = taken.and(own_clip.map_or(Ok(()), |clip| stage.apply(StageAction::Play(PlayCommand::Swap(clip)))));
        self.checks.target = browsed.map_or_else(Checks::no_rules, |(_, target)| target);
        self.forget_comparisons();
        if let Some(browser) = &mut self.browser {
            browser.is_shown = false;
        }
        (self.editor, self.stage, self.waiting) = (editor, stage, Default::default());
        let about_preferences = self.messages.notice.take().filter(|notice| matches!(notice, Notice::Preferences(_)));
        self.messages = Messages { notice: about_preferences.or(taken.err().map(Notice::from)), ..Messages::default() };
        self.forget_checks();
        match recovered {
            Recovered::Nothing => {}
            Recovered::Restored(draft) => {
                self.recovery.adopt(*draft);
                self.messages.remark = Some(Remark::Restored);
            }
            Recovered::Failed { title, error } => self.messages.notice = Some(Notice::NotRestored { title, error }),
            Recovered::Waiting { title } => _ = self.messages.notice.get_or_insert(Notice::EditsWaiting { title }),
        }
        // The file may have changed since it was read: after a kill, or by the save that came just before this.
        self.follow_setup();
        if starts_driving && let Err(notice) = self.drive(DriveAction::Start) {
            self.messages.notice = Some(notice);
        }
        self.requests.push(Request::Opened);
        self.requests.extend(self.editor.document().main_path().map(|path| Request::Remember(path.to_owned())));
    }
}
