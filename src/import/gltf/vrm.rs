//! What VRM avatars and their animations add to glTF.

use serde_json::Value;

use super::schema::Root;
use crate::import::Builder;

/// Needs the nodes to be at their own indices. An entry that leads nowhere is passed over, and that joint is then found
/// as in any other file.
pub(super) fn name_human_bones(json: &Root, builder: &mut Builder) {
    let extensions = ["VRM", "VRMC_vrm", "VRMC_vrm_animation"].into_iter().filter_map(|name| json.extensions.get(name));
    for bones in extensions.map(|extension| &extension["humanoid"]["humanBones"]) {
        // VRM 0 has a list, and later versions a table.
        let listed = bones.as_array().into_iter().flatten().filter_map(|bone| Some((bone["bone"].as_str()?, bone)));
        let tabled = bones.as_object().into_iter().flatten().map(|(name, bone)| (name.as_str(), bone));
        for (name, bone) in listed.chain(tabled) {
            let node = bone.get("node").and_then(Value::as_u64).and_then(|node| builder.nodes.get_mut(node as usize));
            node.into_iter().for_each(|node| node.human_bone = Some(name.into()));
        }
    }
}
