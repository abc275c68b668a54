//! The editor for a layer.

use egui::{Button, TextEdit, Ui};

use crate::anim::LayerMode;
use crate::document::{Change, CueSpec, Id, Keyed, SourceSpec};
use crate::session::Focus;
use crate::ui::widgets::form;
use crate::ui::{Cx, widgets};

pub fn ui(ui: &mut Ui, id: Id, cx: &mut Cx<'_>) {
    let (stage, keys, layers) = (cx.stage, cx.keys(), &cx.playback().layers);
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

    ui.separator();
    widgets::section(ui, "Mask");
    match &mut layer.mask {
        None => {
            widgets::hint(ui, "Every joint. Tick joints in the skeleton tree to limit the layer to them and all below.")
        }
        Some(mask) => {
            mask.retain(|joint| {
                let name = widgets::joint_key_label(keys, joint);
                !form::removable_row(ui, &format!("Take {name} out of the mask"), format!("{name} and below"))
            });
            if ui.button("Use every joint").clicked()
                || (mask.is_empty() && before.settings.mask.as_ref() != Some(mask))
            {
                layer.mask = None;
            }
        }
    }

    ui.separator();
    ui.horizontal_wrapped(|ui| {
        let clip = stage.transport().main_clip();
        let added = ui
            .add_enabled(clip.is_some(), Button::new("Add a cue"))
            .on_hover_text("At the playhead. Or drag a clip onto the lane.");
        if let Some(clip) = clip.filter(|_| added.clicked()) {
            let fade_s = if before.cues.is_empty() { 0.0 } else { stage.transport().fade_s };
            let (cue_id, cue) =
                (Id::fresh(), CueSpec::new(SourceSpec::Clip(clip.key(keys)), stage.transport().position_s(), fade_s));
            cx.act(Change::AddCue { layer: id, id: cue_id, cue });
            cx.act(Focus::Cue(cue_id));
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
