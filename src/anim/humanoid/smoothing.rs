//! One smoother for every correction: the curve that best keeps both to given values and to given steps.

use glam::{DVec3, Vec3};

/// What is asked of a curve at one frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Wish {
    pub value: Vec3,
    /// How much `value` counts; above 0.
    pub pull: f32,
    /// From this frame to the next.
    pub step: Vec3,
    /// How long an error in `step` takes to undo, at a pull of 1.
    pub stiffness_s: f32,
}

/// Least squares. Each frame is tied only to its neighbours, so one sweep each way solves it, in time that grows in step
/// with the clip.
pub(super) fn best_curve(times: &[f32], wishes: &[Wish]) -> Vec<Vec3> {
    let gap_s = |frame: usize| times.get(frame + 1).map(|next| f64::from(next - times[frame]).max(1e-6));
    // After the forward sweep, each frame is `offset + share * next`.
    let mut rows: Vec<(DVec3, f64)> = Vec::with_capacity(wishes.len());
    let (mut weight, mut sum, mut gap_before_s) = (0.0, DVec3::ZERO, 0.0);
    for (frame, wish) in wishes.iter().enumerate() {
        let own = f64::from(wish.pull) * (0.5 * (gap_before_s + gap_s(frame).unwrap_or(0.0))).max(1e-9);
        (weight, sum) = (weight + own, sum + wish.value.as_dvec3() * own);
        let (tie, step) =
            (gap_s(frame).map_or(0.0, |gap_s| f64::from(wish.stiffness_s).powi(2) / gap_s), wish.step.as_dvec3());
        let share = tie / (weight + tie);
        rows.push(((sum - step * tie) / (weight + tie), share));
        (sum, weight, gap_before_s) = ((sum + step * weight) * share, weight * share, gap_s(frame).unwrap_or(0.0));
    }
    let (mut curve, mut next) = (vec![Vec3::ZERO; rows.len()], DVec3::ZERO);
    for (point, (offset, share)) in curve.iter_mut().zip(rows).rev() {
        next = offset + next * share;
        *point = next.as_vec3();
    }
    curve
}

/// A path without what is quicker than about `over_s`. It keeps its ends, and a steady pace passes unchanged.
pub(crate) fn low_pass(times: &[f32], path: &[Vec3], over_s: f32) -> Vec<Vec3> {
    let wish = |(frame, &value): (usize, &Vec3)| {
        let pull = if frame == 0 || frame + 1 == path.len() { 1e9 } else { 1.0 };
        Wish { value, pull, step: Vec3::ZERO, stiffness_s: over_s }
    };
    best_curve(times, &path.iter().enumerate().map(wish).collect::<Vec<Wish>>())
}

/// The same, with its ends left free.
pub(super) fn smoothed(times: &[f32], path: &[Vec3], over_s: f32) -> Vec<Vec3> {
    let wish = |&value: &Vec3| Wish { value, pull: 1.0, step: Vec3::ZERO, stiffness_s: over_s };
    best_curve(times, &path.iter().map(wish).collect::<Vec<Wish>>())
}
