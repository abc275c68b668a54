//! Cutting a named range of frames out of the current clip, and the list of such cuts.

use egui::{Button, TextEdit, Ui};

use crate::document::{Change, Cut, Edit, Keyed};
use crate::model::{ClipId, escape_controls};
use crate::ui::widgets::form;
use crate::ui::{Cx, widgets};

pub fn new_ui(ui: &mut Ui, clip: ClipId, cx: &mut Cx<'_>) {
    let (stage, source) = (cx.stage, &cx.stage.model().clips[clip.0]);
    let (id, end) =
        (ui.scope_id().with(("cut", &source.name)), f64::from(source.duration_s * source.frame_rate).round());
    let whole = || Cut { name: String::new(), clip: clip.key(stage.document().keys()), frames: [0.0, end] };
    let mut cut = ui.data(|data| data.get_temp::<Cut>(id)).unwrap_or_else(whole);
    cut.clip = whole().clip;
    form::row(ui, "Name", "What to call the new clip", |ui| ui.add(TextEdit::singleline(&mut cut.name)));
    for (name, frame) in ["First", "Last"].into_iter().zip(&mut cut.frames) {
        form::row(ui, name, "A frame of this clip", |ui| {
            let field = ui.add(widgets::number(frame, 0.0..=end, 0.2).max_decimals(0));
            if ui.button("Playhead").accessible_name(format!("{name} at the playhead")).clicked() {
                *frame = (stage.transport().position_s() * stage.transport().frame_rate()).round();
            }
            field
        });
    }
    let fault = cut.check(&stage.document().recipe, cx.keys()).err().map(|error| escape_controls(&error.to_string()));
    if ui.add_enabled(fault.is_none(), Button::new("Cut")).on_disabled_hover_text(fault.unwrap_or_default()).clicked() {
        cx.act(Change::AddCut(cut.clone()));
        // The next cut most likely starts where this one ends.
        cut = Cut { frames: [(cut.frames[1] + 1.0).min(end), end], ..whole() };
    }
    ui.data_mut(|data| data.insert_temp(id, cut));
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
