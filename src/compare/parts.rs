//! Pairs the parts of two models, and their vertices.

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::change::{Change, Kind};
use super::pairs::Pairs;
use super::partners::Partners;
use super::versions::Versions;
use super::{morphs, weights};
use crate::anim::model_from_vertex;
use crate::check::rig::{CheckedSkeleton, positions};
use crate::model::{Bounds, Mesh, PartId, Place, counted};

/// Parts with other names are the same if their boxes differ by less than this share of their size.
const LIKENESS: f32 = 0.05;

#[derive(Debug)]
pub(super) struct PairedPart {
    pub old: PartId,
    pub new: PartId,
    /// Takes the old mesh to the new one's space. Formats differ in how much of a placement they leave in the vertices.
    pub new_from_old: Affine3A,
    /// The length in model space of a unit of the new mesh.
    pub unit: f32,
    /// Whether the vertices pair off in order, however far they have moved.
    pub is_in_order: bool,
    pub partners_of_new: Partners,
    pub partners_of_old: Partners,
    /// For each new vertex, the one old vertex that is most like it, if there is any.
    pub counterparts: Vec<Option<u32>>,
    pub morphs: Pairs,
}

impl PairedPart {
    fn new(versions: &Versions<'_>, [old, new]: [PartId; 2]) -> Self {
        let [before, after] = [versions.old.model.mesh_of(old), versions.new.model.mesh_of(new)];
        let placement = |rig: &CheckedSkeleton<'_>, part: PartId| model_from_vertex(rig.model, &rig.bind, part, 0);
        let model_from_new = placement(&versions.new, new);
        let through_model = model_from_new.inverse()
            * Affine3A::from_scale(Vec3::splat(versions.scale))
            * placement(&versions.old, old);
        let moved_by =
            |new_from_old: Affine3A| before.positions.iter().map(move |&it| new_from_old.transform_point3(it));
        let misfit = |new_from_old: Affine3A| {
            box_gap(moved_by(new_from_old).collect(), after.positions.iter().copied().collect())
        };
        let unit = Some(model_from_new.matrix3.determinant().abs().cbrt()).filter(|it| it.is_normal()).unwrap_or(1.0);
        let slack = versions.tolerance() / unit;
        let fits_better = through_model.is_finite() && misfit(through_model) + 0.1 * slack < misfit(Affine3A::IDENTITY);
        let new_from_old = if fits_better { through_model } else { Affine3A::IDENTITY };

        let moved: Vec<Vec3> = moved_by(new_from_old).collect();
        let stayed = moved.iter().zip(&after.positions).filter(|(a, b)| a.distance(**b) <= slack).count();
        // Meshes with a vertex for each corner have equal indices in any order, so it takes more than that.
        let is_in_order = before.indices == after.indices
            && moved.len() == after.positions.len()
            && (2 * stayed > moved.len()
                || (!after.uvs.is_empty()
                    && before.uvs == after.uvs
                    && after.uvs.iter().any(|&it| it != after.uvs[0])));
        let partners = |own: &[Vec3], others: &[Vec3]| {
            if is_in_order { Partners::in_order(own.len()) } else { Partners::nearest(own, others, 0.25 * slack) }
        };
        let (partners_of_new, partners_of_old) =
            rayon::join(|| partners(&after.positions, &moved), || partners(&moved, &after.positions));
        let counterpart = |vertex: usize| {
            let difference = |other: usize| {
                if is_in_order { 0.0 } else { weights::difference(versions, (old, other), (new, vertex)) }
            };
            partners_of_new.best(vertex, difference).map(|(_, other)| other as u32)
        };
        let counterparts = (0..after.positions.len()).into_par_iter().with_min_len(4096).map(counterpart).collect();
        let morphs = morphs::pair([before, after], new_from_old);
        Self { old, new, new_from_old, unit, is_in_order, partners_of_new, partners_of_old, counterparts, morphs }
    }

    pub fn meshes<'a>(&self, versions: &Versions<'a>) -> [&'a Mesh; 2] {
        [versions.old.model.mesh_of(self.old), versions.new.model.mesh_of(self.new)]
    }

    /// From an old vertex to a new one, as a length in model space.
    pub fn gap(&self, [before, after]: [&Mesh; 2], old: usize, new: usize) -> f32 {
        self.new_from_old.transform_point3(before.positions[old]).distance(after.positions[new]) * self.unit
    }

    /// Each new vertex, after its counterpart.
    pub fn paired_vertices(&self) -> impl Iterator<Item = [usize; 2]> {
        self.counterparts.iter().enumerate().filter_map(|(new, old)| Some([(*old)? as usize, new]))
    }

    /// Whether an old and a new vertex are the same one, and not just near.
    pub fn is_shared(&self, versions: &Versions<'_>, meshes: [&Mesh; 2], [old, new]: [usize; 2]) -> bool {
        self.is_in_order || self.gap(meshes, old, new) <= versions.tolerance()
    }

    pub fn shared_vertices(&self, versions: &Versions<'_>) -> impl Iterator<Item = [usize; 2]> {
        self.paired_vertices().filter(move |&pair| self.is_shared(versions, self.meshes(versions), pair))
    }

    pub fn rides_on_its_node(&self, versions: &Versions<'_>) -> bool {
        versions.new.model.parts[self.new.0].skin.is_none()
    }

    /// How far the rest pose has moved the vertices that have not moved in the mesh: the most, and that vertex.
    pub fn shift_at_rest(&self, versions: &Versions<'_>) -> (f32, usize) {
        let (Versions { old, new, scale, .. }, meshes) = (versions, self.meshes(versions));
        let (before, after) = (positions(old.model, &old.rest, self.old), positions(new.model, &new.rest, self.new));
        let unmoved = self
            .shared_vertices(versions)
            .filter(|&[old, new]| self.gap(meshes, old, new) <= 0.5 * versions.tolerance());
        let shifts = unmoved.map(|[old, new]| ((before[old] * *scale).distance(after[new]), new));
        shifts.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    }
}

fn box_gap(a: Bounds, b: Bounds) -> f32 {
    a.min.distance(b.min).max(a.max.distance(b.max))
}

/// By their nodes and names, and then by the room that they take.
pub(super) fn pair(versions: &Versions<'_>) -> (Pairs, Vec<PairedPart>) {
    let Versions { old, new, nodes, scale } = versions;
    let (before, after) = (&old.model.parts, &new.model.parts);
    let mut pairs = Pairs::new(before.len(), after.len());
    pairs.join_equal(
        |it| (nodes.new_of(before[it].node.0), &before[it].name),
        |it| (Some(after[it].node.0), &after[it].name),
    );
    pairs.join_equal(|it| &before[it].name, |it| &after[it].name);
    let boxes = |rig: &CheckedSkeleton<'_>, scale: f32| -> Vec<Bounds> {
        rig.bound.iter().map(|points| points.iter().map(|&it| it * scale).collect()).collect()
    };
    let (old_boxes, new_boxes) = (boxes(old, *scale), boxes(new, 1.0));
    pairs.join_nearest(|old, new| {
        Some(box_gap(old_boxes[old], new_boxes[new])).filter(|&gap| gap <= LIKENESS * new_boxes[new].diagonal())
    });
    let has_vertices = |&(from, to): &(usize, usize)| !old.bound[from].is_empty() && !new.bound[to].is_empty();
    let paired = pairs
        .all()
        .into_par_iter()
        .filter(has_vertices)
        .map(|(old, new)| PairedPart::new(versions, [old, new].map(PartId)));
    let paired = paired.collect();
    (pairs, paired)
}

/// A part of no size only stands in for morphs, in a file of clips.
pub(super) fn changes(Versions { old, new, .. }: &Versions<'_>, pairs: &Pairs) -> Vec<Change> {
    let change = |kind: Kind, rig: &CheckedSkeleton<'_>, part: usize, fate: &str| {
        let size = Some(rig.bound[part].iter().copied().collect::<Bounds>().diagonal()).filter(|&size| size > 0.0)?;
        let (part, triangles) = (PartId(part), rig.model.mesh_of(PartId(part)).indices.len() / 3);
        let message = format!("The part {}, of {}, is {fate}.", rig.part(part), counted(triangles, "triangle"));
        Some(Change::new(kind, Place::of_part(part), message).by(size / rig.size))
    };
    let removed =
        pairs.removed().into_iter().filter_map(|part| change(Kind::PartRemoved, old, part, "gone")).map(Change::in_old);
    removed.chain(pairs.added().into_iter().filter_map(|part| change(Kind::PartAdded, new, part, "new"))).collect()
}
