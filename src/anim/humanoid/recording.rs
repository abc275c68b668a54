//! Going through a clip frame by frame, and turning frames back into keys.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use rayon::prelude::*;

use crate::anim::plain;
use crate::model::{Channel, Clip, ClipId, Interpolation, Model, NodeId, Pose, Track, Transform, accumulate};

/// Slower clips are worked on at a multiple of their rate, since a changed body takes another path between keys.
const LEAST_RATE: f32 = 30.0;
/// Frames times nodes in one clip. Past it, frames are skipped evenly.
const MOST_KEYS: usize = 16_000_000;
/// How many frames one thread takes at a time.
const BATCH: usize = 256;

/// Poses a model from its source keys.
pub(crate) struct Sampler<'a> {
    model: &'a Model,
    pub pose: Pose,
    pub placed: Vec<Affine3A>,
}

impl<'a> Sampler<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, pose: Pose::default(), placed: Vec::new() }
    }

    pub fn sample(&mut self, clip: ClipId, time_s: f32) -> &[Affine3A] {
        self.sample_clip(&self.model.clips[clip.0], time_s)
    }

    /// For a clip that suits the model, but need not be one of its own.
    pub fn sample_clip(&mut self, clip: &Clip, time_s: f32) -> &[Affine3A] {
        plain::sample_clip(self.model, clip, time_s, &mut self.pose);
        accumulate(&self.model.nodes, &self.pose.locals, &mut self.placed);
        &self.placed
    }
}

fn working_rate(clip: &Clip) -> f32 {
    clip.frame_rate * (LEAST_RATE / clip.frame_rate - 0.01).ceil().max(1.0)
}

/// About how many [`frame_times`] there are.
pub(crate) fn frame_count(clip: &Clip, nodes: usize) -> usize {
    ((clip.duration_s * working_rate(clip)) as usize).min(MOST_KEYS / nodes.max(1))
}

/// Every frame, and every key between frames; at least one time.
pub(crate) fn frame_times(clip: &Clip, nodes: usize) -> Vec<f32> {
    let rate = working_rate(clip);
    let most = (MOST_KEYS / nodes.max(1)).max(2);
    let step_s = (1.0 / f64::from(rate)).max(f64::from(clip.duration_s) / most as f64);
    let frames = (0..(f64::from(clip.duration_s) / step_s).ceil() as usize).take(most);
    let keys = Some(clip.key_times(None)).filter(|keys| keys.len() <= most).unwrap_or_default();
    // A key outranks a frame that differs from it only by rounding.
    let is_apart = |time_s: &f32| {
        let near = keys.partition_point(|key| key < time_s);
        let gap_s = keys[near.saturating_sub(1)..keys.len().min(near + 1)].iter().map(|key| (key - time_s).abs());
        gap_s.chain([clip.duration_s - time_s]).all(|gap_s| f64::from(gap_s) > 0.1 * step_s)
    };
    let mut times: Vec<f32> = frames.map(|frame| (frame as f64 * step_s) as f32).filter(is_apart).collect();
    times.extend(keys.iter().copied().chain([0.0, clip.duration_s]));
    times.sort_by(f32::total_cmp);
    times.dedup_by(|later, earlier| f64::from(*later - *earlier) < 0.01 * step_s);
    times
}

/// The rotation of each of `nodes`, and its translation if it is marked to move, in every frame.
///
/// Each thread has a state of its own. `pose` sets it to a frame, and `local` then reads a node from it.
pub(crate) fn record<S>(
    times: &[f32],
    nodes: &[(NodeId, bool)],
    state: impl Fn() -> S + Sync,
    pose: impl Fn(&mut S, usize) + Sync,
    local: impl Fn(&S, NodeId) -> Transform + Sync,
) -> Vec<Channel> {
    let batch = |first: usize| {
        let (mut state, mut keys) = (state(), vec![(Vec::<Quat>::new(), Vec::<Vec3>::new()); nodes.len()]);
        for frame in first..times.len().min(first + BATCH) {
            pose(&mut state, frame);
            for (&(node, moves), (rotations, translations)) in nodes.iter().zip(&mut keys) {
                let local = local(&state, node);
                rotations.push(local.rotation);
                translations.extend(moves.then_some(local.translation));
            }
        }
        keys
    };
    let batches: Vec<_> = (0..times.len()).into_par_iter().step_by(BATCH).map(batch).collect();
    let times: Arc<[f32]> = times.into();
    let channels = |(at, &(node, moves)): (usize, &(NodeId, bool))| {
        let rotations = batches.iter().flat_map(|keys| &keys[at].0).copied().collect();
        let translations = batches.iter().flat_map(|keys| &keys[at].1).copied().collect();
        let turn =
            Channel::Rotation(node, Track::from_columns(Interpolation::Linear, times.clone(), rotations, vec![]));
        let shift = moves.then(|| Track::from_columns(Interpolation::Linear, times.clone(), translations, vec![]));
        [turn].into_iter().chain(shift.map(|track| Channel::Translation(node, track)))
    };
    nodes.par_iter().enumerate().flat_map_iter(channels).collect()
}
