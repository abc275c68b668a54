//! Sorts a clip's channels by how they are best stored, and makes a [`PackedClip`] of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use super::timeline::Timelines;
use super::{ExactTracks, Leverage, LinearTracks, PackedClip, Packing, Slot, small};
use crate::model::{Channel, Clip, Interpolation, Model, NodeSet, Track, chord};

/// A clip of no more keys than this has nothing to gain from rounding, and keeps every bit.
const FEW_KEYS: usize = 128;

/// A track that stays this near its first key is constant.
#[derive(Clone, Copy, Default)]
pub(super) struct Stillness {
    pub turn_rad: f32,
    /// As a share of the scale.
    pub scale: f32,
    /// In the node's own units.
    pub shift: f32,
}

pub(super) struct LinearTrack<'a> {
    pub property: usize,
    pub keys: LinearKeys<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum LinearKeys<'a> {
    Rotations(&'a Track<Quat>),
    Vectors(&'a Track<Vec3>),
}

impl LinearTrack<'_> {
    pub fn times(&self) -> &Arc<[f32]> {
        match self.keys {
            LinearKeys::Rotations(keys) => keys.shared_times(),
            LinearKeys::Vectors(keys) => keys.shared_times(),
        }
    }
}

/// A packed clip but for its linear tracks.
pub(super) struct Sorted<'a> {
    pub packed: PackedClip,
    pub linear: Vec<LinearTrack<'a>>,
    pub timelines: Timelines,
}

pub(super) fn pack(model: &Model, clip: &Clip, packing: Packing) -> PackedClip {
    if clip.channels.iter().map(|channel| channel.times().len()).sum::<usize>() <= FEW_KEYS {
        return unrounded(model, clip);
    }
    let (leverage, keyed) = (Leverage::of(model), channels_by_property(model, clip));
    let exact = if leverage.allows_rounding(model, |node| keyed.range(3 * node..3 * node + 3).next().is_some()) {
        let stillness = |node: usize| Stillness { turn_rad: 1e-5, scale: 5e-6, shift: 2e-6 * leverage.sizes[node] };
        sort(model, clip, stillness).into_exact(true)
    } else {
        unrounded(model, clip)
    };
    let small = (packing == Packing::Small).then(|| small::pack(model, clip)).flatten();
    small.filter(|small| small.bytes(clip) < exact.bytes(clip)).unwrap_or(exact)
}

/// It plays the source keys to the last bit.
pub(super) fn unrounded(model: &Model, clip: &Clip) -> PackedClip {
    sort(model, clip, |_| Stillness::default()).into_exact(false)
}

/// Indices of channels. Of two on one property, the later wins.
fn channels_by_property(model: &Model, clip: &Clip) -> BTreeMap<usize, usize> {
    clip.channels.iter().enumerate().map(|(index, channel)| (model.property(channel), index)).collect()
}

pub(super) fn sort<'a>(model: &Model, clip: &'a Clip, stillness_of: impl Fn(usize) -> Stillness) -> Sorted<'a> {
    let properties = 3 * model.nodes.len() + model.rest.scalars.len();
    let (mut keyed, mut moved) = (vec![0u64; properties.div_ceil(64)], NodeSet::default());
    moved.clear(model.nodes.len());
    let (mut constants, mut linear, mut others) = (Vec::new(), Vec::new(), Vec::new());
    let mut timelines = Timelines::default();
    for (property, index) in channels_by_property(model, clip) {
        keyed[property / 64] |= 1 << (property % 64);
        let channel = &clip.channels[index];
        let constant = constant(model, channel, channel.node().map(|node| stillness_of(node.0)).unwrap_or_default());
        if channel.node().is_some() && !matches!(constant, Some((_, true))) {
            moved.insert(property);
        }
        if let Some((value, at_rest)) = constant {
            constants.extend((!at_rest).then_some((property as u32, value.to_array())));
            continue;
        }
        match channel {
            Channel::Rotation(_, track) if track.interpolation() == Interpolation::Linear => {
                linear.push(LinearTrack { property, keys: LinearKeys::Rotations(track) });
            }
            Channel::Translation(_, track) | Channel::Scale(_, track)
                if track.interpolation() == Interpolation::Linear && is_tame(track.values()) =>
            {
                linear.push(LinearTrack { property, keys: LinearKeys::Vectors(track) });
            }
            _ => {
                let timeline = timelines.index_of(channel.shared_times());
                others.push(Slot { property: property as u32, timeline, first: index as u32 });
            }
        }
    }
    let packed = PackedClip {
        keyed: keyed.into(),
        moved,
        constants: constants.into(),
        timelines: timelines.list.as_slice().into(),
        linear: LinearTracks::Exact(ExactTracks::default()),
        others: others.into(),
    };
    Sorted { packed, linear, timelines }
}

impl Sorted<'_> {
    pub fn into_exact(mut self, rounds: bool) -> PackedClip {
        let linear = LinearTracks::Exact(ExactTracks::new(&self.linear, rounds, &mut self.timelines));
        PackedClip { linear, timelines: self.timelines.list.into(), ..self.packed }
    }
}

/// Whether the difference of any two is finite, which the sampler relies on.
fn is_tame(values: &[Vec3]) -> bool {
    values.iter().all(|value| value.abs().max_element() < 0.25 * f32::MAX)
}

/// The value of a track that never changes, and whether that is its rest value.
fn constant(model: &Model, channel: &Channel, still: Stillness) -> Option<(Vec4, bool)> {
    match channel {
        Channel::Translation(node, track) => {
            let apart = |a: Vec3, b: Vec3| (a - b).abs().max_element() > still.shift;
            let (first, rest) = (track.values()[0], model.nodes[node.0].rest.translation);
            (!track.varies(apart)).then(|| (first.extend(0.0), !apart(first, rest)))
        }
        Channel::Scale(node, track) => {
            let apart = |a: Vec3, b: Vec3| (a - b).abs().cmpgt(still.scale * b.abs()).any();
            let (first, rest) = (track.values()[0], model.nodes[node.0].rest.scale);
            (!track.varies(apart)).then(|| (first.extend(0.0), !apart(first, rest)))
        }
        Channel::Rotation(node, track) => {
            // A spline between a key and its negation passes through other rotations.
            let may_flip = track.interpolation() != Interpolation::Cubic;
            let apart = |a: Quat, b: Quat| 2.0 * if may_flip { chord(a, b) } else { (a - b).length() } > still.turn_rad;
            let (first, rest) = (track.sample(f32::NEG_INFINITY), model.nodes[node.0].rest.rotation);
            (!track.varies(apart)).then(|| (first.into(), !apart(first, rest)))
        }
        Channel::Morph(_, track) | Channel::Control(_, track) => {
            (!track.varies(|a, b| a != b)).then(|| (Vec4::splat(track.values()[0]), false))
        }
    }
}
