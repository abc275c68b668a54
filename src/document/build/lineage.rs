//! Where each clip came from, and what the edits have done to its times.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::document::keys::{ClipIdentity, ClipKey};
use crate::edit::Timing;
use crate::model::{Clip, ClipId};

#[derive(Clone, Debug)]
pub(crate) struct Lineage {
    pub(in crate::document) identity: ClipIdentity,
    /// The name that it had before any rename.
    pub first_name: String,
    /// `None` if an edit has removed it, or did not make it after all.
    pub listed: Option<ClipId>,
    /// The index of the file that its keys came from, and the clip there.
    pub file: usize,
    pub in_file: ClipId,
    /// As its file gave it, or as it was cut or copied. A recipe's markers have their times in this.
    pub unedited: Arc<Clip>,
    /// From the clip in the file to the unedited one, and from that to the one that is listed.
    pub from_file: Timing,
    pub timing: Timing,
    /// For a cut or a copy: the index of its source's lineage, and the way from that one's unedited clip to this one's.
    pub copy_of: Option<(usize, Timing)>,
    /// Whether the markers that it inherits are only exported, and do not steer the mix.
    pub has_passive_markers: bool,
    /// The markers that an edit adds where the feet land, with their times in the unedited clip.
    pub footsteps: Vec<(String, f64)>,
}

impl Lineage {
    /// Of a clip that is the first of the first file, and has not been edited.
    pub(super) fn new(key: ClipKey, unedited: Arc<Clip>) -> Self {
        Self {
            identity: ClipIdentity { key, other_names: Vec::new() },
            first_name: unedited.name.clone(),
            listed: None,
            file: 0,
            in_file: ClipId(0),
            unedited,
            from_file: Timing::SAME,
            timing: Timing::SAME,
            copy_of: None,
            has_passive_markers: false,
            footsteps: Vec::new(),
        }
    }
}

/// One for every clip that there is or was, each after the one that it was made from.
#[derive(Debug, Default)]
pub(crate) struct Lineages {
    pub all: Vec<Lineage>,
    /// For each of the model's clips.
    listed: Vec<usize>,
    removed: BTreeMap<ClipKey, usize>,
}

impl Lineages {
    pub(super) fn new(all: Vec<Lineage>) -> Self {
        let (listed, gone): (Vec<usize>, Vec<usize>) = (0..all.len()).partition(|&at| all[at].listed.is_some());
        let keys_of = |at: usize| {
            let ClipIdentity { key, other_names } = &all[at].identity;
            other_names.iter().map(|name| ClipKey::listed(name)).chain([key.clone()]).map(move |key| (key, at))
        };
        Self { removed: gone.into_iter().flat_map(keys_of).collect(), listed, all }
    }

    pub fn index_of(&self, clip: ClipId) -> usize {
        self.listed[clip.0]
    }

    pub fn of(&self, clip: ClipId) -> &Lineage {
        &self.all[self.index_of(clip)]
    }

    pub fn find_removed(&self, key: &ClipKey) -> Option<usize> {
        self.removed.get(key).copied()
    }
}
