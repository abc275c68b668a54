//! Pickers, weights and selections in lists.

use egui::Role;

use super::*;

#[test]
fn typing_in_an_open_list_searches_it_and_fires_no_shortcut() {
    let mut window = Window::new();
    window.click("Mix");
    window.click("Cue idle");
    window.click("Source clip");
    for (key, text) in [(Key::R, "r"), (Key::U, "u"), (Key::N, "n")] {
        window.key(key);
        window.write(text);
    }
    window.key(Key::Enter);
    assert!(window.shows("Cue run") && window.stage().transport().speed == 1.0 && !window.stage().is_on(Toggle::Names));

    // It opens at the current value, so one step down is the next clip.
    window.click("Source clip");
    [Key::ArrowDown, Key::Enter].into_iter().for_each(|key| window.key(key));
    assert!(window.shows("Cue wave") && !egui::Popup::is_any_open(&window.0.ctx));
}

#[test]
fn a_blends_clips_gather_at_the_top_with_numbers_and_enter_adds_to_it() {
    let mut window = Window::new();
    window.click("Blend");
    window.click("Weight of jump");
    window.click("Find a clip");
    window.write("sit-d");
    window.key(Key::Enter);
    let top = |name: &str| window.rect(&format!("Weight of {name}")).top();
    assert!(["idle", "jump", "sit-down", "walk"].map(top).is_sorted());
    let number = window.0.get_by_role_and_label(Role::SpinButton, "Weight of jump as a number");
    assert_eq!(egui_kittest::kittest::NodeT::accesskit_node(&number).numeric_value(), Some(0.5));
    let in_inspector = |name| window.0.get_all_by_label(name).any(|node| node.rect().left() > 900.0);
    assert!(["idle", "jump", "sit-down"].into_iter().all(in_inspector));
}

#[test]
fn a_crossfade_shows_both_weights() {
    let mut window = Window::new();
    window.click("run");
    window.tick(0.075);
    assert!(window.shows("75%") && window.shows("25%"));
}

#[test]
fn clips_are_selected_by_click_range_or_search_and_one_can_be_a_ghost() {
    let mut window = Window::new();
    let shown = |window: &Window| {
        Vec::from_iter(
            window.stage().overlays.clip_grid.lineup.iter().flat_map(|it| &it.members).map(|it| it.name.clone()),
        )
    };
    window.click_with(Modifiers::COMMAND, "run");
    assert_eq!(shown(&window), ["idle", "run"]);
    window.click_with(Modifiers::SHIFT, "jump");
    assert_eq!(shown(&window), ["run", "wave", "jump"]);
    window.key(Key::Escape);
    window.click("Find a clip");
    window.write("sit");
    window.click("Side by side");
    assert_eq!(shown(&window), ["sit-down", "sit"]);

    window.click("sit");
    window.0.hover_at(window.rect("sit-down").center());
    window.settle();
    window.click("Ghost of sit-down");
    assert!(shown(&window).is_empty() && window.stage().extras().ghosts.len() == 1 && window.clip_name() == "sit");
}
