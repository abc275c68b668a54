//! The nodes of an avatar that follow others: eyes that follow the gaze, and twist joints and sleeves that follow limbs.

use glam::{EulerRot, Quat, Vec3};

use crate::model::{Constraint, ConstraintKind, Control, Gaze, Model, NodeId, Pose, Transform, Value};

#[inline]
pub(super) fn apply(model: &Model, pose: &mut Pose) {
    model.avatar.gaze.iter().for_each(|gaze| turn_eyes(model, gaze, pose));
    for constraint in &model.avatar.constraints {
        let rest = model.nodes[constraint.node.0].rest.rotation;
        let wanted = Some(full_rotation(model, constraint, pose)).filter(|it| it.is_finite()).unwrap_or(rest);
        pose.locals[constraint.node.0].rotation = rest.mix(wanted.normalize(), constraint.weight);
    }
}

/// On top of whatever rotation they have.
fn turn_eyes(model: &Model, gaze: &Gaze, pose: &mut Pose) {
    let [yaw, pitch] = [Control::GazeYaw, Control::GazePitch].map(|it| pose.scalars[model.control_slot(it)]);
    if [yaw, pitch] == [0.0; 2] {
        return;
    }
    let model_from_facing = Quat::from_rotation_y(model.front.x.atan2(model.front.z));
    let down = gaze.down.map(pitch) - gaze.up.map(-pitch);
    let sideways = [[gaze.outward, gaze.inward], [gaze.inward, gaze.outward]];
    for (eye, [left, right]) in gaze.eyes.into_iter().zip(sideways) {
        let Some(eye) = eye else { continue };
        let turn =
            Quat::from_euler(EulerRot::YXZ, (left.map(yaw) - right.map(-yaw)).to_radians(), down.to_radians(), 0.0);
        let parent_from_facing = model_from_parent(model, &model.rest, eye).inverse() * model_from_facing;
        let local = &mut pose.locals[eye.0].rotation;
        *local = (parent_from_facing * turn * parent_from_facing.inverse() * *local).normalize();
    }
}

/// At a weight of 1, by the formulas of VRMC_node_constraint.
fn full_rotation(model: &Model, &Constraint { node, source, kind, .. }: &Constraint, pose: &Pose) -> Quat {
    let [rest, source_rest] = [node, source].map(|it| model.nodes[it.0].rest.rotation);
    let source_now = pose.locals[source.0].rotation;
    match kind {
        ConstraintKind::Rotation => rest * source_rest.inverse() * source_now,
        ConstraintKind::Roll(axis) => {
            let turn = (rest.inverse() * source_now * source_rest.inverse() * rest).normalize();
            rest * Quat::from_rotation_arc(axis, turn * axis).inverse() * turn
        }
        ConstraintKind::Aim(axis) => {
            let [own, target] = [node, source].map(|it| Vec3::from(pose.model_from_node(model, it).translation));
            let Some(towards) = (target - own).try_normalize() else { return rest };
            Quat::from_rotation_arc(rest * axis, model_from_parent(model, pose, node).inverse() * towards) * rest
        }
    }
}

fn model_from_parent(model: &Model, pose: &Pose, node: NodeId) -> Quat {
    let placed = model.nodes[node.0].parent.map(|parent| pose.model_from_node(model, parent));
    placed.map_or(Quat::IDENTITY, |it| Transform::from_affine(it).rotation)
}
