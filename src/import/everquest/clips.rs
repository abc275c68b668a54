//! Clips: those that the names of tracks make up, and the loop that scenery plays by itself.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::catalog::clip_splits;
use super::meshes::Flipbook;
use super::wld::rig::{self, Bone};
use super::wld::{Fragment, Wld, kind};
use super::{axes, lore};
use crate::import::Error;
use crate::import::budget::Meter;
use crate::import::matrices::transform_channels;
use crate::model::{Channel, Clip, Interpolation, MorphId, NodeId, Track, Transform};

const DEFAULT_DELAY_MS: u32 = 100;

/// The clips of the character `code`, and those of `donor` that it lacks, in order of name.
pub(super) fn coded(
    wlds: &[&Wld],
    bones: &[Bone<'_>],
    code: &str,
    donor: Option<&str>,
    budget: Meter<'_>,
) -> Result<Vec<Clip>, Error> {
    let mut found = gather(wlds, bones, |rest| Some(rest.to_owned()), budget)?;
    if let Some(donor) = donor {
        let renamed = |rest: &str| Some(format!("{donor}{}", rest.strip_prefix(code)?));
        for (name, tracks) in gather(wlds, bones, renamed, budget)? {
            found.entry(name).or_insert(tracks);
        }
    }
    let mut clips = Vec::new();
    for (name, uses) in found {
        let tracks = tracks_of(uses, 1)?;
        let Some((_, longest)) = tracks.iter().rev().max_by_key(|(_, track)| track.length) else { continue };
        let (length, delay_ms) = (longest.length, longest.delay_ms.unwrap_or(DEFAULT_DELAY_MS));
        let times: Arc<[f32]> = (0..=length).map(|step| seconds(step as u64 * u64::from(delay_ms))).collect();
        let (mut channels, start) = (Vec::new(), Arc::from([0.0]));
        for &(node, track) in &tracks {
            let times = if track.length == 1 { &start } else { &times };
            track.fragment.charge(budget, times.len() + 4)?;
            // A short track holds its last key, and all go back to their first in the last interval.
            let key = |step: usize| if step == length { 0 } else { step.min(track.length - 1) };
            channels.extend(bone_channels(node, track, times, key)?);
        }
        clips.push(Clip {
            meaning: lore::meaning(name).unwrap_or_default().to_owned(),
            duration_s: times[length],
            stop_s: Some(times[length - 1]),
            frame_rate: 1000.0 / delay_ms as f32,
            ..Clip::new(name, channels)
        });
    }
    Ok(clips)
}

/// For each clip, the track use of each bone. `rename` gives what follows the clip's code, from a rest track's name.
fn gather<'a>(
    wlds: &[&'a Wld],
    bones: &[Bone<'_>],
    rename: impl Fn(&str) -> Option<String>,
    budget: Meter<'_>,
) -> Result<BTreeMap<&'a str, BTreeMap<usize, Fragment<'a>>>, Error> {
    let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, bone) in bones.iter().enumerate() {
        if let Some(name) = bone.track_use.and_then(|track| rename(track.name())).filter(|name| !name.is_empty()) {
            by_name.entry(name).or_default().push(index);
        }
    }
    let mut clips: BTreeMap<&str, BTreeMap<usize, Fragment<'_>>> = BTreeMap::new();
    for track in wlds.iter().flat_map(|wld| wld.all(&[kind::TRACK_USE])) {
        if let Some((clip, bones)) = clip_splits(track.name()).find_map(|(clip, it)| Some((clip, by_name.get(it)?))) {
            track.charge(budget, bones.len())?;
            let tracks = clips.entry(clip).or_default();
            for &bone in bones {
                tracks.entry(bone).or_insert(track);
            }
        }
    }
    Ok(clips)
}

/// The tracks that have at least `least` keys, from bones and their track uses.
fn tracks_of<'a>(
    uses: impl IntoIterator<Item = (usize, Fragment<'a>)>,
    least: usize,
) -> Result<Vec<(NodeId, rig::Track<'a>)>, Error> {
    let mut tracks = Vec::new();
    for (bone, track_use) in uses {
        tracks.extend(rig::track(track_use)?.filter(|track| track.length >= least).map(|track| (NodeId(bone), track)));
    }
    Ok(tracks)
}

/// The bones' own tracks and the vertex animations as one clip, if any moves. Each goes round at its own pace for as
/// long as the slowest takes.
pub(super) fn own_loop(
    bones: &[Bone<'_>],
    flipbooks: &[Flipbook<'_>],
    budget: Meter<'_>,
) -> Result<Option<Clip>, Error> {
    let tracks = tracks_of(bones.iter().enumerate().filter_map(|(index, bone)| Some((index, bone.track_use?))), 2)?;
    let flipbooks = flipbooks.iter().filter(|book| book.length > 1);
    let delay = |delay_ms: Option<u32>| u64::from(delay_ms.unwrap_or(DEFAULT_DELAY_MS));
    let paces = tracks.iter().map(|(_, track)| (track.length, track.delay_ms));
    let paces = paces.chain(flipbooks.clone().map(|book| (book.length, book.delay_ms)));
    let Some((duration_ms, frame_ms)) = paces.map(|(length, it)| (length as u64 * delay(it), delay(it))).max() else {
        return Ok(None);
    };
    let times = |delay_ms: u64, fragment: Fragment<'_>| -> Result<Arc<[f32]>, Error> {
        let steps = duration_ms.div_ceil(delay_ms);
        fragment.charge(budget, usize::try_from(steps).unwrap_or(usize::MAX))?;
        Ok((0..=steps).map(|step| seconds((step * delay_ms).min(duration_ms))).collect())
    };
    let key = |step: usize, times: &[f32], length: usize| if step + 1 == times.len() { 0 } else { step % length };
    let mut channels = Vec::new();
    for &(node, track) in &tracks {
        let times = times(delay(track.delay_ms), track.fragment)?;
        channels.extend(bone_channels(node, track, &times, |step| key(step, &times, track.length))?);
    }
    for book in flipbooks {
        let times = times(delay(book.delay_ms), book.fragment)?;
        let frame = |step: usize| key(step, &times, book.length);
        // A frame's weight needs keys only where it shows and on either side.
        let mut steps = vec![Vec::new(); book.length];
        for step in 0..times.len() {
            steps[frame(step)].extend(step.saturating_sub(1)..times.len().min(step + 2));
        }
        for (target, mut steps) in steps.into_iter().enumerate() {
            steps.sort_unstable();
            steps.dedup();
            let keys = steps.into_iter().map(|step| (times[step], f32::from(frame(step) == target)));
            channels.push(Channel::Morph(MorphId { part: book.part, target }, Track::new(Interpolation::Linear, keys)));
        }
    }
    let (stop_s, frame_rate) = (Some(seconds(duration_ms - frame_ms)), 1000.0 / frame_ms as f32);
    Ok(Some(Clip { stop_s, frame_rate, ..Clip::new("Loop", channels) }))
}

fn seconds(ms: u64) -> f32 {
    (ms as f64 / 1000.0) as f32
}

/// `key` gives the index of the track's key for each index into `times`.
fn bone_channels(
    node: NodeId,
    track: rig::Track<'_>,
    times: &Arc<[f32]>,
    key: impl Fn(usize) -> usize,
) -> Result<[Channel; 3], Error> {
    let stored = track.keys(track.length)?;
    let keys: Vec<Transform> = (0..times.len()).map(|step| axes::transform(&stored[key(step)])).collect();
    Ok(transform_channels(node, Interpolation::Linear, times, &keys))
}
