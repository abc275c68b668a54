//! What a clip takes in memory in each run-time form, and how far that form strays from its keys.

use egui::Ui;

use crate::document::node_label;
use crate::model::{ClipId, Packing, PackingCost};
use crate::session::Action;
use crate::ui::{Cx, widgets};

pub fn ui(ui: &mut Ui, clip: ClipId, cx: &mut Cx<'_>) {
    let Some(costs) = cx.session.packings(clip) else { return cx.act(Action::MeasurePacking(clip)) };
    if costs.is_empty() {
        widgets::hint(ui, "Measuring…");
    }
    for &(packing, PackingCost { bytes, worst }) in costs {
        let name = match packing {
            Packing::Exact => "Exact form",
            Packing::Small => "Small form",
        };
        widgets::section(ui, name);
        let mut facts = vec![("Size", format!("{} bytes", indicatif::HumanCount(bytes as u64)))];
        match worst {
            None => facts.push(("Worst error", "none".to_owned())),
            Some((node, deviation)) => facts.extend([
                ("Worst error", format!("{:.1e} units", deviation.distance)),
                (
                    "Where",
                    format!("{} at {}", node_label(cx.stage.model(), node), cx.unit.text(deviation.time_s.into())),
                ),
            ]),
        }
        widgets::facts(ui, name, &facts);
    }
}
