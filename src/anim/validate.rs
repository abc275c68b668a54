//! Checks a setup against a model, so that the mixer can trust it.

use std::fmt;

use super::{IkGoal, Setup, Source};
use crate::model::{ClipId, Model, NodeId};

/// How deep blends may nest.
pub(crate) const MAX_DEPTH: usize = 16;
/// Far beyond any use, and small enough that no product of a setup's numbers overflows.
pub(crate) const MAX_MAGNITUDE: f64 = 1e9;

/// A setup that does not suit its model: an id out of range, or a number that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

pub(crate) fn validate(model: &Model, setup: &Setup) -> Result<(), Error> {
    let clip = |id: ClipId| index("clip", id.0, model.clips.len());
    let node = |id: NodeId| index("node", id.0, model.nodes.len());
    each("layer", &setup.layers, |layer| {
        amount("weight", layer.weight)?;
        layer.mask.iter().flatten().copied().try_for_each(node)?;
        for &(morph, weight) in &layer.morphs {
            index("part", morph.part.0, model.parts.len())?;
            index("morph target", morph.target, model.mesh_of(morph.part).morphs.len())?;
            number("morph weight", weight)?;
        }
        for &(control, value) in &layer.controls {
            if !model.controls.all.contains(&control) {
                return Err(Error(format!("the model has no {control:?}")));
            }
            number("expression's weight", value)?;
        }
        each("cue", &layer.cues, |cue| {
            number("time", cue.at_s)?;
            amount("fade", cue.fade_s)?;
            number("speed", cue.speed)?;
            number("phase", cue.phase.unwrap_or(0.0))?;
            source(model, &cue.source, 0)
        })
    })?;
    each("marker", &setup.markers, |marker| clip(marker.clip).and(number("time", marker.time_s)))?;
    each("transition", &setup.transitions, |transition| {
        [transition.from, transition.to, Some(transition.via)].into_iter().flatten().try_for_each(clip)?;
        amount("fade", transition.fade_s)
    })?;
    each("IK chain", &setup.ik, |ik| {
        node(ik.tip)?;
        amount("weight", ik.weight)?;
        let (IkGoal::Reach { pole: extra } | IkGoal::LookAt { axis: extra }) = ik.goal;
        let mut coordinates = [ik.target, extra.unwrap_or_default()].into_iter().flat_map(|point| point.to_array());
        coordinates.try_for_each(|value| number("coordinate", value))?;
        let above = model.ancestors(ik.tip).count();
        if ik.bones > above {
            return Err(Error(format!("it has {} bones, but its tip has only {above} joints above it", ik.bones)));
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

fn source(model: &Model, tree: &Source, depth: usize) -> Result<(), Error> {
    if depth > MAX_DEPTH {
        return Err(Error(format!("blends nest deeper than the limit of {MAX_DEPTH}")));
    }
    match tree {
        Source::Clip(clip) => index("clip", clip.0, model.clips.len())?,
        Source::Blend { members, .. } => members
            .iter()
            .try_for_each(|member| amount("weight", member.weight).and(number("offset", member.offset_s)))?,
        Source::Space { stops, value } => {
            number("value", *value)?;
            stops.iter().try_for_each(|stop| number("position", stop.position))?;
        }
    }
    tree.children().into_iter().try_for_each(|child| source(model, child, depth + 1))
}

fn each<T>(noun: &str, items: &[T], check: impl Fn(&T) -> Result<(), Error>) -> Result<(), Error> {
    items
        .iter()
        .enumerate()
        .try_for_each(|(at, item)| check(item).map_err(|cause| Error(format!("{noun} {at}: {cause}"))))
}

fn index(noun: &str, index: usize, count: usize) -> Result<(), Error> {
    if index < count { Ok(()) } else { Err(Error(format!("there is no {noun} {index}, only {count} in all"))) }
}

fn number(what: &str, value: impl Into<f64>) -> Result<(), Error> {
    within(what, value.into(), -MAX_MAGNITUDE)
}

fn amount(what: &str, value: impl Into<f64>) -> Result<(), Error> {
    within(what, value.into(), 0.0)
}

fn within(what: &str, value: f64, least: f64) -> Result<(), Error> {
    if (least..=MAX_MAGNITUDE).contains(&value) {
        return Ok(());
    }
    Err(Error(format!("the {what} is {value}, but must be from {least} to {MAX_MAGNITUDE}")))
}
