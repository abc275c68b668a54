//! The GPU, as jobs use it.

use std::path::Path;

use crate::capture::{self, Canvas, Subject};
use crate::import::Progress;
use crate::render::{Gpu, Preparer};
use crate::scene::Scene;
use crate::session::{Graphics, GraphicsError, PictureJob};

pub(super) struct JobGraphics {
    pub gpu: Gpu,
    pub preparer: Preparer,
}

impl Graphics for JobGraphics {
    fn prepare(&self, scene: &Scene<'_>) -> Result<(), GraphicsError> {
        Ok(self.preparer.prepare(scene)?)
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
