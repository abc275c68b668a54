//! A file of rules, read and laid over the files that it names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::demands::Demands;
use super::patterns::{Finder, Found};
use super::target::Target;
use crate::document::accept::Acceptance;
use crate::document::error::Error;
use crate::document::keys::ClipKey;
use crate::document::origin::Origin;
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
    /// By model, each with all that its tables say together.
    pub characters: BTreeMap<Origin, Target>,
    ignored: BTreeSet<Origin>,
    /// For every file.
    accepted: Vec<Acceptance>,
}

/// One `[[characters]]` table.
struct Character {
    models: Vec<Found>,
    clips: Vec<Origin>,
    retargets: bool,
    demands: Demands,
    accepted: Vec<Acceptance>,
}

impl Rules {
    pub fn open(path: &Path) -> std::result::Result<Self, Error> {
        let (text, folder) = (read_text(path)?, path.parent().unwrap_or(Path::new("")));
        Self::read(&text, &mut Finder::new(folder)).map_err(|mistake| mistake.in_file(path, &text))
    }

    fn read(text: &str, finder: &mut Finder) -> Result<Self> {
        let parsed = parse(text)?;
        let top = Table::top(parsed.get_ref()).allow(&["characters", "accept", "ignore"])?;
        let tables = top.tables("characters", &CHARACTER_KEYS, |table| character(table, finder))?;
        let ignored = BTreeSet::from_iter(files(top, "ignore", finder)?);
        let mut rules = Self { characters: BTreeMap::new(), ignored, accepted: accepted(top)? };

        let clip_files: BTreeSet<&Origin> = tables.iter().flat_map(|table| &table.clips).collect();
        for table in &tables {
            // A wide pattern of models also matches their clip files, which are no characters.
            let models = table
                .models
                .iter()
                .flat_map(|found| found.files.iter().filter(|file| found.is_named || !clip_files.contains(file)));
            for model in models.filter(|model| !rules.ignored.contains(model)) {
                let fresh = || Target { accepted: rules.accepted.clone(), ..Target::alone(model.clone()) };
                let target = rules.characters.entry(model.clone()).or_insert_with(fresh);
                for clip in table.clips.iter().filter(|clip| *clip != model && !rules.ignored.contains(clip)) {
                    target.clips.extend((!target.clips.contains(clip)).then(|| clip.clone()));
                }
                target.retargets |= table.retargets;
                target.demands.add(&table.demands);
                target.accepted.extend_from_slice(&table.accepted);
            }
        }
        Ok(rules)
    }

    /// The character that a file is and then those that it has clips for; or else the file alone. None if it is ignored.
    pub fn targets_of(&self, file: &Origin) -> Vec<Target> {
        let users = self.characters.values().filter(|target| target.clips.contains(file));
        let mut targets: Vec<Target> = self.characters.get(file).into_iter().chain(users).cloned().collect();
        if targets.is_empty() && !self.ignored.contains(file) {
            targets.push(Target { accepted: self.accepted.clone(), ..Target::alone(file.clone()) });
        }
        targets
    }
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
    Ok(found.into_iter().flat_map(|it| it.files).collect())
}

fn accepted(table: Table<'_>) -> Result<Vec<Acceptance>> {
    Acceptance::read_all(table, |clip| clip.text().map(ClipKey::listed))
}
