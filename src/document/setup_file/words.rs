//! The format's version, its top-level keys, and the words that it uses for modes.

use crate::anim::humanoid::UpAxis;
use crate::anim::{Ease, LayerMode, RootMotion};
use crate::document::parameters::DriveKeys;
use crate::document::toml_table::Words;
use crate::model::Skinning;

/// Raise this, and migrate when reading, when a key changes its meaning. New keys only need a default.
pub(super) const VERSION: i64 = 1;

pub(super) const TOP_KEYS: &[&str] = &[
    "version",
    "files",
    "attach",
    "imports",
    "cuts",
    "edits",
    "hidden",
    "shown",
    "skinning",
    "max_influences",
    "loop_range",
    "root_motion",
    "root",
    "parameters",
    "layers",
    "blends",
    "markers",
    "file_markers",
    "unmarked",
    "transitions",
    "ik",
    "turns",
    "file_springs",
    "springs",
    "colliders",
    "accept",
];

pub(super) const LAYER_MODES: Words<LayerMode> =
    &[(LayerMode::Blend, "blend"), (LayerMode::Override, "override"), (LayerMode::Additive, "additive")];
pub(super) const EASES: Words<Ease> = &[(Ease::Linear, "linear"), (Ease::Smooth, "smooth")];
pub(super) const ROOT_MOTIONS: Words<RootMotion> =
    &[(RootMotion::Authored, "authored"), (RootMotion::InPlace, "in-place"), (RootMotion::Accumulate, "accumulate")];
pub(super) const SKINNINGS: Words<Option<Skinning>> =
    &[(None, "auto"), (Some(Skinning::Linear), "linear"), (Some(Skinning::DualQuaternion), "dq")];
pub(super) const DRIVE_KEYS: Words<Option<DriveKeys>> = &[
    (None, "none"),
    (Some(DriveKeys::Forward), "forward"),
    (Some(DriveKeys::Sideways), "sideways"),
    (Some(DriveKeys::Jump), "jump"),
    (Some(DriveKeys::Action), "action"),
];
/// Whether an IK chain looks at its target.
pub(super) const IK_MODES: Words<bool> = &[(false, "reach"), (true, "look-at")];
pub(crate) const UP_AXES: Words<Option<UpAxis>> = &[
    (None, "auto"),
    (Some(UpAxis::X), "x"),
    (Some(UpAxis::Y), "y"),
    (Some(UpAxis::Z), "z"),
    (Some(UpAxis::MinusX), "-x"),
    (Some(UpAxis::MinusY), "-y"),
    (Some(UpAxis::MinusZ), "-z"),
];
