//! Pictures and films of what the viewport shows.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;

use super::stage::{Character, Mode, ShownPose, Stage};
use crate::document::Document;
use crate::scene::{BoneShapes, FilmFrame, Look, MOST_FRAMES, Numbered, PictureKind, PictureRequest, Timing, View};

/// The user's choices about a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Picture {
    pub request: PictureRequest,
    pub transparent: bool,
    /// Whether a turntable goes round the present pose, with nothing playing.
    pub holds_pose: bool,
}

impl Picture {
    pub(super) fn extension(self) -> &'static str {
        self.request.kind.extension()
    }

    /// What follows the model's name in the name that is offered.
    pub(super) fn name_ending(self, character: &Character) -> String {
        let clip = character.transport.clip_view_clip();
        let without_clip = if character.transport.mode == Mode::Clip { "rest" } else { "mix" };
        let name = clip.map_or(without_clip, |clip| &character.model().clips[clip.0].name);
        let name = crate::document::file_word(name);
        match self.request.kind {
            PictureKind::Sheet => "-clips".to_owned(),
            PictureKind::Frames => format!("-{name}-####"),
            _ => format!("-{name}"),
        }
    }

    /// Gives the name of numbered frames a place for the number, if it lacks one.
    pub(super) fn numbered(self, path: PathBuf) -> PathBuf {
        if self.request.kind != PictureKind::Frames || Numbered::new(&path).is_some() {
            return path;
        }
        path.with_file_name(format!("{}-####.png", path.file_stem().unwrap_or_default().to_string_lossy()))
    }

    /// Every file that writing to `path` makes.
    pub(super) fn paths(self, path: &Path, character: &Character) -> Vec<PathBuf> {
        match Numbered::new(path).filter(|_| self.request.kind == PictureKind::Frames) {
            // A film with more frames than this is refused.
            Some(name) => (0..self.timing(character).frames.min(MOST_FRAMES)).map(|frame| name.path(frame)).collect(),
            None => vec![path.to_owned()],
        }
    }

    pub fn timing(self, character: &Character) -> Timing {
        Timing::new(&self.request, self.played(character).duration_s)
    }

    /// One pass of the ruler, or of the loop on it, at the transport's speed.
    fn played(self, character: &Character) -> Played {
        let transport = &character.transport;
        let [start_s, end_s] = transport.range_s();
        let speed = if transport.speed == 0.0 { 1.0 } else { transport.speed };
        let held = self.holds_pose && self.request.turn_s.is_some();
        let plays = self.request.kind.moves() && !held && character.shown_pose == ShownPose::Animated;
        let duration_s = if plays { (end_s - start_s) / speed.abs() } else { 0.0 };
        Played { from_s: if speed < 0.0 { end_s } else { start_s }, speed, duration_s }
    }

    /// Takes a copy of the stage, so the user can go on meanwhile.
    pub(super) fn job(self, stage: &Stage) -> PictureJob {
        let (character, mut view) = (&stage.character, stage.viewport.view.clone());
        view.background.take_if(|_| self.transparent);
        let mut look = stage.look.clone();
        look.bones.visible |= self.request.names;
        PictureJob {
            request: self.request,
            document: character.document.clone(),
            shapes: character.figure.shapes.clone(),
            look,
            film: Film { played: self.played(character), first_target: view.camera.target, stage: stage.clone() },
            view,
        }
    }
}

/// All that it takes to draw a picture, on any thread.
pub(crate) struct PictureJob {
    pub request: PictureRequest,
    pub document: Arc<Document>,
    pub shapes: Arc<BoneShapes>,
    pub look: Look,
    pub view: View,
    pub film: Film,
}

/// Gives what the viewport would show at each time of a film.
pub(crate) struct Film {
    stage: Stage,
    played: Played,
    first_target: Vec3,
}

impl Film {
    /// 0 if the present pose is held.
    pub fn duration_s(&self) -> f64 {
        self.played.duration_s
    }

    pub fn frame_at(&mut self, time_s: f64) -> FilmFrame {
        if self.played.duration_s > 0.0 {
            self.stage.seek(self.played.from_s + self.played.speed * time_s);
        }
        let followed = self.stage.viewport.view.camera.target - self.first_target;
        FilmFrame {
            palette: self.stage.character.palette.clone(),
            extras: self.stage.extras(),
            lineup: self.stage.overlays.clip_grid.lineup.clone(),
            followed,
        }
    }
}

struct Played {
    /// On the ruler.
    from_s: f64,
    speed: f64,
    /// In the film's own time; 0 if the present pose is held.
    duration_s: f64,
}
