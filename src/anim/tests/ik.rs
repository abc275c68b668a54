use proptest::prelude::*;

use super::*;
use crate::fixtures::{assert_all_near, assert_near, rotations, seeded};
use crate::model::{Palette, Transform};

/// Bones of length 1 up Y, each turned by `bend` about X, under a parent.
fn chain(bones: usize, bend: f32, parent: Transform) -> Model {
    let mut rig = Builder::default();
    let mut above = rig.add_node("parent", None, parent);
    for joint in 0..=bones {
        let (height, bend) = if joint == 0 { (0.0, 0.0) } else { (1.0, bend) };
        let rest = Transform { rotation: Quat::from_rotation_x(bend), ..shifted(0.0, height, 0.0) };
        above = rig.add_node("joint", Some(above), rest);
    }
    rig.build().unwrap()
}

fn solved(model: &Model, target: Vec3, goal: IkGoal, weight: f32) -> Palette {
    let tip = model.nodes().len() - 1;
    let ik = Ik { goal, weight, ..Ik::new(NodeId(tip), tip - 1, target) };
    Palette::new(model, &pose_of(model, &Setup { ik: vec![ik], ..Setup::default() }, 0.0))
}

fn joints(palette: &Palette) -> Vec<Vec3> {
    palette.model_from_nodes()[1..].iter().map(|joint| joint.translation.into()).collect()
}

fn reach(model: &Model, target: Vec3, pole: Option<Vec3>) -> Vec<Vec3> {
    joints(&solved(model, target, IkGoal::Reach { pole }, 1.0))
}

#[test]
fn two_bones_bend_towards_the_pole_or_else_keep_their_side() {
    let (target, off) = (Vec3::Y * 1.2, 0.8);
    for bend in [0.0, 0.4] {
        let found = reach(&chain(2, bend, Transform::IDENTITY), target, Some(Vec3::X * 5.0));
        assert_all_near(&found, &[Vec3::ZERO, Vec3::new(off, 0.6, 0.0), target]);
    }
    for (bend, side) in [(0.4, -off), (-0.4, off)] {
        assert_near(reach(&chain(2, bend, Transform::IDENTITY), target, None)[1], [0.0, 0.6, side]);
    }
}

#[test]
fn weight_takes_part_of_the_turn() {
    let found = solved(&chain(1, 0.0, Transform::IDENTITY), Vec3::X, IkGoal::Reach { pole: None }, 1.0 / 3.0);
    assert_near(joints(&found)[1], [0.5, 0.75f32.sqrt(), 0.0]);
}

#[test]
fn a_look_is_shared_along_the_chain_and_ends_on_the_target() {
    let found =
        solved(&chain(1, 0.0, Transform::IDENTITY), Vec3::new(5.0, 1.0, 0.0), IkGoal::LookAt { axis: None }, 1.0);
    let ahead = |node: usize| found.model_from_nodes()[node].transform_vector3(Vec3::Z);
    assert_near(ahead(1), Vec3::new(1.0, 0.0, 1.0).normalize());
    assert_near(ahead(2), Vec3::X);
}

#[test]
fn collapsed_parents_and_targets_on_a_joint_stay_finite() {
    for (bones, scale) in [1, 2, 5].into_iter().flat_map(|bones| [(bones, Vec3::ONE), (bones, Vec3::X)]) {
        let model = chain(bones, 0.0, Transform { scale, ..Transform::IDENTITY });
        for target in [Vec3::ZERO, Vec3::Y, -Vec3::Y, Vec3::Y * bones as f32] {
            for goal in [IkGoal::Reach { pole: Some(target) }, IkGoal::LookAt { axis: Some(Vec3::ZERO) }] {
                assert!(solved(&model, target, goal, 1.0).model_from_nodes().iter().all(|it| it.is_finite()));
            }
        }
    }
}

#[test]
fn joints_move_smoothly_as_the_target_sweeps_out_of_reach() {
    for (bones, bend) in [2, 3, 6].into_iter().flat_map(|bones| [(bones, 0.0), (bones, 0.02), (bones, 0.3)]) {
        let model = chain(bones, bend, Transform::IDENTITY);
        let at = |step: usize| reach(&model, Vec3::new(0.6, 0.8, 0.0) * bones as f32 * step as f32 / 1000.0, None);
        let path: Vec<Vec<Vec3>> = (200..1100).map(at).collect();
        for (step, pair) in path.windows(2).enumerate() {
            // Near full reach, a joint's distance from the line goes as the root of the slack.
            let most = pair[0].iter().zip(&pair[1]).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
            assert!(most < 0.03 * bones as f32, "{bones} bones bent by {bend} leap {most} at step {step}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn chains_keep_their_bones_and_reach_or_straighten_under_any_parent(
        bones in 2..7usize, bend in prop_oneof![Just(0.0), -0.8f32..0.8], rotation in rotations(), aim in rotations(),
        share in 0.05f32..1.4, size in prop::sample::select(&[0.01f32, 1.0, 30.0][..]), mirrored: bool, pole: bool,
    ) {
        let scale = Vec3::new(if mirrored { -size } else { size }, size, size);
        let model = chain(bones, bend, Transform { translation: Vec3::X * size, rotation, scale });
        let along = |share: f32| (Vec3::X + aim * Vec3::Y * share * bones as f32) * size;
        let found = reach(&model, along(share), pole.then_some(Vec3::Z * size));
        prop_assert!(found.windows(2).all(|bone| (bone[0].distance(bone[1]) / size - 1.0).abs() < 1e-4));
        prop_assert!(found[bones].distance(along(share.min(1.0))) < 1e-3 * size);

        let looking = solved(&model, along(share + 2.0), IkGoal::LookAt { axis: Some(Vec3::X) }, 1.0);
        let sight = along(share + 2.0) - joints(&looking)[bones];
        assert_near(looking.model_from_nodes()[bones + 1].transform_vector3(Vec3::X).normalize(), sight.normalize());
    }
}
