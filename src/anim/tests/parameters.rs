//! Parameters, and all that they drive but states.

use glam::Vec2;

use super::layout::Layout;
use super::*;

pub(super) fn keyed(name: &str, keys: &[(f64, f32)]) -> Parameter {
    Parameter { keys: keys.to_vec(), ..Parameter::new(name, 0.0) }
}

fn space(first: ClipId, second: ClipId) -> Source {
    Source::DrivenSpace { stops: vec![Stop::new(first, 0.0), Stop::new(second, 1.0)], parameter: "p".into() }
}

fn driven(keys: &[(f64, f32)], cues: impl IntoIterator<Item = Cue>) -> Setup {
    Setup { parameters: vec![keyed("p", keys)], ..Setup::from_cues(cues) }
}

#[test]
fn keys_are_joined_by_lines_and_held_beyond_the_ends() {
    let parameter = keyed("p", &[(1.0, 2.0), (3.0, 4.0), (3.0, -1.0)]);
    assert_eq!([0.0, 1.5, 3.0, 9.0].map(|time_s| parameter.value_at(time_s)), [2.0, 2.5, -1.0, -1.0]);
    assert_eq!(Parameter::new("p", 7.0).value_at(1.0), 7.0);
}

#[test]
fn the_phase_is_the_integral_of_one_over_the_duration_and_all_members_share_it() {
    // The duration is 1 + t / 2 until 2 s, and then 2.
    let mixer = Mixer::new(&rig(), driven(&[(0.0, 0.0), (2.0, 1.0)], [from_start(space(SHORT, LONG))])).unwrap();
    for time_s in [0.3f64, 1.0, 1.9] {
        let ([short, long], phase) = (mixer.plan(time_s).try_into().unwrap(), 2.0 * (1.0 + time_s / 2.0).ln());
        let Playing { time_s: short_s, .. } = short;
        assert_close(short_s, phase.fract());
        assert_close(long.time_s / 2.0, phase.fract());
        assert_close(long.weight, time_s / 2.0);
    }
    assert_close(mixer.plan(600.0)[0].time_s / 2.0, (2.0 * 2f64.ln() + 299.0).fract());
    assert_eq!(mixer.duration_s(), 2.0);
}

#[test]
fn a_driven_space_within_a_synced_blend_sets_the_pace_of_the_whole() {
    let members = vec![Member::new(SHORT, 1.0), Member::new(space(SHORT, LONG), 1.0)];
    let setup = |synced| driven(&[(0.0, 1.0)], [from_start(Source::Blend { members: members.clone(), synced })]);
    assert_close(Mixer::new(&rig(), setup(true)).unwrap().plan(0.75)[0].time_s, 0.5);
    assert!(Mixer::new(&rig(), setup(false)).unwrap_err().to_string().contains("not in sync"));
}

#[test]
fn a_speed_can_rise_stop_and_reverse() {
    let cue = Cue { speed: 0.5, speed_parameter: Some("p".into()), ..from_start(LONG) };
    let setup = driven(&[(0.0, 0.0), (1.0, 2.0), (2.0, 2.0), (2.0, 0.0), (3.0, 0.0), (3.0, -1.0)], [cue]);
    assert_arm(&setup, &[(0.5, 10.125), (1.0, 10.5), (2.0, 11.5), (2.7, 11.5), (4.0, 11.0)]);
}

#[test]
fn a_layer_a_morph_and_a_chain_follow_their_weights() {
    let (model, mut setup) = (rig(), driven(&[(0.0, -1.0), (3.0, 2.0)], []));
    setup.layers[0] =
        Layer { weight_parameter: Some("p".into()), ..Layer::new(LayerMode::Override, [from_start(STILL)]) };
    assert_arm(&setup, &[(0.5, -4.0), (1.5, 48.0), (2.5, 100.0)]);

    let (morphs, morph_parameters) = (vec![(SMILE, 0.5)], vec![(SMILE, "p".to_owned())]);
    setup.layers[0] = Layer { morphs, morph_parameters, ..Layer::new(LayerMode::Override, []) };
    assert_close(pose_of(&model, &setup, 2.5).scalars[0], 0.75);

    let chain = Ik::new(HAND, 1, Vec3::new(0.0, 1.0, 0.0));
    setup.ik = vec![Ik { weight_parameter: Some("p".into()), ..chain }];
    let turned = |time_s| pose_of(&model, &setup, time_s).local(ARM).rotation.to_axis_angle().1.to_degrees().round();
    assert_eq!([0.5, 1.5, 2.5].map(turned), [0.0, 45.0, 90.0]);
}

#[test]
fn a_plane_weighs_by_its_triangles_and_outside_them_by_the_nearest_edge() {
    let weights = |positions: &[[f32; 2]], point: [f32; 2]| {
        let shares = Layout::plane(positions.iter().copied().map(Vec2::from)).shares(point.into());
        Vec::from_iter((0..positions.len()).map(|member| (shares.of(member) * 100.0).round()))
    };
    let kite = [[0.0, 0.0], [0.0, 2.0], [2.0, 0.0], [5.0, 5.0]];
    assert_eq!(weights(&kite, [0.4, 1.0]), [30.0, 50.0, 20.0, 0.0]);
    assert_eq!(weights(&kite, [1.0, 1.0]), [0.0, 50.0, 50.0, 0.0]);
    assert_eq!(weights(&kite, [-3.0, 0.5]), [75.0, 25.0, 0.0, 0.0]);
    assert_eq!(weights(&kite, [-3.0, -3.0]), [100.0, 0.0, 0.0, 0.0]);
    // In a row, the middle one is not passed over.
    assert_eq!(weights(&[[2.0, 2.0], [0.0, 0.0], [1.0, 1.0]], [1.0, 0.0]), [0.0, 50.0, 50.0]);
    assert_eq!(weights(&[[0.0, 0.0], [0.0, 4.0]], [9.0, 1.0]), [75.0, 25.0]);
    assert_eq!(weights(&[[1.0, 1.0]], [0.0, 0.0]), [100.0]);
    assert_eq!(weights(&[[1.0, 1.0]; 3], [0.0, 0.0]).iter().sum::<f32>(), 100.0);
    assert!(weights(&[], [0.0, 0.0]).is_empty());
}

#[test]
fn each_step_is_reported_once_as_the_weights_cross_and_a_cue_waits_for_one() {
    let markers = vec![Marker::new(SHORT, "step", 0.25), Marker::new(LONG, "step", 1.5)];
    let mut setup = Setup { markers, ..driven(&[(0.0, 0.0), (2.0, 1.0)], [from_start(space(SHORT, LONG))]) };
    let mixer = Mixer::new(&rig(), setup.clone()).unwrap();
    let passed = (0..100).flat_map(|step| mixer.markers_crossed(f64::from(step) / 25.0, f64::from(step + 1) / 25.0));
    let [first, second, third] = Vec::from_iter(passed).try_into().unwrap();
    let when = |phase: f64| 2.0 * ((phase / 2.0).exp() - 1.0);
    assert_eq!([first, second, third].map(|it: Crossing| it.marker), [0, 1, 1]);
    assert_close(first.time_s, when(0.25));
    assert_close(second.time_s, when(1.25));

    setup.layers[0].cues.push(Cue { wait: Some(Wait::Marker("step".into())), ..Cue::new(STILL, 0.5, 0.0) });
    assert_close(Mixer::new(&rig(), setup).unwrap().spans(0)[1].start_s, when(1.25));
}

#[test]
fn travel_keeps_step_with_the_phase_so_that_feet_do_not_slide() {
    let cue = Cue { speed_parameter: Some("p".into()), ..from_start(MARCH) };
    let setup = Setup { root_motion: RootMotion::Accumulate, ..driven(&[(0.0, 0.0), (4.0, 2.0)], [cue]) };
    assert_close(pose_of(&rig(), &setup, 4.0).local(HIP).translation.z, 8.0);
}

#[test]
fn a_mask_leaves_out_a_branch_down_to_where_it_names_a_joint_again() {
    let covered = |mask, except| Layer { mask, except, ..Layer::new(LayerMode::Blend, []) }.covered_nodes(&rig());
    assert_eq!(covered(None, vec![ARM]), [true, false, false, true]);
    assert_eq!(covered(Some(vec![HIP, HAND]), vec![ARM]), [true, false, true, true]);
    let mut setup = Setup::from_cues([from_start(STILL)]);
    setup.layers[0].except = vec![ARM];
    assert_arm(&setup, &[(0.0, -4.0)]);
}

#[test]
fn a_target_follows_a_joint_as_the_clips_move_it() {
    let (model, mut setup) = (rig(), Setup::from_cues([from_start(KICK)]));
    setup.ik = vec![Ik { follows: Some(LEG), ..Ik::new(HAND, 1, Vec3::Y * 10.0) }];
    let hand = pose_of(&model, &setup, 0.5).model_from_node(&model, HAND).translation;
    let (arm, target) = (Vec3::new(-4.0, 1.0, 0.0), Vec3::new(20.5, 11.0, 0.0));
    assert!(Vec3::from(hand).distance(arm + (target - arm).normalize()) < 1e-4);
}

#[test]
fn a_name_that_is_not_there_or_keys_out_of_order_are_refused() {
    let refusal = |setup| Mixer::new(&rig(), setup).unwrap_err().to_string();
    assert!(refusal(Setup::from_cues([from_start(space(SHORT, LONG))])).contains("no parameter \"p\""));
    assert!(refusal(driven(&[(1.0, 0.0), (0.0, 0.0)], [])).contains("out of order"));
    assert!(refusal(driven(&[(0.0, 0.0), (1e9, 1.0)], [from_start(space(SHORT, LONG))])).contains("limit"));
}
