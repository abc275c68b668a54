//! The keyboard while the user drives, and the card that says what it does.

use egui::{Event, Id, Key, Rect, Ui};

use super::status_line;
use crate::document::DriveKeys;
use crate::model::escape_controls;
use crate::session::{DriveAction, HeldKeys};
use crate::ui::{Cx, widgets};

const KEYS: [Key; 6] = [Key::W, Key::S, Key::D, Key::A, Key::Space, Key::E];

/// Takes the keys before any shortcut or widget does. They go by their place, whatever the keyboard's layout.
pub fn take_keys(ui: &Ui, cx: &mut Cx<'_>) {
    let id = Id::unique("driving keys");
    let Some(before) = cx.stage.transport().driving else { return ui.data_mut(|data| data.remove::<[bool; 6]>(id)) };
    let (mut down, is_typing): ([bool; 6], bool) =
        (ui.data(|data| data.get_temp(id)).unwrap_or_default(), ui.ctx().text_edit_focused());
    let mut tapped = [false; 6];
    let (is_fast, has_focus) = ui.input_mut(|input| {
        input.events.retain(|event| {
            let Event::Key { key, physical_key, pressed, modifiers, .. } = event else { return true };
            let Some(at) = KEYS.iter().position(|it| *it == physical_key.unwrap_or(*key)) else { return true };
            let is_ours = !is_typing && !modifiers.command;
            down[at] = *pressed && is_ours;
            tapped[at] |= down[at];
            !is_ours
        });
        (input.modifiers.shift, input.focused)
    });
    down = down.map(|it| it && has_focus);
    ui.data_mut(|data| data.insert_temp(id, down));
    // A tap that is over within one frame still counts for that frame.
    let [w, s, d, a, jump, action] = std::array::from_fn(|at| down[at] || tapped[at]);
    let held =
        HeldKeys { forward: i8::from(w) - i8::from(s), sideways: i8::from(d) - i8::from(a), is_fast, jump, action };
    if held != before {
        cx.act(DriveAction::Hold(held));
    }
}

pub fn keys_label(keys: DriveKeys) -> &'static str {
    match keys {
        DriveKeys::Forward => "W and S",
        DriveKeys::Sideways => "A and D",
        DriveKeys::Jump => "Space",
        DriveKeys::Action => "E",
    }
}

pub fn card_ui(ui: &Ui, viewport: Rect, cx: &mut Cx<'_>) {
    if cx.stage.transport().driving.is_none() {
        return;
    }
    let driven = cx
        .playback()
        .parameters
        .values()
        .filter_map(|it| Some((keys_label(it.drive?), escape_controls(&it.parameter.name))));
    let rows: Vec<(&str, String)> = driven.take(8).chain([("Shift", "faster".to_owned())]).collect();
    status_line::corner_card(ui, viewport, "driving", |ui| {
        ui.set_max_width(180.0);
        widgets::section(ui, "Recording");
        widgets::facts(ui, "driving", &rows);
        if ui.button("Stop driving (Esc)").clicked() {
            cx.act(DriveAction::Stop);
        }
    });
}
