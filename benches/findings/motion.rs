//! Plants faults in clips and joints.

use std::f32::consts::PI;

use rigscope::glam::{Quat, Vec3};
use rigscope::import::Builder;
use rigscope::model::{Channel, Clip, ClipId, Interpolation, NodeId, Skinning, Track, Value};

use crate::dice::Dice;
use crate::faults::{Fault, Patient, VISIBLE};

/// One that lasts half a second or more, and has many keys.
fn lively_clip(builder: &Builder, dice: &mut Dice) -> Option<ClipId> {
    let is_lively = |channel: &Channel| match channel {
        Channel::Rotation(_, track) => {
            track.values().len() > 5 && track.values().iter().any(|it| it.angle_between(track.values()[0]) > 0.1)
        }
        _ => false,
    };
    let clips = builder
        .clips
        .iter()
        .enumerate()
        .filter(|(_, clip)| clip.duration_s >= 0.5 && clip.channels.iter().any(is_lively));
    dice.pick(clips.map(|it| ClipId(it.0)))
}

fn rotation_of<'a>(patient: &Patient, clip: &'a mut Clip, dice: &mut Dice) -> Option<(NodeId, &'a mut Track<Quat>)> {
    dice.pick(clip.channels.iter_mut().filter_map(|channel| match channel {
        Channel::Rotation(node, track) if patient.deforming.contains(node) => Some((*node, track)),
        _ => None,
    }))
}

/// One key is turned by 45 to 135 degrees. Sparse keys are the track's own, thinned to lie 0.1 to 0.2 s apart.
pub fn pop(patient: &Patient, builder: &mut Builder, dice: &mut Dice, is_sparse: bool) -> Option<Fault> {
    let clip = lively_clip(builder, dice)?;
    let (joint, track) = rotation_of(patient, &mut builder.clips[clip.0], dice)?;
    let mut keys: Vec<(f32, Quat)> = track.times().iter().copied().zip(track.values().iter().copied()).collect();
    if is_sparse {
        let least_s = dice.between(0.09, 0.17);
        keys.dedup_by(|later, earlier| later.0 - earlier.0 < least_s);
    }
    let most_s = if is_sparse { 0.21 } else { 0.05 };
    let is_close = |key: usize| keys[key + 1].0 - keys[key].0 <= most_s;
    let key = dice.pick((1..keys.len().saturating_sub(1)).filter(|&key| is_close(key - 1) && is_close(key)))?;
    let (time_s, degrees) = (keys[key].0, dice.between(45.0, 135.0));
    keys[key].1 *= Quat::from_axis_angle(dice.direction(), degrees.to_radians());
    let description = format!(
        "{degrees:.0} degrees on {} at key {key} of {}, {time_s:.2} s, clip {}",
        patient.name(joint),
        keys.len(),
        clip.0
    );
    *track = Track::new(Interpolation::Linear, keys);
    let fault = Fault::new("rotation-pop", description, move |it| {
        (it.node, it.clip) == (Some(joint), Some(clip)) && it.time_s.is_some_and(|it| (it - time_s).abs() < 0.05)
    });
    Some(fault.counting_if(move |patient, faulty| patient.differs(faulty, 0..patient.points.len(), clip, time_s)))
}

/// A joint rolls smoothly about its one bone by 160 to 180 degrees and back, where it shares vertices about evenly with its parent.
pub fn twist(patient: &Patient, builder: &mut Builder, dice: &mut Dice) -> Option<Fault> {
    let (id, model) = (lively_clip(builder, dice)?, &patient.model);
    let (duration_s, frames) = (builder.clips[id.0].duration_s, (30.0 * builder.clips[id.0].duration_s) as usize);
    let (joint, track) = rotation_of(patient, &mut builder.clips[id.0], dice)?;
    let parent = model.nodes()[joint.0].parent.filter(|_| model.skinning() == Skinning::Linear)?;
    let children: Vec<usize> = (0..model.nodes().len()).filter(|&it| model.nodes()[it].parent == Some(joint)).collect();
    let (&[child], head) = (&children[..], patient.position(joint)) else { return None };
    let axis = (patient.position(NodeId(child)) - head).try_normalize()?;
    let is_shared = model.parts().iter().zip(&patient.points).any(|(part, points)| {
        let (Some(skin), mesh) = (part.skin, &model.meshes()[part.mesh.0]) else { return false };
        points.iter().enumerate().any(|(vertex, &point)| {
            let weights = mesh.influences.of(vertex);
            let has = |node: NodeId| {
                weights.iter().any(|it| model.skins()[skin.0].joints[usize::from(it.joint)] == node && it.weight > 0.4)
            };
            has(joint) && has(parent) && (point - head).reject_from(axis).length() > 0.5 * VISIBLE * patient.size
        })
    });
    if !is_shared {
        return None;
    }
    let own_axis = patient.bind.model_from_nodes()[joint.0].inverse().transform_vector3(axis).try_normalize()?;
    let (angle, old) = (dice.between(160.0, 180.0).to_radians(), track.clone());
    let keys = (0..=frames).map(|frame| frame as f32 / frames as f32).map(|at| {
        (at * duration_s, old.sample(at * duration_s) * Quat::from_axis_angle(own_axis, angle * (PI * at).sin()))
    });
    *track = Track::new(Interpolation::Linear, keys);
    let description = format!("{} in clip {}", patient.name(joint), id.0);
    Some(Fault::new("twist-collapse", description, move |it| (it.node, it.clip) == (Some(joint), Some(id))))
}

/// Position keys in centimetres on a skeleton in metres, or the other way round.
pub fn other_units(patient: &Patient, builder: &mut Builder, dice: &mut Dice) -> Option<Fault> {
    let (clip, factor) = (lively_clip(builder, dice)?, dice.pick([100.0, 0.01])?);
    for channel in &mut builder.clips[clip.0].channels {
        if let Channel::Translation(_, track) = channel {
            *track = Track::new(
                Interpolation::Linear,
                track.times().iter().copied().zip(track.values().iter().map(|it| *it * factor)),
            );
        }
    }
    let (parts, description) = (0..patient.points.len(), format!("times {factor} in clip {}", clip.0));
    let fault = Fault::new("scale-mismatch", description, move |it| it.clip == Some(clip));
    Some(fault.counting_if(move |patient, faulty| patient.differs(faulty, parts.clone(), clip, 0.0)))
}

fn retime(clip: &mut Clip, factor: f32, delay_s: f32) {
    fn moved<T: Value>(track: &mut Track<T>, factor: f32, delay_s: f32) {
        let times = track.times().iter().map(|time_s| time_s * factor + delay_s);
        *track = Track::new(Interpolation::Linear, times.zip(track.values().iter().copied()));
    }
    for channel in &mut clip.channels {
        match channel {
            Channel::Translation(_, track) | Channel::Scale(_, track) => moved(track, factor, delay_s),
            Channel::Rotation(_, track) => moved(track, factor, delay_s),
            Channel::Morph(_, track) => moved(track, factor, delay_s),
            _ => {}
        }
    }
    (clip.duration_s, clip.frame_rate) = (clip.duration_s * factor + delay_s, 0.0);
}

/// Seconds read as milliseconds, or frames as DirectX's standard ticks.
pub fn milliseconds(_: &Patient, builder: &mut Builder, dice: &mut Dice) -> Option<Fault> {
    let (clip, factor) = (lively_clip(builder, dice)?, dice.pick([0.001, 30.0 / 4800.0])?);
    retime(&mut builder.clips[clip.0], factor, 0.0);
    Some(Fault::new("time-scale", format!("times {factor} in clip {}", clip.0), move |it| it.clip == Some(clip)))
}

/// As when a clip keeps its place on a long timeline.
pub fn late_start(_: &Patient, builder: &mut Builder, dice: &mut Dice) -> Option<Fault> {
    let clip = lively_clip(builder, dice)?;
    let delay_s = dice.between(0.6, 3.0) * builder.clips[clip.0].duration_s;
    retime(&mut builder.clips[clip.0], 1.0, delay_s);
    Some(Fault::new("late-first-key", format!("{delay_s} s in clip {}", clip.0), move |it| it.clip == Some(clip)))
}

pub fn mirrored_joint(patient: &Patient, builder: &mut Builder, dice: &mut Dice) -> Option<Fault> {
    let joint = *dice.pick(&patient.deforming)?;
    builder.nodes[joint.0].rest.scale *= Vec3::new(-1.0, 1.0, 1.0);
    Some(Fault::new("joint-scale", patient.name(joint).to_owned(), move |it| it.node == Some(joint)))
}

pub fn shared_name(patient: &Patient, builder: &mut Builder, dice: &mut Dice) -> Option<Fault> {
    let named = || patient.deforming.iter().copied().filter(|&it| !patient.name(it).is_empty());
    let one = dice.pick(named())?;
    let other = dice.pick(named().filter(|&it| it != one))?;
    builder.nodes[other.0].name = patient.name(one).to_owned();
    Some(Fault::new("duplicate-name", patient.name(one).to_owned(), move |it| {
        [Some(one), Some(other)].contains(&it.node)
    }))
}
