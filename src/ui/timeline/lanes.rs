//! The Mix view's lanes: a header and a track for each layer and each parameter, and the clips that are dropped on them.

use egui::scroll_area::ScrollSource;
use egui::{Align, Align2, Button, Layout, Rect, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2};

use super::ruler::Scale;
use super::{bars, markers, parameters};
use crate::anim::LayerMode;
use crate::document::{Change, ClipKey, CueSpec, Id, Keyed, LayerSpec, SourceSpec};
use crate::model::ClipId;
use crate::session::Focus;
use crate::ui::{Cx, theme, widgets};

pub const HEADER_WIDTH: f32 = 242.0;
const LANE_HEIGHT: f32 = 34.0;

pub fn ui(ui: &mut Ui, rect: Rect, scale: &Scale, cx: &mut Cx<'_>) {
    let layers: Vec<(Id, &LayerSpec)> = cx.playback().layers.iter().collect();
    let mut ui = ui.new_child(UiBuilder::new().id_salt("lanes").max_rect(rect));
    ui.spacing_mut().item_spacing.y = 0.0;
    let area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
    area.scroll_source(ScrollSource::SCROLL_BAR | ScrollSource::MOUSE_WHEEL).show(&mut ui, |ui| {
        for (layer, &(id, spec)) in layers.iter().enumerate() {
            let (mut header, track) = lane_uis(ui, ("layer", layer), LANE_HEIGHT);
            header_ui(&mut header, layer, id, spec, cx);
            bars::ui(&track, track.max_rect(), layer, spec, scale, cx);
            markers::paint_pins(track.painter(), track.max_rect(), layer, scale, cx.stage);
            drop_ui(&track, track.max_rect(), Some(id), scale, cx);
        }
        for (at, (id, spec)) in cx.playback().parameters.iter().enumerate() {
            let (mut header, track) = lane_uis(ui, ("parameter", at), parameters::LANE_HEIGHT);
            parameters::header_ui(&mut header, id, spec, cx);
            parameters::curve_ui(&track, track.max_rect(), id, spec, scale, cx);
        }
        // The last makes new ones, and takes the room that is left.
        let (mut header, track) =
            lane_uis(ui, ("new", 0), (rect.height() - ui.min_rect().height() - 1.0).max(LANE_HEIGHT));
        new_layer_ui(&mut header, track.painter(), track.max_rect(), cx);
        drop_ui(&track, track.max_rect(), None, scale, cx);
    });
}

/// The header and the track of the next lane.
fn lane_uis(ui: &mut Ui, salt: (&str, usize), height: f32) -> (Ui, Ui) {
    let (lane, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let (header, track) = lane.split_left_right_at_x(lane.left() + HEADER_WIDTH);
    let header = header.with_max_y(header.top() + height.min(LANE_HEIGHT)).with_max_x(header.right() - 6.0);
    let builder = |part: &str, rect: Rect| {
        UiBuilder::new().id_salt((part, salt)).max_rect(rect).layout(Layout::left_to_right(Align::Center))
    };
    let (left, mut right) = (ui.new_child(builder("header", header)), ui.new_child(builder("track", track)));
    right.shrink_clip_rect(track);
    right.painter().hline(track.x_range(), track.top() + 0.5, (1.0, theme::hover()));
    (left, right)
}

fn header_ui(ui: &mut Ui, index: usize, id: Id, spec: &LayerSpec, cx: &mut Cx<'_>) {
    let before = &spec.settings;
    let (name, mut layer) = (widgets::layer_label(index, &before.name), before.clone());
    ui.spacing_mut().item_spacing.x = 2.0;
    let (rect, row) = ui.allocate_exact_size(vec2(ui.available_width() - 98.0, LANE_HEIGHT - 2.0), Sense::click());
    let focused = cx.stage.selection.focus == Focus::Layer(id);
    widgets::paint_row(ui, &row, &name, focused);
    let (upper, lower) = rect.shrink2(vec2(6.0, 1.0)).split_top_bottom_at_fraction(0.55);
    widgets::fitted_text(
        ui.painter(),
        upper,
        &name,
        theme::body(),
        if layer.mute { theme::weak() } else { theme::text() },
    );
    let traits =
        [(spec.has_states(), ", states"), (layer.is_masked(), ", masked")].map(|(is, word)| if is { word } else { "" });
    let mode = format!("{}{}", widgets::mode_label(layer.mode), traits.concat());
    widgets::fitted_text(ui.painter(), lower, &mode, theme::small(), theme::weak());
    if row.clicked() {
        cx.act(Focus::Layer(id));
    }

    let weight = widgets::number(&mut layer.weight, 0.0..=1.0, 0.005).fixed_decimals(2);
    ui.add(weight).accessible_name(format!("Weight of {name}")).on_hover_text("Weight");
    for (letter, verb, on) in [("M", "Mute", &mut layer.mute), ("S", "Solo", &mut layer.solo)] {
        let button = ui.add_sized([24.0, theme::ROW_HEIGHT], Button::selectable(*on, RichText::new(letter).small()));
        *on ^= button.accessible_name(format!("{verb} {name}")).on_hover_text(verb).clicked();
    }
    if layer != *before {
        cx.act(Change::Layer(id, layer));
    }
}

/// A layer over others most often replaces part of them.
fn add_layer(cx: &mut Cx<'_>) -> Id {
    let (id, mode) =
        (Id::fresh(), if cx.playback().layers.is_empty() { LayerMode::Blend } else { LayerMode::Override });
    cx.act(Change::AddLayer(id, LayerSpec::new("", mode, [])));
    id
}

fn new_layer_ui(ui: &mut Ui, painter: &egui::Painter, track: Rect, cx: &mut Cx<'_>) {
    if ui.button("Add a layer").clicked() {
        let id = add_layer(cx);
        cx.act(Focus::Layer(id));
    }
    parameters::add_button_ui(ui, cx);
    let hint = "Drag clips from the list onto a lane, or here for a new layer.";
    painter.text(
        track.left_top() + vec2(22.0, 0.5 * LANE_HEIGHT),
        Align2::LEFT_CENTER,
        hint,
        theme::body(),
        theme::weak(),
    );
}

/// With no `layer`, the clip gets a new one.
fn drop_ui(ui: &Ui, track: Rect, layer: Option<Id>, scale: &Scale, cx: &mut Cx<'_>) {
    let zone = ui.interact(track, ui.scope_id().with("drop"), Sense::hover());
    let (Some(key), Some(pointer)) = (zone.dnd_hover_payload::<ClipKey>(), ui.ctx().pointer_latest_pos()) else {
        return;
    };
    let Some(clip) = ClipId::find(&key, cx.keys()) else { return };
    let at_s = scale.tidy(scale.time_of(pointer.x));
    let end_x = scale.x_of(at_s + f64::from(cx.stage.model().clips[clip.0].duration_s));
    let ghost = Rect::from_x_y_ranges(
        scale.x_of(at_s)..=end_x.max(pointer.x + 8.0),
        track.top() + 4.0..=track.top() + LANE_HEIGHT - 4.0,
    );
    ui.painter().rect(
        ghost,
        2.0,
        theme::playhead().gamma_multiply(0.35),
        (1.0, theme::playhead()),
        egui::StrokeKind::Inside,
    );
    if zone.dnd_release_payload::<ClipKey>().is_some() {
        let (layer, id) = (layer.unwrap_or_else(|| add_layer(cx)), Id::fresh());
        let fade_s = if at_s > 0.0 { cx.stage.transport().fade_s } else { 0.0 };
        cx.act(Change::AddCue { layer, id, cue: CueSpec::new(SourceSpec::Clip(ClipKey::clone(&key)), at_s, fade_s) });
        cx.act(Focus::Cue(id));
    }
}
