//! Cuts a mesh that is too large for the adapter's buffers into pieces.

use std::collections::HashMap;
use std::ops::Range;

use super::mesh::{Delta, Group, Vertex};
use crate::model::{Mesh, MorphDelta, MorphTarget};

/// A run of a mesh's triangles, and the vertices that they use.
pub(super) struct Piece {
    /// A range of the whole mesh's indices.
    pub indices: Range<usize>,
    /// Where each of its vertices is in the whole mesh. `None` if it is the whole mesh.
    pub vertices: Option<Vec<u32>>,
}

impl Piece {
    /// In order, each with no buffer over `limit_bytes` unless a single triangle needs one.
    pub fn all(mesh: &Mesh, limit_bytes: u64) -> Vec<Self> {
        // No other buffer takes more for a vertex than the first.
        let sizes = [size_of::<Vertex>(), size_of::<u32>(), size_of::<Group>(), size_of::<Delta>()];
        let fits = |counts: [usize; 4]| counts.iter().zip(sizes).all(|(n, size)| (n * size) as u64 <= limit_bytes);
        let groups = |vertex: usize| mesh.influences.of(vertex).len().saturating_sub(1) / 4;
        let (count, all_deltas) = (mesh.positions.len(), mesh.morphs.iter().map(|morph| morph.deltas.len()).sum());
        if fits([count, mesh.indices.len(), (0..count).map(groups).sum(), all_deltas]) {
            return vec![Self { indices: 0..mesh.indices.len(), vertices: None }];
        }

        let mut deltas = vec![0; count];
        mesh.morphs.iter().flat_map(|morph| &morph.deltas).for_each(|delta| deltas[delta.vertex as usize] += 1);
        let with_triangle = |counts: [usize; 4], corners: &[u32], is_new: &dyn Fn(usize) -> bool| {
            let new = corners.iter().map(|&vertex| vertex as usize).filter(|&vertex| is_new(vertex));
            let [vertices, indices, more_groups, morph_deltas] = counts;
            let start = [vertices, indices + 3, more_groups, morph_deltas];
            new.fold(start, |[v, i, g, d], vertex| [v + 1, i, g + groups(vertex), d + deltas[vertex]])
        };
        let (mut pieces, mut last_piece) = (Vec::new(), vec![usize::MAX; count]);
        let (mut start, mut vertices, mut counts) = (0, Vec::new(), [0; 4]);
        for (corners, at) in mesh.indices.chunks(3).zip((0..).step_by(3)) {
            counts = with_triangle(counts, corners, &|vertex| last_piece[vertex] != pieces.len());
            if !fits(counts) && at > start {
                pieces.push(Self { indices: start..at, vertices: Some(std::mem::take(&mut vertices)) });
                (start, counts) = (at, with_triangle([0; 4], corners, &|_| true));
            }
            for &vertex in corners {
                if std::mem::replace(&mut last_piece[vertex as usize], pieces.len()) != pieces.len() {
                    vertices.push(vertex);
                }
            }
        }
        pieces.push(Self { indices: start..mesh.indices.len(), vertices: Some(vertices) });
        pieces
    }

    /// What a range of the whole mesh's indices comes to in this piece, which may be nothing.
    pub fn share_of(&self, indices: &Range<usize>) -> Range<u32> {
        let Range { start, end } = self.indices;
        let own = |index: usize| (index.clamp(start, end) - start) as u32;
        own(indices.start)..own(indices.end)
    }

    /// `None` if it is the whole mesh. The surfaces stay those of the whole.
    pub fn cut_from(&self, whole: &Mesh) -> Option<Mesh> {
        fn picked<T: Copy>(items: &[T], vertices: &[u32]) -> Vec<T> {
            vertices.iter().filter_map(|&vertex| items.get(vertex as usize).copied()).collect()
        }
        let vertices = self.vertices.as_deref()?;
        let own: HashMap<u32, u32> = vertices.iter().copied().zip(0..).collect();
        let morph = |morph: &MorphTarget| {
            let deltas = morph.deltas.iter().filter_map(|it| Some(MorphDelta { vertex: *own.get(&it.vertex)?, ..*it }));
            MorphTarget::new("", deltas.collect())
        };
        let mut mesh = Mesh {
            name: whole.name.clone(),
            positions: picked(&whole.positions, vertices),
            normals: picked(&whole.normals, vertices),
            uvs: picked(&whole.uvs, vertices),
            kept: Default::default(),
            second_uvs: picked(&whole.second_uvs, vertices),
            tangents: picked(&whole.tangents, vertices),
            colors: picked(&whole.colors, vertices),
            influences: Default::default(),
            indices: whole.indices[self.indices.clone()].iter().map(|vertex| own[vertex]).collect(),
            surfaces: whole.surfaces.clone(),
            morphs: whole.morphs.iter().map(morph).collect(),
        };
        vertices.iter().for_each(|&vertex| mesh.influences.push(whole.influences.of(vertex as usize).iter().copied()));
        Some(mesh)
    }
}
