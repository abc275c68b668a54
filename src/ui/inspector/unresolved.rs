//! What the recipe asks for and the model cannot give.

use egui::Ui;

use crate::document::Change;
use crate::model::escape_controls;
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::{Cx, widgets};

/// The rest come up as these are dealt with.
const MOST_LISTED: usize = 100;

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    widgets::hint(ui, "What uses these is kept and saved, and works again once the model has them.");
    for problem in cx.session.problems().iter().take(MOST_LISTED) {
        let text = escape_controls(&problem.to_string());
        ui.horizontal_top(|ui| {
            let cross = icons::quiet_button(ui, Icon::Cross, "Delete all that uses it");
            if cross.accessible_name(format!("Forget: {text}")).clicked() {
                cx.act(Change::Forget(problem.clone()));
            }
            ui.vertical(|ui| {
                ui.add_space(3.0);
                widgets::warning(ui, &text);
            });
        });
    }
}
