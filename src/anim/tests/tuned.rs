//! The tuned path against `f64` and against its plain twin.

use glam::{DQuat, Quat, Vec3};
use proptest::prelude::*;

use crate::anim::mix::mix;
use crate::anim::{plain, sample};
use crate::fixtures::{angle_between, rotations, seeded, shifted};
use crate::import::Builder;
use crate::model::{Bounds, Channel, Clip, ClipId, Interpolation, Model, NodeId, Palette, Pose, Track};

/// From the definition, with no shortcut for small angles.
fn slerp(a: Quat, b: Quat, t: f32) -> DQuat {
    let (a, b, t) = (a.as_dquat().normalize(), b.as_dquat().normalize(), f64::from(t));
    let b = if a.dot(b) < 0.0 { -b } else { b };
    let angle = (angle_between(a, b) / 2.0).max(1e-9);
    a * ((1.0 - t) * angle).sin() + b * (t * angle).sin()
}

fn near_opposite(a: Quat, b: Quat) -> bool {
    angle_between(a.as_dquat(), b.as_dquat()) > std::f64::consts::PI - 0.01
}

/// Each track on a joint of its own, at its own pace, in one chain or side by side.
fn rig(tracks: &[Vec<Quat>], chained: bool) -> Model {
    let mut rig = Builder::default();
    let channels = tracks.iter().enumerate().map(|(index, keys)| {
        let node = rig.add_node("", index.checked_sub(1).filter(|_| chained).map(NodeId), shifted(0.0, 1.0, 0.0));
        let keys = keys.iter().zip(0..).map(|(&key, at)| (at as f32 * gap_s(index), key));
        Channel::Rotation(node, Track::new(Interpolation::Linear, keys))
    });
    rig.clips = vec![Clip::new("turn", channels.collect())];
    rig.build().unwrap()
}

fn gap_s(track: usize) -> f32 {
    [1.0, 0.5, 1.0, 0.25][track % 4]
}

/// The furthest that a joint or a skinning matrix's origin strays from the plain path, as a share of the rig's size.
fn drift(model: &Model, clips: [ClipId; 2], time_s: f32) -> f32 {
    let [mut tuned, mut other, mut twin] = [(); 3].map(|()| Pose::default());
    sample(model, clips[0], time_s, &mut tuned);
    sample(model, clips[1], 0.7 * time_s, &mut other);
    let mut moved = model.packed(clips[0]).moved.clone();
    moved.add(&model.packed(clips[1]).moved);
    mix(&mut tuned, &other, &moved, |_| 0.4);
    plain::sample(model, clips[0], time_s, &mut twin);
    plain::sample(model, clips[1], 0.7 * time_s, &mut other);
    plain::mix(&mut twin, &other, 0.4);
    assert_eq!(tuned.scalars, twin.scalars);

    let (tuned, mut palette) = (Palette::new(model, &tuned), Palette::default());
    plain::update(&mut palette, model, &twin);
    let origins = |it: &Palette| Vec::from_iter(it.model_from_node.iter().chain(&it.matrices).map(|it| it.translation));
    let size = Bounds::from_iter(origins(&Palette::new(model, &model.rest)).into_iter().map(Vec3::from)).diagonal();
    origins(&tuned).into_iter().zip(origins(&palette)).map(|(a, b)| a.distance(b) / size).fold(0.0, f32::max)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn sampled_and_blended_rotations_are_within_1e_4_rad_of_slerp(
        tracks in prop::collection::vec(prop::collection::vec(rotations(), 12), 1..30),
        moments in prop::collection::vec((-0.5..11.5f32, 0.0..11.0f32, 0.0..=1.0f32), 12),
    ) {
        let (model, [mut pose, mut other]) = (rig(&tracks, false), [(); 2].map(|()| Pose::default()));
        for (time_s, other_s, share) in moments {
            sample(&model, ClipId(0), time_s, &mut pose);
            sample(&model, ClipId(0), other_s, &mut other);
            let before = pose.clone();
            mix(&mut pose, &other, &model.packed(ClipId(0)).moved, |_| share);
            for (node, keys) in tracks.iter().enumerate() {
                let truth = |time_s: f32| {
                    let at = (time_s / gap_s(node)).clamp(0.0, 11.0);
                    let key = (at as usize).min(10);
                    slerp(keys[key], keys[key + 1], at - key as f32).normalize()
                };
                let (from, to) = (truth(time_s), truth(other_s));
                prop_assert!(angle_between(before.locals[node].rotation.as_dquat(), from) < 1e-4);
                let found = pose.locals[node].rotation;
                prop_assert!((found.length() - 1.0).abs() < 1e-6);
                if !near_opposite(from.as_quat(), to.as_quat()) {
                    prop_assert!(angle_between(found.as_dquat(), slerp(from.as_quat(), to.as_quat(), share)) < 1e-4);
                }
            }
        }
    }
}

#[test]
fn joints_stay_within_2e_4_of_the_size_on_the_sample_and_on_a_chain_where_rounding_would_add_up() {
    let fox = crate::import::from_bytes(include_bytes!("../../../assets/sample.glb")).unwrap();
    let sway: Vec<Quat> = (0..12).map(|key| Quat::from_rotation_z(0.000_37 * key as f32)).collect();
    for model in [fox, rig(&vec![sway; 300], true)] {
        for (clip, step) in (0..model.clips.len()).flat_map(|clip| (0..40).map(move |step| (clip, step))) {
            let clips = [ClipId(clip), ClipId((clip + 1) % model.clips.len())];
            let drift = drift(&model, clips, model.clips[clip].duration_s * step as f32 / 39.0);
            assert!(drift < 2e-4, "{drift} in clip {clip}");
        }
    }
}

#[test]
fn a_clip_is_packed_on_first_use_into_eight_bytes_a_rotation_key_and_none_for_one_that_stands_still() {
    let turning: Vec<Quat> = (0..1000).map(|key| Quat::from_rotation_x(key as f32)).collect();
    let still = vec![Quat::from_rotation_y(1.0); 1000];
    let model = rig(&[turning.clone(), still.clone(), turning, still], false);
    assert!(model.packed[0].get().is_none());
    let (bytes, keys_and_times) = (model.packed(ClipId(0)).bytes(&model.clips[0]), 1000 * (2 * 8 + 4));
    assert!((keys_and_times..keys_and_times + 600).contains(&bytes), "{bytes}");
}
