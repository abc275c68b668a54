//! Offscreen pictures, drawn by the same renderer as the window.

use std::io;
use std::path::Path;

use glam::Vec2;
use image::{ImageEncoder, RgbImage};

use crate::document::write_atomically;
use crate::model::{Model, Palette};
use crate::render::{Gpu, GpuError, GpuModel, Renderer, Target, read_texture};
use crate::view::{Overlay, Rig, Scene, View};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// Lines are as wide as in a window of this height, and grow with a taller picture.
const NOMINAL_HEIGHT_PX: f32 = 720.0;

pub(crate) fn picture(
    gpu: &Gpu,
    model: &Model,
    rig: &Rig,
    palette: &Palette,
    view: &View,
    size: [u32; 2],
) -> Result<RgbImage, GpuError> {
    let scene = view.scene(rig, palette, Vec2::new(size[0] as f32, size[1] as f32), Overlay::default());
    picture_of_scene(gpu, model, palette, &scene, size)
}

pub(crate) fn picture_of_scene(
    gpu: &Gpu,
    model: &Model,
    palette: &Palette,
    scene: &Scene,
    size: [u32; 2],
) -> Result<RgbImage, GpuError> {
    let [width, height] = size;
    let limit = gpu.device.limits().max_texture_dimension_2d;
    if width.max(height) > limit {
        return Err(GpuError(format!(
            "the graphics adapter draws at most {limit} pixels a side, not {width}x{height}"
        )));
    }
    let on_gpu = GpuModel::new(gpu, model)?;
    let rgba = gpu.checked(|| {
        let texture =
            gpu.texture(size, FORMAT, 1, 1, wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC);
        let pixels_per_point = (height as f32 / NOMINAL_HEIGHT_PX).max(1.0);
        let target = Target { texture: &texture, viewport: [0, 0, width, height], pixels_per_point };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        Renderer::new(gpu, FORMAT, true).draw(&mut encoder, &target, &on_gpu, palette, scene);
        gpu.queue.submit([encoder.finish()]);
        read_texture(gpu, &texture)
    })?;
    let rgb: Vec<[u8; 3]> = rgba.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
    Ok(RgbImage::from_raw(width, height, rgb.into_flattened()).expect("the texture has the picture's size"))
}

pub(crate) fn save_png(picture: &RgbImage, path: &Path) -> io::Result<()> {
    let mut bytes = Vec::new();
    let encoder = image::codecs::png::PngEncoder::new(&mut bytes);
    encoder
        .write_image(picture, picture.width(), picture.height(), image::ExtendedColorType::Rgb8)
        .map_err(io::Error::other)?;
    write_atomically(path, &bytes)
}
