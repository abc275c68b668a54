//! Pure functions from a clip to a better one. A recipe stores which to apply, never their results.

mod cut;

pub(crate) use cut::{CutError, check_cut, cut};
