//! Axis-aligned boxes.

use glam::{Affine3A, Vec3};

/// The smallest axis-aligned box around some points. Points that are not finite are left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    pub fn add(&mut self, point: Vec3) {
        if point.is_finite() {
            self.min = self.min.min(point);
            self.max = self.max.max(point);
        }
    }

    /// All eight, or none when empty.
    pub fn corners(self) -> impl Iterator<Item = Vec3> {
        let corner = move |i: u32| Vec3::select(glam::BVec3::new(i & 1 > 0, i & 2 > 0, i & 4 > 0), self.max, self.min);
        (0..if self.is_empty() { 0 } else { 8 }).map(corner)
    }

    /// 0 when empty.
    pub fn diagonal(&self) -> f32 {
        if self.is_empty() { 0.0 } else { self.max.as_dvec3().distance(self.min.as_dvec3()) as f32 }
    }
}

/// The diagonal of the box around the origins of some nodes.
pub(crate) fn skeleton_size(model_from_node: &[Affine3A]) -> f32 {
    model_from_node.iter().map(|it| Vec3::from(it.translation)).collect::<Bounds>().diagonal()
}

impl FromIterator<Vec3> for Bounds {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        let mut bounds = Self::EMPTY;
        points.into_iter().for_each(|point| bounds.add(point));
        bounds
    }
}

#[cfg(feature = "app")]
impl Bounds {
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The origin when empty.
    pub fn center(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.min * 0.5 + self.max * 0.5 }
    }
}
