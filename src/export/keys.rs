//! Tracks restated with keys that glTF allows, and with fewer of them.

use glam::{Quat, Vec3};

use crate::model::{Channel, Control, Interpolation, Track, Value, chord};

/// How often the gap between two keys of a spline may be halved to follow it with straight lines.
const MOST_HALVINGS: u32 = 8;
/// Thinning compares at most this many keys at a time, which bounds its worst case.
const LONGEST_RUN: usize = 512;
/// About what the JSON of one more accessor takes.
const ACCESSOR_BYTES: usize = 110;

/// A value that a channel keys.
pub(super) trait Key: Value {
    /// Adds its components to a list.
    fn append_to(self, lanes: &mut Vec<f32>);

    /// In its own unit, or for rotations in radians.
    fn apart(self, other: Self) -> f32;

    /// Whether glTF takes it as a key.
    fn is_allowed(self) -> bool {
        true
    }

    /// The same value, spelt to lie near the one before.
    fn following(self, _before: Self) -> Self {
        self
    }
}

impl Key for f32 {
    fn append_to(self, lanes: &mut Vec<f32>) {
        lanes.push(self);
    }

    fn apart(self, other: Self) -> f32 {
        (self - other).abs()
    }
}

impl Key for Vec3 {
    fn append_to(self, lanes: &mut Vec<f32>) {
        lanes.extend(self.to_array());
    }

    fn apart(self, other: Self) -> f32 {
        self.distance(other)
    }
}

impl Key for Quat {
    fn append_to(self, lanes: &mut Vec<f32>) {
        lanes.extend(self.to_array());
    }

    fn apart(self, other: Self) -> f32 {
        2.0 * chord(self, other)
    }

    fn is_allowed(self) -> bool {
        self.is_normalized()
    }

    fn following(self, before: Self) -> Self {
        if self.dot(before) < 0.0 { -self } else { self }
    }
}

/// The same curve from 0 to `duration_s`, with times that rise strictly within that range. A spline that has to change
/// becomes straight lines within `tolerance`.
fn with_valid_times<T: Key>(track: &Track<T>, duration_s: f32, tolerance: f32) -> Track<T> {
    let times = track.times();
    let in_order = times[0] >= 0.0 && times[times.len() - 1] <= duration_s && times.is_sorted_by(|a, b| a < b);
    match track.interpolation() {
        Interpolation::Cubic if in_order && times.len() > 1 && track.values().iter().all(|it| it.is_allowed()) => {
            track.clone()
        }
        Interpolation::Step => resampled(track, Interpolation::Step, &key_times(track, duration_s)),
        _ => resampled(track, Interpolation::Linear, &corner_times(track, duration_s, tolerance)),
    }
}

/// [`with_valid_times`] for any channel.
pub(super) fn valid_channel(channel: &Channel, duration_s: f32, tolerance: f32) -> Channel {
    match channel {
        Channel::Translation(node, track) => {
            Channel::Translation(*node, with_valid_times(track, duration_s, tolerance))
        }
        Channel::Rotation(node, track) => Channel::Rotation(*node, with_valid_times(track, duration_s, tolerance)),
        Channel::Scale(node, track) => Channel::Scale(*node, with_valid_times(track, duration_s, tolerance)),
        Channel::Morph(morph, track) => Channel::Morph(*morph, with_valid_times(track, duration_s, tolerance)),
        Channel::Control(control @ Control::Visibility(_), track) => {
            Channel::Control(*control, switched(track, duration_s, tolerance))
        }
        Channel::Control(control, track) => Channel::Control(*control, with_valid_times(track, duration_s, tolerance)),
    }
}

/// Steps between 0 and 1, wherever a track crosses the middle.
fn switched(track: &Track<f32>, duration_s: f32, tolerance: f32) -> Track<f32> {
    let times = corner_times(track, duration_s, tolerance);
    let is_on = |time_s: f32| track.sample(time_s) >= 0.5;
    let crossings =
        times.array_windows().filter(|&&[from_s, to_s]| is_on(from_s) != is_on(to_s)).map(|&[from_s, to_s]| {
            let (from, to) = (track.sample(from_s), track.sample(to_s));
            let at_s = (from_s + (to_s - from_s) * (0.5 - from) / (to - from)).clamp(from_s.next_up(), to_s);
            (at_s, f32::from(is_on(to_s)))
        });
    Track::new(Interpolation::Step, [(0.0, f32::from(is_on(0.0)))].into_iter().chain(crossings))
}

/// Tracks usually share their times, so one is [`thinned`] only if that saves more than a list of its own takes.
pub(super) fn thinned_channel(channel: &Channel, tolerance: f32) -> Channel {
    fn smaller<T: Key>(whole: &Track<T>, tolerance: f32, key_bytes: usize) -> Track<T> {
        let thin = thinned(whole, tolerance);
        let (kept, dropped) = (thin.times().len(), whole.times().len() - thin.times().len());
        if kept == 1 || dropped.saturating_mul(key_bytes) > 4 * kept + ACCESSOR_BYTES { thin } else { whole.clone() }
    }
    match channel {
        Channel::Translation(node, track) => Channel::Translation(*node, smaller(track, tolerance, 12)),
        Channel::Rotation(node, track) => Channel::Rotation(*node, smaller(track, tolerance, 8)),
        Channel::Scale(node, track) => Channel::Scale(*node, smaller(track, tolerance, 12)),
        Channel::Morph(morph, track) => Channel::Morph(*morph, smaller(track, tolerance, usize::MAX)),
        Channel::Control(..) => channel.clone(),
    }
}

pub(super) fn resampled<T: Key>(track: &Track<T>, interpolation: Interpolation, times: &[f32]) -> Track<T> {
    let mut before = track.sample(times[0]);
    let keys = times.iter().map(|&time_s| {
        before = track.sample(time_s).following(before);
        (time_s, before)
    });
    Track::new(interpolation, keys)
}

/// In order, each once.
pub(super) fn distinct(times: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut times: Vec<f32> = times.map(f32::abs).collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}

fn key_times<T: Key>(track: &Track<T>, duration_s: f32) -> Vec<f32> {
    distinct(track.times().iter().map(|time_s| time_s.clamp(0.0, duration_s)))
}

/// Times between which straight lines follow a track. A jump gets one more, at the last instant before it.
pub(super) fn corner_times<T: Key>(track: &Track<T>, duration_s: f32, tolerance: f32) -> Vec<f32> {
    let steps = track.interpolation() == Interpolation::Step;
    let jumps = track.times().windows(2).filter(|pair| steps || pair[0] == pair[1]).map(|pair| pair[1].next_down());
    let mut times = key_times(track, duration_s);
    if track.interpolation() == Interpolation::Cubic {
        let mut gaps: Vec<(f32, f32, u32)> = times.windows(2).map(|pair| (pair[0], pair[1].next_down(), 0)).collect();
        while let Some((from_s, to_s, halvings)) = gaps.pop() {
            let (from, to, at) = (track.sample(from_s), track.sample(to_s), |share| from_s + (to_s - from_s) * share);
            let strays = |share: f32| from.mix(to, share).apart(track.sample(at(share))) > tolerance;
            if halvings < MOST_HALVINGS && [0.25, 0.5, 0.75].into_iter().any(strays) {
                times.push(at(0.5));
                gaps.extend([(from_s, at(0.5), halvings + 1), (at(0.5), to_s, halvings + 1)]);
            }
        }
    }
    distinct(times.into_iter().chain(jumps.filter(|time_s| (0.0..duration_s).contains(time_s))))
}

/// Whether a track stays within `tolerance` of one value.
pub(super) fn holds<T: Key>(track: &Track<T>, value: T, tolerance: f32) -> bool {
    let near = |&key: &T| key.apart(value) <= tolerance;
    let bends = track.interpolation() == Interpolation::Cubic && track.varies(|a, b| a != b);
    !bends && track.values().iter().all(near)
}

/// Without the keys that the others give to within `tolerance`. Times must rise strictly.
pub(super) fn thinned<T: Key>(track: &Track<T>, tolerance: f32) -> Track<T> {
    let (times, values) = (track.times(), track.values());
    if holds(track, values[0], tolerance) {
        return Track::new(Interpolation::Linear, [(0.0, values[0])]);
    }
    let last = times.len() - 1;
    let mut kept = vec![0];
    match track.interpolation() {
        Interpolation::Cubic => return track.clone(),
        Interpolation::Step => kept.extend((1..=last).filter(|&key| values[key] != values[key - 1])),
        Interpolation::Linear => {
            // Douglas and Peucker's method, with the earliest run on top.
            let starts = (0..last).step_by(LONGEST_RUN).rev();
            let mut runs: Vec<[usize; 2]> = starts.map(|from| [from, last.min(from + LONGEST_RUN)]).collect();
            while let Some([from, to]) = runs.pop() {
                let error = |key: usize| {
                    let share = (times[key] - times[from]) / (times[to] - times[from]);
                    (values[from].mix(values[to], share).apart(values[key]), key)
                };
                match (from + 1..to).map(error).max_by(|a, b| a.0.total_cmp(&b.0)) {
                    Some((error, worst)) if error > tolerance => runs.extend([[worst, to], [from, worst]]),
                    _ => kept.push(to),
                }
            }
        }
    }
    resampled(track, track.interpolation(), &kept.into_iter().map(|key| times[key]).collect::<Vec<f32>>())
}
