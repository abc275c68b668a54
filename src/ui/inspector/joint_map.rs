//! Retargeting an added file, and which joints stand for each part of the body.

use egui::{CollapsingHeader, Ui};

use super::form;
use crate::anim::retarget::{Bone, Role};
use crate::document::{File, JointNames, Report, Retargeting, node_label, node_names};
use crate::model::NodeId;
use crate::ui::{Cx, widgets};
use crate::viewer::Toggle;

pub fn ui(ui: &mut Ui, file: &mut File, report: &Report, cx: &mut Cx<'_>) {
    let mut on = file.retarget.is_some();
    if ui.checkbox(&mut on, "Retarget").on_hover_text("Fit its clips to the model as a humanoid").changed() {
        file.retarget = on.then(JointNames::new);
    }
    let (Some(chosen), Some(retargeting)) = (&mut file.retarget, &report.retargeting) else { return };
    let mut shown = cx.viewer.is_on(Toggle::SourceSkeleton);
    if ui.checkbox(&mut shown, "Show its skeleton").on_hover_text("Beside the model, while its clip plays").changed() {
        if shown {
            cx.show_clip_of(report);
        }
        cx.act(Toggle::SourceSkeleton);
    }
    let models = [cx.viewer.model(), &*file.model];
    let rows_ui = |ui: &mut Ui, chosen: &mut JointNames, fingers: bool| {
        let roles = Role::all().filter(|role| matches!(role, Role::Limb(_, Bone::Finger(_))) == fingers);
        roles.for_each(|role| row_ui(ui, role, models, retargeting, chosen));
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

fn row_ui(
    ui: &mut Ui,
    role: Role,
    models: [&crate::model::Model; 2],
    retargeting: &Retargeting,
    chosen: &mut JointNames,
) {
    let (name, before) = (role.name().replace('-', " "), [0, 1].map(|side| retargeting.map[side].get(&role).copied()));
    let mut joints = before;
    widgets::section(ui, &name);
    ui.horizontal(|ui| {
        let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0 - 1.0;
        for (side, whose) in [(1, "file"), (0, "model")] {
            let nodes = (0..models[side].nodes.len()).map(NodeId).filter(|node| !models[side].nodes[node.0].helper);
            let choices = nodes.map(|node| (Some(node), node_label(models[side], node)));
            let choices = [(None, "none".to_owned())].into_iter().chain(choices);
            form::choice(ui, &format!("The {whose}'s {name}"), width, &mut joints[side], choices);
        }
    });
    if joints != before {
        let name = |side: usize| joints[side].map(|node| node_names(models[side]).swap_remove(node.0));
        chosen.insert(role, [0, 1].map(|side| name(side).unwrap_or_default()));
    }
}
