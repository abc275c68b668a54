//! The paths in a setup, which start from the folder of the real file, whatever link it was reached through.

use std::path::{Path, PathBuf};

use super::shares::{Shares, without_verbatim_prefix};
use crate::document::error::Fault;
use crate::document::origin::{Origin, real_path};
use crate::import::find_for_setup;

const BUILT_IN: [(&str, Origin); 2] =
    [("rigscope:sample", Origin::Sample), ("rigscope:sample-moves", Origin::SampleMoves)];

/// The error is why it cannot mean one file on this computer. A path that leads nowhere as it is written is looked for as a model's buffer
/// is, so a setup typed on Windows opens anywhere.
pub(super) fn resolve(written: &str, setup: &Path) -> Result<Origin, String> {
    let written = &*without_verbatim_prefix(written);
    let forward = written.replace('\\', "/");
    if let Some((_, origin)) = BUILT_IN.into_iter().find(|(name, _)| *name == written) {
        return Ok(origin);
    }
    if forward.contains("://") || forward.starts_with("//") && !Shares::of_user().has(written) {
        return Err(format!(
            "\"{written}\" is a URL or a network share that you have not opened a file from; give a path on this computer"
        ));
    }
    // The path as it was given makes for shorter messages, so it is used wherever it leads to the same folder.
    let real = if setup.is_symlink() { real_path(setup) } else { setup.to_owned() };
    // Setups exist that were saved through a link with paths from the link's folder, so that is tried last.
    let candidates = [&real, setup].map(|file| [written, &forward].map(|path| file.with_file_name(path)));
    let found = candidates.into_iter().flatten().find(|path| path.exists());
    let found = if found.is_some() { found } else { find_for_setup(&real, written)? };
    Ok(Origin::file(found.unwrap_or_else(|| real.with_file_name(forward))))
}

/// Where the paths of a setup start.
pub(super) fn folder_of(setup: &Path) -> PathBuf {
    let mut folder = real_path(setup);
    folder.pop();
    folder
}

/// From the [`folder_of`] a setup, with forward slashes; absolute only if the file is on another drive.
pub(super) fn relative(origin: &Origin, from: &Path) -> Result<String, Fault> {
    let (Some(given), Some(to)) = (origin.path(), origin.located()) else {
        return Ok(BUILT_IN.into_iter().filter(|(_, it)| it == origin).map(|(name, _)| name).collect());
    };
    let text = match pathdiff::diff_paths(to, from).filter(|_| from.components().next() == to.components().next()) {
        Some(path) => path.iter().map(|step| step.to_str()).collect::<Option<Vec<&str>>>().map(|steps| steps.join("/")),
        None => {
            std::path::absolute(given).ok().and_then(|file| Some(without_verbatim_prefix(file.to_str()?).into_owned()))
        }
    };
    // Every file of a document was chosen by the user, or named by a setup that was allowed to.
    text.inspect(|text| Shares::of_user().add(text)).ok_or_else(|| Fault::PathNotUnicode(given.to_owned()))
}
