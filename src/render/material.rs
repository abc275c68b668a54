//! Materials on the GPU.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine2, Vec4};
use rayon::prelude::*;
use wgpu::BindingResource;

use super::Gpu;
use super::texture::{self, Encoding};
use crate::model::{AlphaMode, Control, Image, Map, Material, MaterialId, Model, Palette, Texture};

/// A blended surface is drawn solid, with depth, wherever its alpha reaches this. Exporters often mark a whole character
/// as blended, which would otherwise show its far side through its near one.
const SOLID_ALPHA: f32 = 0.99;

pub(super) struct GpuMaterial {
    pub bind_group: wgpu::BindGroup,
    pub source: Material,
    pub maps: Maps,
    uniform: wgpu::Buffer,
    /// One for each slot that its shader has.
    textures: Vec<(wgpu::TextureView, wgpu::Sampler)>,
}

/// What draws a material. All but the first take a mesh's tangents and second coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shader {
    BaseColor,
    Mapped,
    Toon,
}

impl Shader {
    pub const ALL: [Self; 3] = [Self::BaseColor, Self::Mapped, Self::Toon];

    /// The override that says whether each of its slots has a texture.
    pub fn slot_names(self) -> &'static [&'static str] {
        match self {
            Self::BaseColor => &["TEXTURED"],
            Self::Mapped => &["TEXTURED", "HAS_METALLIC_ROUGHNESS", "HAS_NORMAL", "HAS_OCCLUSION", "HAS_EMISSION"],
            Self::Toon => &[
                "TEXTURED",
                "HAS_SHADE",
                "HAS_NORMAL",
                "HAS_MATCAP",
                "HAS_EMISSION",
                "HAS_RIM_MASK",
                "HAS_OUTLINE_WIDTHS",
            ],
        }
    }
}

const SLOTS: usize = 7;

/// Which textures a material draws with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Maps {
    /// In the order of [`slots`].
    present: [bool; SLOTS],
    pub shader: Shader,
}

impl Maps {
    pub fn of(material: &Material) -> Self {
        let slots = slots(material);
        let present = slots.map(|(texture, _)| texture.is_some());
        let is_mapped = present[1..].contains(&true) || slots[0].0.is_some_and(|base| base.uses_second_uvs);
        let shader = match material.toon {
            Some(_) => Shader::Toon,
            None if is_mapped => Shader::Mapped,
            None => Shader::BaseColor,
        };
        Self { present, shader }
    }

    pub fn needs_tangents(self) -> bool {
        self.shader != Shader::BaseColor
    }

    pub fn constants(self) -> impl Iterator<Item = (&'static str, f64)> {
        self.shader.slot_names().iter().copied().zip(self.present.map(f64::from))
    }
}

/// In the order in which the shaders bind them.
fn slots(material: &Material) -> [(Option<&Texture>, Encoding); SLOTS] {
    let (toon, is_lit) = (material.toon.as_deref(), material.toon.is_some() || !material.unlit);
    let lit = |map: Map| material.map(map).filter(|_| is_lit);
    let (second, fourth) = match toon {
        Some(toon) => ((toon.shade_texture.as_ref(), Encoding::Srgb), (toon.matcap_texture.as_ref(), Encoding::Srgb)),
        None => ((lit(Map::MetallicRoughness), Encoding::Linear), (lit(Map::Occlusion), Encoding::Linear)),
    };
    [
        (material.map(Map::Base), Encoding::Srgb),
        second,
        (lit(Map::Normal), Encoding::Linear),
        fourth,
        (lit(Map::Emissive), Encoding::Srgb),
        (toon.and_then(|toon| toon.rim_texture.as_ref()), Encoding::Srgb),
        (toon.and_then(|toon| toon.outline_texture.as_ref()), Encoding::Linear),
    ]
}

/// An index into the model's images, or `None` for plain white.
type ImageUse = Option<(usize, Encoding)>;

fn image_use((texture, encoding): (Option<&Texture>, Encoding)) -> ImageUse {
    texture.map(|texture| (texture.image.0, encoding))
}

/// The model's materials, and then the one for surfaces that have none.
pub(super) fn upload(gpu: &Gpu, model: &Model) -> Vec<GpuMaterial> {
    let white = Image::new(1, 1, [255; 4]);
    let uses: BTreeSet<ImageUse> = model.materials.iter().flat_map(slots).map(image_use).chain([None]).collect();
    let source = |used: ImageUse| used.map_or((&white, Encoding::Srgb), |(at, encoding)| (&model.images[at], encoding));
    let chain = |used: ImageUse| (used, texture::mip_chain(source(used).0, source(used).1));
    let chains: Vec<(ImageUse, Vec<Image>)> = uses.into_par_iter().map(chain).collect();
    let views = chains.into_iter().map(|(used, chain)| (used, texture::upload(gpu, &chain, source(used).1))).collect();
    let materials = model.materials.iter().cloned().chain([Material::default()]);
    materials.map(|material| GpuMaterial::new(gpu, material, &views)).collect()
}

impl GpuMaterial {
    fn new(gpu: &Gpu, source: Material, views: &BTreeMap<ImageUse, wgpu::TextureView>) -> Self {
        let used = slots(&source).into_iter().take(Maps::of(&source).shader.slot_names().len());
        let textures = used.map(|slot| (views[&image_use(slot)].clone(), texture::sampler(gpu, slot.0))).collect();
        Self::with_textures(gpu, source, textures)
    }

    fn with_textures(gpu: &Gpu, source: Material, textures: Vec<(wgpu::TextureView, wgpu::Sampler)>) -> Self {
        let (maps, values) = (Maps::of(&source), values(&source));
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let uniform = gpu.blank_buffer(size_of_val(&*values) as u64, usage);
        gpu.queue.write_buffer(&uniform, 0, bytemuck::cast_slice(&values));
        let bound =
            textures.iter().flat_map(|(view, it)| [BindingResource::TextureView(view), BindingResource::Sampler(it)]);
        let resources = std::iter::once(uniform.as_entire_binding()).chain(bound);
        let bind_group = gpu.bind(&gpu.material_layouts[maps.shader as usize], resources);
        Self { bind_group, source, maps, uniform, textures }
    }
}

/// An actor's own copies of the materials that its pose can change. They share their textures with the model's.
#[derive(Default)]
pub(super) struct PosedMaterials {
    /// Those of the model that the copies were made for. Another build can have the same meshes and other clips.
    controls: Vec<Control>,
    copies: BTreeMap<usize, GpuMaterial>,
}

impl PosedMaterials {
    pub fn update(&mut self, gpu: &Gpu, shared: &[GpuMaterial], model: &Model, palette: &Palette) {
        if self.controls != model.controls.all {
            *self = Self { controls: model.controls.all.clone(), ..Self::default() };
        }
        for (MaterialId(index), number, value) in palette.material_numbers(model) {
            let GpuMaterial { source, textures, .. } = &shared[index];
            let copy = || GpuMaterial::with_textures(gpu, source.clone(), textures.clone());
            self.copies.entry(index).or_insert_with(copy).source.set_number(number, value);
        }
        for copy in self.copies.values() {
            gpu.queue.write_buffer(&copy.uniform, 0, bytemuck::cast_slice(&values(&copy.source)));
        }
    }

    pub fn get(&self, index: usize) -> Option<&GpuMaterial> {
        self.copies.get(&index)
    }
}

/// `Material` in `shaders/surface.wgsl`.
fn values(material: &Material) -> Vec<Vec4> {
    let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha { cutoff } else { SOLID_ALPHA };
    let factors = Vec4::new(material.metallic, material.roughness, material.normal_scale, material.occlusion_strength);
    let mut values = vec![material.base_color, material.emissive.extend(cutoff), factors];
    values.extend(slots(material).into_iter().flat_map(|(texture, _)| placing(texture)));
    values.extend(material.toon.as_ref().map_or([Vec4::ZERO; 5], |toon| {
        [
            toon.shade_color.extend(toon.shift),
            toon.matcap_color.extend(toon.sharpness),
            toon.rim_color.extend(toon.rim_power),
            toon.outline_color.extend(toon.outline_lighting),
            Vec4::new(toon.rim_lift, toon.outline_width, toon.is_outline_on_screen.into(), 0.0),
        ]
    }));
    values
}

/// `Placing` in `shaders/surface.wgsl`.
fn placing(texture: Option<&Texture>) -> [Vec4; 3] {
    let [x, y, offset] = texture.map_or(Affine2::IDENTITY, |texture| texture.image_from_uv).to_cols_array_2d();
    let second = texture.is_some_and(|texture| texture.uses_second_uvs);
    let row = |at: usize| if second { Vec4::new(0.0, 0.0, x[at], y[at]) } else { Vec4::new(x[at], y[at], 0.0, 0.0) };
    [row(0), row(1), Vec4::new(offset[0], offset[1], 0.0, 0.0)]
}
