//! Hidden meshes, keys of visibility and levels of detail.

use super::*;
use crate::model::PartId;

fn hidden(model: &Model) -> Vec<&str> {
    model.hidden_parts().into_iter().map(|part| model.parts[part.0].name.as_str()).collect()
}

#[test]
fn a_hidden_group_hides_its_meshes_but_a_hidden_bone_does_not() {
    let mut scene = Scene::new();
    let (group, bone) = (scene.node("group", TOP, "Visibility=0"), scene.node("bone", TOP, "Visibility=0"));
    let attribute = scene.add("NodeAttribute", "NodeAttribute::", "LimbNode", "");
    scene.connect(attribute, bone);
    let holder = scene.node("holder", TOP, "Visibility=0");
    let own = scene.node("own", holder, "Visibility Inheritance=0");
    let meshes = [scene.node("collider", group, ""), scene.node("sword", bone, ""), holder, own];
    scene.triangle(&meshes);
    assert_eq!((hidden(&scene.model()), codes(&scene.model())), (vec!["collider", "holder"], vec!["hidden-part"]));
}

#[test]
fn a_file_that_hides_everything_is_shown_and_says_so() {
    let mut scene = Scene::new();
    let body = scene.node("body", TOP, "Visibility=0");
    scene.triangle(&[body]);
    assert_eq!((hidden(&scene.model()).len(), codes(&scene.model())), (0, vec!["hidden-part"]));
}

#[test]
fn only_the_first_level_of_detail_shows() {
    let mut scene = Scene::new();
    let (group, attribute) =
        (scene.node("group", TOP, ""), scene.add("NodeAttribute", "NodeAttribute::", "LodGroup", ""));
    scene.connect(attribute, group);
    let names = [("fine", group), ("coarse", group), ("hat_LOD1", TOP), ("hat_LOD0", TOP), ("lone_LOD2", TOP)];
    let meshes = names.map(|(name, parent)| scene.node(name, parent, ""));
    scene.triangle(&meshes);
    assert_eq!(hidden(&scene.model()), ["coarse", "hat_LOD1"]);
}

#[test]
fn keys_switch_a_mesh_and_those_that_never_hide_it_are_left_out() {
    let mut scene = Scene::new();
    let [flash, gun] = ["flash", "gun"].map(|name| scene.node(name, TOP, "Visibility=1"));
    scene.triangle(&[flash, gun]);
    scene.key(flash, "Visibility", &[('X', STEP, &[(0.0, 0.0), (1.0, 1.0), (1.5, 0.0), (2.0, 0.0)])]);
    scene.key(gun, "Visibility", &[('X', STEP, &[(0.0, 1.0), (2.0, 1.0)])]);
    let model = scene.model();
    let shows = [0.5, 1.0, 1.4, 1.6].map(|time_s| palette_at(&model, Some(time_s)).is_visible(&model, PartId(0)));
    assert_eq!((shows, model.clips[0].channels.len()), ([false, true, true, false], 1));
}
