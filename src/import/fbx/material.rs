//! Materials, from ufbx's common view of physical, Phong and Lambert shaders.

use std::collections::HashMap;
use std::path::Path;

use glam::{Affine2, Vec2, Vec3};
use ufbx::ShaderType;

use super::load::HIDDEN_HASH;
use super::names::{Names, raw_path};
use crate::import::maps::{self, Deriver, SeparateMaps};
use crate::import::texture::Textures;
use crate::import::{Builder, phong};
use crate::model::{AlphaMode, ImageId, Material, MaterialId, Texture, Wrap};

/// How one mesh uses a material.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub material: MaterialId,
    /// An index into the mesh's sets of texture coordinates.
    pub uv_set: usize,
}

/// Converts materials as meshes ask for them, so that no image is sought for one that is never drawn.
pub(super) struct Materials<'a> {
    textures: Textures<'a>,
    folder: &'a Path,
    names: &'a Names,
    ids: HashMap<u32, MaterialId>,
    /// By where ufbx holds the bytes, which many textures may share.
    embedded: HashMap<*const u8, ImageId>,
    converted: Vec<(Material, SeparateMaps)>,
}

impl<'a> Materials<'a> {
    /// `folder` is where the paths of textures start, relative to the model's folder.
    pub fn new(textures: Textures<'a>, folder: &'a Path, names: &'a Names) -> Self {
        Self { textures, folder, names, ids: HashMap::new(), embedded: HashMap::new(), converted: Vec::new() }
    }

    pub fn look(&mut self, source: &ufbx::Material, mesh: &ufbx::Mesh) -> Look {
        let fresh = MaterialId(self.converted.len());
        let material = *self.ids.entry(source.element.typed_id).or_insert(fresh);
        if material == fresh {
            let converted = self.convert(source);
            self.converted.push(converted);
        }
        let named = |texture: &ufbx::Texture| mesh.uv_sets.iter().position(|set| *set.name == *texture.uv_set);
        Look { material, uv_set: base_texture(source).and_then(named).unwrap_or(0) }
    }

    pub fn finish(self, builder: &mut Builder) {
        let separate: Vec<SeparateMaps>;
        (builder.materials, separate) = self.converted.into_iter().unzip();
        let lost = self.textures.finish(builder);
        maps::drop_height_maps(&mut builder.materials, &builder.images);
        let mut deriver = Deriver::new(&mut builder.images, &lost);
        for (material, mut maps) in builder.materials.iter_mut().zip(separate) {
            builder.findings.extend(maps.opacity.take().and_then(|map| deriver.cut_out(material, map)));
            deriver.pack_metallic_roughness(material, maps);
        }
    }

    fn convert(&mut self, source: &ufbx::Material) -> (Material, SeparateMaps) {
        let (texture, opacity) = (base_texture(source), opacity(source));
        // A texture takes the place of the colour, which exporters leave at whatever it was: often grey, or black.
        let color = if texture.is_some() { Vec3::ONE } else { base_color(source) };
        let cutouts = [&source.pbr.opacity, &source.fbx.transparency_color, &source.fbx.transparency_factor];
        // An opacity map that is the base texture is its alpha already. Any other is merged in by `finish`, which has to
        // decode it.
        let base_has_opacity =
            texture.is_some_and(|base| cutouts.into_iter().filter_map(image).any(|it| raw_path(it) == raw_path(base)));
        let opacity_map = cutouts.into_iter().filter(|_| !base_has_opacity).find_map(|map| self.map(map, texture));
        let alpha = match (opacity < 1.0, base_has_opacity) {
            (true, _) => AlphaMode::Blend,
            (false, true) => AlphaMode::Mask(0.5),
            (false, false) => AlphaMode::Opaque,
        };
        let (pbr, physical) = (&source.pbr, is_physical(source));
        let base_texture = texture.map(|texture| self.texture(texture));
        let normal_texture = self.map(&pbr.normal_map, texture).or_else(|| self.map(&source.fbx.bump, texture));
        let emissive_texture = self
            .map(&pbr.emission_color, texture)
            .filter(|glow| physical || base_texture.as_ref().is_none_or(|base| base.image != glow.image));
        let strength = if pbr.emission_factor.has_value { pbr.emission_factor.value_vec4.x as f32 } else { 1.0 };
        let emission = rgb(&pbr.emission_color).unwrap_or_default() * strength;
        let is_glossiness = image(&pbr.roughness).is_none();
        let roughness = if is_glossiness { &pbr.glossiness } else { &pbr.roughness };
        let [roughness_map, metallic_map] =
            [roughness, &pbr.metalness].map(|map| physical.then(|| self.map(map, texture))?);
        let material = Material {
            name: self.names.of(&source.element).to_owned(),
            base_color: color.extend(opacity),
            base_texture,
            metallic: rgb(&pbr.metalness).filter(|_| physical).map_or(0.0, |it| it.x),
            roughness: self::roughness(source),
            normal_texture,
            occlusion_texture: self.map(&pbr.ambient_occlusion, texture),
            emissive: match emissive_texture {
                Some(_) => Vec3::splat(strength),
                None if physical => emission,
                None => phong::glow(emission, color),
            },
            emissive_texture,
            alpha,
            // Neither format says, and the tools that write them draw both sides.
            double_sided: true,
            unlit: source.features.unlit.enabled,
            ..Material::default()
        };
        (
            material,
            SeparateMaps { roughness: roughness_map, is_glossiness, metallic: metallic_map, opacity: opacity_map },
        )
    }

    /// A mesh keeps only the coordinates of its `base` texture, so a map that names other ones is left out.
    fn map(&mut self, map: &ufbx::MaterialMap, base: Option<&ufbx::Texture>) -> Option<Texture> {
        let named = |texture: &&ufbx::Texture| !matches!(&*texture.uv_set, "" | "default");
        let fits =
            |own: &&ufbx::Texture| !named(own) || base.filter(named).is_none_or(|base| *base.uv_set == *own.uv_set);
        image(map).filter(fits).map(|texture| self.texture(texture))
    }

    fn texture(&mut self, source: &ufbx::Texture) -> Texture {
        let path = self.names.path(source);
        let image = match content(source) {
            [] => self.textures.external(&self.folder.join(path.replace(HIDDEN_HASH, "#")).to_string_lossy()),
            bytes => {
                *self.embedded.entry(bytes.as_ptr()).or_insert_with(|| self.textures.embedded(&path, bytes.to_vec()))
            }
        };
        let option = |name: &str| ufbx::find_prop(&source.element.props, name);
        let pair = |name: &str| option(name).map(|it| Vec2::new(it.value_vec4.x as f32, it.value_vec4.y as f32));
        let m = &source.texture_to_uv;
        let layout = if option("UVSwap").is_some_and(|swap| swap.value_int != 0) {
            Affine2::from_cols(Vec2::Y, Vec2::X, Vec2::ZERO)
        } else if source.has_uv_transform {
            Affine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|value| value as f32))
        } else {
            // The options of an MTL map, in which a scale that is left out reads as 0.
            let scale = pair("s").map_or(Vec2::ONE, |it| Vec2::select(it.cmpeq(Vec2::ZERO), Vec2::ONE, it));
            Affine2::from_scale_angle_translation(scale, 0.0, pair("o").unwrap_or_default())
        };
        // The file's V runs up the image, and ours down.
        let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
        let clamped = option("clamp").is_some_and(|clamp| clamp.value_int != 0);
        let wrap = [source.wrap_u, source.wrap_v]
            .map(|mode| if clamped || mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        Texture { wrap, image_from_uv: flip * layout * flip, ..Texture::new(image) }
    }
}

fn is_physical(material: &ufbx::Material) -> bool {
    material.features.pbr.enabled || material.shader_type == ShaderType::BlenderPhong
}

fn roughness(material: &ufbx::Material) -> f32 {
    if is_physical(material) {
        return rgb(&material.pbr.roughness).map_or(Material::default().roughness, |it| it.x);
    }
    let fbx = &material.fbx;
    if material.shader_type == ShaderType::FbxLambert {
        return phong::MATTE;
    }
    let specular = rgb(&fbx.specular_color).unwrap_or_default() * rgb(&fbx.specular_factor).map_or(1.0, |it| it.x);
    phong::roughness(fbx.specular_exponent.value_vec4.x as f32, specular)
}

fn base_texture(material: &ufbx::Material) -> Option<&ufbx::Texture> {
    image(&material.pbr.base_color).or_else(|| image(&material.fbx.diffuse_color))
}

/// The first image that feeds a property, through any layers or shader nodes.
fn image(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    let texture = map.texture.as_deref()?;
    let mut candidates = texture.file_textures.iter().map(|file| &**file).chain([texture]);
    candidates.find(|file| !raw_path(file).is_empty() || !content(file).is_empty())
}

fn content(texture: &ufbx::Texture) -> &[u8] {
    texture.video.as_ref().filter(|_| texture.content.is_empty()).map_or(&texture.content, |video| &video.content)
}

fn rgb(map: &ufbx::MaterialMap) -> Option<Vec3> {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let value = if map.value_components == 1 { [x; 3] } else { [x, y, z] };
    map.has_value.then(|| Vec3::from(value.map(|it| it.clamp(0.0, 1.0) as f32)))
}

fn base_color(material: &ufbx::Material) -> Vec3 {
    let (pbr, fbx) = (&material.pbr, &material.fbx);
    let pairs = [(&pbr.base_color, &pbr.base_factor), (&fbx.diffuse_color, &fbx.diffuse_factor)];
    let given = pairs.into_iter().find_map(|(color, factor)| Some(rgb(color)? * rgb(factor).map_or(1.0, |it| it.x)));
    given.unwrap_or(Material::default().base_color.truncate())
}

fn opacity(material: &ufbx::Material) -> f32 {
    let mean = |map| rgb(map).map(|color| color.element_sum() / 3.0);
    let number = |name| ufbx::find_prop(&material.element.props, name).map(|prop| prop.value_vec4.x as f32);
    let fbx = &material.fbx;
    let given = mean(&material.pbr.opacity).or_else(|| match material.shader_type {
        ShaderType::WavefrontMtl => number("Tr").map(|clear| 1.0 - clear),
        _ => number("Opacity")
            .or_else(|| Some(1.0 - mean(&fbx.transparency_factor)? * mean(&fbx.transparency_color).unwrap_or(1.0))),
    });
    // Exporters disagree on which end is clear, and one that says "invisible" nearly always means "solid".
    given.filter(|opacity| (0.001..0.999).contains(opacity)).unwrap_or(1.0)
}
