//! How a texture is filtered and wrapped.

use super::Gpu;
use crate::model::{Texture, Wrap};

const NEAREST_MIPMAP_NEAREST: u64 = 9984;
const LINEAR_MIPMAP_LINEAR: u64 = 9987;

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
