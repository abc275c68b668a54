//! Draws a scene's actors into any texture, with wgpu. It knows no window, egui or clock.

mod actor;
mod adapters;
mod faults;
mod frame;
mod gpu;
mod inspection;
mod key_shadow;
mod material;
mod measure;
mod mesh;
mod mips;
mod model;
mod overlay;
mod pipelines;
mod poses;
mod preparer;
mod readback;
mod recent;
mod renderer;
mod resolve;
mod sampler;
mod shaders;
mod shadow;
mod split;
#[cfg(test)]
mod tests;
mod texture;
mod textures;
mod uploads;

pub(crate) use adapters::{Adapters, wanted_adapter};
pub(crate) use gpu::{Gpu, GpuError};
pub(crate) use measure::GpuTimer;
pub(crate) use model::GpuModel;
pub(crate) use preparer::Preparer;
pub(crate) use readback::{VertexReader, read_rgba};
pub(crate) use renderer::{Renderer, Target};
pub(crate) use shaders::Module;
