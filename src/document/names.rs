//! Looks things up by the names that people type, and says what they may have meant.

use crate::model::{ClipId, Model, NodeId, escape_controls};

/// Such as `there is no clip "wlak"; the nearest is "walk"`.
pub(crate) fn not_found<'a>(noun: &str, wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let likeness = |name: &&str| strsim::jaro_winkler(&name.to_lowercase(), &wanted.to_lowercase());
    let hint = match known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("the nearest is \"{nearest}\""),
        None => "there are none".to_owned(),
    };
    escape_controls(&format!("there is no {noun} \"{wanted}\"; {hint}"))
}

pub(crate) fn find_clip(model: &Model, name: &str) -> Result<ClipId, String> {
    model.find_clip(name).ok_or_else(|| not_found("clip", name, model.clips.iter().map(|clip| clip.name.as_str())))
}

pub(crate) fn find_joint(model: &Model, name: &str) -> Result<NodeId, String> {
    let names = model.nodes.iter().filter(|node| !node.helper).map(|node| node.name.as_str());
    // A mesh's holder often shares its name with a joint.
    let skinned = model.skins.iter().flat_map(|skin| &skin.joints).find(|joint| model.nodes[joint.0].name == name);
    skinned.copied().or_else(|| model.find_node(name)).ok_or_else(|| not_found("joint", name, names))
}

/// A node's name as plain text, or its number if it has none.
pub(crate) fn node_label(model: &Model, node: NodeId) -> String {
    let name = &model.nodes[node.0].name;
    if name.is_empty() { format!("Node {}", node.0) } else { escape_controls(name) }
}
