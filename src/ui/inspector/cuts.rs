//! Cutting a named range of frames out of the current clip, and the list of such cuts.

use egui::{Button, TextEdit, Ui};

use crate::document::{Change, Cut, Edit, Keyed};
use crate::model::{ClipId, escape_controls};
use crate::session::PlayCommand;
use crate::ui::shortcuts::End;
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
    let cut = Cut { name: name.clone(), clip: clip.key(cx.keys()), frames };
    let fault =
        cut.check(&cx.stage.document().recipe, cx.keys()).err().map(|error| escape_controls(&error.to_string()));
    if ui.add_enabled(fault.is_none(), Button::new("Cut")).on_disabled_hover_text(fault.unwrap_or_default()).clicked() {
        cx.act(Change::AddCut(cut));
        // The next cut most likely starts where this one ends.
        cx.act(PlayCommand::SetClipRange(Some([
            (frames[1] + 1.0) / f64::from(source.frame_rate),
            transport.duration_s(),
        ])));
        name.clear();
    }
    ui.data_mut(|data| data.insert_temp(id, name));
}

pub fn list_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    for edit in &cx.stage.document().recipe.rig.edits {
        let Edit::Cut(Cut { name, clip, frames: [first, last] }) = edit;
        let (name, clip) = (escape_controls(name), widgets::clip_key_label(cx.keys(), clip));
        if form::removable_row(ui, &format!("Remove the cut {name}"), format!("{name}: {first} to {last} of {clip}")) {
            cx.act(Change::RemoveEdit(edit.clone()));
        }
    }
    widgets::hint(ui, "In the Clip view, the inspector cuts a range of frames out of the current clip.");
}
