//! Reading from disk.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use super::limits::FILE_BYTES;

pub(super) const NO_SUCH_FILE: &str = "there is no such file";
pub(super) const NO_FOLDER: &str = "a model read from memory cannot refer to other files";
pub(super) const NOT_LOCAL: &str = "only files on this computer are read, never a URL or a network share";

/// A path or `file:` URI from a model as a path with forward slashes, or `None` for another URL or a network share.
/// On Windows, merely asking whether a file on a share exists sends the user's credentials to its host.
pub(super) fn local_path(written: &str) -> Option<String> {
    let slashed = written.replace('\\', "/");
    let has_drive = |path: &str| matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let mut path = slashed.as_str();
    if let Some((_, rest)) = path.split_at_checked(5).filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file:")) {
        path = match rest.strip_prefix("//") {
            Some(rest) if rest.starts_with("localhost/") => &rest["localhost".len()..],
            // Exporters also put a drive, a relative path or a bare name where the host belongs.
            Some(rest) if rest.starts_with(['/', '.']) || has_drive(rest) || !rest.contains('/') => rest,
            Some(_) => return None,
            None => rest,
        };
        path = path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(path);
    }
    // `\??\` leads to Windows' own names for devices and shares.
    let remote = path.starts_with("//") || path.starts_with("/??/") || (path.contains("://") && !has_drive(path));
    (!remote).then(|| path.to_owned())
}

/// The whole of a regular file. A pipe or a device is refused, since reading one may never end.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, String> {
    let describe = |error: io::Error| match error.kind() {
        ErrorKind::NotFound => NO_SUCH_FILE.to_owned(),
        ErrorKind::PermissionDenied => "permission to read it is denied".to_owned(),
        _ => error.to_string(),
    };
    let metadata = path.metadata().map_err(describe)?;
    if metadata.is_dir() {
        return Err("this is a folder, not a file".to_owned());
    }
    if !metadata.is_file() {
        return Err("this is not a regular file".to_owned());
    }
    if metadata.len() > FILE_BYTES {
        return Err(format!("the file has {} bytes, and the limit is {FILE_BYTES}", metadata.len()));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(metadata.len() as usize).map_err(|_| "there is not enough memory to read it")?;
    // The kernel's files pass for regular ones of no length, and some of them never end.
    File::open(path).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes)).map_err(describe)?;
    Ok(bytes)
}
