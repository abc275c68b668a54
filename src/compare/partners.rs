//! Which vertices of one mesh stand for which of another.

use glam::Vec3;
use rayon::prelude::*;

use crate::model::PointIndex;

/// How many vertices at one place are told apart.
const MOST_AT_ONE_PLACE: usize = 32;

/// For each vertex, the nearest of the other mesh. Seams put several at one place, and any of them may be the right one.
#[derive(Debug)]
pub(super) struct Partners {
    ends: Vec<usize>,
    vertices: Vec<u32>,
}

impl Partners {
    /// For meshes whose vertices are in the same order.
    pub fn in_order(count: usize) -> Self {
        Self { ends: (1..=count).collect(), vertices: (0..count as u32).collect() }
    }

    /// Places within `slack` of each other count as one.
    pub fn nearest(own: &[Vec3], others: &[Vec3], slack: f32) -> Self {
        let bits = |vertex: u32| (others[vertex as usize] + 0.0).to_array().map(f32::to_bits);
        let mut order: Vec<u32> = (0..others.len() as u32).collect();
        order.par_sort_unstable_by_key(|&vertex| (bits(vertex), vertex));
        let places = order.chunk_by(|&a, &b| bits(a) == bits(b));
        let index = PointIndex::new(places.map(|same| (others[same[0] as usize], same)));
        let each = own.par_iter().with_min_len(1024).map(|&point| {
            let mut near = index.nearest_first(point).peekable();
            let reach = near.peek().map_or(0.0, |nearest| nearest.0 + slack);
            Vec::from_iter(near.take_while(|it| it.0 <= reach).flat_map(|it| it.1).take(MOST_AT_ONE_PLACE).copied())
        });
        let mut partners = Self { ends: Vec::new(), vertices: Vec::new() };
        for found in each.collect::<Vec<Vec<u32>>>() {
            partners.vertices.extend(found);
            partners.ends.push(partners.vertices.len());
        }
        partners
    }

    pub fn of(&self, vertex: usize) -> impl Iterator<Item = usize> {
        let start = vertex.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.vertices[start..self.ends[vertex]].iter().map(|&other| other as usize)
    }

    /// The partner that differs least, and by how much.
    pub fn best(&self, vertex: usize, difference: impl Fn(usize) -> f32) -> Option<(f32, usize)> {
        self.of(vertex).map(|other| (difference(other), other)).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}
