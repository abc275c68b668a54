//! Pictures, films and contact sheets, drawn offscreen by the same renderer as the window.

mod annotation;
mod canvas;
mod clip_sheet;
mod colors;
mod error;
mod film;
mod frames;
mod framing;
mod gif;
mod lettering;
mod png;
mod portrait;
mod poses;
mod reel;
mod sheet;
mod subject;
mod video;

use std::path::Path;

pub(crate) use canvas::Canvas;
pub(crate) use error::Error;
use error::check_size;
pub(crate) use portrait::{FolderSheet, Sitting, portrait};
pub(crate) use subject::Subject;

use crate::import::Progress;
use crate::scene::{PictureKind, PictureRequest};

/// Writes all that is asked for, or after a failure or a cancel changes no file. It never replaces an input file.
pub(crate) fn write(
    canvas: &mut Canvas,
    mut subject: Subject<'_>,
    request: &PictureRequest,
    path: &Path,
    progress: &Progress,
) -> Result<(), Error> {
    check_size(path, request.kind, request.size)?;
    subject.document.check_output(path)?;
    match request.kind {
        PictureKind::Still => png::write_still(canvas, &mut subject, request, path, progress),
        PictureKind::Sheet => clip_sheet::write(canvas, &mut subject, request, path, progress),
        PictureKind::Gif | PictureKind::Frames | PictureKind::Video => {
            film::write(canvas, subject, request, path, progress)
        }
    }
}
