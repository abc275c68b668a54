//! Copies the parts of the panels that have not changed from the last frame, rather than drawing them again.
//!
//! While a clip plays, little but the playhead changes. A software adapter takes about as long over the panels' text as
//! over the character, and a graphics card has no need of this.

use egui::Rect;
use egui::epaint::ClippedShape;

use crate::render::Gpu;

/// The panels are compared in bands this high.
const BAND_PX: f32 = 32.0;
/// How far past its bounds a shape's smoothed edge may reach.
const FRINGE_PX: f32 = 2.0;

/// What the panels' pixels depend on, besides their shapes. Its rectangles are in whole pixels.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Backdrop {
    pub window: Rect,
    pub viewport: Rect,
    pub pixels_per_point: f32,
    pub background: Option<[u8; 3]>,
}

impl Backdrop {
    /// They cover the window but for the viewport.
    fn bands(&self) -> impl Iterator<Item = Rect> {
        let (all, hole) = (self.window, self.viewport.intersect(self.window));
        let above_and_below = [all.with_max_y(hole.top()), all.with_min_y(hole.bottom())];
        let beside = [all.left()..=hole.left(), hole.right()..=all.right()];
        let sides = above_and_below.into_iter().chain(beside.map(|x| Rect::from_x_y_ranges(x, hole.y_range())));
        sides.filter(move |side| side.is_positive() && hole.is_positive()).flat_map(|side| {
            let tops = (0..(side.height() / BAND_PX).ceil() as usize).map(move |it| side.top() + it as f32 * BAND_PX);
            tops.map(move |top| side.with_min_y(top).with_max_y(side.bottom().min(top + BAND_PX)))
        })
    }

    fn reach(&self, clipped: &ClippedShape) -> Rect {
        let in_pixels = |rect: Rect| (rect * self.pixels_per_point).expand(FRINGE_PX);
        let bounds = clipped.transform_after_tessellation * clipped.shape.visual_bounding_rect();
        in_pixels(bounds).intersect(in_pixels(clipped.clip_rect))
    }
}

/// One frame's shapes, and the pixels that each may touch.
struct Drawn {
    backdrop: Backdrop,
    shapes: Vec<(ClippedShape, Rect)>,
}

impl Drawn {
    fn new(backdrop: Backdrop, shapes: &[ClippedShape]) -> Self {
        Self { backdrop, shapes: shapes.iter().map(|it| (it.clone(), backdrop.reach(it))).collect() }
    }

    fn shapes_in(&self, band: Rect) -> impl Iterator<Item = &ClippedShape> {
        self.shapes.iter().filter(move |(_, reach)| reach.intersect(band).is_positive()).map(|(shape, _)| shape)
    }
}

/// The bands of one frame.
pub(super) struct Bands {
    still: Vec<Rect>,
    changed: Vec<Rect>,
}

impl Bands {
    fn between(last: Option<&Drawn>, now: &Drawn) -> Self {
        let last = last.filter(|last| last.backdrop == now.backdrop);
        let is_still = |band: &Rect| last.is_some_and(|last| last.shapes_in(*band).eq(now.shapes_in(*band)));
        let (still, changed) = now.backdrop.bands().partition(is_still);
        Self { still, changed }
    }

    /// Whether the copies will cover all that a shape draws.
    fn hide(&self, backdrop: &Backdrop, reach: Rect) -> bool {
        let mut drawn_anew = self.changed.iter().chain([&backdrop.viewport]);
        !self.still.is_empty() && !drawn_anew.any(|it| it.intersect(reach).is_positive())
    }
}

#[derive(Default)]
pub(super) struct StillPanels {
    last: Option<Drawn>,
    /// The bands as the last frame had them.
    pixels: Option<wgpu::Texture>,
}

impl StillPanels {
    /// What the window's texture has to allow.
    pub const USAGE: wgpu::TextureUsages = wgpu::TextureUsages::COPY_SRC.union(wgpu::TextureUsages::COPY_DST);

    /// For when the same shapes may look different, as they do once a texture changes.
    pub fn forget(&mut self) {
        self.last = None;
    }

    /// Takes out the shapes that need not be drawn. [`Self::complete`] must follow the drawing of the rest.
    pub fn thin(&mut self, backdrop: Backdrop, shapes: &mut Vec<ClippedShape>) -> Bands {
        let now = Drawn::new(backdrop, shapes);
        let bands = Bands::between(self.last.as_ref(), &now);
        let mut reaches = now.shapes.iter().map(|(_, reach)| *reach);
        shapes.retain(|_| reaches.next().is_some_and(|reach| !bands.hide(&backdrop, reach)));
        self.last = Some(now);
        bands
    }

    /// Puts the still bands into the window, and keeps the changed ones for the next frame.
    pub fn complete(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, window: &wgpu::Texture, bands: &Bands) {
        self.pixels.take_if(|pixels| pixels.size() != window.size());
        let size = [window.width(), window.height()];
        let pixels = &*self.pixels.get_or_insert_with(|| gpu.texture(size, window.format(), 1, 1, Self::USAGE));
        for (bands, from, to) in [(&bands.still, pixels, window), (&bands.changed, window, pixels)] {
            for band in bands {
                let origin = wgpu::Origin3d { x: band.left() as u32, y: band.top() as u32, z: 0 };
                let [from, to] = [from, to].map(|it| wgpu::TexelCopyTextureInfo { origin, ..it.as_image_copy() });
                let (width, height) = (band.width() as u32, band.height() as u32);
                encoder.copy_texture_to_texture(from, to, wgpu::Extent3d { width, height, depth_or_array_layers: 1 });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use egui::{Color32, Shape, pos2, vec2};

    use super::*;

    const BACKDROP: Backdrop = Backdrop {
        window: Rect { min: pos2(0.0, 0.0), max: pos2(800.0, 600.0) },
        viewport: Rect { min: pos2(200.0, 30.0), max: pos2(700.0, 500.0) },
        pixels_per_point: 2.0,
        background: None,
    };

    /// A label in the left panel, one over the viewport, the timeline's ground, and its playhead.
    fn shapes(playhead: f32) -> Vec<ClippedShape> {
        let rects = [(10.0, 50.0, 40.0), (200.0, 100.0, 40.0), (0.0, 260.0, 400.0), (playhead, 260.0, 1.0)];
        let shape = |(x, y, width)| {
            ClippedShape::new(
                Rect::EVERYTHING,
                Shape::rect_filled(Rect::from_min_size(pos2(x, y), vec2(width, 10.0)), 0.0, Color32::RED),
            )
        };
        rects.map(shape).into()
    }

    #[test]
    fn bands_cover_all_but_the_viewport_once() {
        assert_eq!(
            BACKDROP.bands().map(|it| it.area()).sum::<f32>(),
            BACKDROP.window.area() - BACKDROP.viewport.area()
        );
        assert!(
            BACKDROP
                .bands()
                .all(|it| BACKDROP.window.contains_rect(it) && !it.intersect(BACKDROP.viewport).is_positive())
        );
    }

    #[test]
    fn only_what_touches_a_change_or_the_viewport_is_drawn_again() {
        let mut panels = StillPanels::default();
        let mut drawn = |backdrop, playhead| {
            let mut left = shapes(playhead);
            panels.thin(backdrop, &mut left);
            Vec::from_iter((0..4).filter(|&at| left.contains(&shapes(playhead)[at])))
        };
        assert_eq!(drawn(BACKDROP, 5.0), [0, 1, 2, 3]);
        assert_eq!(drawn(BACKDROP, 5.0), [1]);
        assert_eq!(drawn(BACKDROP, 6.0), [1, 2, 3]);
        assert_eq!(drawn(Backdrop { background: Some([9; 3]), ..BACKDROP }, 6.0), [0, 1, 2, 3]);
        assert_eq!(drawn(Backdrop { viewport: Rect::ZERO, ..BACKDROP }, 6.0), [0, 1, 2, 3]);
        assert_eq!(drawn(Backdrop { viewport: Rect::ZERO, ..BACKDROP }, 6.0), [0, 1, 2, 3]);
    }
}
