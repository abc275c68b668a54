//! One simulation of all the springs, by the steps of VRMC_springBone.

use glam::{Affine3A, Quat, Vec3};

use super::STEP_S;
use super::rig::SpringRig;
use crate::model::{Model, Pose, Shape, SpringJoint, Transform, accumulate, arc};

/// A joint that moves by this share of the skeleton's size in one step has been put there, as when a clip that travels loops.
const LEAP: f32 = 0.1;

/// What all the runs need to know of one step.
#[derive(Clone, Debug, Default)]
pub(super) struct Surroundings {
    /// Of the pose without springs.
    model_from_node: Vec<Affine3A>,
    /// The same with springs, as far as the current run has got.
    swung: Vec<Affine3A>,
    /// In model space.
    shapes: Vec<Shape>,
    /// For each joint, what takes its tail from the last step's model space to this one's, past any leap.
    now_from_before: Vec<Affine3A>,
}

impl Surroundings {
    pub fn update(&mut self, model: &Model, rig: &SpringRig, pose: &Pose, stride: Affine3A) {
        let before = std::mem::take(&mut self.model_from_node);
        accumulate(&model.nodes, &pose.locals, &mut self.swung);
        let (now, unstride) = (&self.swung, stride.inverse());
        let shift = |joint: &SpringJoint| {
            let moved = before.get(joint.node.0).map(|it| now[joint.node.0].translation - it.translation);
            moved
                .filter(|it| it.length() > LEAP * rig.size)
                .map_or(unstride, |it| Affine3A::from_translation(it.into()))
        };
        self.now_from_before.clear();
        self.now_from_before.extend(rig.joints.iter().map(shift));
        self.shapes.clear();
        self.shapes.extend(rig.colliders.iter().map(|it| it.shape.placed(&now[it.node.0])));
        self.model_from_node = before;
        self.model_from_node.clone_from(now);
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Tail {
    /// In the space of the joint's centre, or else the model's.
    now: Vec3,
    before: Vec3,
    /// What turns the joint towards it, about the joint's own axes.
    swing: Quat,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Run {
    tails: Vec<Tail>,
}

impl Run {
    pub fn swings(&self) -> impl Iterator<Item = Quat> {
        self.tails.iter().map(|tail| tail.swing)
    }

    /// A run that `starts` has its tails in line and still.
    pub fn step(&mut self, model: &Model, rig: &SpringRig, pose: &Pose, around: &mut Surroundings, starts: bool) {
        self.tails.resize(rig.joints.len(), Tail::default());
        for &(id, joint) in &rig.moved {
            let (node, mut local) = (&model.nodes[id.0], pose.locals[id.0]);
            let model_from_parent = node.parent.map_or(Affine3A::IDENTITY, |parent| around.swung[parent.0]);
            if let Some(at) = joint {
                let (joint, tail) = (&rig.joints[at], &mut self.tails[at]);
                let unswung = if joint.follows_keys { local.rotation } else { node.rest.rotation };
                let model_from_joint = model_from_parent * Transform { rotation: unswung, ..local }.to_affine();
                tail.follow(joint, &model_from_joint, around, around.now_from_before[at], starts);
                local.rotation = unswung * tail.swing;
            }
            around.swung[id.0] = model_from_parent * local.to_affine();
        }
    }
}

impl Tail {
    fn follow(
        &mut self,
        joint: &SpringJoint,
        model_from_joint: &Affine3A,
        around: &Surroundings,
        now_from_before: Affine3A,
        starts: bool,
    ) {
        let model_from_center = joint.center.map(|center| around.model_from_node[center.0]);
        let (head, bone) = (Vec3::from(model_from_joint.translation), model_from_joint.transform_vector3(joint.tail));
        let at_length = |point: Vec3| head + (point - head).try_normalize().map_or(bone, |it| it * bone.length());
        let [mut now, mut next] = [head + bone; 2];
        let model_from_stored = model_from_center.unwrap_or(now_from_before);
        let [stored, before] = [self.now, self.before].map(|it| model_from_stored.transform_point3(it));
        if !starts && stored.is_finite() && before.is_finite() {
            let pull = (bone.normalize_or_zero() * joint.stiffness + joint.gravity) * STEP_S as f32;
            (now, next) = (stored, at_length(stored + (stored - before) * (1.0 - joint.drag) + pull));
            for &collider in &*joint.colliders {
                if let Some(push) = around.shapes[collider].push(next, joint.radius) {
                    next = at_length(next + push);
                }
            }
        }
        let center_from_model = model_from_center.map_or(Affine3A::IDENTITY, |it| it.inverse());
        (self.before, self.now) = (center_from_model.transform_point3(now), center_from_model.transform_point3(next));
        self.swing = arc(joint.tail, model_from_joint.matrix3.inverse() * (next - head));
    }
}

impl Shape {
    pub(crate) fn placed(self, model_from_node: &Affine3A) -> Self {
        match self {
            Self::Capsule { ends, radius, contains } => {
                Self::Capsule { ends: ends.map(|end| model_from_node.transform_point3(end)), radius, contains }
            }
            Self::Plane { point, normal } => Self::Plane {
                point: model_from_node.transform_point3(point),
                normal: (model_from_node.matrix3.inverse().transpose() * normal).normalize_or_zero(),
            },
        }
    }

    /// What takes a ball to the allowed side, if it is not there.
    fn push(self, ball: Vec3, ball_radius: f32) -> Option<Vec3> {
        let (direction, depth) = match self {
            Self::Capsule { ends: [start, end], radius, contains } => {
                let along = (ball - start).dot(end - start) / start.distance_squared(end).max(f32::MIN_POSITIVE);
                let outward = ball - start.lerp(end, along.clamp(0.0, 1.0));
                let distance = outward.length();
                if contains {
                    (-outward, distance + ball_radius - radius)
                } else {
                    (outward, radius + ball_radius - distance)
                }
            }
            Self::Plane { point, normal } => (normal, ball_radius - (ball - point).dot(normal)),
        };
        (depth > 0.0).then(|| direction.normalize_or_zero() * depth)
    }
}
