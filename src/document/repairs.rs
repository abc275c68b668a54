//! Which findings have a safe repair, and the edits that make it.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use super::build::Built;
use super::edits::{Edit, MeshEdit, Rule};
use super::keys::Keyed;
use crate::check::clips::is_named_as_cycle;
use crate::check::skin::ENGINE_INFLUENCES;
use crate::edit::{ClipEdit, Subject, fill_weights, remove_stray_weights};
use crate::model::{ClipId, Finding, Place, Severity};

/// In the order in which they are best made.
const OF_CLIPS: [(&str, ClipEdit); 4] = [
    ("scale-mismatch", ClipEdit::FixUnits),
    ("late-first-key", ClipEdit::StartAtFirstKey),
    ("rotation-pop", ClipEdit::SmoothPops),
    ("loop-seam", ClipEdit::CloseSeam),
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Repair {
    /// At least one, and all of one kind.
    pub edits: Vec<Edit>,
    pub severity: Severity,
}

impl Repair {
    /// Whether it moves only what is at fault. A limit on influences is a choice for one engine, and is never made unasked.
    pub fn is_routine(&self) -> bool {
        !matches!(self.edits[0].rule, Rule::Mesh(MeshEdit::LimitInfluences(_)))
    }

    /// Their edits in a sound order, with one edit for all the clips that need the same.
    pub fn together<'a>(repairs: impl IntoIterator<Item = &'a Self>) -> Vec<Edit> {
        let mut all: Vec<Edit> = Vec::new();
        for edit in repairs.into_iter().flat_map(|repair| &repair.edits) {
            match all.iter_mut().find(|known| known.rule == edit.rule) {
                Some(known) => known
                    .clips
                    .extend(Vec::from_iter(edit.clips.iter().filter(|it| !known.clips.contains(it)).cloned())),
                None => all.push(edit.clone()),
            }
        }
        all.sort_by_key(|edit| OF_CLIPS.iter().position(|(_, kind)| edit.rule == Rule::Clip(*kind, None)));
        all
    }
}

/// For each finding. A repair is tried before it is offered, so none that is offered is refused.
pub(crate) fn repairs(built: &Built, findings: &[Finding]) -> Vec<Option<Repair>> {
    let (subject, keys) = (Subject::new(&built.model), &built.keys);
    let of_mesh = |edit: MeshEdit| Edit::new([], Rule::Mesh(edit));
    let repair = |finding: &Finding| {
        let edits: Vec<Edit> = match finding.code {
            "stray-weight" => {
                let edit = |it: &Place| {
                    let (part, joint) = it
                        .part
                        .zip(it.node)
                        .filter(|&(part, joint)| remove_stray_weights(&subject, part, joint).is_ok())?;
                    Some(MeshEdit::StrayWeights { part: part.key(keys), joint: joint.key(keys) })
                };
                finding.places().filter_map(edit).map(of_mesh).collect()
            }
            "unweighted-vertex" => {
                let part = finding.place.part.filter(|&part| fill_weights(&subject, part).is_ok())?;
                vec![of_mesh(MeshEdit::FillWeights { part: part.key(keys) })]
            }
            "many-influences" => vec![of_mesh(MeshEdit::LimitInfluences(NonZeroUsize::new(ENGINE_INFLUENCES)?))],
            code => {
                let (_, edit) = *OF_CLIPS.iter().find(|(known, _)| *known == code)?;
                let works = |id: &ClipId| {
                    let clip = &built.model.clips[id.0];
                    (edit != ClipEdit::CloseSeam || is_named_as_cycle(clip)) && edit.apply(&subject, clip, None).is_ok()
                };
                let edit = Edit::new(
                    BTreeSet::from_iter(finding.places().filter_map(|it| it.clip))
                        .into_iter()
                        .filter(works)
                        .map(|it| it.key(keys)),
                    Rule::Clip(edit, None),
                );
                Vec::from_iter((!edit.clips.is_empty()).then_some(edit))
            }
        };
        (!edits.is_empty()).then_some(Repair { edits, severity: finding.severity })
    };
    findings.iter().map(repair).collect()
}
