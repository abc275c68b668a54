//! The connected runs of vertices that follow each joint.

use rayon::prelude::*;

use crate::model::{Influence, Mesh};

/// A lighter weight counts as none.
const LEAST_WEIGHT: f32 = 0.005;

/// The influences that count. Sixteen bound the work on an edge.
pub(super) fn heavy(mesh: &Mesh, vertex: usize) -> &[Influence] {
    let all = mesh.influences.of(vertex);
    &all[..all.iter().take(16).take_while(|it| it.weight >= LEAST_WEIGHT).count()]
}

/// A patch runs across seams in normals and texture coordinates.
pub(super) struct Patches<'a> {
    mesh: &'a Mesh,
    /// For each vertex, the first with its position and joints.
    welded: Vec<usize>,
    /// Where each vertex's influences start in `leaders`.
    starts: Vec<usize>,
    /// For each influence, the one that stands for its patch.
    leaders: Vec<usize>,
    /// For each of those, how many welded vertices its patch has.
    sizes: Vec<u32>,
}

impl<'a> Patches<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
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
        let mut patches = Self { mesh, welded, starts, leaders: Vec::new(), sizes: Vec::new() };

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
        patches.leaders = (0..leaders.len()).map(|slot| leader(&mut leaders, slot)).collect();
        patches.sizes = sizes;
        patches
    }

    pub fn vertices(&self) -> impl Iterator<Item = usize> {
        (0..self.welded.len()).filter(|&vertex| self.welded[vertex] == vertex)
    }

    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.mesh.indices.as_chunks::<3>().0.iter().flat_map(|corners| {
            let [a, b, c] = corners.map(|vertex| self.welded[vertex as usize]);
            [(a, b), (b, c), (c, a)]
        })
    }

    /// A welded vertex's influences, each with the size of its patch.
    pub fn of(&self, vertex: usize) -> impl Iterator<Item = (&Influence, u32)> {
        let leaders = &self.leaders[self.starts[vertex]..self.starts[vertex + 1]];
        self.mesh.influences.of(vertex).iter().zip(leaders.iter().map(|&leader| self.sizes[leader]))
    }

    /// A number that stands for the patch in which any vertex follows a joint, if it does.
    #[cfg(feature = "app")]
    pub fn patch(&self, vertex: usize, joint: u16) -> Option<usize> {
        let welded = self.welded[vertex];
        let slot = heavy(self.mesh, welded).iter().position(|it| it.joint == joint)?;
        Some(self.leaders[self.starts[welded] + slot])
    }
}

fn leader(leaders: &mut [usize], mut slot: usize) -> usize {
    while leaders[slot] != slot {
        leaders[slot] = leaders[leaders[slot]];
        slot = leaders[slot];
    }
    slot
}
