//! The questions and pages that take over the window until they are answered.

use std::path::PathBuf;

use egui::{Button, Frame, Id, Key, Modal, TextEdit, Ui, vec2};

use super::{Cx, export, help, picture, theme, widgets};
use crate::document::{Export, Origin};
use crate::viewer::{Picture, Purpose, Request};

pub(crate) enum Dialog {
    /// Asks for a path. `no_service` if that is because the system's dialog did not appear.
    Path {
        purpose: Purpose,
        text: String,
        no_service: bool,
    },
    /// Files were dropped on an open model.
    Dropped(Vec<PathBuf>),
    /// Something is about to lose unsaved edits.
    Unsaved,
    Picture(Picture),
    Export(Export),
    Shortcuts,
    About,
}

impl Dialog {
    pub fn path(purpose: Purpose, no_service: bool) -> Self {
        Self::Path { purpose, text: String::new(), no_service }
    }
}

pub fn ui(ui: &mut Ui, open: &mut Option<Dialog>, cx: &mut Cx<'_>) {
    let Some(dialog) = open else { return };
    let modal = Modal::new(Id::unique(("dialog", std::mem::discriminant(dialog))))
        .frame(Frame::popup(ui.style()).inner_margin(16));
    // Each of these returns whether it is done.
    let shown = modal.show(ui.ctx(), |ui| match dialog {
        Dialog::Path { purpose, text, no_service } => path_ui(ui, *purpose, text, *no_service, cx),
        Dialog::Dropped(paths) => dropped_ui(ui, paths, cx),
        Dialog::Unsaved => unsaved_ui(ui, cx),
        Dialog::Picture(choices) => picture::ui(ui, choices, cx),
        Dialog::Export(choices) => export::ui(ui, choices, cx),
        Dialog::Shortcuts => help::shortcuts_ui(ui),
        Dialog::About => help::about_ui(ui),
    });
    if shown.inner || shown.should_close() {
        *open = None;
    }
}

/// A row of buttons and then Cancel. Enter presses the first.
pub fn answers_ui(ui: &mut Ui, answers: impl IntoIterator<Item = (&'static str, Request)>, cx: &mut Cx<'_>) -> bool {
    let entered = ui.memory(|memory| memory.focused().is_none()) && ui.input(|input| input.key_pressed(Key::Enter));
    ui.add_space(6.0);
    let row = ui.horizontal(|ui| {
        let mut done = false;
        for (index, (name, request)) in answers.into_iter().enumerate() {
            if ui.add(Button::new(name).selected(index == 0)).clicked() || (entered && index == 0) {
                cx.act(request);
                done = true;
            }
        }
        ui.button("Cancel").clicked() || done
    });
    row.inner
}

fn dropped_ui(ui: &mut Ui, paths: &[PathBuf], cx: &mut Cx<'_>) -> bool {
    ui.set_width(400.0);
    let others = if paths.len() > 1 { format!(" and {} more", paths.len() - 1) } else { String::new() };
    ui.heading(Origin::File(paths[0].clone()).title() + &others);
    widgets::hint(ui, &format!("Add the clips to {}, or open in its place?", cx.viewer.document.title()));
    answers_ui(ui, [("Add clips", Request::Add(paths.to_vec())), ("Open", Request::Open(paths.to_vec()))], cx)
}

fn unsaved_ui(ui: &mut Ui, cx: &mut Cx<'_>) -> bool {
    ui.set_width(400.0);
    ui.heading("Save the setup first?");
    widgets::hint(ui, &format!("Your edits to the setup of {} will be lost otherwise.", cx.viewer.document.title()));
    answers_ui(ui, [("Save", Request::Proceed { save: true }), ("Discard", Request::Proceed { save: false })], cx)
}

fn path_ui(ui: &mut Ui, purpose: Purpose, text: &mut String, no_service: bool, cx: &mut Cx<'_>) -> bool {
    ui.set_width(460.0);
    ui.heading(purpose.title());
    if no_service {
        widgets::hint(ui, "The system's file dialog did not appear. It needs xdg-desktop-portal or zenity.");
    }
    let hint = match purpose {
        Purpose::Save => "/path/to/setup.toml".to_owned(),
        Purpose::Write(task) => format!("/path/to/name.{}", task.extension()),
        Purpose::Open | Purpose::Add => "/path/to/character.glb".to_owned(),
    };
    let field = TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY).margin(vec2(6.0, 4.0));
    let field = ui.add(field).accessible_name("Path");
    if typed_path(text).is_some_and(|path| path.is_relative())
        && let Ok(folder) = std::env::current_dir()
    {
        widgets::hint(ui, &format!("In {}", crate::model::escape_controls(&folder.to_string_lossy())));
    }
    let request = typed_path(text).map(|path| purpose.request(vec![path]));
    let verb = match &request {
        Some(Request::SaveTo(path)) if path.exists() => "Replace the file",
        Some(Request::Write(task, path)) if task.replaces(path, cx.viewer) => "Replace",
        Some(Request::SaveTo(_) | Request::Write(..)) => "Save",
        Some(Request::Add(_)) => "Add",
        _ => "Open",
    };
    if verb.starts_with("Replace") {
        ui.colored_label(theme::warning(), "This writes over what is already there.");
    }
    let done = answers_ui(ui, request.map(|request| (verb, request)), cx);
    if !done && ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
        // So that typing replaces a suggested name.
        let mut state = TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
        state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all_str(text)));
        state.store(ui.ctx(), field.id);
    }
    done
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
