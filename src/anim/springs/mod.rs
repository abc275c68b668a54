//! Chains that swing: hair, skirts and tails.
//!
//! A spring depends on its past, and yet a time must have one pose. So springs are stepped on a fixed grid, and no run of
//! steps lasts longer than three blocks of a second each. A new run starts from stillness at every block:
//!
//! ```text
//! block            k-2        k-1        k
//! run from k-2     warms up   fades in   fades out
//! run from k-1                warms up   fades in
//! run from k                             warms up
//! ```
//!
//! What shows in block `k` is thus settled by the two blocks before it, and a seek costs the same anywhere. In playback the
//! three runs go on side by side, at one more pose a step.

mod rig;
mod run;

use glam::{Affine3A, Quat};
#[cfg(any(test, feature = "app"))]
pub(crate) use rig::SpringSettings;
pub(crate) use rig::{SpringRig, SpringSetup};
use run::{Run, Surroundings};

use super::STEP_S;
use crate::model::{Model, Pose, Value};

/// In steps.
const BLOCK: i64 = 60;
/// How far back the pose at a time can depend on the timeline.
pub(super) const MEMORY_S: f64 = WARM_UP_STEPS as f64 * STEP_S;
pub(super) const WARM_UP_STEPS: usize = 3 * BLOCK as usize + 1;
/// How many steps' results are kept, so that scrubbing a little way back needs no new warm-up.
const RECENT: i64 = 256;

/// A cache: what it gives for a time does not depend on what was asked before.
#[derive(Clone, Debug)]
pub(super) struct Springs {
    rig: SpringRig,
    /// By the number of the block that each started at, modulo 3.
    runs: [Run; 3],
    /// The first step whose result is in `recent`, and the last step that was taken.
    known: Option<[i64; 2]>,
    /// For each of the last steps, how far each joint is swung.
    recent: Vec<Quat>,
    unswung: Pose,
    surroundings: Surroundings,
}

impl Springs {
    /// `None` if nothing swings.
    pub fn new(model: &Model, setup: &SpringSetup) -> Option<Self> {
        let rig = Some(SpringRig::new(model, setup)).filter(|rig| !rig.joints.is_empty())?;
        let (runs, known, recent, unswung, surroundings) = Default::default();
        Some(Self { rig, runs, known, recent, unswung, surroundings })
    }

    /// Swings the joints of `pose`, which is at `time_s` from the start of the grid.
    ///
    /// `unswung_at` gives the pose without springs at any other time. It returns how the model has moved in the last step by
    /// root motion that is not in that pose.
    pub fn swing(
        &mut self,
        model: &Model,
        time_s: f64,
        pose: &mut Pose,
        mut unswung_at: impl FnMut(f64, &mut Pose) -> Affine3A,
    ) {
        let step = (time_s / STEP_S).floor() as i64;
        let warm_up_start = (step.div_euclid(BLOCK) - 2) * BLOCK;
        let reaches = |&[first, last]: &[i64; 2]| first.max(last + 1 - RECENT) <= step && warm_up_start <= last;
        let [first, last] = self.known.filter(reaches).unwrap_or([warm_up_start + 2 * BLOCK, warm_up_start - 1]);
        for next in last + 1..=step + 1 {
            let stride = unswung_at(next as f64 * STEP_S, &mut self.unswung);
            self.take_step(model, next, (next - first).div_euclid(BLOCK) + 2, stride);
        }
        self.known = Some([first, last.max(step + 1)]);

        let share = (time_s / STEP_S - step as f64) as f32;
        let [before, after] = [step, step + 1].map(|step| &self.recent[self.place_of(step)]);
        for ((joint, before), after) in self.rig.joints.iter().zip(before).zip(after) {
            let local = &mut pose.locals[joint.node.0].rotation;
            let unswung = if joint.follows_keys { *local } else { model.nodes[joint.node.0].rest.rotation };
            *local = (unswung * before.mix(*after, share)).normalize();
        }
    }

    /// For a timeline that has changed from this time of the grid on.
    pub fn forget_after(&mut self, time_s: f64) {
        self.known.take_if(|[_, last]| *last as f64 * STEP_S >= time_s);
    }

    /// `blocks_done` is how many whole blocks lie between the start of the warm-up and this step.
    fn take_step(&mut self, model: &Model, step: i64, blocks_done: i64, stride: Affine3A) {
        self.surroundings.update(model, &self.rig, &self.unswung, stride);
        let (block, within) = (step.div_euclid(BLOCK), step.rem_euclid(BLOCK));
        let run_of_age = |age: i64| (block - age).rem_euclid(3) as usize;
        for age in 0..=blocks_done.min(2) {
            let starts = age == 0 && within == 0;
            self.runs[run_of_age(age)].step(model, &self.rig, &self.unswung, &mut self.surroundings, starts);
        }
        if blocks_done >= 2 {
            self.recent.resize(RECENT as usize * self.rig.joints.len(), Quat::IDENTITY);
            let (place, [older, newer]) = (self.place_of(step), [2, 1].map(|age| &self.runs[run_of_age(age)]));
            for (result, (older, newer)) in self.recent[place].iter_mut().zip(older.swings().zip(newer.swings())) {
                *result = older.mix(newer, within as f32 / BLOCK as f32);
            }
        }
    }

    fn place_of(&self, step: i64) -> std::ops::Range<usize> {
        let start = step.rem_euclid(RECENT) as usize * self.rig.joints.len();
        start..start + self.rig.joints.len()
    }
}
