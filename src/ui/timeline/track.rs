//! Zooming, scrubbing and the playhead, around the ruler and the Mix view's lanes.

use egui::{CursorIcon, PointerButton, Rect, Response, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::ruler::{self, Scale};
use super::{curves, distance, lanes, loop_range, markers};
use crate::document::{ClipKey, Keyed};
use crate::session::{Mode, PlayCommand};
use crate::ui::{Cx, theme};

const RULER_HEIGHT: f32 = 24.0;
const KEYS_HEIGHT: f32 = 16.0;
/// Room at each end, so that the first and last key can be grabbed.
pub const MARGIN: f32 = 14.0;

#[derive(Default)]
pub struct State {
    /// The stretch of time in view; `None` is all of it.
    zoom: Option<[f64; 2]>,
    /// What that zoom was chosen for.
    subject: Option<(Mode, Option<ClipKey>)>,
    /// The length that the ruler last spanned.
    span_s: f64,
}

impl State {
    pub fn is_zoomed(&self) -> bool {
        self.zoom.is_some()
    }

    pub fn fit(&mut self) {
        self.zoom = None;
    }
}

pub fn ui(ui: &mut Ui, state: &mut State, curves: Option<&mut curves::State>, cx: &mut Cx<'_>) {
    let (stage, transport) = (cx.stage, cx.stage.transport());
    let mixing = transport.mode == Mode::Mix;
    let subject = Some((transport.mode, transport.clip_view_clip().map(|clip| clip.key(cx.keys()))));
    if std::mem::replace(&mut state.subject, subject) != state.subject {
        state.fit();
    }
    // Dragging a cue changes the mix's length, and the ruler must not slide under the pointer meanwhile.
    if ui.ctx().dragged_id().is_none() || !mixing || state.span_s == 0.0 {
        let duration_s = transport.duration_s();
        state.span_s = if transport.driving.is_some() {
            // In leaps, so that the take does not crawl as it grows.
            10.0 * (duration_s / 8.0).max(1.0).log2().ceil().exp2()
        } else if mixing {
            (1.25 * duration_s).max(4.0)
        } else if duration_s > 0.0 {
            duration_s
        } else {
            1.0
        };
    }

    let (whole, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    let header_width = if mixing { lanes::HEADER_WIDTH } else { curves.as_ref().map_or(0.0, |_| curves::HEADER_WIDTH) };
    let track = whole.with_min_x(whole.left() + header_width);
    let response = ui.interact(track, ui.scope_id().with("timeline"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Timeline"));
    let scale_of = |state: &State| {
        let [from_s, to_s] = state.zoom.unwrap_or([0.0, state.span_s]);
        Scale { x: track.x_range().shrink(MARGIN), from_s, to_s }
    };
    let (ruler, below) = track.split_top_bottom_at_y(track.top() + RULER_HEIGHT);
    let (keys, rest) = below.split_top_bottom_at_y(below.top() + KEYS_HEIGHT);
    zoom(ui, &response, scale_of(state), state);
    let scale = scale_of(state);

    let painter = ui.painter().with_clip_rect(track.intersect(ui.clip_rect()));
    painter.rect_filled(track, 0.0, theme::well());
    ruler::paint(&painter, ruler, &scale, cx.unit.frame_rate);
    let ruler_keys = &stage.character.ruler_keys;
    ruler::paint_keys(&painter, keys, &scale, &ruler_keys.all, theme::weak().gamma_multiply(0.75));
    ruler::paint_keys(&painter, keys, &scale, &ruler_keys.selected, theme::joint());
    if let Some(points) = stage.overlays.comparison.as_ref().and_then(|view| view.plot()).filter(|_| curves.is_none()) {
        distance::paint(&painter, rest.with_min_y(rest.bottom() - distance::HEIGHT), &scale, points);
    }
    // Among curves and lanes, a double click is for those.
    let marking = if curves.is_some() || mixing { keys } else { below };
    if let Some(curves) = curves {
        curves::ui(ui, curves, [whole.with_max_x(track.left()), rest], (&response, &scale), cx);
    }
    if mixing {
        lanes::ui(ui, rest.with_min_x(whole.left()), &scale, cx);
        loop_range::switch_ui(
            ui,
            Rect::from_x_y_ranges(whole.left()..=track.left() - 6.0, ruler.top()..=keys.bottom()),
            cx,
        );
    } else {
        markers::flags_ui(ui, below, &scale, cx);
    }
    loop_range::grips_ui(ui, ruler, below, &scale, cx);
    let beyond = track.with_min_x(scale.x_of(transport.duration_s()).max(track.left()) + 5.0);
    painter.rect_filled(beyond, 0.0, theme::panel().gamma_multiply(0.55));
    playhead(&painter, track, scale.x_of(transport.position_s()));

    if let Some(pointer) =
        response.interact_pointer_pos().filter(|pointer| response.double_clicked() && marking.contains(*pointer))
    {
        markers::add(scale.time_of(pointer.x), cx);
    }
    let held = response.is_pointer_button_down_on() && ui.input(|input| input.pointer.primary_down());
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| held || response.clicked()) {
        let (time_s, rate) = (scale.time_of(pointer.x), transport.frame_rate());
        let time_s = if ui.input(|input| input.modifiers.shift) { (time_s * rate).round() / rate } else { time_s };
        let time_s = time_s.clamp(0.0, transport.duration_s());
        if transport.playing
            || (time_s - transport.position_s()).abs() > 1e-9
            || ui.input(|input| input.pointer.any_pressed())
        {
            cx.act(PlayCommand::Seek(time_s));
        }
        ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
    }
}

/// The wheel zooms about the pointer; a sideways scroll, or a drag with another button, pans.
fn zoom(ui: &Ui, response: &Response, scale: Scale, state: &mut State) {
    let Some(pointer) = ui.ctx().pointer_latest_pos() else { return };
    let (mut factor, mut shift) = (1.0, 0.0);
    if ui.rect_contains_pointer(response.rect) {
        let scroll = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta));
        (factor, shift) = (ui.input(|input| input.zoom_delta()) * (0.005 * scroll.y).exp(), scroll.x);
    }
    if response.dragged() && !response.dragged_by(PointerButton::Primary) {
        shift += response.drag_delta().x;
    }
    if factor == 1.0 && shift == 0.0 {
        return;
    }
    let (width_s, anchor_s) = (scale.to_s - scale.from_s, scale.time_of(pointer.x));
    let new_width_s = (width_s / f64::from(factor)).max(1e-4 * state.span_s.min(100.0));
    let from_s =
        anchor_s - (anchor_s - scale.from_s) * new_width_s / width_s - f64::from(shift) / scale.points_per_second();
    let from_s = from_s.min(state.span_s - new_width_s).max(0.0);
    state.zoom = (new_width_s < state.span_s).then_some([from_s, from_s + new_width_s]);
}

fn playhead(painter: &egui::Painter, track: Rect, x: f32) {
    painter.vline(x, track.y_range(), (1.5, theme::playhead()));
    let tip = pos2(x, track.top());
    let corners = [vec2(-5.5, 0.0), vec2(5.5, 0.0), vec2(5.5, 5.0), vec2(0.0, 10.0), vec2(-5.5, 5.0)];
    painter.add(Shape::convex_polygon(corners.map(|corner| tip + corner).to_vec(), theme::playhead(), Stroke::NONE));
}
