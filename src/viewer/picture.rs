//! Pictures of what the viewport shows.

use std::error::Error;
use std::path::Path;

use super::Viewer;
use crate::capture::{Canvas, save_png};
use crate::import::Progress;
use crate::render::Gpu;

/// The user's choices about a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Picture {
    pub size: [u32; 2],
}

impl Picture {
    pub(super) fn extension(self) -> &'static str {
        "png"
    }

    /// What follows the model's name in the name that is offered.
    pub(super) fn name_ending(self, _: &Viewer) -> String {
        "-picture".to_owned()
    }

    /// Takes what it needs from the viewer now, and gives the work to do on any thread.
    pub fn work(
        self,
        viewer: &Viewer,
        gpu: &Gpu,
    ) -> impl FnOnce(&Path, &Progress) -> Result<(), Box<dyn Error>> + use<> {
        let (model, palette, scene, gpu) =
            (viewer.document.model.clone(), viewer.palette.clone(), viewer.scene(), gpu.clone());
        move |path, progress| {
            let picture = Canvas::new(&gpu, self.size, true)?.picture(&model, &palette, &scene)?;
            progress.report("Writing", 0.9)?;
            Ok(save_png(&picture, path)?)
        }
    }
}
