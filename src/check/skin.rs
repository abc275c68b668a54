//! How meshes are bound to the skeleton.

use glam::{Affine3A, Vec3};

use super::rig::{CheckedSkeleton, degrees, positions};
use super::words::{likewise, number};
use crate::model::{Finding, NodeId, PartId, Place, Severity, Skin, counted};

pub(crate) const ENGINE_INFLUENCES: usize = 4;
const ENGINE_JOINTS: usize = 256;
/// Only this many vertices, those that lose the most weight, are followed through the clips.
const MOST_FOLLOWED: usize = 1000;
/// Places that are within this share of the model's size are the same.
const SAME: f32 = 0.005;

fn skinned<'a>(rig: &CheckedSkeleton<'a>) -> impl Iterator<Item = (PartId, &'a Skin)> + use<'a> {
    let model = rig.model;
    model.part_ids().filter_map(move |part| Some((part, &model.skins[model.parts[part.0].skin?.0])))
}

/// How far a part's vertices, given in model space, are at most from where its own node would put them.
fn off_its_node(rig: &CheckedSkeleton<'_>, part: PartId, points: &[Vec3]) -> f32 {
    let model_from_mesh = rig.rest.model_from_node[rig.model.parts[part.0].node.0];
    let pairs = rig.model.mesh_of(part).positions.iter().zip(points);
    pairs.map(|(own, point)| model_from_mesh.transform_point3(*own).distance(*point)).fold(0.0, f32::max)
}

/// A posed rest is common and harmless. Bones of another length mean that the bind matrices are not this skeleton's.
pub(super) fn rest_against_bind(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let model = rig.model;
    let (mut count, mut worst) = (0, None::<(f32, PartId, usize, NodeId)>);
    for (part, skin) in skinned(rig) {
        let at_rest = positions(model, &rig.rest, part);
        if off_its_node(rig, part, &at_rest) <= SAME * rig.size {
            continue;
        }
        for (vertex, (rest, bound)) in at_rest.iter().zip(&rig.bound[part.0]).enumerate() {
            let (off, heaviest) = (rest.distance(*bound), model.mesh_of(part).influences.of(vertex).first());
            let Some(heaviest) = heaviest.filter(|_| off > SAME * rig.size) else { continue };
            count += 1;
            if worst.is_none_or(|it| off > it.0) {
                worst = Some((off, part, vertex, skin.joints[usize::from(heaviest.joint)]));
            }
        }
    }
    let Some((off, part, vertex, joint)) = worst else { return Vec::new() };
    let both = |node: NodeId| (model.nodes[node.0].rest, model.bind[node.0]);
    let chain = || std::iter::once(joint).chain(model.ancestors(joint));
    let share = |node: NodeId| {
        let (rest, bind) = both(node);
        let lever = rig.bound[part.0][vertex].distance(rig.bind_position(node));
        let turn = degrees(rest.rotation, bind.rotation).to_radians();
        let stretch = rest.scale.distance(bind.scale) / rest.scale.length().max(bind.scale.length()).max(1e-30);
        rig.in_model(node, rest.translation - bind.translation).length() + lever * (turn + stretch)
    };
    let cause = chain().max_by(|a, b| share(*a).total_cmp(&share(*b))).unwrap_or(joint);
    let bones =
        rig.model.node_ids().filter(|it| rig.is_joint[it.0] && rig.shows[it.0] && !rig.carries[it.0]).filter_map(
            |node| {
                let [a, b] = [both(node).0, both(node).1].map(|it| rig.in_model(node, it.translation).length());
                (a.max(b) > 0.02 * rig.size).then_some(a.max(b) > 2.0 * a.min(b))
            },
        );
    let resized = bones.map(|changed| if changed { 1 } else { -1 }).sum::<i32>() > 0;
    let (severity, how) =
        if resized { (Severity::Warning, ", with bones of other lengths") } else { (Severity::Note, "") };
    let message = format!(
        "The skeleton rests in another pose than the mesh was bound in{how}. That moves {}, and {} most: by {}, chiefly through {}.",
        counted(count, "vertex"),
        rig.vertex(part, vertex),
        rig.length(off),
        rig.node(cause),
    );
    let place = Place { part: Some(part), vertex: Some(vertex), node: Some(cause), ..Place::default() };
    vec![Finding::new("rest-bind-mismatch", severity, message).at(place).times(count)]
}

pub(super) fn many_influences(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let weights = |part, vertex| rig.model.mesh_of(part).influences.of(vertex);
    let (mut over, mut most) = (Vec::new(), 0);
    for (part, skin) in skinned(rig) {
        for vertex in 0..rig.bound[part.0].len() {
            let Some(cut @ [first, ..]) = weights(part, vertex).get(ENGINE_INFLUENCES..) else { continue };
            most = most.max(ENGINE_INFLUENCES + cut.len());
            let lost: f32 = cut.iter().map(|it| it.weight).sum();
            over.push((lost, part, vertex, skin.joints[usize::from(first.joint)]));
        }
    }
    over.sort_by(|a, b| b.0.total_cmp(&a.0));
    let peaks = rig.peaks(&over[..over.len().min(MOST_FOLLOWED)], |palette, &(_, part, vertex, _)| {
        let all = weights(part, vertex);
        rig.skinned(palette, part, vertex, all).distance(rig.skinned(palette, part, vertex, &all[..ENGINE_INFLUENCES]))
    });
    let worst = over.iter().zip(peaks).reduce(|a, b| if b.1.amount > a.1.amount { b } else { a });
    let Some((&(lost, part, vertex, joint), peak)) = worst else { return Vec::new() };
    let effect = if peak.amount > 1e-5 * rig.size {
        format!("put it {} off {}", rig.length(peak.amount), rig.moment(peak.at))
    } else {
        "not show it in any pose here".to_owned()
    };
    let message = format!(
        "More than 4 joints, and up to {most}, share {}. An engine that keeps 4 would drop {}% of the weight of {} and {effect}.",
        counted(over.len(), "vertex"),
        number(100.0 * lost),
        rig.vertex(part, vertex),
    );
    let severity = if peak.amount > 0.05 * rig.size { Severity::Warning } else { Severity::Note };
    let place = Place { part: Some(part), vertex: Some(vertex), node: Some(joint), ..peak.place() };
    vec![Finding::new("many-influences", severity, message).at(place).times(over.len())]
}

pub(super) fn many_joints(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let mut over: Vec<(PartId, &Skin)> = skinned(rig).filter(|it| it.1.joints.len() > ENGINE_JOINTS).collect();
    over.sort_by_key(|it| std::cmp::Reverse(it.1.joints.len()));
    let Some(&(part, skin)) = over.first() else { return Vec::new() };
    let message = format!(
        "The skin of {} has {} joints, and many engines stop at {ENGINE_JOINTS}.{}",
        rig.part(part),
        skin.joints.len(),
        likewise("part", over[1..].iter().map(|it| rig.part(it.0)).collect()),
    );
    let place = Place { part: Some(part), node: Some(skin.joints[ENGINE_JOINTS]), ..Place::default() };
    vec![Finding::new("many-joints", Severity::Note, message).at(place).times(over.len())]
}

/// A transform that the bind matrices repeat, as those of FBX do, is no fault: the mesh is where its node says.
pub(super) fn node_transforms(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let model = rig.model;
    let moved = skinned(rig).filter_map(|(part, _)| {
        let node = model.parts[part.0].node;
        if model.nodes[node.0].rest.to_affine().abs_diff_eq(Affine3A::IDENTITY, 1e-6) {
            return None;
        }
        let at_rest = positions(model, &rig.rest, part);
        let off = off_its_node(rig, part, &rig.bound[part.0]).min(off_its_node(rig, part, &at_rest));
        (off > 0.001 * rig.size).then_some((off, part, node))
    });
    let mut moved: Vec<_> = moved.collect();
    moved.sort_by(|a, b| b.0.total_cmp(&a.0));
    let Some(&(off, part, node)) = moved.first() else { return Vec::new() };
    let message = format!(
        "The skinned mesh {} has a transform of its own, which its skin ignores, as glTF asks. A program that applies it puts the mesh up to {} away.{}",
        rig.part(part),
        rig.length(off),
        likewise("part", moved[1..].iter().map(|it| rig.part(it.1)).collect()),
    );
    let place = Place { part: Some(part), node: Some(node), ..Place::default() };
    vec![Finding::new("skinned-node-transform", Severity::Note, message).at(place).times(moved.len())]
}
