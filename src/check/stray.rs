//! Weights on a distant joint that the surface around them ignores.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::rig::{CheckedSkeleton, Peak, spread};
use super::suspects::{Suspect, suspects};
use super::words::number;
use crate::model::{Finding, NodeId, Palette, PartId, Place, Severity, counted};

/// How far a joint must pull a vertex to show, as a share of the model's size.
const VISIBLE: f32 = 0.01;
/// A joint this far off is a mistake even where no clip shows it.
const REMOTE: f32 = 0.25;
/// Only this many vertices, those of the most distant patches, are followed through the clips.
const MOST_FOLLOWED: usize = 1000;
const FOLLOWED_IN_A_PATCH: usize = 4;

/// A part, and the joint that it should not follow.
type PartAndJoint = (PartId, NodeId);

/// A vertex on the rim of a suspect patch.
struct Case<'a> {
    suspect: &'a Suspect,
    vertex: usize,
    weight: f32,
    /// To the neighbour that ignores the joint.
    edge: f32,
    /// Where it is bound, in the space of the joint, and in those of that neighbour's joints with their weights.
    on_joint: Vec3,
    on_others: Vec<(NodeId, Vec3, f32)>,
}

impl Case<'_> {
    /// How far it is from where it would be if it moved as its neighbour does.
    fn pulled(&self, palette: &Palette) -> f32 {
        let placed = |node: NodeId, point: Vec3| palette.model_from_node[node.0].transform_point3(point);
        let proper: Vec3 = self.on_others.iter().map(|&(node, point, weight)| placed(node, point) * weight).sum();
        self.weight * placed(self.suspect.joint, self.on_joint).distance(proper)
    }
}

fn cases<'a>(rig: &'a CheckedSkeleton<'_>, suspect: &'a Suspect) -> impl Iterator<Item = Case<'a>> {
    spread(&suspect.rim, FOLLOWED_IN_A_PATCH).map(move |&(vertex, (other_part, neighbour))| {
        let point = rig.bound[suspect.part.0][vertex];
        let on = |node: NodeId| rig.bind.model_from_node[node.0].inverse().transform_point3(point);
        Case {
            suspect,
            vertex,
            weight: rig.weight_on(suspect.part, vertex, suspect.joint),
            edge: point.distance(rig.bound[other_part.0][neighbour]),
            on_joint: on(suspect.joint),
            on_others: rig.carriers(other_part, neighbour).map(|(node, weight)| (node, on(node), weight)).collect(),
        }
    })
}

/// One finding for each part and stray joint that spike, and one note for all that do not.
pub(super) fn stray_weights(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let suspects = suspects(rig);
    let mut all: Vec<Case<'_>> = suspects.iter().flat_map(|suspect| cases(rig, suspect)).collect();
    all.sort_by(|a, b| (b.suspect.distance * b.weight).total_cmp(&(a.suspect.distance * a.weight)));
    all.truncate(MOST_FOLLOWED);
    let peaks = rig.peaks(&all, |palette, case| case.pulled(palette));

    let part_and_joint = |case: &Case<'_>| (case.suspect.part, case.suspect.joint);
    let is_serious = |(case, peak): &(&Case<'_>, Peak)| {
        if !case.suspect.is_distant {
            return peak.amount > (2.0 * VISIBLE * rig.size).max(1.8 * case.edge);
        }
        let spikes = peak.amount > (VISIBLE * rig.size).max(0.75 * case.edge);
        spikes || (case.suspect.distance > REMOTE * rig.size && case.weight >= 0.1)
    };
    let (serious, mild): (Vec<_>, Vec<_>) = all.iter().zip(peaks).partition(is_serious);
    let mut groups: BTreeMap<Option<PartAndJoint>, Vec<(&Case<'_>, Peak)>> = BTreeMap::new();
    serious.into_iter().for_each(|it| groups.entry(Some(part_and_joint(it.0))).or_default().push(it));
    for it in mild {
        if it.0.suspect.is_distant && !groups.contains_key(&Some(part_and_joint(it.0))) {
            groups.entry(None).or_default().push(it);
        }
    }
    let mut found: Vec<(f32, Finding)> = Vec::new();
    for (key, group) in groups {
        let (it, peak) = group.iter().fold(group[0], |a, &b| if b.1.amount > a.1.amount { b } else { a });
        let pairs: BTreeSet<PartAndJoint> = group.iter().map(|(case, _)| part_and_joint(case)).collect();
        let count = suspects.iter().filter(|it| pairs.contains(&(it.part, it.joint))).map(|it| it.vertices.len()).sum();
        let effect = if peak.amount > 1e-4 * rig.size {
            format!("It is pulled {} out of place {}.", rig.length(peak.amount), rig.moment(peak.at))
        } else {
            "It will spike once a clip moves that joint.".to_owned()
        };
        let others = if count > 1 { format!(" It is the worst of {}.", counted(count, "vertex")) } else { "".into() };
        let (part, joint) = part_and_joint(it);
        let message = format!(
            "The distant joint {} has {}% of the weight of {}, whose neighbours ignore it. {effect}{others}",
            rig.node(joint),
            number(100.0 * it.weight),
            rig.vertex(part, it.vertex),
        );
        let severity = if key.is_some() { Severity::Warning } else { Severity::Note };
        let place = Place { part: Some(part), vertex: Some(it.vertex), node: Some(joint), ..peak.place() };
        let finding = Finding::new("stray-weight", severity, message).at(place).times(count);
        let others = pairs.into_iter().filter(|&other| other != (part, joint));
        let others = others.map(|(part, joint)| Place { part: Some(part), node: Some(joint), ..Place::default() });
        found.push((peak.amount, Finding { others: others.collect(), ..finding }));
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|it| it.1).collect()
}
