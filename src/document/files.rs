//! The model files of a document.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Error, is_setup};
use crate::import::{self, Progress};
use crate::model::{Model, plain};

const SAMPLE: &[u8] = include_bytes!("../../assets/sample.glb");

/// Where a model comes from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    /// The character that is built in.
    Sample,
    File(PathBuf),
}

impl Origin {
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// A short name to show.
    pub fn title(&self) -> String {
        let name = |path: &Path| plain(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy());
        self.path().map_or("Sample fox".to_owned(), name)
    }

    /// The file's name without its extension.
    pub(super) fn stem(&self) -> String {
        self.path().and_then(Path::file_stem).map_or("sample".to_owned(), |stem| stem.to_string_lossy().into_owned())
    }
}

/// One imported file, as it is on its own.
#[derive(Clone, Debug)]
pub(crate) struct File {
    pub origin: Origin,
    pub model: Arc<Model>,
    /// Whether the user asked for an added file's meshes too.
    pub attach: bool,
}

/// The same import, used in the same way.
impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.model, &other.model) && self.attach == other.attach
    }
}

impl File {
    /// Imports the files side by side. Of several failures, the first file's is told.
    pub fn load_all(origins: &[Origin], progress: &Progress) -> Result<Vec<Self>, Error> {
        origins.par_iter().map(|origin| Self::load(origin, progress)).collect::<Vec<_>>().into_iter().collect()
    }

    pub(super) fn load(origin: &Origin, progress: &Progress) -> Result<Self, Error> {
        let model = match origin {
            Origin::Sample => import::from_bytes(SAMPLE)?,
            Origin::File(path) if is_setup(path) => return Err(Error::new(path, "a setup can only be the first file")),
            Origin::File(path) => import::open_with(path, &Default::default(), progress)?,
        };
        Ok(Self { origin: origin.clone(), model: Arc::new(model), attach: false })
    }
}
