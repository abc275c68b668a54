//! The list of parts, to hide and solo, with a slider for each morph target.

use egui::{Button, Sense, Slider, Ui, vec2};

use crate::document::{Change, Keyed};
use crate::model::{MorphId, PartId, escape_controls};
use crate::session::Focus;
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::{Cx, theme, widgets};

const SOLO_WIDTH: f32 = 40.0;

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let model = cx.stage.model();
    if model.parts.is_empty() {
        return widgets::hint(ui, "There is no mesh in this file.");
    }
    let hidden = cx.stage.look.shown.iter().filter(|shown| !**shown).count();
    ui.horizontal(|ui| {
        ui.weak(format!("{} of {} shown", model.parts.len() - hidden, model.parts.len()));
        if hidden > 0 && ui.button("Show all").clicked() {
            show_only(|_| true, cx);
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
    let stage = cx.stage;
    let (name, shown) = (escape_controls(&stage.model().parts[part.0].name), stage.look.shown[part.0]);
    ui.spacing_mut().item_spacing.x = 2.0;
    let (icon, verb) = if shown { (Icon::Eye, "Hide") } else { (Icon::EyeShut, "Show") };
    if icons::quiet_button(ui, icon, &format!("{verb} {name}")).clicked() {
        cx.act(Change::ShowParts(vec![(part.key(cx.keys()), !shown)]));
    }
    let row = widgets::row(
        ui,
        ui.available_width() - SOLO_WIDTH - 4.0,
        &name,
        stage.selection.focus == Focus::Part(part),
        Sense::click(),
    );
    let color = if shown { theme::text() } else { theme::weak() };
    let fits = widgets::fitted_text(ui.painter(), row.rect.shrink2(vec2(4.0, 0.0)), &name, theme::body(), color);
    if if fits { row } else { row.on_hover_text(&name) }.clicked() {
        cx.act(Focus::Part(part));
    }
    let alone = stage.look.shown.len() > 1 && stage.look.shown_parts().eq([part]);
    let text = egui::RichText::new("Solo").small().color(if alone { theme::text() } else { theme::weak() });
    let solo = ui.add_sized([SOLO_WIDTH, theme::ROW_HEIGHT], Button::selectable(alone, text));
    if solo.accessible_name(format!("Solo {name}")).clicked() {
        show_only(|other| alone || other == part, cx);
    }
}

/// The slider follows the animation until it is moved, and then holds its weight through a layer.
fn morph_ui(ui: &mut Ui, morph: MorphId, cx: &mut Cx<'_>) {
    let (stage, model) = (cx.stage, cx.stage.model());
    let name = escape_controls(&model.mesh_of(morph.part).morphs[morph.target].name);
    let held = stage.character.setup().layers.iter().flat_map(|layer| &layer.morphs).rfind(|(id, _)| *id == morph);
    let mut weight = held.map_or(stage.character.pose.morph_weight(model, morph), |&(_, weight)| weight);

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
        cx.act(Change::HoldMorph(morph.key(cx.keys()), Some(weight)));
    }
    if held.is_some() && icons::quiet_button(ui, Icon::Cross, &format!("Let the clips drive {name} again")).clicked() {
        cx.act(Change::HoldMorph(morph.key(cx.keys()), None));
    }
}

/// Shows or hides every part.
fn show_only(is_shown: impl Fn(PartId) -> bool, cx: &mut Cx<'_>) {
    let parts = cx.stage.model().part_ids().map(|part| (part.key(cx.keys()), is_shown(part)));
    cx.act(Change::ShowParts(parts.collect()));
}
