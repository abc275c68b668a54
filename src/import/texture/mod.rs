//! Finds and decodes the images of every format, and stands in for those that cannot be had.

mod decode;
mod ktx2;
mod stored;
#[cfg(test)]
pub(super) mod tests;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use decode::Decoder;
pub(super) use decode::guarded;
pub(super) use stored::Keying;

use super::finder::{Finder, Wanted};
use super::{Builder, Context, files};
use crate::import::limits::{TEXTURE_PIXELS, TEXTURE_SIDE};
use crate::model::{Finding, Image, ImageId, Material, PartId, Place, Severity, Surface, Texture};

#[derive(PartialEq)]
enum Source {
    /// The image's name is its path.
    File,
    Bytes(Vec<u8>),
    /// These bytes, or else a file, for [`stored::decode`].
    Stored(Option<Vec<u8>>, Keying),
    /// Why the model leads to no image.
    Lost(String),
}

/// Gathers the images that a file's materials ask for, each once, to find and decode them all at the end.
pub(super) struct Textures<'a> {
    context: &'a Context<'a>,
    wanted: Vec<(String, Source)>,
    /// Indices into `wanted`. Embedded images may share a name.
    by_name: HashMap<String, Vec<usize>>,
}

impl<'a> Textures<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, wanted: Vec::new(), by_name: HashMap::new() }
    }

    /// An image in another file. `path` is as the model has it: a path of any system or a URI, escaped or not.
    pub fn external(&mut self, path: &str) -> ImageId {
        self.want(path, Source::File)
    }

    /// An image that the model holds itself.
    pub fn embedded(&mut self, name: &str, bytes: &[u8]) -> ImageId {
        self.want(name, Source::Bytes(bytes.to_vec()))
    }

    /// An image whose first stored row is at v = 0, from `bytes` or else from the file `name`.
    pub fn stored(&mut self, name: &str, bytes: Option<Vec<u8>>, keying: Keying) -> ImageId {
        self.want(name, Source::Stored(bytes, keying))
    }

    /// An image that the model names but does not lead to.
    pub fn lost(&mut self, name: &str, cause: impl ToString) -> ImageId {
        self.want(name, Source::Lost(cause.to_string()))
    }

    fn want(&mut self, name: &str, source: Source) -> ImageId {
        let namesakes = self.by_name.entry(name.to_owned()).or_default();
        ImageId(namesakes.iter().copied().find(|&index| self.wanted[index].1 == source).unwrap_or_else(|| {
            namesakes.push(self.wanted.len());
            self.wanted.push((name.to_owned(), source));
            self.wanted.len() - 1
        }))
    }

    /// Reads only the images' sizes, so that too many pixels are refused before any is decoded.
    fn measure(&self, finder: Option<&Finder<'_>>) -> Result<(), String> {
        if self.wanted.len() as u64 * u64::from(TEXTURE_SIDE).pow(2) <= TEXTURE_PIXELS {
            return Ok(());
        }
        let measurer = Decoder::measuring();
        self.wanted.par_iter().for_each(|(name, source)| match source {
            Source::Bytes(bytes) | Source::Stored(Some(bytes), _) => _ = measurer.decode(bytes),
            Source::Lost(_) => {}
            Source::File | Source::Stored(None, _) => {
                _ = finder.and_then(|it| it.read(&it.find(name).next()?).ok()).map(|it| measurer.decode(&it));
            }
        });
        measurer.check_total()
    }

    /// Fills `builder.images`, which must be empty, with a stand-in and a finding for each that cannot be had.
    /// Once the load is cancelled nothing more is decoded, and the load's next step fails.
    /// Returns the stand-ins in order. `builder.materials` keep them only as base textures.
    pub fn finish(self, builder: &mut Builder) -> Vec<ImageId> {
        if self.context.skips_textures {
            builder.images = vec![Image::new(1, 1, [255; 4]); self.wanted.len()];
            return Vec::new();
        }
        let (finder, decoder) = (Finder::new(self.context, Wanted::Image).ok(), Decoder::default());
        let admitted = self.measure(finder.as_ref());
        let started = AtomicUsize::new(0);
        let load = |(name, source): &(String, Source)| {
            let share = started.fetch_add(1, Ordering::Relaxed) as f32 / self.wanted.len() as f32;
            self.context.progress.report("Decoding textures", 0.6 + 0.3 * share).map_err(|error| error.to_string())?;
            admitted.clone()?;
            let finder = finder.as_ref().ok_or(files::NO_FOLDER);
            let decode = |bytes: &[u8]| decoder.decode(bytes).map(|image| image.decoded_from(bytes));
            match source {
                Source::File => from_disk(finder?, name, decode),
                Source::Stored(None, keying) => from_disk(finder?, name, |it| stored::decode(&decoder, it, *keying)),
                Source::Stored(Some(bytes), keying) => stored::decode(&decoder, bytes, *keying),
                Source::Bytes(bytes) => decode(bytes),
                Source::Lost(cause) => Err(cause.clone()),
            }
        };
        let images: Vec<Result<Image, String>> = self.wanted.par_iter().map(load).collect();
        let bases: HashSet<ImageId> =
            builder.materials.iter().filter_map(|it| Some(it.base_texture.as_ref()?.image)).collect();
        let mut lost = Vec::new();
        for (((name, source), image), id) in self.wanted.iter().zip(images).zip((0..).map(ImageId)) {
            builder.images.push(image.unwrap_or_else(|cause| {
                let remedy = if bases.contains(&id) { "Plain grey stands in for it" } else { "It is left out" };
                let message = format!("The texture \"{name}\" could not be read: {cause}. {remedy}.");
                let uses_it = |surface: &Surface| {
                    let material = surface.material.and_then(|it| builder.materials.get(it.0));
                    material.is_some_and(|it| it.textures().any(|texture| texture.image == id))
                };
                let user =
                    builder.parts.iter().position(|part| builder.meshes[part.mesh.0].surfaces.iter().any(uses_it));
                let place = Place { part: user.map(PartId), ..Place::default() };
                let sought = matches!(source, Source::File | Source::Stored(None, _)).then_some(name.as_str());
                builder
                    .findings
                    .push(Finding::new("missing-texture", Severity::Warning, message).at(place).seeking(sought));
                lost.push(id);
                Image::new(1, 1, [200, 200, 200, 255])
            }));
        }
        builder.materials.iter_mut().for_each(|material| drop_lost_maps(material, &lost));
        lost
    }
}

/// The bytes of an image file that is only kept, and never decoded.
pub(super) fn read_undecoded(context: &Context<'_>, written: &str) -> Option<Vec<u8>> {
    let finder = Finder::new(context, Wanted::Image).ok().filter(|_| !context.skips_textures)?;
    finder.read(&finder.find(written).next()?).ok()
}

/// A factor goes with its map, which it was only meant to scale: alone, it would make the whole surface metal or glow.
fn drop_lost_maps(material: &mut Material, lost: &[ImageId]) {
    let take = |map: &mut Option<Texture>| map.take_if(|it| lost.binary_search(&it.image).is_ok()).is_some();
    take(&mut material.normal_texture);
    take(&mut material.occlusion_texture);
    if let Some(toon) = &mut material.toon {
        take(&mut toon.matcap_texture);
        take(&mut toon.outline_texture);
        if take(&mut toon.rim_texture) {
            (toon.rim_color, toon.matcap_texture) = (glam::Vec3::ZERO, None);
        }
    }
    if take(&mut material.emissive_texture) {
        material.emissive = glam::Vec3::ZERO;
    }
    if take(&mut material.metallic_roughness_texture) {
        (material.metallic, material.roughness) = (0.0, material.roughness.min(Material::default().roughness));
    }
}

/// The likeliest file that decodes, since the one named may be a PSD or a TIFF with a PNG beside it.
fn from_disk(
    finder: &Finder<'_>,
    written: &str,
    decode: impl Fn(&[u8]) -> Result<Image, String>,
) -> Result<Image, String> {
    let mut faults = Vec::new();
    for found in finder.find(written) {
        match finder.read(&found).and_then(|bytes| decode(&bytes)) {
            Ok(image) => return Ok(image),
            Err(cause) => faults.push((found.path, cause)),
        }
    }
    let first_cause = faults.first().map(|(_, cause)| cause.clone());
    faults.into_iter().for_each(|(path, cause)| finder.sources.spoil(path, cause));
    Err(first_cause.unwrap_or_else(|| match files::local_path(written) {
        Some(_) => "there is no such file, nor one of its name near the model".to_owned(),
        None => format!("{}, and no file of its name is near the model", files::NOT_LOCAL),
    }))
}
