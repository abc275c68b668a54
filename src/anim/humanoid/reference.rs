//! Works out how each joint would be turned in a T pose.
//!
//! A base pose that is a standing body says so nearly outright. Any other is passed over for the mean pose of the clips,
//! where only the directions of bones and the planes that they bend in can be trusted.

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::body::{Body, Limb};
use super::fingers::finger_joints;
use super::geometry::{agreement, frame, least_by, nearest_axis, orientation, place, snapped, squared};
use super::roles::{Bone, FINGERS, Role};
use crate::model::{NodeId, arc, unit_or_identity};

/// How far from symmetric a base pose may be, in legs. Without a mesh, anything less than exact is a frame of the motion.
const MOST_LOPSIDED: f32 = 0.12;
const MOST_LOPSIDED_BARE: f32 = 0.02;
/// A body this near to the file's axes is taken to stand along them.
const SQUARE_RAD: f32 = 0.25;
/// Legs that are spread further than this in a file with no mesh take their feet with them, as in CMU's captures.
const SPLAYED_RAD: f32 = 0.17;

/// The rotation of each segment in one pose, as far as it is known.
struct Segments<'a> {
    body: &'a Body<'a>,
    placed: &'a [Affine3A],
    known: Vec<Option<Quat>>,
    is_inferred: bool,
}

impl Body<'_> {
    /// From upright space to model space, for the body as it is in a pose.
    pub(super) fn posture(&self, placed: &[Affine3A]) -> Quat {
        let pairs = [false, true].into_iter().filter_map(|arms| self.pair(arms, 0, placed));
        let left: Vec3 = pairs.map(|[left, right]| (left - right).normalize_or_zero()).sum();
        let seat = self.seat(placed);
        let high = self.middle(true, 0, placed).or(self.trunk[1..].last().map(|&top| place(placed, top)));
        let up = (high.unwrap_or(seat) - self.middle(false, 2, placed).unwrap_or(seat)).normalize_or(Vec3::Y);
        frame(up, left).or(frame(up, up.cross(self.model().front))).unwrap_or_default()
    }

    /// Returns the posture of the base pose, if that is one to measure from.
    pub(super) fn measure_segments(&mut self) -> Option<Quat> {
        let placed = &self.skeleton.placed;
        let posture = self.posture(placed);
        let reference = self.stands(posture).then(|| squared(posture, Quat::IDENTITY, SQUARE_RAD));
        let mean = reference.is_none().then(|| self.mean_pose()).flatten();
        let placed = mean.as_ref().unwrap_or(placed);
        let mut segments =
            Segments { body: self, placed, known: vec![None; placed.len()], is_inferred: reference.is_none() };
        match reference {
            Some(posture) => segments.known[self.hips.0] = Some(posture),
            None => segments.infer_trunk(),
        }
        self.all_limbs().for_each(|limb| segments.add_limb(limb));
        let in_own_axes = |node: usize| orientation(&placed[node]).inverse() * segments.of(NodeId(node));
        self.node_from_segment = (0..placed.len()).map(in_own_axes).collect();
        reference
    }

    /// Whether the base pose is symmetric, with its legs below it and its shoulders above.
    fn stands(&self, posture: Quat) -> bool {
        let (placed, leg) = (&self.skeleton.placed, self.leg_length());
        let upright = |point: Vec3| posture.inverse() * (point - self.seat(placed)) / leg;
        let is_modelled = !self.model().skins.is_empty() || self.model().has_surface();
        let most = if is_modelled { MOST_LOPSIDED } else { MOST_LOPSIDED_BARE };
        let pairs = (0..6).filter_map(|at| self.pair(at >= 3, at % 3, placed)).map(|pair| pair.map(upright));
        let mut mirrored = pairs.map(|[left, right]| left.x >= 0.0 && left.distance(right.with_x(-right.x)) < most);
        mirrored.all(|it| it)
            && self.legs().all(|leg| upright(leg.points(placed)[2]).y < -0.75)
            && self.middle(true, 0, placed).is_none_or(|shoulders| upright(shoulders).y > 0.1)
    }

    /// Each node at its mean turn and offset from its carrier.
    fn mean_pose(&self) -> Option<Vec<Affine3A>> {
        let frames = &self.skeleton.frames;
        let mut mean = frames.first()?.clone();
        for &node in &self.order {
            let Some(carrier) = self.carriers[node.0] else { continue };
            let (mut turns, mut offsets) = (Vec4::ZERO, Vec3::ZERO);
            for placed in frames {
                let unturn = orientation(&placed[carrier.0]).inverse();
                let turn = Vec4::from(unturn * orientation(&placed[node.0]));
                turns += turn * turn.dot(turns).signum();
                offsets += unturn * (place(placed, node) - place(placed, carrier)) / frames.len() as f32;
            }
            let above = orientation(&mean[carrier.0]);
            let turn = above * unit_or_identity(Quat::from_vec4(turns)) * orientation(&mean[node.0]).inverse();
            mean[node.0] = Affine3A::from_quat(turn) * mean[node.0];
            mean[node.0].translation = (place(&mean, carrier) + above * offsets).into();
        }
        Some(mean)
    }

    /// For a body whose clips are to be copied. Baked IK can leave an arm's bones rolled right round, which its own thin
    /// mesh hides and another's would not. So the plane that the elbow is seen to bend in outranks the base pose.
    pub fn trust_elbows(&mut self) {
        for arm in self.limbs[2..].iter().flatten() {
            for (bone, joint) in [arm.upper, arm.lower].into_iter().enumerate() {
                let bend = |placed: &Vec<Affine3A>| {
                    let [top, middle, end] = arm.points(placed);
                    let bones = [middle - top, end - middle].map(Vec3::normalize_or_zero);
                    self.segment(joint, placed).inverse() * (bones[1] - bones[0]).reject_from(bones[bone])
                };
                let mean = self.skeleton.frames.iter().map(bend).sum::<Vec3>() / self.skeleton.frames.len() as f32;
                if mean.length() > 0.15 && agreement(mean, Vec3::Z) < -0.3 {
                    self.node_from_segment[joint.0] *= Quat::from_rotation_x((-mean.y).atan2(mean.z));
                }
            }
        }
    }

    /// Measures each foot from the frame where it is lowest, and so most likely flat.
    pub(super) fn measure_feet(&mut self) {
        let (up, skeleton) = (self.ground.model_from_upright * Vec3::Y, self.skeleton);
        for leg in self.limbs[..2].iter().flatten() {
            let Some(foot) = leg.end else { continue };
            let toes = leg.digit.or(skeleton.children[foot.0].first().copied());
            let stands = |placed: &&Vec<Affine3A>| matches!(leg.points(placed), [_, knee, ankle] if agreement(knee - ankle, up) > 0.6);
            let height = |placed: &&Vec<Affine3A>| (place(placed, foot) + place(placed, toes.unwrap_or(foot))).dot(up);
            let Some(flat) = least_by(skeleton.frames.iter().filter(stands), height) else { continue };
            let along =
                toes.map(|toes| place(flat, toes) - place(flat, foot)).filter(|&it| agreement(it, up).abs() < 0.95);
            let left = along.map_or(self.segment(leg.lower, flat) * Vec3::X, |along| up.cross(along));
            for node in [foot].into_iter().chain(leg.digit) {
                self.node_from_segment[node.0] =
                    orientation(&flat[node.0]).inverse() * frame(up, left).unwrap_or_default();
            }
        }
    }
}

impl Segments<'_> {
    /// A joint of which nothing more is known is turned as its carrier is.
    fn of(&self, node: NodeId) -> Quat {
        let mut carriers = std::iter::successors(Some(node), |it| self.body.carriers[it.0]);
        carriers.find_map(|it| self.known[it.0]).or(self.known[self.body.hips.0]).unwrap_or_default()
    }

    fn at(&self, node: NodeId) -> Vec3 {
        place(self.placed, node)
    }

    fn axes(&self, node: NodeId) -> Quat {
        orientation(&self.placed[node.0])
    }

    /// The spine is taken to be straight in a T pose. A joint's own axes are nearly always square with the body.
    fn infer_trunk(&mut self) {
        let (body, posture) = (self.body, self.body.posture(self.placed));
        let across = |arms: bool| {
            body.pair(arms, 0, self.placed)
                .map_or(posture * Vec3::X, |[left, right]| (left - right).normalize_or_zero())
        };
        let (low, high, mut below) = (across(false), across(true), posture);
        let spine =
            body.trunk.last().map_or(Vec3::Y, |&top| self.at(top) - body.seat(self.placed)).normalize_or(Vec3::Y);
        for (index, &joint) in body.trunk.iter().enumerate() {
            let mut bones = body.trunk[index + 1..].iter().map(|&next| self.at(next) - self.at(joint));
            let left = snapped(
                low.lerp(high, (2.0 * index as f32 / body.trunk.len() as f32).min(1.0)),
                self.axes(joint),
                0.45,
            );
            let up = bones.find(|bone| bone.dot(spine) > 0.05 * body.leg_length());
            let own = up.and_then(|up| frame(snapped(up.reject_from(left), self.axes(joint), 0.1), left));
            below = own.unwrap_or_else(|| squared(below, self.axes(joint), 0.7));
            self.known[joint.0] = Some(below);
        }
    }

    fn add_limb(&mut self, limb: &Limb) {
        let ([top, middle, end], (straight, bends_to)) = (limb.points(self.placed), limb.t_pose());
        let (upper, lower, above) = (middle - top, end - middle, self.of(limb.upper));
        let mut turn = arc(above * straight, upper) * above;
        // A bent joint shows its hinge, unless it bends the wrong way, as a bird's seems to.
        let bend = lower.reject_from(upper);
        let is_bent = upper.angle_between(lower) > if self.is_inferred { 0.17 } else { 0.6 };
        if is_bent && (agreement(turn * bends_to, bend) > -0.2 || (self.is_inferred && limb.is_arm)) {
            let axis = upper.normalize_or_zero();
            turn =
                Quat::from_axis_angle(axis, (turn * bends_to).cross(bend).dot(axis).atan2((turn * bends_to).dot(bend)))
                    * turn;
        }
        self.known[limb.upper.0] = Some(turn);
        turn = arc(upper, lower) * turn;
        self.known[limb.lower.0] = Some(turn);
        if let Some(joint) = limb.end {
            let is_splayed =
                !self.body.model().has_surface() && agreement(end - top, above * Vec3::X).abs() > SPLAYED_RAD.sin();
            self.known[joint.0] = Some(match (limb.is_arm, self.is_inferred) {
                (true, true) => self.inferred_hand(limb, joint).unwrap_or(turn),
                (false, false) if !is_splayed => above,
                _ => turn,
            });
        }
        if limb.is_arm {
            (0..FINGERS.len()).for_each(|finger| self.add_finger(limb, finger));
        }
    }

    fn knuckle(&self, arm: &Limb, finger: usize) -> Option<NodeId> {
        self.body.joints.get(&Role::Limb(arm.side, Bone::Finger(finger))).copied()
    }

    /// By its knuckles, or else by its own axes if the forearm's lie along the bone.
    fn inferred_hand(&self, arm: &Limb, hand: NodeId) -> Option<Quat> {
        let knuckles: Vec<Vec3> =
            (1..FINGERS.len()).filter_map(|it| self.knuckle(arm, it)).map(|it| self.at(it)).collect();
        if let [index, .., little] = knuckles[..] {
            let left = (index.midpoint(little) - self.at(hand)) * arm.side.sign();
            return frame((index - little).cross(left), left);
        }
        let bone = self.axes(arm.lower).inverse() * (self.at(hand) - self.at(arm.lower));
        (agreement(bone, nearest_axis(bone)) > 0.995).then(|| squared(self.of(arm.lower), self.axes(hand), 0.6))
    }

    fn add_finger(&mut self, arm: &Limb, finger: usize) {
        let joints =
            self.knuckle(arm, finger).map(|first| finger_joints(self.body.skeleton, first)).unwrap_or_default();
        let straight = arm.t_pose().0 + if finger == 0 { Vec3::Z } else { Vec3::ZERO };
        for &[joint, next] in joints.array_windows() {
            let above = self.of(joint);
            self.known[joint.0] = Some(arc(above * straight, self.at(next) - self.at(joint)) * above);
        }
    }
}
