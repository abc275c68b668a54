//! MToon materials. VRM 0 keeps them as Unity's shader properties, which are first restated as VRM 1 has them.

use glam::{Vec2, Vec3, Vec4};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{items, number, numbers};
use crate::import::Error;
use crate::import::gltf::schema::{self, Int, Root, TextureInfo};
use crate::model::{Layout, Texture, Toon, linear_from_srgb};

/// Where Unity's queue of blended surfaces starts.
const BLENDED_QUEUE: f32 = 3000.0;

/// Fills in each material's `toon`. In VRM 0 the shader's properties also outrank the glTF material, which early exporters
/// wrote carelessly.
pub fn restate_materials(json: &mut Root) {
    for material in &mut json.materials {
        material.toon = material.extensions.others.get("VRMC_materials_mtoon").cloned().unwrap_or_default();
    }
    let Some(old) = json.extensions.get("VRM") else { return };
    for (material, properties) in json.materials.iter_mut().zip(items(&old["materialProperties"])) {
        let old = UnityMaterial { properties, texture_count: json.textures.len() };
        match properties["shader"].as_str().unwrap_or_default() {
            "VRM/MToon" => old.restate_toon(material),
            shader if shader.starts_with("VRM/Unlit") => {
                old.restate_base(material, shader.contains("Transparent"), shader.contains("Cutout"));
                material.extensions.unlit = Some(IgnoredAny);
            }
            _ => {}
        }
    }
}

/// `None` for a material that is not MToon.
pub fn convert(
    stated: &Value,
    mut convert_texture: impl FnMut(&Option<TextureInfo>) -> Result<Option<Texture>, Error>,
) -> Result<Option<Toon>, Error> {
    if !stated.is_object() {
        return Ok(None);
    }
    let mut texture = |key: &str| convert_texture(&TextureInfo::deserialize(&stated[key]).ok());
    let color = |key: &str, default: f32| Vec3::from(numbers(&stated[key], [default; 3]));
    let has_outline = ["worldCoordinates", "screenCoordinates"].iter().any(|&mode| stated["outlineWidthMode"] == mode);
    // Surfaces that write depth come before all that do not.
    let ahead = if stated["transparentWithZWrite"] == true { 500 } else { 0 };
    Ok(Some(Toon {
        shade_color: color("shadeColorFactor", 0.0),
        shade_texture: texture("shadeMultiplyTexture")?,
        shift: number(&stated["shadingShiftFactor"], 0.0),
        sharpness: number(&stated["shadingToonyFactor"], 0.9).clamp(0.0, 1.0),
        matcap_texture: texture("matcapTexture")?,
        matcap_color: color("matcapFactor", 1.0),
        rim_color: color("parametricRimColorFactor", 0.0),
        rim_power: number(&stated["parametricRimFresnelPowerFactor"], 5.0),
        rim_lift: number(&stated["parametricRimLiftFactor"], 0.0),
        rim_texture: texture("rimMultiplyTexture")?,
        outline_width: if has_outline { number(&stated["outlineWidthFactor"], 0.0) } else { 0.0 },
        is_outline_on_screen: stated["outlineWidthMode"] == "screenCoordinates",
        outline_texture: texture("outlineWidthMultiplyTexture")?,
        outline_color: color("outlineColorFactor", 0.0),
        outline_lighting: number(&stated["outlineLightingMixFactor"], 1.0),
        queue: number(&stated["renderQueueOffsetNumber"], 0.0) as i32 - ahead,
    }))
}

/// What an MToon material has that is not drawn.
pub fn undrawn(stated: &Value) -> impl Iterator<Item = &str> {
    let scrolls = ["ScrollX", "ScrollY", "Rotation"].map(|axis| &stated[format!("uvAnimation{axis}SpeedFactor")]);
    let features = [
        (scrolls.iter().any(|speed| number(speed, 0.0) != 0.0), "MToon's scrolling textures"),
        (stated["shadingShiftTexture"].is_object(), "MToon's maps that shift the shade"),
    ];
    features.into_iter().filter_map(|(is_used, what)| is_used.then_some(what))
}

/// Unity gives colours in sRGB.
pub(super) fn linear_color(stated: &Value, default: [f32; 4]) -> Vec4 {
    let color = Vec4::from(numbers(stated, default));
    color.truncate().clamp(Vec3::ZERO, Vec3::splat(100.0)).map(linear_from_srgb).extend(color.w)
}

/// From Unity's, whose V runs up the image.
pub(super) fn image_layout([left, bottom]: [f32; 2], scale: [f32; 2]) -> Layout {
    Layout { offset: Vec2::new(left, 1.0 - scale[1] - bottom), rotation_rad: 0.0, scale: scale.into() }
}

struct UnityMaterial<'a> {
    properties: &'a Value,
    texture_count: usize,
}

impl UnityMaterial<'_> {
    fn number(&self, name: &str, default: f32) -> f32 {
        number(&self.properties["floatProperties"][name], default)
    }

    fn color(&self, name: &str, default: [f32; 4]) -> Vec4 {
        linear_color(&self.properties["vectorProperties"][name], default)
    }

    /// As glTF refers to one. All have the layout of the main texture.
    fn texture(&self, name: &str) -> Value {
        let index =
            Int::deserialize(&self.properties["textureProperties"][name]).ok().filter(|it| it.0 < self.texture_count);
        let [left, bottom, width, height] =
            numbers(&self.properties["vectorProperties"]["_MainTex"], [0.0, 0.0, 1.0, 1.0]);
        let Layout { offset, scale, .. } = image_layout([left, bottom], [width, height]);
        let layout = json!({"KHR_texture_transform": {"offset": offset.to_array(), "scale": scale.to_array()}});
        json!(index.map(|Int(index)| json!({"index": index, "extensions": layout})))
    }

    fn replace_texture(&self, name: &str, own: &mut Option<TextureInfo>) {
        *own = TextureInfo::deserialize(self.texture(name)).ok().or(own.take());
    }

    fn restate_base(&self, material: &mut schema::Material, is_blended: bool, is_cut_out: bool) {
        let pbr = &mut material.pbr_metallic_roughness;
        self.replace_texture("_MainTex", &mut pbr.texture);
        if self.properties["vectorProperties"]["_Color"].is_array() {
            pbr.factor = Some(self.color("_Color", [1.0; 4]).into());
        }
        if is_blended {
            material.alpha_mode = Some("BLEND".into());
        } else if is_cut_out {
            (material.alpha_mode, material.alpha_cutoff) = (Some("MASK".into()), Some(self.number("_Cutoff", 0.5)));
        }
    }

    fn restate_toon(&self, material: &mut schema::Material) {
        let has_keyword = |name: &str| self.properties["keywordMap"][name] == true;
        self.restate_base(material, has_keyword("_ALPHABLEND_ON"), has_keyword("_ALPHATEST_ON"));
        material.double_sided = self.number("_CullMode", if material.double_sided { 0.0 } else { 2.0 }) == 0.0;
        self.replace_texture("_BumpMap", &mut material.normal_texture);
        material.normal_texture.iter_mut().for_each(|it| it.scale = Some(self.number("_BumpScale", 1.0)));
        self.replace_texture("_EmissionMap", &mut material.emissive_texture);
        let rgb = |name: &str, default: [f32; 4]| self.color(name, default).truncate().to_array();
        material.emissive_factor = rgb("_EmissionColor", [0.0; 4]);

        // VRM 0 gives the two ends of the border between shade and light, and VRM 1 its middle and its sharpness.
        let shade_ends = self.number("_ShadeShift", 0.0);
        let light_starts = 1.0 + (shade_ends - 1.0) * self.number("_ShadeToony", 0.9);
        let (mode, width) = match self.number("_OutlineWidthMode", 0.0) {
            1.0 => ("worldCoordinates", 0.01),
            2.0 => ("screenCoordinates", 0.005),
            _ => ("none", 0.0),
        };
        let is_outline_lit = self.number("_OutlineColorMode", 0.0) == 1.0;
        material.toon = json!({
            "shadeColorFactor": rgb("_ShadeColor", [0.97, 0.81, 0.86, 1.0]),
            "shadeMultiplyTexture": self.texture("_ShadeTexture"),
            "shadingShiftFactor": -shade_ends.midpoint(light_starts),
            "shadingToonyFactor": 1.0 - (light_starts - shade_ends) / 2.0,
            "shadingShiftTexture": self.texture("_ShadingGradeTexture"),
            "matcapTexture": self.texture("_SphereAdd"),
            "parametricRimColorFactor": rgb("_RimColor", [0.0; 4]),
            "parametricRimFresnelPowerFactor": self.number("_RimFresnelPower", 1.0),
            "parametricRimLiftFactor": self.number("_RimLift", 0.0),
            "rimMultiplyTexture": self.texture("_RimTexture"),
            "outlineWidthMode": mode,
            "outlineWidthFactor": width * self.number("_OutlineWidth", 0.0),
            "outlineWidthMultiplyTexture": self.texture("_OutlineWidthTexture"),
            "outlineColorFactor": rgb("_OutlineColor", [0.0; 4]),
            "outlineLightingMixFactor": if is_outline_lit { self.number("_OutlineLightingMix", 1.0) } else { 0.0 },
            "renderQueueOffsetNumber": number(&self.properties["renderQueue"], BLENDED_QUEUE) - BLENDED_QUEUE,
            "uvAnimationScrollXSpeedFactor": self.number("_UvAnimScrollX", 0.0),
            "uvAnimationScrollYSpeedFactor": self.number("_UvAnimScrollY", 0.0),
            "uvAnimationRotationSpeedFactor": self.number("_UvAnimRotation", 0.0),
        });
    }
}
