//! What is written over the model: names, weights and notes.

use egui::{Align2, Color32, Painter, Rect, Ui, vec2};
use glam::Vec3;

use super::viewport::on_screen;
use super::{foot, gizmo, handles, markers, shading, theme};
use crate::document::node_label;
use crate::model::{NodeId, counted, escape_controls};
use crate::viewer::{Toggle, Viewer};

/// More would not fit on any screen.
const MOST_LABELS: usize = 300;
const GAP: f32 = 9.0;

/// Call it once the frame's actions are applied, so that nothing trails the model.
pub fn labels_ui(ui: &Ui, viewport: Rect, viewer: &Viewer) {
    let painter = ui.painter().with_clip_rect(viewport);
    gizmo::paint(&painter, viewport, viewer);
    paint_names(&painter, viewport, viewer);
    handles::paint(&painter, viewport, viewer);
    paint_notes(&painter, viewport, viewer);
    shading::paint_legend(&painter, viewport, viewer);
}

/// In the lower left corner.
fn paint_notes(painter: &Painter, viewport: Rect, viewer: &Viewer) {
    let needs_joint = (viewer.is_on(Toggle::Gizmo) || viewer.is_on(Toggle::Trails)) && viewer.view.selected.is_none();
    let states = [
        viewer.root_path.as_ref().map(|path| format!("Root speed {:.2} units/s", path.speed)),
        viewer.motion.bounds.filter(|[_, all]| !all.is_empty()).map(|[_, all]| {
            let [x, y, z] = (all.max - all.min).to_array();
            format!("The whole motion spans {x:.2} × {y:.2} × {z:.2}")
        }),
        (!viewer.turns.is_empty())
            .then(|| format!("{} turned by hand (Shift+E resets)", counted(viewer.turns.len(), "joint"))),
        needs_joint.then(|| {
            format!("Select a joint to {}", if viewer.is_on(Toggle::Gizmo) { "turn it" } else { "see its trail" })
        }),
    ];
    let passed = viewer.setup().markers.iter().enumerate().filter(|&(index, _)| viewer.transport.flash(index) > 0.0);
    let passed = passed.map(|(index, marker)| {
        (
            escape_controls(&marker.name),
            markers::color(viewer, index).gamma_multiply(viewer.transport.flash(index).sqrt()),
        )
    });
    let (corner, margin) = (viewport.left_bottom() + vec2(8.0, -8.0), vec2(5.0, 1.0));
    for (text, color) in states.into_iter().flatten().map(|text| (text, theme::warning())).chain(passed) {
        let galley = painter.layout_no_wrap(text, theme::body(), color);
        let place = foot::claim(painter.ctx(), Align2::LEFT_BOTTOM.anchor_size(corner, galley.size() + 2.0 * margin));
        painter.rect_filled(place, 3.0, theme::panel().gamma_multiply_u8(color.a()));
        painter.galley(place.min + margin, galley, color);
    }
}

/// The selected joint and the picked vertex's joints have first claim on the space.
fn paint_names(painter: &Painter, viewport: Rect, viewer: &Viewer) {
    let (view, model) = (&viewer.view, viewer.model());
    let mut taken: Vec<Rect> = Vec::new();
    let mut weighted: &[(NodeId, f32)] = &[];
    if let Some(vertex) = viewer.picked.as_ref().map(|picked| &picked.vertex) {
        weighted = &vertex.joints;
        if let Some(at) = on_screen(viewer, viewport, vertex.positions(model, &viewer.palette)[0]) {
            painter.circle(at, 4.5, Color32::WHITE, (1.5, Color32::BLACK));
        }
    }
    let weight_of = |joint: NodeId| weighted.iter().find(|it| it.0 == joint).map(|it| it.1);
    let plain = view.drawn_joints(&viewer.rig).filter(|&joint| view.bones.names && weight_of(joint).is_none());
    let others = weighted.iter().map(|it| it.0).chain(plain).filter(|&joint| view.selected != Some(joint));
    for joint in view.selected.into_iter().chain(others) {
        let position = Vec3::from(viewer.palette.model_from_node[joint.0].translation);
        let Some(anchor) = on_screen(viewer, viewport, position).filter(|&anchor| viewport.contains(anchor)) else {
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
        let color = if view.selected == Some(joint) { theme::joint() } else { theme::text() };
        let text = node_label(model, joint) + &weight_of(joint).map(|it| format!("  {it:.2}")).unwrap_or_default();
        let galley = painter.layout_no_wrap(text, theme::small(), color);
        if let Some(place) = free(galley.size()) {
            painter.rect_filled(place, 3.0, theme::well().gamma_multiply(0.75));
            painter.galley(place.min + vec2(3.0, 0.5), galley, color);
            taken.push(place);
        }
    }
}
