//! Which older version the open model is compared with. The comparison is made again for each build.

use std::path::PathBuf;

use super::jobs::JobKind;
use super::open::for_watching;
use super::stage::{Baseline, CameraMove, ComparisonView, Focus, StageAction};
use super::state::Session;
use super::work::Work;
use crate::anim;
use crate::document::file_title;
use crate::import::Options;

#[derive(Default)]
pub(crate) struct Comparing {
    pub baseline: Option<Baseline>,
    /// Whether the baseline has just been chosen, so that its first comparison is brought into view.
    is_new: bool,
    /// What was on show before the last reload, unless that is the baseline already.
    pub previous: Option<Baseline>,
    /// A file to compare with as soon as a model is open.
    awaited: Option<(PathBuf, Options)>,
}

impl Session {
    /// For the start of the program, when the model is still being opened.
    pub fn compare_once_open(&mut self, path: PathBuf, options: Options) {
        self.comparing.awaited = Some((path, for_watching(options)));
    }

    pub(super) fn compare_with(&mut self, path: PathBuf, options: Options) {
        self.jobs.abandon(&[JobKind::OpenBaseline]);
        self.start(file_title(&path), Work::OpenBaseline(path, Box::new(options)));
    }

    pub(super) fn compare_with_previous(&mut self) {
        if let Some(previous) = self.comparing.previous.take() {
            self.take_baseline(previous);
        }
    }

    /// Call it before the stage takes a model that was read again.
    pub(super) fn keep_previous_version(&mut self) {
        let (built, figure) = (self.stage.document().built.clone(), self.stage.character.figure.clone());
        self.comparing.previous = Some(Baseline { title: "the one before the reload".to_owned(), built, figure });
    }

    pub(super) fn take_baseline(&mut self, baseline: Baseline) {
        self.jobs.abandon(&[JobKind::OpenBaseline, JobKind::Compare]);
        (self.comparing.baseline, self.comparing.is_new, self.stage.overlays.comparison) = (Some(baseline), true, None);
    }

    pub(super) fn take_comparison(&mut self, view: ComparisonView) -> Result<(), anim::Error> {
        self.stage.overlays.comparison = Some(view);
        if !std::mem::take(&mut self.comparing.is_new) {
            return self.stage.apply(StageAction::Focus(self.stage.selection.focus));
        }
        self.stage.apply(StageAction::Focus(Focus::Changes))?;
        self.stage.apply(StageAction::Camera(CameraMove::FrameAll))
    }

    pub(super) fn stop_comparing(&mut self) -> Result<(), anim::Error> {
        self.jobs.abandon(&[JobKind::OpenBaseline, JobKind::Compare]);
        (self.comparing.baseline, self.stage.overlays.comparison) = (None, None);
        if self.stage.selection.focus == Focus::Changes {
            self.stage.selection.focus = Focus::Joint;
        }
        self.stage.apply(StageAction::Camera(CameraMove::FrameAll))
    }

    /// Another document has been opened.
    pub(super) fn forget_comparisons(&mut self) {
        self.jobs.abandon(&[JobKind::OpenBaseline]);
        if let Some((path, options)) = std::mem::take(&mut self.comparing).awaited {
            self.compare_with(path, options);
        }
    }

    pub(super) fn start_comparison(&mut self) {
        let is_due = self.stage.overlays.comparison.is_none() && self.jobs.find(JobKind::Compare).is_none();
        if let Some(baseline) = self.comparing.baseline.clone().filter(|_| is_due) {
            let (model, figure) = (self.stage.document().built.model.clone(), self.stage.character.figure.clone());
            self.start(baseline.title.clone(), Work::Compare(baseline, model, figure));
        }
    }
}
