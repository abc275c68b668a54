//! File > Save a picture.

use super::*;
use crate::scene::PictureKind;
use crate::session::{Purpose, Task};

#[test]
fn the_dialog_asks_where_to_save_what_was_chosen_and_remembers_it() {
    let mut window = Window::new();
    window.press(Modifiers::COMMAND, Key::P);
    window.click_at(window.0.get_by_role_and_label(egui::Role::Button, "Frames").rect().center());
    for label in ["Transparent", "Go round in", "Hold the pose"] {
        window.click(label);
    }
    assert!(window.shows("120 frames in 4.00 s. Each is a numbered PNG file."));
    window.click("Save…");
    let [FileAction::Choose(purpose @ Purpose::Write(task @ Task::Picture(picture)))] =
        &window.0.state().file_actions[..]
    else {
        panic!("{:?}", window.0.state().file_actions);
    };
    assert_eq!((picture.request.kind, picture.transparent), (PictureKind::Frames, true));
    assert_eq!(task.file_name(window.stage()), format!("sample-{}-####.png", window.clip_name()));
    assert_eq!(purpose.action(vec!["spin".into()]), FileAction::Write(task.clone(), "spin-####.png".into()));

    window.press(Modifiers::COMMAND, Key::P);
    window.click("MP4");
    assert!(window.shows("120 frames in 4.00 s. It needs ffmpeg."));
    assert!(matches!(window.0.state().panels.dialogs.open, Some(Dialog::Picture(picture)) if !picture.transparent));
}
