//! The model's axes in the viewport's upper right corner. A click on an end looks from there.

use egui::{Align2, Color32, Rect, Role, Sense, Ui, Vec2, WidgetInfo, vec2};
use glam::Vec3;

use crate::session::CameraMove;
use crate::ui::{Cx, theme};

const REACH: f32 = 27.0;
const END_RADIUS: f32 = 8.0;

pub fn ui(ui: &Ui, viewport: Rect, cx: &mut Cx<'_>) {
    let centre = viewport.right_top() + vec2(-1.0, 1.0) * (REACH + END_RADIUS + 8.0);
    let (view_from_model, painter) =
        (cx.stage.viewport.view.camera.rotation().inverse(), ui.painter().with_clip_rect(viewport));
    let mut ends: Vec<(usize, f32, Vec3)> = (0..3)
        .flat_map(|axis| [1.0, -1.0].map(|sign| (axis, sign, view_from_model * Vec3::AXES[axis] * sign)))
        .collect();
    ends.sort_by(|a, b| a.2.z.total_cmp(&b.2.z));
    for (axis, sign, seen) in ends {
        let (at, color, letter) = (centre + vec2(seen.x, -seen.y) * REACH, theme::axes()[axis], ["X", "Y", "Z"][axis]);
        let name = format!("Look from {}{letter}", if sign > 0.0 { "+" } else { "-" });
        let end = ui.interact(
            Rect::from_center_size(at, Vec2::splat(2.0 * END_RADIUS + 2.0)),
            ui.scope_id().with(&name),
            Sense::CLICK,
        );
        end.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
        if sign > 0.0 {
            painter.line_segment([centre, at], (2.0, color));
            painter.circle_filled(at, END_RADIUS, color);
            painter.text(at, Align2::CENTER_CENTER, letter, theme::small(), theme::well());
        } else {
            painter.circle(at, END_RADIUS - 1.5, color.gamma_multiply(0.25), (1.2, color.gamma_multiply(0.8)));
        }
        if end.hovered() {
            painter.circle(at, END_RADIUS + 1.0, Color32::TRANSPARENT, (1.5, theme::strong()));
        }
        if end.on_hover_text(name).clicked() {
            // The end that faces the camera hides its opposite, so it leads there.
            cx.act(CameraMove::LookFromAxis(Vec3::AXES[axis] * if seen.z > 0.9999 { -sign } else { sign }));
        }
    }
}
