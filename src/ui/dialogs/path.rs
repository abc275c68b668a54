//! A field to type a path in, where the system has no file dialog or the user prefers it.

use std::path::PathBuf;

use egui::{TextEdit, Ui, vec2};

use super::answers::{self, Outcome};
use crate::session::Purpose;
use crate::ui::{Cx, theme, widgets};

pub fn ui(ui: &mut Ui, purpose: &Purpose, text: &mut String, no_service: bool, cx: &mut Cx<'_>) -> Outcome {
    ui.set_width(460.0);
    ui.heading(purpose.title());
    if no_service {
        widgets::hint(ui, "The system's file dialog did not appear. It needs xdg-desktop-portal or zenity.");
    }
    let hint = match purpose {
        Purpose::Save => "/path/to/setup.toml".to_owned(),
        Purpose::Write(task) => format!("/path/to/name.{}", task.extension()),
        Purpose::OpenFolder => "/path/to/folder".to_owned(),
        Purpose::Locate(lost) | Purpose::LocateToOpen(lost) => format!("/path/to/{}", lost.title()),
        Purpose::Prop(_) => "/path/to/sword.glb".to_owned(),
        Purpose::Open | Purpose::Add | Purpose::Compare => "/path/to/character.glb".to_owned(),
    };
    let field = TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY).margin(vec2(6.0, 4.0));
    let field = ui.add(field).accessible_name("Path");
    if typed_path(text).is_some_and(|path| path.is_relative())
        && let Ok(folder) = std::env::current_dir()
    {
        widgets::hint(ui, &format!("In {}", crate::model::escape_controls(&folder.to_string_lossy())));
    }
    let action = typed_path(text).map(|path| purpose.action(vec![path]));
    let replaces = action.as_ref().is_some_and(|action| cx.session.replaced_by(action).is_some());
    if replaces {
        ui.colored_label(theme::warning(), "This writes over what is already there.");
    }
    let verb = match purpose {
        _ if replaces => "Replace",
        Purpose::Save | Purpose::Write(_) => "Save",
        Purpose::Add | Purpose::Prop(_) => "Add",
        Purpose::Locate(_) | Purpose::LocateToOpen(_) => "Use this file",
        Purpose::Compare => "Compare",
        Purpose::Open | Purpose::OpenFolder => "Open",
    };
    let outcome = answers::ui(ui, action.map(|action| (verb, action)), cx);
    if matches!(outcome, Outcome::Open) && ui.memory(|memory| memory.focused().is_none()) {
        widgets::focus_and_select(ui, &field, text);
    }
    outcome
}

/// Reads a path as a shell or a file manager would have it pasted: in quotes, as a file URI, or from `~`.
fn typed_path(text: &str) -> Option<PathBuf> {
    let text = text.trim().trim_matches(['"', '\'']);
    if let Some(uri) = text.strip_prefix("file://") {
        return Some(percent_encoding::percent_decode_str(uri).decode_utf8_lossy().as_ref().into());
    }
    let from_home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    from_home.or((!text.is_empty()).then(|| text.into()))
}
