//! Finds the models under a folder.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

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
        let (mut listing, mut folders) = (Self::default(), folders.to_vec());
        while let Some(folder) = folders.pop().filter(|_| !progress.is_cancelled()) {
            if let Err(error) = listing.add(&folder, &mut folders) {
                listing.unreadable_folders.push((folder, error));
            }
        }
        listing.files.sort_by(|a, b| a.path.cmp(&b.path));
        listing.files.dedup();
        listing
    }

    /// Adds a folder's own models, and puts its own folders in `folders`.
    fn add(&mut self, folder: &Path, folders: &mut Vec<PathBuf>) -> io::Result<()> {
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            let path = entry.path();
            let extension = path.extension().unwrap_or_default();
            let name = entry.file_name().into_encoded_bytes();
            if name.starts_with(b".") || is_mac_metadata(&name) {
                continue;
            } else if entry.file_type()?.is_dir() {
                folders.push(path);
            } else if EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && !path.is_dir() {
                self.files.push(ListedFile::new(path));
            }
        }
        Ok(())
    }
}
