//! A model small enough to work out by hand.

use base64::Engine;
use serde_json::{Value, json};

/// An unlit red flag, 1 wide and 2 tall, facing +Z. Its lower edge follows "root" at the origin, and its upper edge
/// follows "tip" at (0, 2, 0).
///
/// The clip "lean" moves the tip by 1 along X in 2 s. The clip "crouch" holds it at (0, 1, 0) for 4 s.
pub fn flag() -> Value {
    let (mut bytes, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    let mut add = |kind: &str, component: u32, count: usize, data: Vec<u8>| {
        views.push(json!({"buffer": 0, "byteOffset": bytes.len(), "byteLength": data.len()}));
        accessors
            .push(json!({"bufferView": views.len() - 1, "type": kind, "componentType": component, "count": count}));
        bytes.extend(data);
        accessors.len() - 1
    };
    let indices = add("SCALAR", 5121, 6, vec![0, 1, 2, 0, 2, 3, 0, 0]);
    let joints = add("VEC4", 5121, 4, [[0; 4], [0; 4], [1, 0, 0, 0], [1, 0, 0, 0]].concat());
    let mut floats = |kind: &str, rows: &[&[f32]]| {
        add(kind, 5126, rows.len(), rows.concat().into_iter().flat_map(f32::to_le_bytes).collect())
    };
    let positions = floats("VEC3", &[&[-0.5, 0.0, 0.0], &[0.5, 0.0, 0.0], &[0.5, 2.0, 0.0], &[-0.5, 2.0, 0.0]]);
    let weights = floats("VEC4", &[&[1.0, 0.0, 0.0, 0.0][..]; 4]);
    let lowered = |y: f32| glam::Mat4::from_translation(glam::Vec3::NEG_Y * y).to_cols_array();
    let binds = floats("MAT4", &[&lowered(0.0), &lowered(2.0)]);
    let mut clip = |name: &str, duration_s: f32, [from, to]: [[f32; 3]; 2]| {
        let (input, output) = (floats("SCALAR", &[&[0.0], &[duration_s]]), floats("VEC3", &[&from, &to]));
        json!({
            "name": name,
            "samplers": [{"input": input, "output": output}],
            "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
        })
    };
    let clips = [clip("lean", 2.0, [[0.0, 2.0, 0.0], [1.0, 2.0, 0.0]]), clip("crouch", 4.0, [[0.0, 1.0, 0.0]; 2])];
    let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&bytes));
    json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_unlit"],
        "scene": 0,
        "scenes": [{"nodes": [0, 2]}],
        "nodes": [
            {"name": "root", "children": [1]},
            {"name": "tip", "translation": [0, 2, 0]},
            {"name": "Flag", "mesh": 0, "skin": 0},
        ],
        "skins": [{"joints": [0, 1], "inverseBindMatrices": binds}],
        "meshes": [{"name": "Flag", "primitives": [{
            "attributes": {"POSITION": positions, "JOINTS_0": joints, "WEIGHTS_0": weights},
            "indices": indices,
            "material": 0,
        }]}],
        "materials": [{
            "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]},
            "extensions": {"KHR_materials_unlit": {}},
        }],
        "animations": clips,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": bytes.len(), "uri": uri}],
    })
}

pub fn is_flag(pixel: [u8; 3]) -> bool {
    pixel == [255, 0, 0]
}

/// Bones are shades of light blue.
pub fn is_bone([r, g, b]: [u8; 3]) -> bool {
    b > 120 && g > r && b.saturating_sub(r) > 50
}

/// The fuzzer starts from the stored copy. Set `UPDATE_FIXTURES` to write it anew.
#[test]
fn the_stored_flag_is_this_one() {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/gltf/flag.gltf");
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        std::fs::write(&path, flag().to_string()).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), flag().to_string());
}
