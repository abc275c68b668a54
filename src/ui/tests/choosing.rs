//! Choosing what a file leaves to the user.

use super::*;
use crate::fixtures::fixture;

impl Window {
    fn on_fixture(name: &str) -> Self {
        Self::on(Driver::after(FileAction::Open(vec![fixture(name)])))
    }
}

#[test]
fn a_clip_is_found_by_its_meaning_and_keeps_playing_under_another_head() {
    let mut window = Window::on_fixture("wld/pair_chr.s3d");
    window.click("P01  stand");
    window.choose("Head", "01");
    assert!(window.stage().model().parts.iter().any(|part| part.name.contains("HE01")));
    assert_eq!(window.clip_name(), "P01");

    window.press(Modifiers::COMMAND, Key::F);
    window.write("walk");
    assert!(window.shows("L01  walk") && !window.shows("P01  stand"));
}

#[test]
fn a_character_is_searched_for_and_borrows_clips_from_its_own_archive_or_an_added_one() {
    let mut window = Window::on_fixture("wld/pair_chr.s3d");
    window.click("Find a character");
    window.write("hu");
    assert!(!window.shows("ORC"));
    window.key(Key::Enter);
    assert_eq!(
        (window.stage().document().title().as_str(), window.stage().model().clips.len()),
        ("pair_chr.s3d: HUM", 0)
    );

    window.act(FileAction::Add(vec![fixture("wld/donor_chr.s3d")]));
    assert_eq!(window.clip_name(), "L02");

    window.choose("Clips from", "ORC");
    assert_eq!(window.clip_name(), "L01");
}

#[test]
fn a_typed_tick_rate_retimes_the_clip_and_keeps_a_marker_on_its_frame() {
    let mut window = Window::on_fixture("x/arm.x");
    window.click_at(window.on_timeline(0.5));
    window.key(Key::K);
    window.click("Tick rate");
    window.write("40");
    window.key(Key::Enter);
    assert_eq!(window.stage().character.transport.duration_s(), 0.5);
    assert!((window.setup().markers[0].time_s - 0.25).abs() < 1e-3);
}

#[test]
fn a_drag_that_leaves_the_tick_rate_as_it_was_does_not_bring_it_back_after_an_undo() {
    let mut window = Window::on_fixture("x/arm.x");
    window.click("Tick rate");
    window.write("40");
    window.key(Key::Enter);
    // Right raises the rate by as much as down lowers it.
    let field = window.rect("Tick rate").center().round();
    window.drag(field, field + vec2(32.0, 32.0));
    window.act(Action::Undo);
    assert!(!window.session().editor.has_unsaved_edits());
}
