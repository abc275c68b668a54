use super::*;
use crate::fixtures::{skin_at_rest, vertices_at, weighted_mesh};
use crate::model::{Influence, Influences, Mesh, PartId};

/// A strip two vertices wide down the chain: rows 0 to 9 on the hips, 10 to 19 on the knee, and the rest on its end.
fn strip(weights_of: impl Fn(usize) -> Option<Vec<(u16, f32)>>) -> Builder {
    let mut builder = Builder::from(chain(vec![bend(30, |frame| 2.0 * frame)]));
    let positions = (0..62).map(|it| Vec3::new((it % 2) as f32 * 0.05, 1.0 - (it / 2) as f32 * 0.05, 0.0));
    let mut mesh = Mesh::new("strip", positions.collect(), (0..60).flat_map(|it| [it, it + 1, it + 2]).collect());
    for vertex in 0..62 {
        let weights = weights_of(vertex).unwrap_or(vec![((vertex as u16 / 20).min(2), 1.0)]);
        mesh.influences.push(weights.into_iter().map(|(joint, weight)| Influence { joint, weight }));
    }
    let skin = skin_at_rest(&builder, &[0, 1, 2].map(NodeId));
    builder.add_part(mesh, NodeId(0), Some(skin));
    builder
}

fn listed(influences: &Influences) -> Vec<Vec<(u16, f32)>> {
    let of = |vertex: usize| {
        influences.of(vertex).iter().map(|it| (it.joint, (it.weight * 1000.0).round() / 1000.0)).collect()
    };
    (0..influences.vertex_count()).map(of).collect()
}

fn healthy() -> Vec<Vec<(u16, f32)>> {
    listed(&strip(|_| None).meshes[0].influences)
}

#[test]
fn a_stray_patch_goes_whole_and_the_joint_keeps_its_own_vertices() {
    let weights = |vertex| match vertex {
        0 => Some(vec![(0, 0.7), (2, 0.3)]),
        4..=11 => Some(vec![(2, 1.0)]),
        _ => None,
    };
    let model = strip(weights).build().unwrap();
    assert_eq!(listed(&remove_stray_weights(&Subject::new(&model), PartId(0), NodeId(2)).unwrap()), healthy());
    assert!(remove_stray_weights(&Subject::new(&model), PartId(0), NodeId(1)).unwrap_err().is_needless());
}

#[test]
fn a_hole_fills_from_its_rim_with_the_nearer_neighbours_counting_more() {
    let model = strip(|vertex| ((2..12).contains(&vertex) || vertex == 20).then(Vec::new)).build().unwrap();
    let mut wanted = healthy();
    // Three of its neighbours are one step away, two of them on the knee; the fourth is on the hips, √2 steps away.
    wanted[20] = vec![(1, 0.54), (0, 0.46)];
    assert_eq!(listed(&fill_weights(&Subject::new(&model), PartId(0)).unwrap()), wanted);
}

#[test]
fn a_loose_piece_follows_what_it_lies_on_and_a_distant_one_is_refused() {
    let with_button = |z: f32| {
        let mut builder = strip(|_| None);
        let mesh = &mut builder.meshes[0];
        mesh.positions.extend(Vec3::AXES.map(|corner| Vec3::new(0.0, 0.25, z) + corner * 0.01));
        mesh.indices.extend([62, 63, 64]);
        (0..3).for_each(|_| mesh.influences.push([]));
        fill_weights(&Subject::new(&builder.build().unwrap()), PartId(0))
    };
    assert_eq!(listed(&with_button(0.02).unwrap())[62..], [[(1, 1.0)]; 3]);
    assert_eq!(with_button(1.0).unwrap_err(), Refusal::NoNeighbours);
}

#[test]
fn a_limit_drops_the_joint_that_another_can_stand_in_for_and_not_the_lightest() {
    let mut builder = Builder::from(chain(vec![bend(30, |frame| 2.0 * frame)]));
    let skin = skin_at_rest(&builder, &[0, 1, 2].map(NodeId));
    // The end moves just as the knee does, so the two are one joint to this vertex.
    builder.add_part(weighted_mesh(&[(Vec3::Y * 0.1, &[(1, 0.45), (2, 0.35), (0, 0.2)])]), NodeId(0), Some(skin));
    let given = builder.build().unwrap();
    let mut model = given.clone();
    model.set_influences(limit_influences(&Subject::new(&given), 2.try_into().unwrap()).unwrap());
    let weights = model.meshes[0].influences.of(0);
    assert!(weights.len() == 2 && weights[1].joint == 0 && (weights[1].weight - 0.2).abs() < 0.002, "{weights:?}");
    assert!(vertices_at(&model, 0, Some(1.0))[0].distance(vertices_at(&given, 0, Some(1.0))[0]) < 1e-3);
    assert!(limit_influences(&Subject::new(&given), 3.try_into().unwrap()).unwrap_err().is_needless());
}
