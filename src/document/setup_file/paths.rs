//! The paths in a setup, which are relative to it.

use std::path::{Component, Path, PathBuf};

use crate::document::Origin;

const SAMPLE: &str = "rigscope:sample";

/// Backslashes count as separators wherever that finds the file, so a setup typed on Windows opens anywhere.
pub(super) fn resolve(written: &str, setup: &Path) -> Result<Origin, String> {
    let forward = written.replace('\\', "/");
    if written == SAMPLE {
        return Ok(Origin::Sample);
    }
    if forward.contains("://") || forward.starts_with("//") {
        return Err(format!("\"{written}\" is a URL or a network share; give a path on this computer"));
    }
    let folder = setup.parent().unwrap_or(Path::new(""));
    Ok(Origin::File(Some(folder.join(written)).filter(|path| path.exists()).unwrap_or_else(|| folder.join(forward))))
}

/// With forward slashes; absolute only if the file is on another drive.
pub(super) fn relative(origin: &Origin, setup: &Path) -> Result<String, String> {
    let Some(file) = origin.path() else { return Ok(SAMPLE.to_owned()) };
    let (from, to) = (real_folder(setup)?, real_folder(file)?.join(file.file_name().unwrap_or_default()));
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let steps = from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared));
    let text = if shared == 0 {
        std::path::absolute(file).ok().and_then(|file| file.to_str().map(str::to_owned))
    } else {
        steps.map(|step| step.as_os_str().to_str()).collect::<Option<Vec<&str>>>().map(|steps| steps.join("/"))
    };
    text.ok_or_else(|| format!("the path {} is not Unicode, which a setup cannot hold", file.display()))
}

/// Links are followed, since that is where `..` leads from. A folder that has gone since is taken as it was named.
fn real_folder(file: &Path) -> Result<PathBuf, String> {
    let mut folder = std::path::absolute(file).map_err(|error| error.to_string())?;
    folder.pop();
    Ok(folder.canonicalize().unwrap_or(folder))
}
