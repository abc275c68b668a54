//! How far the new model's surface is from the old one's, in any two poses.

use super::Comparison;
use crate::anim::plain::sample;
use crate::anim::{Probe, deform};
use crate::model::{ClipId, Model, Palette, Pose};

/// A clip is measured at its frames, or if they are more at about this many moments, and on about this many vertices.
const MOST_MOMENTS: usize = 240;
const MOST_VERTICES: usize = 1500;

/// All are shares of the new model's size.
pub(crate) struct Distances<'a> {
    pub comparison: &'a Comparison,
    pub old: &'a Model,
    pub new: &'a Model,
}

impl Distances<'_> {
    /// For each of the new model's parts, that of each vertex from its counterpart. One that has none is a whole size away.
    pub fn of_vertices(&self, old: &Palette, new: &Palette) -> Vec<Vec<f32>> {
        let mut all: Vec<Vec<f32>> =
            self.new.part_ids().map(|part| vec![1.0; self.new.mesh_of(part).positions.len()]).collect();
        for part in &self.comparison.parts {
            let (before, after) = rayon::join(|| deform(self.old, old, part.old), || deform(self.new, new, part.new));
            for ((distance, point), counterpart) in
                all[part.new.0].iter_mut().zip(after.positions).zip(&part.counterparts)
            {
                counterpart
                    .inspect(|&old| *distance = point.distance(before.positions[old as usize]) / self.comparison.size);
            }
        }
        all
    }

    /// The largest at each of some times of a new clip, in order. It is empty if the old model lacks the clip.
    pub fn along(&self, clip: ClipId) -> Vec<(f32, f32)> {
        let (comparison, own) = (self.comparison, &self.new.clips[clip.0]);
        let Some(old_clip) = comparison.old_clip(clip) else { return Vec::new() };
        let places = || comparison.changes.iter().filter(|it| it.version == super::Version::New).map(|it| it.place);
        let steps = ((own.duration_s * own.frame_rate).round() as usize).clamp(1, MOST_MOMENTS);
        let mut times: Vec<f32> = (0..=steps).map(|step| own.duration_s * step as f32 / steps as f32).collect();
        times.extend(places().filter(|it| it.clip == Some(clip)).filter_map(|it| it.time_s));
        times.sort_by(f32::total_cmp);

        let stride =
            comparison.parts.iter().map(|it| it.counterparts.len()).sum::<usize>().div_ceil(MOST_VERTICES).max(1);
        let mut probes: Vec<(Probe, Probe)> = Vec::new();
        for part in &comparison.parts {
            let blamed = places().filter(|it| it.part == Some(part.new)).filter_map(|it| it.vertex);
            let chosen = (0..part.counterparts.len()).step_by(stride).chain(blamed);
            let (olds, news): (Vec<usize>, Vec<usize>) =
                chosen.filter_map(|new| Some((part.counterparts[new]? as usize, new))).unzip();
            probes.extend(Probe::all(self.old, part.old, &olds).into_iter().zip(Probe::all(self.new, part.new, &news)));
        }
        let joints = if probes.is_empty() { comparison.nodes.all() } else { Vec::new() };
        let at = |time_s: f32| {
            let [before, after] = [(self.old, old_clip), (self.new, clip)].map(|(model, clip)| {
                let mut pose = Pose::default();
                sample(model, clip, time_s, &mut pose);
                Palette::new(model, &pose)
            });
            let of_vertices =
                probes.iter().map(|(old, new)| old.posed(self.old, &before).distance(new.posed(self.new, &after)));
            let of_joints = joints.iter().map(|&(old, new)| {
                before.model_from_node[old].translation.distance(after.model_from_node[new].translation)
            });
            (time_s, of_vertices.chain(of_joints).fold(0.0, f32::max) / comparison.size)
        };
        times.into_iter().map(at).collect()
    }
}
