//! Where the members of a space or a plane stand, and how they share a point among them.

use glam::{DVec2, Vec2};

/// The members that play, each with its weight. The weights add up to 1, unless there are no members.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shares([(usize, f32); 3]);

impl Shares {
    fn between(from: usize, to: usize, share: f32) -> Self {
        Self([(from, 1.0 - share), (to, share), (to, 0.0)])
    }

    pub fn of(&self, member: usize) -> f32 {
        self.0.iter().filter(|it| it.0 == member).fold(0.0, |sum, it| sum + it.1)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Layout {
    Line(Vec<f32>),
    /// With the members' Delaunay triangles, and the members along their outline in order.
    Plane {
        positions: Vec<DVec2>,
        triangles: Vec<[usize; 3]>,
        hull: Vec<usize>,
    },
}

impl Layout {
    /// Of members that stand on one spot, only one plays.
    pub fn plane(positions: impl Iterator<Item = Vec2>) -> Self {
        let positions: Vec<DVec2> = positions.map(|it| it.as_dvec2()).collect();
        let points: Vec<delaunator::Point> =
            positions.iter().map(|it| delaunator::Point { x: it.x, y: it.y }).collect();
        let found = delaunator::triangulate(&points);
        Self::Plane { positions, triangles: found.triangles.as_chunks().0.to_vec(), hull: found.hull }
    }

    /// The pairs of members of a plane that blend with each other.
    #[cfg(feature = "app")]
    pub fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        let triangles = if let Self::Plane { triangles, .. } = self { &triangles[..] } else { &[] };
        triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).chain(self.outline())
    }

    /// Members in a row have no way back from the last to the first.
    fn outline(&self) -> impl Iterator<Item = [usize; 2]> {
        let (hull, is_closed) = match self {
            Self::Plane { hull, triangles, .. } => (&hull[..], !triangles.is_empty() || hull.len() == 1),
            Self::Line(_) => (&[][..], false),
        };
        hull.array_windows().copied().chain(is_closed.then(|| [hull[hull.len() - 1], hull[0]]))
    }

    /// A line uses only `point.x`.
    pub fn shares(&self, point: Vec2) -> Shares {
        let (positions, triangles) = match self {
            Self::Line(positions) => return along_line(positions, point.x),
            Self::Plane { positions, triangles, .. } => (positions, triangles),
        };
        let point = point.as_dvec2();
        let inside = triangles.iter().find_map(|&corners| {
            let [a, b, c] = corners.map(|member| positions[member] - point);
            let areas = [b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)];
            let weights = areas.map(|area| area / areas.iter().sum::<f64>());
            // Rounding must not let a point on an inner edge fall between its two triangles.
            let share = |corner: usize| (corners[corner], weights[corner].max(0.0) as f32);
            weights.iter().all(|&it| it >= -1e-9).then(|| Shares([0, 1, 2].map(share)))
        });
        inside.unwrap_or_else(|| {
            let nearest_on = |[from, to]: [usize; 2]| {
                let (start, along) = (positions[from], positions[to] - positions[from]);
                let share =
                    ((point - start).dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
                (point.distance_squared(start + along * share), Shares::between(from, to, share as f32))
            };
            self.outline().map(nearest_on).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
        })
    }
}

/// Shared between the nearest on either side of `value`.
fn along_line(positions: &[f32], value: f32) -> Shares {
    let by_position = |a: &usize, b: &usize| positions[*a].total_cmp(&positions[*b]);
    let below = (0..positions.len()).filter(|&stop| positions[stop] <= value).max_by(by_position);
    let above = (0..positions.len()).filter(|&stop| positions[stop] > value).min_by(by_position);
    match (below, above) {
        (Some(below), Some(above)) => {
            Shares::between(below, above, (value - positions[below]) / (positions[above] - positions[below]))
        }
        (Some(only), None) | (None, Some(only)) => Shares::between(only, only, 0.0),
        (None, None) => Shares::default(),
    }
}
