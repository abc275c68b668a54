//! Writes text on a picture, in the window's fonts.

use std::sync::Arc;

use egui::epaint::text::{FontDefinitions, Fonts, LayoutJob, TextOptions, TextWrapping};
use egui::{Color32, FontId, Galley, Pos2};
use egui_system_font_provider::SystemFontProvider;
use image::{Pixel, Rgba, RgbaImage};

use crate::document::Label;

pub(super) struct Lettering {
    fonts: Fonts,
    height_px: f32,
}

impl Lettering {
    /// The system's fonts supply the scripts that the built-in ones lack.
    pub fn new(height_px: f32) -> Self {
        let options = TextOptions { max_texture_side: 8192, ..TextOptions::default() };
        let fonts = Fonts::new(options, FontDefinitions::default());
        Self { fonts: fonts.with_font_providers(vec![Arc::new(SystemFontProvider::new())]), height_px }
    }

    fn layout(&mut self, text: &str, wrap: TextWrapping) -> Galley {
        let job =
            LayoutJob::simple(text.to_owned(), FontId::proportional(self.height_px), Color32::WHITE, f32::INFINITY);
        self.fonts.layout_uncached(1.0, Arc::new(LayoutJob { wrap, ..job }))
    }

    pub fn width_px(&mut self, text: &str) -> f32 {
        self.layout(text, TextWrapping::no_max_width()).size().x
    }

    /// One line, shortened if it is too wide.
    pub fn line(&mut self, label: &Label, width_px: f32) -> Galley {
        let text = label.fitted(|text| self.width_px(text) <= width_px);
        self.layout(&text, TextWrapping::no_max_width())
    }

    /// As many lines as fit in a box of this size.
    pub fn paragraph(&mut self, text: &str, [width_px, height_px]: [f32; 2]) -> Galley {
        let max_rows = ((height_px / (1.3 * self.height_px)) as usize).max(1);
        self.layout(text, TextWrapping { max_rows, ..TextWrapping::wrap_at_width(width_px) })
    }

    /// `at` is the middle of the line's left end.
    pub fn paint(&self, picture: &mut RgbaImage, line: &Galley, at: Pos2, [r, g, b]: [u8; 3]) {
        let atlas = self.fonts.texture_atlas().image();
        for (row, glyph) in line.rows.iter().flat_map(|row| row.glyphs.iter().map(move |glyph| (row, glyph))) {
            let uv = glyph.uv_rect;
            let corner = (at + row.pos.to_vec2() + glyph.pos.to_vec2() + uv.offset
                - egui::vec2(0.0, (0.5 * line.size().y).round()))
            .round();
            for (u, v) in (uv.min[1]..uv.max[1]).flat_map(|v| (uv.min[0]..uv.max[0]).map(move |u| (u, v))) {
                let (x, y) = (corner.x as i32 + i32::from(u - uv.min[0]), corner.y as i32 + i32::from(v - uv.min[1]));
                let texel = atlas[(usize::from(u), usize::from(v))];
                if let Some(pixel) = picture.get_pixel_mut_checked(x as u32, y as u32) {
                    pixel.blend(&Rgba(if glyph.is_color {
                        texel.to_srgba_unmultiplied()
                    } else {
                        [r, g, b, texel.a()]
                    }));
                }
            }
        }
    }
}
