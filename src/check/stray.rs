//! Weights on a distant joint that the surface around them ignores.

use std::collections::BTreeMap;

use glam::Vec3;
use rayon::prelude::*;

use super::rig::{CheckedSkeleton, Peak, number};
use crate::model::{Bounds, Finding, Influence, Mesh, NodeId, PartId, Place, Severity, Skin, counted};

/// A lighter weight counts as none.
const LEAST_WEIGHT: f32 = 0.005;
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
    let mut tips: Vec<Vec<Vec3>> = vec![Vec::new(); rig.model.nodes.len()];
    for (index, node) in rig.model.nodes.iter().enumerate().filter(|it| rig.shows[it.0]) {
        node.parent.inspect(|parent| tips[parent.0].push(rig.bind.model_from_node[index].translation.into()));
    }
    let parts = rig.model.parts.par_iter().enumerate();
    let each = parts.filter_map(|(id, it)| Some(suspects(rig, PartId(id), &rig.model.skins[it.skin?.0], &tips)));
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
        found.push((peak.amount, Finding::new("stray-weight", severity, message).at(place).times(group.len())));
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|it| it.1).collect()
}

/// `tips` has where each node's bones end, in the bind pose.
fn suspects(rig: &CheckedSkeleton<'_>, part: PartId, skin: &Skin, tips: &[Vec<Vec3>]) -> Vec<Suspect> {
    let (mesh, points) = (rig.model.mesh_of(part), &rig.bound[part.0]);
    let patches = Patches::new(mesh);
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

/// The influences that count. Sixteen bound the work on an edge.
fn heavy(mesh: &Mesh, vertex: usize) -> &[Influence] {
    let all = mesh.influences.of(vertex);
    &all[..all.iter().take(16).take_while(|it| it.weight >= LEAST_WEIGHT).count()]
}

/// The connected runs of vertices that follow each joint, across seams in normals and texture coordinates.
struct Patches<'a> {
    mesh: &'a Mesh,
    /// For each vertex, the first with its position and joints.
    welded: Vec<usize>,
    /// Where each vertex's influences start in `sizes`.
    starts: Vec<usize>,
    /// How many welded vertices each influence's patch has.
    sizes: Vec<u32>,
}

impl<'a> Patches<'a> {
    fn new(mesh: &'a Mesh) -> Self {
        let count = mesh.positions.len();
        let key = |vertex: usize| {
            let joints = heavy(mesh, vertex).iter().map(|it| (u64::from(it.joint) + 1).wrapping_pow(5));
            ((mesh.positions[vertex] + 0.0).to_array().map(f32::to_bits), joints.fold(0, u64::wrapping_add))
        };
        let mut order: Vec<_> = (0..count).map(|vertex| (key(vertex), vertex)).collect();
        order.par_sort_unstable();
        let mut welded = vec![0; count];
        for same in order.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|it| welded[it.1] = same[0].1);
        }
        let mut starts = vec![0];
        (0..count).for_each(|vertex| starts.push(starts[vertex] + heavy(mesh, vertex).len()));
        let mut patches = Self { mesh, welded, starts, sizes: Vec::new() };

        let mut leaders: Vec<usize> = (0..patches.starts[count]).collect();
        let mut sizes = vec![1; leaders.len()];
        for (a, b) in patches.edges() {
            let theirs = heavy(mesh, b);
            for (slot, influence) in heavy(mesh, a).iter().enumerate() {
                let Some(other) = theirs.iter().position(|it| it.joint == influence.joint) else { continue };
                let mut pair = [patches.starts[a] + slot, patches.starts[b] + other].map(|it| leader(&mut leaders, it));
                if pair[0] != pair[1] {
                    pair.sort_by_key(|&it| sizes[it]);
                    leaders[pair[0]] = pair[1];
                    sizes[pair[1]] += sizes[pair[0]];
                }
            }
        }
        patches.sizes = (0..leaders.len()).map(|slot| sizes[leader(&mut leaders, slot)]).collect();
        patches
    }

    fn vertices(&self) -> impl Iterator<Item = usize> {
        (0..self.welded.len()).filter(|&vertex| self.welded[vertex] == vertex)
    }

    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.mesh.indices.as_chunks::<3>().0.iter().flat_map(|corners| {
            let [a, b, c] = corners.map(|vertex| self.welded[vertex as usize]);
            [(a, b), (b, c), (c, a)]
        })
    }

    /// A welded vertex's influences, each with the size of its patch.
    fn of(&self, vertex: usize) -> impl Iterator<Item = (&Influence, u32)> {
        let sizes = &self.sizes[self.starts[vertex]..self.starts[vertex + 1]];
        self.mesh.influences.of(vertex).iter().zip(sizes.iter().copied())
    }
}

fn leader(leaders: &mut [usize], mut slot: usize) -> usize {
    while leaders[slot] != slot {
        leaders[slot] = leaders[leaders[slot]];
        slot = leaders[slot];
    }
    slot
}
