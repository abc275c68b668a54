//! How far a packed clip strays from its source keys, in model space.

use glam::Affine3A;

use super::{Leverage, PackedClip, pack};
use crate::model::{Clip, Model, Palette, Pose};

/// A joint's error is that of the points this far along its axes, as a share of the skeleton's size. They stand in for the
/// skin around it, and are 3 cm out on a skeleton of 2.5 m.
pub(super) const SHELL: f32 = 0.012;

/// The furthest that a node strays, in the model's units, and when.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Deviation {
    pub distance: f32,
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the window shows it"))]
    pub time_s: f32,
}

pub(super) struct Judge<'a> {
    model: &'a Model,
    clip: &'a Clip,
    truth: PackedClip,
}

impl<'a> Judge<'a> {
    pub fn new(model: &'a Model, clip: &'a Clip) -> Self {
        Self { model, clip, truth: pack::unrounded(model, clip) }
    }

    /// One for each node.
    pub fn deviations(&self, packed: &PackedClip, times: impl Iterator<Item = f32>) -> Vec<Deviation> {
        let Self { model, clip, truth } = self;
        let shell = SHELL * Leverage::of(model).size;
        let (mut pose, mut wanted, mut found) = (Pose::default(), Palette::default(), Palette::default());
        let mut worst = vec![Deviation::default(); model.nodes.len()];
        for time_s in times {
            for (form, palette) in [(truth, &mut wanted), (packed, &mut found)] {
                form.sample(model, clip, time_s, &mut pose);
                palette.update(model, &pose);
            }
            for ((wanted, found), worst) in wanted.model_from_node.iter().zip(&found.model_from_node).zip(&mut worst) {
                let distance = shell_distance(wanted, found, shell);
                if distance > worst.distance {
                    *worst = Deviation { distance, time_s };
                }
            }
        }
        worst
    }
}

/// Infinite if only `found` is not finite.
fn shell_distance(wanted: &Affine3A, found: &Affine3A, shell: f32) -> f32 {
    if !found.is_finite() {
        return if wanted.is_finite() { f32::INFINITY } else { 0.0 };
    }
    let (shift, turn) = (found.translation - wanted.translation, found.matrix3 - wanted.matrix3);
    let scale = [0, 1, 2].map(|axis| wanted.matrix3.col(axis).length_squared()).into_iter().fold(1e-30, f32::max);
    let reach = shell / scale.sqrt();
    let points = [turn.x_axis, turn.y_axis, turn.z_axis].map(|axis| (shift + axis * reach).length_squared());
    points.into_iter().fold(shift.length_squared(), f32::max).sqrt()
}

/// Each key's time, and the middle of each gap.
pub(super) fn with_midpoints(times: &[f32]) -> impl Iterator<Item = f32> {
    times.iter().copied().chain(times.array_windows().map(|&[from, to]| from.midpoint(to)))
}

/// What a clip takes in one form, in memory and in error.
#[cfg(feature = "app")]
#[derive(Clone, Copy, Debug)]
pub(crate) struct PackingCost {
    pub bytes: usize,
    /// `None` if no node strays at all.
    pub worst: Option<(crate::model::NodeId, Deviation)>,
}

#[cfg(feature = "app")]
impl PackingCost {
    /// Packs the clip anew, and plays it at every key and between them.
    pub fn measure(model: &Model, clip: &Clip, packing: super::Packing) -> Self {
        let packed = pack::pack(model, clip, packing);
        let deviations = Judge::new(model, clip).deviations(&packed, with_midpoints(&clip.key_times(None)));
        let strays = (0..).map(crate::model::NodeId).zip(deviations).filter(|(_, it)| it.distance > 0.0);
        Self { bytes: packed.bytes(clip), worst: strays.max_by(|a, b| a.1.distance.total_cmp(&b.1.distance)) }
    }
}
