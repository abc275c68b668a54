//! What resolving a timeline is charged for.

use super::{Error, Setup, Source};
use crate::model::{Budget, Model, OverBudget};

pub(super) fn for_timeline() -> Budget {
    Budget::new("resolving the timeline")
}

/// A step is one stretch of a clock, or one try of a condition.
pub(super) fn spend_steps(budget: &Budget, steps: usize) -> Result<(), Error> {
    budget.spend("steps under changing parameters", steps, 48).map_err(Error::from)
}

/// Refuses a valid setup whose lanes would be too large: each use of a clip gets its own list of that clip's markers, and
/// each layer its own mask.
pub(super) fn check_size(model: &Model, setup: &Setup) -> Result<(), Error> {
    let (budget, mut markers) = (for_timeline(), vec![0; model.clips.len()]);
    setup.markers.iter().for_each(|marker| markers[marker.clip.0] += 1 + marker.name.len() / 64);
    let mut sources: Vec<&Source> = setup.layers.iter().flat_map(|layer| &layer.cues).map(|cue| &cue.source).collect();
    while let Some(source) = sources.pop() {
        let own = source.as_clip().map_or(0, |clip| markers[clip.0] + setup.markers.len() / 128);
        budget.spend("cues times markers", own, 128)?;
        sources.extend(source.children());
    }
    let properties = model.nodes.len() + model.rest.scalars.len() + setup.layers.len() / 16;
    budget.spend("layers times joints", setup.layers.len().saturating_mul(properties), 16).map_err(Error::from)
}

impl From<OverBudget> for Error {
    fn from(cause: OverBudget) -> Self {
        Self::new(cause.to_string())
    }
}
