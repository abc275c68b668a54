//! The controls for what a file leaves to the user: an archive's characters and their looks, and a tick rate.

use egui::{Sense, Ui, vec2};

use super::inspector::choice_row;
use super::{Cx, theme, widgets};
use crate::import::Options;
use crate::model::{Choice, escape_controls};
use crate::viewer::Request;

/// Reads a file again with other options.
fn change(file: usize, cx: &mut Cx<'_>, edit: impl FnOnce(&mut Options)) {
    let mut options = Box::new(cx.viewer.document.files[file].options.clone());
    edit(&mut options);
    cx.act(Request::Reread { file, options });
}

/// The searchable list of an archive's models.
pub fn characters_ui(ui: &mut Ui, search: &mut String, cx: &mut Cx<'_>) {
    let models = &cx.viewer.model().choices.model;
    let field = widgets::search_field(ui, search, "Find a character");
    let listed: Vec<&String> = models.all.iter().filter(|code| widgets::matches(search, code)).collect();
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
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
        change(0, cx, |it| {
            *it = Options { model: Some(code.clone()), archives: it.archives.clone(), ..Options::default() }
        });
    }
}

/// The current character's donor, head, body and skin, where there is a choice.
pub fn looks_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let choices = &cx.viewer.model().choices;
    let mut row = |name: &str, meaning: &str, choice: &Choice, option: fn(&mut Options) -> &mut Option<String>| {
        if choice.all.is_empty() {
            return;
        }
        let mut chosen = choice.chosen.clone();
        let values = choice.all.iter().map(|value| (Some(value.clone()), escape_controls(value)));
        choice_row(ui, name, meaning, &mut chosen, [(None, "default".to_owned())].into_iter().chain(values));
        if chosen != choice.chosen {
            change(0, cx, |options| *option(options) = chosen);
        }
    };
    row("Clips from", "Whose clips to borrow. File > Add clips adds an archive to look in.", &choices.donor, |it| {
        &mut it.donor
    });
    row("Head", "An alternative head", &choices.head, |it| &mut it.head);
    row("Body", "An alternative body", &choices.body, |it| &mut it.body);
    row("Skin", "An alternative set of textures", &choices.skin, |it| &mut it.skin);
}

/// The rate of the file that the current clip is from, if that counts in ticks.
pub fn tick_rate_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (document, clip) = (&cx.viewer.document, cx.viewer.transport.main_clip());
    let file =
        document.reports.iter().position(|report| clip.is_some_and(|clip| report.clips.contains(&clip.0))).unwrap_or(0);
    let Some(choices) = document.files.get(file).map(|file| &file.model.choices) else { return };
    let Some(used) = choices.tick_rate else { return };
    if choices.stated_tick_rate.is_none() {
        ui.label(egui::RichText::new("The file gives no rate; it plays at").color(theme::warning()));
    }
    ui.horizontal(|ui| {
        // Reading the file again is too slow to follow a drag, so the value waits here until it is let go.
        let id = ui.scope_id().with("tick rate");
        let mut rate = ui.data(|data| data.get_temp(id)).unwrap_or(used);
        let field = widgets::number(&mut rate, 0.01..=1e6, 0.005 * used).max_decimals(2).update_while_editing(false);
        let field = ui.add(field).accessible_name("Tick rate");
        ui.weak("ticks a second");
        if field.dragged() {
            ui.data_mut(|data| data.insert_temp(id, rate));
        } else if rate != used {
            ui.data_mut(|data| data.remove::<f64>(id));
            change(file, cx, |options| options.tick_rate = Some(rate));
        }
    });
}
