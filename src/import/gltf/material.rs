//! glTF materials, and the images that they use.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};

use super::container::{Container, data_uri};
use super::schema::{self, Int, TextureInfo};
use super::vrm::toon;
use crate::import::error::{Error, item, place};
use crate::import::maps::{Deriver, SpecularGlossiness};
use crate::import::texture::Textures;
use crate::import::{Builder, Context};
use crate::model::{AlphaMode, ImageId, Layout, Material, Texture, Wrap};

const NEAREST: Int = Int(9728);
const CLAMP_TO_EDGE: Int = Int(33071);
const MIRRORED_REPEAT: Int = Int(33648);

pub(super) fn convert(file: &Container<'_>, context: &Context<'_>, builder: &mut Builder) -> Result<(), Error> {
    let mut images =
        Images { file, textures: Textures::new(context), by_index: HashMap::new(), by_view: HashMap::new() };
    let mut glossy = Vec::new();
    for (index, source) in file.json.materials.iter().enumerate() {
        let material = convert_material(source, &mut images);
        let mut material = material.map_err(|error| error.at(place("material", index, &source.name)))?;
        if let Some(given) = &source.extensions.specular_glossiness {
            let factors =
                given.specular_factor.map_or(Vec3::ONE, Vec3::from).extend(given.glossiness_factor.unwrap_or(1.0));
            glossy.push((index, SpecularGlossiness { factors, texture: material.metallic_roughness_texture.take() }));
        }
        builder.materials.push(material);
    }
    let lost = images.textures.finish(builder);
    let mut deriver = Deriver::new(&mut builder.images, &lost);
    for (index, source) in glossy {
        if !builder.materials[index].unlit {
            deriver.convert_specular_glossiness(&mut builder.materials[index], source);
        }
    }
    Ok(())
}

fn convert_material(source: &schema::Material, images: &mut Images<'_>) -> Result<Material, Error> {
    let (pbr, (first_set, second_set)) = (source.pbr(), source.uv_sets());
    let mut texture = |info: &Option<TextureInfo>| {
        // A mesh has room for two sets of coordinates.
        let info = info.as_ref().filter(|info| info.uv_set() == first_set || Some(info.uv_set()) == second_set);
        info.map(|info| convert_texture(info, info.uv_set() != first_set, images)).transpose()
    };
    let scale = |info: &Option<TextureInfo>| info.as_ref().and_then(|info| info.scale).unwrap_or(1.0);
    Ok(Material {
        name: source.name.clone(),
        base_color: pbr.factor.map_or(Vec4::ONE, Vec4::from),
        base_texture: texture(&pbr.texture)?,
        metallic: pbr.metallic_factor.unwrap_or(1.0),
        roughness: pbr.roughness_factor.unwrap_or(1.0),
        metallic_roughness_texture: texture(&pbr.roughness_texture)?,
        normal_texture: texture(&source.normal_texture)?,
        normal_scale: scale(&source.normal_texture),
        occlusion_texture: texture(&source.occlusion_texture)?,
        occlusion_strength: scale(&source.occlusion_texture),
        emissive: Vec3::from(source.emissive_factor) * source.extensions.emission.emissive_strength.unwrap_or(1.0),
        emissive_texture: texture(&source.emissive_texture)?,
        alpha: match source.alpha_mode.as_deref() {
            Some("MASK") => AlphaMode::Mask(source.alpha_cutoff.unwrap_or(0.5)),
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        double_sided: source.double_sided,
        unlit: source.extensions.unlit.is_some(),
        toon: toon::convert(&source.toon, texture)?.map(Box::new),
        ..Material::default()
    })
}

fn convert_texture(info: &TextureInfo, uses_second_uvs: bool, images: &mut Images<'_>) -> Result<Texture, Error> {
    let json = &images.file.json;
    let source = item(&json.textures, info.index.0, "texture")?;
    let image = match source.images().next() {
        Some(index) => images.get(index),
        None => images.textures.lost(&format!("texture {}", info.index.0), "it names no image that rigscope reads"),
    };
    let default = schema::Sampler::default();
    let sampler = source.sampler.map_or(Ok(&default), |sampler| item(&json.samplers, sampler.0, "sampler"))?;
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
        CLAMP_TO_EDGE => Wrap::Clamp,
        MIRRORED_REPEAT => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let transform = &info.extensions.transform;
    let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
    let mut texture = Texture {
        wrap,
        pixelated: sampler.mag_filter == NEAREST,
        uses_second_uvs,
        stated: Some(images.file.stated_textures[info.index.0].clone()),
        ..Texture::new(image)
    };
    texture.set_layout(Layout { offset: transform.offset.into(), rotation_rad: transform.rotation, scale });
    Ok(texture)
}

/// Hands each of the file's images to [`Textures`] once, however many materials use it.
struct Images<'a> {
    file: &'a Container<'a>,
    textures: Textures<'a>,
    by_index: HashMap<Int, ImageId>,
    by_view: HashMap<Int, ImageId>,
}

impl Images<'_> {
    fn get(&mut self, index: Int) -> ImageId {
        let id = self.by_index.get(&index).copied().unwrap_or_else(|| self.request(index.0));
        self.by_index.insert(index, id);
        id
    }

    fn request(&mut self, index: usize) -> ImageId {
        let (textures, number) = (&mut self.textures, format!("image {index}"));
        let image = match item(&self.file.json.images, index, "image") {
            Ok(image) => image,
            Err(error) => return textures.lost(&number, error),
        };
        let name = if image.name.is_empty() { &number } else { &image.name };
        match (&image.uri, image.buffer_view) {
            (Some(uri), _) => match data_uri(uri) {
                None => textures.external(uri),
                Some(Ok(bytes)) => textures.embedded(name, bytes),
                Some(Err(cause)) => textures.lost(name, cause),
            },
            (None, Some(view)) => *self.by_view.entry(view).or_insert_with(|| match self.file.view(view.0) {
                Ok((bytes, _)) => textures.embedded(name, bytes),
                Err(error) => textures.lost(name, error),
            }),
            (None, None) => textures.lost(name, "it has neither a URI nor a buffer view"),
        }
    }
}
