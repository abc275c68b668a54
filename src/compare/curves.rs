//! How far apart two curves get, where each may have its keys at other times.

use crate::model::{Transform, Value};

/// Keys this close are at the same moment.
const INSTANT_S: f32 = 2e-4;
/// Keys that are further apart than this were chosen, and are no mere sampling rate.
const LONGEST_FRAME_S: f32 = 0.11;

/// What a curve can run through.
pub(super) trait Point: Copy {
    fn towards(self, other: Self, share: f32) -> Self;
}

impl Point for f32 {
    fn towards(self, other: Self, share: f32) -> Self {
        self.mix(other, share)
    }
}

impl Point for Transform {
    fn towards(self, other: Self, share: f32) -> Self {
        self.mix(other, share)
    }
}

pub(super) struct Curve<'a, T> {
    /// In order, on the new clip's clock.
    pub times: &'a [f32],
    pub value_at: &'a dyn Fn(f32) -> T,
}

/// Where a time is among a curve's keys.
#[derive(Clone, Copy)]
enum Among {
    At(usize),
    Before(usize),
}

impl<T: Point> Curve<'_, T> {
    fn sample(&self, time_s: f32) -> (T, Among) {
        let next = self.times.partition_point(|&it| it < time_s - INSTANT_S);
        match self.times.get(next).filter(|&&it| it <= time_s + INSTANT_S) {
            Some(&own_s) => ((self.value_at)(own_s), Among::At(next)),
            None => ((self.value_at)(time_s), Among::Before(next)),
        }
    }

    /// How far a key is from the straight way between its neighbours.
    fn bend(&self, key: usize, distance: &dyn Fn(T, T) -> f32) -> f32 {
        let Some(&[before, at, after]) = key.checked_sub(1).and_then(|first| self.times.get(first..key + 2)) else {
            return 0.0;
        };
        let straight =
            (self.value_at)(before).towards((self.value_at)(after), (at - before) / (after - before).max(INSTANT_S));
        distance(straight, (self.value_at)(at))
    }

    /// How much of a corner of the other curve this one may have cut, between two of its frames. That shows in its own bends
    /// there, or in the other's. A broken key differs by all of its bend, and a cut corner by less.
    fn blur(&self, own: Among, (other, theirs): (&Self, Among), distance: &dyn Fn(T, T) -> f32) -> f32 {
        let Among::Before(next) = own else { return 0.0 };
        if !(1..self.times.len()).contains(&next) || self.times[next] - self.times[next - 1] > LONGEST_FRAME_S {
            return 0.0;
        }
        let of_other = if let Among::At(key) = theirs { 0.7 * other.bend(key, distance) } else { 0.0 };
        of_other.max(2.0 * self.bend(next - 1, distance).max(self.bend(next, distance)))
    }
}

/// The widest gap over `tolerance` within `span_s`, and its time. What another rate of keys explains does not count.
pub(super) fn widest_gap<T: Point>(
    [old, new]: [Curve<'_, T>; 2],
    are_straight: bool,
    span_s: [f32; 2],
    tolerance: f32,
    distance: &dyn Fn(T, T) -> f32,
) -> Option<(f32, f32)> {
    let has_same_keys =
        old.times.len() == new.times.len() && old.times.iter().zip(new.times).all(|(a, b)| (a - b).abs() <= INSTANT_S);
    // Curves that run straight between their keys are furthest apart at one of those.
    let between = new.times.array_windows().filter(|_| !are_straight).map(|[a, b]| 0.5 * (a + b));
    let times =
        new.times.iter().chain(if has_same_keys { &[] } else { old.times }).copied().chain(between).chain(span_s);
    let mut widest: Option<(f32, f32)> = None;
    for time_s in times.filter(|time_s| (span_s[0]..=span_s[1]).contains(time_s)) {
        let [(before, in_old), (after, in_new)] = [old.sample(time_s), new.sample(time_s)];
        let gap = distance(before, after);
        let blur = || {
            if has_same_keys {
                0.0
            } else {
                old.blur(in_old, (&new, in_new), distance) + new.blur(in_new, (&old, in_old), distance)
            }
        };
        if gap > widest.map_or(tolerance, |it| 1.001 * it.0) && gap > tolerance + blur() {
            widest = Some((gap, time_s));
        }
    }
    widest
}
