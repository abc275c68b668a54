//! Patches of skin that seem to follow the wrong joint, as far as the bind pose can tell.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use glam::Vec3;
use rayon::prelude::*;

use super::patches::{LEAST_WEIGHT, Patch, Welded};
use super::rig::{CheckedSkeleton, spread};
use crate::model::{NodeId, PartId, PointIndex};

/// Patches are also traced at this weight, since faint weights can join a wrong one to the joint's own.
const STRONG_WEIGHT: f32 = 0.25;
/// As shares of the model's size: how near a joint's bone is its own ground, how far off it is distant, and how near a
/// loose piece touches another.
const CLOSE: f32 = 0.03;
const DISTANT: f32 = 0.08;
const TOUCHING: f32 = 0.015;
/// How many vertices of a patch or of its rim are tried.
const MOST_TRIED: usize = 32;
/// No more than this are a spike, and no piece of a body.
const FEW_VERTICES: usize = 12;
/// How many bones of one joint are measured to.
const MOST_BONES: usize = 16;

type VertexId = (PartId, usize);

pub(crate) struct Suspect {
    pub part: PartId,
    pub joint: NodeId,
    pub vertices: Vec<usize>,
    /// From the patch to the joint's bone or to its own skin, whichever is nearer.
    pub distance: f32,
    /// Whether the distance alone speaks against it. If not, it is only an island off the joint's own skin, and must tear to count.
    pub is_distant: bool,
    /// A few of its vertices, each with a neighbour that ignores the joint.
    pub rim: Vec<(usize, VertexId)>,
}

/// A patch, measured against its joint's bone in the bind pose.
struct Placed {
    part: PartId,
    joint: NodeId,
    /// Whether it was traced at [`STRONG_WEIGHT`].
    is_strong: bool,
    patch: Patch,
    /// Its vertex that is nearest to the joint's bone, and how near.
    nearest: usize,
    to_bone: f32,
}

impl Placed {
    fn is_spike(&self) -> bool {
        self.patch.vertices.len() <= FEW_VERTICES
    }

    fn has(&self, (part, vertex): VertexId) -> bool {
        part == self.part && self.patch.vertices.binary_search(&vertex).is_ok()
    }
}

/// For each node, where its bones start and end in the bind pose.
struct Bones(Vec<(Vec3, Vec<Vec3>)>);

impl Bones {
    fn new(rig: &CheckedSkeleton<'_>) -> Self {
        let mut bones: Vec<(Vec3, Vec<Vec3>)> =
            rig.model.node_ids().map(|it| (rig.bind_position(it), Vec::new())).collect();
        for node in rig.model.node_ids().filter(|node| rig.is_joint[node.0] || rig.shows[node.0]) {
            let tips = rig.model.nodes[node.0].parent.map(|parent| &mut bones[parent.0].1);
            tips.into_iter().filter(|tips| tips.len() < MOST_BONES).for_each(|tips| tips.push(rig.bind_position(node)));
        }
        Self(bones)
    }

    fn distance(&self, point: Vec3, node: NodeId) -> f32 {
        let (head, tips) = &self.0[node.0];
        let offset = point - *head;
        let along = |bone: Vec3| bone * (offset.dot(bone) / bone.length_squared().max(1e-30)).clamp(0.0, 1.0);
        tips.iter().map(|tip| offset.distance(along(*tip - *head))).fold(offset.length(), f32::min)
    }
}

struct Judge<'a> {
    rig: &'a CheckedSkeleton<'a>,
    bones: &'a Bones,
    /// Each joint's own skin: the strong patch that comes nearest to its bone, and a mere spike only if there is no other.
    homes: Vec<Option<&'a Placed>>,
    /// For each node, the nearest above it that has skin of its own.
    parents: Vec<Option<NodeId>>,
    /// All of the model's, indexed once a loose piece needs its neighbours.
    vertices: OnceCell<PointIndex<VertexId>>,
}

pub(crate) fn suspects(rig: &CheckedSkeleton<'_>) -> Vec<Suspect> {
    let bones = Bones::new(rig);
    let parts = (0..rig.model.parts.len()).into_par_iter().map(PartId);
    let all: Vec<Placed> = parts.flat_map_iter(|part| patches_of(rig, &bones, part)).collect();
    let judge = Judge::new(rig, &bones, &all);
    // A strong patch lies within a faint one, which comes first.
    let (mut found, mut claimed) = (Vec::new(), HashSet::new());
    for it in all.iter().filter(|it| it.to_bone > CLOSE * rig.size) {
        if !claimed.contains(&(it.part, it.joint, it.nearest))
            && let Some(suspect) = judge.suspect(it)
        {
            claimed.extend(suspect.vertices.iter().map(|&vertex| (it.part, it.joint, vertex)));
            found.push(suspect);
        }
    }
    // One stroke of a brush can cross several pieces of a mesh, and on some of them it may pass for meant.
    let mut unclaimed: HashMap<(PartId, NodeId), Vec<&Placed>> = HashMap::new();
    for it in
        all.iter().filter(|it| it.is_strong && it.to_bone > CLOSE * rig.size && judge.home_elsewhere(it).is_some())
    {
        if !found.is_empty() && !claimed.contains(&(it.part, it.joint, it.nearest)) {
            unclaimed.entry((it.part, it.joint)).or_default().push(it);
        }
    }
    for suspect in &mut found {
        let others = unclaimed.get_mut(&(suspect.part, suspect.joint));
        let joined =
            Vec::from_iter(others.into_iter().flat_map(|all| all.extract_if(.., |it| judge.continues(suspect, it))));
        suspect.vertices.extend(joined.iter().flat_map(|it| &it.patch.vertices));
    }
    found
}

fn patches_of(rig: &CheckedSkeleton<'_>, bones: &Bones, part: PartId) -> Vec<Placed> {
    let Some(skin) = rig.model.parts[part.0].skin.map(|skin| &rig.model.skins[skin.0]) else { return Vec::new() };
    let welded = Welded::new(rig.model.mesh_of(part));
    let at_weight = |least: f32| {
        let place = |patch: Patch| {
            let joint = skin.joints[usize::from(patch.joint)];
            let distances =
                patch.vertices.iter().map(|&vertex| (vertex, bones.distance(rig.bound[part.0][vertex], joint)));
            let (nearest, to_bone) = distances.min_by(|a, b| a.1.total_cmp(&b.1))?;
            Some(Placed { part, joint, is_strong: least >= STRONG_WEIGHT, patch, nearest, to_bone })
        };
        Vec::from_iter(welded.patches(least).into_iter().filter_map(place))
    };
    let (faint, strong) = rayon::join(|| at_weight(LEAST_WEIGHT), || at_weight(STRONG_WEIGHT));
    faint.into_iter().chain(strong).collect()
}

impl<'a> Judge<'a> {
    fn new(rig: &'a CheckedSkeleton<'a>, bones: &'a Bones, all: &'a [Placed]) -> Self {
        let mut homes: Vec<Option<&Placed>> = vec![None; rig.model.nodes.len()];
        for it in all.iter().filter(|it| it.is_strong) {
            let home = homes[it.joint.0].get_or_insert(it);
            *home = if (it.is_spike(), it.to_bone) < (home.is_spike(), home.to_bone) { it } else { home };
        }
        let mut parents: Vec<Option<NodeId>> = Vec::new();
        for node in &rig.model.nodes {
            parents.push(node.parent.and_then(|it| if homes[it.0].is_some() { Some(it) } else { parents[it.0] }));
        }
        Self { rig, bones, homes, parents, vertices: OnceCell::new() }
    }

    fn point(&self, (part, vertex): VertexId) -> Vec3 {
        self.rig.bound[part.0][vertex]
    }

    /// The joint's own skin, unless that is this patch.
    fn home_elsewhere(&self, it: &Placed) -> Option<&'a Placed> {
        self.homes[it.joint.0].filter(|home| !it.has((home.part, home.nearest)))
    }

    /// Whether a patch of the same joint has the suspect's weight, ends as sharply, and touches it.
    fn continues(&self, suspect: &Suspect, it: &Placed) -> bool {
        let weight = |vertex: usize| self.rig.weight_on(it.part, vertex, it.joint);
        let is_sharp =
            spread(&it.patch.rim, MOST_TRIED).all(|&[inside, outside]| weight(outside) < 0.2 * weight(inside));
        let points = |vertices: &[usize]| {
            Vec::from_iter(spread(vertices, 4 * MOST_TRIED).map(|&vertex| self.point((it.part, vertex))))
        };
        let touches = || {
            let others = points(&suspect.vertices);
            points(&it.patch.vertices)
                .iter()
                .any(|own| others.iter().any(|it| it.distance(*own) < TOUCHING * self.rig.size))
        };
        is_sharp && (weight(it.nearest) - weight(suspect.rim[0].0)).abs() < 0.05 && touches()
    }

    fn suspect(&self, it: &Placed) -> Option<Suspect> {
        let (rig, &Placed { part, joint, to_bone, .. }) = (self.rig, it);
        let home = self.home_elsewhere(it);
        let to_home = home.map_or(f32::INFINITY, |home| {
            let (from, others) = (self.point((part, it.nearest)), spread(&home.patch.vertices, 8 * MOST_TRIED));
            others.map(|&other| from.distance(self.point((home.part, other)))).fold(f32::INFINITY, f32::min)
        });
        let (distance, is_loose) = (to_bone.min(to_home), it.patch.rim.is_empty());
        let is_far = distance > DISTANT * rig.size;
        let mut rim: Vec<(usize, VertexId)> = match is_loose {
            false => spread(&it.patch.rim, MOST_TRIED).map(|&[inside, outside]| (inside, (part, outside))).collect(),
            true if is_far && home.is_some() => self.touches(it),
            true => return None,
        };

        // Painted and automatic weights fade out, and a mistake ends at an edge.
        let (tried, weight) = (rim.len(), |(part, vertex): VertexId| rig.weight_on(part, vertex, joint));
        rim.retain(|&(inside, outside)| weight(outside) < 0.2 * weight((part, inside)));
        if 2 * rim.len() <= tried {
            return None;
        }
        let is_cut_off = 10 * rim.iter().filter(|it| weight(it.1) < LEAST_WEIGHT).count() > 7 * tried;
        // The other joints of the skin at its rim, each with a point of the patch there.
        let around = || {
            rim.iter().flat_map(|&(inside, (other_part, outside))| {
                let [theirs, own] = [rig.carriers(other_part, outside), rig.carriers(part, inside)];
                let others = theirs.chain(own).filter(|&(other, weight)| weight > 0.2 && other != joint);
                others.map(move |(other, _)| (self.point((part, inside)), other))
            })
        };
        let is_foreign = around().all(|(_, it)| self.parents[it.0] != Some(joint) && self.parents[joint.0] != Some(it));
        let to_others = around().map(|(point, other)| self.bones.distance(point, other)).fold(f32::INFINITY, f32::min);
        let edges = rim.iter().map(|&(inside, outside)| self.point((part, inside)).distance(self.point(outside)));
        let is_off_home = home.is_some() && to_home > 4.0 * edges.fold(f32::INFINITY, f32::min);
        // All the skin that a joint has is wrong only on strong evidence.
        let times_further = if home.is_none() && !it.is_spike() { 3.0 } else { 1.5 };
        let is_apart = to_bone > times_further * to_others || (is_off_home && is_foreign);
        // Eyes, teeth and wheels are loose pieces that go with the next joint on purpose.
        let is_distant = is_far && is_cut_off && is_apart && (is_foreign || !is_loose);
        let is_odd = is_foreign || (is_cut_off && (it.is_spike() || (is_far && is_off_home)));
        let is_island = home.is_some() && !is_loose && is_odd && weight((part, it.nearest)) >= STRONG_WEIGHT;
        (is_distant || is_island).then(|| Suspect {
            part,
            joint,
            vertices: it.patch.vertices.clone(),
            distance,
            is_distant,
            rim,
        })
    }

    /// For a piece that is joined to nothing: some of its vertices, each with one of another piece that it touches.
    fn touches(&self, it: &Placed) -> Vec<(usize, VertexId)> {
        let rig = self.rig;
        let all = self.vertices.get_or_init(|| {
            let ids =
                rig.model.part_ids().flat_map(|part| (0..rig.bound[part.0].len()).map(move |vertex| (part, vertex)));
            PointIndex::new(ids.map(|id| (self.point(id), id)))
        });
        let touched = |&inside: &usize| {
            let near = all.nearest_first(self.point((it.part, inside))).take(8 * MOST_TRIED);
            let (_, outside) = near.take_while(|near| near.0 < TOUCHING * rig.size).find(|near| !it.has(near.1))?;
            Some((inside, outside))
        };
        spread(&it.patch.vertices, MOST_TRIED).filter_map(touched).collect()
    }
}
