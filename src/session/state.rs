//! The session itself: its parts, how actions reach them, and what is due after each.

use std::path::PathBuf;
use std::sync::Arc;

use super::action::{Action, Purpose};
use super::browser::Browser;
use super::checks::Checks;
use super::comparing::Comparing;
use super::editor::Editor;
use super::jobs::{JobKind, Jobs, Ticket};
use super::messages::{Messages, Notice};
use super::open::ToOpen;
use super::recovery::Recovery;
use super::stage::{Figure, Focus, Mode, PlayCommand, Stage, StageAction};
use super::task::Task;
use super::work::{Job, Opened, Work};
use crate::anim::{self, LayerMode};
use crate::document::folder::PreviewCache;
use crate::document::{
    Built, Change, CueSpec, Document, DraftFolder, EditError, FileKey, Id, LayerSpec, Opening, Problem, SourceSpec,
};
use crate::import::Sources;
use crate::scene::Quality;

/// What only the window can do.
pub(crate) enum Request {
    /// Runs the job, and passes its outcome to [`Session::finish`].
    Run(Ticket, Job),
    /// Shows a file dialog, and answers with `Chosen` or `Cancel`.
    Choose(Purpose),
    /// From now on, calls [`Session::files_changed`] when any of these change.
    Watch(Vec<Arc<Sources>>),
    /// Another document has taken the place of the last.
    Opened,
    /// Puts a file at the top of the recent ones.
    Remember(PathBuf),
    ClearRecent,
    SetQuality(Quality),
    ChooseAdapter(String),
    Quit,
}

/// Something that ends the open document, once nothing would be lost by it.
pub(super) enum Leaving {
    /// It is loaded first, so nobody is asked about a file that will not open, and edits made meanwhile are covered.
    For(Box<Opened>),
    Quit {
        waits_for_write: bool,
    },
}

/// The steps of opening, saving and quitting that are waiting for something.
#[derive(Default)]
pub(super) struct Waiting {
    pub leaving: Option<Leaving>,
    /// Whether the user is choosing files.
    pub for_choice: bool,
    /// An export or a picture that starts once the model is built.
    pub write: Option<(Task, PathBuf)>,
    /// A file that is being added, whose first clip plays once it is built.
    pub added: Option<FileKey>,
    /// What was last asked to open, until it does.
    pub last_opening: Option<ToOpen>,
}

pub(crate) struct Session {
    pub editor: Editor,
    pub stage: Stage,
    pub messages: Messages,
    pub jobs: Jobs,
    /// The graphics adapters' names, each with whether it is in use.
    pub adapters: Vec<(String, bool)>,
    pub browser: Option<Browser>,
    pub(super) preview_cache: Option<Arc<PreviewCache>>,
    pub(super) checks: Checks,
    pub comparing: Comparing,
    pub(super) recovery: Recovery,
    pub(super) waiting: Waiting,
    watched: Vec<Arc<Sources>>,
    pub(super) requests: Vec<Request>,
}

impl Session {
    /// With nothing open. Unsaved edits are kept in `drafts`, and the browser's thumbnails in `previews`.
    pub fn new(drafts: Option<DraftFolder>, previews: Option<PreviewCache>) -> Self {
        let document = Document::new(Default::default(), Arc::new(Built::empty()), None);
        let (figure, editor) = (Figure::new(document.model()), Editor::new(Opening::default(), document, ""));
        let stage = Stage::new(editor.document().clone(), figure).expect("an empty setup suits any model");
        let (messages, jobs, waiting, watched, requests) = Default::default();
        Self {
            adapters: Vec::new(),
            editor,
            stage,
            messages,
            jobs,
            browser: None,
            preview_cache: previews.map(Arc::new),
            checks: Checks::new(),
            comparing: Comparing::default(),
            recovery: Recovery::new(drafts),
            waiting,
            watched,
            requests,
        }
    }

    /// The recipe as it is shown, with its model.
    pub fn document(&self) -> &Document {
        self.editor.document()
    }

    /// What the recipe asks for in vain. There is no telling while its model is still to be built.
    pub fn problems(&self) -> &[Problem] {
        if self.editor.is_built() { &self.document().problems } else { &[] }
    }

    /// Whether time is passing for a model that is on show.
    pub fn is_playing(&self) -> bool {
        self.stage.transport().playing && self.shown_browser().is_none()
    }

    /// What the window has been asked to do since this was last called.
    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    pub fn apply(&mut self, action: impl Into<Action>) {
        let action = action.into();
        log::debug!("{action:?}");
        if let Err(notice) = self.try_apply(action) {
            self.messages.notice = Some(notice);
        }
        self.settle();
    }

    /// The actions of one frame. Those after one that puts another document on show are dropped, since their indices are
    /// into the last one's model.
    pub fn apply_all(&mut self, actions: Vec<Action>) {
        let model = self.document().built.model.clone();
        for action in actions {
            if Arc::ptr_eq(&model, &self.document().built.model) {
                self.apply(action);
            }
        }
    }

    fn try_apply(&mut self, action: Action) -> Result<(), Notice> {
        if ends_driving(&action) {
            self.stop_driving()?;
        }
        match action {
            Action::Drive(action) => self.drive(action)?,
            // A whole drive is undone as one.
            Action::EndGesture if self.stage.transport().driving.is_some() => {}
            Action::Stage(action) => {
                let enters_mix =
                    action == StageAction::Play(PlayCommand::SetMode(Mode::Mix)) && self.mode() == Mode::Clip;
                if enters_mix && !self.editor.recipe().playback.has_cues() {
                    self.suggest(false)?;
                }
                self.stage.apply(action)?;
            }
            Action::File(action) => self.apply_file_action(action)?,
            Action::Browse(action) => self.browse(action)?,
            Action::Change(change) => self.change(change)?,
            Action::RetimeCue(id, mut cue) => {
                if self.mode() == Mode::Mix {
                    let (mixer, now_s) = self.stage.transport().timeline();
                    cue = self.document().keep_moment(mixer, now_s, id, cue)?;
                }
                self.change(Change::Cue(id, cue))?;
            }
            Action::SetClipSource(source) => self.set_clip_source(source)?,
            Action::SetWeight(clip, weight) => {
                let playing = self.stage.transport().clip_source().unwrap_or(SourceSpec::NOTHING);
                self.set_clip_source(playing.with_weight(clip, weight, self.document().keys()))?;
            }
            Action::TakeBlendToMix => self.take_blend_to_mix()?,
            Action::LayOutCrossfade => {
                self.suggest(true)?;
                self.play_mix_from_start()?;
            }
            Action::EndGesture => self.editor.end_gesture(),
            Action::Refuse(cause) => return Err(EditError::Unfit(cause.to_owned()).into()),
            Action::Undo => self.editor.undo(),
            Action::Redo => self.editor.redo(),
            Action::MeasurePacking(clip) => self.measure_packing(clip),
            Action::GoToFinding(index) => {
                if let Some((code, place)) = self.findings().get(index).map(|finding| (finding.code, finding.place)) {
                    self.stage.go_to_finding(index, place)?;
                    if ["retarget-doubt", "not-humanoid"].contains(&code) {
                        self.stage.go_to_joint_map(place)?;
                    }
                }
            }
            Action::DismissNotice => self.messages.notice = None,
            Action::DismissRemark => self.messages.remark = None,
            Action::SetQuality(quality) => {
                self.stage.viewport.view.quality = quality;
                self.requests.push(Request::SetQuality(quality));
            }
            Action::ChooseAdapter(name) => self.requests.push(Request::ChooseAdapter(name)),
            Action::ClearRecent => self.requests.push(Request::ClearRecent),
        }
        Ok(())
    }

    fn mode(&self) -> Mode {
        self.stage.transport().mode
    }

    pub(super) fn change(&mut self, change: Change) -> Result<(), Notice> {
        if matches!(change, Change::ShowParts(_)) {
            self.stage.selection.revealed = None;
        }
        self.messages
            .notice
            .take_if(|notice| matches!((notice, &change), (Notice::EditRefused(_), Change::AddEdits(_))));
        self.editor.change(change)?;
        Ok(self.stage.show(self.editor.document(), None)?)
    }

    /// Gives the Mix view the Clip view's last crossfade, or else what that plays.
    fn suggest(&mut self, ignores_loop_range: bool) -> Result<(), anim::Error> {
        let cues = self.stage.transport().last_crossfade();
        self.editor
            .suggest(cues.iter().map(|cue| CueSpec::of(cue, self.document().keys())).collect(), ignores_loop_range);
        self.stage.show(self.editor.document(), None)
    }

    fn play_mix_from_start(&mut self) -> Result<(), anim::Error> {
        let commands = [PlayCommand::SetMode(Mode::Mix), PlayCommand::Stop, PlayCommand::TogglePlay];
        commands.into_iter().try_for_each(|command| self.stage.apply(StageAction::Play(command)))
    }

    fn set_clip_source(&mut self, source: SourceSpec) -> Result<(), Notice> {
        let clip = source.resolve_in(self.document().keys()).and_then(|it| it.as_clip());
        match (self.stage.transport().blend(), clip) {
            (Some(id), None) => self.change(Change::Blend(id, source))?,
            (None, None) => self.change(Change::AddBlend(Id::fresh(), source))?,
            (Some(id), Some(_)) => self.change(Change::Remove(id))?,
            (None, Some(_)) => {}
        }
        let command = clip.map_or(PlayCommand::SetMode(Mode::Clip), PlayCommand::Swap);
        Ok(self.stage.apply(StageAction::Play(command))?)
    }

    fn take_blend_to_mix(&mut self) -> Result<(), Notice> {
        let transport = self.stage.transport();
        let cue = CueSpec {
            looping: transport.looping,
            ..CueSpec::new(transport.clip_source().ok_or(EditError::Gone)?, 0.0, 0.0)
        };
        let mode = if self.editor.recipe().playback.has_cues() { LayerMode::Override } else { LayerMode::Blend };
        let (id, mut layer) = (Id::fresh(), LayerSpec::new("", mode, []));
        layer.cues.push(id, cue);
        self.change(Change::AddLayer(Id::fresh(), layer))?;
        self.stage.apply(StageAction::Focus(Focus::Cue(id)))?;
        Ok(self.play_mix_from_start()?)
    }

    pub(super) fn start(&mut self, title: String, work: Work) {
        let ticket = self.jobs.start(work.kind(), title);
        self.requests.push(Request::Run(ticket, Job(work)));
    }

    /// Does whatever has become due. Every way into the session ends here, so none of them has to know what that is.
    pub(super) fn settle(&mut self) {
        // A write waits for any build, so that starts first. Leaving may then bring a document that needs another.
        self.start_build();
        let started = self.start_write();
        self.go_on_leaving();
        if self.mode() == Mode::Clip {
            self.editor.drop_suggestion();
        }
        if let Err(notice) = started.and(self.stage.show(self.editor.document(), None).map_err(Notice::from)) {
            self.messages.notice = Some(notice);
        }
        self.start_build();
        self.start_comparison();
        self.start_checks();
        self.start_previews();
        self.tell_of_problems();
        let sources = self.editor.sources();
        if !sources.iter().map(Arc::as_ptr).eq(self.watched.iter().map(Arc::as_ptr)) {
            self.watched.clone_from(&sources);
            self.requests.push(Request::Watch(sources));
        }
    }

    /// One runs at a time, so that each can start from the cache of the one before.
    fn start_build(&mut self) {
        if self.jobs.find(JobKind::Build).is_none()
            && let Some((rig, cache, reread)) = self.editor.next_build()
        {
            self.start(self.document().title(), Work::Build(rig, cache, reread));
        }
    }

    /// Each problem gets one notice, which goes when the problems do.
    fn tell_of_problems(&mut self) {
        let (problems, messages) = (&self.editor.document().problems, &mut self.messages);
        if !self.editor.is_built() || *problems == messages.told {
            return;
        }
        let was_shown = messages.notice.take_if(|notice| matches!(notice, Notice::Unresolved(_))).is_some();
        let has_news = problems.iter().any(|problem| !messages.told.contains(problem));
        if (has_news || was_shown) && !problems.is_empty() {
            messages.notice.get_or_insert_with(|| Notice::Unresolved(problems.clone()));
        }
        messages.told.clone_from(problems);
    }
}

/// Whether it takes the playhead, or the recipe, away from a take that is being recorded.
fn ends_driving(action: &Action) -> bool {
    match action {
        Action::Stage(StageAction::Play(PlayCommand::SetSpeed(speed))) => *speed <= 0.0,
        Action::Stage(action) => matches!(
            action,
            StageAction::Play(_)
                | StageAction::ShowMoment(..)
                | StageAction::ShowPose(_)
                | StageAction::SelectClips(_)
                | StageAction::GoToChange(_)
        ),
        Action::Drive(_) | Action::Change(_) | Action::RetimeCue(..) | Action::EndGesture => false,
        Action::DismissNotice
        | Action::DismissRemark
        | Action::SetQuality(_)
        | Action::ChooseAdapter(_)
        | Action::MeasurePacking(_) => false,
        _ => true,
    }
}
