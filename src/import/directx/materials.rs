//! Converts the materials that meshes use, each once.

use std::collections::HashMap;
use std::ops::ControlFlow;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::parse::{self, File, MaterialUse};
use crate::import::texture::Textures;
use crate::import::{Builder, Context, phong};
use crate::model::{AlphaMode, Finding, Image, Material, MaterialId, Severity, Texture, linear_from_srgba};

pub struct Materials<'a> {
    textures: Textures<'a>,
    /// What each name refers to, and its id once a mesh has referred to it.
    named: HashMap<&'a str, (&'a parse::Material, Option<MaterialId>)>,
}

impl<'a> Materials<'a> {
    pub fn new(file: &'a File, context: &'a Context<'a>) -> Self {
        let inline = file.meshes.iter().flat_map(|mesh| &mesh.materials).filter_map(|used| match used {
            MaterialUse::Inline(material) => Some(material),
            MaterialUse::Reference(_) => None,
        });
        let all = file.materials.iter().chain(inline).filter(|material| !material.name.is_empty());
        let named = all.rev().map(|material| (material.name.as_str(), (material, None))).collect();
        Self { textures: Textures::new(context), named }
    }

    /// An entry for each material that the mesh lists.
    pub fn of(&mut self, mesh: &'a parse::Mesh, builder: &mut Builder) -> Vec<Option<MaterialId>> {
        let resolve = |used: &MaterialUse| match used {
            MaterialUse::Inline(material) => Some(add(material, &mut self.textures, builder)),
            MaterialUse::Reference(name) => {
                let Some((material, id)) = self.named.get_mut(name.as_str()) else {
                    let message = format!("The material \"{name}\" is not in the file. Plain grey stands in for it.");
                    builder.findings.push(Finding::new("missing-materials", Severity::Warning, message));
                    return None;
                };
                Some(*id.get_or_insert_with(|| add(material, &mut self.textures, builder)))
            }
        };
        mesh.materials.iter().map(resolve).collect()
    }

    /// Loads the textures. The format does not say what their alpha means, so one that has holes is taken as a cut-out.
    pub fn finish(self, builder: &mut Builder) {
        self.textures.finish(builder);
        let cut_out: Vec<bool> = builder.images.par_iter().map(has_holes).collect();
        for material in builder.materials.iter_mut().filter(|material| material.alpha == AlphaMode::Opaque) {
            if material.base_texture.as_ref().is_some_and(|texture| cut_out[texture.image.0]) {
                material.alpha = AlphaMode::Mask(0.5);
            }
        }
    }
}

fn add(source: &parse::Material, textures: &mut Textures<'_>, builder: &mut Builder) -> MaterialId {
    let base_texture = (!source.texture.is_empty()).then(|| Texture::new(textures.external(&source.texture)));
    // Exporters leave the colour that the texture replaced in their editor, so it would be a stray tint.
    let color = if base_texture.is_some() { Vec4::ONE } else { linear(source.color) };
    // Direct3D ignores alpha unless a game asks for it, so a 0 is an unset value and not an invisible surface.
    let opacity = Some(source.color[3]).filter(|&alpha| alpha > 0.0 && alpha < 1.0);
    let [power, specular @ .., r, g, b] = source.finish;
    builder.materials.push(Material {
        name: source.name.clone(),
        base_color: color.with_w(opacity.unwrap_or(1.0)),
        base_texture,
        roughness: phong::roughness(power, Vec3::from(specular)),
        emissive: phong::glow(linear([r, g, b, 1.0]).truncate(), color.truncate()),
        alpha: if opacity.is_some() { AlphaMode::Blend } else { AlphaMode::Opaque },
        ..Material::default()
    });
    MaterialId(builder.materials.len() - 1)
}

/// An image that is clear all over has an unused alpha channel, not holes.
fn has_holes(image: &Image) -> bool {
    let mut seen = [false; 2];
    _ = image.read_rows(&mut |rows| {
        rows.as_chunks::<4>().0.iter().for_each(|pixel| seen[usize::from(pixel[3] < 128)] = true);
        if seen == [true; 2] { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    seen == [true; 2]
}

/// Exporters write colours beyond 0 and 1, which DirectX clamps.
pub fn linear(color: [f32; 4]) -> Vec4 {
    linear_from_srgba(Vec4::from(color).clamp(Vec4::ZERO, Vec4::ONE))
}
