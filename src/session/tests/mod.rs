//! Drives a session with no window, GPU or thread. Jobs run when the test says, in whatever order it likes.

mod browsing;
mod comparing;
mod editing;
pub(crate) mod folder;
mod leaving;
mod locating;
mod model_based;
mod playing;
mod recovering;
mod reloading;
mod saving;
mod undoing;

use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::time::{Duration, Instant};

use super::editor::Editor;
use super::open::Recovered;
use super::work::{Job, Opened};
use super::*;
use crate::document::{Cache, Change, ClipKey, DraftFolder, Edit, Id, MarkerSpec, Opening, Recipe};
use crate::import::Progress;
use crate::model::Model;
use crate::scene::Scene;

struct NoGraphics;

impl Graphics for NoGraphics {
    fn prepare(&self, _: &Scene<'_>) -> Result<(), GraphicsError> {
        Ok(())
    }

    fn thumbnail(&self, _: &Model) -> Result<image::RgbaImage, GraphicsError> {
        Ok(image::RgbaImage::new(1, 1))
    }

    fn write_picture(&self, _: PictureJob, _: &Path, _: &Progress) -> Result<(), GraphicsError> {
        Err("there is no GPU".into())
    }
}

/// Does for a session what the window does.
pub(crate) struct Driver {
    session: Session,
    /// Those that have been asked for and have not run.
    queued: Vec<(Ticket, Job)>,
    /// What the last file dialog was for.
    pub choosing: Option<Purpose>,
    pub has_quit: bool,
    now: Instant,
}

impl Deref for Driver {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

impl DerefMut for Driver {
    fn deref_mut(&mut self) -> &mut Session {
        &mut self.session
    }
}

impl Driver {
    pub fn new(drafts: Option<DraftFolder>) -> Self {
        Self {
            session: Session::new(drafts, None),
            queued: Vec::new(),
            choosing: None,
            has_quit: false,
            now: Instant::now(),
        }
    }

    pub fn after(action: FileAction) -> Self {
        let mut driver = Self::new(None);
        driver.act(action);
        driver
    }

    pub fn sample() -> Self {
        Self::after(FileAction::OpenSample)
    }

    /// On a model that is not on disk.
    pub fn of(model: Model) -> Self {
        let (mut driver, mut opening, progress) =
            (Self::new(None), Opening::of_models([("rig.glb", model)]), Progress::default());
        let document = opening.build(&progress).unwrap();
        driver.replace_document(
            Opened::new(Editor::new(opening, document, ""), Recovered::Nothing, &NoGraphics, &progress).unwrap(),
        );
        driver.settle();
        driver.run_jobs();
        driver
    }

    /// As if it had been read from a file of this name.
    pub fn add_model(&mut self, name: &str, model: Model) {
        let mut cache = Cache::default();
        let file = cache.hold(name, model);
        self.editor.take_imports(&cache, std::slice::from_ref(&file));
        self.add_files(vec![file]).unwrap();
        self.settle();
        self.run_jobs();
    }

    /// As if the checks had found these.
    pub fn pretend_findings(&mut self, findings: Vec<crate::model::Finding>) {
        self.take_findings(findings, Vec::new());
    }

    /// One whole gesture, and every job that follows from it.
    pub fn act(&mut self, action: impl Into<Action>) {
        self.apply(action);
        self.apply(Action::EndGesture);
        self.run_jobs();
    }

    /// The kinds of the jobs that are waiting to run.
    fn queue(&mut self) -> Vec<JobKind> {
        self.now += Duration::from_secs(1);
        self.session.keep_edits(self.now);
        for request in self.session.take_requests() {
            match request {
                Request::Run(ticket, job) => self.queued.push((ticket, job)),
                Request::Choose(purpose) => self.choosing = Some(purpose),
                Request::Quit => self.has_quit = true,
                _ => {}
            }
        }
        self.queued.iter().map(|(ticket, _)| ticket.kind).collect()
    }

    fn run_job(&mut self, at: usize) {
        let (ticket, job) = self.queued.remove(at);
        self.finish(&ticket, job.run(&NoGraphics, &ticket.progress));
    }

    /// Runs the jobs of one kind, and leaves the others waiting.
    fn run_only(&mut self, kind: JobKind) {
        while let Some(at) = self.queue().iter().position(|&it| it == kind) {
            self.run_job(at);
        }
    }

    pub fn run_jobs(&mut self) {
        while !self.queue().is_empty() {
            self.run_job(0);
        }
    }

    fn reload(&mut self) {
        self.files_changed();
        self.run_jobs();
    }

    fn recipe(&self) -> &Recipe {
        self.editor.recipe()
    }

    fn is_unsaved(&self) -> bool {
        self.editor.has_unsaved_edits()
    }

    fn notice(&self) -> String {
        self.messages.notice.as_ref().map(Notice::to_string).unwrap_or_default()
    }

    fn clip_names(&self) -> Vec<&str> {
        self.stage.model().clips.iter().map(|clip| clip.name.as_str()).collect()
    }

    /// In the recipe, whether or not they resolve.
    fn marker_names(&self) -> Vec<&str> {
        self.recipe().playback.markers.values().map(|marker| marker.name.as_str()).collect()
    }
}

fn marker(clip: &str, name: &str) -> Change {
    Change::AddMarker(Id::fresh(), MarkerSpec { clip: ClipKey::listed(clip), name: name.to_owned(), time_s: 1.0 })
}

fn cut(clip: &str, name: &str) -> Change {
    Change::add_edits([Edit::cut(ClipKey::listed(clip), name, [0.0, 1.0])])
}
