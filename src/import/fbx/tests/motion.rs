//! Node transforms and curves.

use std::f32::consts::TAU;

use glam::Vec3;

use super::*;
use crate::fixtures::{assert_all_near, assert_near, vertices_at};
use crate::model::{Channel, Interpolation};

#[test]
fn units_and_axes_become_metres_with_y_up() {
    let z_up = "UpAxis=2; UpAxisSign=1; FrontAxis=1; FrontAxisSign=-1; CoordAxis=0; CoordAxisSign=1";
    let left_handed = "UpAxis=1; UpAxisSign=1; FrontAxis=2; FrontAxisSign=-1; CoordAxis=0; CoordAxisSign=1";
    for (axes, wanted) in [(z_up, [2.0, 3.0, -2.0]), (left_handed, [2.0, 2.0, -3.0])] {
        let mut scene = Scene { settings: format!("UnitScaleFactor=2.54; {axes}"), ..Scene::new() };
        let top = scene.node("top", TOP, "Lcl Translation=1,2,3");
        scene.triangle(&[top]);
        assert_near(vertices_at(&scene.model(), 0, None)[0] / 0.0254, wanted);
    }
}

#[test]
fn rotation_orders_and_pre_and_post_rotations_apply() {
    let cases = [
        ("Lcl Rotation=90,90,0", [0.0, 0.0, -1.0]),
        ("Lcl Rotation=90,90,0; RotationOrder=5", [0.0, 1.0, 0.0]),
        ("Lcl Rotation=0,0,90; PreRotation=90,0,0", [0.0, 0.0, 1.0]),
        ("Lcl Rotation=90,0,0; PostRotation=0,0,90", [0.0, 0.0, -1.0]),
    ];
    for (list, wanted) in cases {
        let mut scene = Scene::new();
        let joint = scene.node("joint", TOP, &format!("RotationActive=1; {list}"));
        scene.node("tip", joint, "Lcl Translation=1,0,0");
        assert_near(position(&scene.model(), "tip", None), wanted);
    }
}

#[test]
fn two_turns_about_a_pivot_are_two_turns() {
    let mut scene = Scene::new();
    let wheel = scene.node("wheel", TOP, "RotationPivot=-1,0,0");
    scene.node("rim", wheel, "Lcl Translation=1,0,0");
    scene.key(wheel, "Lcl Rotation", &[('Z', LINEAR, &[(0.0, 0.0), (1.0, 720.0)])]);
    let model = scene.model();
    for time_s in (0..=37).map(|step| step as f32 / 37.0) {
        let (sin, cos) = (2.0 * TAU * time_s).sin_cos();
        assert!(position(&model, "rim", Some(time_s)).distance(Vec3::new(2.0 * cos - 1.0, 2.0 * sin, 0.0)) < 1e-3);
    }
    assert!(matches!(model.clips()[0].channels[..], [Channel::Translation(..), Channel::Rotation(..)]));
}

#[test]
fn an_angle_that_wraps_between_baked_frames_takes_the_short_way() {
    let mut scene = Scene::new();
    let joint = scene.node("joint", TOP, "");
    scene.node("tip", joint, "Lcl Translation=1,0,0");
    scene.key(joint, "Lcl Rotation", &[('Z', LINEAR, &[(0.0, 170.0), (0.04, -170.0)])]);
    assert_near(position(&scene.model(), "tip", Some(0.02)), Vec3::NEG_X);
}

#[test]
fn steps_jump_at_their_keys_and_curves_bend_between_them() {
    let keys: &[(f64, f64)] = &[(0.0, 0.0), (1.0, 1.0), (2.0, 3.0)];
    let mut scene = Scene::new();
    let [stepped, mixed] = ["stepped", "mixed"].map(|name| scene.node(name, TOP, ""));
    scene.key(stepped, "Lcl Translation", &[('X', STEP, keys)]);
    scene.key(mixed, "Lcl Translation", &[('X', STEP, keys), ('Y', EASED, keys), ('Z', STEP_TO_NEXT, keys)]);
    let model = scene.model();
    let [Channel::Translation(_, steps), Channel::Translation(_, blend)] = &model.clips()[0].channels[..] else {
        panic!("{:?}", model.clips())
    };
    assert_eq!((steps.interpolation(), steps.times()), (Interpolation::Step, &[0.0, 1.0, 2.0][..]));
    assert_eq!([0.999, 1.0].map(|time_s| steps.sample(time_s).x), [0.0, 1.0]);
    assert!(blend.times().is_sorted_by(|a, b| a < b));
    // With flat tangents, a quarter of the way along is 3/16 - 2/64 of the way up.
    assert_near(blend.sample(0.25), [0.0, 0.15625, 1.0]);
    assert_near(blend.sample(0.9999), [0.0, 1.0, 1.0]);
    assert_near(blend.sample(1.0001), [1.0, 1.0, 3.0]);
    assert_near(blend.sample(2.0), [3.0, 3.0, 3.0]);
}

#[test]
fn a_property_without_keys_gets_a_channel_only_if_the_take_changes_it() {
    let mut scene = Scene::new();
    let node = scene.node("node", TOP, "Lcl Translation=1,0,0");
    ["Lcl Translation", "Lcl Rotation", "Lcl Scaling"].into_iter().for_each(|property| scene.key(node, property, &[]));
    let model = scene.model();
    assert_eq!((model.clips()[0].channels.len(), position(&model, "node", Some(0.0))), (1, Vec3::ZERO));
}

#[test]
fn a_geometric_transform_moves_one_instance_and_no_child() {
    let mut scene = Scene::new();
    let moved = scene.node("moved", TOP, "GeometricTranslation=0,5,0; GeometricScaling=2,2,2");
    let child = scene.node("child", moved, "Lcl Translation=1,0,0");
    scene.triangle(&[moved, child]);
    let model = scene.model();
    let part = |name: &str| model.parts().iter().position(|part| part.name == name).unwrap();
    assert_near(vertices_at(&model, part("moved"), None)[0], [2.0, 5.0, 0.0]);
    assert_near(vertices_at(&model, part("child"), None)[0], [2.0, 0.0, 0.0]);
    let nodes: Vec<(&str, bool)> = model.nodes().iter().map(|node| (&*node.name, node.helper)).collect();
    assert_eq!(nodes, [("moved", false), ("moved (geometry)", true), ("child", false)]);
    assert_eq!(model.meshes().len(), 1);
}

#[test]
fn each_way_of_inheriting_scale_holds_at_rest_and_when_keyed() {
    // Along the child's own axes, along the parent's, and not at all. The child's X is the parent's Y.
    for (mode, x, y) in [(0, 2.0, 3.0), (1, 3.0, 2.0), (2, 1.0, 1.0)] {
        for time_s in [None, Some(1.0)] {
            let mut scene = Scene::new();
            let parent = scene.node("parent", TOP, if time_s.is_none() { "Lcl Scaling=2,3,1" } else { "" });
            let child = format!("InheritType={mode}; Lcl Translation=1,0,0; Lcl Rotation=0,0,90");
            let child = scene.node("child", parent, &child);
            let grow = |size: f64| [(0.0, 1.0), (1.0, size)];
            scene.key(parent, "Lcl Scaling", &[('X', LINEAR, &grow(2.0)), ('Y', LINEAR, &grow(3.0))]);
            scene.triangle(&[parent]);
            scene.triangle(&[child]);
            let model = scene.model();
            assert_all_near(&vertices_at(&model, 0, time_s), &[Vec3::X * 2.0, Vec3::Y * 3.0, Vec3::Z]);
            let wanted = [Vec3::Y * x, Vec3::NEG_X * y, Vec3::Z].map(|corner| corner + Vec3::X * 2.0);
            assert_all_near(&vertices_at(&model, 1, time_s), &wanted);
        }
    }
}

#[test]
fn a_child_that_ignores_its_parents_scale_does_not_swell_as_the_parent_vanishes() {
    let mut scene = Scene::new();
    let parent = scene.node("parent", TOP, "");
    let child = scene.node("child", parent, "InheritType=2");
    scene.triangle(&[child]);
    let blink: &[(f64, f64)] = &[(0.0, 1.0), (0.04, 0.0), (0.08, 1.0)];
    scene.key(parent, "Lcl Scaling", &['X', 'Y', 'Z'].map(|axis| (axis, LINEAR, blink)));
    let model = scene.model();
    for (time_s, size) in [(0.0, 1.0), (0.02, 0.5), (0.04, 1.0), (0.06, 0.5), (0.08, 1.0)] {
        assert_near(vertices_at(&model, 0, Some(time_s))[0], Vec3::X * size);
    }
}
