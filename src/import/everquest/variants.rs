//! A character's alternative heads and bodies, which only their names tie to it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::catalog::pick;
use super::wld::{Fragment, Wld, kind};
use crate::import::{Error, Options};
use crate::model::{Choice, Choices};

pub(super) fn is_two_digits(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'..=b'9', b'0'..=b'9'])
}

/// A choice that offers nothing unless there is more than one value.
pub(super) fn choice<'a>(all: impl ExactSizeIterator<Item = &'a str>, chosen: Option<&str>) -> Choice {
    let all = if all.len() > 1 { all.map(str::to_owned).collect() } else { Vec::new() };
    Choice { all, chosen: chosen.map(str::to_owned) }
}

/// The meshes that the skeleton lists, with the chosen head and body in place of its own.
pub(super) fn choose<'a>(
    wld: &'a Wld,
    code: &str,
    mut meshes: Vec<Fragment<'a>>,
    options: &Options,
    choices: &mut Choices,
) -> Result<Vec<Fragment<'a>>, Error> {
    let stem = |mesh: Fragment<'a>| mesh.name().strip_prefix(code)?.strip_suffix("_DMSPRITEDEF");
    let head = |mesh| stem(mesh)?.strip_prefix("HE").filter(|number| is_two_digits(number));
    let body = |mesh| stem(mesh).map(|it| if it.is_empty() { "00" } else { it }).filter(|it| is_two_digits(it));
    choices.head = replace(wld, &mut meshes, "head", options.head.as_deref(), head)?;
    choices.body = replace(wld, &mut meshes, "body", options.body.as_deref(), body)?;
    let mut seen = HashSet::new();
    meshes.retain(|mesh| seen.insert(mesh.index));
    Ok(meshes)
}

/// `number` tells which meshes are of the sort. If the skeleton lists several and all are shown, none is "chosen".
fn replace<'a>(
    wld: &'a Wld,
    meshes: &mut Vec<Fragment<'a>>,
    noun: &str,
    wanted: Option<&str>,
    number: impl Fn(Fragment<'a>) -> Option<&'a str>,
) -> Result<Choice, Error> {
    let mut all = BTreeMap::new();
    for mesh in meshes.iter().copied().chain(wld.all(kind::MESHES)) {
        if let Some(number) = number(mesh) {
            all.entry(number).or_insert(mesh);
        }
    }
    if let Some(wanted) = wanted {
        let chosen = all[pick(noun, wanted, all.keys().copied())?];
        let place = meshes.iter().position(|&mesh| number(mesh).is_some()).unwrap_or(meshes.len());
        meshes.retain(|&mesh| number(mesh).is_none());
        meshes.insert(place, chosen);
    }
    let shown: BTreeSet<&str> = meshes.iter().filter_map(|&mesh| number(mesh)).collect();
    Ok(choice(all.keys().copied(), shown.first().copied().filter(|_| shown.len() == 1)))
}
