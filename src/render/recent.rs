//! A cache for pipelines. A software renderer takes megabytes for each, and there are thousands of variants.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::{Duration, Instant};

/// Once there are this many, each new entry pushes out those that have lain unused for [`STALE_AFTER`].
const FEW: usize = 16;
const STALE_AFTER: Duration = Duration::from_secs(20);

pub(super) struct Recent<K, V>(HashMap<K, (V, Instant)>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Eq + Hash, V: Clone + Default> Recent<K, V> {
    /// A key that is new or was pushed out gives the default.
    pub fn get(&mut self, key: K, now: Instant) -> V {
        if self.0.len() >= FEW && !self.0.contains_key(&key) {
            self.0.retain(|_, (_, used_at)| now.duration_since(*used_at) < STALE_AFTER);
        }
        let (value, used_at) = self.0.entry(key).or_insert_with(|| (V::default(), now));
        *used_at = now;
        value.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_stay_while_they_are_in_use_and_the_stale_make_room() {
        let (mut cache, start) = (Recent::<usize, ()>::default(), Instant::now());
        (0..100).for_each(|key| cache.get(key, start));
        cache.get(7, start + STALE_AFTER);
        assert_eq!(cache.0.len(), 100);
        cache.get(100, start + STALE_AFTER);
        assert!(cache.0.len() == 2 && cache.0.contains_key(&7));
    }
}
