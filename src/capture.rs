//! Offscreen pictures, drawn by the same renderer as the window.

use std::io;
use std::path::Path;

use glam::Vec2;
use image::{ImageEncoder, RgbImage};

use crate::document::write_atomically;
use crate::model::{Model, Palette};
use crate::render::{Gpu, GpuError, GpuModel, Renderer, Target, read_rgb};
use crate::view::{Overlay, Rig, Scene, View};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// Lines are as wide as in a window of this height, and grow with a taller picture.
const NOMINAL_HEIGHT_PX: f32 = 720.0;

/// A picture to draw on, any number of times. It needs no model, so it can be made while one is read.
pub(crate) struct Canvas {
    gpu: Gpu,
    renderer: Renderer,
    texture: wgpu::Texture,
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: [u32; 2], antialias: bool) -> Result<Self, GpuError> {
        let ([width, height], limit) = (size, gpu.device.limits().max_texture_dimension_2d);
        if width.max(height) > limit {
            return Err(GpuError(format!(
                "the graphics adapter draws at most {limit} pixels a side, not {width}x{height}"
            )));
        }
        gpu.checked(|| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
            let texture = gpu.texture(size, FORMAT, 1, 1, usage);
            Ok(Self { gpu: gpu.clone(), renderer: Renderer::new(gpu, FORMAT, antialias), texture })
        })
    }

    pub fn scene(&self, rig: &Rig, palette: &Palette, view: &View) -> Scene {
        let size = Vec2::new(self.texture.width() as f32, self.texture.height() as f32);
        view.scene(rig, palette, size, Overlay::default())
    }

    /// Uploads a model, and compiles what it takes to draw it in this scene.
    pub fn prepare(&self, model: &Model, palette: &Palette, scene: &Scene) -> Result<GpuModel, GpuError> {
        self.renderer.preparer().prepare(model, palette, scene)
    }

    /// Returns when the frame is finished.
    pub fn draw(&mut self, model: &GpuModel, palette: &Palette, scene: &Scene) -> Result<(), GpuError> {
        let Self { gpu, renderer, texture } = self;
        let pixels_per_point = (texture.height() as f32 / NOMINAL_HEIGHT_PX).max(1.0);
        let target = Target { texture, viewport: [0, 0, texture.width(), texture.height()], pixels_per_point };
        gpu.checked(|| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            renderer.draw(&mut encoder, &target, model, palette, scene);
            gpu.queue.submit([encoder.finish()]);
            gpu.wait()
        })
    }

    /// What was last drawn.
    pub fn read(&self) -> Result<RgbImage, GpuError> {
        let rgb = self.gpu.checked(|| read_rgb(&self.gpu, &self.texture))?;
        Ok(RgbImage::from_raw(self.texture.width(), self.texture.height(), rgb).expect("it has the texture's size"))
    }

    /// Prepares, draws and reads one picture.
    pub fn picture(&mut self, model: &Model, palette: &Palette, scene: &Scene) -> Result<RgbImage, GpuError> {
        let on_gpu = self.prepare(model, palette, scene)?;
        self.draw(&on_gpu, palette, scene)?;
        self.read()
    }
}

pub(crate) fn save_png(picture: &RgbImage, path: &Path) -> io::Result<()> {
    let mut bytes = Vec::new();
    let encoder = image::codecs::png::PngEncoder::new(&mut bytes);
    encoder
        .write_image(picture, picture.width(), picture.height(), image::ExtendedColorType::Rgb8)
        .map_err(io::Error::other)?;
    write_atomically(path, &bytes)
}
