//! What the session asks before it does something that could lose work.

use egui::Ui;

use super::answers::{self, Outcome};
use crate::document::file_title;
use crate::session::{FileAction, Purpose, Question};
use crate::ui::{Cx, widgets};

pub fn ui(ui: &mut Ui, question: &Question, cx: &mut Cx<'_>) -> Outcome {
    let open = cx.stage.document().title();
    // The first answer is what Enter gives, so where two would write, it is the one that loses nothing.
    let (heading, text, choices) = match question.clone() {
        Question::Dropped(paths) => {
            let others = if paths.len() > 1 { format!(" and {} more", paths.len() - 1) } else { String::new() };
            let heading = file_title(&paths[0]) + &others;
            let choices = vec![("Add clips", FileAction::Add(paths.clone())), ("Open", FileAction::Open(paths))];
            (heading, format!("Add the clips to {open}, or open in its place?"), choices)
        }
        Question::Unsaved => (
            "Save the setup first?".to_owned(),
            format!("Your edits to the setup of {open} will be lost otherwise."),
            vec![("Save", FileAction::Save), ("Discard", FileAction::Discard)],
        ),
        Question::SetupChanged { path, found } => (
            format!("Another program changed {}", file_title(&path)),
            "Replacing the file loses those changes. Loading them sets yours aside, and Undo brings yours back."
                .to_owned(),
            vec![
                ("Save as…", FileAction::Choose(Purpose::Save)),
                ("Replace", FileAction::SaveOver { path, found }),
                ("Load its changes", FileAction::LoadSetup),
            ],
        ),
        Question::Replace { path, action } => (
            format!("Replace {}?", file_title(&path)),
            "There is already a file of that name.".to_owned(),
            vec![("Replace", action)],
        ),
        Question::StillWriting { title } => (
            format!("{title} is still being written"),
            "If you quit now, it is not saved.".to_owned(),
            vec![("Quit when it is saved", FileAction::QuitWhenWritten), ("Quit now", FileAction::QuitWithoutWriting)],
        ),
    };
    ui.set_width(400.0);
    ui.heading(heading);
    widgets::hint(ui, &text);
    answers::ui(ui, choices, cx)
}
