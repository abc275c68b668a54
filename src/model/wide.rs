//! Eight rotations at a time, one in each SIMD lane.
//!
//! Everything here is inlined into a caller that `fearless_simd::dispatch!` has compiled for the processor at hand.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i16x8, i32x4, i32x8};
use glam::Quat;

use super::Transform;

pub(crate) const LANES: usize = 8;
/// What 1 is stored as in a quantized rotation.
pub(super) const QUANTUM: f32 = 32_767.0;

pub(super) fn rounded(rotation: Quat) -> [i16; 4] {
    rotation.to_array().map(|component| (component * QUANTUM).round() as i16)
}

/// The X, Y, Z and W of each lane.
#[derive(Clone, Copy)]
pub(crate) struct Quats<S: Simd>(pub(super) [f32x8<S>; 4]);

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

/// The first eight numbers.
#[inline(always)]
pub(super) fn floats<S: Simd>(simd: S, numbers: &[i16]) -> f32x8<S> {
    let numbers = &numbers[..LANES];
    i32x8::load_array(simd, each!(lane in [0, 1, 2, 3, 4, 5, 6, 7] => numbers[lane].into())).to_float()
}

/// 0 in the first `count` lanes and 1 in the rest. As their least cosine, it keeps those from causing slerp's slower path.
#[inline(always)]
fn spare_lanes<S: Simd>(simd: S, count: usize) -> f32x8<S> {
    static ZEROS_THEN_ONES: [[f32; LANES]; 2] = [[0.0; LANES], [1.0; LANES]];
    f32x8::from_slice(simd, &ZEROS_THEN_ONES.as_flattened()[LANES - count.min(LANES)..][..LANES])
}

impl<S: Simd> Quats<S> {
    #[inline(always)]
    pub fn gather(simd: S, lane: impl Fn(usize) -> Quat) -> Self {
        let low = transpose(each!(at in [0, 1, 2, 3] => f32x4::load_array(simd, lane(at).to_array())));
        let high = transpose(each!(at in [4, 5, 6, 7] => f32x4::load_array(simd, lane(at).to_array())));
        Self(each!(at in [0, 1, 2, 3] => low[at].combine(high[at])))
    }

    /// From whole numbers that lie by component, `stride` apart. The lanes past that hold whatever follows.
    #[inline(always)]
    pub(super) fn load(simd: S, numbers: &[i16], stride: usize) -> Self {
        let numbers = &numbers[..3 * stride + LANES];
        Self(each!(at in [0, 1, 2, 3] => floats(simd, &numbers[at * stride..])))
    }

    /// Two rotations of whole numbers for each lane, stored one after the other.
    #[inline(always)]
    pub(super) fn gather_pairs<'a>(simd: S, lane: impl Fn(usize) -> &'a [i16]) -> [Self; 2] {
        // Two components travel through the transposition as one word.
        let low: [i32x4<S>; 4] = transpose(each!(at in [0, 1, 2, 3] => i16x8::from_slice(simd, lane(at)).bitcast()));
        let high: [i32x4<S>; 4] = transpose(each!(at in [4, 5, 6, 7] => i16x8::from_slice(simd, lane(at)).bitcast()));
        let words: [i32x8<S>; 4] = each!(at in [0, 1, 2, 3] => low[at].combine(high[at]));
        each!(key in [0, 1] => Self(each!(at in [0, 1, 2, 3] => {
            let word = words[2 * key + at / 2];
            let is_low_half = at.is_multiple_of(2) == cfg!(target_endian = "little");
            (if is_low_half { word << 16 } else { word } >> 16).to_float::<f32x8<S>>()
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

    /// Gives the first lanes to these nodes.
    #[inline(always)]
    pub(super) fn set_rotations(self, nodes: &[u32], locals: &mut [Transform]) {
        let rotations = self.scatter();
        each!(lane in [0, 1, 2, 3, 4, 5, 6, 7] => if let Some(&node) = nodes.get(lane) {
            locals[node as usize].rotation = rotations[lane];
        });
    }

    /// From their stereographic projections, `xyz / (1 + w)`.
    #[inline(always)]
    pub(super) fn unproject([x, y, z]: [f32x8<S>; 3]) -> Self {
        let scale = f32x8::splat(x.simd, 2.0) / (x.mul_add(x, y * y) + z.mul_add(z, 1.0));
        Self([x * scale, y * scale, z * scale, scale - 1.0])
    }

    /// The rotations that turn by `other` first.
    #[inline(always)]
    pub(super) fn times(self, other: Self) -> Self {
        let ([ax, ay, az, aw], [bx, by, bz, bw]) = (self.0, other.0);
        Self([
            aw.mul_add(bx, ax * bw) + ay.mul_sub(bz, az * by),
            aw.mul_add(by, ay * bw) + az.mul_sub(bx, ax * bz),
            aw.mul_add(bz, az * bw) + ax.mul_sub(by, ay * bx),
            aw.mul_sub(bw, ax * bx) - ay.mul_add(by, az * bz),
        ])
    }

    #[inline(always)]
    fn dot(self, other: Self) -> f32x8<S> {
        let ([x, y, z, w], b) = (self.0, other.0);
        x.mul_add(b[0], y * b[1]) + z.mul_add(b[2], w * b[3])
    }

    /// Along the shorter arc. It is exact at both ends, and between equal rotations.
    #[inline(always)]
    pub fn slerp(self, other: Self, share: &Share<S>) -> Self {
        let (dot, [a, b]) = (self.dot(other), [self.0, other.0]);
        let [own, theirs] = share.weights(dot.abs());
        let equal = a[0].simd_eq(b[0]) & a[1].simd_eq(b[1]) & a[2].simd_eq(b[2]) & a[3].simd_eq(b[3]);
        let (arrives, zero) = (equal | share.t.simd_eq(1.0), f32x8::splat(dot.simd, 0.0));
        let mixed = self.combined(arrives.select(zero, own), other, arrives.select(zero + 1.0, theirs.copysign(dot)));
        // For turns of up to 63 degrees, the series leaves it of unit length to the last bit or two.
        if dot.abs().simd_ge(0.85).all_true() {
            return mixed;
        }
        let (is_exact, unit) = (arrives | share.t.simd_eq(0.0), mixed.normalized(1.0));
        Self(each!(at in [0, 1, 2, 3] => is_exact.select(mixed.0[at], unit.0[at])))
    }

    /// The same with neither promise, for the first `count` lanes.
    #[inline(always)]
    pub(super) fn slerp_roughly(self, other: Self, share: &Share<S>, count: usize) -> Self {
        let dot = self.dot(other);
        let [own, theirs] = share.weights(dot.abs().max(spare_lanes(dot.simd, count)));
        self.combined(own, other, theirs.copysign(dot))
    }

    /// For keys of about `length`, whose signs are known to agree: rounding then cannot turn them the other way round.
    /// Only the first `count` lanes mean anything.
    #[inline(always)]
    pub(super) fn slerp_keys(self, other: Self, share: &Share<S>, length: f32, count: usize) -> Self {
        let [own, theirs] = share.weights((self.dot(other) * length.powi(-2)).max(spare_lanes(share.t.simd, count)));
        self.combined(own, other, theirs).normalized(length)
    }

    #[inline(always)]
    fn combined(self, own: f32x8<S>, other: Self, theirs: f32x8<S>) -> Self {
        Self(each!(at in [0, 1, 2, 3] => self.0[at].mul_add(own, other.0[at] * theirs)))
    }

    /// For rotations so near `length` that one step of Newton's method is enough.
    #[inline(always)]
    pub(super) fn normalized(self, length: f32) -> Self {
        let scale = self.dot(self).mul_add(-0.5 / (length * length * length), 1.5 / length);
        Self(each!(at in [0, 1, 2, 3] => self.0[at] * scale))
    }

    /// The rotation matrices, by column, then row, then lane.
    #[inline(always)]
    pub(super) fn to_columns(self) -> [[[f32; LANES]; 3]; 3] {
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

/// How far each lane is along its arc, from 0 to 1, with all that slerp can work out before it knows the arc.
///
/// This is true slerp with no trigonometry, by a short series that is good to 5e-6 rad for turns of up to 90 degrees. A
/// wider arc is halved at its midpoint, which is the sum of its ends over twice the cosine of the half.
pub(crate) struct Share<S: Simd> {
    t: f32x8<S>,
    of_ends: [SineRatio<S>; 2],
}

impl<S: Simd> Share<S> {
    #[inline(always)]
    pub fn new(t: f32x8<S>) -> Self {
        Self { t, of_ends: [SineRatio::new(-t + 1.0), SineRatio::new(t)] }
    }

    #[inline(always)]
    fn weights(&self, dot: f32x8<S>) -> [f32x8<S>; 2] {
        if dot.simd_ge(std::f32::consts::FRAC_1_SQRT_2).all_true() {
            return [self.of_ends[0].at(dot), self.of_ends[1].at(dot)];
        }
        let half_cosine = dot.mul_add(0.5, 0.5).sqrt();
        let along = self.t.min(-self.t + 1.0) * 2.0;
        let far = SineRatio::new(along).at(half_cosine) / (half_cosine + half_cosine);
        let near = SineRatio::new(-along + 1.0).at(half_cosine) + far;
        let in_first_half = self.t.simd_le(0.5);
        [in_first_half.select(near, far), in_first_half.select(far, near)]
    }
}

/// `sin(t * angle) / sin(angle)`, as the coefficients of a power series in the angle's cosine less 1.
struct SineRatio<S: Simd>([f32x8<S>; 5]);

impl<S: Simd> SineRatio<S> {
    #[inline(always)]
    fn new(t: f32x8<S>) -> Self {
        let [a, b, c, d] = each!(term in [1, 2, 3, 4] => {
            let i = term as f32;
            (t * t).mul_add(1.0 / (i * (2.0 * i + 1.0)), -i / (2.0 * i + 1.0))
        });
        Self([t, t * a, t * a * b, t * a * (b * c), t * a * (b * c) * d])
    }

    /// The terms are summed in pairs, which keeps the chain of instructions short.
    #[inline(always)]
    fn at(&self, cosine: f32x8<S>) -> f32x8<S> {
        let ([a, b, c, d, e], x) = (self.0, cosine - 1.0);
        e.mul_add(x * x, d.mul_add(x, c)).mul_add(x * x, b.mul_add(x, a))
    }
}
