//! What drawing a scene cost, as the renderer reports it.

use std::time::Duration;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum GpuTime {
    /// The adapter has no timestamp queries.
    Unavailable,
    #[default]
    Awaited,
    Measured(Duration),
}

/// Of the actors and their overlays; the panels and the frame's own targets are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Usage {
    pub draws: usize,
    pub buffer_bytes: u64,
    pub texture_bytes: u64,
    pub upload_bytes: u64,
}
