//! Cutting a named range of frames out of the current clip.

use egui::{Button, TextEdit, Ui};

use crate::document::{Change, Edit, Keyed, check_edit};
use crate::model::{ClipId, escape_controls};
use crate::session::PlayCommand;
use crate::ui::commands::End;
use crate::ui::timeline::move_loop_end;
use crate::ui::widgets::form;
use crate::ui::{Cx, widgets};

/// It takes the transport's range, so I, O and the grips on the ruler all set it.
pub fn new_ui(ui: &mut Ui, clip: ClipId, cx: &mut Cx<'_>) {
    let (transport, source) = (cx.stage.transport(), &cx.stage.model().clips[clip.0]);
    let (id, mut range_s) = (ui.scope_id().with("cut name"), transport.range_s());
    let mut name: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    widgets::hint(ui, "Press I and O to set the range at the playhead.");
    for ((row, end), end_s) in [("First", End::First), ("Last", End::Last)].into_iter().zip(&mut range_s) {
        form::row(ui, row, "It is cut at the nearest frame", |ui| {
            let field = ui.add(cx.unit.field(end_s, transport.duration_s()).update_while_editing(false));
            field.changed().then(|| move_loop_end(end, *end_s, cx));
            field
        });
    }
    form::row(ui, "Name", "What to call the new clip", |ui| ui.add(TextEdit::singleline(&mut name)));
    let frames = transport.range_s().map(|end_s| (end_s * f64::from(source.frame_rate)).round());
    let (cut, document) = (Edit::cut(clip.key(cx.keys()), &name, frames), cx.stage.document());
    let fault =
        check_edit(&cut, &document.recipe, &document.built).err().map(|error| escape_controls(&error.to_string()));
    if ui.add_enabled(fault.is_none(), Button::new("Cut")).on_disabled_hover_text(fault.unwrap_or_default()).clicked() {
        cx.act(Change::add_edits([cut]));
        // The next cut most likely starts where this one ends.
        cx.act(PlayCommand::SetClipRange(Some([
            (frames[1] + 1.0) / f64::from(source.frame_rate),
            transport.duration_s(),
        ])));
        name.clear();
    }
    ui.data_mut(|data| data.insert_temp(id, name));
}
