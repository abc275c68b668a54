//! The menu bar.

use egui::{Align, Button, Label, Layout, MenuBar, RichText, Ui};

use super::shortcuts::{self, Command};
use super::{Cx, Dialog, Panels, Status, theme, widgets};
use crate::document::Origin;
use crate::model::{Severity, counted, escape_controls};
use crate::view::Quality;
use crate::viewer::{Action, Focus, Request, Toggle};

pub fn ui(ui: &mut Ui, panels: &mut Panels, status: &Status<'_>, cx: &mut Cx<'_>) {
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        ui.menu_button("File", |ui| file_ui(ui, panels, status, cx));
        ui.menu_button("Edit", |ui| {
            items(ui, &[Command::Undo, Command::Redo], panels, cx);
            ui.separator();
            items(ui, &[Command::AddMarker, Command::LoopEnd(0), Command::LoopEnd(1), Command::Delete], panels, cx);
            ui.separator();
            items(ui, &[Command::Toggle(Toggle::Gizmo), Command::ResetTurns], panels, cx);
        });
        ui.menu_button("View", |ui| view_ui(ui, panels, status, cx));
        ui.menu_button("Help", |ui| {
            items(ui, &[Command::Help], panels, cx);
            if ui.button("Open the sample character").clicked() {
                cx.act(Request::OpenSample);
            }
            if ui.button("Open the sample setup").on_hover_text("A transition, a masked layer and IK").clicked() {
                cx.act(Request::OpenSampleSetup);
            }
            if ui.button("About rigscope").clicked() {
                panels.dialog = Some(Dialog::About);
            }
        });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            findings_badge(ui, cx);
            let title = cx.viewer.document.title() + if cx.viewer.has_unsaved_edits() { " (edited)" } else { "" };
            ui.add(Label::new(RichText::new(title).weak()).truncate());
        });
    });
}

fn file_ui(ui: &mut Ui, panels: &mut Panels, status: &Status<'_>, cx: &mut Cx<'_>) {
    items(ui, &[Command::Open, Command::OpenPath], panels, cx);
    ui.add_enabled_ui(!status.recent.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for path in status.recent {
                let item = ui.button(Origin::File(path.clone()).title());
                if item.on_hover_text(escape_controls(&path.to_string_lossy())).clicked() {
                    cx.act(Request::Open(vec![path.clone()]));
                }
            }
            ui.separator();
            if ui.button("Clear the list").clicked() {
                cx.act(Request::ClearRecent);
            }
        });
    });
    items(ui, &[Command::AddClips, Command::Reload], panels, cx);
    ui.separator();
    items(ui, &[Command::Save, Command::SaveAs], panels, cx);
    ui.separator();
    items(ui, &[Command::SavePicture, Command::Export], panels, cx);
    ui.separator();
    items(ui, &[Command::Quit], panels, cx);
}

fn view_ui(ui: &mut Ui, panels: &mut Panels, status: &Status<'_>, cx: &mut Cx<'_>) {
    for (title, group) in shortcuts::VIEW_GROUPS {
        let commands: Vec<Command> = group.iter().map(|shortcut| shortcut.command).collect();
        ui.menu_button(title, |ui| items(ui, &commands, panels, cx));
    }
    ui.separator();
    items(ui, &[Command::Toggle(Toggle::Grid), Command::Toggle(Toggle::Crowd), Command::Statistics], panels, cx);
    ui.separator();
    if ui.add(Button::new("Light theme").selected(panels.layout.light_theme)).clicked() {
        panels.layout.light_theme ^= true;
    }
    ui.menu_button("Quality and exposure", |ui| look_ui(ui, status, cx));
}

fn look_ui(ui: &mut Ui, status: &Status<'_>, cx: &mut Cx<'_>) {
    for (quality, name, effects) in [
        (Quality::Low, "Low", "Fastest"),
        (Quality::Medium, "Medium", "Anti-aliasing"),
        (Quality::High, "High", "Anti-aliasing, shadow"),
    ] {
        if ui.add(widgets::menu_item(name, status.quality == quality, effects)).clicked() {
            cx.act(Request::SetQuality(quality));
        }
    }
    ui.separator();
    let mut stops = cx.viewer.view.exposure_stops;
    let slider = egui::Slider::new(&mut stops, -3.0..=3.0).step_by(0.1).fixed_decimals(1).text("Exposure");
    if ui.add(slider).on_hover_text("In stops: each doubles the light").changed() {
        cx.act(Action::Expose(stops));
    }
}

fn items(ui: &mut Ui, commands: &[Command], panels: &mut Panels, cx: &mut Cx<'_>) {
    for &command in commands {
        let on = match command {
            Command::Toggle(toggle) => cx.viewer.is_on(toggle),
            Command::Pose(pose) => cx.viewer.shown_pose == pose,
            Command::Statistics => panels.statistics.is_some(),
            _ => false,
        };
        let shortcut = shortcuts::of(command);
        let item = widgets::menu_item(shortcut.name, on, ui.ctx().format_shortcut(&shortcut.keys));
        if ui.add_enabled(shortcuts::is_possible(command, cx.viewer), item).clicked() {
            shortcuts::run(command, panels, cx);
        }
    }
}

/// Counts the worst findings, and leads to the list of all.
fn findings_badge(ui: &mut Ui, cx: &mut Cx<'_>) {
    let findings = cx.viewer.findings();
    let Some(worst) = findings.first().map(|finding| finding.severity).filter(|&worst| worst > Severity::Note) else {
        return;
    };
    let count = findings.iter().filter(|finding| finding.severity == worst).count();
    if ui.button(RichText::new(counted(count, &worst.to_string())).color(theme::severity(worst))).clicked() {
        cx.act(Focus::Findings);
    }
}
