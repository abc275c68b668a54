//! Which of a model's things go into a file, and a list of what no file has a place for.

use super::controls::Keyed;
#[cfg(feature = "app")]
use super::controls::can_point_to;
use super::{Only, Options};
#[cfg(feature = "app")]
use crate::model::Control;
use crate::model::{ClipId, Link, MaterialId, Model, PartId, Surface};

/// [`Options`], and the choices that only the program makes.
#[derive(Clone, Debug)]
pub(crate) struct Contents {
    pub options: Options,
    pub clips: Vec<ClipId>,
    /// Whether each clip also keys, at rest, all that any of the model's clips does.
    pub pads_clips: bool,
    /// For each part, whether it is written.
    pub parts: Vec<bool>,
    /// How far thinning may move a joint or a vertex, as a share of the model's size.
    pub tolerance: Option<f32>,
}

impl Contents {
    pub fn whole(model: &Model, options: Options) -> Self {
        let (clips, parts) = ((0..model.clips.len()).map(ClipId).collect(), vec![true; model.parts.len()]);
        Self { options, clips, pads_clips: false, parts, tolerance: None }
    }

    pub(super) fn has(&self, share: Only) -> bool {
        self.options.only.is_none_or(|only| only == share)
    }

    pub(super) fn part_ids(&self) -> impl Iterator<Item = PartId> {
        (0..self.parts.len()).filter(|&part| self.parts[part]).map(PartId)
    }

    /// With the mesh, all but those that only parts that are left out use. Without it, those that clips key.
    pub(super) fn materials(&self, model: &Model, keyed: &Keyed) -> Vec<MaterialId> {
        let mut is_written = vec![self.has(Only::Mesh); model.materials.len()];
        keyed.properties.iter().for_each(|(material, _)| is_written[material.0] = true);
        // VRM 0 has a list of its own that runs beside the materials.
        if self.has(Only::Mesh) && !model.kept.root.has_extension("VRM") {
            let left_out = model.part_ids().filter(|part| !self.parts[part.0]);
            for part in left_out.chain(self.part_ids()) {
                let used = model.mesh_of(part).surfaces.iter().flat_map(materials_of);
                used.for_each(|material| is_written[material.0] = self.parts[part.0]);
            }
        }
        (0..is_written.len()).filter(|&material| is_written[material]).map(MaterialId).collect()
    }

    /// What the model's file has and the export lacks, beyond what was chosen to be left out.
    #[cfg(feature = "app")]
    pub fn dropped(&self, model: &Model) -> Vec<String> {
        let mut dropped: Vec<String> = model.kept.dropped.iter().filter(|_| self.has(Only::Mesh)).cloned().collect();
        let unread = model.findings.iter().filter(|finding| match finding.code {
            "not-read" | "keys-outside-take" | "shear" => true,
            "not-shown" | "missing-texture" | "missing-materials" => self.has(Only::Mesh),
            _ => false,
        });
        dropped.extend(unread.map(|finding| finding.message.clone()));
        let keyed = Keyed::new(model, self);
        let clips = || model.clips.iter().filter(|_| self.has(Only::Clips));
        let expressed = clips().flat_map(|clip| &clip.channels).filter_map(|channel| match channel.control()? {
            Control::Expression(index) => Some(&model.avatar.expressions[index].material_targets),
            _ => None,
        });
        if expressed.flatten().any(|&(material, number, _)| !can_point_to(model, material, number.property)) {
            dropped.push("what the clips' expressions do to VRM 0's shade, rim and outline colours".to_owned());
        }
        for material in self.materials(model, &keyed).into_iter().map(|id| &model.materials[id.0]) {
            let leans =
                |axes: glam::Mat2| axes.x_axis.normalize_or_zero().dot(axes.y_axis.normalize_or_zero()).abs() > 1e-3;
            if material.textures().any(|texture| leans(texture.image_from_uv.matrix2)) {
                dropped.push(format!("the shear in a texture's layout, in the material \"{}\"", material.name));
            }
        }
        if model.kept.is_vrm() && !self.has(Only::Mesh) {
            dropped.push("all that makes it a VRM, which goes only with the mesh".to_owned());
        }
        dropped
    }
}

/// Its own, and those of its variants.
fn materials_of(surface: &Surface) -> impl Iterator<Item = MaterialId> {
    let of_variant =
        |(_, link): &(String, Link)| if let Link::Material(material) = link { Some(*material) } else { None };
    surface.material.into_iter().chain(surface.kept.links.iter().filter_map(of_variant))
}
