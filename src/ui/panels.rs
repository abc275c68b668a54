//! Lays out the window's regions.

use std::path::PathBuf;

use egui::{Frame, Margin, Panel, Rect, Ui, Vec2};

use super::layout::Side;
use super::shortcuts::{self, Typing};
use super::{Cx, Layout, browser, commands, dialogs, inspector, lists, menu, theme, timeline, viewport};
use crate::scene::{BACKGROUND, LIGHT_BACKGROUND};
use crate::session::{Action, Focus, Session, StageAction};

const NARROW_WIDTH: f32 = 1000.0;

#[derive(Default)]
pub(crate) struct Panels {
    pub layout: Layout,
    pub dialogs: dialogs::State,
    pub viewport: viewport::State,
    lists: lists::State,
    timeline: timeline::State,
    browser: browser::State,
    /// Whether a text field had the keyboard at the end of the last frame.
    was_typing: bool,
    /// The same for a menu or a list. Keys belong to that while it is open.
    had_popup: bool,
}

impl Panels {
    /// Forgets what belonged to the last document.
    pub fn reset(&mut self) {
        self.dialogs.reset();
        self.viewport.reset();
        self.lists.reset();
        self.timeline.reset();
    }

    /// Lets go of the thumbnails: when the grid is hidden, or for another egui context, to which they are sent anew.
    pub fn forget_pictures(&mut self) {
        self.browser = browser::State::default();
    }

    /// Returns what the user asked for, and the space that is left for the model. `recent` are the files last opened.
    pub fn ui(&mut self, ui: &mut Ui, session: &Session, recent: &[PathBuf]) -> (Vec<Action>, Rect) {
        let cx = &mut Cx::new(session, self.layout.ruler_in_seconds);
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
        viewport::driving::take_keys(ui, cx);
        if self.dialogs.open.is_none() && session.messages.question.is_none() && !self.had_popup {
            cx.commands = shortcuts::take_pressed(
                ui,
                Typing { in_last_frame: self.was_typing, in_clip_search: self.lists.clips.searching },
            );
            self.run_commands(cx);
        }

        let frame = Frame::new().fill(theme::panel()).inner_margin(Margin::symmetric(8, 6));
        let (size, shows_statistics) = (ui.available_size(), self.viewport.statistics.is_some());
        if !self.layout.is_bare || session.shown_browser().is_some() {
            let bar = Panel::top("menu").frame(frame.inner_margin(Margin::symmetric(6, 3)));
            bar.show(ui, |ui| menu::ui(ui, &self.layout, shows_statistics, recent, cx));
        }
        let viewport = match session.shown_browser() {
            Some(shown) => {
                let grid = browser::ui(ui, frame, shown, &mut self.browser, cx);
                viewport::messages_ui(ui, grid, &mut self.viewport, cx);
                Rect::ZERO
            }
            None => {
                self.forget_pictures();
                self.panels_ui(ui, frame, size, cx);
                viewport::ui(ui, frame, self.layout.is_bare, &mut self.viewport, cx)
            }
        };
        dialogs::ui(ui, &mut self.dialogs, cx);
        self.run_commands(cx);
        if cx.actions.iter().any(|action| {
            matches!(
                action,
                Action::Stage(StageAction::Focus(Focus::Findings | Focus::Setup | Focus::Edits | Focus::Edit(_)))
            )
        }) {
            self.layout.set_open(Side::Right, true);
        }
        (self.was_typing, self.had_popup) = (ui.ctx().text_edit_focused(), egui::Popup::is_any_open(ui.ctx()));
        (std::mem::take(&mut cx.actions), viewport)
    }

    /// The three around the viewport. `size` is the window's.
    fn panels_ui(&mut self, ui: &mut Ui, frame: Frame, size: Vec2, cx: &mut Cx<'_>) {
        if !self.layout.is_bare {
            timeline::ui(ui, frame, size.y, &mut self.timeline, &mut self.layout, cx);
        }
        // In a small window the viewport keeps a good third, and the widths that the user chose are not written over.
        let most_share = if size.x < NARROW_WIDTH { 0.28 } else { 0.4 };
        let side = |panel: Panel, width: f32, least: f32| {
            panel.resizable(true).default_size(width).size_range(least..=(most_share * size.x).max(least))
        };
        let remember = |kept: &mut f32, shown: Rect| *kept = if size.x < NARROW_WIDTH { *kept } else { shown.width() };
        if self.layout.is_open(Side::Left) {
            let (left, plots) = (
                side(Panel::left("left"), self.layout.left_width, 200.0).frame(Frame::NONE),
                self.timeline.curves.open,
            );
            let left = left.show(ui, |ui| lists::ui(ui, frame, &mut self.lists, &mut self.layout, plots, cx));
            remember(&mut self.layout.left_width, left.response.rect);
        }
        if self.layout.is_open(Side::Right) {
            let right = side(Panel::right("right"), self.layout.right_width, 250.0).frame(frame);
            remember(&mut self.layout.right_width, right.show(ui, |ui| inspector::ui(ui, cx)).response.rect);
        }
    }

    fn run_commands(&mut self, cx: &mut Cx<'_>) {
        let Self { layout, dialogs, viewport, lists, timeline, browser, .. } = self;
        let mut regions = commands::Regions { layout, dialogs, viewport, lists, timeline, browser };
        for command in std::mem::take(&mut cx.commands) {
            commands::run(command, &mut regions, cx);
        }
    }
}
