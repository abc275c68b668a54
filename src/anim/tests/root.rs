use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use super::*;
use crate::fixtures::assert_near;
use crate::model::{Interpolation, Track, Transform};

const WALK: ClipId = ClipId(0);
const RUN: ClipId = ClipId(1);
const TURN: ClipId = ClipId(2);
const BODY: NodeId = NodeId(1);

/// In model space, whatever the parent: a walk of 2 a second along Z that sways and bounces, a run of 4, and a step of
/// 1 with a quarter turn.
fn walker(parent: Transform) -> Model {
    let local = |x, y, z| parent.to_affine().inverse().transform_point3(Vec3::new(x, y, z));
    let mut rig = Builder::default();
    let armature = rig.add_node("armature", None, parent);
    rig.add_node("body", Some(armature), Transform::from_translation(local(0.0, 1.0, 0.0)));
    let start = local(0.0, 1.0, 0.0);
    let walk = [(0.0, start), (0.5, local(0.1, 1.2, 1.0)), (1.0, local(0.0, 1.0, 2.0))];
    let quarter = parent.rotation.inverse() * Quat::from_rotation_y(FRAC_PI_2) * parent.rotation;
    let forward = |z| Channel::Translation(BODY, ramp(start, local(0.0, 1.0, z), 1.0));
    rig.clips = vec![
        Clip::new("walk", vec![Channel::Translation(BODY, Track::new(Interpolation::Linear, walk))]),
        Clip::new("run", vec![forward(4.0)]),
        Clip::new("turn", vec![forward(1.0), Channel::Rotation(BODY, ramp(Quat::IDENTITY, quarter, 1.0))]),
    ];
    rig.build().unwrap()
}

fn walkers() -> [Model; 2] {
    let z_up =
        Transform { rotation: Quat::from_rotation_x(-FRAC_PI_2), scale: Vec3::splat(0.01), ..Transform::IDENTITY };
    [Transform::IDENTITY, z_up].map(walker)
}

#[track_caller]
fn assert_body(root_motion: RootMotion, cues: &[Cue], time_s: f64, wanted: [f32; 3]) {
    for model in walkers() {
        let pose = pose_of(&model, &Setup { root_motion, ..Setup::from_cues(cues.to_vec()) }, time_s);
        assert_near(pose.model_from_node(&model, BODY).translation.into(), wanted);
    }
}

#[test]
fn each_mode_keeps_sway_and_bounce() {
    let walk = [from_start(WALK)];
    assert_body(RootMotion::Authored, &walk, 2.5, [0.1, 1.2, 1.0]);
    assert_body(RootMotion::InPlace, &walk, 2.5, [0.1, 1.2, 0.0]);
    assert_body(RootMotion::Accumulate, &walk, 2.5, [0.1, 1.2, 5.0]);
}

#[test]
fn travel_adds_up_through_fades_cuts_reverse_play_and_ends() {
    let mode = RootMotion::Accumulate;
    assert_body(mode, &[from_start(WALK), Cue::new(RUN, 1.0, 1.0)], 3.0, [0.0, 1.0, 2.0 + 3.0 + 4.0]);
    assert_body(mode, &[from_start(WALK), Cue::new(RUN, 1.005, 0.0)], 2.0, [0.0, 1.0, 2.01 + 3.98]);
    assert_body(mode, &[Cue { speed: -2.0, ..from_start(RUN) }], 1.25, [0.0, 1.0, -10.0]);
    assert_body(mode, &[Cue { looping: false, ..from_start(RUN) }], 3.0, [0.0, 1.0, 4.0]);
}

#[test]
fn a_turning_clip_walks_round_a_square() {
    for (time_s, corner) in [(1.0, [0.0, 1.0, 1.0]), (2.0, [1.0, 1.0, 1.0]), (3.5, [0.5, 1.0, 0.0])] {
        assert_body(RootMotion::Accumulate, &[from_start(TURN)], time_s, corner);
        assert_body(RootMotion::InPlace, &[from_start(TURN)], time_s, [0.0, 1.0, 0.0]);
    }
}

#[test]
fn speed_is_in_model_units_a_second() {
    for model in walkers() {
        let cue = Cue { speed: 2.0, ..from_start(blend([(WALK, 1.0), (RUN, 1.0)], true)) };
        assert_close(Mixer::new(&model, Setup::from_cues([cue])).unwrap().speed(&model, 0.495), 6.0);
    }
}

#[test]
fn a_player_carries_its_travel_over_edits_until_it_plays_anew() {
    let mut player = Player::new(Arc::new(walker(Transform::IDENTITY)));
    player.set_setup(Setup { root_motion: RootMotion::InPlace, ..Setup::default() }).unwrap();
    player.play(WALK, true).unwrap();
    player.tick(1.5);
    player.crossfade(RUN, 1.0, true).unwrap();
    (0..20).for_each(|_| _ = player.tick(0.1));
    assert_near(player.travel().translation.into(), Vec3::Z * 10.0);
    player.set_speed(-0.5);
    player.tick(1.0);
    assert_near(player.travel().translation.into(), Vec3::Z * 8.0);
    player.play(WALK, true).unwrap();
    assert_near(player.travel().translation.into(), Vec3::ZERO);
}
