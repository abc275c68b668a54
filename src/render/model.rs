//! A model on the GPU, and the upload of its poses.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use wgpu::BufferUsages;

use super::material::{self, GpuMaterial};
use super::mesh::GpuMesh;
use super::pipelines::DeformKey;
use super::poses::Poses;
use super::{Gpu, GpuError};
use crate::model::{Model, Palette, PartId, Skinning};
use crate::view::DrawnCrowd;

pub(super) struct GpuPart {
    pub mesh: usize,
    /// `Part` in `shaders/deform.wgsl`.
    pub slots: wgpu::Buffer,
    pub vertex_count: usize,
    /// Ranges of indices, each with an index into [`GpuModel::materials`].
    pub surfaces: Vec<(Range<u32>, usize)>,
    skinned: bool,
}

pub(crate) struct GpuModel {
    pub(super) meshes: Vec<GpuMesh>,
    pub(super) parts: Vec<GpuPart>,
    pub(super) materials: Vec<GpuMaterial>,
    poses: Mutex<Poses>,
}

impl GpuModel {
    pub fn new(gpu: &Gpu, model: &Model) -> Result<Self, GpuError> {
        gpu.checked(|| {
            let meshes = model.meshes.iter().map(|mesh| GpuMesh::new(gpu, mesh)).collect::<Result<Vec<_>, _>>()?;
            let part_count = model.parts.len();
            let poses = Poses::new(gpu, model.part_slot(PartId(part_count)), model.morph_starts[part_count])?;

            let part = |id: PartId| {
                let (part, source) = (&model.parts[id.0], model.mesh_of(id));
                let first_joint = part.skin.map_or(0, |skin| model.skin_starts[skin.0]);
                let slots = [first_joint, model.part_slot(id), model.morph_starts[id.0], 0].map(|slot| slot as u32);
                let surfaces = source.surfaces.iter().map(|surface| {
                    let material = surface.material.map_or(model.materials.len(), |material| material.0);
                    (surface.indices.start as u32..surface.indices.end as u32, material)
                });
                Ok(GpuPart {
                    mesh: part.mesh.0,
                    slots: gpu.buffer("a part's slots", &slots, BufferUsages::UNIFORM)?,
                    vertex_count: source.positions.len(),
                    surfaces: surfaces.collect(),
                    skinned: part.skin.is_some(),
                })
            };
            let parts = model.part_ids().map(part).collect::<Result<_, GpuError>>()?;
            Ok(Self { parts, meshes, materials: material::upload(gpu, model)?, poses: Mutex::new(poses) })
        })
    }

    /// One palette for each instance: at least one, and all of the model that this was made from.
    pub(super) fn upload(&self, gpu: &Gpu, palettes: &[&Palette], crowd: Option<&DrawnCrowd>) -> MutexGuard<'_, Poses> {
        let mut poses = self.poses();
        poses.upload(gpu, &self.parts, &self.meshes, palettes, crowd);
        poses
    }

    pub(super) fn poses(&self) -> MutexGuard<'_, Poses> {
        self.poses.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn deform_key(&self, part: &GpuPart, palette: &Palette) -> DeformKey {
        let skinning = if palette.duals.is_empty() { Skinning::Linear } else { Skinning::DualQuaternion };
        let mesh = &self.meshes[part.mesh];
        DeformKey::new(part.skinned.then_some(skinning), mesh.has_morphs, part.skinned && mesh.has_more_influences)
    }
}
