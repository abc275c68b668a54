//! What an import read and looked for, so that a change to any of it can be noticed.
#![cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the window asks what has changed"))]

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use unicode_normalization::UnicodeNormalization;

use super::files;

/// Beyond this many entries of a folder, only exact names are found.
pub(super) const MAX_ENTRIES: usize = 50_000;

/// A file's name without what systems disagree on: letter case, and whether an accent is a character of its own.
pub(super) fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

/// A file's length, and when it was written and made; `None` if it is not there.
type Stamp = Option<(u64, [Option<SystemTime>; 2])>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|it| (it.len(), [it.modified().ok(), it.created().ok()]))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    File,
    Folder,
}

impl Kind {
    pub fn is_at(self, path: &Path) -> bool {
        if self == Self::File { path.is_file() } else { path.is_dir() }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Sources(Mutex<Notes>);

#[derive(Clone, Debug, Default)]
struct Notes {
    /// Each as it was just before it was read.
    read: BTreeMap<PathBuf, Stamp>,
    /// For each folder, the [`folded`] names that it lacked.
    missed: BTreeMap<PathBuf, BTreeSet<(String, Kind)>>,
    /// The files that import did without, since they could not be decoded, and why.
    undecodable: BTreeMap<PathBuf, String>,
    /// Those that have just changed, and may be half written.
    doubted: Vec<PathBuf>,
}

impl Sources {
    /// For an import that decodes these images at once, to find out whether they are whole.
    pub fn doubting(paths: Vec<PathBuf>) -> Self {
        Self(Mutex::new(Notes { doubted: paths, ..Notes::default() }))
    }

    pub(super) fn doubts(&self, path: &Path) -> bool {
        self.notes().doubted.iter().any(|doubted| doubted == path)
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes a file as it is now, there or not.
    pub fn note(&self, path: &Path) {
        let now = stamp(path);
        self.notes().read.entry(path.to_owned()).or_insert(now);
    }

    pub(super) fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        self.note(path);
        files::read(path)
    }

    /// A file that a model refers to. Outside the model's own folder tree it must have one of these extensions, so that a
    /// stranger's model cannot carry an unrelated file into an export. Links count as what they lead to.
    pub(super) fn read_for(&self, folder: Option<&Path>, path: &Path, extensions: &[&str]) -> Result<Vec<u8>, String> {
        let Ok(real) = path.canonicalize() else { return self.read(path) };
        let inside = folder.and_then(|it| it.canonicalize().ok()).is_some_and(|folder| real.starts_with(folder));
        if inside || real.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it))) {
            return self.read(path);
        }
        Err("outside the model's folder, only images and .bin buffers are read".to_owned())
    }

    pub(super) fn note_missing(&self, folder: &Path, name: &str, kind: Kind) {
        self.notes().missed.entry(folder.to_owned()).or_default().insert((folded(name), kind));
    }

    pub(super) fn note_undecodable(&self, path: PathBuf, cause: String) {
        self.notes().undecodable.insert(path, cause);
    }

    /// Why a file that is there was of no use.
    pub fn fault_of(&self, path: &Path) -> Option<String> {
        self.notes().undecodable.get(path).cloned()
    }

    /// All that was read or looked for. The names of the latter are [`folded`].
    pub fn paths(&self) -> Vec<PathBuf> {
        let notes = self.notes();
        let missed = notes.missed.iter().flat_map(|(folder, names)| names.iter().map(|(name, _)| folder.join(name)));
        notes.read.keys().cloned().chain(missed).collect()
    }

    /// What has since been changed, removed or made.
    pub fn changed(&self) -> Vec<PathBuf> {
        self.renewed().1
    }

    /// The same files as they are now, and those that differ.
    pub fn renewed(&self) -> (Self, Vec<PathBuf>) {
        let (mut notes, mut changed) = (self.notes().clone(), Vec::new());
        for (path, then) in &mut notes.read {
            if std::mem::replace(then, stamp(path)) != *then {
                changed.push(path.clone());
            }
        }
        for (folder, names) in &mut notes.missed {
            for entry in folder.read_dir().into_iter().flatten().take(MAX_ENTRIES).flatten() {
                for kind in [Kind::File, Kind::Folder] {
                    let missed = (folded(&entry.file_name().to_string_lossy()), kind);
                    if names.contains(&missed) && kind.is_at(&entry.path()) {
                        names.remove(&missed);
                        notes.read.insert(entry.path(), stamp(&entry.path()));
                        changed.push(entry.path());
                    }
                }
            }
        }
        (Self(Mutex::new(notes)), changed)
    }
}
