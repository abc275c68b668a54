//! Normals that do not point the way their triangles face.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::rig::CheckedSkeleton;
use super::words::{as_one, number};
use crate::model::{Finding, PartId, Place, Severity};

/// A triangle is lit wrongly if its corners' mean normal leans further from it than this cosine, 60 degrees.
const LEAST_COSINE: f32 = 0.5;
/// The share of a part's surface that must be wrong for a note, and for a warning. Thin edges and bent normals stay below.
const NOTED: f32 = 0.1;
const SERIOUS: f32 = 0.25;
/// And its area, as a share of the square of the model's size.
const LEAST_AREA: f32 = 0.0005;

struct Face {
    first_vertex: usize,
    area: f32,
    facing: Vec3,
    normal: Vec3,
}

pub(super) fn wrong_normals(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let parts = (0..rig.model.parts.len()).into_par_iter().map(PartId);
    let mut found: Vec<(f32, Finding)> = parts.filter_map(|part| of_part(rig, part)).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (serious, mild): (Vec<Finding>, _) =
        found.into_iter().map(|it| it.1).partition(|it| it.severity > Severity::Note);
    // One exporter's mistake tends to hit every part.
    [serious, mild].iter().filter_map(|group| as_one(group, "part", |place| Some(rig.part(place.part?)))).collect()
}

/// With the area that is lit wrongly.
fn of_part(rig: &CheckedSkeleton<'_>, part: PartId) -> Option<(f32, Finding)> {
    let wrong = |turn: Mat3| lit_faces(rig, part).filter(move |it| it.facing.dot(turn * it.normal) < LEAST_COSINE);
    let area_of = |turn: Mat3| wrong(turn).map(|it| it.area).sum::<f32>();
    let area = Some(area_of(Mat3::IDENTITY)).filter(|&area| area > LEAST_AREA)?;
    let share = Some(area / lit_faces(rig, part).map(|it| it.area).sum::<f32>()).filter(|&share| share > NOTED)?;

    let mends = |turn: Mat3| area_of(turn) < 0.2 * area;
    let cause = if mends(-Mat3::IDENTITY) {
        " They point inwards, or the faces are wound the wrong way."
    } else if [FRAC_PI_2, -FRAC_PI_2].map(Mat3::from_rotation_x).into_iter().any(mends) {
        " They are all turned by 90 degrees about X, as when only the positions were converted to Y up."
    } else {
        ""
    };
    let message = format!(
        "On {}% of the surface of {}, the normals point along the faces or away from them, so it is lit wrongly.{cause}",
        number(100.0 * share),
        rig.part(part),
    );
    let largest = wrong(Mat3::IDENTITY).max_by(|a, b| a.area.total_cmp(&b.area))?;
    let place = Place { part: Some(part), vertex: Some(largest.first_vertex), ..Place::default() };
    let severity = if share > SERIOUS { Severity::Warning } else { Severity::Note };
    Some((area, Finding::new("wrong-normals", severity, message).at(place).times(wrong(Mat3::IDENTITY).count())))
}

/// Those that have normals, and a material that heeds them.
fn lit_faces<'a>(rig: &'a CheckedSkeleton<'_>, part: PartId) -> impl Iterator<Item = Face> + 'a {
    let (model, mesh) = (rig.model, rig.model.mesh_of(part));
    let lit = mesh.surfaces.iter().filter(|it| !it.material.is_some_and(|id| model.materials[id.0].unlit));
    let triangles = lit.flat_map(|surface| mesh.indices[surface.indices.clone()].as_chunks::<3>().0);
    triangles.filter_map(move |corners| {
        let corners = corners.map(|vertex| vertex as usize);
        let normal = corners.iter().map(|&it| mesh.normals.get(it).copied()).sum::<Option<Vec3>>()?.try_normalize()?;
        let across = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a);
        let facing = across(corners.map(|it| mesh.positions[it])).try_normalize()?;
        let area = 0.5 * across(corners.map(|it| rig.bound[part.0][it] / rig.size)).length();
        Some(Face { first_vertex: corners[0], area, facing, normal })
    })
}
