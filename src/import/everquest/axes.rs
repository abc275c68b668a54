//! From the file's Z-up space to Y-up, by a rotation.

use glam::{Quat, Vec3};

use super::wld::rig::Key;
use crate::model::{Transform, unit_or_identity};

pub(super) fn y_up(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, vector.z, -vector.y)
}

pub(super) fn transform(key: &Key) -> Transform {
    let rotation = unit_or_identity(Quat::from_vec4(y_up(key.rotation.xyz()).extend(key.rotation.w)));
    Transform { translation: y_up(key.translation), rotation, scale: Vec3::splat(key.scale) }
}
