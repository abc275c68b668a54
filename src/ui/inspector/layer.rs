//! The editor for a layer.

use egui::{Button, TextEdit, Ui};

use crate::anim::LayerMode;
use crate::document::{Change, CueSpec, Id, Keyed, LayerSettings, LayerSpec, SourceSpec};
use crate::model::{MorphId, escape_controls};
use crate::session::{Focus, Toggle};
use crate::ui::widgets::form;
use crate::ui::{Cx, widgets};

pub fn ui(ui: &mut Ui, id: Id, cx: &mut Cx<'_>) {
    let (stage, layers) = (cx.stage, &cx.playback().layers);
    let Some((index, before)) = layers.position(id).zip(layers.get(id)) else { return };
    let mut layer = before.settings.clone();
    widgets::title(ui, "Layer", &widgets::layer_label(index, &layer.name));
    form::row(ui, "Name", "For your own use", |ui| ui.add(TextEdit::singleline(&mut layer.name)));
    let modes =
        [LayerMode::Blend, LayerMode::Override, LayerMode::Additive].map(|mode| (mode, widgets::mode_label(mode)));
    let meaning = match layer.mode {
        LayerMode::Blend => "Shares each joint with the layers before it, by their weights",
        LayerMode::Override => "Replaces the layers before it, by its weight",
        LayerMode::Additive => "Adds each clip's change since its first frame",
    };
    form::choice_row(ui, "Mode", meaning, &mut layer.mode, modes);
    form::row(ui, "Weight", meaning, |ui| form::slider(ui, "Weight", &mut layer.weight, 0.0..=1.0));
    form::factor_row(ui, "Weight by", &mut layer.weight_parameter, cx);

    ui.separator();
    mask_ui(ui, &mut layer, cx);
    if !cx.playback().parameters.is_empty() && cx.stage.model().parts.iter().any(|part| !part.morph_weights.is_empty())
    {
        ui.separator();
        morphs_ui(ui, id, before, cx);
    }

    ui.separator();
    ui.horizontal_wrapped(|ui| {
        let (clip, has_states) = (cx.main_clip_key().map(SourceSpec::Clip), before.has_states());
        let added = ui
            .add_enabled(clip.is_some(), Button::new(if has_states { "Add a state" } else { "Add a cue" }))
            .on_hover_text(if has_states {
                "Or drag a clip onto the graph."
            } else {
                "At the playhead. Or drag a clip onto the lane."
            });
        if let Some(clip) = clip.clone().filter(|_| added.clicked()) {
            let fade_s = if before.cues.is_empty() { 0.0 } else { stage.transport().fade_s };
            let (cue_id, cue) = (Id::fresh(), CueSpec::new(clip, stage.transport().position_s(), fade_s));
            cx.act(Change::AddCue { layer: id, id: cue_id, cue });
            cx.act(Focus::Cue(cue_id));
        }
        let meaning = "Turn its cues into states, between which conditions switch";
        if let Some(clip) = clip.filter(|_| !has_states && ui.button("Use states").on_hover_text(meaning).clicked()) {
            cx.act(Change::UseStates(id, clip));
        }
        for (name, by, possible) in [("Up", -1, index > 0), ("Down", 1, index + 1 < layers.len())] {
            let button = ui.add_enabled(possible, Button::new(name));
            if button.on_hover_text("Layers apply from the top lane down").clicked() {
                cx.act(Change::MoveLayer(id, by));
            }
        }
        form::delete_button(ui, cx);
    });
    if layer != before.settings {
        cx.act(Change::Layer(id, layer));
    }
}

fn mask_ui(ui: &mut Ui, layer: &mut LayerSettings, cx: &mut Cx<'_>) {
    widgets::section(ui, "Mask");
    let (keys, had_joints) = (cx.keys(), layer.mask.as_ref().is_some_and(|mask| !mask.is_empty()));
    if !layer.is_masked() {
        widgets::hint(ui, "Every joint. Tick joints in the skeleton tree to limit the layer to them and all below.");
    }
    if let Some(mask) = &mut layer.mask {
        mask.retain(|joint| {
            let name = widgets::joint_key_label(keys, joint);
            !form::removable_row(ui, &format!("Take {name} out of the mask"), format!("{name} and below"))
        });
    }
    layer.except.retain(|joint| {
        let name = widgets::joint_key_label(keys, joint);
        !form::removable_row(ui, &format!("Stop leaving {name} out"), format!("not {name} and below"))
    });
    ui.horizontal(|ui| {
        let paint = ui.add(Button::new("Paint").selected(cx.stage.is_on(Toggle::PaintMask)));
        if paint
            .on_hover_text("Click joints in the viewport to take their branches in or out; with Shift, one joint")
            .clicked()
        {
            cx.act(Toggle::PaintMask);
        }
        let is_emptied = had_joints && layer.mask.as_ref().is_some_and(Vec::is_empty);
        if (layer.is_masked() && ui.button("Use every joint").clicked()) || is_emptied {
            (layer.mask, layer.except) = (None, Vec::new());
        }
    });
}

/// The morphs that the layer holds, each with the parameter that it follows, and a list to add one from.
fn morphs_ui(ui: &mut Ui, layer: Id, spec: &LayerSpec, cx: &mut Cx<'_>) {
    widgets::section(ui, "Morphs by parameter");
    for (at, (morph, _)) in spec.morphs.iter().enumerate() {
        let mut parameter = spec.morph_parameters.get(morph).cloned();
        let (name, choices) = (escape_controls(morph.target.as_str()), form::parameters(cx, "held"));
        ui.push_id(at, |ui| {
            form::choice_row(ui, &name, "A parameter that multiplies its weight", &mut parameter, choices)
        });
        if parameter.as_ref() != spec.morph_parameters.get(morph) {
            cx.act(Change::DriveMorph { layer, morph: morph.clone(), parameter });
        }
    }
    let model = cx.stage.model();
    let all = model.part_ids().flat_map(|part| {
        let named = move |(target, it): (usize, &crate::model::MorphTarget)| {
            (Some(MorphId { part, target }), escape_controls(&it.name))
        };
        model.mesh_of(part).morphs.iter().enumerate().map(named)
    });
    let mut added = None;
    form::choice(
        ui,
        "Add a morph",
        ui.available_width(),
        &mut added,
        [(None, "Add a morph".to_owned())].into_iter().chain(all),
    );
    if let Some(morph) = added {
        let parameter = cx.playback().parameters.values().next().map(|it| it.parameter.name.clone());
        cx.act(Change::DriveMorph { layer, morph: morph.key(cx.keys()), parameter });
    }
}
