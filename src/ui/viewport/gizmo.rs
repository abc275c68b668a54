//! Three rings that turn the selected joint about its own axes.

use egui::{CursorIcon, Painter, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo};
use glam::{Quat, Vec3};

use super::screen::on_screen;
use crate::document::{Change, Keyed};
use crate::model::NodeId;
use crate::session::{Stage, Toggle};
use crate::ui::{Cx, theme};

const RADIUS_PT: f32 = 62.0;
const GRAB_RADIUS_PT: f32 = 8.0;
const SEGMENTS: usize = 96;

/// A point of a ring on the screen.
#[derive(Clone, Copy, Default)]
pub struct Spot {
    pub at: Pos2,
    pub axis: usize,
    /// The way that a positive turn moves it.
    tangent: Vec2,
    in_front: bool,
}

/// The spots of each ring in turn; none unless there is a joint to turn.
pub fn spots(stage: &Stage, viewport: Rect) -> Option<(NodeId, Vec<Spot>)> {
    let node = stage.selection.joint.filter(|_| stage.is_on(Toggle::Gizmo))?;
    let (camera, own) = (&stage.viewport.view.camera, stage.character.palette.model_from_node[node.0]);
    // The joint's own scale is left out, since a turn comes after it. Mirrors above it are kept.
    let above =
        stage.model().nodes[node.0].parent.map(|it| stage.character.palette.model_from_node[it.0]).unwrap_or_default();
    let axes = Vec3::AXES
        .map(|axis| above.transform_vector3(stage.character.pose.local(node).rotation * axis).normalize_or(axis));
    let centre = Vec3::from(own.translation);
    let radius = camera.drag_at(centre, glam::Vec2::X * RADIUS_PT / viewport.height()).length();
    let spot = |step: usize| {
        let axis = step / SEGMENTS;
        let offset = |step: usize| {
            let (sin, cos) = (std::f32::consts::TAU * step as f32 / SEGMENTS as f32).sin_cos();
            (axes[(axis + 1) % 3] * cos + axes[(axis + 2) % 3] * sin) * radius
        };
        let [at, next] = [step, step + 1].map(|step| on_screen(stage, viewport, centre + offset(step)));
        let in_front = offset(step).dot(camera.rotation() * Vec3::Z) > -0.1 * radius;
        Some(Spot { at: at?, axis, tangent: (next? - at?).normalized(), in_front })
    };
    Some((node, (0..3 * SEGMENTS).map(spot).collect::<Option<_>>()?))
}

fn state_id() -> egui::Id {
    egui::Id::unique("gizmo")
}

/// A drag along a ring's tangent turns it, which also works on a ring that is seen edge on.
pub fn ui(ui: &Ui, viewport: Rect, cx: &mut Cx<'_>) {
    let held: Option<Spot> = ui.data_mut(|data| data.remove_temp(state_id()));
    let Some((node, spots)) = spots(cx.stage, viewport) else { return };
    let Some(pointer) = ui.input(|input| input.pointer.press_origin().or(input.pointer.hover_pos())) else { return };
    let distance = |spot: &Spot| spot.at.distance(pointer) + if spot.in_front { 0.0 } else { 3.0 };
    let nearest = spots.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let held = held.filter(|_| ui.ctx().is_being_dragged(state_id()));
    let Some(spot) = held.or(nearest.filter(|spot| distance(spot) < GRAB_RADIUS_PT)) else { return };

    let area = Rect::from_center_size(spot.at, Vec2::splat(4.0 * GRAB_RADIUS_PT)).intersect(viewport);
    let grip = ui.interact(area, state_id(), Sense::DRAG).on_hover_and_drag_cursor(CursorIcon::Grab);
    grip.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Turn about {}", ["X", "Y", "Z"][spot.axis])));
    ui.data_mut(|data| data.insert_temp(state_id(), spot));
    let angle_rad = grip.drag_delta().dot(spot.tangent) / RADIUS_PT;
    if angle_rad != 0.0 {
        let turns = &cx.stage.character.setup().turns;
        let before = turns.iter().find(|(joint, _)| *joint == node).map_or(Quat::IDENTITY, |&(_, turn)| turn);
        cx.act(Change::Turn(
            node.key(cx.keys()),
            Some(before * Quat::from_axis_angle(Vec3::AXES[spot.axis], angle_rad)),
        ));
    }
}

pub fn paint(painter: &Painter, viewport: Rect, stage: &Stage) {
    let Some((_, spots)) = spots(stage, viewport) else { return };
    let lit = painter.ctx().data(|data| data.get_temp::<Spot>(state_id())).map(|spot| spot.axis);
    for (axis, ring) in spots.chunks(SEGMENTS).enumerate() {
        let color = if lit == Some(axis) { theme::strong() } else { theme::axes()[axis] };
        let points = ring.iter().map(|spot| spot.at).collect();
        painter.add(Shape::closed_line(points, Stroke::new(1.2, color.gamma_multiply(0.55))));
        for arc in ring.split(|spot| !spot.in_front).filter(|arc| arc.len() > 1) {
            painter.add(Shape::line(arc.iter().map(|spot| spot.at).collect(), Stroke::new(3.0, color)));
        }
    }
}
