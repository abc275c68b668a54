//! Finds what the camera has to hold through all the poses of a film.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::error::{Error, report};
use super::subject::Subject;
use crate::import::Progress;
use crate::model::Bounds;

/// Vertices times poses that framing a film may skin, within the counts of poses below.
const MOST_SKINNED: usize = 2_000_000;
const FEWEST_POSES: usize = 8;
const MOST_POSES: usize = 120;

/// What the subject passes through, as seen by a camera that follows it. A film's last frame comes before the end.
pub(super) fn swept_points(subject: &mut Subject<'_>, frames: usize, progress: &Progress) -> Result<Vec<Vec3>, Error> {
    let (model, mut all) = (subject.document.model(), Vec::new());
    let vertices: usize = subject.look.shown_parts().map(|part| model.mesh_of(part).positions.len()).sum();
    let most =
        if subject.duration_s > 0.0 { (MOST_SKINNED / vertices.max(1)).clamp(FEWEST_POSES, MOST_POSES) } else { 1 };
    let poses = frames.min(most);
    for pose in 0..poses {
        report(progress, "Framing", 0.0)?;
        let frame = pose * (frames - 1) / (poses - 1).max(1);
        let moment = (subject.frame_at)(subject.duration_s * frame as f64 / frames as f64);
        let points = subject.points(&moment);
        let crowd = moment.extras.crowd.iter().flat_map(|crowd| crowd.bounds.corners());
        all.extend(points.into_iter().chain(crowd).map(|point| point - moment.followed));
    }
    Ok(all)
}

/// Rings round the shape that the points sweep as they turn about the upright through their middle.
pub(super) fn turned_points(points: &[Vec3]) -> Vec<Vec3> {
    const LAYERS: usize = 32;
    const SPOKES: usize = 32;
    let bounds: Bounds = points.iter().copied().collect();
    let (middle, layer_height) = (bounds.center(), (bounds.max.y - bounds.min.y) / LAYERS as f32);
    let mut radii = [0.0f32; LAYERS + 1];
    for point in points.iter().filter(|point| point.is_finite()) {
        let layer = (((point.y - bounds.min.y) / layer_height).round() as usize).min(LAYERS);
        radii[layer] = radii[layer].max(point.xz().distance(middle.xz()));
    }
    let ring = |(layer, radius): (usize, f32)| {
        (0..SPOKES).map(move |spoke| {
            let ground = middle.xz() + radius * Vec2::from_angle(TAU * spoke as f32 / SPOKES as f32);
            Vec3::new(ground.x, bounds.min.y + layer as f32 * layer_height, ground.y)
        })
    };
    radii.into_iter().enumerate().flat_map(ring).collect()
}
