//! Carries a setup over to a model that was merged from another list of files.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::{Document, Report, markers};
use crate::anim::{Setup, Source};
use crate::model::{Model, MorphId};

/// `old`'s setup with `new`'s ids. Whatever refers to a clip, node or part that is gone is dropped, and that thing named.
pub(super) fn setup(old: &Document, new: &Document) -> (Setup, Vec<String>) {
    let lost = RefCell::new(BTreeSet::new());
    let lose = |kind: &str, name: &str| {
        lost.borrow_mut().insert(format!("the {kind} \"{name}\""));
        false
    };
    // Each id is the nth that some file gave; or if that file was read again, the one of the same name.
    let moved = |id: &mut usize, given: fn(&Report) -> &Range<usize>, name: fn(&Model, usize) -> &str| {
        let find = || {
            let was = old.reports.iter().position(|report| given(report).contains(id))?;
            let is = new.files.iter().position(|file| file.serial == old.files[was].serial)?;
            let (from, to) = (given(&old.reports[was]), given(&new.reports[is]));
            let nth = Some(to.start + *id - from.start).filter(|nth| to.contains(nth));
            if Arc::ptr_eq(&old.files[was].model, &new.files[is].model) && from.len() == to.len() {
                return nth;
            }
            nth.into_iter().chain(to.clone()).find(|&other| name(&new.model, other) == name(&old.model, *id))
        };
        find().map(|found| *id = found).is_some()
    };
    let clip = |id: &mut usize| {
        if *id < old.model.clips.len() - old.cuts.len() {
            return moved(id, |report| &report.clips, |model, id| &model.clips[id].name)
                || lose("clip", &old.model.clips[*id].name);
        }
        new.model.find_clip(&old.model.clips[*id].name).map(|cut| *id = cut.0).is_some()
            || lose("clip", &old.model.clips[*id].name)
    };
    let node = |id: &mut usize| {
        moved(id, |report| &report.nodes, |model, id| &model.nodes[id].name)
            || lose("joint", &old.model.nodes[*id].name)
    };
    let morph = |id: &mut MorphId| {
        let name = &old.model.mesh_of(id.part).morphs[id.target].name;
        let kept = moved(&mut id.part.0, |report| &report.parts, |model, id| &model.parts[id].name) && {
            let morphs = &new.model.mesh_of(id.part).morphs;
            let same = |target: &usize| morphs.get(*target).is_some_and(|it| it.name == *name);
            [id.target].into_iter().chain(0..morphs.len()).find(same).map(|target| id.target = target).is_some()
        };
        kept || lose("morph", name)
    };

    let retimed = old
        .files
        .iter()
        .any(|was| new.files.iter().any(|is| is.serial == was.serial && is.options.tick_rate != was.options.tick_rate));
    let mut setup = old.setup.clone();
    for layer in &mut setup.layers {
        layer.cues.retain_mut(|cue| source(&mut cue.source, &clip));
        layer.mask.iter_mut().for_each(|mask| mask.retain_mut(|joint| node(&mut joint.0)));
        layer.morphs.retain_mut(|(id, _)| morph(id));
    }
    setup.markers.retain_mut(|marker| {
        // A marker stays on its frame when the clip is read at another rate.
        let rate = old.model.clips[marker.clip.0].frame_rate;
        let kept = clip(&mut marker.clip.0);
        marker.time_s *=
            if kept && retimed { f64::from(rate / new.model.clips[marker.clip.0].frame_rate) } else { 1.0 };
        kept
    });
    setup
        .transitions
        .retain_mut(|row| row.from.iter_mut().chain(&mut row.to).chain([&mut row.via]).all(|id| clip(&mut id.0)));
    setup.ik.retain_mut(|chain| {
        node(&mut chain.tip.0)
            && (new.model.ancestors(chain.tip).count() >= chain.bones
                || lose("joints above", &new.model.nodes[chain.tip.0].name))
    });
    setup.root.take_if(|root| !node(&mut root.0));
    // Markers that the user has deleted stay so.
    let had_markers =
        |name: &str| old.model.find_clip(name).is_some_and(|id| !old.model.clips[id.0].markers.is_empty());
    markers::adopt(&mut setup, &new.model, |clip| !had_markers(&clip.name));
    setup.forget_lost_markers();
    (setup, Vec::from_iter(lost.into_inner()))
}

/// Returns whether anything is left of it.
pub(crate) fn source(tree: &mut Source, clip: &impl Fn(&mut usize) -> bool) -> bool {
    let was_nothing = tree.is_nothing();
    match tree {
        Source::Clip(id) => return clip(&mut id.0),
        Source::Blend { members, .. } => members.retain_mut(|member| source(&mut member.source, clip)),
        Source::Space { stops, .. } => stops.retain_mut(|stop| source(&mut stop.source, clip)),
    }
    was_nothing || !tree.is_nothing()
}
