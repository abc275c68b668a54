//! Shows long work as a bar on a terminal, and lets Ctrl+C cancel it cleanly.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::Failure;
use crate::import::Progress;

const POLL: Duration = Duration::from_millis(50);
const STEPS: u64 = 1000;
/// What shells report after Ctrl+C.
pub(super) const INTERRUPTED: u8 = 130;

/// The first Ctrl+C cancels the work, so that it can clear up. A second one ends the program at once.
pub(super) fn watched<E: Display>(work: impl FnOnce(&Progress) -> Result<(), E>) -> Result<(), Failure> {
    let interrupted = Arc::<AtomicBool>::default();
    flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), interrupted.clone())?;
    for signal in [SIGINT, SIGTERM] {
        flag::register(signal, interrupted.clone())?;
    }
    let bar = ProgressBar::new(STEPS).with_style(ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}")?);
    let (progress, is_interrupted) = (&Progress::default(), || interrupted.load(Ordering::Relaxed));
    let result = std::thread::scope(|scope| {
        let (_working, ended) = channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                if is_interrupted() {
                    progress.cancel();
                }
                let (stage, share) = progress.stage();
                bar.set_position((share * STEPS as f32) as u64);
                bar.set_message(stage);
            }
            bar.finish_and_clear();
        });
        work(progress)
    });
    result.map_err(|error| if is_interrupted() { Failure::Interrupted } else { Failure::Failed(error.to_string()) })
}
