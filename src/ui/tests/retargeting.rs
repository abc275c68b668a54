//! Retargeting an added file.

use super::*;
use crate::anim::retarget::tests::dancer;
use crate::anim::retarget::{Role, find_joints};

#[test]
fn a_clip_for_another_skeleton_is_offered_retargeting_and_its_map_can_be_changed() {
    let mut window = Window::new();
    let added = Document::of(dancer(glam::Affine3A::IDENTITY)).files;
    let source_chest = find_joints(&added[0].model)[&Role::Chest];
    window.0.state_mut().viewer.add_files(added).unwrap();
    window.settle();
    window.click("idle");
    window.click("Retarget it");
    let map = |window: &Window| window.viewer().document.reports[1].retargeting.clone().unwrap().map;
    assert_eq!((window.clip_name(), map(&window)[1][&Role::Chest]), ("dance", source_chest));
    assert!(!window.shows("Retarget it") && window.viewer().findings().is_empty());

    window.click("idle");
    window.click("Show its skeleton");
    window.0.state_mut().viewer.tick(0.4);
    assert!(window.viewer().scene().overlay.lines.len() > 15);
    window.click("Joint map");
    window.choose("The model's chest", "spine");
    assert_eq!(Some(map(&window)[0][&Role::Chest]), window.viewer().model().find_node("spine"));
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(Some(map(&window)[0][&Role::Chest]), window.viewer().model().find_node("chest"));
}
