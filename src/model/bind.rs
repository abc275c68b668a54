//! Recovers the bind pose from inverse bind matrices.

use glam::Affine3A;

use super::{Node, Part, Skin, SkinId, Transform, palette::accumulate};

/// Each node's local transform in the bind pose. Nodes outside all skins keep their rest transform, and a joint in
/// several skins follows the first.
pub(crate) fn bind_pose(nodes: &[Node], skins: &[Skin], parts: &[Part]) -> Vec<Transform> {
    let mut locals: Vec<Transform> = nodes.iter().map(|node| node.rest).collect();
    let mut rest = Vec::new();
    accumulate(nodes, &locals, &mut rest);

    let mut carriers = vec![Affine3A::IDENTITY; skins.len()];
    for part in parts.iter().rev() {
        if let Some(SkinId(skin)) = part.skin {
            carriers[skin] = rest[part.node.0];
        }
    }
    let mut bound: Vec<Option<Affine3A>> = vec![None; nodes.len()];
    for (skin, carrier) in skins.iter().zip(carriers) {
        let joints = skin.joints.iter().zip(&skin.joint_from_mesh).map(|(joint, matrix)| (joint.0, matrix.inverse()));
        let joints: Vec<(usize, Affine3A)> =
            joints.filter(|(_, mesh_from_joint)| mesh_from_joint.is_finite()).collect();
        // A joint that an earlier skin has placed ties this skin to that one.
        let shared =
            joints.iter().find_map(|&(joint, mesh_from_joint)| Some(bound[joint]? * mesh_from_joint.inverse()));
        let Some(&(top, mesh_from_top)) = joints.iter().min_by_key(|(joint, _)| *joint) else { continue };
        let above = nodes[top].parent.map_or(Affine3A::IDENTITY, |parent| rest[parent.0]);
        let model_from_mesh = shared.unwrap_or_else(|| placement([carrier, above], rest[top], mesh_from_top));
        for (joint, mesh_from_joint) in joints {
            bound[joint].get_or_insert(model_from_mesh * mesh_from_joint);
        }
    }

    let mut model_from_node: Vec<Affine3A> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let above = node.parent.map_or(Affine3A::IDENTITY, |parent| model_from_node[parent.0]);
        let local = bound[index].map(|model_from_joint| Transform::from_affine(above.inverse() * model_from_joint));
        locals[index] = local.filter(Transform::is_finite).unwrap_or(node.rest);
        model_from_node.push(above * locals[index].to_affine());
    }
    locals
}

/// Where the mesh stood when it was bound. Inverse binds do not say, and exporters differ: model space itself, the mesh's
/// node or the skeleton's parent. The one that puts the top joint nearest its rest pose wins. If none is near, as when
/// the inverse binds also undo quantization, the top joint is simply kept at rest.
fn placement(candidates: [Affine3A; 2], top_at_rest: Affine3A, mesh_from_top: Affine3A) -> Affine3A {
    let rest = Transform::from_affine(top_at_rest);
    let misfit = |model_from_mesh: &Affine3A| {
        let bind = Transform::from_affine(*model_from_mesh * mesh_from_top);
        let scale = (bind.scale.length() / rest.scale.length()).ln().abs();
        bind.rotation.angle_between(rest.rotation) + 10.0 * scale
    };
    std::iter::once(Affine3A::IDENTITY)
        .chain(candidates)
        .map(|candidate| (misfit(&candidate), candidate))
        .filter(|(misfit, _)| *misfit < 1.2)
        .reduce(|best, next| if next.0 < best.0 - 1e-3 { next } else { best })
        .map_or(top_at_rest * mesh_from_top.inverse(), |(_, best)| best)
}
