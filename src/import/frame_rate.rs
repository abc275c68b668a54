//! Works out frame rates for formats that store only seconds.

use crate::model::Clip;

/// Likeliest first, since sparse keys fit several.
const RATES: [f32; 12] = [30.0, 24.0, 25.0, 60.0, 48.0, 50.0, 20.0, 90.0, 100.0, 120.0, 29.97003, 23.976025];

/// So many keys a frame apart are no accident of sparse keying.
const LEAST_BAKED_KEYS: usize = 4;

/// Gives each clip that has no rate one that puts its keys whole frames apart: the same for all clips, if one fits them all.
pub(super) fn infer(clips: &mut [Clip]) {
    let open = clips.iter_mut().filter(|clip| !(clip.frame_rate.is_finite() && clip.frame_rate > 0.0));
    let (times, clips): (Vec<Vec<f32>>, Vec<&mut Clip>) = open.map(|clip| (clip.key_times(None), clip)).unzip();
    let (shared_from_zero, shared_baked) = (rate_from_zero(&times), baked_rate(&times));
    for (own, clip) in times.chunks(1).zip(clips) {
        let from_zero = shared_from_zero.or_else(|| rate_from_zero(own)).unwrap_or(RATES[0]);
        // Keys that lie between frames, in this clip or another, fit only a much finer rate from time 0, or none.
        clip.frame_rate = shared_baked.or_else(|| baked_rate(own)).unwrap_or(from_zero);
        clip.legacy_frame_rate = (clip.frame_rate != from_zero).then_some(from_zero);
    }
}

/// The first on whose frames, counted from time 0, the keys of all these clips lie.
fn rate_from_zero(clips: &[Vec<f32>]) -> Option<f32> {
    RATES.into_iter().find(|&rate| clips.iter().all(|times| are_on_frames(times, 0.0, rate)))
}

/// The rate at which some clip has a key on every frame, wherever it starts, provided that the others fit it too.
fn baked_rate(clips: &[Vec<f32>]) -> Option<f32> {
    let fits = |times: &Vec<f32>, rate: f32| are_on_frames(times, times.first().copied().unwrap_or(0.0), rate);
    let is_shared = |&rate: &f32| clips.iter().all(|it| fits(it, rate)) && clips.iter().any(|it| is_baked(it, rate));
    RATES.into_iter().find(is_shared)
}

fn is_baked(times: &[f32], rate: f32) -> bool {
    let is_one_frame = |pair: &[f32]| ((pair[1] - pair[0]) * rate - 1.0).abs() < 0.02;
    times.windows(LEAST_BAKED_KEYS).any(|run| run.windows(2).all(is_one_frame))
}

fn are_on_frames(times: &[f32], start_s: f32, rate: f32) -> bool {
    let frames = times.iter().map(|time_s| (time_s - start_s) * rate);
    20 * frames.filter(|frame| (frame - frame.round()).abs() > 0.02).count() <= times.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Channel, Interpolation, NodeId, Track};

    fn keyed_at(times: impl IntoIterator<Item = f32>) -> Clip {
        let track = Track::new(Interpolation::Linear, times.into_iter().map(|time| (time, glam::Vec3::ZERO)));
        Clip::new("", vec![Channel::Translation(NodeId(0), track)])
    }

    #[test]
    fn sparse_clips_take_the_rate_of_their_baked_neighbours() {
        let mut clips = [keyed_at((0..20).map(|frame| frame as f32 / 24.0)), keyed_at([0.0, 0.5, 1.0])];
        infer(&mut clips);
        assert_eq!(clips.map(|clip| clip.frame_rate), [24.0, 24.0]);
    }

    #[test]
    fn keys_that_start_between_frames_keep_the_rate_of_their_spacing() {
        let late = |rate: f32| keyed_at((0..20).map(|frame| 1.0 / 30.0 + frame as f32 / rate));
        let rates = |mut clips: [Clip; 2]| {
            infer(&mut clips);
            clips.map(|clip| (clip.frame_rate, clip.legacy_frame_rate))
        };
        assert_eq!(rates([late(24.0), keyed_at([1.0 / 30.0, 1.0 / 30.0 + 0.5])]), [(24.0, Some(120.0)); 2]);
        assert_eq!(rates([late(25.0), late(60.0)]), [(25.0, Some(30.0)), (60.0, None)]);
        let baked = || (0..20).map(|frame| frame as f32 / 24.0);
        let with_gap = keyed_at(baked().chain(baked().map(|time_s| time_s + 1.2)));
        assert_eq!(rates([keyed_at(baked()), with_gap]), [(24.0, Some(120.0)), (120.0, None)]);
    }

    #[test]
    fn clips_that_share_no_rate_each_get_their_own() {
        let baked = |rate: f32| keyed_at((0..20).map(|frame| frame as f32 / rate));
        let mut clips = [baked(25.0), baked(60.0), keyed_at([0.0, 0.1234, 0.777])];
        infer(&mut clips);
        assert_eq!(clips.map(|clip| clip.frame_rate), [25.0, 60.0, 30.0]);
    }
}
