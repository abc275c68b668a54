//! Checks a setup against a model, so that the mixer can trust it.

use std::fmt;

use super::{IkGoal, Input, Layer, Parameter, Setup, Source};
use crate::model::{ClipId, Model, NodeId};

/// How deep blends may nest.
pub(crate) const MAX_DEPTH: usize = 16;
/// The most parameters, states in a layer, and members of a plane. Each of those lists is searched one item at a time.
pub(crate) const MAX_NAMED: usize = 256;
/// Each member of such a blend would need a clock of its own.
pub(crate) const STEERED_OUT_OF_SYNC: &str =
    "a blend that is not in sync cannot hold a source that follows a parameter; give that a layer of its own";
/// Far beyond any use, and small enough that no product of a setup's numbers overflows.
pub(crate) const MAX_MAGNITUDE: f64 = 1e9;

/// A setup that does not suit its model: an id out of range, a name that it lacks, a number that cannot be used, or
/// switches that go round in no time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    cause: String,
    /// The layer that cannot be played out, and the switch there that is to blame.
    pub(crate) layer: Option<usize>,
    pub(crate) switch: Option<usize>,
    pub(crate) is_over_budget: bool,
}

impl Error {
    pub(super) fn new(cause: String) -> Self {
        Self { cause, layer: None, switch: None, is_over_budget: false }
    }

    pub(super) fn in_layer(self, layer: usize) -> Self {
        Self { layer: Some(layer), ..self }
    }

    pub(super) fn at_switch(self, switch: usize) -> Self {
        Self { switch: Some(switch), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}

pub(crate) fn validate(model: &Model, setup: &Setup) -> Result<(), Error> {
    let clip = |id: ClipId| index("clip", id.0, model.clips.len());
    let node = |id: NodeId| index("node", id.0, model.nodes.len());
    let known = |name: &Option<String>| name.iter().try_for_each(|name| parameter_named(setup, name));
    distinct("parameter", setup.parameters.iter().map(|it| &it.name))?;
    each("parameter", &setup.parameters, parameter)?;
    each("layer", &setup.layers, |layer| {
        known(&layer.weight_parameter)?;
        layer.morph_parameters.iter().try_for_each(|(_, name)| parameter_named(setup, name))?;
        states(setup, layer)?;
        amount("weight", layer.weight)?;
        layer.mask.iter().flatten().chain(&layer.except).copied().try_for_each(node)?;
        for &(morph, weight) in &layer.morphs {
            index("part", morph.part.0, model.parts.len())?;
            index("morph target", morph.target, model.mesh_of(morph.part).morphs.len())?;
            number("morph weight", weight)?;
        }
        for &(control, value) in &layer.controls {
            if !model.controls.all.contains(&control) {
                return Err(Error::new(format!("the model has no {control:?}")));
            }
            number("expression's weight", value)?;
        }
        each("cue", &layer.cues, |cue| {
            number("time", cue.at_s)?;
            amount("fade", cue.fade_s)?;
            number("speed", cue.speed)?;
            number("phase", cue.phase.unwrap_or(0.0))?;
            known(&cue.speed_parameter)?;
            source(model, setup, &cue.source, 0).map(drop)
        })
    })?;
    each("marker", &setup.markers, |marker| clip(marker.clip).and(number("time", marker.time_s)))?;
    each("transition", &setup.transitions, |transition| {
        [transition.from, transition.to, Some(transition.via)].into_iter().flatten().try_for_each(clip)?;
        amount("fade", transition.fade_s)
    })?;
    each("IK chain", &setup.ik, |ik| {
        [ik.tip].into_iter().chain(ik.follows).try_for_each(node)?;
        known(&ik.weight_parameter)?;
        amount("weight", ik.weight)?;
        let (IkGoal::Reach { pole: extra } | IkGoal::LookAt { axis: extra }) = ik.goal;
        let mut coordinates = [ik.target, extra.unwrap_or_default()].into_iter().flat_map(|point| point.to_array());
        coordinates.try_for_each(|value| number("coordinate", value))?;
        let above = model.ancestors(ik.tip).count();
        if ik.bones > above {
            return Err(Error::new(format!("it has {} bones, but its tip has only {above} joints above it", ik.bones)));
        }
        Ok(())
    })?;
    each("turn", &setup.turns, |&(joint, _)| node(joint))?;
    each("spring", &setup.springs.chains, |&(joint, it)| {
        node(joint)
            .and(amount("stiffness", it.stiffness))
            .and(amount("drag", it.drag))
            .and(number("gravity", it.gravity))
    })?;
    each("collider", &setup.springs.colliders, |&(joint, radius)| node(joint).and(amount("radius", radius)))?;
    setup.root.map_or(Ok(()), node)
}

pub(super) fn parameter(it: &Parameter) -> Result<(), Error> {
    number("value", it.value)?;
    it.keys.iter().try_for_each(|&(time_s, value)| number("time", time_s).and(number("value", value)))?;
    if it.keys.is_sorted_by(|a, b| a.0 <= b.0) { Ok(()) } else { Err(Error::new("its keys are out of order".into())) }
}

pub(super) fn parameter_named(setup: &Setup, name: &str) -> Result<(), Error> {
    setup.parameter(name).map(drop).ok_or_else(|| Error::new(format!("there is no parameter \"{name}\"")))
}

fn states(setup: &Setup, layer: &Layer) -> Result<(), Error> {
    if !layer.states.is_empty() && layer.states.len() != layer.cues.len() {
        return Err(Error::new(format!("it names {} states for {} cues", layer.states.len(), layer.cues.len())));
    }
    distinct("state", layer.states.iter())?;
    each("switch", &layer.switches, |switch| {
        if let Some(name) = switch.from.iter().chain([&switch.to]).find(|name| !layer.states.contains(name)) {
            return Err(Error::new(format!("there is no state \"{name}\"")));
        }
        switch.when.parameters().into_iter().try_for_each(|name| parameter_named(setup, name))?;
        amount("fade", switch.fade_s)
    })
}

fn distinct<'a>(noun: &str, mut names: impl ExactSizeIterator<Item = &'a String>) -> Result<(), Error> {
    few(noun, names.len())?;
    let mut seen = std::collections::HashSet::new();
    let repeated = names.find(|name| !seen.insert(*name));
    repeated.map_or(Ok(()), |name| Err(Error::new(format!("two {noun}s are called \"{name}\""))))
}

fn few(noun: &str, count: usize) -> Result<(), Error> {
    if count <= MAX_NAMED {
        Ok(())
    } else {
        Err(Error::new(format!("there are more {noun}s than the limit of {MAX_NAMED}")))
    }
}

/// Returns whether a parameter steers it.
fn source(model: &Model, setup: &Setup, tree: &Source, depth: usize) -> Result<bool, Error> {
    if depth > MAX_DEPTH {
        return Err(Error::new(format!("blends nest deeper than the limit of {MAX_DEPTH}")));
    }
    let mut inputs = Vec::new();
    match tree {
        Source::Clip(clip) => index("clip", clip.0, model.clips.len())?,
        Source::Blend { members, .. } => members
            .iter()
            .try_for_each(|member| amount("weight", member.weight).and(number("offset", member.offset_s)))?,
        Source::Space { stops, .. } | Source::DrivenSpace { stops, .. } => {
            stops.iter().try_for_each(|stop| number("position", stop.position))?;
            inputs.extend(tree.layout().into_iter().flat_map(|(_, point)| point));
        }
        Source::Plane { spots, point } => {
            few("member", spots.len())?;
            spots.iter().flat_map(|spot| spot.position.to_array()).try_for_each(|it| number("position", it))?;
            inputs.extend_from_slice(point);
        }
    }
    inputs.iter().try_for_each(|input| match input {
        Input::Fixed(value) => number("value", *value),
        Input::Parameter(name) => parameter_named(setup, name),
    })?;
    let mut is_steered = inputs.iter().any(|input| input.parameter().is_some());
    for child in tree.children() {
        is_steered |= source(model, setup, child, depth + 1)?;
    }
    if is_steered && matches!(tree, Source::Blend { synced: false, .. }) {
        return Err(Error::new(STEERED_OUT_OF_SYNC.into()));
    }
    Ok(is_steered)
}

fn each<T>(noun: &str, items: &[T], check: impl Fn(&T) -> Result<(), Error>) -> Result<(), Error> {
    items
        .iter()
        .enumerate()
        .try_for_each(|(at, item)| check(item).map_err(|cause| Error::new(format!("{noun} {at}: {cause}"))))
}

fn index(noun: &str, index: usize, count: usize) -> Result<(), Error> {
    if index < count { Ok(()) } else { Err(Error::new(format!("there is no {noun} {index}, only {count} in all"))) }
}

pub(super) fn number(what: &str, value: impl Into<f64>) -> Result<(), Error> {
    within(what, value.into(), -MAX_MAGNITUDE)
}

pub(super) fn amount(what: &str, value: impl Into<f64>) -> Result<(), Error> {
    within(what, value.into(), 0.0)
}

fn within(what: &str, value: f64, least: f64) -> Result<(), Error> {
    if (least..=MAX_MAGNITUDE).contains(&value) {
        return Ok(());
    }
    Err(Error::new(format!("the {what} is {value}, but must be from {least} to {MAX_MAGNITUDE}")))
}
