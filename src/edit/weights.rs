//! Repairs of a mesh's weights. Each gives new influences for every vertex of the part's mesh.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::Vec3;

use super::{Refusal, Subject};
use crate::anim::humanoid::least_by;
use crate::model::{Bounds, Influence, Influences, Mesh, NodeId, PartId};

/// A vertex with less weight than this on other joints says too little about them, and asks its neighbours.
const LEAST_LEFT: f32 = 0.02;
/// A loose piece takes the weights of a vertex that is within this share of the mesh's size.
const REACH: f32 = 0.1;

/// The vertices that follow a distant joint against their neighbours let go of it.
pub(crate) fn remove_stray_weights(subject: &Subject<'_>, part: PartId, joint: NodeId) -> Result<Influences, Refusal> {
    let patches = subject.suspects().iter().filter(|it| (it.part, it.joint) == (part, joint));
    let (model, strays) = (subject.model, BTreeSet::from_iter(patches.flat_map(|it| &it.vertices).copied()));
    let Some(skin) = model.parts[part.0].skin.filter(|_| !strays.is_empty()) else {
        return Err(Refusal::Needless("no vertex strays to that joint"));
    };
    let (mesh, mut emptied) = (model.mesh_of(part), Vec::new());
    let mut weights = unpacked(mesh);
    for vertex in strays {
        weights[vertex].retain(|it| model.skins[skin.0].joints[usize::from(it.joint)] != joint);
        if weights[vertex].iter().map(|it| it.weight).sum::<f32>() < LEAST_LEFT {
            weights[vertex].clear();
            emptied.push(vertex);
        }
        normalise(&mut weights[vertex]);
    }
    fill(mesh, &mut weights, &emptied)?;
    Ok(packed(weights))
}

/// Unweighted vertices take the weights of their neighbours.
pub(crate) fn fill_weights(subject: &Subject<'_>, part: PartId) -> Result<Influences, Refusal> {
    let mesh = subject.model.mesh_of(part);
    let empty: Vec<usize> = (0..mesh.positions.len()).filter(|&it| mesh.influences.of(it).is_empty()).collect();
    if empty.is_empty() || subject.model.parts[part.0].skin.is_none() {
        return Err(Refusal::Needless("it has no unweighted vertex"));
    }
    let mut weights = unpacked(mesh);
    fill(mesh, &mut weights, &empty)?;
    Ok(packed(weights))
}

fn unpacked(mesh: &Mesh) -> Vec<Vec<Influence>> {
    (0..mesh.positions.len()).map(|vertex| mesh.influences.of(vertex).to_vec()).collect()
}

pub(super) fn packed(weights: Vec<Vec<Influence>>) -> Influences {
    let mut influences = Influences::default();
    weights.into_iter().for_each(|own| influences.push(own));
    influences
}

/// Heaviest first, and adding up to 1.
pub(super) fn normalise(weights: &mut [Influence]) {
    weights.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let sum: f32 = weights.iter().map(|it| it.weight).sum();
    weights.iter_mut().for_each(|it| it.weight /= sum);
}

/// Works inwards from the rim of each hole, ring by ring. Vertices at one place count as one, so that no seam opens.
fn fill(mesh: &Mesh, weights: &mut [Vec<Influence>], empty: &[usize]) -> Result<(), Refusal> {
    let mut firsts: HashMap<[u32; 3], usize> = HashMap::new();
    let place = |vertex: usize| (mesh.positions[vertex] + 0.0).to_array().map(f32::to_bits);
    for vertex in (0..weights.len()).filter(|&it| !weights[it].is_empty()).chain(empty.iter().copied()) {
        firsts.entry(place(vertex)).or_insert(vertex);
    }
    let welded: Vec<usize> = (0..weights.len()).map(|it| firsts.get(&place(it)).copied().unwrap_or(it)).collect();
    let holes = empty.iter().filter(|&&vertex| welded[vertex] == vertex);
    let mut neighbours: BTreeMap<usize, Vec<usize>> = holes.map(|&vertex| (vertex, Vec::new())).collect();
    for corners in mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|it| welded[it as usize])) {
        for corner in corners {
            neighbours
                .get_mut(&corner)
                .into_iter()
                .for_each(|own| own.extend(corners.iter().filter(|&&it| it != corner)));
        }
    }
    neighbours.values_mut().for_each(|own| {
        own.sort_unstable();
        own.dedup();
    });

    let (most, mut ring) = (mesh.influences.most().max(4), Vec::from_iter(neighbours.keys().copied()));
    while !ring.is_empty() {
        let means =
            ring.iter().map(|&vertex| (vertex, mean_weights(mesh, weights, vertex, &neighbours[&vertex], most)));
        let filled: Vec<(usize, Vec<Influence>)> = means.filter(|(_, own)| !own.is_empty()).collect();
        ring = filled.iter().flat_map(|(vertex, _)| &neighbours[vertex]).copied().collect();
        filled.into_iter().for_each(|(vertex, own)| weights[vertex] = own);
        ring.retain(|vertex| weights[*vertex].is_empty() && neighbours.contains_key(vertex));
        ring.sort_unstable();
        ring.dedup();
    }
    fill_loose_pieces(mesh, weights, &neighbours)?;
    empty.iter().for_each(|&vertex| weights[vertex] = weights[welded[vertex]].clone());
    Ok(())
}

/// The nearer a neighbour, the more it counts.
fn mean_weights(
    mesh: &Mesh,
    weights: &[Vec<Influence>],
    vertex: usize,
    around: &[usize],
    most: usize,
) -> Vec<Influence> {
    let mut sums: BTreeMap<u16, f32> = BTreeMap::new();
    for &other in around {
        let nearness = mesh.positions[vertex].distance(mesh.positions[other]).clamp(1e-15, 1e15).recip();
        weights[other].iter().for_each(|it| *sums.entry(it.joint).or_default() += it.weight * nearness);
    }
    let mut mean: Vec<Influence> = sums.into_iter().map(|(joint, weight)| Influence { joint, weight }).collect();
    normalise(&mut mean);
    mean.truncate(most);
    mean.retain(|it| it.weight > 1e-4);
    normalise(&mut mean);
    mean
}

/// A piece that touches nothing, such as a button, moves as a whole with the vertex nearest to its middle.
fn fill_loose_pieces(
    mesh: &Mesh,
    weights: &mut [Vec<Influence>],
    neighbours: &BTreeMap<usize, Vec<usize>>,
) -> Result<(), Refusal> {
    let (points, bounds) = (&mesh.positions, mesh.positions.iter().copied().collect::<Bounds>());
    let (reach, axis) = (REACH * bounds.diagonal(), (bounds.max - bounds.min).max_position());
    let mut weighted: Vec<usize> = (0..weights.len()).filter(|&it| !weights[it].is_empty()).collect();
    weighted.sort_by(|&a, &b| points[a][axis].total_cmp(&points[b][axis]));
    // Outwards along the mesh's longest side, only as far as a nearer one could be.
    let nearest = |middle: Vec3| {
        let (below, above) = weighted.split_at(weighted.partition_point(|&it| points[it][axis] < middle[axis]));
        let along = |vertices: &mut dyn Iterator<Item = &usize>| {
            let mut best = (reach, None);
            for &vertex in vertices {
                if (points[vertex][axis] - middle[axis]).abs() > best.0 {
                    break;
                }
                best = Some((points[vertex].distance(middle), Some(vertex))).filter(|it| it.0 < best.0).unwrap_or(best);
            }
            best
        };
        least_by([along(&mut below.iter().rev()), along(&mut above.iter())], |it| it.0)?.1
    };
    let mut is_seen = vec![false; weights.len()];
    for &first in neighbours.keys() {
        if !weights[first].is_empty() {
            continue;
        }
        let (mut piece, mut pending) = (Vec::new(), vec![first]);
        while let Some(vertex) = pending.pop() {
            if let Some(around) = neighbours.get(&vertex).filter(|_| !std::mem::replace(&mut is_seen[vertex], true)) {
                piece.push(vertex);
                pending.extend(around);
            }
        }
        let donor =
            nearest(piece.iter().map(|&it| points[it]).collect::<Bounds>().center()).ok_or(Refusal::NoNeighbours)?;
        piece.into_iter().for_each(|vertex| weights[vertex] = weights[donor].clone());
    }
    Ok(())
}
