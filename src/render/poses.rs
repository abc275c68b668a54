//! The palettes of any number of instances of one model, in one upload.

use glam::{Affine3A, Mat4, Vec4};
use wgpu::BufferUsages;

use super::Gpu;
use super::mesh::GpuMesh;
use super::model::GpuPart;
use crate::model::{DualTransform, Palette};

/// Rows of the palette buffer for each slot: a matrix, and a dual transform.
const MATRIX_ROWS: usize = 3;
const DUAL_ROWS: usize = 5;
const WRITTEN: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_DST);

/// The buffers that `shaders/deform.wgsl` reads, which grow to hold the poses.
pub(super) struct Poses {
    uniform: wgpu::Buffer,
    palette: wgpu::Buffer,
    morph_weights: wgpu::Buffer,
    /// One for each part, from the first upload on.
    pub bind_groups: Vec<wgpu::BindGroup>,
    /// How many poses the last upload had room for.
    pub count: u32,
}

impl Poses {
    pub fn new(gpu: &Gpu, slots: usize, morphs: usize) -> Result<Self, super::GpuError> {
        Ok(Self {
            uniform: gpu.blank_buffer(16, BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            palette: gpu.buffer("the joints", &vec![Vec4::ZERO; (MATRIX_ROWS + DUAL_ROWS) * slots], WRITTEN)?,
            morph_weights: gpu.buffer("the morph weights", &vec![0.0f32; morphs], WRITTEN)?,
            bind_groups: Vec::new(),
            count: 0,
        })
    }

    /// The first palette sets the skinning method and the influence limit for all. Poses beyond the adapter's largest
    /// buffer are left out.
    pub fn upload(&mut self, gpu: &Gpu, parts: &[GpuPart], meshes: &[GpuMesh], palettes: &[&Palette]) {
        let first = palettes[0];
        let first_dual_row = MATRIX_ROWS * first.matrices.len();
        let (row_stride, morph_stride) = (first_dual_row + DUAL_ROWS * first.duals.len(), first.morph_weights.len());
        let pose_bytes = (row_stride * size_of::<Vec4>()).max(morph_stride * size_of::<f32>()).max(1);
        let room = gpu.device.limits().max_storage_buffer_binding_size as usize / pose_bytes;
        let palettes = &palettes[..palettes.len().min(room)];
        self.count = palettes.len() as u32;

        let mut rows: Vec<Vec4> = Vec::with_capacity(row_stride * palettes.len());
        for palette in palettes {
            rows.extend(palette.matrices.iter().flat_map(rows_of));
            for (slot, matrix) in palette.matrices.iter().enumerate().take(first.duals.len()) {
                let dual = palette.duals.get(slot).copied();
                let dual = dual.unwrap_or_else(|| DualTransform::new(matrix, &Affine3A::IDENTITY));
                rows.extend(rows_of(&dual.stretch).into_iter().chain([dual.real, dual.dual]));
            }
        }
        let morph_weights: Vec<f32> = palettes.iter().flat_map(|palette| &palette.morph_weights).copied().collect();
        let max_influences = first.max_influences.map_or(u32::MAX, |most| most.get().try_into().unwrap_or(u32::MAX));
        let uniform = [max_influences, first_dual_row as u32, row_stride as u32, morph_stride as u32];
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::cast_slice(&uniform));
        let replaced =
            gpu.write_growing(&mut self.palette, &rows) | gpu.write_growing(&mut self.morph_weights, &morph_weights);

        if replaced || self.bind_groups.is_empty() {
            let bind = |part: &GpuPart| {
                let GpuMesh { more_groups, morph_deltas, .. } = &meshes[part.mesh];
                let buffers =
                    [&self.uniform, &part.slots, &self.palette, &self.morph_weights, more_groups, morph_deltas];
                gpu.bind(&gpu.deform_layout, buffers.map(wgpu::Buffer::as_entire_binding))
            };
            self.bind_groups = parts.iter().map(bind).collect();
        }
    }
}

fn rows_of(matrix: &Affine3A) -> [Vec4; MATRIX_ROWS] {
    let rows = Mat4::from(*matrix).transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis]
}
