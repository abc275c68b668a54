//! Avatars of both versions, and animations for them. Expected values are worked by hand from the specifications.

use glam::{Quat, Vec2};

use super::*;
use crate::anim::{bind_clips, sample};
use crate::export::{Options, glb};
use crate::fixtures::{assert_fixture, palette_at, ramp};
use crate::import::Builder;
use crate::model::{AlphaMode, Channel, Clip, Control, MaterialId, PartId};

/// A face with the morphs "open" and "shut", a head with two eyes, and a lock of hair that sticks out along -Z.
fn head() -> File {
    let mut file = File::triangle();
    file.paint();
    file.primitive()["targets"] = json!([{"POSITION": 0}, {"POSITION": 0}]);
    file.push("nodes", json!({"name": "head", "translation": [0, 1, 0], "children": [2, 3, 4]}));
    file.push("nodes", json!({"name": "left eye", "translation": [0.1, 0, 0]}));
    file.push("nodes", json!({"name": "right eye", "translation": [-0.1, 0, 0]}));
    file.push("nodes", json!({"name": "hair", "translation": [0, 0, -0.1], "children": [5]}));
    file.push("nodes", json!({"name": "tip", "translation": [0, 0, -0.2]}));
    file
}

fn version_1() -> File {
    let mut file = head();
    let constraint = |it: Value| json!({"VRMC_node_constraint": {"constraint": it}});
    file.push("nodes", json!({"name": "copy", "extensions": constraint(json!({"rotation": {"source": 7}}))}));
    file.push("nodes", json!({"name": "twist", "extensions": constraint(json!({"roll": {"source": 1, "rollAxis": "X", "weight": 0.5}}))}));
    let aim = constraint(json!({"aim": {"source": 4, "aimAxis": "NegativeY"}}));
    file.push("nodes", json!({"name": "sleeve", "translation": [0, 2, -0.1], "extensions": aim}));
    let bind = |index: usize, weight: f32| json!([{"node": 0, "index": index, "weight": weight}]);
    let range = |output: f32| json!({"inputMaxValue": 40, "outputScale": output});
    file.json["materials"][0]["extensions"] = json!({"VRMC_materials_mtoon": {"shadeColorFactor": [0.5, 0, 0]}});
    file.json["extensions"] = json!({
        "VRMC_vrm": {
            "meta": {"name": "Head", "authors": ["A", "B"], "allowRedistribution": true},
            "humanoid": {"humanBones": {"head": {"node": 1}, "leftEye": {"node": 2}, "rightEye": {"node": 3}}},
            "lookAt": {"type": "bone", "rangeMapHorizontalInner": range(4.0), "rangeMapHorizontalOuter": range(8.0), "rangeMapVerticalDown": range(20.0)},
            "expressions": {"preset": {
                "aa": {"morphTargetBinds": bind(0, 0.5), "isBinary": true},
                "blink": {"morphTargetBinds": bind(1, 1.0)},
                "happy": {
                    "overrideBlink": "blend", "overrideMouth": "blend",
                    "materialColorBinds": [{"material": 0, "type": "shadeColor", "targetValue": [0.5, 1, 0, 1]}],
                    "textureTransformBinds": [{"material": 0, "offset": [0.4, 0]}],
                },
                "lookLeft": {"morphTargetBinds": bind(0, 0.1)},
                "sad": {"overrideBlink": "block"},
            }},
        },
        "VRMC_springBone": {
            "colliders": [{"node": 1, "shape": {"sphere": {"offset": [0, -0.3, -0.1], "radius": 0.1}}}],
            "colliderGroups": [{"colliders": [0]}],
            "springs": [{"joints": [{"node": 4, "gravityPower": 1}, {"node": 5}], "colliderGroups": [0]}],
        },
    });
    file
}

fn version_0() -> File {
    let mut file = head();
    let bones = [("head", 1), ("leftEye", 2), ("rightEye", 3)].map(|(bone, node)| json!({"bone": bone, "node": node}));
    file.json["extensions"] = json!({"VRM": {
        "meta": {"title": "Head", "licenseName": "CC0", "texture": -1},
        "humanoid": {"humanBones": bones},
        "firstPerson": {"lookAtTypeName": "Bone", "lookAtVerticalDown": {"xRange": 40, "yRange": 20}},
        "blendShapeMaster": {"blendShapeGroups": [
            {"name": "Joy", "presetName": "joy", "binds": [{"mesh": 0, "index": 1, "weight": 80}]},
            {"name": "Slide", "presetName": "unknown", "materialValues": [
                {"materialName": "paint", "propertyName": "_MainTex_ST", "targetValue": [1, 0.5, 0.25, 0.125]},
            ]},
        ]},
        "secondaryAnimation": {
            "boneGroups": [{"stiffiness": 1, "gravityPower": 1, "gravityDir": {"x": 0, "y": -1, "z": 0}, "center": -1, "bones": [4], "colliderGroups": [0]}],
            "colliderGroups": [{"node": 1, "colliders": [{"offset": {"x": 0, "y": -0.3, "z": 0.1}, "radius": 0.1}]}],
        },
        "materialProperties": [{
            "shader": "VRM/MToon", "renderQueue": 3002, "keywordMap": {"_ALPHABLEND_ON": true},
            "floatProperties": {"_ShadeShift": -0.2, "_ShadeToony": 0.5, "_OutlineWidthMode": 1, "_OutlineWidth": 0.5, "_CullMode": 0},
            "vectorProperties": {"_Color": [0.5, 1, 1, 0.5]},
            "textureProperties": {"_MainTex": 0, "_ShadeTexture": 0},
        }],
    }});
    file
}

fn slider(model: &Model, name: &str) -> Control {
    model.avatar.sliders().find(|&it| model.control_name(it) == name).unwrap()
}

/// With one clip that holds these sliders.
fn holding(model: &Model, sliders: &[(&str, f32)]) -> Model {
    let channels = sliders.iter().map(|&(name, value)| Channel::Control(slider(model, name), ramp(value, value, 1.0)));
    Builder { clips: vec![Clip::new("held", channels.collect())], ..Builder::from(model.clone()) }.build().unwrap()
}

fn morphs(model: &Model, time_s: f32) -> Vec<f32> {
    palette_at(model, Some(time_s)).morph_weights(model, PartId(0)).to_vec()
}

#[track_caller]
fn assert_turned(model: &Model, name: &str, time_s: f32, wanted: Quat) {
    let mut pose = Pose::default();
    sample(model, ClipId(0), time_s, &mut pose);
    let found = pose.local(model.find_node(name).unwrap()).rotation;
    assert!(found.abs_diff_eq(wanted, 1e-3) || found.abs_diff_eq(-wanted, 1e-3), "{name}: {found} is not {wanted}");
}

fn exported(model: &Model) -> Model {
    from_bytes(&glb(model, &Options::default()).unwrap()).unwrap()
}

#[test]
fn the_stored_avatars_are_these() {
    assert_fixture("vrm/head-0.vrm", &version_0().glb());
    assert_fixture("vrm/head-1.vrm", &version_1().glb());
    assert_eq!([version_0().model().findings(), version_1().model().findings()], [[], []]);
}

#[test]
fn expressions_are_clamped_rounded_and_held_back_as_the_file_says() {
    let model = version_1().model();
    for (sliders, wanted) in [
        (&[("blink", 3.0), ("aa", 0.5)][..], [0.0, 1.0]),
        (&[("blink", 0.5), ("aa", 0.6)], [0.5, 0.5]),
        (&[("blink", 1.0), ("aa", 1.0), ("happy", 0.25)], [0.0, 0.75]),
        (&[("blink", 1.0), ("sad", 0.01)], [0.0, 0.0]),
    ] {
        assert_eq!(morphs(&holding(&model, sliders), 0.0), wanted, "{sliders:?}");
    }
}

#[test]
fn expressions_change_materials_also_in_an_export() {
    let model = holding(&version_1().model(), &[("happy", 0.5), ("blink", 1.0)]);
    for model in [exported(&model), model] {
        let material = palette_at(&model, Some(0.5)).material(&model, MaterialId(0));
        assert_eq!(material.toon.unwrap().shade_color, Vec3::new(0.5, 0.5, 0.0));
        assert_eq!(material.base_texture.unwrap().image_from_uv.translation, Vec2::new(0.2, 0.0));
        assert_eq!(morphs(&model, 0.5), [0.0, 0.5]);
    }
}

#[test]
fn version_0_has_other_names_percentages_and_an_upward_v() {
    let model = holding(&version_0().model(), &[("happy", 0.5), ("Slide", 1.0)]);
    assert_eq!(morphs(&model, 0.0), [0.0, 0.4]);
    let material = palette_at(&model, Some(0.0)).material(&model, MaterialId(0));
    for texture in [material.base_texture, material.toon.unwrap().shade_texture] {
        assert_eq!(texture.unwrap().image_from_uv.transform_point2(Vec2::Y), Vec2::new(0.25, 0.875));
    }
}

#[test]
fn the_gaze_turns_each_eye_by_its_own_range_or_drives_expressions() {
    let turn =
        |yaw: f32, pitch: f32| Quat::from_rotation_y(yaw.to_radians()) * Quat::from_rotation_x(pitch.to_radians());
    let gaze = [("gaze yaw", 20.0), ("gaze pitch", 80.0)];
    let model = holding(&version_1().model(), &gaze);
    for model in [exported(&model), model] {
        assert_turned(&model, "left eye", 0.0, turn(4.0, 20.0));
        assert_turned(&model, "right eye", 0.0, turn(2.0, 20.0));
    }
    // It faces -Z, so looking down is the other way round X.
    assert_turned(&holding(&version_0().model(), &gaze), "left eye", 0.0, turn(20.0 / 9.0, -20.0));

    let mut file = version_1();
    file.json["extensions"]["VRMC_vrm"]["lookAt"] = json!({"type": "expression"});
    let model = holding(&file.model(), &[("gaze yaw", 45.0)]);
    assert_turned(&model, "left eye", 0.0, Quat::IDENTITY);
    assert_eq!(morphs(&model, 0.0), [0.05, 0.0]);
}

#[test]
fn constraints_roll_aim_and_copy_in_the_order_that_they_need_and_are_baked() {
    let mut file = version_1();
    let turned = Quat::from_rotation_y(-0.5) * Quat::from_rotation_x(1.0);
    let keys = file.floats(4, &[Quat::IDENTITY.to_array(), turned.to_array()].concat());
    file.animate("rotation", "LINEAR", keys);
    file.json["animations"][0]["channels"][0]["target"]["node"] = 1.into();
    let (model, hair) = (file.model(), Vec3::Y + turned * Vec3::new(0.0, 0.0, -0.1));
    let mut plain = Builder::from(exported(&model));
    plain.avatar.constraints.clear();
    for model in [plain.build().unwrap(), model] {
        assert_turned(&model, "twist", 2.0, Quat::from_rotation_x(0.5));
        assert_turned(&model, "copy", 2.0, Quat::from_rotation_x(0.5));
        assert_turned(
            &model,
            "sleeve",
            2.0,
            Quat::from_rotation_arc(Vec3::NEG_Y, (hair - Vec3::new(0.0, 2.0, -0.1)).normalize()),
        );
    }
}

#[test]
fn springs_settle_between_stiffness_and_gravity_or_on_a_collider() {
    let tip = |file: &File| {
        let (model, mut setup, mut pose) = (file.model(), Setup::default(), Pose::default());
        setup.use_file_springs(true);
        Mixer::new(&model, setup).unwrap().pose(&model, 0.0, &mut pose);
        Vec3::from(pose.model_from_node(&model, model.find_node("tip").unwrap()).translation)
            - Vec3::new(0.0, 1.0, -0.1)
    };
    let colliders = [
        "/extensions/VRM/secondaryAnimation/colliderGroups/0/colliders/0",
        "/extensions/VRMC_springBone/colliders/0/shape/sphere",
    ];
    for (mut file, collider) in [version_0(), version_1()].into_iter().zip(colliders) {
        assert!(tip(&file).distance(0.2 * Vec3::new(0.0, -1.0, -1.0).normalize()) < 1e-3, "{}", tip(&file));
        file.json.pointer_mut(collider).unwrap()["radius"] = 0.3.into();
        // The sphere of radius 0.3 passes through the joint, so the tip lies 0.2^2 / 0.6 below that.
        assert!((tip(&file).y + 0.0667).abs() < 3e-3, "{}", tip(&file));
    }
}

#[test]
fn an_animation_drives_expressions_by_name_and_the_gaze() {
    let mut clip = File::triangle();
    clip.json["nodes"] = json!([{"name": "a"}, {"name": "b"}, {"name": "c"}]);
    let expressions = json!({"preset": {"blink": {"node": 0}}, "custom": {"wink": {"node": 1}}});
    clip.json["extensions"] = json!({"VRMC_vrm_animation": {"expressions": expressions, "lookAt": {"node": 2}}});
    let weights = clip.floats(3, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    let turns =
        clip.floats(4, &[Quat::IDENTITY.to_array(), Quat::from_rotation_y(40f32.to_radians()).to_array()].concat());
    for (pointer, output) in
        [("/nodes/0/translation", weights), ("/nodes/1/translation", weights), ("/nodes/2/rotation", turns)]
    {
        clip.key_pointer(pointer, "LINEAR", output);
    }
    let avatar = version_1().model();
    let bound = bind_clips(&avatar, &clip.model()).remove(0);
    assert_eq!(bound.unbound, ["wink"]);
    let model = Builder { clips: vec![bound.clip], ..Builder::from(avatar) }.build().unwrap();
    assert_eq!(morphs(&model, 1.0), [0.0, 0.5]);
    assert_turned(&model, "left eye", 1.0, Quat::from_rotation_y(4f32.to_radians()));
}

#[test]
fn unitys_shader_properties_become_a_toon_material() {
    let material = version_0().model().materials()[0].clone();
    assert!((material.base_color.x - 0.214).abs() < 1e-3 && material.base_color.w == 0.5);
    assert_eq!((material.alpha, material.double_sided), (AlphaMode::Blend, true));
    // The shade ends at a cosine of -0.2, and the light is whole from 0.4.
    let toon = material.toon.unwrap();
    assert!((toon.shift + 0.1).abs() < 1e-6 && (toon.sharpness - 0.7).abs() < 1e-6);
    assert_eq!((toon.outline_width, toon.queue), (0.005, 2));
}

#[test]
fn the_licence_is_listed_with_what_is_forbidden_by_silence() {
    let said =
        |file: File, title: &str| file.model().avatar.licence.iter().find(|it| it.0 == title).map(|it| it.1.clone());
    for (title, wanted) in [("Authors", "A, B"), ("Redistribution", "allowed"), ("Modification", "prohibited")] {
        assert_eq!(said(version_1(), title).unwrap(), wanted);
    }
    assert_eq!([said(version_0(), "Licence"), said(version_0(), "Modification")], [Some("CC0".to_owned()), None]);
}

#[test]
fn early_exporters_minus_ones_and_names_are_understood_only_in_a_vrm() {
    let mut file = version_0();
    file.primitive()["targets"] = json!([{"POSITION": 0, "NORMAL": -1, "extra": {"name": "open"}}, {"POSITION": 0}]);
    (file.primitive()["indices"], file.json["nodes"][1]["mesh"]) = (json!(-1), json!(-1));
    file.json["materials"][0]["normalTexture"] = json!({"index": -1});
    let model = file.model();
    assert_eq!(Vec::from_iter(model.meshes()[0].morphs.iter().map(|it| &it.name)), ["open", "Morph 1"]);
    file.json["extensions"] = json!({});
    assert!(from_bytes(&file.glb()).unwrap_err().to_string().contains("invalid glTF JSON"));
}

#[test]
fn references_that_lead_nowhere_or_in_a_circle_are_named_and_the_rest_works() {
    let mut file = version_1();
    file.json["extensions"]["VRMC_vrm"]["expressions"]["preset"]["aa"]["morphTargetBinds"][0]["index"] = 9.into();
    file.json["extensions"]["VRMC_springBone"]["colliders"][0]["node"] = 99.into();
    file.json["nodes"][7]["extensions"]["VRMC_node_constraint"]["constraint"]["roll"]["source"] = 6.into();
    let model = holding(&file.model(), &[("aa", 1.0), ("blink", 1.0)]);
    let [circle, broken] = model.findings() else { panic!("{:?}", model.findings()) };
    assert!(circle.message.contains("in a circle") && broken.message.contains("2 references"));
    assert_eq!(morphs(&model, 0.0), [0.0, 1.0]);
}

#[test]
fn removing_a_node_takes_what_depended_on_it() {
    let model = version_1().model();
    let mut builder = Builder::from(model.clone());
    builder.remove_node(model.find_node("head").unwrap()).unwrap();
    let model = builder.build().unwrap();
    let avatar = &model.avatar;
    assert_eq!((avatar.constraints.len(), avatar.colliders.len(), avatar.springs[0].colliders.len()), (2, 0, 0));
    assert_eq!(Some(avatar.springs[0].node), model.find_node("hair"));
}
