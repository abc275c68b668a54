//! The connected runs of vertices that follow each joint.

use rayon::prelude::*;

use crate::model::{Influence, Mesh};

/// A lighter weight counts as none.
pub(super) const LEAST_WEIGHT: f32 = 0.005;

/// The influences of at least this weight. Sixteen bound the work on an edge.
pub(super) fn heavier(mesh: &Mesh, vertex: usize, least: f32) -> &[Influence] {
    let all = mesh.influences.of(vertex);
    &all[..all.iter().take(16).take_while(|it| it.weight >= least).count()]
}

/// A mesh whose seams in normals and texture coordinates are closed.
pub(super) struct Welded<'a> {
    pub mesh: &'a Mesh,
    /// For each vertex, the first with its position and joints.
    firsts: Vec<usize>,
}

impl<'a> Welded<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let key = |vertex: usize| {
            let joints = heavier(mesh, vertex, LEAST_WEIGHT).iter().map(|it| (u64::from(it.joint) + 1).wrapping_pow(5));
            ((mesh.positions[vertex] + 0.0).to_array().map(f32::to_bits), joints.fold(0, u64::wrapping_add))
        };
        let mut order: Vec<_> = (0..mesh.positions.len()).map(|vertex| (key(vertex), vertex)).collect();
        order.par_sort_unstable();
        let mut firsts = vec![0; order.len()];
        for same in order.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|it| firsts[it.1] = same[0].1);
        }
        Self { mesh, firsts }
    }

    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.mesh.indices.as_chunks::<3>().0.iter().flat_map(|corners| {
            let [a, b, c] = corners.map(|vertex| self.firsts[vertex as usize]);
            [(a, b), (b, c), (c, a)]
        })
    }

    /// Each run of vertices that have at least this weight on one joint.
    pub fn patches(&self, least: f32) -> Vec<Patch> {
        let (mesh, count) = (self.mesh, self.firsts.len());
        let mut starts = vec![0];
        (0..count).for_each(|vertex| starts.push(starts[vertex] + heavier(mesh, vertex, least).len()));
        let mut leaders: Vec<usize> = (0..starts[count]).collect();
        let copies = self.firsts.iter().copied().enumerate().filter(|(vertex, first)| vertex != first);
        for (a, b) in self.edges().chain(copies) {
            let theirs = heavier(mesh, b, least);
            for (slot, influence) in heavier(mesh, a, least).iter().enumerate() {
                let Some(other) = theirs.iter().position(|it| it.joint == influence.joint) else { continue };
                let [one, other] = [starts[a] + slot, starts[b] + other].map(|it| leader(&mut leaders, it));
                leaders[one.max(other)] = one.min(other);
            }
        }
        let (mut numbers, mut all): (Vec<usize>, Vec<Patch>) = (Vec::new(), Vec::new());
        for vertex in 0..count {
            for influence in heavier(mesh, vertex, least) {
                let leader = leader(&mut leaders, numbers.len());
                let number = numbers.get(leader).copied().unwrap_or(all.len());
                if number == all.len() {
                    all.push(Patch { joint: influence.joint, vertices: Vec::new(), rim: Vec::new() });
                }
                all[number].vertices.push(vertex);
                numbers.push(number);
            }
        }
        for (inside, outside) in self.edges().flat_map(|(a, b)| [(a, b), (b, a)]) {
            let theirs = heavier(mesh, outside, least);
            for (slot, influence) in heavier(mesh, inside, least).iter().enumerate() {
                if theirs.iter().all(|it| it.joint != influence.joint) && !mesh.influences.of(outside).is_empty() {
                    all[numbers[starts[inside] + slot]].rim.push([inside, outside]);
                }
            }
        }
        all
    }
}

pub(super) struct Patch {
    /// Among its skin's.
    pub joint: u16,
    /// In order.
    pub vertices: Vec<usize>,
    /// The edges that lead out of it, each from its inner end.
    pub rim: Vec<[usize; 2]>,
}

/// The first slot of the patch that has this one. `leaders` is a union-find forest, with a slot for each influence.
fn leader(leaders: &mut [usize], mut slot: usize) -> usize {
    while leaders[slot] != slot {
        leaders[slot] = leaders[leaders[slot]];
        slot = leaders[slot];
    }
    slot
}
