//! The bars on one lane: a cue each, to move, with the edge of its fade to drag.

use std::collections::HashMap;

use egui::epaint::RectShape;
use egui::{Color32, CursorIcon, Painter, Rect, Role, Sense, Shape, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2};

use super::ruler::Scale;
use crate::anim::{Setup, Source};
use crate::document::{Change, CueSpec, Id, LayerSpec};
use crate::model::{ClipId, counted};
use crate::session::Focus;
use crate::ui::widgets::{self, clip_label, source_label};
use crate::ui::{Cx, theme};

const HANDLE_WIDTH: f32 = 10.0;
/// The width of the stub that stands for a cue which does not play.
const STUB_WIDTH: f32 = 10.0;

/// A narrower bar has no room for its slope, name or handle, which would be slow to draw by the thousand.
const LEAST_DETAILED_WIDTH: f32 = 14.0;
const VIA_COLOR: Color32 = Color32::from_rgb(84, 90, 104);
const BAR_COLORS: [Color32; 6] = [
    Color32::from_rgb(58, 108, 170),
    Color32::from_rgb(52, 132, 116),
    Color32::from_rgb(158, 98, 52),
    Color32::from_rgb(122, 88, 168),
    Color32::from_rgb(160, 74, 104),
    Color32::from_rgb(104, 124, 54),
];

/// `layer` is the place of `spec` among the layers.
pub fn ui(ui: &Ui, track: Rect, layer: usize, spec: &LayerSpec, scale: &Scale, cx: &mut Cx<'_>) {
    let (stage, keys, painter) = (cx.stage, cx.keys(), ui.painter());
    let (cues, ids): (HashMap<Id, &CueSpec>, _) = (spec.cues.iter().collect(), &stage.document().cue_ids[layer]);
    let (spans, own) = (stage.transport().mixer.spans(layer), &stage.character.setup().layers[layer]);
    let colors = Colors::new(stage.character.setup());
    let heights = track.y_range().shrink(4.0);
    if own.cues.is_empty() && own.holds_values() {
        let text = format!("holds {}", counted(own.morphs.len() + own.controls.len(), "weight"));
        widgets::fitted_text(painter, track.with_min_x(track.left() + 22.0), &text, theme::body(), theme::weak());
    }
    // For each cue that plays, the part of the lane that grabs it, and the edge of its fade.
    let mut grips: HashMap<Id, (Rect, Option<f32>)> = HashMap::new();
    for (index, span) in spans.iter().enumerate() {
        let (id, cue, next) = (ids[span.cue], &own.cues[span.cue], spans.get(index + 1));
        let end_x = next.map_or(track.right(), |next| scale.x_of(next.start_s + next.fade_s));
        let bar = Rect::from_x_y_ranges(scale.x_of(span.start_s)..=end_x, heights);
        let alone = bar.with_max_x(next.map_or(end_x, |next| scale.x_of(next.start_s)).max(bar.left() + 6.0));
        let fade_x = scale.x_of(span.start_s + span.fade_s).min(end_x);
        // A transition's fades are set in its table.
        let (grip, edge) = grips.entry(id).or_insert((Rect::NOTHING, None));
        let focused = stage.selection.focus == Focus::Cue(id);
        let detailed = (focused && !spec.has_states()) || next.is_none() || bar.width() >= LEAST_DETAILED_WIDTH;
        *edge = (detailed && span.via.is_none() && !grip.is_positive()).then_some(fade_x.max(bar.left() + 2.0));
        if !grip.is_positive() && span.start_s > cue.at_s && !spec.has_states() {
            let waiting = [
                pos2(scale.x_of(cue.at_s).max(track.left() - 8.0), heights.max),
                pos2(bar.left().min(track.right()), heights.max),
            ];
            painter.extend(Shape::dashed_line(&waiting, Stroke::new(2.0, theme::strong()), 3.0, 3.0));
        }
        *grip = grip.union(alone);
        // Switches say when a state plays, so its bars can be chosen but not dragged.
        if spec.has_states() && detailed && alone.intersects(track) {
            let is_clicked = ui.rect_contains_pointer(alone) && ui.input(|input| input.pointer.primary_clicked());
            cx.actions.extend(is_clicked.then(|| Focus::Cue(id).into()));
        }
        if bar.intersects(track) {
            let color = if span.via.is_some() { VIA_COLOR } else { colors.of(&cue.source) };
            let (color, ink) = if own.mute || cue.source.is_nothing() {
                (theme::well().lerp_to_gamma(color, 0.25), theme::text())
            } else {
                (color, Color32::WHITE)
            };
            if !detailed {
                painter.add(RectShape::filled(bar, 0.0, color).with_round_to_pixels(false));
                continue;
            }
            paint_bar(painter, bar, fade_x, color, focused);
            let name = span.via.map_or_else(
                || widgets::cue_label(keys, cues[&id]),
                |via| format!("via {}", clip_label(keys.model(), via)),
            );
            let text = alone.with_min_x(fade_x.min(alone.right() - 50.0).max(alone.left()).max(track.left()) + 9.0);
            widgets::fitted_text(painter, text, &name, theme::body(), ink);
        }
    }

    if spec.has_states() {
        return;
    }

    // The stubs come last, so that no bar covers them.
    let (playing, silent): (Vec<_>, Vec<_>) = spec.cues.iter().partition(|(id, _)| grips.contains_key(id));
    for (id, cue) in playing.into_iter().chain(silent) {
        let (name, bar) = (source_label(keys, &cue.source), grips.get(&id).map(|&(bar, _)| bar));
        let grip =
            bar.unwrap_or(Rect::from_x_y_ranges(scale.x_of(cue.at_s)..=scale.x_of(cue.at_s) + STUB_WIDTH, heights));
        let mut body =
            ui.interact(grip, ui.scope_id().with(id), Sense::CLICK | Sense::DRAG).on_hover_cursor(CursorIcon::Grab);
        if bar.is_none() {
            let outline = if stage.selection.focus == Focus::Cue(id) { theme::strong() } else { theme::warning() };
            painter.rect(grip, 2.0, theme::well(), (1.5, outline), StrokeKind::Inside);
            let why = if ids.contains(&id) {
                "a later cue starts while it waits"
            } else {
                "it waits for its clip to come back"
            };
            body = body.on_hover_text(format!("{name} does not play: {why}."));
        }
        body.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Cue {name}")));
        if body.clicked() || body.drag_started() {
            cx.act(Focus::Cue(id));
        }
        if let Some(at_s) = scale.drag(&body, cue.at_s).map(|at_s| scale.tidy(at_s)).filter(|&at_s| at_s != cue.at_s) {
            cx.act(Change::Cue(id, CueSpec { at_s, ..cue.clone() }));
        }
    }
    // The handles lie over every bar.
    for (id, cue, x) in spec.cues.iter().filter_map(|(id, cue)| Some((id, cue, grips.get(&id)?.1?))) {
        let edge = Rect::from_center_size(pos2(x, heights.center()), vec2(HANDLE_WIDTH, heights.span()));
        let handle = ui
            .interact(edge, ui.scope_id().with(("fade", id)), Sense::DRAG)
            .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        handle.widget_info(|| {
            WidgetInfo::labeled(Role::Button, true, format!("Fade into {}", source_label(keys, &cue.source)))
        });
        let color = if handle.hovered() || handle.dragged() { Color32::WHITE } else { Color32::from_white_alpha(120) };
        let outline = (1.0, Color32::from_black_alpha(70));
        painter.rect(edge.shrink2(vec2(3.5, 5.0)), 1.5, color, outline, StrokeKind::Outside);
        if handle.drag_started() {
            cx.act(Focus::Cue(id));
        }
        if let Some(fade_s) =
            scale.drag(&handle, cue.fade_s).map(|fade_s| scale.tidy(fade_s)).filter(|&fade_s| fade_s != cue.fade_s)
        {
            cx.act(Change::Cue(id, CueSpec { fade_s, ..cue.clone() }));
        }
    }
}

/// Colours go to sources in order of first use, so that neighbours differ and a repeated clip matches itself.
struct Colors<'a> {
    /// Where each clip is first used among all cues.
    clips: HashMap<ClipId, usize>,
    /// The same for the other sources.
    others: Vec<(&'a Source, usize)>,
}

impl<'a> Colors<'a> {
    fn new(setup: &'a Setup) -> Self {
        let mut colors = Self { clips: HashMap::new(), others: Vec::new() };
        for (index, cue) in setup.layers.iter().flat_map(|layer| &layer.cues).enumerate() {
            match cue.source.as_clip() {
                Some(clip) => _ = colors.clips.entry(clip).or_insert(index),
                None => colors.others.push((&cue.source, index)),
            }
        }
        colors
    }

    fn of(&self, source: &Source) -> Color32 {
        let first_use = match source.as_clip() {
            Some(clip) => self.clips.get(&clip),
            None => self.others.iter().find(|(other, _)| *other == source).map(|(_, index)| index),
        };
        BAR_COLORS[first_use.unwrap_or(&0) % BAR_COLORS.len()]
    }
}

/// The bar rises over its fade, so that what it replaces still shows above the slope. Its body is a plain rectangle,
/// which the window draws fastest.
fn paint_bar(painter: &Painter, bar: Rect, fade_x: f32, color: Color32, focused: bool) {
    let top_left = pos2(fade_x, bar.top());
    if fade_x - bar.left() >= 1.0 {
        painter.add(Shape::convex_polygon(
            vec![bar.left_bottom(), top_left, pos2(fade_x + 1.0, bar.top()), pos2(fade_x + 1.0, bar.bottom())],
            color,
            Stroke::NONE,
        ));
    }
    painter.rect_filled(bar.with_min_x(fade_x), 0.0, color);
    let outline = if focused { Stroke::new(1.5, theme::strong()) } else { Stroke::new(1.0, theme::well()) };
    painter.add(Shape::closed_line(vec![bar.left_bottom(), top_left, bar.right_top(), bar.right_bottom()], outline));
}
