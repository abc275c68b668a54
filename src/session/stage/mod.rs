//! What is on show, and how. Nothing here is undone or saved.

mod character;
mod driving;
mod framing;
mod overlays;
mod places;
mod play_command;
mod ruler_keys;
mod selection;
mod state;
mod transport;
mod viewport;

pub(crate) use character::{Character, Figure, ShownPose};
pub(crate) use driving::HeldKeys;
pub(crate) use overlays::{Baseline, ClipGrid, ComparisonView, CrowdCounts, CrowdSize, CrowdView};
pub(crate) use play_command::{Mode, PlayCommand};
pub(crate) use selection::{Focus, Picked};
pub(crate) use state::{Stage, StageAction, Toggle};
pub(crate) use transport::FLASH_S;
pub(crate) use viewport::{CameraMove, Travel};
