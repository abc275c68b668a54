//! The key times that all of a small clip's tracks share.

use crate::model::packed::pack::LinearTrack;
use crate::model::packed::timeline::{Cursor, Timeline};

/// Tracks are given each other's keys only while that multiplies their number by no more than this.
const MOST_GROWTH: usize = 16;
/// A key this near its place on a grid, as a share of a frame, is on it. Files round their times.
const JITTER: f64 = 0.01;

#[derive(Clone, Debug)]
pub(super) enum Clock {
    Even { start_s: f64, keys_per_s: f64, gaps: u32 },
    Listed { timeline: Box<Timeline>, gaps: u32 },
}

impl Clock {
    /// With a key wherever any track has one. `None` if the tracks have too little in common.
    pub fn of(tracks: &[LinearTrack<'_>]) -> Option<(Self, Vec<f32>)> {
        let distinct = tracks.chunk_by(|a, b| a.times() == b.times()).map(|same| same[0].times());
        let mut times: Vec<f32> = distinct.flat_map(|times| times.iter().copied()).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        let own_keys: usize = tracks.iter().map(|track| track.times().len()).sum();
        if times.len() < 2 || times.len() * tracks.len() > MOST_GROWTH * own_keys {
            return None;
        }
        let (gaps, start_s) = (times.len() as u32 - 1, f64::from(times[0]));
        let keys_per_s = f64::from(gaps) / (f64::from(times[gaps as usize]) - start_s);
        let is_on_grid =
            |(&time_s, key): (&f32, u32)| ((f64::from(time_s) - start_s) * keys_per_s - f64::from(key)).abs() < JITTER;
        let clock = if times.iter().zip(0..).all(is_on_grid) {
            Self::Even { start_s, keys_per_s, gaps }
        } else {
            Self::listed(&times)
        };
        Some((clock, times))
    }

    pub fn listed(times: &[f32]) -> Self {
        Self::Listed { timeline: Box::new(Timeline::new(times.into())), gaps: times.len() as u32 - 1 }
    }

    /// The key always has another after it.
    #[inline(always)]
    pub fn cursor(&self, time_s: f32) -> Cursor {
        match *self {
            Self::Even { start_s, keys_per_s, gaps } => {
                let place = (f64::from(time_s) - start_s) * keys_per_s;
                let key = (place as u32).min(gaps - 1);
                Cursor { key: key as usize, share: ((place - f64::from(key)) as f32).clamp(0.0, 1.0) }
            }
            Self::Listed { ref timeline, gaps } => match timeline.cursor(time_s) {
                Cursor { key, .. } if key == gaps as usize => Cursor { key: key - 1, share: 1.0 },
                cursor => cursor,
            },
        }
    }

    pub fn bytes(&self) -> usize {
        if let Self::Listed { timeline, .. } = self { timeline.bytes() } else { 0 }
    }
}
