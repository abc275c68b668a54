//! How finished a picture is, and where its shadows lie.

use glam::{Mat4, Quat, Vec2, Vec3, Vec3Swizzles};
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
    /// Anti-aliasing, and shadows on the model and the ground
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

/// The box that the key light's shadow map covers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KeyShadow {
    /// To the map's clip space, where a depth of 1 is nearest to the light.
    pub light_from_scene: Mat4,
}

impl KeyShadow {
    pub const TEXELS: u32 = 2048;
    /// Towards the light, in view space: the first of `LAMPS` in `shaders/studio.wgsl`.
    const DIRECTION: Vec3 = Vec3::new(-0.48, 0.6, 0.64);

    /// The map keeps one size unless the casters outgrow it, and moves by whole texels. So the edge of a shadow moves only
    /// when what casts it does.
    pub(super) fn new(shapes: &BoneShapes, casters: Bounds, scene_from_view: Quat) -> Option<Self> {
        let light_from_scene = (scene_from_view * Quat::from_rotation_arc(Vec3::Z, Self::DIRECTION)).inverse();
        let usual_side = 1.5 * shapes.size;
        let side = usual_side * (casters.diagonal() / usual_side).log2().ceil().max(0.0).exp2();
        let texel = side / Self::TEXELS as f32;
        let middle = (light_from_scene * casters.center() / texel).round() * texel;
        let light_from_scene = Mat4::from_translation(0.5 * Vec3::Z)
            * Mat4::from_scale(Vec3::new(2.0, 2.0, 0.5) / side)
            * Mat4::from_translation(-middle)
            * Mat4::from_quat(light_from_scene);
        (!casters.is_empty() && light_from_scene.is_finite()).then_some(Self { light_from_scene })
    }
}
