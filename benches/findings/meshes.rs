//! Plants faults in weights and normals.

use std::collections::BTreeSet;
use std::f32::consts::FRAC_PI_2;

use rigscope::glam::{Quat, Vec3};
use rigscope::import::Builder;
use rigscope::model::{ClipId, Influence, NodeId, PartId, Place};

use crate::dice::Dice;
use crate::faults::{Fault, Patient};

/// A joint is wrong for a patch if it has no weight there, and its bone is this share of the model's size away.
const LEAST_DISTANCE: f32 = 0.05;

/// The vertices of a skinned part that are near one of them, which is drawn evenly from all such parts.
fn patch(patient: &Patient, dice: &mut Dice, radius: f32) -> Option<(usize, BTreeSet<usize>)> {
    let skinned = (0..patient.points.len()).filter(|&part| patient.model.parts()[part].skin.is_some());
    let (part, centre) = dice.pick(skinned.flat_map(|part| patient.points[part].iter().map(move |&it| (part, it))))?;
    let near = patient.points[part].iter().enumerate().filter(|it| it.1.distance(centre) <= radius * patient.size);
    Some((part, near.map(|it| it.0).collect()))
}

fn reweigh(builder: &mut Builder, part: usize, vertices: &BTreeSet<usize>, change: impl Fn(&mut Vec<Influence>)) {
    let mesh = &mut builder.meshes[builder.parts[part].mesh.0];
    let old = std::mem::take(&mut mesh.influences);
    for vertex in 0..mesh.positions.len() {
        let mut weights = old.of(vertex).to_vec();
        if vertices.contains(&vertex) {
            change(&mut weights);
        }
        mesh.influences.push(weights);
    }
}

fn is_within(place: &Place, part: usize, vertices: &BTreeSet<usize>) -> bool {
    place.part == Some(PartId(part)) && place.vertex.is_some_and(|it| vertices.contains(&it))
}

/// From 30% to all of the weight of a patch, whose radius is up to this share of the model's size.
pub fn stray_patch(patient: &Patient, builder: &mut Builder, dice: &mut Dice, most_radius: f32) -> Option<Fault> {
    let radius = most_radius * dice.between(0.1, 1.0);
    let ((part, vertices), model) = (patch(patient, dice, radius)?, &patient.model);
    let (skin, mesh) = (&model.skins()[model.parts()[part].skin?.0], &model.meshes()[model.parts()[part].mesh.0]);
    let (slot, &joint) = dice.pick(skin.joints.iter().enumerate().filter(|it| patient.deforming.contains(it.1)))?;
    let (head, children) =
        (patient.position(joint), (0..model.nodes().len()).filter(|&it| model.nodes()[it].parent == Some(joint)));
    let bones: Vec<Vec3> = children.map(|child| patient.position(NodeId(child)) - head).chain([Vec3::ZERO]).collect();
    let is_apart = |&vertex: &usize| {
        let offset = patient.points[part][vertex] - head;
        let to_bone = |bone: &Vec3| {
            offset.distance(*bone * (offset.dot(*bone) / bone.length_squared().max(1e-30)).clamp(0.0, 1.0))
        };
        mesh.influences.of(vertex).iter().all(|it| usize::from(it.joint) != slot)
            && bones.iter().all(|bone| to_bone(bone) > LEAST_DISTANCE * patient.size)
    };
    if !vertices.iter().all(is_apart) {
        return None;
    }
    let share = dice.between(0.3, 1.2).min(1.0);
    reweigh(builder, part, &vertices, |weights| {
        weights.iter_mut().for_each(|it| it.weight *= 1.0 - share);
        weights.push(Influence { joint: slot as u16, weight: share });
    });
    let description = format!(
        "{share:.2} of {} vertices from {:?} of part {part} on {}",
        vertices.len(),
        vertices.first()?,
        patient.name(joint)
    );
    let fault =
        Fault::new("stray-weight", description, move |it| it.node == Some(joint) && is_within(it, part, &vertices));
    Some(fault.counting_if(move |patient, faulty| {
        let mut clips = patient.model.clips().iter().enumerate().take(8);
        clips.any(|(id, clip)| {
            [0.25, 0.6].iter().any(|at| patient.differs(faulty, part..=part, ClipId(id), at * clip.duration_s))
        })
    }))
}

pub fn unweighted(patient: &Patient, builder: &mut Builder, dice: &mut Dice) -> Option<Fault> {
    let (part, vertices) = patch(patient, dice, 0.02)?;
    reweigh(builder, part, &vertices, Vec::clear);
    Some(Fault::new("unweighted-vertex", format!("part {part}"), move |it| is_within(it, part, &vertices)))
}

/// Only in glTF, which asks for sums of 1.
pub fn short_weights(patient: &Patient, builder: &mut Builder, dice: &mut Dice) -> Option<Fault> {
    patient.path.extension().filter(|it| *it == "glb" || *it == "gltf")?;
    let ((part, vertices), sum) = (patch(patient, dice, 0.02)?, dice.between(0.3, 0.8));
    reweigh(builder, part, &vertices, |weights| weights.iter_mut().for_each(|it| it.weight *= sum));
    Some(Fault::new("weight-sum", format!("{sum:.2} in part {part}"), move |it| is_within(it, part, &vertices)))
}

/// Flips a part's normals, or leaves them Z-up. The part must be lit, and a fifth of the model's size or more.
pub fn wrong_normals(patient: &Patient, builder: &mut Builder, dice: &mut Dice) -> Option<Fault> {
    let is_large = |points: &[Vec3]| points.iter().any(|it| it.distance(points[0]) > 0.2 * patient.size);
    let part = dice.pick((0..patient.points.len()).filter(|&part| is_large(&patient.points[part])))?;
    let (mesh_id, flips) = (builder.parts[part].mesh, dice.below(2) == 0);
    let mesh = &mut builder.meshes[mesh_id.0];
    if mesh.normals.is_empty()
        || mesh.surfaces.iter().any(|it| it.material.is_some_and(|id| builder.materials[id.0].unlit))
    {
        return None;
    }
    mesh.normals.iter_mut().for_each(|it| *it = if flips { -*it } else { Quat::from_rotation_x(FRAC_PI_2) * *it });
    let users: Vec<PartId> =
        (0..builder.parts.len()).filter(|&it| builder.parts[it].mesh == mesh_id).map(PartId).collect();
    let description = format!("part {part}, {}", if flips { "flipped" } else { "turned" });
    Some(Fault::new("wrong-normals", description, move |it| it.part.is_some_and(|part| users.contains(&part))))
}
