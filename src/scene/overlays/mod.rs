//! Lines and triangles that are drawn with the models.

pub(super) mod bones;
mod geometry;
pub(super) mod grid;
pub(super) mod springs;

pub(crate) use geometry::{Line, Overlay, Point};
