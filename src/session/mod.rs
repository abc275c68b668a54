//! The application's state. [`Action`]s and finished jobs go in, and [`Request`]s for jobs and dialogs come out, so all
//! of it runs with no window, GPU or thread.

mod action;
mod editor;
mod files;
mod jobs;
mod messages;
mod open;
mod picture;
mod recovery;
mod stage;
mod state;
mod suggestion;
mod task;
#[cfg(test)]
pub(crate) mod tests;
mod work;

pub(crate) use action::{Action, FileAction, Purpose};
pub(crate) use jobs::{JobKind, Running, Ticket};
pub(crate) use messages::{Notice, Question};
pub(crate) use picture::{Picture, PictureJob};
pub(crate) use stage::{
    CameraMove, CrowdCounts, CrowdSize, CrowdView, Focus, Mode, Picked, PlayCommand, ShownPose, Stage, StageAction,
    Toggle,
};
pub(crate) use state::{Request, Session};
pub(crate) use task::Task;
pub(crate) use work::{Graphics, GraphicsError, Outcome};
