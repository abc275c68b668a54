//! One file in the browser's grid.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Button, Color32, Rect, Role, Sense, StrokeKind, TextureId, Ui, Vec2, WidgetInfo, pos2, vec2};

use crate::model::escape_controls;
use crate::scene::{BACKGROUND, LIGHT_BACKGROUND};
use crate::session::{BrowseAction, Browser, Entry};
use crate::ui::{Cx, theme, widgets};

const CAPTION_HEIGHT: f32 = 42.0;

pub fn size(width: f32) -> Vec2 {
    vec2(width, (0.86 * width).round() + CAPTION_HEIGHT)
}

pub fn ui(ui: &mut Ui, size: Vec2, browser: &Browser, index: usize, texture: Option<TextureId>, cx: &mut Cx<'_>) {
    let entry = &browser.entries[index];
    let (rect, _) = ui.allocate_exact_size(size, Sense::hover());
    let tile = ui.interact(rect, egui::Id::unique(("tile", index)), Sense::click());
    tile.widget_info(|| WidgetInfo::selected(Role::Button, true, browser.current == Some(index), &entry.name.whole));
    let (picture, caption) = rect.split_top_bottom_at_y(rect.bottom() - CAPTION_HEIGHT);
    paint_picture(ui, picture, entry, texture);
    paint_caption(ui, caption, entry);
    if browser.current == Some(index) || tile.contains_pointer() || tile.has_focus() {
        let color = if browser.current == Some(index) { theme::playhead() } else { theme::weak() };
        ui.painter().rect_stroke(rect, 0.0, (2.0, color), StrokeKind::Inside);
    }
    if tile.on_hover_ui(|ui| details_ui(ui, entry)).clicked() {
        cx.act(BrowseAction::Open(index));
    }
    if entry.readable().is_some_and(|summary| summary.is_clips_alone()) && cx.stage.model().has_surface() {
        let place = Rect::from_min_max(
            picture.left_bottom() + vec2(6.0, -6.0 - theme::ROW_HEIGHT),
            picture.right_bottom() - vec2(6.0, 6.0),
        );
        let button = ui
            .place(place, Button::new("Play on the character"))
            .accessible_name(format!("Play {} on the character", entry.name.whole));
        if button.on_hover_text(format!("Add its clips to {}", cx.stage.document().title())).clicked() {
            cx.act(BrowseAction::PlayOnCharacter(index));
        }
    }
}

fn paint_picture(ui: &Ui, rect: Rect, entry: &Entry, texture: Option<TextureId>) {
    let (painter, [r, g, b]) = (ui.painter(), if ui.visuals().dark_mode { BACKGROUND } else { LIGHT_BACKGROUND });
    painter.rect_filled(rect, 0.0, if texture.is_some() { Color32::from_rgb(r, g, b) } else { theme::hover() });
    if let Some(texture) = texture {
        let square = Rect::from_center_size(rect.center(), Vec2::splat(rect.height()));
        painter.image(texture, square, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
    } else if let Some(Err(cause)) = &entry.summary {
        let job = LayoutJob::simple(escape_controls(cause), theme::small(), theme::text(), f32::INFINITY);
        let wrap = TextWrapping {
            max_rows: (rect.height() / 15.0) as usize - 1,
            ..TextWrapping::wrap_at_width(rect.width() - 16.0)
        };
        let text = painter.layout_job(LayoutJob { wrap, ..job });
        painter.galley(Align2::CENTER_CENTER.anchor_size(rect.center(), text.size()).min, text, theme::text());
    }
}

fn paint_caption(ui: &Ui, rect: Rect, entry: &Entry) {
    let painter = ui.painter();
    painter.rect_filled(rect, 0.0, theme::panel());
    let (upper, lower) = rect.shrink2(vec2(7.0, 3.0)).split_top_bottom_at_fraction(0.54);
    widgets::fitted_label(painter, upper, &entry.name, theme::body(), theme::text());
    let write = |text: &str, color: Color32| {
        painter.text(lower.left_center(), Align2::LEFT_CENTER, text, theme::small(), color)
    };
    match &entry.summary {
        None => _ = write("Reading…", theme::weak()),
        Some(Err(_)) => _ = write("Cannot be read", theme::error()),
        Some(Ok(summary)) => {
            let rest = lower.with_min_x(write(&summary.clip_count(), theme::weak()).right() + 7.0);
            let mut job = LayoutJob::simple_singleline(
                summary.worst.clone().unwrap_or_default(),
                theme::small(),
                theme::severity(summary.severity()),
            );
            job.wrap = TextWrapping::truncate_at_width(rest.width());
            let worst = painter.layout_job(job);
            painter.galley(Align2::LEFT_CENTER.anchor_size(rest.left_center(), worst.size()).min, worst, theme::text());
        }
    }
}

fn details_ui(ui: &mut Ui, entry: &Entry) {
    ui.set_max_width(420.0);
    ui.label(&entry.name.whole);
    ui.weak(indicatif::DecimalBytes(entry.file.bytes).to_string());
    match &entry.summary {
        Some(Err(cause)) => _ = ui.colored_label(theme::error(), escape_controls(cause)),
        Some(Ok(summary)) => {
            if let Some(worst) = &summary.worst {
                let others = summary.errors + summary.warnings - 1;
                let more = if others > 0 { format!(", and {others} more") } else { String::new() };
                ui.colored_label(theme::severity(summary.severity()), format!("{worst}{more}"));
            }
        }
        None => {}
    }
}
