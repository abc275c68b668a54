//! Binds an instance's material symbols, converting each material once.

use std::collections::HashMap;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::parse::effect::{Effect, Map, Picture};
use super::parse::scene::Instance;
use super::parse::{Asset, Element, File, Xml};
use crate::import::texture::Textures;
use crate::import::{Builder, Context, Error, maps, phong};
use crate::model::{AlphaMode, Finding, ImageId, Material, MaterialId, Severity, Texture, linear_from_srgba};

/// What a symbol stands for in one instance.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Binding {
    pub material: Option<MaterialId>,
    /// The set of coordinates that its texture uses, if the file says.
    pub uv_set: Option<usize>,
}

pub struct Materials<'f, 'a> {
    file: &'f File<'a>,
    asset: &'f Asset,
    textures: Textures<'f>,
    images: HashMap<Element<'a>, ImageId>,
    /// By element and whether the geometry is double-sided: the material, and its texture's symbol for coordinates.
    known: HashMap<(Element<'a>, bool), (MaterialId, &'a str)>,
}

impl<'f, 'a> Materials<'f, 'a> {
    pub fn new(file: &'f File<'a>, asset: &'f Asset, context: &'f Context<'f>) -> Self {
        Self { file, asset, textures: Textures::new(context), images: HashMap::new(), known: HashMap::new() }
    }

    /// A symbol that the instance does not bind is tried as a material's id, as some exporters intend.
    pub fn bind(
        &mut self,
        instance: &Instance<'a>,
        symbol: &str,
        double_sided: bool,
        builder: &mut Builder,
    ) -> Result<Binding, Error> {
        let only = || instance.materials.values().next().filter(|_| instance.materials.len() == 1 && symbol.is_empty());
        let bound = instance.materials.get(symbol).or_else(only).copied();
        let target = bound.and_then(|bound| bound.attribute("target")).unwrap_or(symbol);
        let Some(element) = self.file.find("material", target) else { return Ok(Binding::default()) };
        let (material, texcoord) = match self.known.get(&(element, double_sided)) {
            Some(&known) => known,
            None => {
                let converted = self.convert(element, double_sided, builder)?;
                *self.known.entry((element, double_sided)).or_insert(converted)
            }
        };
        let mut inputs = bound.into_iter().flat_map(|bound| bound.all("bind_vertex_input"));
        let input = inputs.find(|input| input.attribute("semantic") == Some(texcoord));
        Ok(Binding {
            material: Some(material),
            uv_set: input.and_then(|input| input.attribute("input_set")?.parse().ok()),
        })
    }

    pub fn finish(self, builder: &mut Builder) {
        self.textures.finish(builder);
        maps::drop_height_maps(&mut builder.materials, &builder.images);
    }

    fn convert(
        &mut self,
        element: Element<'a>,
        double_sided: bool,
        builder: &mut Builder,
    ) -> Result<(MaterialId, &'a str), Error> {
        let effect = Effect::read(self.file, element)?;
        let base_texture = effect.map.as_ref().map_or(Ok(None), |map| self.texture(map, builder))?;
        let color = match effect.color {
            _ if base_texture.is_some() => Vec4::ONE,
            Some(color) if self.asset.linear_colors => color,
            Some(color) => linear_from_srgba(color),
            None => Material::default().base_color,
        };
        let mut further = |map: &Option<Map<'a>>| {
            map.as_ref().filter(|map| map.image.is_ok()).map_or(Ok(None), |map| self.texture(map, builder))
        };
        let (normal_texture, emissive_texture) = (further(&effect.bump_map)?, further(&effect.emission_map)?);
        let emission = if self.asset.linear_colors { effect.emission } else { linear_from_srgba(effect.emission) };
        builder.materials.push(Material {
            roughness: phong::roughness(effect.shininess, effect.specular),
            emissive: if emissive_texture.is_some() {
                Vec3::ONE
            } else {
                phong::glow(emission.truncate(), color.truncate())
            },
            emissive_texture,
            normal_texture,
            name: element.label().to_owned(),
            base_color: color.with_w(effect.opacity.unwrap_or(1.0)),
            base_texture,
            alpha: match effect.opacity {
                Some(_) => AlphaMode::Blend,
                None if effect.cut_out => AlphaMode::Mask(0.5),
                None => AlphaMode::Opaque,
            },
            double_sided: double_sided || effect.double_sided,
            unlit: effect.unlit,
            ..Material::default()
        });
        Ok((MaterialId(builder.materials.len() - 1), effect.map.map_or("", |map| map.texcoord)))
    }

    fn texture(&mut self, map: &Map<'a>, builder: &mut Builder) -> Result<Option<Texture>, Error> {
        let element = match &map.image {
            Ok(element) => *element,
            Err(name) => {
                let message =
                    format!("The texture \"{name}\" is not among the file's images. Plain grey stands in for it.");
                builder.findings.push(Finding::new("missing-texture", Severity::Warning, message));
                return Ok(None);
            }
        };
        let image = match self.images.get(&element) {
            Some(&image) => image,
            None => match Picture::read(element)? {
                Picture::Path(path) => self.textures.external(&path),
                Picture::Bytes(bytes) => self.textures.embedded(element.label(), bytes),
            },
        };
        self.images.insert(element, image);
        // The file's placement counts V from the bottom.
        let shift = Vec2::new(map.offset.x, 1.0 - map.repeat.y - map.offset.y);
        let image_from_uv = Affine2::from_scale_angle_translation(map.repeat, 0.0, shift);
        Ok(Some(Texture {
            image,
            wrap: map.wrap,
            pixelated: map.pixelated,
            image_from_uv,
            uses_second_uvs: false,
            stated: None,
            stated_layout: None,
        }))
    }
}
