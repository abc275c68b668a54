//! What the user decided, and what is built from it.
//!
//! A [`Recipe`] is the decisions, and names things by [`Key`]s. [`build`] makes a [`Built`] model from its rig, and a
//! [`Document`] resolves the rest against that model. The window and the commands both start at [`Opening`].

mod accept;
mod atomic;
mod build;
mod change;
mod drafts;
mod edit_changes;
mod edits;
mod error;
mod export;
pub(crate) mod folder;
mod history;
mod id_list;
mod keys;
mod labels;
mod lost;
mod markers;
mod masks;
mod names;
mod opening;
mod origin;
mod parameters;
mod playback;
mod problem;
mod recipe;
mod repairs;
mod resolve;
pub(crate) mod rules;
mod setup_file;
mod source;
mod states;
#[cfg(test)]
mod tests;
mod toml_table;

pub(crate) use accept::{Acceptance, finding_code};
pub(crate) use atomic::{PendingFile, sync, write_atomically};
pub(crate) use build::{Built, Cache, FileReport, Retargeting, build};
pub(crate) use change::{Change, EditError};
pub(crate) use drafts::{Draft, DraftFolder, Orphan};
pub(crate) use edit_changes::{check_edit, is_name_free};
pub(crate) use edits::{Cut, Edit, MeshEdit, Rule};
pub(crate) use error::{Error, Fault};
pub(crate) use export::Export;
pub(crate) use history::History;
pub(crate) use id_list::Id;
pub(crate) use keys::{ClipKey, Key, Keyed, Keys};
pub(crate) use labels::{Label, labels, matches_search};
pub(crate) use lost::Lost;
pub(crate) use names::{file_word, find_clip, find_joint, free_name, node_label, not_found};
#[cfg(fuzzing)]
pub use opening::fuzz_setup;
pub(crate) use opening::{Opening, SampleSetup};
pub(crate) use origin::{FileKey, Origin, file_title, is_one_of};
pub(crate) use parameters::{DriveKeys, ParameterSpec};
pub(crate) use playback::{CueSpec, IkSpec, LayerSettings, LayerSpec, MarkerSpec, Playback, TransitionSpec};
pub(crate) use problem::Problem;
pub(crate) use recipe::{File, JointChoice, Prop, Recipe, RetargetSpec, Rig};
pub(crate) use repairs::{Repair, repairs};
pub(crate) use resolve::Document;
pub(crate) use setup_file::{SaveError, SetupFile, UP_AXES, is_setup};
pub(crate) use source::{MemberSpec, SourceSpec, StopSpec};
pub(crate) use states::StateSpec;
