//! Patches on the wrong joint, twists, normals and sums of weights.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use super::*;

const AROUND: usize = 12;
const RINGS: usize = 61;

/// The leg as a tube of radius 0.2 with outward normals. The ring at each joint is shared evenly with the joint above.
fn tube(builder: &mut Builder, unit: f32) {
    let outward = |vertex: usize| Quat::from_rotation_y(TAU * (vertex % AROUND) as f32 / AROUND as f32) * Vec3::X;
    let points = (0..AROUND * RINGS).map(|it| (0.2 * outward(it)).with_y(3.0 - (it / AROUND) as f32 * 0.05) * unit);
    let quad = |it: usize| {
        let next = it - it % AROUND + (it + 1) % AROUND;
        [it, it + AROUND, next, next, it + AROUND, next + AROUND].map(|corner| corner as u32)
    };
    let mut mesh = Mesh::new("tube", points.collect(), (0..AROUND * (RINGS - 1)).flat_map(quad).collect());
    mesh.normals = (0..AROUND * RINGS).map(outward).collect();
    for ring in (0..AROUND * RINGS).map(|it| (it / AROUND) as u16) {
        let joints = [ring.saturating_sub(1) / 20, (ring / 20).min(2)];
        mesh.influences.push(joints.map(|joint| Influence { joint, weight: 0.5 }));
    }
    builder.meshes[0] = mesh;
}

#[test]
fn a_sound_tube_has_no_findings() {
    let mut builder = leg(1.0);
    tube(&mut builder, 1.0);
    assert_eq!(findings(&builder.build().unwrap()), []);
}

#[test]
fn a_large_patch_on_the_wrong_joint_is_found_whole() {
    let patch = || (2 * AROUND..14 * AROUND).filter(|it| it % AROUND < 8);
    let it = raised("stray-weight", Warning, |rig, unit| {
        tube(rig, unit);
        patch().for_each(|vertex| weigh(rig, vertex, &[(2, 0.8), (0, 0.2)]));
    });
    assert_eq!((it.count, it.place.node), (96, Some(FOOT)));
    assert!(patch().any(|vertex| it.place.vertex == Some(vertex)));
}

#[test]
fn a_loose_piece_may_go_with_the_next_joint_but_not_with_a_stranger() {
    let button = |joint: u16| {
        move |rig: &mut Builder, unit: f32| {
            tube(rig, unit);
            let (mesh, first) = (&mut rig.meshes[0], (AROUND * RINGS) as u32);
            mesh.positions
                .extend([[0.21, 2.8, 0.0], [0.21, 2.82, 0.0], [0.21, 2.8, 0.02]].map(|it| Vec3::from(it) * unit));
            mesh.normals.extend([Vec3::X; 3]);
            mesh.indices.extend(first..first + 3);
            (0..3).for_each(|_| mesh.influences.push([Influence { joint, weight: 1.0 }]));
        }
    };
    assert_eq!(raised("stray-weight", Warning, button(2)).count, 3);
    missed("stray-weight", button(1));
}

#[test]
fn a_roll_collapses_the_skin_and_a_bend_or_dual_quaternions_do_not() {
    let turning = |axis: Vec3, degrees: f32| {
        move |rig: &mut Builder, unit: f32| {
            tube(rig, unit);
            let key = |it: u8| {
                (
                    f32::from(it) / 30.0,
                    Quat::from_axis_angle(axis, degrees.to_radians() * (PI * f32::from(it) / 30.0).sin()),
                )
            };
            rig.clips[0].channels = vec![Channel::Rotation(KNEE, Track::new(Interpolation::Linear, (0..=30).map(key)))];
        }
    };
    let it = raised("twist-collapse", Warning, turning(Vec3::Y, 160.0));
    assert_eq!(
        (it.place.node, it.place.time_s, it.place.vertex.map(|it| it / AROUND)),
        (Some(KNEE), Some(0.5), Some(20))
    );
    assert!(it.message.contains("160°") && it.message.contains("17%"), "{}", it.message);
    raised("twist-collapse", Note, turning(Vec3::Y, 120.0));
    missed("twist-collapse", turning(Vec3::Y, 80.0));
    missed("twist-collapse", turning(Vec3::Z, 160.0));
    missed("twist-collapse", |rig, unit| {
        turning(Vec3::Y, 160.0)(rig, unit);
        rig.skinning = crate::model::Skinning::DualQuaternion;
    });
}

#[test]
fn normals_that_disagree_with_their_faces_are_told_with_their_cause() {
    let with = |change: fn(usize, Vec3) -> Vec3| {
        move |rig: &mut Builder, unit: f32| {
            tube(rig, unit);
            rig.meshes[0].normals.iter_mut().enumerate().for_each(|(vertex, it)| *it = change(vertex, *it));
        }
    };
    assert!(raised("wrong-normals", Warning, with(|_, it| -it)).message.contains("inwards"));
    let turned = raised("wrong-normals", Warning, with(|_, it| Quat::from_rotation_x(FRAC_PI_2) * it));
    assert!(turned.message.contains("90 degrees") && turned.place.part == Some(PartId(0)));
    raised("wrong-normals", Note, with(|vertex, it| if vertex < 10 * AROUND { -it } else { it }));
    missed("wrong-normals", with(|_, it| it + Vec3::Y));
}

#[test]
fn weights_need_add_up_only_where_the_format_says_so() {
    let relative = |weights: &'static [(u16, f32)]| {
        move |rig: &mut Builder, _| {
            rig.has_relative_weights = true;
            weigh(rig, 5, weights);
        }
    };
    raised("weight-sum", Note, relative(&[(0, 0.4)]));
    raised("weight-sum", Warning, relative(&[(0, 1.2), (1, -0.2)]));
    raised("weight-sum", Note, |rig, _| weigh(rig, 5, &[(0, 0.98)]));
}

#[test]
fn a_fault_of_the_whole_file_leads_to_its_root() {
    let it = raised("damaged-data", Warning, |rig, _| {
        rig.findings.push(Finding::new("damaged-data", Warning, "Cut short."))
    });
    assert_eq!(it.place.node, Some(HIP));
}
