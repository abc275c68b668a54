//! Choosing a shading, and the toolbar around it.

use super::*;
use crate::scene::{Shading, ShadingMode};

#[test]
fn the_list_and_the_keys_choose_a_shading_that_the_next_file_keeps() {
    let mut window = Window::new();
    let heading = |window: &Window| viewport::labels::legend(window.stage()).map(|legend| legend.heading);
    assert_eq!(heading(&window), None);
    window.choose("Shading", "Weights");
    assert_eq!(heading(&window).unwrap(), "Select a joint to see its weights");
    window.choose("Shading", "Stretch");
    window.click("Shading");
    window.click_at(window.0.get_by_label_contains("Wireframe").rect().center());
    window.key(Key::Z);
    window.key(Key::S);
    let wanted = Shading { mode: ShadingMode::LimitError, wireframe: true, see_through: true };
    assert_eq!(window.stage().scene().actors[0].shading, wanted);

    window.act(FileAction::OpenSampleSetup(SampleSetup::Mix));
    assert_eq!(window.stage().look.shading, wanted);

    (0..6).for_each(|_| window.press(Modifiers::SHIFT, Key::S));
    assert_eq!(window.stage().look.shading.mode, ShadingMode::Checker);
}

#[test]
fn the_toolbar_is_one_row_and_its_menus_work() {
    let mut window = Window::new();
    assert!((window.rect("Shading").center().y - window.rect("Views").center().y).abs() < 2.0);
    window.click("More overlays");
    window.click_at(window.0.get_by_label_contains("Joint axes").rect().center());
    assert!(window.stage().is_on(Toggle::Axes));
    window.click("Views");
    assert!(egui::Popup::is_any_open(&window.0.ctx));
    window.key(Key::Escape);
    assert!(!egui::Popup::is_any_open(&window.0.ctx));
}
