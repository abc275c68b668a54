//! A setup's `[[cuts]]` and `[[edits]]`.

use std::num::NonZeroUsize;

use super::read::{MOST_LISTED, Reader};
use crate::document::edits::{Cut, Edit, MeshEdit, Rule};
use crate::document::id_list::IdList;
use crate::document::names::not_found;
use crate::document::problem::Missing;
use crate::document::toml_table::{Field, Result, Table};
use crate::edit::{ClipEdit, SPEEDS};

const ALL_KEYS: &[&str] = &["do", "on", "clip", "clips", "name", "frames", "speed", "root", "part", "joint", "most"];

/// One rule of each kind, whose values are still to be read.
fn kinds() -> impl Iterator<Item = Rule> {
    let (name, key) = (String::new, || "".into());
    let of_clips = [
        ClipEdit::Trim([0.0; 2]),
        ClipEdit::Reverse,
        ClipEdit::Retime(1.0),
        ClipEdit::Loop,
        ClipEdit::InPlace,
        ClipEdit::RootMotion,
        ClipEdit::Mirror,
        ClipEdit::Recentre,
        ClipEdit::PlantFeet,
        ClipEdit::MarkFootsteps,
        ClipEdit::StartAtFirstKey,
        ClipEdit::CloseSeam,
        ClipEdit::SmoothPops,
        ClipEdit::FixUnits,
    ];
    let of_meshes = [
        MeshEdit::StrayWeights { part: key(), joint: key() },
        MeshEdit::FillWeights { part: key() },
        MeshEdit::LimitInfluences(NonZeroUsize::MIN),
    ];
    let cut = Cut { name: name(), frames: [0.0; 2], is_legacy: false };
    let of_lists = [Rule::Cut(cut), Rule::Duplicate(name()), Rule::Rename(name()), Rule::Remove];
    of_lists.into_iter().chain(of_clips.map(|edit| Rule::Clip(edit, None))).chain(of_meshes.map(Rule::Mesh))
}

/// Those that a rule takes, besides `do` and `on`.
fn keys_of(rule: &Rule) -> &'static [&'static str] {
    match rule {
        Rule::Cut(_) => &["clip", "name", "frames"],
        Rule::Duplicate(_) | Rule::Rename(_) => &["clip", "name"],
        Rule::Clip(ClipEdit::Trim(_), _) => &["clip", "clips", "frames"],
        Rule::Clip(ClipEdit::Retime(_), _) => &["clip", "clips", "speed"],
        Rule::Clip(edit, _) if edit.needs_root() => &["clip", "clips", "root"],
        Rule::Remove | Rule::Clip(..) => &["clip", "clips"],
        Rule::Mesh(MeshEdit::StrayWeights { .. }) => &["part", "joint"],
        Rule::Mesh(MeshEdit::FillWeights { .. }) => &["part"],
        Rule::Mesh(MeshEdit::LimitInfluences(_)) => &["most"],
    }
}

impl Reader<'_> {
    /// The cuts come first.
    pub fn edits(&mut self, top: Table<'_>) -> Result<IdList<Edit>> {
        let cut = || Rule::Cut(Cut { name: String::new(), frames: [0.0; 2], is_legacy: true });
        let cuts = top.tables("cuts", &["name", "clip", "frames", "on"], |table| self.edit(table, cut(), "cuts"))?;
        let edits = top.tables("edits", ALL_KEYS, |table| self.edit(table, kind_of(table)?, "edits"))?;
        Ok(cuts.into_iter().chain(edits).collect())
    }

    fn edit(&mut self, table: Table<'_>, mut rule: Rule, list: &str) -> Result<Edit> {
        if self.places.edits.len() == MOST_LISTED {
            return Err(table.mistake(format!("there are more {list} than the limit of {MOST_LISTED}")));
        }
        self.places.edits.push(table.offset());
        let name = || Ok(table.required("name")?.text()?.to_owned());
        match &mut rule {
            Rule::Cut(cut) => (cut.name, cut.frames) = (name()?, table.required("frames")?.numbers()?),
            Rule::Duplicate(given) | Rule::Rename(given) => *given = name()?,
            Rule::Remove => {}
            Rule::Clip(ClipEdit::Trim(frames), _) => {
                let field = table.required("frames")?;
                let in_order = Some(field.numbers()?).filter(|[first, last]| 0.0 <= *first && first <= last);
                *frames = in_order.ok_or_else(|| field.expected("a first frame from 0, then a last one"))?;
            }
            Rule::Clip(ClipEdit::Retime(speed), _) => {
                let (field, range) = (table.required("speed")?, format!("from {} to {}", SPEEDS.start(), SPEEDS.end()));
                *speed =
                    Some(field.number()?).filter(|it| SPEEDS.contains(it)).ok_or_else(|| field.expected(&range))?;
            }
            Rule::Clip(_, root) => *root = table.optional("root", |field| self.joint(field))?,
            Rule::Mesh(MeshEdit::StrayWeights { part, joint }) => {
                (*part, *joint) =
                    (self.key(table.required("part")?, Missing::Part)?, self.joint(table.required("joint")?)?);
            }
            Rule::Mesh(MeshEdit::FillWeights { part }) => *part = self.key(table.required("part")?, Missing::Part)?,
            Rule::Mesh(MeshEdit::LimitInfluences(most)) => *most = table.required("most")?.positive_count()?,
        }
        let clips = match (table.field("clip"), table.field("clips")) {
            _ if matches!(rule, Rule::Mesh(_)) => Vec::new(),
            (_, None) => vec![self.clip(table.required("clip")?)?],
            (None, Some(list)) => {
                let clips = Some(list.list(|field| self.clip(field))?).filter(|clips| !clips.is_empty());
                clips.ok_or_else(|| list.expected("a list of at least one clip"))?
            }
            (Some(_), Some(list)) => return Err(list.mistake("give either \"clip\" or \"clips\"")),
        };
        Ok(Edit { is_on: table.or("on", true, Field::flag)?, clips, rule })
    }
}

fn kind_of(table: Table<'_>) -> Result<Rule> {
    let field = table.required("do")?;
    let text = field.text()?;
    let unknown = || field.mistake(not_found("edit", text, kinds().map(|rule| rule.words().word)));
    let rule = kinds().find(|rule| rule.words().word.eq_ignore_ascii_case(text)).ok_or_else(unknown)?;
    let mut foreign = ALL_KEYS[2..].iter().filter(|key| !keys_of(&rule).contains(key));
    match foreign.find_map(|key| Some((key, table.field(key)?))) {
        Some((key, field)) => Err(field.mistake(format!("the edit \"{}\" takes no \"{key}\"", rule.words().word))),
        None => Ok(rule),
    }
}
