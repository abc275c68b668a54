//! The picked vertex: its joints, its morphs and its stretch.

use egui::{Sense, Ui};

use super::joint::fixed;
use crate::document::node_label;
use crate::model::escape_controls;
use crate::scene::Stretch;
use crate::session::{Picked, StageAction};
use crate::ui::{Cx, theme, widgets};

pub fn ui(ui: &mut Ui, Picked { vertex, stretches }: &Picked, cx: &mut Cx<'_>) {
    let (stage, model) = (cx.stage, cx.stage.model());
    let (part, mesh) = (&model.parts[vertex.part.0], model.mesh_of(vertex.part));
    let labels = &cx.keys().labels;
    widgets::title(ui, "Vertex", &format!("{} of {}", vertex.index, escape_controls(&part.name)));
    let text = |point: glam::Vec3| point.to_array().map(|value| fixed(value, 3)).join("  ");
    let now = vertex.positions(model, &stage.character.palette)[0];
    widgets::facts(ui, "vertex", &[("In the mesh", text(mesh.positions[vertex.index])), ("In the model", text(now))]);

    ui.separator();
    widgets::section(ui, "Weights");
    if vertex.joints.is_empty() {
        widgets::hint(ui, &format!("None. It moves with {}.", node_label(model, part.node)));
    }
    for &(joint, weight) in &vertex.joints {
        let selected = stage.selection.joint == Some(joint);
        let row = widgets::value_row(ui, &labels.joints[joint.0], &fixed(weight, 3), selected, Sense::click());
        if row.on_hover_text("Select this joint").clicked() {
            cx.act(StageAction::Highlight(joint));
        }
    }

    if !vertex.morphs().is_empty() {
        ui.separator();
        widgets::section(ui, "Morphs, with their weights now");
    }
    for &(target, delta) in vertex.morphs() {
        let weight = stage.character.palette.morph_weights(model, vertex.part)[target];
        widgets::value_row(ui, &labels.morphs[part.mesh.0][target], &fixed(weight, 3), false, Sense::hover())
            .on_hover_text(format!("At weight 1 it moves the vertex by {}", text(delta)));
    }

    let stretches = stretches.as_deref().unwrap_or_default();
    let Some(worst) = stretches.iter().max_by(|a, b| a.ratio.total_cmp(&b.ratio)) else { return };
    ui.separator();
    widgets::section(ui, "Stretches most");
    let current = stage.transport().main_clip().map(|clip| &stretches[clip.0]).filter(|it| it.clip != worst.clip);
    for &Stretch { clip, time_s, ratio } in current.into_iter().chain([worst]) {
        let time = cx.unit.at_rate(model.clips[clip.0].frame_rate).text(time_s.into());
        let button = widgets::label_button(
            ui,
            &format!("{ratio:.2}× at {time} of {}", labels.clips[clip.0].short).into(),
            theme::text(),
        );
        let meaning = "Its most stretched edge, against the bind pose. Click to go there.";
        if button.on_hover_text(meaning).clicked() {
            cx.act(StageAction::ShowMoment(clip, time_s));
        }
    }
}
