//! Markers that come with a file's clips.

use crate::anim::{Marker, Setup};
use crate::model::{Clip, ClipId, Model};

/// The clips whose files give them markers, and the setup none.
pub(super) fn unmarked<'a>(setup: &'a Setup, model: &'a Model) -> impl Iterator<Item = (ClipId, &'a Clip)> {
    let clips = (0..).map(ClipId).zip(&model.clips);
    clips.filter(|(id, clip)| !clip.markers.is_empty() && setup.markers.iter().all(|marker| marker.clip != *id))
}

/// Gives those of them that are `wanted` their files' markers.
pub(super) fn adopt(setup: &mut Setup, model: &Model, wanted: impl Fn(&Clip) -> bool) {
    let clips = unmarked(setup, model).filter(|(_, clip)| wanted(clip));
    let found = clips.flat_map(|(id, clip)| clip.markers.iter().map(move |(name, at_s)| Marker::new(id, name, *at_s)));
    let found: Vec<Marker> = found.collect();
    setup.markers.extend(found);
}
