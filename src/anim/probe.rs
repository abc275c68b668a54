//! Poses a few chosen vertices, without the rest of their mesh.

use std::collections::HashMap;

use glam::Vec3;

use super::model_from_vertex;
use crate::model::{Model, Palette, PartId};

/// A vertex that can be posed on its own.
#[derive(Clone, Debug)]
pub(crate) struct Probe {
    part: PartId,
    vertex: usize,
    /// Each morph target that moves it, and by how much at weight 1.
    pub morphs: Vec<(usize, Vec3)>,
}

impl Probe {
    /// One for each of a part's `vertices`, in their order.
    pub fn all(model: &Model, part: PartId, vertices: &[usize]) -> Vec<Self> {
        let mut morphs: HashMap<usize, Vec<(usize, Vec3)>> =
            vertices.iter().map(|&vertex| (vertex, Vec::new())).collect();
        for (target, morph) in model.mesh_of(part).morphs.iter().enumerate() {
            for delta in morph.deltas.iter().filter(|delta| delta.position != Vec3::ZERO) {
                if let Some(own) = morphs.get_mut(&(delta.vertex as usize)) {
                    own.push((target, delta.position));
                }
            }
        }
        vertices.iter().map(|&vertex| Self { part, vertex, morphs: morphs[&vertex].clone() }).collect()
    }

    /// Where it is in model space.
    pub fn posed(&self, model: &Model, palette: &Palette) -> Vec3 {
        let weights = palette.morph_weights(model, self.part);
        let morphed: Vec3 = self.morphs.iter().map(|&(target, shift)| shift * weights[target]).sum();
        model_from_vertex(model, palette, self.part, self.vertex)
            .transform_point3(model.mesh_of(self.part).positions[self.vertex] + morphed)
    }
}
