//! Why a picture was not written.

use std::io;
use std::path::{Path, PathBuf};

use crate::document;
use crate::import::Progress;
use crate::model::counted;
use crate::render::GpuError;
use crate::scene::{MOST_FRAMES, PictureKind};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("it was cancelled")]
    Cancelled,
    #[error("{title}: it has no clips to put on a sheet")]
    NoClips { title: String },
    #[error("{}: {fault}", path.display())]
    Output { path: PathBuf, fault: OutputFault },
    #[error(transparent)]
    Document(#[from] document::Error),
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum OutputFault {
    #[error("{what} has at most {most} pixels a side, not {width}x{height}")]
    TooLarge { what: &'static str, most: u32, width: u32, height: u32 },
    #[error("a film has at most {MOST_FRAMES} frames, and these {duration_s:.0} s would take {frames}")]
    TooLong { duration_s: f64, frames: usize },
    #[error("{}x{} is too small for {}; try {}x{}", size[0], size[1], counted(*count, noun), usual[0], usual[1])]
    SheetTooSmall { size: [u32; 2], count: usize, noun: &'static str, usual: [u32; 2] },
    #[error("the name needs #### in it for the number")]
    NotNumbered,
    #[error("MP4 needs the program ffmpeg, which is not on the PATH. Install it, or save a GIF or numbered frames")]
    NoFfmpeg,
    #[error("ffmpeg could not be started: {0}")]
    FfmpegNotStarted(io::Error),
    /// With what it said, or else what was seen of it.
    #[error("ffmpeg failed: {0}")]
    FfmpegFailed(String),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Png(#[from] png::EncodingError),
    #[error(transparent)]
    Gif(#[from] gif::EncodingError),
}

/// Makes a fault into an error that names the file.
pub(super) fn in_file<F: Into<OutputFault>>(path: &Path) -> impl Fn(F) -> Error {
    move |fault| Error::Output { path: path.to_owned(), fault: fault.into() }
}

/// Fails if a side is longer than this kind of picture allows.
pub(super) fn check_size(path: &Path, kind: PictureKind, [width, height]: [u32; 2]) -> Result<(), Error> {
    let most = kind.longest_side_px();
    if width.max(height) > most {
        let what = if kind.moves() { "a film" } else { "a picture" };
        return Err(in_file(path)(OutputFault::TooLarge { what, most, width, height }));
    }
    Ok(())
}

/// Fails once the user has cancelled.
pub(super) fn report(progress: &Progress, stage: &'static str, share: f32) -> Result<(), Error> {
    progress.report(stage, share).map_err(|_| Error::Cancelled)
}
