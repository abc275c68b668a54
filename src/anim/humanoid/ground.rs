//! Which way is up and ahead in a file, and where its floor is.

use glam::{Affine3A, Quat, Vec3};

use super::body::{Body, Limb};
use super::geometry::{agreement, frame, nearest_axis, place, quantile, snapped};
use crate::model::{NodeId, Pose, accumulate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UpAxis {
    X,
    Y,
    Z,
    MinusX,
    MinusY,
    MinusZ,
}

impl UpAxis {
    fn direction(self) -> Vec3 {
        Vec3::AXES[self as usize % 3] * if (self as usize) < 3 { 1.0 } else { -1.0 }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ground {
    pub model_from_upright: Quat,
    /// The point of the floor that the body stands over, in upright space.
    pub home: Vec3,
    /// Above the floor, when the foot is flat on it.
    pub ankle_height: f32,
    /// The same floor, unless the clips plainly have another.
    pub clips_floor: f32,
}

impl Ground {
    /// `reference` is the posture of the base pose, if that stands.
    pub(super) fn upright(body: &Body<'_>, reference: Option<Quat>, given: Option<UpAxis>) -> Self {
        let frames = &body.skeleton.frames;
        let mean =
            |axis: Vec3| frames.iter().map(|placed| body.posture(placed) * axis).sum::<Vec3>() / frames.len() as f32;
        let square = reference.filter(|it| agreement(*it * Vec3::Y, nearest_axis(*it * Vec3::Y)) > 0.999);
        let (at_rest, in_motion) = (square.map(|it| nearest_axis(it * Vec3::Y)), nearest_axis(mean(Vec3::Y)));
        let up = match at_rest {
            _ if frames.is_empty() => nearest_axis(body.posture(&body.skeleton.placed) * Vec3::Y),
            _ if in_motion == Vec3::Y || at_rest == Some(in_motion) => in_motion,
            _ if mean(Vec3::Y).dot(in_motion) > 0.8 && !lies_or_floats(body, in_motion, at_rest) => in_motion,
            _ => at_rest.unwrap_or(Vec3::Y),
        };
        let up = given.map_or(up, UpAxis::direction);

        // A clip may start facing anywhere, so the file's usual front wins unless the body is clearly turned from it.
        let usual = (up.cross(body.model().front).try_normalize()).unwrap_or(Vec3::X);
        let seen = frames.first().map_or(body.posture(&body.skeleton.placed), |first| body.posture(first)) * Vec3::X;
        let left = match square.filter(|_| at_rest == Some(up)) {
            Some(posture) => snapped(posture * Vec3::X, Quat::IDENTITY, 0.6),
            None if agreement(seen, usual) > 0.4 => usual,
            None => nearest_axis(seen.reject_from(up)),
        };
        let model_from_upright = frame(up, left).unwrap_or_else(|| Quat::from_rotation_arc(Vec3::Y, up));
        Self { model_from_upright, ..Self::default() }
    }

    pub(super) fn with_floor(self, body: &Body<'_>) -> Self {
        let (skeleton, leg) = (body.skeleton, body.leg_length());
        let ankle_height = body.legs().map(|it| ankle_height(body, it)).reduce(f32::min).unwrap_or(0.0);
        let mut rest = Vec::new();
        accumulate(&body.model().nodes, &Pose::rest(body.model()).locals, &mut rest);
        let lowest = |placed: &[Affine3A]| {
            let ankles = body.legs().map(|it| self.of(it.points(placed)[2]).y - ankle_height);
            ankles.reduce(f32::min).unwrap_or(self.of(body.seat(placed)).y - leg)
        };
        let is_upright =
            |placed: &&Vec<Affine3A>| (self.model_from_upright.inverse() * body.posture(placed) * Vec3::Y).y > 0.9;
        let has_surface = body.model().has_surface();
        let standing = if has_surface { [&rest, &skeleton.placed] } else { [&skeleton.placed, &rest] }
            .into_iter()
            .find(is_upright);
        let of_pose = standing.map(|placed| self.lowest_vertex(body, placed).unwrap_or_else(|| lowest(placed)));
        let lowest_hand = |placed: &[Affine3A]| {
            let wrists = body.limbs[2..].iter().flatten().map(|it| self.of(it.points(placed)[2]).y - 0.03 * leg);
            wrists.fold(f32::INFINITY, f32::min)
        };
        let [of_feet, of_hands] = [&lowest as &dyn Fn(&[Affine3A]) -> f32, &lowest_hand]
            .map(|lowest| quantile(skeleton.frames.iter().map(|placed| lowest(placed)), 0.05));
        // Feet that never come down, as in a handstand, say nothing of the floor.
        let of_clips = of_feet.zip(of_hands).map(|(feet, hands)| if hands < feet - 0.5 * leg { hands } else { feet });
        // Motion capture often rests with its hips at the origin, and only its frames tell the ground.
        let of_pose = of_pose.filter(|floor| has_surface || of_clips.is_none() || floor.abs() < 0.15 * leg);
        let clips_floor = of_pose.filter(|&floor| of_clips.is_none_or(|it| it > floor - 0.15 * leg)).or(of_clips);
        let over = standing.filter(|_| has_surface).map_or(Vec3::ZERO, |placed| self.of(body.seat(placed)));
        let floor = of_pose.or(of_clips).unwrap_or(lowest(&skeleton.placed));
        Self { home: over.with_y(floor), ankle_height, clips_floor: clips_floor.unwrap_or(floor), ..self }
    }

    /// From model space to upright space.
    pub fn of(&self, point: Vec3) -> Vec3 {
        self.model_from_upright.inverse() * point
    }

    /// Of a point in model space, above the floor.
    pub fn height(&self, point: Vec3) -> f32 {
        self.of(point).y - self.home.y
    }

    fn lowest_vertex(&self, body: &Body<'_>, placed: &[Affine3A]) -> Option<f32> {
        let skeleton = body.skeleton;
        let heights = |joint: NodeId| {
            let moved = placed[joint.0] * skeleton.placed[joint.0].inverse();
            skeleton.flesh.vertices[joint.0].iter().map(move |it| self.of(moved.transform_point3(it.position)).y)
        };
        let of_leg = |leg: &Limb| {
            body.extremity(leg)
                .flat_map(heights)
                .reduce(f32::min)
                .filter(|&it| it < self.of(leg.points(placed)[2]).y + 0.05 * body.leg_length())
        };
        body.legs().filter_map(of_leg).reduce(f32::min)
    }
}

/// Whether a body that points along `axis` is lying on the usual floor or swimming, rather than standing along it.
fn lies_or_floats(body: &Body<'_>, axis: Vec3, at_rest: Option<Vec3>) -> bool {
    let (frames, leg) = (&body.skeleton.frames, body.leg_length());
    let typical =
        |measure: &dyn Fn(&[Affine3A]) -> f32| quantile(frames.iter().map(|it| measure(it) / leg), 0.5).unwrap_or(0.0);
    let feet = typical(&|placed| body.legs().map(|it| it.points(placed)[2].dot(axis)).fold(f32::INFINITY, f32::min));
    let stands_on_a_floor = (-0.05..0.25).contains(&feet);
    let lies = (0.02..0.35).contains(&typical(&|placed| body.seat(placed).y));
    lies || (!stands_on_a_floor && (at_rest.is_some() || body.model().has_surface() || axis != Vec3::Z))
}

fn ankle_height(body: &Body<'_>, leg: &Limb) -> f32 {
    let (skeleton, length) = (body.skeleton, body.length_of(leg));
    let (ankle, up) = (leg.points(&skeleton.placed)[2], body.segment(leg.last(), &skeleton.placed) * Vec3::Y);
    let vertices = body.extremity(leg).flat_map(|joint| &skeleton.flesh.vertices[joint.0]);
    let of_mesh = vertices.map(|it| (ankle - it.position).dot(up)).reduce(f32::max).filter(|&it| it > -0.05 * length);
    let below = body.extremity(leg).filter(|&it| it != leg.lower && it != leg.last());
    let of_joints = || below.map(|it| (ankle - place(&skeleton.placed, it)).dot(up) + 0.02 * length).reduce(f32::max);
    of_mesh.or_else(of_joints).unwrap_or(if leg.end.is_some() { 0.09 * length } else { 0.0 })
}
