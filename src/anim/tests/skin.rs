use std::f32::consts::FRAC_PI_2;

use glam::Affine3A;

use super::*;
use crate::fixtures::{assert_all_near, assert_near, palette_at, skin_at_rest, weighted_mesh};
use crate::model::{MorphDelta, Palette, Skin, Skinning, Transform};

const ELBOW: NodeId = NodeId(1);

/// An elbow at Y = 1, and vertices that follow it by half, fully, by three quarters, and not at all.
fn arm() -> Model {
    let mut rig = Builder::default();
    let shoulder = rig.add_node("shoulder", None, Transform::IDENTITY);
    rig.add_node("elbow", Some(shoulder), shifted(0.0, 1.0, 0.0));
    let point = Vec3::new(1.0, 1.0, 0.0);
    let mut mesh = weighted_mesh(&[
        (point, &[(0, 0.5), (1, 0.5)]),
        (point, &[(1, 1.0)]),
        (point, &[(0, 0.25), (1, 0.75)]),
        (point, &[]),
    ]);
    mesh.normals = vec![Vec3::new(1.0, 1.0, 0.0); 4];
    mesh.morphs.push(MorphTarget::new("bulge", vec![MorphDelta::new(1, Vec3::X * 2.0, Vec3::ZERO)]));
    let skin = skin_at_rest(&rig, &[shoulder, ELBOW]);
    rig.add_part(mesh, shoulder, Some(skin));
    rig.build().unwrap()
}

fn deformed(rotation: Quat, scale: Vec3, skinning: Skinning, limit: usize) -> Deformed {
    let model = arm();
    let mut pose = Pose::rest(&model);
    pose.set_local(ELBOW, Transform { translation: Vec3::Y, rotation, scale });
    let mut palette = Palette { skinning, max_influences: limit.try_into().ok(), ..Palette::default() };
    palette.update(&model, &pose);
    deform(&model, &palette, PartId(0))
}

#[test]
fn linear_skinning_sums_the_heaviest_joints_up_to_the_limit() {
    let twisted = |limit| deformed(Quat::from_rotation_y(FRAC_PI_2), Vec3::ONE, Skinning::Linear, limit).positions;
    let wanted = [[0.5, 1.0, -0.5], [0.0, 1.0, -1.0], [0.25, 1.0, -0.75], [1.0, 1.0, 0.0]].map(Vec3::from);
    assert_all_near(&twisted(0), &wanted);
    assert_near(twisted(1)[2], wanted[1]);
}

#[test]
fn dual_quaternions_keep_volume_and_blend_scale_apart() {
    for (scale, radius) in [(Vec3::ONE, 1.0), (Vec3::splat(3.0), 2.0), (Vec3::new(2.0, 5.0, 7.0), 1.5)] {
        let found = deformed(Quat::from_rotation_y(FRAC_PI_2), scale, Skinning::DualQuaternion, 0).positions;
        assert_near(found[0], Vec3::Y + Vec3::new(1.0, 0.0, -1.0).normalize() * radius);
        assert_near(found[1], [0.0, 1.0, -scale.x]);
    }
}

#[test]
fn normals_survive_non_uniform_negative_and_zero_scale() {
    let cases = [
        ([2.0, 1.0, 1.0], [1.0, 2.0, 0.0]),
        ([-1.0, 1.0, 1.0], [-1.0, 1.0, 0.0]),
        ([1.0, 0.0, 1.0], [0.0, 1.0, 0.0]),
        ([1e-12; 3], [1.0, 1.0, 0.0]),
        ([0.0; 3], [0.0; 3]),
    ];
    for skinning in [Skinning::Linear, Skinning::DualQuaternion] {
        for (scale, normal) in cases {
            let found = deformed(Quat::IDENTITY, scale.into(), skinning, 0).normals[1];
            assert_near(found, Vec3::from(normal).normalize_or_zero());
        }
    }
}

#[test]
fn morphs_apply_before_the_skin() {
    let model = arm();
    let mut pose = Pose::rest(&model);
    pose.set_morph_weight(&model, SMILE, 0.5);
    pose.set_bind_relative(
        &model,
        ELBOW,
        Transform { rotation: Quat::from_rotation_z(FRAC_PI_2), ..Transform::IDENTITY },
    );
    assert_near(deform(&model, &Palette::new(&model, &pose), PartId(0)).positions[1], [0.0, 3.0, 0.0]);
}

#[test]
fn the_bind_pose_comes_from_the_inverse_binds_and_is_the_origin_of_bind_space() {
    let mut rig = Builder::from(arm());
    let bound =
        Transform { translation: Vec3::Y * 2.0, rotation: Quat::from_rotation_z(FRAC_PI_2), scale: Vec3::splat(2.0) };
    rig.skins[0] = Skin::new([(NodeId(0), Affine3A::IDENTITY), (ELBOW, bound.to_affine().inverse())]);
    let model = rig.build().unwrap();
    let mut pose = Pose::bind(&model);
    assert_all_near(&deform(&model, &Palette::new(&model, &pose), PartId(0)).positions, &model.meshes()[0].positions);
    assert!(pose.bind_relative(&model, ELBOW).to_affine().abs_diff_eq(Affine3A::IDENTITY, 1e-5));
    assert_near(deform(&model, &palette_at(&model, None), PartId(0)).positions[1], [-0.5, 0.5, 0.0]);

    pose.set_bind_relative(&model, ELBOW, shifted(1.0, 0.0, 0.0));
    assert_near(pose.local(ELBOW).translation, [0.0, 3.0, 0.0]);
    assert_near(pose.bind_relative(&model, ELBOW).translation, Vec3::X);
    assert_near(Pose::rest(&model).bind_relative(&model, ELBOW).scale, [0.5; 3]);
}
