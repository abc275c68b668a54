use glam::{Quat, Vec3};

use super::*;
use crate::anim::bind::names::Side;
use crate::anim::deform;
use crate::anim::humanoid::figure::{Figure, Moment, Motion, PLAIN, RATE, jump, leg_to, walk};
use crate::anim::humanoid::{ARM, Bone, SIDES, find, orientation, place};
use crate::fixtures::{Dice, assert_near, palette_at};
use crate::import::Builder;
use crate::model::Transform;

const FREE: Settings = Settings { contacts: false, arm_spacing: 0.0, leg_spacing: 0.0, floor: 0.0, up: None };
/// Short in the shin, broad and thick, with large feet.
const DWARF: Figure =
    Figure { naming: 1, thigh: 0.3, shin: 0.15, shoulder_width: 0.28, foot: 0.2, girth: 0.2, axes: 5, ..PLAIN };

fn retargeted(model: &Model, source: &Model, settings: Settings) -> (Model, Vec<Doubt>) {
    let [own, theirs] = [model, source].map(Skeleton::new);
    let map = JointMap { model: find(&own), source: find(&theirs) };
    let Retargeted { clips, doubts, .. } = retarget_clips(&own, &theirs, &map, &settings).unwrap();
    (Builder { clips, ..model.clone().into() }.build().unwrap(), doubts)
}

fn acted(figure: &Figure, motion: Motion<'_>, settings: Settings) -> Model {
    let (model, doubts) = retargeted(&figure.model(&[], 0.0), &PLAIN.model(&[motion], 1.0), settings);
    assert_eq!(doubts, []);
    model
}

fn at(figure: &Figure, model: &Model, role: Role, time_s: f32) -> Vec3 {
    place(&palette_at(model, Some(time_s)).model_from_node, figure.roles()[&role])
}

fn lowest(model: &Model, time_s: f32) -> f32 {
    let palette = palette_at(model, Some(time_s));
    model
        .part_ids()
        .flat_map(|part| deform(model, &palette, part).positions)
        .map(|it| it.y)
        .fold(f32::INFINITY, f32::min)
}

/// The most that a joint with a role is turned from where acting the motion out itself would have it, in degrees.
fn worst_degrees(figure: &Figure, model: &Model, motion: Motion<'_>, skipped: impl Fn(Role) -> bool) -> (f32, Role) {
    let (truth, mut worst) = (figure.model(&[motion], 1.0), (0.0, Role::Hips));
    for time_s in [0.0, 0.2, 0.5, 0.8] {
        let [got, wanted] = [model, &truth].map(|it| palette_at(it, Some(time_s)).model_from_node);
        for (role, joint) in figure.roles().into_iter().filter(|(role, _)| !skipped(*role)) {
            let degrees = orientation(&got[joint.0]).angle_between(orientation(&wanted[joint.0])).to_degrees();
            worst = if degrees > worst.0 { (degrees, role) } else { worst };
        }
    }
    worst
}

#[test]
fn any_random_body_takes_another_ones_walk_as_if_it_were_its_own() {
    let mut dice = Dice(2);
    for case in 0..150 {
        let (source, figure) = (Figure::random(&mut dice), Figure::random(&mut dice));
        let (model, doubts) = retargeted(&figure.model(&[], 0.0), &source.model(&[&walk], 1.0), FREE);
        // Twist joints take the roll of the bone that they are in.
        let skipped = |role: Role| match role {
            Role::Limb(_, Bone::Finger(_)) => !source.has_fingers,
            Role::Limb(_, Bone::UpperArm | Bone::UpperLeg) => figure.has_twist_joints,
            _ => false,
        };
        let worst = worst_degrees(&figure, &model, &|_, time_s| walk([source.thigh, source.shin], time_s), skipped);
        assert!(
            worst.0 < 1.0 && (doubts.is_empty() || figure.naming.max(source.naming) >= 7),
            "{worst:?} {doubts:?} in case {case}: {source:?} on {figure:?}"
        );
        let travel = at(&figure, &model, Role::Hips, 1.0) - at(&figure, &model, Role::Hips, 0.0);
        assert_near(figure.whole.inverse().transform_vector3(travel), Vec3::Z * (figure.thigh + figure.shin));
    }
}

#[test]
fn a_source_that_rests_in_a_heap_or_in_mid_stride_is_measured_from_its_motion() {
    let source = Figure { has_fingers: true, ..PLAIN }.model(&[&walk], 1.0);
    let (mut heap, mut striding) = (Builder::from(source.clone()), Builder::from(source.clone()));
    heap.nodes.iter_mut().for_each(|node| node.rest.translation = Vec3::ZERO);
    let mut pose = crate::model::Pose::default();
    crate::anim::sample(&source, ClipId(0), 0.3, &mut pose);
    striding.nodes.iter_mut().zip(pose.locals).for_each(|(node, local)| node.rest = local);
    for source in [heap, striding] {
        let figure = Figure { naming: 1, axes: 3, droop_rad: 0.7, has_fingers: true, ..PLAIN };
        let (model, _) = retargeted(&figure.model(&[], 0.0), &source.build().unwrap(), FREE);
        let worst = worst_degrees(&figure, &model, &walk, |_| false);
        assert!(worst.0 < 3.0, "{worst:?}");
        assert!(
            at(&figure, &model, Role::Limb(Side::Left, Bone::Foot), 0.0).distance(Vec3::new(0.1, 0.1, 0.24)) < 1e-3
        );
    }
}

#[test]
fn planted_feet_stay_put_with_their_soles_on_the_floor_and_the_loop_still_closes() {
    let foot = Role::Limb(Side::Left, Bone::Foot);
    let slide = |model: &Model| at(&DWARF, model, foot, 0.05).distance(at(&DWARF, model, foot, 0.55));
    let (free, planted) = (acted(&DWARF, &walk, FREE), acted(&DWARF, &walk, Settings::default()));
    assert!(slide(&free) > 0.01 && slide(&planted) < 0.002, "{} {}", slide(&free), slide(&planted));
    for frame in 0..30 {
        assert!(
            lowest(&planted, frame as f32 / RATE).abs() < 0.008,
            "frame {frame}: {}",
            lowest(&planted, frame as f32 / RATE)
        );
    }
    let stride = at(&DWARF, &planted, foot, 1.0) - at(&DWARF, &planted, foot, 0.0);
    assert!(stride.distance(Vec3::Z * 0.45) < 0.002, "{stride}");
    let raised = acted(&DWARF, &walk, Settings { floor: 0.1, ..Settings::default() });
    assert!((lowest(&raised, 0.3) - 0.1).abs() < 0.008);
}

#[test]
fn a_jump_stays_a_jump_and_lying_down_neither_sinks_nor_hovers() {
    let jumping = acted(&DWARF, &jump, Settings::default());
    assert!(
        lowest(&jumping, 0.2).abs() < 0.005 && (lowest(&jumping, 0.6) - 0.225).abs() < 0.02,
        "{}",
        lowest(&jumping, 0.6)
    );
    let lie =
        |_: [f32; 2], _: f32| Moment { seat: Vec3::Y * -0.8, turns: vec![(Role::Hips, Quat::from_rotation_x(-1.57))] };
    assert!(lowest(&acted(&DWARF, &lie, FREE), 0.5) < -0.05);
    assert!(lowest(&acted(&DWARF, &lie, Settings::default()), 0.5).abs() < 0.01);

    let on_its_back = |bones: [f32; 2], time_s: f32| Moment { seat: Vec3::Y * -0.35, ..lie(bones, time_s) };
    let (slim, _) = retargeted(
        &Figure { girth: 0.05, ..PLAIN }.model(&[], 0.0),
        &DWARF.model(&[&on_its_back], 1.0),
        Settings::default(),
    );
    assert!(at(&PLAIN, &slim, Role::Hips, 0.5).y < 0.07, "{}", at(&PLAIN, &slim, Role::Hips, 0.5));
}

#[test]
fn hands_that_meet_or_touch_the_floor_do_so_on_other_proportions() {
    let arms = |turn: &dyn Fn(f32) -> Quat| Vec::from(SIDES.map(|side| (Role::Limb(side, ARM[0]), turn(side.sign()))));
    let clap =
        |_: [f32; 2], _: f32| Moment { seat: Vec3::ZERO, turns: arms(&|sign| Quat::from_rotation_y(-sign * 1.85)) };
    let gap = |model: &Model| {
        SIDES.map(|side| at(&DWARF, model, Role::Limb(side, Bone::Hand), 0.5).x * side.sign()).iter().sum::<f32>()
    };
    assert!(
        gap(&acted(&DWARF, &clap, FREE)) > 0.25
            && (gap(&acted(&DWARF, &clap, Settings::default())) - 0.097).abs() < 0.03
    );

    // Face down on straight arms, with the wrists 0.05 above the floor.
    let press = |_: [f32; 2], _: f32| {
        let turns = [arms(&|sign| Quat::from_rotation_y(-sign * 1.57)), vec![(Role::Hips, Quat::from_rotation_x(1.2))]]
            .concat();
        Moment { seat: Vec3::Y * -0.52, turns }
    };
    let ape = Figure { arm: 0.8, girth: 0.04, naming: 1, ..PLAIN };
    let wrist =
        |settings: Settings| at(&ape, &acted(&ape, &press, settings), Role::Limb(Side::Left, Bone::Hand), 0.5).y;
    assert!(wrist(FREE) < -0.1 && (0.02..0.07).contains(&wrist(Settings::default())), "{}", wrist(Settings::default()));
}

#[test]
fn a_twist_joint_takes_half_the_wrists_roll_and_the_root_takes_the_travel() {
    let figure = Figure { naming: 1, has_twist_joints: true, has_root: true, ..PLAIN };
    let model = acted(&figure, &walk, FREE);
    let placed = palette_at(&model, Some(7.0 / RATE)).model_from_node;
    let [forearm, twist, hand] =
        ["lowerarm_l", "lowerarm_l.001", "hand_l"].map(|it| orientation(&placed[model.find_node(it).unwrap().0]));
    assert!((forearm.angle_between(twist) - 0.249).abs() < 0.005 && (twist.angle_between(hand) - 0.249).abs() < 0.005);
    assert_near(place(&palette_at(&model, Some(1.0)).model_from_node, NodeId(0)), [0.0, 0.0, 0.8]);
}

#[test]
fn spacing_swings_the_limbs_outwards() {
    let figure = Figure { naming: 1, ..PLAIN };
    let spaced = acted(&figure, &jump, Settings { leg_spacing: 30.0, ..FREE });
    assert_near(at(&figure, &spaced, Role::Limb(Side::Right, Bone::Foot), 0.0).with_y(0.0), [-0.46, 0.0, 0.0]);
    let hand = |arm_spacing: f32| {
        at(&figure, &acted(&figure, &walk, Settings { arm_spacing, ..FREE }), Role::Limb(Side::Left, Bone::Hand), 0.0).x
    };
    assert!(hand(20.0) > hand(0.0) + 0.1);
}

#[test]
fn a_knee_that_bends_backwards_or_a_limb_that_is_missing_is_doubted() {
    let (model, source) = (DWARF.model(&[], 0.0), PLAIN.model(&[&walk], 1.0));
    let [own, theirs] = [&model, &source].map(Skeleton::new);
    let mut map = JointMap { model: find(&own), source: find(&theirs) };
    map.source.joints = map.source.joints.into_iter().map(|(role, joint)| (role.mirrored(), joint)).collect();
    map.model.joints.remove(&Role::Limb(Side::Right, Bone::LowerArm));
    let doubts = retarget_clips(&own, &theirs, &map, &FREE).unwrap().doubts;
    let said = Vec::from_iter(doubts.iter().map(|it| format!("{} {}", it.role.region(), it.text)));
    assert!(said[0].starts_with("left leg of the file bends backwards"), "{said:?}");
    assert!(said[said.len() - 1].starts_with("right arm was not found in the model"), "{said:?}");
}

#[test]
fn the_sample_takes_a_walk_and_keeps_its_own_clips_unchanged() {
    let fox = crate::import::from_bytes(include_bytes!("../../../assets/sample.glb")).unwrap();
    let (walking, doubts) = retargeted(&fox, &PLAIN.model(&[&walk], 1.0), Settings::default());
    assert!(
        doubts.is_empty() && (lowest(&walking, 0.3) - lowest(&fox, 0.0)).abs() < 0.01,
        "{doubts:?} {}",
        lowest(&walking, 0.3)
    );
    let (same, _) = retargeted(&fox, &fox, Settings::default());
    assert_eq!(palette_at(&same, Some(0.7)).matrices, palette_at(&fox, Some(0.7)).matrices);
}

#[test]
fn a_foot_that_is_held_up_throughout_stays_up_and_a_low_hop_keeps_its_height() {
    let (figure, foot) = (Figure { naming: 1, ..PLAIN }, Role::Limb(Side::Left, Bone::Foot));
    let raise =
        |bones: [f32; 2], _: f32| Moment { seat: Vec3::ZERO, turns: leg_to(Side::Left, bones, 0.0, 0.68).into() };
    assert!((at(&figure, &acted(&figure, &raise, Settings::default()), foot, 0.5).y - 0.22).abs() < 0.01);
    let hop = |bones: [f32; 2], time_s: f32| {
        let seat = Vec3::Y * ((0.07 - 4.9 * (time_s - 0.6).powi(2)).max(0.0) - 0.08);
        Moment { seat, ..jump(bones, 0.0) }
    };
    assert!((at(&figure, &acted(&figure, &hop, Settings::default()), foot, 0.6).y - 0.17).abs() < 0.012);
}

#[test]
fn a_mirrored_source_and_a_namesake_that_is_sunk_stand_on_the_floor() {
    let mut mirrored = Builder::from(Figure { girth: 0.05, ..PLAIN }.model(&[&walk], 1.0));
    let mirror = Transform { scale: Vec3::new(-1.0, 1.0, 1.0), ..Transform::IDENTITY };
    mirrored.nodes[0].parent = Some(mirrored.add_node("armature", None, mirror));
    let sunk =
        |bones: [f32; 2], time_s: f32| Moment { seat: walk(bones, time_s).seat - Vec3::Y, ..walk(bones, time_s) };
    for source in [mirrored.build().unwrap(), PLAIN.model(&[&sunk], 1.0)] {
        let (model, _) = retargeted(&Figure { girth: 0.05, ..PLAIN }.model(&[], 0.0), &source, Settings::default());
        assert!(lowest(&model, 0.3).abs() < 0.02 && at(&PLAIN, &model, Role::Head, 0.3).y > 1.2);
    }
}

#[test]
fn of_two_bodies_in_a_file_the_one_that_moves_is_taken_whole() {
    let figure = Figure { girth: 0.05, ..PLAIN };
    let (still, mut both) = (figure.model(&[], 0.0), Builder::from(figure.model(&[], 0.0)));
    let placed = both.attach(&still, &vec![None; still.nodes.len()]);
    both.clips = figure.model(&[&walk], 1.0).clips;
    both.clips[0].channels.iter_mut().filter_map(|it| it.node_mut()).for_each(|node| *node = placed[node.0].unwrap());
    let found = find(&Skeleton::new(&both.build().unwrap()));
    assert!(found.has_other_bodies);
    assert_eq!(
        found.joints,
        figure.roles().into_iter().map(|(role, joint)| (role, placed[joint.0].unwrap())).collect()
    );
}
