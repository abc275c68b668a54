//! What other threads tell the window's loop.

use super::file_dialog::Choice;
use crate::session::{Outcome, Purpose, Ticket};

pub(super) enum Event {
    Finished(Ticket, Box<Outcome>),
    Chose(Purpose, Choice),
    /// A file that is being watched has changed on disk.
    FilesChanged,
}
