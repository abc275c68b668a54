//! Finds the rules that govern a file: those that were asked for, or else the nearest in its folder or above.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::read::Rules;
use super::target::Target;
use crate::document::error::Error;
use crate::document::origin::Origin;

const FILE_NAME: &str = "rigscope-rules.toml";

/// It reads each file of rules once.
#[derive(Debug, Default)]
pub(crate) struct Rulebook {
    given: Option<Arc<Rules>>,
    /// By real path.
    by_folder: HashMap<PathBuf, Option<Arc<Rules>>>,
}

impl Rulebook {
    /// With `given`, no other rules are looked for.
    pub fn new(given: Option<&Path>) -> Result<Self, Error> {
        Ok(Self { given: given.map(Rules::open).transpose()?.map(Arc::new), by_folder: HashMap::new() })
    }

    /// What has to be checked to judge this file. For a file of rules, that is all of its characters.
    pub fn targets_of(&mut self, path: &Path) -> Result<Vec<Target>, Error> {
        if is_rules(path) {
            return Ok(Rules::open(path)?.characters.into_values().collect());
        }
        let (file, folder) = (Origin::file(path), path.parent().unwrap_or(Path::new("")));
        Ok(self.rules_over(folder)?.map_or_else(|| vec![Target::alone(file.clone())], |rules| rules.targets_of(&file)))
    }

    /// What one file is shown and judged with in a folder's grid; `None` if it is ignored.
    pub fn target_of(&mut self, path: &Path) -> Result<Option<Target>, Error> {
        Ok(self.targets_of(path)?.first().map(|target| target.narrowed_to(&Origin::file(path))))
    }

    /// The characters that a listing of a folder can miss, since they are setups or lie outside it: those of the rules in it
    /// or below it that have been read so far. Rules from elsewhere count only for the models in the folder.
    pub fn characters_of(&mut self, folder: &Path) -> Result<Vec<Target>, Error> {
        let (over, real) = (self.rules_over(folder)?, folder.canonicalize().unwrap_or_default());
        let within =
            self.by_folder.iter().filter(|(at, _)| at.starts_with(&real)).filter_map(|(_, rules)| rules.as_ref());
        let mut targets: BTreeMap<(&Origin, &Path), &Target> = BTreeMap::new();
        for rules in within.chain(&over) {
            let counts = |model: &Origin| {
                rules.folder.starts_with(&real) || model.located().is_some_and(|it| it.starts_with(&real))
            };
            targets.extend(
                rules.characters.iter().filter(|it| counts(it.0)).map(|(model, it)| ((model, &*rules.folder), it)),
            );
        }
        Ok(targets.into_values().cloned().collect())
    }

    /// The search ends at the top of a git repository. Paths are spelled from `folder` as it was given.
    fn rules_over(&mut self, folder: &Path) -> Result<Option<Arc<Rules>>, Error> {
        let real = Path::new(".").join(folder).canonicalize().ok().filter(|_| self.given.is_none());
        let Some(real) = real else { return Ok(self.given.clone()) };
        if let Some(known) = self.by_folder.get(&real) {
            return Ok(known.clone());
        }
        let rules = match file_in(folder) {
            Some(path) => Some(Arc::new(Rules::open(&path)?)),
            None if real.parent().is_none() || real.join(".git").exists() => None,
            None if folder.file_name().is_some() => self.rules_over(folder.parent().unwrap_or(Path::new("")))?,
            None => self.rules_over(&folder.join(".."))?,
        };
        self.by_folder.insert(real, rules.clone());
        Ok(rules)
    }
}

/// In any letter case, as on Windows and macOS.
pub(crate) fn is_rules(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(FILE_NAME))
}

fn file_in(folder: &Path) -> Option<PathBuf> {
    let names = Path::new(".").join(folder).read_dir().ok()?.flatten().map(|entry| entry.file_name());
    names.map(|name| folder.join(name)).filter(|path| is_rules(path)).max()
}
