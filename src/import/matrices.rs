//! Splits the matrices that files store into translation, rotation and scale, and tells of the shear that this loses.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3A};

use super::Builder;
use crate::model::{Channel, Finding, Interpolation, NodeId, Place, Severity, Track, Transform};

/// Axes further than this from square, in degrees, are sheared rather than rounded.
const LEAST_SHEAR_DEG: f32 = 0.2;

impl Builder {
    /// Adds a node that rests at `parent_from_node`.
    pub(super) fn add_matrix_node(&mut self, name: &str, parent: Option<NodeId>, parent_from_node: Affine3A) -> NodeId {
        let node = self.add_node(name, parent, Transform::from_affine(parent_from_node));
        self.report_shear(node, shear_deg(parent_from_node.matrix3));
        node
    }

    /// Channels that take a node through one matrix at each of `times`. A mirror stays on the axis where the node's rest
    /// transform has it, so that its rotation does not flip between keys or against other clips.
    pub(super) fn matrix_channels(
        &mut self,
        node: NodeId,
        interpolation: Interpolation,
        times: Arc<[f32]>,
        matrices: &[Affine3A],
    ) -> [Channel; 3] {
        let rest = self.nodes[node.0].rest;
        self.report_shear(node, matrices.iter().map(|matrix| shear_deg(matrix.matrix3)).fold(0.0, f32::max));
        let mut previous = rest;
        let split = matrices.iter().map(|matrix| {
            previous = split_near(*matrix, previous);
            previous
        });
        let keys: Vec<Transform> = split.collect();
        transform_channels(node, interpolation, &times, &keys)
    }

    fn report_shear(&mut self, node: NodeId, shear_deg: f32) {
        if shear_deg > LEAST_SHEAR_DEG {
            let name = &self.nodes[node.0].name;
            let message = format!(
                "\"{name}\" is sheared by up to {shear_deg:.1} degrees. Shear is not kept, so it is shown square."
            );
            self.findings.push(Finding::new("shear", Severity::Warning, message).at(Place::of_node(node)));
        }
    }
}

/// A node's translation, rotation and scale channels, from one key at each of `times`.
pub(super) fn transform_channels(
    node: NodeId,
    interpolation: Interpolation,
    times: &Arc<[f32]>,
    keys: &[Transform],
) -> [Channel; 3] {
    let vectors = |pick: fn(&Transform) -> glam::Vec3| {
        Track::from_columns(interpolation, times.clone(), keys.iter().map(pick).collect(), Vec::new())
    };
    let rotations = keys.iter().map(|key| key.rotation).collect();
    [
        Channel::Translation(node, vectors(|key| key.translation)),
        Channel::Rotation(node, Track::from_columns(interpolation, times.clone(), rotations, Vec::new())),
        Channel::Scale(node, vectors(|key| key.scale)),
    ]
}

fn shear_deg(matrix: Mat3A) -> f32 {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec3A::normalize_or_zero);
    x.dot(y).abs().max(y.dot(z).abs()).max(z.dot(x).abs()).min(1.0).asin().to_degrees()
}

/// A matrix has several splits that differ in which axes are negative. While its handedness is `near`'s, this keeps
/// `near`'s signs; when that changes, it flips the one axis that leaves the rotation closest.
fn split_near(matrix: Affine3A, near: Transform) -> Transform {
    let with_signs = |signs: glam::Vec3| {
        let split = Transform::from_affine(matrix * Affine3A::from_scale(signs));
        Transform { scale: split.scale * signs, ..split }
    };
    let signs = near.scale.signum();
    if matrix.matrix3.determinant() == 0.0 {
        // Collapsed axes have no direction, so any rotation may fit. If `near`'s does, the node has no cause to turn.
        let unturned = Mat3A::from_quat(near.rotation.inverse()) * matrix.matrix3;
        let scale = glam::Vec3::new(unturned.x_axis.x, unturned.y_axis.y, unturned.z_axis.z);
        if unturned.abs_diff_eq(Mat3A::from_diagonal(scale), 1e-5 * scale.length()) {
            let scale = glam::Vec3::select(scale.cmpeq(glam::Vec3::ZERO), 0.0 * signs, scale);
            return Transform { translation: matrix.translation.into(), rotation: near.rotation, scale };
        }
    }
    if matrix.matrix3.as_dmat3().determinant() * f64::from(signs.element_product()) >= 0.0 {
        return with_signs(signs);
    }
    let closeness = |split: &Transform| split.rotation.dot(near.rotation).abs();
    let flipped = glam::Vec3::AXES.map(|axis| with_signs(signs * (1.0 - 2.0 * axis)));
    flipped.into_iter().max_by(|a, b| closeness(a).total_cmp(&closeness(b))).unwrap_or(near)
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    #[test]
    fn a_scale_that_passes_through_zero_does_not_spin_the_node() {
        let mut builder = Builder::default();
        let turn = Quat::from_rotation_x(0.4);
        let squashed = |y: f32| Affine3A::from_scale_rotation_translation(Vec3::new(1.0, y, 2.0), turn, Vec3::X);
        let node = builder.add_matrix_node("lid", None, squashed(1.0));
        let channels = builder.matrix_channels(
            node,
            Interpolation::Linear,
            [0.0, 1.0, 2.0].into(),
            &[1.0, -1.0, -2.0].map(squashed),
        );
        let [_, Channel::Rotation(_, rotation), Channel::Scale(_, scale)] = channels else { panic!() };
        assert!(rotation.values().iter().all(|key| key.abs_diff_eq(turn, 1e-6)) && builder.findings.is_empty());
        assert!(scale.sample(1.5).abs_diff_eq(Vec3::new(1.0, -1.5, 2.0), 1e-6));
    }

    #[test]
    fn a_node_that_shrinks_to_nothing_keeps_its_rotation() {
        let turn = Quat::from_rotation_z(2.0);
        let near = Transform { rotation: turn, ..Transform::IDENTITY };
        for scale in [Vec3::ZERO, Vec3::new(0.0, 0.0, 3.0)] {
            let split = split_near(Affine3A::from_scale_rotation_translation(scale, turn, Vec3::X), near);
            assert!(split.rotation == turn && split.scale.abs_diff_eq(scale, 1e-6), "{split:?}");
        }
    }

    #[test]
    fn shear_is_a_finding() {
        let mut builder = Builder::default();
        builder.add_matrix_node(
            "leaning",
            None,
            Affine3A::from_cols(Vec3A::X, Vec3A::new(1.0, 1.0, 0.0), Vec3A::Z, Vec3A::ZERO),
        );
        assert!(builder.findings[0].message.starts_with("\"leaning\" is sheared by up to 45.0 degrees"));
    }
}
