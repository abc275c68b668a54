//! What the user is being told or asked. The texts hold names as files give them, so escape them where they are shown.

use std::path::PathBuf;

use super::action::FileAction;
use super::work::JobError;
use crate::document::{EditError, Error, Lost, Problem};

/// How many problems a notice names.
const MOST_NAMED: usize = 6;

#[derive(Debug, Default)]
pub(crate) struct Messages {
    pub notice: Option<Notice>,
    pub remark: Option<Remark>,
    pub question: Option<Question>,
    /// Why the model on show is not that of the rig, until a build succeeds.
    pub build_failure: Option<JobError>,
    /// Why the setup file, as another program left it, was not loaded.
    pub setup_failure: Option<Error>,
    /// The problems of which there has been a notice.
    pub(super) told: Vec<Problem>,
}

/// Stays over the viewport until it is dismissed, or no longer true.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Notice {
    #[error("Could not open {0}")]
    NotOpened(JobError),
    /// The same, for want of a file that the user can point to.
    #[error("Could not open {0}")]
    Lacks(JobError, Box<Lost>),
    #[error("The other files were added, but not {}.", listed(.0))]
    SomeNotAdded(Vec<Error>),
    #[error("Could not open {title}: {error}")]
    OpeningFailed { title: String, error: JobError },
    #[error("The folder is shown without its rules, which have a mistake: {0}")]
    RulesNotRead(Error),
    #[error("Could not compare with {0}")]
    NotCompared(JobError),
    #[error("Could not save {0}")]
    NotSaved(Error),
    #[error("Nothing was saved: {0}")]
    NotWritten(JobError),
    #[error("Nothing was saved, since the last change to the model could not be built. Mend that, or undo it.")]
    NotBuilt,
    #[error("{title} is still being written. Wait for it, or cancel it.")]
    StillWriting { title: String },
    #[error("Nothing was changed: {0}.")]
    NotChanged(#[from] EditError),
    /// For each clip or mesh, what was not done and why.
    #[error("{}.", listed(.0))]
    EditRefused(Vec<String>),
    #[error("Could not play that: {0}.")]
    NotPlayed(#[from] crate::anim::Error),
    #[error("Part of the setup cannot play: {}. That part is kept and saved.", listed(.0))]
    Unresolved(Vec<Problem>),
    #[error("Another program changed {title}. It was not loaded, since you have unsaved edits.")]
    SetupChanged { title: String },
    #[error("Unsaved edits to {title} are waiting. Open it, or start rigscope with no file, to get them back.")]
    EditsWaiting { title: String },
    #[error("Your unsaved edits to {title} are kept, but could not be restored: {error}")]
    NotRestored { title: String, error: Error },
    #[error("{0}")]
    TexturesReduced(String),
    #[error("{0}")]
    Preferences(Box<dyn std::error::Error + Send + Sync>),
}

fn listed(problems: &[impl ToString]) -> String {
    let named: Vec<String> = problems.iter().take(MOST_NAMED).map(ToString::to_string).collect();
    named.join("; ") + if problems.len() > MOST_NAMED { "; and more" } else { "" }
}

/// A line at the foot of the viewport, which goes by itself.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Remark {
    #[error("Reloaded {title}")]
    Reloaded { title: String },
    #[error("Saved {title}")]
    Saved { title: String },
    #[error("Nothing was saved")]
    Cancelled,
    #[error("Your unsaved edits are back")]
    Restored,
    #[error("Unsaved edits would not survive a crash: {0}")]
    NoDraft(JobError),
    #[error("Unsaved edits would not survive a crash: there is no home folder")]
    NoHome,
    #[error("Edits that were saved or discarded may come back on the next start: {0}")]
    DraftStays(Error),
}

/// Takes over the window until it is answered.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Question {
    /// Files were dropped on an open model.
    Dropped(Vec<PathBuf>),
    /// Opening or quitting would lose unsaved edits.
    Unsaved,
    /// Saving would lose what another program wrote to the setup file, which is `found`.
    SetupChanged { path: PathBuf, found: String },
    /// `action` would write over a file that the system's dialog did not ask about.
    Replace { path: PathBuf, action: FileAction },
    /// Quitting would cancel the writing of this file.
    StillWriting { title: String },
}
