//! Clips whose times were written in one unit and read in another.

use super::rig::{CheckedSkeleton, keyed_at};
use super::words::number;
use crate::model::{Finding, Severity};

/// A clip that is over sooner cannot be watched.
const BLINK_S: f32 = 0.1;
/// Nobody animates or captures at a higher rate.
const MOST_KEYS_A_SECOND: f32 = 500.0;
/// Many keys that all lie this far apart are milliseconds that were taken for seconds.
const LONG_GAP_S: f32 = 8.0;
const MANY_KEYS: usize = 8;

pub(super) fn time_scales(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    rig.grouped(rig.in_clips(|id, clip| {
        let shown = clip.channels.iter().filter(|it| it.moves() && it.node().is_none_or(|node| rig.shows[node.0]));
        let busiest = shown.max_by_key(|channel| channel.times().len()).filter(|_| clip.duration_s > 0.0)?;
        let times = busiest.times();
        let gap_s = (times[times.len() - 1] - times[0]) / (times.len() - 1) as f32;
        let is_blink = clip.duration_s < BLINK_S && gap_s * MOST_KEYS_A_SECOND < 4.0;
        let guess = if is_blink || (times.len() >= MANY_KEYS && gap_s * MOST_KEYS_A_SECOND < 1.0) {
            match rig.model.choices.tick_rate {
                Some(rate) => format!("Its ticks are read at {rate} a second, and may be frames: try --tick-rate 30."),
                None => "Its seconds or frames may have been written as milliseconds or ticks.".to_owned(),
            }
        } else if times.len() >= MANY_KEYS && times.array_windows().all(|[a, b]| b - a > LONG_GAP_S) {
            "Its times may be milliseconds or ticks, where seconds are expected.".to_owned()
        } else {
            return None;
        };
        let length = match clip.duration_s {
            ..1.0 => format!("{} ms", number(1e3 * clip.duration_s)),
            _ => format!("{} s", number(clip.duration_s)),
        };
        let message = format!("The clip \"{}\" takes {length} for {} keys. {guess}", clip.name, times.len());
        Some((0.0, Finding::new("time-scale", Severity::Warning, message).at(keyed_at(busiest.node(), id, 0.0))))
    }))
}
