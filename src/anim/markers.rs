//! Which markers playback passes between two times.

use super::Parameter;
use super::lane::Lane;
use super::parameter::Readings;
use super::source::{Kind, Mark, Tree, phase_of};
use super::span::Span;

/// The most passes of one marker that one call reports, so that no step can hang it.
const MAX_PASSES: f64 = 65_536.0;
/// And of all markers together.
const MOST_IN_ALL: usize = 1 << 20;
/// A marker counts as reached this share of a pass early. Steps often end exactly on one, where the rounding of a live
/// edit would otherwise put it ahead again, or behind.
const SLACK: f64 = 1e-9;

/// One pass of a marker.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing {
    /// An index into the setup's markers.
    pub marker: usize,
    /// An index into the setup's layers.
    pub layer: usize,
    /// When it was passed, on the timeline.
    pub time_s: f64,
    /// Its source's share of the layer then, from 0 to 1: below 1 during a fade.
    pub weight: f32,
}

/// Crossings in `(earlier_s, later_s]`, so that adjacent ranges never share one, in order of time. A marker on the very
/// frame where a cue starts counts as passed just after that start. Returns whether no limit left any out.
pub(super) fn crossings(
    lanes: &[Lane],
    parameters: &[Parameter],
    [earlier_s, later_s]: [f64; 2],
    found: &mut Vec<Crossing>,
) -> bool {
    let mut room = Room { passes: MOST_IN_ALL, has_sufficed: true };
    found.clear();
    for (layer, lane) in lanes.iter().enumerate().filter(|(_, lane)| lane.weight > 0.0) {
        let (started, mut gone_s) = (lane.spans.partition_point(|span| span.start_s < later_s), later_s);
        for (index, span) in lane.spans[..started].iter().enumerate().rev() {
            for stretch in span.stretches(earlier_s).take_while(|it| it.from_s < gone_s).filter(|it| it.rate != 0.0) {
                let (from_s, to_s) = (earlier_s.max(stretch.from_s), gone_s.min(stretch.to_s));
                let range = Range { ends_s: [from_s, to_s].map(|it| span.time_at(it)), closed: from_s == span.start_s };
                visit(&span.tree, range, stretch.rate > 0.0, &mut room, &mut |clip, mark, source_s| {
                    let time_s = (from_s + (source_s - range.ends_s[0]) / stretch.rate).max(from_s).min(to_s);
                    let now = Readings::new(parameters, time_s);
                    if from_s < to_s && lane.weight_at(now) > 0.0 && span.tree.leaves_to(clip, &mark.name, now) {
                        let started = lane.spans[index + 1..].iter().take_while(|later| later.start_s < time_s);
                        let fade_out = |weight: f32, later: &Span| weight * (1.0 - later.weight_at(time_s));
                        let weight = started.fold(span.weight_at(time_s), fade_out);
                        found.push(Crossing { marker: mark.marker, layer, time_s, weight });
                    }
                });
            }
            gone_s = gone_s.min(span.start_s + span.fade_s);
            if gone_s <= earlier_s {
                break;
            }
        }
    }
    found.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
    room.has_sufficed
}

/// How many more passes may be looked at.
struct Room {
    passes: usize,
    has_sufficed: bool,
}

/// A stretch of a source's unwrapped time, in the order of play. It includes its second end, and its first if `closed`.
#[derive(Clone, Copy)]
struct Range {
    ends_s: [f64; 2],
    closed: bool,
}

/// Calls `pass` with each marker that any clip passes, playing or not, after that clip and before the tree's time then.
fn visit(tree: &Tree, range: Range, forwards: bool, room: &mut Room, pass: &mut dyn FnMut(&Tree, &Mark, f64)) {
    if let Kind::Clip(_) = tree.kind {
        let sign = if forwards { 1.0 } else { -1.0 };
        for mark in &tree.marks {
            // Counted in whole passes, by the same sum at both ends, so that no rounding can lose or repeat one.
            let [from, to] = range.ends_s.map(|time_s| sign * (phase_of(time_s, tree.duration_s) - mark.phase));
            let first = if range.closed { (from - SLACK).ceil() } else { (from + SLACK).floor() + 1.0 };
            let last = (to + SLACK).floor();
            let (first, last) = if tree.looping { (first, last) } else { (first.max(0.0), last.min(0.0)) };
            let wanted = last - first + 1.0;
            let count = (wanted.min(MAX_PASSES) as usize).min(room.passes);
            (room.passes, room.has_sufficed) = (room.passes - count, room.has_sufficed && wanted <= count as f64);
            for cycle in 0..count as u32 {
                pass(tree, mark, (mark.phase + sign * (first + f64::from(cycle))) * tree.duration_s);
            }
        }
        return;
    }
    for branch in tree.branches() {
        let below = Range { ends_s: range.ends_s.map(|time_s| tree.time_below(branch, time_s)), ..range };
        visit(&branch.tree, below, forwards, room, &mut |clip, mark, time_s| {
            pass(clip, mark, tree.time_above(branch, time_s))
        });
    }
}
