//! How markers follow the edits.
//!
//! A recipe keeps a marker's time in its clip as that was before any edit, so an edit can be changed or switched off and the
//! marker stays on its pose. A clip also has markers that the recipe does not hold: those of its file, those of the clip
//! that it was cut or copied from, and its footsteps. The first two become the recipe's own once the user touches any of
//! the clip's markers, and the footsteps once the user touches one of them.

use std::collections::BTreeSet;

use super::build::Built;
use super::change::EditError;
use super::edits::Rule;
use super::id_list::Id;
use super::keys::{ClipKey, Keyed};
use super::playback::{MarkerSpec, Playback};
use super::recipe::Recipe;
use crate::anim::{MAX_MAGNITUDE, Wait};
use crate::edit::{ClipEdit, Timing};
use crate::model::ClipId;

/// By all cuts and copies together, counting those that are cut away. A long name counts as several.
pub(super) const MOST_INHERITED: usize = 500_000;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Own,
    Inherited,
    Footstep,
}

/// In its unedited clip.
#[derive(Clone)]
struct Stored {
    id: Id,
    lineage: usize,
    name: String,
    time_s: f64,
    kind: Kind,
}

/// In its clip as that is listed.
pub(super) struct Shown {
    pub id: Id,
    pub clip: ClipId,
    pub spec: MarkerSpec,
    /// Whether it is only exported.
    pub is_passive: bool,
}

/// The index of a clip's lineage, even if an edit has removed the clip.
pub(super) fn lineage_of(key: &ClipKey, built: &Built) -> Option<usize> {
    ClipId::find(key, &built.keys)
        .map(|clip| built.lineages.index_of(clip))
        .or_else(|| built.lineages.find_removed(key))
}

/// Whether cuts and copies would inherit more than [`MOST_INHERITED`].
pub(super) fn are_too_many(playback: &Playback, built: &Built) -> bool {
    let (lineages, size) = (&built.lineages.all, |name: &str| 1 + name.len() / 64);
    let (mut counts, mut inherited) = (vec![0; lineages.len()], 0);
    for marker in playback.markers.values() {
        lineage_of(&marker.clip, built).into_iter().for_each(|at| counts[at] += size(&marker.name));
    }
    for (at, lineage) in lineages.iter().enumerate() {
        match lineage.copy_of {
            _ if counts[at] > 0 => {}
            Some((source, _)) => (counts[at], inherited) = (counts[source], inherited + counts[source]),
            None => counts[at] = lineage.unedited.markers.iter().map(|(name, _)| size(name)).sum(),
        }
        counts[at] += lineage.footsteps.len();
    }
    inherited > MOST_INHERITED
}

/// The recipe's own in order, and then the others by clip.
fn stored(playback: &Playback, built: &Built) -> Vec<Stored> {
    let lineages = &built.lineages.all;
    let own = playback.markers.iter().filter_map(|(id, MarkerSpec { clip, name, time_s })| {
        Some(Stored { id, lineage: lineage_of(clip, built)?, name: name.clone(), time_s: *time_s, kind: Kind::Own })
    });
    let mut all: Vec<Stored> = own.collect();
    let unmarked: BTreeSet<usize> = playback.unmarked.iter().filter_map(|key| lineage_of(key, built)).collect();
    let mut by_lineage: Vec<Vec<(String, f64)>> = vec![Vec::new(); lineages.len()];
    all.iter().for_each(|it| by_lineage[it.lineage].push((it.name.clone(), it.time_s)));

    let copies_inherit = !are_too_many(playback, built);
    let names_of = |markers: &[(String, f64)]| BTreeSet::from_iter(markers.iter().map(|(name, _)| name.clone()));
    for (at, lineage) in lineages.iter().enumerate() {
        let inherited = match lineage.copy_of {
            _ if !by_lineage[at].is_empty() || unmarked.contains(&at) => Vec::new(),
            Some(_) if !copies_inherit => Vec::new(),
            Some((source, timing)) => {
                let follow =
                    |(name, time_s): &(String, f64)| timing.marker(name, *time_s, lineages[source].unedited.duration_s);
                by_lineage[source].iter().filter_map(follow).collect()
            }
            None if playback.ignores_file_markers => Vec::new(),
            None => lineage.unedited.markers.clone(),
        };
        let (of_footsteps, own) = (names_of(&lineage.footsteps), names_of(&by_lineage[at]));
        let inherited = inherited.into_iter().filter(|(name, _)| !of_footsteps.contains(name));
        let footsteps = lineage.footsteps.iter().filter(|(name, _)| !own.contains(name)).cloned();
        let given: Vec<_> = (0..)
            .zip(inherited)
            .map(|it| (Kind::Inherited, it))
            .chain((0..).zip(footsteps).map(|it| (Kind::Footstep, it)))
            .collect();
        for (kind, (index, (name, time_s))) in given {
            by_lineage[at].push((name.clone(), time_s));
            all.push(Stored {
                id: Id::derived((&lineage.first_name, kind as u8, index)),
                lineage: at,
                name,
                time_s,
                kind,
            });
        }
    }
    all
}

/// Without those whose clips are gone or whose moments are cut away.
pub(super) fn shown(playback: &Playback, built: &Built) -> Vec<Shown> {
    let show = |Stored { id, lineage, name, time_s, kind }: Stored| {
        let lineage = &built.lineages.all[lineage];
        let (clip, (name, time_s)) =
            (lineage.listed?, lineage.timing.marker(&name, time_s, lineage.unedited.duration_s)?);
        let key = playback.markers.get(id).map_or_else(|| clip.key(&built.keys), |own| own.clip.clone());
        let spec = MarkerSpec { clip: key, name, time_s: time_s.min(MAX_MAGNITUDE) };
        Some(Shown { id, clip, spec, is_passive: kind == Kind::Inherited && lineage.has_passive_markers })
    };
    stored(playback, built).into_iter().filter_map(show).collect()
}

fn timing_of(key: &ClipKey, built: &Built) -> Timing {
    ClipId::find(key, &built.keys).map_or(Timing::SAME, |clip| built.lineages.of(clip).timing)
}

/// From how it is shown to how it is stored.
fn unedited(marker: MarkerSpec, built: &Built) -> MarkerSpec {
    let timing = timing_of(&marker.clip, built);
    let time_s =
        if timing == Timing::SAME { marker.time_s } else { timing.before(marker.time_s).clamp(0.0, MAX_MAGNITUDE) };
    MarkerSpec { name: timing.name(&marker.name), time_s, ..marker }
}

fn take_over(recipe: &mut Recipe, lineage: usize, with_footsteps: bool, built: &Built) {
    let Some(clip) = built.lineages.all[lineage].listed else { return };
    let is_taken = |it: &Stored| {
        it.lineage == lineage && (it.kind == Kind::Inherited || (with_footsteps && it.kind == Kind::Footstep))
    };
    for Stored { id, name, time_s, .. } in stored(&recipe.playback, built).into_iter().filter(is_taken) {
        recipe.playback.markers.push(id, MarkerSpec { clip: clip.key(&built.keys), name, time_s: time_s.max(0.0) });
    }
    recipe.rig.edits.retain(|edit| {
        let is_replaced = with_footsteps && matches!(edit.rule, Rule::Clip(ClipEdit::MarkFootsteps, _));
        !is_replaced || edit.retain_clips(|key| lineage_of(key, built) != Some(lineage))
    });
}

pub(super) fn add(recipe: &mut Recipe, id: Id, marker: MarkerSpec, built: &Built) {
    lineage_of(&marker.clip, built).into_iter().for_each(|lineage| take_over(recipe, lineage, false, built));
    recipe.playback.markers.push(id, unedited(marker, built));
}

/// Changes a marker, or with `None` deletes it. Cues that waited for the last marker of its name follow.
pub(super) fn set(recipe: &mut Recipe, id: Id, marker: Option<MarkerSpec>, built: &Built) -> Result<(), EditError> {
    let touched = stored(&recipe.playback, built).into_iter().find(|it| it.id == id);
    if let Some(given) = touched.as_ref().filter(|it| it.kind != Kind::Own) {
        take_over(recipe, given.lineage, given.kind == Kind::Footstep, built);
    }
    let (playback, new_wait) = (&mut recipe.playback, marker.as_ref().map(|marker| Wait::Marker(marker.name.clone())));
    let old = match marker {
        Some(marker) => {
            std::mem::replace(playback.markers.get_mut(id).ok_or(EditError::Gone)?, unedited(marker, built))
        }
        None => playback.markers.remove(id).ok_or(EditError::Gone)?,
    };
    let old_name = timing_of(&old.clip, built).name(&old.name);
    // With the clip's last marker gone, those that it inherits would come back.
    let returns =
        |it: &Stored| it.kind == Kind::Inherited && touched.as_ref().is_some_and(|own| own.lineage == it.lineage);
    if stored(playback, built).iter().any(returns) {
        playback.unmarked.insert(old.clip);
    }
    let waiting = playback.markers.values().filter(|it| ClipId::find(&it.clip, &built.keys).is_none());
    let others = shown(playback, built).into_iter().filter(|it| !it.is_passive).map(|it| it.spec.name);
    if !others.chain(waiting.map(|it| it.name.clone())).any(|name| name == old_name) {
        let old_wait = Some(Wait::Marker(old_name));
        playback.waits_mut().filter(|wait| **wait == old_wait).for_each(|wait| wait.clone_from(&new_wait));
    }
    Ok(())
}
