//! Plays one humanoid's clips on another.
//!
//! Joints are compared by how they turn in model space, so their own axes do not matter. The long bones are then pointed
//! as the source's point, and the hips travel in proportion to the legs.

mod body;
mod drivers;
mod humanoid;
mod roles;
#[cfg(test)]
pub(crate) mod tests;

use body::Body;
use drivers::{Driver, drivers};
use glam::{Affine3A, Mat3A, Quat, Vec3};
pub(crate) use humanoid::{Joints, find_joints};
use rayon::prelude::*;
pub(crate) use roles::{Bone, Role};

use super::{bind_clips, plain};
use crate::model::{Channel, Clip, ClipId, Interpolation, Model, NodeId, Palette, Pose, Track, Transform};

/// Slower clips are baked at a multiple of their rate, since a different skeleton takes a different path between keys.
const LEAST_RATE: f32 = 30.0;
/// Frames times joints in one clip. Past it, frames are skipped evenly.
const MOST_KEYS: usize = 8_000_000;

/// Which joint has each role in the two skeletons.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct JointMap {
    pub model: Joints,
    pub source: Joints,
}

pub(crate) struct Retargeted {
    pub clips: Vec<Clip>,
    /// For each clip, what lays the source's skeleton over the model.
    pub model_from_source: Vec<Affine3A>,
}

/// Whether there is enough of a body on both sides: hips, and a long bone.
pub(crate) fn can_retarget(map: &JointMap) -> bool {
    let shared = |role: Role| map.model.contains_key(&role) && map.source.contains_key(&role);
    shared(Role::Hips) && Role::all().any(|role| shared(role) && role.aim().is_some_and(shared))
}

/// Whether binding by name would leave a long bone still, or give it another's keys, axes or length.
pub(crate) fn binds_badly(model: &Model, source: &Model, map: &JointMap) -> bool {
    let matches = super::match_nodes(model, source);
    let fit = crate::model::Fit::new(&model.nodes, &model.skins, source, &matches);
    let pairs =
        Role::all().filter_map(Role::aim).filter_map(|end| Some((*map.model.get(&end)?, *map.source.get(&end)?)));
    let mut offsets = pairs.map(|(node, from)| {
        let bound = fit.reframes[from.0].transform(source.nodes[from.0].rest).translation;
        (matches[from.0] == Some(node)).then_some((model.nodes[node.0].rest.translation, bound))
    });
    can_retarget(map) && offsets.any(|it| it.is_none_or(|(own, bound)| own.distance(bound) > 0.15 * own.length()))
}

pub(crate) fn retarget_clips(model: &Model, source: &Model, map: &JointMap) -> Retargeted {
    let bound = bind_clips(model, source).into_iter().map(|bound| bound.clip);
    if is_same_skeleton(model, source, map) {
        return Retargeted { clips: bound.collect(), model_from_source: vec![Affine3A::IDENTITY; source.clips.len()] };
    }
    let (own, mut theirs) = (Body::new(model, &map.model), Body::new(source, &map.source));
    if !theirs.stands() {
        theirs.plant_feet();
    }
    let facing = own.facing * theirs.facing.inverse();
    let baker = Baker { drivers: drivers([&own, &theirs], facing), own, theirs, facing };
    let bake = |(index, mut clip): (usize, Clip)| {
        clip.channels.retain(|channel| channel.node().is_none());
        let model_from_source = baker.bake(ClipId(index), &mut clip.channels);
        (clip, model_from_source)
    };
    let (clips, model_from_source) = bound.collect::<Vec<Clip>>().into_par_iter().enumerate().map(bake).unzip();
    Retargeted { clips, model_from_source }
}

/// Whether the joints of each role are namesakes at the same offsets, so that the keys suit the model as they are.
fn is_same_skeleton(model: &Model, source: &Model, map: &JointMap) -> bool {
    let (own, theirs) = (&map.model, &map.source);
    let same = |(node, from): (&NodeId, &NodeId)| {
        let (node, from) = (&model.nodes[node.0], &source.nodes[from.0]);
        let near = node.rest.translation.distance(from.rest.translation) <= 1e-3 * node.rest.translation.length();
        node.name == from.name && near
    };
    // A file of clips is saved in any pose, which moves the hips alone.
    let limbs = own.iter().filter(|(role, _)| **role != Role::Hips);
    own.keys().eq(theirs.keys()) && limbs.map(|(role, node)| (node, &theirs[role])).all(same)
}

struct Baker<'a> {
    own: Body<'a>,
    theirs: Body<'a>,
    /// Turns the source to face as the model does.
    facing: Quat,
    drivers: Vec<Option<Driver>>,
}

impl Baker<'_> {
    /// Adds the channels of the model's joints, and returns what lays the source over the model.
    fn bake(&self, id: ClipId, channels: &mut Vec<Channel>) -> Affine3A {
        let (model, times) = (self.own.model, self.times(id));
        let model_from_source = self.placement(id, &times);
        let hips = self.own.joints.get(&Role::Hips).copied();
        let driven: Vec<NodeId> =
            (0..self.drivers.len()).filter(|&it| self.drivers[it].is_some()).map(NodeId).collect();
        let mut keys: Vec<Vec<Transform>> = vec![Vec::with_capacity(times.len()); driven.len()];
        let mut pose = self.own.pose.clone();
        self.visit(id, &times, |placed| {
            self.follow(placed, model_from_source, &mut pose);
            keys.iter_mut().zip(&driven).for_each(|(keys, node)| keys.push(pose.locals[node.0]));
        });

        // The joints that only ride along were measured in the bind pose, so they have to be in it.
        for (index, (node, bind)) in model.nodes.iter().zip(&self.own.pose.locals).enumerate() {
            let (id, rest) = (NodeId(index), node.rest);
            if !rest.translation.abs_diff_eq(bind.translation, 1e-4 * rest.translation.length()) {
                channels.push(Channel::Translation(id, Track::new(Interpolation::Linear, [(0.0, bind.translation)])));
            }
            if rest.rotation.dot(bind.rotation).abs() < 1.0 - 1e-6 && self.drivers[index].is_none() {
                channels.push(Channel::Rotation(id, Track::new(Interpolation::Linear, [(0.0, bind.rotation)])));
            }
            if !rest.scale.abs_diff_eq(bind.scale, 1e-4 * rest.scale.length()) {
                channels.push(Channel::Scale(id, Track::new(Interpolation::Linear, [(0.0, bind.scale)])));
            }
        }
        let times: std::sync::Arc<[f32]> = times.into();
        for (node, keys) in driven.into_iter().zip(keys) {
            let turns = keys.iter().map(|key| key.rotation).collect();
            channels.push(Channel::Rotation(
                node,
                Track::from_columns(Interpolation::Linear, times.clone(), turns, vec![]),
            ));
            if Some(node) == hips || self.drivers[node.0].is_some_and(|driver| driver.carrier.is_some()) {
                channels.retain(|it| !matches!(it, Channel::Translation(other, _) if *other == node));
                let shifts = keys.iter().map(|key| key.translation).collect();
                let track = Track::from_columns(Interpolation::Linear, times.clone(), shifts, vec![]);
                channels.push(Channel::Translation(node, track));
            }
        }
        model_from_source
    }

    /// Every frame, and every key between frames.
    fn times(&self, id: ClipId) -> Vec<f32> {
        let clip = &self.theirs.model.clips[id.0];
        let rate = clip.frame_rate * (LEAST_RATE / clip.frame_rate - 0.01).ceil().max(1.0);
        let most = (MOST_KEYS / self.drivers.len().max(self.theirs.placed.len())).max(2);
        let step_s = (1.0 / rate).max(clip.duration_s / most as f32);
        let frames = (0..(clip.duration_s / step_s).ceil() as usize).take(most).map(|frame| frame as f32 * step_s);
        let mut times: Vec<f32> = Some(clip.key_times(None)).filter(|keys| keys.len() <= most).unwrap_or_default();
        times.extend(frames.chain([clip.duration_s]));
        times.sort_by(f32::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < 0.01 * step_s);
        times
    }

    fn visit(&self, id: ClipId, times: &[f32], mut visit: impl FnMut(&[Affine3A])) {
        let (source, mut pose, mut palette) = (self.theirs.model, Pose::default(), Palette::default());
        for &time_s in times {
            plain::sample(source, id, time_s, &mut pose);
            palette.update(source, &pose);
            visit(&palette.model_from_node);
        }
    }

    /// Scales by the legs, and puts the source's seat on the model's when both stand.
    fn placement(&self, id: ClipId, times: &[f32]) -> Affine3A {
        let Self { own, theirs, facing, .. } = self;
        let scale = own.leg_length().zip(theirs.leg_length()).map_or(1.0, |(own, theirs)| own / theirs);
        let [own_seat, mut seat] = [own, theirs].map(|body| body.seat(&body.placed).unwrap_or_default());
        // Motion capture rests with its hips at the origin, and other clips in mid-air. Only their frames tell the ground.
        let ankles = own.lowest_ankle(&own.placed).zip(theirs.lowest_ankle(&theirs.placed));
        let off_ground = |ankle: f32| !theirs.stands() || Some(3.0 * ankle.abs()) > theirs.leg_length();
        if let Some((own_ankle, ankle)) = ankles.filter(|&(_, ankle)| off_ground(ankle)) {
            let mut lowest = f32::INFINITY;
            self.visit(id, times, |placed| lowest = lowest.min(theirs.lowest_ankle(placed).unwrap_or(ankle)));
            let (up, height) = (theirs.facing * Vec3::Y, (own_seat.dot(own.facing * Vec3::Y) - own_ankle) / scale);
            seat += up * (lowest + height - seat.dot(up));
        }
        Affine3A::from_scale_rotation_translation(Vec3::splat(scale), *facing, own_seat - *facing * seat * scale)
    }

    /// Sets the driven joints of `pose` from a pose of the source.
    fn follow(&self, source: &[Affine3A], model_from_source: Affine3A, pose: &mut Pose) {
        let (own, bodies) = (&self.own, [&self.own, &self.theirs]);
        let turn_of = |node: NodeId| self.drivers[node.0].map(|driver| driver.turn(node, bodies, self.facing, source));
        let turns: Vec<Option<Quat>> = (0..self.drivers.len()).map(NodeId).map(turn_of).collect();
        let hips = own.joints.get(&Role::Hips).copied();
        let seats = own.seat(&own.placed).zip(self.theirs.seat(source));

        // A carrier may come later in the file than what it carries, and each further pass settles one more of those.
        let passes = 1 + self
            .drivers
            .iter()
            .enumerate()
            .filter(|(at, it)| it.is_some_and(|it| it.carrier > Some(NodeId(*at))))
            .count();
        let mut placed = own.placed.clone();
        for (index, node) in (0..passes).flat_map(|_| own.model.nodes.iter().enumerate()) {
            let (above, local) = (node.parent.map_or(Affine3A::IDENTITY, |it| placed[it.0]), &mut pose.locals[index]);
            if let Some(turn) = turns[index] {
                let (bind, parent_from_model) = (own.placed[index], above.inverse());
                let linear = parent_from_model.matrix3 * Mat3A::from_quat(turn) * bind.matrix3;
                let unscaled = linear * Mat3A::from_diagonal(local.scale.recip());
                let carrier = self.drivers[index].and_then(|driver| driver.carrier);
                let place = match (seats.filter(|_| hips == Some(NodeId(index))), carrier) {
                    (Some((seat, now)), _) => {
                        Some(model_from_source.transform_point3(now) + turn * (Vec3::from(bind.translation) - seat))
                    }
                    (None, Some(NodeId(it))) => {
                        Some((placed[it] * own.placed[it].inverse()).transform_point3(bind.translation.into()))
                    }
                    (None, None) => None,
                };
                let wanted = Transform {
                    translation: place.map_or(local.translation, |place| parent_from_model.transform_point3(place)),
                    rotation: Transform::from_affine(Affine3A { matrix3: unscaled, ..Affine3A::IDENTITY }).rotation,
                    scale: local.scale,
                };
                // Under a collapsed scale there is no answer, and the joint stays as it was.
                if wanted.is_finite() {
                    *local = wanted;
                }
            }
            placed[index] = above * local.to_affine();
        }
    }
}
