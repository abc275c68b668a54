//! What the builder repairs, and editing through it.

use glam::{Quat, Vec3};

use super::Builder;
use crate::fixtures::{assert_all_near, ramp, shifted, skin_at_rest, vertices_at, weighted_mesh};
use crate::model::{Channel, Clip, Influence, Interpolation, Model, NodeId, Part, Track, Transform};

fn codes(model: &Model) -> Vec<&str> {
    model.findings().iter().map(|finding| finding.code).collect()
}

#[test]
fn weights_are_merged_sorted_and_normalised_out_loud() {
    let mut rig = Builder::default();
    let joints = ["a", "b"].map(|name| rig.add_node(name, None, Transform::IDENTITY));
    let mesh = weighted_mesh(&[
        (Vec3::X, &[(0, 0.5), (1, 1.0), (1, 0.5)]),
        (Vec3::Y, &[(0, 0.5), (7, 0.5)]),
        (Vec3::Z, &[(0, f32::NAN), (1, -1.0)]),
    ]);
    let skin = skin_at_rest(&rig, &joints);
    rig.add_part(mesh, joints[0], Some(skin));
    let model = rig.build().unwrap();
    let of = |vertex| model.meshes()[0].influences.of(vertex);
    assert_eq!(of(0), [Influence { joint: 1, weight: 0.75 }, Influence { joint: 0, weight: 0.25 }]);
    assert_eq!((of(1), of(2)), (&[Influence { joint: 0, weight: 1.0 }][..], &[][..]));
    assert_eq!(codes(&model), ["joint-out-of-range", "unweighted-vertex", "weight-sum"]);
}

#[test]
fn numbers_that_are_not_finite_and_keys_out_of_order_are_mended() {
    let mut rig = Builder::default();
    let node = rig.add_node("a", None, shifted(f32::NAN, 0.0, 0.0));
    rig.add_part(weighted_mesh(&[(Vec3::INFINITY, &[])]), node, None);
    let keys = [(1.0, Vec3::X), (0.0, Vec3::Y), (2.0, Vec3::NAN)];
    rig.clips.push(Clip::new("c", vec![Channel::Translation(node, Track::new(Interpolation::Linear, keys))]));
    let model = rig.build().unwrap();
    assert_eq!(codes(&model), ["non-finite", "non-finite", "non-finite", "key-order"]);
    assert_eq!(vertices_at(&model, 0, Some(0.5)), [Vec3::new(0.5, 0.5, 0.0)]);
}

#[test]
fn clips_get_names_of_their_own_without_taking_any_from_the_file() {
    let clips = ["a", "a", "a (2)", "", "Clip 3", "a"].map(|name| Clip::new(name, Vec::new())).to_vec();
    let model = Builder { clips, ..Builder::default() }.build().unwrap();
    let names: Vec<&str> = model.clips().iter().map(|clip| clip.name.as_str()).collect();
    assert_eq!(names, ["a", "a (3)", "a (2)", "Clip 3 (2)", "Clip 3", "a (4)"]);
    assert_eq!(codes(&model), ["duplicate-name"; 2]);
}

/// A chain of three with a skinned part, and one rigid mesh on each of the lower two. The clip moves the last joint.
fn chain(middle_scale: Vec3) -> Builder {
    let mut rig = Builder::default();
    let top = rig.add_node("top", None, shifted(1.0, 0.0, 0.0));
    let rest = Transform { translation: Vec3::Y, rotation: Quat::from_rotation_z(0.7), scale: middle_scale };
    let middle = rig.add_node("middle", Some(top), rest);
    let end = rig.add_node("end", Some(middle), Transform { scale: Vec3::ONE, ..rest });
    let skin = skin_at_rest(&rig, &[end, middle, top]);
    let body = weighted_mesh(&[(Vec3::X, &[(1, 0.5), (2, 0.5)]), (Vec3::Z, &[(0, 1.0)]), (Vec3::ONE, &[])]);
    rig.add_part(body, middle, Some(skin));
    rig.add_part(weighted_mesh(&[(Vec3::ONE, &[])]), middle, None);
    rig.parts.push(Part { node: end, ..rig.parts[1].clone() });
    let channels = vec![
        Channel::Rotation(end, ramp(Quat::IDENTITY, Quat::from_rotation_y(1.0), 1.0)),
        Channel::Translation(end, ramp(Vec3::Y, Vec3::ONE, 1.0)),
        Channel::Translation(middle, ramp(Vec3::Y, Vec3::Y, 1.0)),
    ];
    rig.clips.push(Clip::new("wave", channels));
    rig
}

#[test]
fn removing_any_node_leaves_every_vertex_where_it_rested() {
    for scale in [Vec3::ONE, Vec3::splat(2.0), Vec3::new(2.0, -2.0, 2.0)] {
        for node in 0..3 {
            let (before, mut rig) = (chain(scale).build().unwrap(), chain(scale));
            rig.remove_node(NodeId(node)).unwrap();
            let after = rig.build().unwrap();
            (0..3)
                .for_each(|part| assert_all_near(&vertices_at(&after, part, None), &vertices_at(&before, part, None)));
        }
    }
}

#[test]
fn a_removed_nodes_weights_go_up_and_its_children_still_move_as_they_did() {
    for scale in [Vec3::splat(2.0), Vec3::new(-2.0, 2.0, 2.0)] {
        let (before, mut rig) = (chain(scale).build().unwrap(), chain(scale));
        rig.remove_node(NodeId(1)).unwrap();
        let after = rig.build().unwrap();
        assert_eq!(after.skins()[0].joints, [NodeId(1), NodeId(0)]);
        assert_eq!(after.meshes()[0].influences.of(0), [Influence { joint: 1, weight: 1.0 }]);
        assert_eq!(after.clips()[0].channels.len(), 2);
        for part in 0..3 {
            assert_all_near(&vertices_at(&after, part, Some(0.6)), &vertices_at(&before, part, Some(0.6)));
        }
    }
}

#[test]
fn tangents_turn_and_mirror_with_the_vertices_of_a_removed_node() {
    let mut rig = chain(Vec3::new(2.0, -2.0, 2.0));
    rig.meshes[1].tangents = vec![Vec3::X.extend(1.0); rig.meshes[1].positions.len()];
    rig.remove_node(NodeId(1)).unwrap();
    let tangent = rig.meshes[rig.parts[1].mesh.0].tangents[0];
    assert!(tangent.abs_diff_eq((Quat::from_rotation_z(0.7) * Vec3::X).extend(-1.0), 1e-5), "{tangent}");
}

#[test]
fn a_stated_bind_pose_is_restated_with_the_rest_pose_below_a_removed_node() {
    let mut rig = chain(Vec3::ONE);
    rig.nodes[2].stated_bind = Some(Box::new(rig.nodes[2].rest));
    rig.remove_node(NodeId(1)).unwrap();
    assert!(rig.nodes[1].stated_bind.as_deref() == Some(&rig.nodes[1].rest));
}

#[test]
fn a_node_that_is_missing_in_a_cycle_or_the_last_to_carry_a_part_is_not_removed() {
    let mut rig = chain(Vec3::ONE);
    assert_eq!(rig.remove_node(NodeId(3)).unwrap_err().to_string(), "there is no node 3, only 3 in all");
    let mut looped = rig.clone();
    looped.nodes[0].parent = Some(NodeId(2));
    assert!(looped.remove_node(NodeId(1)).unwrap_err().to_string().contains("cycle"));
    (0..2).for_each(|_| rig.remove_node(NodeId(0)).unwrap());
    assert!(rig.remove_node(NodeId(0)).unwrap_err().to_string().starts_with("node 0 \"end\": no other node"));
    assert_eq!(rig.build().unwrap().nodes().len(), 1);
}
