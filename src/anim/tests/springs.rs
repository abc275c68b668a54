//! Springs keep the mixer's promise, and follow a plain simulation that runs from the start.

use std::sync::Arc;

use super::*;
use crate::export::{Options, flattened, glb};
use crate::model::{Interpolation, Track};

const SWAY: ClipId = ClipId(0);
const WALK: ClipId = ClipId(1);
const TAIL: NodeId = NodeId(1);
const TIP: NodeId = NodeId(2);

/// A tail of 0.5 that hangs from hips at 1.5, in `unit`s. One clip sways the hips along X, and one takes them along Z.
fn animal(unit: f32) -> Model {
    let mut rig = Builder::default();
    let hips = rig.add_node("hips", None, shifted(0.0, 2.0 * unit, 0.0));
    let tail = rig.add_node("tail", Some(hips), shifted(0.0, -0.5 * unit, 0.0));
    rig.add_node("tip", Some(tail), shifted(0.0, -0.5 * unit, 0.0));
    rig.add_node("floor", None, shifted(0.0, 0.0, 0.0));
    let sway = [(0.0, 0.0), (0.4, 0.3), (0.8, 0.0)].map(|(time_s, x)| (time_s, unit * Vec3::new(x, 2.0, 0.0)));
    rig.clips.push(Clip::new("sway", vec![Channel::Translation(hips, Track::new(Interpolation::Linear, sway))]));
    let walk = ramp(unit * Vec3::Y * 2.0, unit * Vec3::new(0.0, 2.0, 1.0), 1.0);
    rig.clips.push(Clip::new("walk", vec![Channel::Translation(hips, walk)]));
    rig.build().unwrap()
}

fn swinging(cues: impl IntoIterator<Item = Cue>) -> Setup {
    let springs = SpringSetup {
        chains: vec![(TAIL, SpringSettings { stiffness: 2.0, drag: 0.2, gravity: 0.0 })],
        ..Default::default()
    };
    Setup { springs, ..Setup::from_cues(cues) }
}

fn tail_of(pose: &Pose) -> Vec3 {
    pose.local(TAIL).rotation * Vec3::NEG_Y
}

fn posed(model: &Model, setup: Setup, time_s: f64) -> Pose {
    let mut pose = Pose::default();
    Mixer::new(model, setup).unwrap().pose(model, time_s, &mut pose);
    pose
}

#[test]
fn a_time_has_the_same_bits_in_any_order_of_seeks() {
    let (model, setup) = (animal(1.0), swinging([Cue::new(SWAY, 0.0, 0.0), Cue::new(WALK, 2.5, 0.5)]));
    let setup = Setup { root_motion: RootMotion::Accumulate, ..setup };
    let (mut mixer, mut pose) = (Mixer::new(&model, setup.clone()).unwrap(), Pose::default());
    let played = (0..400).map(|frame| f64::from(frame) / 47.0);
    let scrubbed = (0..60).map(|step| 8.0 - f64::from(step) / 7.0).chain([600.3, 0.0, 2.0, 1.999, -1.0, 599.0]);
    for (index, time_s) in played.chain(scrubbed).enumerate() {
        mixer.pose(&model, time_s, &mut pose);
        assert!(index % 3 > 0 && index < 400 || pose == posed(&model, setup.clone(), time_s), "at {time_s} s");
    }
}

#[test]
fn they_follow_one_unbroken_simulation_and_never_jump() {
    let (model, setup) = (animal(1.0), swinging([Cue::new(SWAY, 0.0, 0.0)]));
    let (mut mixer, mut pose) = (Mixer::new(&model, setup).unwrap(), Pose::default());
    let ([mut now, mut before], mut widest) = ([Vec3::Y; 2], 0.0f32);
    for step in 0..600 {
        mixer.pose(&model, f64::from(step) / 60.0, &mut pose);
        let head = pose.local(HIP).translation - 0.5 * Vec3::Y;
        let next = now + 0.8 * (now - before) + Vec3::NEG_Y * 2.0 / 60.0;
        (before, now) = (now, head + 0.5 * (next - head).normalize());
        assert!(step < 120 || tail_of(&pose).distance(2.0 * (now - head)) < 1e-3, "at step {step}");
        widest = widest.max(tail_of(&pose).x);
    }
    assert!(widest > 0.1, "it swings by {widest}");
}

#[test]
fn the_same_settings_suit_any_unit() {
    let [metres, centimetres] =
        [1.0, 100.0].map(|unit| tail_of(&posed(&animal(unit), swinging([Cue::new(SWAY, 0.0, 0.0)]), 0.5)));
    assert!(metres.distance(centimetres) < 1e-4 && metres.x.abs() > 0.01);
}

#[test]
fn a_tail_trails_steadily_through_the_seam_of_a_clip_that_travels() {
    let model = animal(1.0);
    for root_motion in [RootMotion::Authored, RootMotion::InPlace, RootMotion::Accumulate] {
        for time_s in [0.0, 0.5, 3.0, 3.05, 3.2] {
            let tail = tail_of(&posed(&model, Setup { root_motion, ..swinging([Cue::new(WALK, 0.0, 0.0)]) }, time_s));
            // Drag takes 0.2 of the speed of 1, against a pull of 2. The step across a leap is one of no motion.
            assert!((tail.z + 0.1).abs() < 0.04, "{tail} at {time_s} s, {root_motion:?}");
        }
    }
}

#[test]
fn a_collider_holds_a_chain_off() {
    let mut setup = swinging([]);
    (setup.springs.chains[0].1.gravity, setup.springs.colliders) = (1.0, vec![(NodeId(3), 1.2)]);
    let mut builder = Builder::from(animal(1.0));
    builder.nodes[3].rest.translation.x = 0.1;
    let model = builder.build().unwrap();
    let tip = posed(&model, setup, 0.0).model_from_node(&model, TIP).translation;
    assert!((tip.distance(glam::Vec3A::X * 0.1) - 1.22).abs() < 0.02, "{tip}");
}

#[test]
fn a_player_shows_a_moment_alike_played_or_sought_and_forgets_a_fade_without_a_jump() {
    let (model, mut pose) = (Arc::new(animal(1.0)), Pose::default());
    let mut player = Player::new(model.clone());
    player.set_setup(swinging([])).unwrap();
    player.tick(12.345);
    player.play(SWAY, true).unwrap();
    let wanted = tail_of(&posed(&model, swinging([Cue::new(SWAY, 0.0, 0.0)]), 0.31));
    for reach in [|player: &mut Player| _ = player.tick(0.31), |player: &mut Player| player.seek(0.31)] {
        reach(&mut player);
        player.pose(&mut pose);
        assert!(tail_of(&pose).distance(wanted) < 1e-5);
    }
    player.crossfade(WALK, 0.2, false).unwrap();
    for _ in 0..1000 {
        let before = tail_of(&pose);
        player.tick(0.005);
        player.pose(&mut pose);
        assert!(tail_of(&pose).distance(before) < 0.03);
    }
    #[cfg(feature = "app")]
    assert_eq!(player.timeline().0.setup().layers[0].cues.len(), 1);
}

#[test]
fn they_bake_into_a_clip_that_still_loops() {
    let (model, springs) = (animal(1.0), swinging([]).springs);
    let flat = flattened(&model, &[SWAY], &springs, &crate::export::budget_for(&model)).unwrap();
    let read = crate::import::from_bytes(&glb(&flat, &Options::default()).unwrap()).unwrap();
    let (mut live, [mut wanted, mut found]) =
        (LoneClip::new(&model, SWAY, &springs).unwrap(), [Pose::default(), Pose::default()]);
    for time_s in [0.0, 0.13, 0.5, 0.8] {
        live.pose(&model, time_s, &mut wanted);
        sample(&read, SWAY, time_s, &mut found);
        assert!(tail_of(&found).distance(tail_of(&wanted)) < 1e-3);
    }
    sample(&read, SWAY, 0.0, &mut wanted);
    assert!(tail_of(&found).distance(tail_of(&wanted)) < 1e-3 && tail_of(&found).x.abs() > 0.01);
}
