//! Finds the models under a folder.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use crate::import::{EXTENSIONS, Progress, is_mac_metadata};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ListedFile {
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: Option<SystemTime>,
}

impl ListedFile {
    /// A link that leads nowhere is listed too, and says so when it is read.
    pub fn new(path: PathBuf) -> Self {
        let (bytes, modified) = path.metadata().map_or((0, None), |it| (it.len(), it.modified().ok()));
        Self { path, bytes, modified }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// In the order of their paths, each once.
    pub files: Vec<ListedFile>,
    pub unreadable_folders: Vec<(PathBuf, io::Error)>,
}

impl Listing {
    /// Hidden folders are not entered. Nor are links to folders, so there can be no loop. A cancel cuts it short.
    pub fn of(folders: &[PathBuf], progress: &Progress) -> Self {
        let is_listed = |entry: &DirEntry| {
            let name = entry.file_name().as_encoded_bytes();
            entry.depth() == 0 || !(name.starts_with(b".") || is_mac_metadata(name))
        };
        let mut listing = Self::default();
        let entries = folders.iter().flat_map(|folder| WalkDir::new(folder).into_iter().filter_entry(is_listed));
        for entry in entries.take_while(|_| !progress.is_cancelled()) {
            match entry {
                Ok(entry) if is_model(entry.path()) => listing.files.push(ListedFile::new(entry.into_path())),
                Ok(_) => {}
                Err(error) => {
                    let folder = error.path().unwrap_or(Path::new("")).to_owned();
                    listing.unreadable_folders.extend(error.into_io_error().map(|cause| (folder, cause)));
                }
            }
        }
        listing.files.sort_by(|a, b| a.path.cmp(&b.path));
        listing.files.dedup();
        listing
    }
}

fn is_model(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && !path.is_dir()
}
