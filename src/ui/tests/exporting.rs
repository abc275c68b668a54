//! File > Export.

use super::*;
use crate::document::{Export, Keyed};
use crate::edit::ClipEdit;
use crate::export::{Only, Options};
use crate::import::Builder;
use crate::model::{Clip, ClipId};
use crate::session::{Purpose, StageAction, Task, Travel};

#[test]
fn the_export_dialog_asks_for_a_file_with_what_was_chosen() {
    let mut window = Window::new();
    let clip = window.stage().character.transport.main_clip().map(|clip| clip.key(window.stage().document().keys()));
    window.press(Modifiers::COMMAND, Key::E);
    for label in ["Clips only", "Only what plays", "Compact", "In place: remove each clip's travel", "Export…"] {
        window.click(label);
    }
    let (options, edits) = (Options { only: Some(Only::Clips), compact: true }, vec![ClipEdit::InPlace]);
    let chosen =
        Export { options, clips: Some(Vec::from_iter(clip)), edits, drops_hidden_parts: true, ..Export::default() };
    assert_eq!(asked(&window), chosen);
}

fn asked(window: &Window) -> Export {
    let [FileAction::Choose(Purpose::Write(Task::Export(export)))] = &window.0.state().file_actions[..] else {
        panic!()
    };
    export.clone()
}

#[test]
fn the_export_dialog_starts_as_the_viewport_is_and_without_empty_takes() {
    let mut builder = Builder::from(Window::new().stage().model().clone());
    builder.clips.truncate(2);
    builder.clips.insert(0, Clip::new("Take 001", Vec::new()));
    builder.kept.dropped.insert("2 cameras".into());
    let mut window = Window::on(Driver::of(builder.build().unwrap()));
    window.act(StageAction::Travel(Travel::InPlace));
    window.press(Modifiers::COMMAND, Key::E);
    assert!(window.says("2 of 3 clips") && window.says("2 cameras"));
    window.click("Export idle");
    window.click("Export…");
    let export = asked(&window);
    assert_eq!(
        (export.clips, export.edits),
        (Some(vec![ClipId(2).key(window.stage().document().keys())]), vec![ClipEdit::InPlace])
    );
}
