//! A value that is worked out on first use, by work that runs on rayon's pool.

use std::sync::OnceLock;

/// `make` runs outside the cell's lock, since the pool's other jobs may be waiting for the cell. Two first callers may
/// therefore both make the value.
pub(crate) fn made_once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}
