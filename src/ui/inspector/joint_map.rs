//! Retargeting an added file, and which joints stand for each part of the body.

use egui::{CollapsingHeader, Ui};

use crate::anim::retarget::{Bone, JointMap, Joints, Role};
use crate::document::{Change, File, FileReport, JointChoice, JointChoices, Key, Keyed, Keys};
use crate::model::NodeId;
use crate::session::Toggle;
use crate::ui::Cx;
use crate::ui::widgets::{self, form};

pub fn ui(ui: &mut Ui, file: &File, report: &FileReport, cx: &mut Cx<'_>) {
    let mut retarget = file.retarget.clone();
    let mut on = retarget.is_some();
    if ui.checkbox(&mut on, "Retarget").on_hover_text("Fit its clips to the model as a humanoid").changed() {
        retarget = on.then(JointChoices::new);
    }
    if let Some((chosen, retargeting)) = retarget.as_mut().zip(report.fit.retargeting.as_ref()) {
        skeleton_switch_ui(ui, report, cx);
        let rows_ui = |ui: &mut Ui, chosen: &mut JointChoices, fingers: bool| {
            let roles = Role::all().filter(|role| matches!(role, Role::Limb(_, Bone::Finger(_))) == fingers);
            roles.for_each(|role| row_ui(ui, role, &retargeting.map, cx.keys(), &report.keys, chosen));
        };
        CollapsingHeader::new("Joint map").show_unindented(ui, |ui| {
            widgets::hint(ui, "The file's joint on the left moves the model's on the right.");
            rows_ui(ui, chosen, false);
            CollapsingHeader::new("Fingers").show_unindented(ui, |ui| rows_ui(ui, chosen, true));
            if ui.add_enabled(!chosen.is_empty(), egui::Button::new("Find all again")).clicked() {
                chosen.clear();
            }
        });
    }
    if retarget != file.retarget {
        cx.act(Change::Retarget(report.key.clone(), retarget));
    }
}

fn skeleton_switch_ui(ui: &mut Ui, report: &FileReport, cx: &mut Cx<'_>) {
    let mut shown = cx.stage.is_on(Toggle::SourceSkeleton);
    if ui.checkbox(&mut shown, "Show its skeleton").on_hover_text("Beside the model, while its clip plays").changed() {
        if shown {
            cx.show_clip_of(report);
        }
        cx.act(Toggle::SourceSkeleton);
    }
}

/// It shows what the user chose, or else what was found.
fn row_ui(ui: &mut Ui, role: Role, map: &JointMap, model: &Keys, source: &Keys, chosen: &mut JointChoices) {
    let found = |joints: &Joints, keys: &Keys| joints.get(&role).map(|joint| joint.key(keys));
    let as_found = || JointChoice { model: found(&map.model, model), source: found(&map.source, source) };
    let (name, before) = (role.name().replace('-', " "), chosen.get(&role).cloned().unwrap_or_else(as_found));
    let mut choice = before.clone();
    widgets::section(ui, &name);
    ui.horizontal(|ui| {
        let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0 - 1.0;
        joint_ui(ui, &format!("The file's {name}"), width, source, &mut choice.source);
        joint_ui(ui, &format!("The model's {name}"), width, model, &mut choice.model);
    });
    if choice != before {
        chosen.insert(role, choice);
    }
}

fn joint_ui(ui: &mut Ui, name: &str, width: f32, keys: &Keys, key: &mut Option<Key>) {
    let nodes = (0..keys.model().nodes.len()).map(NodeId).filter(|node| !keys.model().nodes[node.0].helper);
    form::joint_choice(ui, name, width, keys, key, "none", nodes);
}
