//! Lists whose items keep their identity while others come, go and move.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::atomic::{AtomicU64, Ordering};

/// Names a layer, cue, marker or the like for as long as the program runs. It is never saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(u64);

impl Id {
    /// Unlike any other.
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// The same for the same `source`, and unlike any fresh one: for things that come from a file and not a recipe.
    pub(super) fn derived(source: impl Hash) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::default().hash_one(source) | 1 << 63)
    }
}

/// Two lists are equal if their items are, whatever the ids. So a recipe equals itself once saved and reopened.
#[derive(Clone, Debug)]
pub(crate) struct IdList<T>(Vec<(Id, T)>);

impl<T> IdList<T> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Id, &T)> + ExactSizeIterator + Clone {
        self.0.iter().map(|(id, item)| (*id, item))
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.0.iter().map(|(_, item)| item)
    }

    pub fn values_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> {
        self.0.iter_mut().map(|(_, item)| item)
    }

    pub fn position(&self, id: Id) -> Option<usize> {
        self.0.iter().position(|(own, _)| *own == id)
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        self.position(id).map(|at| &self.0[at].1)
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        self.position(id).map(|at| &mut self.0[at].1)
    }

    pub fn push(&mut self, id: Id, item: T) {
        self.0.push((id, item));
    }

    pub fn insert(&mut self, at: usize, id: Id, item: T) {
        self.0.insert(at, (id, item));
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        self.position(id).map(|at| self.0.remove(at).1)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        self.0.retain_mut(|(_, item)| keep(item));
    }

    pub fn swap(&mut self, a: usize, b: usize) {
        self.0.swap(a, b);
    }
}

impl<T> Default for IdList<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: PartialEq> PartialEq for IdList<T> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.values().eq(other.values())
    }
}

/// Gives each item a fresh id.
impl<T> FromIterator<T> for IdList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().map(|item| (Id::fresh(), item)).collect())
    }
}
