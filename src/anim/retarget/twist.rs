//! Gives the twist joints along a bone their shares of its roll.

use glam::{Quat, Vec3};

use crate::anim::humanoid::{Body, Stance, roll_rad};
use crate::model::NodeId;

/// One bone that has twist joints.
pub(super) struct Twisted {
    bone: NodeId,
    /// Its direction in the base pose.
    axis: Vec3,
    /// The roll is that of the second of these against the first.
    ends: [NodeId; 2],
    /// Each joint, and how much of the roll it has.
    pub shares: Vec<(NodeId, f32)>,
}

/// An upper bone's roll builds up from its top to its middle joint, and a lower bone's from there to the hand or foot.
pub(super) fn twisted_bones(body: &Body<'_>) -> Vec<Twisted> {
    let mut bones = Vec::new();
    for limb in body.all_limbs() {
        let points = limb.points(&body.skeleton.placed);
        let upper = body.carriers[limb.upper.0].map(|above| (0, limb.upper, limb.lower, [above, limb.upper]));
        let lower = limb.end.map(|end| (1, limb.lower, end, [limb.lower, end]));
        for (at, bone, next, ends) in upper.into_iter().chain(lower) {
            let mut shares = body.twist_joints(bone, next, [points[at], points[at + 1]]);
            // Twist joints on the way to the next one take the roll in the bone's stead.
            let is_in_line = shares.iter().any(|&(joint, share)| share > 0.1 && body.skeleton.is_within(next, joint));
            shares.extend(is_in_line.then_some((bone, 0.0)));
            bones.push(Twisted { bone, axis: (points[at + 1] - points[at]).normalize_or(Vec3::Y), ends, shares });
        }
    }
    bones.retain(|bone| !bone.shares.is_empty());
    bones
}

impl Twisted {
    pub fn apply(&self, stance: &mut Stance<'_>) {
        let [from, to] = self.ends.map(|it| stance.turn(it));
        let (turn, roll_rad) = (stance.turn(self.bone), roll_rad(from.inverse() * to, self.axis));
        let own_share = if self.bone == self.ends[1] { 1.0 } else { 0.0 };
        for &(joint, share) in &self.shares {
            stance.own_turns[joint.0] = Some(turn * Quat::from_axis_angle(self.axis, (share - own_share) * roll_rad));
        }
    }
}
