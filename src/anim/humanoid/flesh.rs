//! The vertices that each joint moves, and a few of them that stand for the rest against the floor.

use glam::Vec3;

use super::geometry::least_by;
use crate::anim::model_from_vertex;
use crate::model::{Model, NodeId, Palette, PartId, Pose};

/// A larger model's vertices are thinned evenly.
const MOST_VERTICES: usize = 60_000;

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    /// In the base pose, in model space.
    pub position: Vec3,
    part: PartId,
    index: usize,
}

pub(super) struct Flesh {
    /// For each node, those that follow it more than any other.
    pub vertices: Vec<Vec<Vertex>>,
    /// For each node, whether any vertex follows it at all.
    pub is_moved_by: Vec<bool>,
}

impl Flesh {
    pub fn new(model: &Model, base: &Pose, is_joint: &[bool]) -> Self {
        let mut flesh = Self { vertices: vec![Vec::new(); is_joint.len()], is_moved_by: vec![false; is_joint.len()] };
        let bind = Palette::new(model, base);
        let count = |part: PartId| model.mesh_of(part).positions.len();
        let stride = model.part_ids().map(count).sum::<usize>().div_ceil(MOST_VERTICES).max(1);
        for part in model.part_ids().filter(|_| model.has_surface()) {
            let holder = model.parts[part.0].node;
            let carrier =
                std::iter::once(holder).chain(model.ancestors(holder)).find(|it| is_joint[it.0]).unwrap_or(holder);
            for index in (0..count(part)).step_by(stride) {
                let weights = weights(model, part, index);
                let position = model.mesh_of(part).positions[index];
                let position = model_from_vertex(model, &bind, part, index).transform_point3(position);
                let heaviest = weights.first().map_or(carrier, |it| it.0);
                flesh.vertices[heaviest.0].push(Vertex { position, part, index });
                weights.iter().map(|it| it.0).chain([heaviest]).for_each(|it| flesh.is_moved_by[it.0] = true);
            }
        }
        flesh
    }

    /// The middle of the far end of a joint's vertices.
    pub fn tip(&self, joint: NodeId, start: Vec3) -> Option<Vec3> {
        let offsets = || self.vertices[joint.0].iter().map(|vertex| vertex.position - start);
        let axis = offsets().sum::<Vec3>().try_normalize()?;
        Some(start + axis * offsets().map(|offset| offset.dot(axis)).reduce(f32::max)?)
    }
}

/// Heaviest first, and by joints rather than their helpers.
fn weights(model: &Model, part: PartId, vertex: usize) -> Vec<(NodeId, f32)> {
    let Some(skin) = model.parts[part.0].skin else { return Vec::new() };
    let listed = |node: NodeId| model.listed_parent(node).filter(|_| model.nodes[node.0].helper).unwrap_or(node);
    let influences = model.mesh_of(part).influences.of(vertex).iter();
    influences.map(|it| (listed(model.skins[skin.0].joints[usize::from(it.joint)]), it.weight)).collect()
}

/// Points of the base pose, each with the joints that it follows and their weights.
#[derive(Default)]
pub(crate) struct Outline(pub(super) Vec<(Vec3, Vec<(NodeId, f32)>)>);

impl Outline {
    /// Of each joint's vertices that `keeps` accepts, the outermost in about `(2 * fineness + 1)³` directions.
    pub(super) fn of(
        model: &Model,
        flesh: &Flesh,
        joints: impl Iterator<Item = NodeId>,
        fineness: i8,
        keeps: impl Fn(Vec3) -> bool,
    ) -> Self {
        let steps = || (-fineness..=fineness).map(f32::from);
        let grid = steps().flat_map(|x| steps().flat_map(move |y| steps().map(move |z| Vec3::new(x, y, z))));
        let directions: Vec<Vec3> = grid.filter(|it| it.abs().max_element() == f32::from(fineness)).collect();
        let mut outline = Self::default();
        for joint in joints {
            let kept: Vec<&Vertex> = flesh.vertices[joint.0].iter().filter(|it| keeps(it.position)).collect();
            let outermost = |direction: &Vec3| least_by(0..kept.len(), |&at| kept[at].position.dot(*direction));
            for at in directions.iter().filter_map(outermost).collect::<std::collections::BTreeSet<usize>>() {
                let weights = Some(weights(model, kept[at].part, kept[at].index)).filter(|it| !it.is_empty());
                outline.0.push((kept[at].position, weights.unwrap_or_else(|| vec![(joint, 1.0)])));
            }
        }
        outline
    }

    /// `height` is that of a point of the base pose once it has moved with a joint. With no points, it is infinite.
    pub fn lowest(&self, height: impl Fn(NodeId, Vec3) -> f32) -> f32 {
        let skinned = |(point, weights): &(Vec3, Vec<(NodeId, f32)>)| {
            weights.iter().map(|&(joint, weight)| height(joint, *point) * weight).sum()
        };
        self.0.iter().map(skinned).fold(f32::INFINITY, f32::min)
    }
}
