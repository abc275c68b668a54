//! Retargeting an added file.

use super::*;
use crate::anim::retarget::tests::dancer;
use crate::anim::retarget::{Role, find_joints};

#[test]
fn a_clip_for_another_skeleton_is_offered_retargeting_and_its_map_can_be_changed() {
    let mut window = Window::new();
    let added = dancer(glam::Affine3A::IDENTITY);
    let source_chest = find_joints(&added)[&Role::Chest];
    window.driver().add_model("dance.bvh", added);
    window.settle();
    window.click("idle");
    window.click("Retarget it");
    let map = |window: &Window| window.stage().document().built.files[1].fit.retargeting.clone().unwrap().map;
    assert_eq!((window.clip_name(), map(&window).source[&Role::Chest]), ("dance", source_chest));
    assert!(!window.shows("Retarget it") && window.stage().model().findings.is_empty());

    window.click("idle");
    window.click("Show its skeleton");
    window.driver().stage.tick(0.4);
    assert!(window.stage().scene().overlay.lines.len() > 15);
    window.click("Joint map");
    window.choose("The model's chest", "spine");
    assert_eq!(Some(map(&window).model[&Role::Chest]), window.stage().model().find_node("spine"));
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(Some(map(&window).model[&Role::Chest]), window.stage().model().find_node("chest"));
}
