//! Makes an image's mip levels as its rows come in, holding only a band of each.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use crate::model::linear_from_srgb;

/// About how much of a level is handed on at a time.
pub(super) const BAND_BYTES: usize = 1 << 20;
const LINEAR_STEPS: u32 = 8191;

static LINEAR_FROM_SRGB: LazyLock<[u32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let linear = linear_from_srgb(byte as f32 / 255.0);
        (linear * LINEAR_STEPS as f32).round() as u32
    })
});

static SRGB_FROM_LINEAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let midpoints_twice: Vec<u32> = LINEAR_FROM_SRGB.array_windows().map(|[a, b]| a + b).collect();
    (0..=LINEAR_STEPS).map(|linear| midpoints_twice.partition_point(|&sum| sum < 2 * linear) as u8).collect()
});

/// What an image's bytes mean. One image can serve as both.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Encoding {
    Srgb,
    Linear,
}

/// Whole rows of one mip level.
pub(super) struct Band {
    pub level: u32,
    /// In pixels.
    pub top: u32,
    pub bytes: Vec<u8>,
}

pub(super) fn level_size(size: [u32; 2], level: u32) -> [u32; 2] {
    size.map(|side| (side >> level).max(1))
}

pub(super) fn level_count([width, height]: [u32; 2]) -> u32 {
    width.max(height).ilog2() + 1
}

/// Passes an image's rows down its mip levels, halving them at each.
pub(super) struct Cascade {
    size: [u32; 2],
    encoding: Encoding,
    /// The rows of each level that have not been handed on.
    filling: Vec<Band>,
}

impl Cascade {
    pub fn new(size: [u32; 2], encoding: Encoding) -> Self {
        let filling = (0..level_count(size)).map(|level| Band { level, top: 0, bytes: Vec::new() }).collect();
        Self { size, encoding, filling }
    }

    /// Takes the next rows of a level, and hands on each band that they complete there or in a smaller level.
    pub fn push(
        &mut self,
        level: u32,
        mut rows: &[u8],
        take: &mut impl FnMut(Band) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let [width, height] = level_size(self.size, level).map(|side| side as usize);
        while !rows.is_empty() {
            let Band { top, bytes, .. } = &mut self.filling[level as usize];
            // An even number, so that no pair of rows is parted.
            let band_rows = (BAND_BYTES / (4 * width)).max(1).next_multiple_of(2).min(height - *top as usize);
            let lacking = 4 * width * band_rows - bytes.len();
            bytes.reserve_exact(lacking);
            let (now, later) = rows.split_at(lacking.min(rows.len()));
            bytes.extend_from_slice(now);
            rows = later;
            if now.len() < lacking || band_rows == 0 {
                break;
            }
            let band = Band { level, top: *top, bytes: std::mem::take(bytes) };
            *top += band_rows as u32;
            if width.max(height) > 1 {
                self.push(level + 1, &halve(&band.bytes, [width, height], self.encoding), take)?;
            }
            take(band)?;
        }
        ControlFlow::Continue(())
    }
}

/// Some rows of a level of this size, at half of it. An odd last row or column is left out, unless it is the only one.
fn halve(rows: &[u8], [width, height]: [usize; 2], encoding: Encoding) -> Vec<u8> {
    let (linear, srgb) = (&*LINEAR_FROM_SRGB, &SRGB_FROM_LINEAR[..=LINEAR_STEPS as usize]);
    let mean = |[a, b]: [[u8; 4]; 2], [c, d]: [[u8; 4]; 2]| {
        let of_bytes =
            |at: usize| ((u16::from(a[at]) + u16::from(b[at]) + u16::from(c[at]) + u16::from(d[at]) + 2) / 4) as u8;
        // Averaging sRGB bytes, and not light, would darken fine detail with distance.
        let of_light = |at: usize| {
            let sum = linear[a[at] as usize] + linear[b[at] as usize] + linear[c[at] as usize] + linear[d[at] as usize];
            srgb[((sum + 2) / 4).min(LINEAR_STEPS) as usize]
        };
        match encoding {
            Encoding::Srgb => [of_light(0), of_light(1), of_light(2), of_bytes(3)],
            Encoding::Linear => [of_bytes(0), of_bytes(1), of_bytes(2), of_bytes(3)],
        }
    };
    let mut halved: Vec<[u8; 4]> = Vec::with_capacity(rows.len() / 16 + 1);
    for pair in rows.as_chunks::<4>().0.chunks_exact(width * height.min(2)) {
        let (upper, lower) = (&pair[..width], &pair[pair.len() - width..]);
        if width == 1 {
            halved.push(mean([upper[0]; 2], [lower[0]; 2]));
        }
        halved.extend(upper.as_chunks().0.iter().zip(lower.as_chunks().0).map(|(&upper, &lower)| mean(upper, lower)));
    }
    halved.into_flattened()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each level whole, from rows that come `chunk` at a time.
    fn levels(size: [u32; 2], rgba: &[u8], chunk: usize, encoding: Encoding) -> Vec<Vec<u8>> {
        let (mut cascade, mut levels) = (Cascade::new(size, encoding), vec![Vec::new(); level_count(size) as usize]);
        for rows in rgba.chunks(4 * size[0] as usize * chunk) {
            _ = cascade.push(0, rows, &mut |band| {
                let level = &mut levels[band.level as usize];
                assert_eq!(level.len(), (4 * level_size(size, band.level)[0] * band.top) as usize);
                level.extend(band.bytes);
                ControlFlow::Continue(())
            });
        }
        levels
    }

    #[test]
    fn mipmaps_average_in_linear_light_and_keep_flat_colours() {
        let stripes = [0, 0, 0, 0, 255, 255, 255, 255];
        assert_eq!(levels([2, 1], &stripes, 1, Encoding::Srgb)[1], [188, 188, 188, 128]);
        assert_eq!(levels([1, 2], &stripes, 1, Encoding::Linear)[1], [128; 4]);
        for byte in 0..=255 {
            assert_eq!(levels([5, 3], &[byte; 60], 1, Encoding::Srgb)[1..], [vec![byte; 8], vec![byte; 4]]);
        }
    }

    #[test]
    fn bands_add_up_to_whole_levels_however_the_rows_come() {
        let size = [3001, 177];
        let rgba: Vec<u8> =
            (0..4 * size[0] * size[1]).map(|at: u32| (at.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
        let mut wanted = vec![rgba.clone()];
        for level in 0..level_count(size) - 1 {
            let whole = level_size(size, level).map(|side| side as usize);
            wanted.push(halve(&wanted[level as usize], whole, Encoding::Linear));
        }
        assert_eq!(wanted.last().unwrap().len(), 4);
        assert!([1, 50, 177].iter().all(|&chunk| levels(size, &rgba, chunk, Encoding::Linear) == wanted));
    }
}
