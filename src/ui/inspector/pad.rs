//! A plane's pad: its members and their triangles, with the point that plays. All of them can be dragged.

use egui::{Align2, CursorIcon, Pos2, Rect, Role, Sense, Ui, WidgetInfo, pos2, remap, vec2};
use glam::Vec2;

use crate::anim::Layout;
use crate::document::{Keys, StopSpec};
use crate::ui::{theme, widgets};

const HEIGHT: f32 = 170.0;

/// Returns where the user has put the point, if they have.
pub fn ui(ui: &mut Ui, keys: &Keys, spots: &mut [StopSpec<Vec2>], point: Vec2) -> Option<Vec2> {
    let (rect, pad) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::CLICK | Sense::DRAG);
    pad.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Blend pad"));
    // The view must not slide under a member that is being dragged.
    let held = ui.data(|data| data.get_temp(pad.id)).filter(|_| ui.ctx().dragged_id().is_some());
    let [least, most] = held.unwrap_or_else(|| bounds(spots));
    ui.data_mut(|data| data.insert_temp(pad.id, [least, most]));
    let field = rect.shrink2(vec2(26.0, 18.0));
    let on_pad = |at: Vec2| {
        pos2(remap(at.x, least.x..=most.x, field.x_range()), remap(at.y, least.y..=most.y, field.y_range().flipped()))
    };
    let on_plane = |at: Pos2| {
        let at = rect.clamp(at);
        let exact = Vec2::new(
            remap(at.x, field.x_range(), least.x..=most.x),
            remap(at.y, field.y_range().flipped(), least.y..=most.y),
        );
        let steps = (most - least).map(|size| 10f32.powf((100.0 / size).log10().round()).max(1.0));
        (exact * steps).round() / steps
    };

    let (painter, layout) = (ui.painter_at(rect), Layout::plane(spots.iter().map(|it| it.position)));
    painter.rect_filled(rect, 4.0, theme::well());
    for edge in layout.edges() {
        painter.line_segment(edge.map(|member| on_pad(spots[member].position)), (1.0, theme::line()));
    }
    let shares = layout.shares(point);
    for (at, spot) in spots.iter_mut().enumerate() {
        let (centre, name, share) = (on_pad(spot.position), widgets::source_label(keys, &spot.source), shares.of(at));
        let grip = ui.interact(Rect::from_center_size(centre, vec2(11.0, 11.0)), pad.id.with(at), Sense::DRAG);
        grip.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Member {name}")));
        painter.circle_filled(centre, 16.0 * share.sqrt(), theme::accent().gamma_multiply(0.6));
        painter.circle_filled(centre, 3.5, if grip.hovered() { theme::strong() } else { theme::weak() });
        let text = widgets::fitted(&painter, &name.as_str().into(), &theme::small(), 0.33 * rect.width());
        let text =
            painter.layout_no_wrap(text, theme::small(), if share > 0.0 { theme::text() } else { theme::weak() });
        let place = Align2::CENTER_TOP.anchor_size(centre + vec2(0.0, 4.0), text.size());
        painter.galley(
            pos2(place.left().min(rect.right() - place.width() - 2.0).max(rect.left() + 2.0), place.top()),
            text,
            theme::text(),
        );
        let grip =
            grip.on_hover_and_drag_cursor(CursorIcon::Move).on_hover_text(format!("{name}: {:.0}%", 100.0 * share));
        if let Some(pointer) =
            grip.interact_pointer_pos().filter(|_| grip.total_drag_delta().is_some_and(|it| it != egui::Vec2::ZERO))
        {
            spot.position = on_plane(pointer);
        }
    }
    painter.circle_stroke(rect.shrink(5.0).clamp(on_pad(point)), 7.0, (2.0, theme::ink(theme::PARAMETER)));
    pad.interact_pointer_pos().map(on_plane).filter(|&moved| moved != point)
}

/// Around the members, and never flat.
fn bounds(spots: &[StopSpec<Vec2>]) -> [Vec2; 2] {
    let positions = || spots.iter().map(|it| it.position);
    let (least, most) = (positions().fold(Vec2::ZERO, Vec2::min), positions().fold(Vec2::ZERO, Vec2::max));
    let longest = Some((most - least).max_element()).filter(|it| *it > 0.0).unwrap_or(2.0);
    let margin =
        Vec2::select((most - least).cmplt(Vec2::splat(0.01 * longest)), Vec2::splat(longest / 2.0), Vec2::ZERO);
    [least - margin, most + margin]
}
