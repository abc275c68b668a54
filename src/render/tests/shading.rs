//! The shading modes, the wireframe and ghosts, against colours worked by hand.

use std::num::NonZeroUsize;

use glam::{Affine3A, Quat, Vec2, Vec3};
use image::RgbImage;

use super::pictures::{Shot, assert_pixel, at, draw_actors, draw_with, front_view, rigid, scaled, square, unlit};
use crate::fixtures::{palette_at, shifted};
use crate::import::Builder;
use crate::model::{Influence, Mesh, Model, MorphDelta, MorphTarget, NodeId, Palette, Pose, Skin, Skinning, Transform};
use crate::scene::ShadingMode::{self, Checker, Influences, Joints, LimitError, Normals, Stretch, Weights};
use crate::scene::{Actor, BACKGROUND, BoneShapes, Extras, Ghost, Shading};

const GREY: [u8; 3] = [190; 3];
const FULL_WEIGHT: [u8; 3] = [244, 244, 40];
const MIDDLE: [f32; 2] = [0.2, -0.1];
const METHODS: [Skinning; 2] = [Skinning::Linear, Skinning::DualQuaternion];
const SIX: [f32; 6] = [0.25, 0.25, 0.125, 0.125, 0.125, 0.125];

/// A square whose corners all have these weights to nodes 0, 1 and so on. Its skin is the model's second, and lists
/// the joints backwards. Its one morph doubles its width.
fn skinned(half: f32, weights: &[f32]) -> Model {
    let mut builder = Builder::default();
    let joints: Vec<NodeId> = (0..9).map(|_| builder.add_node("joint", None, Transform::IDENTITY)).collect();
    let mut mesh = square(half);
    for _ in 0..4 {
        mesh.influences.push(weights.iter().zip(0..).map(|(&weight, node)| Influence { joint: 8 - node, weight }));
    }
    let wider = mesh.positions.iter().zip(0..).map(|(it, vertex)| MorphDelta::new(vertex, *it * Vec3::X, Vec3::ZERO));
    mesh.morphs = vec![MorphTarget::new("wide", wider.collect())];
    let holder = builder.add_node("holder", None, Transform::IDENTITY);
    let mut speck = Mesh::new("speck", vec![Vec3::ZERO], vec![0; 3]);
    speck.influences.push([Influence { joint: 0, weight: 1.0 }]);
    let bound = |&joint: &NodeId| (joint, Affine3A::IDENTITY);
    builder.add_part(speck, holder, Some(Skin::new(joints[..2].iter().map(bound))));
    builder.add_part(mesh, holder, Some(Skin::new(joints.iter().rev().map(bound))));
    builder.build().unwrap()
}

fn posed(model: &Model, skinning: Skinning, change: impl FnOnce(&mut Pose)) -> Palette {
    let (mut pose, mut palette) = (Pose::rest(model), Palette { skinning, ..Palette::default() });
    change(&mut pose);
    palette.update(model, &pose);
    palette
}

fn view(model: &Model, mode: ShadingMode, selected: Option<usize>) -> Shot {
    let mut shot = front_view(model);
    (shot.look.shading.mode, shot.look.selected) = (mode, selected.map(NodeId));
    shot
}

fn at_rest(model: &Model, mode: ShadingMode, selected: Option<usize>) -> RgbImage {
    draw_with(model, &palette_at(model, None), &view(model, mode, selected))
}

/// Away from the selected joint's marker.
const CORNER: [f32; 2] = [0.6, -0.4];

#[test]
fn weights_are_those_of_the_selected_joint_in_any_group_and_follow_the_limit() {
    let model = skinned(0.8, &SIX);
    // 0.125 is halfway between the first two stops.
    for (joint, color) in [(Some(0), [126, 20, 164]), (Some(5), [83, 20, 147]), (Some(6), GREY), (None, GREY)] {
        assert_pixel(&at_rest(&model, Weights, joint), CORNER, color);
    }
    let limited = Palette { max_influences: NonZeroUsize::new(2), ..palette_at(&model, None) };
    assert_pixel(&draw_with(&model, &limited, &view(&model, Weights, Some(0))), CORNER, [204, 70, 120]);
    assert_pixel(&draw_with(&model, &limited, &view(&model, Weights, Some(5))), CORNER, GREY);
    assert_pixel(&at_rest(&skinned(0.8, &[0.999, 0.001]), Weights, Some(1)), CORNER, [40, 20, 130]);
}

#[test]
fn a_rigid_part_belongs_wholly_to_the_joint_that_carries_it() {
    let mut builder = Builder::default();
    let joints = ["hand", "foot"].map(|name| builder.add_node(name, None, Transform::IDENTITY));
    let holder = builder.add_node("sword", Some(joints[0]), Transform::IDENTITY);
    builder.add_part(square(0.8), holder, None);
    builder.skins.push(Skin::new(joints.map(|joint| (joint, Affine3A::IDENTITY))));
    let model = builder.build().unwrap();
    let [hand, foot] = ["hand", "foot"].map(|name| model.find_node(name).map(|node| node.0));
    assert_pixel(&at_rest(&model, Weights, hand), CORNER, FULL_WEIGHT);
    assert_pixel(&at_rest(&model, Weights, foot), CORNER, GREY);
    assert_pixel(&at_rest(&model, Influences, None), CORNER, [36, 66, 160]);
}

#[test]
fn joint_colours_mix_by_weight() {
    // Joint 0 is (1, 0.2, 0.2). Joint 1 has a hue of 137.5°, which is (0, 1, 0.292), lightened to (0.56, 1, 0.688).
    assert_pixel(&at_rest(&skinned(0.8, &[1.0]), Joints, None), MIDDLE, [255, 51, 51]);
    assert_pixel(&at_rest(&skinned(0.8, &[0.5, 0.5]), Joints, None), MIDDLE, [199, 153, 113]);
}

#[test]
fn influences_are_counted_across_groups() {
    for (count, color) in
        [(0, [16; 3]), (2, [54, 124, 210]), (4, [214, 234, 248]), (5, [252, 220, 80]), (9, [160, 30, 20])]
    {
        assert_pixel(&at_rest(&skinned(0.8, &vec![1.0 / count as f32; count]), Influences, None), MIDDLE, color);
    }
}

#[test]
fn stretch_is_the_largest_change_of_length_in_any_units() {
    let turned = Transform { rotation: Quat::from_rotation_z(0.7), ..Transform::IDENTITY };
    let cases = [
        (turned, 0.0, [226; 3]),
        (Transform { scale: Vec3::new(1.25, 0.9, 1.0), ..turned }, 0.0, [250, 180, 90]),
        (scaled(1.1, 0.8, 3.0), 0.0, [120, 176, 230]),
        (turned, 0.25, [250, 180, 90]),
    ];
    for (unit, skinning) in [(1.0, METHODS[0]), (1e-4, METHODS[1]), (1e4, METHODS[0])] {
        let model = skinned(0.8 * unit, &[1.0]);
        let mut shot = view(&model, Stretch, None);
        shot.view.camera.distance *= unit;
        for (local, morph, color) in cases {
            let palette = posed(&model, skinning, |pose| (pose.locals[0], pose.scalars[0]) = (local, morph));
            assert_pixel(&draw_with(&model, &palette, &shot), MIDDLE, color);
        }
    }
}

#[test]
fn the_limit_error_is_a_share_of_the_models_size() {
    for (unit, skinning) in [(1.0, METHODS[0]), (1e3, METHODS[1])] {
        for (weights, color) in [(&[0.3, 0.2, 0.2, 0.2, 0.1][..], [248, 150, 64]), (&[0.25; 4], GREY)] {
            let model = skinned(0.8 * unit, weights);
            // The lightest joint moves by 3% of the diagonal, and a tenth of that is lost with it.
            let far = shifted(0.03 * 1.6 * 2f32.sqrt() * unit, 0.0, 0.0);
            let palette = posed(&model, skinning, |pose| pose.locals[weights.len() - 1] = far);
            let mut shot = view(&model, LimitError, None);
            shot.view.camera.distance *= unit;
            assert_pixel(&draw_with(&model, &palette, &shot), MIDDLE, color);
        }
    }
}

#[test]
fn normals_are_in_model_space_whether_given_or_mirrored() {
    for (given, mirror) in [(true, 1.0), (false, 1.0), (true, -1.0), (false, -1.0)] {
        let mesh = Mesh { normals: if given { vec![Vec3::Z; 4] } else { Vec::new() }, ..square(0.8) };
        let place = Transform { rotation: Quat::from_rotation_y(30f32.to_radians()), ..scaled(mirror, 1.0, 1.0) };
        let model = rigid([(mesh, unlit(1.0, 1.0, 1.0, 1.0), place)]).build().unwrap();
        let mut shot = view(&model, Normals, None);
        shot.view.camera.orbit(Vec2::new(0.02, 0.05));
        // (0.5, 0, 0.866)
        assert_pixel(&draw_with(&model, &palette_at(&model, None), &shot), MIDDLE, [191, 128, 238]);
    }
}

#[test]
fn the_checker_alternates_and_is_tinted_by_uv() {
    let picture = at_rest(&skinned(1.0, &[1.0]), Checker, None);
    // The pixels' middles are at UVs of (0.535, 0.535) and (0.595, 0.535).
    assert_pixel(&picture, [0.07, -0.07], [184, 184, 204]);
    assert_pixel(&picture, [0.19, -0.07], [97, 92, 102]);
}

#[test]
fn the_wireframe_follows_the_pose_and_hides_behind_surfaces_unless_they_are_see_through() {
    let white = || unlit(1.0, 1.0, 1.0, 1.0);
    let parts = [(square(0.8), white(), Transform::IDENTITY), (square(0.2), white(), shifted(0.5, -0.5, -0.02))];
    let model = rigid(parts).build().unwrap();
    let (diagonal, behind) = ([-0.31, -0.31], [0.49, -0.51]);
    let draw = |mode, wireframe, see_through| {
        let mut shot = front_view(&model);
        shot.look.shading = Shading { mode, wireframe, see_through };
        draw_with(&model, &palette_at(&model, None), &shot)
    };
    for (mode, color) in [(ShadingMode::Material, [255; 3]), (Weights, GREY)] {
        let picture = draw(mode, true, false);
        assert!(at(&picture, diagonal)[0] < 100, "{:?}", at(&picture, diagonal));
        [MIDDLE, behind].into_iter().for_each(|point| assert_pixel(&picture, point, color));
    }
    // 0.3 of the surface over the background, and then of another over that.
    let clear = draw(ShadingMode::Material, false, true);
    assert_pixel(&clear, MIDDLE, [117, 120, 126]);
    assert_pixel(&clear, behind, [158, 160, 164]);
    assert_pixel(&draw(Weights, false, true), MIDDLE, [98, 100, 106]);
    assert!(at(&draw(ShadingMode::Material, true, true), behind)[0] < 120);
}

#[test]
fn ghosts_have_their_own_poses_and_morphs_and_show_one_layer() {
    let model = skinned(0.2, &[1.0]);
    for (skinning, mode, real) in [(METHODS[0], Weights, GREY), (METHODS[1], Stretch, [226; 3])] {
        let ghost = |place: Transform, morph: f32, color: [u8; 4]| Ghost {
            palette: posed(&model, skinning, |pose| (pose.locals[0], pose.scalars[0]) = (place, morph)),
            color,
        };
        let ghosts = vec![
            ghost(shifted(0.0, 0.6, -0.05), 0.0, [0, 255, 0, 255]),
            ghost(shifted(0.0, 0.6, 0.0), 1.0, [255, 0, 0, 102]),
            ghost(shifted(0.0, -0.3, -0.05), 0.0, [0, 0, 255, 102]),
            ghost(Transform::IDENTITY, 0.0, [0, 255, 0, 255]),
        ];
        let (palette, shapes, shot) =
            (posed(&model, skinning, |_| {}), BoneShapes::new(&model), view(&model, mode, None));
        let extras = Extras { ghosts, ..Extras::default() };
        let picture =
            draw_actors(&shot.view, vec![Actor { extras, ..Actor::new(&model, &shapes, &palette, &shot.look) }]);
        // 0.4 of the ghost over the background.
        assert_pixel(&picture, [0.0, 0.6], [137, 37, 42]);
        assert_pixel(&picture, [0.35, 0.6], [137, 37, 42]);
        assert_pixel(&picture, [0.0, -0.4], [35, 37, 144]);
        assert_pixel(&picture, [0.35, -0.4], BACKGROUND);
        assert_pixel(&picture, [0.0, -0.15], real);
    }
}
