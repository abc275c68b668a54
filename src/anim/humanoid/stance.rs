//! A body's pose as turns and places in model space, which is the form that limbs are bent in.

use glam::{Affine3A, Quat, Vec3};

use super::body::{Body, Limb};
use super::flesh::Outline;
use super::geometry::{orientation, place};
use super::planting::{Correction, LimbMarks, Marks};
use crate::model::{NodeId, Pose, Transform, arc};

/// How each node has moved from one pose, the **start**.
pub(crate) struct Stance<'a> {
    body: &'a Body<'a>,
    start: Vec<Affine3A>,
    /// For each node, the rotation of its start and the inverse of its matrix.
    inverses: Vec<(Quat, glam::Mat3A)>,
    /// `None` for those that turn with their carriers.
    pub own_turns: Vec<Option<Quat>>,
    /// `None` for those that keep their offsets from their carriers.
    pub own_places: Vec<Option<Vec3>>,
    turns: Vec<Quat>,
    places: Vec<Vec3>,
}

impl<'a> Stance<'a> {
    pub fn new(body: &'a Body<'a>, start: &[Affine3A]) -> Self {
        let count = start.len();
        Self {
            body,
            start: start.to_vec(),
            inverses: start.iter().map(|it| (orientation(it), it.matrix3.inverse())).collect(),
            own_turns: vec![None; count],
            own_places: vec![None; count],
            turns: vec![Quat::IDENTITY; count],
            places: start.iter().map(|it| it.translation.into()).collect(),
        }
    }

    /// Follows a change to `own_turns` or `own_places`.
    pub fn update(&mut self) {
        for &node in &self.body.order {
            let (start, carrier) = (place(&self.start, node), self.body.carriers[node.0]);
            let carried = carrier.map_or((Quat::IDENTITY, start), |it| (self.turns[it.0], self.moved(it, start)));
            self.turns[node.0] = self.own_turns[node.0].unwrap_or(carried.0);
            self.places[node.0] = self.own_places[node.0].unwrap_or(carried.1);
        }
    }

    pub fn turn(&self, node: NodeId) -> Quat {
        self.turns[node.0]
    }

    /// Where a point of the start is now, if it goes with this node.
    pub fn moved(&self, node: NodeId, point: Vec3) -> Vec3 {
        self.places[node.0] + self.turns[node.0] * (point - place(&self.start, node))
    }

    pub fn points(&self, limb: &Limb) -> [Vec3; 3] {
        [self.places[limb.upper.0], self.places[limb.lower.0], self.moved(limb.lower, limb.points(&self.start)[2])]
    }

    /// `outlines` are those of the four limbs and of the bulk. The start must be the base pose.
    pub fn marks(&self, outlines: &[Outline; 5]) -> Marks {
        let (body, ground) = (self.body, &self.body.ground);
        let up = ground.model_from_upright * Vec3::Y;
        let lowest = |outline: &Outline| outline.lowest(|joint, point| self.moved(joint, point).dot(up));
        let limbs = std::array::from_fn(|at| {
            let Some(limb) = &body.limbs[at] else { return LimbMarks::default() };
            let [top, middle, end] = self.points(limb);
            let digit = limb.digit.map_or(end, |digit| self.places[digit.0]);
            LimbMarks { joints: [top, middle, end, digit].map(|it| ground.of(it)), lowest_y: lowest(&outlines[at]) }
        });
        Marks { seat: ground.of(self.moved(body.hips, body.seat(&self.start))), limbs, bulk_y: lowest(&outlines[4]) }
    }

    /// Lifts the hips and bends the limbs. Hands and feet stay turned as they were.
    pub fn correct(&mut self, correction: &Correction) {
        let (body, model_from_upright) = (self.body, self.body.ground.model_from_upright);
        let lift = model_from_upright * Vec3::Y * correction.lift;
        for (limb, shift) in body.limbs.iter().zip(correction.shifts) {
            let shift = model_from_upright * shift - lift;
            limb.iter()
                .filter(|it| shift.length() > 1e-6 * body.length_of(it))
                .for_each(|limb| self.reach(limb, shift));
        }
        self.own_places[body.hips.0] = Some(self.places[body.hips.0] + lift);
        self.update();
    }

    /// Two bones, by the law of cosines. A limb comes to full stretch ever more slowly, so its joint never snaps straight.
    fn reach(&mut self, limb: &Limb, shift: Vec3) {
        let [top, middle, end] = self.points(limb);
        let (upper, lower, before) = (top.distance(middle), middle.distance(end), top.distance(end));
        let (slack, wanted) = ((upper + lower - before).max(1e-6 * upper), top.distance(end + shift));
        let beyond = (wanted - before) / slack - 0.5;
        let span = if beyond > 0.0 { before + slack * (0.5 + 0.4 * (beyond / 0.4).tanh()) } else { wanted };
        let span = span.max(1.001 * (upper - lower).abs()).max(0.05 * upper);

        let (axis, swing) = ((end - top).normalize_or(Vec3::Y), arc(end - top, end + shift - top));
        // A straight limb has no bend to keep, so it leans to the side that it should bend to.
        let hinge_side = self.turns[limb.upper.0] * self.body.segment(limb.upper, &self.start) * -limb.t_pose().1;
        let bulge = (middle - top).reject_from_normalized(axis);
        let lean = (0.05 * upper - bulge.length()).max(0.0) + (before - span).clamp(0.0, 0.02 * upper);
        let side = (bulge + hinge_side.reject_from_normalized(axis) * lean).normalize_or_zero();
        let along = (span * span + upper * upper - lower * lower) / (2.0 * span);
        let bent = swing * (axis * along + side * (upper * upper - along * along).max(0.0).sqrt());

        let turn_upper = arc(swing * (middle - top), bent) * swing;
        let turn_lower = arc(turn_upper * (end - middle), swing * axis * span - bent) * turn_upper;
        limb.end.into_iter().for_each(|end| self.own_turns[end.0] = Some(self.turns[end.0]));
        for (joint, turn) in [(limb.upper, turn_upper), (limb.lower, turn_lower)] {
            self.own_turns[joint.0] = Some((turn * self.turns[joint.0]).normalize());
        }
    }

    /// A node's local transform now. `start` is the pose that the stance started from.
    pub fn local(&self, node: NodeId, start: &Pose) -> Transform {
        let (own, parent) = (start.locals[node.0], self.body.model().nodes[node.0].parent);
        let (axes, parent_from_model) =
            parent.map_or((Quat::IDENTITY, glam::Mat3A::IDENTITY), |it| self.inverses[it.0]);
        let (unturn, origin) =
            parent.map_or((Quat::IDENTITY, Vec3::ZERO), |it| (self.turns[it.0].inverse(), self.places[it.0]));
        let wanted = Transform {
            translation: parent_from_model * (unturn * (self.places[node.0] - origin)),
            rotation: (axes.inverse() * unturn * self.turns[node.0] * axes * own.rotation).normalize(),
            scale: own.scale,
        };
        // Under a collapsed scale there is no answer.
        if wanted.is_finite() { wanted } else { own }
    }
}
