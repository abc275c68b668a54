//! Meshes to parts: skinned in rigid pieces or carried whole, with vertex animation as morphs.

use glam::{Affine3A, Vec2, Vec3};

use super::axes::y_up;
use super::materials::Materials;
use super::wld::{self, Fragment, kind};
use crate::import::budget::Meter;
use crate::import::{Builder, Error};
use crate::model::{
    Finding, Influence, Mesh, MeshId, MorphDelta, MorphTarget, NodeId, Part, PartId, Place, Severity, Skin, SkinId,
    Surface,
};

/// A part whose morphs are the frames of a loop.
pub(super) struct Flipbook<'a> {
    pub fragment: Fragment<'a>,
    pub part: PartId,
    pub length: usize,
    pub delay_ms: Option<u32>,
}

pub(super) struct Parts<'a> {
    pub materials: Materials<'a>,
    pub flipbooks: Vec<Flipbook<'a>>,
    /// Where each bone is in the bind pose. The file keeps vertices in their bone's space, which would make that pose a
    /// heap, so they are moved out to the rest pose. Posed vertices are the same either way.
    model_from_bone: Vec<Affine3A>,
}

impl<'a> Parts<'a> {
    /// The builder's nodes are the bones, and `order` has parents first.
    pub fn new(materials: Materials<'a>, builder: &Builder, order: &[usize]) -> Self {
        let mut model_from_bone = vec![Affine3A::IDENTITY; order.len()];
        for &bone in order {
            let node = &builder.nodes[bone];
            let above = node.parent.map_or(Affine3A::IDENTITY, |parent| model_from_bone[parent.0]);
            let at_rest = above * node.rest.to_affine();
            // A bone that rests at no size can still grow in a clip, so its vertices must not collapse.
            let sound = at_rest.is_finite() && (1e-3..1e3).contains(&at_rest.matrix3.x_axis.length());
            model_from_bone[bone] = if sound { at_rest } else { above };
        }
        Self { materials, flipbooks: Vec::new(), model_from_bone }
    }

    /// Adds a mesh that follows the node `carrier` as a whole or, with none, the bones of its pieces.
    pub fn add(
        &mut self,
        fragment: Fragment<'a>,
        carrier: Option<NodeId>,
        builder: &mut Builder,
        budget: Meter<'_>,
    ) -> Result<(), Error> {
        fragment.charge(budget, fragment.size() / 8)?;
        let source = wld::mesh::mesh(fragment)?;
        let mut mesh = Mesh { name: fragment.name().to_owned(), ..Mesh::default() };
        self.add_faces(fragment, &source, &mut mesh, builder, budget)?;
        if mesh.indices.is_empty() {
            return Ok(());
        }
        let count = source.positions.len();
        let bones = if carrier.is_none() { self.vertex_bones(fragment, &source)? } else { Vec::new() };
        let placement =
            |vertex: usize| bones.get(vertex).map_or(Affine3A::IDENTITY, |&it| self.model_from_bone[usize::from(it)]);
        let place = |vertex: usize, position: Vec3| placement(vertex).transform_point3(y_up(position));
        mesh.positions = source.positions.iter().enumerate().map(|(vertex, &at)| place(vertex, at)).collect();
        let normals = source.normals.iter().enumerate();
        mesh.normals = padded(normals.map(|(vertex, &it)| placement(vertex).transform_vector3(y_up(it))), count);
        mesh.uvs = padded::<Vec2>(source.uvs.iter().copied(), count);
        if !bones.is_empty() {
            for vertex in 0..count {
                mesh.influences.push(bones.get(vertex).map(|&joint| Influence { joint, weight: 1.0 }));
            }
        }

        let kinds = [kind::VERTEX_FRAMES, kind::OLD_VERTEX_FRAMES];
        match source.frames_use.map(|link| link.used(&kinds)).transpose()?.flatten() {
            Some(fragment) if fragment.kind() == kind::VERTEX_FRAMES => {
                fragment.charge(budget, fragment.size() / 6)?;
                let wld::mesh::VertexFrames { delay_ms, frames } = wld::mesh::vertex_frames(fragment)?;
                for (index, frame) in frames.iter().enumerate() {
                    let deltas = frame.iter().zip(&mesh.positions).enumerate().map(|(vertex, (&to, &from))| {
                        MorphDelta::new(vertex as u32, place(vertex, source.centre + to) - from, Vec3::ZERO)
                    });
                    let deltas = deltas.filter(|delta| delta.position != Vec3::ZERO).collect();
                    mesh.morphs.push(MorphTarget::new(format!("Frame {index}"), deltas));
                }
                let (part, delay_ms) = (PartId(builder.parts.len()), Some(delay_ms).filter(|&delay| delay > 0));
                self.flipbooks.push(Flipbook { fragment, part, length: frames.len(), delay_ms });
            }
            Some(_) => {
                let message = format!("\"{}\" has vertex animation of the older form, which is not read.", mesh.name);
                builder.findings.push(
                    Finding::new("not-read", Severity::Warning, message)
                        .at(Place::of_part(PartId(builder.parts.len()))),
                );
            }
            None => {}
        }

        if !bones.is_empty() && builder.skins.is_empty() {
            let joints = self.model_from_bone.iter().enumerate().map(|(bone, it)| (NodeId(bone), it.inverse()));
            builder.skins.push(Skin::new(joints));
        }
        let (node, skin) = (carrier.unwrap_or(NodeId(0)), (!bones.is_empty()).then_some(SkinId(0)));
        builder.parts.push(Part::new(mesh.name.clone(), node, MeshId(builder.meshes.len()), skin));
        builder.meshes.push(mesh);
        Ok(())
    }

    /// The bone of each vertex, as far as the pieces go.
    fn vertex_bones(&self, fragment: Fragment<'_>, source: &wld::mesh::Mesh<'_>) -> Result<Vec<u16>, Error> {
        let (mut bones, known, vertices) = (Vec::new(), self.model_from_bone.len(), source.positions.len());
        for piece in source.pieces.iter().filter(|piece| piece.count > 0) {
            if usize::from(piece.index) >= known {
                return Err(fragment.error(format!("a piece follows bone {}, but there are {known}", piece.index)));
            }
            if bones.len() + piece.count > vertices {
                return Err(fragment.error(format!("its pieces cover more than its {vertices} vertices")));
            }
            bones.resize(bones.len() + piece.count, piece.index);
        }
        Ok(bones)
    }

    /// Faces that no run covers are plain, and those whose material draws nothing are left out.
    fn add_faces(
        &mut self,
        fragment: Fragment<'a>,
        source: &wld::mesh::Mesh<'a>,
        mesh: &mut Mesh,
        builder: &mut Builder,
        budget: Meter<'_>,
    ) -> Result<(), Error> {
        fragment.charge(budget, source.palette.map_or(0, |palette| palette.size() / 4))?;
        let palette = source.palette.map(wld::material::palette).transpose()?;
        let mut add = |faces: &[[u32; 3]], material| {
            let start = mesh.indices.len();
            mesh.indices.extend(faces.iter().flat_map(|&[a, b, c]| [a, c, b]));
            mesh.surfaces.push(Surface::new(start..mesh.indices.len(), material));
        };
        let mut left = source.faces.as_slice();
        for run in source.face_runs.iter().filter(|run| run.count > 0) {
            let faces = left.split_off(..run.count);
            let faces = faces
                .ok_or_else(|| fragment.error(format!("its runs cover more than its {} faces", source.faces.len())))?;
            let entry = palette.as_ref().map_or(Ok(None), |palette| {
                let wild = || format!("a run uses material {}, but the palette has {}", run.index, palette.len());
                palette.get(usize::from(run.index)).copied().ok_or_else(|| fragment.error(wild()))
            })?;
            match entry.map(|entry| self.materials.get(entry, builder)).transpose()? {
                Some(None) => {}
                material => add(faces, material.flatten()),
            }
        }
        if !left.is_empty() {
            add(left, None);
        }
        Ok(())
    }
}

/// One value for each vertex, with zeros for those that the file leaves out, or no values at all.
fn padded<T: Clone + Default>(values: impl Iterator<Item = T>, count: usize) -> Vec<T> {
    let mut values: Vec<T> = values.collect();
    if !values.is_empty() {
        values.resize(count, T::default());
    }
    values
}
