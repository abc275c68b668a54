//! Everything that the user can ask for.

use std::path::PathBuf;

use glam::Vec2;

use super::Playback;
use crate::anim::Setup;
use crate::model::{NodeId, PartId};
use crate::view::Viewpoint;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Request(Request),
    Playback(Playback),
    /// Puts the last crossfade on the Mix view's first layer, and plays it.
    LayOutCrossfade,
    /// Replaces the setup. Edits up to the next [`Action::EndGesture`] are undone as one.
    Edit(Box<Setup>),
    EndGesture,
    Undo,
    Redo,
    Focus(Focus),
    Select(Option<NodeId>),
    ShowPose(ShownPose),
    ShowPart(PartId, bool),
    /// Shows only this part; or all parts, if it is `None` or already shown alone.
    SoloPart(Option<PartId>),
    Toggle(Toggle),
    Camera(CameraMove),
}

/// What only the window can do.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Request {
    ChooseFile,
    Open(PathBuf),
    OpenSample,
    CancelLoad,
    ClearRecent,
    ToggleAntialiasing,
    Quit,
}

/// What the inspector shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Focus {
    /// The selected joint, or with none the model.
    Joint,
    Part(PartId),
    Cue {
        layer: usize,
        cue: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ShownPose {
    Animated,
    Rest,
    Bind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Toggle {
    Bones,
    Names,
    Axes,
    DeformingOnly,
    Grid,
    Orthographic,
    FollowRoot,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CameraMove {
    /// In viewport heights, with Y down.
    Orbit(Vec2),
    Pan(Vec2),
    /// Above 1 comes closer.
    Zoom(f32),
    FrameAll,
    LookFrom(Viewpoint),
    /// The viewport has this size in points. The first one frames the model.
    Resize(Vec2),
}

macro_rules! wrap {
    ($($variant:ident($inner:ty)),*) => {$(
        impl From<$inner> for Action {
            fn from(inner: $inner) -> Self {
                Self::$variant(inner.into())
            }
        }
    )*};
}

wrap!(
    Request(Request),
    Playback(Playback),
    Edit(Setup),
    Focus(Focus),
    ShowPose(ShownPose),
    Toggle(Toggle),
    Camera(CameraMove)
);
