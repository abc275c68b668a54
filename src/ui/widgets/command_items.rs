//! Menu items and buttons that run a command, and show its keys.

use egui::Ui;

use super::basic::menu_item;
use super::icons::{self, Icon};
use crate::session::Stage;
use crate::ui::commands::{self, Command};
use crate::ui::{Cx, shortcuts};

/// Whether what the command switches is on.
pub fn is_on(command: Command, stage: &Stage) -> bool {
    match command {
        Command::Toggle(toggle) => stage.is_on(toggle),
        Command::Pose(pose) => stage.character.shown_pose == pose,
        Command::Drive => stage.transport().driving.is_some(),
        Command::Loop => stage.transport().looping,
        Command::Reverse => stage.transport().speed < 0.0,
        Command::SideBySide => stage.overlays.clip_grid.lineup.is_some(),
        _ => false,
    }
}

/// Each under its usual name.
pub fn command_items(ui: &mut Ui, commands: &[Command], cx: &mut Cx<'_>) {
    for &command in commands {
        command_item(ui, command, shortcuts::of(command).name, is_on(command, cx.stage), cx);
    }
}

pub fn command_item(ui: &mut Ui, command: Command, name: &str, on: bool, cx: &mut Cx<'_>) {
    let item = menu_item(name, on, shortcuts::of(command).keys_text(ui));
    if ui.add_enabled(commands::is_possible(command, cx.session), item).clicked() {
        cx.run(command);
    }
}

/// An icon, followed by `name` if it `has_room`. Its tooltip gives the command's full name and keys.
pub fn command_button(ui: &mut Ui, command: Command, icon: Icon, name: &str, has_room: bool, cx: &mut Cx<'_>) {
    let tool = |ui: &mut Ui| icons::tool(ui, icon, name, has_room, is_on(command, cx.stage));
    let button = ui.add_enabled(commands::is_possible(command, cx.session), tool);
    if button.on_hover_text(shortcuts::tooltip(ui, command)).clicked() {
        cx.run(command);
    }
}
