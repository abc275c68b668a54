//! Decides how long a tick lasts, and how many make a frame.

use glam::Vec3;

use super::parse::{AnimationSet, File};
use crate::import::{Options, frame_rate};
use crate::model::{Channel, Clip, Interpolation, NodeId, Track};

const STANDARD_RATE: f64 = 4800.0;
const WATCHABLE_RATE: f64 = 30.0;
/// A stated rate up to this is itself a frame rate.
const MOST_FRAME_RATE: f64 = 120.0;
/// Keys this close would come 480 times a second at the standard rate, which nobody animates at.
const MOST_FRAME_GAP: f64 = 10.0;
/// A fifth of a second at the standard rate.
const BLINK_TICKS: f64 = 960.0;

pub struct Timing {
    /// The ticks in a second.
    pub rate: f64,
    /// Depends on the file alone, so that a frame has the same number at any rate.
    pub ticks_per_frame: f64,
}

/// The timing of each of the file's sets.
pub fn of_sets(file: &File, options: &Options) -> Vec<Timing> {
    let in_frames = file.tick_rate.is_none() && counts_in_frames(file);
    let chosen = options.tick_rate.or((options.watchable && in_frames).then_some(WATCHABLE_RATE));
    let own_rate = |set: &AnimationSet| set.tick_rate.or(file.tick_rate).unwrap_or(STANDARD_RATE);
    let outline = |set: &AnimationSet| match own_rate(set) {
        rate if in_frames || rate <= MOST_FRAME_RATE => Clip { frame_rate: rate as f32, ..Clip::new("", Vec::new()) },
        rate => key_times(set, rate),
    };
    let mut outlines: Vec<Clip> = file.sets.iter().map(outline).collect();
    frame_rate::infer(&mut outlines);
    let timing = |(set, outline): (&AnimationSet, Clip)| Timing {
        rate: chosen.unwrap_or(own_rate(set)),
        ticks_per_frame: (own_rate(set) / f64::from(outline.frame_rate)).max(1.0),
    };
    file.sets.iter().zip(outlines).map(timing).collect()
}

/// Whether most keys are a few ticks apart, or even the longest clip would be over in a blink at the standard rate.
fn counts_in_frames(file: &File) -> bool {
    let tracks = || file.sets.iter().flat_map(AnimationSet::tracks);
    let gaps = || tracks().flat_map(|keys| keys.ticks.array_windows().map(|[a, b]| b - a)).filter(|&gap| gap > 0.0);
    let last = tracks().flat_map(|keys| &keys.ticks).copied().fold(0.0, f64::max);
    2 * gaps().filter(|&gap| gap <= MOST_FRAME_GAP).count() > gaps().count() || (last > 0.0 && last < BLINK_TICKS)
}

/// A clip that has only the times of a set's keys, to work out its frame rate from.
fn key_times(set: &AnimationSet, rate: f64) -> Clip {
    let mut tracks: Vec<&[f64]> = set.tracks().map(|keys| &keys.ticks[..]).collect();
    tracks.dedup();
    let keys = tracks.into_iter().flatten().map(|tick| ((tick / rate) as f32, Vec3::ZERO));
    Clip::new("", vec![Channel::Translation(NodeId(0), Track::new(Interpolation::Step, keys))])
}
