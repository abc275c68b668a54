//! How surfaces look.

use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};

use super::{ImageId, Kept, Layout, Map, StatedTexture, Toon};

/// The look of a surface.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// As in the file.
    pub name: String,
    /// Linear RGBA, multiplied by the texture and the vertex colours.
    pub base_color: Vec4,
    /// An sRGB image.
    pub base_texture: Option<Texture>,
    /// From 0 to 1, multiplied by the blue of the texture below.
    pub metallic: f32,
    /// From 0 to 1, multiplied by the green of the texture below.
    pub roughness: f32,
    /// A linear image.
    pub metallic_roughness_texture: Option<Texture>,
    /// A linear image of normals in tangent space, with green up.
    pub normal_texture: Option<Texture>,
    /// Multiplies those normals' X and Y.
    pub normal_scale: f32,
    /// A linear image, whose red is how much indirect light arrives.
    pub occlusion_texture: Option<Texture>,
    /// From 0, for no occlusion, to 1.
    pub occlusion_strength: f32,
    /// Linear RGB, which may be over 1, multiplied by the texture below.
    pub emissive: Vec3,
    /// An sRGB image.
    pub emissive_texture: Option<Texture>,
    /// What the base colour's alpha does.
    pub alpha: AlphaMode,
    /// Whether the backs of triangles are drawn.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, with no lighting.
    pub unlit: bool,
    /// It outranks `unlit`, which such a material sets for programs that have no toon shading.
    pub(crate) toon: Option<Box<Toon>>,
    pub(crate) kept: Kept,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::new(0.7, 0.7, 0.7, 1.0),
            base_texture: None,
            metallic: 0.0,
            roughness: 0.7,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_texture: None,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            toon: None,
            kept: Kept::default(),
        }
    }
}

impl Material {
    /// Far past white, and far from overflowing in a shader.
    pub(crate) const BRIGHTEST_EMISSION: f32 = 1e6;

    pub(crate) fn textures(&self) -> impl Iterator<Item = &Texture> {
        Map::ALL.into_iter().filter_map(|map| self.map(map)).chain(self.toon.iter().flat_map(|toon| toon.textures()))
    }

    pub(crate) fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let Self {
            base_texture: a,
            metallic_roughness_texture: b,
            normal_texture: c,
            occlusion_texture: d,
            emissive_texture: e,
            toon,
            ..
        } = self;
        [a, b, c, d, e].into_iter().flatten().chain(toon.iter_mut().flat_map(|toon| toon.textures_mut()))
    }
}

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// The surface has a hole where alpha is below this cutoff.
    Mask(f32),
    /// The surface is blended over what is behind it.
    Blend,
}

/// An image and the way it is laid on a surface.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Texture {
    /// The pixels.
    pub image: ImageId,
    /// Across, then down.
    pub wrap: [Wrap; 2],
    /// Whether enlarged pixels stay square.
    pub pixelated: bool,
    /// Applied to the mesh's coordinates before the look-up.
    pub image_from_uv: Affine2,
    /// Whether it is laid by [`super::Mesh::second_uvs`].
    pub uses_second_uvs: bool,
    /// Only if it comes from glTF.
    pub(crate) stated: Option<Arc<StatedTexture>>,
    pub(crate) stated_layout: Option<Layout>,
}

impl Texture {
    /// A smooth, repeating texture.
    pub fn new(image: ImageId) -> Self {
        Self {
            image,
            wrap: [Wrap::Repeat; 2],
            pixelated: false,
            image_from_uv: Affine2::IDENTITY,
            uses_second_uvs: false,
            stated: None,
            stated_layout: None,
        }
    }
}

/// What a texture shows outside 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The image again, flipped each time.
    Mirror,
    /// Its edge.
    Clamp,
}
