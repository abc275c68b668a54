//! The rate of the file that the current clip is from, if that counts in ticks.

use egui::Ui;

use crate::ui::{Cx, theme, widgets};

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let built = &cx.stage.document().built;
    let Some(file) = cx.stage.transport().main_clip().map(|clip| built.file_of(clip)) else { return };
    let choices = &file.keys.model().choices;
    let Some(built_rate) = choices.tick_rate else { return };
    let used = cx.options(&file.key).and_then(|options| options.tick_rate).unwrap_or(built_rate);
    if choices.stated_tick_rate.is_none() {
        ui.label(egui::RichText::new("The file gives no rate; it plays at").color(theme::warning()));
    }
    ui.horizontal(|ui| {
        // Reading the file again is too slow to follow a drag, so the value waits here until it is let go.
        let id = ui.scope_id().with("tick rate");
        let mut rate = ui.data_mut(|data| data.remove_temp(id)).unwrap_or(used);
        let field = widgets::number(&mut rate, 0.01..=1e6, 0.005 * used).max_decimals(2).update_while_editing(false);
        let field = ui.add(field).accessible_name("Tick rate");
        ui.weak("ticks a second");
        if field.dragged() {
            ui.data_mut(|data| data.insert_temp(id, rate));
        } else if rate != used {
            cx.reimport(&file.key, |options| options.tick_rate = Some(rate));
        }
    });
}
