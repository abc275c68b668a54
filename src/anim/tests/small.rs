//! The small form of a clip against its source keys.

use glam::{Quat, Vec3};

use crate::anim::{plain, sample};
use crate::fixtures::{Dice, shifted};
use crate::import::Builder;
use crate::model::{
    Bounds, Channel, Clip, ClipId, Interpolation, Model, NodeId, Packing, Palette, Pose, Track, Transform,
};

/// Limbs of four joints that sway with some noise, on a root that walks and spins. `times_of` gives each joint's key times.
fn dancer(joints: usize, unit: f32, noise: f32, times_of: impl Fn(usize) -> Vec<f32>) -> Model {
    let (mut rig, mut dice, mut channels) = (Builder::default(), Dice(joints as u64), Vec::new());
    for joint in 0..joints {
        let parent = joint.checked_sub(1).map(|before| NodeId(if joint % 4 == 1 { 0 } else { before }));
        let node = rig.add_node("", parent, Transform::from_translation(unit * dice.vector(-0.3, 0.3)));
        let (times, reach, pace) = (times_of(joint), dice.vector(-1.0, 1.0), dice.between(1.0, 6.0));
        let turn = |time_s: f32| if joint == 0 { Vec3::Y * 3.0 * time_s } else { reach * (pace * time_s).sin() };
        let keys = times.iter().map(|&at| (at, Quat::from_scaled_axis(turn(at) + dice.vector(-noise, noise))));
        channels.push(Channel::Rotation(node, Track::new(Interpolation::Linear, keys)));
        let vectors =
            |at: &dyn Fn(f32) -> Vec3| Track::new(Interpolation::Linear, times.iter().map(|&it| (it, at(it))));
        match joint % 7 {
            0 => channels
                .push(Channel::Translation(node, vectors(&|at| unit * Vec3::new(0.1 * at, at.sin(), 0.0) / 3.0))),
            3 => channels.push(Channel::Scale(node, vectors(&|at| 1.0 + 0.2 * reach * at.sin()))),
            _ => {}
        }
    }
    rig.clips = vec![Clip::new("dance", channels)];
    rig.build().unwrap()
}

fn frames(count: usize, per_s: f32) -> Vec<f32> {
    (0..count).map(|frame| frame as f32 / per_s).collect()
}

/// The small form's share of the exact one's bytes, having held each of its joints to the tolerance.
#[track_caller]
fn checked_share(model: &Model) -> f32 {
    let (small, clip) = (model.clone().with_packing(Packing::Small), &model.clips[0]);
    let places = |pose: &Pose| {
        Vec::from_iter(Palette::new(model, pose).model_from_node.iter().map(|it| Vec3::from(it.translation)))
    };
    let size = Bounds::from_iter(places(&model.rest)).diagonal();
    let (mut found, mut wanted) = (Pose::default(), Pose::default());
    for time_s in (0..300).map(|at| (at as f32 * 0.618_034).fract() * clip.duration_s).chain([clip.duration_s]) {
        sample(&small, ClipId(0), time_s, &mut found);
        plain::sample(model, ClipId(0), time_s, &mut wanted);
        let worst = places(&found).iter().zip(places(&wanted)).map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
        assert!(worst < 4.4e-5 * size, "{worst} of {size} at {time_s} s");
        assert!(found.locals.iter().all(|local| (local.rotation.length() - 1.0).abs() < 1e-5));
    }
    small.packed(ClipId(0)).bytes(clip) as f32 / model.packed(ClipId(0)).bytes(clip) as f32
}

#[test]
fn it_keeps_within_its_tolerance_for_any_count_of_tracks_and_keys_and_in_any_units() {
    for (joints, keys, unit) in [(7, 64, 1.0), (8, 65, 100.0), (9, 66, 0.001), (17, 33, 1.0), (30, 49, 1.0)] {
        let share = checked_share(&dancer(joints, unit, 0.002, |_| frames(keys, 30.0)));
        assert!(share < 0.7, "{share} with {joints} joints");
    }
}

#[test]
fn smooth_motion_takes_few_bits_and_wild_motion_no_more_than_exact() {
    assert!(checked_share(&dancer(13, 1.0, 0.0, |_| frames(1200, 120.0))) < 0.15);
    assert!(checked_share(&dancer(13, 1.0, 0.7, |_| frames(100, 30.0))) <= 1.0);
}

#[test]
fn keys_may_be_uneven_late_nearly_on_a_grid_or_each_tracks_own() {
    let uneven = |_| (0..90).map(|key| 0.5 + (key as f32 / 40.0).powi(2)).collect();
    let jittered = |_| (0..200).map(|key| (key as f32 + 0.009 * (key % 2) as f32) / 30.0).collect();
    let thinned = |joint: usize| frames(200, 30.0).into_iter().step_by(1 + joint % 2).collect();
    for model in [dancer(12, 1.0, 0.0, uneven), dancer(12, 1.0, 0.0, jittered), dancer(12, 1.0, 0.0, thinned)] {
        assert!(checked_share(&model) < 0.9);
    }
}

#[test]
fn a_clip_that_cannot_meet_the_tolerance_stays_exact() {
    let mut rig = Builder::from(dancer(9, 1.0, 0.0, |_| frames(100, 30.0)));
    let far = (0..100).map(|key| (key as f32 / 30.0, shifted(1e5 * key as f32, 0.0, 0.0).translation));
    rig.clips[0].channels.push(Channel::Translation(NodeId(0), Track::new(Interpolation::Linear, far)));
    let model = rig.build().unwrap();
    let (mut small, mut exact) = (Pose::default(), Pose::default());
    sample(&model.clone().with_packing(Packing::Small), ClipId(0), 1.234, &mut small);
    sample(&model, ClipId(0), 1.234, &mut exact);
    assert_eq!(small, exact);
}
