//! Files to [`Model`]s. Each format is parsed, then converted into a [`Builder`], which validates and repairs.

#[cfg(any(test, feature = "app"))]
mod attach;
mod budget;
mod builder;
mod bvh;
#[cfg(feature = "app")]
mod clip_changes;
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
mod pack;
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
mod zip_file;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use budget::Cost;
pub use builder::Builder;
#[cfg(feature = "app")]
pub(crate) use clip_changes::{tidy_keys, with_more_clips, with_other_clips};
use detect::Format;
pub use error::Error;
#[cfg(feature = "app")]
pub(crate) use files::read as read_file;
#[cfg(feature = "app")]
pub(crate) use finder::find_for_setup;
pub use options::Options;
pub(crate) use pack::Pack;
pub use progress::Progress;
pub(crate) use sources::Sources;
#[cfg(feature = "app")]
pub(crate) use text::encoding_of_label;
#[cfg(all(test, feature = "app"))]
pub(crate) use texture::tests as texture_fixtures;
use zip_file::ZipFile;
#[cfg(feature = "app")]
pub(crate) use zip_file::is_mac_metadata;

use crate::model::{Budget, Finding, Model, Place, Severity, counted};

/// The extensions of the model files that [`open`] reads, in lower case. It also reads one of them from a .zip.
pub const EXTENSIONS: &[&str] = &["glb", "gltf", "vrm", "fbx", "dae", "bvh", "x", "obj", "s3d", "wld", "vrma"];

/// Reads a model file, with the buffers and textures that it refers to.
pub fn open(path: impl AsRef<Path>) -> Result<Model, Error> {
    open_with(path, &Options::default(), &Progress::default())
}

/// As [`open`], with choices, while another thread watches or cancels through `progress`.
pub fn open_with(path: impl AsRef<Path>, options: &Options, progress: &Progress) -> Result<Model, Error> {
    open_noting(path.as_ref(), options, progress, &Sources::default()).map(|pack| pack.model)
}

/// As [`open_with`], and with a .zip's files of clips. Whether or not it fails, `sources` learns what it read and looked for.
pub(crate) fn open_noting(
    path: &Path,
    options: &Options,
    progress: &Progress,
    sources: &Sources,
) -> Result<Pack, Error> {
    let read = || {
        options.encoding.as_deref().map(text::encoding_of_label).transpose()?;
        progress.report("Reading the file", 0.0)?;
        let bytes = Bytes::from(sources.read(path).map_err(Error::new)?);
        unpack(&bytes, &Context { path: Some(path), file: Some(&bytes), ..Context::new(options, progress, sources) })
    };
    read().map_err(|error| error.in_file(path))
}

/// Reads a model from memory. It cannot refer to other files, except within a .zip.
pub fn from_bytes(bytes: &[u8]) -> Result<Model, Error> {
    unpack(bytes, &Context::new(&Options::default(), &Progress::default(), &Sources::default())).map(|pack| pack.model)
}

/// What an importer knows besides the file's bytes.
struct Context<'a> {
    /// `None` for a model in memory.
    path: Option<&'a Path>,
    /// The bytes of the file on disk, which its images may share.
    file: Option<&'a Bytes>,
    /// The archive that `path` is in, if any.
    zip: Option<&'a ZipFile>,
    options: &'a Options,
    progress: &'a Progress,
    /// Other files are read through this.
    sources: &'a Sources,
    /// Shared by all the files in an archive.
    budget: Arc<Budget>,
    /// Whether a blank pixel may stand in for every image.
    skips_textures: bool,
    /// Set once some text has turned out not to be Unicode.
    code_page: OnceLock<&'static encoding_rs::Encoding>,
}

impl<'a> Context<'a> {
    /// For a model in memory.
    fn new(options: &'a Options, progress: &'a Progress, sources: &'a Sources) -> Self {
        Self {
            path: None,
            file: None,
            zip: None,
            options,
            progress,
            sources,
            budget: Arc::new(Budget::new("reading it")),
            skips_textures: false,
            code_page: OnceLock::new(),
        }
    }
}

fn unpack(bytes: &[u8], context: &Context<'_>) -> Result<Pack, Error> {
    context.budget.allow_for_file(bytes.len());
    if detect::is_zip(bytes) {
        return pack::read(bytes, context);
    }
    Ok(Pack { model: decode(bytes, context)?, clip_files: Vec::new() })
}

fn decode(bytes: &[u8], context: &Context<'_>) -> Result<Model, Error> {
    if bytes.is_empty() {
        return Err(Error::new("the file is empty"));
    }
    let extension = context.path.and_then(Path::extension).unwrap_or_default().to_string_lossy();
    context.progress.report("Parsing", 0.1)?;
    let read = detect::format(bytes, &extension).map_err(Error::new).and_then(|format| match format {
        Format::Gltf => gltf::read(bytes, context),
        Format::Fbx => fbx::read(bytes, context),
        Format::Obj => fbx::read_obj(bytes, context),
        Format::Collada => collada::read(bytes, context),
        Format::DirectX => directx::read(bytes, context),
        Format::EverQuest => everquest::read(bytes, context),
        Format::Bvh => bvh::read(bytes, context),
    });
    let mut builder = read.map_err(|error| text::blame_code_page(error, bytes, context))?;
    text::note_code_page(context, &mut builder);
    Cost::PLACED_CORNER.of(&context.budget).spend(builder.copied_corners())?;
    context.progress.report("Checking the model", 0.9)?;
    let mut model = builder.build()?;
    model.findings.extend(note_hidden_parts(&model));
    Ok(model)
}

fn note_hidden_parts(model: &Model) -> Option<Finding> {
    let hidden = model.hidden_parts();
    let (first, count) = (*hidden.first()?, counted(hidden.len(), "part"));
    let name = &model.parts[first.0].name;
    let message = format!("The file hides {count}, such as \"{name}\". Lower levels of detail count as hidden.");
    Some(Finding::new("hidden-part", Severity::Note, message).at(Place::of_part(first)).times(hidden.len()))
}
