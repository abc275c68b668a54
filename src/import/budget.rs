//! What each kind of thing that a file can multiply costs of the budget for reading it.

use super::{Error, limits};
use crate::model::{Budget, OverBudget};

/// A plural noun for messages, and the bytes for each.
#[derive(Clone, Copy)]
pub(super) struct Cost(&'static str, usize);

impl Cost {
    pub const UNPACKED_BYTE: Self = Self("unpacked bytes", 1);
    /// ufbx's own limit counts only the memory that one file takes at a time.
    pub const PARSED_BYTE: Self = Self("bytes to parse", 8);
    pub const KEPT_BYTE: Self = Self("copies of names and extras", 32);
    pub const SEARCH: Self = Self("files to look for", 80_000);
    pub const NAME_BYTE: Self = Self("letters of names", 4);
    pub const NUMBER: Self = Self("numbers", 6);
    /// Text takes longer to read than its numbers take room.
    pub const PARSED_VALUE: Self = Self("values", 20);
    pub const CORNER: Self = Self("corners and morphed vertices", 40);
    /// Checks and pictures place each one.
    pub const PLACED_CORNER: Self = Self("corners in copies of meshes", 24);
    pub const KEY: Self = Self("keys", 24);
    pub const BAKED_KEY: Self = Self("keys", 80);
    pub const KEY_OR_VERTEX: Self = Self("keys and vertices", 96);
    pub const CHANNEL: Self = Self("channels", 256);
    pub const NODE_IN_TAKE: Self = Self("takes times joints and morphs", 48);
    pub const INSTANCE: Self = Self("instanced nodes and parts", 2000);

    pub fn of(self, budget: &Budget) -> Meter<'_> {
        Meter { budget, cost: self }
    }
}

/// Charges one kind of thing.
#[derive(Clone, Copy)]
pub(super) struct Meter<'a> {
    budget: &'a Budget,
    cost: Cost,
}

impl Meter<'_> {
    /// Call this before doing the work or allocating for it.
    pub fn spend(self, count: usize) -> Result<(), Error> {
        let Cost(what, bytes_each) = self.cost;
        self.budget.spend(what, count, bytes_each)?;
        limits::check_memory(count.saturating_mul(bytes_each)).map_err(Error::new)
    }
}

impl From<OverBudget> for Error {
    fn from(cause: OverBudget) -> Self {
        Self::new(cause)
    }
}
