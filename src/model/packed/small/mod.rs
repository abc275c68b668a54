//! Linear tracks in as few bits as an error in model space allows.
//!
//! A track is three numbers at each key: a vector less the track's middle, or the stereographic projection of a rotation
//! relative to the track's mean, along the axes about which it turns most and least. A hinge then varies in one number.
//!
//! A coarse cubic B-spline predicts each number, and the rest is stored as a whole number of the track's *steps*. Those
//! residuals are as wide as the largest in their *segment* of 16 keys needs, which is no bits at all where the spline is
//! good enough. No key depends on an earlier one, so a seek costs the same anywhere.

mod clock;
mod encode;
mod search;
mod spline;

use clock::Clock;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u8x16, u8x32, u32x8, u64x4};
use glam::Vec3;
pub(super) use search::pack;
use spline::Spacing;

use super::timeline::Cursor;
use crate::model::Transform;
use crate::model::wide::{LANES, QUANTUM, Quats, Share, each, floats};

const SEGMENT_KEYS: usize = 16;
/// With up to seven bits of offset, a residual then fits in one 32-bit lane.
const WIDEST: u8 = 24;
/// What 1 is in the control points of a rotation. Projections lie within 1 of the origin, and a spline may overshoot.
const ROTATION_UNIT: f32 = 1.0 / 16_384.0;

/// Each list is in the order of the batches, and ends in spare items so that every load can be of whole lanes.
#[derive(Clone, Debug)]
pub(super) struct SmallTracks {
    clock: Clock,
    batches: Box<[Batch]>,
    /// For each track: the node of a rotation, or the property of a vector.
    targets: Box<[u32]>,
    /// For each batch, its tracks' steps. If it has vectors, then also its tracks' units, in which their control points
    /// count, and each vector's middle.
    scales: Box<[f32]>,
    /// For each batch and then each control point: its tracks' X, their Y and their Z. Its rotations' heads and tails come
    /// first, by component too: a rotation is its head, times what its numbers give, times its tail.
    controls: Box<[i16]>,
    segments: Box<[Segment]>,
    /// For each segment: a byte for each number's width, in the order of a control point, and then a row of residuals for
    /// each key, bit after bit. Each row starts on a byte.
    stream: Box<[u8]>,
}

/// Up to eight tracks: rotations first, then translations and scales.
#[derive(Clone, Debug)]
struct Batch {
    first_control: u32,
    count: u8,
    rotations: u8,
    spacing: Spacing,
}

/// In bytes of the stream.
#[derive(Clone, Copy, Debug)]
struct Segment {
    start: u32,
    row_length: u32,
}

/// Reads the residuals of two keys in one segment, for a batch's X, Y or Z at a time.
struct Rows<'a> {
    widths: &'a [u8],
    rows: [&'a [u8]; 2],
    /// Where the next residual is in either row.
    bit: usize,
}

impl Rows<'_> {
    /// The lanes past `count` are 0.
    #[inline(always)]
    fn next<S: Simd>(&mut self, simd: S, count: usize) -> [f32x8<S>; 2] {
        /// Multiplying by it leaves in each byte the sum of that byte and those below it.
        const RUNNING_SUM: u32 = 0x0101_0101;
        let widths = u64::from_le_bytes(*chunk(self.widths, 0)) & (u64::MAX >> (64 - 8 * count));
        self.widths = &self.widths[count..];
        // Four residuals lie within 16 bytes, so each half of the lanes is one load, shuffled and shifted into place.
        let [(low_byte, low_starts), (high_byte, high_starts)] = each!(half in [0, 1] => {
            let (widths, bit) = ((widths >> (32 * half)) as u32, self.bit);
            self.bit += (widths.wrapping_mul(RUNNING_SUM) >> 24) as usize;
            (bit / 8, u64::from((widths << 8 | (bit % 8) as u32).wrapping_mul(RUNNING_SUM)))
        });
        let starts = spread_bytes(simd, low_starts | high_starts << 32);
        let first_bytes: u8x32<S> = (((starts >> 3) & 0x1f1f_1f1f) + 0x0302_0100).bitcast();
        let masks = (u32x8::splat(simd, 1) << (spread_bytes(simd, widths) >> 24)) - 1;
        each!(side in [0, 1] => {
            let [low, high] = each!(half in [0, 1] => {
                u8x16::load_array(simd, *chunk(self.rows[side], [low_byte, high_byte][half]))
            });
            let words: u32x8<S> = low.combine(high).swizzle_dyn_within_blocks(first_bytes).bitcast();
            let residuals: i32x8<S> = (((words >> (starts & 7)) & masks) - (masks >> 1)).bitcast();
            residuals.to_float()
        })
    }
}

#[inline(always)]
fn chunk<T, const N: usize>(items: &[T], at: usize) -> &[T; N] {
    items[at..at + N].try_into().expect("the slice has that length")
}

/// Each of eight bytes, from the lowest, four times over in a lane of its own.
#[inline(always)]
fn spread_bytes<S: Simd>(simd: S, bytes: u64) -> u32x8<S> {
    let all: u8x32<S> = u64x4::splat(simd, bytes).bitcast();
    all.swizzle_dyn_within_blocks(u8x32::from_fn(simd, |at| (at / 4) as u8)).bitcast()
}

impl SmallTracks {
    /// The last segment also has the clip's last key.
    #[inline(always)]
    fn segment_of(&self, key: usize) -> usize {
        (key / SEGMENT_KEYS).min(self.segments.len() - 1)
    }

    /// For a key, and for the row after it.
    #[inline(always)]
    fn rows(&self, key: usize) -> Rows<'_> {
        let index = self.segment_of(key);
        let Segment { start, row_length } = self.segments[index];
        let widths = &self.stream[start as usize..];
        let both = &widths[3 * self.targets.len() + (key - index * SEGMENT_KEYS) * row_length as usize..];
        let second = &both[row_length as usize..];
        Rows { widths, rows: [&both[..second.len()], second], bit: 0 }
    }

    #[inline(always)]
    pub fn write<S: Simd>(&self, simd: S, time_s: f32, locals: &mut [Transform]) {
        let Cursor { key, share } = self.clock.cursor(time_s);
        let (mut rows, along) = (self.rows(key), Share::new(f32x8::splat(simd, share)));
        let mut next_segment = (self.segment_of(key + 1) != self.segment_of(key)).then(|| self.rows(key + 1));
        let (mut targets, mut scales) = (&*self.targets, &*self.scales);
        for &Batch { first_control, count, rotations, spacing } in &self.batches {
            let (count, span) = (usize::from(count).clamp(1, LANES), spacing.span_of(key));
            let rotations = usize::from(rotations).min(count);
            let weights = each!(side in [0, 1] => spacing.weights(span, key + side));
            let (own, all) = (&targets[..count], &self.controls[first_control as usize..]);
            let controls = &all[8 * rotations + 3 * span * count..][..11 * count + LANES];
            let step = f32x8::load_array(simd, *chunk(scales, 0));
            let unit = match rotations == count {
                true => f32x8::splat(simd, ROTATION_UNIT),
                false => f32x8::load_array(simd, *chunk(scales, count)),
            };
            let [x, y, z] = each!(axis in [0, 1, 2] => {
                let [a, b, c, d] = each!(point in [0, 1, 2, 3] => floats(simd, &controls[(3 * point + axis) * count..]));
                let mut residuals = rows.next(simd, count);
                if let Some(next_segment) = &mut next_segment {
                    residuals[1] = next_segment.next(simd, count)[0];
                }
                each!(side in [0, 1] => {
                    let own = weights[side];
                    let predicted = a.mul_add(own[0], b * own[1]) + c.mul_add(own[2], d * own[3]);
                    residuals[side].mul_add(step, predicted * unit)
                })
            });
            if rotations > 0 {
                let [from, to] = each!(side in [0, 1] => Quats::unproject([x[side], y[side], z[side]]));
                let heads = Quats::load(simd, all, rotations);
                let tails = Quats::load(simd, &all[4 * rotations..], rotations);
                let turned = heads.times(from.slerp_roughly(to, &along, rotations)).times(tails);
                turned.normalized(QUANTUM * QUANTUM).set_rotations(&own[..rotations], locals);
            }
            (targets, scales) = (&targets[count..], &scales[count..]);
            if rotations < count {
                let [x, y, z] = each!(axis in [0, 1, 2] => {
                    let [from, to] = [x, y, z][axis];
                    (to - from).mul_add(share, from).to_array()
                });
                scales = &scales[count..];
                for lane in rotations..count {
                    let local = &mut locals[own[lane] as usize / 3];
                    let vector = if own[lane].is_multiple_of(3) { &mut local.translation } else { &mut local.scale };
                    *vector = Vec3::new(x[lane], y[lane], z[lane]) + Vec3::from_slice(scales);
                    scales = &scales[3..];
                }
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.clock.bytes()
            + size_of_val(&*self.batches)
            + size_of_val(&*self.targets)
            + size_of_val(&*self.scales)
            + size_of_val(&*self.controls)
            + size_of_val(&*self.segments)
            + size_of_val(&*self.stream)
    }
}
