//! The edits that make one clip of another.

use super::{Refusal, Subject, Timing, cycles, feet, keys, mirror, time, travel};
use crate::anim::humanoid::frame_count;
use crate::import::tidy_keys;
use crate::model::{Clip, Model, NodeId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ClipEdit {
    /// Keeps the first of these frames to the last.
    Trim([f64; 2]),
    Reverse,
    /// To play at this speed.
    Retime(f64),
    Loop,
    InPlace,
    /// It needs a model that has been through [`super::with_ground_root`].
    RootMotion,
    Mirror,
    Recentre,
    PlantFeet,
    MarkFootsteps,
    StartAtFirstKey,
    CloseSeam,
    SmoothPops,
    FixUnits,
}

#[derive(Clone, Debug)]
pub(crate) struct Edited {
    /// Its own markers have followed the edit.
    pub clip: Clip,
    pub timing: Timing,
    /// The markers that the edit adds. They are not among the clip's.
    pub footsteps: Vec<(String, f64)>,
}

impl ClipEdit {
    /// Whether it has to know which joint travels.
    pub fn needs_root(self) -> bool {
        matches!(self, Self::Loop | Self::InPlace | Self::RootMotion | Self::Recentre | Self::CloseSeam)
    }

    /// What it takes of a budget, beyond copying the clip's keys.
    pub fn cost(self, model: &Model, clip: &Clip) -> usize {
        match self {
            Self::Trim(_) | Self::Reverse | Self::Retime(_) => 0,
            // The others pose every frame.
            _ => frame_count(clip, model.nodes.len()) * 16 * model.nodes.len().max(clip.channels.len() / 3),
        }
    }

    /// `root` is the joint that travels, in place of the one that is found.
    pub fn apply(self, subject: &Subject<'_>, before: &Clip, root: Option<NodeId>) -> Result<Edited, Refusal> {
        let (same_timing, mut footsteps) = (|clip: Clip| (clip, Timing::SAME), Vec::new());
        let (mut clip, timing) = match self {
            Self::Trim(frames) => time::trim(before, frames)?,
            Self::Reverse => time::reverse(before),
            Self::Retime(speed) => time::retime(before, speed),
            Self::StartAtFirstKey => time::start_at_first_key(before)?,
            _ if before.channels.is_empty() => return Err(Refusal::Needless("it has no keys")),
            Self::Loop => cycles::make_loop(subject, before, root)?,
            Self::CloseSeam => same_timing(cycles::close_whole(subject, before, root)?),
            Self::InPlace => same_timing(travel::in_place(subject, before, root)?),
            Self::RootMotion => same_timing(travel::onto_root(subject, before, root)?),
            Self::Recentre => same_timing(travel::recentre(subject, before, root)?),
            Self::Mirror => (mirror::mirror(subject, before)?, Timing { swaps_sides: true, ..Timing::SAME }),
            Self::PlantFeet => same_timing(feet::plant(subject, before)?),
            Self::MarkFootsteps => {
                footsteps = feet::footsteps(subject, before)?;
                same_timing(before.clone())
            }
            Self::SmoothPops => same_timing(keys::smooth_pops(subject, before)?),
            Self::FixUnits => same_timing(keys::fix_units(subject, before)?),
        };
        let followed =
            before.markers.iter().filter_map(|(name, time_s)| timing.marker(name, *time_s, before.duration_s));
        clip.markers = followed.collect();
        if tidy_keys(&mut clip) { Ok(Edited { clip, timing, footsteps }) } else { Err(Refusal::Overflows) }
    }
}
