//! Turns FBX's curves, one for each number, into a track of whole values.
//!
//! The file's keys are kept. Between sparse ones, more are added until straight lines follow the curves.

use glam::{Quat, Vec3};
use ufbx::ExtrapolationMode;
use ufbx::Interpolation::{ConstantNext, ConstantPrev, Cubic};

use crate::import::Error;
use crate::import::budget::Meter;
use crate::model::{Interpolation, Track, Value, chord};

/// Times closer than this are one.
pub(super) const INSTANT_S: f64 = 1e-5;
/// The most that Euler angles may turn between keys, since a rotation track takes the shortest way.
const MOST_TURN_DEG: f64 = 60.0;
const MOST_HALVINGS: u32 = 8;
const LEAST_HALVED_S: f64 = 1.0 / 240.0;

/// A value that can be compared with a straight line's.
pub(super) trait Sampled: Value {
    fn is_near(self, other: Self) -> bool;
}

impl Sampled for f32 {
    fn is_near(self, other: Self) -> bool {
        (self - other).abs() <= 1e-3
    }
}

impl Sampled for Vec3 {
    fn is_near(self, other: Self) -> bool {
        self.distance(other) <= 2e-4 * self.length().clamp(0.01, 1.0) + 1e-6 * self.length()
    }
}

impl Sampled for Quat {
    fn is_near(self, other: Self) -> bool {
        chord(self, other) <= 5e-4
    }
}

#[derive(Clone, Copy)]
pub(super) struct Curve<'a> {
    /// Has at least one key.
    pub source: &'a ufbx::AnimCurve,
    /// Whether it is an Euler angle, in degrees.
    pub turns: bool,
}

/// Samples over one take's range, in the file's time.
#[derive(Clone, Copy)]
pub(super) struct Sampler<'a> {
    pub start_s: f64,
    pub end_s: f64,
    pub frame_s: f64,
    /// Many nodes can share one curve, and a few keys can ask for any number of turns or repeats.
    pub keys: Meter<'a>,
}

impl Sampler<'_> {
    /// The track of `value`, which depends on time only through `curves`. Its time 0 is the take's start.
    pub fn track<T: Sampled>(&self, curves: &[Curve<'_>], value: impl Fn(f64) -> T) -> Result<Track<T>, Error> {
        let moving: Vec<Curve<'_>> = curves.iter().copied().filter(|curve| !is_constant(curve.source)).collect();
        let clip_time = |time_s: f64| (time_s - self.start_s) as f32;
        if moving.is_empty() {
            let (held, times) = (value(self.start_s), self.times(&curves[..curves.len().min(1)])?);
            return Ok(Track::new(Interpolation::Linear, times.into_iter().map(|time_s| (clip_time(time_s), held))));
        }
        let times = self.times(&moving)?;
        let segments = || moving.iter().flat_map(|curve| curve.source.keyframes.iter().rev().skip(1));
        if segments().all(|key| key.interpolation == ConstantPrev) {
            let keys = times.into_iter().map(|time_s| (clip_time(time_s), value(time_s + INSTANT_S)));
            return Ok(Track::new(Interpolation::Step, keys));
        }
        let any_step = segments().any(|key| matches!(key.interpolation, ConstantPrev | ConstantNext));
        // Keys on every frame were baked from some other motion, whose angles may wrap from one to the next.
        let baked_s = 1.01 * self.frame_s.clamp(0.05, 0.1);

        let mut keys = vec![(times[0], value(times[0]))];
        for &[from_s, to_s] in times.array_windows() {
            let steps = |kind| any_step && moving.iter().any(|it| steps_at(it.source, (from_s + to_s) / 2.0, kind));
            if steps(ConstantNext) {
                keys.push((from_s, value(from_s + INSTANT_S / 4.0)));
            }
            let holds = steps(ConstantPrev);
            let last = (to_s, value(if holds { to_s - INSTANT_S / 4.0 } else { to_s }));
            if to_s - from_s > baked_s {
                self.fill(&mut keys, last, &moving, &value)?;
            }
            keys.push(last);
            if holds {
                keys.push((to_s, value(to_s)));
            }
        }
        // A jump is two keys at one time. The first moves back as little as it can, so that times stay distinct.
        let mut keys: Vec<(f32, T)> = keys.into_iter().map(|(time_s, key)| (clip_time(time_s), key)).collect();
        keys.dedup();
        for at in (1..keys.len()).rev() {
            keys[at - 1].0 = keys[at - 1].0.min(keys[at].0.next_down());
        }
        keys.retain(|key| key.0 >= 0.0);
        Ok(Track::new(Interpolation::Linear, keys))
    }

    /// The times of the keys, with those outside the take drawn in to its ends. At least one.
    fn times(&self, curves: &[Curve<'_>]) -> Result<Vec<f64>, Error> {
        let mut times = Vec::new();
        for Curve { source, .. } in curves {
            self.keys.spend(source.keyframes.len())?;
            times.extend(source.keyframes.iter().map(|key| key.time).filter(|time_s| time_s.is_finite()));
        }
        let runs_on = |Curve { source, .. }: &Curve<'_>| {
            (source.pre_extrapolation.mode != ExtrapolationMode::Constant && source.min_time > self.start_s)
                || (source.post_extrapolation.mode != ExtrapolationMode::Constant && source.max_time < self.end_s)
        };
        if curves.iter().any(runs_on) {
            let frames = ((self.end_s - self.start_s) / self.frame_s).ceil() as usize;
            self.keys.spend(frames)?;
            times.extend((0..=frames).map(|frame| self.start_s + frame as f64 * self.frame_s));
        }
        times.iter_mut().for_each(|time_s| *time_s = time_s.clamp(self.start_s, self.end_s));
        times.sort_by(f64::total_cmp);
        // The later of two near times stays, since a step at either has happened by then.
        times.dedup_by(|later, kept| {
            let same = *later - *kept < INSTANT_S;
            *kept = if same { *later } else { *kept };
            same
        });
        times.extend(times.is_empty().then_some(self.start_s));
        Ok(times)
    }

    /// Adds the keys that are needed between the last of `keys` and `last`.
    fn fill<T: Sampled>(
        &self,
        keys: &mut Vec<(f64, T)>,
        last: (f64, T),
        curves: &[Curve<'_>],
        value: &impl Fn(f64) -> T,
    ) -> Result<(), Error> {
        let (before, from_s) = (keys.len(), keys[keys.len() - 1].0);
        let sweep = |curve: &Curve<'_>| {
            let at = |time_s| ufbx::evaluate_curve(curve.source, time_s, 0.0);
            (at(last.0 - INSTANT_S / 4.0) - at(from_s + INSTANT_S / 4.0)).abs()
        };
        let turn_deg: f64 = curves.iter().filter(|curve| curve.turns).map(sweep).sum();
        let pieces = ((turn_deg / MOST_TURN_DEG).ceil() as usize).max(1);
        self.keys.spend(pieces - 1)?;
        for piece in 1..pieces {
            let time_s = from_s + (last.0 - from_s) * piece as f64 / pieces as f64;
            let key = (time_s, value(time_s));
            halve(keys, key, value, MOST_HALVINGS);
            keys.push(key);
        }
        halve(keys, last, value, MOST_HALVINGS);
        self.keys.spend(keys.len() - before - (pieces - 1))
    }
}

/// Adds keys before `to` wherever `value` leaves the straight line from the last of `keys`.
fn halve<T: Sampled>(keys: &mut Vec<(f64, T)>, to: (f64, T), value: &impl Fn(f64) -> T, halvings: u32) {
    let from = keys[keys.len() - 1];
    let time_at = |share: f32| from.0 + (to.0 - from.0) * f64::from(share);
    // An ease in and out crosses the line in the middle, so that alone would not tell.
    let strays = |share: f32| {
        let found = value(time_at(share));
        found.finite() && !found.is_near(from.1.mix(to.1, share))
    };
    if halvings > 0 && to.0 - from.0 > LEAST_HALVED_S && [0.5, 0.2, 0.8].into_iter().any(strays) {
        let middle = (time_at(0.5), value(time_at(0.5)));
        halve(keys, middle, value, halvings - 1);
        keys.push(middle);
        halve(keys, to, value, halvings - 1);
    }
}

/// Whether the curve is between two keys at this time, with this kind of step.
fn steps_at(curve: &ufbx::AnimCurve, time_s: f64, kind: ufbx::Interpolation) -> bool {
    let next = curve.keyframes.partition_point(|key| key.time <= time_s);
    (1..curve.keyframes.len()).contains(&next) && curve.keyframes[next - 1].interpolation == kind
}

pub(super) fn is_constant(curve: &ufbx::AnimCurve) -> bool {
    curve.keyframes.array_windows().all(|[from, to]| {
        from.value == to.value && (from.interpolation != Cubic || (from.right.dy == 0.0 && to.left.dy == 0.0))
    })
}
