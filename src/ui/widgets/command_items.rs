//! Menu items that run a command, and show its keys.

use egui::Ui;

use super::basic::menu_item;
use crate::session::Stage;
use crate::ui::Cx;
use crate::ui::shortcuts::{self, Command};

/// Whether what the command switches is on.
pub fn is_on(command: Command, stage: &Stage) -> bool {
    match command {
        Command::Toggle(toggle) => stage.is_on(toggle),
        Command::Pose(pose) => stage.character.shown_pose == pose,
        Command::Loop => stage.transport().looping,
        Command::Reverse => stage.transport().speed < 0.0,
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
    let item = menu_item(name, on, ui.ctx().format_shortcut(&shortcuts::of(command).keys));
    if ui.add_enabled(shortcuts::is_possible(command, cx.session), item).clicked() {
        cx.run(command);
    }
}
