//! Files that the window writes in the background.

use std::path::{Path, PathBuf};

use super::picture::Picture;
use super::stage::Stage;
use crate::document::Export;

/// What to write, with the user's choices about it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Task {
    Picture(Picture),
    Export(Export),
}

impl Task {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Picture(_) => "Save a picture",
            Self::Export(_) => "Export as glTF",
        }
    }

    /// In lower case.
    pub fn extension(&self) -> &'static str {
        match self {
            Self::Picture(picture) => picture.extension(),
            Self::Export(export) => export.extension(),
        }
    }

    /// The name to offer.
    pub fn file_name(&self, stage: &Stage) -> String {
        let stem = stage
            .character
            .document
            .main_path()
            .and_then(Path::file_stem)
            .map_or("sample".into(), |it| it.to_string_lossy());
        let ending = match self {
            Self::Picture(picture) => picture.name_ending(&stage.character),
            Self::Export(export) => export.name_ending().to_owned(),
        };
        format!("{stem}{ending}.{}", self.extension())
    }

    /// The path that the user gave, with the extension if it lacks it.
    pub(super) fn completed(&self, path: PathBuf) -> PathBuf {
        let is_named = |wanted: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
        let has_it = is_named(self.extension()) || (matches!(self, Self::Export(_)) && is_named("glb"));
        let path = if has_it { path } else { path.with_added_extension(self.extension()) };
        match self {
            Self::Picture(picture) => picture.numbered(path),
            Self::Export(_) => path,
        }
    }

    /// The first file that writing to this path would replace, if any.
    pub(super) fn first_replaced(&self, path: &Path, stage: &Stage) -> Option<PathBuf> {
        let paths = match self {
            Self::Picture(picture) => picture.paths(path, &stage.character),
            Self::Export(export) => stage.document().export_paths(export, path),
        };
        paths.into_iter().find(|path| path.exists())
    }
}
