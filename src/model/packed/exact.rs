//! Linear tracks with every key kept.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};
use glam::{Quat, Vec3};

use super::Slot;
use super::pack::{LinearKeys, LinearTrack};
use super::timeline::{Cursor, Timeline, Timelines};
use crate::model::Transform;
use crate::model::wide::{LANES, QUANTUM, Quats, Share, rounded};

/// So many rounded rotation tracks with the same times are worth a batch of their own.
const FEWEST_IN_STEP: usize = 3;

/// Each list of keys ends in spare ones, so that the last key of a track has a neighbour too, which it gives no weight.
#[derive(Clone, Debug, Default)]
pub(super) struct ExactTracks {
    in_step: Box<[InStep]>,
    /// The other rotations.
    rotations: Box<[Batch]>,
    /// One of these two holds the rotation keys, with the signs along each track made to agree.
    quantized: Box<[i16]>,
    precise: Box<[Quat]>,
    /// Translations and scales.
    vectors: Box<[Slot]>,
    vector_keys: Box<[f32]>,
}

/// Rounded rotation tracks with the same times. Each key has all their X, then their Y, Z and W, so nothing is gathered.
#[derive(Clone, Debug)]
struct InStep {
    nodes: Box<[u32]>,
    timeline: u32,
    /// Where its keys start in `quantized`.
    first: usize,
}

/// Each track's keys lie together, so two neighbours are one load. A batch that is not full repeats its last track.
#[derive(Clone, Debug)]
struct Batch {
    nodes: [u32; LANES],
    firsts: [u32; LANES],
    /// In order.
    timelines: [u32; LANES],
}

impl Batch {
    fn new(slots: &[Slot]) -> Self {
        let lanes = |field: fn(&Slot) -> u32| std::array::from_fn(|lane| field(&slots[lane.min(slots.len() - 1)]));
        Self { nodes: lanes(|it| it.property / 3), firsts: lanes(|it| it.first), timelines: lanes(|it| it.timeline) }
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

impl ExactTracks {
    /// With `rounds`, a rotation's components take 16 bits each.
    pub fn new(tracks: &[LinearTrack<'_>], rounds: bool, timelines: &mut Timelines) -> Self {
        let (mut turning, mut vectors, mut vector_keys) = (Vec::new(), Vec::new(), Vec::new());
        for track in tracks {
            let slot = Slot { property: track.property as u32, timeline: timelines.index_of(track.times()), first: 0 };
            match track.keys {
                LinearKeys::Rotations(keys) => turning.push((slot, keys.values())),
                LinearKeys::Vectors(keys) => {
                    vectors.push(Slot { first: (vector_keys.len() / 3) as u32, ..slot });
                    vector_keys.extend(keys.values().iter().flat_map(Vec3::to_array));
                }
            }
        }
        vector_keys.extend([0.0; 4]);
        vectors.sort_by_key(|slot| slot.timeline);
        turning.sort_by_key(|(slot, _)| slot.timeline);

        let groups = turning.chunk_by(|a, b| a.0.timeline == b.0.timeline);
        let (together, apart): (Vec<_>, Vec<_>) = groups.partition(|group| rounds && group.len() >= FEWEST_IN_STEP);
        let (mut rotations, mut precise) = (Vec::new(), Vec::new());
        for &(slot, keys) in apart.into_iter().flatten() {
            rotations.push(Slot { first: precise.len() as u32, ..slot });
            precise.extend(aligned(keys));
        }
        precise.push(Quat::IDENTITY);
        let mut quantized: Vec<i16> = precise.extract_if(.., |_| rounds).flat_map(rounded).collect();
        let mut in_step = Vec::new();
        for group in together {
            let (first, count, keys) = (quantized.len(), group.len(), group[0].1.len());
            quantized.resize(first + 4 * count * (keys + 1) + LANES, 0);
            for (track, (_, keys)) in group.iter().enumerate() {
                // Its last key comes twice, so that it has a neighbour.
                let keys: Vec<[i16; 4]> = aligned(keys).map(rounded).collect();
                let places = quantized[first + track..].iter_mut().step_by(count);
                places.zip(keys.iter().chain(keys.last()).flatten()).for_each(|(place, &number)| *place = number);
            }
            let nodes = group.iter().map(|(slot, _)| slot.property / 3).collect();
            in_step.push(InStep { nodes, timeline: group[0].0.timeline, first });
        }
        Self {
            in_step: in_step.into(),
            rotations: rotations.chunks(LANES).map(Batch::new).collect(),
            quantized: quantized.into(),
            precise: precise.into(),
            vectors: vectors.into(),
            vector_keys: vector_keys.into(),
        }
    }

    #[inline(always)]
    pub fn write<S: Simd>(&self, simd: S, timelines: &[Timeline], time_s: f32, locals: &mut [Transform]) {
        let mut seeker = Seeker { timelines, time_s, last: (u32::MAX, Cursor::default()) };
        for InStep { nodes, timeline, first } in &self.in_step {
            let (Cursor { key, share }, count) = (seeker.cursor(*timeline), nodes.len());
            let (share, keys) = (Share::new(f32x8::splat(simd, share)), &self.quantized[first + 4 * count * key..]);
            for (batch, nodes) in nodes.chunks(LANES).enumerate() {
                let from = Quats::load(simd, &keys[LANES * batch..], count);
                let to = Quats::load(simd, &keys[LANES * batch + 4 * count..], count);
                from.slerp_keys(to, &share, QUANTUM, nodes.len()).set_rotations(nodes, locals);
            }
        }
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
            let length = if self.precise.is_empty() { QUANTUM } else { 1.0 };
            from.slerp_keys(to, &Share::new(shares), length, LANES).set_rotations(&batch.nodes, locals);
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

    pub fn bytes(&self) -> usize {
        self.in_step.iter().map(|it| size_of_val(it) + size_of_val(&*it.nodes)).sum::<usize>()
            + size_of_val(&*self.rotations)
            + size_of_val(&*self.quantized)
            + size_of_val(&*self.precise)
            + size_of_val(&*self.vectors)
            + size_of_val(&*self.vector_keys)
    }
}

/// Each with the sign that lies nearer to the one before.
fn aligned(keys: &[Quat]) -> impl Iterator<Item = Quat> {
    keys.iter().scan(keys[0], |before: &mut Quat, &key| {
        *before = if before.dot(key) < 0.0 { -key } else { key };
        Some(*before)
    })
}
