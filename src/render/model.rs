//! A model on the GPU, and the upload of its poses.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::{Mat4, Vec4};
use wgpu::BufferUsages;

use super::material::{self, GpuMaterial};
use super::mesh::GpuMesh;
use super::pipelines::DeformKey;
use super::poses::Poses;
use super::{Gpu, GpuError};
use crate::model::{AlphaMode, Model, Palette, PartId, Skinning, Surface};
use crate::view::DrawnCrowd;

pub(super) struct GpuSurface {
    pub indices: Range<u32>,
    /// An index into [`GpuModel::materials`].
    pub material: usize,
    pub centre: Centre,
}

/// The mean of a blended surface's corners, as what each palette slot adds to it. Empty for other surfaces.
#[derive(Default)]
pub(super) struct Centre(BTreeMap<usize, Vec4>);

impl Centre {
    fn new(model: &Model, id: PartId, surface: &Surface) -> Self {
        let (mesh, mut shares) = (model.mesh_of(id), BTreeMap::new());
        let first_joint = model.parts[id.0].skin.map(|skin| model.skin_starts[skin.0]);
        for &vertex in &mesh.indices[surface.indices.clone()] {
            let share = mesh.positions[vertex as usize].extend(1.0) / surface.indices.len() as f32;
            let mut add = |slot: usize, weight: f32| *shares.entry(slot).or_default() += share * weight;
            match (first_joint, mesh.influences.of(vertex as usize)) {
                (None, _) | (_, []) => add(model.part_slot(id), 1.0),
                (Some(first), all) => all.iter().for_each(|it| add(first + usize::from(it.joint), it.weight)),
            }
        }
        Self(shares)
    }

    pub fn posed(&self, palette: &Palette) -> Vec4 {
        self.0.iter().map(|(&slot, &share)| Mat4::from(palette.matrices[slot]) * share).sum()
    }
}

pub(super) struct GpuPart {
    pub mesh: usize,
    /// `Part` in `shaders/deform.wgsl`.
    pub slots: wgpu::Buffer,
    pub vertex_count: usize,
    pub surfaces: Vec<GpuSurface>,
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
            let meshes = model
                .meshes
                .iter()
                .map(|mesh| GpuMesh::new(gpu, mesh, &model.materials))
                .collect::<Result<Vec<_>, _>>()?;
            let part_count = model.parts.len();
            let poses = Poses::new(gpu, model.part_slot(PartId(part_count)), model.morph_starts[part_count])?;

            let part = |id: PartId| {
                let (part, source) = (&model.parts[id.0], model.mesh_of(id));
                let first_joint = part.skin.map_or(0, |skin| model.skin_starts[skin.0]);
                let slots = [first_joint, model.part_slot(id), model.morph_starts[id.0], 0].map(|slot| slot as u32);
                let surfaces = source.surfaces.iter().map(|surface| {
                    let material = surface.material.map_or(model.materials.len(), |material| material.0);
                    let blended = model.materials.get(material).is_some_and(|it| it.alpha == AlphaMode::Blend);
                    let centre = if blended { Centre::new(model, id, surface) } else { Centre::default() };
                    GpuSurface { indices: surface.indices.start as u32..surface.indices.end as u32, material, centre }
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
