//! The inspector: the details of whatever was last clicked, or else the setup's rules.

mod cue;
mod cuts;
mod files;
mod form;
mod ik;
mod joint;
mod layer;
mod model;
mod rules;
mod source;

pub use form::{choice_row, wait_choice};

use egui::{ScrollArea, Ui};

use super::{Cx, widgets};
use crate::viewer::Focus;

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let viewer = cx.viewer;
    ui.take_available_width();
    let mut on_setup = viewer.focus == Focus::Setup;
    widgets::tabs(ui, &mut on_setup, &[(false, "Inspector"), (true, "Setup")]);
    if on_setup != (viewer.focus == Focus::Setup) {
        cx.act(if on_setup { Focus::Setup } else { Focus::Joint });
    }
    if viewer.document.files.is_empty() {
        return;
    }
    let area = ScrollArea::vertical()
        .id_salt(std::mem::discriminant(&viewer.focus))
        .auto_shrink(false)
        .min_scrolled_height(0.0);
    area.show(ui, |ui| match (viewer.focus, viewer.view.selected) {
        (Focus::Setup, _) => rules::ui(ui, cx),
        (Focus::Part(part), _) => model::part_ui(ui, part, cx),
        (Focus::Cue { layer, cue }, _) => cue::ui(ui, layer, cue, cx),
        (Focus::Layer(layer), _) => layer::ui(ui, layer, cx),
        (Focus::Marker(marker), _) => cue::marker_ui(ui, marker, cx),
        (Focus::Ik(chain), _) => ik::ui(ui, chain, cx),
        (Focus::Joint, Some(node)) => joint::ui(ui, node, cx),
        (Focus::Joint, None) => model::ui(ui, cx),
    });
}
