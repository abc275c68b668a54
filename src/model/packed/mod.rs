//! A clip in the compact form that plays, made from its source keys on first use.

mod pack;
#[cfg(test)]
mod tests;
mod timeline;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x8};
use glam::{Quat, Vec3, Vec4};
pub(crate) use pack::Leverage;
use timeline::{Cursor, Timeline};

use super::wide::{LANES, Quats};
use super::{Channel, Clip, ClipId, Model, NodeSet, Pose};

/// Each track's keys lie together, so two neighbours are one load. Each list ends in spare keys, so that the last key of
/// a track has a neighbour too, which it gives no weight.
#[derive(Clone, Debug, Default)]
pub(crate) struct PackedClip {
    /// A bit for each of a pose's properties: whether the clip keys it.
    keyed: Vec<u64>,
    /// The properties of nodes that it takes away from rest.
    pub moved: NodeSet,
    /// The tracks that never change, but for those at rest.
    constants: Vec<(u32, [f32; 4])>,
    timelines: Vec<Timeline>,
    rotations: Vec<Batch>,
    /// One of these two holds the rotation keys, with the signs along each track made to agree.
    quantized: Vec<i16>,
    precise: Vec<Quat>,
    /// Linear translations and scales.
    vectors: Vec<Slot>,
    vector_keys: Vec<f32>,
    /// Steps, splines and morph weights, which are read from the source. Their `first` is the channel's index.
    others: Vec<Slot>,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    property: u32,
    timeline: u32,
    /// Where its keys start, counted in keys.
    first: u32,
}

/// A batch that is not full repeats its last track.
#[derive(Clone, Debug)]
struct Batch {
    nodes: [u32; LANES],
    firsts: [u32; LANES],
    /// In order.
    timelines: [u32; LANES],
}

impl Model {
    pub(crate) fn packed(&self, clip: ClipId) -> &PackedClip {
        self.packed[clip.0].get_or_init(|| pack::pack(self, &self.clips[clip.0]))
    }

    /// Of the clips that have been packed so far.
    #[cfg(feature = "app")]
    pub(crate) fn packed_bytes(&self) -> usize {
        self.packed.iter().zip(&self.clips).filter_map(|(packed, clip)| Some(packed.get()?.bytes(clip))).sum()
    }

    /// A pose has three properties for each node, and then one for each morph weight and control.
    pub(crate) fn property(&self, channel: &Channel) -> usize {
        match channel {
            Channel::Translation(node, _) => 3 * node.0,
            Channel::Rotation(node, _) => 3 * node.0 + 1,
            Channel::Scale(node, _) => 3 * node.0 + 2,
            Channel::Morph(morph, _) => 3 * self.nodes.len() + self.morph_slot(*morph),
            Channel::Control(control, _) => 3 * self.nodes.len() + self.control_slot(*control),
        }
    }

    /// Sets `pose` to a clip at a time within it. What the clip does not key is at rest.
    pub(crate) fn sample(&self, clip: ClipId, time_s: f32, pose: &mut Pose) {
        let packed = self.packed(clip);
        pose.reset(self);
        dispatch!(Level::new(), simd => packed.write_linear(simd, time_s, pose));
        packed.write_others(self, &self.clips[clip.0], time_s, pose);
    }
}

/// Remembers the last look-up, since tracks are in order of their timelines.
struct Seeker<'a> {
    timelines: &'a [Timeline],
    time_s: f32,
    last: (u32, Cursor),
}

impl Seeker<'_> {
    #[inline(always)]
    fn cursor(&mut self, timeline: u32) -> Cursor {
        if self.last.0 != timeline {
            self.last = (timeline, self.timelines[timeline as usize].cursor(self.time_s));
        }
        self.last.1
    }
}

impl PackedClip {
    #[inline]
    pub fn keys(&self, property: usize) -> bool {
        self.keyed[property / 64] >> (property % 64) & 1 == 1
    }

    #[inline(always)]
    fn write_linear<S: Simd>(&self, simd: S, time_s: f32, pose: &mut Pose) {
        let mut seeker = Seeker { timelines: &self.timelines, time_s, last: (u32::MAX, Cursor::default()) };
        for &(property, value) in &self.constants {
            pose.set_property(property as usize, Vec4::from(value));
        }
        let locals = &mut pose.locals[..];
        for batch in &self.rotations {
            let Cursor { key, share } = seeker.cursor(batch.timelines[0]);
            let (mut keys, mut shares) = ([key; LANES], f32x8::splat(simd, share));
            if batch.timelines[0] != batch.timelines[LANES - 1] {
                for (lane, &timeline) in batch.timelines.iter().enumerate() {
                    Cursor { key: keys[lane], share: shares[lane] } = seeker.cursor(timeline);
                }
            }
            let at = |lane: usize| batch.firsts[lane] as usize + keys[lane];
            let [from, to] = if self.precise.is_empty() {
                Quats::gather_pairs(simd, |lane| &self.quantized[4 * at(lane)..][..8])
            } else {
                [
                    Quats::gather(simd, |lane| self.precise[at(lane)]),
                    Quats::gather(simd, |lane| self.precise[at(lane) + 1]),
                ]
            };
            let rotations = from.slerp_aligned(to, shares).scatter();
            for lane in 0..LANES {
                locals[batch.nodes[lane] as usize].rotation = rotations[lane];
            }
        }
        for slot in &self.vectors {
            let Cursor { key, share } = seeker.cursor(slot.timeline);
            let keys = &self.vector_keys[3 * (slot.first as usize + key)..][..7];
            let (from, to) = (f32x4::from_slice(simd, &keys[..4]), f32x4::from_slice(simd, &keys[3..]));
            let value = Vec3::from_slice((to - from).mul_add(share, from).as_slice());
            let local = &mut locals[slot.property as usize / 3];
            *(if slot.property.is_multiple_of(3) { &mut local.translation } else { &mut local.scale }) = value;
        }
    }

    fn write_others(&self, model: &Model, source: &Clip, time_s: f32, pose: &mut Pose) {
        for slot in &self.others {
            let passed = self.timelines[slot.timeline as usize].passed(time_s);
            source.channels[slot.first as usize].write_after(model, passed, time_s, pose);
        }
    }

    /// All that playing it reads, which includes the source keys of steps, splines and morph weights.
    #[cfg(any(test, feature = "app"))]
    pub fn bytes(&self, source: &Clip) -> usize {
        let source_keys = self.others.iter().map(|slot| match &source.channels[slot.first as usize] {
            Channel::Translation(_, it) | Channel::Scale(_, it) => {
                size_of_val(it.values()) + size_of_val(it.tangents())
            }
            Channel::Rotation(_, it) => size_of_val(it.values()) + size_of_val(it.tangents()),
            Channel::Morph(_, it) | Channel::Control(_, it) => size_of_val(it.values()) + size_of_val(it.tangents()),
        });
        let own = [
            size_of::<Self>(),
            size_of_val(&*self.keyed),
            size_of_val(self.moved.blocks()),
            size_of_val(&*self.constants),
            size_of_val(&*self.rotations),
            size_of_val(&*self.quantized),
            size_of_val(&*self.precise),
            size_of_val(&*self.vectors),
            size_of_val(&*self.vector_keys),
            size_of_val(&*self.others),
        ];
        own.into_iter().chain(source_keys).chain(self.timelines.iter().map(Timeline::bytes)).sum()
    }
}
