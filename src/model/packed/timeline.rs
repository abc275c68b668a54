//! Finds the key at a time, at a cost that does not grow with the number of keys.

use std::collections::HashMap;
use std::sync::Arc;

/// The key times that some tracks share.
#[derive(Clone, Debug)]
pub(super) struct Timeline {
    times: Arc<[f32]>,
    buckets_per_s: f32,
    /// For each of as many equal stretches of time as there are gaps, how many keys are in earlier ones. Empty if the
    /// keys are evenly spaced, since a key is then at most one away from its stretch.
    buckets: Box<[u32]>,
}

/// The last key at or before a time, or else the first, and how far the time is towards the next.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    pub key: usize,
    pub share: f32,
}

impl Timeline {
    /// The times must be in order, and at least one.
    pub fn new(times: Arc<[f32]>) -> Self {
        let gaps = times.len() - 1;
        let buckets_per_s = Some(gaps as f32 / (times[gaps] - times[0])).filter(|it| it.is_finite()).unwrap_or(0.0);
        let mut timeline = Self { times, buckets_per_s, buckets: Box::default() };
        let own = |key: usize| timeline.bucket(timeline.times[key]);
        if (0..=gaps).any(|key| !(key.saturating_sub(1)..=key).contains(&own(key))) {
            let mut before = vec![0; gaps + 2];
            (0..=gaps).for_each(|key| before[own(key) + 1] += 1);
            (1..before.len()).for_each(|bucket| before[bucket] += before[bucket - 1]);
            timeline.buckets = before.into();
        }
        timeline
    }

    #[inline(always)]
    fn bucket(&self, time_s: f32) -> usize {
        (((time_s - self.times[0]) * self.buckets_per_s) as u32 as usize).min(self.times.len() - 1)
    }

    /// How many keys are at or before a time.
    #[inline(always)]
    pub fn passed(&self, time_s: f32) -> usize {
        let bucket = self.bucket(time_s);
        if let Some(&[from, to]) = self.buckets.get(bucket..bucket + 2) {
            return from as usize + self.times[from as usize..to as usize].partition_point(|&time| time <= time_s);
        }
        let reached = |key: usize| usize::from(self.times.get(key).is_some_and(|&time| time <= time_s));
        bucket + reached(bucket) + reached(bucket + 1)
    }

    #[inline(always)]
    pub fn cursor(&self, time_s: f32) -> Cursor {
        let passed = self.passed(time_s);
        match (self.times.get(passed.wrapping_sub(1)), self.times.get(passed)) {
            (Some(from), Some(to)) => Cursor { key: passed - 1, share: (time_s - from) / (to - from) },
            _ => Cursor { key: passed.saturating_sub(1), share: 0.0 },
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.times) + size_of_val(&*self.buckets)
    }
}

/// Gathers a clip's timelines, each once.
#[derive(Default)]
pub(super) struct Timelines {
    pub list: Vec<Timeline>,
    /// Exporters often write the same times again for each channel.
    known: HashMap<Vec<u32>, u32>,
    last: Option<(Arc<[f32]>, u32)>,
}

impl Timelines {
    pub fn index_of(&mut self, times: &Arc<[f32]>) -> u32 {
        if let Some((_, index)) = self.last.as_ref().filter(|(last, _)| Arc::ptr_eq(last, times) || last == times) {
            return *index;
        }
        let index = *self.known.entry(times.iter().map(|time| time.to_bits()).collect()).or_insert_with(|| {
            self.list.push(Timeline::new(times.clone()));
            self.list.len() as u32 - 1
        });
        self.last = Some((times.clone(), index));
        index
    }
}
