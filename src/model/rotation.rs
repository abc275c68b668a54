//! Measures of rotations that stay exact for the smallest angles, which glam's own round off.

use glam::{Quat, Vec3};

/// About half the angle between two close rotations, whatever their signs.
pub(crate) fn chord(a: Quat, b: Quat) -> f32 {
    (a - b).length().min((a + b).length())
}

/// The shortest turn from one direction to another; none if either has no length.
pub(crate) fn arc(from: Vec3, to: Vec3) -> Quat {
    let Some((from, to)) = from.try_normalize().zip(to.try_normalize()) else { return Quat::IDENTITY };
    // glam gives no turn at all below a twentieth of a degree, which a planted foot or a slow swing would show.
    let half_way = from.cross(to).extend(1.0 + from.dot(to));
    if half_way.w > 1e-3 { Quat::from_vec4(half_way).normalize() } else { Quat::from_rotation_arc(from, to) }
}
