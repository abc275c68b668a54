//! The parts of glTF 2.0's JSON that rigscope reads. Unknown keys are ignored, and no index is trusted yet.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value};

/// An index, count or enum code. glTF lets integers be written as `2.0` or `2e3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Int(pub usize);

impl<'de> Deserialize<'de> for Int {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        if number.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&number) {
            Ok(Self(number as usize))
        } else {
            Err(de::Error::custom(format!("expected a whole number from 0 to {}, found {number}", u32::MAX)))
        }
    }
}

/// Whether an object's `extras` say anything, where no export has a place for them.
#[derive(Clone, Copy, Default)]
pub(super) struct HasExtras(pub bool);

impl<'de> Deserialize<'de> for HasExtras {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(|it| Self(!is_blank(&it)))
    }
}

/// Whether it is null, or an empty string, list or object.
pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Some exporters write `"name": null`.
fn name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.unwrap_or_default())
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Root {
    pub extensions_required: Vec<String>,
    pub extensions_used: Value,
    pub cameras: Value,
    pub extensions: Map<String, Value>,
    pub scene: Option<Int>,
    pub scenes: Vec<Scene>,
    #[serde(deserialize_with = "super::list::limited")]
    pub nodes: Vec<Node>,
    #[serde(deserialize_with = "super::list::limited")]
    pub skins: Vec<Skin>,
    #[serde(deserialize_with = "super::list::limited")]
    pub meshes: Vec<Mesh>,
    #[serde(deserialize_with = "super::list::limited")]
    pub animations: Vec<Animation>,
    #[serde(deserialize_with = "super::list::limited")]
    pub materials: Vec<Material>,
    #[serde(deserialize_with = "super::list::limited")]
    pub textures: Vec<Texture>,
    pub samplers: Vec<Sampler>,
    #[serde(deserialize_with = "super::list::limited")]
    pub images: Vec<Image>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<BufferView>,
    pub buffers: Vec<Buffer>,
    pub asset: Option<Asset>,
    pub extras: Value,
}

impl Root {
    /// Null if the file lacks it.
    pub fn extension(&self, name: &str) -> &Value {
        self.extensions.get(name).unwrap_or(&Value::Null)
    }
}

/// Just the version, which is all that glTF 1 shares with glTF 2.
#[derive(Deserialize)]
pub(super) struct Header {
    pub asset: Option<Asset>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Asset {
    pub version: Value,
    pub copyright: Value,
    pub extensions: Value,
    pub extras: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub nodes: Vec<Int>,
    pub name: Value,
    pub extensions: Value,
    pub extras: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    #[serde(deserialize_with = "name")]
    pub name: String,
    pub children: Vec<Int>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub mesh: Option<Int>,
    pub skin: Option<Int>,
    pub weights: Option<Vec<f32>>,
    pub camera: Value,
    pub extensions: Value,
    pub extras: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Skin {
    #[serde(deserialize_with = "name")]
    pub name: String,
    pub joints: Vec<Int>,
    pub inverse_bind_matrices: Option<Int>,
    pub extras: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Mesh {
    #[serde(deserialize_with = "name")]
    pub name: String,
    pub primitives: Vec<Primitive>,
    pub weights: Vec<f32>,
    pub extras: Value,
}

pub(super) type Attributes = BTreeMap<String, Int>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Int>,
    pub material: Option<Int>,
    pub mode: Option<Int>,
    pub targets: Vec<Attributes>,
    pub extensions: PrimitiveExtensions,
    pub extras: Value,
}

#[derive(Default, Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
    #[serde(rename = "KHR_materials_variants", default)]
    pub variants: Value,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
pub(super) struct Draco {
    pub buffer_view: Int,
    /// Ids within the stream, not accessors.
    pub attributes: Attributes,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Animation {
    #[serde(deserialize_with = "name")]
    pub name: String,
    pub channels: Vec<Channel>,
    pub samplers: Vec<AnimationSampler>,
    pub extras: Value,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub sampler: Int,
    pub target: Target,
    #[serde(default)]
    pub extras: HasExtras,
}

#[derive(Deserialize)]
pub(super) struct Target {
    pub node: Option<Int>,
    pub path: String,
    #[serde(default)]
    pub extensions: TargetExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct TargetExtensions {
    #[serde(rename = "KHR_animation_pointer")]
    pub pointer: Option<Pointer>,
}

#[derive(Deserialize)]
pub(super) struct Pointer {
    pub pointer: String,
}

#[derive(Deserialize)]
pub(super) struct AnimationSampler {
    pub input: Int,
    pub output: Int,
    pub interpolation: Option<String>,
    #[serde(default)]
    pub extras: HasExtras,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Material {
    #[serde(deserialize_with = "name")]
    pub name: String,
    pub pbr_metallic_roughness: Pbr,
    pub normal_texture: Option<TextureInfo>,
    pub occlusion_texture: Option<TextureInfo>,
    pub emissive_texture: Option<TextureInfo>,
    pub emissive_factor: [f32; 3],
    pub alpha_mode: Option<String>,
    pub alpha_cutoff: Option<f32>,
    pub double_sided: bool,
    pub extensions: MaterialExtensions,
    /// Its MToon as VRM 1 states one, whichever version the file is; or null.
    #[serde(skip)]
    pub toon: Value,
    pub extras: Value,
}

impl Material {
    pub fn pbr(&self) -> &Pbr {
        self.extensions.specular_glossiness.as_ref().unwrap_or(&self.pbr_metallic_roughness)
    }

    /// Those that are drawn, the base colour's first.
    pub fn textures(&self) -> impl Iterator<Item = &TextureInfo> {
        let Self { normal_texture, occlusion_texture, emissive_texture, .. } = self;
        [&self.pbr().texture, normal_texture, &self.pbr().roughness_texture, occlusion_texture, emissive_texture]
            .into_iter()
            .flatten()
    }

    /// The first two `TEXCOORD_n` that its textures use.
    pub fn uv_sets(&self) -> (usize, Option<usize>) {
        let mut sets = self.textures().map(TextureInfo::uv_set);
        let first = sets.next().unwrap_or(0);
        (first, sets.find(|&set| set != first))
    }

    /// The set that a mesh keeps beside `first` where no texture asks for one, as for a light map.
    pub fn spare_uv_set(first: usize) -> usize {
        usize::from(first == 0)
    }
}

/// Metallic-roughness or specular-glossiness.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Pbr {
    pub metallic_factor: Option<f32>,
    pub roughness_factor: Option<f32>,
    pub specular_factor: Option<[f32; 3]>,
    pub glossiness_factor: Option<f32>,
    #[serde(rename = "metallicRoughnessTexture", alias = "specularGlossinessTexture")]
    pub roughness_texture: Option<TextureInfo>,
    #[serde(rename = "baseColorFactor", alias = "diffuseFactor")]
    pub factor: Option<[f32; 4]>,
    #[serde(rename = "baseColorTexture", alias = "diffuseTexture")]
    pub texture: Option<TextureInfo>,
    #[serde(default)]
    pub extras: HasExtras,
}

#[derive(Default, Deserialize)]
pub(super) struct MaterialExtensions {
    #[serde(rename = "KHR_materials_unlit")]
    pub unlit: Option<de::IgnoredAny>,
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    pub specular_glossiness: Option<Pbr>,
    #[serde(rename = "KHR_materials_emissive_strength", default)]
    pub emission: Emission,
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Emission {
    pub emissive_strength: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TextureInfo {
    pub index: Int,
    #[serde(default)]
    pub tex_coord: Int,
    #[serde(default)]
    pub extensions: TextureInfoExtensions,
    /// Of a normal map, or the strength of an occlusion map.
    #[serde(alias = "strength")]
    pub scale: Option<f32>,
    #[serde(default)]
    pub extras: HasExtras,
}

impl TextureInfo {
    pub fn uv_set(&self) -> usize {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord).0
    }
}

#[derive(Default, Deserialize)]
pub(super) struct TextureInfoExtensions {
    #[serde(rename = "KHR_texture_transform", default)]
    pub transform: TextureTransform,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TextureTransform {
    pub offset: [f32; 2],
    pub rotation: f32,
    pub scale: Option<[f32; 2]>,
    pub tex_coord: Option<Int>,
}

#[derive(Deserialize)]
pub(super) struct Texture {
    pub source: Option<Int>,
    pub sampler: Option<Int>,
    #[serde(default)]
    pub extensions: TextureExtensions,
    #[serde(default)]
    pub name: Value,
    #[serde(default)]
    pub extras: Value,
}

impl Texture {
    /// The same picture in each format on offer, core glTF's first.
    pub fn images(&self) -> impl Iterator<Item = Int> {
        let TextureExtensions { webp, basisu, dds } = &self.extensions;
        [self.source, webp.source, basisu.source, dds.source].into_iter().flatten()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TextureExtensions {
    #[serde(rename = "EXT_texture_webp")]
    webp: TextureSource,
    #[serde(rename = "KHR_texture_basisu")]
    basisu: TextureSource,
    #[serde(rename = "MSFT_texture_dds")]
    dds: TextureSource,
}

#[derive(Default, Deserialize)]
struct TextureSource {
    source: Option<Int>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Sampler {
    pub mag_filter: Int,
    pub wrap_s: Int,
    pub wrap_t: Int,
    pub min_filter: Value,
    pub name: Value,
    pub extras: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Image {
    #[serde(deserialize_with = "name")]
    pub name: String,
    pub uri: Option<String>,
    pub buffer_view: Option<Int>,
    pub extras: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    #[serde(default, deserialize_with = "name")]
    pub name: String,
    pub buffer_view: Option<Int>,
    #[serde(default)]
    pub byte_offset: Int,
    pub component_type: Int,
    #[serde(default)]
    pub normalized: bool,
    pub count: Int,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
    #[serde(default)]
    pub extras: HasExtras,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: Int,
    pub indices: SparseData,
    pub values: SparseData,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseData {
    pub buffer_view: Int,
    #[serde(default)]
    pub byte_offset: Int,
    /// Only for indices.
    #[serde(default)]
    pub component_type: Int,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BufferView {
    pub buffer: Int,
    #[serde(default)]
    pub byte_offset: Int,
    pub byte_length: Int,
    #[serde(default)]
    pub byte_stride: Int,
    #[serde(default)]
    extensions: BufferViewExtensions,
}

impl BufferView {
    /// Where the view's bytes really are. Its own buffer is then only a fallback, which need not exist.
    pub fn meshopt(&self) -> Option<&Meshopt> {
        self.extensions.khr.as_ref().or(self.extensions.ext.as_ref())
    }
}

#[derive(Default, Deserialize)]
struct BufferViewExtensions {
    #[serde(rename = "KHR_meshopt_compression")]
    khr: Option<Meshopt>,
    #[serde(rename = "EXT_meshopt_compression")]
    ext: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Meshopt {
    pub buffer: Int,
    #[serde(default)]
    pub byte_offset: Int,
    pub byte_length: Int,
    pub byte_stride: Int,
    pub count: Int,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    pub uri: Option<String>,
}
