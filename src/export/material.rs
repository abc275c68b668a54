//! Materials, textures and images.

use glam::{Affine2, Vec3, Vec4};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::Error;
use super::buffer::Buffer;
use super::json::{index_in, number, numbers_unless, object};
use crate::model::{AlphaMode, Image, ImageId, Material, Model, Texture, Wrap};

#[derive(Default)]
pub(super) struct Looks {
    /// In the model's order.
    materials: Vec<Value>,
    textures: Vec<Value>,
    samplers: Vec<Value>,
    images: Vec<Value>,
    /// What each of `images` is made from.
    sources: Vec<ImageId>,
    extensions: Vec<&'static str>,
}

impl Looks {
    pub fn new(model: &Model, buffer: &mut Buffer) -> Result<Self, Error> {
        let mut looks = Self::default();
        looks.materials = model.materials.iter().map(|material| looks.material(material)).collect();
        let encode = |id: &ImageId| png(&model.images[id.0]).map_err(|cause| Error(format!("image {}: {cause}", id.0)));
        for bytes in looks.sources.par_iter().map(encode).collect::<Result<Vec<_>, Error>>()? {
            looks.images.push(json!({"bufferView": buffer.view(bytes), "mimeType": "image/png"}));
        }
        Ok(looks)
    }

    pub fn finish(self) -> [(&'static str, Value); 5] {
        [
            ("materials", self.materials.into()),
            ("textures", self.textures.into()),
            ("samplers", self.samplers.into()),
            ("images", self.images.into()),
            ("extensionsUsed", self.extensions.into()),
        ]
    }

    fn material(&mut self, material: &Material) -> Value {
        let share = |value: f32| number(value.clamp(0.0, 1.0));
        let surface = object([
            ("baseColorFactor", numbers_unless(material.base_color.clamp(Vec4::ZERO, Vec4::ONE).into(), [1.0; 4])),
            ("baseColorTexture", self.texture(&material.base_texture, None)),
            ("metallicFactor", share(material.metallic)),
            ("roughnessFactor", share(material.roughness)),
            ("metallicRoughnessTexture", self.texture(&material.metallic_roughness_texture, None)),
        ]);
        let (mode, cutoff) = match material.alpha {
            AlphaMode::Opaque => (None, None),
            AlphaMode::Mask(cutoff) => (Some("MASK"), Some(number(cutoff.max(0.0)))),
            AlphaMode::Blend => (Some("BLEND"), None),
        };
        let strength = material.emissive.max_element().max(1.0);
        let glow = (strength > 1.0).then(|| json!({"emissiveStrength": number(strength)}));
        let extensions =
            [("KHR_materials_unlit", material.unlit.then(|| json!({}))), ("KHR_materials_emissive_strength", glow)];
        let (scale, occlusion) = (number(material.normal_scale), share(material.occlusion_strength));
        object([
            ("name", json!(material.name)),
            ("pbrMetallicRoughness", surface),
            ("normalTexture", self.texture(&material.normal_texture, Some(("scale", scale)))),
            ("occlusionTexture", self.texture(&material.occlusion_texture, Some(("strength", occlusion)))),
            ("emissiveFactor", numbers_unless((material.emissive / strength).max(Vec3::ZERO).into(), [0.0; 3])),
            ("emissiveTexture", self.texture(&material.emissive_texture, None)),
            ("alphaMode", json!(mode)),
            ("alphaCutoff", json!(cutoff)),
            ("doubleSided", json!(material.double_sided)),
            ("extensions", self.extend(extensions)),
        ])
    }

    fn texture(&mut self, texture: &Option<Texture>, factor: Option<(&str, Value)>) -> Value {
        let Some(texture) = texture else { return Value::Null };
        let [across, down] = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Mirror => 33648,
            Wrap::Clamp => 33071,
        });
        let enlarged = if texture.pixelated { 9728 } else { 9729 };
        let sampler = json!({"magFilter": enlarged, "minFilter": 9987, "wrapS": across, "wrapT": down});
        let (source, sampler) = (index_in(&mut self.sources, texture.image), index_in(&mut self.samplers, sampler));
        let layout = (texture.image_from_uv != Affine2::IDENTITY).then(|| layout(texture.image_from_uv));
        let entries = [
            ("index", json!(index_in(&mut self.textures, json!({"source": source, "sampler": sampler})))),
            ("texCoord", json!(texture.uses_second_uvs.then_some(1))),
            ("extensions", self.extend([("KHR_texture_transform", layout)])),
        ];
        object(entries.into_iter().chain(factor))
    }

    /// An `extensions` object of those that are set, which the file then declares.
    fn extend<const N: usize>(&mut self, extensions: [(&'static str, Option<Value>); N]) -> Value {
        let used = extensions.into_iter().filter_map(|(name, value)| Some((name, value?)));
        Value::from_iter(used.inspect(|&(name, _)| _ = index_in(&mut self.extensions, name)))
    }
}

/// The extension has no shear, and its angle runs the other way.
fn layout(Affine2 { matrix2, translation }: Affine2) -> Value {
    let across = matrix2.x_axis.try_normalize().unwrap_or(-matrix2.y_axis.normalize_or(glam::Vec2::Y).perp());
    object([
        ("offset", numbers_unless(translation.into(), [0.0; 2])),
        ("rotation", number(-across.to_angle())),
        ("scale", numbers_unless([matrix2.x_axis.dot(across), matrix2.y_axis.dot(across.perp())], [1.0; 2])),
    ])
}

fn png(image: &Image) -> image::ImageResult<Vec<u8>> {
    let (mut bytes, pixels) = (Vec::new(), image.rgba.as_chunks::<4>().0);
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Default, FilterType::Adaptive);
    if pixels.iter().all(|pixel| pixel[3] == u8::MAX) {
        let opaque: Vec<[u8; 3]> = pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        encoder.write_image(opaque.as_flattened(), image.width, image.height, ExtendedColorType::Rgb8)?;
    } else {
        encoder.write_image(&image.rgba, image.width, image.height, ExtendedColorType::Rgba8)?;
    }
    Ok(bytes)
}
