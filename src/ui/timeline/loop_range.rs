//! The part of the ruler that plays. In the Mix view it is saved; in the Clip view it lasts as long as its clip plays.

use egui::{CursorIcon, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::ruler::Scale;
use crate::document::Change;
use crate::session::{Mode, PlayCommand};
use crate::ui::commands::End;
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::{Cx, theme};

pub fn set(range_s: Option<[f64; 2]>, cx: &mut Cx<'_>) {
    match cx.stage.transport().mode {
        Mode::Clip => cx.act(PlayCommand::SetClipRange(range_s)),
        Mode::Mix => cx.act(Change::LoopRange(range_s)),
    }
}

/// In a clip it goes to the nearest frame. If it passes the other end, that goes back to the end of the ruler.
pub fn move_end(end: End, time_s: f64, cx: &mut Cx<'_>) {
    let transport = cx.stage.transport();
    let (rate, whole_s, before_s) = (transport.frame_rate(), transport.duration_s(), transport.range_s());
    let time_s =
        if transport.mode == Mode::Clip { ((time_s * rate).round() / rate).clamp(0.0, whole_s) } else { time_s };
    let range_s = match end {
        End::First => [time_s, if time_s < before_s[1] { before_s[1] } else { whole_s }],
        End::Last => [if before_s[0] < time_s { before_s[0] } else { 0.0 }, time_s],
    };
    if range_s[0] < range_s[1] && Some(range_s) != transport.chosen_range_s() {
        set(Some(range_s), cx);
    }
}

/// A band along the ruler with a grip at each end and a cross to clear it. What lies outside is dimmed in `below`.
pub fn grips_ui(ui: &Ui, ruler: Rect, below: Rect, scale: &Scale, cx: &mut Cx<'_>) {
    let Some(range_s) = cx.stage.transport().chosen_range_s() else { return };
    let (painter, [from, to]) =
        (ui.painter().with_clip_rect(ruler.union(below)), range_s.map(|end_s| scale.x_of(end_s)));
    painter.rect_filled(ruler.with_min_x(from).with_max_x(to), 0.0, theme::warning().gamma_multiply(0.16));
    for outside in [below.with_max_x(from), below.with_min_x(to)] {
        painter.rect_filled(outside, 0.0, theme::panel().gamma_multiply(0.55));
    }
    for (end, name, x) in [(End::First, "Range start", from - 3.0), (End::Last, "Range end", to + 3.0)] {
        let rect = Rect::from_center_size(pos2(x, ruler.center().y), vec2(6.0, ruler.height()));
        painter.rect_filled(rect, 2.0, theme::warning());
        let grip = ui.interact(rect.expand2(vec2(3.0, 0.0)).intersect(ruler), ui.scope_id().with(name), Sense::DRAG);
        grip.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
        let dragged_s = scale.drag(&grip.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal), range_s[end as usize]);
        let is_on_its_side = |time_s: &f64| {
            (*time_s - range_s[1 - end as usize]) * if end == End::First { -1.0 } else { 1.0 }
                > 0.6 / cx.stage.transport().frame_rate()
        };
        if let Some(time_s) = dragged_s.map(|time_s| scale.tidy(time_s)).filter(is_on_its_side) {
            move_end(end, time_s, cx);
        }
    }
    let place = Rect::from_center_size(pos2((to + 17.0).min(ruler.right() - 26.0), ruler.center().y), vec2(16.0, 16.0));
    let cross = ui.interact(place, ui.scope_id().with("clear the range"), Sense::CLICK);
    cross.widget_info(|| WidgetInfo::labeled(Role::Button, true, "Clear the range"));
    painter.circle_filled(place.center(), 8.0, if cross.hovered() { theme::lit() } else { theme::raised() });
    icons::paint(&painter, Icon::Cross, place.center(), theme::text());
    if cross.on_hover_text("Clear the range").clicked() {
        set(None, cx);
    }
}

pub fn switch_ui(ui: &mut Ui, rect: Rect, cx: &mut Cx<'_>) {
    let (range_s, whole_s) = (cx.playback().loop_range_s, cx.stage.transport().range_s());
    let mut ui = ui.new_child(
        egui::UiBuilder::new().id_salt("range").max_rect(rect).layout(egui::Layout::left_to_right(egui::Align::Center)),
    );
    let switch = ui
        .checkbox(&mut range_s.is_some(), "Loop range")
        .on_hover_text("Play only between two grips on the ruler (I, O)");
    if switch.changed() {
        cx.act(Change::LoopRange(range_s.is_none().then_some([0.0, whole_s[1].max(1.0)])));
    }
    if let Some([from_s, to_s]) = range_s {
        ui.weak(format!("{} to {}", cx.unit.text(from_s), cx.unit.text(to_s)));
    }
}
