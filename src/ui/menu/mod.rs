//! The menu bar.

mod badges;

use std::path::PathBuf;

use egui::{Align, Button, Label, MenuBar, RichText, Ui};

use super::commands::{Command, End};
use super::layout::Side;
use super::widgets::icons::{self, Icon};
use super::widgets::{self, command_item, command_items};
use super::{Cx, Layout, shortcuts};
use crate::document::{SampleSetup, file_title};
use crate::model::escape_controls;
use crate::scene::Quality;
use crate::session::{Action, FileAction, StageAction, Toggle};

pub fn ui(ui: &mut Ui, layout: &Layout, shows_statistics: bool, recent: &[PathBuf], cx: &mut Cx<'_>) {
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        ui.menu_button("File", |ui| file_ui(ui, recent, cx));
        ui.menu_button("Edit", |ui| edit_ui(ui, cx));
        ui.menu_button("View", |ui| view_ui(ui, layout, shows_statistics, cx));
        ui.menu_button("Help", |ui| help_ui(ui, cx));
        if cx.session.shown_browser().is_some() {
            return;
        }
        folder_ui(ui, cx);
        ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
            for side in [Side::Right, Side::Bottom, Side::Left] {
                let (command, icon) = (Command::Fold(side), Icon::Panel(side, layout.is_open(side)));
                if icons::quiet_button(ui, icon, &shortcuts::tooltip(ui, command)).clicked() {
                    cx.run(command);
                }
            }
            badges::ui(ui, cx);
            let edited = if cx.session.editor.has_unsaved_edits() { " (edited)" } else { "" };
            ui.add(Label::new(RichText::new(cx.stage.document().title() + edited).weak()).truncate());
        });
    });
}

/// The way back to the folder, and through its files.
fn folder_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let Some(browser) = &cx.session.browser else { return };
    ui.add_space(12.0);
    let name = widgets::fitted(ui.painter(), &file_title(&browser.folder).into(), &super::theme::body(), 140.0);
    widgets::command_button(ui, Command::Browse, Icon::Tiles, &name, true, cx);
    for (by, icon) in [(-1, Icon::Back), (1, Icon::Folded)] {
        if icons::quiet_button(ui, icon, &shortcuts::tooltip(ui, Command::StepFile(by))).clicked() {
            cx.run(Command::StepFile(by));
        }
    }
    if let Some(place) = browser.current_place() {
        ui.weak(format!("{} of {}", place + 1, browser.listed.len()));
    }
}

fn file_ui(ui: &mut Ui, recent: &[PathBuf], cx: &mut Cx<'_>) {
    command_items(ui, &[Command::Open, Command::OpenFolder, Command::OpenPath], cx);
    ui.add_enabled_ui(!recent.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for path in recent {
                if ui.button(file_title(path)).on_hover_text(escape_controls(&path.to_string_lossy())).clicked() {
                    cx.act(FileAction::Open(vec![path.clone()]));
                }
            }
            ui.separator();
            if ui.button("Clear the list").clicked() {
                cx.act(Action::ClearRecent);
            }
        });
    });
    command_items(ui, &[Command::Browse, Command::StepFile(-1), Command::StepFile(1)], cx);
    ui.separator();
    command_items(ui, &[Command::AddClips, Command::Reload, Command::Compare, Command::CompareWithPrevious], cx);
    ui.separator();
    command_items(ui, &[Command::Save, Command::SaveAs], cx);
    ui.separator();
    command_items(ui, &[Command::SavePicture, Command::Export], cx);
    ui.separator();
    command_items(ui, &[Command::Quit], cx);
}

fn edit_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let history = cx.session.editor.history();
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    for (command, step) in [(Command::Undo, history.next_undo()), (Command::Redo, history.next_redo())] {
        let verb = shortcuts::of(command).name;
        command_item(ui, command, &step.map_or(verb.to_owned(), |step| format!("{verb} {step}")), false, cx);
    }
    ui.separator();
    ui.menu_button("Clip", |ui| super::clip_edits::menu_ui(ui, None, cx));
    command_items(
        ui,
        &[Command::AddMarker, Command::LoopEnd(End::First), Command::LoopEnd(End::Last), Command::Delete],
        cx,
    );
    ui.separator();
    command_items(ui, &[Command::Toggle(Toggle::Gizmo), Command::ResetTurns], cx);
}

fn view_ui(ui: &mut Ui, layout: &Layout, shows_statistics: bool, cx: &mut Cx<'_>) {
    for (title, group) in shortcuts::VIEW_GROUPS {
        let commands: Vec<Command> = group.iter().map(|shortcut| shortcut.command).collect();
        ui.menu_button(title, |ui| command_items(ui, &commands, cx));
    }
    ui.separator();
    command_items(ui, &[Command::Toggle(Toggle::Grid), Command::Toggle(Toggle::Crowd)], cx);
    command_item(ui, Command::Statistics, shortcuts::of(Command::Statistics).name, shows_statistics, cx);
    command_items(ui, &[Command::SideBySide], cx);
    ui.separator();
    for side in [Side::Left, Side::Right, Side::Bottom] {
        command_item(ui, Command::Fold(side), shortcuts::of(Command::Fold(side)).name, layout.is_open(side), cx);
    }
    command_items(ui, &[Command::HidePanels], cx);
    ui.separator();
    if ui.add(Button::new("Light theme").selected(layout.light_theme)).clicked() {
        cx.run(Command::LightTheme);
    }
    ui.menu_button("Quality and exposure", |ui| look_ui(ui, cx));
    ui.menu_button("Graphics adapter", |ui| {
        for (name, is_in_use) in &cx.session.adapters {
            if ui.add(widgets::menu_item(&escape_controls(name), *is_in_use, "")).clicked() {
                cx.act(Action::ChooseAdapter(name.clone()));
            }
        }
    });
}

fn help_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    command_items(ui, &[Command::Palette, Command::Help], cx);
    if ui.button("Open the sample character").clicked() {
        cx.act(FileAction::OpenSample);
    }
    if ui.button("Open the sample setup").on_hover_text("A transition, a masked layer and IK").clicked() {
        cx.act(FileAction::OpenSampleSetup(SampleSetup::Mix));
    }
    if ui.button("Drive the sample").on_hover_text("Steer it with W, A, S and D, through states and a plane").clicked()
    {
        cx.act(FileAction::OpenSampleSetup(SampleSetup::Drive));
    }
    if ui.button("About rigscope").clicked() {
        cx.run(Command::About);
    }
}

fn look_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    for (quality, name, effects) in [
        (Quality::Low, "Low", "Fastest"),
        (Quality::Medium, "Medium", "Anti-aliasing"),
        (Quality::High, "High", "Anti-aliasing, shadows"),
    ] {
        if ui.add(widgets::menu_item(name, cx.stage.viewport.view.quality == quality, effects)).clicked() {
            cx.act(Action::SetQuality(quality));
        }
    }
    ui.separator();
    let mut stops = cx.stage.viewport.view.exposure_stops;
    let slider = egui::Slider::new(&mut stops, -3.0..=3.0).step_by(0.1).fixed_decimals(1).text("Exposure");
    if ui.add(slider).on_hover_text("In stops: each doubles the light").changed() {
        cx.act(StageAction::Expose(stops));
    }
}
