//! Mends the JSON of the first exporters of VRM 0, which was not quite glTF.

use serde_json::{Value, json};

/// The lists in whose items those exporters wrote -1 for an index that is absent.
const LISTS: [&str; 8] = ["accessors", "bufferViews", "images", "materials", "meshes", "nodes", "skins", "textures"];
const INDICES: [&str; 16] = [
    "COLOR_0",
    "JOINTS_0",
    "NORMAL",
    "POSITION",
    "TANGENT",
    "TEXCOORD_0",
    "WEIGHTS_0",
    "bufferView",
    "indices",
    "inverseBindMatrices",
    "material",
    "mesh",
    "sampler",
    "skin",
    "source",
    "texCoord",
];

/// `None` unless the text is a VRM 0.
pub fn mended(text: &str) -> Option<Value> {
    let mut json: Value = serde_json::from_str(text).ok().filter(|it: &Value| it["extensions"]["VRM"].is_object())?;
    for list in LISTS {
        json.get_mut(list).into_iter().for_each(drop_absent_indices);
    }
    let meshes = json.get_mut("meshes").and_then(Value::as_array_mut).into_iter().flatten();
    meshes.filter_map(|mesh| mesh.get_mut("primitives")?.as_array_mut()).flatten().for_each(gather_target_names);
    Some(json)
}

fn drop_absent_indices(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_absent_indices),
        Value::Object(entries) => {
            entries.retain(|key, it| !(INDICES.contains(&key.as_str()) && *it == -1) && it["index"] != -1);
            entries.iter_mut().filter(|(key, _)| *key != "extras").for_each(|(_, it)| drop_absent_indices(it));
        }
        _ => {}
    }
}

/// Moves each morph's name from among its attributes to where later exporters have it.
fn gather_target_names(primitive: &mut Value) {
    let targets = primitive.get_mut("targets").and_then(Value::as_array_mut).into_iter().flatten();
    let take_name = |target: &mut Value| {
        let target = target.as_object_mut()?;
        target.remove("extras").or(target.remove("extra"))?.get("name").cloned()
    };
    let names: Vec<Option<Value>> = targets.map(take_name).collect();
    if names.iter().any(Option::is_some) && primitive["extras"]["targetNames"].is_null() {
        primitive["extras"] = json!({"targetNames": names});
    }
}
