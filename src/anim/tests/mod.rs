//! The mixer's rules, on a rig whose poses can be read at a glance.

mod ik;
mod layers;
mod markers;
mod parameters;
mod player;
pub mod random;
mod root;
mod skin;
mod small;
mod springs;
mod states;
mod timeline;
mod tuned;

use glam::{Quat, Vec3};

use super::*;
use crate::fixtures::{angle_between, ramp, shifted};
use crate::import::Builder;
use crate::model::{Channel, Clip, ClipId, Mesh, Model, MorphId, MorphTarget, NodeId, PartId, Pose};

const HIP: NodeId = NodeId(0);
const ARM: NodeId = NodeId(1);
const HAND: NodeId = NodeId(2);
const LEG: NodeId = NodeId(3);
const SMILE: MorphId = MorphId { part: PartId(0), target: 0 };

/// The arm's X goes from 0 to 1 in 1 s.
const SHORT: ClipId = ClipId(0);
/// The arm's X goes from 10 to 12 in 2 s.
const LONG: ClipId = ClipId(1);
/// The arm's X is 100. It has no length.
const STILL: ClipId = ClipId(2);
/// The leg's X goes from 20 to 21 in 1 s, and the smile from 0.2 to 0.6.
const KICK: ClipId = ClipId(3);
/// In 1.5 s, the hip travels 3 along Z, the hand turns from 0.5 to 2 about Z, and the arm's X goes from 30 to 31.5.
const MARCH: ClipId = ClipId(4);

pub fn rig() -> Model {
    let mut rig = Builder::default();
    rig.add_node("hip", None, shifted(0.0, 1.0, 0.0));
    rig.add_node("arm", Some(HIP), shifted(-4.0, 0.0, 0.0));
    rig.add_node("hand", Some(ARM), shifted(0.0, 1.0, 0.0));
    rig.add_node("leg", Some(HIP), shifted(0.0, -1.0, 0.0));
    let mut face = Mesh::new("face", Vec3::AXES.to_vec(), vec![0, 1, 2]);
    face.morphs.push(MorphTarget::new("smile", Vec::new()));
    rig.add_part(face, HIP, None);
    let slide = |node, from: f32, by: f32| Channel::Translation(node, ramp(Vec3::X * from, Vec3::X * (from + by), by));
    let march = vec![
        Channel::Translation(HIP, ramp(Vec3::Y, Vec3::new(0.0, 1.0, 3.0), 1.5)),
        Channel::Rotation(HAND, ramp(Quat::from_rotation_z(0.5), Quat::from_rotation_z(2.0), 1.5)),
        slide(ARM, 30.0, 1.5),
    ];
    rig.clips = vec![
        Clip::new("short", vec![slide(ARM, 0.0, 1.0)]),
        Clip::new("long", vec![slide(ARM, 10.0, 2.0)]),
        Clip::new("still", vec![slide(ARM, 100.0, 0.0)]),
        Clip::new("kick", vec![slide(LEG, 20.0, 1.0), Channel::Morph(SMILE, ramp(0.2, 0.6, 1.0))]),
        Clip::new("march", march),
    ];
    rig.build().unwrap()
}

fn pose_of(model: &Model, setup: &Setup, time_s: f64) -> Pose {
    let mut pose = Pose::default();
    Mixer::new(model, setup.clone()).unwrap().pose(model, time_s, &mut pose);
    pose
}

fn pose_now(player: &mut Player) -> Pose {
    let mut pose = Pose::default();
    player.pose(&mut pose);
    pose
}

#[track_caller]
fn assert_close(found: impl Into<f64>, wanted: f64) {
    let found = found.into();
    assert!((found - wanted).abs() < 1e-4, "found {found}, wanted {wanted}");
}

/// Checks the arm's X at each `(time, value)`.
#[track_caller]
fn assert_arm(setup: &Setup, wanted: &[(f64, f64)]) {
    for &(time_s, x) in wanted {
        assert_close(pose_of(&rig(), setup, time_s).local(ARM).translation.x, x);
    }
}

/// The largest difference in any property.
fn gap(a: &Pose, b: &Pose) -> f32 {
    let nodes = a.locals.iter().zip(&b.locals).flat_map(|(a, b)| {
        let turn = angle_between(a.rotation.as_dquat(), b.rotation.as_dquat()) as f32;
        [a.translation.distance(b.translation), turn, a.scale.distance(b.scale)]
    });
    nodes.chain(a.scalars.iter().zip(&b.scalars).map(|(a, b)| (a - b).abs())).fold(0.0, f32::max)
}

fn blend<const N: usize>(members: [(ClipId, f32); N], synced: bool) -> Source {
    Source::Blend { members: members.map(|(clip, weight)| Member::new(clip, weight)).to_vec(), synced }
}

fn from_start(source: impl Into<Source>) -> Cue {
    Cue::new(source, 0.0, 0.0)
}
