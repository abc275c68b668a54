//! Adds edits to a recipe and removes them, so that every key goes on meaning the clip that it meant.

use super::build::Built;
use super::change::EditError;
use super::edits::{Edit, Rule};
use super::id_list::Id;
use super::keys::{ClipKey, Keyed};
use super::markers::lineage_of;
use super::recipe::Recipe;
use crate::edit::{Refusal, check_cut};
use crate::model::ClipId;

/// Whether a name can be given to a new clip, or to the clip `by`.
pub(crate) fn is_name_free(name: &str, by: Option<ClipId>, recipe: &Recipe, built: &Built) -> bool {
    let is_other = |key: &ClipKey| by.is_none() || ClipId::find(key, &built.keys) != by;
    let is_claimed = |edit: &Edit| match &edit.rule {
        // The build on show may not have it yet.
        Rule::Rename(given) => {
            edit.is_on && given == name && !built.rig.edits.values().any(|it| it == edit) && is_other(&edit.clips[0])
        }
        rule => rule.made_name() == Some(name) && is_other(&ClipKey::listed(name)),
    };
    built.model.find_clip(name).is_none_or(|holder| Some(holder) == by) && !recipe.rig.edits.values().any(is_claimed)
}

/// Whether an edit could be added, as far as that is known without making it.
pub(crate) fn check_edit(edit: &Edit, recipe: &Recipe, built: &Built) -> Result<(), EditError> {
    for key in &edit.clips {
        let clip = ClipId::find(key, &built.keys).ok_or_else(|| EditError::NoSuchClip { clip: key.clone() })?;
        let Some(name) = edit.rule.given_name() else { continue };
        if name.trim().is_empty() {
            return Err(Refusal::Unnamed.into());
        }
        if let Rule::Cut(cut) = &edit.rule {
            check_cut(&built.model.clips[clip.0], cut.frames)?;
        }
        if !is_name_free(name, edit.rule.made_name().is_none().then_some(clip), recipe, built) {
            let (is_listed, name) = (built.model.find_clip(name).is_some(), name.to_owned());
            return Err(if is_listed { Refusal::NameTaken { name } } else { Refusal::NameHeld { name } }.into());
        }
    }
    Ok(())
}

pub(super) fn add(recipe: &mut Recipe, id: Id, mut edit: Edit, built: &Built) -> Result<(), EditError> {
    check_edit(&edit, recipe, built)?;
    edit.clips
        .iter_mut()
        .for_each(|key| *key = ClipId::find(key, &built.keys).map_or(key.clone(), |clip| clip.key(&built.keys)));
    if let Some(name) = edit.rule.given_name() {
        pin_keys_named(recipe, name, built);
    }
    if let (Rule::Rename(name), Some(clip)) =
        (&edit.rule, edit.clips.first().and_then(|it| ClipId::find(it, &built.keys)))
    {
        // A clip has one rename, however often its name is changed.
        let first_name = &built.lineages.of(clip).first_name;
        let is_earlier = |it: &Edit| {
            it.is_on && matches!(it.rule, Rule::Rename(_)) && ClipId::find(&it.clips[0], &built.keys) == Some(clip)
        };
        let earlier: Vec<Edit> = recipe.rig.edits.values().filter(|it| is_earlier(it)).cloned().collect();
        recipe.rig.edits.retain(|it| !is_earlier(it));
        earlier.iter().filter_map(|it| it.rule.given_name()).for_each(|name| pin_keys_named(recipe, name, built));
        if name == first_name
            && !earlier.is_empty()
            && !recipe.rig.edits.values().any(|it| it.rule.given_name() == Some(name))
        {
            return Ok(());
        }
    }
    recipe.rig.edits.push(id, edit);
    Ok(())
}

pub(super) fn remove(recipe: &mut Recipe, id: Id, built: &Built) {
    if let Some(Edit { rule: Rule::Rename(name), .. }) = recipe.rig.edits.remove(id) {
        pin_keys_named(recipe, &name, built);
    }
}

/// Makes the keys that reach a clip by this name say which clip that is, since the name is about to mean another or none.
/// Cues of a clip that was removed keep the name, and so play whatever takes its place.
fn pin_keys_named(recipe: &mut Recipe, name: &str, built: &Built) {
    let listed = ClipKey::listed(name);
    let Some(lineage) = lineage_of(&listed, built).map(|at| &built.lineages.all[at]) else { return };
    let pin = |key: &mut ClipKey| {
        if *key == listed {
            key.clone_from(&lineage.identity.key);
        }
        true
    };
    match lineage.listed {
        Some(_) => recipe.retain_clips(pin),
        None => recipe.playback.markers.retain(|marker| pin(&mut marker.clip)),
    }
}
