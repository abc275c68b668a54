//! Requests for pictures, films and contact sheets, as plain data.

use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};

use super::actor::Extras;
use super::camera::Camera;
use super::lineup::Lineup;
use crate::model::Palette;

pub(crate) const MOST_FRAMES: usize = 100_000;
/// Around and between the cells of a sheet.
pub(crate) const SHEET_GAP_PX: u32 = 2;
const USUAL_CELL_PX: u32 = 280;
/// How long a turntable's turn takes unless the user says otherwise.
pub(crate) const TURN_S: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PictureKind {
    Still,
    Gif,
    /// Numbered PNG files.
    Frames,
    Video,
    /// A pose from each clip, with its name.
    Sheet,
}

impl PictureKind {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Still | Self::Frames | Self::Sheet => "png",
            Self::Gif => "gif",
            Self::Video => "mp4",
        }
    }

    pub fn moves(self) -> bool {
        matches!(self, Self::Gif | Self::Frames | Self::Video)
    }

    /// A film holds whole frames in memory, whereas a still is written in bands.
    pub fn longest_side_px(self) -> u32 {
        if self.moves() { 8192 } else { 32_768 }
    }

    /// A GIF counts in hundredths of a second, which 25 divides.
    pub fn usual_fps(self) -> f64 {
        if self == Self::Gif { 25.0 } else { 30.0 }
    }

    /// Browsers slow a faster GIF right down.
    pub fn most_fps(self) -> f64 {
        if self == Self::Gif { 50.0 } else { 240.0 }
    }
}

/// What to make.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PictureRequest {
    pub kind: PictureKind,
    pub size: [u32; 2],
    /// From 1 to the kind's most.
    pub fps: f64,
    /// For a film in which the camera goes once round: about how long that takes.
    pub turn_s: Option<f64>,
    /// For a sheet: the time in every clip, in place of each one's most telling.
    pub sheet_time_s: Option<f64>,
    /// `None` keeps the view's camera where it is. A sheet is always framed.
    pub framing: Option<Framing>,
    /// Whether to write the names of the joints that are drawn.
    pub names: bool,
    /// Whether to add the legend of the shading mode, if that has one.
    pub legend: bool,
}

impl PictureRequest {
    pub fn new(kind: PictureKind, size: [u32; 2]) -> Self {
        Self {
            kind,
            size,
            fps: kind.usual_fps(),
            turn_s: None,
            sheet_time_s: None,
            framing: None,
            names: false,
            legend: false,
        }
    }
}

/// What there is to draw at one time.
pub(crate) struct FilmFrame {
    pub palette: Palette,
    pub extras: Extras,
    /// Drawn in place of the one pose.
    pub lineup: Option<Lineup>,
    /// How far the camera has moved along with the character.
    pub followed: Vec3,
}

impl FilmFrame {
    pub fn new(palette: Palette) -> Self {
        Self { palette, extras: Extras::default(), lineup: None, followed: Vec3::ZERO }
    }
}

/// How the camera departs from just holding everything.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Framing {
    pub target: Option<Vec3>,
    pub distance: Option<f32>,
    /// Above 1 comes closer.
    pub zoom: Option<f32>,
}

impl Framing {
    pub fn aim(self, camera: &mut Camera, points: &[Vec3], size: Vec2) {
        camera.frame(points, size.x / size.y);
        camera.target = self.target.unwrap_or(camera.target);
        camera.distance = self.distance.unwrap_or(camera.distance);
        camera.zoom(self.zoom.unwrap_or(1.0));
    }
}

/// Frames are evenly spaced, and the last is one step short of the end, so a loop shows no pose twice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timing {
    /// At least one.
    pub frames: usize,
    pub duration_s: f64,
    /// How often the subject plays. A turntable repeats it a whole number of times, so that both loop together.
    passes: usize,
}

impl Timing {
    pub fn new(request: &PictureRequest, subject_s: f64) -> Self {
        let passes =
            request.turn_s.filter(|_| subject_s > 0.0).map_or(1.0, |turn_s| (turn_s / subject_s).round().max(1.0));
        let duration_s = if subject_s > 0.0 { passes * subject_s } else { request.turn_s.unwrap_or(0.0) };
        let most =
            if request.kind == PictureKind::Gif { (100.0 * duration_s).round() as usize / 2 } else { usize::MAX };
        let frames = ((duration_s * request.fps).round() as usize).min(most).max(1);
        Self { frames, duration_s, passes: passes as usize }
    }

    /// How far through its pass a frame is, from 0 to under 1.
    pub fn phase(&self, frame: usize) -> f64 {
        (frame * (self.passes % self.frames) % self.frames) as f64 / self.frames as f64
    }
}

/// A name such as `walk-####.png`, whose last run of two or more `#` stands for a number.
pub(crate) struct Numbered<'a> {
    path: &'a Path,
    before: &'a str,
    digits: usize,
    after: &'a str,
}

impl<'a> Numbered<'a> {
    pub fn new(path: &'a Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let (head, after) = name.split_at(name.rfind("##")? + 2);
        let before = head.trim_end_matches('#');
        Some(Self { path, before, digits: head.len() - before.len(), after })
    }

    pub fn path(&self, frame: usize) -> PathBuf {
        let Self { path, before, digits, after } = *self;
        path.with_file_name(format!("{before}{frame:0digits$}{after}"))
    }
}

/// A size that gives each clip or file a square of a handy size.
pub(crate) fn sheet_size(count: usize) -> [u32; 2] {
    let rows = ((count as f32 / 1.6).sqrt().round() as u32).max(1);
    let columns = (count as u32).div_ceil(rows).max(1);
    let cell_px = USUAL_CELL_PX.min((PictureKind::Sheet.longest_side_px() - SHEET_GAP_PX) / columns);
    [columns, rows].map(|cells| cells * cell_px + SHEET_GAP_PX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turntable_holds_whole_passes_and_no_frame_is_at_the_end() {
        let request =
            PictureRequest { turn_s: Some(4.0), fps: 2.0, ..PictureRequest::new(PictureKind::Frames, [8, 8]) };
        let timing = Timing::new(&request, 1.5);
        assert_eq!((timing.frames, timing.duration_s), (9, 4.5));
        assert_eq!([0, 1, 3, 8].map(|frame| timing.phase(frame)), [0.0, 1.0 / 3.0, 0.0, 2.0 / 3.0]);
        assert_eq!([0.0, 10.0, 1e-30].map(|subject_s| Timing::new(&request, subject_s).frames), [8, 20, 8]);
    }

    #[test]
    fn no_frame_of_a_gif_is_shorter_than_two_hundredths() {
        let request = PictureRequest { fps: 50.0, ..PictureRequest::new(PictureKind::Gif, [8, 8]) };
        assert_eq!([0.0, 0.001, 0.112].map(|subject_s| Timing::new(&request, subject_s).frames), [1, 1, 5]);
    }
}
