//! Folding panels, the palette, time fields, and small windows.

use egui::Role;
use egui_kittest::kittest::{By, NodeT};

use super::*;

#[test]
fn each_panel_folds_and_one_key_hides_them_all() {
    let mut window = Window::new();
    let shown =
        |window: &Window| ["Find a clip", "Timeline", "Inspector", "Stop (Home)"].map(|label| window.shows(label));
    window.key(Key::OpenBracket);
    window.key(Key::Backslash);
    assert_eq!(shown(&window), [false, false, true, true]);
    window.press(Modifiers::SHIFT, Key::Space);
    assert!(shown(&window) == [false; 4] && window.0.state().viewport.height() > 880.0);
    window.press(Modifiers::SHIFT, Key::Space);
    window.click_at(window.0.get_by_label_contains("Right panel").rect().center());
    window.press(Modifiers::COMMAND, Key::F);
    assert_eq!(shown(&window), [true, false, false, true]);
}

#[test]
fn the_palette_finds_an_action_or_a_clip() {
    let mut window = Window::new();
    for words in ["wirefr", "sit", "export"] {
        window.press(Modifiers::COMMAND, Key::K);
        window.write(words);
        window.key(Key::Enter);
    }
    assert!(window.stage().is_on(Toggle::Wireframe) && window.clip_name() == "sit" && window.shows("Compact"));
}

#[test]
fn every_time_field_follows_the_rulers_unit() {
    let mut window = Window::new();
    let value = |window: &Window, name| {
        window.0.get_by_role_and_label(Role::SpinButton, name).accesskit_node().numeric_value().unwrap()
    };
    window.click_at(window.on_timeline(0.25));
    window.key(Key::K);
    assert_eq!((value(&window, "Fade"), value(&window, "Time"), window.shows("120 fr")), (9.0, 30.0, true));
    window.choose("Ruler unit", "seconds");
    assert_eq!((value(&window, "Fade"), value(&window, "Time"), window.shows("120 fr")), (0.3, 1.0, false));
}

#[test]
fn no_two_controls_of_the_bars_share_a_name_or_overlap_at_any_width() {
    for width in [720.0, 800.0, 980.0, 1100.0, 1210.0, 1280.0] {
        let window = Window::sized(Driver::sample(), vec2(width, 450.0));
        let (toolbar, transport) = (window.rect("Shading"), window.rect("Stop (Home)"));
        let in_a_bar = |rect: Rect| {
            (transport.center().y - rect.center().y).abs() < 0.6
                || (toolbar.y_range().contains(rect.center().y) && rect.left() >= toolbar.left())
        };
        let is_control = |role| [Role::Button, Role::ComboBox, Role::SpinButton].contains(&role);
        let nodes =
            window.0.query_all(By::new()).filter(|it| is_control(it.accesskit_node().role()) && in_a_bar(it.rect()));
        let controls: Vec<_> = nodes.map(|it| (it.accesskit_node().label(), it.rect().shrink(0.5))).collect();
        assert!(controls.len() > 20);
        for (at, (name, rect)) in controls.iter().enumerate() {
            assert!(
                rect.right() < width
                    && controls[..at].iter().all(|other| other.0 != *name && !other.1.intersects(*rect)),
                "{name:?} at {width}"
            );
        }
    }
}
