//! Inverse kinematics. Each solve starts from the mixed pose, remembers nothing, and changes only rotations.

use std::f64::consts::PI;

use glam::{DAffine3, DQuat, DVec3, Vec3};

use crate::model::{Model, NodeId, Pose, Transform, Value};

/// Turns a chain of joints towards a target.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ik {
    /// The last joint of the chain.
    pub tip: NodeId,
    /// How many joints above the tip may turn.
    pub bones: usize,
    /// In model space. With accumulating root motion, it travels with the character.
    pub target: Vec3,
    /// A joint in whose space the target is instead, so that it moves with that joint.
    pub follows: Option<NodeId>,
    /// What the chain does about the target.
    pub goal: IkGoal,
    /// From 0, the mixed pose, to 1, the solved one.
    pub weight: f32,
    /// A parameter that multiplies the weight.
    pub weight_parameter: Option<String>,
}

impl Ik {
    /// Brings `tip` to `target`, at full weight and with no pole.
    pub fn new(tip: NodeId, bones: usize, target: Vec3) -> Self {
        Self {
            tip,
            bones,
            target,
            follows: None,
            goal: IkGoal::Reach { pole: None },
            weight: 1.0,
            weight_parameter: None,
        }
    }
}

/// What an IK chain does about its target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum IkGoal {
    /// Puts the tip on it, or else straightens the chain towards it.
    Reach {
        /// A point in model space for the chain to bend towards. `None` keeps the bend that the pose has.
        pole: Option<Vec3>,
    },
    /// Turns the tip to face it. The joints above share the turn equally.
    LookAt {
        /// The direction that faces, in the tip's own space. `None` is the one that points ahead in the rest pose.
        axis: Option<Vec3>,
    },
}

/// The buffers of the solver, which works in `f64` in the space of the chain's parent.
#[derive(Clone, Debug, Default)]
pub(super) struct Solver {
    /// From the top joint to the tip.
    chain: Vec<NodeId>,
    before: Vec<Transform>,
    points: Vec<DVec3>,
    lengths: Vec<f64>,
    shaped: Vec<DVec3>,
}

impl Solver {
    pub fn solve(&mut self, model: &Model, ik: &Ik, weight: f32, pose: &mut Pose) {
        let target = ik.follows.map_or(ik.target, |it| pose.model_from_node(model, it).transform_point3(ik.target));
        self.chain.clear();
        self.chain.extend(std::iter::once(ik.tip).chain(model.ancestors(ik.tip).take(ik.bones)));
        self.chain.reverse();
        self.before.clear();
        self.before.extend(self.chain.iter().map(|&joint| pose.local(joint)));
        let parent = model.nodes[self.chain[0].0].parent;
        let base_from_model =
            parent.map_or(DAffine3::IDENTITY, |it| pose.model_from_node(model, it).as_daffine3().inverse());
        let local = |point: Vec3| base_from_model.transform_point3(point.as_dvec3());

        match ik.goal {
            IkGoal::Reach { .. } if ik.bones == 0 => {}
            IkGoal::Reach { pole } => self.reach(model, local(target), pole.map(local), pose),
            IkGoal::LookAt { axis } => {
                let axis = axis.unwrap_or_else(|| resting_front(model, ik.tip));
                self.look(axis.as_dvec3(), local(target), pose);
            }
        }
        for (&joint, before) in self.chain.iter().zip(&self.before) {
            let rotation = &mut pose.locals[joint.0].rotation;
            // A collapsed joint has no inverse, and so no solution.
            let solved = if rotation.is_finite() { *rotation } else { before.rotation };
            *rotation = before.rotation.mix(solved, weight.min(1.0));
        }
    }

    /// Bends the chain until its ends are the right distance apart, then swings and rolls it as a whole. Hinges stay
    /// hinges that way.
    fn reach(&mut self, model: &Model, target: DVec3, pole: Option<DVec3>, pose: &mut Pose) {
        self.measure(pose);
        let (top, last) = (self.points[0], self.chain.len() - 1);
        if last >= 2 {
            let side = self.default_side(model, pose);
            self.shaped.clone_from(&self.points);
            if last == 2 {
                self.bend_hinge(top.distance(target), side);
            } else {
                self.bend_long(top.distance(target), side);
            }
            let mut base_from_parent = DAffine3::IDENTITY;
            for index in 0..last {
                let (joint, child) = (self.chain[index], self.chain[index + 1]);
                let local = pose.local(joint);
                let bone = local.to_affine().transform_vector3(pose.local(child).translation).as_dvec3();
                let wanted = base_from_parent.inverse().transform_point3(self.shaped[index + 1]);
                turn(pose, joint, arc(bone, wanted - local.translation.as_dvec3()));
                base_from_parent *= pose.local(joint).to_affine().as_daffine3();
            }
            self.measure(pose);
        }
        let swing = arc(self.points[last] - top, target - top);
        turn(pose, self.chain[0], swing);

        if let (Some(pole), Some(axis)) = (pole, (target - top).try_normalize()) {
            // A straight chain has no bend to turn, so it rolls by the side that it would bend to.
            let size: f64 = self.lengths.iter().sum();
            let bulge = swing * self.bulge() + self.default_side(model, pose) * (1e-4 * size);
            let (from, to) = (bulge.reject_from_normalized(axis), (pole - top).reject_from_normalized(axis));
            turn(pose, self.chain[0], DQuat::from_axis_angle(axis, axis.dot(from.cross(to)).atan2(from.dot(to))));
        }
    }

    fn measure(&mut self, pose: &Pose) {
        positions(self.chain.iter().map(|&joint| pose.local(joint)), &mut self.points);
        self.lengths.clear();
        self.lengths.extend(self.points.windows(2).map(|bone| bone[0].distance(bone[1])));
    }

    /// How far the inner joints stand off the line between the ends, on average.
    fn bulge(&self) -> DVec3 {
        bulge(&self.points)
    }

    /// The side to bend a straight chain to: the one that it bends to at rest, or else the top joint's own Z or X.
    fn default_side(&mut self, model: &Model, pose: &Pose) -> DVec3 {
        let top = pose.local(self.chain[0]);
        let below = self.chain[1..].iter().map(|joint| model.nodes[joint.0].rest);
        positions(std::iter::once(top).chain(below), &mut self.shaped);
        let chord = self.shaped[self.shaped.len() - 1] - self.shaped[0];
        let own = |axis: Vec3| (top.rotation * axis).as_dvec3().reject_from_normalized(chord.normalize_or_zero());
        let resting = Some(bulge(&self.shaped)).filter(|bulge| bulge.length() > 1e-4 * chord.length());
        resting.unwrap_or(if own(Vec3::Z).length() > 0.5 { own(Vec3::Z) } else { own(Vec3::X) }).normalize_or_zero()
    }

    /// Two bones, by the law of cosines.
    fn bend_hinge(&mut self, distance: f64, side: DVec3) {
        let (upper, lower) = (self.lengths[0], self.lengths[1]);
        let along = (self.points[1] - self.points[0]).normalize_or_zero();
        let outward = (self.points[2] - self.points[1] - side * (1e-4 * lower)).reject_from_normalized(along);
        if upper > 0.0 && lower > 0.0 {
            let cos = ((distance * distance - upper * upper - lower * lower) / (2.0 * upper * lower)).clamp(-1.0, 1.0);
            let sin = (1.0 - cos * cos).sqrt();
            self.shaped[2] = self.points[1] + (along * cos + outward.normalize_or_zero() * sin) * lower;
        }
    }

    /// More bones. To reach further, every bone leans towards the chord by one share, found by bisection, which is exact
    /// right up to a straight chain. To reach less far, FABRIK (Aristidou and Lasenby, 2011) curls it.
    fn bend_long(&mut self, distance: f64, side: DVec3) {
        let (top, last) = (self.points[0], self.points.len() - 1);
        let (span, size) = (top.distance(self.points[last]), self.lengths.iter().sum::<f64>());
        let chord = (self.points[last] - top).normalize_or(DVec3::Y);
        if distance >= span {
            let (mut low, mut high) = (0.0, 1.0);
            for _ in 0..40 {
                let share = 0.5 * (low + high);
                for bone in 0..last {
                    let own = self.points[bone + 1] - self.points[bone];
                    self.shaped[bone + 1] = self.shaped[bone] + DQuat::IDENTITY.slerp(arc(own, chord), share) * own;
                }
                if top.distance(self.shaped[last]) < distance { low = share } else { high = share }
            }
            return;
        }
        // FABRIK cannot leave a straight line, and is slow near one, so such a chain starts with a bow.
        let bent =
            self.points.iter().map(|point| (*point - top).reject_from_normalized(chord).length()).fold(0.0, f64::max);
        let bow = (0.6 * (size * (span - distance)).sqrt() - 4.0 * bent).max(0.0);
        for (index, point) in self.shaped.iter_mut().enumerate() {
            *point += side * (bow * (PI * index as f64 / last as f64).sin());
        }
        let goal = top + chord * distance;
        for _ in 0..200 {
            self.shaped[last] = goal;
            for bone in (0..last).rev() {
                let direction = (self.shaped[bone] - self.shaped[bone + 1]).normalize_or(side);
                self.shaped[bone] = self.shaped[bone + 1] + direction * self.lengths[bone];
            }
            self.shaped[0] = top;
            for bone in 0..last {
                let direction = (self.shaped[bone + 1] - self.shaped[bone]).normalize_or(side);
                self.shaped[bone + 1] = self.shaped[bone] + direction * self.lengths[bone];
            }
            if self.shaped[last].distance(goal) < 1e-7 * size {
                break;
            }
        }
    }

    fn look(&mut self, axis: DVec3, target: DVec3, pose: &mut Pose) {
        let mut base_from_parent = DAffine3::IDENTITY;
        for (index, &joint) in self.chain.iter().enumerate() {
            let below = self.chain[index..].iter().map(|&joint| pose.local(joint).to_affine().as_daffine3());
            let parent_from_tip = below.fold(DAffine3::IDENTITY, |above, local| above * local);
            let sight = base_from_parent.inverse().transform_point3(target) - parent_from_tip.translation;
            let whole = arc(parent_from_tip.transform_vector3(axis), sight);
            turn(pose, joint, DQuat::IDENTITY.slerp(whole, 1.0 / (self.chain.len() - index) as f64));
            base_from_parent *= pose.local(joint).to_affine().as_daffine3();
        }
    }
}

/// The direction in a node's own space that points the way the character faces when at rest.
fn resting_front(model: &Model, node: NodeId) -> Vec3 {
    model.rest.model_from_node(model, node).inverse().transform_vector3(model.front)
}

fn positions(locals: impl Iterator<Item = Transform>, points: &mut Vec<DVec3>) {
    points.clear();
    points.extend(locals.scan(DAffine3::IDENTITY, |base_from_joint, local| {
        *base_from_joint *= local.to_affine().as_daffine3();
        Some(base_from_joint.translation)
    }));
}

fn bulge(points: &[DVec3]) -> DVec3 {
    let chord = (points[points.len() - 1] - points[0]).normalize_or_zero();
    points.iter().map(|point| (*point - points[0]).reject_from_normalized(chord)).sum::<DVec3>() / points.len() as f64
}

/// The shortest turn from one direction to another; none if either has no length.
fn arc(from: DVec3, to: DVec3) -> DQuat {
    let directions = from.try_normalize().zip(to.try_normalize());
    directions.map_or(DQuat::IDENTITY, |(from, to)| DQuat::from_rotation_arc(from, to))
}

/// Turns a joint, in its parent's space.
fn turn(pose: &mut Pose, joint: NodeId, rotation: DQuat) {
    let local = &mut pose.locals[joint.0].rotation;
    *local = (rotation * local.as_dquat()).normalize().as_quat();
}
