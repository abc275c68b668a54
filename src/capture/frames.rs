//! Numbered PNG files.

use std::path::{Path, PathBuf};

use image::RgbaImage;
use rayon::prelude::*;

use super::error::{Error, OutputFault, in_file};
use super::png;
use super::reel::Reel;
use crate::document::{Document, PendingFile};
use crate::import::Progress;
use crate::scene::Numbered;

/// No frame takes its name until all are written.
pub(super) struct Frames {
    paths: Vec<PathBuf>,
    transparent: bool,
    pending_files: Vec<PendingFile>,
}

impl Frames {
    pub fn new(path: &Path, count: usize, transparent: bool, document: &Document) -> Result<Self, Error> {
        let numbered = Numbered::new(path).ok_or(OutputFault::NotNumbered).map_err(in_file(path))?;
        let paths: Vec<PathBuf> = (0..count).map(|frame| numbered.path(frame)).collect();
        paths.iter().try_for_each(|path| document.check_output(path))?;
        Ok(Self { paths, transparent, pending_files: Vec::new() })
    }
}

impl Reel for Frames {
    fn add(&mut self, frames: Vec<RgbaImage>) -> Result<(), Error> {
        let named = frames.par_iter().zip(&self.paths[self.pending_files.len()..]);
        let pending_files = named.map(|(frame, path)| {
            png::write_pending(path, frame.dimensions().into(), self.transparent, |rows| rows(frame))
        });
        self.pending_files.extend(pending_files.collect::<Result<Vec<PendingFile>, Error>>()?);
        Ok(())
    }

    fn finish(self: Box<Self>, _: &Progress) -> Result<(), Error> {
        PendingFile::keep_all(self.pending_files).map_err(|(at, cause)| in_file(&self.paths[at])(cause))
    }
}
