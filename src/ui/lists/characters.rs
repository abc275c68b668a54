//! The searchable list of an archive's models.

use egui::{Sense, Ui, vec2};

use crate::import::Options;
use crate::model::escape_controls;
use crate::ui::{Cx, theme, widgets};

pub fn ui(ui: &mut Ui, search: &mut String, cx: &mut Cx<'_>) {
    let models = &cx.stage.model().choices.model;
    let field = widgets::search_field(ui, search, "Find a character");
    let listed: Vec<&String> = models.all.iter().filter(|code| crate::document::matches_search(search, code)).collect();
    let entered = widgets::was_entered(ui, &field);
    let mut picked = listed.first().copied().filter(|_| entered);
    widgets::list(ui, "characters", listed.len(), None, |ui, index| {
        let name = escape_controls(listed[index]);
        let row = widgets::row(
            ui,
            ui.available_width(),
            &name,
            models.chosen.as_ref() == Some(listed[index]),
            Sense::click(),
        );
        widgets::fitted_text(ui.painter(), row.rect.shrink2(vec2(6.0, 0.0)), &name, theme::body(), theme::text());
        picked = picked.or(row.clicked().then_some(listed[index]));
    });
    if let Some(code) = picked.filter(|&code| models.chosen.as_ref() != Some(code)) {
        // One character's donor and looks mean nothing to the next.
        cx.reimport(&cx.stage.document().built.files[0].key, |it| {
            *it = Options { model: Some(code.clone()), donor: None, head: None, body: None, skin: None, ..it.clone() }
        });
    }
}
