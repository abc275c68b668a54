//! The palettes of any number of instances of one model, in one upload.

use std::cell::Cell;

use glam::{Vec3, Vec4};
use wgpu::BufferUsages;

use super::mesh::GpuMesh;
use super::model::{GpuModel, GpuPart};
use super::{Gpu, GpuError};
use crate::model::Palette;
use crate::scene::{DrawnCrowd, PoseRows, Strides};

const WRITTEN: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_DST);

/// The buffers that `shaders/deform.wgsl` reads, which grow to hold the poses.
pub(super) struct Poses {
    uniform: wgpu::Buffer,
    pub palette: wgpu::Buffer,
    pub morph_weights: wgpu::Buffer,
    /// The poses that are not a crowd's.
    own: PoseRows,
    /// One for each [`GpuPart`], from the first upload on.
    pub bind_groups: Vec<wgpu::BindGroup>,
    /// How many poses the last upload had room for.
    pub count: u32,
    /// How many of them, from the first on, are the model itself rather than its bind pose or a ghost.
    pub instances: u32,
    pub upload_bytes: usize,
    /// Since the last upload.
    pub draws: Cell<usize>,
}

impl Poses {
    pub fn new(gpu: &Gpu, model: &GpuModel) -> Result<Self, GpuError> {
        Ok(Self {
            uniform: gpu.blank_buffer(16, BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            palette: gpu.buffer(
                "the joints",
                &vec![Vec4::ZERO; Strides::MOST_ROWS_A_SLOT * model.slot_count],
                WRITTEN,
            )?,
            morph_weights: gpu.buffer("the morph weights", &vec![0.0f32; model.morph_count], WRITTEN)?,
            bind_groups: Vec::new(),
            own: PoseRows::default(),
            count: 0,
            instances: 1,
            upload_bytes: 0,
            draws: Cell::new(0),
        })
    }

    /// The first palette sets the skinning method and the influence limit for all. A crowd takes its place, and the other
    /// palettes follow. Poses beyond the adapter's largest buffer are left out.
    pub fn upload(&mut self, gpu: &Gpu, model: &GpuModel, palettes: &[&Palette], crowd: Option<&DrawnCrowd>) {
        let (first, none) = (palettes[0], PoseRows::default());
        let strides = Strides::of(first);
        let room = strides.room(gpu.buffer_limit_bytes());
        let (crowd, in_crowd) = match crowd {
            Some(DrawnCrowd { poses: Some(poses), count, .. }) => (&**poses, room.min(*count)),
            _ => (&none, 0),
        };
        let palettes = &palettes[in_crowd.min(1)..];
        let palettes = &palettes[..palettes.len().min(room - in_crowd)];
        (self.instances, self.count) = (in_crowd.max(1) as u32, (in_crowd + palettes.len()) as u32);
        self.own.resize(strides, palettes.len());
        for ((rows, morph_weights), palette) in self.own.places(strides, 0, 1).zip(palettes) {
            strides.write(palette, Vec3::ZERO, rows, morph_weights);
        }

        let max_influences = first.max_influences.map_or(u32::MAX, |most| most.get().try_into().unwrap_or(u32::MAX));
        let uniform =
            [max_influences, strides.first_dual_row as u32, strides.rows as u32, strides.morph_weights as u32];
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::cast_slice(&uniform));
        let rows = [&crowd.rows[..in_crowd * strides.rows], &self.own.rows].map(bytemuck::cast_slice);
        let weights = [&crowd.morph_weights[..in_crowd * strides.morph_weights], &self.own.morph_weights];
        let weights = weights.map(bytemuck::cast_slice);
        let replaced =
            gpu.write_growing(&mut self.palette, &rows) | gpu.write_growing(&mut self.morph_weights, &weights);
        self.upload_bytes = rows.iter().chain(&weights).map(|bytes| bytes.len()).sum();
        self.draws.set(0);

        if replaced || self.bind_groups.is_empty() {
            let bind = |part: &GpuPart| {
                let GpuMesh { runs, more_groups, morph_deltas, .. } = &model.meshes[part.mesh];
                let buffers =
                    [&self.uniform, &part.slots, &self.palette, &self.morph_weights, more_groups, morph_deltas, runs];
                gpu.bind(&gpu.deform_layout, buffers.map(wgpu::Buffer::as_entire_binding))
            };
            self.bind_groups = model.parts.iter().map(bind).collect();
        }
    }
}
