//! Turns a plan into a pose. Nothing is remembered between calls but the buffers.

use super::LayerMode;
use super::plan::Step;
use super::root::Root;
use super::timeline::Lane;
use crate::model::{Channel, ClipId, Model, Pose, Value};

/// Sets `pose` to one clip at its own time, held within the clip. What the clip does not key is at rest.
///
/// # Panics
/// If the model has no such clip.
pub fn sample(model: &Model, clip: ClipId, time_s: f32, pose: &mut Pose) {
    let clip = &model.clips[clip.0];
    pose.reset(model);
    let time_s = time_s.max(0.0).min(clip.duration_s);
    for channel in &clip.channels {
        write(model, channel, time_s, pose);
    }
}

fn write(model: &Model, channel: &Channel, time_s: f32, pose: &mut Pose) {
    match channel {
        Channel::Translation(node, track) => pose.locals[node.0].translation = track.sample(time_s),
        Channel::Rotation(node, track) => pose.locals[node.0].rotation = track.sample(time_s),
        Channel::Scale(node, track) => pose.locals[node.0].scale = track.sample(time_s),
        Channel::Morph(morph, track) => pose.morph_weights[model.morph_slot(*morph)] = track.sample(time_s),
    }
}

/// Writes `below` plus the channel's whole change since its first frame. Mixing that with `below` by `w` then gives
/// `w` times the change, so additive layers fade and blend like any other.
fn write_additive(model: &Model, channel: &Channel, time_s: f32, below: &Pose, pose: &mut Pose) {
    match channel {
        Channel::Translation(node, track) => {
            pose.locals[node.0].translation =
                below.locals[node.0].translation + track.sample(time_s) - track.sample(0.0);
        }
        Channel::Rotation(node, track) => {
            let change = track.sample(0.0).inverse() * track.sample(time_s);
            pose.locals[node.0].rotation = (below.locals[node.0].rotation * change).normalize();
        }
        Channel::Scale(node, track) => {
            pose.locals[node.0].scale = below.locals[node.0].scale + track.sample(time_s) - track.sample(0.0);
        }
        Channel::Morph(morph, track) => {
            let slot = model.morph_slot(*morph);
            pose.morph_weights[slot] = below.morph_weights[slot] + track.sample(time_s) - track.sample(0.0);
        }
    }
}

/// A number for each property of a pose: three for each node, then one for each morph weight.
type PerProperty = Vec<f32>;

fn property(model: &Model, channel: &Channel) -> usize {
    match channel {
        Channel::Translation(node, _) => 3 * node.0,
        Channel::Rotation(node, _) => 3 * node.0 + 1,
        Channel::Scale(node, _) => 3 * node.0 + 2,
        Channel::Morph(morph, _) => 3 * model.nodes.len() + model.morph_slot(*morph),
    }
}

/// Mixes each property of `other` into `pose` by the share that `share` gives for it.
fn mix(pose: &mut Pose, other: &Pose, mut share: impl FnMut(usize) -> f32) {
    for (node, (own, other)) in pose.locals.iter_mut().zip(&other.locals).enumerate() {
        own.translation = own.translation.mix(other.translation, share(3 * node));
        own.rotation = own.rotation.mix(other.rotation, share(3 * node + 1));
        own.scale = own.scale.mix(other.scale, share(3 * node + 2));
    }
    for (slot, (own, other)) in pose.morph_weights.iter_mut().zip(&other.morph_weights).enumerate() {
        *own = own.mix(*other, share(3 * pose.locals.len() + slot));
    }
}

/// The share that a layer takes of a property which it keys to the extent `keyed`. Updates `claimed`, the weight that
/// the layers so far have put on that property.
pub(super) fn layer_share(lane: &Lane, keyed: f32, claimed: &mut f32) -> f32 {
    let (weight, below) = (lane.weight, *claimed);
    match lane.mode {
        LayerMode::Blend => {
            *claimed += weight * keyed;
            weight / (weight + below)
        }
        LayerMode::Override => {
            *claimed = below.mix(1.0, weight * keyed);
            weight
        }
        LayerMode::Additive => weight,
    }
}

/// A pose on the stack.
#[derive(Clone, Debug, Default)]
struct Side {
    pose: Pose,
    /// How much of each property comes from clips and not from below, from 0 to 1. Weighing a layer's claim by it keeps
    /// the layers above from jumping when a fade starts or ends.
    keyed: PerProperty,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    stack: Vec<Side>,
    claimed: PerProperty,
}

impl Scratch {
    /// `in_place` takes each clip's travel out before it is mixed.
    pub fn run(&mut self, model: &Model, lanes: &[Lane], steps: &[Step], in_place: Option<&Root>, pose: &mut Pose) {
        pose.reset(model);
        let first_morph = 3 * pose.locals.len();
        self.claimed.clear();
        self.claimed.resize(first_morph + pose.morph_weights.len(), 0.0);
        let mut depth = 0;
        for step in steps {
            match *step {
                Step::Below => _ = self.push(&mut depth, pose),
                Step::Sample(playing) => {
                    let side = self.push(&mut depth, pose);
                    let additive = lanes[playing.layer].mode == LayerMode::Additive;
                    for channel in &model.clips[playing.clip.0].channels {
                        side.keyed[property(model, channel)] = 1.0;
                        if additive {
                            write_additive(model, channel, playing.time_s, pose, &mut side.pose);
                        } else {
                            write(model, channel, playing.time_s, &mut side.pose);
                        }
                    }
                    if let Some(root) = in_place.filter(|_| !additive) {
                        root.take_out_travel(playing.clip, playing.time_s, &mut side.pose);
                    }
                }
                Step::Mix(share) => {
                    depth -= 1;
                    let (under, top) = self.stack.split_at_mut(depth);
                    let (under, top) = (&mut under[depth - 1], &top[0]);
                    mix(&mut under.pose, &top.pose, |_| share);
                    under.keyed.iter_mut().zip(&top.keyed).for_each(|(own, other)| *own = own.mix(*other, share));
                }
                Step::Apply(layer) => {
                    depth -= 1;
                    let (lane, side) = (&lanes[layer], &mut self.stack[depth]);
                    for &(slot, value) in &lane.constants {
                        let base = if lane.mode == LayerMode::Additive { pose.morph_weights[slot] } else { 0.0 };
                        side.pose.morph_weights[slot] = base + value;
                        side.keyed[first_morph + slot] = 1.0;
                    }
                    mix(pose, &side.pose, |at| {
                        let allowed = if at < first_morph { lane.nodes[at / 3] } else { lane.morphs[at - first_morph] };
                        let keyed = side.keyed[at];
                        if allowed && keyed > 0.0 { layer_share(lane, keyed, &mut self.claimed[at]) } else { 0.0 }
                    });
                }
            }
        }
    }

    fn push(&mut self, depth: &mut usize, below: &Pose) -> &mut Side {
        if *depth == self.stack.len() {
            self.stack.push(Side::default());
        }
        let side = &mut self.stack[*depth];
        *depth += 1;
        side.pose.clone_from(below);
        side.keyed.clear();
        side.keyed.resize(self.claimed.len(), 0.0);
        side
    }
}
