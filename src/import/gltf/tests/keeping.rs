//! What import has no use for, followed through an export.

use std::io::Cursor;

use super::*;
use crate::export::{Contents, Only, Options, glb, write};
use crate::import::Builder;

fn parts_of(bytes: &[u8]) -> (Value, &[u8]) {
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&bytes[20..20 + length]).unwrap(), &bytes[(28 + length).min(bytes.len())..])
}

fn exported(model: &Model) -> Value {
    parts_of(&glb(model, &Options::default()).unwrap()).0
}

fn jpeg(grey: u8) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::GrayImage::from_pixel(4, 4, [grey].into()).write_to(&mut bytes, image::ImageFormat::Jpeg).unwrap();
    bytes.into_inner()
}

/// Texture 0 is unused, 1 is for a clear coat, and 2 is the base colour.
fn coated() -> File {
    let mut file = File::triangle();
    let views = [10, 20, 30].map(|grey| json!({"bufferView": file.view(&jpeg(grey)), "name": format!("grey {grey}")}));
    file.json["images"] = json!(views);
    file.json["samplers"] = json!([{"minFilter": 9728, "wrapT": 33071, "name": "crisp"}]);
    file.json["textures"] = json!([{"source": 0}, {"source": 1}, {"source": 2, "sampler": 0}]);
    file.json["materials"] = json!([{
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 2}},
        "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 0.5, "clearcoatTexture": {"index": 1}}},
        "extras": {"shader": "wet"},
    }]);
    file.json["meshes"][0]["primitives"][0]["material"] = json!(0);
    file
}

/// The bytes of a texture's image.
fn image_of<'a>(json: &Value, binary: &'a [u8], texture: &Value) -> &'a [u8] {
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let image = &json["images"][number(&json["textures"][number(texture)]["source"])];
    let view = &json["bufferViews"][number(&image["bufferView"])];
    &binary[number(&view["byteOffset"])..][..number(&view["byteLength"])]
}

#[test]
fn images_keep_their_bytes_and_samplers_and_extensions_find_their_textures_again() {
    let bytes = glb(&coated().model(), &Options::default()).unwrap();
    let (json, binary) = parts_of(&bytes);
    let (material, coat) = (&json["materials"][0], &json["materials"][0]["extensions"]["KHR_materials_clearcoat"]);
    assert_eq!(image_of(&json, binary, &material["pbrMetallicRoughness"]["baseColorTexture"]["index"]), jpeg(30));
    assert_eq!(image_of(&json, binary, &coat["clearcoatTexture"]["index"]), jpeg(20));
    assert_eq!((&coat["clearcoatFactor"], &material["extras"]), (&json!(0.5), &json!({"shader": "wet"})));
    assert_eq!(json["samplers"], coated().json["samplers"]);
    assert_eq!(
        (&json["extensionsUsed"], &json["images"][0]["name"]),
        (&json!(["KHR_materials_clearcoat"]), &json!("grey 30"))
    );
}

#[test]
fn an_image_whose_pixels_were_changed_is_encoded_anew() {
    let mut builder = Builder::from(coated().model());
    std::sync::Arc::make_mut(&mut builder.images[0].rgba)[0] = 99;
    let model = builder.build().unwrap();
    assert_eq!(
        from_bytes(&glb(&model, &Options::default()).unwrap()).unwrap().images()[0].rgba,
        model.images()[0].rgba
    );
}

#[test]
fn a_vrm_points_at_the_same_things_after_they_are_numbered_anew() {
    let mut file = coated();
    // The child comes first, so import has to swap the two.
    file.json["nodes"] = json!([{"name": "hair", "mesh": 1}, {"name": "hips", "mesh": 0, "children": [0]}]);
    file.json["meshes"] = json!([file.json["meshes"][0], file.json["meshes"][0]]);
    file.json["extensions"] = json!({"VRM": {
        "meta": {"licenseName": "CC0", "texture": 0},
        "humanoid": {"humanBones": [{"bone": "hips", "node": 1}]},
        "blendShapeMaster": {"blendShapeGroups": [{"binds": [{"mesh": 1, "index": 0}, {"mesh": 0, "index": 0}]}]},
        "secondaryAnimation": {"boneGroups": [{"center": -1, "bones": [0]}]},
    }});
    let model = file.model();
    let without_hair = Contents { parts: vec![false, true], ..Contents::whole(&model, Options::default()) };
    let bytes = write(&model, &without_hair, &crate::export::budget_for(&model)).unwrap().to_bytes();
    let (json, binary) = parts_of(&bytes);
    let vrm = &json["extensions"]["VRM"];
    assert_eq!((&json["nodes"][0]["name"], &vrm["humanoid"]["humanBones"][0]["node"]), (&json!("hips"), &json!(0)));
    assert_eq!(vrm["secondaryAnimation"]["boneGroups"][0], json!({"center": -1, "bones": [1]}));
    assert_eq!(vrm["blendShapeMaster"]["blendShapeGroups"][0]["binds"], json!([{"mesh": 0, "index": 0}]));
    assert_eq!(
        (image_of(&json, binary, &vrm["meta"]["texture"]), &vrm["meta"]["licenseName"]),
        (&jpeg(10)[..], &json!("CC0"))
    );
    let bare = glb(&model, &Options { only: Some(Only::Skeleton), compact: false }).unwrap();
    assert!(parts_of(&bare).0["extensions"].is_null());
}

#[test]
fn copyright_extras_cameras_and_lights_are_kept_and_the_rest_is_listed() {
    let mut file = File::triangle();
    file.json["asset"]["copyright"] = json!("a notice");
    file.json["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.1}}]);
    file.json["extensions"] =
        json!({"KHR_lights_punctual": {"lights": [{"type": "point"}]}, "ACME_physics": {"body": 0}});
    file.json["extensionsUsed"] = json!(["KHR_lights_punctual", "ACME_physics"]);
    file.json["nodes"][0] = json!({"name": "body", "mesh": 0, "camera": 0, "extras": [1, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}});
    file.json["meshes"][0]["primitives"][0]["attributes"]["_HEAT"] = json!(0);
    let model = file.model();
    let json = exported(&model);
    assert_eq!((&json["nodes"][0], &json["cameras"]), (&file.json["nodes"][0], &file.json["cameras"]));
    assert_eq!(
        (&json["asset"]["copyright"], &json["extensionsUsed"]),
        (&json!("a notice"), &json!(["KHR_lights_punctual"]))
    );
    assert_eq!(Vec::from_iter(&model.kept.dropped), ["the extension ACME_physics", "the vertex attribute _HEAT"]);
}

#[test]
fn unused_meshes_and_extras_that_have_no_place_are_listed() {
    let mut file = coated();
    file.json["meshes"] = json!([file.json["meshes"][0], file.json["meshes"][0]]);
    file.json["meshes"][1]["name"] = json!("spare");
    file.json["accessors"][0]["extras"] = json!({});
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extras"] = json!({"bias": 1});
    assert_eq!(
        Vec::from_iter(&file.model().kept.dropped),
        ["mesh 1 \"spare\", which is on no node", "the extras of materials' texture references and PBR values"]
    );
}

#[test]
fn a_material_that_a_written_part_has_as_a_variant_stays_when_its_own_part_is_left_out() {
    let mut file = File::triangle();
    let [mut body, mut hat] = [(); 2].map(|()| file.json["meshes"][0].clone());
    body["primitives"][0]["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}});
    hat["primitives"][0]["material"] = json!(1);
    (file.json["meshes"], file.json["nodes"]) =
        (json!([body, hat]), json!([{"mesh": 0, "children": [1]}, {"mesh": 1}]));
    file.json["materials"] = json!([{"name": "plain"}, {"name": "gold"}]);
    let model = file.model();
    let without_hat = Contents { parts: vec![true, false], ..Contents::whole(&model, Options::default()) };
    let json = parts_of(&write(&model, &without_hat, &crate::export::budget_for(&model)).unwrap().to_bytes()).0;
    assert_eq!(json["meshes"][0]["primitives"][0]["extensions"], body["primitives"][0]["extensions"]);
    assert_eq!(json["materials"][1]["name"], "gold");
}

#[test]
fn a_sparse_morph_costs_only_its_own_vertices() {
    let mut builder = Builder::default();
    let node = builder.add_node("face", None, Default::default());
    let mut mesh = crate::model::Mesh::new("face", vec![Vec3::X; 90_000], (0..90_000).collect());
    let morph = |vertex: u32| {
        crate::model::MorphTarget::new("", vec![crate::model::MorphDelta::new(vertex, Vec3::Y, Vec3::ZERO)])
    };
    // As dense lists, these would be far past what a file of this size may unpack to.
    mesh.morphs = (0..3000).map(morph).collect();
    builder.add_part(mesh, node, None);
    let back = from_bytes(&glb(&builder.build().unwrap(), &Options::default()).unwrap()).unwrap();
    assert!(back.meshes[0].morphs.iter().zip(0..).all(|(it, at)| it.deltas.len() == 1 && it.deltas[0].vertex == at));
}
