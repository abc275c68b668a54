//! A humanoid in the pose that its motion is measured from.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3};

use super::humanoid::Joints;
use super::roles::{Bone, LEG, Role, SIDES};
use crate::anim::plain;
use crate::model::{Clip, ClipId, Model, NodeId, Palette, Pose, Transform};

/// A body this near to an axis is taken to face and stand along it.
const SQUARE_RAD: f32 = 0.6;

pub(super) struct Body<'a> {
    pub model: &'a Model,
    pub joints: &'a Joints,
    /// The bind pose, which is the rest pose where there is no skin.
    pub pose: Pose,
    pub placed: Vec<Affine3A>,
    /// From a body with its left along X and its head along Y, to this one as it stands.
    pub posture: Quat,
    /// The same, made square with the file's axes.
    pub facing: Quat,
}

impl<'a> Body<'a> {
    pub fn new(model: &'a Model, joints: &'a Joints) -> Self {
        let pose = Pose::bind(model);
        let placed = Palette::new(model, &pose).model_from_node;
        let mut body = Self { model, joints, pose, placed, posture: Quat::IDENTITY, facing: Quat::IDENTITY };

        let [legs, arms, feet] = [Bone::UpperLeg, Bone::UpperArm, Bone::Foot].map(|bone| body.pair(bone, &body.placed));
        let across = [legs, arms].into_iter().flatten().map(|[left, right]| (left - right).normalize_or_zero());
        let middles: Vec<Vec3> = [arms, legs, feet].into_iter().flatten().map(|[a, b]| a.midpoint(b)).collect();
        let up = if let [high, low, ..] = middles[..] { (high - low).normalize_or(Vec3::Y) } else { Vec3::Y };
        let left = across.sum::<Vec3>().reject_from(up).try_normalize();
        let left = left.unwrap_or_else(|| up.cross(model.front).normalize_or(up.any_orthonormal_vector()));
        body.posture = Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))).normalize();

        let axis = Vec3::AXES[up.abs().max_position()];
        let axis = if up.y > 0.5 { Vec3::Y } else { axis * axis.dot(up).signum() };
        let upright = Quat::from_rotation_arc(Vec3::Y, axis);
        let seen = upright.inverse() * left;
        let yaw = (-seen.z).atan2(seen.x);
        let square = (yaw / FRAC_PI_2).round() * FRAC_PI_2;
        body.facing = upright * Quat::from_rotation_y(if (yaw - square).abs() < SQUARE_RAD { square } else { yaw });
        body
    }

    /// Where the left and the right one are, in some pose.
    pub fn pair(&self, bone: Bone, placed: &[Affine3A]) -> Option<[Vec3; 2]> {
        let [left, right] = SIDES.map(|side| self.joints.get(&Role::Limb(side, bone)));
        Some([left?, right?].map(|node| placed[node.0].translation.into()))
    }

    /// Between the tops of the legs. The hips' own pivot may be anywhere, even on the floor.
    pub fn seat(&self, placed: &[Affine3A]) -> Option<Vec3> {
        let hips = || self.joints.get(&Role::Hips).map(|hips| placed[hips.0].translation.into());
        self.pair(Bone::UpperLeg, placed).map(|[left, right]| left.midpoint(right)).or_else(hips)
    }

    pub fn lowest_ankle(&self, placed: &[Affine3A]) -> Option<f32> {
        self.pair(Bone::Foot, placed)?.into_iter().map(|ankle| ankle.dot(self.facing * Vec3::Y)).reduce(f32::min)
    }

    pub fn leg_length(&self) -> Option<f32> {
        let [hip, knee, ankle] = LEG.map(|bone| self.pair(bone, &self.placed).map(|[left, _]| left));
        Some(hip?.distance(knee?) + knee?.distance(ankle?)).filter(|length| length.is_normal())
    }

    /// Whether its legs are straight, side by side and under it. A file of clips is often saved in mid-motion instead.
    pub fn stands(&self) -> bool {
        let [hips, _, ankles] = LEG.map(|bone| self.pair(bone, &self.placed));
        let Some(((hips, ankles), length)) = hips.zip(ankles).zip(self.leg_length()) else { return true };
        let [left, right] = [0, 1].map(|side| self.facing.inverse() * (hips[side] - ankles[side]) / length);
        left.y.min(right.y) > 0.88 && (left - right).with_x(0.0).length() < 0.1
    }

    /// For a body that does not stand: measures each foot from the frame where it is lowest, and so likely flat.
    pub fn plant_feet(&mut self) {
        let (model, up) = (self.model, self.facing * Vec3::Y);
        let Some(clip) = model.clips.iter().position(Clip::moves) else { return };
        let frame = |step: usize| {
            let mut pose = Pose::default();
            plain::sample(model, ClipId(clip), model.clips[clip].duration_s * step as f32 / 100.0, &mut pose);
            Palette::new(model, &pose).model_from_node
        };
        let frames: Vec<Vec<Affine3A>> = (0..=100).map(frame).collect();
        for side in SIDES {
            let [foot, toes] = [Bone::Foot, Bone::Toes].map(|bone| self.joints.get(&Role::Limb(side, bone)).copied());
            let parts = || foot.into_iter().chain(toes);
            let height = |placed: &[Affine3A]| parts().map(|it| placed[it.0].translation.dot(up.into())).sum::<f32>();
            let Some(flat) = frames.iter().min_by(|a, b| height(a).total_cmp(&height(b))) else { continue };
            let along = foot.zip(toes).and_then(|(foot, toes)| direction(flat, foot, toes));
            let ahead = along.or(self.pair(Bone::UpperLeg, flat).map(|[left, right]| (left - right).cross(up)));
            let ahead = ahead.map_or(Vec3::Z, |ahead| self.facing.inverse() * ahead);
            let unturn = Mat3A::from_axis_angle(up, -ahead.x.atan2(ahead.z));
            parts().for_each(|part| self.placed[part.0].matrix3 = unturn * flat[part.0].matrix3);
        }
    }

    /// From `top` down to `end`, each with its share of the way there; empty unless the one is under the other.
    pub fn chain(&self, top: NodeId, end: NodeId) -> Vec<(NodeId, f32)> {
        let mut nodes: Vec<NodeId> = std::iter::once(end).chain(self.model.ancestors(end)).collect();
        let Some(length) = nodes.iter().position(|&node| node == top) else { return Vec::new() };
        nodes.truncate(length + 1);
        nodes.retain(|node| !self.model.nodes[node.0].helper);
        nodes.reverse();
        let mut far = vec![0.0];
        for [above, node] in nodes.array_windows() {
            far.push(far[far.len() - 1] + self.placed[above.0].translation.distance(self.placed[node.0].translation));
        }
        let whole = far[far.len() - 1].max(f32::MIN_POSITIVE);
        nodes.into_iter().zip(far).map(|(node, far)| (node, far / whole)).collect()
    }

    /// How a node has turned in model space, from this pose to another.
    pub fn turn(&self, node: NodeId, placed: &[Affine3A]) -> Quat {
        let [now, before] = [placed, &self.placed].map(|it| Transform::from_affine(it[node.0]).rotation);
        now * before.inverse()
    }
}

pub(super) fn direction(placed: &[Affine3A], from: NodeId, to: NodeId) -> Option<Vec3> {
    Vec3::from(placed[to.0].translation - placed[from.0].translation).try_normalize()
}
