//! The texture extensions and KHR_animation_pointer.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use super::{File, character};
use crate::fixtures::{assert_all_near, assert_near, vertices_at};
use crate::import::open;
use crate::import::texture::tests::{assert_is_flag, dds_flag, encoded, flag, uastc_flag};

fn textured(texture: Value) -> File {
    let mut file = File::triangle();
    file.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
    file.json["textures"] = json!([texture]);
    file
}

#[test]
fn a_texture_may_come_through_an_extension_alone() {
    let cases = [
        ("EXT_texture_webp", encoded(flag(), image::ImageFormat::WebP)),
        ("KHR_texture_basisu", uastc_flag(true)),
        ("MSFT_texture_dds", dds_flag(dds::Format::BC7_UNORM)),
    ];
    for (extension, bytes) in cases {
        let mut file = textured(json!({"extensions": {extension: {"source": 0}}}));
        file.json["images"] = json!([{"bufferView": file.view(&bytes)}]);
        file.json["extensionsRequired"] = json!([extension]);
        assert_is_flag(&file.model().images()[0], 4);
    }
}

#[test]
fn an_image_is_looked_for_as_in_any_other_format() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), textured(json!({"source": 0})));
    file.json["images"] = json!([{"uri": "C:\\art\\Red%20Fur.png"}]);
    std::fs::write(folder.path().join("model.glb"), file.glb()).unwrap();
    std::fs::create_dir(folder.path().join("Textures")).unwrap();
    flag().save(folder.path().join("Textures/red fur.tga")).unwrap();
    assert_is_flag(&open(folder.path().join("model.glb")).unwrap().images()[0], 0);
}

/// The specification's own example, which "utilizes only the lower left quadrant of the source image".
#[test]
fn a_texture_transform_scales_then_turns_counter_clockwise_then_shifts() {
    let mut file = textured(json!({}));
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": {"offset": [0, 1], "rotation": FRAC_PI_2, "scale": [0.5, 0.5], "texCoord": 1}});
    file.primitive()["attributes"]["TEXCOORD_1"] = file.floats(2, &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0]).into();
    file.primitive()["material"] = 0.into();
    let model = file.model();
    let image_from_uv = model.materials()[0].base_texture.as_ref().unwrap().image_from_uv;
    let on_image = |uv: &Vec2| image_from_uv.transform_point2(*uv).extend(0.0);
    let found: Vec<Vec3> = model.meshes()[0].uvs.iter().map(on_image).collect();
    assert_all_near(&found, &[Vec3::Y, Vec3::new(0.0, 0.5, 0.0), Vec3::new(0.5, 1.0, 0.0)]);
}

fn pointed(mut file: File, pointer: &str, keys: &[f32], lanes: usize) -> File {
    let output = file.floats(lanes, keys);
    file.animate("pointer", "LINEAR", output);
    file.json["animations"][0]["channels"][0]["target"] =
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    file.json["extensionsRequired"] = json!(["KHR_animation_pointer"]);
    file
}

#[test]
fn a_pointer_moves_a_node() {
    let cases: [(&str, &[f32], [f32; 3]); 3] = [
        ("/nodes/0/translation", &[0.0, 0.0, 0.0, 0.0, 4.0, 0.0], [1.0, 2.0, 0.0]),
        ("/nodes/0/scale", &[1.0, 1.0, 1.0, 5.0, 1.0, 1.0], [3.0, 0.0, 0.0]),
        (
            "/nodes/0/rotation",
            &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2],
            [FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0],
        ),
    ];
    for (pointer, keys, wanted) in cases {
        let model = pointed(File::triangle(), pointer, keys, keys.len() / 2).model();
        assert_near(vertices_at(&model, 0, Some(1.0))[0], wanted);
    }
}

#[test]
fn a_pointer_drives_all_morph_weights_or_one_and_leaves_the_rest() {
    // The first morph rests at 0.5 and lifts; the second doubles the corner. The skin adds 4 to X.
    let cases: [(&str, &[f32], [f32; 3]); 4] = [
        ("/nodes/0/weights", &[0.0, 0.0, 4.0, 2.0], [6.0, 2.0, 0.0]),
        ("/meshes/0/weights", &[0.0, 0.0, 4.0, 2.0], [6.0, 2.0, 0.0]),
        ("/nodes/0/weights/0", &[0.0, 6.0], [5.0, 3.0, 0.0]),
        ("/nodes/0/weights/1", &[0.0, 6.0], [8.0, 0.5, 0.0]),
    ];
    for (pointer, keys, wanted) in cases {
        assert_near(vertices_at(&pointed(character(), pointer, keys, 1).model(), 0, Some(1.0))[0], wanted);
    }
}

#[test]
fn any_other_pointer_is_a_note_and_still_sets_the_length() {
    for pointer in ["/materials/0/alphaCutoff", "/nodes/0/weights/2", "/nodes/0/translation/1", "/meshes/0/scale", ""] {
        let model = pointed(character(), pointer, &[0.0, 1.0], 1).model();
        assert_eq!((model.findings()[0].code, model.clips()[0].duration_s), ("unbound-channel", 2.0), "{pointer}");
    }
}

#[test]
fn a_vrms_map_names_its_joints_in_either_version() {
    let listed = serde_json::json!({"VRM": {"humanoid": {"humanBones": [{"bone": "hips", "node": 1}, {"bone": "head", "node": 9}]}}});
    let tabled = serde_json::json!({"VRMC_vrm": {"humanoid": {"humanBones": {"hips": {"node": 1}}}}});
    for extensions in [listed, tabled] {
        let file = serde_json::json!({"asset": {"version": "2.0"}, "nodes": [{}, {}], "extensions": extensions});
        let model = crate::import::from_bytes(file.to_string().as_bytes()).unwrap();
        assert_eq!(Vec::from_iter(model.nodes.iter().map(|node| node.human_bone.as_deref())), [None, Some("hips")]);
    }
}
