//! The editor for a parameter.

use egui::{Button, Ui};

use crate::document::{Change, DriveKeys, Id};
use crate::model::{counted, escape_controls};
use crate::session::to_millisecond;
use crate::ui::Cx;
use crate::ui::viewport::driving::keys_label;
use crate::ui::widgets::{self, form};

pub fn ui(ui: &mut Ui, id: Id, cx: &mut Cx<'_>) {
    let Some(before) = cx.playback().parameters.get(id) else { return };
    let (mut spec, now_s) = (before.clone(), cx.stage.transport().position_s());
    let parameter = &mut spec.parameter;
    widgets::title(ui, "Parameter", &escape_controls(&parameter.name));
    form::row(ui, "Name", "Conditions call it by this", |ui| form::settled_text(ui, id, "", &mut parameter.name));
    let keys = [DriveKeys::Forward, DriveKeys::Sideways, DriveKeys::Jump, DriveKeys::Action]
        .map(|it| (Some(it), keys_label(it)));
    form::choice_row(
        ui,
        "Driven by",
        "The keys that set it in Drive mode",
        &mut spec.drive,
        [(None, "no keys")].into_iter().chain(keys),
    );

    ui.separator();
    let hint = match parameter.keys.len() {
        0 => "It holds one value. Add a key to make it change over time.".to_owned(),
        count => format!("It has {}. Its slider sets one at the playhead.", counted(count, "key")),
    };
    widgets::hint(ui, &hint);
    ui.horizontal_wrapped(|ui| {
        if ui.button("Add a key").on_hover_text("At the playhead. Or double-click its lane.").clicked() {
            parameter.set_key(to_millisecond(now_s), parameter.value_at(now_s));
        }
        if ui.add_enabled(!parameter.keys.is_empty(), Button::new("Remove its keys")).clicked() {
            *parameter = parameter.as_it_starts();
        }
        form::delete_button(ui, cx);
    });
    if spec != *before {
        cx.act(Change::Parameter(id, spec));
    }
}
