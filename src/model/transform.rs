//! Translation, rotation and scale, and the way back to them from a matrix.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::Value;

/// Scales, then rotates, then translates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In the parent's units.
    pub translation: Vec3,
    /// Of unit length.
    pub rotation: Quat,
    /// May be zero, negative or non-uniform.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// Only moves.
    pub fn from_translation(translation: Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// Splits a matrix. A mirror becomes a negative X scale, a collapsed axis a zero scale, and shear is lost.
    pub fn from_affine(matrix: Affine3A) -> Self {
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| Vec3::from(axis).as_dvec3());
        let mut scale = Vec3::from(columns.map(|axis| axis.length() as f32));
        let mut axes = columns.map(|axis| axis.normalize_or_zero().as_vec3());
        if axes[0].cross(axes[1]).dot(axes[2]) < 0.0 {
            scale.x = -scale.x;
            axes[0] = -axes[0];
        }
        Self { translation: matrix.translation.into(), rotation: rotation_of(axes), scale }
    }

    /// The same transform as a matrix.
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// `self` at 0 and `other` at 1: translation and scale in a straight line, rotation along the shortest arc.
    pub fn mix(self, other: Self, weight: f32) -> Self {
        Self {
            translation: self.translation.mix(other.translation, weight),
            rotation: self.rotation.mix(other.rotation, weight),
            scale: self.scale.mix(other.scale, weight),
        }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A rotation whose axes follow the given unit or zero vectors, making up those that are missing.
fn rotation_of(mut axes: [Vec3; 3]) -> Quat {
    let next = |i: usize| (i + 1) % 3;
    let pair = (0..3).find(|&i| axes[i].cross(axes[next(i)]).length_squared() > 1e-10);
    let Some(first) = pair.or_else(|| (0..3).find(|&i| axes[i] != Vec3::ZERO)) else {
        return Quat::IDENTITY;
    };
    if pair.is_none() {
        return Quat::from_rotation_arc(Vec3::AXES[first], axes[first]);
    }
    let (second, third) = (next(first), next(next(first)));
    axes[third] = axes[first].cross(axes[second]).normalize();
    axes[second] = axes[third].cross(axes[first]);
    Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2])).normalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matrices_split_and_rejoin_through_mirrors_and_collapsed_axes() {
        let rotation = Quat::from_euler(glam::EulerRot::XYZ, 0.3, -1.1, 2.0);
        let scales = [[1.0, 2.0, 3.0], [1.0, -2.0, 3.0], [-1.0; 3], [0.0, 2.0, 1.0], [0.0, 0.0, -4.0], [0.0; 3]];
        for scale in scales.map(Vec3::from) {
            let matrix = Affine3A::from_scale_rotation_translation(scale, rotation, Vec3::X);
            let split = Transform::from_affine(matrix);
            assert!(split.rotation.is_normalized(), "{scale}");
            assert!(split.to_affine().abs_diff_eq(matrix, 1e-5), "{scale}");
        }
    }
}
