//! Materials on the GPU.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use glam::{Affine2, Vec4};
use wgpu::BindingResource;

use super::Gpu;
use super::mips::Encoding;
use super::sampler::sampler;
use super::texture::{GpuTexture, TexturePlan};
use super::textures::{self, Textures};
use crate::model::{AlphaMode, Control, Image, Map, Material, MaterialId, Model, Palette, Texture};

/// A blended surface is drawn solid, with depth, wherever its alpha reaches this. Exporters often mark a whole character
/// as blended, which would otherwise show its far side through its near one.
const SOLID_ALPHA: f32 = 0.99;

pub(super) struct GpuMaterial {
    pub source: Material,
    pub maps: Maps,
    uniform: wgpu::Buffer,
    /// One for each slot that its shader has.
    slots: Vec<BoundSlot>,
    /// With stand-ins, and with the textures once they have all come.
    waiting: OnceLock<wgpu::BindGroup>,
    settled: OnceLock<wgpu::BindGroup>,
}

#[derive(Clone)]
struct BoundSlot {
    texture: Option<Arc<GpuTexture>>,
    stand_in: wgpu::TextureView,
    sampler: wgpu::Sampler,
}

/// What draws a material. All but the first take a mesh's tangents and second coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shader {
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

/// What each slot shows in place of a texture that is not there yet, or damaged: a plain, matte surface.
fn stand_in(material: &Material, slot: usize) -> [u8; 4] {
    match (slot, material.toon.is_some()) {
        (0, _) | (1, true) => Image::STAND_IN,
        (1, false) => [255, 180, 0, 255],
        (2, _) => [128, 128, 255, 255],
        (3, false) => [255; 4],
        _ => [0, 0, 0, 255],
    }
}

/// The model's materials, and then the one for surfaces that have none. With no `textures`, no image is decoded.
/// Also returns what to tell the user, if some images had to be reduced.
pub(super) fn upload(gpu: &Gpu, model: &Model, textures: Option<&Textures>) -> (Vec<GpuMaterial>, Option<String>) {
    let use_of = |(texture, encoding): (Option<&Texture>, Encoding)| Some((texture?.image.0, encoding));
    let uses: BTreeSet<(usize, Encoding)> = model.materials.iter().flat_map(slots).filter_map(use_of).collect();
    let mut plans =
        Vec::from_iter(uses.iter().map(|&(at, encoding)| TexturePlan::new(gpu, &model.images[at], encoding)));
    let note = textures::fit(&mut plans, gpu.texture_budget_bytes);
    let on_gpu: BTreeMap<_, _> =
        uses.into_iter().zip(textures.map(|it| it.get(gpu, plans)).unwrap_or_default()).collect();

    let mut stand_ins: BTreeMap<([u8; 4], Encoding), wgpu::TextureView> = BTreeMap::new();
    let material = |source: Material| {
        let used = slots(&source).into_iter().take(Maps::of(&source).shader.slot_names().len());
        let bound = used.enumerate().map(|(at, slot @ (texture, encoding))| {
            let color = if texture.is_some() { stand_in(&source, at) } else { [255; 4] };
            BoundSlot {
                texture: use_of(slot).and_then(|used| on_gpu.get(&used)).cloned(),
                stand_in: stand_ins
                    .entry((color, encoding))
                    .or_insert_with(|| GpuTexture::plain(gpu, color, encoding))
                    .clone(),
                sampler: sampler(gpu, texture),
            }
        });
        let bound = bound.collect();
        GpuMaterial::new(gpu, source, bound)
    };
    (model.materials.iter().cloned().chain([Material::default()]).map(material).collect(), note)
}

impl GpuMaterial {
    fn new(gpu: &Gpu, source: Material, slots: Vec<BoundSlot>) -> Self {
        let (maps, values) = (Maps::of(&source), values(&source));
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let uniform = gpu.blank_buffer(size_of_val(&*values) as u64, usage);
        gpu.queue.write_buffer(&uniform, 0, bytemuck::cast_slice(&values));
        Self { source, maps, uniform, slots, waiting: OnceLock::new(), settled: OnceLock::new() }
    }

    pub fn textures(&self) -> impl Iterator<Item = &Arc<GpuTexture>> {
        self.slots.iter().filter_map(|slot| slot.texture.as_ref())
    }

    pub fn bind_group(&self, gpu: &Gpu) -> &wgpu::BindGroup {
        let is_settled = self.textures().all(|texture| texture.is_whole.get().is_some());
        if is_settled { &self.settled } else { &self.waiting }.get_or_init(|| {
            let bound = self.slots.iter().flat_map(|BoundSlot { texture, stand_in, sampler }| {
                let whole = texture.as_ref().filter(|texture| texture.is_whole.get() == Some(&true));
                [BindingResource::TextureView(whole.map_or(stand_in, |it| &it.view)), BindingResource::Sampler(sampler)]
            });
            let resources = std::iter::once(self.uniform.as_entire_binding()).chain(bound);
            gpu.bind(&gpu.material_layouts[self.maps.shader as usize], resources)
        })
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
            let GpuMaterial { source, slots, .. } = &shared[index];
            let copy = || GpuMaterial::new(gpu, source.clone(), slots.clone());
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
