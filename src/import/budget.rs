//! Bounds the work that a file can ask for by referring to the same data again and again.

use std::cell::Cell;

use super::Error;

pub(super) struct Budget {
    what: &'static str,
    limit: usize,
    spent: Cell<usize>,
}

impl Budget {
    /// `what` is a plural noun, for the message.
    pub fn new(what: &'static str, limit: usize) -> Self {
        Self { what, limit, spent: Cell::new(0) }
    }

    /// Call this before doing the work or allocating for it.
    pub fn spend(&self, count: usize) -> Result<(), Error> {
        self.spent.set(self.spent.get().saturating_add(count));
        if self.spent.get() > self.limit {
            return Err(Error::new(format!(
                "the file multiplies into more than the limit of {} {}",
                self.limit, self.what
            )));
        }
        Ok(())
    }
}
