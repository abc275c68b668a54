//! What jobs need of a GPU, which the window provides.

use std::path::Path;

use image::RgbaImage;

use super::picture::PictureJob;
use crate::import::Progress;
use crate::model::Model;
use crate::scene::Scene;

pub(crate) type GraphicsError = Box<dyn std::error::Error + Send + Sync>;

pub(crate) trait Graphics {
    /// Uploads and compiles whatever drawing this scene would have to wait for.
    fn prepare(&self, scene: &Scene<'_>) -> Result<(), GraphicsError>;

    /// A small picture on a transparent background.
    fn thumbnail(&self, model: &Model) -> Result<RgbaImage, GraphicsError>;

    /// Writes all of it, or after a failure or a cancel nothing.
    fn write_picture(&self, picture: PictureJob, path: &Path, progress: &Progress) -> Result<(), GraphicsError>;
}
