//! A GIF that loops for ever.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use gif::{DisposalMethod, Encoder, Frame, Repeat};
use image::RgbaImage;
use rayon::prelude::*;

use super::colors::{CLEAR, Colors};
use super::error::{Error, in_file};
use super::reel::Reel;
use crate::document::{PendingFile, sync};
use crate::import::Progress;
use crate::scene::Timing;

pub(super) struct Gif {
    encoder: Encoder<BufWriter<File>>,
    pending: PendingFile,
    path: PathBuf,
    width: usize,
    timing: Timing,
    colors: Colors,
    written: usize,
    /// The indices of the last frame written.
    shown: Option<Vec<u8>>,
}

impl Gif {
    pub fn new(path: &Path, [width, height]: [u32; 2], timing: Timing, colors: Colors) -> Result<Self, Error> {
        let (pending, file) = PendingFile::new(path).map_err(in_file(path))?;
        let mut encoder =
            Encoder::new(BufWriter::new(file), width as u16, height as u16, &colors.table()).map_err(in_file(path))?;
        encoder.set_repeat(Repeat::Infinite).map_err(in_file(path))?;
        Ok(Self {
            encoder,
            pending,
            path: path.to_owned(),
            width: width as usize,
            timing,
            colors,
            written: 0,
            shown: None,
        })
    }

    /// In hundredths of a second. The starts are rounded and not the delays, so that they add up to the duration.
    fn delay(&self, frame: usize) -> u16 {
        let start = |frame: usize| (100.0 * self.timing.duration_s * frame as f64 / self.timing.frames as f64).round();
        (start(frame + 1) - start(frame)).max(2.0) as u16
    }

    /// Holds only what differs from the frame before. A transparent film cannot draw over that, and starts afresh.
    fn frame(&self, indices: &[u8], before: Option<&Vec<u8>>) -> Frame<'static> {
        let (width, transparent) = (self.width, self.colors.is_transparent());
        let dispose = if transparent { DisposalMethod::Background } else { DisposalMethod::Keep };
        let mut frame = Frame { dispose, transparent: Some(CLEAR), ..Frame::default() };
        let Some(before) = before.filter(|_| !transparent) else {
            (frame.width, frame.height) = (width as u16, (indices.len() / width) as u16);
            return Frame { buffer: indices.to_vec().into(), transparent: transparent.then_some(CLEAR), ..frame };
        };
        let changes: Vec<u8> =
            indices.iter().zip(before).map(|(&now, &then)| if now == then { CLEAR } else { now }).collect();
        let spans = changes.chunks_exact(width).enumerate().filter_map(|(y, row)| {
            Some([row.iter().position(|&it| it != CLEAR)?, row.iter().rposition(|&it| it != CLEAR)?, y, y])
        });
        let [left, right, top, bottom] =
            spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1]), a[2], b[3]]).unwrap_or_default();
        [frame.left, frame.top, frame.width, frame.height] =
            [left, top, right - left + 1, bottom - top + 1].map(|it| it as u16);
        let rows: Vec<&[u8]> = (top..=bottom).map(|y| &changes[y * width..][left..=right]).collect();
        Frame { buffer: rows.concat().into(), ..frame }
    }
}

impl Reel for Gif {
    fn add(&mut self, frames: Vec<RgbaImage>) -> Result<(), Error> {
        let index = |frame: RgbaImage| frame.as_chunks().0.iter().map(|&pixel| self.colors.index(pixel)).collect();
        let mut indexed: Vec<Vec<u8>> = frames.into_par_iter().map(index).collect();
        let encode = |at: usize| {
            let before = at.checked_sub(1).map_or(self.shown.as_ref(), |before| indexed.get(before));
            let mut frame = Frame { delay: self.delay(self.written + at), ..self.frame(&indexed[at], before) };
            frame.make_lzw_pre_encoded();
            frame
        };
        for frame in (0..indexed.len()).into_par_iter().map(encode).collect::<Vec<Frame<'_>>>() {
            self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(in_file(&self.path))?;
        }
        self.written += indexed.len();
        self.shown = indexed.pop();
        Ok(())
    }

    fn finish(self: Box<Self>, _: &Progress) -> Result<(), Error> {
        let buffered = self.encoder.into_inner().map_err(in_file(&self.path))?;
        let file = buffered.into_inner().map_err(|failure| in_file(&self.path)(failure.into_error()))?;
        sync(&file).map_err(in_file(&self.path))?;
        self.pending.keep().map_err(in_file(&self.path))
    }
}
