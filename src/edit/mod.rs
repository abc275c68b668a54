//! Pure functions from a clip or a mesh to a better one. A recipe stores which to apply, never their results.
//!
//! Each takes a [`Subject`], and gives the new thing or a [`Refusal`].

mod clip_edit;
mod cycles;
mod feet;
mod ground_root;
mod influences;
mod keys;
mod mirror;
mod refusal;
mod seam;
mod sides;
mod subject;
#[cfg(test)]
mod tests;
mod time;
mod timing;
mod travel;
mod weights;

pub(crate) use clip_edit::{ClipEdit, Edited};
pub(crate) use ground_root::{handover, with_ground_root};
pub(crate) use influences::limit_influences;
pub(crate) use refusal::Refusal;
pub(crate) use subject::Subject;
pub(crate) use time::{SPEEDS, check_cut, last_frame};
pub(crate) use timing::Timing;
pub(crate) use weights::{fill_weights, remove_stray_weights};
