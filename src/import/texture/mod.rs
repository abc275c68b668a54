//! Finds the images of every format, and stands in for those that cannot be had.

mod decode;
mod ktx2;
mod png_rows;
mod shared;
mod stored;
#[cfg(test)]
pub(crate) mod tests;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

pub(super) use stored::Keying;

use super::budget::Cost;
use super::finder::{Finder, Wanted};
use super::{Builder, Context, files};
use crate::import::limits::TEXTURE_PIXELS;
use crate::model::{Encoded, Image, ImageId, Material, PartId, Texture, Undecoded, unreadable_texture};

type Opened = Result<Arc<Undecoded>, String>;

/// How an image is asked for.
#[derive(PartialEq)]
struct Request<'a> {
    /// Its path, if it is in another file.
    name: String,
    /// The file that the model holds itself, or why the model leads to none. `None` for one in another file.
    embedded: Option<Result<Cow<'a, [u8]>, String>>,
    /// Set if it is to be read by [`stored::decode`].
    keying: Option<Keying>,
}

/// Gathers the images that a file's materials ask for, each once, to find them all at the end.
pub(super) struct Textures<'a> {
    context: &'a Context<'a>,
    wanted: Vec<Request<'a>>,
    /// Indices into `wanted`. Embedded images may share a name.
    by_name: HashMap<String, Vec<usize>>,
}

impl<'a> Textures<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, wanted: Vec::new(), by_name: HashMap::new() }
    }

    /// An image in another file. `path` is as the model has it: a path of any system or a URI, escaped or not.
    pub fn external(&mut self, path: &str) -> ImageId {
        self.want(path, None, None)
    }

    /// An image that the model holds itself.
    pub fn embedded(&mut self, name: &str, bytes: impl Into<Cow<'a, [u8]>>) -> ImageId {
        self.want(name, Some(Ok(bytes.into())), None)
    }

    /// An image whose first stored row is at v = 0, from `bytes` or else from the file `name`.
    pub fn stored(&mut self, name: &str, bytes: Option<Vec<u8>>, keying: Keying) -> ImageId {
        self.want(name, bytes.map(|bytes| Ok(bytes.into())), Some(keying))
    }

    /// An image that the model names but does not lead to.
    pub fn lost(&mut self, name: &str, cause: impl ToString) -> ImageId {
        self.want(name, Some(Err(cause.to_string())), None)
    }

    fn want(&mut self, name: &str, embedded: Option<Result<Cow<'a, [u8]>, String>>, keying: Option<Keying>) -> ImageId {
        let request = Request { name: name.to_owned(), embedded, keying };
        let namesakes = self.by_name.entry(name.to_owned()).or_default();
        ImageId(namesakes.iter().copied().find(|&index| self.wanted[index] == request).unwrap_or_else(|| {
            namesakes.push(self.wanted.len());
            self.wanted.push(request);
            self.wanted.len() - 1
        }))
    }

    /// Too many pixels are refused before any is decoded. Once the load is cancelled nothing more is read.
    fn open_all(&mut self) -> Vec<Result<Image, String>> {
        let finder = Finder::new(self.context, Wanted::Image).ok();
        let embedded = self.wanted.iter().filter_map(|it| it.embedded.as_ref()?.as_deref().ok());
        let kept = self.context.file.filter(|file| shared::is_worth_keeping(file, embedded));
        let open = |Request { name, embedded, .. }: &mut Request<'_>| {
            self.context.progress.report("Reading textures", 0.7).map_err(|error| error.to_string())?;
            match embedded {
                Some(Ok(bytes)) => {
                    // Many images may be the same bytes of the file.
                    Cost::UNPACKED_BYTE
                        .of(&self.context.budget)
                        .spend(bytes.len())
                        .map_err(|error| error.to_string())?;
                    shared::open(std::mem::take(bytes), kept)
                }
                Some(Err(cause)) => Err(cause.clone()),
                None => Cost::SEARCH
                    .of(&self.context.budget)
                    .spend(1)
                    .map_err(|error| error.to_string())
                    .and_then(|()| from_disk(finder.as_ref().ok_or(files::NO_FOLDER)?, name)),
            }
        };
        let opened: Vec<Opened> = self.wanted.par_iter_mut().map(open).collect();
        let pixels: u64 =
            opened.iter().flatten().map(|it| it.source.size().map(u64::from).iter().product::<u64>()).sum();
        let image = |(opened, request): (Opened, &Request<'_>)| {
            let opened = opened?;
            if pixels > TEXTURE_PIXELS {
                return Err(format!("the model's textures together pass the limit of {TEXTURE_PIXELS} pixels"));
            }
            match request.keying.zip(opened.source.file()) {
                Some((keying, bytes)) => stored::decode(bytes, keying),
                None => Ok(Image::undecoded(&request.name, opened)),
            }
        };
        opened.into_par_iter().zip(&self.wanted).map(image).collect()
    }

    /// Fills `builder.images`, which must be empty, with a stand-in and a finding for each that cannot be had.
    /// Returns the stand-ins in order. `builder.materials` keep them only as base textures.
    pub fn finish(mut self, builder: &mut Builder) -> Vec<ImageId> {
        if self.context.skips_textures {
            builder.images = vec![Image::new(1, 1, [255; 4]); self.wanted.len()];
            return Vec::new();
        }
        let bases: HashSet<ImageId> =
            builder.materials.iter().filter_map(|it| Some(it.base_texture.as_ref()?.image)).collect();
        let (images, mut lost) = (self.open_all(), Vec::new());
        let users = if images.iter().any(Result::is_err) { first_users(builder) } else { HashMap::new() };
        for ((request, image), id) in self.wanted.iter().zip(images).zip((0..).map(ImageId)) {
            builder.images.push(image.unwrap_or_else(|cause| {
                let remedy = if bases.contains(&id) { "Plain grey stands in for it" } else { "It is left out" };
                let sought = request.embedded.is_none().then_some(request.name.as_str());
                builder
                    .findings
                    .push(unreadable_texture(&request.name, &cause, remedy, users.get(&id).copied()).seeking(sought));
                lost.push(id);
                Image::new(1, 1, Image::STAND_IN)
            }));
        }
        builder.materials.iter_mut().for_each(|material| drop_lost_maps(material, &lost));
        lost
    }
}

/// The first part that draws with each image.
fn first_users(builder: &Builder) -> HashMap<ImageId, PartId> {
    let (mut users, mut meshes) = (HashMap::new(), HashSet::new());
    for (at, part) in builder.parts.iter().enumerate().filter(|(_, part)| meshes.insert(part.mesh)) {
        let materials =
            builder.meshes[part.mesh.0].surfaces.iter().filter_map(|it| builder.materials.get(it.material?.0));
        materials.flat_map(Material::textures).for_each(|it| _ = users.entry(it.image).or_insert(PartId(at)));
    }
    users
}

/// The bytes of an image file that is only kept, and never decoded.
pub(super) fn read_undecoded(context: &Context<'_>, written: &str) -> Option<Vec<u8>> {
    let finder = Finder::new(context, Wanted::Image).ok().filter(|_| !context.skips_textures)?;
    finder.read(&finder.find(written).next()?).ok()
}

/// Such a file for an export. If a material uses it too, the two share its bytes.
pub(super) fn kept_file(bytes: &[u8]) -> Option<Encoded> {
    let shared = shared::open(Cow::Borrowed(bytes), None).ok().and_then(|it| it.source.file().cloned());
    Encoded::new(shared.unwrap_or_else(|| bytes.to_vec().into()))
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

/// The likeliest file that is an image, since the one named may be a PSD or a TIFF with a PNG beside it.
fn from_disk(finder: &Finder<'_>, written: &str) -> Opened {
    let mut faults = Vec::new();
    for found in finder.find(written) {
        let verified = |opened: Arc<Undecoded>| {
            let image = finder.sources.doubts(&found.path).then(|| Image::undecoded(written, opened.clone()));
            image.as_ref().and_then(Image::fault).map_or(Ok(opened), |cause| Err(cause.to_owned()))
        };
        match finder.read(&found).and_then(|bytes| shared::open(bytes.into(), None)).and_then(verified) {
            Ok(opened) => return Ok(opened),
            Err(cause) => faults.push((found.path, cause)),
        }
    }
    let first_cause = faults.first().map(|(_, cause)| cause.clone());
    faults.into_iter().for_each(|(path, cause)| finder.sources.note_undecodable(path, cause));
    Err(first_cause.unwrap_or_else(|| match files::local_path(written) {
        Some(_) => "there is no such file, nor one of its name near the model".to_owned(),
        None => format!("{}, and no file of its name is near the model", files::NOT_LOCAL),
    }))
}
