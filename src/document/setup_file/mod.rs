//! Setups as TOML. `docs/setups.md` describes the format.

mod paths;
mod read;
mod table;
mod words;
mod write;

pub(crate) use words::node_names;

use std::path::Path;

pub(super) use read::read;
#[cfg(any(test, fuzzing))]
pub(super) use read::read_for;
pub(super) use write::write;

use super::{Document, Error, write_atomically};
use crate::import::{Options, Progress, read_file};

/// Raise this, and migrate in [`read`], when a key changes its meaning. New keys only need a default.
const VERSION: i64 = 1;
const MOST_BYTES: u64 = 4 << 20;

pub(crate) fn is_setup(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

pub(super) fn open(path: &Path, options: &Options, progress: &Progress) -> Result<Document, Error> {
    read(&read_text(path).map_err(|cause| Error::new(path, cause))?, path, options, progress)
}

/// Replaces only a setup that this version could have written, so never a model, a newer setup or some other TOML.
pub(super) fn save(document: &Document, path: &Path) -> Result<(), Error> {
    let fail = |cause: String| Error::new(path, cause);
    if !is_setup(path) {
        return Err(fail("a setup's name must end in .toml".to_owned()));
    }
    if let Some(old) = read_text(path).ok().and_then(|text| text.parse::<toml::Table>().ok()) {
        if let Some(version) = old.get("version").and_then(toml::Value::as_integer).filter(|&version| version > VERSION)
        {
            return Err(fail(format!(
                "it is a version {version} setup from a newer rigscope, so it is not overwritten"
            )));
        }
        if !old.is_empty() && !old.contains_key("files") {
            return Err(fail("it is not a rigscope setup, so it is not overwritten".to_owned()));
        }
    }
    write_atomically(path, write(document, path).map_err(fail)?.as_bytes()).map_err(|error| fail(error.to_string()))
}

/// UTF-8, or with a byte order mark also UTF-16, as Windows editors may save it.
fn read_text(path: &Path) -> Result<String, String> {
    if let Some(length) = path.metadata().ok().map(|it| it.len()).filter(|&length| length > MOST_BYTES) {
        return Err(format!("it has {length} bytes, and the limit for a setup is {MOST_BYTES}"));
    }
    let bytes = read_file(path)?;
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| "its UTF-16 text is damaged".to_owned())
    };
    match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest).map(str::to_owned).map_err(|error| {
            let line = 1 + rest[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            format!("line {line}: the text is not UTF-8; save it again in that encoding")
        }),
    }
}
