//! Writes files whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::origin::real_path;

/// A file that is written beside its place and then renamed, so that a crash or a full disk leaves the old file as it
/// was. Dropping it removes it.
pub(crate) struct PendingFile {
    written: TempPath,
    place: PathBuf,
}

impl PendingFile {
    /// A link is followed. An existing file keeps its permissions, and is refused if it is read-only. [`sync`] the returned
    /// file before calling [`Self::keep`].
    pub fn new(path: &Path) -> io::Result<(Self, File)> {
        let place = real_path(path);
        let old = place.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        // A rename needs permission only for the folder, so the file's own is checked here.
        let is_denied =
            || File::options().append(true).open(&place).is_err_and(|it| it.kind() == io::ErrorKind::PermissionDenied);
        if old.as_ref().is_some_and(|old| old.permissions().readonly() || is_denied()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        let (file, written) = create_beside(&place)?;
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        Ok((Self { written, place }, file))
    }

    /// Where it is until it is kept.
    pub fn path(&self) -> &Path {
        &self.written
    }

    pub fn keep(self) -> io::Result<()> {
        self.written.persist(&self.place).map_err(|error| error.error)
    }

    /// Keeps all, or puts the old files back and tells which one failed.
    pub fn keep_all(pending_files: Vec<Self>) -> Result<(), (usize, io::Error)> {
        let mut replaced: Vec<(PathBuf, Option<TempPath>)> = Vec::new();
        let mut result = pending_files.into_iter().enumerate().try_for_each(|(at, pending)| {
            let old =
                pending.place.exists().then(|| set_aside(&pending.place)).transpose().map_err(|cause| (at, cause))?;
            replaced.push((pending.place.clone(), old));
            pending.keep().map_err(|cause| (at, cause))
        });
        replaced.retain(|_| result.is_err());
        for (place, old) in replaced.into_iter().rev() {
            let restored = match old {
                Some(old) => old.persist(&place).map_err(|failure| {
                    // It must outlive its temporary name, since it is the only copy.
                    let mut aside = failure.path;
                    aside.disable_cleanup(true);
                    io::Error::other(format!("{}; the old file is now {}", failure.error, aside.display()))
                }),
                None => std::fs::remove_file(&place).or_else(|error| if place.exists() { Err(error) } else { Ok(()) }),
            };
            if let (Err(error), Err((_, cause))) = (restored, &mut result) {
                *cause = io::Error::other(format!("{cause}, and {} could not be put back: {error}", place.display()));
            }
        }
        result
    }
}

fn create_beside(path: &Path) -> io::Result<(File, TempPath)> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Opened by hand, since a temporary file would otherwise be readable by its owner alone.
    Ok(tempfile::Builder::new().prefix(".rigscope-").make_in(folder, |path| File::create_new(path))?.into_parts())
}

fn set_aside(path: &Path) -> io::Result<TempPath> {
    let (_, aside) = create_beside(path)?;
    std::fs::rename(path, &aside).map(|()| aside)
}

/// Waits until the file is on its disk, where the file system can say. On macOS, those of SMB shares cannot.
pub(crate) fn sync(file: &File) -> io::Result<()> {
    /// macOS's ENOTTY and ENOTSUP, which have no kind of their own.
    const NOT_OFFERED: [i32; 2] = [25, 45];
    file.sync_all().or_else(|error| {
        let is_not_offered = matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput)
            || cfg!(target_os = "macos") && error.raw_os_error().is_some_and(|code| NOT_OFFERED.contains(&code));
        if is_not_offered { Ok(()) } else { Err(error) }
    })
}

/// Writes and keeps a [`PendingFile`].
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (pending, mut file) = PendingFile::new(path)?;
    file.write_all(bytes)?;
    sync(&file)?;
    drop(file);
    pending.keep()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(target_os = "linux")]
    #[test]
    fn a_file_that_cannot_be_synced_is_no_failure() {
        let device = File::create("/dev/null").unwrap();
        assert!(device.sync_all().is_err() && sync(&device).is_ok());
    }

    #[test]
    fn a_set_that_fails_halfway_leaves_the_old_files() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["old", "new", "lost"].map(|name| folder.path().join(name));
        std::fs::write(&paths[0], "old").unwrap();
        let pending_files = paths.each_ref().map(|path| PendingFile::new(path).unwrap().0);
        std::fs::remove_file(pending_files[2].path()).unwrap();
        assert_eq!(PendingFile::keep_all(pending_files.into()).unwrap_err().0, 2);
        assert_eq!(std::fs::read(&paths[0]).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
