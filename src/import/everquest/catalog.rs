//! What a file holds, going by names and links alone: its WLDs, their models, and the codes that have clips.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::pfs::{self, Archive};
use super::wld::{self, Fragment, Wld, kind, rig};
use crate::import::{Error, Progress};
use crate::model::counted;

/// An archive, or a bare WLD.
pub(super) struct Contents<'a> {
    pub archive: Option<Archive<'a>>,
    pub wlds: Vec<Wld>,
}

impl<'a> Contents<'a> {
    /// `origin` names the file in later errors; it is empty for the one being opened.
    pub fn parse(bytes: &'a [u8], origin: &str, progress: &'a Progress) -> Result<Self, Error> {
        if !pfs::is_archive(bytes) {
            return Ok(Self { archive: None, wlds: vec![Wld::parse(bytes.to_vec(), origin.to_owned())?] });
        }
        let within = |error: Error| if origin.is_empty() { error } else { error.at(origin) };
        let archive = Archive::parse(bytes, progress).map_err(within)?;
        let mut wlds = Vec::new();
        for member in &archive.members {
            if archive.is_kind(member, ".wld", wld::MAGIC).map_err(within)? {
                let origin = if origin.is_empty() { member.name.clone() } else { format!("{origin}: {}", member.name) };
                wlds.push(Wld::parse(archive.read(member).map_err(within)?, origin)?);
            }
        }
        Ok(Self { archive: Some(archive), wlds })
    }

    /// The skeleton of each character by its code or, if there are none, the mesh of each static model.
    pub fn models(&self) -> Result<BTreeMap<&str, Fragment<'_>>, Error> {
        let (mut characters, mut statics) = (BTreeMap::new(), BTreeMap::new());
        for wld in &self.wlds {
            let mut owned = HashSet::new();
            for actor in wld.all(&[kind::ACTOR]) {
                let Some(body) = rig::actor(actor)? else { continue };
                owned.insert(body.index);
                let models = if body.kind() == kind::SKELETON { &mut characters } else { &mut statics };
                models.entry(code_of(if actor.name().is_empty() { body } else { actor })).or_insert(body);
            }
            for skeleton in wld.all(&[kind::SKELETON]).filter(|skeleton| !owned.contains(&skeleton.index)) {
                characters.entry(code_of(skeleton)).or_insert(skeleton);
            }
        }
        Ok(if characters.is_empty() { statics } else { characters })
    }

    /// For a file with no model, what it has instead.
    pub fn describe(&self) -> String {
        let mut held = Vec::new();
        let codes = animated_codes(&self.wlds, &BTreeMap::new());
        if !codes.is_empty() {
            held.push(format!("clips for {}, which a character from another archive can borrow", listed(codes)));
        }
        let meshes: usize = self.wlds.iter().map(|wld| wld.all(kind::MESHES).count()).sum();
        if meshes > 0 {
            held.push(format!("{} outside any model, as a zone has", counted(meshes, "mesh")));
        }
        if let Some(Archive { members, .. }) = self.archive.as_ref().filter(|archive| !archive.members.is_empty()) {
            held.push(format!("{} ({})", counted(members.len(), "file"), listed(members.iter().map(|it| &it.name))));
        }
        if held.is_empty() { "nothing else that can be shown".to_owned() } else { held.join("; ") }
    }
}

fn code_of(fragment: Fragment<'_>) -> &str {
    let name = fragment.name();
    let code = ["_ACTORDEF", "_HS_DEF", "_DMSPRITEDEF"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    if code.is_empty() { "UNNAMED" } else { code }
}

/// The ways to read a track's name as a clip's code and a rest track's name, likeliest first. Later models add a
/// letter to the code, and may write it twice.
pub(super) fn clip_splits(name: &str) -> impl Iterator<Item = (&str, &str)> {
    let coded = matches!(name.as_bytes(), [b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', b'A'..=b'Z', ..]);
    [3, 4].into_iter().filter(move |_| coded).map(move |length| {
        let (clip, rest) = name.split_at(length);
        (clip, rest.trim_start_matches('_').strip_prefix(clip).unwrap_or(rest).trim_start_matches('_'))
    })
}

/// The codes that have clips. One that is not among `models` is taken to have three letters.
pub(super) fn animated_codes<'a>(
    wlds: impl IntoIterator<Item = &'a Wld>,
    models: &BTreeMap<&str, Fragment<'_>>,
) -> BTreeSet<&'a str> {
    let lengths: BTreeSet<usize> = models.keys().map(|code| code.len()).collect();
    let known = |text: &'a str| lengths.iter().rev().filter_map(|&n| text.get(..n)).find(|it| models.contains_key(it));
    let code = |name: &'a str| {
        let mut rests = clip_splits(name).map(|(_, rest)| rest);
        let first = rests.next()?;
        known(first).or_else(|| rests.find_map(known)).or(first.get(..3).filter(|_| known(name).is_none()))
    };
    wlds.into_iter().flat_map(|wld| wld.all(&[kind::TRACK_USE])).filter_map(|track| code(track.name())).collect()
}

/// Names for a message, cut short if there are very many.
pub(super) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(60).map(|name| name.as_ref().to_owned()).collect();
    match names.count() {
        _ if shown.is_empty() => "none".to_owned(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The one of `all` that the user asked for, in any letter case.
pub(super) fn pick<'a>(noun: &str, wanted: &str, all: impl Iterator<Item = &'a str> + Clone) -> Result<&'a str, Error> {
    let found = all.clone().find(|name| name.eq_ignore_ascii_case(wanted));
    found.ok_or_else(|| Error::new(format!("there is no {noun} \"{wanted}\"; the choices are: {}", listed(all))))
}
