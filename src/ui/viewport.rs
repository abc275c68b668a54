//! The space where the model is drawn: its toolbar, and the pointer in it.

use egui::{Align2, Button, PointerButton, Popup, Pos2, Rect, Role, Sense, Ui, WidgetInfo, vec2};
use glam::{Vec2, Vec3};

use super::shortcuts::{self, Command};
use super::{Cx, gizmo, handles, shading, theme, widgets};

use crate::model::Bounds;
use crate::view::{Projection, Viewpoint, pick_joint, pick_vertex};
use crate::viewer::{Action, CameraMove, ShownPose, Toggle, Viewer};

pub fn toolbar_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let viewer = cx.viewer;
    let toggle = |toggle: Toggle| (viewer.is_on(toggle), Command::Toggle(toggle), Action::from(toggle));
    let look = |side: Viewpoint| (false, Command::Look(side), Action::from(CameraMove::LookFrom(side)));
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        shading::list_ui(ui, cx);
        ui.separator();
        tool_ui(ui, "Bones", toggle(Toggle::Bones), cx);
        tool_ui(ui, "Names", toggle(Toggle::Names), cx);
        tool_ui(ui, "Ghosts", toggle(Toggle::Ghosts), cx);
        let more = [Toggle::Axes, Toggle::DeformingOnly, Toggle::Trails, Toggle::Bounds, Toggle::Gizmo];
        tool_menu_ui(ui, "More…", &more.map(toggle), cx);
        ui.separator();
        for (name, pose) in [("Rest pose", ShownPose::Rest), ("Bind pose", ShownPose::Bind)] {
            let on = viewer.shown_pose == pose;
            tool_ui(ui, name, (on, Command::Pose(pose), if on { ShownPose::Animated } else { pose }.into()), cx);
        }
        ui.separator();
        tool_ui(ui, "Frame", (false, Command::FrameAll, CameraMove::FrameAll.into()), cx);
        let sides = [Viewpoint::Front, Viewpoint::Side, Viewpoint::Top, Viewpoint::ThreeQuarter];
        tool_menu_ui(ui, "Look…", &sides.map(look), cx);
        tool_ui(ui, "Follow", toggle(Toggle::FollowRoot), cx);
    });
}

/// Whether it is on, the command that names it, and what a click does.
type Tool = (bool, Command, Action);

fn tool_ui(ui: &mut Ui, name: &str, (on, command, action): Tool, cx: &mut Cx<'_>) {
    if ui.add(Button::selectable(on, name)).on_hover_text(shortcuts::tooltip(ui, command)).clicked() {
        cx.act(action);
    }
}

/// The button is lit while any of its tools is on.
fn tool_menu_ui(ui: &mut Ui, name: &str, tools: &[Tool], cx: &mut Cx<'_>) {
    Popup::menu(&ui.add(Button::selectable(tools.iter().any(|tool| tool.0), name))).show(|ui| {
        for (on, command, action) in tools {
            let shortcut = shortcuts::of(*command);
            let item = widgets::menu_item(shortcut.name, *on, ui.ctx().format_shortcut(&shortcut.keys));
            if ui.add(item).clicked() {
                cx.act(action.clone());
            }
        }
    });
}

fn projection(viewer: &Viewer) -> Projection {
    viewer.view.camera.projection(viewer.viewport(), Bounds::EMPTY)
}

/// Where a point of the model is in the window; `None` behind the camera.
pub fn on_screen(viewer: &Viewer, viewport: Rect, point: Vec3) -> Option<Pos2> {
    projection(viewer).project(point).map(|at| viewport.min + vec2(at.x, at.y))
}

/// Returns the rectangle to draw the model in.
pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) -> Rect {
    let viewer = cx.viewer;
    let (rect, response) = ui.allocate_exact_size(ui.available_size().max(vec2(1.0, 1.0)), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Viewport"));
    let to_glam = |vector: egui::Vec2| Vec2::new(vector.x, vector.y);
    if viewer.viewport() != to_glam(rect.size()) {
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
        let at = to_glam(pointer - rect.min);
        let joint = pick_joint(&viewer.rig, &viewer.palette, &viewer.view, &projection(viewer), at);
        let vertex = || pick_vertex(viewer.model(), &viewer.palette, &viewer.view, &projection(viewer), at);
        cx.act(match joint.is_none().then(vertex).flatten() {
            Some((part, vertex)) => Action::Pick(part, vertex),
            None => Action::Select(joint),
        });
    }
    gizmo::ui(ui, rect, cx);
    handles::ui(ui, rect, cx);
    if viewer.document.files.is_empty() {
        let text = "Drop a model or a setup here, or choose File > Open.";
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, text, theme::body(), theme::text());
    }
    rect
}
