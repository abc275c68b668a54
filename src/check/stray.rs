//! Weights on a distant joint that the surface around them ignores.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use rayon::prelude::*;

use super::patches::{Patches, heavy};
use super::rig::{CheckedSkeleton, Peak, number};
use crate::model::{Bounds, Finding, Influence, NodeId, PartId, Place, Severity, Skin, counted};

/// A larger patch of vertices on one joint is taken to be meant.
const LARGEST_PATCH: u32 = 12;
/// As shares of the model's size: how far off a joint must be, and how far it must pull a vertex to show.
const DISTANT: f32 = 0.08;
const VISIBLE: f32 = 0.01;
/// A joint this far off is a mistake even where no clip shows it.
const REMOTE: f32 = 0.25;
/// Only this many, the most distant, are followed through the clips.
const MOST_FOLLOWED: usize = 2000;

struct Suspect {
    part: PartId,
    vertex: usize,
    joint: NodeId,
    weight: f32,
    /// From the vertex to the joint's bone, or to the rest of its vertices.
    distance: f32,
    /// To the nearest neighbour that ignores the joint.
    edge: f32,
    /// The weights that it would have otherwise.
    mended: Vec<Influence>,
}

/// One finding for each part and guilty joint that spike, and one note for all that do not.
pub(super) fn stray_weights(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let (model, tips) = (rig.model, bone_tips(rig));
    let each = (0..model.parts.len()).into_par_iter().map(PartId).filter_map(|part| {
        let skin = &model.skins[model.parts[part.0].skin?.0];
        Some(suspects(rig, part, skin, &Patches::new(model.mesh_of(part)), &tips))
    });
    let mut all: Vec<Suspect> = each.flatten_iter().collect();
    all.sort_by(|a, b| (b.distance * b.weight).total_cmp(&(a.distance * a.weight)));
    let peaks = rig.peaks(&all[..all.len().min(MOST_FOLLOWED)], |palette, it| {
        let [given, mended] = [rig.model.mesh_of(it.part).influences.of(it.vertex), &it.mended];
        rig.skinned(palette, it.part, it.vertex, given).distance(rig.skinned(palette, it.part, it.vertex, mended))
    });

    let mut groups: BTreeMap<_, Vec<(&Suspect, Peak)>> = BTreeMap::new();
    for (it, peak) in all.iter().zip(peaks) {
        let spikes = peak.amount > (VISIBLE * rig.size).max(0.5 * it.edge);
        let serious = spikes || (it.distance > REMOTE * rig.size && it.weight >= 0.1);
        groups.entry(serious.then_some((it.part, it.joint))).or_default().push((it, peak));
    }
    let mut found: Vec<(f32, Finding)> = Vec::new();
    for (key, group) in groups {
        let (it, peak) = group.iter().fold(group[0], |a, &b| if b.1.amount > a.1.amount { b } else { a });
        let effect = if peak.amount > 1e-4 * rig.size {
            format!("It is pulled {} out of place {}.", rig.length(peak.amount), rig.moment(peak.at))
        } else {
            "It will spike once a clip moves that joint.".to_owned()
        };
        let others = if group.len() > 1 {
            format!(" It is the worst of {}.", counted(group.len(), "vertex"))
        } else {
            "".into()
        };
        let message = format!(
            "The distant joint {} has {}% of the weight of {}, whose neighbours ignore it. {effect}{others}",
            rig.node(it.joint),
            number(100.0 * it.weight),
            rig.vertex(it.part, it.vertex),
        );
        let severity = if key.is_some() { Severity::Warning } else { Severity::Note };
        let place = Place { part: Some(it.part), vertex: Some(it.vertex), node: Some(it.joint), ..peak.place() };
        let finding = Finding::new("stray-weight", severity, message).at(place).times(group.len());
        let guilty: BTreeSet<(PartId, NodeId)> = group.iter().map(|(it, _)| (it.part, it.joint)).collect();
        let others = guilty.into_iter().filter(|&other| other != (it.part, it.joint));
        let others = others.map(|(part, joint)| Place { part: Some(part), node: Some(joint), ..Place::default() });
        found.push((peak.amount, Finding { others: others.collect(), ..finding }));
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|it| it.1).collect()
}

/// Every vertex of the patches in which a part follows a joint that it should not, in order.
#[cfg(feature = "app")]
pub(crate) fn stray_vertices(rig: &CheckedSkeleton<'_>, part: PartId, joint: NodeId) -> Vec<usize> {
    let Some(skin) = rig.model.parts[part.0].skin.map(|skin| &rig.model.skins[skin.0]) else { return Vec::new() };
    let (mesh, tips) = (rig.model.mesh_of(part), bone_tips(rig));
    let patches = Patches::new(mesh);
    let patch_of = |vertex: usize| {
        let slot = heavy(mesh, vertex).iter().find(|it| skin.joints[usize::from(it.joint)] == joint)?;
        patches.patch(vertex, slot.joint)
    };
    let rims = suspects(rig, part, skin, &patches, &tips).into_iter().filter(|it| it.joint == joint);
    let stray: BTreeSet<usize> = rims.filter_map(|it| patch_of(it.vertex)).collect();
    (0..mesh.positions.len()).filter(|&vertex| patch_of(vertex).is_some_and(|patch| stray.contains(&patch))).collect()
}

/// Where each node's bones end, in the bind pose.
fn bone_tips(rig: &CheckedSkeleton<'_>) -> Vec<Vec<Vec3>> {
    let mut tips: Vec<Vec<Vec3>> = vec![Vec::new(); rig.model.nodes.len()];
    for (index, node) in rig.model.nodes.iter().enumerate().filter(|it| rig.shows[it.0]) {
        node.parent.inspect(|parent| tips[parent.0].push(rig.bind.model_from_node[index].translation.into()));
    }
    tips
}

fn suspects(
    rig: &CheckedSkeleton<'_>,
    part: PartId,
    skin: &Skin,
    patches: &Patches<'_>,
    tips: &[Vec<Vec3>],
) -> Vec<Suspect> {
    let (mesh, points) = (rig.model.mesh_of(part), &rig.bound[part.0]);
    // The size of the largest patch in which each joint has the most say.
    let mut largest = vec![0; skin.joints.len()];
    for vertex in patches.vertices() {
        for (joint, size) in patches.of(vertex).filter(|it| it.0.weight >= 0.5) {
            largest[usize::from(joint.joint)] = size.max(largest[usize::from(joint.joint)]);
        }
    }
    // The box around the vertices that each joint is meant to move.
    let mut flesh = vec![Bounds::EMPTY; skin.joints.len()];
    for vertex in patches.vertices() {
        for (influence, size) in patches.of(vertex) {
            let joint = usize::from(influence.joint);
            if size > LARGEST_PATCH || (size > 2 && size == largest[joint]) {
                flesh[joint].add(points[vertex]);
            }
        }
    }
    // For each vertex on the rim of a small patch, its nearest neighbour outside.
    let mut rims: BTreeMap<(usize, u16), (f32, f32, usize)> = BTreeMap::new();
    for (vertex, neighbour) in patches.edges().flat_map(|(a, b)| [(a, b), (b, a)]) {
        for (it, _) in patches.of(vertex).filter(|it| it.1 <= LARGEST_PATCH) {
            let around = heavy(mesh, neighbour);
            if !around.is_empty() && around.iter().all(|other| other.joint != it.joint) {
                let next = (it.weight, points[vertex].distance(points[neighbour]), neighbour);
                let nearest = rims.entry((vertex, it.joint)).or_insert(next);
                *nearest = if next.1 < nearest.1 { next } else { *nearest };
            }
        }
    }
    let to_bone = |point: Vec3, joint: u16| {
        let node = skin.joints[usize::from(joint)];
        let head = Vec3::from(rig.bind.model_from_node[node.0].translation);
        let along = |bone: Vec3| bone * ((point - head).dot(bone) / bone.length_squared().max(1e-30)).clamp(0.0, 1.0);
        tips[node.0].iter().map(|tip| point.distance(head + along(*tip - head))).fold(point.distance(head), f32::min)
    };
    let suspect = |((vertex, joint), (weight, edge, neighbour)): ((usize, u16), (f32, f32, usize))| {
        let (point, flesh) = (points[vertex], flesh[usize::from(joint)]);
        let to_flesh = (!flesh.is_empty()).then(|| point.distance(point.clamp(flesh.min, flesh.max)));
        let distance = to_bone(point, joint).min(to_flesh.unwrap_or(f32::INFINITY));
        let to_own = heavy(mesh, neighbour).iter().map(|it| to_bone(point, it.joint)).fold(f32::INFINITY, f32::min);
        let apart = distance > 1.3 * to_own || to_flesh.is_some_and(|it| it > 1.5 * edge);
        (distance > DISTANT * rig.size && apart).then(|| {
            let others: Vec<Influence> = heavy(mesh, vertex).iter().filter(|it| it.joint != joint).copied().collect();
            let mended = if others.is_empty() { heavy(mesh, neighbour).to_vec() } else { others };
            Suspect { part, vertex, joint: skin.joints[usize::from(joint)], weight, distance, edge, mended }
        })
    };
    rims.into_iter().filter_map(suspect).collect()
}
