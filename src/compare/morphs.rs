//! Changes to a part's morph targets.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};

use super::change::{Change, Kind};
use super::pairs::Pairs;
use super::parts::PairedPart;
use super::surface::Worst;
use super::versions::Versions;
use crate::check::words::number;
use crate::model::{Bounds, Mesh, MorphTarget, Place, counted};

/// By name, and then by the box around their shifts.
pub(super) fn pair([before, after]: [&Mesh; 2], new_from_old: Affine3A) -> Pairs {
    let mut pairs = Pairs::new(before.morphs.len(), after.morphs.len());
    pairs.join_equal(|old| &before.morphs[old].name, |new| &after.morphs[new].name);
    let outlines = |mesh: &Mesh, placed: Affine3A, singles: Vec<usize>| -> HashMap<usize, (Bounds, Vec3)> {
        let outline = |target: usize| {
            let deltas = &mesh.morphs[target].deltas;
            let farthest = deltas.iter().map(|it| it.position.length()).fold(0.0, f32::max);
            let moved = deltas.iter().filter(|it| it.position.length() > 0.5 * farthest);
            let places: Bounds = moved.map(|it| placed.transform_point3(mesh.positions[it.vertex as usize])).collect();
            (
                target,
                (
                    deltas.iter().map(|it| placed.transform_vector3(it.position)).chain([Vec3::ZERO]).collect(),
                    places.center(),
                ),
            )
        };
        singles.into_iter().map(outline).collect()
    };
    let (olds, news) =
        (outlines(before, new_from_old, pairs.removed()), outlines(after, Affine3A::IDENTITY, pairs.added()));
    pairs.join_nearest(|old, new| {
        let ((old_shifts, old_middle), (new_shifts, new_middle)) = (olds[&old], news[&new]);
        let gap = old_shifts.min.distance(new_shifts.min)
            + old_shifts.max.distance(new_shifts.max)
            + old_middle.distance(new_middle);
        (gap <= 0.1 * new_shifts.diagonal()).then_some(gap)
    });
    pairs
}

pub(super) fn changes(versions: &Versions<'_>, part: &PairedPart) -> Vec<Change> {
    let (new, [before, after]) = (&versions.new, part.meshes(versions));
    let change = |morph: &MorphTarget, vertex: Option<usize>, what: String| {
        let message = format!("The morph \"{}\" of {} {what}.", morph.name, new.part(part.new));
        Change::new(Kind::Morph, Place { vertex, ..Place::of_part(part.new) }, message)
    };
    let mut changes = Vec::new();
    for morph in part.morphs.removed().into_iter().map(|old| &before.morphs[old]) {
        let shifts = morph.deltas.iter().map(|it| part.new_from_old.transform_vector3(it.position).length());
        changes.push(change(morph, None, "is gone".to_owned()).by(shifts.fold(0.0, f32::max) * part.unit / new.size));
    }
    changes.extend(part.morphs.added().into_iter().map(|new| change(&after.morphs[new], None, "is new".to_owned())));
    for (from, to) in part.morphs.all() {
        let (old_morph, new_morph) = (&before.morphs[from], &after.morphs[to]);
        let reshaped = reshaping(versions, part, [old_morph, new_morph]);
        let [old_weight, new_weight] =
            [versions.old.model.parts[part.old.0].morph_weights[from], new.model.parts[part.new.0].morph_weights[to]];
        let words = [
            (old_morph.name != new_morph.name).then(|| format!("was called \"{}\"", old_morph.name)),
            reshaped.as_ref().map(|it| {
                format!("moves {} otherwise, by up to {}", counted(it.count, "vertex"), new.length(it.amount))
            }),
            ((old_weight - new_weight).abs() > 0.01)
                .then(|| format!("rests at {} in place of {}", number(new_weight), number(old_weight))),
        ];
        let words: Vec<String> = words.into_iter().flatten().collect();
        if !words.is_empty() {
            let (vertex, amount) = reshaped.map_or((None, 0.0), |it| (Some(it.vertex), it.amount));
            changes.push(change(new_morph, vertex, words.join(", and ")).by(amount / new.size));
        }
    }
    changes
}

/// Only the vertices that either moves are visited, since a face may have hundreds of morphs.
fn reshaping(versions: &Versions<'_>, part: &PairedPart, [old, new]: [&MorphTarget; 2]) -> Option<Worst> {
    let shifts = |morph: &MorphTarget, placed: Affine3A| -> HashMap<usize, Vec3> {
        morph.deltas.iter().map(|it| (it.vertex as usize, placed.transform_vector3(it.position))).collect()
    };
    let (before, after, meshes) =
        (shifts(old, part.new_from_old), shifts(new, Affine3A::IDENTITY), part.meshes(versions));
    let mut moved: Vec<usize> =
        before.keys().flat_map(|&old| part.partners_of_old.of(old)).chain(after.keys().copied()).collect();
    moved.sort_unstable();
    moved.dedup();
    let difference = |new: usize| {
        let shift = |of: &HashMap<usize, Vec3>, vertex: usize| of.get(&vertex).copied().unwrap_or_default();
        let (least, old) = part.partners_of_new.best(new, |old| shift(&before, old).distance(shift(&after, new)))?;
        part.is_shared(versions, meshes, [old, new]).then_some((least * part.unit, new))
    };
    // Faces move little, so they are held to a finer measure.
    Worst::of(moved.into_iter().filter_map(difference), 0.3 * versions.tolerance())
}
