//! A resolved setup, from which the pose at any time follows.

use glam::Affine3A;

use super::kernel::Scratch;
use super::moment::keep_moment;
use super::plan::{Step, plan, plan_as_of};
use super::root::{Root, Stride, root_node};
use super::springs::{self, Springs};
use super::timeline::{Lane, Span};
use super::travel::{self, Travel};
use super::validate::validate;
use super::{Crossing, Cue, Error, Playing, RootMotion, Setup, constraints, ik, markers};
use crate::model::{Model, Pose};

/// Gives the pose of a [`Setup`] at any time on its timeline.
///
/// It keeps buffers but no history: the same time gives the same bits, whatever was asked before. Methods that take a
/// model need the one that the mixer was made for, and may panic with another.
#[derive(Clone, Debug)]
pub struct Mixer {
    setup: Setup,
    lanes: Vec<Lane>,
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
    /// Resolves a setup's waits and transitions. Fails if it refers to something that the model lacks, or holds a number
    /// that is not finite or is wrongly negative.
    pub fn new(model: &Model, setup: Setup) -> Result<Self, Error> {
        let mut mixer = Self {
            setup: Setup::default(),
            lanes: Vec::new(),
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
    pub fn set_setup(&mut self, model: &Model, setup: Setup) -> Result<(), Error> {
        validate(model, &setup)?;
        self.lanes = setup.layers.iter().map(|layer| Lane::new(model, &setup, layer)).collect();
        if setup.root != self.setup.root {
            self.root = None;
        }
        self.travel = Travel::new(0.0, Stride::default());
        self.springs = Springs::new(model, &setup.springs).map(Box::new);
        self.setup = setup;
        Ok(())
    }

    /// Sets `pose` to the pose at a time. A time that is not finite counts as 0.
    pub fn pose(&mut self, model: &Model, time_s: f64, pose: &mut Pose) {
        let time_s = finite(time_s);
        self.unswung_pose(model, time_s, time_s, pose);
        self.swing(model, time_s, pose);
        if self.setup.root_motion == RootMotion::Accumulate
            && let Some(root) = find_root(&mut self.root, model, &self.setup)
        {
            root.carry(self.travel.at(root, &self.lanes, time_s), pose);
        }
    }

    /// Up to the constraints, and without accumulated travel. See [`plan_as_of`].
    #[inline]
    fn unswung_pose(&mut self, model: &Model, time_s: f64, as_of_s: f64, pose: &mut Pose) {
        let is_authored = self.setup.root_motion == RootMotion::Authored;
        let root = if is_authored { None } else { find_root(&mut self.root, model, &self.setup) };
        plan_as_of(&self.lanes, time_s, as_of_s, &mut self.steps);
        self.scratch.run(model, &self.lanes, &self.steps, root, pose);
        for chain in self.setup.ik.iter().filter(|chain| chain.weight > 0.0) {
            self.solver.solve(model, chain, pose);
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
            let from_s = (time_s - springs::STEP_S).max(self.start_s);
            let root =
                self.root.as_ref().and_then(Option::as_ref).filter(|_| self.setup.root_motion != RootMotion::Authored);
            let stride = root.map(|root| travel::stride(root, &self.lanes, from_s, from_s + springs::STEP_S));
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
        plan(&self.lanes, finite(time_s), &mut steps);
        steps
            .into_iter()
            .filter_map(|step| if let Step::Sample(playing) = step { Some(playing) } else { None })
            .collect()
    }

    /// When the last cue has faded in and played through once.
    pub fn duration_s(&self) -> f64 {
        let ends = self.lanes.iter().filter_map(|lane| lane.spans.last()).map(|span| {
            let pass_s = if span.speed == 0.0 { 0.0 } else { span.duration_s() / span.speed.abs() };
            let end_s = if span.tree.looping { span.start_s + pass_s } else { span.still_from_s() };
            end_s.max(span.start_s + span.fade_s)
        });
        ends.fold(0.0, f64::max)
    }

    /// The markers passed on the way from one time to another, in the order passed; `to_s` may be the earlier.
    ///
    /// A range includes its later end only, so however a stretch of time is cut into steps, each pass is reported exactly
    /// once, through loops and reverse play. In a synced blend, only the heaviest member with a name reports it. One call
    /// reports at most 65,536 passes of a marker.
    pub fn markers_crossed(&self, from_s: f64, to_s: f64) -> Vec<Crossing> {
        let mut found = Vec::new();
        self.find_crossings(from_s, to_s, &mut found);
        found
    }

    pub(super) fn find_crossings(&self, from_s: f64, to_s: f64, found: &mut Vec<Crossing>) {
        let (from_s, to_s) = (finite(from_s), finite(to_s));
        markers::crossings(&self.lanes, from_s.min(to_s), from_s.max(to_s), found);
        if to_s < from_s {
            found.reverse();
        }
    }

    /// How root motion has moved the character since time 0, whatever the setup's [`RootMotion`]. With
    /// [`RootMotion::InPlace`], this is the transform for a game to apply to the instance.
    pub fn travel(&mut self, model: &Model, time_s: f64) -> Affine3A {
        self.stride_so_far(model, time_s).to_affine()
    }

    /// How fast root motion carries the character over the ground at a time, in units a second.
    pub fn speed(&mut self, model: &Model, time_s: f64) -> f32 {
        let Some(root) = find_root(&mut self.root, model, &self.setup) else { return 0.0 };
        let stride = travel::stride(root, &self.lanes, finite(time_s), finite(time_s) + travel::STEP_S);
        (stride.shift.length() / travel::STEP_S) as f32
    }

    /// Makes a live edit of a cue's speed, looping or blend weights smooth: returns `edited` with its phase rewritten so
    /// that the pose at `now_s` stays at the same moment of the source. Put the result in the setup in place of the cue.
    ///
    /// Markers line a synced blend up differently when it loops, so across that edit only its heaviest member is sure
    /// to keep its moment.
    pub fn keep_moment(&self, model: &Model, layer: usize, cue: usize, edited: Cue, now_s: f64) -> Result<Cue, Error> {
        validate(model, &Setup::from_cues([edited.clone()]))?;
        Ok(match self.span_of(layer, cue) {
            Some(span) => keep_moment(model, &self.setup.markers, span, edited, finite(now_s)),
            None => edited,
        })
    }

    /// A layer's spans in order of their starts.
    pub(crate) fn spans(&self, layer: usize) -> &[Span] {
        self.lanes.get(layer).map_or(&[], |lane| &lane.spans)
    }

    /// Whether a cue has a share in the pose at a time.
    #[cfg(feature = "app")]
    pub(crate) fn shows(&self, layer: usize, cue: usize, time_s: f64) -> bool {
        self.lanes[layer].spans_at(time_s).iter().any(|span| span.cue == cue && span.via.is_none())
    }

    /// Where a cue's own source plays; `None` if a later cue replaced it while it waited.
    pub(crate) fn span_of(&self, layer: usize, cue: usize) -> Option<&Span> {
        self.spans(layer).iter().rfind(|span| span.cue == cue && span.via.is_none())
    }

    pub(super) fn stride_so_far(&mut self, model: &Model, time_s: f64) -> Stride {
        let root = find_root(&mut self.root, model, &self.setup);
        root.map_or(Stride::default(), |root| self.travel.at(root, &self.lanes, finite(time_s)))
    }

    /// How far a layer's last source has travelled at a time within its first pass.
    pub(super) fn stride_within(&mut self, model: &Model, layer: usize, position_s: f64) -> Stride {
        let parts = find_root(&mut self.root, model, &self.setup).zip(self.lanes[layer].spans.last());
        let still = Stride::default();
        parts.map_or(still, |(root, span)| travel::tree_stride(root, &span.tree, [0.0, position_s], still).0)
    }

    /// Sums travel from here on, for a timeline whose past has been forgotten.
    pub(super) fn resume_travel(&mut self, since_s: f64, so_far: Stride) {
        self.travel = Travel::new(since_s, so_far);
    }
}

fn find_root<'a>(found: &'a mut Option<Option<Root>>, model: &Model, setup: &Setup) -> Option<&'a Root> {
    found.get_or_insert_with(|| Root::new(model, setup.root.or_else(|| root_node(model))?)).as_ref()
}

fn finite(time_s: f64) -> f64 {
    if time_s.is_finite() { time_s.clamp(-1e12, 1e12) } else { 0.0 }
}
