//! Everything that the user can ask for.

use std::path::PathBuf;

use super::browser::BrowseAction;
use super::driving::DriveAction;
use super::stage::{CameraMove, Focus, PlayCommand, ShownPose, StageAction, Toggle};
use super::task::Task;
use crate::document::{Change, CueSpec, Id, Key, Lost, SampleSetup, SourceSpec, is_setup};
use crate::model::ClipId;
use crate::scene::Quality;

/// The indices in an action are into the model on show.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    /// Changes only what is shown.
    Stage(StageAction),
    File(FileAction),
    Browse(BrowseAction),
    Drive(DriveAction),
    /// Changes up to the next [`Action::EndGesture`] are undone as one.
    Change(Change),
    /// Changes a cue's speed, looping or blend weights, keeping the moment of it that is on screen.
    RetimeCue(Id, CueSpec),
    /// Replaces what the Clip view plays, keeping its moment. A blend becomes part of the recipe.
    SetClipSource(SourceSpec),
    /// Sets a clip's weight in the Clip view's blend, making one if need be.
    SetWeight(ClipId, f32),
    /// Adds a layer that plays the Clip view's blend, and shows it in the Mix view.
    TakeBlendToMix,
    /// Shows the last crossfade in the Mix view, on a layer that is no part of the recipe until the user changes it.
    LayOutCrossfade,
    /// Tells the user why what they asked for changes nothing.
    Refuse(&'static str),
    EndGesture,
    Undo,
    Redo,
    /// Selects what a finding blames, pauses on its worst frame, and frames it.
    GoToFinding(usize),
    /// Works out what a clip takes in each run-time form.
    MeasurePacking(ClipId),
    DismissNotice,
    DismissRemark,
    SetQuality(Quality),
    /// By its name.
    ChooseAdapter(String),
    ClearRecent,
}

/// Opening, saving and quitting, and the answers to the questions that those raise.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FileAction {
    /// Asks the user for files.
    Choose(Purpose),
    /// What the system's dialog gave: at least one path.
    Chosen(Purpose, Vec<PathBuf>),
    Dropped(Vec<PathBuf>),
    /// A model or setup, and files that add clips to it; or a folder to browse.
    Open(Vec<PathBuf>),
    OpenSample,
    OpenSampleSetup(SampleSetup),
    Add(Vec<PathBuf>),
    /// Hangs a file on a joint.
    AddProp(Key, PathBuf),
    /// Points the open document to a file.
    Locate(Lost, PathBuf),
    /// Tries the last opening again, with a file that it lacked.
    OpenLocated(Lost, PathBuf),
    /// Shows a model or setup as the old version of the open one.
    Compare(PathBuf),
    /// The same with what the open one was before its last reload.
    CompareWithPrevious,
    StopComparing,
    /// Stops opening and adding.
    CancelLoad,
    /// Reads every file again, whether or not it has changed. In the browser's grid, lists the folder again.
    Reload,
    /// Takes the setup file as another program left it, as a step that can be undone.
    LoadSetup,
    Save,
    SaveTo(PathBuf),
    /// Saves over another program's changes, provided that the file still holds `found`.
    SaveOver {
        path: PathBuf,
        found: String,
    },
    Write(Task, PathBuf),
    CancelWrite,
    Quit,
    /// Goes on with opening or quitting, without the unsaved edits.
    Discard,
    QuitWhenWritten,
    QuitWithoutWriting,
    /// Calls off a question or a choice of files, and whatever was waiting for it.
    Cancel,
}

/// What files are being chosen for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Purpose {
    Open,
    OpenFolder,
    Add,
    /// To hang on this joint.
    Prop(Key),
    Compare,
    Locate(Lost),
    /// For a file without which the last opening failed.
    LocateToOpen(Lost),
    Save,
    Write(Task),
}

impl Purpose {
    pub fn title(&self) -> String {
        let fixed = match self {
            Self::Locate(lost) | Self::LocateToOpen(lost) => return format!("Locate {}", lost.title()),
            Self::Open => "Open a model or setup",
            Self::OpenFolder => "Open a folder of models",
            Self::Add => "Add clips",
            Self::Prop(_) => "Hang a prop",
            Self::Compare => "Compare with an older version",
            Self::Save => "Save the setup",
            Self::Write(task) => task.title(),
        };
        fixed.to_owned()
    }

    /// What to do with the files. A name to write gets its extension if it lacks it. `paths` must not be empty.
    pub fn action(&self, mut paths: Vec<PathBuf>) -> FileAction {
        match self {
            Self::Open | Self::OpenFolder => FileAction::Open(paths),
            Self::Add => FileAction::Add(paths),
            Self::Prop(joint) => FileAction::AddProp(joint.clone(), paths.swap_remove(0)),
            Self::Compare => FileAction::Compare(paths.swap_remove(0)),
            Self::Locate(lost) => FileAction::Locate(lost.clone(), paths.swap_remove(0)),
            Self::LocateToOpen(lost) => FileAction::OpenLocated(lost.clone(), paths.swap_remove(0)),
            Self::Save if is_setup(&paths[0]) => FileAction::SaveTo(paths.swap_remove(0)),
            Self::Save => FileAction::SaveTo(paths[0].with_added_extension("toml")),
            Self::Write(task) => FileAction::Write(task.clone(), task.completed(paths.swap_remove(0))),
        }
    }
}

macro_rules! actions_from {
    ($($inner:ty => $wrap:expr),*) => {$(
        impl From<$inner> for Action {
            fn from(inner: $inner) -> Self {
                $wrap(inner)
            }
        }
    )*};
}

actions_from!(
    StageAction => Self::Stage,
    FileAction => Self::File,
    BrowseAction => Self::Browse,
    DriveAction => Self::Drive,
    Change => Self::Change,
    PlayCommand => |command| Self::Stage(StageAction::Play(command)),
    Focus => |focus| Self::Stage(StageAction::Focus(focus)),
    ShownPose => |pose| Self::Stage(StageAction::ShowPose(pose)),
    Toggle => |toggle| Self::Stage(StageAction::Toggle(toggle)),
    CameraMove => |movement| Self::Stage(StageAction::Camera(movement))
);
