//! Which extensions are honoured. A file that requires any other is refused, and one that only uses it gets a note.

use std::collections::BTreeSet;

use serde_json::Value;

use super::schema::Root;
use super::vrm::toon;
use crate::import::Error;
use crate::model::{Finding, Severity};

/// Those that import turns into ordinary model data, so that an export loses nothing by not keeping them.
pub(super) const ABSORBED: [&str; 14] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "MSFT_texture_dds",
    "VRMC_springBone_extended_collider",
];
/// The others that are honoured, and those that change nothing that is seen.
const UNDERSTOOD: [&str; 9] = [
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "VRM",
    "VRMC_materials_mtoon",
    "VRMC_node_constraint",
    "VRMC_springBone",
    "VRMC_vrm",
    "VRMC_vrm_animation",
];

fn is_honoured(name: &str) -> bool {
    ABSORBED.contains(&name) || UNDERSTOOD.contains(&name)
}

/// Extensions that only refine shading or add lights change nothing about a rig, so they may be required too.
pub(super) fn check_required(json: &Root) -> Result<(), Error> {
    let is_harmless = |name: &str| ["KHR_materials_", "KHR_lights_", "VRMC_"].iter().any(|it| name.starts_with(it));
    match json.extensions_required.iter().find(|name| !is_honoured(name) && !is_harmless(name)) {
        Some(name) => Err(Error::new(format!("it requires the glTF extension {name}, which rigscope does not read"))),
        None => Ok(()),
    }
}

pub(super) fn used(json: &Root) -> impl Iterator<Item = &str> {
    json.extensions_used.as_array().into_iter().flatten().filter_map(Value::as_str)
}

pub(super) fn note_unshown(json: &Root) -> Option<Finding> {
    // Some exporters leave out of the list what they use.
    let of_nodes = json.nodes.iter().filter_map(|node| node.extensions.as_object());
    let of_materials = json.materials.iter().map(|material| &material.extensions.others);
    let found = of_nodes.chain(of_materials).chain([&json.extensions]).flat_map(|it| it.keys().map(String::as_str));
    let of_toons = json.materials.iter().flat_map(|material| toon::undrawn(&material.toon));
    let names: BTreeSet<&str> = used(json).chain(found).filter(|name| !is_honoured(name)).chain(of_toons).collect();
    let (count, list) = (names.len(), Vec::from_iter(names).join(", "));
    let message = format!("The file uses what rigscope does not show, so it may look otherwise elsewhere: {list}.");
    (count > 0).then(|| Finding::new("ignored-extension", Severity::Note, message).times(count))
}
