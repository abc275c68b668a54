//! Models with what glTF has no direct form for, written and read back.

use glam::{Affine2, Affine3A, Quat, Vec2, Vec3, Vec4};
use serde_json::Value;

use super::*;
use crate::anim::{deform, sample};
use crate::fixtures::{assert_all_near, ramp, shifted, weighted_mesh};
use crate::import::{Builder, from_bytes};
use crate::model::Interpolation::{Linear, Step};
use crate::model::*;

fn written(model: &Model, compact: bool) -> (Value, Model) {
    let bytes = glb(model, &Options { compact, only: None }).unwrap();
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&bytes[20..20 + length]).unwrap(), from_bytes(&bytes).unwrap())
}

fn vertices(model: &Model, clip: usize, time_s: f32) -> Vec<Vec3> {
    let mut pose = Pose::default();
    sample(model, ClipId(clip), time_s, &mut pose);
    model.part_ids().flat_map(|part| deform(model, &Palette::new(model, &pose), part).positions).collect()
}

/// Two roots, a joint listed twice, a singular inverse bind, six influences, an unweighted vertex, and two parts on one
/// moved node, in an order that is not their nodes'.
fn awkward() -> Builder {
    let mut builder = Builder { skinning: Skinning::DualQuaternion, front: Some(Vec3::X), ..Builder::default() };
    let (a, b) =
        (builder.add_node("a", None, shifted(1.0, 0.0, 0.0)), builder.add_node("b", None, shifted(0.0, 1.0, 0.0)));
    let holder = builder.add_node("holder", Some(a), shifted(0.0, 0.0, 2.0));
    builder.nodes[holder.0].helper = true;
    let six: Vec<(u16, f32)> = (0..6).map(|joint| (joint, f32::from(joint + 1) / 21.0)).collect();
    let mut mesh = weighted_mesh(&[(Vec3::X, &six), (Vec3::Y, &[]), (Vec3::Z, &[(1, 1.0)])]);
    mesh.normals = vec![Vec3::X, Vec3::ZERO, Vec3::Y];
    let shape = |vertex| MorphTarget::new(format!("shape {vertex}"), vec![MorphDelta::new(vertex, Vec3::ONE, Vec3::Z)]);
    mesh.morphs = (0..3).map(shape).collect();
    let bind = |at: usize| if at == 2 { Affine3A::ZERO } else { Affine3A::from_translation(Vec3::X * at as f32) };
    builder.add_part(mesh, holder, Some(Skin::new((0..6).map(|at| ([a, b][at % 2], bind(at))))));
    builder.parts[0].morph_weights = vec![0.0, 0.0, 0.25];
    builder.parts.extend([Part::new("twin", holder, MeshId(0), None), Part::new("first", a, MeshId(0), None)]);
    builder
}

fn awkward_clips() -> Vec<Clip> {
    let morph = |target, track| Channel::Morph(MorphId { part: PartId(0), target }, track);
    let (a, b, flat) = (NodeId(0), NodeId(1), [Quat::from_array([0.0; 4]); 2]);
    let wave = Track::cubic([(0.0, 0.0, [0.0, 3.0]), (1.5, 1.0, [-1.0, 9.0])]);
    let whole = Clip::new(
        "whole",
        vec![
            Channel::Translation(a, ramp(Vec3::ZERO, Vec3::NEG_ONE, 1.0)),
            Channel::Translation(
                a,
                Track::new(Linear, [(0.0, Vec3::ZERO), (1.0, Vec3::X), (1.0, Vec3::Y), (2.0, Vec3::Z)]),
            ),
            Channel::Translation(b, Track::cubic([(0.0, Vec3::Y, [Vec3::X; 2]), (2.0, Vec3::Z, [Vec3::Y; 2])])),
            Channel::Rotation(
                a,
                Track::cubic([(0.0, Quat::IDENTITY * 2.0, flat), (2.0, Quat::from_rotation_y(1.0), flat)]),
            ),
            Channel::Scale(b, Track::new(Step, [(-1.0, Vec3::ONE), (0.5, Vec3::splat(2.0)), (1.75, Vec3::ONE)])),
            morph(0, wave.clone()),
            morph(1, Track::new(Step, [(0.25, 1.0), (0.75, 0.5)])),
        ],
    );
    let markers = vec![("step".to_owned(), 0.25)];
    let long = Clip { duration_s: 2.0, stop_s: Some(1.75), markers, ..Clip::new("long", vec![morph(0, wave)]) };
    vec![whole.cut("cut", 0.3, 1.6), whole, long, Clip { duration_s: 1.0, ..Clip::new("empty", Vec::new()) }]
}

#[test]
fn an_awkward_rig_reads_back_with_the_same_lists_and_poses() {
    let model = Builder { clips: awkward_clips(), ..awkward() }.build().unwrap();
    let back = written(&model, false).1;
    let lists = |model: &Model| {
        let parts: Vec<_> = model.parts.iter().map(|it| (&it.name, it.node, &it.morph_weights)).collect();
        let clips = model.clips.iter().map(|it| (&it.name, it.duration_s, it.stop_s, it.frame_rate, &it.markers));
        let morphs: Vec<_> = model.meshes[0].morphs.iter().map(|it| (&it.name, it.deltas.len())).collect();
        format!("{:?}", (&model.nodes, parts, Vec::from_iter(clips), morphs, model.skinning, model.front))
    };
    assert_eq!(lists(&back), lists(&model));
    assert!(back.clips[3].channels.is_empty());
    for (clip, frame) in (0..4).flat_map(|clip| (0..=80).map(move |frame| (clip, frame))) {
        let time_s = frame as f32 / 40.0;
        assert_all_near(&vertices(&back, clip, time_s), &vertices(&model, clip, time_s));
    }
}

#[test]
fn an_awkward_rig_is_written_within_the_rules_of_gltf() {
    for compact in [false, true] {
        let (json, back) = written(&Builder { clips: awkward_clips(), ..awkward() }.build().unwrap(), compact);
        assert_eq!(json["scenes"][0]["nodes"].as_array().unwrap().len(), 1, "the joints need a common root");
        let joints: std::collections::HashSet<_> = json["skins"][0]["joints"].as_array().unwrap().iter().collect();
        assert_eq!(joints.len(), 7);
        assert!(json["animations"][3]["channels"][0].is_object());
        let target = json["meshes"][0]["primitives"][0]["targets"][0]["POSITION"].as_u64().unwrap();
        assert_eq!(json["accessors"][target as usize]["sparse"]["count"], 1);
        assert_eq!(back.findings, []);
        assert!(back.meshes[0].normals.iter().all(|normal| normal.is_normalized()));
        for times in back.clips.iter().flat_map(|clip| &clip.channels).map(Channel::times) {
            assert!(times[0] >= 0.0 && times.is_sorted_by(|a, b| a < b), "{times:?}");
        }
    }
}

#[test]
fn a_model_of_nothing_but_an_empty_clip_reads_back() {
    let builder = Builder { clips: vec![Clip::new("nothing", Vec::new())], ..Builder::default() };
    let back = written(&builder.build().unwrap(), false).1;
    assert_eq!((back.nodes.len(), back.clips.len()), (0, 1));
}

#[test]
fn compact_keeps_only_the_corners_and_drops_what_never_leaves_rest() {
    let keys = |value: fn(f32) -> Vec3| Track::new(Linear, (0..=100).map(|at| (at as f32, value(at as f32))));
    let there_and_back = Channel::Translation(NodeId(0), keys(|at| Vec3::X * (at - 30.0).abs()));
    let clips = vec![Clip::new("clip", vec![there_and_back, Channel::Scale(NodeId(0), keys(|_| Vec3::ONE))])];
    let back = written(&Builder { clips, ..awkward() }.build().unwrap(), true).1;
    assert_eq!(Vec::from_iter(back.clips[0].channels.iter().map(Channel::times)), [[0.0, 30.0, 100.0]]);
}

#[test]
fn materials_keep_their_values_and_pixels() {
    let mut builder = awkward();
    let pixels = [10, 20, 30, 40, 50, 60, 70, 255];
    builder.images.push(Image::new(2, 1, pixels));
    let image_from_uv = Affine2::from_scale_angle_translation(Vec2::new(2.0, -3.0), 0.5, Vec2::ONE);
    let texture =
        Texture { wrap: [Wrap::Clamp, Wrap::Mirror], pixelated: true, image_from_uv, ..Texture::new(ImageId(0)) };
    builder.materials.push(Material {
        base_color: Vec4::splat(0.5),
        normal_texture: Some(Texture { uses_second_uvs: true, ..Texture::new(ImageId(0)) }),
        normal_scale: 0.25,
        base_texture: Some(texture),
        emissive: Vec3::new(4.0, 2.0, 0.0),
        alpha: AlphaMode::Mask(0.75),
        unlit: true,
        ..Material::default()
    });
    builder.meshes[0].surfaces = vec![Surface::new(0..9, Some(MaterialId(0)))];
    let (json, back) = written(&builder.build().unwrap(), false);
    let (material, texture) = (&back.materials[0], back.materials[0].base_texture.as_ref().unwrap());
    assert_eq!((material.base_color, material.alpha, material.unlit), (Vec4::splat(0.5), AlphaMode::Mask(0.75), true));
    assert_eq!((texture.wrap, texture.pixelated), ([Wrap::Clamp, Wrap::Mirror], true));
    assert!(texture.image_from_uv.abs_diff_eq(image_from_uv, 1e-5));
    assert_eq!(back.nodes.len(), 3);
    assert_eq!(*back.images()[texture.image.0].rgba, pixels);
    let material = &json["materials"][0];
    assert_eq!(material["normalTexture"], json!({"index": 1, "texCoord": 1, "scale": 0.25}));
    assert_eq!(material["emissiveFactor"], json!([1.0, 0.5, 0.0]));
    assert_eq!(material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 4.0);
    assert!(json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"].is_number());
}

#[test]
fn clips_in_files_of_their_own_key_the_same_channels_and_read_back_without_the_padding() {
    let model = Builder { clips: awkward_clips(), ..awkward() }.build().unwrap();
    let targets = |clip: usize| {
        let options = Options { only: Some(Only::Clips), compact: true };
        let bytes = write(
            &model,
            &Contents { clips: vec![ClipId(clip)], pads_clips: true, ..Contents::whole(&model, options) },
            &super::budget_for(&model),
        )
        .unwrap()
        .to_bytes();
        let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let json: Value = serde_json::from_slice(&bytes[20..20 + length]).unwrap();
        let channels = json["animations"][0]["channels"].as_array().unwrap().iter();
        let back = from_bytes(&bytes).unwrap().clips.remove(0);
        assert_eq!(back.duration_s, model.clips[clip].duration_s);
        (
            BTreeSet::from_iter(channels.map(|it| it["target"].to_string())),
            back.channels.iter().filter(|it| it.node().is_some()).count(),
        )
    };
    let (all, own): (Vec<_>, Vec<_>) = (1..4).map(targets).unzip();
    assert!(all.iter().all(|it| *it == all[0] && it.len() == 5), "{all:?}");
    assert_eq!(own, [4, 0, 0]);
}

#[test]
fn a_tolerance_bounds_the_error_of_every_vertex_and_a_looser_one_keeps_fewer_keys() {
    use crate::anim::humanoid::figure::{Figure, PLAIN, walk};
    let model = Figure { girth: 0.08, axes: 5, ..PLAIN }.model(&[&|bones, time_s| walk(bones, time_s / 4.0)], 4.0);
    let size = Bounds::from_iter(crate::fixtures::vertices_at(&model, 0, None)).diagonal();
    let keys = [0.0, 0.0005, 0.005].map(|share| {
        let contents =
            Contents { tolerance: Some(share), ..Contents::whole(&model, Options { only: None, compact: true }) };
        let back = from_bytes(&write(&model, &contents, &super::budget_for(&model)).unwrap().to_bytes()).unwrap();
        for time_s in (0..200).map(|step| step as f32 * 0.0199) {
            let errors =
                vertices(&back, 0, time_s).into_iter().zip(vertices(&model, 0, time_s)).map(|(a, b)| a.distance(b));
            assert!(errors.fold(0.0, f32::max) <= (share + 1e-4) * size, "{share} at {time_s}");
        }
        back.clips[0].channels.iter().map(|it| it.times().len()).sum::<usize>()
    });
    assert!(keys[0] > keys[1] && keys[1] > 2 * keys[2], "{keys:?}");
}

#[test]
fn a_clip_that_is_too_long_to_bake_does_not_stop_an_export_without_clips() {
    let mut builder = awkward();
    let (node, source) = (NodeId(0), NodeId(1));
    builder.avatar.constraints.push(Constraint { node, source, kind: ConstraintKind::Rotation, weight: 1.0 });
    builder.clips.push(Clip::new("day", vec![Channel::Translation(source, ramp(Vec3::ZERO, Vec3::X, 86_400.0))]));
    let model = builder.build().unwrap();
    let is_written = |only| glb(&model, &Options { only, compact: false }).is_ok();
    assert_eq!([Some(Only::Skeleton), Some(Only::Mesh), None].map(is_written), [true, true, false]);
}
