//! What the user can ask of the transport.

use crate::anim::Wait;
use crate::document::Id;
use crate::model::ClipId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    /// One source at a time, from the clip list. Finished fades are forgotten.
    Clip,
    /// The setup's whole timeline.
    Mix,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PlayCommand {
    /// Fades to a clip in the Clip view, and plays.
    Crossfade(ClipId),
    /// The same for one of the recipe's blends.
    CrossfadeToBlend(Id),
    /// Puts a clip in place of what the Clip view plays, at the same moment.
    Swap(ClipId),
    TogglePlay,
    /// Pauses at the start.
    Stop,
    /// Pauses at a time on the ruler.
    Seek(f64),
    StepFrames(i32),
    /// To the next key or the one before: the selected joint's, if it has any.
    StepKey {
        forwards: bool,
    },
    SetLooping(bool),
    SetSpeed(f64),
    SetFade(f64),
    /// What the Clip view's crossfades wait for.
    SetWait(Option<Wait>),
    SetMode(Mode),
    /// The part of the Clip view's clip that plays.
    SetClipRange(Option<[f64; 2]>),
}

impl PlayCommand {
    /// Whether it makes no sense while the rest or bind pose is shown.
    pub(super) fn shows_animation(&self) -> bool {
        !matches!(self, Self::SetLooping(_) | Self::SetSpeed(_) | Self::SetFade(_) | Self::SetWait(_))
    }
}
