//! Skinning on the CPU: the plain twin of `shaders/deform.wgsl`.

use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4};

use crate::model::{DualTransform, Influence, Model, Palette, PartId};

/// The vertices of one part in model space, in the order of its mesh.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Deformed {
    /// One for each vertex.
    pub positions: Vec<Vec3>,
    /// Outward and of unit length, under mirrors too; zero where the mesh has none or has collapsed.
    pub normals: Vec<Vec3>,
}

/// Applies a part's morphs and then its skin, as the GPU does.
///
/// # Panics
/// If the part or the palette is not of this model.
pub fn deform(model: &Model, palette: &Palette, part: PartId) -> Deformed {
    let mesh = model.mesh_of(part);
    let mut out = Deformed { positions: mesh.positions.clone(), normals: mesh.normals.clone() };
    out.normals.resize(mesh.positions.len(), Vec3::ZERO);
    for (morph, &weight) in mesh.morphs.iter().zip(palette.morph_weights(model, part)).filter(|(_, it)| **it != 0.0) {
        for delta in &morph.deltas {
            out.positions[delta.vertex as usize] += delta.position * weight;
            out.normals[delta.vertex as usize] += delta.normal * weight;
        }
    }

    for (vertex, (position, normal)) in out.positions.iter_mut().zip(&mut out.normals).enumerate() {
        let model_from_mesh = model_from_vertex(model, palette, part, vertex);
        *position = model_from_mesh.transform_point3(*position);
        *normal = transform_normal(model_from_mesh.matrix3, *normal);
    }
    out
}

/// The matrix that skins one vertex, once its morphs are applied.
#[inline]
pub(crate) fn model_from_vertex(model: &Model, palette: &Palette, part: PartId, vertex: usize) -> Affine3A {
    let influences = model.mesh_of(part).influences.of(vertex);
    let influences = &influences[..influences.len().min(palette.max_influences.map_or(usize::MAX, usize::from))];
    match model.parts[part.0].skin.map(|skin| model.skin_starts[skin.0]).filter(|_| !influences.is_empty()) {
        None => palette.matrices[model.part_slot(part)],
        Some(first) if palette.duals.is_empty() => blend_linear(&palette.matrices[first..], influences),
        Some(first) => blend_dual(&palette.duals[first..], influences),
    }
}

/// Each joint's index and its weight, rescaled since a limit may have cut some off.
fn shares(influences: &[Influence]) -> impl Iterator<Item = (usize, f32)> {
    let total: f32 = influences.iter().map(|influence| influence.weight).sum();
    influences.iter().map(move |influence| (usize::from(influence.joint), influence.weight / total))
}

fn add_scaled(sum: &mut Affine3A, matrix: &Affine3A, weight: f32) {
    sum.matrix3 += matrix.matrix3 * weight;
    sum.translation += matrix.translation * weight;
}

fn blend_linear(matrices: &[Affine3A], influences: &[Influence]) -> Affine3A {
    let mut sum = Affine3A::ZERO;
    shares(influences).for_each(|(joint, weight)| add_scaled(&mut sum, &matrices[joint], weight));
    sum
}

fn blend_dual(duals: &[DualTransform], influences: &[Influence]) -> Affine3A {
    let heaviest = duals[usize::from(influences[0].joint)].real;
    let mut sum = DualTransform { stretch: Affine3A::ZERO, real: Vec4::ZERO, dual: Vec4::ZERO };
    for (joint, weight) in shares(influences) {
        let own = &duals[joint];
        add_scaled(&mut sum.stretch, &own.stretch, weight);
        let signed = if own.real.dot(heaviest) < 0.0 { -weight } else { weight };
        sum.real += own.real * signed;
        sum.dual += own.dual * signed;
    }
    sum.to_affine()
}

/// By the cofactor matrix, which needs no inverse and so survives a zero scale.
fn transform_normal(matrix: Mat3A, normal: Vec3) -> Vec3 {
    // Brought to about 1 first, since the products below would underflow on a very small model.
    let largest = (matrix.x_axis.abs().max(matrix.y_axis.abs()).max(matrix.z_axis.abs())).max_element();
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = matrix * (1.0 / largest.max(1e-30));
    let cofactor = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let turned = cofactor * Vec3A::from(normal);
    if turned.length_squared() < 1e-20 {
        return Vec3::ZERO;
    }
    (turned.normalize() * if x.dot(cofactor.x_axis) < 0.0 { -1.0 } else { 1.0 }).into()
}
