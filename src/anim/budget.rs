//! What resolving a timeline is charged for, and what one of its poses costs.

use super::lane::Lane;
use super::span::Span;
use super::springs::WARM_UP_STEPS;
use super::{Error, Ik, IkGoal, Setup, Source};
use crate::model::{Budget, Model, OverBudget};

pub(super) fn for_timeline() -> Budget {
    Budget::new("resolving the timeline")
}

/// A step is one stretch of a clock, or one try of a comparison.
pub(super) fn spend_steps(budget: &Budget, steps: usize) -> Result<(), Error> {
    budget.spend("steps under changing parameters", steps, 96).map_err(Error::from)
}

/// For a span that starts after the `earlier` ones. It is sought in the transitions, and among the markers.
pub(super) fn spend_span(budget: &Budget, setup: &Setup, earlier: &[Span], start_s: f64) -> Result<(), Error> {
    budget.spend("cues and switches", 1, 3 * size_of::<Span>())?;
    budget.spend("cues times transitions and markers", setup.transitions.len() + setup.markers.len(), 2)?;
    budget.spend("fades at once", still_fading(earlier, start_s), 8).map_err(Error::from)
}

/// How many of the last spans have not fully faded in by a time.
fn still_fading(spans: &[Span], time_s: f64) -> usize {
    spans.iter().rev().take_while(|span| span.start_s + span.fade_s > time_s).count()
}

/// Refuses a valid setup whose lanes would be too large: each use of a clip gets its own list of that clip's markers, and
/// each layer its own mask.
pub(super) fn check_size(model: &Model, setup: &Setup) -> Result<(), Error> {
    let (budget, mut markers) = (for_timeline(), vec![0; model.clips.len()]);
    setup.markers.iter().for_each(|marker| markers[marker.clip.0] += 1 + marker.name.len() / 64);
    let most_markers = markers.iter().copied().max().unwrap_or(0);
    let of_clip = |source: &Source| source.as_clip().map_or(0, |clip| markers[clip.0] + setup.markers.len() / 128);
    let mut sources: Vec<&Source> = setup.layers.iter().flat_map(|layer| &layer.cues).map(|cue| &cue.source).collect();
    while let Some(source) = sources.pop() {
        budget.spend("cues times markers", of_clip(source), 128)?;
        // A blend lines up each member's markers with its leader's.
        budget.spend("markers in blends", source.children().into_iter().map(of_clip).sum(), 2 * most_markers)?;
        sources.extend(source.children());
    }
    let properties = model.nodes.len() + model.rest.scalars.len() + setup.layers.len() / 16;
    budget.spend("layers times joints", setup.layers.len().saturating_mul(properties), 16).map_err(Error::from)
}

/// Refuses a timeline whose costliest pose would take too long. Returns what that costs in steady play.
pub(super) fn check_pose(model: &Model, setup: &Setup, lanes: &[Lane]) -> Result<usize, Error> {
    let of_lane = |Lane { spans, most_sources, .. }: &Lane| {
        let at_once = (0..spans.len()).map(|at| 2 + still_fading(&spans[..at], spans[at].start_s)).max().unwrap_or(1);
        at_once * (most_sources * 8 * (model.nodes.len() + model.rest.scalars.len()) + at_once)
    };
    let of_chain = |ik: &Ik| {
        let per_bone = if matches!(ik.goal, IkGoal::LookAt { .. }) { 8 * ik.bones } else { 0 };
        16 * model.ancestors(ik.tip).count() + (ik.bones + 1) * (100 + per_bone)
    };
    let (of_springs, sum) = (setup.springs.step_cost(model), usize::saturating_add);
    let cost = lanes.iter().map(of_lane).chain(setup.ik.iter().map(of_chain)).fold(of_springs, sum);
    let steps = if of_springs == 0 { 1 } else { WARM_UP_STEPS };
    for_timeline().spend("sources, IK bones and springs in one pose", steps, cost)?;
    Ok(cost)
}

impl From<OverBudget> for Error {
    fn from(cause: OverBudget) -> Self {
        let mut error = Self::new(cause.to_string());
        error.is_over_budget = true;
        error
    }
}
