use glam::Affine3A;

use super::*;
use crate::anim::humanoid::figure::{Figure, Moment, PLAIN, jump, walk};
use crate::anim::humanoid::{Bone, Role, SIDES};
use crate::fixtures::{Dice, assert_all_near, vertices_at};

const DRESSED: Figure = Figure { girth: 0.08, axes: 7, ..PLAIN };
const LEG: f32 = 0.8;

fn left_foot(figure: &Figure) -> NodeId {
    figure.roles()[&Role::Limb(SIDES[0], Bone::Foot)]
}

#[test]
fn a_mirrored_body_is_its_twins_image_whatever_its_axes() {
    for seed in 0..40 {
        let figure = Figure { whole: Affine3A::IDENTITY, ..Figure::random(&mut Dice(seed)) };
        let sidling = |bones, time_s| Moment { seat: Vec3::new(0.3 * time_s, -0.05, time_s), ..walk(bones, time_s) };
        let (model, roles) = (figure.model(&[&sidling], 1.0), figure.roles());
        let mirrored = apply(ClipEdit::Mirror, &model).unwrap().clip;
        let [given, found] = [&model.clips[0], &mirrored].map(|clip| places(&model, clip, 0.3));
        for (role, joint) in &roles {
            let image = given[roles[&role.mirrored()].0] * Vec3::new(-1.0, 1.0, 1.0);
            assert!(found[joint.0].distance(image) < 1e-3, "seed {seed}, {role:?}: {} for {image}", found[joint.0]);
        }
    }
}

#[test]
fn a_skeleton_that_rests_in_mid_step_mirrors_by_its_t_pose() {
    let figure = Figure { axes: 3, ..PLAIN };
    let given = figure.model(&[&walk], 1.0);
    let (mut builder, mut sampler) = (Builder::from(given.clone()), Sampler::new(&given));
    sampler.sample_clip(&given.clips[0], 0.0);
    builder.nodes.iter_mut().zip(&sampler.pose.locals).for_each(|(node, local)| node.rest = *local);
    let (model, roles) = (builder.build().unwrap(), figure.roles());
    let [given, found] =
        [&model.clips[0], &apply(ClipEdit::Mirror, &model).unwrap().clip].map(|clip| places(&model, clip, 0.3));
    for (role, joint) in &roles {
        assert!(
            found[joint.0].distance(given[roles[&role.mirrored()].0] * Vec3::new(-1.0, 1.0, 1.0)) < 0.04,
            "{role:?}"
        );
    }
}

#[test]
fn a_body_that_was_bound_beside_where_it_stands_is_mirrored_where_it_stands() {
    let mut builder = Builder::from(DRESSED.model(&[&walk], 1.0));
    builder.meshes[0].positions.iter_mut().for_each(|it| it.x += 0.2);
    builder.skins[0].joint_from_mesh.iter_mut().for_each(|it| *it *= Affine3A::from_translation(Vec3::X * -0.2));
    let model = builder.build().unwrap();
    assert!((Subject::new(&model).mapped().0.placed[0].translation.x - 0.2).abs() < 1e-4);
    let [given, found] =
        [&model.clips[0], &apply(ClipEdit::Mirror, &model).unwrap().clip].map(|it| places(&model, it, 0.3));
    assert_near(found[0], (given[0] * Vec3::new(-1.0, 1.0, 1.0)).to_array());
}

#[test]
fn root_motion_adds_a_root_on_the_ground_and_moves_no_vertex() {
    let mut builder = Builder::from(DRESSED.model(&[&walk], 1.0));
    // Under a holder that is turned, scaled and off the ground.
    let holder = crate::model::Transform {
        translation: Vec3::Y * 0.5,
        rotation: Quat::from_rotation_x(1.0),
        scale: Vec3::splat(0.01),
    };
    let into_holder = crate::model::Transform::from_affine(holder.to_affine().inverse());
    let reframe = crate::model::Reframe::new(into_holder, Default::default(), builder.nodes[0].rest);
    builder.clips[0]
        .channels
        .iter_mut()
        .filter(|it| it.node() == Some(NodeId(0)))
        .for_each(|it| *it = reframe.channel(it, NodeId(0)));
    builder.nodes[0].rest = reframe.transform(builder.nodes[0].rest);
    builder.nodes[0].parent = Some(builder.add_node("Armature", None, holder));
    let given = builder.build().unwrap();

    let (mut model, root) = with_ground_root(&Subject::new(&given), None).unwrap().unwrap();
    assert_eq!((&*model.nodes[root.0].name, model.skins[0].joints.last()), ("root", Some(&root)));
    assert!(with_ground_root(&Subject::new(&model), None).unwrap().is_none());
    model.clips[0] = apply(ClipEdit::RootMotion, &model).unwrap().clip;
    assert_near(places(&model, &model.clips[0], 0.5)[root.0], [0.0, 0.0, 0.5 * LEG]);
    assert_all_near(&vertices_at(&model, 0, Some(0.5)), &vertices_at(&given, 0, Some(0.5)));
    assert!(apply(ClipEdit::RootMotion, &model).unwrap_err().is_needless());
}

#[test]
fn a_walk_that_starts_anywhere_is_recentred() {
    let straight = DRESSED.model(&[&walk], 1.0);
    let astray = |bones, time_s| {
        let (Moment { seat, mut turns }, turn) = (walk(bones, time_s), Quat::from_rotation_y(2.0));
        turns.push((Role::Hips, turn));
        Moment { seat: turn * seat + Vec3::new(3.0, 0.0, -1.0), turns }
    };
    let model = DRESSED.model(&[&astray], 1.0);
    let clip = apply(ClipEdit::Recentre, &model).unwrap().clip;
    assert_all_near(&places(&model, &clip, 0.7), &places(&straight, &straight.clips[0], 0.7));
}

#[test]
fn a_loop_of_a_walk_keeps_its_stride() {
    let model = DRESSED.model(&[&|bones, time_s| walk(bones, time_s + 0.2)], 2.6);
    let clip = apply(ClipEdit::Loop, &model).unwrap().clip;
    let moved: Vec<Vec3> = places(&model, &clip, 0.0).iter().map(|&it| it + Vec3::Z * LEG).collect();
    assert_all_near(&places(&model, &clip, clip.duration_s), &moved);
}

#[test]
fn a_root_that_stays_behind_does_not_keep_a_walk_from_looping() {
    let given = DRESSED.model(&[&walk], 2.6);
    let (model, _) = with_ground_root(&Subject::new(&given), None).unwrap().unwrap();
    assert!((apply(ClipEdit::Loop, &model).unwrap().clip.duration_s - 1.0).abs() < 1e-3);
}

#[test]
fn root_motion_leaves_a_joint_between_the_root_and_the_hips_where_it_was() {
    let given = DRESSED.model(&[&walk], 1.0);
    let (rooted, root) = with_ground_root(&Subject::new(&given), None).unwrap().unwrap();
    let mut builder = Builder::from(rooted);
    let seat = builder.add_node("seat", Some(root), shifted(0.0, 0.3, 0.0));
    builder.nodes[root.0 + 1].parent = Some(seat);
    builder.skins[0].joints.push(seat);
    builder.skins[0].joint_from_mesh.push(Affine3A::from_translation(Vec3::Y * -0.3));
    let model = builder.build().unwrap();
    let [before, after] =
        [&model.clips[0], &apply(ClipEdit::RootMotion, &model).unwrap().clip].map(|it| places(&model, it, 0.5));
    let joints =
        |places: &[Vec3]| Vec::from_iter(model.skins[0].joints.iter().filter(|it| **it != root).map(|it| places[it.0]));
    assert_near(after[root.0], [0.0, 0.0, 0.5 * LEG]);
    assert_all_near(&joints(&after), &joints(&before));
}

#[test]
fn planting_stops_a_foot_that_the_root_drags_along() {
    let hasty =
        |bones, time_s| Moment { seat: walk(bones, time_s).seat * Vec3::new(1.0, 1.0, 1.3), ..walk(bones, time_s) };
    let (model, foot) = (DRESSED.model(&[&hasty], 2.0), left_foot(&DRESSED).0);
    let slide = |clip: &Clip| places(&model, clip, 1.1)[foot].distance(places(&model, clip, 1.5)[foot]);
    let planted = apply(ClipEdit::PlantFeet, &model).unwrap().clip;
    assert!((slide(&model.clips[0]) - 0.3 * 0.4 * LEG).abs() < 1e-3);
    assert!(slide(&planted) < 0.005, "{}", slide(&planted));
    assert_near(places(&model, &planted, 2.0)[foot] - places(&model, &planted, 0.0)[foot], [0.0, 0.0, 2.6 * LEG]);
}

#[test]
fn footsteps_are_marked_where_feet_land_on_the_move_and_in_place() {
    let in_place = |bones, time_s| Moment { seat: walk(bones, time_s).seat.with_z(0.0), ..walk(bones, time_s) };
    for model in [DRESSED.model(&[&walk], 2.0), DRESSED.model(&[&in_place], 2.0)] {
        let steps = apply(ClipEdit::MarkFootsteps, &model).unwrap().footsteps;
        let wanted = [("left foot", 0.0), ("right foot", 0.5), ("left foot", 1.0), ("right foot", 1.5)];
        let is_near =
            |(found, wanted): (&(String, f64), (&str, f64))| found.0 == wanted.0 && (found.1 - wanted.1).abs() < 0.05;
        assert!(steps.len() == 4 && steps.iter().zip(wanted).all(is_near), "{steps:?}");
    }
    let landings = apply(ClipEdit::MarkFootsteps, &DRESSED.model(&[&jump], 1.2)).unwrap().footsteps;
    assert!(landings.len() == 2 && landings.iter().all(|it| (it.1 - 0.8).abs() < 0.04), "{landings:?}");
}
