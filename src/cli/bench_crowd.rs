//! `rigscope bench --crowd`: the crowd view's posing, with no drawing.

use std::time::{Duration, Instant};

use glam::Vec3;

use crate::anim::{Cue, Mixer, Setup};
use crate::model::{ClipId, Model, Palette, Pose, counted};
use crate::scene::{BoneShapes, Crowd, CrowdRequest};

const ROUNDS: usize = 25;
/// A slow crowd gets fewer rounds, but never under three.
const TIME_LIMIT: Duration = Duration::from_secs(3);

/// How long it takes to pose every instance once. Each time is the best of its runs.
#[derive(Clone, Copy, serde::Serialize)]
pub(super) struct CrowdTimes {
    instances: usize,
    threads: usize,
    one_thread_ms: f64,
    all_threads_ms: f64,
}

impl CrowdTimes {
    /// The runs on one thread and on all take turns.
    pub fn measure(model: &Model, clip: ClipId, instances: usize) -> Self {
        let mixer =
            Mixer::new(model, Setup::from_cues([Cue::new(clip, 0.0, 0.0)])).expect("a clip of the model suits it");
        let (shapes, first) = (BoneShapes::new(model), Palette::new(model, &Pose::rest(model)));
        let (mut crowd, mut best) = (Crowd::default(), [Duration::MAX; 2]);
        let (threads, began) = (rayon::current_num_threads(), Instant::now());
        for round in (0..ROUNDS).take_while(|&round| round < 3 || began.elapsed() < TIME_LIMIT) {
            for (best, threads) in best.iter_mut().zip([1, threads]) {
                crowd.play(model, &shapes, mixer.clone(), [0.0, mixer.duration_s()], threads);
                for frame in [2 * round, 2 * round + 1] {
                    let request =
                        CrowdRequest { count: instances, time_s: Some(frame as f64 / 60.0), shift: Vec3::ZERO };
                    let started = Instant::now();
                    crowd.pose(model, &first, request);
                    *best = started.elapsed().min(*best);
                }
            }
        }
        let [one_thread_ms, all_threads_ms] = best.map(|time| 1e3 * time.as_secs_f64());
        Self { instances, threads, one_thread_ms, all_threads_ms }
    }

    pub fn text(self) -> String {
        let Self { instances, threads, one_thread_ms: one, all_threads_ms: all } = self;
        let (instances, threads) = (counted(instances, "instance"), counted(threads, "thread"));
        format!("{instances} in {one:.2} ms on one thread, {all:.2} ms on {threads}: {:.2} times as fast", one / all)
    }
}
