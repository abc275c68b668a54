//! From a file's units and axes to metres with Y up, and from ufbx's types to glam's.

use glam::{Affine3A, Mat3, Quat, Vec3};
use ufbx::CoordinateAxis;

use crate::model::Transform;

#[derive(Clone, Copy)]
pub(super) struct Space {
    /// Multiplies every position and translation.
    length: f64,
    /// With `top_scale`, what is left of the conversion, for the nodes at the top to take up.
    top_rotation: Quat,
    /// Negative for left-handed axes.
    top_scale: f32,
}

impl Space {
    pub const UNCHANGED: Self = Self { length: 1.0, top_rotation: Quat::IDENTITY, top_scale: 1.0 };

    pub fn of(scene: &ufbx::Scene) -> Self {
        let ufbx::CoordinateAxes { right, up, front } = scene.settings.axes;
        let model_from_file = Mat3::from_cols(direction(right), direction(up), direction(front)).transpose();
        let handedness = model_from_file.determinant();
        let (top_rotation, sign) = match handedness {
            0.0 => (Quat::IDENTITY, 1.0),
            _ => (Quat::from_mat3(&(model_from_file * handedness)), handedness),
        };
        let unit_m = Some(scene.settings.unit_meters).filter(|unit| (1e-9..1e9).contains(unit)).unwrap_or(0.01);
        // Blender works in metres, and writes centimetres by scaling the top nodes by 100. Undoing it there leaves the
        // joints with the transforms that their author saw.
        let from_blender = scene.metadata.exporter == ufbx::Exporter::BlenderBinary;
        let tops = &scene.root_node.children;
        let scaled = tops.iter().all(|node| node.local_transform.scale.x.abs() * unit_m > 0.2);
        let length = if from_blender && scaled { 1.0 } else { unit_m };
        Self { length, top_rotation, top_scale: sign * (unit_m / length) as f32 }
    }

    /// A position or an offset.
    pub fn point(&self, point: ufbx::Vec3) -> Vec3 {
        (glam::DVec3::new(point.x, point.y, point.z) * self.length).as_vec3()
    }

    pub fn transform(&self, transform: &ufbx::Transform) -> Transform {
        let ufbx::Quat { x, y, z, w } = transform.rotation;
        Transform {
            translation: self.point(transform.translation),
            rotation: glam::DQuat::from_xyzw(x, y, z, w).as_quat(),
            scale: vector(transform.scale),
        }
    }

    pub fn matrix(&self, m: &ufbx::Matrix) -> Affine3A {
        let axes = [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22].map(|value| value as f32);
        let translation = self.point(ufbx::Vec3 { x: m.m03, y: m.m13, z: m.m23 });
        Affine3A::from_mat3_translation(Mat3::from_cols_array(&axes), translation)
    }

    /// The local transform of a node that has no parent.
    pub fn on_top(&self, local: Transform) -> Transform {
        Transform {
            translation: self.top_rotation * local.translation * self.top_scale,
            rotation: self.top_rotation * local.rotation,
            scale: local.scale * self.top_scale,
        }
    }
}

/// A direction or a scale, which has no unit.
pub(super) fn vector(vector: ufbx::Vec3) -> Vec3 {
    Vec3::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

fn direction(axis: CoordinateAxis) -> Vec3 {
    match axis {
        CoordinateAxis::PositiveX => Vec3::X,
        CoordinateAxis::NegativeX => Vec3::NEG_X,
        CoordinateAxis::PositiveY => Vec3::Y,
        CoordinateAxis::NegativeY => Vec3::NEG_Y,
        CoordinateAxis::PositiveZ => Vec3::Z,
        CoordinateAxis::NegativeZ => Vec3::NEG_Z,
        CoordinateAxis::Unknown => Vec3::ZERO,
    }
}
