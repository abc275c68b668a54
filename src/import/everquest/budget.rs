//! Bounds the work of one load, since many fragments can refer to one large one.

use super::wld::Fragment;
use crate::import::limits::EVERQUEST_ITEMS;
use crate::import::{Error, Progress};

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
        if self.spent > EVERQUEST_ITEMS {
            return Err(fragment.error(format!("the model passes the limit of {EVERQUEST_ITEMS} keys and vertices")));
        }
        let (stage, share) = self.progress.stage();
        self.progress.report(stage, share)
    }
}
