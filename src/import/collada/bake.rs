//! Turns curves on a node's transforms, or on a morph weight, into tracks over a clip's range.
//!
//! The file's keys are kept. More are added only where straight lines and shortest arcs between them would stray from
//! the curves: under splines, whole turns, pivots and rotations about several axes at once.

use std::sync::Arc;

use glam::{Affine3A, Mat4};

use super::curve::{Curve, Span};
use super::parse::Asset;
use super::stack::{Kind, Step, from_rows};
use super::tree::Placed;
use crate::import::budget::Meter;
use crate::import::{Builder, Error};
use crate::model::{Channel, Interpolation, NodeId, Track, Transform, chord};

/// How far a track may stray: in radians, or as a share of the distance or scale at hand.
const TOLERANCE: f32 = 5e-4;
/// Keys this close are frames that the exporter baked. What lies between them matters less, and they get more room.
const FRAME_S: f64 = 1.0 / 23.0;
const FRAME_TOLERANCE: f32 = 4e-3;
/// Gaps this short are not divided for accuracy.
const LEAST_GAP_S: f64 = 0.01;
const MOST_HALVINGS: u32 = 10;
/// Well under half a turn, so that the shortest arc is the right one even where a spline hurries.
const MOST_TURN_DEG: f32 = 60.0;

/// A curve, and the numbers that it sets.
#[derive(Clone, Copy)]
pub struct Drive<'c> {
    pub curve: &'c Curve,
    pub step: usize,
    /// The first of the step's numbers that it sets.
    pub first: usize,
}

/// Bakes the range of file time that one clip covers.
pub struct Baker<'b> {
    pub start_s: f64,
    pub end_s: f64,
    pub budget: Meter<'b>,
}

impl Baker<'_> {
    pub fn weight(&self, curve: &Curve) -> Result<Track<f32>, Error> {
        let at = |time_s: f64| {
            let mut weight = [0.0];
            curve.sample(time_s, &mut weight);
            weight[0]
        };
        let (interpolation, mut times) = self.key_times(&[curve])?;
        if interpolation == Interpolation::Linear {
            times = self.refine(&times, &at, &|a, b, share, truth| (a + (b - a) * share - truth).abs())?;
        }
        let values = times.iter().map(|&time_s| at(time_s)).collect();
        Ok(Track::from_columns(interpolation, self.in_clip(&times), values, Vec::new()))
    }

    /// Only the properties that the curves set or disturb get a channel.
    pub fn node(
        &self,
        (id, placed): (NodeId, &Placed<'_>),
        drives: &[Drive<'_>],
        asset: &Asset,
        builder: &mut Builder,
    ) -> Result<Vec<Channel>, Error> {
        let rest_steps = &placed.node.steps;
        let at = |time_s: f64| placed.matrix(asset, &steps_at(rest_steps, drives, time_s));
        let curves: Vec<&Curve> = drives.iter().map(|drive| drive.curve).collect();
        let (interpolation, mut times) = self.key_times(&curves)?;
        let plain = |drive: &Drive<'_>| {
            matches!(rest_steps[drive.step].kind, Kind::Matrix | Kind::Translate)
                && drive.curve.keys.iter().all(|key| matches!(key.span, Span::Step | Span::Linear))
        };
        // A long stack makes every key dearer.
        let surcharge = (rest_steps.len() + drives.len()) / 32;
        self.budget.spend(times.len().saturating_mul(surcharge))?;
        if interpolation == Interpolation::Linear && !drives.iter().all(plain) {
            times = self.divide_turns(&times, rest_steps, drives)?;
            self.budget.spend(times.len().saturating_mul(surcharge).saturating_mul(64))?;
            times = self.refine(&times, &|time_s| Transform::from_affine(at(time_s)), &stray)?;
        }
        let matrices: Vec<Affine3A> = times.iter().map(|&time_s| at(time_s)).collect();
        let channels = builder.matrix_channels(id, interpolation, self.in_clip(&times), &matrices);

        let rest = builder.nodes[id.0].rest;
        let keyed =
            |property: usize| drives.iter().any(|drive| properties(rest_steps[drive.step].kind, drive)[property]);
        let reach = rest.translation.length().max(asset.metres);
        let affected = |channel: &Channel| match channel {
            Channel::Translation(_, track) => {
                keyed(0) || track.values().iter().any(|key| key.distance(rest.translation) > 1e-5 * reach)
            }
            Channel::Rotation(_, track) => {
                keyed(1) || track.values().iter().any(|&key| chord(key, rest.rotation) > 1e-5)
            }
            Channel::Scale(_, track) => {
                keyed(2) || track.values().iter().any(|key| key.distance(rest.scale) > 1e-4 * rest.scale.length())
            }
            Channel::Morph(..) | Channel::Control(..) => false,
        };
        Ok(channels.into_iter().filter(affected).collect())
    }

    /// The times of the keys in range, and each end of the range that has keys beyond it. Unless every curve only
    /// steps, a jump gets another key just before it.
    fn key_times(&self, curves: &[&Curve]) -> Result<(Interpolation, Vec<f64>), Error> {
        let (mut times, mut jumps, mut glides) = (Vec::new(), Vec::new(), false);
        for curve in curves {
            let first = curve.keys.partition_point(|key| key.time_s < self.start_s).saturating_sub(1);
            let last = curve.keys.partition_point(|key| key.time_s <= self.end_s).min(curve.keys.len() - 1);
            let keys = &curve.keys[first..=last];
            self.budget.spend(keys.len())?;
            times.extend(keys.iter().map(|key| key.time_s.clamp(self.start_s, self.end_s)));
            for [from, to] in keys.array_windows() {
                let sudden = from.span == Span::Step || from.time_s == to.time_s;
                glides |= !sudden;
                if sudden && curve.value(from) != curve.value(to) && to.time_s <= self.end_s {
                    jumps.push(to.time_s - 1e-6 * (to.time_s - self.start_s).max(1.0));
                }
            }
        }
        let steps = !glides && curves.iter().any(|curve| curve.keys[0].span == Span::Step);
        times.extend(jumps.into_iter().filter(|&time_s| !steps && time_s > self.start_s));
        times.sort_by(f64::total_cmp);
        times.dedup();
        Ok((if steps { Interpolation::Step } else { Interpolation::Linear }, times))
    }

    fn divide_turns(&self, times: &[f64], rest: &[Step], drives: &[Drive<'_>]) -> Result<Vec<f64>, Error> {
        let (mut divided, mut before) = (vec![times[0]], steps_at(rest, drives, times[0]));
        for &[from_s, to_s] in times.array_windows() {
            let after = steps_at(rest, drives, to_s);
            let turns = before.iter().zip(&after).filter(|(step, _)| step.kind == Kind::Rotate);
            let turn_deg: f32 = turns.map(|(a, b)| (a.numbers[3] - b.numbers[3]).abs()).sum();
            // Across a jump there is nothing to follow.
            let glides = turn_deg.is_finite() && to_s - from_s > 2e-6 * (to_s - self.start_s).max(1.0);
            let pieces = if glides { (turn_deg / MOST_TURN_DEG).ceil() as usize } else { 1 };
            self.budget.spend(pieces.saturating_sub(1))?;
            divided.extend((1..pieces).map(|piece| from_s + (to_s - from_s) * piece as f64 / pieces as f64));
            divided.push(to_s);
            before = after;
        }
        Ok(divided)
    }

    /// Halves each gap until the mix of its ends is near the truth, as `stray` measures it a third of the way from either.
    fn refine<T: Copy>(
        &self,
        times: &[f64],
        at: &impl Fn(f64) -> T,
        stray: &impl Fn(T, T, f32, T) -> f32,
    ) -> Result<Vec<f64>, Error> {
        let (mut from_s, mut from) = (times[0], at(times[0]));
        let (mut refined, mut ahead) = (vec![from_s], Vec::new());
        for &key_s in &times[1..] {
            let tolerance = if key_s - from_s < FRAME_S { FRAME_TOLERANCE } else { TOLERANCE };
            ahead.push((key_s, at(key_s), 0));
            while let Some((to_s, to, halvings)) = ahead.pop() {
                let gap_s = to_s - from_s;
                let wrong = |share: f64| stray(from, to, share as f32, at(from_s + gap_s * share)) > tolerance;
                if gap_s > LEAST_GAP_S && halvings < MOST_HALVINGS && (wrong(1.0 / 3.0) || wrong(2.0 / 3.0)) {
                    self.budget.spend(1)?;
                    let middle_s = f64::midpoint(from_s, to_s);
                    ahead.extend([(to_s, to, halvings + 1), (middle_s, at(middle_s), halvings + 1)]);
                } else {
                    refined.push(to_s);
                    (from_s, from) = (to_s, to);
                }
            }
        }
        Ok(refined)
    }

    fn in_clip(&self, times: &[f64]) -> Arc<[f32]> {
        times.iter().map(|time_s| (time_s - self.start_s) as f32).collect()
    }
}

fn steps_at(rest: &[Step], drives: &[Drive<'_>], time_s: f64) -> Vec<Step> {
    let mut steps = rest.to_vec();
    for &Drive { curve, step, first } in drives {
        let step = &mut steps[step];
        curve.sample(time_s, &mut step.numbers[first..step.kind.len()]);
        if step.kind == Kind::Matrix && curve.width == 16 {
            // Mixing matrices number by number would shrink and shear whatever turns.
            let (from, to) = curve.around(time_s);
            if from.row != to.row && from.span == Span::Linear {
                let [a, b] = [from, to].map(|key| Transform::from_affine(from_rows(curve.value(key))));
                let mixed = a.mix(b, ((time_s - from.time_s) / (to.time_s - from.time_s)) as f32);
                step.numbers = Mat4::from(mixed.to_affine()).transpose().to_cols_array();
            }
        }
    }
    steps
}

/// Whether a curve sets translation, rotation and scale outright.
fn properties(kind: Kind, drive: &Drive<'_>) -> [bool; 3] {
    match kind {
        Kind::Translate => [true, false, false],
        Kind::Rotate => [false, true, false],
        Kind::Scale => [false, false, true],
        Kind::LookAt => [drive.first < 3, true, false],
        Kind::Skew => [false; 3],
        Kind::Matrix if drive.curve.width > 1 => [true; 3],
        Kind::Matrix if drive.first >= 12 => [false; 3],
        Kind::Matrix if drive.first % 4 == 3 => [true, false, false],
        Kind::Matrix => [false, true, true],
    }
}

fn stray(from: Transform, to: Transform, share: f32, truth: Transform) -> f32 {
    let mixed = from.mix(to, share);
    let reach = from.translation.distance(to.translation).max(truth.translation.length().min(1.0)).max(1e-3);
    (mixed.translation.distance(truth.translation) / reach)
        .max(2.0 * chord(mixed.rotation, truth.rotation))
        .max(mixed.scale.distance(truth.scale) / truth.scale.length())
}
