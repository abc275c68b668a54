//! The editor for a layer.

use egui::{Button, TextEdit, Ui};

use super::form;
use crate::anim::{Cue, LayerMode};
use crate::document::node_label;
use crate::ui::icons::{self, Icon};
use crate::ui::{Cx, widgets};
use crate::viewer::Focus;

pub fn ui(ui: &mut Ui, index: usize, cx: &mut Cx<'_>) {
    let (viewer, layers) = (cx.viewer, &cx.viewer.setup().layers);
    let mut layer = layers[index].clone();
    widgets::title(ui, "Layer", &widgets::layer_label(index, &layer));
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
            mask.retain(|&joint| {
                let name = node_label(viewer.model(), joint);
                let row = ui.horizontal(|ui| {
                    let removed =
                        icons::quiet_button(ui, Icon::Cross, &format!("Take {name} out of the mask")).clicked();
                    ui.add(egui::Label::new(format!("{name} and below")).truncate());
                    removed
                });
                !row.inner
            });
            if ui.button("Use every joint").clicked() || (mask.is_empty() && layers[index].mask.as_ref() != Some(mask))
            {
                layer.mask = None;
            }
        }
    }

    ui.separator();
    ui.horizontal_wrapped(|ui| {
        let clip = viewer.transport.main_clip();
        let added = ui
            .add_enabled(clip.is_some(), Button::new("Add a cue"))
            .on_hover_text("At the playhead. Or drag a clip onto the lane.");
        if let Some(clip) = clip.filter(|_| added.clicked()) {
            let fade_s = if layer.cues.is_empty() { 0.0 } else { viewer.transport.fade_s };
            cx.edit(|setup| setup.layers[index].cues.push(Cue::new(clip, viewer.transport.position_s(), fade_s)));
            cx.act(Focus::Cue { layer: index, cue: layer.cues.len() });
        }
        for (name, other) in [("Up", index.wrapping_sub(1)), ("Down", index + 1)] {
            if ui
                .add_enabled(other < layers.len(), Button::new(name))
                .on_hover_text("Layers apply from the top lane down")
                .clicked()
            {
                cx.edit(|setup| setup.layers.swap(index, other));
                cx.act(Focus::Layer(other));
            }
        }
        form::delete_button(ui, cx);
    });
    if layer != layers[index] {
        cx.edit(|setup| setup.layers[index] = layer);
    }
}
