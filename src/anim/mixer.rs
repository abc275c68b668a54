//! A resolved setup, from which the pose at any time follows.

use glam::Affine3A;

use super::kernel::Scratch;
use super::lane::Lane;
use super::moment::keep_moment;
use super::parameter::Readings;
use super::plan::{Step, plan};
use super::root::{Root, Stride, root_node};
use super::span::Span;
use super::springs::Springs;
use super::travel::{self, Travel};
use super::validate::{self, validate};
use super::{Crossing, Cue, Error, Playing, RootMotion, STEP_S, Setup, budget, constraints, ik, markers, states};
use crate::model::{Model, Pose};

/// States that never settle are worked out for this long past the last key, and past any time that is posed.
const LOOK_AHEAD_S: f64 = 120.0;

/// Gives the pose of a [`Setup`] at any time on its timeline.
///
/// It keeps buffers but no history: the same time gives the same bits, whatever was asked before. Methods that take a
/// model need the one that the mixer was made for, and may panic with another.
#[derive(Clone, Debug)]
pub struct Mixer {
    setup: Setup,
    lanes: Vec<Lane>,
    /// How far states that never settle have been followed; infinite if there are none.
    horizon_s: f64,
    /// Why they could not be followed further.
    shortfall: Option<Error>,
    /// What its costliest pose takes of a budget, in steady play.
    pose_cost: usize,
    /// Found on first use, since that reads every clip.
    root: Option<Option<Root>>,
    travel: Travel,
    steps: Vec<Step>,
    scratch: Scratch,
    solver: ik::Solver,
    springs: Option<Box<Springs>>,
    /// Nothing is known of the timeline before this. The springs take it that the first cues were already playing.
    start_s: f64,
    /// Where the springs' steps are counted from.
    grid_origin_s: f64,
}

impl Mixer {
    /// Resolves a setup's waits and transitions. Fails if it refers to something that the model lacks, holds a number
    /// that is not finite or is wrongly negative, or has switches that go round in no time.
    pub fn new(model: &Model, setup: Setup) -> Result<Self, Error> {
        let mut mixer = Self {
            setup: Setup::default(),
            lanes: Vec::new(),
            horizon_s: f64::INFINITY,
            shortfall: None,
            pose_cost: 0,
            root: None,
            travel: Travel::new(0.0, Stride::default()),
            steps: Vec::new(),
            scratch: Scratch::default(),
            solver: ik::Solver::default(),
            springs: None,
            start_s: 0.0,
            grid_origin_s: 0.0,
        };
        mixer.set_setup(model, setup)?;
        Ok(mixer)
    }

    /// The setup that it plays.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Plays another setup. If that fails, as [`Self::new`] can, the old one stays.
    pub fn set_setup(&mut self, model: &Model, mut setup: Setup) -> Result<(), Error> {
        validate(model, &setup)?;
        budget::check_size(model, &setup)?;
        let (mut lanes, from_s) = match self.differs_only_from(&mut setup) {
            Some(from_s) => (self.lanes.clone(), from_s),
            None => (setup.layers.iter().map(|layer| Lane::new(model, &setup, layer)).collect(), f64::NEG_INFINITY),
        };
        let horizon_s = schedule(model, &setup, &mut lanes, from_s.min(self.horizon_s), 0.0)?;
        self.pose_cost = budget::check_pose(model, &setup, &lanes)?;
        (self.horizon_s, self.shortfall) = (horizon_s, None);
        if setup.root != self.setup.root {
            self.root = None;
        }
        if from_s == f64::NEG_INFINITY {
            self.travel = Travel::new(0.0, Stride::default());
            self.springs = Springs::new(model, &setup.springs).map(Box::new);
        }
        (self.setup, self.lanes) = (setup, lanes);
        self.forget_after(from_s);
        if self.setup.root_motion == RootMotion::Accumulate && !self.setup.parameters.is_empty() {
            self.travel.reserve(self.setup.last_key_s());
        }
        Ok(())
    }

    /// If `other` differs in nothing but the values of its parameters, the time from which those differ.
    fn differs_only_from(&self, other: &mut Setup) -> Option<f64> {
        let (own, theirs) = (&self.setup.parameters, &other.parameters);
        if own.is_empty() || !own.iter().map(|it| &it.name).eq(theirs.iter().map(|it| &it.name)) {
            return None;
        }
        let from_s = own.iter().zip(theirs).map(|(own, theirs)| own.agrees_until(theirs)).fold(f64::INFINITY, f64::min);
        let theirs = std::mem::replace(&mut other.parameters, own.clone());
        let is_same = *other == self.setup;
        other.parameters = theirs;
        // The weights that a blend starts with are those of time 0.
        (is_same && from_s > 0.0).then_some(from_s)
    }

    /// Live input: from `at_s` on, a parameter goes in a straight line to `value`, and is there after `ramp_s`.
    ///
    /// This is recorded as keys, in place of any later ones. So the past stays as it was played, and [`Self::setup`] is a take
    /// to play again. A call costs the same however long that is. If it fails, as [`Self::new`] can, nothing has changed.
    pub fn steer(&mut self, model: &Model, parameter: &str, at_s: f64, value: f32, ramp_s: f64) -> Result<(), Error> {
        validate::parameter_named(&self.setup, parameter).and(validate::amount("ramp", ramp_s))?;
        validate::number("time", at_s)?;
        let index = self.setup.parameter_index(Some(parameter)).unwrap_or_default();
        let own = &mut self.setup.parameters[index];
        let first_key = own.keys_until(at_s).saturating_sub(1);
        let (before, mut after) = (own.tail(first_key), own.tail(first_key));
        after.steer(at_s, value, ramp_s);
        validate::parameter(&after)?;
        let from_s = before.agrees_until(&after);
        // A refusal goes back to the old horizon, since following the states as far as `at_s` may be what failed.
        let asked_before_s = if self.horizon_s.is_finite() { self.horizon_s - LOOK_AHEAD_S } else { at_s };
        let mut take_keys = |keys: Vec<(f64, f32)>, asked_s: f64| {
            self.setup.parameters[index].keys.splice(first_key.., keys);
            self.horizon_s = schedule(model, &self.setup, &mut self.lanes, from_s.min(self.horizon_s), asked_s)?;
            Ok(())
        };
        if let Err(error) = take_keys(after.keys, at_s) {
            return take_keys(before.keys, asked_before_s).and(Err(error));
        }
        self.forget_after(from_s);
        Ok(())
    }

    fn forget_after(&mut self, time_s: f64) {
        self.travel.forget_after(time_s - 2.0 * STEP_S);
        self.springs.iter_mut().for_each(|it| it.forget_after(time_s - 2.0 * STEP_S - self.grid_origin_s));
    }

    /// Follows states that never settle until well past a time.
    #[inline]
    pub(super) fn look_ahead(&mut self, model: &Model, time_s: f64) {
        if time_s + LOOK_AHEAD_S / 2.0 > self.horizon_s {
            // Past the limits, the states stay where they have got to.
            let horizon_s = schedule(model, &self.setup, &mut self.lanes, self.horizon_s, time_s);
            self.shortfall = horizon_s.clone().err();
            self.horizon_s = horizon_s.unwrap_or(f64::INFINITY);
        }
    }

    /// Fails if the states cannot be followed, or root motion added up, as far as a time.
    #[cfg(feature = "app")]
    pub(crate) fn check_reach(&mut self, model: &Model, time_s: f64) -> Result<(), Error> {
        let longest_s = travel::longest_s(&self.lanes);
        if self.setup.root_motion == RootMotion::Accumulate && time_s > longest_s {
            let cause =
                format!("{time_s} s is past the limit of {longest_s:.0} s to which its root motion is added up");
            return Err(Error::new(cause));
        }
        self.look_ahead(model, time_s);
        self.shortfall().cloned().map_or(Ok(()), Err)
    }

    /// Why the states have stopped short of a time that was posed.
    pub(crate) fn shortfall(&self) -> Option<&Error> {
        self.shortfall.as_ref()
    }

    pub(crate) fn pose_cost(&self) -> usize {
        self.pose_cost
    }

    /// The name of the state that a layer is in, or is fading to; `None` if it has no states.
    ///
    /// States that go on switching with no key to move them are known for a minute past the latest time that was posed. That
    /// also holds for [`Self::plan`] and [`Self::markers_crossed`].
    pub fn state(&self, layer: usize, time_s: f64) -> Option<&str> {
        let span = self.lanes.get(layer)?.spans_at(finite(time_s).max(0.0)).last()?;
        self.setup.layers[layer].states.get(span.cue).map(String::as_str)
    }

    /// Sets `pose` to the pose at a time. A time that is not finite counts as 0.
    pub fn pose(&mut self, model: &Model, time_s: f64, pose: &mut Pose) {
        let time_s = finite(time_s);
        self.look_ahead(model, time_s);
        self.unswung_pose(model, time_s, time_s, pose);
        self.swing(model, time_s, pose);
        if self.setup.root_motion == RootMotion::Accumulate
            && let Some(root) = cached_root(&mut self.root, model, &self.setup)
        {
            root.carry(self.travel.at(root, &self.lanes, &self.setup.parameters, time_s), pose);
        }
    }

    /// The pose before springs and accumulated travel. [`plan`] explains `as_of_s`.
    #[inline]
    fn unswung_pose(&mut self, model: &Model, time_s: f64, as_of_s: f64, pose: &mut Pose) {
        let is_authored = self.setup.root_motion == RootMotion::Authored;
        let root = if is_authored { None } else { cached_root(&mut self.root, model, &self.setup) };
        let now = Readings::new(&self.setup.parameters, time_s);
        plan(&self.lanes, now, as_of_s, &mut self.steps);
        self.scratch.run(model, &self.lanes, &self.steps, now, root, pose);
        for chain in &self.setup.ik {
            let weight = chain.weight * now.factor(self.setup.parameter_index(chain.weight_parameter.as_deref()));
            if weight > 0.0 {
                self.solver.solve(model, chain, weight, pose);
            }
        }
        self.setup.apply_turns(pose);
        constraints::apply(model, pose);
    }

    /// Adds the springs' swing at a time. They feel root motion even where it is taken out, as they would in a game.
    pub(super) fn swing(&mut self, model: &Model, time_s: f64, pose: &mut Pose) {
        let Some(mut springs) = self.springs.take() else { return };
        springs.swing(model, time_s - self.grid_origin_s, pose, |on_grid_s, unswung| {
            let time_s = on_grid_s + self.grid_origin_s;
            self.unswung_pose(model, time_s, time_s.max(self.start_s), unswung);
            let from_s = (time_s - STEP_S).max(self.start_s);
            let root =
                self.root.as_ref().and_then(Option::as_ref).filter(|_| self.setup.root_motion != RootMotion::Authored);
            let stride =
                root.map(|root| travel::stride(root, &self.lanes, &self.setup.parameters, from_s, from_s + STEP_S));
            stride.unwrap_or_default().to_affine()
        });
        self.springs = Some(springs);
    }

    pub(super) fn has_springs(&self) -> bool {
        self.springs.is_some()
    }

    /// For a timeline whose past has been forgotten. The springs then step by the first source's own time, so that a moment
    /// of it has one pose whether it was played or sought.
    pub(super) fn start_at_first_cue(&mut self) {
        let Some(span) = self.spans(0).first() else { return };
        let lead_s = if span.speed == 0.0 { 0.0 } else { span.time_at(span.start_s) / span.speed };
        (self.start_s, self.grid_origin_s) = (span.start_s, span.start_s - lead_s);
    }

    /// A copy for posing at many scattered times, at each of which springs would have to warm up.
    #[cfg(feature = "app")]
    pub(crate) fn without_springs(&self) -> Self {
        Self { springs: None, setup: Setup { springs: Default::default(), ..self.setup.clone() }, ..self.clone() }
    }

    /// The clips that make the pose at a time, with their own times and their weights.
    pub fn plan(&self, time_s: f64) -> Vec<Playing> {
        let mut steps = Vec::new();
        plan(&self.lanes, Readings::new(&self.setup.parameters, finite(time_s)), finite(time_s), &mut steps);
        steps
            .into_iter()
            .filter_map(|step| if let Step::Sample(playing) = step { Some(playing) } else { None })
            .collect()
    }

    /// When the last cue has faded in and played through once, and the parameters' keys are over. States that go on switching
    /// count until they come round.
    pub fn duration_s(&self) -> f64 {
        let last_key_s = self.setup.last_key_s();
        let ends = self.lanes.iter().filter_map(|lane| {
            let round_s = lane.goes_on.then(|| states::first_repeat_s(&lane.spans, last_key_s)).flatten();
            round_s.or_else(|| lane.spans.last().map(|span| span.played_once_s().max(span.start_s + span.fade_s)))
        });
        ends.fold(last_key_s, f64::max)
    }

    /// The markers passed on the way from one time to another, in the order passed; `to_s` may be the earlier.
    ///
    /// A range includes its later end only, so however a stretch of time is cut into steps, each pass is reported exactly
    /// once, through loops and reverse play. In a synced blend, only the heaviest member with a name reports it. One call
    /// reports at most 65,536 passes of a marker, and about a million in all.
    pub fn markers_crossed(&self, from_s: f64, to_s: f64) -> Vec<Crossing> {
        let mut found = Vec::new();
        self.find_crossings(from_s, to_s, &mut found);
        found
    }

    /// As [`Self::markers_crossed`], into a buffer. Returns whether no limit left any out.
    pub(crate) fn find_crossings(&self, from_s: f64, to_s: f64, found: &mut Vec<Crossing>) -> bool {
        let (from_s, to_s) = (finite(from_s), finite(to_s));
        let are_all =
            markers::crossings(&self.lanes, &self.setup.parameters, [from_s.min(to_s), from_s.max(to_s)], found);
        if to_s < from_s {
            found.reverse();
        }
        are_all
    }

    /// How root motion has moved the character since time 0, whatever the setup's [`RootMotion`]. With
    /// [`RootMotion::InPlace`], this is the transform for a game to apply to the instance. It is added up for a day, or
    /// for less if more than three sources play at once.
    pub fn travel(&mut self, model: &Model, time_s: f64) -> Affine3A {
        self.stride_so_far(model, time_s).to_affine()
    }

    /// How fast root motion carries the character over the ground at a time, in units a second.
    pub fn speed(&mut self, model: &Model, time_s: f64) -> f32 {
        let time_s = finite(time_s);
        self.look_ahead(model, time_s);
        let Some(root) = cached_root(&mut self.root, model, &self.setup) else { return 0.0 };
        let stride = travel::stride(root, &self.lanes, &self.setup.parameters, time_s, time_s + STEP_S);
        (stride.shift.length() / STEP_S) as f32
    }

    /// The character's mean velocity over the whole timeline, to its right and ahead; and how fast it turns to its right, in
    /// radians a second.
    #[cfg(feature = "app")]
    pub(crate) fn mean_velocity(&mut self, model: &Model) -> (glam::Vec2, f32) {
        use glam::Vec3Swizzles;
        const STEPS: u16 = 64;
        let duration_s = self.duration_s();
        let Some(root) = cached_root(&mut self.root, model, &self.setup).filter(|_| duration_s > 0.0) else {
            return Default::default();
        };
        let time_of = |step: u16| duration_s * f64::from(step) / f64::from(STEPS);
        let strides = (0..STEPS)
            .map(|at| travel::stride(root, &self.lanes, &self.setup.parameters, time_of(at), time_of(at + 1)));
        let mean = strides.fold(Stride::default(), |sum, it| sum.plus(it, 1.0 / duration_s as f32));
        let (shift, front) = (mean.shift.as_vec2(), model.front.xz());
        (glam::Vec2::new(front.perp_dot(shift), front.dot(shift)), -mean.turn_rad as f32)
    }

    /// Makes a live edit of a cue's speed, looping or blend weights smooth: returns `edited` with its phase rewritten so
    /// that the pose at `now_s` stays at the same moment of the source. Put the result in the setup in place of the cue.
    ///
    /// Markers line a synced blend up differently when it loops, so across that edit only its heaviest member is sure
    /// to keep its moment.
    pub fn keep_moment(&self, model: &Model, layer: usize, cue: usize, edited: Cue, now_s: f64) -> Result<Cue, Error> {
        validate(model, &Setup { parameters: self.setup.parameters.clone(), ..Setup::from_cues([edited.clone()]) })?;
        let now_s = finite(now_s);
        match self.spans(layer).iter().rfind(|span| span.cue == cue && span.via.is_none() && span.start_s <= now_s) {
            Some(span) => keep_moment(model, &self.setup, span, edited, now_s),
            None => Ok(edited),
        }
    }

    /// A layer's spans in order of their starts.
    pub(crate) fn spans(&self, layer: usize) -> &[Span] {
        self.lanes.get(layer).map_or(&[], |lane| &lane.spans)
    }

    /// The spans of a layer that have a share in the pose at a time, oldest first.
    #[cfg(feature = "app")]
    pub(crate) fn spans_at(&self, layer: usize, time_s: f64) -> &[Span] {
        self.lanes[layer].spans_at(time_s)
    }

    /// Where a cue's own source plays; `None` if a later cue replaced it while it waited.
    #[cfg(any(test, feature = "app"))]
    pub(crate) fn span_of(&self, layer: usize, cue: usize) -> Option<&Span> {
        self.spans(layer).iter().rfind(|span| span.cue == cue && span.via.is_none())
    }

    pub(super) fn stride_so_far(&mut self, model: &Model, time_s: f64) -> Stride {
        self.look_ahead(model, finite(time_s));
        let root = cached_root(&mut self.root, model, &self.setup);
        root.map_or(Stride::default(), |root| self.travel.at(root, &self.lanes, &self.setup.parameters, finite(time_s)))
    }

    /// How far a layer's last source has travelled at a time within its first pass.
    pub(super) fn stride_within(&mut self, model: &Model, layer: usize, position_s: f64) -> Stride {
        let parts = cached_root(&mut self.root, model, &self.setup).zip(self.lanes[layer].spans.last());
        parts.map_or(Stride::default(), |(root, span)| {
            let now = Readings::new(&self.setup.parameters, span.start_s);
            travel::tree_stride(root, &span.tree, [0.0, position_s], now, Stride::default()).0
        })
    }

    /// Sums travel from here on, for a timeline whose past has been forgotten.
    pub(super) fn resume_travel(&mut self, since_s: f64, so_far: Stride) {
        self.travel = Travel::new(since_s, so_far);
    }
}

/// Works the lanes out again from `from_s` on, and states until well past `asked_s`. Returns the horizon.
fn schedule(model: &Model, setup: &Setup, lanes: &mut [Lane], from_s: f64, asked_s: f64) -> Result<f64, Error> {
    let (horizon_s, budget) = (asked_s.max(setup.last_key_s()) + LOOK_AHEAD_S, budget::for_timeline());
    // A key also splits the step of the clocks that it falls in.
    let range_s = [from_s.min(horizon_s) - 2.0 * STEP_S, horizon_s];
    lanes.iter_mut().enumerate().try_for_each(|(at, lane)| lane.schedule(model, setup, at, range_s, &budget))?;
    Ok(if lanes.iter().any(|lane| lane.goes_on) { horizon_s } else { f64::INFINITY })
}

fn cached_root<'a>(found: &'a mut Option<Option<Root>>, model: &Model, setup: &Setup) -> Option<&'a Root> {
    found.get_or_insert_with(|| Root::new(model, setup.root.or_else(|| root_node(model))?)).as_ref()
}

fn finite(time_s: f64) -> f64 {
    if time_s.is_finite() { time_s.clamp(-1e12, 1e12) } else { 0.0 }
}
