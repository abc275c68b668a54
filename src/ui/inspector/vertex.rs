//! The picked vertex: its joints, its morphs and its stretch.

use egui::{Button, Rect, Sense, Ui, vec2};

use super::joint::fixed;
use crate::document::node_label;
use crate::model::escape_controls;
use crate::scene::Stretch;
use crate::session::{Picked, StageAction};
use crate::ui::{Cx, theme, widgets};

pub fn ui(ui: &mut Ui, Picked { vertex, stretches }: &Picked, cx: &mut Cx<'_>) {
    let (stage, model) = (cx.stage, cx.stage.model());
    let (part, mesh) = (&model.parts[vertex.part.0], model.mesh_of(vertex.part));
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
        let row = share_ui(ui, &node_label(model, joint), weight, selected, Sense::click());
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
        share_ui(ui, &escape_controls(&mesh.morphs[target].name), weight, false, Sense::hover())
            .on_hover_text(format!("At weight 1 it moves the vertex by {}", text(delta)));
    }

    let stretches = stretches.as_deref().unwrap_or_default();
    let Some(worst) = stretches.iter().max_by(|a, b| a.ratio.total_cmp(&b.ratio)) else { return };
    ui.separator();
    widgets::section(ui, "Stretches most");
    let current = stage.transport().main_clip().map(|clip| &stretches[clip.0]).filter(|it| it.clip != worst.clip);
    for &Stretch { clip, time_s, ratio } in current.into_iter().chain([worst]) {
        let frame = time_s * model.clips[clip.0].frame_rate;
        let button = Button::new(format!("{ratio:.2}× at frame {frame:.0} of {}", widgets::clip_label(model, clip)));
        let meaning = "Its most stretched edge, against the bind pose. Click to go there.";
        if ui.add(button.truncate()).on_hover_text(meaning).clicked() {
            cx.act(StageAction::ShowMoment(clip, time_s));
        }
    }
}

/// A name and a number, over a bar of that length.
fn share_ui(ui: &mut Ui, name: &str, share: f32, selected: bool, sense: Sense) -> egui::Response {
    let row = widgets::row(ui, ui.available_width(), name, selected, sense);
    let bar = Rect::from_min_size(row.rect.min, vec2(row.rect.width() * share.abs().min(1.0), row.rect.height()));
    ui.painter().rect_filled(bar, 4.0, theme::accent().gamma_multiply(0.6));
    let (left, right) = row.rect.shrink2(vec2(6.0, 0.0)).split_left_right_at_x(row.rect.right() - 48.0);
    widgets::fitted_text(
        ui.painter(),
        left,
        name,
        theme::body(),
        if selected { theme::joint() } else { theme::text() },
    );
    widgets::fitted_text(ui.painter(), right, &fixed(share, 3), theme::body(), theme::text());
    row
}
