//! Why a model could not be read or built.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::model::escape_controls;

/// A failed import. It displays as one line of plain text: the file, the place in it, and the cause.
#[derive(Clone, Debug)]
pub struct Error {
    file: Option<Box<Path>>,
    /// Innermost first.
    places: Vec<String>,
    cause: Box<str>,
    /// A file that the model cannot do without and that is not there, as the model names it.
    #[cfg_attr(not(feature = "app"), allow(dead_code, reason = "only the window offers to locate it"))]
    sought: Option<Box<str>>,
}

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self { file: None, places: Vec::new(), cause: cause.to_string().into(), sought: None }
    }

    /// Names what was being read, outside any place named so far.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.places.push(place.to_string());
        self
    }

    pub(super) fn with_hint(self, hint: impl fmt::Display) -> Self {
        Self { cause: format!("{} ({hint})", self.cause).into(), ..self }
    }

    /// Whether `place` is the outermost place.
    pub(super) fn is_at(&self, place: &str) -> bool {
        self.places.last().is_some_and(|own| own == place)
    }

    /// Notes the missing file, so that the window can offer to locate it.
    pub(super) fn seeking(self, written: &str) -> Self {
        Self { sought: Some(written.into()), ..self }
    }

    #[cfg(feature = "app")]
    pub(crate) fn sought(&self) -> Option<&str> {
        self.sought.as_deref()
    }

    pub(crate) fn in_file(self, file: &Path) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    /// The file that was being opened, unless the model came from memory.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.iter().map(|file| file.display().to_string());
        let pieces: Vec<String> =
            file.chain(self.places.iter().rev().cloned()).chain([self.cause.to_string()]).collect();
        f.write_str(&escape_controls(&pieces.join(": ")))
    }
}

impl std::error::Error for Error {}

/// Runs another crate's code on data from a file, so that a bug in it costs an error and not the program.
pub(super) fn guarded<T>(run: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| Err("its data is damaged".to_owned()))
}

/// `items[index]`, or an error that says how many there are.
pub(super) fn item<'a, T>(items: &'a [T], index: usize, noun: &str) -> Result<&'a T, Error> {
    items.get(index).ok_or_else(|| Error::new(format!("there is no {noun} {index}, only {} in all", items.len())))
}

/// A place for [`Error::at`], such as `mesh 3 "Body"`.
pub(super) fn place(noun: &str, index: usize, name: &str) -> String {
    if name.is_empty() { format!("{noun} {index}") } else { format!("{noun} {index} \"{name}\"") }
}
