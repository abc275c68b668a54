//! Markers on the timeline: flags to drag in the Clip view, and pins on the Mix view's bars.

use egui::{Color32, CursorIcon, Painter, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::ruler::Scale;
use crate::document::{Change, Id, Keyed, MarkerSpec};
use crate::model::{ClipId, escape_controls};
use crate::session::{FLASH_S, Focus, Stage};
use crate::ui::{Cx, theme, widgets};

const FLAG_HEIGHT: f32 = 15.0;

/// The clip that the Clip view's ruler shows, and how many of the ruler's seconds one of its own takes.
fn shown_clip(stage: &Stage) -> Option<(ClipId, f64)> {
    let clip = stage.transport().clip_view_clip()?;
    let own_s = f64::from(stage.model().clips[clip.0].duration_s);
    let blended = stage.transport().player.source()?.as_clip().is_none();
    Some((clip, if blended && own_s > 0.0 { stage.transport().duration_s() / own_s } else { 1.0 }))
}

/// The nearest frame of a clip, or the exact time with Shift.
fn snapped(stage: &Stage, clip: ClipId, time_s: f64, exact: bool) -> f64 {
    let clip = &stage.model().clips[clip.0];
    let steps = if exact { 1000.0 } else { f64::from(clip.frame_rate) };
    ((time_s * steps).round() / steps).clamp(0.0, f64::from(clip.duration_s))
}

/// Adds a marker to the Clip view's clip, at a time on the ruler.
pub fn add(time_s: f64, cx: &mut Cx<'_>) {
    let Some((clip, stretch)) = shown_clip(cx.stage) else { return };
    let markers = &cx.stage.character.setup().markers;
    let mut names = (1..).map(|number| format!("marker {number}"));
    let name = names
        .find(|name| !markers.iter().any(|marker| marker.clip == clip && marker.name == *name))
        .unwrap_or_default();
    let (id, time_s) = (Id::fresh(), snapped(cx.stage, clip, time_s / stretch, false));
    cx.act(Change::AddMarker(id, MarkerSpec { clip: clip.key(cx.keys()), name, time_s }));
    cx.act(Focus::Marker(id));
}

pub fn flags_ui(ui: &Ui, strip: Rect, scale: &Scale, cx: &mut Cx<'_>) {
    let stage = cx.stage;
    let Some((clip, stretch)) = shown_clip(stage) else { return };
    let painter = ui.painter().with_clip_rect(strip.intersect(ui.clip_rect()));
    let resolved = &stage.character.setup().markers;
    for (index, (id, marker)) in
        stage.document().markers.iter().enumerate().filter(|(at, _)| resolved[*at].clip == clip)
    {
        let (x, name) =
            (scale.x_of((marker.time_s * stretch).min(stage.transport().duration_s())), escape_controls(&marker.name));
        let text = painter.layout_no_wrap(name.clone(), theme::small(), theme::well());
        let size = vec2(text.size().x.min(120.0) + 8.0, FLAG_HEIGHT);
        let flag = Rect::from_min_size(
            pos2(if x + size.x > strip.right() { x - size.x } else { x }, strip.bottom() - FLAG_HEIGHT),
            size,
        );
        if !flag.intersects(strip) {
            continue;
        }
        let color = theme::marker(stage.transport().flash(index));
        painter.vline(x, strip.y_range(), (1.5 + 3.0 * stage.transport().flash(index), color));
        let outline =
            if stage.selection.focus == Focus::Marker(id) { Stroke::new(1.5, theme::strong()) } else { Stroke::NONE };
        painter.rect(flag, 2.0, color, outline, egui::StrokeKind::Inside);
        widgets::fitted_text(&painter, flag.with_min_x(flag.left() + 4.0), &name, theme::small(), theme::well());

        let grip =
            ui.interact(flag.expand2(vec2(3.0, 1.0)), ui.scope_id().with(("marker", id)), Sense::CLICK | Sense::DRAG);
        let grip = grip.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        grip.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Marker {name}")));
        if grip.clicked() || grip.drag_started() {
            cx.act(Focus::Marker(id));
        }
        if let Some(time_s) = scale.drag(&grip, marker.time_s * stretch) {
            let time_s = snapped(stage, clip, time_s / stretch, ui.input(|input| input.modifiers.shift));
            if time_s != marker.time_s {
                cx.act(Change::Marker(id, MarkerSpec { time_s, ..marker.clone() }));
            }
        }
    }
}

/// A small pin at the top of a lane wherever that layer passes a marker.
pub fn paint_pins(painter: &Painter, track: Rect, layer: usize, scale: &Scale, stage: &Stage) {
    let mut last_x = f32::NEG_INFINITY;
    for crossing in stage.character.crossings.iter().filter(|crossing| crossing.layer == layer) {
        let at: Pos2 = pos2(scale.x_of(crossing.time_s), track.top() + 3.0);
        if track.x_range().contains(at.x) && at.x - last_x >= 3.0 {
            last_x = at.x;
            // Of a looping marker's pins, only the one just passed lights up.
            let near = (crossing.time_s - stage.transport().position_s()) * stage.transport().speed.signum();
            let glow = if (-FLASH_S..=0.0).contains(&near) { stage.transport().flash(crossing.marker) } else { 0.0 };
            let corners = [vec2(-4.0, 0.0), vec2(4.0, 0.0), vec2(0.0, 7.0)].map(|corner| at + corner * (1.0 + glow));
            painter.add(Shape::convex_polygon(
                corners.to_vec(),
                theme::MARKER.lerp_to_gamma(Color32::WHITE, glow),
                Stroke::new(0.5, Color32::from_black_alpha(140)),
            ));
        }
    }
}
