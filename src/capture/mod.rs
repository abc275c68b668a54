//! Pictures, films and contact sheets, drawn offscreen by the same renderer as the window.

mod canvas;
mod colors;
mod film;
mod frames;
mod framing;
mod gif;
mod lettering;
mod png;
mod sheet;
mod video;

use std::path::Path;

pub(crate) use canvas::Canvas;
pub(crate) use film::{MOST_FRAMES, Timing};
pub(crate) use frames::Numbered;
pub(crate) use framing::Framing;
use glam::Vec3;
pub(crate) use sheet::sheet_size;

use crate::document::{self, Document};
use crate::import::Progress;
use crate::model::Palette;
use crate::view::{Overlay, Rig, View};

pub(crate) type Error = Box<dyn std::error::Error + Send + Sync>;

/// How long a turntable's turn takes unless the user says otherwise.
pub(crate) const TURN_S: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Still,
    Gif,
    /// Numbered PNG files.
    Frames,
    Video,
    /// A pose from each clip, with its name.
    Sheet,
}

impl Kind {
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
pub(crate) struct Order {
    pub kind: Kind,
    pub size: [u32; 2],
    /// From 1 to the kind's most.
    pub fps: f64,
    /// For a film in which the camera goes once round: about how long that takes.
    pub turn_s: Option<f64>,
    /// For a sheet: the time in every clip, in place of each one's most telling.
    pub sheet_time_s: Option<f64>,
    /// `None` keeps the view's camera where it is. A sheet is always framed.
    pub framing: Option<Framing>,
}

impl Order {
    pub fn new(kind: Kind, size: [u32; 2]) -> Self {
        Self { kind, size, fps: kind.usual_fps(), turn_s: None, sheet_time_s: None, framing: None }
    }
}

/// What there is to draw at one time.
pub(crate) struct Moment {
    pub palette: Palette,
    pub extras: Overlay,
    /// How far the camera has moved along with the character.
    pub followed: Vec3,
}

/// What to take pictures of.
pub(crate) struct Subject<'a> {
    pub document: &'a Document,
    pub rig: &'a Rig,
    pub view: View,
    /// 0 if it stands still.
    pub duration_s: f64,
    /// For times from 0 to the duration, in any order.
    pub moment_at: &'a mut dyn FnMut(f64) -> Moment,
}

/// Writes all of the order, or after a failure or a cancel changes no file. It never replaces an input file.
pub(crate) fn write(
    canvas: &mut Canvas,
    mut subject: Subject<'_>,
    order: &Order,
    path: &Path,
    progress: &Progress,
) -> Result<(), Error> {
    let ([width, height], most) = (order.size, order.kind.longest_side_px());
    if width.max(height) > most {
        let what = if order.kind.moves() { "a film" } else { "a picture" };
        return Err(in_file(path)(format!("{what} has at most {most} pixels a side, not {width}x{height}")));
    }
    subject.document.check_output(path)?;
    match order.kind {
        Kind::Still => png::write_still(canvas, &mut subject, order, path, progress),
        Kind::Sheet => sheet::write(canvas, &mut subject, order, path, progress),
        Kind::Gif | Kind::Frames | Kind::Video => film::write(canvas, subject, order, path, progress),
    }
}

/// Makes a cause into an error that names the file.
fn in_file<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| document::Error::new(path, cause).into()
}

/// Fails once the user has cancelled.
fn report(progress: &Progress, stage: &'static str, share: f32) -> Result<(), Error> {
    progress.report(stage, share).map_err(|_| "it was cancelled".into())
}
