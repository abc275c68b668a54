//! The part of the Mix view's timeline that plays.

use egui::{CursorIcon, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::ruler::Scale;
use crate::document::Change;
use crate::ui::shortcuts::End;
use crate::ui::{Cx, theme};

/// Moves one end of the range, unless that would leave nothing between them.
pub fn move_end(end: End, time_s: f64, cx: &mut Cx<'_>) {
    let mut range_s = cx.stage.transport().range_s();
    if std::mem::replace(&mut range_s[end as usize], time_s) != time_s && range_s[0] < range_s[1] {
        cx.act(Change::LoopRange(Some(range_s)));
    }
}

/// A band along the top of the ruler, with a grip at each end.
pub fn grips_ui(ui: &Ui, ruler: Rect, scale: &Scale, cx: &mut Cx<'_>) {
    let Some(range_s) = cx.playback().loop_range_s else { return };
    let (painter, [from, to]) = (ui.painter().with_clip_rect(ruler), range_s.map(|end_s| scale.x_of(end_s)));
    painter.rect_filled(ruler.with_min_x(from).with_max_x(to), 0.0, theme::warning().gamma_multiply(0.16));
    for (end, name, x) in [(End::First, "Loop start", from - 3.0), (End::Last, "Loop end", to + 3.0)] {
        let rect = Rect::from_center_size(pos2(x, ruler.center().y), vec2(6.0, ruler.height()));
        painter.rect_filled(rect, 2.0, theme::warning());
        let grip = ui.interact(rect.expand2(vec2(3.0, 0.0)).intersect(ruler), ui.scope_id().with(name), Sense::DRAG);
        grip.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
        if let Some(time_s) =
            scale.drag(&grip.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal), range_s[end as usize])
        {
            move_end(end, scale.tidy(time_s), cx);
        }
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
        ui.weak(format!("{from_s:.2} to {to_s:.2} s"));
    }
}
