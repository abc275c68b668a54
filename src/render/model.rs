//! A model on the GPU, and the upload of its palette.

use std::ops::Range;

use glam::{Affine3A, Mat4, Vec4};
use wgpu::BufferUsages;

use super::material::{self, GpuMaterial};
use super::mesh::GpuMesh;
use super::pipelines::DeformKey;
use super::{Gpu, GpuError};
use crate::model::{Model, Palette, PartId, Skinning};

/// Rows of the palette buffer for each slot: a matrix, and a dual transform.
const MATRIX_ROWS: usize = 3;
const DUAL_ROWS: usize = 5;

pub(super) struct GpuPart {
    pub mesh: usize,
    pub bind_group: wgpu::BindGroup,
    pub vertex_count: usize,
    /// Ranges of indices, each with an index into [`GpuModel::materials`].
    pub surfaces: Vec<(Range<u32>, usize)>,
    skinned: bool,
}

pub(crate) struct GpuModel {
    pub(super) meshes: Vec<GpuMesh>,
    pub(super) parts: Vec<GpuPart>,
    pub(super) materials: Vec<GpuMaterial>,
    pose: wgpu::Buffer,
    palette: wgpu::Buffer,
    morph_weights: wgpu::Buffer,
}

impl GpuModel {
    pub fn new(gpu: &Gpu, model: &Model) -> Result<Self, GpuError> {
        gpu.checked(|| {
            let meshes = model.meshes.iter().map(|mesh| GpuMesh::new(gpu, mesh)).collect::<Result<Vec<_>, _>>()?;
            let written = BufferUsages::STORAGE | BufferUsages::COPY_DST;
            let rows = vec![Vec4::ZERO; (MATRIX_ROWS + DUAL_ROWS) * model.part_slot(PartId(model.parts.len()))];
            let palette = gpu.buffer("the joints", &rows, written)?;
            let morph_weights =
                gpu.buffer("the morph weights", &vec![0.0f32; model.morph_starts[model.parts.len()]], written)?;
            let pose = gpu.blank_buffer(16, BufferUsages::UNIFORM | BufferUsages::COPY_DST);

            let part = |id: PartId| {
                let (part, source) = (&model.parts[id.0], model.mesh_of(id));
                let mesh = &meshes[part.mesh.0];
                let first_joint = part.skin.map_or(0, |skin| model.skin_starts[skin.0]);
                let slots = [first_joint, model.part_slot(id), model.morph_starts[id.0], 0].map(|slot| slot as u32);
                let uniform = gpu.buffer("a part's slots", &slots, BufferUsages::UNIFORM)?;
                let buffers = [&pose, &uniform, &palette, &morph_weights, &mesh.more_groups, &mesh.morph_deltas];
                let surfaces = source.surfaces.iter().map(|surface| {
                    let material = surface.material.map_or(model.materials.len(), |material| material.0);
                    (surface.indices.start as u32..surface.indices.end as u32, material)
                });
                Ok(GpuPart {
                    mesh: part.mesh.0,
                    bind_group: gpu.bind(&gpu.deform_layout, buffers.map(wgpu::Buffer::as_entire_binding)),
                    vertex_count: source.positions.len(),
                    surfaces: surfaces.collect(),
                    skinned: part.skin.is_some(),
                })
            };
            let parts = model.part_ids().map(part).collect::<Result<_, GpuError>>()?;
            Ok(Self { parts, meshes, materials: material::upload(gpu, model)?, pose, palette, morph_weights })
        })
    }

    /// The palette must be of the model that this was made from.
    pub(super) fn upload(&self, gpu: &Gpu, palette: &Palette) {
        fn rows_of(matrix: &Affine3A) -> [Vec4; MATRIX_ROWS] {
            let rows = Mat4::from(*matrix).transpose();
            [rows.x_axis, rows.y_axis, rows.z_axis]
        }
        let mut rows: Vec<Vec4> = palette.matrices.iter().flat_map(rows_of).collect();
        let first_dual_row = rows.len() as u32;
        rows.extend(palette.duals.iter().flat_map(|it| rows_of(&it.stretch).into_iter().chain([it.real, it.dual])));
        let max_influences =
            palette.max_influences.map_or(u32::MAX, |most| u32::try_from(most.get()).unwrap_or(u32::MAX));
        gpu.queue.write_buffer(&self.palette, 0, bytemuck::cast_slice(&rows));
        gpu.queue.write_buffer(&self.morph_weights, 0, bytemuck::cast_slice(&palette.morph_weights));
        gpu.queue.write_buffer(&self.pose, 0, bytemuck::cast_slice(&[max_influences, first_dual_row]));
    }

    pub(super) fn deform_key(&self, part: &GpuPart, palette: &Palette) -> DeformKey {
        let skinning = if palette.duals.is_empty() { Skinning::Linear } else { Skinning::DualQuaternion };
        let mesh = &self.meshes[part.mesh];
        DeformKey::new(part.skinned.then_some(skinning), mesh.has_morphs, part.skinned && mesh.has_more_influences)
    }
}
