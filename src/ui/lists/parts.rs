//! The list of parts, to hide and solo, with a slider for each morph target.

use egui::{Button, Sense, Slider, Ui, vec2};

use crate::document::{Change, Keyed, matches_search};
use crate::model::{MorphId, PartId, escape_controls};
use crate::session::Focus;
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::{Cx, theme, widgets};

const SOLO_WIDTH: f32 = 40.0;
const NUMBER_WIDTH: f32 = 40.0;

pub fn ui(ui: &mut Ui, search: &mut String, cx: &mut Cx<'_>) {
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
    let (labels, mut rows) = (&cx.keys().labels, Vec::new());
    if model.parts.len() + cx.stage.character.pose.morph_weights.len() > 10 {
        widgets::search_field(ui, search, "Find a part or morph");
    }
    for part in model.part_ids() {
        let (is_match, morphs) =
            (matches_search(search, &labels.parts[part.0].whole), &labels.morphs[model.parts[part.0].mesh.0]);
        let targets: Vec<usize> =
            (0..morphs.len()).filter(|&at| is_match || matches_search(search, &morphs[at].whole)).collect();
        rows.extend((is_match || !targets.is_empty()).then_some((part, None)));
        rows.extend(targets.into_iter().map(|target| (part, Some(target))));
    }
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
    let rect = row.rect.shrink2(vec2(4.0, 0.0));
    if widgets::row_label(ui, row, rect, &cx.keys().labels.parts[part.0], color).clicked() {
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

    ui.spacing_mut().item_spacing.x = 3.0;
    if held.is_none() {
        ui.add_space(21.0);
    } else if icons::quiet_button(ui, Icon::Cross, &format!("Let the clips drive {name} again")).clicked() {
        cx.act(Change::HoldMorph(morph.key(cx.keys()), None));
    }
    let (before, room) = (weight, ui.available_width() - NUMBER_WIDTH - 12.0);
    ui.spacing_mut().slider_width = 0.36 * room;
    let (rect, text) = ui.allocate_exact_size(vec2(0.64 * room, theme::ROW_HEIGHT), Sense::hover());
    let label = &cx.keys().labels.morphs[model.parts[morph.part.0].mesh.0][morph.target];
    widgets::row_label(ui, text, rect, label, if held.is_some() { theme::text() } else { theme::weak() });
    let slider = Slider::new(&mut weight, 0.0..=1.0).clamping(egui::SliderClamping::Edits).show_value(false);
    ui.add(slider).accessible_name(format!("Morph {name}"));
    let number = widgets::number(&mut weight, -1e3..=1e3, 0.005).fixed_decimals(2);
    ui.add_sized([NUMBER_WIDTH, theme::ROW_HEIGHT - 2.0], number).accessible_name(format!("Morph {name} as a number"));
    if weight != before {
        cx.act(Change::HoldMorph(morph.key(cx.keys()), Some(weight)));
    }
}

/// Shows or hides every part.
fn show_only(is_shown: impl Fn(PartId) -> bool, cx: &mut Cx<'_>) {
    let parts = cx.stage.model().part_ids().map(|part| (part.key(cx.keys()), is_shown(part)));
    cx.act(Change::ShowParts(parts.collect()));
}
