//! What differs between two versions of a model: each change once, at its cause, worst first.
//!
//! Things are paired by name and then by shape, and measured by what they do in model space, so neither the format, the
//! order of vertices nor the rate of keys counts as a change.

mod change;
mod clips;
mod curves;
mod distance;
mod joints;
mod materials;
mod morphs;
mod motion;
mod pairs;
mod partners;
mod parts;
mod rest;
mod surface;
#[cfg(test)]
mod tests;
mod versions;
mod views;
mod weights;

pub(crate) use change::{Change, Version};
pub(crate) use distance::Distances;
use pairs::Pairs;
use parts::PairedPart;
use rayon::prelude::*;
use versions::Versions;

use crate::model::{Budget, ClipId, Model, NodeId, OverBudget, PartId};

/// Its indices are into the two models that it was made of.
#[derive(Debug)]
pub(crate) struct Comparison {
    pub changes: Vec<Change>,
    nodes: Pairs,
    clips: Pairs,
    parts: Vec<PairedPart>,
    /// Of the new model.
    size: f32,
}

impl Comparison {
    pub fn new(old: &Model, new: &Model) -> Result<Self, OverBudget> {
        let budget = Budget::for_model("comparing the two", old);
        budget.allow_for_model(new);
        let versions = &Versions::new(old, new);
        // Each clip is compared at each pair of nodes, together with any above that only one model has.
        let clips = old.clips.len().max(new.clips.len()) + 1;
        budget.spend("clips times nodes", clips, 100 * (old.nodes.len() + new.nodes.len()))?;
        for pair in versions.node_pairs() {
            budget.spend("clips times nodes", clips, 20 * versions.chains(pair).iter().map(Vec::len).sum::<usize>())?;
        }
        let (part_pairs, parts) = parts::pair(versions);
        for [before, after] in parts.iter().map(|part| part.meshes(versions)) {
            budget.spend("surfaces times surfaces", before.surfaces.len(), 16 * after.surfaces.len())?;
        }
        let mut changes = joints::changes(versions);
        let resting = rest::changes(versions, &parts);
        let is_posed_alike = resting.is_empty() && changes.is_empty();
        changes.extend(resting);
        changes.extend(parts::changes(versions, &part_pairs));
        changes.par_extend(parts.par_iter().flat_map_iter(|part| {
            let of_weights = weights::change(versions, part);
            let of_shape = surface::change(versions, part, is_posed_alike && of_weights.is_none());
            of_shape.into_iter().chain(of_weights).chain(morphs::changes(versions, part))
        }));
        changes.extend(materials::changes(versions, &parts));
        let clips = clips::pair(versions);
        changes.extend(clips::changes(versions, &clips, &parts));
        changes.sort_by(|a, b| b.kind.rank().cmp(&a.kind.rank()).then(b.amount.total_cmp(&a.amount)));
        Ok(Self { changes, nodes: versions.nodes.clone(), clips, parts, size: versions.new.size })
    }

    pub fn old_clip(&self, new: ClipId) -> Option<ClipId> {
        self.clips.old_of(new.0).map(ClipId)
    }

    /// Each old part that is still there, with the new one.
    pub fn part_pairs(&self) -> impl Iterator<Item = [PartId; 2]> {
        self.parts.iter().map(|part| [part.old, part.new])
    }

    pub fn old_node(&self, new: NodeId) -> Option<NodeId> {
        self.nodes.old_of(new.0).map(NodeId)
    }
}
