//! Rewrites an edited cue so that the moment on screen stays where it is.

use std::sync::Arc;

use super::source::{Kind, Tree, phase_of};
use super::span::Span;
use super::{Cue, Error, Setup, Source, budget};
use crate::model::Model;

/// The phase that shows a loop's last frame. It is within the slack of markers, so one at the end is not passed again.
const LAST_PHASE: f64 = 1.0 - 1e-10;

/// `edited`, with its phase and offsets rewritten so that at `now_s` it shows the moment that `span` shows.
pub(super) fn keep_moment(
    model: &Model,
    setup: &Setup,
    span: &Span,
    mut edited: Cue,
    now_s: f64,
) -> Result<Cue, Error> {
    if now_s < span.start_s {
        return Ok(edited);
    }
    let old = &span.tree;
    let new = Arc::new(Tree::new(model, setup, &edited.source, edited.looping));
    let mut replayed = Span::new(setup, span.cue, &edited, new.clone(), span.start_s);
    replayed.reach(&setup.parameters, now_s, &budget::for_timeline())?;
    let old_s = if !old.looping {
        // Time spent holding an end is dropped, so that reversing moves at once.
        let [first_s, last_s] = old.extent_s();
        span.time_at(now_s).clamp(first_s, last_s)
    } else if now_s == span.start_s && span.time_at(now_s) == old.duration_s && !new.looping {
        LAST_PHASE * old.duration_s
    } else {
        span.time_at(now_s)
    };
    let new_s = same_moment(old, old_s, &new);
    let phase = phase_of(new_s - replayed.elapsed_at(now_s), new.duration_s);
    edited.phase = Some(if new.is_periodic() && !(0.0..=1.0).contains(&phase) { phase.rem_euclid(1.0) } else { phase });
    keep_offsets(old, old_s, &new, new_s, &mut edited.source);
    Ok(edited)
}

/// Synced sources keep their phase as their duration changes, and others their time.
fn same_moment(old: &Tree, old_s: f64, new: &Tree) -> f64 {
    // Becoming synced, or starting or ceasing to loop, can realign the members. The heaviest is the one to keep still.
    let realigns = !new.is_unsynced() && (old.is_unsynced() || old.looping != new.looping);
    let paced = old.branches().iter().zip(new.branches()).filter(|(was, _)| was.tree.duration_s > 0.0);
    if let Some((was, is)) = paced.max_by(|a, b| a.0.share.total_cmp(&b.0.share)).filter(|_| realigns) {
        return new.time_above(is, same_moment(&was.tree, old.time_below(was, old_s), &is.tree));
    }
    let old_s = match (old.looping, new.looping) {
        (true, false) => old.wrap(old_s, false),
        (false, true) => old_s.clamp(0.0, LAST_PHASE * old.duration_s),
        _ => old_s,
    };
    // A clip may be shorter played once than looped, but its time means the same.
    let same_clip = matches!((&old.kind, &new.kind), (Kind::Clip(was), Kind::Clip(is)) if was == is);
    if new.is_unsynced() || same_clip { old_s } else { phase_of(old_s, old.duration_s) * new.duration_s }
}

fn keep_offsets(old: &Tree, old_s: f64, new: &Tree, new_s: f64, source: &mut Source) {
    for (index, (was, is)) in old.branches().iter().zip(new.branches()).enumerate() {
        let was_s = old.time_below(was, old_s);
        let (child, is_s) = match source {
            Source::Blend { members, synced: false } => {
                let wanted_s = same_moment(&was.tree, was_s, &is.tree);
                let member = &mut members[index];
                member.offset_s = wanted_s - new_s;
                (&mut member.source, wanted_s)
            }
            Source::Blend { members, .. } => (&mut members[index].source, new.time_below(is, new_s)),
            Source::Space { stops, .. } | Source::DrivenSpace { stops, .. } => {
                (&mut stops[index].source, new.time_below(is, new_s))
            }
            Source::Plane { spots, .. } => (&mut spots[index].source, new.time_below(is, new_s)),
            Source::Clip(_) => return,
        };
        keep_offsets(&was.tree, was_s, &is.tree, is_s, child);
    }
}
