//! Fits splines to a clip's tracks, and writes their residuals in steps of given sizes.

use std::cmp::Reverse;
use std::ops::Range;

use glam::{Mat3, Quat, Vec3};

use super::{Batch, Clock, ROTATION_UNIT, SEGMENT_KEYS, Segment, SmallTracks, Spacing, WIDEST};
use crate::model::Bounds;
use crate::model::packed::pack::{LinearKeys, LinearTrack};
use crate::model::wide::{LANES, rounded};

/// A track as three numbers at each key.
pub(super) struct Signal {
    pub property: usize,
    pub step: f32,
    frame: Frame,
    values: Vec<Vec3>,
}

/// What a signal's numbers are relative to. See [`SmallTracks`].
enum Frame {
    Rotation { head_and_tail: [[i16; 4]; 2] },
    Vector { unit: f32, middle: Vec3 },
}

/// A spline, and what it leaves of a signal.
struct Fit {
    controls: Vec<[i16; 3]>,
    residuals: Vec<Vec3>,
}

impl Signal {
    pub fn new(track: &LinearTrack<'_>, times: &[f32], step: f32) -> Self {
        let (frame, values) = match track.keys {
            LinearKeys::Rotations(keys) => {
                let rotations: Vec<Quat> = times.iter().map(|&time_s| keys.sample(time_s)).collect();
                let aligned = |it: Quat, with: Quat| if it.dot(with) < 0.0 { -it } else { it };
                let mean = rotations.iter().fold(rotations[0], |sum, &it| sum + aligned(it, sum)).normalize();
                let project = |[head, tail]: [Quat; 2]| -> Vec<Vec3> {
                    let relative = rotations.iter().map(|&it| head.inverse() * it * tail.inverse());
                    relative.map(|it| aligned(it, Quat::IDENTITY)).map(|it| it.xyz() / (1.0 + it.w)).collect()
                };
                let axes = principal_axes(&project([mean, Quat::IDENTITY]));
                let head_and_tail = [mean * axes, axes.inverse()].map(rounded);
                let stored = head_and_tail.map(|it| Quat::from_array(it.map(f32::from)).normalize());
                (Frame::Rotation { head_and_tail }, project(stored))
            }
            LinearKeys::Vectors(keys) => {
                let Bounds { min, max } = keys.values().iter().copied().collect();
                let (middle, unit) = (min.midpoint(max), (max - min).max_element() / f32::from(i16::MAX));
                let values = times.iter().map(|&time_s| keys.sample(time_s) - middle).collect();
                (Frame::Vector { unit: unit.max(f32::MIN_POSITIVE), middle }, values)
            }
        };
        Self { property: track.property, step, frame, values }
    }

    fn is_rotation(&self) -> bool {
        matches!(self.frame, Frame::Rotation { .. })
    }

    fn unit(&self) -> f32 {
        if let Frame::Vector { unit, .. } = self.frame { unit } else { ROTATION_UNIT }
    }

    fn fit(&self, spacing: Spacing) -> Fit {
        let unit = self.unit();
        let round = |point: Vec3| (point / unit).round().to_array().map(|number| number as i16);
        let controls: Vec<[i16; 3]> = spacing.fit(&self.values).into_iter().map(round).collect();
        let residual = |((span, weights), value): ((usize, &[f32; 4]), &Vec3)| {
            let predicted: Vec3 =
                controls[span..].iter().zip(weights).map(|(it, weight)| Vec3::from(it.map(f32::from)) * weight).sum();
            value - predicted * unit
        };
        Fit { residuals: spacing.bases(self.values.len()).zip(&self.values).map(residual).collect(), controls }
    }

    /// What it would take with each spacing.
    fn bits(&self) -> [usize; Spacing::ALL.len()] {
        Spacing::ALL.map(|spacing| {
            let fit = self.fit(spacing);
            let of_segment = |keys: Range<usize>| {
                keys.len() * usize::from(widths(&fit.residuals[keys], self.step).into_iter().sum::<u8>())
            };
            8 * size_of_val(&*fit.controls) + segments(self.values.len()).map(of_segment).sum::<usize>()
        })
    }
}

/// The rotation whose X is the direction in which the points move most from key to key, and whose Z is that of least.
fn principal_axes(points: &[Vec3]) -> Quat {
    let moves = || points.array_windows().map(|&[from, to]| to - from);
    // Squaring the covariance again and again leaves only its strongest direction.
    let strongest = |vectors: &mut dyn Iterator<Item = Vec3>| {
        let mut spread: Mat3 = vectors.map(|it| Mat3::from_cols(it * it.x, it * it.y, it * it.z)).sum();
        for _ in 0..8 {
            spread /= spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
            spread *= spread;
        }
        let columns = [spread.x_axis, spread.y_axis, spread.z_axis];
        columns.into_iter().max_by(|a, b| a.length().total_cmp(&b.length())).and_then(Vec3::try_normalize)
    };
    let x = strongest(&mut moves()).unwrap_or(Vec3::X);
    let y = strongest(&mut moves().map(|it| it.reject_from_normalized(x))).unwrap_or(x);
    let z = x.cross(y).try_normalize().filter(|_| x.dot(y).abs() < 0.5).unwrap_or(x.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize()
}

fn segments(keys: usize) -> impl Iterator<Item = Range<usize>> {
    let end_of = move |first: usize| if first + SEGMENT_KEYS + 1 >= keys { keys } else { first + SEGMENT_KEYS };
    (0..keys - 1).step_by(SEGMENT_KEYS).map(move |first| first..end_of(first))
}

fn in_steps(residual: Vec3, step: f32) -> [i32; 3] {
    let most = ((1 << (WIDEST - 1)) - 1) as f32;
    let steps = (residual / step).clamp(Vec3::splat(-most), Vec3::splat(most));
    (steps + Vec3::splat(0.5).copysign(steps)).to_array().map(|number| number as i32)
}

/// A width of `n` holds from `1 - 2^(n-1)` to `2^(n-1)`, and one of 0 only 0.
fn widths(residuals: &[Vec3], step: f32) -> [u8; 3] {
    let Bounds { min, max } = residuals.iter().copied().collect();
    let (least, most) = (in_steps(min, step), in_steps(max, step));
    let spans = [0, 1, 2].map(|axis| (2 * most[axis] - 1).max(-2 * least[axis]).max(0));
    spans.map(|span| (i32::BITS - span.leading_zeros()) as u8)
}

pub(super) struct Encoder {
    pub clock: Clock,
    /// In the order of their batches. Their steps may be changed between encodings.
    pub signals: Vec<Signal>,
    /// One for each signal.
    fits: Vec<Fit>,
    batches: Vec<(Range<usize>, Spacing)>,
}

impl Encoder {
    /// Batches the signals that like the same spacing, and gives each batch the one that is cheapest for it.
    pub fn new(clock: Clock, signals: Vec<Signal>) -> Self {
        let cheapest = |bits: &dyn Fn(usize) -> usize| (0..Spacing::ALL.len()).min_by_key(|&at| bits(at)).unwrap_or(0);
        let mut priced: Vec<_> = signals.into_iter().map(|signal| (signal.bits(), signal)).collect();
        // Vectors mostly like a close one, and share a batch with the last rotations.
        priced.sort_by_cached_key(|(bits, signal)| (!signal.is_rotation(), Reverse(cheapest(&|at| bits[at]))));
        let (mut fits, mut batches) = (Vec::new(), Vec::new());
        for batch in priced.chunks(LANES) {
            let spacing = Spacing::ALL[cheapest(&|at| batch.iter().map(|(bits, _)| bits[at]).sum())];
            batches.push((fits.len()..fits.len() + batch.len(), spacing));
            fits.extend(batch.iter().map(|(_, signal)| signal.fit(spacing)));
        }
        Self { clock, signals: priced.into_iter().map(|(_, signal)| signal).collect(), fits, batches }
    }

    /// `None` if it is too large to index.
    pub fn encode(&self) -> Option<SmallTracks> {
        let (mut batches, mut scales, mut controls) = (Vec::new(), Vec::new(), Vec::new());
        // Each number's track and axis, in the order in which they are stored.
        let mut numbers: Vec<(usize, usize)> = Vec::new();
        for (tracks, spacing) in &self.batches {
            let (signals, first_control) = (&self.signals[tracks.clone()], controls.len().try_into().ok()?);
            let rotations = signals.iter().filter(|signal| signal.is_rotation()).count();
            batches.push(Batch {
                first_control,
                count: signals.len() as u8,
                rotations: rotations as u8,
                spacing: *spacing,
            });
            scales.extend(signals.iter().map(|signal| signal.step));
            scales.extend(signals.iter().map(Signal::unit).filter(|_| rotations < signals.len()));
            for (at, signal) in (0..8).flat_map(|at| signals.iter().map(move |signal| (at, signal))) {
                match signal.frame {
                    Frame::Rotation { head_and_tail } => controls.push(head_and_tail.as_flattened()[at]),
                    Frame::Vector { middle, .. } if at == 0 => scales.extend(middle.to_array()),
                    Frame::Vector { .. } => {}
                }
            }
            let own = (0..3).flat_map(|axis| tracks.clone().map(move |track| (track, axis)));
            for point in 0..self.fits[tracks.start].controls.len() {
                controls.extend(own.clone().map(|(track, axis)| self.fits[track].controls[point][axis]));
            }
            numbers.extend(own);
        }
        controls.extend([0; LANES]);
        scales.extend([0.0; LANES]);

        let (mut index, mut stream) = (Vec::new(), BitStream::default());
        for keys in segments(self.signals[0].values.len()) {
            let tracks = || self.fits.iter().zip(&self.signals).map(|(fit, signal)| (&fit.residuals, signal.step));
            let widths: Vec<[u8; 3]> = tracks().map(|(all, step)| widths(&all[keys.clone()], step)).collect();
            let row_bits: u32 = widths.as_flattened().iter().map(|&width| u32::from(width)).sum();
            index.push(Segment { start: stream.bytes.len() as u32, row_length: row_bits.div_ceil(8) });
            stream.bytes.extend(numbers.iter().map(|&(track, axis)| widths[track][axis]));
            for key in keys {
                let row: Vec<[i32; 3]> = tracks().map(|(all, step)| in_steps(all[key], step)).collect();
                numbers.iter().for_each(|&(track, axis)| stream.push(row[track][axis], widths[track][axis]));
                stream.finish_byte();
            }
        }
        // Each load is 16 bytes long. What is read after a segment's last row is not used, but has to be there.
        let longest_row = index.iter().map(|it| it.row_length as usize).max().unwrap_or(0);
        stream.bytes.resize(stream.bytes.len() + 16 + if index.len() > 1 { longest_row } else { 0 }, 0);
        u32::try_from(stream.bytes.len()).ok()?;
        Some(SmallTracks {
            clock: self.clock.clone(),
            batches: batches.into(),
            targets: self
                .signals
                .iter()
                .map(|it| (it.property / if it.is_rotation() { 3 } else { 1 }) as u32)
                .collect(),
            scales: scales.into(),
            controls: controls.into(),
            segments: index.into(),
            stream: stream.bytes.into(),
        })
    }
}

/// Fills each byte from its lowest bit.
#[derive(Default)]
struct BitStream {
    bytes: Vec<u8>,
    pending: u32,
    pending_bits: u8,
}

impl BitStream {
    fn push(&mut self, residual: i32, width: u8) {
        let mask = (1u32 << width) - 1;
        self.pending |= ((mask >> 1).wrapping_add_signed(residual) & mask) << self.pending_bits;
        self.pending_bits += width;
        while self.pending_bits >= 8 {
            self.bytes.push(self.pending as u8);
            (self.pending, self.pending_bits) = (self.pending >> 8, self.pending_bits - 8);
        }
    }

    fn finish_byte(&mut self) {
        self.push(0, (8 - self.pending_bits) % 8);
    }
}
