//! Springs and colliders: for the selected joint, and as a list in the Setup tab.

use egui::{CollapsingHeader, Ui};

use crate::anim::SpringSettings;
use crate::document::{Change, Keyed, node_label};
use crate::model::{ConstraintKind, NodeId, counted};
use crate::session::{StageAction, Toggle};
use crate::ui::widgets::{self, form};
use crate::ui::{Cx, theme};

/// What turns the joint besides its keys, and the choices for that.
pub fn joint_ui(ui: &mut Ui, node: NodeId, cx: &mut Cx<'_>) {
    let (model, setup) = (cx.stage.model(), &cx.stage.character.setup().springs);
    for constraint in model.avatar.constraints.iter().filter(|it| it.node == node) {
        let verb = match constraint.kind {
            ConstraintKind::Roll(_) => "rolls with",
            ConstraintKind::Aim(_) => "aims at",
            ConstraintKind::Rotation => "turns with",
        };
        let (source, percent) = (node_label(model, constraint.source), 100.0 * constraint.weight);
        widgets::hint(ui, &format!("By a constraint, it {verb} {source} at {percent:.0}%."));
    }
    let settings = setup.chains.iter().rfind(|it| it.0 == node).map(|it| it.1);
    let radius = setup.colliders.iter().rfind(|it| it.0 == node).map(|it| it.1);
    CollapsingHeader::new("Springs").default_open(settings.is_some() || radius.is_some()).show_unindented(ui, |ui| {
        if setup.uses_file_springs && model.avatar.springs.iter().any(|it| it.node == node) {
            widgets::hint(ui, "The file gives it a spring. One of your own replaces that.");
        }
        chain_ui(ui, node, settings, cx);
        collider_ui(ui, node, radius, cx);
        overlay_switch_ui(ui, cx);
    });
}

fn chain_ui(ui: &mut Ui, node: NodeId, before: Option<SpringSettings>, cx: &mut Cx<'_>) {
    let mut swings = before.is_some();
    ui.checkbox(&mut swings, "Swing from here down")
        .on_hover_text("This joint and all below it lag behind, as hair does");
    let mut settings = swings.then(|| before.unwrap_or_default());
    if let Some(SpringSettings { stiffness, drag, gravity }) = &mut settings {
        let rows = [
            ("Stiffness", "How hard it is pulled back into line", &mut *stiffness, 4.0),
            ("Drag", "How soon a swing dies down", &mut *drag, 1.0),
            ("Gravity", "How hard it is pulled down", &mut *gravity, 2.0),
        ];
        for (name, meaning, value, most) in rows {
            form::row(ui, name, meaning, |ui| form::slider(ui, name, value, 0.0..=most));
        }
        *drag = drag.min(1.0);
    }
    if settings != before {
        cx.act(Change::Spring(node.key(cx.keys()), settings));
    }
}

fn collider_ui(ui: &mut Ui, node: NodeId, before: Option<f32>, cx: &mut Cx<'_>) {
    let (mut collides, size) = (before.is_some(), cx.stage.character.shapes().size);
    ui.checkbox(&mut collides, "Keep springs clear of it").on_hover_text("Puts a capsule around this bone");
    let mut radius = collides.then(|| before.unwrap_or(0.04 * size));
    if let Some(radius) = &mut radius {
        form::row(ui, "Radius", "In the model's units", |ui| {
            ui.add(widgets::number(radius, 0.0..=1e6, f64::from(size) / 2000.0).max_decimals(3))
        });
    }
    if radius != before {
        cx.act(Change::Collider(node.key(cx.keys()), radius));
    }
}

fn overlay_switch_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    form::toggle_box(ui, "Show springs and colliders", Toggle::Springs, cx);
}

pub fn list_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (own, setup) = (cx.stage.model().avatar.springs.len(), &cx.stage.character.setup().springs);
    let mut swings = setup.uses_file_springs;
    if own > 0 && ui.checkbox(&mut swings, format!("The file's own, on {}", counted(own, "joint"))).changed() {
        cx.act(Change::UseFileSprings(swings));
    }
    let chains = setup.chains.iter().map(|it| ("Swings", it.0));
    for (kind, node) in chains.chain(setup.colliders.iter().map(|it| ("Collider", it.0))) {
        ui.horizontal(|ui| {
            ui.weak(kind);
            if widgets::label_button(ui, &cx.keys().labels.joints[node.0], theme::text()).clicked() {
                cx.act(StageAction::Select(Some(node)));
            }
        });
    }
    overlay_switch_ui(ui, cx);
    widgets::hint(ui, "Select the first joint of a tail or a braid to make it swing.");
}
