//! Writes a file whole or not at all.

use std::io::{self, Write};
use std::path::Path;

/// Writes beside `path` and then renames, so that a crash or a full disk leaves the old file as it was. A link is
/// followed, and an existing file keeps its permissions.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Opened by hand, since a temporary file would otherwise be readable by its owner alone.
    let mut file =
        tempfile::Builder::new().prefix(".rigscope-").make_in(folder, |path| std::fs::File::create_new(path))?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|error| error.error)
}
