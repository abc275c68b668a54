//! Files to [`Model`]s. Each format is parsed, then converted into a [`Builder`], which validates and repairs.

#[cfg(any(test, feature = "app"))]
mod attach;
mod budget;
mod builder;
mod bvh;
mod collada;
mod detect;
mod directx;
mod error;
mod everquest;
mod fbx;
mod files;
mod finder;
mod frame_rate;
mod gltf;
mod limits;
mod maps;
mod matrices;
mod options;
mod phong;
mod polygons;
mod progress;
mod remove;
mod repair;
mod sources;
mod tangents;
#[cfg(test)]
mod tests;
mod text;
mod texture;

use std::path::Path;

pub use builder::Builder;
#[cfg(feature = "app")]
pub(crate) use builder::{tidy_keys, with_more_clips, with_other_clips};
use detect::Format;
pub use error::Error;
#[cfg(feature = "app")]
pub(crate) use files::read as read_file;
#[cfg(feature = "app")]
pub(crate) use finder::find_for_setup;
pub use options::Options;
pub use progress::Progress;
pub(crate) use sources::Sources;

use crate::model::Model;

/// The extensions of the files that [`open`] reads, in lower case.
pub const EXTENSIONS: &[&str] = &["glb", "gltf", "vrm", "fbx", "dae", "bvh", "obj", "x", "s3d", "wld"];

/// Reads a model file, with the buffers and textures that it refers to.
pub fn open(path: impl AsRef<Path>) -> Result<Model, Error> {
    open_with(path, &Options::default(), &Progress::default())
}

/// As [`open`], with choices, while another thread watches or cancels through `progress`.
pub fn open_with(path: impl AsRef<Path>, options: &Options, progress: &Progress) -> Result<Model, Error> {
    open_noting(path.as_ref(), options, progress, &Sources::default())
}

/// As [`open_with`]. Whether or not it fails, `sources` learns what it read and looked for.
pub(crate) fn open_noting(
    path: &Path,
    options: &Options,
    progress: &Progress,
    sources: &Sources,
) -> Result<Model, Error> {
    let read = || {
        progress.report("Reading the file", 0.0)?;
        let bytes = sources.read(path).map_err(Error::new)?;
        decode(&bytes, &Context { path: Some(path), options, progress, sources })
    };
    read().map_err(|error| error.in_file(path))
}

/// Reads a model from memory. It cannot refer to other files.
pub fn from_bytes(bytes: &[u8]) -> Result<Model, Error> {
    decode(
        bytes,
        &Context {
            path: None,
            options: &Options::default(),
            progress: &Progress::default(),
            sources: &Sources::default(),
        },
    )
}

/// What an importer knows besides the file's bytes.
struct Context<'a> {
    /// `None` for a model in memory.
    path: Option<&'a Path>,
    options: &'a Options,
    progress: &'a Progress,
    /// Other files are read through this.
    sources: &'a Sources,
}

impl<'a> Context<'a> {
    /// Where the file's relative paths start.
    fn folder(&self) -> Option<&'a Path> {
        self.path.map(|path| path.parent().unwrap_or(Path::new("")))
    }
}

fn decode(bytes: &[u8], context: &Context<'_>) -> Result<Model, Error> {
    if bytes.is_empty() {
        return Err(Error::new("the file is empty"));
    }
    let extension = context.path.and_then(Path::extension).unwrap_or_default().to_string_lossy();
    context.progress.report("Parsing", 0.1)?;
    let builder = match detect::format(bytes, &extension).map_err(Error::new)? {
        Format::Gltf => gltf::read(bytes, context),
        Format::Fbx => fbx::read(bytes, context),
        Format::Obj => fbx::read_obj(bytes, context),
        Format::Collada => collada::read(bytes, context),
        Format::DirectX => directx::read(bytes, context),
        Format::EverQuest => everquest::read(bytes, context),
        Format::Bvh => bvh::read(bytes, context),
    }?;
    context.progress.report("Checking the model", 0.9)?;
    builder.build()
}
