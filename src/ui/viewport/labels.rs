//! What is written over the model: names, weights and notes.

use egui::{Align2, Color32, Painter, Rect, Ui, vec2};
use glam::Vec3;

use super::screen::on_screen;
use super::{gizmo, handles, legend, status_line};
use crate::document::node_label;
use crate::model::{NodeId, counted, escape_controls};
use crate::session::{Stage, Toggle};
use crate::ui::theme;

/// More would not fit on any screen.
const MOST_LABELS: usize = 300;
const GAP: f32 = 9.0;

/// Call it once the frame's actions are applied, so that nothing trails the model.
pub fn labels_ui(ui: &Ui, viewport: Rect, stage: &Stage) {
    let painter = ui.painter().with_clip_rect(viewport);
    gizmo::paint(&painter, viewport, stage);
    paint_names(&painter, viewport, stage);
    handles::paint(&painter, viewport, stage);
    paint_notes(&painter, viewport, stage);
    legend::paint(&painter, viewport, stage);
}

/// In the lower left corner.
fn paint_notes(painter: &Painter, viewport: Rect, stage: &Stage) {
    let needs_joint = (stage.is_on(Toggle::Gizmo) || stage.is_on(Toggle::Trails)) && stage.selection.joint.is_none();
    let states = [
        stage.overlays.root_path.as_ref().map(|path| format!("Root speed {:.2} units/s", path.speed)),
        stage.overlays.motion.bounds.filter(|[_, all]| !all.is_empty()).map(|[_, all]| {
            let [x, y, z] = (all.max - all.min).to_array();
            format!("The whole motion spans {x:.2} × {y:.2} × {z:.2}")
        }),
        (!stage.character.setup().turns.is_empty()).then(|| {
            format!("{} turned by hand (Shift+E resets)", counted(stage.character.setup().turns.len(), "joint"))
        }),
        needs_joint.then(|| {
            format!("Select a joint to {}", if stage.is_on(Toggle::Gizmo) { "turn it" } else { "see its trail" })
        }),
    ];
    let passed =
        stage.character.setup().markers.iter().enumerate().filter(|&(index, _)| stage.transport().flash(index) > 0.0);
    let passed = passed.map(|(index, marker)| {
        (
            escape_controls(&marker.name),
            theme::marker(stage.transport().flash(index)).gamma_multiply(stage.transport().flash(index).sqrt()),
        )
    });
    let (corner, margin) = (viewport.left_bottom() + vec2(8.0, -8.0), vec2(5.0, 1.0));
    for (text, color) in states.into_iter().flatten().map(|text| (text, theme::warning())).chain(passed) {
        let galley = painter.layout_no_wrap(text, theme::body(), color);
        let place =
            status_line::claim(painter.ctx(), Align2::LEFT_BOTTOM.anchor_size(corner, galley.size() + 2.0 * margin));
        painter.rect_filled(place, 3.0, theme::panel().gamma_multiply_u8(color.a()));
        painter.galley(place.min + margin, galley, color);
    }
}

/// The selected joint and the picked vertex's joints have first claim on the space.
fn paint_names(painter: &Painter, viewport: Rect, stage: &Stage) {
    let (look, model) = (&stage.look, stage.model());
    let mut taken: Vec<Rect> = Vec::new();
    let mut weighted: &[(NodeId, f32)] = &[];
    if let Some(vertex) = stage.selection.picked.as_ref().map(|picked| &picked.vertex) {
        weighted = &vertex.joints;
        if let Some(at) = on_screen(stage, viewport, vertex.positions(model, &stage.character.palette)[0]) {
            painter.circle(at, 4.5, Color32::WHITE, (1.5, Color32::BLACK));
        }
    }
    let weight_of = |joint: NodeId| weighted.iter().find(|it| it.0 == joint).map(|it| it.1);
    let named =
        look.drawn_joints(stage.character.shapes()).filter(|&joint| look.bones.names && weight_of(joint).is_none());
    let others = weighted.iter().map(|it| it.0).chain(named).filter(|&joint| look.selected != Some(joint));
    for joint in look.selected.into_iter().chain(others) {
        let position = Vec3::from(stage.character.palette.model_from_node[joint.0].translation);
        let Some(anchor) = on_screen(stage, viewport, position).filter(|&anchor| viewport.contains(anchor)) else {
            continue;
        };
        // A name goes to the right of its joint, or else to the left, or else is left out.
        let sides = [(Align2::LEFT_CENTER, anchor + vec2(GAP, 0.0)), (Align2::RIGHT_CENTER, anchor - vec2(GAP, 0.0))];
        let free = |size: egui::Vec2| {
            let places = sides.map(|(align, start)| align.anchor_size(start, size).expand2(vec2(3.0, 0.5)));
            places.into_iter().find(|place| !taken.iter().any(|other| other.intersects(*place)))
        };
        // In a crowd of joints, most are turned away before their text is laid out.
        if taken.len() == MOST_LABELS || free(vec2(4.0, 10.0)).is_none() {
            continue;
        }
        let color = if look.selected == Some(joint) { theme::joint() } else { theme::text() };
        let text = node_label(model, joint) + &weight_of(joint).map(|it| format!("  {it:.2}")).unwrap_or_default();
        let galley = painter.layout_no_wrap(text, theme::small(), color);
        if let Some(place) = free(galley.size()) {
            painter.rect_filled(place, 3.0, theme::well().gamma_multiply(0.75));
            painter.galley(place.min + vec2(3.0, 0.5), galley, color);
            taken.push(place);
        }
    }
}
