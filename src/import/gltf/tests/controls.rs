//! Visibility, instances and keyed materials: read, mixed, bound and exported.

use glam::{Vec2, Vec4};

use super::*;
use crate::anim::{Layer, LayerMode, bind_clips};
use crate::export::{Only, Options, bake, glb};
use crate::fixtures::palette_at;
use crate::import::Builder;
use crate::model::{Clip, MaterialId, NodeId, PartId};

const VISIBLE: &str = "/nodes/1/extensions/KHR_node_visibility/visible";
const OFFSET: &str = "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset";

/// The triangle on a holder that vanishes at 2 s. Meanwhile it goes from red to blue, slides its texture and starts to glow.
fn keyed() -> File {
    let mut file = File::triangle();
    file.push("nodes", json!({"name": "holder", "children": [0]}));
    file.paint();
    file.json["materials"][0]["emissiveFactor"] = json!([1.0, 0.5, 0.0]);
    let layout = json!({"KHR_texture_transform": {"scale": [-2, 1]}});
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = layout;
    let switch = file.accessor(5121, 1, 2, &[1, 0]);
    file.key_pointer(VISIBLE, "STEP", switch);
    for (pointer, lanes, values) in [
        ("/materials/0/pbrMetallicRoughness/baseColorFactor", 4, &[1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0][..]),
        (OFFSET, 2, &[0.0, 0.0, 1.0, 0.5]),
        ("/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength", 1, &[0.0, 8.0]),
    ] {
        let output = file.floats(lanes, values);
        file.key_pointer(pointer, "LINEAR", output);
    }
    file
}

#[track_caller]
fn assert_plays_as_keyed(model: &Model) {
    let halfway = palette_at(model, Some(1.0));
    let material = halfway.material(model, MaterialId(0));
    assert_eq!((material.base_color, material.emissive), (Vec4::new(0.5, 0.0, 0.5, 1.0), Vec3::new(4.0, 2.0, 0.0)));
    assert_eq!(material.base_texture.unwrap().image_from_uv.transform_point2(Vec2::ONE), Vec2::new(-1.5, 1.25));
    assert!(halfway.is_visible(model, PartId(0)) && !palette_at(model, Some(2.0)).is_visible(model, PartId(0)));
    assert_eq!(palette_at(model, None).material(model, MaterialId(0)).base_color, Vec4::ONE);
}

#[test]
fn keys_of_visibility_and_materials_play_and_survive_export() {
    crate::fixtures::assert_fixture("gltf/keyed.glb", &keyed().glb());
    let model = keyed().model();
    assert_plays_as_keyed(&model);
    assert_eq!(model.findings(), []);
    for compact in [false, true] {
        assert_plays_as_keyed(&from_bytes(&glb(&model, &Options { compact, only: None }).unwrap()).unwrap());
    }
}

#[test]
fn they_bind_from_a_file_of_clips() {
    let model = keyed().model();
    let [mesh, clips] = [Only::Mesh, Only::Clips]
        .map(|only| from_bytes(&glb(&model, &Options { only: Some(only), compact: false }).unwrap()).unwrap());
    let bound = bind_clips(&mesh, &clips).remove(0);
    assert_eq!(bound.unbound, [""; 0]);
    assert_plays_as_keyed(&Builder { clips: vec![bound.clip], ..Builder::from(mesh) }.build().unwrap());
    assert_eq!(bind_clips(&File::triangle().model(), &clips)[0].unbound[0], "holder (visibility)");
}

#[test]
fn they_crossfade_follow_masks_and_bake() {
    let mut builder = Builder::from(keyed().model());
    builder.clips.push(Clip::new("still", Vec::new()));
    let elsewhere = builder.add_node("elsewhere", None, Default::default());
    let model = builder.build().unwrap();
    let cues = [Cue { looping: false, ..Cue::new(ClipId(0), 0.0, 0.0) }, Cue::new(ClipId(1), 3.0, 1.0)];
    let seen = |model: &Model, palette: Palette| {
        (palette.is_visible(model, PartId(0)), palette.material(model, MaterialId(0)).base_color.x)
    };
    let mixed = |mask: Option<NodeId>, time_s: f64| {
        let layer = Layer { mask: mask.map(|it| vec![it]), ..Layer::new(LayerMode::Blend, cues.clone()) };
        let mut pose = Pose::default();
        Mixer::new(&model, Setup { layers: vec![layer], ..Setup::default() }).unwrap().pose(&model, time_s, &mut pose);
        seen(&model, Palette::new(&model, &pose))
    };
    assert_eq!([mixed(None, 3.25), mixed(None, 3.75)], [(false, 0.25), (true, 0.75)]);
    assert_eq!([mixed(model.find_node("holder"), 3.25), mixed(Some(elsewhere), 3.25)], [(false, 0.25), (true, 1.0)]);

    let baked = bake(&model, &mut Mixer::new(&model, Setup::from_cues(cues.clone())).unwrap(), "mix", 4.0).unwrap();
    let baked = Builder { clips: vec![baked], ..Builder::from(model.clone()) }.build().unwrap();
    let read = from_bytes(&glb(&baked, &Options::default()).unwrap()).unwrap();
    for time_s in [1.0, 1.99, 2.01, 3.49, 3.51] {
        let (found, wanted) = (seen(&read, palette_at(&read, Some(time_s))), mixed(None, time_s.into()));
        assert!(found.0 == wanted.0 && (found.1 - wanted.1).abs() < 1e-3, "{found:?} at {time_s} s");
    }
}

#[test]
fn a_hidden_node_hides_what_is_below_it_and_stays_hidden_in_an_export() {
    let mut file = File::triangle();
    file.push("nodes", json!({"children": [0], "extensions": {"KHR_node_visibility": {"visible": false}}}));
    file.push("nodes", json!({"mesh": 0}));
    file.json["extensionsRequired"] = json!(["KHR_node_visibility"]);
    let model = file.model();
    assert_eq!((model.hidden_parts(), model.findings()[0].code), (vec![PartId(0)], "hidden-part"));
    assert_eq!(from_bytes(&glb(&model, &Options::default()).unwrap()).unwrap().hidden_parts(), [PartId(0)]);
}

#[test]
fn each_instance_is_a_part_that_follows_its_node() {
    let mut file = File::triangle();
    let (places, sizes) =
        (file.floats(3, &[2.0, 0.0, 0.0, 4.0, 0.0, 0.0]), file.floats(3, &[1.0, 1.0, 1.0, 3.0, 3.0, 3.0]));
    file.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places, "SCALE": sizes}}});
    file.json["nodes"][0]["scale"] = json!([10, 1, 1]);
    let model = file.model();
    assert_eq!([0, 1].map(|part| vertices_at(&model, part, None)[0].x), [30.0, 70.0]);
    assert_eq!((model.parts().len(), model.meshes().len(), model.findings()), (2, 1, &[][..]));
    file.json["accessors"][sizes]["count"] = 1.into();
    assert!(from_bytes(&file.glb()).unwrap_err().to_string().contains("instances differ in length"));
}

#[test]
fn morphs_take_their_accessors_names_unless_those_say_nothing() {
    let names = |given: [&str; 2]| {
        let mut file = File::triangle();
        let targets = given.map(|name| {
            let accessor = file.floats(3, &[0.5; 9]);
            file.json["accessors"][accessor]["name"] = name.into();
            json!({"POSITION": accessor})
        });
        file.primitive()["targets"] = json!(targets);
        Vec::from_iter(file.model().meshes()[0].morphs.iter().map(|it| it.name.clone()))
    };
    assert_eq!(names(["smile", "frown"]), ["smile", "frown"]);
    assert_eq!([names(["target", "target"]), names(["accessor_1", "accessor_2"])], [["Morph 0", "Morph 1"]; 2]);
}

#[test]
fn an_extension_that_is_not_shown_is_named() {
    let mut file = File::triangle();
    file.json["extensionsUsed"] = json!(["KHR_texture_transform", "EXT_fur"]);
    file.json["materials"] = json!([{"extensions": {"KHR_materials_sheen": {}}}]);
    let finding = file.model().findings()[0].clone();
    assert!(finding.code == "ignored-extension" && finding.message.ends_with(": EXT_fur, KHR_materials_sheen."));
}
