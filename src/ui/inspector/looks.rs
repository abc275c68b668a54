//! The donor, head, body and skin of an archive's character, and a file's code page, where there is a choice.

use egui::Ui;

use crate::document::FileReport;
use crate::import::Options;
use crate::model::{Choice, escape_controls};
use crate::ui::Cx;
use crate::ui::widgets::form::choice_row;

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let choices = &cx.stage.model().choices;
    let mut row = |name: &str, meaning: &str, choice: &Choice, option: fn(&mut Options) -> &mut Option<String>| {
        if choice.all.is_empty() {
            return;
        }
        let mut chosen = choice.chosen.clone();
        let values = choice.all.iter().map(|value| (Some(value.clone()), escape_controls(value)));
        choice_row(ui, name, meaning, &mut chosen, [(None, "default".to_owned())].into_iter().chain(values));
        if chosen != choice.chosen {
            cx.reimport(&cx.stage.document().built.files[0].key, |options| *option(options) = chosen);
        }
    };
    row("Clips from", "Whose clips to borrow. File > Add clips adds an archive to look in.", &choices.donor, |it| {
        &mut it.donor
    });
    row("Head", "An alternative head", &choices.head, |it| &mut it.head);
    row("Body", "An alternative body", &choices.body, |it| &mut it.body);
    row("Skin", "An alternative set of textures", &choices.skin, |it| &mut it.skin);
    encoding_ui(ui, &cx.stage.document().built.files[0], cx);
}

pub fn encoding_ui(ui: &mut Ui, file: &FileReport, cx: &mut Cx<'_>) {
    let choice = &file.keys.model().choices.encoding;
    if choice.all.is_empty() {
        return;
    }
    let (mut chosen, values) = (choice.chosen.clone(), choice.all.iter().map(|it| (Some(it.clone()), it.clone())));
    choice_row(ui, "Encoding", "The code page of the file's names, which are not Unicode", &mut chosen, values);
    if chosen != choice.chosen {
        cx.reimport(&file.key, |options| options.encoding = chosen);
    }
}
