//! How far each joint reaches, so that a turn can be judged by how far it moves the surface.

use glam::{Affine3A, Quat, Vec3};

use super::rig::CheckedSkeleton;
use crate::model::NodeId;

/// A joint carries a vertex of which it has at least this much.
const LEAST_WEIGHT: f32 = 0.3;

/// For each node, the outermost points of all that it and the nodes below it carry, in its own space.
#[derive(Default)]
pub(crate) struct Flesh(Vec<Vec<Vec3>>);

/// The farthest of some points in each of six directions.
#[derive(Clone, Copy, Default)]
struct Extremes(Option<[Vec3; 6]>);

impl Extremes {
    fn add(&mut self, point: Vec3) {
        for (axis, [low, high]) in self.0.get_or_insert([point; 6]).as_chunks_mut().0.iter_mut().enumerate() {
            *low = if point[axis] < low[axis] { point } else { *low };
            *high = if point[axis] > high[axis] { point } else { *high };
        }
    }
}

impl Flesh {
    /// A bare skeleton carries its own joints.
    pub fn new(rig: &CheckedSkeleton<'_>) -> Self {
        let model = rig.model;
        let mut extremes = vec![Extremes::default(); model.nodes.len()];
        for part in model.part_ids() {
            for (vertex, &point) in rig.bound[part.0].iter().enumerate() {
                let carriers = rig.carriers(part, vertex).take_while(|it| it.1 >= LEAST_WEIGHT);
                carriers.for_each(|(node, _)| extremes[node.0].add(point));
            }
        }
        let is_bare = !model.has_surface();
        for node in (0..model.nodes.len()).rev().map(NodeId) {
            if is_bare {
                extremes[node.0].add(rig.bind_position(node));
            }
            if let Some((parent, own)) = model.nodes[node.0].parent.zip(extremes[node.0].0) {
                own.into_iter().for_each(|point| extremes[parent.0].add(point));
            }
        }
        let own_points = |(extremes, model_from_node): (Extremes, &Affine3A)| {
            let node_from_model = model_from_node.inverse();
            let points = extremes.0.into_iter().flatten().map(|point| node_from_model.transform_point3(point));
            points.filter(|point| point.is_finite()).collect()
        };
        Self(extremes.into_iter().zip(&rig.bind.model_from_node).map(own_points).collect())
    }

    /// The most that turning a joint about its own axes moves what it carries, where `model_from_node` places it.
    pub fn sweep(&self, node: NodeId, model_from_node: Affine3A, turn: Quat) -> f32 {
        let shifts = self.0[node.0].iter().map(|&point| model_from_node.transform_vector3(turn * point - point));
        shifts.map(Vec3::length).fold(0.0, f32::max)
    }

    /// From a joint to the farthest point that it carries, in its own space.
    #[cfg(feature = "app")]
    pub fn reach(&self, node: NodeId) -> f32 {
        self.0[node.0].iter().map(|point| point.length()).fold(0.0, f32::max)
    }
}
