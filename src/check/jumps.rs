//! Keys that break the flow of one rotation track. Whether that is a fault is for `pops` to say.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::rig::degrees;
use crate::model::{Interpolation, Track, Value};

/// A smaller turn is never a jump.
const LEAST_DEG: f32 = 15.0;
/// Keys this close count as one frame apart, whatever the clip's rate.
pub(super) const FRAME_S: f32 = 0.07;
/// A key that is further than this from the next is a pose of its own, and no spike.
const SPARSE_S: f32 = 0.26;

pub(crate) struct Jump {
    /// The key that it jumps to.
    pub key: usize,
    /// From where the joint should be, about its own axes.
    pub(super) turn: Quat,
    /// The most that the keys just before and after do the like.
    pub(super) around: Quat,
    /// Whether the next key takes it back, which makes it a spike.
    pub returns: bool,
    /// From the sound key before it to the one after, or to itself if it does not return.
    pub(super) span_s: Range<f32>,
}

impl Jump {
    pub fn degrees(&self) -> f32 {
        size_deg(self.turn)
    }

    /// How many times the like of it around it.
    pub(super) fn contrast(&self) -> f32 {
        self.degrees() / size_deg(self.around).max(1.0)
    }

    /// Whether it turns about the same axis as the keys around it, as the far end of a swing does.
    pub(super) fn is_in_line(&self) -> bool {
        let [own, theirs]: [Vec3; 2] = [self.turn, self.around].map(|it| it.xyz().normalize_or_zero());
        own.dot(theirs).abs() > 0.8
    }
}

pub(super) fn size_deg(turn: Quat) -> f32 {
    degrees(Quat::IDENTITY, turn)
}

fn largest(turns: impl Iterator<Item = Quat>) -> Option<Quat> {
    turns.max_by(|a, b| size_deg(*a).total_cmp(&size_deg(*b)))
}

/// The turn to the second of three keys from the straight way between the other two.
pub(super) fn off_the_way([before, at, after]: [(f32, Quat); 3]) -> Quat {
    let share = (at.0 - before.0) / (after.0 - before.0).max(1e-9);
    before.1.normalize().mix(after.1.normalize(), share).conjugate() * at.1.normalize()
}

/// In the order of their keys. `frame_s` is the length of a frame of the track's clip.
pub(super) fn jumps(track: &Track<Quat>, frame_s: f32) -> Vec<Jump> {
    let (keys, least_cos) = (track.values(), (LEAST_DEG / 2.0).to_radians().cos());
    let is_large =
        |&key: &usize| keys[key - 1].dot(keys[key]).abs() < least_cos * keys[key - 1].length() * keys[key].length();
    let mut found: Vec<Jump> = Vec::new();
    for jump in
        (1..keys.len()).filter(is_large).filter_map(|key| spike(track, key).or_else(|| snap(track, key, frame_s)))
    {
        // A spike bends the way for the keys beside it too.
        match found.last_mut().filter(|last| last.key + 1 == jump.key && (last.returns || jump.returns)) {
            Some(last) if jump.returns && (!last.returns || jump.contrast() > last.contrast()) => *last = jump,
            Some(_) => {}
            None => found.push(jump),
        }
    }
    found
}

/// A key that lies far off the way between its neighbours, though they lie near the way that the track takes without it.
fn spike(track: &Track<Quat>, key: usize) -> Option<Jump> {
    let (times, keys) = (track.times(), track.values());
    let (before, after) = (key - 1, Some(key + 1).filter(|&after| after < keys.len())?);
    let shorter_leg_deg = degrees(keys[before], keys[key]).min(degrees(keys[key], keys[after]));
    let is_close = (times[key] - times[before]).max(times[after] - times[key]) <= SPARSE_S;
    if !is_close || degrees(keys[before], keys[after]) > 1.5 * shorter_leg_deg {
        return None;
    }
    let off = |three: [usize; 3]| off_the_way(three.map(|it| (times[it], keys[it])));
    let others: Vec<usize> = (key.saturating_sub(3)..keys.len().min(key + 4)).filter(|&it| it != key).collect();
    let (turn, around) = (off([before, key, after]), largest(others.array_windows().map(|&three| off(three)))?);
    let jump = Jump { key, turn, around, returns: true, span_s: times[before]..times[after] };
    (jump.degrees() > LEAST_DEG && jump.contrast() > 1.3).then_some(jump)
}

/// A turn within one frame that the joint does not take back at once.
fn snap(track: &Track<Quat>, key: usize, frame_s: f32) -> Option<Jump> {
    let (times, keys) = (track.times(), track.values());
    let gap_s = |key: usize| times[key] - times[key - 1];
    if keys.len() < 4 || gap_s(key) > FRAME_S.max(1.5 * frame_s) || track.interpolation() == Interpolation::Step {
        return None;
    }
    let step = |key: usize| (keys[key - 1].conjugate() * keys[key]).normalize();
    let per_frame = |other: usize| Quat::IDENTITY.mix(step(other), (gap_s(key).max(frame_s) / gap_s(other)).min(1.0));
    let beside = |reach: usize| {
        (key.saturating_sub(reach).max(1)..keys.len().min(key + reach + 1)).filter(|&it| it != key).map(per_frame)
    };
    // One other jump nearby may be this one's way back, and does not excuse it.
    let mut near: Vec<Quat> = beside(3).collect();
    near.sort_by(|a, b| size_deg(*b).total_cmp(&size_deg(*a)));
    let around = largest(beside(1).chain(near.get(1).copied()))?;
    let jump = Jump { key, turn: step(key), around, returns: false, span_s: times[key - 1]..times[key] };
    (jump.degrees() > 30.0 && jump.contrast() > 4.0).then_some(jump)
}
