//! The middle of the window, where the model is drawn: its toolbar, the pointer in it, and all that lies over it.

mod axes;
mod banners;
mod crowd;
pub(super) mod driving;
pub(super) mod gizmo;
mod handles;
pub(super) mod labels;
mod pointer;
mod retarget_offer;
pub(super) mod screen;
mod statistics;
mod status_line;
mod toolbar;

use egui::{Frame, Margin, Panel, Rect, Ui};
pub(crate) use labels::labels_ui;
use statistics::Statistics;

use super::commands::Command;
use super::{Cx, shortcuts, theme};
use crate::document::FileKey;

#[derive(Default)]
pub(crate) struct State {
    /// While the overlay is on; the window fills it in.
    pub statistics: Option<Statistics>,
    crowd: crowd::Held,
    remark: banners::ShownRemark,
    /// The added files that the user has said whether to retarget.
    answered: Vec<FileKey>,
}

impl State {
    pub(super) fn reset(&mut self) {
        self.answered.clear();
    }
}

/// Returns the rectangle to draw the model in.
pub(super) fn ui(ui: &mut Ui, frame: Frame, is_bare: bool, state: &mut State, cx: &mut Cx<'_>) -> Rect {
    if !is_bare {
        Panel::top("toolbar").frame(frame.inner_margin(Margin::symmetric(6, 4))).show(ui, |ui| toolbar::ui(ui, cx));
    }
    let viewport = egui::CentralPanel::no_frame().show(ui, |ui| pointer::ui(ui, cx)).inner;
    if let Some(statistics) = &state.statistics {
        statistics::ui(ui, viewport, statistics, cx.stage);
    }
    status_line::begin(ui.ctx(), labels::legend_place(viewport, cx.stage));
    crowd::ui(ui, viewport, &mut state.crowd, cx);
    driving::card_ui(ui, viewport, cx);
    if !banners::ui(ui, viewport, cx) {
        retarget_offer::ui(ui, viewport, &mut state.answered, cx);
    }
    banners::remarks_ui(ui, viewport, &mut state.remark, cx);
    if is_bare {
        let text = format!("{} shows the panels", shortcuts::of(Command::HidePanels).keys_text(ui));
        ui.painter().text(
            viewport.center_top() + egui::vec2(0.0, 4.0),
            egui::Align2::CENTER_TOP,
            text,
            theme::small(),
            theme::weak(),
        );
    }
    viewport
}

/// The banners and remarks alone, over something that has taken the viewport's place.
pub(super) fn messages_ui(ui: &Ui, over: Rect, state: &mut State, cx: &mut Cx<'_>) {
    status_line::begin(ui.ctx(), None);
    banners::ui(ui, over, cx);
    banners::remarks_ui(ui, over, &mut state.remark, cx);
}
