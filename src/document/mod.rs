//! What is open: the files, their model and the setup. The window and the commands both start here.

mod atomic;
mod names;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use atomic::write_atomically;
pub(crate) use names::{find_clip, node_label};

use crate::anim::Setup;
use crate::import::{self, Progress};
use crate::model::{Model, plain};

const SAMPLE: &[u8] = include_bytes!("../../assets/sample.glb");

/// Why something could not be opened or saved, as one line of plain text.
#[derive(Clone, Debug)]
pub(crate) struct Error(String);

impl Error {
    pub fn new(file: &Path, cause: impl fmt::Display) -> Self {
        Self(plain(&format!("{}: {cause}", file.display())))
    }
}

impl From<import::Error> for Error {
    fn from(error: import::Error) -> Self {
        Self(error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Where a model comes from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    /// Nothing is open yet.
    Nothing,
    /// The character that is built in.
    Sample,
    File(PathBuf),
}

impl Origin {
    /// A short name to show.
    pub fn title(&self) -> String {
        match self {
            Self::Nothing => String::new(),
            Self::Sample => "Sample fox".to_owned(),
            Self::File(path) => plain(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub origin: Origin,
    pub model: Arc<Model>,
    pub setup: Setup,
}

impl Document {
    pub fn empty() -> Self {
        Self::open(Origin::Nothing, &Progress::default()).expect("an empty model is sound")
    }

    #[cfg(test)]
    pub fn sample() -> Self {
        Self::open(Origin::Sample, &Progress::default()).unwrap()
    }

    pub fn open(origin: Origin, progress: &Progress) -> Result<Self, Error> {
        let model = match &origin {
            Origin::Nothing => import::Builder::default().build()?,
            Origin::Sample => import::from_bytes(SAMPLE)?,
            Origin::File(path) => import::open_with_progress(path, progress)?,
        };
        Ok(Self { origin, model: Arc::new(model), setup: Setup::default() })
    }
}
