//! Carries a setup over to a model that was merged from another list of files.

use std::ops::Range;
use std::sync::Arc;

use super::{Document, Report};
use crate::anim::{Setup, Source};

/// `old`'s setup with `new`'s ids. Whatever refers to a clip, node or part that is gone is dropped.
pub(super) fn setup(old: &Document, new: &Document) -> Setup {
    // Each id is the nth that some file gave, in both models.
    let moved = |id: &mut usize, given: fn(&Report) -> &Range<usize>| {
        let find = || {
            let was = old.reports.iter().position(|report| given(report).contains(id))?;
            let is = new.files.iter().position(|file| Arc::ptr_eq(&file.model, &old.files[was].model))?;
            let (from, to) = (given(&old.reports[was]), given(&new.reports[is]));
            (from.len() == to.len()).then(|| to.start + *id - from.start)
        };
        find().map(|found| *id = found).is_some()
    };
    let clip = |id: &mut usize| moved(id, |report| &report.clips);
    let node = |id: &mut usize| moved(id, |report| &report.nodes);

    let mut setup = old.setup.clone();
    for layer in &mut setup.layers {
        layer.cues.retain_mut(|cue| source(&mut cue.source, &clip));
        layer.mask.iter_mut().for_each(|mask| mask.retain_mut(|joint| node(&mut joint.0)));
        layer.morphs.retain_mut(|(morph, _)| moved(&mut morph.part.0, |report| &report.parts));
    }
    setup.markers.retain_mut(|marker| clip(&mut marker.clip.0));
    setup
        .transitions
        .retain_mut(|row| row.from.iter_mut().chain(&mut row.to).chain([&mut row.via]).all(|id| clip(&mut id.0)));
    setup.ik.retain_mut(|chain| node(&mut chain.tip.0) && new.model.ancestors(chain.tip).count() >= chain.bones);
    setup.root.take_if(|root| !node(&mut root.0));
    setup.forget_lost_markers();
    setup
}

/// Returns whether anything is left of it.
fn source(tree: &mut Source, clip: &impl Fn(&mut usize) -> bool) -> bool {
    let was_nothing = tree.is_nothing();
    match tree {
        Source::Clip(id) => return clip(&mut id.0),
        Source::Blend { members, .. } => members.retain_mut(|member| source(&mut member.source, clip)),
        Source::Space { stops, .. } => stops.retain_mut(|stop| source(&mut stop.source, clip)),
    }
    was_nothing || !tree.is_nothing()
}
