//! The bottom of the window: the transport, and under it the Clip view's ruler, the Mix view's lanes or the curves.

mod bars;
mod curves;
mod distance;
mod lanes;
mod loop_range;
mod markers;
mod parameters;
mod ruler;
pub(super) mod track;
mod transport;

use egui::{Frame, Panel, Ui};
pub use loop_range::move_end as move_loop_end;
pub use markers::add as add_marker;
pub use transport::TRAVELS;

use super::layout::Side;
use super::{Cx, Layout};
use crate::session::Mode;

#[derive(Default)]
pub struct State {
    pub curves: curves::State,
    track: track::State,
}

impl State {
    pub fn reset(&mut self) {
        self.track = track::State::default();
    }
}

/// Folded, it keeps the transport.
pub fn ui(ui: &mut Ui, frame: Frame, window_height: f32, state: &mut State, layout: &mut Layout, cx: &mut Cx<'_>) {
    let is_open = layout.is_open(Side::Bottom);
    let mixing = is_open && cx.stage.transport().mode == Mode::Mix;
    let plotting = is_open && state.curves.open && !mixing;
    let resizable = |id: &'static str, height: f32, least: f32| {
        Panel::bottom(id)
            .resizable(true)
            .default_size(height.min(0.42 * window_height))
            .size_range(least..=(0.7 * window_height).max(least))
    };
    let panel = if mixing {
        resizable("mix", layout.mix_height, 140.0)
    } else if plotting {
        resizable("curves", layout.curves_height, 180.0)
    } else if is_open {
        Panel::bottom("clip")
            .resizable(false)
            .exact_size(100.0 + if cx.session.comparing.baseline.is_some() { distance::HEIGHT - 8.0 } else { 0.0 })
    } else {
        Panel::bottom("transport").resizable(false).exact_size(35.0)
    };
    let shown = panel.frame(frame).show(ui, |ui| {
        transport::ui(ui, layout, &mut state.track, &mut state.curves.open, cx);
        if is_open {
            track::ui(ui, &mut state.track, plotting.then_some(&mut state.curves), cx);
        }
    });
    if mixing {
        layout.mix_height = shown.response.rect.height();
    } else if plotting {
        layout.curves_height = shown.response.rect.height();
    }
}
