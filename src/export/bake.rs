//! A setup's timeline as one clip.

use super::Error;
use super::json::widened;
use super::keys::{Key, holds, thinned};
use super::tolerance::tolerances;
use crate::anim::{Marker, Mixer};
use crate::model::{Channel, Clip, Interpolation, Model, MorphId, NodeId, Pose, Track, Transform, Value};

/// A multiple of the usual frame rates, so that most source keys are met exactly.
const SAMPLES_PER_S: f64 = 120.0;
/// The error allowed along a chain of joints, as a share of the model's size.
const SHARE: f32 = 3e-4;
/// Enough to pin down two jumps between neighbouring samples.
const MOST_EXTRA_SAMPLES: usize = 64;
/// Samples times properties, which sizes the memory needed.
const MOST_VALUES: usize = 1 << 26;

/// A clip that poses as the mixer does from 0 to `duration_s`, with the markers that it passes. Add it to the model
/// through [`crate::import::Builder::clips`]. Fails if the timeline is too long to hold in memory.
///
/// # Panics
/// If the mixer was made for another model.
pub fn bake(model: &Model, mixer: &mut Mixer, name: &str, duration_s: f64) -> Result<Clip, Error> {
    let (tolerances, duration_s) = (tolerances(model, SHARE), duration_s.max(0.0));
    let samples = sample(model, mixer, duration_s, &tolerances)?;
    let mut channels = Vec::new();
    for (index, node) in model.nodes.iter().enumerate() {
        let (id, own) = (NodeId(index), &tolerances[3 * index..]);
        let Transform { translation, rotation, scale } = node.rest;
        let moved = track(&samples, |pose| pose.locals[index].translation, translation, own[0]);
        let turned = track(&samples, |pose| pose.locals[index].rotation, rotation, own[1]);
        let scaled = track(&samples, |pose| pose.locals[index].scale, scale, own[2]);
        channels.extend(moved.map(|track| Channel::Translation(id, track)));
        channels.extend(turned.map(|track| Channel::Rotation(id, track)));
        channels.extend(scaled.map(|track| Channel::Scale(id, track)));
    }
    for part in model.part_ids() {
        for (target, &rest) in model.parts[part.0].morph_weights.iter().enumerate() {
            let morph = MorphId { part, target };
            let tolerance = tolerances[3 * model.nodes.len() + model.morph_slot(morph)];
            let weights = track(&samples, |pose| pose.morph_weight(model, morph), rest, tolerance);
            channels.extend(weights.map(|track| Channel::Morph(morph, track)));
        }
    }
    // Points to enter and leave a source by mean nothing in the whole.
    let passed = mixer.markers_crossed(0.0, duration_s).into_iter().filter(|crossing| crossing.weight >= 0.5);
    let markers = passed.map(|crossing| (mixer.setup().markers[crossing.marker].name.clone(), crossing.time_s));
    let markers = markers.filter(|(name, _)| ![Marker::BLEND_IN, Marker::BLEND_OUT].contains(&name.as_str())).collect();
    let played = mixer.setup().layers.iter().flat_map(|layer| &layer.cues).find_map(|cue| cue.source.as_clip());
    let frame_rate = played.map_or(30.0, |clip| model.clips[clip.0].frame_rate);
    Ok(Clip { duration_s: duration_s as f32, frame_rate, markers, ..Clip::new(name, channels) })
}

/// Poses at an even rate, and more wherever a straight line between two would miss a bend or a jump.
fn sample(model: &Model, mixer: &mut Mixer, duration_s: f64, tolerances: &[f32]) -> Result<Vec<(f32, Pose)>, Error> {
    let most = MOST_VALUES / tolerances.len().max(16);
    let too_long = || Error(format!("the timeline's {duration_s} s need more than the {most} poses that can be baked"));
    let steps = (duration_s * SAMPLES_PER_S).ceil() as usize;
    if steps > most {
        return Err(too_long());
    }
    let mut at = |time_s: f32| {
        let mut pose = Pose::default();
        // A cut at 0.7 s has to have happened by the key that is written as 0.7.
        mixer.pose(model, widened(time_s), &mut pose);
        (time_s, pose)
    };
    let mut samples = vec![at(0.0)];
    for step in 1..=steps {
        let mut ahead = vec![at((step as f64 / SAMPLES_PER_S).min(duration_s) as f32)];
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
        if samples.len() > most {
            return Err(too_long());
        }
    }
    Ok(samples)
}

fn strays([from, middle, to]: [&Pose; 3], share: f32, tolerances: &[f32]) -> bool {
    let nodes = (0..from.locals.len()).flat_map(|node| {
        let (line, own) = (from.locals[node].mix(to.locals[node], share), middle.locals[node]);
        // Below this, a difference is only rounding, which no further sample would mend.
        let beyond_noise = |a: glam::Vec3, b: glam::Vec3| a.apart(b) - 2e-6 * b.length();
        let turn = line.rotation.apart(own.rotation) - 2e-6;
        [beyond_noise(line.translation, own.translation), turn, beyond_noise(line.scale, own.scale)]
    });
    let morphs = middle.morph_weights.iter().enumerate();
    let morphs = morphs.map(|(slot, &own)| from.morph_weights[slot].mix(to.morph_weights[slot], share).apart(own));
    nodes.chain(morphs).zip(tolerances).any(|(error, &tolerance)| error > tolerance)
}

/// `None` for a property that stays at rest.
fn track<T: Key>(samples: &[(f32, Pose)], pick: impl Fn(&Pose) -> T, rest: T, tolerance: f32) -> Option<Track<T>> {
    let whole = Track::new(Interpolation::Linear, samples.iter().map(|(time_s, pose)| (*time_s, pick(pose))));
    (!holds(&whole, rest, tolerance)).then(|| thinned(&whole, tolerance))
}
