//! Names that people type and read: looking things up by them, saying what they may have meant, and making new ones.

use super::keys::{Key, Keyed, Keys};
use crate::model::{ClipId, Model, NodeId, escape_controls};

/// Such as `there is no clip "wlak"; the nearest is "walk"`.
#[derive(Clone, Debug, thiserror::Error)]
#[error("there is no {noun} \"{wanted}\"; {suggestion}")]
pub(crate) struct NotFound {
    noun: String,
    wanted: String,
    suggestion: String,
}

pub(crate) fn not_found<'a>(noun: &str, wanted: &str, known: impl IntoIterator<Item = &'a str>) -> NotFound {
    NotFound { noun: noun.to_owned(), wanted: escape_controls(wanted), suggestion: suggestion(wanted, known) }
}

pub(super) fn nearest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |name: &&str| strsim::jaro_winkler(&name.to_lowercase(), &wanted.to_lowercase());
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

pub(super) fn suggestion<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(wanted, known) {
        Some(nearest) => escape_controls(&format!("the nearest is \"{nearest}\"")),
        None => "there are none".to_owned(),
    }
}

pub(crate) fn find_clip(model: &Model, name: &str) -> Result<ClipId, NotFound> {
    model.find_clip(name).ok_or_else(|| not_found("clip", name, model.clips.iter().map(|clip| clip.name.as_str())))
}

/// Reads `typed` as a key, but prefers a skin's joint to a namesake, since that is often just a mesh's holder.
pub(crate) fn find_joint(keys: &Keys, typed: &str) -> Result<NodeId, NotFound> {
    let model = keys.model();
    let names = model.nodes.iter().filter(|node| !node.helper).map(|node| node.name.as_str());
    let skinned = model.skins.iter().flat_map(|skin| &skin.joints).find(|joint| model.nodes[joint.0].name == typed);
    skinned.copied().or_else(|| NodeId::find(&Key::from(typed), keys)).ok_or_else(|| not_found("joint", typed, names))
}

/// The first of `numbered(2)`, `numbered(3)` and so on that is not taken, unless one of `preferred` is free.
pub(super) fn first_free(
    preferred: impl IntoIterator<Item = String>,
    numbered: impl Fn(usize) -> String,
    is_taken: impl Fn(&str) -> bool,
) -> String {
    preferred.into_iter().chain((2..).map(numbered)).find(|name| !is_taken(name)).expect("there is no end of numbers")
}

/// `stem`, or if that is taken the same with a number.
pub(crate) fn free_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    first_free([stem.to_owned()], |number| format!("{stem} {number}"), is_taken)
}

/// A name from a file as a piece of a file's name: short, and with nothing in it that a path could take for more.
pub(crate) fn file_word(name: &str) -> String {
    name.chars().take(40).map(|it| if it.is_alphanumeric() || it == '-' { it } else { '_' }).collect()
}

/// A node's name as plain text, or its number if it has none.
pub(crate) fn node_label(model: &Model, node: NodeId) -> String {
    let name = &model.nodes[node.0].name;
    if name.is_empty() { format!("Node {}", node.0) } else { escape_controls(name) }
}

/// Whether `typed` is this very name, or stands for it with wildcards.
pub(super) fn stands_for(typed: &str, name: &str) -> bool {
    typed == name || glob::Pattern::new(typed).is_ok_and(|pattern| pattern.matches(name))
}
