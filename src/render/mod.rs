//! Draws a model, a palette and a scene into any texture, with wgpu. It knows no window, egui or clock.

mod frame;
mod gpu;
mod inspection;
mod material;
mod mesh;
mod model;
mod overlay;
mod pipelines;
mod poses;
mod readback;
mod renderer;
#[cfg(test)]
mod tests;

pub(crate) use gpu::{Gpu, GpuError};
pub(crate) use model::GpuModel;
pub(crate) use readback::{VertexReader, read_texture};
pub(crate) use renderer::{Renderer, Target};
