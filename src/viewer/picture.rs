//! Pictures and films of what the viewport shows.

use std::error::Error;
use std::path::{Path, PathBuf};

use super::{Mode, Playback, ShownPose, Viewer};
use crate::capture::{self, Canvas, Kind, Moment, Numbered, Order, Subject, Timing};
use crate::import::Progress;

/// The user's choices about a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Picture {
    pub order: Order,
    pub transparent: bool,
    /// Whether a turntable goes round the present pose, with nothing playing.
    pub holds_pose: bool,
}

impl Picture {
    pub(super) fn extension(self) -> &'static str {
        self.order.kind.extension()
    }

    /// What follows the model's name in the name that is offered.
    pub(super) fn name_ending(self, viewer: &Viewer) -> String {
        let clip = viewer.transport.main_clip().filter(|_| viewer.transport.mode == Mode::Clip);
        let name = clip.map_or("mix", |clip| &viewer.model().clips[clip.0].name);
        let name = if clip.is_none() && viewer.transport.mode == Mode::Clip { "rest" } else { name };
        let name: String = name.chars().take(40).map(|it| if it.is_alphanumeric() { it } else { '_' }).collect();
        match self.order.kind {
            Kind::Sheet => "-clips".to_owned(),
            Kind::Frames => format!("-{name}-####"),
            _ => format!("-{name}"),
        }
    }

    /// Gives the name of numbered frames a place for the number, if it lacks one.
    pub(super) fn numbered(self, path: PathBuf) -> PathBuf {
        if self.order.kind != Kind::Frames || Numbered::new(&path).is_some() {
            return path;
        }
        path.with_file_name(format!("{}-####.png", path.file_stem().unwrap_or_default().to_string_lossy()))
    }

    pub(super) fn replaces(self, path: &Path, viewer: &Viewer) -> bool {
        // A film with more frames than this is refused.
        let frames = 0..self.timing(viewer).frames.min(capture::MOST_FRAMES);
        match Numbered::new(path).filter(|_| self.order.kind == Kind::Frames) {
            Some(name) => frames.into_iter().any(|frame| name.path(frame).exists()),
            None => path.exists(),
        }
    }

    pub fn timing(self, viewer: &Viewer) -> Timing {
        Timing::new(&self.order, self.played(viewer).duration_s)
    }

    /// One pass of the ruler, or of the loop on it, at the transport's speed.
    fn played(self, viewer: &Viewer) -> Played {
        let transport = &viewer.transport;
        let [start_s, end_s] =
            if transport.mode == Mode::Mix { transport.range_s() } else { [0.0, transport.duration_s()] };
        let speed = if transport.speed == 0.0 { 1.0 } else { transport.speed };
        let held = self.holds_pose && self.order.turn_s.is_some();
        let plays = self.order.kind.moves() && !held && viewer.shown_pose == ShownPose::Animated;
        let duration_s = if plays { (end_s - start_s) / speed.abs() } else { 0.0 };
        Played { from_s: if speed < 0.0 { end_s } else { start_s }, speed, duration_s }
    }

    /// Takes a copy of the viewer now, and gives the work to do on any thread.
    pub fn work(
        self,
        viewer: &Viewer,
    ) -> impl FnOnce(&mut Canvas, &Path, &Progress) -> Result<(), Box<dyn Error>> + use<> {
        let (played, mut viewer) = (self.played(viewer), viewer.clone());
        move |canvas, path, progress| {
            let (document, rig, mut view) = (viewer.document.clone(), viewer.rig.clone(), viewer.view.clone());
            view.background.take_if(|_| self.transparent);
            let target = view.camera.target;
            let moment_at = &mut |time_s: f64| {
                if played.duration_s > 0.0 {
                    viewer.apply(Playback::Seek(played.from_s + played.speed * time_s).into());
                }
                Moment {
                    palette: viewer.palette.clone(),
                    extras: viewer.extras(),
                    followed: viewer.view.camera.target - target,
                }
            };
            let subject = Subject { document: &document, rig: &rig, view, duration_s: played.duration_s, moment_at };

            capture::write(canvas, subject, &self.order, path, progress).map_err(|error| error as _)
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
