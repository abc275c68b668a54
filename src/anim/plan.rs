//! Which clips play at a time, where and how strongly. No joint is touched here.

use super::lane::Lane;
use super::parameter::Readings;
use super::source::{Kind, Tree};
use crate::model::ClipId;

/// One clip's part in the pose at some time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playing {
    /// An index into the setup's layers.
    pub layer: usize,
    /// The clip.
    pub clip: ClipId,
    /// The clip's own time, within its duration.
    pub time_s: f32,
    /// Its share of the layer after fades and blends, from 0 to 1. The layer's weight is not counted.
    pub weight: f32,
}

/// An instruction for a machine with a stack of poses.
///
/// Take one layer that is a quarter of the way through a crossfade from walk to run:
///
/// | Step | The stack afterwards | The pose afterwards |
/// |---|---|---|
/// | `Sample(walk)` | walk | rest |
/// | `Sample(run)` | walk, run | rest |
/// | `Mix(0.25)` | 75% walk and 25% run | rest |
/// | `Apply(0)` | empty | that mix, wherever the layer keys it |
///
/// Had the layer been playing nothing before the run, `Below` would stand in place of `Sample(walk)`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// Push the pose from below the layer, with a clip's channels written over it.
    Sample(Playing),
    /// Push the pose from below the layer.
    Below,
    /// Pop a pose and mix it into the one under it, by this share.
    Mix(f32),
    /// Pop the only pose and apply it as this layer.
    Apply(usize),
}

/// Fills `steps` with the work that makes the pose at a time.
///
/// The cues and fades are as at `as_of_s`. That is the same time, unless cues are to run back to before they began.
pub(super) fn plan(lanes: &[Lane], now: Readings<'_>, as_of_s: f64, steps: &mut Vec<Step>) {
    let now_s = now.time_s;
    steps.clear();
    for (layer, lane) in lanes.iter().enumerate().filter(|(_, lane)| lane.weight_at(now) > 0.0) {
        let spans = lane.spans_at(as_of_s);
        let covered = spans.first().is_some_and(|span| span.weight_at(as_of_s) >= 1.0);
        if !covered {
            steps.push(Step::Below);
        }
        for (index, span) in spans.iter().enumerate() {
            let fade = span.weight_at(as_of_s);
            let weight =
                spans[index + 1..].iter().fold(fade, |weight, later| weight * (1.0 - later.weight_at(as_of_s)));
            push_tree(&span.tree, span.time_at(now_s), now_s == span.start_s, layer, weight, now, steps);
            if index > 0 || !covered {
                steps.push(Step::Mix(fade));
            }
        }
        steps.push(Step::Apply(layer));
    }
}

/// Adds steps that leave exactly one more pose on the stack.
fn push_tree(
    tree: &Tree,
    time_s: f64,
    keep_end: bool,
    layer: usize,
    weight: f32,
    now: Readings<'_>,
    steps: &mut Vec<Step>,
) {
    if let Kind::Clip(clip) = tree.kind {
        return steps.push(Step::Sample(Playing { layer, clip, time_s: tree.wrap(time_s, keep_end) as f32, weight }));
    }
    let mut total = 0.0;
    for (branch, share) in tree.playing(now) {
        push_tree(&branch.tree, tree.time_below(branch, time_s), keep_end, layer, weight * share, now, steps);
        if total > 0.0 {
            steps.push(Step::Mix(share / (total + share)));
        }
        total += share;
    }
    if total == 0.0 {
        steps.push(Step::Below);
    }
}
