//! Adds up root motion along a timeline.
//!
//! Travel depends on the past. It is summed over a fixed grid of times from a fixed start, so the
//! answer for a time never depends on which times were asked for before.

use std::f64::consts::{PI, TAU};

use super::kernel::layer_share;
use super::lane::Lane;
use super::parameter::Readings;
use super::root::{Root, Stride};
use super::source::{Kind, Tree, phase_of};
use super::{LayerMode, Parameter, STEP_S};
use crate::model::Value;

const STEPS_PER_CHECKPOINT: usize = 8;
const LONGEST_S: f64 = 86_400.0;
/// A limit on the steps multiplied by the sources that may play in each.
const MOST_STEPS: f64 = 16e6;

/// For how long travel is added up.
pub(super) fn longest_s(lanes: &[Lane]) -> f64 {
    let sources: usize = lanes.iter().map(|lane| lane.most_sources).sum();
    LONGEST_S.min(MOST_STEPS * STEP_S / sources as f64)
}

#[derive(Clone, Debug)]
pub(super) struct Travel {
    since_s: f64,
    /// The travel at `since_s` and at every so many steps after it, as far as has been asked for.
    checkpoints: Vec<Stride>,
}

impl Travel {
    pub fn new(since_s: f64, so_far: Stride) -> Self {
        Self { since_s, checkpoints: vec![so_far] }
    }

    /// Makes room for the checkpoints up to a time, so that playing that far allocates nothing.
    pub fn reserve(&mut self, until_s: f64) {
        self.checkpoints
            .reserve(Self::checkpoints_within(until_s - self.since_s).saturating_sub(self.checkpoints.len()));
    }

    pub fn forget_after(&mut self, time_s: f64) {
        self.checkpoints.truncate(Self::checkpoints_within(time_s - self.since_s));
    }

    fn checkpoints_within(length_s: f64) -> usize {
        1 + (length_s.min(LONGEST_S) / STEP_S) as usize / STEPS_PER_CHECKPOINT
    }

    pub fn at(&mut self, root: &Root, lanes: &[Lane], parameters: &[Parameter], now_s: f64) -> Stride {
        let now_s = now_s.max(self.since_s).min(self.since_s + longest_s(lanes));
        let steps = ((now_s - self.since_s) / STEP_S) as usize;
        let time_of = |step: usize| self.since_s + step as f64 * STEP_S;
        let known = (steps / STEPS_PER_CHECKPOINT).min(self.checkpoints.len() - 1);
        let mut total = self.checkpoints[known];
        for step in known * STEPS_PER_CHECKPOINT..steps {
            total = total.then(stride(root, lanes, parameters, time_of(step), time_of(step + 1)));
            if step + 1 == self.checkpoints.len() * STEPS_PER_CHECKPOINT {
                self.checkpoints.push(total);
            }
        }
        total.then(stride(root, lanes, parameters, time_of(steps), now_s))
    }
}

/// The mixed travel over a short time, by the same rules as the root's translation.
pub(super) fn stride(root: &Root, lanes: &[Lane], parameters: &[Parameter], from_s: f64, to_s: f64) -> Stride {
    // A step is split where a span starts, so that each side of a cut travels only for its own share of it.
    let (mut total, mut from_s) = (Stride::default(), from_s);
    while from_s < to_s {
        let next = |lane: &Lane| Some(lane.spans.get(lane.spans.partition_point(|it| it.start_s <= from_s))?.start_s);
        let until_s = lanes.iter().filter_map(next).fold(to_s, f64::min);
        total = total.then(unbroken_stride(root, lanes, parameters, from_s, until_s));
        from_s = until_s;
    }
    total
}

fn unbroken_stride(root: &Root, lanes: &[Lane], parameters: &[Parameter], from_s: f64, to_s: f64) -> Stride {
    let lerp = |a: Stride, b: Stride, share: f32| a.plus(b, share).plus(a, -share);
    let middle_s = 0.5 * (from_s + to_s);
    let now = Readings::new(parameters, middle_s);
    let (mut total, mut claimed) = (Stride::default(), 0.0);
    // Additive layers leave their own displacement in the pose.
    let carriers = lanes.iter().filter(|lane| lane.weight_at(now) > 0.0 && lane.mode != LayerMode::Additive);
    for lane in carriers.filter(|lane| lane.nodes[root.carrier_node().0]) {
        let (mut own, mut keyed) = (total, 0.0f32);
        for span in lane.spans_at(middle_s) {
            let (side, side_keyed) =
                tree_stride(root, &span.tree, [span.time_at(from_s), span.time_at(to_s)], now, total);
            own = lerp(own, side, span.weight_at(middle_s));
            keyed = keyed.mix(side_keyed, span.weight_at(middle_s));
        }
        if keyed > 0.0 {
            total = lerp(total, own, layer_share(lane.mode, lane.weight_at(now), keyed, &mut claimed));
        }
    }
    total
}

/// A source's travel between two of its unwrapped times, and how much of the source keys the root. A clip that does not
/// key it gives `below`.
pub(super) fn tree_stride(
    root: &Root,
    tree: &Tree,
    times_s: [f64; 2],
    now: Readings<'_>,
    below: Stride,
) -> (Stride, f32) {
    let Kind::Clip(clip) = tree.kind else {
        return tree.playing(now).fold((below, 0.0), |(sum, keyed), (branch, share)| {
            let (own, own_keyed) =
                tree_stride(root, &branch.tree, times_s.map(|t| tree.time_below(branch, t)), now, below);
            (sum.plus(own, share).plus(below, -share), keyed + own_keyed * share)
        });
    };
    if !root.is_keyed_in(clip) {
        return (below, 0.0);
    }
    let cycles = times_s.map(|time_s| if tree.looping { phase_of(time_s, tree.duration_s).floor() } else { 0.0 });
    let within = |end: usize| (times_s[end] - cycles[end] * tree.duration_s).clamp(0.0, tree.duration_s) as f32;
    let loops = root.travel(clip, tree.duration_s as f32).repeated((cycles[1] - cycles[0]) as i64);
    let stride = root.travel(clip, within(0)).inverse().then(loops).then(root.travel(clip, within(1)));
    (Stride { turn_rad: (stride.turn_rad + PI).rem_euclid(TAU) - PI, ..stride }, 1.0)
}
