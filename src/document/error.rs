//! Why a file could not be opened or written.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{anim, export, import};

/// It holds names as files give them, so escape it where it is shown.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Import(#[from] import::Error),
    #[error("{}: {fault}", path.display())]
    File { path: PathBuf, fault: Fault },
}

impl Error {
    pub fn new(path: &Path, fault: impl Into<Fault>) -> Self {
        Self::File { path: path.to_owned(), fault: fault.into() }
    }

    /// The file that it is about.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Import(error) => error.file(),
            Self::File { path, .. } => Some(path),
        }
    }
}

/// What is wrong with one file.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error(transparent)]
    Io(Arc<io::Error>),
    /// With the cause as import words it.
    #[error("{0}")]
    Unreadable(String),
    #[error("it has {bytes} bytes, and the limit for a setup or rules is {limit}")]
    TooLarge { bytes: u64, limit: u64 },
    #[error("line {line}: {cause}")]
    Mistake { line: usize, cause: String },
    /// A setup lists a file that cannot be read.
    #[error("line {line}: {error}")]
    Listed { line: usize, error: Box<Error> },
    #[error("a setup can only be the first file")]
    SetupAdded,
    #[error("a setup's name must end in .toml")]
    NotNamedAsSetup,
    #[error("it is a version {version} setup from a newer rigscope, so it is not overwritten")]
    NewerSetup { version: i64 },
    #[error("it is not a rigscope setup, so it is not overwritten")]
    OtherToml,
    #[error("it is not valid TOML ({cause}), and may not be a setup, so it is not overwritten")]
    BrokenToml { cause: String },
    #[error("the path {} is not Unicode, which a setup cannot hold", .0.display())]
    PathNotUnicode(PathBuf),
    #[error("it is one of the input files, which are never replaced")]
    IsInput,
    #[error("your unsaved edits are set aside in this setup, which did not open ({0})")]
    DraftSetAside(Box<Error>),
    #[error("the clip \"{name}\" that was chosen is gone")]
    ClipGone { name: String },
    #[error("no clip is chosen, so there is nothing to write a file for")]
    NoClips,
    #[error("the edit \"{edit}\" cannot be made to \"{clip}\": {refusal}")]
    Refused { edit: &'static str, clip: String, refusal: Box<crate::edit::Refusal> },
    #[error("only the whole of a VRM can be written as .vrm")]
    NotVrm,
    #[error(transparent)]
    Model(#[from] import::Error),
    #[error(transparent)]
    Mixer(#[from] anim::Error),
    #[error(transparent)]
    Export(#[from] export::Error),
    #[error(transparent)]
    OverBudget(#[from] crate::model::OverBudget),
    #[error("it is listed with more than the limit of {0} different ways to read it")]
    ReadTooOften(usize),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}
