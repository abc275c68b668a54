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

impl<T: Point> Curve<'_, T> {
    /// The value, and the key after it unless the time is a key's own.
    fn sample(&self, time_s: f32) -> (T, Option<usize>) {
        let next = self.times.partition_point(|&it| it < time_s - INSTANT_S);
        match self.times.get(next).filter(|&&it| it <= time_s + INSTANT_S) {
            Some(&own_s) => ((self.value_at)(own_s), None),
            None => ((self.value_at)(time_s), Some(next)),
        }
    }

    /// How much of a corner the straight way to the key `next` may have cut, judged by the bends at both its ends.
    fn blur(&self, next: Option<usize>, distance: &dyn Fn(T, T) -> f32) -> f32 {
        let is_frame = |&next: &usize| {
            (1..self.times.len()).contains(&next) && self.times[next] - self.times[next - 1] <= LONGEST_FRAME_S
        };
        let bend = |key: usize| {
            let &[before, at, after] = self.times.get(key.checked_sub(1)?..key + 2)? else { return None };
            let straight = (self.value_at)(before)
                .towards((self.value_at)(after), (at - before) / (after - before).max(INSTANT_S));
            Some(distance(straight, (self.value_at)(at)))
        };
        next.filter(is_frame).map_or(0.0, |next| 2.0 * bend(next - 1).into_iter().chain(bend(next)).fold(0.0, f32::max))
    }
}

/// The widest gap over `tolerance` within `span_s`, and its time. What another rate of keys explains does not count.
pub(super) fn widest_gap<T: Point>(
    [old, new]: [Curve<'_, T>; 2],
    span_s: [f32; 2],
    tolerance: f32,
    distance: &dyn Fn(T, T) -> f32,
) -> Option<(f32, f32)> {
    let has_same_keys =
        old.times.len() == new.times.len() && old.times.iter().zip(new.times).all(|(a, b)| (a - b).abs() <= INSTANT_S);
    let between = new.times.array_windows().map(|[a, b]| 0.5 * (a + b));
    let times =
        new.times.iter().chain(if has_same_keys { &[] } else { old.times }).copied().chain(between).chain(span_s);
    let mut widest: Option<(f32, f32)> = None;
    for time_s in times.filter(|time_s| (span_s[0]..=span_s[1]).contains(time_s)) {
        let [(before, old_next), (after, new_next)] = [old.sample(time_s), new.sample(time_s)];
        let gap = distance(before, after);
        let blur = || if has_same_keys { 0.0 } else { old.blur(old_next, distance) + new.blur(new_next, distance) };
        if gap > widest.map_or(tolerance, |it| 1.001 * it.0) && gap > tolerance + blur() {
            widest = Some((gap, time_s));
        }
    }
    widest
}
