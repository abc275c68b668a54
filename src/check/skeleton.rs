//! The joints themselves: their names, their scales, and which clips key them.

use std::collections::{BTreeMap, HashSet};

use glam::Vec3;

use super::rig::{CheckedSkeleton, keyed_at};
use super::words::{likewise, number};
use crate::model::{Channel, ClipId, Finding, NodeId, Place, Severity, counted};

pub(super) fn duplicate_names(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let mut by_name: BTreeMap<&str, Vec<NodeId>> = BTreeMap::new();
    for (node, id) in rig.model.nodes.iter().zip(rig.model.node_ids()) {
        if rig.is_joint[id.0] && !node.helper && !node.name.is_empty() {
            by_name.entry(&node.name).or_default().push(id);
        }
    }
    let shared: Vec<&Vec<NodeId>> = by_name.values().filter(|nodes| nodes.len() > 1).collect();
    let Some((first, others)) = shared.split_first() else { return Vec::new() };
    let message = format!(
        "{} joints are named {}, so a clip or a script that goes by name may find the wrong one.{}",
        first.len(),
        rig.node(first[0]),
        likewise("name", others.iter().map(|nodes| rig.node(nodes[0])).collect()),
    );
    let (place, count) = (Place::of_node(first[1]), shared.iter().map(|it| it.len()).sum());
    vec![Finding::new("duplicate-name", Severity::Warning, message).at(place).times(count)]
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Oddity {
    Zero,
    Negative,
    Uneven,
}

/// `usual` is a scale that is known to be in the joint's units.
fn oddity(scale: Vec3, usual: f32) -> Option<Oddity> {
    let (least, most) = (scale.abs().min_element(), scale.abs().max_element());
    if least <= 1e-5 * usual.max(most) {
        Some(Oddity::Zero)
    } else if scale.min_element() < 0.0 {
        Some(Oddity::Negative)
    } else {
        (most > 1.02 * least).then_some(Oddity::Uneven)
    }
}

/// Keyed scales are how animators squash and hide things, so only a collapsed or mirrored rest pose is a warning.
pub(super) fn scales(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let nodes = &rig.model.nodes;
    // A scale above a joint acts on it as much as its own does.
    let mut matters = rig.is_joint.clone();
    for (index, node) in nodes.iter().enumerate().rev() {
        node.parent.inspect(|parent| matters[parent.0] |= matters[index]);
    }
    // By whether the scale is keyed, and how it is odd: each joint's worst.
    let mut groups: BTreeMap<(bool, Oddity), BTreeMap<NodeId, (Vec3, Place)>> = BTreeMap::new();
    for node in rig.model.node_ids().filter(|node| matters[node.0]) {
        let (scale, place) = (nodes[node.0].rest.scale, Place::of_node(node));
        oddity(scale, 0.1).map(|odd| groups.entry((false, odd)).or_default().insert(node, (scale, place)));
    }
    let unevenness = |scale: Vec3| scale.abs().max_element() / scale.abs().min_element();
    for (index, clip) in rig.clips.iter().enumerate() {
        for channel in &clip.channels {
            let Channel::Scale(node, track) = channel else { continue };
            let rest = nodes[node.0].rest.scale;
            for (&time_s, &scale) in track.times().iter().zip(track.values()).filter(|_| matters[node.0]) {
                let odd = oddity(scale, rest.abs().max_element());
                let Some(odd) = odd.filter(|&odd| Some(odd) != oddity(rest, 0.1)) else { continue };
                let next = (scale, keyed_at(Some(*node), ClipId(index), time_s.clamp(0.0, clip.duration_s)));
                let worst = groups.entry((true, odd)).or_default().entry(*node).or_insert(next);
                *worst = if unevenness(scale) > unevenness(worst.0) { next } else { *worst };
            }
        }
    }
    // The end of a bare skeleton's chain moves nothing, and 3ds Max's bipeds mirror theirs.
    let parents: HashSet<NodeId> = nodes.iter().filter_map(|node| node.parent).collect();
    let acts = |node: NodeId| rig.shows[node.0] && (rig.model.has_surface() || parents.contains(&node));
    let finding = |((keyed, odd), group): ((bool, Oddity), BTreeMap<NodeId, (Vec3, Place)>)| {
        let mut group: Vec<_> = group.into_iter().collect();
        group.sort_by(|a, b| acts(b.0).cmp(&acts(a.0)).then(unevenness(b.1.0).total_cmp(&unevenness(a.1.0))));
        let (node, (scale, place)) = group[0];
        let effect = match odd {
            Oddity::Zero => "collapses all that follows it",
            Oddity::Negative => "mirrors all that follows it, and turns faces inside out in some engines",
            Oddity::Uneven => "is uneven: engines differ in how it skews the joints below",
        };
        let message = format!(
            "The scale of {} is ({}) {}, which {effect}.{}",
            rig.node(node),
            scale.to_array().map(|axis| if axis.abs() < 0.1 { number(axis) } else { format!("{axis:.2}") }).join(", "),
            rig.moment(place.clip.zip(place.time_s)),
            likewise("joint", group[1..].iter().map(|it| rig.node(it.0)).collect()),
        );
        let serious = !keyed && odd != Oddity::Uneven && acts(node);
        let severity = if serious { Severity::Warning } else { Severity::Note };
        Finding::new("joint-scale", severity, message).at(place).times(group.len())
    };
    groups.into_iter().map(finding).collect()
}

/// A joint that most clips move and a few leave alone keeps its last pose, in engines that do not reset it.
pub(super) fn partly_keyed(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let keyed = rig.in_clips(|id, clip| {
        let nodes: HashSet<NodeId> = clip.channels.iter().filter_map(Channel::node).collect();
        let moved: HashSet<NodeId> = clip.channels.iter().filter(|it| it.moves()).filter_map(Channel::node).collect();
        (!nodes.is_empty()).then_some((id, nodes, moved))
    });
    // For each node, how many clips key it, and how many move it.
    let (mut keyed_in, mut moved_in) = (vec![0; rig.model.nodes.len()], vec![0; rig.model.nodes.len()]);
    for (_, nodes, moved) in &keyed {
        nodes.iter().for_each(|node| keyed_in[node.0] += 1);
        moved.iter().for_each(|node| moved_in[node.0] += 1);
    }
    let partly = |node: &NodeId| keyed_in[node.0] < keyed.len() && 2 * moved_in[node.0] >= keyed.len();
    let mut nodes: Vec<NodeId> =
        rig.model.node_ids().filter(|it| rig.is_joint[it.0] && rig.shows[it.0] && partly(it)).collect();
    nodes.sort_by_key(|node| std::cmp::Reverse(keyed_in[node.0]));
    let Some(&node) = nodes.first() else { return Vec::new() };
    let Some((clip, ..)) = keyed.iter().find(|it| !it.1.contains(&node)) else { return Vec::new() };
    let message = format!(
        "The joint {} is keyed in {} but not in \"{}\", where some engines leave it as the last clip did.{}",
        rig.node(node),
        counted(keyed_in[node.0], "clip"),
        rig.model.clips[clip.0].name,
        likewise("joint", nodes[1..].iter().map(|&it| rig.node(it)).collect()),
    );
    vec![Finding::new("partly-keyed", Severity::Note, message).at(keyed_at(Some(node), *clip, 0.0)).times(nodes.len())]
}
