//! The pointer over the model: it moves the camera, and picks joints and vertices.

use egui::{Align2, PointerButton, Rect, Role, Sense, Ui, WidgetInfo, vec2};
use glam::Vec2;

use super::{gizmo, handles};
use crate::scene::{pick_joint, pick_vertex};
use crate::session::{CameraMove, StageAction};
use crate::ui::{Cx, theme};

/// Returns the rectangle to draw the model in.
pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) -> Rect {
    let stage = cx.stage;
    let (rect, response) = ui.allocate_exact_size(ui.available_size().max(vec2(1.0, 1.0)), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Viewport"));
    let to_glam = |vector: egui::Vec2| Vec2::new(vector.x, vector.y);
    if stage.viewport.size != to_glam(rect.size()) {
        cx.act(CameraMove::Resize(to_glam(rect.size())));
    }

    let drag = to_glam(response.drag_delta()) / rect.height();
    if drag != Vec2::ZERO {
        let orbits = response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift);
        cx.act(if orbits { CameraMove::Orbit(drag) } else { CameraMove::Pan(drag) });
    }
    let zoom = ui.input(|input| input.zoom_delta() * (0.003 * input.smooth_scroll_delta().y).exp());
    if response.hovered() && zoom != 1.0 {
        cx.act(CameraMove::Zoom(zoom));
    }
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
        let (at, projection) = (to_glam(pointer - rect.min), stage.viewport.projection());
        let joint = pick_joint(stage.character.shapes(), &stage.character.palette, &stage.look, &projection, at);
        let vertex = || pick_vertex(stage.model(), &stage.character.palette, &stage.look, &projection, at);
        cx.act(match joint.is_none().then(vertex).flatten() {
            Some((part, vertex)) => StageAction::Pick(part, vertex),
            None => StageAction::Select(joint),
        });
    }
    gizmo::ui(ui, rect, cx);
    handles::ui(ui, rect, cx);
    if stage.document().built.files.is_empty() {
        let text = "Drop a model or a setup here, or choose File > Open.";
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, text, theme::body(), theme::text());
    }
    rect
}
