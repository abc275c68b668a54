//! Times the whole pose pipeline: sample two clips, blend, local to model, palette.

use std::hint::black_box;
use std::time::{Duration, Instant};

use super::{Cue, Member, Mixer, Setup, Source, plain};
use crate::model::{ClipId, Model, Palette, Pose};

const ROUNDS: usize = 25;
/// About how many nodes one run poses: a millisecond or two, which is short enough to escape interruption.
const NODES_A_RUN: usize = 100_000;
const SHARE: f32 = 0.4;

/// Nanoseconds a node, each the best of its runs.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub(crate) struct PoseTimes {
    pub playback: f64,
    pub seek: f64,
    pub plain_playback: f64,
    pub plain_seek: f64,
}

/// Blends a clip with itself half a cycle on. The tuned side is a [`Mixer`], as in the window, and the runs of the two
/// sides take turns.
pub(crate) fn time_poses(model: &Model, clip: ClipId) -> PoseTimes {
    let duration_s = f64::from(model.clips[clip.0].duration_s);
    let members =
        vec![Member::new(clip, 1.0 - SHARE), Member { offset_s: duration_s / 2.0, ..Member::new(clip, SHARE) }];
    let setup = Setup::from_cues([Cue::new(Source::Blend { members, synced: false }, 0.0, 0.0)]);
    let mut mixer = Mixer::new(model, setup).expect("a clip of the model suits it");

    let nodes = model.nodes.len().max(1);
    let frames = (NODES_A_RUN / nodes).clamp(10, 5000);
    let (mut pose, mut other, mut palette) = (Pose::rest(model), Pose::rest(model), Palette::default());
    let (mut best, mut random) = ([Duration::MAX; 4], 1u32);
    for round in 0..ROUNDS {
        let playback: Vec<f64> = (0..frames).map(|frame| (round * frames + frame) as f64 / 60.0).collect();
        let mut anywhere = || {
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            duration_s * f64::from(random) / f64::from(u32::MAX)
        };
        let seeks: Vec<f64> = (0..frames).map(|_| anywhere()).collect();
        for (case, best) in best.iter_mut().enumerate() {
            let started = Instant::now();
            for &time_s in [&playback, &seeks][case % 2] {
                if case < 2 {
                    mixer.pose(model, time_s, &mut pose);
                    palette.update(model, &pose);
                } else {
                    plain::sample(model, clip, (time_s % duration_s) as f32, &mut pose);
                    plain::sample(model, clip, ((time_s + duration_s / 2.0) % duration_s) as f32, &mut other);
                    plain::mix(&mut pose, &other, SHARE);
                    plain::update(&mut palette, model, &pose);
                }
                black_box(&mut palette);
            }
            *best = started.elapsed().min(*best);
        }
    }
    let [playback, seek, plain_playback, plain_seek] = best.map(|it| it.as_secs_f64() * 1e9 / (frames * nodes) as f64);
    PoseTimes { playback, seek, plain_playback, plain_seek }
}
