//! What the passes of one frame draw of an actor, and in which order.

use std::cell::Cell;
use std::ops::Range;

use glam::Mat4;
use wgpu::Face;

use super::actor::{ActorBuffers, CameraBuffer};
use super::material::{GpuMaterial, PosedMaterials};
use super::mesh::GpuMesh;
use super::model::GpuModel;
use super::pipelines::{Coverage, DeformKey, SurfaceKey};
use super::poses::Poses;
use crate::model::{AlphaMode, PartId};
use crate::scene::{DrawnActor, Scene};

pub(super) struct ActorFrame<'a> {
    pub model: &'a GpuModel,
    pub poses: &'a Poses,
    posed_materials: &'a PosedMaterials,
    pub actor: &'a DrawnActor<'a>,
    pub camera: &'a CameraBuffer,
    pub light: &'a CameraBuffer,
    pub view_from_model: Mat4,
    /// Whether the key light's shadows fall on it.
    pub shadowed: bool,
}

/// A run of one part's triangles.
#[derive(Clone)]
pub(super) struct Triangles<'a> {
    /// An index into [`GpuModel::parts`].
    pub piece: usize,
    pub mesh: &'a GpuMesh,
    pub bind_group: &'a wgpu::BindGroup,
    pub deform: DeformKey,
    pub indices: Range<u32>,
    pub material: &'a GpuMaterial,
    pub cull: Option<Face>,
    /// The faces that look inwards, if the pose leaves that clear.
    inside: Option<Face>,
    /// For a blended surface: how near its centre is.
    view_z: f32,
    pub draws: &'a Cell<usize>,
}

impl Triangles<'_> {
    /// Once for each of these poses.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, poses: Range<u32>) {
        pass.set_bind_group(0, self.bind_group, &[]);
        pass.set_vertex_buffer(0, self.mesh.vertices.slice(..));
        pass.set_vertex_buffer(1, self.mesh.shaded_vertices.slice(..));
        pass.set_index_buffer(self.mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(self.indices.clone(), 0, poses);
        self.draws.update(|draws| draws + 1);
    }
}

impl<'a> ActorFrame<'a> {
    pub fn new(buffers: &'a ActorBuffers, actor: &'a DrawnActor<'a>, scene: &Scene<'_>) -> Self {
        let ActorBuffers { model, poses, materials, camera, light } = buffers;
        let view_from_model = scene.projection.view_from_scene * Mat4::from(actor.scene_from_model);
        let shadowed = scene.key_shadow.is_some() && actor.casts_shadow();
        Self { model, poses, posed_materials: materials, actor, camera, light, view_from_model, shadowed }
    }

    /// Each shown part as one two-sided run, with the plain material.
    pub fn whole_parts(&self) -> impl Iterator<Item = Triangles<'_>> {
        self.actor.parts.iter().flat_map(|drawn| self.pieces(drawn.part)).map(|piece| self.whole(piece))
    }

    /// Furthest first for blending, or nearest first so that depth rejects what is hidden. A see-through surface comes
    /// twice: its inside, then its outside.
    pub fn surfaces(&self, furthest_first: bool) -> impl Iterator<Item = Triangles<'_>> {
        let (parts, see_through) = (&self.actor.parts, self.actor.shading.see_through);
        (0..if self.actor.hides_model { 0 } else { parts.len() }).flat_map(move |order| {
            let drawn = &parts[if furthest_first { order } else { parts.len() - 1 - order }];
            let (outside, inside) =
                if drawn.mirrored == Some(true) { (Face::Back, Face::Front) } else { (Face::Front, Face::Back) };
            see_through.then_some(outside).into_iter().chain([inside]).flat_map(move |hidden| {
                let surfaces = self
                    .pieces(drawn.part)
                    .flat_map(|piece| self.model.parts[piece].surfaces.iter().map(move |it| (piece, it)));
                surfaces.filter(|(_, surface)| !surface.indices.is_empty()).map(move |(piece, surface)| {
                    let material =
                        self.posed_materials.get(surface.material).unwrap_or(&self.model.materials[surface.material]);
                    let one_sided = see_through || (drawn.mirrored.is_some() && !material.source.double_sided);
                    let cull = one_sided.then_some(hidden);
                    let view_z = (self.view_from_model * surface.centre.posed(self.actor.palette)).z;
                    let (indices, inside) = (surface.indices.clone(), drawn.mirrored.map(|_| inside));
                    Triangles { indices, material, cull, inside, view_z, ..self.whole(piece) }
                })
            })
        })
    }

    /// Everything solid, or everything translucent, each with the variant that draws its material. An outline follows its surface.
    pub fn material_surfaces(&self, translucent: bool) -> impl Iterator<Item = (SurfaceKey, Triangles<'_>)> {
        let see_through = self.actor.shading.see_through;
        let surfaces = if translucent && !see_through { self.blended() } else { self.surfaces(translucent).collect() };
        let keyed = surfaces.into_iter().filter_map(move |surface| {
            let material = &surface.material.source;
            let coverage = match material.alpha {
                AlphaMode::Blend if translucent => Coverage::Blended,
                _ if translucent != see_through => return None,
                AlphaMode::Opaque => Coverage::Opaque,
                _ => Coverage::Masked,
            };
            let unlit = material.unlit && material.toon.is_none();
            let key = SurfaceKey {
                deform: surface.deform,
                coverage,
                cull: surface.cull,
                maps: surface.material.maps,
                unlit,
                outline: false,
                see_through,
                shadowed: self.shadowed && !unlit,
            };
            Some((key, surface))
        });
        keyed.flat_map(move |(key, surface)| {
            let has_outline = surface.material.source.toon.as_ref().is_some_and(|toon| toon.outline_width > 0.0);
            let outline = surface.inside.filter(|_| has_outline && !translucent).map(|inside| {
                (SurfaceKey { outline: true, cull: Some(opposite(inside)), shadowed: false, ..key }, surface.clone())
            });
            std::iter::once((key, surface)).chain(outline)
        })
    }

    /// By their toon queue, and then furthest first. A two-sided surface comes twice: its inside, then its outside.
    fn blended(&self) -> Vec<Triangles<'_>> {
        let mut sides = Vec::new();
        for surface in self.surfaces(true).filter(|surface| surface.material.source.alpha == AlphaMode::Blend) {
            match (surface.cull, surface.inside) {
                (None, Some(inside)) => {
                    sides.extend(
                        [opposite(inside), inside].map(|hidden| Triangles { cull: Some(hidden), ..surface.clone() }),
                    );
                }
                _ => sides.push(surface),
            }
        }
        let queue = |it: &Triangles<'_>| it.material.source.toon.as_ref().map_or(0, |toon| toon.queue);
        sides.sort_by(|a, b| queue(a).cmp(&queue(b)).then(a.view_z.total_cmp(&b.view_z)));
        sides
    }

    /// Indices into [`GpuModel::parts`].
    fn pieces(&self, id: PartId) -> Range<usize> {
        self.model.part_ranges[id.0].clone()
    }

    fn whole(&self, piece: usize) -> Triangles<'_> {
        let (part, materials) = (&self.model.parts[piece], &self.model.materials);
        let mesh = &self.model.meshes[part.mesh];
        Triangles {
            piece,
            mesh,
            bind_group: &self.poses.bind_groups[piece],
            deform: self.model.deform_key(part, self.actor.palette),
            indices: 0..mesh.index_count,
            material: &materials[materials.len() - 1],
            cull: None,
            inside: None,
            view_z: 0.0,
            draws: &self.poses.draws,
        }
    }
}

fn opposite(face: Face) -> Face {
    if face == Face::Back { Face::Front } else { Face::Back }
}
