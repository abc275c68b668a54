//! Reading from disk.

use std::io::{self, ErrorKind};
use std::path::Path;

const MAX_FILE_BYTES: u64 = 4 << 30;

/// The whole of a regular file. A pipe or a device is refused, since reading one may never end.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, String> {
    let describe = |error: io::Error| match error.kind() {
        ErrorKind::NotFound => "there is no such file".to_owned(),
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
    if metadata.len() > MAX_FILE_BYTES {
        return Err(format!("the file has {} bytes, and the limit is {MAX_FILE_BYTES}", metadata.len()));
    }
    std::fs::read(path).map_err(describe)
}
