//! A skinning matrix split into a stretch and a rigid motion, for dual-quaternion skinning.

use glam::{Affine3A, Mat3A, Quat, Vec3A, Vec4};

use super::Transform;

/// `rigid * stretch` equals the matrix that it was made from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DualTransform {
    /// Scale, shear and any mirror, in mesh space. It leaves the joint's own bind position where it is, so that
    /// blending two stretches does not drag the skin between them towards the mesh's origin.
    pub stretch: Affine3A,
    pub real: Vec4,
    pub dual: Vec4,
}

impl DualTransform {
    pub fn new(model_from_mesh: &Affine3A, joint_from_mesh: &Affine3A) -> Self {
        let mesh_from_joint = Some(joint_from_mesh.inverse()).filter(Affine3A::is_finite).unwrap_or_default();
        let pivot = mesh_from_joint.translation;
        // A joint scales along its own axes, so its turn is read between its own frames, where there is no shear.
        let posed = Transform::from_affine(*model_from_mesh * mesh_from_joint).rotation;
        let rotation = posed * Transform::from_affine(mesh_from_joint).rotation.inverse();
        let linear = Mat3A::from_quat(rotation.inverse()) * model_from_mesh.matrix3;
        let shift: Vec3A = model_from_mesh.transform_point3a(pivot) - rotation * pivot;
        Self {
            stretch: Affine3A { matrix3: linear, translation: pivot - linear * pivot },
            real: rotation.into(),
            dual: Vec4::from(Quat::from_vec4(shift.extend(0.0)) * rotation) * 0.5,
        }
    }

    /// The matrix of a weighted sum of dual transforms.
    pub fn to_affine(self) -> Affine3A {
        let length = self.real.length().max(1e-20);
        let (real, dual) = (Quat::from_vec4(self.real / length), Quat::from_vec4(self.dual / length));
        Affine3A::from_rotation_translation(real, (dual * real.conjugate()).xyz() * 2.0) * self.stretch
    }
}
