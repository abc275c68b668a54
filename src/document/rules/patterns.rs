//! The files that a pattern in the rules stands for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::document::folder::Listing;
use crate::document::names::suggestion;
use crate::document::origin::Origin;
use crate::document::toml_table::{Field, Result};
use crate::import::Progress;
use crate::model::Budget;

/// Each model that is listed raises the budget as a file of this size does.
const LEAST_MODEL_BYTES: usize = 1000;

/// Finds models from one folder, and lists no folder twice.
pub(super) struct Finder {
    folder: PathBuf,
    listings: HashMap<PathBuf, Vec<PathBuf>>,
    budget: Budget,
}

impl Finder {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), listings: HashMap::new(), budget: Budget::new("applying the rules") }
    }

    /// At least one. Either slash separates folders and letter case is ignored, so that rules hold on every system. A folder stands for
    /// all the models under it.
    pub fn find(&mut self, field: Field<'_>) -> Result<Vec<Origin>> {
        let typed = field.text()?.replace('\\', "/");
        if typed.trim().is_empty() || typed.starts_with('/') || Path::new(&typed).is_absolute() {
            return Err(field.expected("a path from the folder of the rules"));
        }
        if self.folder.join(&typed).is_file() {
            return Ok(vec![Origin::file(self.folder.join(&typed))]);
        }
        let steps: Vec<&str> = typed.split('/').filter(|step| !["", "."].contains(step)).collect();
        let base_of = |count: usize| steps[..count].iter().fold(self.folder.clone(), |path, step| path.join(step));
        let known = (1..=steps.len()).take_while(|&count| base_of(count).is_dir()).count();
        let (base, rest) =
            (base_of(known), if known == steps.len() { "**".to_owned() } else { steps[known..].join("/") });
        let pattern = Pattern::new(&rest)
            .map_err(|error| field.mistake(format!("\"{typed}\" is not a valid pattern: {}", error.msg)))?;

        let under = self.listings.entry(base.clone()).or_insert_with(|| {
            let models = models_under(&base);
            self.budget.allow_for_file(LEAST_MODEL_BYTES * models.len());
            models
        });
        let charge = |count: usize, bytes_each: usize| {
            self.budget
                .spend("patterns times files", count, bytes_each)
                .map_err(|cause| field.mistake(cause.to_string()))
        };
        charge(under.len(), 200)?;
        let options = MatchOptions { case_sensitive: false, require_literal_separator: true, ..MatchOptions::new() };
        let matching = under.iter().filter(|path| path.ancestors().any(|it| pattern.matches_path_with(it, options)));
        let files: Vec<Origin> = matching.map(|path| Origin::file(base.join(path))).collect();
        charge(files.len(), 2000)?;
        if files.is_empty() {
            let start = PathBuf::from_iter(&steps[..known]);
            let paths: Vec<String> = under.iter().map(|path| start.join(path).display().to_string()).collect();
            let nearest = suggestion(&typed, paths.iter().map(String::as_str));
            return Err(field.mistake(format!("\"{typed}\" matches no model; {nearest}")));
        }
        Ok(files)
    }
}

/// As paths from `folder`, which may be empty for the working directory.
fn models_under(folder: &Path) -> Vec<PathBuf> {
    let root = Path::new(".").join(folder);
    let listing = Listing::of(std::slice::from_ref(&root), &Progress::default());
    listing.files.iter().filter_map(|file| Some(file.path.strip_prefix(&root).ok()?.to_owned())).collect()
}
