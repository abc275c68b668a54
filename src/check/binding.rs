//! How well another file's clips suit a model when they bind by name.

use std::collections::BTreeSet;

use super::rig::CheckedSkeleton;
use crate::anim::{match_morph, match_nodes};
use crate::model::{Channel, Fit, Model, NodeId};

/// A bone misfits if it points this far off, or if keys make it this many times too long or too short.
const MOST_DEG: f32 = 25.0;
const MOST_STRETCH: f32 = 1.3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Suitability {
    /// Whether under a third of what the clips move is in the model, and under a third of the model is moved.
    pub is_foreign: bool,
    /// A joint that shows, and goes without motion that was meant for it. Cameras and end joints leave none so.
    pub deprived: Option<NodeId>,
    /// Whether the clips move a morph that the model lacks.
    pub loses_morph: bool,
    /// If over a third of the bones that bind are of another shape: that share by length, and the worst of them.
    pub misfit: Option<(f32, NodeId)>,
}

pub(crate) fn suitability(rig: &CheckedSkeleton<'_>, source: &Model) -> Suitability {
    let (model, matches) = (rig.model, match_nodes(rig.model, source));
    let channels = || source.clips.iter().flat_map(|clip| &clip.channels);
    let all_moved: BTreeSet<NodeId> = channels().filter(|it| it.moves()).filter_map(Channel::node).collect();
    let moved = || {
        all_moved
            .iter()
            .copied()
            .filter(|node| !source.nodes[node.0].helper && source.nodes[node.0].stands_for.is_none())
    };
    let is_shown_joint = |node: NodeId| rig.is_joint[node.0] && rig.shows[node.0];
    let bound = moved().filter(|node| matches[node.0].is_some()).count();
    let is_foreign = 3 * bound < moved().count().min(rig.model.node_ids().filter(|&it| is_shown_joint(it)).count());

    // For each of the source's nodes, a joint that shows and binds at or below it.
    let mut below: Vec<Option<NodeId>> = matches.iter().map(|it| it.filter(|node| rig.shows[node.0])).collect();
    for (index, node) in source.nodes.iter().enumerate().rev() {
        node.parent.inspect(|parent| below[parent.0] = below[parent.0].or(below[index]));
    }
    // For each of the model's nodes, a child that nothing binds to, and which may be a stray one under another name.
    let (taken, mut left_out): (BTreeSet<&NodeId>, _) =
        (matches.iter().flatten().collect(), vec![None; model.nodes.len()]);
    for node in model.listed_nodes().filter(|&it| is_shown_joint(it) && !taken.contains(&it)) {
        model.listed_parent(node).inspect(|parent| left_out[parent.0] = Some(node));
    }
    let deprived_by = |lost: NodeId| below[lost.0].or_else(|| left_out[matches[source.listed_parent(lost)?.0]?.0]);
    let deprived = moved().filter(|node| matches[node.0].is_none()).find_map(deprived_by);

    let shifted: BTreeSet<NodeId> =
        channels().filter(|it| matches!(it, Channel::Translation(..))).filter_map(Channel::node).collect();
    let fit = Fit::new(&model.nodes, &model.skins, source, &matches);
    // Each bone's length, and whether it misfits. Only those under a joint that turns tell of the axes.
    let bone = |from: NodeId| {
        let (node, parent) =
            (matches[from.0].filter(|&it| is_shown_joint(it) && !rig.carries[it.0])?, source.nodes[from.0].parent?);
        matches[parent.0].filter(|&it| Some(it) == model.nodes[node.0].parent && all_moved.contains(&parent))?;
        let (own, theirs) = (
            model.nodes[node.0].rest.translation,
            fit.reframes[from.0].transform(source.nodes[from.0].rest).translation,
        );
        let is_stretched = shifted.contains(&from) && (theirs.length() / own.length()).ln().abs() > MOST_STRETCH.ln();
        Some((
            rig.in_model(node, own).length(),
            is_stretched || own.angle_between(theirs).to_degrees() > MOST_DEG,
            node,
        ))
    };
    let bones: Vec<(f32, bool, NodeId)> = source.node_ids().filter_map(bone).collect();
    let misfits = || bones.iter().filter(|it| it.1);
    let share = misfits().map(|it| it.0).sum::<f32>() / bones.iter().map(|it| it.0).sum::<f32>();
    let longest = misfits().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| 3.0 * share > 1.0);
    let loses_morph = channels()
        .any(|it| matches!(it, Channel::Morph(id, _) if it.moves() && match_morph(model, source, *id).0.is_empty()));
    Suitability { is_foreign, deprived, loses_morph, misfit: longest.map(|it| (share, it.2)) }
}
