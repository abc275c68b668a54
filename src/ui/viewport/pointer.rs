//! The pointer over the model: it moves the camera, and picks joints and vertices.

use egui::{Align2, Event, MouseWheelUnit, PointerButton, Rect, Response, Role, Sense, Ui, WidgetInfo, vec2};
use glam::Vec2;

use super::{axes, gizmo, handles};
use crate::scene::{pick_joint, pick_vertex};
use crate::session::{CameraMove, Focus, PlayCommand, StageAction};
use crate::ui::inspector::retargeting::{Whose, choose_joint};
use crate::ui::{Cx, theme};

fn to_glam(vector: egui::Vec2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

/// Returns the rectangle to draw the model in.
pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) -> Rect {
    let (rect, response) = ui.allocate_exact_size(ui.available_size().max(vec2(1.0, 1.0)), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Viewport"));
    if cx.stage.viewport.size != to_glam(rect.size()) {
        cx.act(CameraMove::Resize(to_glam(rect.size())));
    }
    let drag = to_glam(response.drag_delta()) / rect.height();
    if drag != Vec2::ZERO {
        // The middle button is as in Blender, and the right one as in most viewers.
        let pans = response.dragged_by(PointerButton::Secondary) || ui.input(|input| input.modifiers.shift);
        cx.act(if pans { CameraMove::Pan(drag) } else { CameraMove::Orbit(drag) });
    }
    scroll(ui, &response, cx);
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
        click(to_glam(pointer - rect.min), response.double_clicked(), ui.input(|it| it.modifiers.shift), cx);
    }
    if cx.stage.overlays.clip_grid.lineup.is_none() {
        gizmo::ui(ui, rect, cx);
        handles::ui(ui, rect, cx);
    }
    axes::ui(ui, rect, cx);
    if cx.stage.document().built.files.is_empty() {
        let text = "Drop a model, a setup or a folder here, or choose File > Open.";
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, text, theme::body(), theme::text());
    }
    rect
}

/// A wheel or a pinch zooms towards the pointer. Two fingers on a trackpad orbit, and with Shift pan.
fn scroll(ui: &Ui, viewport: &Response, cx: &mut Cx<'_>) {
    let Some(pointer) = viewport.hover_pos() else { return };
    // egui spreads a scroll over the frames after its event, so the kind of the last one is kept.
    let mut is_trackpad = ui.data(|data| data.get_temp(viewport.id)).unwrap_or(false);
    let mut swipe = Vec2::ZERO;
    let (pinch, wheel, pans) = ui.input(|input| {
        for event in &input.events {
            if let Event::MouseWheel { unit, delta, modifiers, .. } = event {
                is_trackpad = *unit == MouseWheelUnit::Point;
                swipe += if is_trackpad && !modifiers.command { to_glam(*delta) } else { Vec2::ZERO };
            }
        }
        (input.zoom_delta(), to_glam(input.smooth_scroll_delta()), input.modifiers.shift)
    });
    ui.data_mut(|data| data.insert_temp(viewport.id, is_trackpad));
    let (wheel, height) = (if is_trackpad { Vec2::ZERO } else { wheel }, viewport.rect.height());
    let (swipe, zoom) = ((swipe + wheel.with_y(0.0)) / height, pinch * (0.003 * wheel.y).exp());
    if swipe != Vec2::ZERO {
        cx.act(if pans { CameraMove::Pan(swipe) } else { CameraMove::Orbit(swipe) });
    }
    if zoom != 1.0 {
        cx.act(CameraMove::Zoom(zoom, to_glam(pointer - viewport.rect.center()) / height));
    }
}

/// A double click sets the pivot; among copies, it plays the nearest one's clip alone.
fn click(at: Vec2, is_double: bool, with_shift: bool, cx: &mut Cx<'_>) {
    let (stage, character, projection) = (cx.stage, &cx.stage.character, cx.stage.viewport.projection());
    if let Some(lineup) = &stage.overlays.clip_grid.lineup {
        let middles =
            lineup.points(stage.viewport.view.camera.rotation(), Vec2::ZERO).into_iter().zip(&stage.selection.clips);
        let nearest = middles
            .filter_map(|(middle, &clip)| Some((projection.project(middle)?.distance(at), clip)))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        return cx.actions.extend(nearest.filter(|_| is_double).map(|(_, clip)| PlayCommand::Crossfade(clip).into()));
    }
    let joint = pick_joint(character.shapes(), &character.palette, &stage.look, &projection, at);
    if let (Focus::Layer(layer), true) = (stage.selection.focus, stage.selection.paints_mask) {
        return joint.into_iter().for_each(|joint| cx.flip_mask(layer, joint, with_shift));
    }
    if let Focus::JointMap { file, role } = stage.selection.focus {
        let source = stage.overlays.source.as_ref().filter(|source| source.file == file);
        let of_source = source.and_then(|it| pick_joint(&it.shapes, &it.joints_in_scene(), &it.look, &projection, at));
        let picked = joint.map(|it| (Whose::Model, it)).or(of_source.map(|it| (Whose::File, it)));
        return picked.into_iter().for_each(|(whose, joint)| choose_joint(file, role, whose, joint, cx));
    }
    let vertex =
        joint.is_none().then(|| pick_vertex(stage.model(), &character.palette, &stage.look, &projection, at)).flatten();
    if !is_double {
        return cx.act(vertex.map_or(StageAction::Select(joint), |(part, vertex)| StageAction::Pick(part, vertex)));
    }
    let on_skin =
        vertex.map(|(part, vertex)| crate::anim::deform(stage.model(), &character.palette, part).positions[vertex]);
    cx.act(on_skin.or(joint.map(|joint| character.position(joint))).map_or(CameraMove::FrameAll, CameraMove::Pivot));
}
