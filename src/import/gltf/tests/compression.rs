//! Draco and meshopt, on streams written from the formats' layouts.

use glam::Vec3;
use proptest::prelude::*;
use serde_json::json;

use super::{File, character};
use crate::fixtures::{assert_all_near, assert_near, seeded, vertices_at};
use crate::import::from_bytes;

const DRACO: &str = "KHR_draco_mesh_compression";
const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

fn float_bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// [`character`] with its positions, triangle and first set of weights in a sequential Draco stream.
fn draco_character() -> File {
    let stream = [
        b"DRACO\x02\x02\x01\x00\x00\x00".to_vec(),
        // One face of three points, with plain indices.
        vec![1, 3, 1, 2, 0, 1],
        // One decoder of three attributes (kind, type, lanes, normalised, id), each stored raw.
        vec![1, 3, 0, 9, 3, 0, 7, 4, 2, 4, 0, 5, 4, 2, 4, 0, 6, 0, 0, 0],
        float_bytes(&[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]),
        [0, 1, 0, 0].repeat(3),
        [102, 51, 0, 0].repeat(3),
    ];
    let mut file = character();
    let view = file.view(&stream.concat());
    // The counts are those of the mesh before compression, as early exporters left them.
    let declared = [("POSITION", 5126, "VEC3"), ("JOINTS_0", 5123, "VEC4"), ("WEIGHTS_0", 5121, "VEC4")];
    for (name, component, shape) in declared {
        let accessor = json!({"componentType": component, "type": shape, "count": 2, "normalized": component == 5121});
        file.primitive()["attributes"][name] = file.push("accessors", accessor).into();
    }
    file.primitive()["attributes"]["WEIGHTS_1"] = file.floats(4, &[0.4, 0.0, 0.0, 0.0].repeat(3)).into();
    file.primitive()["extensions"] =
        json!({DRACO: {"bufferView": view, "attributes": {"POSITION": 7, "JOINTS_0": 5, "WEIGHTS_0": 6}}});
    file.json["extensionsRequired"] = json!([DRACO]);
    file
}

#[test]
fn a_draco_mesh_is_skinned_and_morphed_with_data_from_inside_and_outside_the_stream() {
    let model = draco_character().model();
    assert_eq!((&model.meshes()[0].indices[..], model.findings().len()), (&[2, 0, 1][..], 0));
    // 0.4 of the joint at X = 6, and 0.2 + 0.4 of the one at X = 2.
    assert_all_near(&vertices_at(&model, 0, Some(1.0)), &Vec3::AXES.map(|it| it * 2.0 + Vec3::new(3.6, 2.0, 0.0)));
}

fn draco_octahedron() -> File {
    let mut file = File::triangle();
    let view = file.view(include_bytes!("../../../../tests/fixtures/gltf/octahedron.drc"));
    file.primitive()["extensions"] = json!({DRACO: {"bufferView": view, "attributes": {"POSITION": 0}}});
    file.primitive()["mode"] = 5.into();
    file
}

#[test]
fn a_quantized_edgebreaker_stream_gives_a_list_of_outward_triangles() {
    let model = draco_octahedron().model();
    let mesh = &model.meshes()[0];
    let triangles = mesh.indices.as_chunks::<3>().0.iter().map(|it| it.map(|corner| mesh.positions[corner as usize]));
    let volume: f32 = triangles.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
    assert_eq!((mesh.positions.len(), mesh.indices.len()), (6, 24));
    assert!((volume - 4.0 / 3.0).abs() < 1e-3, "{volume}");
}

/// Up to 16 elements as a meshopt attribute stream: each byte lane's zigzag deltas, unpacked, then a zero baseline.
fn attribute_stream(version: u8, bytes: &[u8], stride: usize) -> Vec<u8> {
    let mut stream = vec![0xa0 | version];
    if version == 1 {
        stream.extend(vec![0xff; stride / 4]);
    }
    for lane in 0..stride {
        let zigzag = |last: &mut u8, &byte: &u8| {
            let delta = byte.wrapping_sub(std::mem::replace(last, byte)) as i8;
            Some((delta << 1 ^ delta >> 7) as u8)
        };
        let mut deltas: Vec<u8> = bytes[lane..].iter().step_by(stride).scan(0, zigzag).collect();
        if version == 0 {
            stream.push(3);
            deltas.resize(16, 0);
        }
        stream.extend(deltas);
    }
    stream.extend(vec![0; if version == 0 { 32 } else { 24 }]);
    stream
}

impl File {
    /// Replaces an accessor's view with a compressed one, whose fallback buffer does not exist.
    fn pack(&mut self, accessor: usize, version: u8, stream: &[u8], stride: usize, mode: &str, filter: &str) -> usize {
        let (view, extension) = (self.view(stream), MESHOPT[usize::from(version)]);
        let (mut packed, count) = (self.json["bufferViews"][view].take(), &self.json["accessors"][accessor]["count"]);
        let length = count.as_u64().unwrap() as usize * stride;
        (packed["count"], packed["byteStride"]) = (count.clone(), stride.into());
        (packed["mode"], packed["filter"]) = (mode.into(), filter.into());
        let uri = (version == 1).then_some("absent.bin");
        let fallback = json!({"byteLength": length, "uri": uri, "extensions": {extension: {"fallback": true}}});
        let buffer = self.push("buffers", fallback);
        self.json["bufferViews"][view] =
            json!({"buffer": buffer, "byteLength": length, "byteStride": stride, "extensions": {extension: packed}});
        self.json["accessors"][accessor]["bufferView"] = view.into();
        self.json["extensionsRequired"] = json!([extension]);
        accessor
    }

    fn packed(&mut self, version: u8, component: u32, lanes: usize, count: usize, bytes: &[u8], filter: &str) -> usize {
        let (accessor, stride) = (self.accessor(component, lanes, count, &[]), bytes.len() / count);
        self.json["accessors"][accessor]["normalized"] = (component != 5126).into();
        self.pack(accessor, version, &attribute_stream(version, bytes, stride), stride, "ATTRIBUTES", filter)
    }
}

/// A triangle with its corners 1.5 along the axes and normals down Z, which turns about Z; all of it compressed.
fn meshopt_triangle(version: u8, index_mode: &str) -> File {
    let mut file = File::triangle();
    let (far, zero) = ([3, 0, 0, 0xff], [0; 4]);
    let corners = [far, zero, zero, zero, far, zero, zero, zero, far].concat();
    file.primitive()["attributes"] = json!({
        "POSITION": file.packed(version, 5126, 3, 3, &corners, "EXPONENTIAL"),
        "NORMAL": file.packed(version, 5120, 3, 3, &[127, 127, 127, 0].repeat(3), "OCTAHEDRAL"),
        "TEXCOORD_0": file.packed(version, 5126, 2, 3, &float_bytes(&[0.0, 0.1, 0.2, 0.3, 0.4, 0.5]), "NONE"),
        "COLOR_0": file.packed(version, 5121, 4, 3, &[102, 51, 0, 255].repeat(3), "COLOR"),
    });
    // The fourth number's low bits say which component was dropped: W, and then Z.
    let turn: Vec<u8> = [0, 0, 0, 0x7fff, 0, 0, 0, 0x7ffe].into_iter().flat_map(i16::to_le_bytes).collect();
    let turn = file.packed(version, 5122, 4, 2, &turn, "QUATERNION");
    file.animate("rotation", "LINEAR", turn);
    let stream = match index_mode {
        "TRIANGLES" => [&[0xe1, 0xf0][..], &[0; 16]].concat(),
        _ => vec![0xd1, 0, 4, 4, 0, 0, 0, 0],
    };
    let indices = file.accessor(5123, 1, 3, &[]);
    file.primitive()["indices"] = file.pack(indices, version, &stream, 2, index_mode, "NONE").into();
    file
}

#[test]
fn every_meshopt_mode_and_filter_is_undone_without_a_fallback_buffer() {
    for (version, index_mode) in [(0, "TRIANGLES"), (1, "INDICES")] {
        let model = meshopt_triangle(version, index_mode).model();
        let mesh = &model.meshes()[0];
        assert_eq!((&mesh.indices[..], mesh.uvs[2].to_array()), (&[0, 1, 2][..], [0.4, 0.5]));
        assert_eq!(mesh.positions, Vec3::AXES.map(|axis| axis * 1.5));
        assert_near(mesh.normals[1], [0.0, 0.0, -1.0]);
        assert_near(mesh.colors[1].truncate(), [0.6, 0.4, 0.2]);
        let along = 1.5 * std::f32::consts::FRAC_1_SQRT_2;
        assert_near(vertices_at(&model, 0, Some(0.5))[0].abs(), [along, along, 0.0]);
    }
}

#[test]
fn damaged_compression_is_an_error_with_its_place() {
    let meshopt =
        |key: &str| (meshopt_triangle(0, "TRIANGLES"), format!("/bufferViews/2/extensions/{}/{key}", MESHOPT[0]));
    let draco = |key: &str| (draco_character(), format!("/meshes/0/primitives/0/extensions/{DRACO}/{key}"));
    let cases = [
        (meshopt("count"), json!(4_000_000_000u32), "buffer view 2: 237 bytes of meshopt data cannot hold 4000000000"),
        (meshopt("byteLength"), json!(40), "buffer view 2: meshopt data at byte 36: "),
        (meshopt("byteOffset"), json!(9000), "buffer view 2: it ends at byte 9237"),
        (meshopt("filter"), json!("SIEVE"), "SIEVE"),
        (draco("bufferView"), json!(0), "mesh 0 \"skin\": primitive 0: Draco data in buffer view 0, near byte "),
        (draco("attributes/JOINTS_0"), json!(9), "primitive 0: JOINTS_0: its Draco data has no attribute 9"),
    ];
    for ((mut file, pointer), value, wanted) in cases {
        *file.json.pointer_mut(&pointer).unwrap() = value;
        let message = from_bytes(&file.glb()).unwrap_err().to_string();
        assert!(message.contains(wanted), "{message}");
    }
}

#[test]
fn every_truncation_of_a_stream_is_an_error() {
    let meshopt = format!("/bufferViews/2/extensions/{}/byteLength", MESHOPT[1]);
    let cases = [(draco_octahedron(), "/bufferViews/1/byteLength"), (meshopt_triangle(1, "INDICES"), &meshopt)];
    for (mut file, pointer) in cases {
        for length in 0..file.json.pointer(pointer).unwrap().as_u64().unwrap() {
            *file.json.pointer_mut(pointer).unwrap() = length.into();
            assert!(from_bytes(&file.glb()).is_err(), "{pointer}: {length}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_patched_stream_is_an_error_or_a_model_that_poses(patches in prop::collection::vec(any::<(usize, u8)>(), 1..4)) {
        let files = [draco_character(), draco_octahedron(), meshopt_triangle(0, "TRIANGLES"), meshopt_triangle(1, "INDICES")];
        for mut file in files {
            let length = file.data.len();
            patches.iter().for_each(|&(at, byte)| file.data[at % length] = byte);
            if let Some(model) = from_bytes(&file.glb()).ok().filter(|model| !model.parts().is_empty()) {
                prop_assert_eq!(vertices_at(&model, 0, None).len(), model.meshes()[0].positions.len());
            }
        }
    }
}
