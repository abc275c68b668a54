//! The inspector: the details of whatever was last clicked.

mod cue;
mod joint;
mod model;

use egui::{ScrollArea, Ui};

use super::Cx;
use crate::viewer::Focus;

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let viewer = cx.viewer;
    ScrollArea::vertical().id_salt("inspector").auto_shrink(false).show(ui, |ui| {
        match (viewer.focus, viewer.view.selected) {
            (Focus::Part(part), _) => model::part_ui(ui, part, cx),
            // An undo may have taken the focused thing away.
            (Focus::Cue { layer, cue }, _)
                if viewer.setup().layers.get(layer).is_some_and(|it| cue < it.cues.len()) =>
            {
                cue::ui(ui, layer, cue, cx)
            }
            (_, Some(node)) => joint::ui(ui, node, cx),
            (_, None) => model::ui(ui, cx),
        }
    });
}
