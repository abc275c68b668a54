//! A cue's timing.

use egui::{Grid, Ui};

use crate::ui::{Cx, widgets};

pub fn ui(ui: &mut Ui, layer: usize, index: usize, cx: &mut Cx<'_>) {
    let before = &cx.viewer.setup().layers[layer].cues[index];
    let mut cue = before.clone();
    widgets::title(ui, "Cue", &widgets::source_label(cx.viewer.model(), &cue.source));
    Grid::new("cue").num_columns(2).min_col_width(76.0).show(ui, |ui| {
        for (name, value) in [("Start", &mut cue.at_s), ("Fade in", &mut cue.fade_s)] {
            let label = ui.weak(name);
            ui.add(widgets::seconds(value)).labelled_by(label.id);
            ui.end_row();
        }
    });
    if cue != *before {
        cx.edit(|setup| setup.layers[layer].cues[index] = cue);
    }
}
