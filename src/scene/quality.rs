//! How finished a picture is, and where its ground shadow lies.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::shapes::BoneShapes;
use crate::model::Bounds;

/// Which of the costly effects are on. Materials and lighting are the same in all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Quality {
    /// No anti-aliasing and no shadow
    Low,
    /// Anti-aliasing
    Medium,
    /// Anti-aliasing and a ground shadow
    #[default]
    High,
}

impl Quality {
    pub fn antialiases(self) -> bool {
        self != Self::Low
    }
}

/// The patch of ground that a shadow's map covers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shadow {
    /// Flat, at the ground's height.
    pub patch: Bounds,
    /// Along X and Z.
    pub texels: [u32; 2],
    pub model_size: f32,
}

impl Shadow {
    const TEXELS_A_SIZE: f32 = 128.0;
    const MOST_TEXELS: f32 = 1024.0;
    /// As far as the blur reaches, and a little more.
    const MARGIN_TEXELS: f32 = 16.0;

    /// Texels keep their size and place on the ground as `casters` move, so the shadow does not shimmer.
    pub(super) fn new(shapes: &BoneShapes, casters: Bounds) -> Option<Self> {
        let extent = (casters.max - casters.min).xz();
        let texel = (shapes.size / Self::TEXELS_A_SIZE).max(extent.max_element() / Self::MOST_TEXELS);
        let min = ((casters.min.xz() / texel).floor() - Self::MARGIN_TEXELS) * texel;
        // In steps, so that the map is seldom made anew.
        let texels = ((extent / texel + 2.0 * Self::MARGIN_TEXELS + 1.0) / 16.0).ceil() * 16.0;
        let max = min + texels * texel;
        let on_ground = |at: Vec2| Vec3::new(at.x, shapes.ground_y, at.y);
        (!casters.is_empty() && max.is_finite() && max.cmpgt(min).all()).then(|| Self {
            patch: Bounds { min: on_ground(min), max: on_ground(max) },
            texels: texels.to_array().map(|count| count as u32),
            model_size: shapes.size,
        })
    }
}
