mod motion;
mod surface;

use glam::{Affine3A, Quat, Vec3};

use super::*;
use crate::fixtures::{ramp, shifted, skin_at_rest};
use crate::import::{self, Builder};
use crate::model::Severity::{Error, Note, Warning};
use crate::model::{
    Channel, Clip, ClipId, Influence, Influences, Interpolation, Mesh, NodeId, PartId, Severity, Track, Transform,
};

pub const HIP: NodeId = NodeId(0);
pub const KNEE: NodeId = NodeId(1);
pub const FOOT: NodeId = NodeId(2);
pub const CARRIER: NodeId = NodeId(3);
const ROWS: u32 = 31;

/// A strip that hangs from 3 units up to the ground, a third on each joint, and a clip that bends the knee and back.
pub fn leg(unit: f32) -> Builder {
    let mut builder = Builder::default();
    builder.add_node("hip", None, shifted(0.0, 3.0 * unit, 0.0));
    builder.add_node("knee", Some(HIP), shifted(0.0, -unit, 0.0));
    builder.add_node("foot", Some(KNEE), shifted(0.0, -unit, 0.0));
    builder.add_node("strip", None, Transform::IDENTITY);
    let positions = (0..2 * ROWS).map(|it| Vec3::new((it % 2) as f32 * 0.2, 3.0 - (it / 2) as f32 * 0.1, 0.0) * unit);
    let mut mesh =
        Mesh::new("strip", positions.collect(), (0..2 * ROWS - 2).flat_map(|it| [it, it + 1, it + 2]).collect());
    (0..2 * ROWS as u16).for_each(|it| mesh.influences.push([Influence { joint: (it / 20).min(2), weight: 1.0 }]));
    let skin = skin_at_rest(&builder, &[HIP, KNEE, FOOT]);
    builder.add_part(mesh, CARRIER, Some(skin));
    builder.clips.push(Clip::new("bend", vec![bend(|frame| 45.0 - 3.0 * (frame - 15.0).abs())]));
    builder
}

/// A second of the knee's angle in degrees, by frame.
pub fn bend(degrees: impl Fn(f32) -> f32) -> Channel {
    let keys = (0..=30).map(|it| (it as f32 / 30.0, Quat::from_rotation_z(degrees(it as f32).to_radians())));
    Channel::Rotation(KNEE, Track::new(Interpolation::Linear, keys))
}

pub fn weigh(builder: &mut Builder, vertex: usize, weights: &[(u16, f32)]) {
    let old = std::mem::take(&mut builder.meshes[0].influences);
    let given: Vec<Influence> = weights.iter().map(|&(joint, weight)| Influence { joint, weight }).collect();
    let new: &mut Influences = &mut builder.meshes[0].influences;
    (0..old.vertex_count()).for_each(|it| new.push(if it == vertex { &given } else { old.of(it) }.iter().copied()));
}

fn hold(builder: &mut Builder, node: NodeId, factor: f32) {
    let at = builder.nodes[node.0].rest.translation * factor;
    builder.clips[0].channels.push(Channel::Translation(node, ramp(at, at, 1.0)));
}

/// The findings of one code after an edit, which must be alike in any unit.
#[track_caller]
fn found(code: &str, edit: impl Fn(&mut Builder, f32)) -> Vec<Finding> {
    let [metres, others @ ..] = [1.0, 0.01, 100.0].map(|unit| {
        let mut builder = leg(unit);
        edit(&mut builder, unit);
        findings(&builder.build().unwrap()).into_iter().filter(|it| it.code == code).collect::<Vec<_>>()
    });
    let outline = |all: &[Finding]| all.iter().map(|it| (it.severity, it.count)).collect::<Vec<_>>();
    others.iter().for_each(|other| assert_eq!(outline(other), outline(&metres)));
    metres
}

#[track_caller]
fn raised(code: &str, severity: Severity, edit: impl Fn(&mut Builder, f32)) -> Finding {
    let mut all = found(code, edit);
    assert_eq!(all.iter().map(|it| it.severity).collect::<Vec<_>>(), [severity], "{all:?}");
    all.remove(0)
}

#[track_caller]
fn missed(code: &str, edit: impl Fn(&mut Builder, f32)) {
    assert_eq!(found(code, edit), []);
}

#[test]
fn a_sound_rig_and_an_empty_model_have_no_findings_and_the_sample_only_notes() {
    assert_eq!(findings(&leg(1.0).build().unwrap()), []);
    assert_eq!(findings(&Builder::default().build().unwrap()), []);
    let sample = findings(&import::from_bytes(include_bytes!("../../../assets/sample.glb")).unwrap());
    assert!(sample.iter().all(|it| it.severity == Note), "{sample:?}");
}

#[test]
fn every_code_in_the_docs_and_the_sources_has_a_title_and_a_fix() {
    let rows =
        include_str!("../../../docs/findings.md").lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next());
    assert_eq!(rows.collect::<Vec<_>>(), codes().collect::<Vec<_>>());
    assert!(codes().all(|code| title(code) != code && !fix(code).is_empty()));
    let mut paths = vec![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src")];
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if !path.to_string_lossy().contains("tests") {
            let text = std::fs::read_to_string(&path).unwrap_or_default();
            let made = text
                .split("Finding::new(")
                .skip(1)
                .filter_map(|it| it.trim_start().strip_prefix('"')?.split('"').next());
            made.for_each(|code| assert!(!fix(code).is_empty(), "{code} in {}", path.display()));
        }
    }
}

#[test]
fn a_stray_weight_leads_to_its_joint_vertex_and_worst_frame() {
    let it = raised("stray-weight", Warning, |rig, _| weigh(rig, 2, &[(0, 0.7), (2, 0.3)]));
    assert_eq!((it.place.part, it.place.vertex, it.place.node), (Some(PartId(0)), Some(2), Some(FOOT)));
    assert_eq!((it.place.clip, it.place.time_s), (Some(ClipId(0)), Some(0.5)));
    let patch = raised("stray-weight", Warning, |rig, _| (2..5).for_each(|it| weigh(rig, it, &[(2, 1.0)])));
    assert_eq!(patch.count, 3);
    raised("stray-weight", Note, |rig, _| weigh(rig, 2, &[(0, 0.99), (2, 0.01)]));
    missed("stray-weight", |rig, _| weigh(rig, 38, &[(1, 0.7), (2, 0.3)]));
    missed("stray-weight", |rig, _| weigh(rig, 23, &[(1, 0.7), (0, 0.3)]));
}

#[test]
fn repaired_weights_lead_to_the_worst_vertex() {
    let vertex = |it: Finding| (it.place.vertex, it.count);
    assert_eq!(vertex(raised("unweighted-vertex", Error, |rig, _| weigh(rig, 7, &[]))), (Some(7), 1));
    missed("unweighted-vertex", |rig, _| weigh(rig, 7, &[(0, 0.001)]));
    let sums =
        |rig: &mut Builder, _| [(3, 0.9), (5, 0.4), (6, 1.2)].into_iter().for_each(|it| weigh(rig, it.0, &[(0, it.1)]));
    assert_eq!(vertex(raised("weight-sum", Warning, sums)), (Some(5), 3));
    missed("weight-sum", |rig, _| weigh(rig, 7, &[(0, 0.995)]));
    assert_eq!(
        vertex(raised("joint-out-of-range", Error, |rig, _| weigh(rig, 4, &[(0, 0.5), (3, 0.5)]))),
        (Some(4), 1)
    );
    missed("joint-out-of-range", |rig, _| weigh(rig, 4, &[(0, 1.0), (3, 0.0)]));
}

#[test]
fn repaired_keys_lead_to_their_joint_and_time() {
    let keyed = |keys: [(f32, f32); 3]| {
        move |rig: &mut Builder, _| {
            let track = Track::new(Interpolation::Linear, keys.map(|(time_s, it)| (time_s, Vec3::splat(it))));
            rig.clips[0].channels.push(Channel::Scale(FOOT, track));
        }
    };
    let at = |it: Finding| (it.place.node, it.place.time_s);
    assert_eq!(at(raised("key-order", Warning, keyed([(0.0, 1.0), (0.8, 1.0), (0.4, 1.0)]))), (Some(FOOT), Some(0.4)));
    assert_eq!(
        at(raised("non-finite", Error, keyed([(0.0, 1.0), (0.2, f32::NAN), (1.0, 1.0)]))),
        (Some(FOOT), Some(0.2))
    );
    missed("key-order", keyed([(0.0, 1.0), (0.4, 1.0), (0.4, 1.0)]));
    missed("non-finite", keyed([(0.0, 1.0), (0.4, 1e30), (1.0, 1.0)]));
}

#[test]
fn places_follow_removed_nodes_and_attached_parts() {
    let mut broken = leg(1.0);
    weigh(&mut broken, 7, &[]);
    broken.clips[0].channels.push(Channel::Scale(FOOT, ramp(Vec3::ONE, Vec3::NAN, 1.0)));
    let broken = broken.build().unwrap();
    let place =
        |builder: Builder, code| builder.build().unwrap().findings.iter().find(|it| it.code == code).unwrap().place;
    for (gone, blamed) in [(KNEE, Some(NodeId(1))), (FOOT, None)] {
        let mut builder = Builder::from(broken.clone());
        builder.remove_node(gone).unwrap();
        assert_eq!(place(builder, "non-finite").node, blamed);
    }
    let mut host = leg(1.0);
    host.attach(&broken, &[Some(HIP), Some(KNEE), Some(FOOT), None]);
    assert_eq!(place(host.clone(), "unweighted-vertex").part, Some(PartId(1)));
    assert_eq!(place(host, "non-finite").clip, None);
    let mut bare = Builder::from(broken);
    bare.parts.clear();
    assert_eq!(place(bare, "unweighted-vertex"), Default::default());
}

#[test]
fn keys_in_other_units_are_told_from_a_crouch() {
    for factor in [100.0, 0.01] {
        assert_eq!(raised("scale-mismatch", Error, |rig, _| hold(rig, KNEE, factor)).place.node, Some(KNEE));
    }
    raised("scale-mismatch", Error, |rig, _| hold(rig, HIP, 100.0));
    raised("scale-mismatch", Warning, |rig, _| hold(rig, KNEE, 2.54));
    missed("scale-mismatch", |rig, _| hold(rig, KNEE, 1.5));
    missed("scale-mismatch", |rig, _| hold(rig, HIP, 0.1));
    raised("scale-mismatch", Error, |rig, _| {
        rig.parts.clear();
        hold(rig, KNEE, 100.0);
    });
}

#[test]
fn a_posed_rest_is_a_note_and_foreign_bind_matrices_a_warning() {
    let turned = |radians| move |rig: &mut Builder, _| rig.nodes[KNEE.0].rest.rotation = Quat::from_rotation_z(radians);
    assert_eq!(raised("rest-bind-mismatch", Note, turned(0.5)).place.node, Some(KNEE));
    missed("rest-bind-mismatch", turned(0.002));
    raised("rest-bind-mismatch", Warning, |rig, _| rig.skins[0].joint_from_mesh.fill(Affine3A::IDENTITY));
}

#[test]
fn limits_of_engines_are_reported_just_above_them() {
    let joints = |count: usize| {
        move |rig: &mut Builder, _| {
            for index in 3..count {
                let (node, bind) = (
                    rig.add_node(format!("j{index}"), Some(KNEE), Transform::IDENTITY),
                    rig.skins[0].joint_from_mesh[1],
                );
                rig.skins[0].joints.push(node);
                rig.skins[0].joint_from_mesh.push(bind);
            }
        }
    };
    raised("many-joints", Note, joints(257));
    missed("many-joints", joints(256));
    let weights = |weights: &'static [(u16, f32)]| {
        move |rig: &mut Builder, unit| {
            joints(6)(rig, unit);
            weigh(rig, 39, weights);
            rig.clips[0].channels = vec![bend(|frame| 90.0 - 6.0 * (frame - 15.0).abs())];
        }
    };
    let it = raised("many-influences", Warning, weights(&[(1, 0.21), (3, 0.21), (4, 0.2), (5, 0.2), (0, 0.18)]));
    assert_eq!((it.place.vertex, it.place.node, it.place.time_s), (Some(39), Some(HIP), Some(0.5)));
    raised("many-influences", Note, weights(&[(1, 0.39), (3, 0.2), (4, 0.2), (5, 0.2), (0, 0.01)]));
    missed("many-influences", weights(&[(1, 0.4), (3, 0.2), (4, 0.2), (0, 0.2)]));
}

#[test]
fn odd_scales_shared_names_and_moved_meshes_are_found() {
    let scaled = |scale: [f32; 3]| move |rig: &mut Builder, _| rig.nodes[KNEE.0].rest.scale = scale.into();
    raised("joint-scale", Warning, scaled([1.0, 0.0, 1.0]));
    raised("joint-scale", Warning, scaled([-1.0, 1.0, 1.0]));
    raised("joint-scale", Note, scaled([1.0, 1.5, 1.0]));
    missed("joint-scale", scaled([0.01, 0.01, 0.01001]));
    raised("joint-scale", Note, |rig, _| {
        rig.clips[0].channels.push(Channel::Scale(FOOT, ramp(Vec3::ONE, Vec3::ZERO, 1.0)))
    });

    assert_eq!(
        raised("duplicate-name", Warning, |rig, _| rig.nodes[FOOT.0].name = "knee".into()).place.node,
        Some(FOOT)
    );
    missed("duplicate-name", |rig, _| rig.nodes[CARRIER.0].name = "knee".into());
    assert_eq!(
        raised("duplicate-name", Warning, |rig, _| rig.clips.push(rig.clips[0].clone())).place.clip,
        Some(ClipId(1))
    );

    raised("skinned-node-transform", Note, |rig, unit| rig.nodes[CARRIER.0].rest = shifted(unit, 0.0, 0.0));
    missed("skinned-node-transform", |rig, unit| {
        rig.nodes[CARRIER.0].rest = shifted(unit, 0.0, 0.0);
        rig.skins[0].joint_from_mesh.iter_mut().for_each(|it| *it *= Affine3A::from_translation(Vec3::X * unit));
    });
}

#[test]
fn starts_and_ends_of_clips_are_judged() {
    let from = |start_s: f32| {
        move |rig: &mut Builder, _| {
            let track =
                Track::new(Interpolation::Linear, [(start_s, Quat::IDENTITY), (1.0, Quat::from_rotation_z(1.0))]);
            rig.clips[0].channels = vec![Channel::Rotation(KNEE, track)];
        }
    };
    raised("late-first-key", Warning, from(0.5));
    raised("late-first-key", Note, from(1.0 / 30.0));
    missed("late-first-key", from(0.001));
    assert_eq!(raised("loop-seam", Note, from(0.0)).place.time_s, Some(1.0));
    missed("loop-seam", |rig, _| rig.clips[0].channels = vec![bend(|frame| 12.05 * frame)]);

    let walk = |far: f32| {
        move |rig: &mut Builder, unit: f32| {
            let start = rig.nodes[HIP.0].rest.translation;
            rig.clips[0].channels = vec![Channel::Translation(HIP, ramp(start, start + Vec3::X * far * unit, 1.0))];
        }
    };
    assert_eq!(raised("root-travel", Note, walk(2.0)).place.node, Some(HIP));
    missed("root-travel", walk(0.2));
    missed("loop-seam", walk(2.0));
    assert_eq!(raised("foot-slide", Note, walk(2.0)).place.node, Some(FOOT));
    missed("foot-slide", |rig, unit| {
        walk(2.0)(rig, unit);
        let planted = ramp(Vec3::NEG_Y * unit, Vec3::new(-2.0, -1.0, 0.0) * unit, 1.0);
        rig.clips[0].channels.push(Channel::Translation(FOOT, planted));
    });
}

#[test]
fn a_joint_that_one_clip_forgets_is_noted() {
    let other = |node| {
        move |rig: &mut Builder, _| {
            rig.clips
                .push(Clip::new("still", vec![Channel::Rotation(node, ramp(Quat::IDENTITY, Quat::IDENTITY, 1.0))]));
        }
    };
    let it = raised("partly-keyed", Note, other(HIP));
    assert_eq!((it.place.node, it.place.clip), (Some(KNEE), Some(ClipId(1))));
    missed("partly-keyed", other(KNEE));
}

#[test]
fn notes_are_grouped_and_warnings_stay_apart_worst_first() {
    let mut builder = leg(1.0);
    for (index, pop) in [50.0, 90.0, 0.0].into_iter().enumerate() {
        let channel = bend(|frame| frame + if frame == 9.0 { pop } else { 0.0 });
        builder.clips.push(Clip::new(format!("take {index}"), vec![channel]));
    }
    let all = findings(&builder.build().unwrap());
    let outline: Vec<_> = all.iter().map(|it| (it.code, it.count)).collect();
    assert_eq!(outline, [("rotation-pop", 1), ("rotation-pop", 1), ("loop-seam", 3)]);
    assert_eq!([all[0].place.clip, all[1].place.clip], [Some(ClipId(2)), Some(ClipId(1))]);
}
