//! The space where the model is drawn: its toolbar, the pointer in it, and the labels over it.

use egui::{Align2, Button, Color32, PointerButton, Pos2, Rect, Role, Sense, Ui, WidgetInfo, vec2};
use glam::{Vec2, Vec3};

use super::shortcuts::{self, Command};
use super::{Cx, handles, markers, theme};
use crate::document::node_label;
use crate::model::{Bounds, plain};
use crate::view::{Projection, Viewpoint, pick_joint};
use crate::viewer::{Action, CameraMove, ShownPose, Toggle, Viewer};

/// More would not fit on any screen.
const MOST_LABELS: usize = 300;

pub fn toolbar_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let viewer = cx.viewer;
    let mut button = |ui: &mut Ui, name: &str, on: bool, command: Command, action: Action| {
        if ui.add(Button::selectable(on, name)).on_hover_text(shortcuts::tooltip(ui, command)).clicked() {
            cx.act(action);
        }
    };
    let row_ui = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let bones = [
            ("Bones", Toggle::Bones),
            ("Names", Toggle::Names),
            ("Axes", Toggle::Axes),
            ("Deforming", Toggle::DeformingOnly),
        ];
        for (name, toggle) in bones {
            button(ui, name, viewer.is_on(toggle), Command::Toggle(toggle), toggle.into());
        }
        ui.separator();
        for (name, pose) in [("Rest pose", ShownPose::Rest), ("Bind pose", ShownPose::Bind)] {
            let on = viewer.shown_pose == pose;
            button(ui, name, on, Command::Pose(pose), if on { ShownPose::Animated } else { pose }.into());
        }
        ui.separator();
        button(ui, "Frame", false, Command::FrameAll, CameraMove::FrameAll.into());
        for (name, viewpoint) in [("Front", Viewpoint::Front), ("Side", Viewpoint::Side), ("Top", Viewpoint::Top)] {
            button(ui, name, false, Command::Look(viewpoint), CameraMove::LookFrom(viewpoint).into());
        }
        let follow = Toggle::FollowRoot;
        button(ui, "Follow", viewer.is_on(follow), Command::Toggle(follow), follow.into());
    };
    ui.horizontal_wrapped(row_ui);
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
        cx.act(Action::Select(joint));
    }
    handles::ui(ui, rect, cx);
    if viewer.document.files.is_empty() {
        let text = "Drop a model or a setup here, or choose File > Open.";
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, text, theme::body(), theme::TEXT);
    }
    rect
}

/// Paints names, handles and notes. Call it once the frame's actions are applied, so that they do not trail the model.
pub fn labels_ui(ui: &Ui, viewport: Rect, viewer: &Viewer) {
    let painter = ui.painter().with_clip_rect(viewport);
    paint_names(&painter, viewport, viewer);
    handles::paint(&painter, viewport, viewer);
    paint_notes(&painter, viewport, viewer);
}

/// In the lower left corner: the root's speed, and the markers just passed.
fn paint_notes(painter: &egui::Painter, viewport: Rect, viewer: &Viewer) {
    let speed = viewer.root_path.iter().map(|path| (format!("Root speed {:.2} units/s", path.speed), theme::WARNING));
    let passed = viewer.setup().markers.iter().enumerate().filter(|&(index, _)| viewer.transport.flash(index) > 0.0);
    let passed = passed.map(|(index, marker)| {
        (plain(&marker.name), markers::color(viewer, index).gamma_multiply(viewer.transport.flash(index).sqrt()))
    });
    let mut corner = viewport.left_bottom() + vec2(10.0, -8.0);
    for (text, color) in speed.chain(passed) {
        corner.y = painter.text(corner, Align2::LEFT_BOTTOM, text, theme::body(), color).top() - 2.0;
    }
}

fn paint_names(painter: &egui::Painter, viewport: Rect, viewer: &Viewer) {
    let view = &viewer.view;
    let others = view.drawn_joints(&viewer.rig).filter(|&joint| view.bones.names && view.selected != Some(joint));
    let mut taken: Vec<Rect> = Vec::new();
    for joint in view.selected.into_iter().chain(others) {
        let Some(anchor) = on_screen(viewer, viewport, viewer.palette.model_from_node[joint.0].translation.into())
        else {
            continue;
        };
        if taken.len() == MOST_LABELS || !viewport.contains(anchor) {
            continue;
        }
        let color = if view.selected == Some(joint) { theme::JOINT } else { theme::TEXT };
        let galley = painter.layout_no_wrap(node_label(viewer.model(), joint), theme::small(), color);
        // A name goes to the right of its joint, or else to the left, or else is left out.
        let places = [(Align2::LEFT_CENTER, 9.0), (Align2::RIGHT_CENTER, -9.0)];
        let places = places
            .map(|(align, gap)| align.anchor_size(anchor + vec2(gap, 0.0), galley.size()).expand2(vec2(3.0, 0.5)));
        if let Some(place) = places.into_iter().find(|place| !taken.iter().any(|other| other.intersects(*place))) {
            painter.rect_filled(place, 3.0, Color32::from_black_alpha(165));
            painter.galley(place.min + vec2(3.0, 0.5), galley, color);
            taken.push(place);
        }
    }
}
