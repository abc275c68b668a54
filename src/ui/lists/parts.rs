//! The list of parts, to hide and solo, with a slider for each morph target and each of an avatar's expressions.

use std::ops::RangeInclusive;

use egui::{Button, Sense, Slider, Ui, vec2};

use crate::document::{Change, Keyed, Label, matches_search};
use crate::model::{Control, MorphId, PartId, escape_controls};
use crate::session::Focus;
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::{Cx, theme, widgets};

const SOLO_WIDTH: f32 = 40.0;
const NUMBER_WIDTH: f32 = 40.0;

#[derive(Clone, Copy)]
enum Row {
    Heading(&'static str),
    Expression(Control),
    Part(PartId),
    Morph(MorphId),
}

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
    if model.parts.len() + cx.stage.character.pose.scalars.len() > 10 {
        widgets::search_field(ui, search, "Find a part or morph");
    }
    let sliders = model.avatar.sliders().filter(|&it| matches_search(search, &model.control_name(it)));
    rows.extend(sliders.map(Row::Expression));
    if !rows.is_empty() {
        rows.insert(0, Row::Heading("Expressions"));
        rows.push(Row::Heading("Parts"));
    }
    for part in model.part_ids() {
        let (is_match, morphs) =
            (matches_search(search, &labels.parts[part.0].whole), &labels.morphs[model.parts[part.0].mesh.0]);
        let targets: Vec<usize> =
            (0..morphs.len()).filter(|&at| is_match || matches_search(search, &morphs[at].whole)).collect();
        rows.extend((is_match || !targets.is_empty()).then_some(Row::Part(part)));
        rows.extend(targets.into_iter().map(|target| Row::Morph(MorphId { part, target })));
    }
    widgets::list(ui, "parts", rows.len(), None, |ui, index| {
        ui.horizontal(|ui| match rows[index] {
            Row::Heading(text) => {
                ui.set_min_height(theme::ROW_HEIGHT);
                ui.weak(text);
            }
            Row::Expression(control) => expression_ui(ui, control, cx),
            Row::Part(part) => part_ui(ui, part, cx),
            Row::Morph(morph) => morph_ui(ui, morph, cx),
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
    let color =
        if shown && stage.character.palette.is_visible(stage.model(), part) { theme::text() } else { theme::weak() };
    let rect = row.rect.shrink2(vec2(4.0, 0.0));
    if widgets::row_label(ui, row, rect, &cx.keys().labels.parts[part.0], color).clicked() {
        cx.act(Focus::Part(part));
    }
    let alone = stage.look.shown.len() > 1 && stage.look.shown_parts().eq([part]);
    let text = egui::RichText::new("Solo").small().color(if alone { theme::text() } else { theme::weak() });
    let solo = ui.add_sized([SOLO_WIDTH, theme::ROW_HEIGHT], Button::selectable(alone, text));
    if solo.accessible_name(format!("Solo {name}")).clicked() {
        let in_file = stage.model().parts_on_show();
        show_only(|other| if alone { in_file[other.0] } else { other == part }, cx);
    }
}

fn morph_ui(ui: &mut Ui, morph: MorphId, cx: &mut Cx<'_>) {
    let (character, model) = (&cx.stage.character, cx.stage.model());
    let slider = WeightSlider {
        kind: "Morph",
        name: &model.mesh_of(morph.part).morphs[morph.target].name,
        label: &cx.keys().labels.morphs[model.parts[morph.part.0].mesh.0][morph.target],
        held: character.setup().layers.iter().flat_map(|layer| &layer.morphs).rfind(|it| it.0 == morph).map(|it| it.1),
        posed: character.pose.morph_weight(model, morph),
        range: 0.0..=1.0,
    };
    cx.actions
        .extend(slider.ui(ui).map(|weight| Change::HoldMorph(morph.key(cx.stage.document().keys()), weight).into()));
}

fn expression_ui(ui: &mut Ui, control: Control, cx: &mut Cx<'_>) {
    let (character, model) = (&cx.stage.character, cx.stage.model());
    let name = model.control_name(control);
    let slider = WeightSlider {
        kind: "Expression",
        name: &name,
        label: &escape_controls(&name).into(),
        held: character
            .setup()
            .layers
            .iter()
            .flat_map(|layer| &layer.controls)
            .rfind(|it| it.0 == control)
            .map(|it| it.1),
        posed: character.pose.scalars[model.control_slot(control)],
        range: if let Control::Expression(_) = control { 0.0..=1.0 } else { -90.0..=90.0 },
    };
    cx.actions.extend(slider.ui(ui).map(|weight| Change::HoldExpression(name.as_str().into(), weight).into()));
}

/// It follows the animation until it is moved, and then holds its weight through a layer.
struct WeightSlider<'a> {
    kind: &'a str,
    name: &'a str,
    label: &'a Label,
    held: Option<f32>,
    posed: f32,
    range: RangeInclusive<f32>,
}

impl WeightSlider<'_> {
    /// Returns what is to be held now, if that has changed.
    fn ui(self, ui: &mut Ui) -> Option<Option<f32>> {
        let (Self { kind, label, held, range, .. }, name) = (&self, escape_controls(self.name));
        let (before, mut is_let_go) = (held.unwrap_or(self.posed), false);
        ui.spacing_mut().item_spacing.x = 3.0;
        if held.is_none() {
            ui.add_space(21.0);
        } else {
            is_let_go = icons::quiet_button(ui, Icon::Cross, &format!("Let the clips drive {name} again")).clicked();
        }
        let (mut weight, room) = (before, ui.available_width() - NUMBER_WIDTH - 12.0);
        ui.spacing_mut().slider_width = 0.36 * room;
        let (rect, text) = ui.allocate_exact_size(vec2(0.64 * room, theme::ROW_HEIGHT), Sense::hover());
        widgets::row_label(ui, text, rect, label, if held.is_some() { theme::text() } else { theme::weak() });
        let slider = Slider::new(&mut weight, range.clone()).clamping(egui::SliderClamping::Edits).show_value(false);
        ui.add(slider).accessible_name(format!("{kind} {name}"));
        let decimals = if *range.end() > 1.0 { 0 } else { 2 };
        let number = widgets::number(&mut weight, -1e3..=1e3, 0.005 * f64::from(*range.end())).fixed_decimals(decimals);
        ui.add_sized([NUMBER_WIDTH, theme::ROW_HEIGHT - 2.0], number)
            .accessible_name(format!("{kind} {name} as a number"));
        if is_let_go { Some(None) } else { (weight != before).then_some(Some(weight)) }
    }
}

/// Shows or hides every part.
fn show_only(is_shown: impl Fn(PartId) -> bool, cx: &mut Cx<'_>) {
    let parts = cx.stage.model().part_ids().map(|part| (part.key(cx.keys()), is_shown(part)));
    cx.act(Change::ShowParts(parts.collect()));
}
