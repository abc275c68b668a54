//! How far each property may stray, so that the errors along a chain of joints add up to little.

use glam::Vec3;

use crate::anim::deform;
use crate::model::{Bounds, Channel, Model, Palette};

/// For each property of a pose, as `Model::property` counts them. `share` is of the model's size, and is split among
/// the nodes of the longest chain through each node.
pub(super) fn tolerances(model: &Model, share: f32) -> Vec<f32> {
    let (palette, count) = (Palette::new(model, &model.rest), model.nodes.len());
    let origins: Vec<Vec3> = palette.model_from_nodes().iter().map(|it| it.translation.into()).collect();
    let surface: Bounds = model.part_ids().flat_map(|part| deform(model, &palette, part).positions).collect();
    let bounds = if surface.diagonal().is_normal() { surface } else { origins.iter().copied().collect() };
    let size = Some(bounds.diagonal()).filter(|size| size.is_normal()).unwrap_or(0.0);

    let mut largest: Vec<f32> = model.nodes.iter().map(|node| node.rest.scale.abs().max_element()).collect();
    for channel in model.clips.iter().flat_map(|clip| &clip.channels) {
        if let Channel::Scale(node, track) = channel {
            let sizes = track.values().iter().map(|scale| scale.abs().max_element());
            largest[node.0] = sizes.fold(largest[node.0], f32::max);
        }
    }
    let mut below = vec![0usize; count];
    for (node, parent) in (0..count).rev().filter_map(|node| Some((node, model.nodes[node].parent?.0))) {
        below[parent] = below[parent].max(below[node] + 1);
    }
    // Each node's depth, and the most that its parent's space is ever enlarged.
    let mut above: Vec<(usize, f32)> = Vec::with_capacity(count);
    let mut tolerances = Vec::with_capacity(3 * count);
    for (index, node) in model.nodes.iter().enumerate() {
        let (depth, scale) = node.parent.map_or((1, 1.0), |it| (above[it.0].0 + 1, above[it.0].1 * largest[it.0]));
        above.push((depth, scale));
        let own = share / (depth + below[index]) as f32;
        let lever = (origins[index].distance((bounds.min + bounds.max) / 2.0) / size).max(1.0);
        let turn = own / if lever.is_finite() { lever } else { 1.0 };
        let stretch = turn * node.rest.scale.abs().min_element();
        tolerances.extend([own * size / scale, turn, stretch].map(|it| if it.is_finite() { it } else { 0.0 }));
    }
    tolerances.resize(3 * count + model.rest.scalars.len(), share / 10.0);
    tolerances
}
