use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};

use super::*;
use crate::anim::match_nodes;
use crate::fixtures::{assert_all_near, palette_at, ramp, shifted, skin_at_rest, vertices_at, weighted_mesh};
use crate::import::Builder;
use crate::model::{
    Image, ImageId, Material, MaterialId, Mesh, MorphTarget, PartId, Surface, Texture, Track, Transform,
};

/// Nodes as `(name, parent)`.
fn tree(nodes: &[(&str, Option<usize>)]) -> Model {
    let mut rig = Builder::default();
    for &(name, parent) in nodes {
        rig.add_node(name, parent.map(NodeId), Transform::IDENTITY);
    }
    rig.build().unwrap()
}

fn flat(names: &[&str]) -> Model {
    tree(&names.iter().map(|&name| (name, None)).collect::<Vec<_>>())
}

fn matched(model: &Model, source: &Model) -> Vec<Option<usize>> {
    match_nodes(model, source).into_iter().map(|node| node.map(|node| node.0)).collect()
}

#[test]
fn names_match_without_namespaces_prefixes_case_or_separators() {
    let model = flat(&["Hips", "LeftArm", "RightArm"]);
    for prefix in ["mixamorig7:", "Armature|", "mixamorig_", "mixamorig", "Bip01 ", "CC_Base_", "a|b:Hero"] {
        let names = ["Right_arm", "HIPS", "Left Arm", "Tail"].map(|name| format!("{prefix}{name}"));
        let source = flat(&names.each_ref().map(String::as_str));
        assert_eq!(matched(&model, &source), [Some(2), Some(0), Some(1), None], "{prefix}");
        assert_eq!(matched(&source, &model), [Some(1), Some(2), Some(0)], "{prefix}");
    }
}

#[test]
fn an_exact_name_wins_and_no_joint_gets_two_sources() {
    assert_eq!(matched(&flat(&["hips"]), &flat(&["rig:hips", "Hips", "hips"])), [None, None, Some(0)]);
    assert_eq!(matched(&flat(&["hips"]), &flat(&["a:hips", "b:hips"])), [Some(0), None]);
}

#[test]
fn sides_and_numbered_bones_are_never_confused() {
    for (own, other) in [(["L_arm", "L_hand"], ["R_arm", "R_hand"]), (["left:arm", "x"], ["right:arm", "y"])] {
        assert_eq!(matched(&flat(&own), &flat(&other)), [None; 2]);
    }
    assert_eq!(matched(&flat(&["Bone.001", "Bone.002"]), &flat(&["Joint.001", "Joint.002"])), [None; 2]);
}

#[test]
fn the_hierarchy_decides_between_nodes_of_one_name() {
    let model = tree(&[("hips", None), ("arm", Some(0)), ("end", Some(1)), ("leg", Some(0)), ("end", Some(3))]);
    let source = tree(&[("hips", None), ("leg", Some(0)), ("end", Some(1)), ("arm", Some(0)), ("end", Some(3))]);
    assert_eq!(matched(&model, &source), [0, 3, 4, 1, 2].map(Some));
    let armless = tree(&[("hips", None), ("leg", Some(0)), ("end", Some(1))]);
    assert_eq!(matched(&armless, &model), [Some(0), None, None, Some(1), Some(2)]);
    let unnamed = tree(&[("", None), ("", Some(0))]);
    assert_eq!(matched(&unnamed, &unnamed), [Some(0), Some(1)]);
}

/// How a file states one and the same character.
#[derive(Clone, Copy, Debug)]
struct Style {
    units_per_metre: f32,
    z_up: bool,
    /// Whether the joints' own axes are Z-up too.
    z_up_joints: bool,
    /// A node that brings it back to metres and Y-up.
    armature: Option<&'static str>,
}

const PLAIN: Style = Style { units_per_metre: 1.0, z_up: false, z_up_joints: false, armature: None };

fn styles() -> impl Iterator<Item = Style> {
    let axes = [(false, false), (true, false), (true, true)];
    let holders = [None, Some("Armature"), Some("Root")];
    [1.0, 100.0].into_iter().flat_map(move |units_per_metre| {
        axes.into_iter().flat_map(move |(z_up, z_up_joints)| {
            holders.map(|armature| Style { units_per_metre, z_up, z_up_joints, armature })
        })
    })
}

/// A character with a clip, a skinned part and a rigid one. The cape is one more skinned joint.
fn character(style: Style, cape: bool) -> Builder {
    let tilt = |z_up: bool| Quat::from_rotation_x(if z_up { FRAC_PI_2 } else { 0.0 });
    let (world, joint, unit) = (tilt(style.z_up), tilt(style.z_up_joints), style.units_per_metre);
    let mut rig = Builder::default();
    let undo = Transform { rotation: world.inverse(), scale: Vec3::splat(1.0 / unit), ..Transform::IDENTITY };
    let armature = style.armature.map(|name| rig.add_node(name, None, undo));
    let local = |above: Quat, offset: Vec3| Transform {
        translation: above * offset * unit,
        rotation: above * Quat::from_rotation_z(0.2) * joint.inverse(),
        scale: Vec3::ONE,
    };
    let hips = rig.add_node("hips", armature, local(world, Vec3::Y));
    let spine = rig.add_node("spine", Some(hips), local(joint, Vec3::new(0.0, 0.3, 0.05)));
    let arm = rig.add_node("arm", Some(spine), local(joint, Vec3::new(0.3, 0.2, 0.0)));
    let leg = rig.add_node("leg", Some(hips), local(joint, Vec3::new(0.1, -0.4, 0.0)));
    let last = if cape { rig.add_node("cape", Some(spine), local(joint, Vec3::NEG_Z * 0.2)) } else { leg };

    let turn = |above: Quat| {
        let [from, to] = [Quat::IDENTITY, Quat::from_rotation_y(1.0)].map(|it| above * it * joint.inverse());
        ramp(from, to, 1.0)
    };
    let stride = [Vec3::Y, Vec3::new(0.5, 1.0, 2.0), Vec3::X].map(|it| world * it * unit);
    let channels = vec![
        Channel::Translation(hips, Track::cubic([(0.0, stride[0], [stride[2]; 2]), (1.0, stride[1], [Vec3::ZERO; 2])])),
        Channel::Rotation(hips, turn(world)),
        Channel::Rotation(spine, turn(joint)),
        Channel::Scale(spine, ramp(Vec3::ONE, (joint * Vec3::new(1.0, 2.0, 3.0)).abs(), 1.0)),
    ];
    rig.clips.push(Clip::new("walk", channels));

    let point = if armature.is_some() { Vec3::ONE } else { world * Vec3::ONE * unit };
    let skin = skin_at_rest(&rig, &[hips, spine, arm, last]);
    rig.add_part(
        weighted_mesh(&[(point, &[(0, 0.5), (1, 0.5)]), (point, &[(2, 1.0)]), (point, &[(3, 1.0)])]),
        hips,
        Some(skin),
    );
    rig.add_part(weighted_mesh(&[(joint * Vec3::new(0.1, 0.2, 0.3) * unit, &[])]), arm, None);
    rig
}

#[test]
fn a_clip_moves_the_model_alike_whatever_the_units_and_axes_of_either_file() {
    for (own, other) in styles().flat_map(|own| styles().map(move |other| (own, other))) {
        println!("{other:?} onto {own:?}");
        let (model, mut source) = (character(own, false).build().unwrap(), character(other, false));
        (source.parts, source.skins) = (Vec::new(), Vec::new());
        let bound = bind_clips(&model, &source.build().unwrap()).remove(0);
        assert!((bound.scale * other.units_per_metre / own.units_per_metre - 1.0).abs() < 1e-5);
        assert_eq!(bound.turned, (own.z_up, own.z_up_joints) != (other.z_up, other.z_up_joints));
        let mut merged = Builder::from(model.clone());
        merged.clips = vec![bound.clip];
        assert_all_near(&vertices_at(&merged.build().unwrap(), 0, Some(0.6)), &vertices_at(&model, 0, Some(0.6)));
    }
}

#[test]
fn an_outfit_follows_the_skeleton_whatever_the_units_and_axes_of_either_file() {
    for (own, other) in styles().flat_map(|own| styles().map(move |other| (own, other))) {
        println!("{other:?} onto {own:?}");
        let (model, outfit) = (character(own, false).build().unwrap(), character(other, true).build().unwrap());
        let mut dressed = Builder::from(model.clone());
        let placed = dressed.attach(&outfit, &match_nodes(&model, &outfit));
        let (dressed, truth) = (dressed.build().unwrap(), character(own, true).build().unwrap());
        assert_eq!(placed[outfit.find_node("cape").unwrap().0], Some(NodeId(model.nodes().len())));
        for part in 0..2 {
            assert_all_near(&vertices_at(&dressed, part, Some(0.6)), &vertices_at(&model, part, Some(0.6)));
            assert_all_near(&vertices_at(&dressed, part + 2, Some(0.6)), &vertices_at(&truth, part, Some(0.6)));
        }
    }
}

#[test]
fn attached_parts_keep_their_own_materials_and_images() {
    let painted = |shade: u8| {
        let mut rig = character(PLAIN, false);
        rig.images.push(Image::new(1, 1, [shade; 4]));
        rig.materials.push(Material { base_texture: Some(Texture::new(ImageId(0))), ..Material::default() });
        rig.meshes[1].surfaces.push(Surface::new(0..3, Some(MaterialId(0))));
        rig.build().unwrap()
    };
    let mut dressed = Builder::from(painted(1));
    dressed.attach(&painted(2), &match_nodes(&painted(1), &painted(2)));
    let dressed = dressed.build().unwrap();
    let material = &dressed.materials()[dressed.mesh_of(PartId(3)).surfaces[0].material.unwrap().0];
    assert_eq!(dressed.images()[material.base_texture.as_ref().unwrap().image.0].rgba[0], 2);
}

#[test]
fn keys_keep_their_bits_on_the_same_skeleton_and_across_proportions_and_rest_poses() {
    for (style, growth) in styles().flat_map(|style| [1.0, 0.45, 2.5].map(|growth| (style, growth))) {
        let (model, mut source) = (character(style, false).build().unwrap(), character(style, false));
        let joints = source.nodes.iter_mut().skip(usize::from(style.armature.is_some()));
        for joint in joints.filter(|_| growth != 1.0) {
            joint.rest.translation *= growth;
            joint.rest.rotation *= Quat::from_rotation_x(0.7);
        }
        let bound = bind_clips(&model, &source.build().unwrap()).remove(0);
        assert_eq!((bound.scale, bound.turned), (1.0, false), "{style:?} grown by {growth}");
        assert_eq!(format!("{:?}", bound.clip), format!("{:?}", model.clips()[0]));
    }
}

#[test]
fn a_joint_that_only_the_model_has_is_made_up_for() {
    let source = character(PLAIN, false).build().unwrap();
    let mut rig = character(PLAIN, false);
    let extra = Transform { rotation: Quat::from_rotation_x(0.5), ..shifted(0.0, 0.1, 0.0) };
    rig.nodes[1].parent = Some(rig.add_node("waist", Some(NodeId(0)), extra));
    rig.nodes[1].rest = Transform::from_affine(extra.to_affine().inverse() * rig.nodes[1].rest.to_affine());
    let mut rig = Builder::from(rig.build().unwrap());
    rig.clips = vec![bind_clips(&rig.clone().build().unwrap(), &source).remove(0).clip];
    let arm = |model: &Model| palette_at(model, Some(0.6)).model_from_nodes()[model.find_node("arm").unwrap().0];
    assert!(arm(&rig.build().unwrap()).abs_diff_eq(arm(&source), 1e-4));
}

#[test]
fn what_bound_and_what_did_not_is_listed() {
    let faces = |parts: &[(&str, &[&str])], joints: &[&str]| {
        let mut rig = Builder::from(flat(joints));
        for (name, morphs) in parts {
            let morphs = morphs.iter().map(|&name| MorphTarget::new(name, Vec::new())).collect();
            rig.add_part(Mesh { morphs, ..Mesh::new(*name, Vec3::AXES.to_vec(), vec![0, 1, 2]) }, NodeId(0), None);
        }
        rig
    };
    let model = faces(&[("teeth", &["smile", "open"]), ("head", &["Open", "smile"])], &["a", "jaw"]).build().unwrap();
    let mut source = faces(&[("Head", &["smile", "frown"]), ("other", &["open"])], &["rig:jaw", "tail", "idle"]);
    let morph = |part, target| MorphId { part: PartId(part), target };
    let morphs = [morph(0, 0), morph(0, 1), morph(1, 0)].map(|id| Channel::Morph(id, ramp(0.0, 1.0, 1.0)));
    let joints = [0, 0, 1].map(|node| Channel::Scale(NodeId(node), ramp(Vec3::ONE, Vec3::ZERO, 2.0)));
    source.clips.push(Clip::new("talk", [joints, morphs].concat()));

    let bound = bind_clips(&model, &source.build().unwrap()).remove(0);
    assert_eq!(bound.bound, [("rig:jaw".to_owned(), NodeId(1))]);
    assert_eq!(bound.unbound, ["tail", "frown"]);
    let driven =
        bound.clip.channels.iter().filter_map(|it| if let Channel::Morph(id, _) = it { Some(*id) } else { None });
    assert_eq!(driven.collect::<Vec<_>>(), [morph(1, 1), morph(0, 1), morph(1, 0)]);
}

#[test]
fn a_deformer_in_front_of_a_morph_is_passed_over_but_a_side_or_number_behind_is_not() {
    let face = |names: &[&str]| {
        let (mut rig, mut mesh) = (Builder::default(), crate::fixtures::weighted_mesh(&[(Vec3::X, &[])]));
        mesh.morphs = names.iter().map(|name| MorphTarget::new(*name, Vec::new())).collect();
        let node = rig.add_node("face", None, Transform::IDENTITY);
        rig.add_part(mesh, node, None);
        rig.build().unwrap()
    };
    let target = |own: &[&str], theirs: &[&str]| {
        let first = MorphId { part: crate::model::PartId(0), target: 0 };
        super::match_morph(&face(own), &face(theirs), first).0.first().map(|it| it.target)
    };
    assert_eq!(target(&["frown", "Smile"], &["blendShape1.smile"]), Some(1));
    assert_eq!(target(&["face.frown", "face.smile"], &["smile"]), Some(1));
    assert_eq!(target(&["blendShape2.smile"], &["blendShape1.smile"]), Some(0));
    assert_eq!(target(&["mouth.open", "grin"], &["eye.open", "wink"]), None);
    assert_eq!(target(&["lip.L", "lip.R"], &["brow.L", "brow.R"]), None);
    assert_eq!(target(&["Key.001", "Key.002"], &["Shape.001", "Shape.002"]), None);
}
