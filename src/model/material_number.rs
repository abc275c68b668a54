//! The numbers of a material that can be keyed, and where glTF has each.

use std::fmt;

use glam::{Affine2, Vec2, Vec4};

use super::{AlphaMode, Material, Texture};

/// One component of one of a material's values. It displays as its path in glTF, such as `emissiveFactor/1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialNumber {
    pub(crate) property: MaterialProperty,
    pub(crate) component: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum MaterialProperty {
    BaseColor,
    Metallic,
    Roughness,
    /// With its strength multiplied in.
    Emissive,
    AlphaCutoff,
    NormalScale,
    OcclusionStrength,
    ShadeColor,
    MatcapColor,
    RimColor,
    OutlineColor,
    Offset(Map),
    Rotation(Map),
    Scale(Map),
}

/// One of a material's textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Map {
    Base,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
}

impl Map {
    pub const ALL: [Self; 5] = [Self::Base, Self::MetallicRoughness, Self::Normal, Self::Occlusion, Self::Emissive];

    fn gltf_path(self) -> &'static str {
        match self {
            Self::Base => "pbrMetallicRoughness/baseColorTexture",
            Self::MetallicRoughness => "pbrMetallicRoughness/metallicRoughnessTexture",
            Self::Normal => "normalTexture",
            Self::Occlusion => "occlusionTexture",
            Self::Emissive => "emissiveTexture",
        }
    }
}

impl MaterialProperty {
    const PLAIN: [Self; 11] = [
        Self::BaseColor,
        Self::Metallic,
        Self::Roughness,
        Self::Emissive,
        Self::AlphaCutoff,
        Self::NormalScale,
        Self::OcclusionStrength,
        Self::ShadeColor,
        Self::MatcapColor,
        Self::RimColor,
        Self::OutlineColor,
    ];

    pub fn at_gltf_path(path: &str) -> Option<Self> {
        let layouts = Map::ALL.into_iter().flat_map(|map| [Self::Offset(map), Self::Rotation(map), Self::Scale(map)]);
        Self::PLAIN.into_iter().chain(layouts).find(|property| property.gltf_path() == path)
    }

    /// From the material down.
    pub fn gltf_path(self) -> String {
        let toon = |name: &str| format!("extensions/VRMC_materials_mtoon/{name}");
        let layout = |map: Map, name: &str| format!("{}/extensions/KHR_texture_transform/{name}", map.gltf_path());
        match self {
            Self::BaseColor => "pbrMetallicRoughness/baseColorFactor".into(),
            Self::Metallic => "pbrMetallicRoughness/metallicFactor".into(),
            Self::Roughness => "pbrMetallicRoughness/roughnessFactor".into(),
            Self::Emissive => "emissiveFactor".into(),
            Self::AlphaCutoff => "alphaCutoff".into(),
            Self::NormalScale => "normalTexture/scale".into(),
            Self::OcclusionStrength => "occlusionTexture/strength".into(),
            Self::ShadeColor => toon("shadeColorFactor"),
            Self::MatcapColor => toon("matcapFactor"),
            Self::RimColor => toon("parametricRimColorFactor"),
            Self::OutlineColor => toon("outlineColorFactor"),
            Self::Offset(map) => layout(map, "offset"),
            Self::Rotation(map) => layout(map, "rotation"),
            Self::Scale(map) => layout(map, "scale"),
        }
    }

    pub fn is_toon(self) -> bool {
        matches!(self, Self::ShadeColor | Self::MatcapColor | Self::RimColor | Self::OutlineColor)
    }

    pub fn width(self) -> usize {
        match self {
            Self::BaseColor => 4,
            Self::Emissive => 3,
            _ if self.is_toon() => 3,
            Self::Offset(_) | Self::Scale(_) => 2,
            _ => 1,
        }
    }

    pub fn numbers(self) -> impl Iterator<Item = MaterialNumber> {
        (0..self.width()).map(move |component| MaterialNumber { property: self, component })
    }
}

impl fmt::Display for MaterialNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.property.gltf_path(), self.component)
    }
}

/// A texture's transform in the pieces that glTF states and keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layout {
    pub offset: Vec2,
    pub rotation_rad: f32,
    pub scale: Vec2,
}

impl Layout {
    /// It turns counter-clockwise as seen on the image, whose Y points down. The extension's prose and its worked example
    /// say so; the GLSL beside them has the other sign.
    pub fn image_from_uv(self) -> Affine2 {
        Affine2::from_scale_angle_translation(self.scale, -self.rotation_rad, self.offset)
    }
}

impl Texture {
    /// As its file gave it, while that still holds. Otherwise shear is lost.
    pub(crate) fn layout(&self) -> Layout {
        self.stated_layout.filter(|stated| stated.image_from_uv() == self.image_from_uv).unwrap_or_else(|| {
            let Affine2 { matrix2, translation: offset } = self.image_from_uv;
            let across = matrix2.x_axis.try_normalize().unwrap_or(-matrix2.y_axis.normalize_or(Vec2::Y).perp());
            let scale = Vec2::new(matrix2.x_axis.dot(across), matrix2.y_axis.dot(across.perp()));
            Layout { offset, rotation_rad: -across.to_angle(), scale }
        })
    }

    pub(crate) fn set_layout(&mut self, layout: Layout) {
        (self.image_from_uv, self.stated_layout) = (layout.image_from_uv(), Some(layout));
    }
}

impl Material {
    pub(crate) fn map(&self, map: Map) -> Option<&Texture> {
        match map {
            Map::Base => self.base_texture.as_ref(),
            Map::MetallicRoughness => self.metallic_roughness_texture.as_ref(),
            Map::Normal => self.normal_texture.as_ref(),
            Map::Occlusion => self.occlusion_texture.as_ref(),
            Map::Emissive => self.emissive_texture.as_ref(),
        }
    }

    /// `None` if it lacks the texture, the cutoff or the toon shading that the number belongs to.
    pub(crate) fn number(&self, MaterialNumber { property, component }: MaterialNumber) -> Option<f32> {
        use MaterialProperty::*;
        let toon = self.toon.as_deref();
        Some(match property {
            BaseColor => self.base_color[component],
            Metallic => self.metallic,
            Roughness => self.roughness,
            Emissive => self.emissive[component],
            AlphaCutoff => {
                let AlphaMode::Mask(cutoff) = self.alpha else { return None };
                cutoff
            }
            NormalScale => self.map(Map::Normal).map(|_| self.normal_scale)?,
            OcclusionStrength => self.map(Map::Occlusion).map(|_| self.occlusion_strength)?,
            ShadeColor => toon?.shade_color[component],
            MatcapColor => toon?.matcap_color[component],
            RimColor => toon?.rim_color[component],
            OutlineColor => toon?.outline_color[component],
            Offset(map) => self.map(map)?.layout().offset[component],
            Rotation(map) => self.map(map)?.layout().rotation_rad,
            Scale(map) => self.map(map)?.layout().scale[component],
        })
    }

    /// A spline or a layer can take a value out of its range, so it is held there. One that the material lacks is ignored.
    pub(crate) fn set_number(&mut self, MaterialNumber { property, component }: MaterialNumber, value: f32) {
        use MaterialProperty::*;
        match (property, self.toon.as_deref_mut()) {
            (BaseColor, _) => {
                self.base_color[component] = value;
                self.base_color = self.base_color.max(Vec4::ZERO);
            }
            (Metallic, _) => self.metallic = value.clamp(0.0, 1.0),
            (Roughness, _) => self.roughness = value.clamp(0.0, 1.0),
            (Emissive, _) => self.emissive[component] = value.clamp(0.0, Self::BRIGHTEST_EMISSION),
            (AlphaCutoff, _) if matches!(self.alpha, AlphaMode::Mask(_)) => self.alpha = AlphaMode::Mask(value),
            (NormalScale, _) => self.normal_scale = value,
            (OcclusionStrength, _) => self.occlusion_strength = value.clamp(0.0, 1.0),
            (ShadeColor, Some(toon)) => toon.shade_color[component] = value,
            (MatcapColor, Some(toon)) => toon.matcap_color[component] = value,
            (RimColor, Some(toon)) => toon.rim_color[component] = value,
            (OutlineColor, Some(toon)) => toon.outline_color[component] = value,
            (Offset(map), _) => self.lay_out(map, |layout| layout.offset[component] = value),
            (Rotation(map), _) => self.lay_out(map, |layout| layout.rotation_rad = value),
            (Scale(map), _) => self.lay_out(map, |layout| layout.scale[component] = value),
            (AlphaCutoff, _) | (_, None) => {}
        }
    }

    /// A toon material's own textures go with the base one.
    fn lay_out(&mut self, map: Map, change: impl Fn(&mut Layout)) {
        let texture = match map {
            Map::Base => &mut self.base_texture,
            Map::MetallicRoughness => &mut self.metallic_roughness_texture,
            Map::Normal => &mut self.normal_texture,
            Map::Occlusion => &mut self.occlusion_texture,
            Map::Emissive => &mut self.emissive_texture,
        };
        let of_toon = self.toon.iter_mut().filter(|_| map == Map::Base).flat_map(|toon| toon.textures_mut());
        for texture in texture.iter_mut().chain(of_toon) {
            let mut layout = texture.layout();
            change(&mut layout);
            texture.set_layout(layout);
        }
    }
}
