//! Where a model comes from, and when two paths mean the same file.

use std::cmp::Ordering;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::model::escape_controls;

/// Two origins are equal if they lead to the same name in the same folder, however they were spelled.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// The character that is built in.
    Sample,
    /// Further clips for it, which travel and turn.
    SampleMoves,
    File(Arc<FilePath>),
}

#[derive(Debug)]
pub(crate) struct FilePath {
    given: PathBuf,
    /// Absolute, with no link among its folders.
    located: PathBuf,
}

impl Ord for FilePath {
    fn cmp(&self, other: &Self) -> Ordering {
        self.located.cmp(&other.located)
    }
}

impl PartialOrd for FilePath {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for FilePath {
    fn eq(&self, other: &Self) -> bool {
        self.located == other.located
    }
}

impl Eq for FilePath {}

impl Origin {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let given = path.into();
        Self::File(Arc::new(FilePath { located: with_real_folder(&given), given }))
    }

    /// As the user or the setup gave it.
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(&path.given) } else { None }
    }

    /// The same for every spelling of the path.
    pub fn located(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(&path.located) } else { None }
    }

    /// A short name to show.
    pub fn title(&self) -> String {
        let built_in = if *self == Self::SampleMoves { "Sample moves" } else { "Sample fox" };
        self.path().map_or(built_in.to_owned(), file_title)
    }

    /// The file's name without its extension.
    pub fn stem(&self) -> String {
        self.path().and_then(Path::file_stem).map_or("sample".to_owned(), |stem| stem.to_string_lossy().into_owned())
    }

    pub(super) fn is_archive(&self) -> bool {
        let extension = self.path().and_then(Path::extension).unwrap_or_default();
        ["s3d", "wld"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    }
}

/// Names one of a rig's files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FileKey {
    pub origin: Origin,
    /// How often the same file is listed before it; nearly always 0.
    pub repeat: usize,
}

/// A file's name without its folders, as plain text.
pub(crate) fn file_title(path: &Path) -> String {
    escape_controls(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}

/// Whether `path` leads to the same file as any of `others`, by whatever name or link.
pub(crate) fn is_one_of(path: &Path, others: impl IntoIterator<Item = PathBuf>) -> bool {
    // Opening anything but a regular file could block.
    path.is_file()
        && others.into_iter().any(|other| other.is_file() && same_file::is_same_file(other, path).unwrap_or(false))
}

/// The absolute path of the file that `path` leads to through any links, whether or not that file is there.
pub(super) fn real_path(path: &Path) -> PathBuf {
    /// As many as Linux follows. A loop of links ends here too.
    const MOST_LINKS: usize = 40;
    let mut path = with_real_folder(path);
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = with_real_folder(&path.with_file_name(target));
    }
    path
}

/// Follows the links among the folders, since that is where `..` leads from. A folder that is gone is taken as named.
fn with_real_folder(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let found = absolute.ancestors().skip(1).find_map(|folder| Some((folder, folder.canonicalize().ok()?)));
    let Some((folder, mut real)) = found else { return absolute };
    for step in absolute.components().skip(folder.components().count()) {
        if step == Component::ParentDir {
            real.pop();
        } else {
            real.push(step);
        }
    }
    real
}
