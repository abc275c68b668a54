use glam::{Quat, Vec3};

use super::*;
use crate::anim::bind::names::Side;
use crate::fixtures::{assert_near, palette_at, ramp};
use crate::import::Builder;

/// A naming scheme: the hips, spine, chest, neck and head, and then the left limbs with `*` for the side.
struct Scheme(&'static str, [&'static str; 2]);

const MIXAMO: Scheme = Scheme(
    "rig:Hips rig:Spine rig:Spine2 rig:Neck rig:Head \
     rig:*Shoulder rig:*Arm rig:*ForeArm rig:*Hand rig:*UpLeg rig:*Leg rig:*Foot rig:*ToeBase",
    ["Left", "Right"],
);
const UNREAL: Scheme = Scheme(
    "pelvis spine_01 spine_03 neck_01 head clavicle_* upperarm_* lowerarm_* hand_* thigh_* calf_* foot_* ball_*",
    ["l", "r"],
);
const RIGIFY: Scheme = Scheme(
    "DEF-spine DEF-spine.001 DEF-spine.003 DEF-spine.004 DEF-spine.006 \
     DEF-shoulder.* DEF-upper_arm.* DEF-forearm.* DEF-hand.* DEF-thigh.* DEF-shin.* DEF-foot.* DEF-toe.*",
    ["L", "R"],
);
const BIPED: Scheme = Scheme(
    "Bip01_Pelvis Bip01_Spine Bip01_Spine2 Bip01_Neck Bip01_Head Bip01_*_Clavicle Bip01_*_UpperArm Bip01_*_Forearm \
     Bip01_*_Hand Bip01_*_Thigh Bip01_*_Calf Bip01_*_Foot Bip01_*_Toe0",
    ["L", "R"],
);
const VRM: Scheme = Scheme(
    "J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_UpperChest J_Bip_C_Neck J_Bip_C_Head J_Bip_*_Shoulder J_Bip_*_UpperArm \
     J_Bip_*_LowerArm J_Bip_*_Hand J_Bip_*_UpperLeg J_Bip_*_LowerLeg J_Bip_*_Foot J_Bip_*_ToeBase",
    ["L", "R"],
);
const OLD_BVH: Scheme =
    Scheme("Hips Chest Chest2 Neck Head *Collar *Shoulder *Elbow *Wrist *Hip *Knee *Ankle *Toe", ["Left", "Right"]);
const RUN_TOGETHER: Scheme = Scheme(
    "root lowerback thorax lowerneck head *clavicle *humerus *radius *wrist *femur *tibia *foot *toes",
    ["l", "r"],
);
const NAMELESS: Scheme = Scheme("a b c d e f* g* h* i* j* k* m* n*", ["1", "2"]);

#[derive(Clone, Copy)]
struct Build {
    /// Turns and scales the whole body.
    whole: Affine3A,
    /// How far the arms hang below a T.
    droop_rad: f32,
    /// Gives every joint axes of its own.
    twisted: bool,
    /// Hangs the feet from the root, before the legs.
    loose_feet: bool,
}

const PLAIN: Build = Build { whole: Affine3A::IDENTITY, droop_rad: 0.0, twisted: false, loose_feet: false };

/// A body with legs 0.8 long, and what each role's joint is called.
fn body(Scheme(names, sides): Scheme, build: Build) -> (Builder, Vec<(Role, String)>) {
    let names: Vec<&str> = names.split_whitespace().collect();
    let trunk = [1.0, 1.1, 1.3, 1.5, 1.6].map(|y| Vec3::Y * y);
    let mut joints: Vec<(String, Option<usize>, Vec3)> =
        (0..5).map(|at| (names[at].to_owned(), at.checked_sub(1), trunk[at])).collect();
    let mut roles: Vec<_> =
        [(Role::Hips, 0), (Role::Chest, 2), (Role::Head, 4)].map(|it| (it.0, names[it.1].into())).into();
    for (side, word, sign) in [(Side::Left, sides[0], 1.0), (Side::Right, sides[1], -1.0)] {
        let arm = |far: f32| Vec3::new(0.2, 1.4, 0.0) + Quat::from_rotation_z(-build.droop_rad) * Vec3::X * far;
        let leg = [[0.1, 0.9, 0.0], [0.1, 0.5, 0.0], [0.1, 0.1, 0.0], [0.1, 0.0, 0.1]].map(Vec3::from);
        let places = [Vec3::new(0.05, 1.4, 0.0), arm(0.0), arm(0.3), arm(0.55)].into_iter().chain(leg);
        let bones = [Bone::Shoulder].into_iter().chain(roles::ARM).chain(roles::LEG).chain([Bone::Toes]);
        for ((bone, place), name) in bones.zip(places).zip(&names[5..]) {
            let parent = match bone {
                Bone::Shoulder => Some(2),
                Bone::UpperLeg => Some(0),
                Bone::Foot if build.loose_feet => None,
                _ => Some(joints.len() - 1),
            };
            joints.push((name.replace('*', word), parent, place * Vec3::new(sign, 1.0, 1.0)));
            roles.push((Role::Limb(side, bone), name.replace('*', word)));
        }
    }
    let placed = |at: usize| {
        let axes = Quat::from_scaled_axis(Vec3::new(1.0, 2.0, -0.5) * (at * usize::from(build.twisted)) as f32);
        build.whole * Affine3A::from_rotation_translation(axes, joints[at].2)
    };
    let mut rig = Builder::default();
    for (at, (name, parent, _)) in joints.iter().enumerate() {
        let local = parent.map_or(Affine3A::IDENTITY, placed).inverse() * placed(at);
        rig.add_node(name, parent.map(NodeId), Transform::from_affine(local));
    }
    (rig, roles)
}

/// A body whose every joint turns, while its hips go 2 forwards.
pub fn dancer(whole: Affine3A) -> Model {
    let (mut rig, _) = body(MIXAMO, Build { whole, ..PLAIN });
    let turn = |(at, node): (usize, &crate::model::Node)| {
        let bend =
            Quat::from_scaled_axis(Vec3::new((at as f32).sin(), 0.0, (3.0 * at as f32).cos()) * at.min(1) as f32);
        Channel::Rotation(NodeId(at), ramp(node.rest.rotation, node.rest.rotation * bend, 1.0))
    };
    let walk = Channel::Translation(NodeId(0), ramp(Vec3::Y, Vec3::new(0.0, 1.0, 2.0), 1.0));
    rig.clips = vec![Clip::new("dance", rig.nodes.iter().enumerate().map(turn).chain([walk]).collect())];
    rig.build().unwrap()
}

fn found_map(model: &Model, source: &Model) -> JointMap {
    JointMap { model: find_joints(model), source: find_joints(source) }
}

fn retargeted(model: Model, source: &Model) -> (Model, JointMap) {
    let map = found_map(&model, source);
    let clips = retarget_clips(&model, source, &map).clips;
    (Builder { clips, ..model.into() }.build().unwrap(), map)
}

/// The most that a long bone strays from the source's, in degrees.
fn worst_degrees(model: &Model, source: &Model, map: &JointMap, facing: Quat) -> f32 {
    let mut worst: f32 = 0.0;
    for time_s in (0..=47).map(|step| source.clips[0].duration_s * step as f32 / 47.0) {
        let placed = [model, source].map(|it| palette_at(it, Some(time_s)).model_from_node);
        for (role, end) in Role::all().filter_map(|role| Some((role, role.aim()?))) {
            let sides = [(&placed[0], &map.model), (&placed[1], &map.source)];
            let [own, theirs] =
                sides.map(|(placed, joints)| body::direction(placed, joints[&role], joints[&end]).unwrap());
            worst = worst.max(own.angle_between(facing * theirs).to_degrees());
        }
    }
    worst
}

#[test]
fn the_usual_namings_and_a_body_with_none_map_by_themselves() {
    for scheme in [MIXAMO, UNREAL, RIGIFY, BIPED, VRM, OLD_BVH, RUN_TOGETHER, NAMELESS] {
        let (rig, mut wanted) = body(scheme, Build { droop_rad: 0.7, ..PLAIN });
        let model = rig.build().unwrap();
        wanted.sort();
        let found = find_joints(&model).into_iter().map(|(role, node)| (role, model.nodes[node.0].name.clone()));
        assert_eq!(found.collect::<Vec<_>>(), wanted);
    }
}

#[test]
fn limbs_point_as_the_sources_whatever_the_axes_pose_facing_and_units_and_the_hips_travel_by_the_legs() {
    let (source, facing) = (dancer(Affine3A::IDENTITY), Quat::from_rotation_y(std::f32::consts::PI));
    let whole = Affine3A::from_scale_rotation_translation(Vec3::splat(50.0), facing, Vec3::ZERO);
    for loose_feet in [false, true] {
        let model = body(UNREAL, Build { whole, droop_rad: 0.8, twisted: true, loose_feet }).0.build().unwrap();
        assert!(binds_badly(&model, &source, &found_map(&model, &source)));
        let (model, map) = retargeted(model, &source);
        assert!(worst_degrees(&model, &source, &map, facing) < 0.5);
        assert_near(palette_at(&model, Some(1.0)).model_from_node[0].translation.into(), [0.0, 50.0, -100.0]);
    }
}

#[test]
fn a_source_that_rests_with_its_hips_at_the_origin_still_stands_on_the_ground() {
    let mut source = Builder::from(dancer(Affine3A::from_translation(-Vec3::Y)));
    source.clips[0].channels.retain(|channel| matches!(channel, Channel::Translation(..)));
    let (model, _) = retargeted(body(VRM, PLAIN).0.build().unwrap(), &source.build().unwrap());
    assert_near(palette_at(&model, Some(0.5)).model_from_node[0].translation.into(), [0.0, 1.0, 1.0]);
}

#[test]
fn the_sample_takes_a_dance_and_keeps_its_own_clips_unchanged() {
    let fox = crate::import::from_bytes(include_bytes!("../../../assets/sample.glb")).unwrap();
    let source = dancer(Affine3A::IDENTITY);
    let (dancing, map) = retargeted(fox.clone(), &source);
    assert!(worst_degrees(&dancing, &source, &map, Quat::IDENTITY) < 0.5);

    let (same, map) = retargeted(fox.clone(), &fox);
    assert!(!binds_badly(&fox, &fox, &map));
    assert_eq!(palette_at(&same, Some(0.7)).matrices, palette_at(&fox, Some(0.7)).matrices);
}

#[test]
fn a_source_that_was_saved_in_mid_leap_still_puts_its_feet_flat_on_the_ground() {
    let (mut source, _) = body(MIXAMO, PLAIN);
    let thigh = NodeId(source.nodes.iter().position(|node| node.name == "rig:LeftUpLeg").unwrap());
    let (kick, aloft) = (Quat::from_rotation_x(-1.0), Vec3::Y * 1.5);
    (source.nodes[thigh.0].rest.rotation, source.nodes[0].rest.translation) = (kick, aloft);
    let landing = [
        Channel::Rotation(thigh, ramp(kick, Quat::IDENTITY, 1.0)),
        Channel::Translation(NodeId(0), ramp(aloft, Vec3::Y, 1.0)),
    ];
    source.clips = vec![Clip::new("land", landing.into())];
    let (model, _) = retargeted(body(UNREAL, PLAIN).0.build().unwrap(), &source.build().unwrap());
    let toes = palette_at(&model, Some(1.0)).model_from_node[model.find_node("ball_l").unwrap().0];
    assert_near(toes.translation.into(), [0.1, 0.0, 0.1]);
}
