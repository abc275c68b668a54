//! Colours, spacing and fonts.

use std::cell::Cell;

use egui::{Color32, Context, CornerRadius, FontId, Stroke, TextStyle, Theme, vec2};

use crate::model::Severity;

thread_local! {
    /// Set at the start of each frame, so that whatever paints need not be handed the theme.
    static IS_LIGHT: Cell<bool> = const { Cell::new(false) };
}

macro_rules! colors {
    ($($(#[$doc:meta])* $name:ident: $dark:expr, $light:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name() -> Color32 {
            let [r, g, b] = if IS_LIGHT.get() { $light } else { $dark };
            Color32::from_rgb(r, g, b)
        }
    )*};
}

colors! {
    panel: [30, 32, 37], [240, 241, 244];
    /// Behind text fields and the timeline.
    well: [21, 22, 26], [255, 255, 255];
    raised: [47, 50, 58], [218, 221, 228];
    hover: [42, 45, 52], [227, 230, 236];
    /// A control under the pointer.
    lit: [64, 69, 80], [200, 205, 215];
    line: [56, 60, 69], [200, 204, 212];
    text: [222, 225, 232], [30, 33, 40];
    strong: [255, 255, 255], [0, 0, 0];
    weak: [148, 154, 167], [94, 100, 114];
    accent: [48, 96, 168], [160, 196, 248];
    playhead: [110, 180, 255], [20, 105, 220];
    /// The selected joint, here and on the overlay.
    joint: [255, 176, 56], [176, 92, 0];
    warning: [245, 196, 80], [146, 100, 0];
    error: [255, 120, 112], [196, 40, 34];
}

/// A bright colour as it is on the dark theme, and darkened on the light one.
pub fn ink(bright: Color32) -> Color32 {
    if IS_LIGHT.get() { bright.lerp_to_gamma(Color32::BLACK, 0.36) } else { bright }
}

pub fn axes() -> [Color32; 3] {
    [[255, 140, 135], [150, 225, 140], [135, 180, 255]].map(|[r, g, b]| ink(Color32::from_rgb(r, g, b)))
}

pub const PARAMETER: Color32 = Color32::from_rgb(214, 160, 255);
pub const MARKER: Color32 = Color32::from_rgb(120, 214, 150);

/// `glow` is 1 for a marker that has just been passed, and fades to 0.
pub fn marker(glow: f32) -> Color32 {
    ink(MARKER).lerp_to_gamma(strong(), glow)
}

pub const ROW_HEIGHT: f32 = 22.0;

pub fn small() -> FontId {
    FontId::proportional(11.5)
}

pub fn body() -> FontId {
    FontId::proportional(13.5)
}

pub fn severity(severity: Severity) -> Color32 {
    match severity {
        Severity::Note => weak(),
        Severity::Warning => warning(),
        Severity::Error => error(),
    }
}

/// Sets up both themes, and starts on the dark one.
pub fn install(ctx: &Context) {
    for light in [true, false] {
        choose(ctx, light);
        style(ctx);
    }
}

pub fn choose(ctx: &Context, light: bool) {
    IS_LIGHT.set(light);
    ctx.set_theme(if light { Theme::Light } else { Theme::Dark });
}

fn style(ctx: &Context) {
    ctx.style_mut_of(ctx.theme(), |style| {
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
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (panel(), panel(), well());
        (visuals.warn_fg_color, visuals.error_fg_color, visuals.weak_text_color) = (warning(), error(), Some(weak()));
        visuals.window_stroke = Stroke::new(1.0, line());
        (visuals.selection.bg_fill, visuals.selection.stroke) = (accent(), Stroke::new(1.0, strong()));
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.55 };
        // A blinking cursor would keep a paused window drawing.
        visuals.text_cursor.blink = false;

        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = line();
        widgets.noninteractive.fg_stroke.color = text();
        let lit = lit();
        let states = [
            (&mut widgets.inactive, raised()),
            (&mut widgets.hovered, lit),
            (&mut widgets.active, lit),
            (&mut widgets.open, lit),
        ];
        for (state, fill) in states {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, text());
            (state.corner_radius, state.expansion) = (CornerRadius::same(4), 0.0);
        }
        widgets.active.fg_stroke.color = strong();
    });
}
