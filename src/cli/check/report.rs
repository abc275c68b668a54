//! What is kept of a character once it is checked, so that a folder's models need not all be in memory.

use std::collections::BTreeMap;

use serde_json::Value;

use super::json::place_json;
use crate::document::rules::Target;
use crate::document::{Error, Opening, Origin};
use crate::import::Progress;
use crate::model::{Finding, Severity};

pub(super) struct Checked {
    pub title: String,
    /// The model or setup, and then the other files that it is made of.
    pub files: Vec<CheckedFile>,
    /// Worst first.
    pub entries: Vec<Entry>,
}

pub(super) struct CheckedFile {
    pub origin: Origin,
    /// Why it could not be read, with its name.
    pub error: Option<String>,
}

pub(super) struct Entry {
    pub finding: Finding,
    pub place: Value,
    /// The file to mend.
    pub file: Origin,
    /// Why it is accepted, if it is.
    pub reason: Option<String>,
}

impl Checked {
    /// Findings with the `allowed` codes are left out.
    pub fn new(target: &Target, mut opening: Opening, allowed: &[&str]) -> Result<Self, Error> {
        let (document, unreadable) = opening.build_readable(&Progress::default())?;
        let built = &*document.built;
        let mut files = vec![CheckedFile { origin: target.model.clone(), error: None }];
        for origin in built.files.iter().map(|file| &file.key.origin).filter(|&origin| *origin != target.model) {
            let failed_at = built.unreadable.iter().position(|error| error.path() == origin.path());
            files.push(CheckedFile { origin: origin.clone(), error: failed_at.map(|at| unreadable[at].to_string()) });
        }
        let entry = |finding: Finding| Entry {
            place: place_json(&built.model, finding.place),
            file: built.file_at(finding.place).key.origin.clone(),
            reason: target.acceptance(&finding, &document).map(|it| it.reason.clone()),
            finding,
        };
        // The build also gives an error for each file that it does without, which `files` has with its cause.
        let is_told = |it: &Finding| (it.code, it.severity) == ("not-read", Severity::Error);
        let entries = target
            .findings(built)
            .into_iter()
            .filter(|it| !allowed.contains(&it.code) && !is_told(it))
            .map(entry)
            .collect();
        Ok(Self { title: document.title(), files, entries })
    }

    pub fn unreadable(origin: &Origin, error: String) -> Self {
        let files = vec![CheckedFile { origin: origin.clone(), error: Some(error) }];
        Self { title: origin.title(), files, entries: Vec::new() }
    }

    pub fn model(&self) -> &Origin {
        &self.files[0].origin
    }
}

/// Its path as it was given.
pub(super) fn name_of(file: &Origin) -> String {
    file.path().map_or_else(|| file.title(), |path| path.display().to_string())
}

/// Every finding, with the character that it is of.
pub(super) fn entries(all: &[Checked]) -> impl Iterator<Item = (&Checked, &Entry)> {
    all.iter().flat_map(|checked| checked.entries.iter().map(move |entry| (checked, entry)))
}

/// Each file once, though several characters may share it.
pub(super) fn distinct_files(all: &[Checked]) -> Vec<&CheckedFile> {
    let files = all.iter().flat_map(|checked| &checked.files);
    BTreeMap::from_iter(files.map(|file| (&file.origin, file))).into_values().collect()
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub errors: usize,
    pub warnings: usize,
    pub notes: usize,
    /// These are in none of the other counts.
    pub accepted: usize,
}

impl Tally {
    pub fn of<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut tally = Self::default();
        for entry in entries {
            *match entry.finding.severity {
                _ if entry.reason.is_some() => &mut tally.accepted,
                Severity::Error => &mut tally.errors,
                Severity::Warning => &mut tally.warnings,
                Severity::Note => &mut tally.notes,
            } += 1;
        }
        tally
    }
}

pub(super) struct Summary {
    /// A model that is checked alone counts as one, with all that is added to it.
    pub files: usize,
    pub unreadable: usize,
    pub tally: Tally,
}

impl Summary {
    pub fn of(all: &[Checked], is_batch: bool) -> Self {
        let files = distinct_files(all);
        Self {
            files: if is_batch { files.len() } else { 1 },
            unreadable: files.iter().filter(|file| file.error.is_some()).count(),
            tally: Tally::of(all.iter().flat_map(|checked| &checked.entries)),
        }
    }
}
