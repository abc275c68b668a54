//! Thins a clip's keys as far as a limit on the error in model space allows.
//!
//! Each track gets a tolerance by how far its error can reach. Errors along a chain partly cancel, so one factor on all the
//! tolerances is then searched for, by posing the thinned clip and measuring.

use glam::{Affine3A, Quat, Vec3, Vec4};
use rayon::prelude::*;

use super::keys::thinned_channel;
use crate::anim::humanoid::{Sampler, frame_times};
use crate::model::{Bounds, Channel, Clip, Interpolation, Model, Palette, Track, skeleton_size};

/// The factor is between 1 and a half to the power of this.
const MOST_HALVINGS: f32 = 8.0;
const SEARCH_STEPS: usize = 6;
/// The share of the error that is set aside for morphs, in a clip that has any.
const FOR_MORPHS: f32 = 0.2;
/// The error is measured at the frames, and may be a little more between them.
const MARGIN: f32 = 0.97;

pub(super) struct Thinner<'a> {
    model: &'a Model,
    share: f32,
    /// For each node, in its own space: its origin, and the corners of the box around the vertices that follow it. A vertex
    /// is a mean of points within such boxes, so it strays no more than their corners do.
    probes: Vec<Vec<Vec3>>,
    /// For each node, the farthest that a probe on or below it can be.
    levers: Vec<f32>,
    rest: Palette,
    /// Of the meshes at rest; 0 with none.
    mesh_size: f32,
}

impl<'a> Thinner<'a> {
    pub fn new(model: &'a Model, share: f32) -> Self {
        let (rest, mut boxes) = (Palette::new(model, &model.rest), vec![Bounds::EMPTY; model.nodes.len()]);
        for (part, mesh) in model.parts.iter().map(|part| (part, &model.meshes[part.mesh.0])) {
            for (vertex, &point) in mesh.positions.iter().enumerate() {
                match part.skin.map(|skin| (&model.skins[skin.0], mesh.influences.of(vertex))) {
                    Some((skin, weights @ [_, ..])) => {
                        for slot in weights.iter().map(|it| usize::from(it.joint)) {
                            boxes[skin.joints[slot].0].add(skin.joint_from_mesh[slot].transform_point3(point));
                        }
                    }
                    _ => boxes[part.node.0].add(point),
                }
            }
        }
        let probes: Vec<Vec<Vec3>> = boxes.into_iter().map(|it| it.corners().chain([Vec3::ZERO]).collect()).collect();
        let (placed, mut levers) = (&rest.model_from_node, vec![0.0f32; model.nodes.len()]);
        for (index, node) in model.nodes.iter().enumerate().rev() {
            levers[index] = probes[index]
                .iter()
                .map(|&it| placed[index].transform_vector3(it).length())
                .fold(levers[index], f32::max);
            if let Some(parent) = node.parent {
                let reach = levers[index] + placed[index].translation.distance(placed[parent.0].translation);
                levers[parent.0] = levers[parent.0].max(reach);
            }
        }
        let surface: Bounds =
            model.part_ids().flat_map(|part| crate::anim::deform(model, &rest, part).positions).collect();
        Self { model, share, probes, levers, rest, mesh_size: surface.diagonal() }
    }

    /// `whole` are the channels to write, with valid times. Also returns whether rotations may be rounded to 16 bits.
    pub fn thin(&self, clip: &Clip, whole: Vec<Channel>, may_round: bool) -> (Vec<Channel>, bool) {
        let size = self.size(clip);
        let morph_reach: f32 = whole.iter().map(|channel| self.morph_reach(channel)).sum();
        let for_morphs = if morph_reach > 0.0 { FOR_MORPHS } else { 0.0 };
        let [most, most_of_morphs] = [1.0 - for_morphs, for_morphs].map(|part| part * MARGIN * self.share * size);
        let stretch = |matrix: &Affine3A| {
            [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|it| it.length()).into_iter().fold(0.0, f32::max)
        };
        let tolerance = |channel: &Channel, factor: f32| {
            let Some(node) = channel.node() else { return most_of_morphs / morph_reach.max(f32::MIN_POSITIVE) };
            let (own, turn) = (&self.model.nodes[node.0], factor * most / self.levers[node.0].max(0.05 * size));
            match channel {
                Channel::Translation(..) => {
                    factor * most / own.parent.map_or(1.0, |it| stretch(&self.rest.model_from_node[it.0]))
                }
                Channel::Scale(..) => turn * own.rest.scale.abs().min_element(),
                _ => turn,
            }
        };
        let times = frame_times(clip, self.model.nodes.len());
        let attempt = |halvings: f32, rounds: bool| {
            let thinned = |it: &Channel| {
                thinned_channel(
                    it,
                    Some(tolerance(it, 0.5f32.powf(halvings))).filter(|it| it.is_finite()).unwrap_or(0.0),
                )
            };
            let thin: Vec<Channel> = whole.par_iter().map(thinned).collect();
            let written =
                clip.with_channels(thin.iter().map(|it| if rounds { rounded(it) } else { it.clone() }).collect());
            self.keeps_within(clip, &written, &times, most).then_some((thin, rounds))
        };
        let search = |rounds: bool| {
            let (mut best, mut failed, mut passed) = (attempt(MOST_HALVINGS, rounds)?, -0.25, MOST_HALVINGS);
            for _ in 0..SEARCH_STEPS {
                let middle = passed.midpoint(failed);
                match attempt(middle, rounds) {
                    Some(found) => (best, passed) = (found, middle),
                    None => failed = middle,
                }
            }
            Some(best)
        };
        may_round.then(|| search(true)).flatten().or_else(|| search(false)).unwrap_or((whole, false))
    }

    /// The model's size, or that of its skeleton at rest or in the clip's first pose if that is smaller but of its order.
    fn size(&self, clip: &Clip) -> f32 {
        let skeleton = skeleton_size(&self.rest.model_from_node)
            .min(skeleton_size(Sampler::new(self.model).sample_clip(clip, 0.0)));
        if self.mesh_size > 0.0 { skeleton.clamp(0.5 * self.mesh_size, self.mesh_size) } else { skeleton }
    }

    /// How far a morph channel moves a vertex at most, at a weight of 1.
    fn morph_reach(&self, channel: &Channel) -> f32 {
        let Channel::Morph(morph, _) = channel else { return 0.0 };
        let deltas = &self.model.mesh_of(morph.part).morphs[morph.target].deltas;
        let placed = |vertex: u32| crate::anim::model_from_vertex(self.model, &self.rest, morph.part, vertex as usize);
        deltas.iter().map(|it| placed(it.vertex).transform_vector3(it.position).length()).fold(0.0, f32::max)
    }

    fn keeps_within(&self, given: &Clip, written: &Clip, times: &[f32], most: f32) -> bool {
        let fits = |[a, b]: &mut [Sampler<'_>; 2], &time_s: &f32| {
            let pairs = a.sample_clip(given, time_s).iter().zip(b.sample_clip(written, time_s));
            let is_near = |a: &Affine3A, b: &Affine3A, probe: Vec3| {
                a.transform_point3(probe).distance(b.transform_point3(probe)) <= most
            };
            pairs.zip(&self.probes).all(|((a, b), probes)| probes.iter().all(|&probe| is_near(a, b, probe)))
        };
        times
            .par_iter()
            .with_min_len(32)
            .map_init(|| [Sampler::new(self.model), Sampler::new(self.model)], fits)
            .all(|it| it)
    }
}

/// As it reads back from 16 bits.
fn rounded(channel: &Channel) -> Channel {
    match channel {
        Channel::Rotation(node, track) if track.interpolation() != Interpolation::Cubic => {
            let keys =
                track.values().iter().map(|&it| Quat::from_vec4((Vec4::from(it) * 32_767.0).round().normalize()));
            Channel::Rotation(*node, Track::new(track.interpolation(), track.times().iter().copied().zip(keys)))
        }
        _ => channel.clone(),
    }
}
