//! The list of parts, to hide and solo, with a slider for each morph target.

use egui::{Button, Sense, Slider, Ui, vec2};

use super::icons::{self, Icon};
use super::{Cx, theme, widgets};
use crate::anim::{Layer, LayerMode, Setup};
use crate::model::{MorphId, PartId, escape_controls};
use crate::viewer::{Action, Focus};

const SOLO_WIDTH: f32 = 40.0;
const LAYER_NAME: &str = "Morph sliders";

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let model = cx.viewer.model();
    if model.parts.is_empty() {
        return widgets::hint(ui, "There is no mesh in this file.");
    }
    let hidden = cx.viewer.view.shown.iter().filter(|shown| !**shown).count();
    ui.horizontal(|ui| {
        ui.weak(format!("{} of {} shown", model.parts.len() - hidden, model.parts.len()));
        if hidden > 0 && ui.button("Show all").clicked() {
            cx.act(Action::SoloPart(None));
        }
    });
    let rows_of = |part: PartId| {
        std::iter::once(None).chain((0..model.mesh_of(part).morphs.len()).map(Some)).map(move |it| (part, it))
    };
    let rows: Vec<(PartId, Option<usize>)> = model.part_ids().flat_map(rows_of).collect();
    widgets::list(ui, "parts", rows.len(), None, |ui, index| {
        ui.horizontal(|ui| match rows[index] {
            (part, None) => part_ui(ui, part, cx),
            (part, Some(target)) => morph_ui(ui, MorphId { part, target }, cx),
        });
    });
}

fn part_ui(ui: &mut Ui, part: PartId, cx: &mut Cx<'_>) {
    let viewer = cx.viewer;
    let (name, shown) = (escape_controls(&viewer.model().parts[part.0].name), viewer.view.shown[part.0]);
    ui.spacing_mut().item_spacing.x = 2.0;
    let (icon, verb) = if shown { (Icon::Eye, "Hide") } else { (Icon::EyeShut, "Show") };
    if icons::quiet_button(ui, icon, &format!("{verb} {name}")).clicked() {
        cx.act(Action::ShowPart(part, !shown));
    }
    let row = widgets::row(
        ui,
        ui.available_width() - SOLO_WIDTH - 4.0,
        &name,
        viewer.focus == Focus::Part(part),
        Sense::click(),
    );
    let color = if shown { theme::text() } else { theme::weak() };
    let fits = widgets::fitted_text(ui.painter(), row.rect.shrink2(vec2(4.0, 0.0)), &name, theme::body(), color);
    if if fits { row } else { row.on_hover_text(&name) }.clicked() {
        cx.act(Focus::Part(part));
    }
    let alone = viewer.view.shown.len() > 1 && viewer.view.shown_parts().eq([part]);
    let text = egui::RichText::new("Solo").small().color(if alone { theme::text() } else { theme::weak() });
    let solo = ui.add_sized([SOLO_WIDTH, theme::ROW_HEIGHT], Button::selectable(alone, text));
    if solo.accessible_name(format!("Solo {name}")).clicked() {
        cx.act(Action::SoloPart(Some(part)));
    }
}

/// The slider follows the animation until it is moved, and then holds its weight through a layer.
fn morph_ui(ui: &mut Ui, morph: MorphId, cx: &mut Cx<'_>) {
    let (viewer, model) = (cx.viewer, cx.viewer.model());
    let name = escape_controls(&model.mesh_of(morph.part).morphs[morph.target].name);
    let held = viewer.setup().layers.iter().flat_map(|layer| &layer.morphs).rfind(|(id, _)| *id == morph);
    let mut weight = held.map_or(viewer.pose.morph_weight(model, morph), |&(_, weight)| weight);

    ui.add_space(30.0);
    ui.spacing_mut().slider_width = 0.4 * ui.available_width();
    let (text, label) =
        ui.allocate_exact_size(vec2(0.6 * ui.available_width() - 32.0, theme::ROW_HEIGHT), Sense::hover());
    if !widgets::fitted_text(
        ui.painter(),
        text,
        &name,
        theme::body(),
        if held.is_some() { theme::text() } else { theme::weak() },
    ) {
        label.on_hover_text(&name);
    }
    let slider = Slider::new(&mut weight, 0.0..=1.0).clamping(egui::SliderClamping::Edits).show_value(false);
    if ui.add(slider).accessible_name(format!("Morph {name}")).on_hover_text(format!("{weight:.2}")).changed() {
        cx.edit(|setup| hold(setup, morph, weight));
    }
    if held.is_some() && icons::quiet_button(ui, Icon::Cross, &format!("Let the clips drive {name} again")).clicked() {
        cx.edit(|setup| release(setup, morph));
    }
}

/// Keys a weight on the top layer that already has it, or else on the sliders' own layer.
fn hold(setup: &mut Setup, morph: MorphId, weight: f32) {
    if let Some(held) = setup.layers.iter_mut().flat_map(|layer| &mut layer.morphs).rfind(|(id, _)| *id == morph) {
        held.1 = weight;
    } else if let Some(layer) =
        setup.layers.iter_mut().rfind(|layer| layer.name == LAYER_NAME || !layer.morphs.is_empty())
    {
        layer.morphs.push((morph, weight));
    } else {
        setup.layers.push(Layer {
            name: LAYER_NAME.to_owned(),
            morphs: vec![(morph, weight)],
            ..Layer::new(LayerMode::Override, [])
        });
    }
}

/// The sliders' own layer goes when it holds nothing more.
fn release(setup: &mut Setup, morph: MorphId) {
    setup.layers.iter_mut().for_each(|layer| layer.morphs.retain(|(id, _)| *id != morph));
    setup.layers.retain(|layer| !(layer.name == LAYER_NAME && layer.morphs.is_empty() && layer.cues.is_empty()));
}
