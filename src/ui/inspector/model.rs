//! Facts about the model, its current clip and its parts.

use egui::Ui;

use super::source::{self, Use};
use super::{cuts, looks, packing};
use crate::document::node_label;
use crate::model::{ClipId, Mesh, PartId, escape_controls};
use crate::session::Action;
use crate::ui::{Cx, widgets};

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (stage, model) = (cx.stage, cx.stage.model());

    widgets::title(ui, "Model", &stage.document().built.files[0].key.origin.title());
    let total =
        |count: fn(&Mesh) -> usize| model.part_ids().map(|part| count(model.mesh_of(part))).sum::<usize>().to_string();
    let facts = [
        ("Joints", stage.character.shapes().joints().count().to_string()),
        ("Vertices", total(|mesh| mesh.positions.len())),
        ("Triangles", total(|mesh| mesh.indices.len() / 3)),
        ("Morphs", total(|mesh| mesh.morphs.len())),
    ];
    widgets::facts(ui, "model", &facts);
    looks::ui(ui, cx);
    if !model.avatar.licence.is_empty() {
        ui.collapsing("Licence", |ui| {
            for (title, text) in &model.avatar.licence {
                ui.label(egui::RichText::new(*title).small().weak());
                ui.add(egui::Label::new(escape_controls(text)).wrap().selectable(true));
            }
        });
    }

    if let Some(id) = stage.transport().clip_view_clip() {
        ui.separator();
        match stage.transport().blend() {
            Some(_) => blend_ui(ui, cx),
            None => clip_ui(ui, id, cx),
        }
        ui.collapsing("Blend tree", |ui| tree_ui(ui, cx));
        if stage.transport().blend().is_none() {
            let has_range = stage.transport().chosen_range_s().is_some();
            let had_range =
                ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(ui.scope_id()), has_range));
            let header = egui::CollapsingHeader::new("Cut out a range").open((has_range && !had_range).then_some(true));
            header.show(ui, |ui| cuts::new_ui(ui, id, cx));
            ui.collapsing("Size in memory", |ui| packing::ui(ui, id, cx));
        }
    }

    ui.separator();
    widgets::hint(
        ui,
        "Click a bone or a joint in the tree to read its transform, or the mesh to read a vertex's weights.",
    );
}

fn clip_ui(ui: &mut Ui, id: ClipId, cx: &Cx<'_>) {
    let clip = &cx.stage.model().clips[id.0];
    widgets::title(ui, "Clip", &widgets::clip_label(cx.stage.model(), id));
    let facts = [
        ("Length", format!("{:.3} s", clip.duration_s)),
        ("Frames", format!("{:.0} at {:.5} a second", clip.duration_s * clip.frame_rate, clip.frame_rate.to_string())),
        ("Channels", clip.channels.len().to_string()),
    ];
    widgets::facts(ui, "clip", &facts);
}

/// Every clip that plays, with its share of the pose.
fn blend_ui(ui: &mut Ui, cx: &Cx<'_>) {
    widgets::section(ui, "Blend");
    for (clip, share) in cx.stage.character.clip_weights() {
        widgets::value_row(
            ui,
            &cx.keys().labels.clips[clip.0],
            &format!("{:.0}%", 100.0 * share),
            false,
            egui::Sense::hover(),
        );
    }
    widgets::facts(ui, "blend", &[("Length", cx.unit.text(cx.stage.transport().duration_s()))]);
}

/// Edits what the Clip view is playing, while it plays.
fn tree_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let Some(before) = cx.stage.transport().clip_source() else { return };
    let mut source = before.clone();
    source::ui(ui, &mut source, Use::ClipView, cx);
    if before.as_clip().is_none() {
        widgets::form::take_to_mix_button(ui, cx);
    }
    if source != before {
        cx.act(Action::SetClipSource(source));
    }
}

pub fn part_ui(ui: &mut Ui, id: PartId, cx: &mut Cx<'_>) {
    let model = cx.stage.model();
    let (part, mesh) = (&model.parts[id.0], model.mesh_of(id));
    widgets::title(ui, "Part", &escape_controls(&part.name));
    let mut materials: Vec<&str> =
        mesh.surfaces.iter().filter_map(|it| Some(&*model.materials[it.material?.0].name)).collect();
    materials.dedup();
    let skin = match part.skin {
        Some(skin) => format!("{} joints, up to {} a vertex", model.skins[skin.0].joints.len(), mesh.influences.most()),
        None => format!(
            "Rigid, on {}",
            node_label(model, cx.stage.character.shapes().joint_above[part.node.0].unwrap_or(part.node))
        ),
    };
    let facts = [
        ("Vertices", mesh.positions.len().to_string()),
        ("Triangles", (mesh.indices.len() / 3).to_string()),
        ("Skin", skin),
        ("Morphs", mesh.morphs.len().to_string()),
        ("Materials", escape_controls(&materials.join(", "))),
    ];
    widgets::facts(ui, "part", &facts);
}
