//! The files of the document, and what bound from each.

use egui::{CollapsingHeader, Label, RichText, Ui};

use crate::document::{File, Origin, Report, node_label};
use crate::model::escape_controls;
use crate::ui::icons::{self, Icon};
use crate::ui::{Cx, theme, widgets};
use crate::viewer::{Edit, Purpose, Request};

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let document = &cx.viewer.document;
    ui.add(Label::new(document.files[0].origin.title()).truncate());
    for archive in &document.files[0].options.archives {
        ui.add(
            Label::new(RichText::new(format!("with donors from {}", Origin::File(archive.clone()).title())).weak())
                .truncate(),
        );
    }
    let mut files = vec![document.files[0].clone()];
    for (index, (file, report)) in document.files.iter().zip(document.reports.iter()).enumerate().skip(1) {
        files.extend(ui.push_id(index, |ui| added_ui(ui, file.clone(), report, cx)).inner);
    }
    if files != document.files {
        cx.act(Edit::Files(files));
    }
    if ui.button("Add clips…").on_hover_text("From other files, bound to this skeleton by joint name").clicked() {
        cx.act(Request::Choose(Purpose::Add));
    }
}

/// Returns the file as the user left it; `None` if they removed it.
fn added_ui(ui: &mut Ui, mut file: File, report: &Report, cx: &mut Cx<'_>) -> Option<File> {
    let title = file.origin.title();
    let row = ui.horizontal(|ui| {
        let removed = icons::quiet_button(ui, Icon::Cross, &format!("Remove {title}")).clicked();
        ui.add(Label::new(&title).truncate());
        removed
    });
    ui.indent("report", |ui| {
        let gave_nothing = report.clips.is_empty() && report.parts.is_empty();
        let color = if report.unbound.is_empty() && !gave_nothing { theme::weak() } else { theme::warning() };
        ui.add(Label::new(RichText::new(report.summary()).color(color)).wrap());
        // A first file with no mesh takes these without being asked.
        if !file.model.parts.is_empty() && (file.attach || report.parts.is_empty()) {
            ui.checkbox(&mut file.attach, "Attach its meshes");
        }
        if !report.clips.is_empty() {
            super::joint_map::ui(ui, &mut file, report, cx);
        }
        if !report.unbound.is_empty() {
            CollapsingHeader::new("Not bound").default_open(report.unbound.len() < 6).show(ui, |ui| {
                widgets::hint(
                    ui,
                    &escape_controls(&report.unbound.iter().map(String::as_str).collect::<Vec<_>>().join(", ")),
                );
            });
        }
        if !report.bound.is_empty() {
            ui.collapsing("Bound", |ui| {
                for (name, joint) in &report.bound {
                    let (name, joint) = (escape_controls(name), node_label(cx.viewer.model(), *joint));
                    ui.add(
                        Label::new(
                            RichText::new(if name == joint { name } else { format!("{name} to {joint}") }).weak(),
                        )
                        .truncate(),
                    );
                }
            });
        }
    });
    (!row.inner).then_some(file)
}
