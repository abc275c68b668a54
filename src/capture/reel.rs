//! What the kinds of film have in common.

use image::RgbaImage;

use super::error::Error;
use crate::import::Progress;

/// Where the frames go. Dropped before it is finished, it leaves nothing.
pub(super) trait Reel: Send {
    /// Takes the next frames, at least one.
    fn add(&mut self, frames: Vec<RgbaImage>) -> Result<(), Error>;
    fn finish(self: Box<Self>, progress: &Progress) -> Result<(), Error>;
}
