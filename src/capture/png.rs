//! PNG files, written a band at a time so that a poster takes little memory.

use std::io::Write;
use std::path::Path;

use super::annotation::Annotator;
use super::canvas::Canvas;
use super::error::{Error, in_file, report};
use super::subject::Subject;
use crate::document::{PendingFile, sync};
use crate::import::Progress;
use crate::scene::PictureRequest;

/// Takes whole rows of RGBA, from the top.
pub(super) type Rows<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Error>;

/// A file with all the rows that `fill` gives. It has alpha only if it is transparent.
pub(super) fn write_pending(
    path: &Path,
    [width, height]: [u32; 2],
    transparent: bool,
    fill: impl FnOnce(Rows<'_>) -> Result<(), Error>,
) -> Result<PendingFile, Error> {
    let (pending, mut file) = PendingFile::new(path).map_err(in_file(path))?;
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(if transparent { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header().map_err(in_file(path))?;
    let mut stream = writer.stream_writer_with_size(1 << 18).map_err(in_file(path))?;
    fill(&mut |rgba| {
        let mut rows = rgba.chunks(4 * width as usize);
        rows.try_for_each(|row| if transparent { stream.write_all(row) } else { stream.write_all(&rgb_from_rgba(row)) })
            .map_err(in_file(path))
    })?;
    stream.finish().and_then(|()| writer.finish()).map_err(in_file(path))?;
    sync(&file).map_err(in_file(path))?;
    Ok(pending)
}

fn rgb_from_rgba(rgba: &[u8]) -> Vec<u8> {
    rgba.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<[u8; 3]>>().into_flattened()
}

pub(super) fn write_still(
    canvas: &mut Canvas,
    subject: &mut Subject<'_>,
    request: &PictureRequest,
    path: &Path,
    progress: &Progress,
) -> Result<(), Error> {
    canvas.resize(request.size)?;
    let moment = (subject.frame_at)(0.0);
    if let Some(framing) = request.framing {
        let points = subject.points(&moment);
        framing.aim(&mut subject.view.camera, &points, canvas.size_px());
    }
    let (scene, mut annotator) =
        (subject.scene(&moment, &subject.view, canvas.size_px()), Annotator::new(request, canvas));
    annotator.lay_out(subject, &moment, &subject.view);
    let step = |share| report(progress, "Drawing", share);
    let pending = write_pending(path, request.size, scene.background.is_none(), |rows| {
        canvas.draw_bands(scene, step, |mut band, top| {
            annotator.paint(&mut band, top);
            rows(&band)
        })
    })?;
    step(1.0)?;
    pending.keep().map_err(in_file(path))
}
