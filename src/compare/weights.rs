//! Changes to which joints a part's vertices follow.

use glam::Vec3;

use super::change::{Change, Kind};
use super::parts::PairedPart;
use super::versions::Versions;
use crate::check::rig::CheckedSkeleton;
use crate::check::words::number;
use crate::model::{NodeId, Palette, PartId, Place, counted};

/// Weights that are stored as bytes can differ by this much through rounding alone.
const TOLERANCE: f32 = 0.02;
/// A vertex that has only a neighbour in the old mesh may differ from that by this much.
const LOOSE_TOLERANCE: f32 = 0.8;
/// Only this many vertices, those that differ most, are followed through the clips.
const MOST_FOLLOWED: usize = 200;

/// An old vertex's weights on the new model's nodes. That of a joint which is gone goes to the nearest above that is left.
fn carried_over(
    versions: &Versions<'_>,
    (part, vertex): (PartId, usize),
) -> impl Iterator<Item = (NodeId, f32)> + Clone {
    versions.old.carriers(part, vertex).filter_map(|(node, weight)| {
        let mut upwards = [node].into_iter().chain(versions.old.model.ancestors(node));
        Some((NodeId(upwards.find_map(|it| versions.nodes.new_of(it.0))?), weight))
    })
}

/// What each of a new vertex's joints has that it lacked at the old one.
fn gains(versions: &Versions<'_>, old: (PartId, usize), new: (PartId, usize)) -> impl Iterator<Item = (NodeId, f32)> {
    let before = carried_over(versions, old);
    versions.new.carriers(new.0, new.1).map(move |(node, weight)| {
        (node, (weight - before.clone().filter(|it| it.0 == node).map(|it| it.1).sum::<f32>()).max(0.0))
    })
}

/// The share of the weight that has gone to other joints.
pub(super) fn difference(versions: &Versions<'_>, old: (PartId, usize), new: (PartId, usize)) -> f32 {
    let is_weighted = |rig: &CheckedSkeleton<'_>, (part, vertex): (PartId, usize)| {
        rig.model.parts[part.0].skin.is_some() && !rig.model.mesh_of(part).influences.of(vertex).is_empty()
    };
    // A rigid part that hangs from another node is a change to the hierarchy.
    if is_weighted(&versions.old, old) || is_weighted(&versions.new, new) {
        gains(versions, old, new).map(|it| it.1).sum()
    } else {
        0.0
    }
}

pub(super) fn change(versions: &Versions<'_>, part: &PairedPart) -> Option<Change> {
    let new = &versions.new;
    let ids = |[old, new]: [usize; 2]| ((part.old, old), (part.new, new));
    let meshes = part.meshes(versions);
    let differing = |pair: [usize; 2]| {
        let ((old, new), is_shared) = (ids(pair), part.is_shared(versions, meshes, pair));
        Some((difference(versions, old, new), old, new))
            .filter(|it| it.0 > if is_shared { TOLERANCE } else { LOOSE_TOLERANCE })
    };
    let mut changed: Vec<_> = part.paired_vertices().filter_map(differing).collect();
    changed.sort_by(|a, b| b.0.total_cmp(&a.0));

    let peaks =
        new.peaks(&changed[..changed.len().min(MOST_FOLLOWED)], |palette: &Palette, &(_, old, (part, vertex))| {
            let pull = |(node, weight): (NodeId, f32)| {
                let moved = palette.model_from_node[node.0] * new.bind.model_from_node[node.0].inverse();
                moved.transform_point3(new.bound[part.0][vertex]) * weight
            };
            carried_over(versions, old).map(pull).sum::<Vec3>().distance(new.carriers(part, vertex).map(pull).sum())
        });
    let (&(share, old, at), peak) =
        changed.iter().zip(peaks).reduce(|a, b| if b.1.amount > a.1.amount { b } else { a })?;
    let (gainer, _) = gains(versions, old, at).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let effect = if peak.amount > versions.tolerance() {
        format!("which moves it by {} {}", new.length(peak.amount), new.moment(peak.at))
    } else {
        "which no clip here shows".to_owned()
    };
    let message = format!(
        "The weights of {} differ. Of {}, {}% has gone to other joints, chiefly {}, {effect}.",
        counted(changed.len(), "vertex"),
        new.vertex(part.new, at.1),
        number(100.0 * share),
        new.node(gainer),
    );
    let place = Place { part: Some(part.new), vertex: Some(at.1), node: Some(gainer), ..peak.place() };
    Some(Change::new(Kind::Weights, place, message).by(peak.amount / new.size))
}
