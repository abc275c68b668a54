//! Finds the points that are nearest to another.

use glam::Vec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// Coordinates beyond this would overflow when the tree multiplies them.
const FARTHEST: f32 = 1e11;

/// Points, each with an item. Those that are not finite, or absurdly far out, are left out.
pub(crate) struct PointIndex<T>(RTree<GeomWithData<[f32; 3], T>>);

fn is_usable(point: Vec3) -> bool {
    point.abs().cmplt(Vec3::splat(FARTHEST)).all()
}

impl<T: Copy> PointIndex<T> {
    pub fn new(points: impl Iterator<Item = (Vec3, T)>) -> Self {
        let usable = points.filter(|(point, _)| is_usable(*point));
        Self(RTree::bulk_load(usable.map(|(point, item)| GeomWithData::new(point.to_array(), item)).collect()))
    }

    /// Each item with its distance.
    pub fn nearest_first(&self, to: Vec3) -> impl Iterator<Item = (f32, T)> {
        let found = is_usable(to).then(|| self.0.nearest_neighbor_iter_with_distance_2(&to.to_array()));
        found.into_iter().flatten().map(|(near, squared)| (squared.sqrt(), near.data))
    }
}
