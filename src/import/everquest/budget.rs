//! Bounds the work of one load, since many fragments can refer to one large one.

use super::wld::Fragment;
use crate::import::{Error, Progress};

/// Several times what the game's largest characters need.
const MAX_ITEMS: usize = 1 << 22;

pub(super) struct Budget<'a> {
    progress: &'a Progress,
    spent: usize,
}

impl<'a> Budget<'a> {
    pub fn new(progress: &'a Progress) -> Self {
        Self { progress, spent: 0 }
    }

    /// Counts keys, vertices or the like before they are made from `fragment`. Also fails once the load is cancelled.
    pub fn spend(&mut self, items: usize, fragment: Fragment<'_>) -> Result<(), Error> {
        self.spent = self.spent.saturating_add(items);
        if self.spent > MAX_ITEMS {
            return Err(fragment.error(format!("the model passes the limit of {MAX_ITEMS} keys and vertices")));
        }
        let (stage, share) = self.progress.stage();
        self.progress.report(stage, share)
    }
}
