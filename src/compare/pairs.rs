//! Which things of the old model are which of the new.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// By their indices. Nothing is in two pairs.
#[derive(Clone, Debug)]
pub(super) struct Pairs {
    new_of: Vec<Option<usize>>,
    old_of: Vec<Option<usize>>,
}

impl Pairs {
    pub fn new(old_count: usize, new_count: usize) -> Self {
        Self { new_of: vec![None; old_count], old_of: vec![None; new_count] }
    }

    /// Does nothing if either is taken.
    pub fn join(&mut self, old: usize, new: usize) {
        if self.new_of[old].is_none() && self.old_of[new].is_none() {
            (self.new_of[old], self.old_of[new]) = (Some(new), Some(old));
        }
    }

    pub fn separate(&mut self, old: usize, new: usize) {
        (self.new_of[old], self.old_of[new]) = (None, None);
    }

    /// Joins the single ones that have equal keys, in their order.
    pub fn join_equal<K: Hash + Eq>(&mut self, old_key: impl Fn(usize) -> K, new_key: impl Fn(usize) -> K) {
        self.join_equal_of(|old| Some(old_key(old)), |new| Some(new_key(new)));
    }

    /// The same among those that have a key.
    pub fn join_equal_of<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(usize) -> Option<K>,
        new_key: impl Fn(usize) -> Option<K>,
    ) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (key, old) in self.removed().into_iter().filter_map(|old| Some((old_key(old)?, old))) {
            waiting.entry(key).or_default().push_back(old);
        }
        for new in self.added() {
            new_key(new).and_then(|key| waiting.get_mut(&key)?.pop_front()).inspect(|&old| self.join(old, new));
        }
    }

    /// Joins the single ones that differ least first. `difference` is `None` for two that cannot be the same thing.
    pub fn join_nearest(&mut self, difference: impl Fn(usize, usize) -> Option<f32>) {
        /// Beyond this many on a side, the rest stay single: every old one is tried with every new one.
        const MOST_TRIED: usize = 500;
        let (olds, news) = (self.removed(), self.added());
        let all =
            olds.iter().take(MOST_TRIED).flat_map(|&old| news.iter().take(MOST_TRIED).map(move |&new| (old, new)));
        let mut possible: Vec<(f32, usize, usize)> =
            all.filter_map(|(old, new)| Some((difference(old, new)?, old, new))).collect();
        possible.sort_by(|a, b| a.0.total_cmp(&b.0));
        possible.into_iter().for_each(|(_, old, new)| self.join(old, new));
    }

    pub fn new_of(&self, old: usize) -> Option<usize> {
        self.new_of[old]
    }

    pub fn old_of(&self, new: usize) -> Option<usize> {
        self.old_of[new]
    }

    /// Each old index and its new one, in the new order.
    pub fn all(&self) -> Vec<(usize, usize)> {
        self.old_of.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new))).collect()
    }

    pub fn removed(&self) -> Vec<usize> {
        (0..self.new_of.len()).filter(|&old| self.new_of[old].is_none()).collect()
    }

    pub fn added(&self) -> Vec<usize> {
        (0..self.old_of.len()).filter(|&new| self.old_of[new].is_none()).collect()
    }
}
