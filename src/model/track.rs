//! The keys of one property, and the plain sampler that reads them.

use std::sync::Arc;

use glam::{Quat, Vec3};

/// How a track moves between two keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// A straight line, or for rotations the shortest arc.
    Linear,
    /// A Hermite spline through the keys, with the track's tangents.
    Cubic,
}

mod sealed {
    use std::ops::{Add, Mul};

    pub trait Key: Copy + PartialEq + Add<Output = Self> + Mul<f32, Output = Self> {
        const FLAT: Self;
        fn finite(self) -> bool;
        /// The nearest meaningful value: rotations are brought to unit length.
        fn tidy(self) -> Self {
            self
        }
    }
}
use sealed::Key;

/// What a [`Track`] can hold: `f32`, `Vec3` or `Quat`.
pub trait Value: Key {
    /// `self` at 0 and `other` at 1, exactly. Rotations take the shortest arc at a constant rate.
    fn mix(self, other: Self, weight: f32) -> Self {
        if self == other { self } else { self * (1.0 - weight) + other * weight }
    }
}

impl Key for f32 {
    const FLAT: Self = 0.0;
    fn finite(self) -> bool {
        self.is_finite()
    }
}
impl Value for f32 {}

impl Key for Vec3 {
    const FLAT: Self = Self::ZERO;
    fn finite(self) -> bool {
        self.is_finite()
    }
}
impl Value for Vec3 {}

impl Key for Quat {
    const FLAT: Self = Self::from_xyzw(0.0, 0.0, 0.0, 0.0);
    fn finite(self) -> bool {
        self.is_finite()
    }
    fn tidy(self) -> Self {
        unit_or_identity(self)
    }
}
impl Value for Quat {
    fn mix(self, other: Self, weight: f32) -> Self {
        if weight == 0.0 || self == other {
            self
        } else if weight == 1.0 {
            other
        } else {
            self.slerp(other, weight).normalize()
        }
    }
}

pub(crate) fn unit_or_identity(rotation: Quat) -> Quat {
    glam::Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// The times, with each gap cut into `count` equal ones.
pub(crate) fn subdivided(times: &[f32], count: usize) -> impl Iterator<Item = f32> {
    let between = move |&[from, to]: &[f32; 2]| (0..count).map(move |at| from + (to - from) * at as f32 / count as f32);
    times.array_windows().flat_map(between).chain(times.last().copied())
}

/// The keys of one property, as the file has them. In a model, they are finite, in order, and at least one.
#[derive(Clone, Debug)]
pub struct Track<T> {
    interpolation: Interpolation,
    times: Arc<[f32]>,
    /// Shared, so that each build of a model can have the clip without a copy of its keys.
    values: Arc<[T]>,
    /// The slope into and out of each key, per second. Empty unless the track is cubic.
    tangents: Vec<[T; 2]>,
}

/// What [`Track::repair`] had to do.
#[derive(Clone, Copy, Default)]
pub(crate) struct Repairs {
    pub dropped: usize,
    pub first_dropped_s: Option<f32>,
    pub sorted: bool,
}

impl<T: Value> Track<T> {
    /// A track from `(seconds, value)` keys in order of time. A cubic one gets flat tangents.
    pub fn new(interpolation: Interpolation, keys: impl IntoIterator<Item = (f32, T)>) -> Self {
        let (times, values): (Vec<f32>, Vec<T>) = keys.into_iter().unzip();
        Self::from_columns(interpolation, times.into(), values, Vec::new())
    }

    /// A spline from `(seconds, value, [slope in, slope out])` keys in order of time. Slopes are per second.
    pub fn cubic(keys: impl IntoIterator<Item = (f32, T, [T; 2])>) -> Self {
        let (times, values, tangents): (Vec<f32>, Vec<T>, Vec<[T; 2]>) = keys.into_iter().collect();
        Self::from_columns(Interpolation::Cubic, times.into(), values, tangents)
    }

    /// `times` may be shared with other tracks, and must be as long as `values`.
    pub(crate) fn from_columns(
        interpolation: Interpolation,
        times: Arc<[f32]>,
        values: Vec<T>,
        mut tangents: Vec<[T; 2]>,
    ) -> Self {
        assert_eq!(times.len(), values.len());
        tangents.resize(if interpolation == Interpolation::Cubic { values.len() } else { 0 }, [T::FLAT; 2]);
        Self { interpolation, times, values: values.into(), tangents }
    }

    /// Adds a key in its place, or replaces the value of the one at that time.
    pub fn insert(&mut self, time_s: f32, value: T) {
        let index = self.times.partition_point(|&time| time < time_s);
        if self.times.get(index) == Some(&time_s) {
            Arc::make_mut(&mut self.values)[index] = value;
            return;
        }
        self.times = [&self.times[..index], &[time_s], &self.times[index..]].concat().into();
        self.values = [&self.values[..index], &[value], &self.values[index..]].concat().into();
        if self.interpolation == Interpolation::Cubic {
            self.tangents.insert(index, [T::FLAT; 2]);
        }
    }

    /// The curve of a linear function of its values, such as one component.
    pub(crate) fn map_linear<U: Value>(&self, map: impl Fn(T) -> U) -> Track<U> {
        let (values, tangents) = (self.values.iter().map(|&it| map(it)), self.tangents.iter().map(|it| it.map(&map)));
        Track::from_columns(self.interpolation, self.times.clone(), values.collect(), tangents.collect())
    }

    /// How the track moves between keys.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// The time of each key, in seconds.
    pub fn times(&self) -> &[f32] {
        &self.times
    }

    pub(super) fn shared_times(&self) -> &Arc<[f32]> {
        &self.times
    }

    /// The value of each key.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The slopes into and out of each key of a cubic track; empty for others.
    pub fn tangents(&self) -> &[[T; 2]] {
        &self.tangents
    }

    /// The value at a time. Outside its keys, a track holds the nearest.
    ///
    /// # Panics
    /// If the track has no key, which is never so in a model.
    pub fn sample(&self, time_s: f32) -> T {
        self.sample_after(self.times.partition_point(|&time| time <= time_s), time_s)
    }

    /// `next` is how many keys are at or before the time.
    pub(super) fn sample_after(&self, next: usize, time_s: f32) -> T {
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            let held = self.values[next.saturating_sub(1)];
            return if self.interpolation == Interpolation::Cubic { held.tidy() } else { held };
        }
        let (from, to) = (self.values[next - 1], self.values[next]);
        let gap_s = self.times[next] - self.times[next - 1];
        let t = (time_s - self.times[next - 1]) / gap_s;
        if self.interpolation == Interpolation::Linear {
            return from.mix(to, t);
        }
        let (leave, arrive) = (self.tangents[next - 1][1], self.tangents[next][0]);
        let ease = t * t * (3.0 - 2.0 * t);
        let bend = gap_s * t * (1.0 - t);
        (from * (1.0 - ease) + to * ease + leave * (bend * (1.0 - t)) + arrive * (-bend * t)).tidy()
    }

    /// The keys that shape `from_s` to `to_s`, moved so that `from_s` is 0. The nearest on each side are kept, so the
    /// curve between is exactly the same.
    pub(super) fn cut(&self, from_s: f32, to_s: f32) -> Self {
        // A key that rounding has put just after the start belongs on it, or a step would show its predecessor.
        let slack_s = 4.0 * f32::EPSILON * to_s;
        let first = self.times.partition_point(|&time| time <= from_s + slack_s).saturating_sub(1);
        let keys =
            first..self.times.len().min(self.times.partition_point(|&time| time < to_s - slack_s).max(first) + 1);
        let shifted = |&time: &f32| if (time - to_s).abs() <= slack_s { to_s } else { time } - from_s;
        let (times, tangents) =
            (self.times[keys.clone()].iter().map(shifted).collect(), self.tangents.get(keys.clone()));
        Self::from_columns(self.interpolation, times, self.values[keys].to_vec(), tangents.unwrap_or_default().to_vec())
    }

    /// The same curve with each time `t` moved to `t * stretch + shift_s`. A negative `stretch` turns it round.
    #[cfg(feature = "app")]
    pub(crate) fn retimed(&self, stretch: f64, shift_s: f64) -> Self {
        let mut times: Vec<f32> = self.times.iter().map(|&time| (f64::from(time) * stretch + shift_s) as f32).collect();
        let mut values = self.values.to_vec();
        let slowed = |slopes: &[T; 2]| slopes.map(|slope| slope * stretch.recip() as f32);
        let mut tangents: Vec<[T; 2]> = self.tangents.iter().map(slowed).collect();
        if stretch < 0.0 {
            times.reverse();
            values.reverse();
            tangents.as_flattened_mut().reverse();
            if self.interpolation == Interpolation::Step {
                // A key holds until the next, so backwards it starts at what was the next.
                times.insert(0, times[0].min(0.0));
                times.pop();
            }
        }
        Self::from_columns(self.interpolation, times.into(), values, tangents)
    }

    /// Drops keys that are not finite, sorts the rest, and normalises rotations. A spline's rotations stay as they are,
    /// since their length shapes the curve.
    pub(crate) fn repair(&mut self) -> Repairs {
        let sound = |&key: &usize| {
            self.times[key].is_finite()
                && self.values[key].finite()
                && self.tangents.get(key).is_none_or(|slopes| slopes.iter().all(|slope| slope.finite()))
        };
        let mut repairs = Repairs::default();
        if !(self.times.is_sorted() && (0..self.times.len()).all(|key| sound(&key))) {
            let mut kept: Vec<usize> = (0..self.times.len()).filter(sound).collect();
            repairs.dropped = self.times.len() - kept.len();
            repairs.first_dropped_s = (0..self.times.len()).find(|key| !sound(key)).map(|key| self.times[key]);
            repairs.sorted = !kept.is_sorted_by_key(|&key| self.times[key]);
            kept.sort_by(|&a, &b| self.times[a].total_cmp(&self.times[b]));
            self.times = kept.iter().map(|&key| self.times[key]).collect();
            self.values = kept.iter().map(|&key| self.values[key]).collect();
            self.tangents = kept.iter().filter_map(|&key| self.tangents.get(key).copied()).collect();
        }
        if self.interpolation != Interpolation::Cubic && self.values.iter().any(|&value| value.tidy() != value) {
            Arc::make_mut(&mut self.values).iter_mut().for_each(|value| *value = value.tidy());
        }
        repairs
    }

    /// Makes the whole curve `linear(curve) + shift`.
    pub(crate) fn map_affine(&mut self, linear: impl Fn(T) -> T, shift: T) {
        Arc::make_mut(&mut self.values).iter_mut().for_each(|value| *value = linear(*value) + shift);
        self.tangents.iter_mut().flatten().for_each(|slope| *slope = linear(*slope));
    }

    /// Whether the value ever changes by more than `apart` calls the same.
    pub(crate) fn varies(&self, apart: impl Fn(T, T) -> bool) -> bool {
        self.values.iter().any(|&value| apart(value, self.values[0]))
            || (self.values.len() > 1 && self.tangents.iter().flatten().any(|&slope| slope != T::FLAT))
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;
    use proptest::prelude::*;

    use super::*;
    use crate::fixtures::{angle_between, rotations, seeded};

    fn slerp_f64(a: DQuat, b: DQuat, t: f64) -> DQuat {
        let b = if a.dot(b) < 0.0 { -b } else { b };
        let angle = 2.0 * ((a - b).length() / 2.0).asin();
        if angle < 1e-12 {
            return a;
        }
        (a * ((1.0 - t) * angle).sin() + b * (t * angle).sin()) / angle.sin()
    }

    proptest! {
        #![proptest_config(seeded(4000))]

        #[test]
        fn slerp_is_within_a_few_microradians_of_f64(
            a in rotations(), turn in rotations(), shrink in -7.0f32..0.0, flip: bool, t in 0.0f32..=1.0,
        ) {
            // Gaps from half a turn down to the resolution of f32, with either sign.
            let b = (a * Quat::from_scaled_axis(turn.to_scaled_axis() * 10f32.powf(shrink))).normalize();
            let b = if flip { -b } else { b };
            prop_assume!(a.dot(b).abs() > 1e-3);
            let found = Track::new(Interpolation::Linear, [(0.0, a), (1.0, b)]).sample(t);
            let truth = slerp_f64(a.as_dquat().normalize(), b.as_dquat().normalize(), f64::from(t));
            prop_assert!(angle_between(found.as_dquat(), truth) < 5e-6);
        }
    }

    #[test]
    fn a_track_holds_its_nearest_key_outside_its_range() {
        let track = Track::new(Interpolation::Linear, [(1.0, 10.0), (3.0, 20.0)]);
        assert_eq!([-5.0, 1.0, 2.0, 3.0, 9.0].map(|t| track.sample(t)), [10.0, 10.0, 15.0, 20.0, 20.0]);
        assert_eq!(Track::new(Interpolation::Cubic, [(1.0, 7.0)]).sample(0.0), 7.0);
    }

    #[test]
    fn a_step_changes_exactly_at_its_key() {
        let track = Track::new(Interpolation::Step, [(0.0, 1.0), (1.0, 2.0), (2.0, 3.0)]);
        assert_eq!([0.999, 1.0, 1.999].map(|t| track.sample(t)), [1.0, 2.0, 2.0]);
    }

    #[test]
    fn a_spline_reproduces_a_cubic_from_its_slopes() {
        let track = Track::cubic([(1.0, 1.0, [99.0, 3.0]), (3.0, 27.0, [27.0, 99.0])]);
        for t in [1.25f32, 2.0, 2.9] {
            assert!((track.sample(t) - t.powi(3)).abs() < 1e-4);
        }
    }

    #[test]
    fn repair_drops_unsound_keys_and_sorts_the_rest() {
        let keys = [(2.0, 2.0), (f32::NAN, 9.0), (1.0, 1.0), (3.0, f32::INFINITY)];
        let mut track = Track::new(Interpolation::Linear, keys);
        let repairs = track.repair();
        assert_eq!((repairs.dropped, repairs.sorted), (2, true));
        assert_eq!((track.times(), track.values()), (&[1.0, 2.0][..], &[1.0, 2.0][..]));
    }

    #[test]
    fn inserting_keeps_keys_in_order_and_replaces_one_at_the_same_time() {
        let mut track = Track::new(Interpolation::Cubic, [(0.0, 0.0), (2.0, 2.0)]);
        track.insert(1.0, 5.0);
        track.insert(2.0, 7.0);
        assert_eq!((track.times(), track.values()), (&[0.0, 1.0, 2.0][..], &[0.0, 5.0, 7.0][..]));
        assert_eq!(track.tangents().len(), 3);
    }
}
