//! A source with its durations, weights and markers worked out, and the way its time reaches its clips.
//!
//! Time passes down the tree unwrapped, so that it only ever grows with the time above. Each clip wraps or clamps its own.
//!
//! Where parameters move the weights, the true duration changes. Such a tree counts time in passes of its longest member
//! instead, which keeps its phase, and [`Tree::pace`] tells how fast that time must run.

use glam::Vec2;

use super::layout::Layout;
use super::parameter::Readings;
use super::{Input, Marker, Setup, Source};
use crate::model::{ClipId, Model};

#[derive(Clone, Debug)]
pub(super) struct Tree {
    pub duration_s: f64,
    pub looping: bool,
    /// A clip's own, or those of the member that a synced blend is aligned to. In order of time.
    pub marks: Vec<Mark>,
    pub kind: Kind,
    /// Set if parameters give the shares of its own branches.
    steering: Option<Box<Steering>>,
    /// Those that give any share in it, at any depth.
    pub parameters: Vec<usize>,
    /// How many sources it is made of.
    pub size: usize,
}

#[derive(Clone, Debug)]
struct Steering {
    layout: Layout,
    /// Each coordinate is its parameter's, if it has one.
    point: [(f32, Option<usize>); 2],
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Clip(ClipId),
    Blend { branches: Vec<Branch>, synced: bool },
}

#[derive(Clone, Debug)]
pub(super) struct Mark {
    /// An index into the setup's markers.
    pub marker: usize,
    pub name: String,
    /// From 0 to 1.
    pub phase: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Branch {
    pub tree: Tree,
    /// The shares of a blend's branches add up to 1, or are all 0. Where it is steered, these are as at time 0.
    pub share: f32,
    offset_s: f64,
    /// `[the blend's phase, the branch's phase]` at each shared marker, rising, over exactly one cycle. Empty if the
    /// phases are simply equal.
    knots: Vec<[f64; 2]>,
}

impl Tree {
    pub fn new(model: &Model, setup: &Setup, source: &Source, looping: bool) -> Self {
        if let Source::Clip(clip) = source {
            return Self::clip(model, &setup.markers, *clip, looping);
        }
        let (children, layout) = (source.children(), source.layout());
        let (weights, offsets, synced): (Vec<f32>, Vec<f64>, bool) = match source {
            Source::Blend { members, synced } => {
                let (weights, offsets) = members.iter().map(|member| (member.weight, member.offset_s)).unzip();
                (weights, offsets, *synced)
            }
            _ => {
                let at_start = |point: &[Input; 2]| Vec2::from(point.each_ref().map(|it| it.value_at(setup, 0.0)));
                let shares = layout.as_ref().map(|(layout, point)| layout.shares(at_start(point))).unwrap_or_default();
                ((0..children.len()).map(|member| shares.of(member)).collect(), vec![0.0; children.len()], true)
            }
        };
        let total: f32 = weights.iter().sum();
        let branch = |(index, child): (usize, &Source)| Branch {
            tree: Self::new(model, setup, child, looping),
            share: if total > 0.0 { weights[index] / total } else { 0.0 },
            offset_s: offsets[index],
            knots: Vec::new(),
        };
        let mut branches: Vec<Branch> = children.into_iter().enumerate().map(branch).collect();

        let steering =
            layout.filter(|(_, point)| point.iter().any(|it| it.parameter().is_some())).map(|(layout, point)| {
                let point = point.map(|it| (it.value_at(setup, 0.0), setup.parameter_index(it.parameter())));
                Box::new(Steering { layout, point })
            });
        let own = steering.iter().flat_map(|it| it.point).filter_map(|(_, parameter)| parameter);
        let mut parameters: Vec<usize> = own.chain(branches.iter().flat_map(|it| it.tree.parameters.clone())).collect();
        parameters.sort_unstable();
        parameters.dedup();

        // The leader does not depend on the weights, so moving them never shifts a member's phase.
        let leader = branches.iter().map(|branch| &branch.tree.marks).find(|marks| synced && !marks.is_empty());
        let marks = leader.cloned().unwrap_or_default();
        for branch in branches.iter_mut().filter(|_| synced) {
            branch.knots = align(&marks, &branch.tree.marks, looping);
        }
        let longest_s = branches.iter().map(|branch| branch.tree.duration_s).fold(0.0, f64::max);
        let mean_s = mean_duration_s(branches.iter().map(|branch| (branch.tree.duration_s, branch.share)));
        let duration_s = mean_s.filter(|_| synced && parameters.is_empty()).unwrap_or(longest_s);
        let size = 1 + branches.iter().map(|branch| branch.tree.size).sum::<usize>();
        Self { duration_s, looping, marks, kind: Kind::Blend { branches, synced }, steering, parameters, size }
    }

    fn clip(model: &Model, markers: &[Marker], clip: ClipId, looping: bool) -> Self {
        let source = &model.clips[clip.0];
        let duration_s = f64::from(source.stop_s.filter(|_| !looping).unwrap_or(source.duration_s));
        let own = markers.iter().enumerate().filter(|(_, marker)| marker.clip == clip);
        let mark = |(marker, it): (usize, &Marker)| Mark {
            marker,
            name: it.name.clone(),
            phase: phase_of(it.time_s, duration_s).clamp(0.0, 1.0),
        };
        let mut marks: Vec<Mark> = own.map(mark).collect();
        marks.sort_by(|a, b| a.phase.total_cmp(&b.phase));
        Self { duration_s, looping, marks, kind: Kind::Clip(clip), steering: None, parameters: Vec::new(), size: 1 }
    }

    /// None for a clip.
    pub fn branches(&self) -> &[Branch] {
        match &self.kind {
            Kind::Clip(_) => &[],
            Kind::Blend { branches, .. } => branches,
        }
    }

    pub fn is_unsynced(&self) -> bool {
        matches!(self.kind, Kind::Blend { synced: false, .. })
    }

    /// Whether a time and the time one duration later give the same pose.
    pub fn is_periodic(&self) -> bool {
        self.looping && !self.is_unsynced() && self.branches().iter().all(|branch| branch.tree.is_periodic())
    }

    /// The times before and after which nothing changes, unless it loops. Offsets can take them beyond the duration.
    pub fn extent_s(&self) -> [f64; 2] {
        let ends = self.branches().iter().flat_map(|it| it.tree.extent_s().map(|end_s| self.time_above(it, end_s)));
        ends.fold([0.0, self.duration_s], |[first_s, last_s], end_s| [first_s.min(end_s), last_s.max(end_s)])
    }

    /// The branches that play, in order, each with its share.
    #[inline]
    pub fn playing<'a>(&'a self, now: Readings<'_>) -> impl Iterator<Item = (&'a Branch, f32)> + use<'a> {
        let steered = self.steering.as_ref().map(|it| {
            it.layout.shares(it.point.map(|(fixed, parameter)| parameter.map_or(fixed, |it| now.of(it))).into())
        });
        let with_share =
            move |(at, branch): (usize, &'a Branch)| (branch, steered.map_or(branch.share, |it| it.of(at)));
        self.branches().iter().enumerate().map(with_share).filter(|(_, share)| *share > 0.0)
    }

    /// How much of its own time passes in a second.
    pub fn pace(&self, now: Readings<'_>) -> f64 {
        if self.duration_s > 0.0 { self.duration_s / self.true_duration_s(now) } else { 1.0 }
    }

    fn true_duration_s(&self, now: Readings<'_>) -> f64 {
        let members = self.playing(now).map(|(branch, share)| (branch.tree.true_duration_s(now), share));
        if self.parameters.is_empty() { None } else { mean_duration_s(members) }.unwrap_or(self.duration_s)
    }

    /// Whether a marker of this name is for `clip`, which is part of this tree, to report. Markers of one name in a synced
    /// blend are one event, which only the heaviest member reports.
    pub fn leaves_to(&self, clip: &Self, name: &str, now: Readings<'_>) -> bool {
        let mut marked = self.playing(now).filter(|(branch, _)| branch.tree.has_mark(name, now));
        match self.kind {
            Kind::Clip(_) => std::ptr::eq(self, clip),
            Kind::Blend { synced: false, .. } => marked.any(|(branch, _)| branch.tree.leaves_to(clip, name, now)),
            Kind::Blend { .. } => {
                marked.min_by(|a, b| b.1.total_cmp(&a.1)).is_some_and(|(it, _)| it.tree.leaves_to(clip, name, now))
            }
        }
    }

    fn has_mark(&self, name: &str, now: Readings<'_>) -> bool {
        match self.kind {
            Kind::Clip(_) => self.marks.iter().any(|mark| mark.name == name),
            Kind::Blend { .. } => self.playing(now).any(|(branch, _)| branch.tree.has_mark(name, now)),
        }
    }

    /// A branch's time when the blend's is `time_s`.
    pub fn time_below(&self, branch: &Branch, time_s: f64) -> f64 {
        if self.is_unsynced() {
            return time_s + branch.offset_s;
        }
        warp(&branch.knots, phase_of(time_s, self.duration_s), false) * branch.tree.duration_s
    }

    /// The reverse of [`Self::time_below`].
    pub fn time_above(&self, branch: &Branch, time_s: f64) -> f64 {
        if self.is_unsynced() {
            return time_s - branch.offset_s;
        }
        warp(&branch.knots, phase_of(time_s, branch.tree.duration_s), true) * self.duration_s
    }

    /// Unwrapped time to a time from 0 to the duration. `keep_end` leaves the very end as it is, where a loop would
    /// show its first frame.
    pub fn wrap(&self, time_s: f64, keep_end: bool) -> f64 {
        if self.looping && self.duration_s > 0.0 && !(keep_end && time_s == self.duration_s) {
            // Rounding must not turn a time on the seam, which is the first frame, into the last.
            let passes = time_s / self.duration_s;
            // Without SSE4, `floor` is a call into the C library.
            let whole = if (0.0..1e15).contains(&passes) { passes as i64 as f64 } else { passes.floor() };
            let within_s = (time_s - whole * self.duration_s).max(0.0);
            if within_s > (1.0 - 2e-11) * self.duration_s { 0.0 } else { within_s }
        } else {
            time_s.clamp(0.0, self.duration_s)
        }
    }

    /// The nearest time at or beyond `time_s`, in the direction of play, that has this phase.
    pub fn next_phase(&self, phase: f64, time_s: f64, forwards: bool) -> Option<f64> {
        // Rounding must not cost a whole loop when the moment is now.
        const SLACK_S: f64 = 1e-7;
        let ahead_s = (phase * self.duration_s - time_s) * if forwards { 1.0 } else { -1.0 } + SLACK_S;
        let ahead_s = if self.looping && self.duration_s > 0.0 { ahead_s.rem_euclid(self.duration_s) } else { ahead_s };
        (ahead_s >= 0.0).then(|| time_s + (ahead_s - SLACK_S).max(0.0) * if forwards { 1.0 } else { -1.0 })
    }

    /// Likewise for a marker of this name. In a blend, it is that of the heaviest member that has one ahead.
    pub fn next_mark(&self, name: &str, time_s: f64, forwards: bool, now: Readings<'_>) -> Option<f64> {
        if let Kind::Clip(_) = self.kind {
            let named = self.marks.iter().filter(|mark| mark.name == name);
            let times = named.filter_map(|mark| self.next_phase(mark.phase, time_s, forwards));
            return times.min_by(|a, b| (a - time_s).abs().total_cmp(&(b - time_s).abs()));
        }
        let mut marked = Vec::from_iter(self.playing(now).filter(|(branch, _)| branch.tree.has_mark(name, now)));
        marked.sort_by(|a, b| b.1.total_cmp(&a.1));
        marked.into_iter().find_map(|(branch, _)| {
            let found_s = branch.tree.next_mark(name, self.time_below(branch, time_s), forwards, now)?;
            Some(self.time_above(branch, found_s))
        })
    }
}

pub(super) fn phase_of(time_s: f64, duration_s: f64) -> f64 {
    if duration_s > 0.0 { time_s / duration_s } else { 0.0 }
}

/// Of durations with their shares. A single pose has no pace of its own: counting it would make the others race as its weight grew.
fn mean_duration_s(members: impl Iterator<Item = (f64, f32)>) -> Option<f64> {
    let paced = members.filter(|&(duration_s, _)| duration_s > 0.0).map(|(duration_s, it)| (duration_s, f64::from(it)));
    let (sum_s, shares) =
        paced.fold((0.0, 0.0), |(sum_s, shares), (duration_s, it)| (sum_s + it * duration_s, shares + it));
    (shares > 0.0).then(|| sum_s / shares)
}

/// Pairs each of the leader's markers with the next of that name in a member, skipping any that would turn time back.
fn align(leader: &[Mark], member: &[Mark], looping: bool) -> Vec<[f64; 2]> {
    let mut knots: Vec<[f64; 2]> = if looping { Vec::new() } else { vec![[0.0; 2]] };
    for lead in leader {
        let mut phases = member.iter().filter(|mark| mark.name == lead.name).map(|mark| mark.phase);
        let (Some(first), Some(last)) = (knots.first(), knots.last()) else {
            knots.extend(phases.next().map(|phase| [lead.phase, phase]));
            continue;
        };
        let cycles = phases.flat_map(|phase| [phase, phase + 1.0]);
        let next = cycles.filter(|&phase| phase > last[1] && phase < first[1] + 1.0).min_by(f64::total_cmp);
        let in_order = lead.phase > last[0] && lead.phase < first[0] + 1.0;
        knots.extend(next.filter(|_| in_order).map(|phase| [lead.phase, phase]));
    }
    if knots.iter().all(|[blend, own]| blend == own) {
        return Vec::new();
    }
    knots.push(knots[0].map(|phase| phase + 1.0));
    knots
}

/// Maps an unwrapped phase through knots that repeat every cycle.
fn warp(knots: &[[f64; 2]], phase: f64, backwards: bool) -> f64 {
    let Some(first) = knots.first() else { return phase };
    let (from, to) = (usize::from(backwards), usize::from(!backwards));
    let cycle = (phase - first[from]).floor();
    let next = knots.partition_point(|knot| knot[from] <= phase - cycle).clamp(1, knots.len() - 1);
    let (a, b) = (knots[next - 1], knots[next]);
    cycle + a[to] + (phase - cycle - a[from]) / (b[from] - a[from]) * (b[to] - a[to])
}
