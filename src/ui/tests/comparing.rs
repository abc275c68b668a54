//! The list of changes, and accepting findings.

use super::*;
use crate::check::tests::{leg, weigh};
use crate::scene::ShadingMode;
use crate::session::tests::folder::Folder;

#[test]
fn the_list_of_changes_leads_to_each_and_switches_how_the_two_are_shown() {
    let folder = Folder::new();
    folder.export(&["body"], &["idle", "walk"]);
    folder.export_as("old", &["body"], &["walk"], 2.0);
    let mut window = Window::on(Driver::after(FileAction::Open(vec![folder.path("hero.gltf")])));
    window.press(Modifiers::COMMAND, Key::D);
    let purpose = window.session().choosing.clone().unwrap();
    window.act(FileAction::Chosen(purpose, vec![folder.path("old.gltf")]));
    assert!(window.says("The old version is old.gltf") && window.shows("3 changes"));

    window.click("motion");
    assert_eq!((window.clip_name(), window.stage().transport().position_s()), ("walk", 2.0));
    window.click("Overlaid");
    assert!(window.stage().scene().actors[1].hides_model);
    window.click("Heat map");
    assert_eq!(window.stage().shading_mode(), ShadingMode::Material);
    window.click("Stop comparing");
    assert!(!window.shows("Changes") && window.stage().scene().actors.len() == 1);
}

#[test]
fn an_accepted_finding_needs_a_reason_stops_counting_and_can_be_taken_back() {
    let mut rig = leg(1.0);
    weigh(&mut rig, 2, &[(0, 0.7), (2, 0.3)]);
    let mut window = Window::on(Driver::of(rig.build().unwrap()));
    ["1 warning", "stray-weight", "It is intended…", "Accept"].into_iter().for_each(|label| window.click(label));
    assert!(window.shows("1 warning"));
    window.click("Reason");
    window.write("A puppet's string");
    window.key(Key::Enter);
    assert!(!window.shows("1 warning") && !window.says("Fix all") && window.session().editor.has_unsaved_edits());
    window.click("Accepted (1)");
    window.0.run_steps(20);
    assert!(window.shows("A puppet's string"));
    window.click("Take back");
    assert!(window.shows("1 warning") && !window.session().editor.has_unsaved_edits());
}
