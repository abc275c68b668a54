//! VRM's MToon shading: two flat colours in place of a gradient, with a rim and an outline.

use glam::Vec3;

use super::Texture;

/// Colours are linear, and every number is finite.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "app"), allow(dead_code, reason = "only the renderer reads it all"))]
pub(crate) struct Toon {
    /// In place of the base colour and its texture, on the side away from the light.
    pub shade_color: Vec3,
    pub shade_texture: Option<Texture>,
    /// Added to the cosine towards the light, so that more of the surface is lit.
    pub shift: f32,
    /// From 0, for a smooth border between light and shade, to 1 for a hard one.
    pub sharpness: f32,
    /// A picture of a lit sphere, which is added by the way the surface faces.
    pub matcap_texture: Option<Texture>,
    pub matcap_color: Vec3,
    pub rim_color: Vec3,
    pub rim_power: f32,
    pub rim_lift: f32,
    /// Masks the rim and the matcap.
    pub rim_texture: Option<Texture>,
    /// In model units or as a share of the picture's height; 0 for none.
    pub outline_width: f32,
    pub is_outline_on_screen: bool,
    /// Its green multiplies the width.
    pub outline_texture: Option<Texture>,
    pub outline_color: Vec3,
    /// How far the outline's colour is multiplied by the lit surface's.
    pub outline_lighting: f32,
    /// Blended surfaces are drawn in this order before distance counts, as eyes need.
    pub queue: i32,
}

impl Toon {
    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        [&self.shade_texture, &self.matcap_texture, &self.rim_texture, &self.outline_texture].into_iter().flatten()
    }

    pub fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let Self { shade_texture, matcap_texture, rim_texture, outline_texture, .. } = self;
        [shade_texture, matcap_texture, rim_texture, outline_texture].into_iter().flatten()
    }
}
