//! A file of rules, read and laid over the files that it names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::demands::Demands;
use super::patterns::Finder;
use super::target::Target;
use crate::document::accept::Acceptance;
use crate::document::error::Error;
use crate::document::keys::ClipKey;
use crate::document::origin::Origin;
use crate::document::setup_file::{SetupFile, is_setup};
use crate::document::toml_table::{Field, Result, Table, parse, read_text};

const CHARACTER_KEYS: [&str; 12] = [
    "model",
    "clips",
    "retarget",
    "max_joints",
    "max_influences",
    "max_triangles",
    "max_texture_size",
    "require_clips",
    "require_joints",
    "require_loop",
    "require_in_place",
    "accept",
];

#[derive(Debug)]
pub(super) struct Rules {
    /// Its real path.
    pub folder: PathBuf,
    /// By model, each with all that its tables say together.
    pub characters: BTreeMap<Origin, Target>,
    ignored: BTreeSet<Origin>,
    /// For every file.
    accepted: Vec<Acceptance>,
}

/// One `[[characters]]` table.
struct Character {
    models: Vec<Vec<Origin>>,
    clips: Vec<Origin>,
    retargets: bool,
    demands: Demands,
    accepted: Vec<Acceptance>,
}

impl Rules {
    pub fn open(path: &Path) -> std::result::Result<Self, Error> {
        let (text, folder) = (read_text(path)?, path.parent().unwrap_or(Path::new("")));
        Self::read(&text, folder).map_err(|mistake| mistake.in_file(path, &text))
    }

    fn read(text: &str, folder: &Path) -> Result<Self> {
        let (parsed, finder) = (parse(text)?, &mut Finder::new(folder));
        let top = Table::top(parsed.get_ref()).allow(&["characters", "accept", "ignore"])?;
        let tables = top.tables("characters", &CHARACTER_KEYS, |table| character(table, finder))?;
        let ignored = BTreeSet::from_iter(files(top, "ignore", finder)?);
        let folder = Path::new(".").join(folder).canonicalize().unwrap_or_default();
        let mut rules = Self { folder, characters: BTreeMap::new(), ignored, accepted: accepted(top)? };

        let clip_files: BTreeSet<&Origin> = tables.iter().flat_map(|table| &table.clips).collect();
        for table in &tables {
            let models: BTreeSet<&Origin> =
                table.models.iter().flat_map(|found| characters_among(found, &clip_files)).collect();
            for &model in models.iter().filter(|model| !rules.ignored.contains(model)) {
                let fresh = || Target {
                    accepted: rules.accepted.clone(),
                    listed: listed_in(model),
                    ..Target::alone(model.clone())
                };
                let target = rules.characters.entry(model.clone()).or_insert_with(fresh);
                for clip in table.clips.iter().filter(|clip| !models.contains(clip) && !rules.ignored.contains(clip)) {
                    target.clips.extend((!target.clips.contains(clip)).then(|| clip.clone()));
                }
                target.retargets |= table.retargets;
                target.demands.add(&table.demands);
                target.accepted.extend_from_slice(&table.accepted);
            }
        }
        Ok(rules)
    }

    /// The character that a file is and then those that it is a part of; or else the file alone. None if it is ignored.
    pub fn targets_of(&self, file: &Origin) -> Vec<Target> {
        let users = self.characters.values().filter(|target| target.includes(file));
        let mut targets: Vec<Target> = self.characters.get(file).into_iter().chain(users).cloned().collect();
        if targets.is_empty() && !self.ignored.contains(file) {
            targets.push(Target { accepted: self.accepted.clone(), ..Target::alone(file.clone()) });
        }
        targets
    }
}

/// Of two patterns the narrower wins: a wide one for models leaves out the clip files, unless it matches nothing else.
fn characters_among<'a>(matched: &'a [Origin], clip_files: &BTreeSet<&Origin>) -> Vec<&'a Origin> {
    let others: Vec<&Origin> = matched.iter().filter(|file| !clip_files.contains(file)).collect();
    if others.is_empty() { matched.iter().collect() } else { others }
}

/// A setup that cannot be read says so when it is checked.
fn listed_in(model: &Origin) -> Vec<Origin> {
    let setup = model.path().filter(|path| is_setup(path)).and_then(|path| SetupFile::open(path).ok());
    setup.into_iter().flat_map(|(_, parsed)| parsed.recipe.rig.files).map(|file| file.origin).collect()
}

fn character(table: Table<'_>, finder: &mut Finder) -> Result<Character> {
    let names =
        |key: &'static str| table.or(key, Vec::new(), |list| list.one_or_more(|it| it.text().map(str::to_owned)));
    Ok(Character {
        models: table.required("model")?.one_or_more(|field| finder.find(field))?,
        clips: files(table, "clips", finder)?,
        retargets: table.or("retarget", false, Field::flag)?,
        demands: Demands {
            max_joints: table.optional("max_joints", Field::count)?,
            max_influences: table.optional("max_influences", Field::count)?,
            max_triangles: table.optional("max_triangles", Field::count)?,
            max_texture_size: table.optional("max_texture_size", Field::count)?,
            clips: names("require_clips")?,
            joints: names("require_joints")?,
            looping: names("require_loop")?,
            in_place: names("require_in_place")?,
            lacks_some_files: false,
        },
        accepted: accepted(table)?,
    })
}

fn files<'a>(table: Table<'a>, key: &'a str, finder: &mut Finder) -> Result<Vec<Origin>> {
    let found = table.or(key, Vec::new(), |list| list.one_or_more(|field| finder.find(field)))?;
    Ok(found.into_iter().flatten().collect())
}

fn accepted(table: Table<'_>) -> Result<Vec<Acceptance>> {
    Acceptance::read_all(table, |clip| clip.text().map(ClipKey::listed))
}
