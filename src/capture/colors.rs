//! Chooses the 255 colours of a GIF. All frames share them and nothing is dithered, so what stands still does not flicker.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU8, Ordering};

use glam::Vec3;
use image::RgbaImage;

/// The index that stands for no colour. The colours follow it.
pub(super) const CLEAR: u8 = 0;
/// About how much the eye minds an error in red, green and blue.
const SIGHT: Vec3 = Vec3::new(3.0, 4.0, 2.0);

/// A GIF has no partial transparency.
fn is_clear([.., alpha]: [u8; 4]) -> bool {
    alpha < 128
}

/// How often each colour occurs.
#[derive(Default)]
pub(super) struct Histogram(HashMap<[u8; 3], u64>);

/// A colour scaled by [`SIGHT`], and how much it counts.
type Sample = (Vec3, f32);

impl Histogram {
    pub fn add(&mut self, frame: &RgbaImage) {
        for run in frame.as_chunks::<4>().0.chunk_by(|a, b| a == b).filter(|run| !is_clear(run[0])) {
            let [r, g, b, _] = run[0];
            *self.0.entry([r, g, b]).or_default() += run.len() as u64;
        }
    }

    /// Splits the group of colours that its mean serves worst, until there are enough. The background stays exact.
    pub fn colors(self, background: Option<[u8; 3]>) -> Colors {
        let mut counts: Vec<([u8; 3], u64)> = self.0.into_iter().filter(|&(rgb, _)| Some(rgb) != background).collect();
        counts.sort_unstable();
        // The root leaves room for small details beside large flat areas.
        let mut samples: Vec<Sample> =
            counts.into_iter().map(|(rgb, count)| (seen(rgb), (count as f32).sqrt())).collect();
        let mut groups = Vec::from_iter((!samples.is_empty()).then(|| Group::new(&mut samples)));
        while groups.len() + usize::from(background.is_some()) < 255 {
            let splittable = (0..groups.len()).filter(|&at| groups[at].samples.len() > 1);
            let Some(worst) = splittable.max_by(|&a, &b| groups[a].error().total_cmp(&groups[b].error())) else {
                break;
            };
            let halves = groups.swap_remove(worst).split();
            groups.extend(halves);
        }
        let means = groups.iter().map(|group| (group.mean / SIGHT).round().to_array().map(|it| it as u8));
        let rgb: Vec<[u8; 3]> = background.into_iter().chain(means).collect();
        let nearest = std::iter::repeat_with(AtomicU8::default).take(1 << 21).collect();
        Colors { seen: rgb.iter().copied().map(seen).collect(), rgb, background, nearest }
    }
}

fn seen(rgb: [u8; 3]) -> Vec3 {
    Vec3::from(rgb.map(f32::from)) * SIGHT
}

struct Group<'a> {
    /// At least one.
    samples: &'a mut [Sample],
    mean: Vec3,
    /// The weighted squares of the distances from the mean, along each axis.
    spread: Vec3,
}

impl<'a> Group<'a> {
    fn new(samples: &'a mut [Sample]) -> Self {
        let total: f32 = samples.iter().map(|(_, weight)| weight).sum();
        let mean = samples.iter().map(|&(color, weight)| color * weight).sum::<Vec3>() / total;
        let spread = samples.iter().map(|&(color, weight)| (color - mean) * (color - mean) * weight).sum();
        Self { samples, mean, spread }
    }

    fn error(&self) -> f32 {
        self.spread.element_sum()
    }

    /// At the mean, across the widest axis. It needs two samples.
    fn split(self) -> [Self; 2] {
        let (axis, mut below) = (self.spread.max_position(), 0);
        for at in 0..self.samples.len() {
            if self.samples[at].0[axis] < self.mean[axis] {
                self.samples.swap(at, below);
                below += 1;
            }
        }
        let halves = self.samples.split_at_mut(below.clamp(1, self.samples.len() - 1));
        <[_; 2]>::from(halves).map(Self::new)
    }
}

pub(super) struct Colors {
    /// The background comes first, if there is one.
    rgb: Vec<[u8; 3]>,
    seen: Vec<Vec3>,
    background: Option<[u8; 3]>,
    /// The index for each colour of 7 bits a channel, or [`CLEAR`] until it is first asked for.
    nearest: Vec<AtomicU8>,
}

impl Colors {
    pub fn is_transparent(&self) -> bool {
        self.background.is_none()
    }

    /// RGB for each index.
    pub fn table(&self) -> Vec<u8> {
        [&[self.background.unwrap_or_default()], &self.rgb[..]].concat().into_flattened()
    }

    pub fn index(&self, pixel @ [r, g, b, _]: [u8; 4]) -> u8 {
        match self.background {
            Some(background) if background == [r, g, b] => return 1,
            None if is_clear(pixel) => return CLEAR,
            _ => {}
        }
        let known = &self.nearest[usize::from(r >> 1) << 14 | usize::from(g >> 1) << 7 | usize::from(b >> 1)];
        if known.load(Ordering::Relaxed) == CLEAR {
            // The same for all colours that share the entry, and exact for black and white.
            let color = seen([r, g, b].map(|channel| channel & !1 | channel >> 7));
            let distances = self.seen.iter().map(|other| other.distance_squared(color).to_bits());
            known.store(distances.zip(1..=255).min().map_or(CLEAR, |(_, index)| index), Ordering::Relaxed);
        }
        known.load(Ordering::Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gradient_of_many_colours_stays_close_and_the_background_exact() {
        let frame = RgbaImage::from_fn(128, 128, |x, y| [2 * x as u8, y as u8, 40, 255].into());
        let mut histogram = Histogram::default();
        histogram.add(&frame);
        let colors = histogram.colors(Some([11, 13, 41]));
        let table = colors.table();
        let shown = |pixel| table.as_chunks::<3>().0[usize::from(colors.index(pixel))];
        assert_eq!((table.len(), shown([11, 13, 41, 255])), (3 * 256, [11, 13, 41]));
        for pixel in frame.pixels() {
            assert!(shown(pixel.0).iter().zip(pixel.0).all(|(a, b)| a.abs_diff(b) <= 12), "{pixel:?}");
        }
    }
}
