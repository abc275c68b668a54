//! Finds the coarsest steps that keep every joint within the tolerance, by playing the result and measuring it.

use super::Clock;
use super::encode::{Encoder, Signal};
use crate::model::packed::deviation::{Deviation, Judge, SHELL, with_midpoints};
use crate::model::packed::pack::{LinearKeys, LinearTrack, Sorted, Stillness, sort};
use crate::model::packed::{Leverage, LinearTracks, PackedClip};
use crate::model::{Clip, Model};

/// As a share of the skeleton's size: 0.1 mm on one of 2.5 m.
const TOLERANCE: f32 = 4e-5;
/// The shares of that by which a track may be taken for constant. The first is used with which all such tracks together take
/// no more than half.
const STILL_SHARES: [f32; 3] = [0.25, 0.05, 0.0];
/// In these first rounds steps may also grow, and only some keys of a long clip are tried.
const ROUGH_ROUNDS: usize = 4;
const ROUGH_KEYS: usize = 2000;
const MOST_ROUNDS: usize = 20;

/// `None` if nothing moves, or if no steps are fine enough: far from the origin, the arithmetic alone strays further.
pub(in crate::model::packed) fn pack(model: &Model, clip: &Clip) -> Option<PackedClip> {
    let leverage = Leverage::of(model);
    // The turn or the change of scale that moves the furthest point under a node by the tolerance, and the same for a shift.
    let turn_rad = |node: usize| TOLERANCE / (leverage.levers[node] + SHELL);
    let shift = |node: usize| TOLERANCE * leverage.sizes[node];
    let sorted = |share: f32| {
        sort(model, clip, |node| Stillness {
            turn_rad: share * turn_rad(node),
            scale: share * turn_rad(node),
            shift: share * shift(node),
        })
    };
    let (judge, tolerance, all_times) = (Judge::new(model, clip), TOLERANCE * leverage.size, clip.key_times(None));
    let still_share = STILL_SHARES.into_iter().find(|&share| {
        let deviations = judge.deviations(&sorted(share).into_exact(false), thinned(&all_times));
        deviations.iter().all(|it| it.distance <= tolerance / 2.0)
    })?;
    let Sorted { mut packed, linear, .. } = sorted(still_share);
    let (clock, times) = Clock::of(&linear)?;
    let signal = |track: &LinearTrack<'_>| {
        let node = track.property / 3;
        let step = match track.keys {
            // A turn is four times its projection.
            LinearKeys::Rotations(_) => turn_rad(node) / 4.0,
            LinearKeys::Vectors(_) if track.property.is_multiple_of(3) => shift(node),
            LinearKeys::Vectors(keys) => {
                turn_rad(node) * keys.values().iter().fold(0.0, |most, it| it.abs().max_element().max(most))
            }
        };
        Signal::new(track, &times, (step / 2.0).max(f32::MIN_POSITIVE))
    };
    let mut encoder = Encoder::new(clock, linear.iter().map(signal).collect());

    let mut worst_before = f32::INFINITY;
    for round in 0..MOST_ROUNDS {
        packed.linear = LinearTracks::Small(encoder.encode()?);
        let is_rough = round < ROUGH_ROUNDS;
        let deviations = if is_rough {
            judge.deviations(&packed, thinned(&times))
        } else {
            judge.deviations(&packed, with_midpoints(&times))
        };
        let below = worst_below(model, &deviations);
        let worst = below.iter().copied().fold(0.0, f32::max);
        if !is_rough && worst <= tolerance {
            return Some(packed);
        }
        // Finer steps do not mend the error of moving keys onto a grid.
        if worst > 1.5 * tolerance && worst > 0.9 * worst_before && matches!(encoder.clock, Clock::Even { .. }) {
            encoder.clock = Clock::listed(&times);
            continue;
        }
        worst_before = worst;
        for signal in &mut encoder.signals {
            let slack = tolerance / below[signal.property / 3];
            let factor = if is_rough {
                0.95 * slack
            } else if slack < 1.0 {
                0.97 * slack
            } else {
                1.0
            };
            signal.step = (signal.step * factor.clamp(0.25, 2.0)).max(f32::MIN_POSITIVE);
        }
    }
    None
}

fn thinned(times: &[f32]) -> impl Iterator<Item = f32> {
    times.iter().copied().step_by(times.len().div_ceil(ROUGH_KEYS).max(1))
}

/// For each node, the furthest that it or any node under it strays.
fn worst_below(model: &Model, deviations: &[Deviation]) -> Vec<f32> {
    let mut worst: Vec<f32> = deviations.iter().map(|it| it.distance).collect();
    for (node, parent) in (0..worst.len()).rev().filter_map(|node| Some((node, model.nodes[node].parent?.0))) {
        worst[parent] = worst[parent].max(worst[node]);
    }
    worst
}
