//! Expressions, springs, the licence and parts that a file hides.

use super::*;
use crate::document::{Document, Origin};
use crate::fixtures::fixture;
use crate::model::PartId;
use crate::session::FileAction;

fn avatar() -> Window {
    Window::on(Driver::after(FileAction::Open(vec![fixture("vrm/head-1.vrm")])))
}

/// The setup that the window's recipe comes to once it is saved and opened.
fn reopened(window: &mut Window) -> Document {
    let folder = tempfile::tempdir().unwrap();
    window.act(FileAction::SaveTo(folder.path().join("saved.toml")));
    Document::open(&[Origin::file(folder.path().join("saved.toml"))]).unwrap()
}

#[test]
fn an_expression_slider_shapes_the_face_and_is_saved() {
    let mut window = avatar();
    window.click("Licence");
    assert!(window.says("A, B"));
    window.click("Parts and morphs");
    window.click("Expression blink");
    assert!((window.stage().character.palette.morph_weights(window.stage().model(), PartId(0))[1] - 0.5).abs() < 0.03);
    assert_eq!(&reopened(&mut window).setup, window.setup());
    window.click("Let the clips drive blink again");
    assert!(window.setup().layers.is_empty());
}

#[test]
fn an_avatars_springs_swing_at_first_but_not_in_a_setup_that_does_not_say() {
    let mut window = avatar();
    assert!(window.joint("tip").y < 0.9 && !window.session().editor.has_unsaved_edits());
    assert!(reopened(&mut window).setup.springs.uses_file_springs);
    window.click("Setup");
    window.click("Springs");
    window.click("The file's own, on 1 joint");
    assert!(window.joint("tip").y == 1.0 && !reopened(&mut window).setup.springs.uses_file_springs);
}

#[test]
fn any_joint_can_be_given_a_spring_and_a_collider() {
    let mut window = avatar();
    window.select("head");
    window.click("Springs");
    for switch in ["Swing from here down", "Keep springs clear of it", "Show springs and colliders"] {
        window.click(switch);
    }
    let slider = window.0.get_all_by_label("Gravity").last().unwrap().rect();
    window.click_at(slider.center());
    let springs = window.setup().springs.clone();
    assert!(springs.chains[0].1.gravity > 0.5 && springs.colliders.len() == 1 && window.joint("left eye").y < 0.99);
    assert!(window.stage().scene().overlay.lines.len() > 100);
    assert_eq!(reopened(&mut window).setup.springs, springs);
}

#[test]
fn a_part_that_the_file_hides_can_be_shown() {
    let mut builder = crate::import::Builder::from(Document::sample().model().clone());
    let (node, name) = (builder.parts[0].node, builder.parts[0].name.clone());
    builder.nodes[node.0].is_hidden = true;
    let mut window = Window::on(Driver::of(builder.build().unwrap()));
    window.click("Parts and morphs");
    assert!(!window.stage().look.shown[0]);
    window.click(&format!("Show {name}"));
    assert!(window.stage().look.shown[0]);
    window.click(&format!("Hide {name}"));
    assert!(!window.session().editor.has_unsaved_edits());
}
