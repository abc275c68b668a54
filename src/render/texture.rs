//! Mipmapped images and their samplers on the GPU.

use std::sync::LazyLock;

use rayon::prelude::*;

use super::Gpu;
use crate::model::{Image, Texture, Wrap, linear_from_srgb};

const NEAREST_MIPMAP_NEAREST: u64 = 9984;
const LINEAR_MIPMAP_LINEAR: u64 = 9987;

/// What an image's bytes mean. One image can serve as both.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Encoding {
    Srgb,
    Linear,
}

pub(super) fn sampler(gpu: &Gpu, texture: Option<&Texture>) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = texture.map_or([Wrap::Repeat; 2], |it| it.wrap).map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let pixelated = texture.is_some_and(|texture| texture.pixelated);
    // glTF's codes: the last bit is for the filter within a level, and the next for that between levels.
    let stated =
        texture.and_then(|it| it.stated.as_ref()?.sampler.get("minFilter")?.as_u64()).unwrap_or(LINEAR_MIPMAP_LINEAR);
    let (is_smooth, blends_levels, has_levels) = (stated & 1 == 1, stated & 2 == 2, stated >= NEAREST_MIPMAP_NEAREST);
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if pixelated { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear },
        min_filter: if is_smooth { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest },
        mipmap_filter: if blends_levels { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
        // Just above 0, or the texture would never count as shrunk.
        lod_max_clamp: if has_levels { 32.0 } else { 0.25 },
        anisotropy_clamp: if pixelated || stated != LINEAR_MIPMAP_LINEAR || gpu.is_software() { 1 } else { 8 },
        ..Default::default()
    })
}

/// Leaves out the levels that are too large for the adapter.
pub(super) fn upload(gpu: &Gpu, chain: &[Image], encoding: Encoding) -> wgpu::TextureView {
    let limit = gpu.device.limits().max_texture_dimension_2d;
    let chain = &chain[chain.partition_point(|level| level.width.max(level.height) > limit)..];
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let format = match encoding {
        Encoding::Srgb => wgpu::TextureFormat::Rgba8UnormSrgb,
        Encoding::Linear => wgpu::TextureFormat::Rgba8Unorm,
    };
    let texture = gpu.texture([chain[0].width, chain[0].height], format, 1, chain.len() as u32, usage);
    for (Image { width, height, rgba, .. }, mip_level) in chain.iter().zip(0..) {
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
            rgba,
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * width), rows_per_image: None },
            wgpu::Extent3d { width: *width, height: *height, depth_or_array_layers: 1 },
        );
    }
    texture.create_view(&Default::default())
}

/// The image and its halvings down to one pixel.
pub(super) fn mip_chain(image: &Image, encoding: Encoding) -> Vec<Image> {
    std::iter::successors(Some(image.clone()), |level| {
        (level.width.max(level.height) > 1).then(|| halve(level, encoding))
    })
    .collect()
}

const LINEAR_STEPS: u32 = 8191;

static LINEAR_FROM_SRGB: LazyLock<[u32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let linear = linear_from_srgb(byte as f32 / 255.0);
        (linear * LINEAR_STEPS as f32).round() as u32
    })
});

static SRGB_FROM_LINEAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let midpoints_twice: Vec<u32> = LINEAR_FROM_SRGB.array_windows().map(|[a, b]| a + b).collect();
    (0..=LINEAR_STEPS).map(|linear| midpoints_twice.partition_point(|&sum| sum < 2 * linear) as u8).collect()
});

/// Averages light, not sRGB bytes, which would darken fine detail with distance.
fn halve(image: &Image, encoding: Encoding) -> Image {
    let (width, height) = (image.width as usize, image.height as usize);
    let (new_width, new_height) = ((width / 2).max(1), (height / 2).max(1));
    let (pixels, linear, srgb) = (image.rgba.as_chunks::<4>().0, &*LINEAR_FROM_SRGB, &SRGB_FROM_LINEAR[..]);
    let mut rgba = vec![[0u8; 4]; new_width * new_height];
    rgba.par_chunks_mut(new_width).with_min_len(32).enumerate().for_each(|(y, row)| {
        let (upper, lower) = (&pixels[2 * y * width..], &pixels[(2 * y + 1).min(height - 1) * width..]);
        for (x, pixel) in row.iter_mut().enumerate() {
            let right = (2 * x + 1).min(width - 1);
            let [a, b, c, d] = [upper[2 * x], upper[right], lower[2 * x], lower[right]];
            *pixel = std::array::from_fn(|at| {
                ((u32::from(a[at]) + u32::from(b[at]) + u32::from(c[at]) + u32::from(d[at]) + 2) / 4) as u8
            });
            if encoding == Encoding::Linear {
                continue;
            }
            for at in 0..3 {
                let sum =
                    linear[a[at] as usize] + linear[b[at] as usize] + linear[c[at] as usize] + linear[d[at] as usize];
                pixel[at] = srgb[(sum as usize + 2) / 4];
            }
        }
    });
    Image::new(new_width as u32, new_height as u32, rgba.into_flattened())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mipmaps_average_in_linear_light_and_keep_flat_colours() {
        let stripes = Image::new(2, 1, [0, 0, 0, 0, 255, 255, 255, 255]);
        assert_eq!(*halve(&stripes, Encoding::Srgb).rgba, [188, 188, 188, 128]);
        assert_eq!(*halve(&stripes, Encoding::Linear).rgba, [128; 4]);
        for byte in 0..=255 {
            let chain = mip_chain(&Image::new(5, 3, [byte; 60]), Encoding::Srgb);
            assert_eq!((chain.len(), &*chain[2].rgba), (3, &[byte; 4][..]));
        }
    }
}
