//! File > Export.

use super::*;
use crate::document::{Export, Keyed};
use crate::export::{Only, Options};
use crate::session::{Purpose, Task};

#[test]
fn the_export_dialog_asks_for_a_file_with_what_was_chosen() {
    let mut window = Window::new();
    let clip = window.stage().character.transport.main_clip().map(|clip| clip.key(window.stage().document().keys()));
    window.press(Modifiers::COMMAND, Key::E);
    for label in ["Clips only", &format!("Only {}", window.clip_name()), "Compact", "Export…"] {
        window.click(label);
    }
    let chosen = Export { options: Options { only: Some(Only::Clips), compact: true }, clip, bake: false };
    let asked = &window.0.state().file_actions[..];
    assert!(matches!(asked, [FileAction::Choose(Purpose::Write(Task::Export(export)))] if *export == chosen));
}
