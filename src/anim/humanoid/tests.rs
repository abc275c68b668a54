use glam::{Affine3A, Quat, Vec3};

use super::figure::{Figure, PLAIN, RATE, walk};
use super::planting::{Marks, foot_contacts};
use super::*;
use crate::fixtures::Dice;
use crate::import::Builder;
use crate::model::{ClipId, NodeId};

#[test]
fn random_bodies_map_by_themselves() {
    let mut dice = Dice(1);
    for case in 0..1000 {
        let figure = Figure::random(&mut dice);
        let model = if case % 2 == 0 { figure.model(&[], 0.0) } else { figure.model(&[&walk], 0.5) };
        let found = find(&Skeleton::new(&model));
        assert_eq!(found.joints, figure.roles(), "case {case}: {figure:?}");
        assert_eq!(found.has_swapped_names, figure.has_swapped_names && figure.naming < 7, "{figure:?}");
    }
}

#[test]
fn a_files_own_map_outranks_names() {
    let (mut builder, roles) = (Builder::from(PLAIN.model(&[], 0.0)), PLAIN.roles());
    let mut wanted = roles.clone();
    wanted.insert(Role::Chest, NodeId(1));
    wanted
        .iter()
        .for_each(|(role, joint)| builder.nodes[joint.0].human_bone = Some(role.name().replace('-', "").into()));
    assert_eq!(find(&Skeleton::new(&builder.build().unwrap())).joints, wanted);
}

#[test]
fn a_body_on_all_fours_is_no_humanoid() {
    let figure = Figure { girth: 0.04, ..PLAIN };
    let mut builder = Builder::from(figure.model(&[], 0.0));
    builder.nodes[1].rest.rotation = Quat::from_rotation_x(1.7);
    builder.skins[0] = crate::fixtures::skin_at_rest(&builder, &builder.skins[0].joints);
    assert_eq!(find(&Skeleton::new(&builder.build().unwrap())).joints.len(), 0);
}

#[test]
fn heels_are_planted_for_their_stance_whether_the_walk_travels_or_stays_in_place() {
    let in_place = |bones: [f32; 2], time_s: f32| figure::Moment { seat: Vec3::Y * -0.056, ..walk(bones, time_s) };
    let model = PLAIN.model(&[&walk, &in_place], 1.0);
    let (skeleton, joints, mut sampler) = (Skeleton::new(&model), PLAIN.roles(), Sampler::new(&model));
    let (body, times) =
        (Body::new(&skeleton, &joints, None).unwrap(), Vec::from_iter((0..=30).map(|it| it as f32 / RATE)));
    for (clip, ground_speed) in [(0, 0.0), (1, -0.8)] {
        let marks = Vec::from_iter(
            times.iter().map(|&it| Marks::of(&body, sampler.sample(ClipId(clip), it), Affine3A::IDENTITY)),
        );
        let contacts = foot_contacts(&times, &marks, None, 0.8);
        assert!((contacts.ground_velocity.z - ground_speed).abs() < 0.01, "{}", contacts.ground_velocity);
        let planted = Vec::from_iter(
            (0..30).filter(|&it| contacts.touches[0][it].stillness() * contacts.touches[0][it].lowness() > 0.5),
        );
        assert_eq!(planted, Vec::from_iter(0..18));
    }
}

#[test]
fn twins_are_found_by_name_or_by_place() {
    for naming in [0, 1, 6, 8] {
        let figure = Figure { naming, has_fingers: true, has_twist_joints: true, ..PLAIN };
        let (model, roles) = (figure.model(&[], 0.0), figure.roles());
        let placed = Skeleton::new(&model).placed;
        let twins = Mirror::of(&model, &roles, &placed).twins(&model, &placed);
        roles.iter().for_each(|(role, joint)| assert_eq!(twins[joint.0], roles[&role.mirrored()], "{role:?}"));
    }
}

#[test]
fn twins_are_not_misled_by_numbers_in_names_or_by_joints_at_one_place() {
    let mut builder = Builder::default();
    let mut add = |name: &str, parent: Option<NodeId>, x: f32| {
        builder.add_node(name, parent, crate::fixtures::shifted(x, 0.0, 0.0))
    };
    let (left, right) = (add("arm_L_2", None, 1.0), add("arm_R_1", None, -1.0));
    add("arm_L_1", Some(left), 1.0);
    add("arm_R_2", Some(right), -1.0);
    add("foot.ik.L_023", None, 0.5);
    add("foot.ik.R_021", None, -0.2);
    add("head", None, 0.01);
    add("jaw", None, 0.01);
    let model = builder.build().unwrap();
    let twins = Mirror { point: Vec3::ZERO, normal: Vec3::X }.twins(&model, &Skeleton::new(&model).placed);
    assert_eq!(twins, [1, 0, 3, 2, 5, 4, 6, 7].map(NodeId));
}
