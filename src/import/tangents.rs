//! MikkTSpace tangents, for the surfaces that have a normal map and no tangents of their own.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, TangentSpace, generate_tangents};
use glam::{Vec3, Vec4};

use super::error::guarded;
use crate::model::{Material, Mesh, MorphDelta, Texture};

/// A vertex whose corners need different tangents, as where a texture is mirrored, is split. The copies come last.
pub(super) fn generate(mesh: &mut Mesh, materials: &[Material]) {
    let count = mesh.positions.len();
    // The vertex that each added one copies.
    let mut originals: Vec<usize> = Vec::new();
    for surface in mesh.surfaces.clone() {
        let Some(texture) = surface.material.and_then(|id| materials[id.0].normal_texture.as_ref()) else { continue };
        let corners = &mesh.indices[surface.indices.clone()];
        if corners.iter().all(|&vertex| mesh.tangents.get(vertex as usize).is_some_and(|it| *it != Vec4::ZERO)) {
            continue;
        }
        let mut faces = Faces { mesh, corners, texture, tangents: vec![Vec4::X + Vec4::W; corners.len()] };
        if guarded(|| generate_tangents(&mut faces).map_err(|error| error.to_string())).is_err() {
            continue;
        }
        let tangents = faces.tangents;
        mesh.tangents.resize(mesh.positions.len(), Vec4::ZERO);
        let mut copies: HashMap<(usize, [u32; 4]), u32> = HashMap::new();
        for (corner, tangent) in surface.indices.zip(tangents) {
            let vertex = mesh.indices[corner] as usize;
            if mesh.tangents[vertex] == Vec4::ZERO {
                mesh.tangents[vertex] = tangent;
            } else if !mesh.tangents[vertex].abs_diff_eq(tangent, 1e-4) {
                mesh.indices[corner] =
                    *copies.entry((vertex, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                        originals.push(vertex.checked_sub(count).map_or(vertex, |added| originals[added]));
                        copy_vertex(mesh, vertex, tangent)
                    });
            }
        }
    }
    let mut copies: HashMap<u32, Vec<u32>> = HashMap::new();
    originals.iter().zip(count..).for_each(|(&of, copy)| copies.entry(of as u32).or_default().push(copy as u32));
    for morph in mesh.morphs.iter_mut().filter(|_| !copies.is_empty()) {
        let copied = |&delta: &MorphDelta| {
            copies.get(&delta.vertex).into_iter().flatten().map(move |&vertex| MorphDelta { vertex, ..delta })
        };
        let added: Vec<MorphDelta> = morph.deltas.iter().flat_map(copied).collect();
        morph.deltas.extend(added);
        morph.deltas.sort_by_key(|delta| delta.vertex);
    }
}

/// All but its morph deltas.
fn copy_vertex(mesh: &mut Mesh, vertex: usize, tangent: Vec4) -> u32 {
    fn copy<T: Copy>(values: &mut Vec<T>, vertex: usize) {
        values.extend(values.get(vertex).copied());
    }
    copy(&mut mesh.positions, vertex);
    copy(&mut mesh.normals, vertex);
    copy(&mut mesh.uvs, vertex);
    copy(&mut mesh.second_uvs, vertex);
    copy(&mut mesh.colors, vertex);
    mesh.tangents.push(tangent);
    if mesh.influences.vertex_count() > 0 {
        let influences = mesh.influences.of(vertex).to_vec();
        mesh.influences.push(influences);
    }
    mesh.positions.len() as u32 - 1
}

struct Faces<'a> {
    mesh: &'a Mesh,
    corners: &'a [u32],
    texture: &'a Texture,
    tangents: Vec<Vec4>,
}

impl Faces<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.corners[3 * face + corner] as usize
    }
}

impl Geometry for Faces<'_> {
    fn num_faces(&self) -> usize {
        self.corners.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        let flat = || {
            let [a, b, c] = [0, 1, 2].map(|corner| Vec3::from(self.position(face, corner)));
            (b - a).cross(c - a).normalize_or(Vec3::Z)
        };
        let given = self.mesh.normals.get(self.vertex(face, corner)).copied();
        given.filter(|&normal| normal != Vec3::ZERO).unwrap_or_else(flat).into()
    }

    /// MikkTSpace has V rising up the image.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let vertex = self.vertex(face, corner);
        let second = self.mesh.second_uvs.get(vertex).filter(|_| self.texture.uses_second_uvs);
        let uv = second.or(self.mesh.uvs.get(vertex)).copied().unwrap_or_default();
        let on_image = self.texture.image_from_uv.transform_point2(uv);
        [on_image.x, 1.0 - on_image.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let found = space.map(|space| Vec4::from(space.tangent_encoded())).and_then(unit);
        let any = || Vec3::from(self.normal(face, corner)).any_orthonormal_vector().extend(1.0);
        self.tangents[3 * face + corner] = found.unwrap_or_else(any);
    }
}

/// With a direction of unit length and a sign of 1 or -1; `None` if it has no direction.
pub(super) fn unit(tangent: Vec4) -> Option<Vec4> {
    Some(tangent.truncate().try_normalize()?.extend(if tangent.w < 0.0 { -1.0 } else { 1.0 }))
}
