//! Edits that change only when a clip's poses come.

use std::ops::RangeInclusive;

use super::{Refusal, Timing};
use crate::check::clips::opening_hold;
use crate::model::{Channel, Clip};

/// What a clip can be retimed to.
pub(crate) const SPEEDS: RangeInclusive<f64> = 0.01..=100.0;

pub(crate) fn last_frame(clip: &Clip) -> f64 {
    (f64::from(clip.duration_s) * f64::from(clip.frame_rate) - 0.01).ceil().max(0.0)
}

/// Whether both frames are within the clip, and in order.
pub(crate) fn check_cut(clip: &Clip, [first, last]: [f64; 2]) -> Result<(), Refusal> {
    let end = last_frame(clip);
    if 0.0 <= first && first <= last && last <= end {
        Ok(())
    } else {
        Err(Refusal::OutOfRange { clip: clip.name.clone(), first, last, end })
    }
}

/// A last frame past the end means the end, so that one trim can serve clips of several lengths.
pub(super) fn trim(clip: &Clip, [first, last]: [f64; 2]) -> Result<(Clip, Timing), Refusal> {
    let frames = [first, last.min(last_frame(clip).max(first))];
    check_cut(clip, frames)?;
    Ok(between(clip, frames.map(|frame| frame / f64::from(clip.frame_rate))))
}

/// It plays exactly as that part does.
pub(super) fn between(clip: &Clip, kept_s: [f64; 2]) -> (Clip, Timing) {
    let Clip { channels, duration_s, .. } = clip.cut("", kept_s[0] as f32, kept_s[1] as f32);
    let part = Clip { duration_s, stop_s: None, ..clip.with_channels(channels) };
    (part, Timing { shift_s: -kept_s[0], kept_s, ..Timing::SAME })
}

pub(super) fn reverse(clip: &Clip) -> (Clip, Timing) {
    let timing = Timing { stretch: -1.0, shift_s: clip.duration_s.into(), ..Timing::SAME };
    (Clip { stop_s: None, ..moved(clip, timing) }, timing)
}

pub(super) fn retime(clip: &Clip, speed: f64) -> (Clip, Timing) {
    let timing = Timing { stretch: speed.recip(), ..Timing::SAME };
    (moved(clip, timing), timing)
}

/// Markers in the hold come to lie on the first frame.
pub(super) fn start_at_first_key(clip: &Clip) -> Result<(Clip, Timing), Refusal> {
    let (_, hold_s) = opening_hold(clip).ok_or(Refusal::Needless("it starts at its first key"))?;
    let timing = Timing { shift_s: -f64::from(hold_s), ..Timing::SAME };
    Ok((moved(clip, timing), timing))
}

fn moved(clip: &Clip, timing: Timing) -> Clip {
    let Timing { stretch, shift_s, .. } = timing;
    let channels = clip.channels.iter().map(|channel| match channel {
        Channel::Translation(node, track) => Channel::Translation(*node, track.retimed(stretch, shift_s)),
        Channel::Rotation(node, track) => Channel::Rotation(*node, track.retimed(stretch, shift_s)),
        Channel::Scale(node, track) => Channel::Scale(*node, track.retimed(stretch, shift_s)),
        Channel::Morph(morph, track) => Channel::Morph(*morph, track.retimed(stretch, shift_s)),
        Channel::Control(control, track) => Channel::Control(*control, track.retimed(stretch, shift_s)),
    });
    let after = |time_s: f32| timing.after(time_s.into()) as f32;
    let (duration_s, stop_s) = (after(clip.duration_s).max(after(0.0)), clip.stop_s.map(after));
    Clip { duration_s, stop_s, ..clip.with_channels(channels.collect()) }
}
