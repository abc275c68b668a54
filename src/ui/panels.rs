//! Lays out the window's regions.

use std::path::PathBuf;

use egui::{Frame, Margin, Panel, Rect, Ui};

use super::shortcuts::{self, Typing};
use super::{Cx, Layout, commands, dialogs, inspector, lists, menu, theme, timeline, viewport};
use crate::scene::{BACKGROUND, LIGHT_BACKGROUND};
use crate::session::{Action, Session, StageAction};

#[derive(Default)]
pub(crate) struct Panels {
    pub layout: Layout,
    pub dialogs: dialogs::State,
    pub viewport: viewport::State,
    lists: lists::State,
    timeline: timeline::State,
    /// Whether a text field had the keyboard at the end of the last frame.
    was_typing: bool,
}

impl Panels {
    /// Forgets what belonged to the last document.
    pub fn reset(&mut self) {
        self.dialogs.reset();
        self.viewport.reset();
        self.lists.reset();
        self.timeline.reset();
    }

    /// Returns what the user asked for, and the space that is left for the model. `recent` are the files last opened.
    pub fn ui(&mut self, ui: &mut Ui, session: &Session, recent: &[PathBuf]) -> (Vec<Action>, Rect) {
        let cx = &mut Cx::new(session);
        theme::choose(ui.ctx(), self.layout.light_theme);
        ui.set_style(ui.ctx().global_style());
        let background = Some(if self.layout.light_theme { LIGHT_BACKGROUND } else { BACKGROUND });
        if session.stage.viewport.view.background != background {
            cx.act(StageAction::SetBackground(background));
        }
        let (pressed, down) = ui.input(|input| (input.pointer.any_pressed(), input.pointer.any_down()));
        if session.editor.history().in_gesture() && (pressed || !(down || ui.ctx().text_edit_focused())) {
            cx.act(Action::EndGesture);
        }
        if self.dialogs.open.is_none() && session.messages.question.is_none() {
            cx.commands = shortcuts::take_pressed(
                ui,
                Typing { in_last_frame: self.was_typing, in_clip_search: self.lists.clips.searching },
            );
            self.run_commands(cx);
        }

        let frame = Frame::new().fill(theme::panel()).inner_margin(Margin::symmetric(8, 6));
        let (size, shows_statistics) = (ui.available_size(), self.viewport.statistics.is_some());
        Panel::top("menu")
            .frame(frame.inner_margin(Margin::symmetric(6, 3)))
            .show(ui, |ui| menu::ui(ui, &mut self.layout, shows_statistics, recent, cx));
        timeline::ui(ui, frame, 0.7 * size.y, &mut self.timeline, &mut self.layout, cx);

        let side = |panel: Panel, width: f32, least: f32| {
            panel.resizable(true).default_size(width).size_range(least..=(0.4 * size.x).max(least))
        };
        let left = side(Panel::left("left"), self.layout.left_width, 190.0).frame(Frame::NONE);
        let plots = self.timeline.curves.open;
        let left = left.show(ui, |ui| lists::ui(ui, frame, &mut self.lists, &mut self.layout, plots, cx));
        self.layout.left_width = left.response.rect.width();
        let right = side(Panel::right("right"), self.layout.right_width, 260.0).frame(frame);
        self.layout.right_width = right.show(ui, |ui| inspector::ui(ui, cx)).response.rect.width();

        let viewport = viewport::ui(ui, frame, &mut self.viewport, cx);
        self.run_commands(cx);
        dialogs::ui(ui, &mut self.dialogs, cx);
        self.was_typing = ui.ctx().text_edit_focused();
        (std::mem::take(&mut cx.actions), viewport)
    }

    fn run_commands(&mut self, cx: &mut Cx<'_>) {
        let Self { dialogs, viewport, lists, timeline, .. } = self;
        let mut regions = commands::Regions { dialogs, viewport, lists, timeline };
        for command in std::mem::take(&mut cx.commands) {
            commands::run(command, &mut regions, cx);
        }
    }
}
