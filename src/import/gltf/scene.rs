//! glTF nodes and skins, and the parts that the default scene shows.

use std::ops::Range;

use glam::{Affine3A, Mat4, Quat, Vec3};
use serde::Deserialize;

use super::accessor::Reader;
use super::extras;
use super::schema::{self, Int, Root};
use crate::import::Builder;
use crate::import::budget::Cost;
use crate::import::error::{Error, item, place};
use crate::import::limits::{self, PARTS};
use crate::model::{Finding, MeshId, Node, NodeId, Part, Severity, Skin, SkinId, Transform, counted};

/// For each of the file's nodes, the parts that it carries: more than one only if it has instances.
pub(super) type NodeParts = Vec<Range<usize>>;

/// Needs the meshes to be in `builder`.
pub(super) fn convert(reader: &Reader<'_>, builder: &mut Builder) -> Result<NodeParts, Error> {
    let json = &reader.file.json;
    for node in &json.nodes {
        let NodeId(id) = builder.add_matrix_node(&node.name, None, node.matrix.map_or(Affine3A::IDENTITY, affine));
        builder.nodes[id].rest = rest(node, builder.nodes[id].rest);
        builder.nodes[id].is_hidden = node.extensions["KHR_node_visibility"]["visible"] == false;
    }
    for (index, node) in json.nodes.iter().enumerate() {
        for &Int(child) in &node.children {
            let name = &item(&json.nodes, child, "node").map_err(|e| e.at(place("node", index, &node.name)))?.name;
            if let Some(NodeId(other)) = builder.nodes[child].parent.replace(NodeId(index)).filter(|it| it.0 != index) {
                let cause = format!("it is a child of both node {other} and node {index}");
                return Err(Error::new(cause).at(place("node", child, name)));
            }
        }
    }
    for (index, source) in json.skins.iter().enumerate() {
        builder.skins.push(skin(reader, source).map_err(|error| error.at(place("skin", index, &source.name)))?);
    }

    let shown = in_default_scene(json)?;
    let mut parts = vec![0..0; json.nodes.len()];
    let mut elsewhere = 0;
    for (index, node) in extras::in_part_order(json) {
        let Some(Int(mesh)) = node.mesh else { continue };
        let source = item(&json.meshes, mesh, "mesh").map_err(|error| error.at(place("node", index, &node.name)))?;
        let geometry = &builder.meshes[mesh];
        if !shown[index] {
            elsewhere += 1;
        } else if !geometry.indices.is_empty() {
            let name =
                extras::part_name(node).unwrap_or(if node.name.is_empty() { &geometry.name } else { &node.name });
            // A mesh with no weights at all is rigid, whatever skin its node names.
            let skin = node.skin.filter(|_| geometry.influences.vertex_count() > 0).map(|skin| SkinId(skin.0));
            reader.file.spend(Cost::NAME_BYTE, name.len())?;
            let mut part = Part::new(name, NodeId(index), MeshId(mesh), skin);
            let weights = node.weights.as_ref().unwrap_or(&source.weights);
            reader.spend(geometry.morphs.len())?;
            part.morph_weights = weights.iter().copied().take(geometry.morphs.len()).collect();
            let first = builder.parts.len();
            match instances(reader, node, first).map_err(|error| error.at(place("node", index, &node.name)))? {
                None => builder.parts.push(part),
                Some(instances) => {
                    for (number, rest) in (1..).zip(instances) {
                        reader.spend(part.morph_weights.len() + part.name.len())?;
                        let name = format!("{} {number}", part.name);
                        builder.parts.push(Part {
                            name: name.clone(),
                            node: NodeId(builder.nodes.len()),
                            ..part.clone()
                        });
                        builder.nodes.push(Node { helper: true, ..Node::new(name, Some(NodeId(index)), rest) });
                    }
                }
            }
            parts[index] = first..builder.parts.len();
        }
    }
    if elsewhere > 0 {
        let message = format!("Only the default scene is shown, which leaves out {}.", counted(elsewhere, "mesh"));
        builder.findings.push(Finding::new("not-shown", Severity::Note, message));
    }
    Ok(parts)
}

/// Where EXT_mesh_gpu_instancing puts copies of a node's mesh, in place of the one. Each becomes a part on a helper.
fn instances(reader: &Reader<'_>, node: &schema::Node, parts_so_far: usize) -> Result<Option<Vec<Transform>>, Error> {
    let attributes = &node.extensions["EXT_mesh_gpu_instancing"]["attributes"];
    let accessors = ["TRANSLATION", "ROTATION", "SCALE"].map(|name| Int::deserialize(&attributes[name]).ok());
    let counts = accessors.iter().flatten().map(|&it| Ok(reader.accessor(it)?.count.0));
    let counts = counts.collect::<Result<Vec<usize>, Error>>()?;
    let Some(&count) = counts.first() else { return Ok(None) };
    if counts.iter().any(|&other| other != count) {
        return Err(Error::new(format!("the attributes of its instances differ in length: {counts:?}")));
    }
    limits::check(parts_so_far + count, PARTS, "parts, counting every instance")?;
    let (mut all, [translations, rotations, scales]) = (vec![Transform::IDENTITY; count], accessors);
    let vectors = |accessor: Option<Int>| accessor.map_or(Ok(Vec::new()), |it| reader.floats::<3>(it));
    let rotations = rotations.map_or(Ok(Vec::new()), |it| reader.floats(it))?;
    all.iter_mut().zip(vectors(translations)?).for_each(|(own, given)| own.translation = given.into());
    all.iter_mut().zip(rotations).for_each(|(own, given)| own.rotation = Quat::from_array(given));
    all.iter_mut().zip(vectors(scales)?).for_each(|(own, given)| own.scale = given.into());
    Ok(Some(all))
}

fn rest(node: &schema::Node, matrix: Transform) -> Transform {
    Transform {
        translation: node.translation.map_or(matrix.translation, Vec3::from),
        rotation: node.rotation.map_or(matrix.rotation, Quat::from_array),
        scale: node.scale.map_or(matrix.scale, Vec3::from),
    }
}

fn affine(columns: [f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(&columns))
}

fn skin(reader: &Reader<'_>, source: &schema::Skin) -> Result<Skin, Error> {
    let joints: Vec<NodeId> = source.joints.iter().map(|joint| NodeId(joint.0)).collect();
    let joint_from_mesh = match source.inverse_bind_matrices {
        Some(accessor) => reader.floats(accessor)?.into_iter().take(joints.len()).map(affine).collect(),
        None => vec![Affine3A::IDENTITY; joints.len()],
    };
    Ok(Skin { joints, joint_from_mesh, ..Skin::default() })
}

/// For each node, whether the default scene holds it. A file with no scene to show shows everything.
fn in_default_scene(json: &Root) -> Result<Vec<bool>, Error> {
    let index = json.scene.unwrap_or_default().0;
    let roots = if json.scenes.is_empty() { &[][..] } else { &item(&json.scenes, index, "scene")?.nodes };
    let mut shown = vec![roots.is_empty(); json.nodes.len()];
    let mut pending = roots.to_vec();
    while let Some(Int(node)) = pending.pop() {
        let children = &item(&json.nodes, node, "node").map_err(|error| error.at(format!("scene {index}")))?.children;
        if !std::mem::replace(&mut shown[node], true) {
            pending.extend(children);
        }
    }
    Ok(shown)
}
