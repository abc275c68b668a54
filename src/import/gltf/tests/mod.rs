//! The importer, on files that the tests build.

mod compression;
mod controls;
mod extensions;
mod keeping;
mod materials;
mod vrm;

use base64::Engine;
use glam::Vec3;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::anim::{Cue, Mixer, RootMotion, Setup, deform};
use crate::fixtures::{assert_all_near, assert_near, seeded, vertices_at};
use crate::import::{from_bytes, open};
use crate::model::{ClipId, Model, Palette, Pose};

#[derive(Clone)]
struct File {
    json: Value,
    data: Vec<u8>,
}

impl File {
    /// One triangle on one node, with its corners on the axes and no indices or normals.
    fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "buffers": [{}], "bufferViews": [], "accessors": [],
            "nodes": [{"name": "body", "mesh": 0}],
            "meshes": [{"name": "skin", "primitives": [{"attributes": {"POSITION": 0}}]}],
        });
        let mut file = Self { json, data: Vec::new() };
        file.floats(3, &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
        file
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len()});
        self.data.extend(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.data.len().into();
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, component: u32, lanes: usize, count: usize, bytes: &[u8]) -> usize {
        let shape = if lanes == 1 { "SCALAR".to_owned() } else { format!("VEC{lanes}") };
        let view = self.view(bytes);
        self.push("accessors", json!({"bufferView": view, "componentType": component, "type": shape, "count": count}))
    }

    fn floats(&mut self, lanes: usize, values: &[f32]) -> usize {
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.accessor(5126, lanes, values.len() / lanes, &bytes)
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Keys node 0 at 0 s and 2 s.
    fn animate(&mut self, path: &str, interpolation: &str, output: usize) {
        let input = self.floats(1, &[0.0, 2.0]);
        self.json["animations"] = json!([{
            "name": "move", "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": path}}],
        }]);
    }

    /// Adds a channel to the first clip, with keys at 0 s and 2 s.
    fn key_pointer(&mut self, pointer: &str, interpolation: &str, output: usize) {
        if self.json["animations"].is_null() {
            self.json["animations"] = json!([{"name": "move", "samplers": [], "channels": []}]);
        }
        let input = self.floats(1, &[0.0, 2.0]);
        let clip = &mut self.json["animations"][0];
        let sampler = clip["samplers"].as_array().unwrap().len();
        let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        clip["samplers"]
            .as_array_mut()
            .unwrap()
            .push(json!({"input": input, "output": output, "interpolation": interpolation}));
        clip["channels"].as_array_mut().unwrap().push(json!({"sampler": sampler, "target": target}));
    }

    /// Gives the triangle a material named "paint", with a white texture.
    fn paint(&mut self) {
        let mut png = std::io::Cursor::new(Vec::new());
        image::RgbaImage::from_pixel(1, 1, image::Rgba([255; 4])).write_to(&mut png, image::ImageFormat::Png).unwrap();
        self.json["images"] = json!([{"bufferView": self.view(png.get_ref())}]);
        self.json["textures"] = json!([{"source": 0}]);
        self.json["materials"] = json!([{"name": "paint", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
        self.primitive()["material"] = 0.into();
    }

    fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let (json, data) = (text.len(), self.data.len());
        [b"glTF", &word(2), &word(28 + json + data), &word(json), b"JSON", &text[..], &word(data), b"BIN\0", &self.data]
            .concat()
    }

    fn model(&self) -> Model {
        from_bytes(&self.glb()).unwrap()
    }
}

/// The triangle, weighted evenly over two sets to joints at X = 2 and, as its child listed first, X = 6. It has no
/// inverse binds. A clip drives its two morphs.
fn character() -> File {
    let mut file = File::triangle();
    file.push("nodes", json!({"name": "hand", "translation": [4, 0, 0]}));
    file.push("nodes", json!({"name": "arm", "translation": [2, 0, 0], "children": [1]}));
    (file.json["skins"], file.json["nodes"][0]["skin"]) = (json!([{"joints": [1, 2]}]), 0.into());
    for set in 0..2 {
        let joints = file.accessor(5121, 4, 3, &[set, 0, 0, 0].repeat(3));
        let weights = file.floats(4, &[0.5, 0.0, 0.0, 0.0].repeat(3));
        file.primitive()["attributes"][format!("JOINTS_{set}")] = joints.into();
        file.primitive()["attributes"][format!("WEIGHTS_{set}")] = weights.into();
    }
    let up = file.floats(3, &[0.0, 1.0, 0.0].repeat(3));
    file.primitive()["targets"] = json!([{"POSITION": up}, {"POSITION": 0}]);
    file.json["meshes"][0]["extras"] = json!({"targetNames": ["rise"]});
    file.json["meshes"][0]["weights"] = json!([0.5, 0.0]);
    let weights = file.floats(1, &[0.0, 0.0, 4.0, 2.0]);
    file.animate("weights", "LINEAR", weights);
    file
}

#[test]
fn each_interpolation_is_sampled_as_the_specification_says() {
    // The spline leaves at 8 a second: 4 * 0.15625 + 2 s * 8 * 0.140625 a quarter of the way.
    let cases: [(&str, &[f32], f32); 3] = [
        ("STEP", &[0.0, 4.0], 0.0),
        ("LINEAR", &[0.0, 4.0], 1.0),
        ("CUBICSPLINE", &[9.0, 0.0, 8.0, 0.0, 4.0, 9.0], 2.875),
    ];
    for (interpolation, keys, wanted) in cases {
        let mut file = File::triangle();
        let output = file.floats(3, &keys.iter().flat_map(|&y| [0.0, y, 0.0]).collect::<Vec<_>>());
        file.animate("translation", interpolation, output);
        assert_near(vertices_at(&file.model(), 0, Some(0.5))[0], [1.0, wanted, 0.0]);
    }
}

#[test]
fn quantized_and_normalised_numbers_are_scaled_by_their_type() {
    let cases: [(u32, &[u8], bool, f32); 5] = [
        (5120, &[0x80], true, -1.0),
        (5121, &[51], true, 0.2),
        (5122, &[0xfe, 0xff], false, -2.0),
        (5122, &[0x01, 0x80], true, -1.0),
        (5123, &[0x33, 0x33], true, 0.2),
    ];
    for (component, bytes, normalized, wanted) in cases {
        let mut file = File::triangle();
        let positions = file.accessor(component, 3, 3, &bytes.repeat(9));
        file.json["accessors"][positions]["normalized"] = normalized.into();
        file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
        file.primitive()["attributes"]["POSITION"] = positions.into();
        assert_near(file.model().meshes()[0].positions[2], [wanted; 3]);
    }
}

#[test]
fn interleaved_and_sparse_accessors_are_read() {
    let mut file = File::triangle();
    let positions = file.floats(3, &std::array::from_fn::<f32, 18, _>(|index| index as f32));
    let (indices, values) = (file.view(&[1]), 0);
    file.json["bufferViews"][positions]["byteStride"] = 24.into();
    let accessor = &mut file.json["accessors"][positions];
    (accessor["count"], accessor["byteOffset"]) = (3.into(), 12.into());
    accessor["sparse"] = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    file.primitive()["attributes"]["POSITION"] = positions.into();
    assert_eq!(file.model().meshes()[0].positions, [Vec3::new(3.0, 4.0, 5.0), Vec3::X, Vec3::new(15.0, 16.0, 17.0)]);
    file.json["accessors"][positions].as_object_mut().unwrap().remove("bufferView");
    assert_eq!(file.model().meshes()[0].positions, [Vec3::ZERO, Vec3::X, Vec3::ZERO]);
}

#[test]
fn strips_and_fans_become_triangles_that_keep_their_winding() {
    for (mode, wanted) in [(4, &[0, 1, 2][..]), (5, &[0, 1, 2, 1, 3, 2]), (6, &[1, 2, 0, 2, 3, 0])] {
        let mut file = File::triangle();
        let positions = file.floats(3, &[0.0; 12]);
        *file.primitive() = json!({"attributes": {"POSITION": positions}, "mode": mode});
        assert_eq!(file.model().meshes()[0].indices, wanted);
    }
}

#[test]
fn a_character_with_unordered_nodes_several_weight_sets_and_morphs_deforms() {
    let model = character().model();
    assert_eq!(model.nodes().iter().map(|node| node.name.as_str()).collect::<Vec<_>>(), ["body", "arm", "hand"]);
    assert_eq!(model.meshes()[0].morphs.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["rise", "Morph 1"]);
    assert!(model.findings().is_empty() && model.meshes()[0].normals.is_empty());
    assert_all_near(&vertices_at(&model, 0, None), &Vec3::AXES.map(|corner| corner + Vec3::new(4.0, 0.5, 0.0)));
    assert_all_near(&vertices_at(&model, 0, Some(1.0)), &Vec3::AXES.map(|it| it * 2.0 + Vec3::new(4.0, 2.0, 0.0)));
}

#[test]
fn buffers_come_from_data_uris_and_from_files_with_encoded_names() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), File::triangle());
    std::fs::write(folder.path().join("a é.bin"), &file.data).unwrap();
    let encoded = base64::engine::general_purpose::STANDARD.encode(&file.data);
    for uri in [format!("data:application/octet-stream;base64,{encoded}"), "a%20%C3%A9.bin".to_owned()] {
        file.json["buffers"][0]["uri"] = uri.into();
        std::fs::write(folder.path().join("model.gltf"), format!("\u{feff}{}", file.json)).unwrap();
        assert_eq!(open(folder.path().join("model.gltf")).unwrap().meshes()[0].positions, Vec3::AXES);
    }
}

#[test]
fn a_missing_texture_is_a_finding_and_a_stand_in() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), File::triangle());
    file.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
    (file.json["textures"], file.json["images"]) = (json!([{"source": 0}]), json!([{"uri": "fur.png"}]));
    let path = folder.path().join("model.glb");
    std::fs::write(&path, file.glb()).unwrap();
    let model = open(&path).unwrap();
    assert_eq!((model.findings()[0].code, &model.images()[0].rgba[..]), ("missing-texture", &[200, 200, 200, 255][..]));
    assert!(model.findings()[0].message.contains("fur.png"));

    image::RgbaImage::from_pixel(1, 1, image::Rgba([1, 2, 3, 4])).save(folder.path().join("fur.png")).unwrap();
    assert_eq!(open(&path).unwrap().images()[0].rgba[..], [1, 2, 3, 4]);
}

#[test]
fn an_error_names_the_file_the_place_and_the_cause() {
    let cases = [
        ("/nodes/1", json!({"children": [2]}), "node 1: it is its own ancestor"),
        ("/nodes/2/children/0", json!(9), "node 2 \"arm\": there is no node 9, only 3 in all"),
        ("/nodes/0/mesh", json!(4), "node 0 \"body\": there is no mesh 4"),
        ("/skins/0/joints/0", json!(7), "skin 0: there is no node 7"),
        ("/accessors/0/count", json!(4_000_000_000u32), "primitive 0: POSITION: accessor 0: its 4000000000 elements"),
        ("/accessors/1/count", json!(2), "mesh 0 \"skin\": primitive 0: JOINTS_0: it has 2 elements for 3 vertices"),
        ("/accessors/0", json!({"componentType": 5126, "type": "VEC3", "count": 1 << 30}), "so many numbers"),
        ("/bufferViews/0/byteLength", json!(9999), "buffer view 0: it ends at byte 9999"),
        ("/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), "\"move\": channel 0: its 2 keys need 12"),
        ("/buffers/0", json!({"byteLength": 1, "uri": "gone.bin"}), "buffer 0: \"gone.bin\": there is no such file"),
        ("/asset/version", json!("1.0"), "this is glTF version 1.0"),
        ("/extensionsRequired", json!(["EXT_unheard_of"]), "requires the glTF extension EXT_unheard_of"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("broken.glb");
    for (pointer, value, wanted) in cases {
        let mut file = character();
        file.json["extensionsRequired"] = json!([]);
        *file.json.pointer_mut(pointer).unwrap() = value;
        std::fs::write(&path, file.glb()).unwrap();
        let message = open(&path).unwrap_err().to_string();
        assert!(message.starts_with(&format!("{}: ", path.display())) && message.contains(wanted), "{message}");
    }
}

#[test]
fn an_index_beyond_the_vertices_is_an_error() {
    let mut file = File::triangle();
    file.primitive()["indices"] = file.accessor(5121, 1, 3, &[0, 1, 3]).into();
    assert!(from_bytes(&file.glb()).unwrap_err().to_string().ends_with("refers to vertex 3, but there are only 3"));
}

#[test]
fn every_truncation_is_an_error() {
    let bytes = character().glb();
    assert!((0..bytes.len()).all(|length| from_bytes(&bytes[..length]).is_err()));
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_patched_file_is_an_error_or_a_model_that_plays(patches in prop::collection::vec(any::<(u16, u8)>(), 1..4)) {
        let file = character();
        let mut bytes = file.glb();
        // Most patches to the JSON would only break its syntax, so half go to its digits and to the buffer.
        let soft = |&at: &usize| bytes[at].is_ascii_digit() || at >= bytes.len() - file.data.len();
        let soft: Vec<usize> = (0..bytes.len()).filter(soft).collect();
        for (at, byte) in patches {
            let at = if at % 2 == 0 { soft[usize::from(at / 2) % soft.len()] } else { usize::from(at / 2) % bytes.len() };
            bytes[at] = if bytes[at].is_ascii_digit() { b'0' + byte % 10 } else { byte };
        }
        let Ok(model) = from_bytes(&bytes) else { return Ok(()) };
        let cues = (0..model.clips().len()).map(|clip| Cue::new(ClipId(clip), 0.0, 0.0));
        let setup = Setup { root_motion: RootMotion::Accumulate, ..Setup::from_cues(cues) };
        let mut pose = Pose::bind(&model);
        Mixer::new(&model, setup).unwrap().pose(&model, 0.7, &mut pose);
        for part in model.part_ids() {
            let deformed = deform(&model, &Palette::new(&model, &pose), part);
            // Only numbers near the end of their range can overflow on the way.
            let is_tame = |point: &Vec3| point.abs().max_element() < 1e12;
            let mesh = model.mesh_of(part);
            let is_moderate = mesh.positions.iter().chain(mesh.morphs.iter().flat_map(|it| &it.deltas).map(|it| &it.position)).all(is_tame)
                && pose.scalars.iter().all(|it| it.abs() < 1e12);
            prop_assert!(mesh.positions.iter().all(|it| it.is_finite()) && pose.locals.iter().all(|it| it.is_finite()));
            prop_assert!(!is_moderate || deformed.positions.iter().all(|it| it.is_finite()));
        }
    }

    #[test]
    fn damage_to_any_value_of_a_vertex_or_a_weight_still_opens(at: prop::sample::Index, byte: u8) {
        let mut file = character();
        *at.get_mut(&mut file.data) = byte;
        let model = from_bytes(&file.glb()).unwrap();
        prop_assert_eq!((model.clips().len(), vertices_at(&model, 0, Some(0.7)).len()), (1, 3));
    }
}
