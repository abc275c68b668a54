//! The edits in a recipe. Each is a rule and not its result, so that it survives a new export.

use std::num::NonZeroUsize;

use super::keys::{ClipKey, Key};
use crate::edit::ClipEdit;
use crate::model::Clip;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Edit {
    pub is_on: bool,
    /// One for a rule that gives a name, none for a mesh's, and otherwise at least one.
    pub clips: Vec<ClipKey>,
    pub rule: Rule,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Rule {
    Cut(Cut),
    /// Adds a copy of this name.
    Duplicate(String),
    Rename(String),
    Remove,
    /// With the joint that travels, if the user has chosen one.
    Clip(ClipEdit, Option<Key>),
    /// These come before all the others, wherever they are listed, so that a change to a clip does not redo them.
    Mesh(MeshEdit),
}

/// A new clip from a range of another's frames.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cut {
    pub name: String,
    /// The first and the last.
    pub frames: [f64; 2],
    /// Whether it is one of a setup's `[[cuts]]`. Those have to play as in the first release: the markers that they
    /// take from their sources are exported but do not steer the mix, and they count frames at the rate that it showed.
    pub is_legacy: bool,
}

impl Cut {
    /// Its frames at the clip's own rate.
    pub fn frames_in(&self, clip: &Clip) -> [f64; 2] {
        let counted_at = clip.legacy_frame_rate.filter(|_| self.is_legacy).unwrap_or(clip.frame_rate);
        self.frames.map(|frame| frame * (f64::from(clip.frame_rate) / f64::from(counted_at)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum MeshEdit {
    StrayWeights { part: Key, joint: Key },
    FillWeights { part: Key },
    LimitInfluences(NonZeroUsize),
}

impl Edit {
    pub fn new(clips: impl IntoIterator<Item = ClipKey>, rule: Rule) -> Self {
        Self { is_on: true, clips: clips.into_iter().collect(), rule }
    }

    pub fn cut(clip: ClipKey, name: &str, frames: [f64; 2]) -> Self {
        Self::new([clip], Rule::Cut(Cut { name: name.to_owned(), frames, is_legacy: false }))
    }

    /// Lets `keep` change or refuse each of its clips. Returns whether the edit is still of use.
    pub(super) fn retain_clips(&mut self, keep: impl FnMut(&mut ClipKey) -> bool) -> bool {
        self.clips.retain_mut(keep);
        !self.clips.is_empty() || matches!(self.rule, Rule::Mesh(_))
    }
}

impl Rule {
    /// The name of the clip that it makes, if it makes one. No other clip can have that name.
    pub fn made_name(&self) -> Option<&str> {
        match self {
            Self::Cut(Cut { name, .. }) | Self::Duplicate(name) => Some(name),
            _ => None,
        }
    }

    /// The name that it gives to a new clip or an old one.
    pub fn given_name(&self) -> Option<&str> {
        if let Self::Rename(name) = self { Some(name) } else { self.made_name() }
    }

    pub(super) fn joint(&self) -> Option<&Key> {
        match self {
            Self::Clip(_, root) => root.as_ref(),
            Self::Mesh(MeshEdit::StrayWeights { joint, .. }) => Some(joint),
            _ => None,
        }
    }

    pub(super) fn part(&self) -> Option<&Key> {
        match self {
            Self::Mesh(MeshEdit::StrayWeights { part, .. } | MeshEdit::FillWeights { part }) => Some(part),
            _ => None,
        }
    }

    pub fn words(&self) -> Words {
        let [word, title, doing, meaning] = match self {
            Self::Cut(_) => ["cut", "Cut", "cutting a clip", "Makes a new clip of a range of frames"],
            Self::Duplicate(_) => ["duplicate", "Duplicate", "duplicating a clip", "Makes a copy to edit on its own"],
            Self::Rename(_) => ["rename", "Rename", "renaming", "Gives a clip another name"],
            Self::Remove => ["remove", "Remove", "removing clips", "Takes clips out of the list and of exports"],
            Self::Clip(edit, _) => match edit {
                ClipEdit::Trim(_) => ["trim", "Trim", "trimming", "Keeps only a range of frames"],
                ClipEdit::Reverse => ["reverse", "Reverse", "reversing", "Makes it run backwards"],
                ClipEdit::Retime(_) => ["retime", "Retime", "retiming", "Makes it faster or slower"],
                ClipEdit::Loop => {
                    ["loop", "Loop", "looping", "Finds whole cycles, and closes the seam in pose and in speed"]
                }
                ClipEdit::InPlace => ["in-place", "In place", "removing travel", "Removes the travel over the ground"],
                ClipEdit::RootMotion => [
                    "root-motion",
                    "Root motion",
                    "moving travel to the root",
                    "Moves the travel to a root on the ground, adding one if need be",
                ],
                ClipEdit::Mirror => ["mirror", "Mirror", "mirroring", "Swaps left and right"],
                ClipEdit::Recentre => ["recentre", "Recentre", "recentring", "Starts at the origin, facing forwards"],
                ClipEdit::PlantFeet => {
                    ["plant-feet", "Plant feet", "planting feet", "Takes the slide out of the feet's contacts"]
                }
                ClipEdit::MarkFootsteps => [
                    "mark-footsteps",
                    "Mark footsteps",
                    "marking footsteps",
                    "Adds a marker where each foot lands, by which synced blends line up",
                ],
                ClipEdit::StartAtFirstKey => [
                    "start-at-first-key",
                    "Start at the first key",
                    "removing a hold",
                    "Removes the hold before the first key",
                ],
                ClipEdit::CloseSeam => [
                    "close-seam",
                    "Close the seam",
                    "closing a seam",
                    "Makes it end as it starts, and cuts nothing away",
                ],
                ClipEdit::SmoothPops => [
                    "smooth-pops",
                    "Smooth the pops",
                    "smoothing pops",
                    "Puts keys that jump and come back on the way between their neighbours",
                ],
                ClipEdit::FixUnits => {
                    ["fix-units", "Convert the keys", "converting keys", "Scales position keys to the skeleton's unit"]
                }
            },
            Self::Mesh(MeshEdit::StrayWeights { .. }) => [
                "remove-stray-weights",
                "Remove stray weights",
                "removing stray weights",
                "Takes a distant joint off the vertices whose neighbours ignore it",
            ],
            Self::Mesh(MeshEdit::FillWeights { .. }) => [
                "fill-weights",
                "Fill in weights",
                "filling in weights",
                "Gives unweighted vertices their neighbours' weights",
            ],
            Self::Mesh(MeshEdit::LimitInfluences(_)) => [
                "limit-influences",
                "Limit influences",
                "limiting influences",
                "Keeps the joints and weights that best follow the clips",
            ],
        };
        Words { word, title, doing, meaning }
    }
}

/// What a kind of edit is called.
#[derive(Clone, Copy)]
pub(crate) struct Words {
    /// In a setup and on the command line.
    pub word: &'static str,
    pub title: &'static str,
    /// What follows "Undo".
    pub doing: &'static str,
    pub meaning: &'static str,
}
