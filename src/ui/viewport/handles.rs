//! The IK targets and poles in the viewport, to drag.

use egui::{Color32, CursorIcon, Painter, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, vec2};
use glam::{Affine3A, Vec2, Vec3};

use super::screen::on_screen;
use crate::anim::IkGoal;
use crate::document::{Change, IkSpec, node_label};
use crate::session::{Focus, ShownPose, Stage};
use crate::ui::Cx;

const RADIUS: f32 = 8.0;
const COLOR: Color32 = Color32::from_rgb(255, 110, 200);

struct Handle {
    chain: usize,
    is_pole: bool,
    /// In model space.
    position: Vec3,
    /// From the space that the chain gives it in.
    model_from_own: Affine3A,
}

fn handles(stage: &Stage) -> impl Iterator<Item = Handle> {
    let chains =
        stage.character.setup().ik.iter().enumerate().filter(|_| stage.character.shown_pose == ShownPose::Animated);
    chains.flat_map(move |(chain, ik)| {
        let pole = if let IkGoal::Reach { pole } = ik.goal { pole } else { None };
        let points = [Some(ik.target), pole].into_iter().flatten().zip([false, true]);
        points.map(move |(point, is_pole)| {
            let model_from_own = stage.character.model_from_target(ik.follows.filter(|_| !is_pole));
            Handle { chain, is_pole, position: model_from_own.transform_point3(point), model_from_own }
        })
    })
}

/// A handle moves parallel to the screen; orbit to move it in depth.
pub fn ui(ui: &Ui, viewport: Rect, cx: &mut Cx<'_>) {
    let stage = cx.stage;
    for Handle { chain, is_pole, position, model_from_own } in handles(stage) {
        let Some(centre) = on_screen(stage, viewport, position) else { continue };
        let id = stage.document().ik_ids[chain];
        let area = Rect::from_center_size(centre, vec2(3.0, 3.0) * RADIUS).intersect(viewport);
        let grip = ui
            .interact(area, ui.scope_id().with(("ik", id, is_pole)), Sense::DRAG)
            .on_hover_and_drag_cursor(CursorIcon::Move);
        let name = format!(
            "{} of {}",
            if is_pole { "Pole" } else { "Target" },
            node_label(stage.model(), stage.character.setup().ik[chain].tip)
        );
        grip.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
        if grip.drag_started() {
            cx.act(Focus::Ik(id));
        }
        let drag = Vec2::new(grip.drag_delta().x, grip.drag_delta().y) / viewport.height();
        if let Some(mut moved) = cx.playback().ik.get(id).filter(|_| drag != Vec2::ZERO).cloned() {
            let shift = model_from_own.inverse().transform_vector3(stage.viewport.view.camera.drag_at(position, drag));
            match &mut moved {
                IkSpec { goal: IkGoal::Reach { pole: Some(pole) }, .. } if is_pole => *pole += shift,
                IkSpec { target, .. } => *target += shift,
            }
            cx.act(Change::Ik(id, moved));
        }
    }
}

/// A ring for a target and a diamond for a pole, each tied by dashes to the joint that it pulls.
pub fn paint(painter: &Painter, viewport: Rect, stage: &Stage) {
    for Handle { chain, is_pole, position, .. } in handles(stage) {
        let Some(centre) = on_screen(stage, viewport, position).filter(|centre| viewport.contains(*centre)) else {
            continue;
        };
        let ik = &stage.character.setup().ik[chain];
        let color = if stage.selection.focus == Focus::Ik(stage.document().ik_ids[chain]) {
            COLOR
        } else {
            COLOR.gamma_multiply(0.75)
        };
        let pulled =
            stage.model().ancestors(ik.tip).take(if is_pole { ik.bones / 2 } else { 0 }).last().unwrap_or(ik.tip);
        let joint: Option<Pos2> = on_screen(stage, viewport, stage.character.position(pulled));
        if let Some(joint) = joint.filter(|joint| joint.distance(centre) < 1e4) {
            painter.extend(Shape::dashed_line(&[joint, centre], Stroke::new(1.0, color), 4.0, 4.0));
        }
        if is_pole {
            let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)]
                .map(|corner| centre + corner * RADIUS);
            painter.add(Shape::closed_line(corners.to_vec(), Stroke::new(2.0, color)));
        } else {
            painter.circle(centre, RADIUS, Color32::from_black_alpha(70), Stroke::new(2.0, color));
            painter.circle_filled(centre, 2.0, color);
        }
    }
}
