//! The middle of the window, where the model is drawn: its toolbar, the pointer in it, and all that lies over it.

mod banners;
mod crowd;
pub(super) mod gizmo;
mod handles;
mod labels;
pub(super) mod legend;
mod pointer;
mod retarget_offer;
pub(super) mod screen;
mod statistics;
mod status_line;
mod toolbar;

use egui::{Frame, Margin, Panel, Rect, Ui};
pub(crate) use labels::labels_ui;
use statistics::Statistics;

use super::Cx;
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
pub(super) fn ui(ui: &mut Ui, frame: Frame, state: &mut State, cx: &mut Cx<'_>) -> Rect {
    Panel::top("toolbar").frame(frame.inner_margin(Margin::symmetric(6, 4))).show(ui, |ui| toolbar::ui(ui, cx));
    let viewport = egui::CentralPanel::no_frame().show(ui, |ui| pointer::ui(ui, cx)).inner;
    if let Some(statistics) = &state.statistics {
        statistics::ui(ui, viewport, statistics, cx.stage);
    }
    status_line::begin(ui.ctx(), legend::place(viewport, cx.stage));
    crowd::ui(ui, viewport, &mut state.crowd, cx);
    if !banners::ui(ui, viewport, cx) {
        retarget_offer::ui(ui, viewport, &mut state.answered, cx);
    }
    banners::remarks_ui(ui, viewport, &mut state.remark, cx);
    viewport
}
