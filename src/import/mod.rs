//! Files to [`Model`]s. Each format is parsed, then converted into a [`Builder`], which validates and repairs.

#[cfg(any(test, feature = "app"))]
mod attach;
mod builder;
mod error;
mod files;
mod frame_rate;
mod gltf;
mod progress;
mod remove;
mod repair;
#[cfg(test)]
mod tests;
mod texture;

use std::path::Path;

pub use builder::Builder;
pub use error::Error;
#[cfg(feature = "app")]
pub(crate) use files::read as read_file;
pub use progress::Progress;

use crate::model::Model;

/// The extensions of the files that [`open`] reads, in lower case.
pub const EXTENSIONS: &[&str] = &["glb", "gltf", "vrm"];

/// Reads a model file, with the buffers and textures that it refers to.
pub fn open(path: impl AsRef<Path>) -> Result<Model, Error> {
    open_with_progress(path, &Progress::default())
}

/// As [`open`], while another thread watches or cancels through `progress`.
pub fn open_with_progress(path: impl AsRef<Path>, progress: &Progress) -> Result<Model, Error> {
    let path = path.as_ref();
    let read = || {
        progress.report("Reading the file", 0.0)?;
        let bytes = files::read(path).map_err(Error::new)?;
        decode(&bytes, Some(path.parent().unwrap_or(Path::new(""))), progress)
    };
    read().map_err(|error| error.in_file(path))
}

/// Reads a model from memory. It cannot refer to other files.
pub fn from_bytes(bytes: &[u8]) -> Result<Model, Error> {
    decode(bytes, None, &Progress::default())
}

fn decode(bytes: &[u8], folder: Option<&Path>, progress: &Progress) -> Result<Model, Error> {
    if bytes.is_empty() {
        return Err(Error::new("the file is empty"));
    }
    if !gltf::recognises(bytes) {
        return Err(Error::new("this is not a glTF file; rigscope reads .glb, .gltf and .vrm"));
    }
    let builder = gltf::read(bytes, folder, progress)?;
    progress.report("Checking the model", 0.9)?;
    builder.build()
}
