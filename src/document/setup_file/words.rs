//! The words that a setup uses for modes, and the names that it uses for a model's nodes and morphs.

use std::collections::{HashMap, HashSet};

use crate::anim::{Ease, LayerMode, RootMotion};
use crate::model::{Model, PartId, Skinning};

/// A setting's values and their words. The first is its default.
pub(super) type Words<T> = &'static [(T, &'static str)];

pub(super) const LAYER_MODES: Words<LayerMode> =
    &[(LayerMode::Blend, "blend"), (LayerMode::Override, "override"), (LayerMode::Additive, "additive")];
pub(super) const EASES: Words<Ease> = &[(Ease::Linear, "linear"), (Ease::Smooth, "smooth")];
pub(super) const ROOT_MOTIONS: Words<RootMotion> =
    &[(RootMotion::Authored, "authored"), (RootMotion::InPlace, "in-place"), (RootMotion::Accumulate, "accumulate")];
pub(super) const SKINNINGS: Words<Option<Skinning>> =
    &[(None, "auto"), (Some(Skinning::Linear), "linear"), (Some(Skinning::DualQuaternion), "dq")];
/// Whether an IK chain looks at its target.
pub(super) const IK_MODES: Words<bool> = &[(false, "reach"), (true, "look-at")];

pub(super) const ANY_CLIP: &str = "*";

pub(crate) fn node_names(model: &Model) -> Vec<String> {
    distinct(model.nodes.iter().map(|node| node.name.as_str()).collect())
}

pub(super) fn part_names(model: &Model) -> Vec<String> {
    distinct(model.parts.iter().map(|part| part.name.as_str()).collect())
}

pub(super) fn morph_names(model: &Model, part: PartId) -> Vec<String> {
    distinct(model.mesh_of(part).morphs.iter().map(|morph| morph.name.as_str()).collect())
}

/// The first of a name keeps it, the second is `name#2`, and so on.
fn distinct(names: Vec<&str>) -> Vec<String> {
    let taken: HashSet<&str> = names.iter().copied().collect();
    let mut seen: HashMap<&str, usize> = HashMap::new();
    let numbered = |&name: &&'_ str, count: &mut usize| loop {
        *count += 1;
        let candidate = if *count == 1 { name.to_owned() } else { format!("{name}#{count}") };
        if *count == 1 || !taken.contains(candidate.as_str()) {
            break candidate;
        }
    };
    names.iter().map(|name| numbered(name, seen.entry(name).or_default())).collect()
}
