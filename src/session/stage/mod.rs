//! What is on show, and how. Nothing here is undone or saved.

mod character;
mod overlays;
mod ruler_keys;
mod selection;
mod state;
mod transport;
mod viewport;

pub(crate) use character::{Character, Figure, ShownPose};
pub(crate) use overlays::{CrowdCounts, CrowdSize, CrowdView};
pub(crate) use selection::{Focus, Picked};
pub(crate) use state::{Stage, StageAction, Toggle};
pub(crate) use transport::{Mode, PlayCommand};
pub(crate) use viewport::CameraMove;
