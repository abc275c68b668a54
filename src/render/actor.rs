//! What each actor has on the GPU of its own: its poses, and where the camera is from its model's point of view.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2};

use super::gpu::{Gpu, GpuError};
use super::material::PosedMaterials;
use super::model::GpuModel;
use super::poses::Poses;
use crate::model::Palette;
use crate::scene::DrawnActor;

/// `Camera` in `shaders/camera.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct CameraUniform {
    pub clip_from_model: Mat4,
    pub view_from_model: Mat4,
    pub light_from_view: Mat4,
    pub viewport_px: Vec2,
    pub pixels_per_point: f32,
    pub exposure: f32,
    pub perspective: f32,
    pub padding: [f32; 3],
}

/// A uniform buffer, bound as the shaders take a camera.
pub(super) struct CameraBuffer {
    buffer: wgpu::Buffer,
    pub group: wgpu::BindGroup,
}

impl CameraBuffer {
    pub fn new(gpu: &Gpu) -> Self {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let buffer = gpu.blank_buffer(size_of::<CameraUniform>() as u64, usage);
        Self { group: gpu.bind(&gpu.camera_layout, [buffer.as_entire_binding()]), buffer }
    }

    pub fn write(&self, gpu: &Gpu, value: &impl Pod) {
        gpu.queue.write_buffer(&self.buffer, 0, bytemuck::bytes_of(value));
    }
}

pub(super) struct ActorBuffers {
    /// Shared with other actors of the same model.
    pub model: Arc<GpuModel>,
    pub poses: Poses,
    pub materials: PosedMaterials,
    pub camera: CameraBuffer,
    /// Takes the model to the shadow's map.
    pub light: CameraBuffer,
}

impl ActorBuffers {
    pub fn new(gpu: &Gpu, model: Arc<GpuModel>) -> Result<Self, GpuError> {
        Ok(Self {
            poses: Poses::new(gpu, &model)?,
            materials: PosedMaterials::default(),
            camera: CameraBuffer::new(gpu),
            light: CameraBuffer::new(gpu),
            model,
        })
    }

    /// The actor's own pose or its crowd comes first, then the bind pose if its shading needs that, then its ghosts.
    pub fn upload_poses(&mut self, gpu: &Gpu, actor: &DrawnActor<'_>) {
        let own = std::iter::once(actor.palette).chain(&actor.shading_inputs.bind);
        let palettes: Vec<&Palette> = own.chain(actor.ghosts.iter().map(|ghost| &ghost.palette)).collect();
        self.poses.upload(gpu, &self.model, &palettes, actor.crowd.as_ref());
        self.materials.update(gpu, &self.model.materials, actor.model, actor.palette);
    }
}
