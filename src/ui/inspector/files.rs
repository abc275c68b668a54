//! The files of the recipe, and what bound from each.

use egui::{CollapsingHeader, Label, RichText, Ui};

use super::{looks, props, retargeting};
use crate::document::{Change, File, FileReport, Lost, file_title, node_label};
use crate::model::escape_controls;
use crate::session::{FileAction, Purpose};
use crate::ui::widgets::{self, form};
use crate::ui::{Cx, theme};

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (rig, built) = (&cx.stage.document().recipe.rig, &cx.stage.document().built);
    ui.add(Label::new(rig.files[0].origin.title()).truncate());
    for archive in &rig.files[0].options.archives {
        ui.add(Label::new(RichText::new(format!("with donors from {}", file_title(archive))).weak()).truncate());
    }
    for (index, (file, key)) in rig.files.iter().zip(rig.file_keys()).enumerate().skip(1) {
        ui.push_id(index, |ui| {
            let title = file.origin.title();
            if form::removable_row(ui, &format!("Remove {title}"), title.as_str()) {
                cx.act(Change::RemoveFile(key.clone()));
            }
            // A file has no report until it has been built.
            if let Some(prop) = &file.prop {
                props::ui(ui, &key, prop, cx);
            } else if let Some(report) = built.file(&key) {
                ui.indent("report", |ui| report_ui(ui, file, report, cx));
            }
        });
    }
    lost_ui(ui, cx);
    if ui.button("Add clips…").on_hover_text("From other files, bound to this skeleton by joint name").clicked() {
        cx.act(FileAction::Choose(Purpose::Add));
    }
}

/// A row for each of the recipe's files that cannot be read for want of a file.
pub fn lost_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    for lost in &cx.stage.document().built.lost {
        ui.horizontal(|ui| {
            locate_button(ui, lost.clone(), cx);
            ui.add(Label::new(RichText::new(lost.title()).color(theme::warning())).truncate());
        });
    }
}

pub fn locate_button(ui: &mut Ui, lost: Lost, cx: &mut Cx<'_>) {
    let button = ui.button("Locate…").accessible_name(format!("Locate {}", lost.title()));
    if button.on_hover_text("Point to the file. A saved setup remembers it").clicked() {
        cx.act(FileAction::Choose(Purpose::Locate(lost)));
    }
}

fn report_ui(ui: &mut Ui, file: &File, report: &FileReport, cx: &mut Cx<'_>) {
    let (fit, gave_nothing) = (&report.fit, report.clips.is_empty() && report.parts.is_empty());
    let color = if fit.unbound.is_empty() && !gave_nothing { theme::weak() } else { theme::warning() };
    ui.add(Label::new(RichText::new(report.summary()).color(color)).wrap());
    // A first file with no mesh takes these without being asked.
    let can_attach = !report.keys.model().parts.is_empty() && (file.attach || report.parts.is_empty());
    if can_attach && ui.checkbox(&mut { file.attach }, "Attach its meshes").changed() {
        cx.act(Change::Attach(report.key.clone(), !file.attach));
    }
    looks::encoding_ui(ui, report, cx);
    if !report.clips.is_empty() {
        retargeting::switch_ui(ui, file, report, cx);
    }
    if !fit.unbound.is_empty() {
        let names = || escape_controls(&fit.unbound.iter().map(String::as_str).collect::<Vec<&str>>().join(", "));
        CollapsingHeader::new("Not bound")
            .default_open(fit.unbound.len() < 6)
            .show(ui, |ui| widgets::hint(ui, &names()));
    }
    if !fit.bound.is_empty() {
        ui.collapsing("Bound", |ui| {
            for (name, joint) in &fit.bound {
                let (name, joint) = (escape_controls(name), node_label(cx.stage.model(), *joint));
                let text = if name == joint { name } else { format!("{name} to {joint}") };
                ui.add(Label::new(RichText::new(text).weak()).truncate());
            }
        });
    }
}
