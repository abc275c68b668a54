//! Materials, reduced to a base colour, its texture and an opacity.

use std::collections::HashMap;
use std::path::Path;

use glam::{Affine2, Vec2, Vec3};
use ufbx::ShaderType;

use crate::import::Builder;
use crate::import::texture::Textures;
use crate::model::{AlphaMode, Material, MaterialId, Texture, Wrap};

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
    ids: HashMap<u32, MaterialId>,
    converted: Vec<Material>,
}

impl<'a> Materials<'a> {
    /// `folder` is where the paths of textures start, relative to the model's folder.
    pub fn new(textures: Textures<'a>, folder: &'a Path) -> Self {
        Self { textures, folder, ids: HashMap::new(), converted: Vec::new() }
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
        builder.materials = self.converted;
        self.textures.finish(builder);
    }

    fn convert(&mut self, source: &ufbx::Material) -> Material {
        let (texture, opacity) = (base_texture(source), opacity(source));
        // A texture takes the place of the colour, which exporters leave at whatever it was: often grey, or black.
        let color = if texture.is_some() { Vec3::ONE } else { base_color(source) };
        let cutouts = [&source.pbr.opacity, &source.fbx.transparency_color, &source.fbx.transparency_factor];
        let cuts_out =
            texture.is_some_and(|base| cutouts.into_iter().filter_map(image).any(|it| path(it) == path(base)));
        let alpha = match (opacity < 1.0, cuts_out) {
            (true, _) => AlphaMode::Blend,
            (false, true) => AlphaMode::Mask(0.5),
            (false, false) => AlphaMode::Opaque,
        };
        Material {
            name: source.element.name.to_string(),
            base_color: color.extend(opacity),
            base_texture: texture.map(|texture| self.texture(texture)),
            alpha,
            // Neither format says, and the tools that write them draw both sides.
            double_sided: true,
            unlit: source.features.unlit.enabled,
            ..Material::default()
        }
    }

    fn texture(&mut self, source: &ufbx::Texture) -> Texture {
        let image = match content(source) {
            [] => self.textures.external(&self.folder.join(path(source)).to_string_lossy()),
            bytes => self.textures.embedded(path(source), bytes),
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

fn base_texture(material: &ufbx::Material) -> Option<&ufbx::Texture> {
    image(&material.pbr.base_color).or_else(|| image(&material.fbx.diffuse_color))
}

/// The first image that feeds a property, through any layers or shader nodes.
fn image(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    let texture = map.texture.as_deref()?;
    let mut candidates = texture.file_textures.iter().map(|file| &**file).chain([texture]);
    candidates.find(|file| !path(file).is_empty() || !content(file).is_empty())
}

fn path(texture: &ufbx::Texture) -> &str {
    let of_video = texture.video.iter().flat_map(|video| [&video.relative_filename, &video.absolute_filename]);
    let mut paths = [&texture.relative_filename, &texture.absolute_filename].into_iter().chain(of_video);
    paths.find(|path| !path.is_empty()).map_or("", |path| path)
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
        _ => number("Opacity").or_else(|| Some(1.0 - mean(&fbx.transparency_factor)? * mean(&fbx.transparency_color)?)),
    });
    // Exporters disagree on which end is clear, and one that says "invisible" nearly always means "solid".
    given.filter(|opacity| (0.001..0.999).contains(opacity)).unwrap_or(1.0)
}
