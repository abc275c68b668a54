//! Materials, textures and images.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use glam::{Affine2, Vec3, Vec4};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::Error;
use super::buffer::Buffer;
use super::controls::Keyed;
use super::json::{number, numbers_unless, object};
use super::kept::with_kept;
use crate::model::{
    AlphaMode, Encoded, Image, ImageId, Layout, Link, Map, Material, MaterialId, MaterialProperty, Model,
    StatedTexture, Texture, Wrap,
};

type Entries = serde_json::Map<String, Value>;

// glTF's codes for filters and for wrapping.
const NEAREST: u64 = 9728;
const LINEAR: u64 = 9729;
const LINEAR_MIPMAP_LINEAR: u64 = 9987;
const REPEAT: u64 = 10497;
const CLAMP_TO_EDGE: u64 = 33071;
const MIRRORED_REPEAT: u64 = 33648;

/// The file's lists of materials, textures, samplers and images, as they are gathered.
#[derive(Default)]
pub(super) struct Looks {
    /// The materials that are written, in order.
    ids: Vec<MaterialId>,
    materials: Vec<Value>,
    textures: IndexSet<Value>,
    samplers: IndexSet<Value>,
    /// Each with its further entries.
    images: IndexMap<Encoded, Entries>,
    /// The place among `images` of the bytes at each address, so that a file is hashed once however often it is used.
    image_at: HashMap<Range<*const u8>, usize>,
    /// What is written for each of the model's images.
    files: HashMap<ImageId, Encoded>,
}

impl Looks {
    pub fn new(model: &Model, ids: Vec<MaterialId>, keyed: &Keyed) -> Result<Self, Error> {
        let materials = || ids.iter().map(|id| &model.materials[id.0]);
        let used: HashMap<ImageId, &Texture> = materials()
            .flat_map(|material| Map::ALL.map(|map| material.map(map)))
            .flatten()
            .map(|it| (it.image, it))
            .collect();
        let encode = |(&id, texture): (&ImageId, &&Texture)| {
            // WebP and KTX2 need an extension, which is asked of readers only if the source asked it of them.
            let image = &model.images[id.0];
            let own = image.file().filter(|file| file.extension.is_none() || texture.stated.is_some());
            let file = own.map_or_else(|| png(&image.decoded()), Ok);
            Ok((id, file.map_err(|cause| Error(format!("image {}: {cause}", id.0)))?))
        };
        let mut looks = Self { files: used.par_iter().map(encode).collect::<Result<_, Error>>()?, ..Self::default() };
        looks.materials = ids.iter().map(|&id| looks.material(id, &model.materials[id.0], keyed)).collect();
        Ok(Self { ids, ..looks })
    }

    pub fn material_index(&self, id: MaterialId) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    /// Of a material, a texture or an image. The last two are added if they are new.
    pub fn index_of(&mut self, link: &Link) -> Option<usize> {
        match link {
            Link::Material(id) => self.material_index(*id),
            Link::Texture(stated, file, _) => Some(self.add_texture(stated, stated.sampler.clone(), file)),
            Link::Image(file) => Some(self.add_image(file, &Entries::new())),
            Link::Node(_) | Link::Carrier(_) | Link::Mesh(_) => None,
        }
    }

    /// VRM 0 needs an entry of its own for each material, and so for those of attached meshes.
    pub fn complete_vrm_list(&self, root: &mut Value) {
        if let Some(list) = root.pointer_mut("/extensions/VRM/materialProperties").and_then(Value::as_array_mut) {
            let plain = |material: &Value| json!({"name": material["name"].as_str().unwrap_or_default(), "shader": "VRM_USE_GLTFSHADER"});
            list.extend(self.materials.iter().skip(list.len()).map(plain));
        }
    }

    pub fn required_extensions(&self) -> BTreeSet<&'static str> {
        self.images.keys().filter_map(|file| file.extension).collect()
    }

    pub fn finish(self, buffer: &mut Buffer) -> [(&'static str, Value); 4] {
        let images = self.images.into_iter().map(|(file, mut entries)| {
            entries.insert("bufferView".into(), json!(buffer.view(file.bytes)));
            entries.insert("mimeType".into(), json!(file.mime_type));
            Value::Object(entries)
        });
        [
            ("materials", self.materials.into()),
            ("textures", self.textures.into_iter().collect()),
            ("samplers", self.samplers.into_iter().collect()),
            ("images", images.collect()),
        ]
    }

    fn material(&mut self, id: MaterialId, material: &Material, keyed: &Keyed) -> Value {
        let mut texture = |map: Map, factor: Option<(&str, Value)>| {
            let layout = [MaterialProperty::Offset(map), MaterialProperty::Rotation(map), MaterialProperty::Scale(map)];
            let is_keyed = layout.iter().any(|&property| keyed.properties.contains(&(id, property)));
            material.map(map).map_or(Value::Null, |texture| self.texture(texture, is_keyed, factor))
        };
        let share = |value: f32| number(value.clamp(0.0, 1.0));
        let surface = object([
            ("baseColorFactor", numbers_unless(material.base_color.clamp(Vec4::ZERO, Vec4::ONE).into(), [1.0; 4])),
            ("baseColorTexture", texture(Map::Base, None)),
            ("metallicFactor", share(material.metallic)),
            ("roughnessFactor", share(material.roughness)),
            ("metallicRoughnessTexture", texture(Map::MetallicRoughness, None)),
        ]);
        let (mode, cutoff) = match material.alpha {
            AlphaMode::Opaque => (None, None),
            AlphaMode::Mask(cutoff) => (Some("MASK"), Some(number(cutoff.max(0.0)))),
            AlphaMode::Blend => (Some("BLEND"), None),
        };
        let strength = keyed.emissive_strength(id, material.emissive);
        let glow = (strength > 1.0).then(|| json!({"emissiveStrength": number(strength)}));
        let extensions =
            [("KHR_materials_unlit", material.unlit.then(|| json!({}))), ("KHR_materials_emissive_strength", glow)];
        let (scale, occlusion) = (number(material.normal_scale), share(material.occlusion_strength));
        let own = object([
            ("name", json!(material.name)),
            ("pbrMetallicRoughness", surface),
            ("normalTexture", texture(Map::Normal, Some(("scale", scale)))),
            ("occlusionTexture", texture(Map::Occlusion, Some(("strength", occlusion)))),
            ("emissiveFactor", numbers_unless((material.emissive / strength).max(Vec3::ZERO).into(), [0.0; 3])),
            ("emissiveTexture", texture(Map::Emissive, None)),
            ("alphaMode", json!(mode)),
            ("alphaCutoff", json!(cutoff)),
            ("doubleSided", json!(material.double_sided)),
            ("extensions", those_set(extensions)),
        ]);
        with_kept(own, &material.kept, |link| self.index_of(link))
    }

    fn texture(&mut self, texture: &Texture, is_keyed: bool, factor: Option<(&str, Value)>) -> Value {
        let (stated, file) = (texture.stated.clone().unwrap_or_default(), self.files[&texture.image].clone());
        let layout = (is_keyed || texture.image_from_uv != Affine2::IDENTITY).then(|| layout(texture.layout()));
        let entries = [
            ("index", json!(self.add_texture(&stated, sampler(texture), &file))),
            ("texCoord", json!(texture.uses_second_uvs.then_some(1))),
            ("extensions", those_set([("KHR_texture_transform", layout)])),
        ];
        object(entries.into_iter().chain(factor))
    }

    fn add_texture(&mut self, stated: &StatedTexture, sampler: Entries, file: &Encoded) -> usize {
        let (mut own, source) = (Value::Object(stated.texture.clone()), self.add_image(file, &stated.image));
        match file.extension {
            Some(extension) => own["extensions"] = json!({extension: {"source": source}}),
            None => own["source"] = json!(source),
        }
        if !sampler.is_empty() {
            own["sampler"] = json!(self.samplers.insert_full(sampler.into()).0);
        }
        self.textures.insert_full(own).0
    }

    fn add_image(&mut self, file: &Encoded, entries: &Entries) -> usize {
        *self.image_at.entry(file.bytes.as_ptr_range()).or_insert_with(|| {
            let image = self.images.entry(file.clone());
            let index = image.index();
            image.or_insert_with(|| entries.clone());
            index
        })
    }
}

/// As its file stated it, as far as that still is what the texture does.
fn sampler(texture: &Texture) -> Entries {
    let smooth =
        || Entries::from_iter([("magFilter".into(), json!(LINEAR)), ("minFilter".into(), json!(LINEAR_MIPMAP_LINEAR))]);
    let mut sampler = texture.stated.as_ref().map_or_else(smooth, |stated| stated.sampler.clone());
    if sampler.get("magFilter").is_some_and(|filter| filter == NEAREST) != texture.pixelated {
        sampler.insert("magFilter".into(), json!(if texture.pixelated { NEAREST } else { LINEAR }));
    }
    for (key, wrap) in ["wrapS", "wrapT"].into_iter().zip(texture.wrap) {
        let code = match wrap {
            Wrap::Repeat => REPEAT,
            Wrap::Mirror => MIRRORED_REPEAT,
            Wrap::Clamp => CLAMP_TO_EDGE,
        };
        if sampler.get(key).and_then(Value::as_u64).unwrap_or(REPEAT) != code {
            sampler.insert(key.into(), json!(code));
        }
    }
    sampler
}

fn those_set<const N: usize>(extensions: [(&'static str, Option<Value>); N]) -> Value {
    Value::from_iter(extensions.into_iter().filter_map(|(name, value)| Some((name, value?))))
}

fn layout(Layout { offset, rotation_rad, scale }: Layout) -> Value {
    object([
        ("offset", numbers_unless(offset.into(), [0.0; 2])),
        ("rotation", number(rotation_rad)),
        ("scale", numbers_unless(scale.into(), [1.0; 2])),
    ])
}

fn png(image: &Image) -> image::ImageResult<Encoded> {
    let (mut bytes, pixels) = (Vec::new(), image.rgba.as_chunks::<4>().0);
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Default, FilterType::Adaptive);
    if pixels.iter().all(|pixel| pixel[3] == u8::MAX) {
        let opaque: Vec<[u8; 3]> = pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        encoder.write_image(opaque.as_flattened(), image.width, image.height, ExtendedColorType::Rgb8)?;
    } else {
        encoder.write_image(&image.rgba, image.width, image.height, ExtendedColorType::Rgba8)?;
    }
    Ok(Encoded { mime_type: "image/png", extension: None, bytes: bytes.into() })
}
