//! What a build gives.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use glam::Affine3A;

use super::lineage::Lineages;
use crate::anim::retarget::{Doubt, JointMap};
use crate::check::binding::Suitability;
use crate::document::error::Error;
use crate::document::keys::{ClipKey, Keys};
use crate::document::lost::Lost;
use crate::document::origin::FileKey;
use crate::document::problem::{Missing, Problem};
use crate::document::recipe::Rig;
use crate::edit::Refusal;
use crate::import::Sources;
use crate::model::{Channel, ClipId, Model, NodeId, Place, counted};

#[derive(Debug)]
pub(crate) struct Built {
    /// What it was built from.
    pub rig: Rig,
    pub model: Arc<Model>,
    pub keys: Keys,
    /// One for each of the rig's files.
    pub files: Vec<FileReport>,
    pub lineages: Lineages,
    /// One for each of the rig's edits.
    pub outcomes: Vec<EditOutcome>,
    /// Files that cannot be read now. The model has them as they last could be, if they ever could.
    pub unreadable: Vec<Error>,
    /// What the user could point to, for those.
    pub lost: Vec<Lost>,
    pub work: Work,
}

impl Built {
    pub fn file(&self, key: &FileKey) -> Option<&FileReport> {
        self.files.iter().find(|report| report.key == *key)
    }

    pub fn file_of(&self, clip: ClipId) -> &FileReport {
        &self.files[self.lineages.of(clip).file]
    }

    /// The file to mend for a fault: that of its part, or else of its clip, or else the model's.
    pub fn file_at(&self, place: Place) -> &FileReport {
        let of_part = place.part.and_then(|part| self.files.iter().find(|file| file.parts.contains(&part.0)));
        of_part.or(place.clip.map(|clip| self.file_of(clip))).unwrap_or(&self.files[0])
    }

    /// The edits that could not be made, and what they lack.
    pub(in crate::document) fn problems(&self) -> Vec<Problem> {
        let (mut problems, mut seen) = (Vec::new(), BTreeSet::new());
        for (at, (edit, outcome)) in self.rig.edits.values().zip(&self.outcomes).enumerate() {
            problems.extend(outcome.missing.iter().filter(|&it| seen.insert(it)).cloned().map(Problem::Missing));
            let faults = outcome.refusals.iter().filter(|(_, refusal)| !refusal.is_needless());
            problems.extend(faults.map(|(clip, refusal)| Problem::bad_edit(at, edit, clip.clone(), refusal.clone())));
        }
        problems
    }
}

/// What came of one edit.
#[derive(Clone, Debug, Default)]
pub(crate) struct EditOutcome {
    /// Whether it did anything, to any of its clips.
    pub has_changed: bool,
    /// Each with the clip that it is about, if it is about one.
    pub refusals: Vec<(Option<ClipKey>, Refusal)>,
    pub missing: Vec<Missing>,
}

/// What a build could not take from its cache.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Work {
    /// Files that were read.
    pub imports: usize,
    /// Files whose meshes were put on the skeleton.
    pub attachments: usize,
    /// Files whose clips were bound or retargeted.
    pub bindings: usize,
    /// The files on disk whose change caused an import that succeeded.
    pub reloaded: Vec<PathBuf>,
}

/// What one file gave to the model.
#[derive(Clone, Debug)]
pub(crate) struct FileReport {
    pub key: FileKey,
    /// Of the file's model as it is on its own.
    pub keys: Arc<Keys>,
    /// What was read for it.
    pub sources: Arc<Sources>,
    pub parts: Range<usize>,
    pub clips: Range<usize>,
    pub fit: ClipFit,
}

/// How an added file's clips came to suit the model.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClipFit {
    /// The animated joints that found one of the model's: their own name, and that joint.
    pub bound: BTreeSet<(String, NodeId)>,
    /// The animated joints and morphs that found nothing.
    pub unbound: BTreeSet<String>,
    /// What its lengths were multiplied by, if its unit differs.
    pub scale: Option<f32>,
    pub turned: bool,
    pub retargeting: Option<Retargeting>,
    /// Whether it is bound by name, but would do better retargeted.
    pub binds_badly: bool,
    /// Of the model before any edit. Only the findings of the build use it.
    pub(super) suitability: Suitability,
}

impl ClipFit {
    /// Follows the insertion of a node into the model.
    pub(super) fn make_room_for(&mut self, added: NodeId) {
        let moved = |node: NodeId| NodeId(node.0 + usize::from(node >= added));
        self.bound = std::mem::take(&mut self.bound).into_iter().map(|(name, node)| (name, moved(node))).collect();
        let mapped = self.retargeting.iter_mut().flat_map(|it| it.map.model.joints.values_mut());
        mapped.for_each(|node| *node = moved(*node));
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Retargeting {
    pub map: JointMap,
    /// What lays the file's skeleton over the model. `None` if it could not be retargeted, and is bound by name.
    pub model_from_source: Option<Affine3A>,
    pub doubts: Vec<Doubt>,
}

impl FileReport {
    /// Whether their joints have the same names and parents. Files of one rig still differ in meshes, cameras and props.
    pub fn has_skeleton_of(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|report| {
            let model = report.keys.model();
            let keyed = model.clips.iter().flat_map(|clip| &clip.channels).filter_map(Channel::node);
            let name = |node: NodeId| model.nodes[node.0].name.as_str();
            let bone = |node: NodeId| Some((name(model.listed_parent(node)?), name(node)));
            (BTreeSet::from_iter(keyed.filter_map(bone)), BTreeSet::from_iter(model.node_ids().filter_map(bone)))
        });
        let is_within = |keyed: &BTreeSet<(&str, &str)>, all: &BTreeSet<(&str, &str)>| {
            10 * keyed.intersection(all).count() > 9 * keyed.len()
        };
        is_within(&own.0, &theirs.1) && is_within(&theirs.0, &own.1)
    }

    /// Such as "1 clip, 52 joints bound, 3 not, lengths × 0.01".
    pub fn summary(&self) -> String {
        let ClipFit { bound, unbound, scale, turned, retargeting, .. } = &self.fit;
        let pieces = [
            Some(counted(self.clips.len(), "clip")),
            (!self.parts.is_empty()).then(|| counted(self.parts.len(), "part")),
            (bound.len() + unbound.len() > 0).then(|| format!("{} bound", counted(bound.len(), "joint"))),
            (!unbound.is_empty()).then(|| format!("{} not", unbound.len())),
            scale.map(|scale| format!("lengths × {scale}")),
            turned.then(|| "axes turned".to_owned()),
            retargeting.as_ref().filter(|it| it.model_from_source.is_some()).map(|_| "retargeted".to_owned()),
        ];
        pieces.into_iter().flatten().collect::<Vec<String>>().join(", ")
    }
}
