//! Geometry: vertices, their joint weights and their morph targets.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};

use super::{Kept, MaterialId};

/// Indexed triangles, counter-clockwise from the front. Each list of attributes is empty or has one entry a vertex.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mesh {
    /// As in the file.
    pub name: String,
    /// In a model, only those that a triangle uses.
    pub positions: Vec<Vec3>,
    /// A vertex whose normal is missing or zero is shaded flat, which stays right however it deforms.
    pub normals: Vec<Vec3>,
    /// For textures, with the origin at their top left.
    pub uvs: Vec<Vec2>,
    /// For the textures that ask for them.
    pub second_uvs: Vec<Vec2>,
    /// For normal maps: the direction of rising U, and in W the sign of the bitangent, as in glTF.
    pub tangents: Vec<Vec4>,
    /// Linear RGBA, multiplied into the base colour.
    pub colors: Vec<Vec4>,
    /// The joints that each vertex follows.
    pub influences: Influences,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// Runs of triangles that share a material. Leave it empty for one plain surface.
    pub surfaces: Vec<Surface>,
    /// Applied before skinning.
    pub morphs: Vec<MorphTarget>,
    pub(crate) kept: Kept,
}

impl Mesh {
    /// A mesh with no other attributes yet.
    pub fn new(name: impl Into<String>, positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { name: name.into(), positions, indices, ..Self::default() }
    }
}

/// A run of triangles that share a material.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Surface {
    /// A range of [`Mesh::indices`].
    pub indices: Range<usize>,
    /// `None` is a plain light grey.
    pub material: Option<MaterialId>,
    pub(crate) kept: Kept,
}

impl Surface {
    /// The triangles in a range of [`Mesh::indices`].
    pub fn new(indices: Range<usize>, material: Option<MaterialId>) -> Self {
        Self { indices, material, kept: Kept::default() }
    }
}

/// How much a vertex follows one joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// An index into the joints of the part's [`super::Skin`].
    pub joint: u16,
    /// In a model, above 0.
    pub weight: f32,
}

/// Any number of influences for each vertex. In a model, a vertex's are heaviest first and add up to 1, or it has none.
#[derive(Clone, Debug, Default)]
pub struct Influences {
    ends: Vec<usize>,
    items: Vec<Influence>,
}

impl Influences {
    /// Adds the next vertex.
    pub fn push(&mut self, influences: impl IntoIterator<Item = Influence>) {
        self.items.extend(influences);
        self.ends.push(self.items.len());
    }

    /// The influences of a vertex; none for one that was never added.
    pub fn of(&self, vertex: usize) -> &[Influence] {
        let Some(&end) = self.ends.get(vertex) else { return &[] };
        &self.items[vertex.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    /// The most influences on any vertex.
    pub fn most(&self) -> usize {
        (0..self.ends.len()).map(|vertex| self.of(vertex).len()).max().unwrap_or(0)
    }

    pub(crate) fn vertex_count(&self) -> usize {
        self.ends.len()
    }
}

/// A shape that a mesh can be blended towards.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MorphTarget {
    /// As in the file, else made from its number.
    pub name: String,
    /// Only the vertices that it changes.
    pub deltas: Vec<MorphDelta>,
}

impl MorphTarget {
    /// A named shape.
    pub fn new(name: impl Into<String>, deltas: Vec<MorphDelta>) -> Self {
        Self { name: name.into(), deltas }
    }

    /// For one that its file does not name.
    pub(crate) fn default_name(index: usize) -> String {
        format!("Morph {index}")
    }
}

/// What a morph target adds to one vertex at weight 1.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MorphDelta {
    /// An index into [`Mesh::positions`].
    pub vertex: u32,
    /// Added to the position.
    pub position: Vec3,
    /// Added to the normal.
    pub normal: Vec3,
}

impl MorphDelta {
    /// The change to one vertex.
    pub fn new(vertex: u32, position: Vec3, normal: Vec3) -> Self {
        Self { vertex, position, normal }
    }
}
