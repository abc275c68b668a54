//! What a build gives.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use glam::Affine3A;

use crate::anim::retarget::{JointMap, can_retarget};
use crate::document::error::Error;
use crate::document::keys::Keys;
use crate::document::origin::FileKey;
use crate::document::problem::Problem;
use crate::document::recipe::Rig;
use crate::import::Sources;
use crate::model::{ClipId, Model, NodeId, counted};

#[derive(Debug)]
pub(crate) struct Built {
    /// What it was built from.
    pub rig: Rig,
    pub model: Arc<Model>,
    pub keys: Keys,
    /// One for each of the rig's files.
    pub files: Vec<FileReport>,
    /// For each clip, the index of the file that its keys came from, through any edits.
    pub(super) clip_files: Vec<usize>,
    /// The edits that could not be made.
    pub problems: Vec<Problem>,
    /// Files that cannot be read now. The model has them as they last could be, if they ever could.
    pub unreadable: Vec<Error>,
    pub work: Work,
}

impl Built {
    pub fn file(&self, key: &FileKey) -> Option<&FileReport> {
        self.files.iter().find(|report| report.key == *key)
    }

    pub fn file_of(&self, clip: ClipId) -> &FileReport {
        &self.files[self.clip_files[clip.0]]
    }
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
}

#[derive(Clone, Debug)]
pub(crate) struct Retargeting {
    pub map: JointMap,
    /// For each of the file's clips, what lays its skeleton over the model.
    pub model_from_source: Vec<Affine3A>,
}

impl FileReport {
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
            retargeting.as_ref().filter(|it| can_retarget(&it.map)).map(|_| "retargeted".to_owned()),
        ];
        pieces.into_iter().flatten().collect::<Vec<String>>().join(", ")
    }
}
