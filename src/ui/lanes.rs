//! The Mix view's lanes: one for each layer, with a bar for each cue.

use egui::{
    Color32, CursorIcon, Painter, Rect, Response, Role, Sense, Shape, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};

use super::ruler::Scale;
use super::widgets::{self, clip_label, source_label};
use super::{Cx, theme};
use crate::anim::{Setup, Source, Span};
use crate::viewer::Focus;

pub const HEADER_WIDTH: f32 = 190.0;
const LANE_HEIGHT: f32 = 34.0;
const HANDLE_WIDTH: f32 = 10.0;

const VIA_COLOR: Color32 = Color32::from_rgb(84, 90, 104);
const BAR_COLORS: [Color32; 6] = [
    Color32::from_rgb(58, 108, 170),
    Color32::from_rgb(52, 132, 116),
    Color32::from_rgb(158, 98, 52),
    Color32::from_rgb(122, 88, 168),
    Color32::from_rgb(160, 74, 104),
    Color32::from_rgb(104, 124, 54),
];

#[derive(Default)]
pub struct State {
    /// While a bar or a fade's edge is dragged, the value that it had at the start.
    grabbed_s: Option<f64>,
}

impl State {
    pub fn is_dragging(&self) -> bool {
        self.grabbed_s.is_some()
    }

    /// The value that a drag has brought `value_s` to.
    fn drag(&mut self, response: &Response, value_s: f64, scale: &Scale) -> Option<f64> {
        let moved = response.total_drag_delta().filter(|_| response.dragged_by(egui::PointerButton::Primary))?;
        let time_s = *self.grabbed_s.get_or_insert(value_s) + f64::from(moved.x) / scale.points_per_second();
        Some(((time_s * 100.0).round() / 100.0).max(0.0))
    }
}

pub fn ui(ui: &mut Ui, rect: Rect, scale: &Scale, state: &mut State, cx: &mut Cx<'_>) {
    if ui.ctx().dragged_id().is_none() {
        state.grabbed_s = None;
    }
    let mut ui = ui.new_child(egui::UiBuilder::new().id_salt("lanes").max_rect(rect));
    ui.spacing_mut().item_spacing.y = 0.0;
    let area = egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
    area.scroll_source(egui::scroll_area::ScrollSource::SCROLL_BAR | egui::scroll_area::ScrollSource::MOUSE_WHEEL)
        .show(&mut ui, |ui| {
            for layer in 0..cx.viewer.setup().layers.len() {
                let (lane, _) = ui.allocate_exact_size(vec2(ui.available_width(), LANE_HEIGHT), Sense::hover());
                let (header, track) = lane.split_left_right_at_x(lane.left() + HEADER_WIDTH);
                widgets::fitted_text(ui.painter(), header, &format!("Layer {}", layer + 1), theme::body(), theme::TEXT);
                let mut ui = ui.new_child(egui::UiBuilder::new().id_salt(("track", layer)).max_rect(track));
                ui.shrink_clip_rect(track);
                track_ui(&ui, track, layer, scale, state, cx);
            }
        });
}

fn track_ui(ui: &Ui, track: Rect, layer: usize, scale: &Scale, state: &mut State, cx: &mut Cx<'_>) {
    let (viewer, model) = (cx.viewer, cx.viewer.model());
    let (spans, cues) = (viewer.transport.mixer.spans(layer), &viewer.setup().layers[layer].cues);
    ui.painter().hline(track.x_range(), track.top() + 0.5, (1.0, theme::HOVER));
    for (index, span) in spans.iter().enumerate() {
        let (cue, next) = (&cues[span.cue], spans.get(index + 1));
        let end_x = next.map_or(track.right(), |next| scale.x_of(next.start_s + next.fade_s));
        let bar = Rect::from_x_y_ranges(scale.x_of(span.start_s)..=end_x, track.y_range().shrink(4.0));
        if !bar.intersects(track) {
            continue;
        }
        let focus = Focus::Cue { layer, cue: span.cue };
        let name =
            span.via.map_or_else(|| source_label(model, &cue.source), |via| format!("via {}", clip_label(model, via)));
        let own = bar.with_max_x(next.map_or(end_x, |next| scale.x_of(next.start_s)).max(bar.left() + 6.0));
        let fade_x = scale.x_of(span.start_s + span.fade_s).min(end_x);
        paint_bar(ui.painter(), bar, fade_x, color(viewer.setup(), span, &cue.source), viewer.focus == focus);
        let text = own.with_min_x(fade_x.min(own.right() - 50.0).max(own.left()).max(track.left()) + 9.0);
        widgets::fitted_text(ui.painter(), text, &name, theme::body(), Color32::WHITE);

        let id = ui.scope_id().with((span.cue, span.via.is_some()));
        let body = ui.interact(own, id, Sense::CLICK | Sense::DRAG).on_hover_cursor(CursorIcon::Grab);
        body.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Cue {name}")));
        if body.clicked() || body.drag_started() {
            cx.act(focus);
        }
        if let Some(at_s) = state.drag(&body, cue.at_s, scale).filter(|&at_s| at_s != cue.at_s) {
            cx.edit(|setup| setup.layers[layer].cues[span.cue].at_s = at_s);
        }
        // A transition's fades are set in its table.
        if span.via.is_none() && (index == 0 || spans[index - 1].via.is_none()) {
            let edge = Rect::from_center_size(
                pos2(fade_x.max(bar.left() + 2.0), bar.center().y),
                vec2(HANDLE_WIDTH, bar.height()),
            );
            let handle =
                ui.interact(edge, id.with("fade"), Sense::DRAG).on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
            handle.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Fade into {name}")));
            let color =
                if handle.hovered() || handle.dragged() { Color32::WHITE } else { Color32::from_white_alpha(120) };
            ui.painter().rect_filled(edge.shrink2(vec2(3.5, 5.0)), 1.5, color);
            if handle.drag_started() {
                cx.act(focus);
            }
            if let Some(fade_s) = state.drag(&handle, cue.fade_s, scale).filter(|&fade_s| fade_s != cue.fade_s) {
                cx.edit(|setup| setup.layers[layer].cues[span.cue].fade_s = fade_s);
            }
        }
    }
}

/// Colours go to sources in order of first use, so that neighbours differ and a repeated clip matches itself.
fn color(setup: &Setup, span: &Span, source: &Source) -> Color32 {
    let first_use = setup.layers.iter().flat_map(|layer| &layer.cues).position(|cue| cue.source == *source);
    first_use.filter(|_| span.via.is_none()).map_or(VIA_COLOR, |index| BAR_COLORS[index % BAR_COLORS.len()])
}

/// The bar rises over its fade, so that what it replaces still shows above the slope.
fn paint_bar(painter: &Painter, bar: Rect, fade_x: f32, color: Color32, focused: bool) {
    let corners = vec![bar.left_bottom(), pos2(fade_x, bar.top()), bar.right_top(), bar.right_bottom()];
    let outline = if focused { Stroke::new(1.5, Color32::WHITE) } else { Stroke::new(1.0, theme::WELL) };
    if fade_x - bar.left() < 1.0 {
        painter.rect(bar, 2.0, color, outline, StrokeKind::Middle);
    } else {
        painter.add(Shape::convex_polygon(corners, color, outline));
    }
}
