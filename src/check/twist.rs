//! Joints that roll so far against their neighbours that linear skinning wrings the limb thin.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec2, Vec3};

use super::rig::{CheckedSkeleton, Peak};
use crate::model::{Finding, Influence, NodeId, Palette, PartId, Place, Severity, Skinning, Transform};

/// A vertex is shared by two joints if each has this much of it.
const LEAST_WEIGHT: f32 = 0.2;
/// The share of its thickness that a limb keeps, below which there is a note and a warning.
const NOTED: f32 = 0.65;
const SERIOUS: f32 = 0.3;
/// How far the skin must sink to show, as a share of the model's size.
const VISIBLE: f32 = 0.01;
/// Only this many pairs of joints, those with the thickest skin, are followed through the clips.
const MOST_FOLLOWED: usize = 300;

/// The vertex that a roll between two joints would pull in most.
#[derive(Clone, Copy)]
struct Seam {
    part: PartId,
    vertex: usize,
    /// The one that is nearer the root, and the other.
    joints: [NodeId; 2],
    weights: [Influence; 2],
    /// Along the lower joint's bone, in the mesh's space.
    axis: Vec3,
    /// From that bone to the vertex.
    radius: f32,
}

impl Seam {
    /// The share of its radius that the vertex keeps.
    fn thickness(&self, twist_rad: f32) -> f32 {
        let [upper, lower] = self.weights.map(|it| it.weight);
        (Vec2::X * upper + Vec2::from_angle(twist_rad) * lower).length() / (upper + lower)
    }

    fn sinks(&self, twist_rad: f32) -> f32 {
        self.radius * (1.0 - self.thickness(twist_rad))
    }

    /// From 0 to a half turn; 0 where the limb is folded so far that a roll has no meaning.
    fn twist_rad(&self, rig: &CheckedSkeleton<'_>, palette: &Palette) -> f32 {
        let Some(skin) = rig.model.parts[self.part.0].skin else { return 0.0 };
        let matrices = palette.skin_matrices(rig.model, skin);
        let [upper, lower]: [Affine3A; 2] = self.weights.map(|it| matrices[usize::from(it.joint)]);
        let turn: Quat = Transform::from_affine(upper.inverse() * lower).rotation;
        let roll = Vec2::new(turn.w.abs(), turn.xyz().dot(self.axis).abs());
        if roll.length() > 0.7 { 2.0 * roll.to_angle() } else { 0.0 }
    }
}

/// A warning for each joint that collapses its skin, at its worst, and one note for those that only thin it.
pub(super) fn collapses(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let seams = if rig.model.skinning == Skinning::Linear { seams(rig) } else { Vec::new() };
    let peaks = rig.peaks(&seams, |palette, seam| seam.twist_rad(rig, palette));
    let mut thinned: Vec<(&Seam, Peak)> = seams.iter().zip(peaks).collect();
    thinned.retain(|(seam, peak)| seam.thickness(peak.amount) < NOTED && seam.sinks(peak.amount) > VISIBLE * rig.size);
    thinned.sort_by(|a, b| a.0.thickness(a.1.amount).total_cmp(&b.0.thickness(b.1.amount)));

    let mut found: Vec<Finding> = Vec::new();
    for (seam, peak) in thinned {
        let (thickness, [upper, lower]) = (seam.thickness(peak.amount), seam.joints);
        let place = Place { part: Some(seam.part), vertex: Some(seam.vertex), node: Some(lower), ..peak.place() };
        let severity = if thickness < SERIOUS { Severity::Warning } else { Severity::Note };
        if found.iter().any(|it| it.places().any(|known| known.node == place.node)) {
            continue;
        } else if let Some(note) = found.last_mut().filter(|it| it.severity == Severity::Note) {
            note.count += 1;
            note.others.push(place);
            continue;
        }
        let message = format!(
            "The joint {} rolls {:.0}° against {} {}. The skin between them keeps {:.0}% of its thickness, and sinks by {}.",
            rig.node(lower),
            peak.amount.to_degrees(),
            rig.node(upper),
            rig.moment(peak.at),
            100.0 * thickness,
            rig.length(seam.sinks(peak.amount)),
        );
        found.push(Finding::new("twist-collapse", severity, message).at(place));
    }
    found
}

fn seams(rig: &CheckedSkeleton<'_>) -> Vec<Seam> {
    let (model, bones) = (rig.model, bone_directions(rig));
    let mut best: BTreeMap<[NodeId; 2], Seam> = BTreeMap::new();
    for (part, skin) in model.part_ids().filter_map(|part| Some((part, model.parts[part.0].skin?))) {
        let (matrices, joint_of) =
            (rig.bind.skin_matrices(model, skin), |it: Influence| model.skins[skin.0].joints[usize::from(it.joint)]);
        for (vertex, &point) in rig.bound[part.0].iter().enumerate() {
            let &[first, second, ..] = model.mesh_of(part).influences.of(vertex) else { continue };
            let weights = if joint_of(first) < joint_of(second) { [first, second] } else { [second, first] };
            let joints = weights.map(joint_of);
            let Some(along) = bones[joints[1].0].filter(|_| second.weight >= LEAST_WEIGHT) else { continue };
            let radius = (point - rig.bind_position(joints[1])).reject_from_normalized(along).length();
            let mut seam = Seam { part, vertex, joints, weights, axis: along, radius };
            let score = |it: &Seam| it.sinks(PI).min(1.4 * VISIBLE * rig.size) * (1.0 - it.thickness(PI));
            if best.get(&joints).is_none_or(|known| score(&seam) > score(known)) {
                seam.axis = matrices[usize::from(first.joint)].inverse().transform_vector3(along).normalize_or_zero();
                best.insert(joints, seam);
            }
        }
    }
    let is_one_limb = |seam: &Seam| model.ancestors(seam.joints[1]).take(4).any(|above| above == seam.joints[0]);
    let mut seams: Vec<Seam> =
        best.into_values().filter(|it| is_one_limb(it) && it.sinks(PI) > VISIBLE * rig.size).collect();
    seams.sort_by(|a, b| b.sinks(PI).total_cmp(&a.sinks(PI)));
    seams.truncate(MOST_FOLLOWED);
    seams
}

/// The way that each node's bone runs: to its farthest child, or for the end of a chain on from its parent.
fn bone_directions(rig: &CheckedSkeleton<'_>) -> Vec<Option<Vec3>> {
    let offset = |node: NodeId| Some(rig.bind_position(node) - rig.bind_position(rig.model.nodes[node.0].parent?));
    let mut longest = vec![Vec3::ZERO; rig.model.nodes.len()];
    for node in rig.model.node_ids().filter(|node| !rig.holds_part[node.0]) {
        if let Some((parent, bone)) = rig.model.nodes[node.0].parent.zip(offset(node)) {
            longest[parent.0] = if bone.length() > longest[parent.0].length() { bone } else { longest[parent.0] };
        }
    }
    rig.model.node_ids().map(|node| longest[node.0].try_normalize().or_else(|| offset(node)?.try_normalize())).collect()
}
