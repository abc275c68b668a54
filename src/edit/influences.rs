//! Limits how many joints a vertex follows, with the weights that best keep its motion.
//!
//! Over a spread of poses, each joint alone would put a vertex at some offset from where it should be. With weights `w`, the
//! squared error is `w·Gw`, where `G` holds the dot products of those offsets. Joints are dropped one at a time, each time
//! the one that the others can best stand in for.

use std::num::NonZeroUsize;

use glam::{Affine3A, Quat, Vec3};
use rayon::prelude::*;

use super::weights::{normalise, packed};
use super::{Refusal, Subject};
use crate::anim::humanoid::least_by;
use crate::anim::plain::sample;
use crate::model::{ClipId, Influence, Influences, MeshId, Model, Palette, Pose};

/// About how many poses are taken from the clips.
const POSES: usize = 96;
/// Further poses in which every joint is turned a little, so that one that no clip moves still keeps its vertices.
const TRIAL_POSES: usize = 6;
const TRIAL_RAD: f32 = 0.1;
/// Only this many of a vertex's heaviest joints are chosen from.
const MOST_CANDIDATES: usize = 12;

/// New influences for each mesh that has a vertex with too many.
pub(crate) fn limit_influences(
    subject: &Subject<'_>,
    most: NonZeroUsize,
) -> Result<Vec<(MeshId, Influences)>, Refusal> {
    let model = subject.model;
    let mut over: Vec<_> = model.parts.iter().filter_map(|part| Some((part.mesh, part.skin?))).collect();
    over.sort_by_key(|(mesh, _)| *mesh);
    over.dedup_by_key(|(mesh, _)| *mesh);
    over.retain(|(mesh, _)| model.meshes[mesh.0].influences.most() > most.get());
    if over.is_empty() {
        return Err(Refusal::Needless("no vertex follows more joints than that"));
    }
    let palettes: Vec<Palette> = poses(model).iter().map(|pose| Palette::new(model, pose)).collect();
    let refitted = over.into_iter().map(|(id, skin)| {
        let (mesh, skins) =
            (&model.meshes[id.0], Vec::from_iter(palettes.iter().map(|it| it.skin_matrices(model, skin))));
        let of_vertex = |(vertex, &point): (usize, &Vec3)| refit(mesh.influences.of(vertex), point, &skins, most.get());
        (id, packed(mesh.positions.par_iter().enumerate().map(of_vertex).collect()))
    });
    Ok(refitted.collect())
}

fn poses(model: &Model) -> Vec<Pose> {
    let clips: Vec<usize> = (0..model.clips.len()).filter(|&clip| !model.clips[clip].channels.is_empty()).collect();
    let count = if clips.is_empty() { 0 } else { POSES.max(clips.len().min(4 * POSES)) };
    // Steps of the golden ratio spread evenly, and fall in with no cycle.
    let spread = |index: usize| (index as f64 * 0.618_033_988_75).fract() as f32;
    let of_clips = (0..count).map(|index| {
        let (clip, mut pose) = (clips[index * clips.len() / count], Pose::default());
        sample(model, ClipId(clip), spread(index) * model.clips[clip].duration_s, &mut pose);
        pose
    });
    let trials = (0..TRIAL_POSES).map(|trial| {
        let mut pose = Pose::bind(model);
        for (node, local) in pose.locals.iter_mut().enumerate() {
            let axis = Vec3::from(
                [0, 1, 2].map(|lane| spread(((3 * (node * TRIAL_POSES + trial) + lane) % 9973).pow(2)) - 0.5),
            );
            local.rotation *= Quat::from_axis_angle(axis.normalize_or(Vec3::X), TRIAL_RAD);
        }
        pose
    });
    of_clips.chain(trials).collect()
}

/// `skins` has the skin's matrices in each pose.
fn refit(given: &[Influence], point: Vec3, skins: &[&[Affine3A]], most: usize) -> Vec<Influence> {
    if given.len() <= most {
        return given.to_vec();
    }
    if most >= MOST_CANDIDATES {
        let mut heaviest = given[..most].to_vec();
        normalise(&mut heaviest);
        return heaviest;
    }
    let count = given.len().min(MOST_CANDIDATES);
    let (mut products, mut offsets) = (vec![vec![0.0f64; count]; count], Vec::new());
    for matrices in skins {
        offsets.clear();
        offsets.extend(given.iter().map(|it| matrices[usize::from(it.joint)].transform_point3(point).as_dvec3()));
        let wanted: glam::DVec3 = offsets.iter().zip(given).map(|(place, it)| *place * f64::from(it.weight)).sum();
        offsets.iter_mut().for_each(|offset| *offset -= wanted);
        for (row, offset) in products.iter_mut().zip(&offsets) {
            row.iter_mut().zip(&offsets).for_each(|(product, other)| *product += offset.dot(*other));
        }
    }
    // A slight pull towards the given weights settles the choice between joints that always move alike.
    let pull = 1e-6 * (0..count).map(|at| products[at][at]).sum::<f64>() + 1e-30;
    let weight = |at: usize| f64::from(given[at].weight);
    for (a, row) in products.iter_mut().enumerate() {
        row.iter_mut().enumerate().for_each(|(b, it)| *it += pull * (f64::from(a == b) + 1.0 - weight(a) - weight(b)));
    }

    let mut kept: Vec<(usize, f64)> = (0..count).map(|at| (at, weight(at))).collect();
    while kept.len() > most {
        let without =
            |gone: usize| best_weights(&products, kept.iter().map(|it| it.0).filter(|&it| it != gone).collect());
        let error = |weights: &Vec<(usize, f64)>| {
            let pairs = weights.iter().flat_map(|a| weights.iter().map(move |b| (a, b)));
            (pairs.map(|(a, b)| a.1 * b.1 * products[a.0][b.0]).sum::<f64>() / pull) as f32
        };
        let best = least_by(kept.iter().filter_map(|it| without(it.0)), error);
        kept = best.unwrap_or_else(|| kept[..kept.len() - 1].to_vec());
    }
    let mut weights: Vec<Influence> =
        kept.iter().map(|&(at, weight)| Influence { weight: weight as f32, ..given[at] }).collect();
    normalise(&mut weights);
    weights
}

/// The positive weights of least error that add up to 1, on these joints or fewer. `None` if the numbers give out.
fn best_weights(products: &[Vec<f64>], mut joints: Vec<usize>) -> Option<Vec<(usize, f64)>> {
    loop {
        // They are in proportion to the solution of `G w = 1`. `G` is positive definite, so it needs no pivoting.
        let count = joints.len();
        let mut rows: Vec<Vec<f64>> =
            joints.iter().map(|&a| joints.iter().map(|&b| products[a][b]).chain([1.0]).collect()).collect();
        for at in 0..count {
            let pivot = rows[at].clone();
            for (_, row) in rows.iter_mut().enumerate().filter(|(other, _)| *other != at) {
                let factor = row[at] / pivot[at];
                row.iter_mut().zip(&pivot).for_each(|(own, above)| *own -= factor * above);
            }
        }
        let shares: Vec<f64> = rows.iter().enumerate().map(|(at, row)| row[count] / row[at]).collect();
        let sum = Some(shares.iter().sum::<f64>()).filter(|sum| sum.is_normal() && *sum > 0.0)?;
        match least_by(0..count, |&at| (shares[at] / sum) as f32).filter(|&at| shares[at] < 1e-5 * sum) {
            Some(lightest) => _ = joints.remove(lightest),
            None => return Some(joints.into_iter().zip(shares.into_iter().map(|share| share / sum)).collect()),
        }
    }
}
