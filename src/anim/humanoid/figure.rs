//! For tests: bodies of any naming, axes, proportions and extra joints, which can all act out the same motions.

#![cfg(test)]

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec3};

use super::{ARM, Bone, LEG, Role, SIDES};
use crate::anim::bind::names::Side;
use crate::fixtures::{Dice, skin_at_rest, weighted_mesh};
use crate::import::Builder;
use crate::model::{Channel, Clip, Interpolation, Model, NodeId, Track, Transform};

/// The hips, spine, chest, neck and head, then a limb's joints and a finger with `*` for the side, and the two sides.
const NAMINGS: [(&str, [&str; 2]); 9] = [
    (
        "rig:Hips rig:Spine rig:Spine2 rig:Neck rig:Head rig:*Shoulder rig:*Arm rig:*ForeArm rig:*Hand rig:*UpLeg rig:*Leg rig:*Foot rig:*ToeBase rig:*Hand@",
        ["Left", "Right"],
    ),
    (
        "pelvis spine_01 spine_03 neck_01 head clavicle_* upperarm_* lowerarm_* hand_* thigh_* calf_* foot_* ball_* @_*",
        ["l", "r"],
    ),
    (
        "DEF-spine DEF-spine.1 DEF-spine.3 DEF-spine.4 DEF-spine.6 DEF-shoulder.* DEF-upper_arm.* DEF-forearm.* DEF-hand.* DEF-thigh.* DEF-shin.* DEF-foot.* DEF-toe.* DEF-f_@.*",
        ["L", "R"],
    ),
    (
        "Bip_Pelvis Bip_Spine Bip_Spine2 Bip_Neck Bip_Head Bip_*_Clavicle Bip_*_UpperArm Bip_*_Forearm Bip_*_Hand Bip_*_Thigh Bip_*_Calf Bip_*_Foot Bip_*_Toe0 Bip_*_@",
        ["L", "R"],
    ),
    ("Pelvis Spine1 Spine3 Neck Head *_Collar *_Shoulder *_Elbow *_Wrist *_Hip *_Knee *_Ankle *_Foot *_@", ["L", "R"]),
    ("Hips Chest Chest2 Neck Head *Collar *Shoulder *Elbow *Wrist *Hip *Knee *Ankle *Toe *@", ["Left", "Right"]),
    (
        "root lowerback thorax lowerneck head *clavicle *humerus *radius *wrist *femur *tibia *foot *toes *_@",
        ["l", "r"],
    ),
    ("Becken Bauch Brust Hals Kopf Schulter* Oberarm* Unterarm* Pfote* Schenkel* Wade* Fuss* Zeh* Glied*#", ["1", "2"]),
    ("n0 n1 n2 n3 n4 n5* n6* n7* n8* n9* n10* n11* n12* n13*#", ["0", "1"]),
];
const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Pinky"];
pub const RATE: f32 = 30.0;

#[derive(Clone, Debug)]
pub struct Figure {
    pub naming: usize,
    pub has_swapped_names: bool,
    /// Turns and scales the whole body.
    pub whole: Affine3A,
    /// Seeds each joint's own axes; 0 leaves them along the body's.
    pub axes: u64,
    /// How far the arms hang below a T at rest.
    pub droop_rad: f32,
    pub thigh: f32,
    pub shin: f32,
    pub arm: f32,
    pub shoulder_width: f32,
    /// From the ankle to the toes.
    pub foot: f32,
    pub spine_joints: usize,
    pub has_root: bool,
    pub has_twist_joints: bool,
    pub has_fingers: bool,
    pub has_metacarpals: bool,
    pub has_ears_and_tail: bool,
    pub has_separate_pelvis: bool,
    /// Hangs the feet from the top, as rigs that are driven by controls do.
    pub has_loose_feet: bool,
    /// A box of this half width round each joint, or with 0 no mesh.
    pub girth: f32,
}

/// Its legs are 0.8 long, and its ankles 0.1 above the floor.
pub const PLAIN: Figure = Figure {
    naming: 0,
    has_swapped_names: false,
    whole: Affine3A::IDENTITY,
    axes: 0,
    droop_rad: 0.0,
    thigh: 0.4,
    shin: 0.4,
    arm: 0.55,
    shoulder_width: 0.2,
    foot: 0.12,
    spine_joints: 1,
    has_root: false,
    has_twist_joints: false,
    has_fingers: false,
    has_metacarpals: false,
    has_ears_and_tail: false,
    has_separate_pelvis: false,
    has_loose_feet: false,
    girth: 0.0,
};

struct Joint {
    name: String,
    parent: Option<usize>,
    /// In a T pose.
    place: Vec3,
    role: Option<Role>,
}

/// Where the seat is against where it stands, and each part's turn against the one above it.
#[derive(Default)]
pub struct Moment {
    pub seat: Vec3,
    pub turns: Vec<(Role, Quat)>,
}

/// For a body whose thigh and shin are this long, at this time.
pub type Motion<'a> = &'a dyn Fn([f32; 2], f32) -> Moment;

impl Figure {
    pub fn random(dice: &mut Dice) -> Self {
        let mut flag = || dice.below(2) == 0;
        let [has_root, has_twist_joints, has_fingers, has_metacarpals, has_ears_and_tail, has_separate_pelvis] =
            [(); 6].map(|()| flag());
        let [is_z_up, has_mesh, has_own_axes, loose, swapped] = [(); 5].map(|()| flag());
        let naming = dice.below(NAMINGS.len());
        let turn = Quat::from_rotation_x(if is_z_up { FRAC_PI_2 } else { 0.0 })
            * Quat::from_rotation_y(FRAC_PI_2 * dice.below(4) as f32);
        Self {
            naming,
            has_swapped_names: swapped && dice.below(2) == 0,
            whole: Affine3A::from_scale_rotation_translation(
                Vec3::splat([1.0, 100.0, 0.03][dice.below(3)]),
                turn,
                Vec3::ZERO,
            ),
            axes: if has_own_axes { 1 + dice.below(1000) as u64 } else { 0 },
            droop_rad: dice.between(0.0, 1.2),
            thigh: dice.between(0.3, 0.5),
            shin: dice.between(0.32, 0.45),
            arm: dice.between(0.45, 0.7),
            shoulder_width: dice.between(0.15, 0.25),
            foot: dice.between(0.09, 0.15),
            spine_joints: 1 + dice.below(3),
            has_root,
            has_twist_joints,
            has_fingers,
            has_metacarpals,
            has_ears_and_tail,
            has_separate_pelvis,
            has_loose_feet: loose && naming < 7,
            girth: if has_mesh { 0.04 } else { 0.0 },
        }
    }

    fn seat(&self) -> Vec3 {
        Vec3::Y * (0.1 + self.thigh + self.shin)
    }

    fn joints(&self) -> Vec<Joint> {
        let (names, sides) = NAMINGS[self.naming];
        let names: Vec<&str> = names.split(' ').collect();
        let mut joints: Vec<Joint> = Vec::new();
        let mut add = |name: &str, parent: Option<usize>, place: Vec3, role: Option<Role>| {
            joints.push(Joint { name: name.to_owned(), parent, place, role });
            joints.len() - 1
        };
        let above_seat = |x: f32, y: f32, z: f32| self.seat() + Vec3::new(x, y, z);
        let root = self.has_root.then(|| add("Root", None, Vec3::ZERO, None));
        let top = self.has_separate_pelvis.then(|| add("Centre", root, above_seat(0.0, 0.08, 0.0), None));
        let hips = add(names[0], top.or(root), above_seat(0.0, 0.06, 0.0), Some(Role::Hips));
        let spine = (0..self.spine_joints).fold(top.unwrap_or(hips), |above, at| {
            add(
                &format!("{}{at}", names[1]),
                Some(above),
                above_seat(0.0, 0.15 + 0.22 * at as f32 / self.spine_joints as f32, 0.0),
                None,
            )
        });
        let chest = add(names[2], Some(spine), above_seat(0.0, 0.4, 0.0), Some(Role::Chest));
        let neck = add(names[3], Some(chest), above_seat(0.0, 0.6, 0.0), None);
        let head = add(names[4], Some(neck), above_seat(0.0, 0.7, 0.0), Some(Role::Head));
        if self.has_ears_and_tail {
            (1..5).fold(hips, |above, at| {
                add(&format!("x{at}"), Some(above), above_seat(0.0, 0.0, -0.15 * at as f32), None)
            });
        }
        for (at, side) in SIDES.into_iter().enumerate() {
            let word = sides[at ^ usize::from(self.has_swapped_names)];
            let (name, sided) =
                (|at: usize| names[at].replace('*', word), |x: f32, y: f32, z: f32| above_seat(x * side.sign(), y, z));
            let wrist = self.shoulder_width + self.arm;
            let arm = [0.05, self.shoulder_width, wrist - 0.46 * self.arm, wrist].map(|x| sided(x, 0.5, 0.0));
            let ankle = -self.thigh - self.shin;
            let leg = [(0.0, 0.0), (-self.thigh, 0.0), (ankle, 0.0), (ankle - 0.07, self.foot)]
                .map(|(y, z)| sided(0.1, y, z));
            let bones = [Bone::Shoulder].into_iter().chain(ARM).chain(LEG).chain([Bone::Toes]);
            let (mut above, mut before, mut hand) = (chest, Vec3::ZERO, 0);
            for (index, (bone, place)) in bones.zip(arm.into_iter().chain(leg)).enumerate() {
                above = if bone == Bone::UpperLeg { hips } else { above };
                if self.has_twist_joints && matches!(bone, Bone::LowerArm | Bone::Hand | Bone::LowerLeg) {
                    above = add(&format!("{}.001", name(4 + index)), Some(above), before.midpoint(place), None);
                }
                (above, before) = (add(&name(5 + index), Some(above), place, Some(Role::Limb(side, bone))), place);
                hand = if bone == Bone::Hand { above } else { hand };
            }
            for (finger, word) in FINGERS.into_iter().enumerate().filter(|_| self.has_fingers) {
                let name =
                    |at: usize| format!("{}_{at}", name(13).replace('@', word).replace('#', &finger.to_string()));
                let place = |at: usize| match finger {
                    0 => sided(wrist + 0.02 * at as f32, 0.5, 0.02 * at as f32),
                    _ => sided(
                        wrist + if at == 0 { 0.025 } else { 0.06 + 0.03 * at as f32 },
                        0.5,
                        0.05 - 0.02 * finger as f32,
                    ),
                };
                let role = |at: usize| (at == 1).then_some(Role::Limb(side, Bone::Finger(finger)));
                (usize::from(finger == 0 || !self.has_metacarpals)..4)
                    .fold(hand, |above, at| add(&name(at), Some(above), place(at), role(at)));
            }
            if self.has_ears_and_tail {
                (1..4).fold(head, |above, at| {
                    add(&format!("y{at}{word}"), Some(above), sided(0.07, 0.75 + 0.1 * at as f32, 0.0), None)
                });
            }
        }
        joints
    }

    /// In the order of the model's nodes.
    pub fn roles(&self) -> super::mapping::Joints {
        self.joints().iter().enumerate().filter_map(|(at, joint)| Some((joint.role?, NodeId(at)))).collect()
    }

    fn locals(&self, joints: &[Joint], moment: &Moment) -> Vec<Transform> {
        let turn_of =
            |role: Option<Role>| moment.turns.iter().find(|it| Some(it.0) == role).map_or(Quat::IDENTITY, |it| it.1);
        let mut posed: Vec<(Quat, Vec3)> = Vec::new();
        for joint in joints {
            let (turn, place) = match joint.parent.filter(|&it| it > 0 || !self.has_root) {
                Some(above) if joint.role == Some(Role::Hips) => {
                    (posed[above].0, posed[above].1 + posed[above].0 * (joint.place - joints[above].place))
                }
                Some(above) => (
                    posed[above].0 * turn_of(joint.role),
                    posed[above].1 + posed[above].0 * (joint.place - joints[above].place),
                ),
                None if joint.place == Vec3::ZERO => (Quat::IDENTITY, Vec3::ZERO),
                None => (
                    turn_of(Some(Role::Hips)),
                    self.seat() + moment.seat + turn_of(Some(Role::Hips)) * (joint.place - self.seat()),
                ),
            };
            posed.push((turn, place));
        }
        let placed = |at: usize| {
            let axes =
                Quat::from_scaled_axis(Dice(self.axes + 77 * at as u64).vector(-2.0, 2.0) * self.axes.min(1) as f32);
            self.whole * Affine3A::from_rotation_translation(posed[at].0 * axes, posed[at].1)
        };
        let local = |(at, joint): (usize, &Joint)| {
            self.file_parent(joint).map_or(Affine3A::IDENTITY, placed).inverse() * placed(at)
        };
        joints.iter().enumerate().map(local).map(Transform::from_affine).collect()
    }

    fn file_parent(&self, joint: &Joint) -> Option<usize> {
        let is_loose = self.has_loose_feet && matches!(joint.role, Some(Role::Limb(_, Bone::Foot)));
        if is_loose { self.has_root.then_some(0) } else { joint.parent }
    }

    /// With a clip of `duration_s` for each motion.
    pub fn model(&self, motions: &[Motion<'_>], duration_s: f32) -> Model {
        let (joints, mut builder) = (self.joints(), Builder::default());
        let droop =
            SIDES.map(|side| (Role::Limb(side, Bone::UpperArm), Quat::from_rotation_z(-side.sign() * self.droop_rad)));
        for (joint, rest) in joints.iter().zip(self.locals(&joints, &Moment { seat: Vec3::ZERO, turns: droop.into() }))
        {
            builder.add_node(&joint.name, self.file_parent(joint).map(NodeId), rest);
        }
        if self.girth > 0.0 {
            self.add_mesh(&joints, &mut builder);
        }
        for motion in motions {
            let times = Vec::from_iter((0..=(duration_s * RATE).round() as usize).map(|frame| frame as f32 / RATE));
            let frames = Vec::from_iter(
                times.iter().map(|&time_s| (time_s, self.locals(&joints, &motion([self.thigh, self.shin], time_s)))),
            );
            let channels = (0..joints.len()).flat_map(|at| {
                let keys = || frames.iter().map(move |(time_s, locals)| (*time_s, locals[at]));
                let shifts = Track::new(Interpolation::Linear, keys().map(|(time_s, it)| (time_s, it.translation)));
                let turns = Track::new(Interpolation::Linear, keys().map(|(time_s, it)| (time_s, it.rotation)));
                [Channel::Translation(NodeId(at), shifts), Channel::Rotation(NodeId(at), turns)]
            });
            builder.clips.push(Clip::new("dance", channels.collect()));
        }
        builder.build().unwrap()
    }

    /// The boxes of the feet reach down to the floor, and those of the limbs are thin.
    fn add_mesh(&self, joints: &[Joint], builder: &mut Builder) {
        let skin = skin_at_rest(builder, &Vec::from_iter((0..joints.len()).map(NodeId)));
        let weights = Vec::from_iter((0..joints.len()).map(|at| [(at as u16, 1.0)]));
        let mut vertices: Vec<(Vec3, &[(u16, f32)])> = Vec::new();
        for (at, joint) in joints.iter().enumerate().skip(usize::from(self.has_root)) {
            let middle = self.whole.inverse().transform_point3(skin.joint_from_mesh[at].inverse().translation.into());
            let (is_foot, is_trunk) =
                (matches!(joint.role, Some(Role::Limb(_, Bone::Foot | Bone::Toes))), joint.place.x == 0.0);
            for corner in (0..8).map(|bits| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }))) {
                let point = middle + corner * if is_trunk { self.girth } else { 0.03 };
                vertices.push((
                    self.whole.transform_point3(if is_foot && corner.y < 0.0 { point.with_y(0.0) } else { point }),
                    &weights[at],
                ));
            }
        }
        builder.add_part(weighted_mesh(&vertices), NodeId(0), Some(skin));
    }
}

/// The turns that put a foot flat, this far ahead of its hip and this far below it.
pub fn leg_to(side: Side, [thigh, shin]: [f32; 2], ahead: f32, below: f32) -> [(Role, Quat); 3] {
    let span = ahead.hypot(below).min(thigh + shin);
    let corner =
        |a: f32, b: f32, opposite: f32| ((a * a + b * b - opposite * opposite) / (2.0 * a * b)).clamp(-1.0, 1.0).acos();
    let (hip, knee) = (-ahead.atan2(below) - corner(thigh, span, shin), 0.5 * TAU - corner(thigh, shin, span));
    [(LEG[0], hip), (LEG[1], knee), (LEG[2], -hip - knee)]
        .map(|(bone, angle)| (Role::Limb(side, bone), Quat::from_rotation_x(angle)))
}

/// A cycle takes 1 s and goes one leg forwards. The left foot is planted for its first 0.6 s, and the right from 0.5 s.
pub fn walk(bones: [f32; 2], time_s: f32) -> Moment {
    let (leg, swing) = (bones[0] + bones[1], (TAU * time_s).sin());
    let mut turns =
        vec![(Role::Chest, Quat::from_rotation_y(0.15 * swing)), (Role::Head, Quat::from_rotation_x(0.2 * swing))];
    for (side, phase) in SIDES.into_iter().zip([time_s.fract(), (time_s + 0.5).fract()]) {
        let flight = ((phase - 0.6) / 0.4).max(0.0);
        let ahead = 0.3 - phase + flight * flight * (3.0 - 2.0 * flight);
        turns.extend(leg_to(side, bones, ahead * leg, (0.93 - 0.15 * (0.5 * TAU * flight).sin()) * leg));
        let sign = side.sign();
        let arm = [
            Quat::from_rotation_x(0.5 * sign * swing) * Quat::from_rotation_z(-1.2 * sign),
            Quat::from_rotation_y(-0.6 * sign),
            Quat::from_rotation_x(0.5 * swing),
        ];
        turns.extend(ARM.map(|bone| Role::Limb(side, bone)).into_iter().zip(arm));
        turns.push((Role::Limb(side, Bone::Finger(1)), Quat::from_rotation_z(-sign * 0.5 * swing.abs())));
    }
    Moment { seat: Vec3::new(0.0, -0.07, time_s) * leg, turns }
}

/// Stands with bent knees, and from 0.4 s to 0.8 s rises by half a leg and lands again.
pub fn jump(bones: [f32; 2], time_s: f32) -> Moment {
    let (leg, flight) = (bones[0] + bones[1], ((time_s - 0.4) / 0.4).clamp(0.0, 1.0));
    let turns = SIDES.into_iter().flat_map(|side| leg_to(side, bones, 0.0, 0.9 * leg)).collect();
    Moment { seat: Vec3::Y * (2.0 * flight * (1.0 - flight) - 0.1) * leg, turns }
}
