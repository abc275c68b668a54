//! The selected joint's transform in each space.

use egui::{Align, Grid, Label, Layout, RichText, Ui, vec2};
use glam::{EulerRot, Vec3};

use crate::document::{Change, Keyed, node_label};
use crate::model::{NodeId, Transform};
use crate::session::{StageAction, Toggle};
use crate::ui::{Cx, theme, widgets};

const NAME_WIDTH: f32 = 58.0;

pub fn ui(ui: &mut Ui, node: NodeId, cx: &mut Cx<'_>) {
    let (stage, model) = (cx.stage, cx.stage.model());
    let kind = match (stage.character.shapes().is_joint[node.0], stage.character.shapes().deforms[node.0]) {
        (false, _) => "Node",
        (true, false) => "Joint, moves no vertex",
        (true, true) => "Joint",
    };
    widgets::title(ui, kind, &node_label(model, node));
    if let Some(parent) = model.listed_parent(node) {
        ui.horizontal(|ui| {
            ui.weak("Parent");
            let button = widgets::label_button(ui, &cx.keys().labels.joints[parent.0], theme::text());
            if button.accessible_name("Select the parent").clicked() {
                cx.act(StageAction::Select(Some(parent)));
            }
        });
    }
    test_ui(ui, node, cx);
    let spaces = [
        ("Local", "Relative to the parent", stage.character.pose.local(node)),
        (
            "Model",
            "Relative to the model's origin",
            Transform::from_affine(stage.character.palette.model_from_node[node.0]),
        ),
        (
            "Bind-relative",
            "The change from the bind pose, along the joint's own axes",
            stage.character.pose.bind_relative(model, node),
        ),
    ];
    for (space, meaning, transform) in spaces {
        ui.separator();
        transform_ui(ui, space, meaning, transform);
    }
    ui.separator();
    super::ik::add_buttons_ui(ui, node, cx);
    super::props::add_button_ui(ui, node, cx);
    super::springs::joint_ui(ui, node, cx);
}

fn test_ui(ui: &mut Ui, node: NodeId, cx: &mut Cx<'_>) {
    ui.horizontal_wrapped(|ui| {
        let turn = egui::Button::new("Turn").selected(cx.stage.is_on(Toggle::Gizmo));
        if ui.add(turn).on_hover_text("Turn the joint by hand, to test its skinning (E)").clicked() {
            cx.act(Toggle::Gizmo);
        }
        let is_turned = cx.stage.character.setup().turns.iter().any(|(joint, _)| *joint == node);
        if ui.add_enabled(is_turned, egui::Button::new("Reset")).clicked() {
            cx.act(Change::Turn(node.key(cx.keys()), None));
        }
        let mut kept = cx.stage.overlays.motion.kept_trails.contains(&node);
        if ui.checkbox(&mut kept, "Keep its trail").on_hover_text("Show its path, selected or not").changed() {
            cx.act(StageAction::KeepTrail(node, kept));
        }
    });
}

fn transform_ui(ui: &mut Ui, space: &str, meaning: &str, transform: Transform) {
    let (z, y, x) = transform.rotation.to_euler(EulerRot::ZYX);
    let [qx, qy, qz, qw] = transform.rotation.to_array();
    let turn =
        format!("Degrees about the fixed X, then Y, then Z axis.\nQuaternion x y z w: {qx:.5} {qy:.5} {qz:.5} {qw:.5}");
    let rows = [
        ("Position", transform.translation, 3, format!("{}", transform.translation)),
        ("Rotation", Vec3::new(x, y, z).map(f32::to_degrees), 1, turn),
        ("Scale", transform.scale, 3, format!("{}", transform.scale)),
    ];
    ui.label(space).on_hover_text(meaning);
    let cell = vec2((ui.available_width() - NAME_WIDTH - 16.0) / 3.0, 15.0);
    Grid::new(space).min_col_width(0.0).min_row_height(cell.y).spacing(vec2(4.0, 3.0)).show(ui, |ui| {
        for (name, values, decimals, exact) in rows {
            ui.allocate_ui_with_layout(vec2(NAME_WIDTH, cell.y), Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_width(NAME_WIDTH);
                ui.label(RichText::new(name).color(theme::weak()));
            });
            for (value, color) in values.to_array().into_iter().zip(theme::axes()) {
                let text = fixed(value, decimals) + if name == "Rotation" { "°" } else { "" };
                ui.allocate_ui_with_layout(cell, Layout::right_to_left(Align::Center), |ui| {
                    ui.set_min_width(cell.x);
                    ui.add(Label::new(RichText::new(text).monospace().color(color)).extend()).on_hover_text(&exact);
                });
            }
            ui.end_row();
        }
    });
}

/// At most eight characters, with no minus on a zero.
pub(super) fn fixed(value: f32, decimals: usize) -> String {
    let decimals = if value.abs() < 1000.0 { decimals } else { 0 };
    if value.abs() < 1e7 { widgets::decimal_text(value.into(), decimals) } else { format!("{value:.1e}") }
}
