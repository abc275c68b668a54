//! Works out frame rates for formats that store only seconds.

use crate::model::Clip;

/// Likeliest first, since sparse keys fit several.
const RATES: [f32; 12] = [30.0, 24.0, 25.0, 60.0, 48.0, 50.0, 20.0, 90.0, 100.0, 120.0, 29.97003, 23.976025];

/// Gives each clip that has no rate one that puts its keys on whole frames: the same for all clips, if one fits them all.
pub(super) fn infer(clips: &mut [Clip]) {
    let open = clips.iter_mut().filter(|clip| !(clip.frame_rate.is_finite() && clip.frame_rate > 0.0));
    let open: Vec<(Vec<f32>, &mut Clip)> = open.map(|clip| (clip.key_times(None), clip)).collect();
    let fits = |times: &[f32], rate: f32| {
        let strays = times.iter().filter(|&&time| (time * rate - (time * rate).round()).abs() > 0.02).count();
        strays * 20 <= times.len()
    };
    let shared = RATES.into_iter().find(|&rate| open.iter().all(|(times, _)| fits(times, rate)));
    for (times, clip) in open {
        clip.frame_rate = shared.or_else(|| RATES.into_iter().find(|&rate| fits(&times, rate))).unwrap_or(RATES[0]);
    }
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
    fn clips_that_share_no_rate_each_get_their_own() {
        let baked = |rate: f32| keyed_at((0..20).map(|frame| frame as f32 / rate));
        let mut clips = [baked(25.0), baked(60.0), keyed_at([0.0, 0.1234, 0.777])];
        infer(&mut clips);
        assert_eq!(clips.map(|clip| clip.frame_rate), [25.0, 60.0, 30.0]);
    }
}
