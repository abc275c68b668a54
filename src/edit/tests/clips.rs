use std::f32::consts::TAU;

use super::*;

fn slide(track: Track<Vec3>) -> Model {
    chain(vec![Channel::Translation(NodeId(0), track)])
}

fn x_at(model: &Model, clip: &Clip, time_s: f32) -> f32 {
    places(model, clip, time_s)[0].x
}

#[test]
fn lines_steps_and_splines_reverse_and_retime_exactly() {
    let keys = [(0.0, Vec3::ZERO), (0.5, Vec3::X), (2.0, Vec3::X * 4.0)];
    let spline = Track::cubic(keys.map(|(time_s, it)| (time_s, it, [Vec3::X, Vec3::X * -3.0])));
    for model in [Track::new(Linear, keys), Track::new(Step, keys), spline].map(slide) {
        let [back, fast] = [ClipEdit::Reverse, ClipEdit::Retime(4.0)].map(|edit| apply(edit, &model).unwrap().clip);
        assert_eq!((back.duration_s, fast.duration_s), (2.0, 0.5));
        for time_s in [0.1, 0.45, 0.6, 1.9] {
            let wanted = x_at(&model, &model.clips[0], time_s);
            assert!(
                (x_at(&model, &back, 2.0 - time_s) - wanted).abs() < 1e-5
                    && (x_at(&model, &fast, time_s / 4.0) - wanted).abs() < 1e-5
            );
        }
    }
}

#[test]
fn a_trim_ends_at_the_end_at_the_latest_and_takes_its_markers_along() {
    let mut model = slide(ramp(Vec3::ZERO, Vec3::X, 1.0));
    model.clips[0].markers = vec![("early".into(), 0.1), ("late".into(), 0.75)];
    let clip = apply(ClipEdit::Trim([15.0, 99.0]), &model).unwrap().clip;
    assert_eq!(
        (clip.duration_s, x_at(&model, &clip, 0.25), &clip.markers[..]),
        (0.5, 0.75, &[("late".to_owned(), 0.25)][..])
    );
    assert!(matches!(apply(ClipEdit::Trim([31.0, 99.0]), &model), Err(Refusal::OutOfRange { end: 30.0, .. })));
}

#[test]
fn a_hold_before_the_first_key_goes() {
    let model = slide(Track::new(Linear, [(0.5, Vec3::ZERO), (1.5, Vec3::X)]));
    let clip = apply(ClipEdit::StartAtFirstKey, &model).unwrap().clip;
    assert_eq!((clip.duration_s, x_at(&model, &clip, 0.25)), (1.0, 0.25));
}

#[test]
fn sides_swap_only_as_whole_words() {
    let names = ["left foot", "eyeBlinkRight", "smile_L", "r.step", "LEFT", "Leftover", "ball", "BLINK_R2"];
    let wanted = ["right foot", "eyeBlinkLeft", "smile_R", "l.step", "RIGHT", "Leftover", "ball", "BLINK_L2"];
    assert_eq!(names.map(sides::other_side), wanted);
}

#[test]
fn a_loop_is_one_cycle_of_a_drifting_take_and_has_no_kink() {
    let model = chain(vec![bend(80, |frame| 30.0 * (TAU * frame / 36.0).sin() + 0.05 * frame)]);
    let clip = apply(ClipEdit::Loop, &model).unwrap().clip;
    assert!((clip.duration_s - 1.2).abs() < 1e-4, "{}", clip.duration_s);
    let at = |frame: f32| knee_degrees(&clip, frame);
    assert!((at(0.0) - at(36.0)).abs() < 1e-3);
    // A sine of this size and period bends by at most 30 (2π / 36)² = 0.91° a frame.
    assert!((at(35.0) - 2.0 * at(0.0) + at(1.0)).abs() < 0.95);
}

#[test]
fn a_loop_that_is_whole_stays_so_and_one_a_frame_short_gets_that_frame() {
    let cycle = |frames: usize| chain(vec![bend(frames, |frame| 30.0 * (TAU * frame / 40.0).sin())]);
    assert_eq!(apply(ClipEdit::Loop, &cycle(80)).unwrap_err(), Refusal::Needless("it loops already"));
    let clip = apply(ClipEdit::Loop, &cycle(39)).unwrap().clip;
    assert!((30.0 * clip.duration_s - 40.0).abs() < 1e-3 && (knee_degrees(&clip, 10.0) - 30.0).abs() < 0.2);
}

#[test]
fn a_movement_that_never_returns_has_no_cycle_even_if_it_pauses() {
    let model = chain(vec![bend(90, |frame| frame.clamp(30.0, 60.0) * 2.0 + 0.01 * frame.sin())]);
    assert_eq!(apply(ClipEdit::Loop, &model).unwrap_err(), Refusal::NoCycle);
    assert_eq!(apply(ClipEdit::CloseSeam, &model).unwrap_err(), Refusal::EndsApart);
}

#[test]
fn spikes_are_bridged_and_a_lasting_flip_is_left() {
    for spike in [10.0..=10.0, 10.0..=11.0] {
        let model = chain(vec![bend(30, |frame| frame + if spike.contains(&frame) { 80.0 } else { 0.0 })]);
        let clip = apply(ClipEdit::SmoothPops, &model).unwrap().clip;
        (0..=30).for_each(|frame| assert!((knee_degrees(&clip, frame as f32) - frame as f32).abs() < 0.01, "{frame}"));
    }
    let flipped = chain(vec![bend(30, |frame| if frame > 12.0 { 120.0 } else { frame })]);
    assert_eq!(apply(ClipEdit::SmoothPops, &flipped).unwrap_err(), Refusal::OneWayPop);
}

#[test]
fn keys_in_centimetres_become_metres() {
    let keyed = |knee: f32| {
        let held = |node: usize, y: f32| Channel::Translation(NodeId(node), ramp(Vec3::Y * y, Vec3::Y * y, 1.0));
        chain(vec![
            Channel::Translation(NodeId(0), ramp(Vec3::Y * 90.0, Vec3::new(200.0, 90.0, 0.0), 1.0)),
            held(1, knee),
            held(2, -50.0),
        ])
    };
    let model = keyed(-50.0);
    assert_near(places(&model, &apply(ClipEdit::FixUnits, &model).unwrap().clip, 0.5)[2], [1.0, -0.1, 0.0]);
    assert_eq!(apply(ClipEdit::FixUnits, &keyed(-5.0)).unwrap_err(), Refusal::NoUnit);
}

#[test]
fn in_place_keeps_the_sway_and_brings_back_a_foot_that_travels_on_its_own_keys() {
    let path = Track::new(Linear, [(0.0, Vec3::Y), (0.5, Vec3::new(0.1, 0.9, 1.0)), (1.0, Vec3::new(0.0, 1.0, 2.0))]);
    let mut builder = Builder::from(slide(path));
    let foot = builder.add_node("foot control", None, shifted(0.0, 0.0, 0.0));
    builder.clips[0].channels.push(Channel::Translation(foot, ramp(Vec3::Z * 0.3, Vec3::Z * 2.3, 1.0)));
    let model = builder.build().unwrap();
    let found = places(&model, &apply(ClipEdit::InPlace, &model).unwrap().clip, 0.5);
    assert_near(found[0], [0.1, 0.9, 0.0]);
    assert_near(found[3], [0.0, 0.0, 0.3]);
}

#[test]
fn a_take_that_goes_out_and_comes_back_is_put_in_place_too() {
    let model = slide(Track::new(Linear, [(0.0, Vec3::Y), (5.0, Vec3::new(3.0, 1.0, 0.0)), (10.0, Vec3::Y)]));
    assert!(x_at(&model, &apply(ClipEdit::InPlace, &model).unwrap().clip, 5.0) < 0.35);
}

#[test]
fn a_chain_has_no_sides_and_no_feet() {
    let model = chain(vec![bend(30, |frame| frame)]);
    let refusals =
        [ClipEdit::Mirror, ClipEdit::PlantFeet, ClipEdit::MarkFootsteps].map(|edit| apply(edit, &model).unwrap_err());
    assert_eq!(refusals, [Refusal::NoPairs, Refusal::NoLegs, Refusal::NoFeet]);
}
