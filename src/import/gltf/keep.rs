//! Holds on to what rigscope does not use, for an export to write again, and notes what it cannot hold on to.
//!
//! An extension is kept only if it is known where it has indices, since an export numbers things anew.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::container::{Container, data_uri};
use super::extensions::{self, ABSORBED};
use super::schema::{self, Int, Primitive, Root};
use crate::import::Error;
use crate::import::budget::Cost;
use crate::import::error::place;
use crate::import::texture::{kept_file, read_undecoded};
use crate::import::{Builder, Context};
use crate::model::{Encoded, Kept, Link, MaterialId, MeshId, NodeId, StatedTexture, counted};

/// What an index in an extension refers to.
#[derive(Clone, Copy)]
enum Target {
    Node,
    /// A node that is named for the sake of its mesh.
    Carrier,
    Mesh,
    Material,
    Texture,
    Image,
}

/// Each extension with the places of its indices, where `*` is every item or entry.
type Known = &'static [(&'static str, &'static [(&'static str, Target)])];

const OF_ROOT: Known = &[
    ("KHR_lights_punctual", &[]),
    ("KHR_materials_variants", &[]),
    ("KHR_xmp_json_ld", &[]),
    (
        "VRM",
        &[
            ("meta/texture", Target::Texture),
            ("humanoid/humanBones/*/node", Target::Node),
            ("firstPerson/firstPersonBone", Target::Node),
            ("firstPerson/meshAnnotations/*/mesh", Target::Mesh),
            ("blendShapeMaster/blendShapeGroups/*/binds/*/mesh", Target::Mesh),
            ("secondaryAnimation/boneGroups/*/center", Target::Node),
            ("secondaryAnimation/boneGroups/*/bones/*", Target::Node),
            ("secondaryAnimation/colliderGroups/*/node", Target::Node),
            ("materialProperties/*/textureProperties/*", Target::Texture),
        ],
    ),
    (
        "VRMC_vrm",
        &[
            ("meta/thumbnailImage", Target::Image),
            ("humanoid/humanBones/*/node", Target::Node),
            ("firstPerson/meshAnnotations/*/node", Target::Carrier),
            ("expressions/*/*/morphTargetBinds/*/node", Target::Carrier),
            ("expressions/*/*/materialColorBinds/*/material", Target::Material),
            ("expressions/*/*/textureTransformBinds/*/material", Target::Material),
        ],
    ),
    (
        "VRMC_springBone",
        &[
            ("colliders/*/node", Target::Node),
            ("springs/*/center", Target::Node),
            ("springs/*/joints/*/node", Target::Node),
        ],
    ),
    (
        "VRMC_vrm_animation",
        &[
            ("humanoid/humanBones/*/node", Target::Node),
            ("expressions/*/*/node", Target::Node),
            ("lookAt/node", Target::Node),
        ],
    ),
];
const OF_NODES: Known = &[
    ("KHR_lights_punctual", &[]),
    ("KHR_xmp_json_ld", &[]),
    ("VRMC_node_constraint", &[("constraint/*/source", Target::Node)]),
];
const OF_ASSET_AND_SCENE: Known = &[("KHR_xmp_json_ld", &[])];

/// Needs all of the file to be in `builder`, with everything at its own index.
pub(super) fn apply(file: &Container<'_>, context: &Context<'_>, builder: &mut Builder) {
    let json = &file.json;
    let mut keeper =
        Keeper { file, context, images: HashMap::new(), extensions: BTreeSet::new(), dropped: BTreeSet::new() };
    for (source, node) in json.nodes.iter().zip(&mut builder.nodes) {
        let has_camera = source.camera.as_u64().is_some_and(|index| json.cameras.get(index as usize).is_some());
        let camera = if has_camera { &source.camera } else { &Value::Null };
        node.kept = keeper.with_extensions(
            [("extras", &source.extras), ("camera", camera)],
            source.extensions.as_object(),
            OF_NODES,
        );
    }
    for (source, skin) in json.skins.iter().zip(&mut builder.skins) {
        skin.kept = kept_entries([("name", &json!(source.name)), ("extras", &source.extras)]);
    }
    json.meshes
        .iter()
        .zip(&mut builder.meshes)
        .for_each(|(source, mesh)| mesh.kept = kept_entries([("extras", &source.extras)]));
    json.animations
        .iter()
        .zip(&mut builder.clips)
        .for_each(|(source, clip)| clip.kept = kept_entries([("extras", &source.extras)]));
    json.materials
        .iter()
        .zip(&mut builder.materials)
        .for_each(|(source, material)| material.kept = keeper.material(source));

    let whole = &mut builder.kept;
    whole.root =
        keeper.with_extensions([("extras", &json.extras), ("cameras", &json.cameras)], Some(&json.extensions), OF_ROOT);
    if let Some(asset) = &json.asset {
        let entries = [("copyright", &asset.copyright), ("extras", &asset.extras)];
        whole.asset = keeper.with_extensions(entries, asset.extensions.as_object(), OF_ASSET_AND_SCENE);
    }
    if let Some(scene) = json.scenes.get(json.scene.unwrap_or_default().0) {
        let entries = [("name", &scene.name), ("extras", &scene.extras)];
        whole.scene = keeper.with_extensions(entries, scene.extensions.as_object(), OF_ASSET_AND_SCENE);
    }
    for name in extensions::used(json).filter(|name| !ABSORBED.contains(name) && !keeper.extensions.contains(*name)) {
        let stand_in =
            if name.ends_with("pbrSpecularGlossiness") { ", which becomes metallic and roughness" } else { "" };
        whole.dropped.insert(format!("the extension {name}{stand_in}"));
    }
    whole.dropped.extend((json.scenes.len() > 1).then(|| counted(json.scenes.len() - 1, "further scene")));
    whole.dropped.extend(keeper.dropped.into_iter().chain(unkept_extras(json)));
    let used: BTreeSet<usize> = json.nodes.iter().filter_map(|node| Some(node.mesh?.0)).collect();
    let unused = json.meshes.iter().enumerate().filter(|(index, _)| !used.contains(index));
    whole
        .dropped
        .extend(unused.map(|(index, mesh)| format!("{}, which is on no node", place("mesh", index, &mesh.name))));
}

/// An export makes these objects anew, and they have no one counterpart in it.
fn unkept_extras(json: &Root) -> impl Iterator<Item = String> {
    let in_tracks =
        |it: &schema::Animation| it.channels.iter().any(|it| it.extras.0) || it.samplers.iter().any(|it| it.extras.0);
    let in_parts = |it: &schema::Material| it.pbr().extras.0 || it.textures().any(|it| it.extras.0);
    let places = [
        (json.accessors.iter().any(|it| it.extras.0), "accessors"),
        (json.animations.iter().any(in_tracks), "animations' channels and samplers"),
        (json.materials.iter().any(in_parts), "materials' texture references and PBR values"),
    ];
    places.into_iter().filter(|it| it.0).map(|(_, place)| format!("the extras of {place}"))
}

/// The entries that say something, without rigscope's own extras, which an export works out afresh.
fn kept_entries<'a>(entries: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Kept {
    let mut json: Map<String, Value> =
        entries.into_iter().map(|(key, value)| (key.to_owned(), value.clone())).collect();
    json.get_mut("extras").and_then(Value::as_object_mut).map(|extras| extras.remove("rigscope"));
    json.retain(|_, value| !schema::is_blank(value));
    Kept { json, links: Vec::new() }
}

pub(super) fn of_primitive(primitive: &Primitive) -> Kept {
    let (mut kept, variants) = (kept_entries([("extras", &primitive.extras)]), &primitive.extensions.variants);
    if variants.is_object() {
        kept.json.insert("extensions".into(), json!({"KHR_materials_variants": variants}));
        let found = indices(variants, "/extensions/KHR_materials_variants".into(), "mappings/*/material");
        kept.links = found.into_iter().map(|(pointer, index)| (pointer, Link::Material(MaterialId(index)))).collect();
    }
    kept
}

pub(super) fn stated_textures(file: &Container<'_>) -> Result<Vec<Arc<StatedTexture>>, Error> {
    let charged = |stated: Arc<StatedTexture>| {
        // Many textures may share a sampler or an image.
        let shared = stated.sampler.values().chain(stated.image.values());
        file.spend(Cost::KEPT_BYTE, shared.map(|it| it.to_string().len()).sum()).map(|()| stated)
    };
    file.json.textures.iter().map(|source| charged(stated_texture(&file.json, source))).collect()
}

fn stated_texture(json: &Root, source: &schema::Texture) -> Arc<StatedTexture> {
    let sampler = source.sampler.and_then(|index| json.samplers.get(index.0)).map(|sampler| {
        let among = |code: Option<u64>, allowed: &[u64]| json!(code.filter(|code| allowed.contains(code)));
        let wrap = |Int(code): Int| among(Some(code as u64), &[10497, 33071, 33648]);
        kept_entries([
            ("magFilter", &among(Some(sampler.mag_filter.0 as u64), &[9728, 9729])),
            ("minFilter", &among(sampler.min_filter.as_u64(), &[9728, 9729, 9984, 9985, 9986, 9987])),
            ("wrapS", &wrap(sampler.wrap_s)),
            ("wrapT", &wrap(sampler.wrap_t)),
            ("name", &sampler.name),
            ("extras", &sampler.extras),
        ])
    });
    let image = source.images().next().and_then(|index| json.images.get(index.0));
    Arc::new(StatedTexture {
        texture: kept_entries([("name", &source.name), ("extras", &source.extras)]).json,
        sampler: sampler.unwrap_or_default().json,
        image: image
            .map(|it| kept_entries([("name", &json!(it.name)), ("extras", &it.extras)]))
            .unwrap_or_default()
            .json,
    })
}

struct Keeper<'a> {
    file: &'a Container<'a>,
    context: &'a Context<'a>,
    /// Each is read once.
    images: HashMap<usize, Option<Encoded>>,
    /// Those that are kept somewhere.
    extensions: BTreeSet<String>,
    dropped: BTreeSet<String>,
}

impl Keeper<'_> {
    fn with_extensions(
        &mut self,
        entries: [(&str, &Value); 2],
        given: Option<&Map<String, Value>>,
        known: Known,
    ) -> Kept {
        let (mut kept, mut extensions) = (kept_entries(entries), Map::new());
        for (name, places) in known {
            let Some(extension) = given.and_then(|given| given.get(*name)) else { continue };
            let mut extension = extension.clone();
            for &(path, target) in *places {
                for (pointer, index) in indices(&extension, String::new(), path) {
                    match (self.link(target, index), extension.pointer_mut(&pointer)) {
                        (Some(link), _) => kept.links.push((format!("/extensions/{name}{pointer}"), link)),
                        // That is how VRM says "none", where the old number would come to mean something else.
                        (None, Some(place)) => *place = json!(-1),
                        (None, None) => {}
                    }
                }
            }
            self.extensions.insert((*name).to_owned());
            extensions.insert((*name).to_owned(), extension);
        }
        kept.json.extend((!extensions.is_empty()).then(|| ("extensions".to_owned(), extensions.into())));
        kept
    }

    /// A material's extensions have no indices but those of their textures, under names that end in `Texture`.
    fn material(&mut self, source: &schema::Material) -> Kept {
        let (mut kept, (first, second)) = (kept_entries([("extras", &source.extras)]), source.uv_sets());
        let sets = [first, second.unwrap_or(schema::Material::spare_uv_set(first))];
        let mut extensions = source.extensions.others.clone();
        extensions.retain(|name, _| name.contains("_materials_") && !name.contains(['/', '~']));
        for (name, entries) in extensions.iter_mut().filter_map(|(name, it)| Some((name, it.as_object_mut()?))) {
            self.extensions.insert(name.clone());
            entries.retain(|key, info| {
                let Some(index) = info["index"].as_u64().filter(|_| key.ends_with("Texture")) else { return true };
                let layout = info.pointer_mut("/extensions/KHR_texture_transform").and_then(Value::as_object_mut);
                let given = layout.and_then(|it| it.remove("texCoord")).unwrap_or_else(|| info["texCoord"].clone());
                let set = sets.iter().position(|&set| set as u64 == given.as_u64().unwrap_or(0));
                let link = set.and_then(|set| self.texture(index as usize, set + 1));
                self.dropped.extend(link.is_none().then(|| format!("the {key} of the material \"{}\"", source.name)));
                info["texCoord"] = json!(set);
                link.map(|link| kept.links.push((format!("/extensions/{name}/{}/index", escaped(key)), link))).is_some()
            });
        }
        kept.json.extend((!extensions.is_empty()).then(|| ("extensions".to_owned(), extensions.into())));
        kept
    }

    fn link(&mut self, target: Target, index: usize) -> Option<Link> {
        let json = &self.file.json;
        match target {
            Target::Node => json.nodes.get(index).map(|_| Link::Node(NodeId(index))),
            Target::Carrier => json.nodes.get(index).map(|_| Link::Carrier(NodeId(index))),
            Target::Mesh => Some(Link::Mesh(MeshId(index))),
            Target::Material => Some(Link::Material(MaterialId(index))),
            Target::Texture => self.texture(index, 0),
            Target::Image => self.image(index).map(Link::Image),
        }
    }

    fn texture(&mut self, index: usize, uv_sets: usize) -> Option<Link> {
        let source = self.file.json.textures.get(index)?;
        Some(Link::Texture(self.file.stated_textures[index].clone(), self.image(source.images().next()?.0)?, uv_sets))
    }

    fn image(&mut self, index: usize) -> Option<Encoded> {
        let read = || {
            let image = self.file.json.images.get(index)?;
            match &image.uri {
                Some(uri) => kept_file(&data_uri(uri).map_or_else(|| read_undecoded(self.context, uri), Result::ok)?),
                None => kept_file(self.file.view(image.buffer_view?.0).ok()?.0),
            }
        };
        let image = self.images.entry(index).or_insert_with(read).clone();
        self.dropped.extend(image.is_none().then(|| format!("image {index}, which cannot be read")));
        image
    }
}

/// The whole numbers at a path with wildcards, each after its JSON pointer, in order. `pointer` is that of `value`.
fn indices(value: &Value, pointer: String, path: &str) -> Vec<(String, usize)> {
    if path.is_empty() {
        return Vec::from_iter(value.as_u64().map(|index| (pointer, index as usize)));
    }
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) if step == "*" => items.iter().enumerate().map(|(at, it)| (at.to_string(), it)).collect(),
        Value::Object(entries) => {
            entries.iter().filter(|(key, _)| step == "*" || *key == step).map(|(key, it)| (escaped(key), it)).collect()
        }
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(key, child)| indices(child, format!("{pointer}/{key}"), rest)).collect()
}

/// As a step of a JSON pointer.
fn escaped(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}
