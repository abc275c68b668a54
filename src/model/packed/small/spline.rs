//! Uniform cubic B-splines over a track's keys.

use glam::{DVec3, Vec3};

const WIDEST_SPAN: usize = 64;
/// Ties each control point to the line through its neighbours, just enough to settle those that few keys bear on.
const STIFFNESS: f64 = 1e-5;

/// The weights of a span's four control points, at each 64th of it.
static WEIGHTS: [[f32; 4]; WIDEST_SPAN + 1] = {
    let (mut table, mut at) = ([[0.0; 4]; WIDEST_SPAN + 1], 0);
    while at <= WIDEST_SPAN {
        let (t, s) = (at as f32 / WIDEST_SPAN as f32, 1.0 - at as f32 / WIDEST_SPAN as f32);
        table[at] = [
            s * s * s / 6.0,
            2.0 / 3.0 - t * t * (1.0 - t / 2.0),
            2.0 / 3.0 - s * s * (1.0 - s / 2.0),
            t * t * t / 6.0,
        ];
        at += 1;
    }
    table
};

/// There are two to this power keys from one control point to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spacing(u8);

impl Spacing {
    pub const ALL: [Self; 6] = [Self(1), Self(2), Self(3), Self(4), Self(5), Self(6)];

    /// The first of the four control points that shape the gap after a key.
    #[inline(always)]
    pub fn span_of(self, key: usize) -> usize {
        key >> self.0
    }

    /// For a key in the span, or at either of its ends.
    #[inline(always)]
    pub fn weights(self, span: usize, key: usize) -> &'static [f32; 4] {
        &WEIGHTS[(key - (span << self.0)) << (WIDEST_SPAN.ilog2() - u32::from(self.0))]
    }

    /// For each of so many keys, its span and its weights.
    pub fn bases(self, keys: usize) -> impl Iterator<Item = (usize, &'static [f32; 4])> {
        (0..keys).map(move |key| {
            let span = self.span_of(key.min(keys - 2));
            (span, self.weights(span, key))
        })
    }

    /// The control points that pass nearest to at least two values, by least squares.
    pub fn fit(self, values: &[Vec3]) -> Vec<Vec3> {
        let count = self.span_of(values.len() - 2) + 4;
        // The normal equations are symmetric and banded, so each row holds its diagonal and the three entries after it.
        let (mut bands, mut sums) = (vec![[0.0f64; 4]; count], vec![DVec3::ZERO; count]);
        let mut add_equation = |first: usize, weights: &[f64], value: DVec3| {
            for (row, &weight) in weights.iter().enumerate() {
                sums[first + row] += weight * value;
                bands[first + row].iter_mut().zip(&weights[row..]).for_each(|(entry, other)| *entry += weight * other);
            }
        };
        for ((span, weights), value) in self.bases(values.len()).zip(values) {
            add_equation(span, &weights.map(f64::from), value.as_dvec3());
        }
        (0..count - 2).for_each(|first| add_equation(first, &[STIFFNESS, -2.0 * STIFFNESS, STIFFNESS], DVec3::ZERO));

        for row in 0..count {
            let (band, sum) = (bands[row], sums[row]);
            for below in 1..4.min(count - row) {
                let factor = band[below] / band[0];
                bands[row + below].iter_mut().zip(&band[below..]).for_each(|(entry, above)| *entry -= factor * above);
                sums[row + below] -= factor * sum;
            }
        }
        for row in (0..count).rev() {
            let known: DVec3 = (1..4.min(count - row)).map(|after| bands[row][after] * sums[row + after]).sum();
            sums[row] = (sums[row] - known) / bands[row][0];
        }
        sums.into_iter().map(DVec3::as_vec3).collect()
    }
}
