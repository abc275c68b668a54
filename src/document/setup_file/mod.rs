//! Recipes as TOML. `docs/setups.md` describes the format.

mod keep_layout;
mod parsed;
mod paths;
mod read;
mod read_driving;
mod read_edits;
mod shares;
mod words;
mod write;

use std::path::{Path, PathBuf};

pub(crate) use parsed::Parsed;
pub(crate) use words::UP_AXES;

use super::atomic::write_atomically;
use super::error::{Error, Fault};
use super::origin::real_path;
use super::recipe::Recipe;
use super::toml_table::{check_size, line_at, read_lossily, read_text};

pub(crate) fn is_setup(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// A setup file, as this program last knew it.
#[derive(Clone, Debug)]
pub(crate) struct SetupFile {
    pub path: PathBuf,
    /// As last read or written. `None` if that is not known, as with a draft that does not say.
    pub(super) text: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum SaveError {
    /// With what the file holds now. Pass that to [`SetupFile::save`] once the user agrees to lose it.
    #[error("another program has changed the setup")]
    ChangedOutside(String),
    #[error(transparent)]
    Failed(#[from] Error),
}

impl SetupFile {
    pub fn open(path: &Path) -> Result<(Self, Parsed), Error> {
        let text = read_text(path)?;
        let parsed = Parsed::new(&text, path)?;
        Ok((Self { path: path.to_owned(), text: Some(text) }, parsed))
    }

    /// Whether the file on disk is there, and differs from what was last read or written.
    pub fn has_changed(&self) -> bool {
        self.path.exists() && read_lossily(&self.path).ok().map(|(text, _)| text) != self.text
    }

    /// What the text says, if it is known.
    pub(super) fn recipe(&self) -> Option<Recipe> {
        Some(Parsed::new(self.text.as_ref()?, &self.path).ok()?.recipe)
    }

    /// Writes `recipe` with the comments and layout of `last`, the file that it came from.
    ///
    /// That file is replaced only while it holds what was last read, or else `may_lose`. Any other is replaced only if it
    /// is plainly a setup. One from a newer version never is.
    pub fn save(recipe: &Recipe, path: &Path, last: Option<&Self>, may_lose: Option<&str>) -> Result<Self, SaveError> {
        if !is_setup(path) {
            return Err(Error::new(path, Fault::NotNamedAsSetup).into());
        }
        if path.exists() {
            let (found, _) = read_lossily(path)?;
            let own = last.filter(|last| real_path(&last.path) == real_path(path));
            match (check_is_setup(&found), own) {
                (Err(fault @ Fault::NewerSetup { .. }), _) | (Err(fault), None) => {
                    return Err(Error::new(path, fault).into());
                }
                (_, Some(own)) if ![own.text.as_deref(), may_lose].contains(&Some(&found)) => {
                    return Err(SaveError::ChangedOutside(found));
                }
                _ => {}
            }
        }
        let text = text_of(recipe, path, last)?;
        check_size(path, text.len() as u64)?;
        write_atomically(path, text.as_bytes()).map_err(|error| Error::new(path, error))?;
        Ok(Self { path: path.to_owned(), text: Some(text) })
    }
}

/// What a setup at `path` would hold. It differs from the text of `like` only where the recipes do.
pub(super) fn text_of(recipe: &Recipe, path: &Path, like: Option<&SetupFile>) -> Result<String, Error> {
    let fresh = write::write(recipe, path).map_err(|fault| Error::new(path, fault))?;
    let laid_out = like.and_then(|like| {
        let before = write::write(&like.recipe()?, &like.path).ok()?;
        keep_layout::rewrite(like.text.as_ref()?, &before, &fresh)
    });
    // The recipe matters more than its layout, so a text that says anything else is not used.
    let is_true = |text: &String| Parsed::new(text, path).is_ok_and(|parsed| parsed.recipe == *recipe);
    if like.is_some() && !laid_out.as_ref().is_some_and(is_true) {
        log::warn!("the layout of {} could not be kept", path.display());
        return Ok(fresh.to_string());
    }
    Ok(laid_out.unwrap_or_else(|| fresh.to_string()))
}

/// Whether a text is empty, or has only a setup's keys and a list of paths under `files`.
fn check_is_setup(text: &str) -> Result<(), Fault> {
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = line_at(text, error.span().unwrap_or_default().start);
        Fault::BrokenToml { cause: format!("line {line}: {}", error.message()) }
    })?;
    if let Some(version) = table.get("version").and_then(toml::Value::as_integer).filter(|&it| it > words::VERSION) {
        return Err(Fault::NewerSetup { version });
    }
    let lists_files =
        table.get("files").and_then(toml::Value::as_array).is_some_and(|it| it.iter().all(|it| it.is_str()));
    let has_own_keys = table.keys().all(|key| words::TOP_KEYS.contains(&key.as_str()));
    if text.trim().is_empty() || (lists_files && has_own_keys) { Ok(()) } else { Err(Fault::OtherToml) }
}
