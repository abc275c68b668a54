//! The joint on the ground that engines take root motion from, and adding one to a skeleton that has none.

use glam::{Affine3A, Vec3};

use super::Subject;
use super::subject::model_from_parent;
use crate::anim::humanoid::place;
use crate::anim::root::root_node;
use crate::import::{Builder, Error};
use crate::model::{Channel, Handover, Model, NodeId, Reframe, SkinId, Transform};

/// As shares of the model's size: how near to the floor a root is, and how near to being under the body.
const LOW: f32 = 0.06;
const UNDER: f32 = 0.25;

/// The nearest, from the joint that travels upwards, that is on the floor and is in a skin or named as a root.
pub(super) fn ground_root(subject: &Subject<'_>, carrier: NodeId) -> Option<NodeId> {
    let (model, rig, floor) = (subject.model, subject.rig(), floor(subject, carrier));
    // Motion capture may rest with its hips at the origin, and rise to its true height only in its clips.
    let is_low = |node: &NodeId| {
        let height = place(&rig.rest.model_from_node, *node).y;
        (height - floor).abs() < LOW * rig.size && (*node != carrier || height - lowest(subject) < LOW * rig.size)
    };
    let is_root = |node: &NodeId| {
        let name = model.nodes[node.0].name.to_lowercase();
        name.ends_with("root") || name.ends_with("reference") || model.is_in_a_skin(*node)
    };
    [carrier].into_iter().chain(model.ancestors(carrier)).filter(is_low).find(is_root)
}

fn lowest(subject: &Subject<'_>) -> f32 {
    let rig = subject.rig();
    let of_nodes = || rig.rest.model_from_node.iter().map(|it| it.translation.y).fold(f32::INFINITY, f32::min);
    rig.bound.iter().flatten().map(|point| point.y).reduce(f32::min).unwrap_or_else(of_nodes)
}

/// At 0, unless a mesh stands somewhere else, both at rest and in its clips.
fn floor(subject: &Subject<'_>, carrier: NodeId) -> f32 {
    let (rig, lowest) = (subject.rig(), lowest(subject));
    let rest = subject.model.nodes[carrier.0].rest.translation;
    let rises = subject.model.clips.iter().flat_map(|clip| &clip.channels).filter_map(|channel| match channel {
        Channel::Translation(node, track) if *node == carrier => {
            Some(rig.in_model(carrier, track.sample(0.0) - rest).y)
        }
        _ => None,
    });
    let stands_at_zero = rises.chain([0.0]).any(|rise| (lowest + rise).abs() < 2.0 * LOW * rig.size);
    if stands_at_zero || !subject.model.has_surface() { 0.0 } else { lowest }
}

/// The model with a root on the ground above the joint that travels, and that root. Later nodes move up by one, and no
/// pose changes. `None` if it has such a root already.
pub(crate) fn with_ground_root(
    subject: &Subject<'_>,
    carrier: Option<NodeId>,
) -> Result<Option<(Model, NodeId)>, Error> {
    let (model, rig) = (subject.model, subject.rig());
    let Some(carrier) = carrier.or_else(|| root_node(model)).filter(|&it| ground_root(subject, it).is_none()) else {
        return Ok(None);
    };
    let (parent, rest) = (model.nodes[carrier.0].parent, &rig.rest.model_from_node);
    let above = model_from_parent(model, rest, carrier);
    let (origin, body) = (Vec3::from(above.translation), place(rest, carrier));
    let home = if (origin - body).with_y(0.0).length() < UNDER * rig.size { origin } else { body };
    let offset = above.inverse().transform_vector3(home.with_y(floor(subject, carrier)) - origin);
    let own = Transform::from_translation(if offset.is_finite() { offset } else { Vec3::ZERO });

    let is_taken = model.nodes.iter().any(|node| node.name.eq_ignore_ascii_case("root"));
    let mut builder = Builder::of(model.clone());
    let root = builder.add_node(if is_taken { "motion_root" } else { "root" }, parent, own);
    let is_adopted = |node: NodeId| {
        let is_in_skin =
            || model.skins.iter().any(|skin| skin.joints.contains(&node) && skin.joints.contains(&carrier));
        model.nodes[node.0].parent == parent && (node == carrier || is_in_skin())
    };
    let adopted: Vec<NodeId> = rig.model.node_ids().filter(|&node| is_adopted(node)).collect();
    let lowered = Reframe::new(Transform::from_translation(-own.translation), Transform::IDENTITY, own);
    for node in &adopted {
        let node = &mut builder.nodes[node.0];
        (node.parent, node.rest) = (Some(root), lowered.transform(node.rest));
        node.stated_bind.iter_mut().for_each(|bind| **bind = lowered.transform(**bind));
    }
    for channel in builder.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
        if let Some(node) = channel.node().filter(|node| adopted.contains(node)) {
            *channel = lowered.channel(channel, node);
        }
    }
    // Other programs make bones only of a skin's joints.
    let bound_above = model_from_parent(model, &rig.bind.model_from_node, carrier);
    for (index, skin) in builder.skins.iter_mut().enumerate() {
        let is_below = |joint: &NodeId| *joint == carrier || model.ancestors(*joint).any(|it| it == carrier);
        if let Some(slot) = skin.joints.iter().position(is_below) {
            let model_from_mesh = rig.bind.skin_matrices(model, SkinId(index))[slot];
            let root_from_mesh = (bound_above * own.to_affine()).inverse() * model_from_mesh;
            skin.joints.push(root);
            skin.joint_from_mesh.push(if root_from_mesh.is_finite() { root_from_mesh } else { Affine3A::IDENTITY });
        }
    }
    // Building puts it just before its first child.
    Ok(Some((builder.build()?, adopted[0])))
}

/// The two joints between which root motion moves the travel, in a model that has its root on the ground.
pub(crate) fn handover(subject: &Subject<'_>, carrier: Option<NodeId>) -> Option<Handover> {
    let carrier = carrier.or_else(|| root_node(subject.model))?;
    ground_root(subject, carrier).filter(|&root| root != carrier).map(|root| Handover { root, carrier })
}
