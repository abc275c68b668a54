//! Materials on the GPU.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine2, Vec4};
use rayon::prelude::*;
use wgpu::BindingResource;

use super::texture::{self, Encoding};
use super::{Gpu, GpuError};
use crate::model::{AlphaMode, Image, Material, Model, Texture};

/// A blended surface is drawn solid, with depth, wherever its alpha reaches this. Exporters often mark a whole character
/// as blended, which would otherwise show its far side through its near one.
const SOLID_ALPHA: f32 = 0.99;

pub(super) struct GpuMaterial {
    pub bind_group: wgpu::BindGroup,
    pub source: Material,
    pub maps: Maps,
}

/// Which textures a material draws with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Maps {
    /// In the order of [`slots`].
    present: [bool; 5],
    /// Whether it takes `mapped.wgsl`, and so a mesh's tangents and second coordinates.
    pub mapped: bool,
}

impl Maps {
    pub fn of(material: &Material) -> Self {
        let slots = slots(material);
        let present = slots.map(|(texture, _)| texture.is_some());
        Self { present, mapped: present[1..].contains(&true) || slots[0].0.is_some_and(|base| base.uses_second_uvs) }
    }

    /// How many of the slots its shader has.
    fn bound(self) -> usize {
        if self.mapped { self.present.len() } else { 1 }
    }

    pub fn constants(self) -> impl Iterator<Item = (&'static str, f64)> {
        let names = ["TEXTURED", "HAS_METALLIC_ROUGHNESS", "HAS_NORMAL", "HAS_OCCLUSION", "HAS_EMISSION"];
        names.into_iter().zip(self.present.map(f64::from)).take(self.bound())
    }
}

/// In the order in which the shaders bind them.
fn slots(material: &Material) -> [(Option<&Texture>, Encoding); 5] {
    let lit = !material.unlit;
    [
        (material.base_texture.as_ref(), Encoding::Srgb),
        (material.metallic_roughness_texture.as_ref().filter(|_| lit), Encoding::Linear),
        (material.normal_texture.as_ref().filter(|_| lit), Encoding::Linear),
        (material.occlusion_texture.as_ref().filter(|_| lit), Encoding::Linear),
        (material.emissive_texture.as_ref().filter(|_| lit), Encoding::Srgb),
    ]
}

/// An index into the model's images, or `None` for plain white.
type ImageUse = Option<(usize, Encoding)>;

fn image_use((texture, encoding): (Option<&Texture>, Encoding)) -> ImageUse {
    texture.map(|texture| (texture.image.0, encoding))
}

/// The model's materials, and then the one for surfaces that have none.
pub(super) fn upload(gpu: &Gpu, model: &Model) -> Result<Vec<GpuMaterial>, GpuError> {
    let white = Image::new(1, 1, [255; 4]);
    let uses: BTreeSet<ImageUse> = model.materials.iter().flat_map(slots).map(image_use).chain([None]).collect();
    let source = |used: ImageUse| used.map_or((&white, Encoding::Srgb), |(at, encoding)| (&model.images[at], encoding));
    let chain = |used: ImageUse| (used, texture::mip_chain(source(used).0, source(used).1));
    let chains: Vec<(ImageUse, Vec<Image>)> = uses.into_par_iter().map(chain).collect();
    let views = chains.into_iter().map(|(used, chain)| (used, texture::upload(gpu, &chain, source(used).1))).collect();
    let materials = model.materials.iter().cloned().chain([Material::default()]);
    materials.map(|material| bind(gpu, material, &views)).collect()
}

fn bind(gpu: &Gpu, source: Material, views: &BTreeMap<ImageUse, wgpu::TextureView>) -> Result<GpuMaterial, GpuError> {
    let (maps, slots) = (Maps::of(&source), slots(&source));
    let cutoff = if let AlphaMode::Mask(cutoff) = source.alpha { cutoff } else { SOLID_ALPHA };
    let factors = Vec4::new(source.metallic, source.roughness, source.normal_scale, source.occlusion_strength);
    let mut uniform = vec![source.base_color, source.emissive.extend(cutoff), factors];
    uniform.extend(slots.iter().flat_map(|&(texture, _)| placing(texture)));
    let uniform = gpu.buffer("a material's values", &uniform, wgpu::BufferUsages::UNIFORM)?;

    let samplers: Vec<_> = slots[..maps.bound()].iter().map(|&(texture, _)| texture::sampler(gpu, texture)).collect();
    let textures = slots.into_iter().zip(&samplers).flat_map(|(slot, sampler)| {
        [BindingResource::TextureView(&views[&image_use(slot)]), BindingResource::Sampler(sampler)]
    });
    let resources = std::iter::once(uniform.as_entire_binding()).chain(textures);
    Ok(GpuMaterial { bind_group: gpu.bind(&gpu.material_layouts[usize::from(maps.mapped)], resources), source, maps })
}

/// `Placing` in `shaders/surface.wgsl`.
fn placing(texture: Option<&Texture>) -> [Vec4; 3] {
    let [x, y, offset] = texture.map_or(Affine2::IDENTITY, |texture| texture.image_from_uv).to_cols_array_2d();
    let second = texture.is_some_and(|texture| texture.uses_second_uvs);
    let row = |at: usize| if second { Vec4::new(0.0, 0.0, x[at], y[at]) } else { Vec4::new(x[at], y[at], 0.0, 0.0) };
    [row(0), row(1), Vec4::new(offset[0], offset[1], 0.0, 0.0)]
}
