//! One difference between two models.

use crate::model::{Place, escape_controls};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    JointAdded,
    JointRemoved,
    JointRenamed,
    JointReparented,
    RestPose,
    ClipAdded,
    ClipRemoved,
    ClipRenamed,
    ClipLength,
    Motion,
    PartAdded,
    PartRemoved,
    Geometry,
    Weights,
    Morph,
    Material,
}

impl Kind {
    /// Its name for scripts, and its heading for people.
    pub fn words(self) -> [&'static str; 2] {
        match self {
            Self::JointAdded => ["joint-added", "Joint added"],
            Self::JointRemoved => ["joint-removed", "Joint removed"],
            Self::JointRenamed => ["joint-renamed", "Joint renamed"],
            Self::JointReparented => ["joint-reparented", "Joint has another parent"],
            Self::RestPose => ["rest-pose", "Rest pose"],
            Self::ClipAdded => ["clip-added", "Clip added"],
            Self::ClipRemoved => ["clip-removed", "Clip removed"],
            Self::ClipRenamed => ["clip-renamed", "Clip renamed"],
            Self::ClipLength => ["clip-length", "Clip length"],
            Self::Motion => ["motion", "Motion"],
            Self::PartAdded => ["part-added", "Part added"],
            Self::PartRemoved => ["part-removed", "Part removed"],
            Self::Geometry => ["geometry", "Geometry"],
            Self::Weights => ["weights", "Weights"],
            Self::Morph => ["morph", "Morph"],
            Self::Material => ["material", "Material"],
        }
    }

    /// What is lost is worst, then what moves, then what looks or is called otherwise. What is new breaks nothing.
    pub(super) fn rank(self) -> u8 {
        match self {
            Self::JointRemoved | Self::ClipRemoved | Self::PartRemoved | Self::JointReparented => 3,
            Self::RestPose | Self::ClipLength | Self::Motion | Self::Geometry | Self::Weights | Self::Morph => 2,
            Self::Material | Self::JointRenamed | Self::ClipRenamed => 1,
            Self::JointAdded | Self::ClipAdded | Self::PartAdded => 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    Old,
    New,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Change {
    pub kind: Kind,
    /// Free of control characters.
    pub message: String,
    pub place: Place,
    /// The model that the place is in: the new one, unless the thing is gone from that.
    pub version: Version,
    /// How far it moves anything, as a share of the model's size; 0 where that has no meaning.
    pub amount: f32,
}

impl Change {
    pub(super) fn new(kind: Kind, place: Place, message: String) -> Self {
        Self { kind, message: escape_controls(&message), place, version: Version::New, amount: 0.0 }
    }

    pub(super) fn in_old(self) -> Self {
        Self { version: Version::Old, ..self }
    }

    pub(super) fn by(self, amount: f32) -> Self {
        Self { amount: if amount.is_finite() { amount } else { 0.0 }, ..self }
    }
}
