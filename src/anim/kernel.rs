//! Turns a plan into a pose. Nothing is remembered between calls but the buffers.

use super::LayerMode;
use super::lane::Lane;
use super::mix::mix;
use super::parameter::Readings;
use super::plan::{Playing, Step};
use super::root::Root;
use crate::model::{ClipId, Model, NodeSet, Pose, Transform, Value};

/// Sets `pose` to one clip at its own time, held within the clip. What the clip does not key is at rest.
/// An avatar's gaze and constraints are applied.
///
/// # Panics
/// If the model has no such clip.
pub fn sample(model: &Model, clip: ClipId, time_s: f32, pose: &mut Pose) {
    model.sample(clip, time_s.max(0.0).min(model.clips[clip.0].duration_s), pose);
    super::constraints::apply(model, pose);
}

/// Turns a sampled pose into `below` plus the whole change since `first`. Mixing that with `below` by `w` then gives `w`
/// times the change, so additive layers fade and blend like any other.
fn add_to(pose: &mut Pose, first: &Pose, below: &Pose) {
    for ((now, first), below) in pose.locals.iter_mut().zip(&first.locals).zip(&below.locals) {
        *now = Transform {
            translation: below.translation + now.translation - first.translation,
            rotation: (below.rotation * (first.rotation.inverse() * now.rotation)).normalize(),
            scale: below.scale + now.scale - first.scale,
        };
    }
    for ((now, first), below) in pose.scalars.iter_mut().zip(&first.scalars).zip(&below.scalars) {
        *now = below + *now - first;
    }
}

/// A number for each property of a pose, as `Model::property` counts them.
type PerProperty = Vec<f32>;

/// The share that a layer takes of a property which it keys to the extent `keyed`. Updates `claimed`, the weight that
/// the layers so far have put on that property.
pub(super) fn layer_share(mode: LayerMode, weight: f32, keyed: f32, claimed: &mut f32) -> f32 {
    let below = *claimed;
    match mode {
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
    /// The properties of nodes in which it may differ from the pose below.
    moved: NodeSet,
    /// Set while the pose is just this clip, so that sampling it again need only write what moves.
    clip: Option<ClipId>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scratch {
    stack: Vec<Side>,
    claimed: PerProperty,
    /// The first frame of an additive clip.
    first: Pose,
    /// The properties of nodes that the layers so far have taken away from rest.
    moved: NodeSet,
}

impl Scratch {
    /// `in_place` takes each clip's travel out before it is mixed.
    pub fn run(
        &mut self,
        model: &Model,
        lanes: &[Lane],
        steps: &[Step],
        now: Readings<'_>,
        in_place: Option<&Root>,
        pose: &mut Pose,
    ) {
        // The usual case is one layer that replaces the rest pose outright. Nothing then depends on what it keys.
        let alone = match steps {
            [earlier @ .., Step::Apply(layer)] => {
                lanes[*layer].is_whole && !earlier.iter().any(|step| matches!(step, Step::Apply(_)))
            }
            _ => false,
        };
        self.claimed.clear();
        if !alone {
            pose.reset(model);
            self.moved.clear(model.nodes.len());
            self.claimed.resize(3 * pose.locals.len() + pose.scalars.len(), 0.0);
        }
        let mut depth = 0;
        for step in steps {
            if depth == self.stack.len() {
                self.stack.push(Side::default());
            }
            match *step {
                Step::Below => {
                    let side = &mut self.stack[depth];
                    side.clip = None;
                    side.pose.clone_from(if alone { &model.rest } else { pose });
                    side.keyed.clear();
                    side.keyed.resize(self.claimed.len(), 0.0);
                    side.moved.clear(model.nodes.len());
                    depth += 1;
                }
                Step::Sample(Playing { layer, clip, time_s, .. }) => {
                    let (side, additive) = (&mut self.stack[depth], lanes[layer].mode == LayerMode::Additive);
                    match side.clip == Some(clip) {
                        true => model.resample(clip, time_s, &mut side.pose),
                        false => model.sample(clip, time_s, &mut side.pose),
                    }
                    side.clip = (alone && !additive && in_place.is_none()).then_some(clip);
                    side.keyed.clear();
                    let packed = model.packed(clip);
                    side.moved.copy_from(&packed.moved);
                    if additive {
                        model.sample(clip, 0.0, &mut self.first);
                        add_to(&mut side.pose, &self.first, pose);
                    }
                    if !alone {
                        side.keyed.extend((0..self.claimed.len()).map(|at| f32::from(packed.keys(at))));
                        side.moved.add(&self.moved);
                        let keyed = &side.keyed[..];
                        mix(&mut side.pose, pose, &side.moved, |at| 1.0 - keyed[at]);
                    }
                    if let Some(root) = in_place.filter(|_| !additive) {
                        let node = root.take_out_travel(clip, time_s, &mut side.pose);
                        (0..2).for_each(|kind| side.moved.insert(3 * node.0 + kind));
                    }
                    depth += 1;
                }
                Step::Mix(share) => {
                    depth -= 1;
                    let (under, top) = self.stack.split_at_mut(depth);
                    let (under, top) = (&mut under[depth - 1], &top[0]);
                    under.clip = None;
                    under.moved.add(&top.moved);
                    mix(&mut under.pose, &top.pose, &under.moved, move |_| share);
                    under.keyed.iter_mut().zip(&top.keyed).for_each(|(own, other)| *own = own.mix(*other, share));
                }
                Step::Apply(_) if alone => {
                    self.stack[0].clip = None;
                    std::mem::swap(pose, &mut self.stack[0].pose);
                }
                Step::Apply(layer) => {
                    depth -= 1;
                    apply(&lanes[layer], now, &mut self.stack[depth], &mut self.claimed, pose);
                    self.moved.add(&self.stack[depth].moved);
                }
            }
        }
    }
}

/// Mixes a finished layer into `pose`. It overwrites `side.keyed` with the blend shares, so `side` is of no use afterwards.
fn apply(lane: &Lane, now: Readings<'_>, side: &mut Side, claimed: &mut [f32], pose: &mut Pose) {
    let (first_morph, weight) = (3 * pose.locals.len(), lane.weight_at(now));
    for &(slot, value, parameter) in &lane.constants {
        let base = if lane.mode == LayerMode::Additive { pose.scalars[slot] } else { 0.0 };
        side.pose.scalars[slot] = base + value * now.factor(parameter);
        side.keyed[first_morph + slot] = 1.0;
    }
    for (at, (keyed, claimed)) in side.keyed.iter_mut().zip(claimed).enumerate() {
        let allowed = if at < first_morph { lane.nodes[at / 3] } else { lane.scalars[at - first_morph] };
        *keyed = if allowed && *keyed > 0.0 { layer_share(lane.mode, weight, *keyed, claimed) } else { 0.0 };
    }
    let shares = &side.keyed[..];
    mix(pose, &side.pose, &side.moved, |at| shares[at]);
}
