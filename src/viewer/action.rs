//! Everything that the user can ask for.

use std::path::PathBuf;

use glam::{Quat, Vec2};

use super::{CrowdSize, Edit, Playback, Task};
use crate::anim::Setup;
use crate::document::is_setup;
use crate::import::Options;
use crate::model::{ClipId, NodeId, PartId};
use crate::view::{Quality, ShadingMode, Viewpoint};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Request(Request),
    Playback(Playback),
    /// Puts the last crossfade on the Mix view's first layer, and plays it.
    LayOutCrossfade,
    /// Edits up to the next [`Action::EndGesture`] are undone as one.
    Edit(Edit),
    EndGesture,
    Undo,
    Redo,
    Focus(Focus),
    Select(Option<NodeId>),
    /// Selects a joint, and leaves the inspector on what it shows.
    Highlight(NodeId),
    /// A vertex of a part.
    Pick(PartId, usize),
    /// Selects a finding's culprit, pauses on its worst frame, and frames it.
    ShowFinding(usize),
    /// Pauses in the Clip view at a clip's own time.
    ShowMoment(ClipId, f32),
    /// Sets a joint's whole turn by hand.
    Turn(NodeId, Quat),
    /// Takes back one joint's turn, or all.
    ResetTurn(Option<NodeId>),
    KeepTrail(NodeId, bool),
    SetBackground(Option<[u8; 3]>),
    ShowPose(ShownPose),
    ShowPart(PartId, bool),
    /// Shows only this part; or all parts, if it is `None` or already shown alone.
    SoloPart(Option<PartId>),
    Shade(ShadingMode),
    /// In stops.
    Expose(f32),
    SizeCrowd(CrowdSize),
    Toggle(Toggle),
    Camera(CameraMove),
}

/// What only the window can do.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Request {
    /// Asks the user for the files, and then goes on as [`Purpose::request`] says.
    Choose(Purpose),
    /// A model or setup, and files that add clips to it.
    Open(Vec<PathBuf>),
    OpenSample,
    OpenSampleSetup,
    Add(Vec<PathBuf>),
    /// Reads one of the document's files again with other options.
    Reread {
        file: usize,
        options: Box<Options>,
    },
    /// Reads every file again, whether or not it has changed.
    Reload,
    Save,
    SaveTo(PathBuf),
    Write(Task, PathBuf),
    CancelTask,
    /// The user's answer about unsaved edits: whether to save them before going on.
    Proceed {
        save: bool,
    },
    /// Tells the user why something was not done.
    Notify(String),
    CancelLoad,
    ClearRecent,
    SetQuality(Quality),
    Quit,
}

/// What files are being chosen for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    Open,
    Add,
    Save,
    Write(Task),
}

impl Purpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a model or setup",
            Self::Add => "Add clips",
            Self::Save => "Save the setup",
            Self::Write(task) => task.title(),
        }
    }

    /// `paths` must not be empty.
    pub fn request(self, mut paths: Vec<PathBuf>) -> Request {
        match self {
            Self::Open => Request::Open(paths),
            Self::Add => Request::Add(paths),
            Self::Save if is_setup(&paths[0]) => Request::SaveTo(paths.swap_remove(0)),
            Self::Save => Request::SaveTo(paths[0].with_added_extension("toml")),
            Self::Write(task) => Request::Write(task, task.completed(paths.swap_remove(0))),
        }
    }
}

/// What the inspector shows. Each index is into the setup.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Focus {
    /// The selected joint, or with none the model.
    Joint,
    Part(PartId),
    Vertex,
    Findings,
    Cue {
        layer: usize,
        cue: usize,
    },
    Layer(usize),
    Marker(usize),
    Ik(usize),
    /// The files, transitions and other rules.
    Setup,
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
    Wireframe,
    SeeThrough,
    Grid,
    Orthographic,
    FollowRoot,
    RootPath,
    Ghosts,
    Trails,
    Bounds,
    Gizmo,
    Crowd,
    SourceSkeleton,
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
                Self::$variant(inner)
            }
        }
    )*};
}

wrap!(
    Request(Request),
    Playback(Playback),
    Edit(Edit),
    Focus(Focus),
    ShowPose(ShownPose),
    Toggle(Toggle),
    Camera(CameraMove)
);

impl From<Setup> for Action {
    fn from(setup: Setup) -> Self {
        Edit::Setup(Box::new(setup)).into()
    }
}
