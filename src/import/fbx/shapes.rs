//! Blend shapes. A channel blends through a series of shapes, and each of them becomes a morph target.

use super::names::Names;
use super::space::{Space, vector};
use crate::model::{MorphDelta, MorphTarget};

/// One shape of one channel.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// An index into the scene's blend channels.
    pub channel: usize,
    /// An index into that channel's keyframes.
    pub stage: usize,
}

pub(super) fn of(mesh: &ufbx::Mesh) -> Vec<Shape> {
    let channels = mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels);
    let stages = |source: &ufbx::BlendChannel| {
        let channel = source.element.typed_id as usize;
        (0..source.keyframes.len()).map(move |stage| Shape { channel, stage })
    };
    channels.flat_map(stages).collect()
}

impl Shape {
    /// The last shape has the channel's name, and an in-between adds the weight at which it shows in full.
    pub fn target(self, scene: &ufbx::Scene, names: &Names, point_count: usize, space: Space) -> MorphTarget {
        let channel = &scene.blend_channels[self.channel];
        let stage = &channel.keyframes[self.stage];
        let shape = &stage.shape;
        let mut name =
            names.of(if channel.element.name.is_empty() { &shape.element } else { &channel.element }).to_owned();
        if self.stage + 1 < channel.keyframes.len() {
            name += &format!(" ({}%)", (stage.target_weight * 1e4).round() / 100.0);
        }
        let offsets = shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate();
        let deltas =
            offsets.filter(|(_, (point, _))| (**point as usize) < point_count).map(|(at, (&point, &offset))| {
                let weight = shape.offset_weights.get(at).map_or(1.0, |&weight| weight as f32);
                let normal = shape.normal_offsets.get(at).copied().map(vector).unwrap_or_default();
                MorphDelta::new(point, space.point(offset) * weight, normal * weight)
            });
        MorphTarget::new(name, deltas.collect())
    }

    /// This shape's weight when its channel is at `amount`. It rises from the shape before and falls to the one after,
    /// with the plain mesh at 0, and carries straight on past the outermost.
    pub fn weight(self, scene: &ufbx::Scene, amount: f64) -> f32 {
        let stages = scene.blend_channels[self.channel].keyframes.iter().enumerate();
        let outward = stages.map(|(stage, key)| (Some(stage), key.target_weight));
        let (mut inner, mut outer) = ((None, 0.0), (None, 0.0));
        let mut reaches = |next: (Option<usize>, f64)| {
            (inner, outer) = (outer, next);
            next.1.abs() > amount.abs()
        };
        // A channel with no shape on the side of `amount` runs its nearest shape backwards.
        let (mut rising, mut falling) =
            (outward.clone().filter(|it| it.1 > 0.0), outward.rev().filter(|it| it.1 < 0.0));
        let (near, far): (&mut dyn Iterator<Item = _>, &mut dyn Iterator<Item = _>) =
            if amount > 0.0 { (&mut rising, &mut falling) } else { (&mut falling, &mut rising) };
        match near.next() {
            Some(first) => _ = std::iter::once(first).chain(near).any(&mut reaches),
            None => _ = far.next().map(reaches),
        }
        let share = if outer.1 == inner.1 { 1.0 } else { (amount - inner.1) / (outer.1 - inner.1) };
        let of = |(stage, _): (Option<usize>, f64), share: f64| if stage == Some(self.stage) { share } else { 0.0 };
        (of(inner, 1.0 - share) + of(outer, share)) as f32
    }
}
