//! When points of a body, such as its heels and toes, are on the ground and when they are planted there.
//!
//! Retargeting, the check for sliding feet and the edits that work on feet all ask here. Lengths are in legs.

use glam::Vec3;

use super::geometry::{fading, least_by, quantile};

/// A point is planted up to the first speed, and not at all from the second, in legs a second.
const STILL: [f32; 2] = [0.3, 0.8];
/// The same for being on the ground, by its height.
const DOWN: [f32; 2] = [0.02, 0.06];
/// Speeds are measured over about this long, so that the jitter of a capture does not count.
const SPAN_S: f32 = 1.0 / 30.0;
/// A point that comes to rest this near to where the floor should be has found the real floor.
const FLOOR_DOUBT: f32 = 0.2;

/// One point through a clip, in upright space.
pub(crate) struct Path {
    pub points: Vec<Vec3>,
    /// Its Y when it is on the floor, if that is known.
    pub grounded_y: Option<f32>,
}

/// One point at one frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Touch {
    /// Above where it is when on the floor.
    pub height: f32,
    /// Over the ground, on the way to the next frame.
    pub speed: f32,
}

impl Touch {
    /// From 0 to 1, at any height.
    pub fn stillness(self) -> f32 {
        fading(self.speed, STILL)
    }

    /// From 0 to 1, at any speed.
    pub fn lowness(self) -> f32 {
        fading(self.height, DOWN)
    }
}

pub(crate) struct Contacts {
    /// For each path, at each frame.
    pub touches: Vec<Vec<Touch>>,
    /// How the ground slides by under a clip that walks in place, in the paths' own units; else zero.
    pub ground_velocity: Vec3,
}

impl Contacts {
    /// `travel` is how far the body gets over the whole clip.
    pub fn find(times: &[f32], paths: &[Path], travel: Vec3, leg: f32) -> Self {
        let velocities: Vec<Vec<Vec3>> = paths.iter().map(|path| velocities(times, &path.points)).collect();
        let lowest = |path: &Path| quantile(path.points.iter().map(|point| point.y), 0.03).unwrap_or(0.0);
        let lows: Vec<f32> = paths.iter().map(lowest).collect();
        let under_lowest = |frame: usize| {
            let height = |&at: &usize| paths[at].points[frame].y - lows[at];
            least_by(0..paths.len(), height).filter(|at| height(at) < DOWN[0] * leg).map(|at| velocities[at][frame])
        };
        let treads: Vec<Vec3> = (0..times.len()).filter_map(under_lowest).collect();
        let median = |axis: usize| quantile(treads.iter().map(|it| it[axis]), 0.5).unwrap_or(0.0);
        let tread = Vec3::new(median(0), 0.0, median(2));
        let is_treadmill = travel.with_y(0.0).length() < 0.3 * leg && tread.length() > STILL[0] * leg;
        let ground_velocity = if is_treadmill { tread } else { Vec3::ZERO };

        let speeds: Vec<Vec<f32>> =
            velocities.iter().map(|own| own.iter().map(|it| it.distance(ground_velocity) / leg).collect()).collect();
        let rests_at = |at: usize| {
            let is_resting = |(point, speed): &(&Vec3, &f32)| **speed < STILL[0] && point.y < lows[at] + DOWN[0] * leg;
            let resting = paths[at].points.iter().zip(&speeds[at]).filter(is_resting);
            quantile(resting.map(|(point, _)| point.y), 0.5).unwrap_or(lows[at])
        };
        let rests: Vec<f32> = (0..paths.len()).map(rests_at).collect();
        let touches = |(at, path): (usize, &Path)| {
            let grounded_y = path.grounded_y.map_or(rests[at], |given| {
                // A foot that is held up throughout is told by its twin, which is lower.
                let twins = (0..paths.len()).filter(|&other| paths[other].grounded_y == Some(given));
                let lowest = twins.map(|other| rests[other]).fold(rests[at], f32::min);
                let found = if rests[at] > lowest + DOWN[1] * leg { lowest } else { rests[at] };
                if found > given + FLOOR_DOUBT * leg { given } else { found }
            });
            let touch = |(point, &speed): (&Vec3, &f32)| Touch { height: (point.y - grounded_y) / leg, speed };
            path.points.iter().zip(&speeds[at]).map(touch).collect()
        };
        Self { touches: paths.iter().enumerate().map(touches).collect(), ground_velocity }
    }
}

fn velocities(times: &[f32], points: &[Vec3]) -> Vec<Vec3> {
    let last = times.len().saturating_sub(1);
    let frames_a_span =
        SPAN_S * last as f32 / times.last().zip(times.first()).map_or(1.0, |(end, start)| end - start).max(1e-6);
    let reach = (0.5 * (frames_a_span - 1.0)).round() as usize;
    let velocity = |frame: usize| {
        let to = (frame + 1).saturating_add(reach).min(last);
        let from = frame.saturating_sub(reach).min(to.saturating_sub(1));
        (points[to] - points[from]) / (times[to] - times[from]).max(1e-6)
    };
    (0..times.len()).map(velocity).collect()
}
