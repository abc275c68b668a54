//! Draws pictures of any size, in tiles.

use glam::{Mat4, Vec2, Vec3};
use image::RgbaImage;

use super::error::Error;
use crate::render::{Gpu, GpuError, Renderer, Target, read_rgba};
use crate::scene::Scene;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// Lines are as wide as in a window of this height, and grow with a taller picture.
const NOMINAL_HEIGHT_PX: f32 = 720.0;
/// Every adapter draws this much at once. It also bounds the memory, and the wait after a cancel.
const TILE_PX: u32 = 2048;

/// A picture to draw on, any number of times. It needs no model, so it can be made while one is read.
pub(crate) struct Canvas {
    gpu: Gpu,
    renderer: Renderer,
    size: [u32; 2],
    /// One of the equal tiles that cover the picture.
    texture: wgpu::Texture,
    /// Whether it has drawn before.
    is_warm: bool,
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: [u32; 2], antialias: bool) -> Result<Self, GpuError> {
        gpu.checked(|| {
            Ok(Self {
                gpu: gpu.clone(),
                renderer: Renderer::new(gpu, FORMAT, antialias),
                size,
                texture: tile(gpu, size),
                is_warm: false,
            })
        })
    }

    pub(super) fn resize(&mut self, size: [u32; 2]) -> Result<(), GpuError> {
        if size != self.size {
            (self.texture, self.size) = (self.gpu.checked(|| Ok(tile(&self.gpu, size)))?, size);
        }
        Ok(())
    }

    /// If the textures of the model that was drawn last had to be reduced, that in words.
    pub fn texture_note(&self) -> Option<&str> {
        self.renderer.texture_note()
    }

    pub fn size_px(&self) -> Vec2 {
        Vec2::from(self.size.map(|side| side as f32))
    }

    pub(super) fn pixels_per_point(&self) -> f32 {
        (self.size[1] as f32 / NOMINAL_HEIGHT_PX).max(1.0)
    }

    /// Fills one tile with the scene, and returns when that is finished.
    pub fn draw(&mut self, scene: &Scene<'_>) -> Result<(), GpuError> {
        let pixels_per_point = self.pixels_per_point();
        let Self { gpu, renderer, texture, .. } = self;
        let target = Target { texture, viewport: [0, 0, texture.width(), texture.height()], pixels_per_point };
        if !std::mem::replace(&mut self.is_warm, true) {
            // Compiles in parallel what drawing would compile one by one.
            renderer.preparer().prepare(scene)?;
        }
        gpu.checked(|| renderer.wait_for_textures(scene))?;
        gpu.checked(|| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            renderer.draw(&mut encoder, &target, scene)?;
            gpu.queue.submit([encoder.finish()]);
            gpu.wait()
        })
    }

    /// Hands over the picture in bands of whole rows from the top, with straight alpha and the first row's number.
    /// `step` hears what share is done before each tile, and may stop the work.
    pub(super) fn draw_bands(
        &mut self,
        mut scene: Scene<'_>,
        mut step: impl FnMut(f32) -> Result<(), Error>,
        mut take: impl FnMut(RgbaImage, u32) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let [width, height] = self.size.map(|side| side as usize);
        let [tile_width, tile_height] = [self.texture.width(), self.texture.height()].map(|side| side as usize);
        let clip_from_scene = scene.projection.clip_from_scene;
        for top in (0..height).step_by(tile_height) {
            let rows = tile_height.min(height - top);
            let mut band = vec![0; 4 * width * rows];
            for left in (0..width).step_by(tile_width) {
                step((top * width + left * rows) as f32 / (width * height) as f32)?;
                scene.projection.clip_from_scene = self.tile_from_clip(left, top) * clip_from_scene;
                self.draw(&scene)?;
                let tile = self.gpu.checked(|| read_rgba(&self.gpu, &self.texture))?;
                let bytes = 4 * tile_width.min(width - left);
                for (to, from) in band.chunks_exact_mut(4 * width).zip(tile.chunks_exact(4 * tile_width)) {
                    to[4 * left..][..bytes].copy_from_slice(&from[..bytes]);
                }
            }
            if scene.background.is_none() {
                band.as_chunks_mut().0.iter_mut().for_each(unpremultiply);
            }
            take(RgbaImage::from_raw(width as u32, rows as u32, band).expect("it has whole rows"), top as u32)?;
        }
        Ok(())
    }

    pub(super) fn draw_whole(&mut self, scene: Scene<'_>) -> Result<RgbaImage, Error> {
        let mut rgba = Vec::new();
        let take = |band: RgbaImage, _| {
            rgba.extend(band.into_raw());
            Ok(())
        };
        self.draw_bands(scene, |_| Ok(()), take)?;
        Ok(RgbaImage::from_raw(self.size[0], self.size[1], rgba).expect("the bands cover the picture"))
    }

    /// Makes the tile with this top left pixel fill clip space.
    fn tile_from_clip(&self, left: usize, top: usize) -> Mat4 {
        let tile = Vec2::new(self.texture.width() as f32, self.texture.height() as f32);
        let shift = (self.size_px() - 2.0 * Vec2::new(left as f32, top as f32) - tile) / tile;
        Mat4::from_translation(Vec3::new(shift.x, -shift.y, 0.0))
            * Mat4::from_scale((self.size_px() / tile).extend(1.0))
    }

    /// Draws and reads a picture on a background.
    #[cfg(test)]
    pub fn picture(&mut self, scene: Scene<'_>) -> image::RgbImage {
        image::DynamicImage::from(self.draw_whole(scene).unwrap()).into_rgb8()
    }
}

fn tile(gpu: &Gpu, size: [u32; 2]) -> wgpu::Texture {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    gpu.texture(size.map(|side| side.div_ceil(side.div_ceil(TILE_PX))), FORMAT, 1, 1, usage)
}

/// Blending and anti-aliasing over a clear target leave each colour multiplied by its alpha.
fn unpremultiply([color @ .., alpha]: &mut [u8; 4]) {
    if let alpha @ 1..255 = u16::from(*alpha) {
        *color = color.map(|channel| ((255 * u16::from(channel) + alpha / 2) / alpha).min(255) as u8);
    }
}
