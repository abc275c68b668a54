//! The inspector: the details of whatever was last clicked, or else the setup's rules.

mod cue;
mod cuts;
mod files;
mod findings;
mod form;
mod ik;
mod joint;
mod joint_map;
mod layer;
mod model;
mod rules;
mod source;
mod vertex;

pub use form::{choice_row, wait_choice};

use egui::{ScrollArea, Ui};

use super::{Cx, widgets};
use crate::viewer::Focus;

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let viewer = cx.viewer;
    ui.take_available_width();
    let shown = if matches!(viewer.focus, Focus::Setup | Focus::Findings) { viewer.focus } else { Focus::Joint };
    let mut tab = shown;
    widgets::tabs(ui, &mut tab, &[(Focus::Joint, "Inspector"), (Focus::Findings, "Findings"), (Focus::Setup, "Setup")]);
    if tab != shown {
        cx.act(tab);
    }
    if viewer.document.files.is_empty() {
        return;
    }
    let area = ScrollArea::vertical()
        .id_salt(std::mem::discriminant(&viewer.focus))
        .auto_shrink(false)
        .min_scrolled_height(0.0);
    area.show(ui, |ui| match (viewer.focus, viewer.view.selected) {
        (Focus::Findings, _) => findings::ui(ui, cx),
        (Focus::Vertex, _) => viewer.picked.iter().for_each(|picked| vertex::ui(ui, picked, cx)),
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
