//! The application's state. [`Action`]s and finished jobs go in, and [`Request`]s for jobs and dialogs come out, so all
//! of it runs with no window, GPU or thread.

mod action;
mod browser;
mod browsing;
mod checks;
mod comparing;
mod driving;
mod editor;
mod files;
mod graphics;
mod jobs;
mod messages;
mod open;
mod outcomes;
mod picture;
mod previews;
mod recovery;
mod stage;
mod state;
mod suggestion;
mod task;
#[cfg(test)]
pub(crate) mod tests;
mod work;

pub(crate) use action::{Action, FileAction, Purpose};
pub(crate) use browser::{BrowseAction, Browser, Entry, Sort};
pub(crate) use driving::{DriveAction, to_millisecond};
pub(crate) use graphics::{Graphics, GraphicsError};
pub(crate) use jobs::{JobKind, Running, Ticket};
pub(crate) use messages::{Notice, Question};
pub(crate) use picture::{Picture, PictureJob};
pub(crate) use stage::{
    CameraMove, ClipGrid, CrowdCounts, CrowdSize, CrowdView, FLASH_S, Focus, HeldKeys, Mode, Picked, PlayCommand,
    ShownPose, Stage, StageAction, Toggle, Travel,
};
pub(crate) use state::{Request, Session};
pub(crate) use task::Task;
pub(crate) use work::Outcome;
