//! How far an error in each node's transform carries, worked out once from the rest pose.

use crate::model::{Model, Palette, skeleton_size};

/// Rounding turns a joint by 2.5e-5 rad on average and 6e-5 at most. Along a chain whose levers add up to more than this
/// many times the skeleton's size, that could move the tip by 2e-4 of the size.
const MOST_LEVERAGE: f32 = 4.0;

#[derive(Clone, Debug)]
pub(crate) struct Leverage {
    /// The diagonal of the box around the nodes.
    pub(super) size: f32,
    /// The length of the longest chain below each node, as a share of that size.
    pub(super) levers: Vec<f32>,
    /// The size in the units of each node's translation.
    pub(super) sizes: Vec<f32>,
}

impl Leverage {
    pub(super) fn of(model: &Model) -> &Self {
        model.leverage.get_or_init(|| Self::new(model))
    }

    fn new(model: &Model) -> Self {
        let rest = Palette::new(model, &model.rest).model_from_node;
        let size = skeleton_size(&rest).max(f32::MIN_POSITIVE);
        let (mut levers, mut sizes) = (vec![0.0f32; rest.len()], vec![size; rest.len()]);
        for (node, parent) in (0..rest.len()).rev().filter_map(|node| Some((node, model.nodes[node].parent?.0))) {
            let (above, bone) = (rest[parent].matrix3, rest[node].translation.distance(rest[parent].translation));
            levers[parent] = levers[parent].max(levers[node] + bone / size);
            let scale = above.x_axis.length().max(above.y_axis.length()).max(above.z_axis.length());
            sizes[node] = if scale.is_normal() { size / scale } else { 0.0 };
        }
        Self { size, levers, sizes }
    }

    /// Whether the rotations of the keyed nodes can be rounded to 16 bits a component.
    pub(super) fn allows_rounding(&self, model: &Model, is_keyed: impl Fn(usize) -> bool) -> bool {
        let mut sums: Vec<f32> = Vec::with_capacity(self.levers.len());
        for (index, node) in model.nodes.iter().enumerate() {
            let own = if is_keyed(index) { self.levers[index] } else { 0.0 };
            sums.push(own + node.parent.map_or(0.0, |parent| sums[parent.0]));
        }
        sums.iter().all(|&sum| sum <= MOST_LEVERAGE)
    }
}
