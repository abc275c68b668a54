//! Colours, spacing and fonts.

use egui::{Color32, Context, CornerRadius, FontId, Stroke, TextStyle, Theme, vec2};

use crate::model::Severity;

pub const PANEL: Color32 = Color32::from_rgb(30, 32, 37);
/// Behind text fields and the timeline.
pub const WELL: Color32 = Color32::from_rgb(21, 22, 26);
pub const RAISED: Color32 = Color32::from_rgb(47, 50, 58);
pub const HOVER: Color32 = Color32::from_rgb(42, 45, 52);
pub const LINE: Color32 = Color32::from_rgb(56, 60, 69);
pub const TEXT: Color32 = Color32::from_rgb(222, 225, 232);
pub const WEAK: Color32 = Color32::from_rgb(148, 154, 167);
pub const ACCENT: Color32 = Color32::from_rgb(48, 96, 168);
pub const PLAYHEAD: Color32 = Color32::from_rgb(110, 180, 255);
/// The selected joint, here and on the overlay.
pub const JOINT: Color32 = Color32::from_rgb(255, 176, 56);
pub const WARNING: Color32 = Color32::from_rgb(245, 196, 80);
pub const ERROR: Color32 = Color32::from_rgb(255, 120, 112);

pub const AXES: [Color32; 3] =
    [Color32::from_rgb(255, 140, 135), Color32::from_rgb(150, 225, 140), Color32::from_rgb(135, 180, 255)];
pub const ROW_HEIGHT: f32 = 22.0;

pub fn small() -> FontId {
    FontId::proportional(11.5)
}

pub fn body() -> FontId {
    FontId::proportional(13.5)
}

pub fn severity(severity: Severity) -> Color32 {
    match severity {
        Severity::Note => WEAK,
        Severity::Warning => WARNING,
        Severity::Error => ERROR,
    }
}

pub fn install(ctx: &Context) {
    ctx.set_theme(Theme::Dark);
    ctx.style_mut_of(Theme::Dark, |style| {
        style.text_styles.extend([
            (TextStyle::Small, small()),
            (TextStyle::Body, body()),
            (TextStyle::Button, body()),
            (TextStyle::Heading, FontId::proportional(16.0)),
            (TextStyle::Monospace, FontId::monospace(11.5)),
        ]);
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size.y = ROW_HEIGHT;
        style.spacing.slider_rail_height = 5.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.warn_fg_color, visuals.error_fg_color, visuals.weak_text_color) = (WARNING, ERROR, Some(WEAK));
        visuals.window_stroke = Stroke::new(1.0, LINE);
        (visuals.selection.bg_fill, visuals.selection.stroke) = (ACCENT, Stroke::new(1.0, Color32::WHITE));
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.55 };
        // A blinking cursor would keep a paused window drawing.
        visuals.text_cursor.blink = false;

        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = LINE;
        widgets.noninteractive.fg_stroke.color = TEXT;
        let lit = Color32::from_rgb(64, 69, 80);
        let states = [
            (&mut widgets.inactive, RAISED),
            (&mut widgets.hovered, lit),
            (&mut widgets.active, lit),
            (&mut widgets.open, lit),
        ];
        for (state, fill) in states {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, TEXT);
            (state.corner_radius, state.expansion) = (CornerRadius::same(4), 0.0);
        }
        widgets.active.fg_stroke.color = Color32::WHITE;
    });
}
