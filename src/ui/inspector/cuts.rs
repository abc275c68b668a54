//! Cutting a named range of frames out of the current clip, and the list of such cuts.

use egui::{Button, Label, TextEdit, Ui};

use super::form;
use crate::document::Cut;
use crate::model::{ClipId, escape_controls};
use crate::ui::icons::{self, Icon};
use crate::ui::{Cx, widgets};
use crate::viewer::Edit;

pub fn new_ui(ui: &mut Ui, clip: ClipId, cx: &mut Cx<'_>) {
    let (viewer, source) = (cx.viewer, &cx.viewer.model().clips[clip.0]);
    let (id, end) =
        (ui.scope_id().with(("cut", &source.name)), f64::from(source.duration_s * source.frame_rate).round());
    let whole = || Cut { name: String::new(), clip: source.name.clone(), frames: [0.0, end] };
    let mut cut = ui.data(|data| data.get_temp::<Cut>(id)).unwrap_or_else(whole);
    form::row(ui, "Name", "What to call the new clip", |ui| ui.add(TextEdit::singleline(&mut cut.name)));
    for (name, frame) in ["First", "Last"].into_iter().zip(&mut cut.frames) {
        form::row(ui, name, "A frame of this clip", |ui| {
            let field = ui.add(widgets::number(frame, 0.0..=end, 0.2).max_decimals(0));
            if ui.button("Playhead").accessible_name(format!("{name} at the playhead")).clicked() {
                *frame = (viewer.transport.position_s() * viewer.transport.frame_rate()).round();
            }
            field
        });
    }
    let fault = cut.source(viewer.model()).err();
    if ui.add_enabled(fault.is_none(), Button::new("Cut")).on_disabled_hover_text(fault.unwrap_or_default()).clicked() {
        cx.act(Edit::Cuts([&viewer.document.cuts[..], &[cut.clone()]].concat()));
        // The next action most likely starts where this one ends.
        cut = Cut { frames: [(cut.frames[1] + 1.0).min(end), end], ..whole() };
    }
    ui.data_mut(|data| data.insert_temp(id, cut));
}

pub fn list_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let before = &cx.viewer.document.cuts;
    let mut cuts = before.clone();
    cuts.retain(|Cut { name, clip, frames: [first, last] }| {
        let row = ui.horizontal(|ui| {
            let removed =
                icons::quiet_button(ui, Icon::Cross, &escape_controls(&format!("Remove the cut {name}"))).clicked();
            ui.add(Label::new(escape_controls(&format!("{name}: {first} to {last} of {clip}"))).truncate());
            removed
        });
        !row.inner
    });
    widgets::hint(ui, "In the Clip view, the inspector cuts a range of frames out of the current clip.");
    if cuts != *before {
        cx.act(Edit::Cuts(cuts));
    }
}
