//! Turns frames into nodes, and places the meshes on them.

use glam::Affine3A;

use super::materials::Materials;
use super::parse::File;
use super::{Nodes, matrix, mesh};
use crate::import::{Builder, Error, Progress};
use crate::model::{Finding, MeshId, NodeId, Part, Severity, SkinId, Transform, counted};

/// Each frame becomes the node of the same index.
pub fn add_frames<'a>(file: &'a File, builder: &mut Builder) -> Nodes<'a> {
    let mut nodes = Nodes::new();
    let has_no_places = file.meshes.is_empty() && file.frames.iter().all(|frame| frame.matrix.is_none());
    for frame in &file.frames {
        let rest = frame.matrix.as_ref().map_or(Affine3A::IDENTITY, matrix);
        let node = builder.add_matrix_node(&frame.name, frame.parent.map(NodeId), rest);
        builder.nodes[node.0].is_only_named = has_no_places;
        if !frame.name.is_empty() {
            nodes.entry(&frame.name).or_insert(node);
        }
    }
    if file.repeated_frames > 0 {
        let what = counted(file.repeated_frames, "reference");
        let message = format!("The file has {what} to a frame that is placed already. Each frame is shown once.");
        builder.findings.push(Finding::new("not-read", Severity::Warning, message));
    }
    nodes
}

/// A mesh that no frame holds gets a node of its own, at the origin.
pub fn add_parts<'a>(
    file: &'a File,
    nodes: &Nodes<'_>,
    materials: &mut Materials<'a>,
    progress: &Progress,
    builder: &mut Builder,
) -> Result<(), Error> {
    let mut holders = vec![Vec::new(); file.meshes.len()];
    for (node, frame) in file.frames.iter().enumerate() {
        frame.meshes.iter().for_each(|&mesh| holders[mesh].push(NodeId(node)));
    }
    for (index, (source, mut holders)) in file.meshes.iter().zip(holders).enumerate() {
        progress.report("Reading meshes", 0.4 + 0.15 * index as f32 / file.meshes.len() as f32)?;
        if source.faces.ends.is_empty() {
            continue;
        }
        let name = match holders.first() {
            Some(holder) if source.name.is_empty() => &file.frames[holder.0].name,
            _ => &source.name,
        };
        if holders.is_empty() {
            holders.push(builder.add_node(name, None, Transform::IDENTITY));
        }
        let first_finding = builder.findings.len();
        let slots = materials.of(source, builder);
        let (mesh, skin) = mesh::convert(source, name, &slots, nodes, &mut builder.findings)?;
        let (mesh_id, skin_id) = (MeshId(builder.meshes.len()), skin.as_ref().map(|_| SkinId(builder.skins.len())));
        builder.blame_next_part(first_finding);
        builder.meshes.push(mesh);
        builder.skins.extend(skin);
        builder.parts.extend(holders.into_iter().map(|node| Part::new(name, node, mesh_id, skin_id)));
    }
    Ok(())
}
