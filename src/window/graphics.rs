//! The GPU, as jobs use it.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use image::RgbaImage;

use crate::capture::{self, Canvas, Sitting, Subject};
use crate::import::Progress;
use crate::model::Model;
use crate::render::{Gpu, Preparer};
use crate::scene::{Framing, Look, Quality, Scene, View};
use crate::session::{Graphics, GraphicsError, PictureJob};

/// Sharp on a tile at twice the usual scale.
const THUMBNAIL_PX: u32 = 256;

pub(super) struct JobGraphics {
    pub gpu: Gpu,
    pub preparer: Preparer,
    /// Made for the first thumbnail, and kept with its pipelines for the rest.
    pub thumbnails: Arc<Mutex<Option<Canvas>>>,
}

impl Graphics for JobGraphics {
    fn prepare(&self, scene: &Scene<'_>) -> Result<(), GraphicsError> {
        Ok(self.preparer.prepare(scene)?)
    }

    fn thumbnail(&self, model: &Model) -> Result<RgbaImage, GraphicsError> {
        let mut kept = self.thumbnails.lock().unwrap_or_else(PoisonError::into_inner);
        let mut canvas = kept.take().map_or_else(|| Canvas::new(&self.gpu.another()?, [THUMBNAIL_PX; 2], true), Ok)?;
        let view = View { background: None, grid: false, quality: Quality::Medium, ..View::new(model) };
        let framing = Framing { zoom: Some(1.1), ..Framing::default() };
        let picture = capture::portrait(&mut canvas, model, Sitting { view, look: Look::new(model), framing })?;
        // After a failure it is not fit to draw with, and so is not put back.
        *kept = Some(canvas);
        Ok(picture)
    }

    fn write_picture(&self, picture: PictureJob, path: &Path, progress: &Progress) -> Result<(), GraphicsError> {
        let PictureJob { request, document, shapes, look, view, mut film } = picture;
        let duration_s = film.duration_s();
        let frame_at = &mut |time_s: f64| film.frame_at(time_s);
        let subject = Subject { document: &document, shapes: &shapes, look: &look, view, duration_s, frame_at };
        let mut canvas = Canvas::new(&self.gpu.another()?, request.size, true)?;
        Ok(capture::write(&mut canvas, subject, &request, path, progress)?)
    }
}
