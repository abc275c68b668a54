//! Lets one thread watch and cancel a load on another.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use super::Error;

/// How far a load has got.
#[derive(Debug, Default)]
pub struct Progress {
    stage: Mutex<(&'static str, f32)>,
    cancelled: AtomicBool,
}

impl Progress {
    /// What is being done, in words, and roughly what share of the load is behind it, from 0 to 1.
    pub fn stage(&self) -> (&'static str, f32) {
        *self.stage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the load fail at its next step.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    pub(crate) fn report(&self, stage: &'static str, share: f32) -> Result<(), Error> {
        *self.stage.lock().unwrap_or_else(PoisonError::into_inner) = (stage, share);
        if self.is_cancelled() { Err(Error::new("loading was cancelled")) } else { Ok(()) }
    }
}
