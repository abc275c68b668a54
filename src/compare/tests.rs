use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec2, Vec3};

use super::change::Kind::{self, *};
use super::*;
use crate::check::tests::{CARRIER, FOOT, HIP, KNEE, bend, leg, weigh};
use crate::fixtures::{palette_at, ramp, shifted};
use crate::import::{self, Builder};
use crate::model::{
    self, Channel, Clip, Image, ImageId, Interpolation, MaterialId, Mesh, MorphDelta, MorphId, MorphTarget, PartId,
    Surface, Texture, Track, Transform,
};

/// The leg with a texture, and a morph that its clip drives.
fn dressed() -> Builder {
    let mut builder = leg(1.0);
    let mesh = &mut builder.meshes[0];
    mesh.indices.as_chunks_mut::<3>().0.iter_mut().step_by(2).for_each(|corners| corners.swap(0, 1));
    mesh.uvs = mesh.positions.iter().map(|it| it.truncate() / 3.0).collect();
    mesh.surfaces = vec![Surface::new(0..mesh.indices.len(), Some(MaterialId(0)))];
    mesh.morphs.push(MorphTarget::new("bulge", vec![MorphDelta::new(9, Vec3::Z * 0.3, Vec3::ZERO)]));
    builder.images.push(Image::new(2, 1, [200; 8]));
    builder.materials.push(model::Material {
        name: "cloth".into(),
        base_texture: Some(Texture::new(ImageId(0))),
        ..Default::default()
    });
    builder.clips[0].channels.push(Channel::Morph(MorphId { part: PartId(0), target: 0 }, ramp(0.0, 1.0, 1.0)));
    builder
}

fn changes(edit: impl FnOnce(&mut Builder)) -> Vec<Change> {
    let mut new = dressed();
    edit(&mut new);
    Comparison::new(&dressed().build().unwrap(), &new.build().unwrap()).unwrap().changes
}

fn kinds(edit: impl FnOnce(&mut Builder)) -> Vec<Kind> {
    changes(edit).iter().map(|it| it.kind).collect()
}

#[track_caller]
fn only(kind: Kind, words: &str, edit: impl FnOnce(&mut Builder)) -> Change {
    let mut all = changes(edit);
    assert!(all.len() == 1 && all[0].kind == kind && all[0].message.contains(words), "{all:#?}");
    all.remove(0)
}

fn reverse_vertices(builder: &mut Builder) {
    let mesh: &mut Mesh = &mut builder.meshes[0];
    let (last, weights) = (mesh.positions.len() as u32 - 1, std::mem::take(&mut mesh.influences));
    mesh.positions.reverse();
    mesh.uvs.reverse();
    (0..=last as usize).rev().for_each(|vertex| mesh.influences.push(weights.of(vertex).iter().copied()));
    mesh.indices
        .iter_mut()
        .chain(mesh.morphs[0].deltas.iter_mut().map(|it| &mut it.vertex))
        .for_each(|it| *it = last - *it);
}

fn resampled(channel: &Channel, rate: u16) -> Channel {
    let Channel::Rotation(node, track) = channel else { panic!() };
    let times = (0..=rate).map(|frame| f32::from(frame) / f32::from(rate));
    Channel::Rotation(*node, Track::new(Interpolation::Linear, times.map(|time_s| (time_s, track.sample(time_s)))))
}

#[test]
fn another_order_of_vertices_rate_of_keys_or_holder_is_no_change() {
    assert_eq!(changes(|_| ()), []);
    assert_eq!(changes(reverse_vertices), []);
    for rate in [25, 60] {
        assert_eq!(changes(|it| it.clips[0].channels[0] = resampled(&it.clips[0].channels[0], rate)), []);
    }
    // As exporters write Z-up centimetres.
    assert_eq!(
        changes(|it| {
            let armature = Transform {
                rotation: Quat::from_rotation_x(-FRAC_PI_2),
                scale: Vec3::splat(0.01),
                ..Transform::IDENTITY
            };
            it.nodes[HIP.0].parent = Some(it.add_node("Armature", None, armature));
            it.nodes[HIP.0].rest = Transform { rotation: Quat::from_rotation_x(FRAC_PI_2), ..shifted(0.0, 0.0, 300.0) };
            [KNEE, FOOT].iter().for_each(|joint| it.nodes[joint.0].rest.translation *= 100.0);
            it.skins[0].joint_from_mesh.iter_mut().for_each(|it| *it = Affine3A::from_scale(Vec3::splat(100.0)) * *it);
        }),
        []
    );
}

#[test]
fn the_sample_and_its_export_are_the_same_and_so_are_two_empty_models() {
    let sample = import::from_bytes(include_bytes!("../../assets/sample.glb")).unwrap();
    let written = crate::export::glb(&sample, &Default::default()).unwrap();
    assert_eq!(Comparison::new(&sample, &import::from_bytes(&written).unwrap()).unwrap().changes, []);
    let empty = Builder::default().build().unwrap();
    assert_eq!(Comparison::new(&empty, &empty).unwrap().changes, []);
    assert!(Comparison::new(&sample, &empty).unwrap().changes.iter().all(|it| it.version == Version::Old));
}

#[test]
fn joints_come_go_and_are_renamed_or_moved_once_each() {
    assert_eq!(
        only(JointRenamed, r#""knee" is now called "shin""#, |it| it.nodes[KNEE.0].name = "shin".into()).place.node,
        Some(KNEE)
    );
    assert_eq!(kinds(|it| (0..3).for_each(|at| it.nodes[at].name = format!("bone {at}"))), [JointRenamed; 3]);
    only(JointAdded, r#""toe" is new under "foot", with 1 joint below it"#, |it| {
        let toe = it.add_node("toe", Some(FOOT), shifted(0.0, -0.5, 0.0));
        it.add_node("nail", Some(toe), shifted(0.0, -0.5, 0.0));
    });
    only(JointAdded, "twist", |it| {
        it.nodes[FOOT.0].parent = Some(it.add_node("twist", Some(KNEE), Transform::IDENTITY))
    });
    let removed = only(JointRemoved, "foot", |it| it.remove_node(FOOT).unwrap());
    assert_eq!((removed.version, removed.place.node), (Version::Old, Some(FOOT)));
    only(JointReparented, r#"hangs from "hip", and no longer from "knee""#, |it| {
        (it.nodes[FOOT.0].parent, it.nodes[FOOT.0].rest) = (Some(HIP), shifted(0.0, -2.0, 0.0));
    });
}

#[test]
fn a_changed_rest_pose_is_blamed_on_its_own_joint_and_not_on_clips_or_the_joints_below() {
    let turned = only(RestPose, "turned by 10°", |it| {
        it.nodes[HIP.0].rest.rotation = Quat::from_rotation_z(10f32.to_radians())
    });
    assert_eq!(turned.place.node, Some(HIP));
    assert_eq!(only(RestPose, "moved by 0.25", |it| it.nodes[KNEE.0].rest.translation.x = 0.25).place.node, Some(KNEE));
    only(RestPose, "bound in", |it| it.skins[0].joint_from_mesh[2].translation.x += 0.2);
    only(RestPose, r#"The axes of "foot" are turned by 90°"#, |it| {
        it.nodes[FOOT.0].rest.rotation = Quat::from_rotation_y(FRAC_PI_2);
        it.skins[0].joint_from_mesh[2] = Affine3A::from_rotation_y(-FRAC_PI_2) * it.skins[0].joint_from_mesh[2];
    });
    let larger = Comparison::new(&leg(1.0).build().unwrap(), &leg(100.0).build().unwrap()).unwrap().changes;
    assert_eq!(Vec::from_iter(larger.iter().map(|it| it.message.as_str())), ["The whole model is 100 times as large."]);
}

#[test]
fn changed_keys_lead_to_their_joint_and_frame_at_any_rate() {
    let nudged = || bend(|frame| 45.0 - 3.0 * (frame - 15.0).abs() + if frame == 6.0 { 8.0 } else { 0.0 });
    let it = only(Motion, "8°", |it| it.clips[0].channels[0] = nudged());
    assert_eq!((it.place.node, it.place.time_s), (Some(KNEE), Some(0.2)));
    assert_eq!(only(Motion, "8°", |it| it.clips[0].channels[0] = resampled(&nudged(), 25)).place.time_s, Some(0.2));
    let broken_end = bend(|frame| if frame == 30.0 { 60.0 } else { 45.0 - 3.0 * (frame - 15.0).abs() });
    assert_eq!(only(Motion, "60°", |it| it.clips[0].channels[0] = resampled(&broken_end, 24)).place.time_s, Some(1.0));
    only(Motion, "45°", |it| it.clips[0].channels[0] = resampled(&nudged(), 1));
    only(Motion, "lies up to 0.5", |it| {
        it.clips[0].channels.push(Channel::Translation(HIP, ramp(Vec3::Y * 3.0, Vec3::Y * 3.5, 1.0)))
    });
    only(Motion, r#"the morph "bulge""#, |it| _ = it.clips[0].channels.pop());
}

#[test]
fn clips_are_known_by_what_they_do() {
    only(ClipRenamed, r#""bend" is now called "squat""#, |it| it.clips[0].name = "squat".into());
    let other = || Clip::new("kick", vec![bend(|frame| -3.0 * frame)]);
    assert_eq!(kinds(|it| it.clips[0] = other()), [ClipRemoved, ClipAdded]);
    assert_eq!(changes(|it| it.clips.push(Clip::new("Take 001", Vec::new()))), []);
    only(ClipLength, "Its end is cut off", |it| it.clips[0] = it.clips[0].cut("bend", 0.0, 0.7));
    only(ClipLength, "Its start is cut off", |it| it.clips[0] = it.clips[0].cut("bend", 0.3, 1.0));
    only(ClipLength, "Both its ends", |it| it.clips[0] = it.clips[0].cut("bend", 0.2, 0.7));
    only(ClipLength, "slower", |it| {
        let slow = |channel: &Channel| match channel {
            Channel::Rotation(node, track) => Channel::Rotation(*node, track.retimed(2.0, 0.0)),
            Channel::Morph(morph, track) => Channel::Morph(*morph, track.retimed(2.0, 0.0)),
            _ => panic!(),
        };
        it.clips[0] = Clip::new("bend", it.clips[0].channels.iter().map(slow).collect());
    });
}

#[test]
fn vertices_weights_and_morphs_are_compared_in_any_order() {
    for (reorder, vertex) in [((|_| ()) as fn(&mut Builder), 9), (reverse_vertices, 52)] {
        let at = |kind: Kind, words: &str, edit: fn(&mut Builder)| {
            only(kind, words, |it| {
                edit(it);
                reorder(it);
            })
            .place
        };
        assert_eq!(
            at(Geometry, "at 1 vertex, by up to 0.04", |it| it.meshes[0].positions[9].z = 0.04).vertex,
            Some(vertex)
        );
        assert_eq!(at(Geometry, "texture coordinates", |it| it.meshes[0].uvs[9] = Vec2::ONE).vertex, Some(vertex));
        let weights = at(Weights, "30%", |it| weigh(it, 9, &[(0, 0.7), (1, 0.3)]));
        assert_eq!((weights.vertex, weights.node, weights.time_s), (Some(vertex), Some(KNEE), Some(0.5)));
        assert_eq!(
            at(Morph, "by up to 0.2", |it| it.meshes[0].morphs[0].deltas[0].position.z = 0.5).vertex,
            Some(vertex)
        );
        at(Morph, r#"was called "bulge""#, |it| it.meshes[0].morphs[0].name = "puff".into());
    }
    only(Geometry, "inside out", |it| {
        it.meshes[0].indices.as_chunks_mut::<3>().0.iter_mut().for_each(|it| it.swap(0, 1))
    });
    only(Geometry, "0.04 (1.3% of the model's size), and the texture coordinates of 1 vertex", |it| {
        (it.meshes[0].positions[9].z, it.meshes[0].uvs[30]) = (0.04, Vec2::ONE);
    });
    only(Geometry, "59 triangles in place of 60", |it| {
        it.meshes[0].indices.drain(30..33);
        it.meshes[0].surfaces[0].indices.end -= 3;
    });
}

#[test]
fn parts_and_materials_are_compared_and_losses_come_first() {
    only(Material, "roughness 0.2 in place of 0.7", |it| it.materials[0].roughness = 0.2);
    only(Material, "50% of the pixels", |it| it.images[0] = Image::new(2, 1, [[200; 4], [9; 4]].concat()));
    only(Material, r#""patch" now covers"#, |it| {
        it.materials.push(it.materials[0].clone());
        it.materials.push(model::Material { name: "patch".into(), ..it.materials[0].clone() });
        it.meshes[0].surfaces =
            vec![Surface::new(0..30, Some(MaterialId(2))), Surface::new(30..180, Some(MaterialId(1)))];
    });
    let everything = kinds(|it| {
        it.add_part(Mesh::new("hat", vec![Vec3::X, Vec3::Y, Vec3::Z], vec![0, 1, 2]), CARRIER, None);
        it.materials[0].unlit = true;
        it.meshes[0].positions[3].z = 0.1;
        it.nodes[KNEE.0].rest.translation.x = 1.0;
        it.clips.clear();
    });
    assert_eq!(everything, [ClipRemoved, RestPose, Geometry, Material, PartAdded]);
}

#[test]
fn distances_are_those_of_the_posed_vertices() {
    let (old, mut new) = (dressed().build().unwrap(), dressed());
    new.clips[0].channels.push(Channel::Translation(FOOT, ramp(Vec3::NEG_Y, Vec3::new(0.0, -1.0, 0.6), 1.0)));
    let new = new.build().unwrap();
    let comparison = Comparison::new(&old, &new).unwrap();
    let (distances, size) = (Distances { comparison: &comparison, old: &old, new: &new }, Vec2::new(0.2, 3.0).length());
    let each = distances.of_vertices(&palette_at(&old, Some(0.5)), &palette_at(&new, Some(0.5)));
    assert!(each[0][39] < 1e-6 && (each[0][40] * size - 0.3).abs() < 1e-4, "{each:?}");
    let along = distances.along(ClipId(0));
    assert!(
        along.len() > 30 && along.iter().all(|(time_s, distance)| (distance * size - 0.6 * time_s).abs() < 1e-4),
        "{along:?}"
    );
}

#[test]
fn swapped_names_a_prop_in_the_other_hand_and_a_moved_armature_are_told_as_such() {
    let mut sample = Builder::from(import::from_bytes(include_bytes!("../../assets/sample.glb")).unwrap());
    let at = |builder: &Builder, name: &str| builder.nodes.iter().position(|it| it.name == name).unwrap();
    let sword = sample.add_node("sword", Some(NodeId(at(&sample, "hand.R"))), shifted(0.0, 0.1, 0.0));
    sample.add_part(Mesh::new("sword", vec![Vec3::ZERO, Vec3::Y, Vec3::X * 0.1], vec![0, 1, 2]), sword, None);
    let armature = sample.add_node("Armature", None, Transform::IDENTITY);
    let root = at(&sample, "root");
    sample.nodes[root].parent = Some(armature);
    let old = sample.clone().build().unwrap();
    let kinds = |edit: &dyn Fn(&mut Builder)| {
        let mut new = sample.clone();
        edit(&mut new);
        Vec::from_iter(Comparison::new(&old, &new.build().unwrap()).unwrap().changes.iter().map(|it| it.kind))
    };
    for names in [["thigh.L", "thigh.R"], ["hand.L", "hand.R"]] {
        let [left, right] = names.map(|name| at(&sample, name));
        assert_eq!(
            kinds(&|it| (it.nodes[left].name, it.nodes[right].name) = (names[1].into(), names[0].into())),
            [JointRenamed; 2]
        );
    }
    assert_eq!(kinds(&|it| (it.clips[1].name, it.clips[2].name) = ("run".into(), "walk".into())), [ClipRenamed; 2]);
    assert_eq!(kinds(&|it| it.nodes[sword.0].parent = Some(NodeId(at(&sample, "hand.L")))), [JointReparented]);
    assert_eq!(kinds(&|it| it.nodes[armature.0].rest = shifted(0.5, 0.0, 0.0)), [RestPose]);
}
