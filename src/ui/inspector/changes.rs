//! What differs from the old version, worst first, and how the two are shown.

use egui::{Label, RichText, Ui};

use crate::model::{counted, escape_controls};
use crate::session::{FileAction, StageAction, Toggle};
use crate::ui::widgets::{self, form};
use crate::ui::{Cx, theme};

/// More than this are only counted.
const MOST_LISTED: usize = 200;

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let Some(baseline) = &cx.session.comparing.baseline else { return };
    ui.add(Label::new(format!("The old version is {}.", escape_controls(&baseline.title))).wrap());
    ui.horizontal(|ui| {
        let is_overlaid = cx.stage.is_on(Toggle::OverlayOld);
        let layouts = [
            ("Beside", "The old version stands beside the new one".to_owned(), !is_overlaid),
            ("Overlaid", "The old version is a blue ghost over the new one".to_owned(), is_overlaid),
        ];
        if widgets::segments(ui, layouts).is_some_and(|chosen| (chosen == 1) != is_overlaid) {
            cx.act(Toggle::OverlayOld);
        }
        form::toggle_box(ui, "Heat map", Toggle::HeatMap, cx)
            .on_hover_text("Colours the new version by its distance from the old, in place of its materials");
    });
    if ui.button("Stop comparing").clicked() {
        cx.act(FileAction::StopComparing);
    }
    let Some(view) = &cx.stage.overlays.comparison else { return widgets::hint(ui, "Comparing…") };
    let changes = view.changes();
    if changes.is_empty() {
        ui.label("Nothing has changed.");
        return;
    }
    widgets::section(ui, &counted(changes.len(), "change"));
    for (index, change) in changes.iter().enumerate().take(MOST_LISTED) {
        let [name, title] = change.kind.words();
        let card = widgets::card(ui, index, name, view.chosen == Some(index), |ui| {
            ui.label(RichText::new(title).font(theme::small()).color(theme::weak()));
            ui.add(Label::new(&change.message).wrap());
        });
        if card.clicked() {
            cx.act(StageAction::GoToChange(index));
        }
    }
    if changes.len() > MOST_LISTED {
        widgets::hint(ui, &format!("The diff command lists all {}.", changes.len()));
    }
}
