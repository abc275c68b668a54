//! The row of buttons that ends a dialog.

use egui::{Button, Key, Ui};

use crate::session::Action;
use crate::ui::Cx;

/// How the user left a dialog in this frame.
pub enum Outcome {
    Open,
    Answered,
    Cancelled,
}

/// A row of buttons and then Cancel. Enter presses the first.
pub fn ui(
    ui: &mut Ui,
    answers: impl IntoIterator<Item = (&'static str, impl Into<Action>)>,
    cx: &mut Cx<'_>,
) -> Outcome {
    let entered = ui.memory(|memory| memory.focused().is_none()) && ui.input(|input| input.key_pressed(Key::Enter));
    ui.add_space(6.0);
    let row = ui.horizontal(|ui| {
        let mut outcome = Outcome::Open;
        for (index, (name, action)) in answers.into_iter().enumerate() {
            if ui.add(Button::new(name).selected(index == 0)).clicked() || (entered && index == 0) {
                cx.act(action);
                outcome = Outcome::Answered;
            }
        }
        if ui.button("Cancel").clicked() { Outcome::Cancelled } else { outcome }
    });
    row.inner
}

/// For a page that asks nothing.
pub fn close_ui(ui: &mut Ui) -> Outcome {
    if ui.button("Close").clicked() { Outcome::Cancelled } else { Outcome::Open }
}
