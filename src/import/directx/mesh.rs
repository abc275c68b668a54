//! Converts a mesh and its skin.

use glam::{Vec2, Vec3, Vec4};

use super::Nodes;
use super::materials::linear;
use super::{MIRROR, matrix, parse};
use crate::import::Error;
use crate::import::polygons::{Corner, Polygons};
use crate::model::{Finding, Influence, Influences, MaterialId, Mesh, Severity, Skin, counted};

/// `materials` has an entry for each that the mesh lists.
pub fn convert(
    source: &parse::Mesh,
    name: &str,
    materials: &[Option<MaterialId>],
    nodes: &Nodes<'_>,
    findings: &mut Vec<Finding>,
) -> Result<(Mesh, Option<Skin>), Error> {
    let mut damaged = |what: String| {
        findings.push(Finding::new("damaged-data", Severity::Warning, format!("\"{name}\" has {what}.")));
    };
    let (faces, count) = (&source.faces, source.positions.len());
    let (normals, normal_indices) = if source.normal_faces.ends == faces.ends {
        (&source.normals, &source.normal_faces.corners)
    } else if source.normals.len() == count {
        (&source.normals, &faces.corners)
    } else {
        if !source.normals.is_empty() {
            damaged("normals that do not match its faces. They are not used".to_owned());
        }
        (&source.declared.normals, &faces.corners)
    };
    let uvs = if source.uvs.is_empty() { &source.declared.uvs } else { &source.uvs };
    if (1..count).contains(&uvs.len()) {
        damaged(format!("texture coordinates for only {} of its {count} vertices", uvs.len()));
    }
    let colors = colors(source);

    let mut polygons = Polygons::new(name, source.positions.iter().map(|&it| Vec3::from(it) * MIRROR).collect());
    let corner = |at: usize| {
        let point = faces.corners[at];
        Corner {
            point,
            normal: normals.get(normal_indices[at] as usize).map_or(Vec3::ZERO, |&it| Vec3::from(it) * MIRROR),
            uv: uvs.get(point as usize).map_or(Vec2::ZERO, |&it| it.into()),
            color: colors.get(point as usize).copied().unwrap_or(Vec4::ONE),
        }
    };
    let mut start = 0;
    for (face, &end) in faces.ends.iter().enumerate() {
        let slot = source.face_materials.get(face).or(source.face_materials.last()).map_or(0, |&slot| slot as usize);
        // The winding is reversed about the first corner, so that a quad keeps its diagonal.
        let reversed = (start..end).take(1).chain((start + 1..end).rev());
        polygons.push(reversed.map(corner), materials.get(slot).copied().flatten());
        start = end;
    }
    let skin = skin(source, name, nodes, &mut polygons.influences, findings);
    Ok((polygons.into_mesh()?, skin))
}

/// One for each position, or none. A set that is all black was never painted, and would only hide the material.
fn colors(source: &parse::Mesh) -> Vec<Vec4> {
    let declared = (0..).zip(source.declared.colors.iter().copied());
    let given = declared.chain(source.colors.iter().copied());
    if given.clone().all(|(_, color)| color[..3] == [0.0; 3]) {
        return Vec::new();
    }
    let mut colors = vec![Vec4::ONE; source.positions.len()];
    given.for_each(|(vertex, color)| colors[vertex as usize] = linear(color));
    colors
}

/// Bones whose frames are missing are dropped, and the builder rescales the weights that remain.
fn skin(
    source: &parse::Mesh,
    name: &str,
    nodes: &Nodes<'_>,
    influences: &mut Influences,
    findings: &mut Vec<Finding>,
) -> Option<Skin> {
    let (mut joints, mut missing, mut weights) = (Vec::new(), Vec::new(), Vec::new());
    for bone in &source.bones {
        let Some(&node) = nodes.get(bone.frame.as_str()) else {
            missing.push(&bone.frame);
            continue;
        };
        // The builder refuses a skin with more joints than this can count.
        let joint = joints.len() as u16;
        weights.extend(bone.weights.iter().map(|&(vertex, weight)| (vertex as usize, Influence { joint, weight })));
        joints.push((node, matrix(&bone.bone_from_mesh)));
    }
    if let Some(first) = missing.first() {
        let count = counted(missing.len(), "frame");
        let message = format!(
            "\"{name}\" is weighted to {count} that the file lacks, such as \"{first}\". Those weights were dropped."
        );
        findings.push(Finding::new("missing-joint", Severity::Warning, message));
    }
    if joints.is_empty() {
        return None;
    }
    weights.sort_by_key(|&(vertex, _)| vertex);
    let mut weights = weights.into_iter().peekable();
    for vertex in 0..source.positions.len() {
        influences.push(std::iter::from_fn(|| weights.next_if(|it| it.0 == vertex).map(|it| it.1)));
    }
    Some(Skin::new(joints))
}
