//! A setup's timeline as one clip.

use glam::{Quat, Vec3};
use rayon::prelude::*;

use super::Error;
use super::json::widened;
use super::keys::{Key, holds, thinned};
use super::tolerance::tolerances;
use crate::anim::{Marker, Mixer};
use crate::model::{Budget, Channel, Clip, Interpolation, Model, MorphId, NodeId, Pose, Track, Transform, Value};

/// A multiple of the usual frame rates, so that most source keys are met exactly.
const SAMPLES_PER_S: f64 = 120.0;
/// The error allowed along a chain of joints, as a share of the model's size.
const SHARE: f32 = 3e-4;
/// Enough to pin down two jumps between neighbouring samples.
const MOST_EXTRA_SAMPLES: usize = 64;
/// The poses of only this many steps are held at a time, and fewer once they have this many nodes and scalars in all.
const BATCH: usize = 1024;
const MOST_HELD: usize = 1 << 21;
/// Together these bound the time and the memory that a bake takes.
const LONGEST_S: f64 = 4.0 * 3600.0;
const MOST_KEYS: usize = 1 << 26;

/// A clip that poses as the mixer does from 0 to `duration_s`, with the markers that it passes. Add it to the model
/// through [`crate::import::Builder::clips`]. Fails if the timeline is over four hours long, or has too many keys, markers or sources.
///
/// # Panics
/// If the mixer was made for another model.
pub fn bake(model: &Model, mixer: &mut Mixer, name: &str, duration_s: f64) -> Result<Clip, Error> {
    bake_within(model, mixer, name, duration_s, &super::budget_for(model))
}

/// [`bake`], as one part of an export.
pub(crate) fn bake_within(
    model: &Model,
    mixer: &mut Mixer,
    name: &str,
    duration_s: f64,
    budget: &Budget,
) -> Result<Clip, Error> {
    let duration_s = duration_s.max(0.0);
    let mut passed = Vec::new();
    if duration_s <= LONGEST_S && !mixer.find_crossings(0.0, duration_s, &mut passed) {
        return Err(Error(
            "the timeline passes its markers more often than the limit of 65,536 times each, or a million in all"
                .into(),
        ));
    }
    let pose_cost = mixer.pose_cost();
    let pose_at = |time_s: f64, pose: &mut Pose| mixer.pose(model, time_s, pose);
    let channels = bake_channels(model, duration_s, |_| true, pose_at, pose_cost, budget)?;
    if let Some(cause) = mixer.shortfall() {
        return Err(Error(cause.to_string()));
    }
    // Points to enter and leave a source by mean nothing in the whole.
    let passed = passed.into_iter().filter(|crossing| crossing.weight >= 0.5);
    let markers = passed.map(|crossing| (mixer.setup().markers[crossing.marker].name.clone(), crossing.time_s));
    let markers = markers.filter(|(name, _)| ![Marker::BLEND_IN, Marker::BLEND_OUT].contains(&name.as_str())).collect();
    let played = mixer.setup().layers.iter().flat_map(|layer| &layer.cues).find_map(|cue| cue.source.as_clip());
    let frame_rate = played.map_or(30.0, |clip| model.clips[clip.0].frame_rate);
    Ok(Clip { duration_s: duration_s as f32, frame_rate, markers, is_baked: true, ..Clip::new(name, channels) })
}

/// The channels that follow `pose_at`, for the properties that `is_wanted` picks as `Model::property` counts them.
/// Expressions and the gaze come out as what they drive.
pub(super) fn bake_channels(
    model: &Model,
    duration_s: f64,
    is_wanted: impl Fn(usize) -> bool,
    mut pose_at: impl FnMut(f64, &mut Pose),
    pose_cost: usize,
    budget: &Budget,
) -> Result<Vec<Channel>, Error> {
    if duration_s > LONGEST_S {
        return Err(Error(format!("the timeline lasts {duration_s} s, and at most {LONGEST_S} s can be baked")));
    }
    // Each sample also takes a pose halfway to the next.
    let sample_cost = 2 * (pose_cost + 24 * (model.nodes.len() + model.rest.scalars.len()));
    let charge = |samples: usize| budget.spend_waiting("poses to bake", samples, sample_cost);
    let steps = (duration_s * SAMPLES_PER_S).ceil() as usize;
    charge(steps + 64)?;
    // No sample is ever added for a property that may stray without end, and none of its keys is kept.
    let tolerances = tolerances(model, SHARE).into_iter().enumerate();
    let tolerances: Vec<f32> =
        tolerances.map(|(property, it)| if is_wanted(property) { it } else { f32::INFINITY }).collect();
    let mut of_scalars: Vec<Keys<f32>> = vec![Keys::default(); model.rest.scalars.len()];
    let mut of_nodes: Vec<NodeKeys> = vec![Default::default(); model.nodes.len()];
    let time_of = |step: usize| (step as f64 / SAMPLES_PER_S).min(duration_s) as f32;
    let (mut count, mut next) = (0, Some(0));
    while let Some(first) = next {
        let mut last = first;
        let times = (first..=steps.min(first + BATCH)).inspect(|&step| last = step).map(time_of);
        let samples = sample(model, &mut pose_at, times, &tolerances);
        charge(samples.len().saturating_sub(last + 1 - first))?;
        next = (last < steps).then_some(last);
        let of_node = |(index, (moved, turned, scaled)): (usize, &mut NodeKeys)| {
            moved.extend(&samples, |pose| pose.locals[index].translation, tolerances[3 * index])
                + turned.extend(&samples, |pose| pose.locals[index].rotation, tolerances[3 * index + 1])
                + scaled.extend(&samples, |pose| pose.locals[index].scale, tolerances[3 * index + 2])
        };
        count += of_nodes.par_iter_mut().enumerate().map(of_node).sum::<usize>();
        for (slot, weights) in of_scalars.iter_mut().enumerate() {
            count += weights.extend(&samples, |pose| pose.scalars[slot], tolerances[3 * model.nodes.len() + slot]);
        }
        if count > MOST_KEYS {
            return Err(Error(format!(
                "the timeline's {duration_s} s need more than the {MOST_KEYS} keys that can be baked"
            )));
        }
    }

    let mut channels = Vec::new();
    for (index, (moved, turned, scaled)) in of_nodes.into_iter().enumerate() {
        let (id, own) = (NodeId(index), &tolerances[3 * index..]);
        let Transform { translation, rotation, scale } = model.nodes[index].rest;
        channels.extend(moved.track(translation, own[0]).map(|track| Channel::Translation(id, track)));
        channels.extend(turned.track(rotation, own[1]).map(|track| Channel::Rotation(id, track)));
        channels.extend(scaled.track(scale, own[2]).map(|track| Channel::Scale(id, track)));
    }
    let morphs = model
        .part_ids()
        .flat_map(|part| (0..model.mesh_of(part).morphs.len()).map(move |target| MorphId { part, target }));
    let mut tracks = of_scalars.into_iter().zip(&model.rest.scalars).zip(&tolerances[3 * model.nodes.len()..]);
    let mut next_track = || tracks.next().and_then(|((keys, &rest), &tolerance)| keys.track(rest, tolerance));
    channels.extend(morphs.filter_map(|morph| Some(Channel::Morph(morph, next_track()?))));
    channels.extend(model.controls.all.iter().filter_map(|&control| Some(Channel::Control(control, next_track()?))));
    Ok(channels)
}

/// Poses at these times, and more wherever a straight line between two would miss a bend or a jump. It stops
/// early once they take too much room.
fn sample(
    model: &Model,
    pose_at: &mut impl FnMut(f64, &mut Pose),
    mut times: impl Iterator<Item = f32>,
    tolerances: &[f32],
) -> Vec<(f32, Pose)> {
    let mut at = |time_s: f32| {
        let mut pose = Pose::default();
        // A cut at 0.7 s has to have happened by the key that is written as 0.7. Late in a long timeline, though, a time
        // and its written form differ by enough to pass for a bend, which no further sample would straighten.
        let (exact_s, written_s) = (f64::from(time_s), widened(time_s));
        pose_at(if (written_s - exact_s).abs() < 1e-6 { written_s } else { exact_s }, &mut pose);
        model.apply_expressions(&mut pose.scalars);
        (time_s, pose)
    };
    let mut samples = Vec::from_iter(times.next().map(&mut at));
    for time_s in times {
        let mut ahead = vec![at(time_s)];
        let mut spare = MOST_EXTRA_SAMPLES;
        while let Some(to) = ahead.pop() {
            let from = &samples[samples.len() - 1];
            let middle_s = from.0.midpoint(to.0);
            let middle = (spare > 0 && from.0 < middle_s && middle_s < to.0).then(|| at(middle_s));
            let share = (middle_s - from.0) / (to.0 - from.0);
            if let Some(middle) = middle.filter(|middle| strays([&from.1, &middle.1, &to.1], share, tolerances)) {
                ahead.extend([to, middle]);
                spare -= 1;
            } else if from.0 < to.0 {
                samples.push(to);
            }
        }
        if samples.len() * (model.nodes.len() + model.rest.scalars.len()) > MOST_HELD {
            break;
        }
    }
    samples
}

fn strays([from, middle, to]: [&Pose; 3], share: f32, tolerances: &[f32]) -> bool {
    let nodes = (0..from.locals.len()).flat_map(|node| {
        let (line, own) = (from.locals[node].mix(to.locals[node], share), middle.locals[node]);
        // Below this, a difference is only rounding, which no further sample would mend.
        let beyond_noise = |a: Vec3, b: Vec3| a.apart(b) - 2e-6 * b.length();
        let turn = line.rotation.apart(own.rotation) - 2e-6;
        [beyond_noise(line.translation, own.translation), turn, beyond_noise(line.scale, own.scale)]
    });
    let morphs = middle.scalars.iter().enumerate();
    let morphs = morphs.map(|(slot, &own)| from.scalars[slot].mix(to.scalars[slot], share).apart(own));
    nodes.chain(morphs).zip(tolerances).any(|(error, &tolerance)| error > tolerance)
}

/// A node's translation, rotation and scale.
type NodeKeys = (Keys<Vec3>, Keys<Quat>, Keys<Vec3>);

/// One property so far, as a thinned track for each batch. Each starts at the time where the last one ends.
#[derive(Clone, Default)]
struct Keys<T>(Vec<Track<T>>);

impl<T: Key> Keys<T> {
    /// Adds a batch. Returns how many keys that took.
    fn extend(&mut self, samples: &[(f32, Pose)], pick: impl Fn(&Pose) -> T, tolerance: f32) -> usize {
        let whole = Track::new(Interpolation::Linear, samples.iter().map(|(time_s, pose)| (*time_s, pick(pose))));
        let (thin, last) = (thinned(&whole, tolerance), samples.len() - 1);
        let ends = || Track::new(Interpolation::Linear, [0, last].map(|at| (whole.times()[at], whole.values()[at])));
        self.0.push(if thin.times().len() == 1 { ends() } else { thin });
        self.0[self.0.len() - 1].times().len()
    }

    /// `None` for a property that stays at rest.
    fn track(self, rest: T, tolerance: f32) -> Option<Track<T>> {
        let mut keys: Vec<(f32, T)> = Vec::new();
        for batch in self.0 {
            keys.pop();
            keys.extend(batch.times().iter().copied().zip(batch.values().iter().copied()));
        }
        keys.dedup_by_key(|(time_s, _)| *time_s);
        let track = Track::new(Interpolation::Linear, keys);
        let is_still = holds(&track, track.values()[0], tolerance / 2.0);
        (!holds(&track, rest, tolerance / 2.0)).then(|| if is_still { thinned(&track, tolerance) } else { track })
    }
}
