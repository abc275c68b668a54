//! The questions and pages that take over the window until they are answered.

mod answers;
mod export;
mod help;
mod palette;
mod path;
mod picture;
mod questions;
mod rename;

use std::hash::Hash;

use answers::Outcome;
use egui::{Frame, Id, Modal, Ui};

use super::Cx;
use super::widgets::picker::Picker;
use crate::document::Export;
use crate::model::ClipId;
use crate::session::{FileAction, Picture, Purpose, Stage};

pub(crate) enum Dialog {
    /// Asks for a path. `no_service` if that is because the system's dialog did not appear.
    Path {
        purpose: Purpose,
        text: String,
        no_service: bool,
    },
    Picture(Picture),
    Export(Export),
    Rename(rename::Renaming),
    Palette(Picker),
    Shortcuts,
    About,
}

#[derive(Default)]
pub(crate) struct State {
    pub open: Option<Dialog>,
    /// The choices last made for a picture of this model.
    last_picture: Option<Picture>,
}

impl State {
    pub(super) fn reset(&mut self) {
        self.last_picture = None;
    }

    pub(super) fn open_picture(&mut self, stage: &Stage) {
        self.open = Some(Dialog::Picture(self.last_picture.unwrap_or_else(|| picture::first_choices(stage))));
    }

    pub(super) fn open_export(&mut self, stage: &Stage) {
        self.open = Some(Dialog::Export(export::first_choices(stage)));
    }

    pub(super) fn open_rename(&mut self, clips: &[ClipId], stage: &Stage) {
        self.open = Some(Dialog::Rename(rename::Renaming::new(clips, stage)));
    }
}

/// A question of the session's comes before any dialog of the panels' own.
pub(super) fn ui(ui: &Ui, state: &mut State, cx: &mut Cx<'_>) {
    if let Some(question) = &cx.session.messages.question {
        if let Outcome::Cancelled = modal(ui, std::mem::discriminant(question), |ui| questions::ui(ui, question, cx)) {
            cx.act(FileAction::Cancel);
        }
        return;
    }
    let Some(dialog) = &mut state.open else { return };
    let outcome = modal(ui, ("own", std::mem::discriminant(dialog)), |ui| match dialog {
        Dialog::Path { purpose, text, no_service } => path::ui(ui, purpose, text, *no_service, cx),
        Dialog::Picture(choices) => picture::ui(ui, choices, cx),
        Dialog::Export(choices) => export::ui(ui, choices, cx),
        Dialog::Rename(renaming) => rename::ui(ui, renaming, cx),
        Dialog::Palette(picker) => palette::ui(ui, picker, cx),
        Dialog::Shortcuts => help::shortcuts_ui(ui),
        Dialog::About => help::about_ui(ui),
    });
    match (&outcome, dialog) {
        (_, Dialog::Picture(choices)) => state.last_picture = Some(*choices),
        (Outcome::Cancelled, Dialog::Path { .. }) => cx.act(FileAction::Cancel),
        _ => {}
    }
    state.open.take_if(|_| !matches!(outcome, Outcome::Open));
}

fn modal(ui: &Ui, kind: impl Hash + std::fmt::Debug, contents: impl FnOnce(&mut Ui) -> Outcome) -> Outcome {
    let modal = Modal::new(Id::unique(("dialog", kind))).frame(Frame::popup(ui.style()).inner_margin(16));
    let shown = modal.show(ui.ctx(), contents);
    if shown.should_close() && matches!(shown.inner, Outcome::Open) { Outcome::Cancelled } else { shown.inner }
}
