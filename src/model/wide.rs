//! Eight rotations at a time, one in each SIMD lane.
//!
//! Everything here is inlined into a caller that `fearless_simd::dispatch!` has compiled for the processor at hand.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i16x8, i32x4, i32x8};
use glam::Quat;

pub(crate) const LANES: usize = 8;
/// What 1 is stored as in a quantized rotation.
pub(super) const QUANTUM: f32 = 32_767.0;

/// The X, Y, Z and W of each lane.
#[derive(Clone, Copy)]
pub(crate) struct Quats<S: Simd>([f32x8<S>; 4]);

#[inline(always)]
fn transpose<S: Simd, V: SimdBase<S>>([a, b, c, d]: [V; 4]) -> [V; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((x, y), (z, w)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [x, y, z, w]
}

/// Builds an array with no closure, which would not inherit the caller's instruction set unless it were inlined.
macro_rules! each {
    ($index:ident in [$($value:literal),*] => $item:expr) => {
        [$({ let $index: usize = $value; $item }),*]
    };
}

pub(super) use each;

impl<S: Simd> Quats<S> {
    #[inline(always)]
    pub fn gather(simd: S, lane: impl Fn(usize) -> Quat) -> Self {
        let low = transpose(each!(at in [0, 1, 2, 3] => f32x4::load_array(simd, lane(at).to_array())));
        let high = transpose(each!(at in [4, 5, 6, 7] => f32x4::load_array(simd, lane(at).to_array())));
        Self(each!(at in [0, 1, 2, 3] => low[at].combine(high[at])))
    }

    /// Two quantized rotations for each lane, stored one after the other.
    #[inline(always)]
    pub fn gather_pairs<'a>(simd: S, lane: impl Fn(usize) -> &'a [i16]) -> [Self; 2] {
        // Two components travel through the transposition as one word.
        let low: [i32x4<S>; 4] = transpose(each!(at in [0, 1, 2, 3] => i16x8::from_slice(simd, lane(at)).bitcast()));
        let high: [i32x4<S>; 4] = transpose(each!(at in [4, 5, 6, 7] => i16x8::from_slice(simd, lane(at)).bitcast()));
        let words: [i32x8<S>; 4] = each!(at in [0, 1, 2, 3] => low[at].combine(high[at]));
        each!(key in [0, 1] => Self(each!(at in [0, 1, 2, 3] => {
            let word = words[2 * key + at / 2];
            let is_low_half = at.is_multiple_of(2) == cfg!(target_endian = "little");
            (if is_low_half { word << 16 } else { word } >> 16).to_float::<f32x8<S>>() * (1.0 / QUANTUM)
        })))
    }

    #[inline(always)]
    pub fn scatter(self) -> [Quat; LANES] {
        let halves = each!(at in [0, 1, 2, 3] => self.0[at].split());
        let rows = [
            transpose(each!(at in [0, 1, 2, 3] => halves[at].0)),
            transpose(each!(at in [0, 1, 2, 3] => halves[at].1)),
        ];
        each!(at in [0, 1, 2, 3, 4, 5, 6, 7] => Quat::from_array(rows[at / 4][at % 4].to_array()))
    }

    #[inline(always)]
    fn dot(self, other: Self) -> f32x8<S> {
        let ([x, y, z, w], b) = (self.0, other.0);
        x.mul_add(b[0], y * b[1]) + z.mul_add(b[2], w * b[3])
    }

    /// Along the shorter arc, with `t` from 0 to 1. It is exact at both ends, and between equal rotations.
    #[inline(always)]
    pub fn slerp(self, other: Self, t: f32x8<S>) -> Self {
        let (dot, [a, b]) = (self.dot(other), [self.0, other.0]);
        let [own, theirs] = slerp_weights(dot.abs(), t);
        let mixed = self.combined(own, other, theirs.copysign(dot)).0;
        let equal = a[0].simd_eq(b[0]) & a[1].simd_eq(b[1]) & a[2].simd_eq(b[2]) & a[3].simd_eq(b[3]);
        let (stays, arrives) = (equal | t.simd_eq(0.0), t.simd_eq(1.0));
        Self(each!(at in [0, 1, 2, 3] => stays.select(a[at], arrives.select(b[at], mixed[at]))))
    }

    /// For rotations whose signs are known to agree, which rounding then cannot turn the other way round.
    #[inline(always)]
    pub fn slerp_aligned(self, other: Self, t: f32x8<S>) -> Self {
        let [own, theirs] = slerp_weights(self.dot(other).max(0.0), t);
        self.combined(own, other, theirs)
    }

    /// The sum is so near unit length that one step of Newton's method normalises it.
    #[inline(always)]
    fn combined(self, own: f32x8<S>, other: Self, theirs: f32x8<S>) -> Self {
        let sum = Self(each!(at in [0, 1, 2, 3] => self.0[at].mul_add(own, other.0[at] * theirs)));
        let scale = sum.dot(sum).mul_add(-0.5, 1.5);
        Self(each!(at in [0, 1, 2, 3] => sum.0[at] * scale))
    }

    /// The rotation matrices, by column, then row, then lane.
    #[inline(always)]
    pub fn to_columns(self) -> [[[f32; LANES]; 3]; 3] {
        let [x, y, z, w] = self.0;
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xx, yy, zz, wx, wy, wz) = (x * x2, y * y2, z * z2, w * x2, w * y2, w * z2);
        let columns = [
            [-(yy + zz) + 1.0, x.mul_add(y2, wz), x.mul_sub(z2, wy)],
            [x.mul_sub(y2, wz), -(xx + zz) + 1.0, y.mul_add(z2, wx)],
            [x.mul_add(z2, wy), y.mul_sub(z2, wx), -(xx + yy) + 1.0],
        ];
        each!(column in [0, 1, 2] => each!(row in [0, 1, 2] => columns[column][row].to_array()))
    }
}

/// True slerp with no trigonometry, by a short series that is good to 5e-6 rad for turns of up to 90 degrees. A wider
/// arc is halved at its midpoint, which is the sum of its ends over twice the cosine of the half.
#[inline(always)]
fn slerp_weights<S: Simd>(dot: f32x8<S>, t: f32x8<S>) -> [f32x8<S>; 2] {
    if dot.simd_ge(std::f32::consts::FRAC_1_SQRT_2).all_true() {
        return [sine_ratio(-t + 1.0, dot), sine_ratio(t, dot)];
    }
    let half_cosine = dot.mul_add(0.5, 0.5).sqrt();
    let along = t.min(-t + 1.0) * 2.0;
    let far = sine_ratio(along, half_cosine) / (half_cosine + half_cosine);
    let near = sine_ratio(-along + 1.0, half_cosine) + far;
    let in_first_half = t.simd_le(0.5);
    [in_first_half.select(near, far), in_first_half.select(far, near)]
}

/// `sin(t * angle) / sin(angle)`, as a power series in the angle's cosine less 1.
#[inline(always)]
fn sine_ratio<S: Simd>(t: f32x8<S>, cosine: f32x8<S>) -> f32x8<S> {
    let squared = t * t;
    let [a, b, c, d] = each!(term in [1, 2, 3, 4] => {
        let i = term as f32;
        squared.mul_add(1.0 / (i * (2.0 * i + 1.0)), -i / (2.0 * i + 1.0))
    });
    // The coefficients do not wait for the cosine, and the terms are summed in pairs, which keeps the chain short.
    let (first, second, third) = (t * a, t * a * b, t * a * b * c);
    let (x, x_squared) = (cosine - 1.0, (cosine - 1.0) * (cosine - 1.0));
    (third * d).mul_add(x_squared, third.mul_add(x, second)).mul_add(x_squared, first.mul_add(x, t))
}
