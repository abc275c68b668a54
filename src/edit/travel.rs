//! Edits of where a clip takes the character: in place, root motion and recentring.

use std::slice;

use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};

use super::ground_root::ground_root;
use super::subject::model_from_parent;
use super::{Refusal, Subject};
use crate::anim::humanoid::{Sampler, frame_times, low_pass, orientation, place, record, roll_rad};
use crate::anim::root::{Root, Stride, find_root, root_node};
use crate::model::{Channel, Clip, ClipId, Model, NodeId, Transform};

/// A body that strays this share of its size from a straight course roams, and all of its slow path is travel.
const ROAMING: f32 = 0.25;
/// Sway that is quicker than this stays in the pose.
const SWAY_S: f32 = 0.5;
/// A body that travels this nearly the way it faces is only swaying, and its course is its true heading.
const SWAY_RAD: f32 = 0.35;

/// The joint that carries the character in one clip, and where it takes it.
pub(super) struct Travel {
    pub carrier: NodeId,
    pub times: Vec<f32>,
    /// Since the first frame, at each of the times.
    pub strides: Vec<Stride>,
}

impl Travel {
    /// It is the mixer's own measure of travel, unless the body roams.
    pub fn of(subject: &Subject<'_>, clip: &Clip, root: Option<NodeId>) -> Result<Self, Refusal> {
        let (model, clips, rig) = (subject.model, slice::from_ref(clip), subject.rig());
        let is_moved = |node: &NodeId| clip.channels.iter().any(|it| it.node() == Some(*node) && it.moves());
        let found = || find_root(model, clips).map(|(node, _)| node).filter(is_moved).or_else(|| root_node(model));
        let carrier = root.or_else(found).ok_or(Refusal::NoRoot)?;
        let root = Root::in_clips(model, carrier, clips).ok_or(Refusal::NoRoot)?;
        let times = frame_times(clip, model.nodes.len());
        let mut strides: Vec<Stride> = times.iter().map(|&time_s| root.travel(ClipId(0), time_s)).collect();

        let path = path_of(subject, clip, carrier, &times);
        let strays = |(point, stride): (&Vec3, &Stride)| point.distance(stride.to_affine().transform_point3(path[0]));
        if path.iter().zip(&strides).map(strays).any(|distance| distance > ROAMING * rig.size) {
            let stride = |point: Vec3| Stride { shift: (point - path[0]).xz().as_dvec2(), turn_rad: 0.0 };
            strides = low_pass(&times, &path, SWAY_S).into_iter().map(stride).collect();
        }
        Ok(Self { carrier, times, strides })
    }

    pub fn is_still(&self) -> bool {
        self.strides.iter().all(|stride| *stride == Stride::default())
    }

    /// At each of the times, the stride that undoes the travel.
    fn way_back(&self) -> Vec<Stride> {
        self.strides.iter().map(|stride| stride.inverse()).collect()
    }

    /// The carrier, and the joints beside it that go along on keys of their own, as the feet of an IK rig do.
    pub fn movers(&self, subject: &Subject<'_>, clip: &Clip) -> Vec<NodeId> {
        let spread = |node: NodeId| {
            let path = path_of(subject, clip, node, &self.times);
            path.iter().map(|point| point.distance(path[0])).fold(0.0, f32::max)
        };
        let least = 0.5 * spread(self.carrier);
        let goes_along = |node: &NodeId| spread(*node) > least;
        [self.carrier].into_iter().chain(keyed_beside(subject.model, clip, self.carrier).filter(goes_along)).collect()
    }
}

/// Where a node's own keys take it over the ground, with the nodes above it at rest.
fn path_of(subject: &Subject<'_>, clip: &Clip, node: NodeId, times: &[f32]) -> Vec<Vec3> {
    let (rest, own) = (&subject.rig().rest.model_from_node, &subject.model.nodes[node.0]);
    let above = model_from_parent(subject.model, rest, node);
    let track = clip.channels.iter().rev().find_map(|channel| match channel {
        Channel::Translation(keyed, track) if *keyed == node => Some(track),
        _ => None,
    });
    let local = |time_s: f32| track.map_or(own.rest.translation, |track| track.sample(time_s));
    times.iter().map(|&time_s| above.transform_point3(local(time_s)).with_y(0.0)).collect()
}

/// The topmost nodes with position keys that are neither above the carrier nor below it.
fn keyed_beside(model: &Model, clip: &Clip, carrier: NodeId) -> impl Iterator<Item = NodeId> + use<> {
    let mut is_keyed = vec![false; model.nodes.len()];
    let positions = clip.channels.iter().filter(|it| matches!(it, Channel::Translation(..)));
    positions.filter_map(Channel::node).chain([carrier]).for_each(|node| is_keyed[node.0] = true);
    model.ancestors(carrier).for_each(|node| is_keyed[node.0] = false);
    let is_topmost = |node: &NodeId| is_keyed[node.0] && !model.ancestors(*node).any(|above| is_keyed[above.0]);
    Vec::from_iter(model.node_ids().filter(|node| *node != carrier).filter(is_topmost)).into_iter()
}

pub(super) fn in_place(subject: &Subject<'_>, clip: &Clip, root: Option<NodeId>) -> Result<Clip, Refusal> {
    let travel = Travel::of(subject, clip, root)?;
    if travel.is_still() {
        return Err(Refusal::Needless("it plays in place already"));
    }
    let back = travel.way_back();
    let channels = carried(subject.model, clip, &travel.movers(subject, clip), &travel.times, &back);
    Ok(clip.overlaid(subject.model, channels))
}

/// The root takes the travel, and all that hangs from it gives as much up, so no joint's pose changes.
pub(super) fn onto_root(subject: &Subject<'_>, clip: &Clip, root: Option<NodeId>) -> Result<Clip, Refusal> {
    let (model, travel) = (subject.model, Travel::of(subject, clip, root)?);
    if travel.is_still() {
        return Err(Refusal::Needless("it does not travel"));
    }
    let root = ground_root(subject, travel.carrier).ok_or(Refusal::NoGroundRoot)?;
    if root == travel.carrier {
        return Err(Refusal::Needless("its travel is on the root already"));
    }
    // Nodes between the two that are above every skin's joints only hold the body, and go with the root.
    let up_to_root = |node: NodeId| model.ancestors(node).take_while(|&it| it != root);
    let top = up_to_root(travel.carrier).filter(|&it| model.is_in_a_skin(it)).last().unwrap_or(travel.carrier);
    let line: Vec<NodeId> = up_to_root(top).chain([root]).collect();
    let is_hanging =
        |node: &NodeId| !line.contains(node) && model.nodes[node.0].parent.is_some_and(|it| line.contains(&it));
    let rig = subject.rig();
    let hanging: Vec<NodeId> =
        rig.model.node_ids().filter(is_hanging).filter(|it| rig.shows[it.0] || rig.is_joint[it.0]).collect();
    let back = travel.way_back();
    let channels = [(&[root][..], &travel.strides), (&hanging, &back)]
        .map(|(nodes, strides)| carried(model, clip, nodes, &travel.times, strides));
    Ok(clip.overlaid(model, channels.concat()))
}

pub(super) fn recentre(subject: &Subject<'_>, clip: &Clip, root: Option<NodeId>) -> Result<Clip, Refusal> {
    let (model, rig, travel) = (subject.model, subject.rig(), Travel::of(subject, clip, root)?);
    let (first, body) = (Sampler::new(model).sample_clip(clip, 0.0).to_vec(), subject.biped());
    let mut start = place(&first, travel.carrier).with_y(0.0);
    let (facing, forwards) = match &body {
        Some(body) => {
            // A root that stays behind at the origin does not say where the body is.
            let seat = body.seat(&first).with_y(0.0);
            start = if seat.distance(start) > 0.3 * body.leg_length() { seat } else { start };
            (body.segment(body.hips, &first), body.ground.model_from_upright)
        }
        None => {
            let [now, at_rest] = [&first, &rig.rest.model_from_node].map(|it| orientation(&it[travel.carrier.0]));
            let forwards = Quat::from_rotation_y(model.front.x.atan2(model.front.z));
            (now * at_rest.inverse() * forwards, forwards)
        }
    };
    let mut turn_rad = roll_rad(forwards * facing.inverse(), Vec3::Y);
    let path = path_of(subject, clip, travel.carrier, &[0.0, clip.duration_s]);
    let course = Quat::from_rotation_y(turn_rad) * (path[1] - path[0]);
    let off_course_rad = -course.xz().angle_to((forwards * Vec3::Z).xz());
    if course.length() > ROAMING * rig.size && off_course_rad.abs() < SWAY_RAD {
        turn_rad += off_course_rad;
    }
    if turn_rad.abs() < 1e-3 && start.length() < 1e-4 * rig.size {
        return Err(Refusal::Needless("it starts at the origin, facing forwards"));
    }
    let turn = Stride { turn_rad: turn_rad.into(), ..Stride::default() };
    let stride = turn.then(Stride { shift: -start.xz().as_dvec2(), turn_rad: 0.0 });
    let beside = keyed_beside(model, clip, travel.carrier).filter(|node| rig.is_joint[node.0]);
    let movers: Vec<NodeId> = [travel.carrier].into_iter().chain(beside).collect();
    Ok(clip.overlaid(model, carried(model, clip, &movers, &travel.times, &vec![stride; travel.times.len()])))
}

/// The keys that move each of `nodes` by a stride at each time, with its parent staying as it is.
fn carried(model: &Model, clip: &Clip, nodes: &[NodeId], times: &[f32], strides: &[Stride]) -> Vec<Channel> {
    let pose = |(sampler, stride): &mut (Sampler<'_>, Affine3A), frame: usize| {
        sampler.sample_clip(clip, times[frame]);
        *stride = strides[frame].to_affine();
    };
    let local = |(sampler, stride): &(Sampler<'_>, Affine3A), node: NodeId| {
        let above = model_from_parent(model, &sampler.placed, node);
        let (own, axes) = (sampler.pose.locals[node.0], orientation(&above));
        let moved = Transform {
            translation: above.inverse().transform_point3(stride.transform_point3(place(&sampler.placed, node))),
            rotation: axes.inverse() * orientation(stride) * axes * own.rotation,
            ..own
        };
        // Under a collapsed scale there is no answer.
        if moved.is_finite() { moved } else { own }
    };
    let nodes: Vec<(NodeId, bool)> = nodes.iter().map(|&node| (node, true)).collect();
    let mut channels = record(times, &nodes, || (Sampler::new(model), Affine3A::IDENTITY), pose, local);
    if strides.iter().all(|stride| stride.turn_rad == 0.0) {
        channels.retain(|channel| matches!(channel, Channel::Translation(..)));
    }
    channels
}
