//! A model's meshes and materials on the GPU. They never change, so any number of actors can share them.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Mat4, Vec4};
use wgpu::BufferUsages;

use super::material::{self, GpuMaterial};
use super::mesh::GpuMesh;
use super::pipelines::DeformKey;
use super::split::Piece;
use super::textures::Textures;
use super::{Gpu, GpuError};
use crate::model::{AlphaMode, Model, Palette, PartId, Skinning, Surface};

pub(super) struct GpuSurface {
    pub indices: Range<u32>,
    /// An index into [`GpuModel::materials`].
    pub material: usize,
    pub centre: Centre,
}

/// The mean of a blended surface's corners, as what each palette slot adds to it. Empty for other surfaces.
#[derive(Clone, Default)]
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

/// A part, or one piece of a part whose mesh is too large for the adapter.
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
    /// One for each of `meshes`.
    pub(super) pieces: Vec<Piece>,
    pub(super) parts: Vec<GpuPart>,
    /// Which of `parts` make up each of the model's.
    pub(super) part_ranges: Vec<Range<usize>>,
    pub(super) materials: Vec<GpuMaterial>,
    /// What to tell the user, if some images had to be reduced.
    pub(super) texture_note: Option<String>,
    /// How many matrices and morph weights a palette of it has.
    pub(super) slot_count: usize,
    pub(super) morph_count: usize,
}

impl GpuModel {
    /// For reading vertices back, which needs no image.
    pub fn untextured(gpu: &Gpu, model: &Model) -> Result<Self, GpuError> {
        Self::new(gpu, model, None)
    }

    pub(super) fn new(gpu: &Gpu, model: &Model, textures: Option<&Textures>) -> Result<Self, GpuError> {
        gpu.checked(|| {
            // The images are decoded while the meshes go up.
            let (materials, texture_note) = material::upload(gpu, model, textures);
            let (mut meshes, mut pieces, mut mesh_ranges) = (Vec::new(), Vec::new(), Vec::new());
            for mesh in model.meshes.iter() {
                let first = meshes.len();
                for piece in Piece::all(mesh, gpu.buffer_limit_bytes()) {
                    meshes.push(GpuMesh::new(gpu, piece.cut_from(mesh).as_ref().unwrap_or(mesh), &model.materials)?);
                    pieces.push(piece);
                }
                mesh_ranges.push(first..meshes.len());
            }
            let part_count = model.parts.len();
            let (slot_count, morph_count) = (model.part_slot(PartId(part_count)), model.morph_starts[part_count]);

            let (mut parts, mut part_ranges) = (Vec::new(), Vec::new());
            for id in model.part_ids() {
                let (part, source) = (&model.parts[id.0], model.mesh_of(id));
                let first_joint = part.skin.map_or(0, |skin| model.skin_starts[skin.0]);
                let slots = [first_joint, model.part_slot(id), model.morph_starts[id.0], 0].map(|slot| slot as u32);
                let surfaces = source.surfaces.iter().map(|surface| {
                    let material = surface.material.map_or(model.materials.len(), |material| material.0);
                    let blended = model.materials.get(material).is_some_and(|it| it.alpha == AlphaMode::Blend);
                    let centre = if blended { Centre::new(model, id, surface) } else { Centre::default() };
                    (&surface.indices, material, centre)
                });
                let (surfaces, first) = (surfaces.collect::<Vec<_>>(), parts.len());
                for mesh in mesh_ranges[part.mesh.0].clone() {
                    let piece = &pieces[mesh];
                    let shares = surfaces.iter().map(|(indices, material, centre)| GpuSurface {
                        indices: piece.share_of(indices),
                        material: *material,
                        centre: centre.clone(),
                    });
                    parts.push(GpuPart {
                        mesh,
                        slots: gpu.buffer("a part's slots", &slots, BufferUsages::UNIFORM)?,
                        vertex_count: piece.vertices.as_ref().map_or(source.positions.len(), Vec::len),
                        surfaces: shares.collect(),
                        skinned: part.skin.is_some(),
                    });
                }
                part_ranges.push(first..parts.len());
            }
            Ok(Self { meshes, pieces, parts, part_ranges, materials, texture_note, slot_count, morph_count })
        })
    }

    pub(super) fn deform_key(&self, part: &GpuPart, palette: &Palette) -> DeformKey {
        let skinning = if palette.duals.is_empty() { Skinning::Linear } else { Skinning::DualQuaternion };
        let mesh = &self.meshes[part.mesh];
        DeformKey::new(part.skinned.then_some(skinning), mesh.has_morphs, part.skinned && mesh.has_more_influences)
    }
}
