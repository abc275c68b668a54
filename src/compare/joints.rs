//! Joints that came, went, or have another name or parent.

use super::change::{Change, Kind};
use super::versions::Versions;
use crate::check::rig::CheckedSkeleton;
use crate::model::{NodeId, Place, counted};

pub(super) fn changes(versions: &Versions<'_>) -> Vec<Change> {
    let Versions { old, new, nodes, .. } = versions;
    let mut changes = Vec::new();
    for (node, below) in branches(old, &nodes.removed()) {
        let message = format!("The joint {} is gone{}.", old.node(node), along_with(below));
        changes.push(Change::new(Kind::JointRemoved, Place::of_node(node), message).in_old());
    }
    for (node, below) in branches(new, &nodes.added()) {
        let under =
            new.model.listed_parent(node).map_or(String::new(), |parent| format!(" under {}", new.node(parent)));
        let message = format!("The joint {} is new{under}{}.", new.node(node), along_with(below));
        changes.push(Change::new(Kind::JointAdded, Place::of_node(node), message));
    }
    for pair @ [from, to] in versions.node_pairs().into_iter().filter(|[_, to]| !new.model.nodes[to.0].helper) {
        let noun = if new.is_joint[to.0] { "joint" } else { "node" };
        if old.model.nodes[from.0].name != new.model.nodes[to.0].name {
            let message = format!("The {noun} {} is now called {}.", old.node(from), new.node(to));
            changes.push(Change::new(Kind::JointRenamed, Place::of_node(to), message));
        }
        // A skinned mesh follows its joints wherever its own node hangs.
        if versions.is_reparented(pair) && (new.is_joint[to.0] || new.shows[to.0]) {
            let [before, after] = [(old, from), (new, to)].map(|(rig, node)| {
                rig.model.listed_parent(node).map_or("the top".to_owned(), |parent| rig.node(parent))
            });
            let message = format!("The {noun} {} hangs from {after}, and no longer from {before}.", new.node(to));
            changes.push(Change::new(Kind::JointReparented, Place::of_node(to), message));
        }
    }
    changes
}

/// The top joint of each branch of these nodes, with how many more it has. Nodes that only hold a skeleton or a mesh
/// differ between formats, and are no joints; an empty one that hangs from a joint is, since props are put there.
fn branches(rig: &CheckedSkeleton<'_>, nodes: &[usize]) -> Vec<(NodeId, usize)> {
    let model = rig.model;
    let (mut found, mut branch_of): (Vec<(NodeId, usize)>, _) = (Vec::new(), vec![None::<usize>; model.nodes.len()]);
    for &index in nodes.iter().filter(|&&index| !model.nodes[index].helper && !rig.holds_part[index]) {
        let parent = model.listed_parent(NodeId(index));
        let branch = parent.and_then(|parent| branch_of[parent.0]);
        if let Some(branch) = branch {
            found[branch].1 += 1;
        } else if rig.is_joint[index] || parent.is_some_and(|parent| rig.is_joint[parent.0]) {
            found.push((NodeId(index), 0));
        } else {
            continue;
        }
        branch_of[index] = branch.or(Some(found.len() - 1));
    }
    found
}

fn along_with(below: usize) -> String {
    if below == 0 { String::new() } else { format!(", with {} below it", counted(below, "joint")) }
}
