//! Restates a node's transforms and keys after its parent's space, or its own, has changed.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::{Channel, NodeId, Transform};

/// Takes a local transform to `new_parent_from_old * local * new_own_from_old⁻¹`, one property at a time. That is exact
/// unless it would need shear.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reframe {
    parent: Transform,
    own: Transform,
    /// What the parent's scale comes to along each of the node's axes at rest.
    stretch: Vec3,
}

impl Reframe {
    /// `new_own_from_old` only turns and scales. `rest` is the node's old rest transform.
    pub fn new(new_parent_from_old: Transform, new_own_from_old: Transform, rest: Transform) -> Self {
        let scale = new_parent_from_old.scale;
        let uniform = scale.abs().max_element() == scale.abs().min_element();
        let along = Vec3::AXES.map(|axis| (scale * (rest.rotation * axis)).length());
        let stretch = if uniform { scale } else { Vec3::from(along) * scale.signum() };
        Self { parent: new_parent_from_old, own: new_own_from_old, stretch }
    }

    /// Whether it changes any axis.
    pub fn turns(&self) -> bool {
        self.parent.rotation != Quat::IDENTITY || self.own.rotation != Quat::IDENTITY
    }

    pub fn transform(&self, local: Transform) -> Transform {
        Transform {
            translation: self.offset(local.translation) + self.parent.translation,
            rotation: self.rotation(local.rotation),
            scale: self.scale(local.scale),
        }
    }

    /// The channel restated and aimed at `node`. If neither space has changed, its keys keep their bits.
    pub fn channel(&self, channel: &Channel, node: NodeId) -> Channel {
        let mut channel = channel.clone();
        channel.node_mut().into_iter().for_each(|target| *target = node);
        match &mut channel {
            _ if self.parent == Transform::IDENTITY && self.own == Transform::IDENTITY => {}
            Channel::Translation(_, track) => track.map_affine(|it| self.offset(it), self.parent.translation),
            Channel::Rotation(_, track) => track.map_affine(|it| self.rotation(it), Quat::from_array([0.0; 4])),
            Channel::Scale(_, track) => track.map_affine(|it| self.scale(it), Vec3::ZERO),
            Channel::Morph(..) | Channel::Control(..) => {}
        }
        channel
    }

    fn offset(&self, offset: Vec3) -> Vec3 {
        self.parent.rotation * (self.parent.scale * offset)
    }

    /// Linear in `rotation`, so that it suits a spline's slopes too.
    fn rotation(&self, rotation: Quat) -> Quat {
        // A mirror passes through a rotation by reflecting it, and ends up in the scale.
        let reflect = |it: Quat, scale: Vec3| {
            Quat::from_vec4((it.xyz() * scale.signum() * scale.signum().element_product()).extend(it.w))
        };
        let unturn = reflect(self.own.rotation.inverse(), self.parent.scale * self.own.scale);
        self.parent.rotation * reflect(rotation, self.parent.scale) * unturn
    }

    fn scale(&self, scale: Vec3) -> Vec3 {
        let scale = scale * self.stretch / self.own.scale;
        let axes = Mat3::from_quat(self.own.rotation);
        let shares = |axis: Vec3| axis * axis;
        shares(axes.x_axis) * scale.x + shares(axes.y_axis) * scale.y + shares(axes.z_axis) * scale.z
    }
}

/// Splits a change of space that was worked out from rest poses, taking whatever is only rounding as no change.
/// `size` is the length beside which a shift is judged.
pub(crate) fn settled(change: Affine3A, size: f32) -> Transform {
    let mut split = Transform::from_affine(change);
    if !split.is_finite() || split.scale.cmpeq(Vec3::ZERO).any() {
        return Transform::IDENTITY;
    }
    if split.translation.length() <= 1e-5 * size {
        split.translation = Vec3::ZERO;
    }
    if split.rotation.xyz().length() < 1e-5 {
        split.rotation = Quat::IDENTITY;
    }
    if split.scale.abs_diff_eq(Vec3::ONE, 1e-5) {
        split.scale = Vec3::ONE;
    }
    split
}
