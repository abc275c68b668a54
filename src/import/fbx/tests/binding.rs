//! Clips from files of their own.

use super::*;
use crate::anim::bind_clips;
use crate::fixtures::{assert_near, vertices_at};
use crate::import::Builder;
use crate::model::Skin;

/// An arm whose joints ignore their parents' scale, and the id of its upper half.
fn arm(upper_scale: &str, meshes: bool) -> (Scene, usize) {
    let mut scene = Scene::new();
    let upper = scene.node("upper", TOP, &format!("Lcl Translation=0,1,0; Lcl Scaling={upper_scale}"));
    let lower = scene.node("lower", upper, "InheritType=2; Lcl Translation=1,0,0; Lcl Rotation=0,0,90");
    scene.node("hand", lower, "InheritType=2; Lcl Translation=1,0,0");
    [upper, lower].into_iter().filter(|_| meshes).for_each(|node| scene.triangle(&[node]));
    (scene, upper)
}

/// A clip that scales the upper arm by 3 along these axes.
fn growth(axes: &str) -> Model {
    let (mut scene, upper) = arm("1,1,1", false);
    let keys: &[(f64, f64)] = &[(0.0, 1.0), (1.0, 3.0)];
    scene.key(upper, "Lcl Scaling", &axes.chars().map(|axis| (axis, LINEAR, keys)).collect::<Vec<_>>());
    scene.model()
}

/// The model with only the source's clip, and what did not bind.
fn play(model: Model, source: &Model) -> (Model, Vec<String>) {
    let bound = bind_clips(&model, source).remove(0);
    (Builder { clips: vec![bound.clip], ..Builder::from(model) }.build().unwrap(), bound.unbound)
}

#[test]
fn clips_bind_whichever_file_has_helpers() {
    let cases = [("1,1,1", 0, "XYZ", 3.0), ("2,2,2", 0, "XYZ", 3.0), ("2,1,1", 1, "XYZ", 3.0), ("1,2,1", 1, "X", 1.0)];
    for (rest, helpers, axes, thickness) in cases {
        let (model, unbound) = play(arm(rest, true).0.model(), &growth(axes));
        assert_eq!((unbound.len(), model.nodes().len()), (0, 3 + helpers));
        assert_near(position(&model, "hand", Some(1.0)), [3.0, 2.0, 0.0]);
        assert_near(vertices_at(&model, 0, Some(1.0))[0], [3.0, 1.0, 0.0]);
        assert_near(vertices_at(&model, 0, Some(1.0))[2], [0.0, 1.0, thickness]);
        assert_near(vertices_at(&model, 1, Some(1.0))[1], [2.0, 1.0, 0.0]);
    }
}

#[test]
fn a_stretch_that_the_model_has_no_helper_for_still_places_the_joints() {
    let (model, unbound) = play(arm("1,1,1", true).0.model(), &growth("X"));
    assert_near(position(&model, "hand", Some(1.0)), [3.0, 2.0, 0.0]);
    assert_near(vertices_at(&model, 1, Some(1.0))[1], [2.0, 1.0, 0.0]);
    assert_eq!(unbound, ["upper (stretch)"]);
}

#[test]
fn hips_without_weights_follow_their_keys_whatever_pose_the_clip_was_saved_in() {
    let biped = |unit_cm: f64, hips: &str| {
        let mut scene = Scene { settings: format!("UnitScaleFactor={unit_cm}"), ..Scene::new() };
        let hips = scene.node("hips", TOP, hips);
        scene.node("spine", hips, &format!("Lcl Translation=0,{},0", 50.0 / unit_cm));
        (scene, hips)
    };
    let mut character = Builder::from(biped(100.0, "Lcl Translation=0,1,0").0.model());
    character.skins.push(Skin::new([(crate::model::NodeId(1), glam::Affine3A::IDENTITY)]));
    let (mut crouch, hips) = biped(1.0, "Lcl Translation=0,80,0; Lcl Rotation=10,0,0");
    crouch.key(hips, "Lcl Translation", &[('Y', LINEAR, &[(0.0, 80.0), (1.0, 60.0)])]);
    let (model, _) = play(character.build().unwrap(), &crouch.model());
    assert_near(position(&model, "spine", Some(1.0)), [0.0, 1.1, 0.0]);
}

#[test]
fn a_model_given_the_helpers_stretches_as_the_clip_does_in_its_own_file() {
    let (mut scene, upper) = arm("1,1,1", true);
    let prop = scene.node("prop", upper, "Lcl Translation=1,0,0");
    scene.triangle(&[prop]);
    let (model, source) = (scene.model(), growth("X"));
    let matches = crate::anim::match_nodes(&model, &source);
    let mut builder = Builder::from(model);
    builder.add_stretch_helpers(&source, &matches);
    let (added, unbound) = play(builder.build().unwrap(), &source);
    scene.key(upper, "Lcl Scaling", &[('X', LINEAR, &[(0.0, 1.0), (1.0, 3.0)])]);
    assert_eq!(unbound, [""; 0]);
    assert_near(vertices_at(&added, 0, Some(1.0))[0], [3.0, 1.0, 0.0]);
    for part in 0..3 {
        crate::fixtures::assert_all_near(
            &vertices_at(&added, part, Some(0.6)),
            &vertices_at(&scene.model(), part, Some(0.6)),
        );
    }
}
