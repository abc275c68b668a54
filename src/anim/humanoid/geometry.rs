//! Small pieces of geometry that the rest of the module shares.

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::model::NodeId;

pub(crate) fn place(placed: &[Affine3A], node: NodeId) -> Vec3 {
    placed[node.0].translation.into()
}

/// The rotation in a matrix. A mirror counts as a scale of -1 on all axes, which commutes with every turn.
pub(crate) fn orientation(matrix: &Affine3A) -> Quat {
    let (x, y) = (Vec3::from(matrix.x_axis), Vec3::from(matrix.y_axis));
    let sign = x.normalize_or_zero().cross(y).dot(matrix.z_axis.into()).signum();
    frame(sign * y, sign * x).unwrap_or_default()
}

/// The rotation that takes Y to `up`, and X as near to `left` as it then can.
pub(super) fn frame(up: Vec3, left: Vec3) -> Option<Quat> {
    let up = up.try_normalize()?;
    let ahead = left.normalize_or_zero().cross(up).try_normalize()?;
    Some(Quat::from_mat3(&Mat3::from_cols(up.cross(ahead), up, ahead)).normalize())
}

/// The part of a turn that is about a unit axis, from -π to π.
pub(crate) fn roll_rad(turn: Quat, axis: Vec3) -> f32 {
    2.0 * (turn.xyz().dot(axis) * turn.w.signum()).atan2(turn.w.abs())
}

/// The cosine of the angle between two directions; 0 if either has no length.
pub(super) fn agreement(a: Vec3, b: Vec3) -> f32 {
    a.normalize_or_zero().dot(b.normalize_or_zero())
}

pub(super) fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = Vec3::AXES[direction.abs().max_position()];
    axis * axis.dot(direction).signum()
}

/// The nearest of the axes of `axes`, if that is within the angle.
pub(crate) fn snapped(direction: Vec3, axes: Quat, most_rad: f32) -> Vec3 {
    let axis = axes * nearest_axis(axes.inverse() * direction);
    if agreement(axis, direction) >= most_rad.cos() { axis } else { direction }
}

/// `rotation` with its up and its left each snapped.
pub(super) fn squared(rotation: Quat, axes: Quat, most_rad: f32) -> Quat {
    let up = snapped(rotation * Vec3::Y, axes, most_rad);
    frame(up, snapped((rotation * Vec3::X).reject_from(up), axes, most_rad)).unwrap_or(rotation)
}

/// How far along from `from` to `to` a point is, as a share, and how far to the side of that bone.
pub(super) fn along(point: Vec3, from: Vec3, to: Vec3) -> (f32, f32) {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
    (share, point.distance(from.lerp(to, share.clamp(0.0, 1.0))))
}

/// 1 up to `full`, easing to 0 at `none`.
pub(crate) fn fading(value: f32, [full, none]: [f32; 2]) -> f32 {
    let share = ((none - value) / (none - full)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

pub(crate) fn least_by<T>(items: impl IntoIterator<Item = T>, mut cost: impl FnMut(&T) -> f32) -> Option<T> {
    let costed = items.into_iter().map(|item| (cost(&item), item)).filter(|(cost, _)| !cost.is_nan());
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}

/// The value that this share of them are below.
pub(crate) fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.into_iter().collect();
    let at = (values.len().checked_sub(1)? as f32 * share).round() as usize;
    Some(*values.select_nth_unstable_by(at, f32::total_cmp).1)
}
