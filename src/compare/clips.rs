//! Clips that came, went, or have another name, length or motion.

use std::collections::{HashMap, HashSet};

use glam::Vec3;
use rayon::prelude::*;

use super::change::{Change, Kind};
use super::motion::{Alignment, Difference, differences};
use super::pairs::Pairs;
use super::parts::PairedPart;
use super::versions::Versions;
use crate::anim::plain::sample;
use crate::check::pops::rotations;
use crate::check::rig::{CheckedSkeleton, degrees, spread};
use crate::check::words::likewise;
use crate::model::{Channel, Clip, ClipId, NodeId, Palette, Place, Pose};

/// Where more joints than this move otherwise, the clip as a whole is what changed.
const MOST_LISTED: usize = 4;
/// Clips with other names are the same if their joints are this share of the model's size apart on average.
const LIKENESS: f32 = 0.01;
/// The shares of a clip's length at which it is recognised, and by how many joints.
const MOMENTS: [f32; 5] = [0.0, 0.23, 0.47, 0.71, 0.93];
const MOST_JOINTS: usize = 48;
/// How far into an old clip a cut from it is looked for.
const MOST_FRAMES_TRIED: usize = 20_000;

/// By name, then by name without the armature's that some exporters put in front, and then by what they do.
pub(super) fn pair(versions: &Versions<'_>) -> Pairs {
    let Versions { old, new, scale, .. } = versions;
    let (before, after) = (&old.model.clips, &new.model.clips);
    let mut pairs = Pairs::new(before.len(), after.len());
    // Clips that have swapped their names still have the very same keys.
    let [old_sums, new_sums] = [before, after].map(|clips| Vec::from_iter(clips.iter().map(checksum)));
    pairs.join_equal(|it| (&before[it].name, old_sums[it]), |it| (&after[it].name, new_sums[it]));
    let [old_names, new_names] =
        [before, after].map(|clips| HashSet::<&str>::from_iter(clips.iter().map(|it| it.name.as_str())));
    pairs.join_equal_of(
        |it| (before[it].moves() && new_names.contains(before[it].name.as_str())).then_some(old_sums[it]),
        |it| old_names.contains(after[it].name.as_str()).then_some(new_sums[it]),
    );
    pairs.join_equal(|it| &before[it].name, |it| &after[it].name);
    let bare = |clip: &Clip| clip.name.rsplit('|').next().unwrap_or_default().to_lowercase();
    pairs.join_equal(|it| bare(&before[it]), |it| bare(&after[it]));

    let joints: Vec<[NodeId; 2]> = versions.node_pairs().into_iter().filter(|[_, it]| new.shows[it.0]).collect();
    let joints: Vec<[NodeId; 2]> = spread(&joints, MOST_JOINTS).copied().collect();
    let outlines =
        |rig: &CheckedSkeleton<'_>, side: usize, scale: f32, singles: Vec<usize>| -> HashMap<usize, Vec<Vec3>> {
            let outline = |clip: usize| {
                let places = MOMENTS.iter().flat_map(|share| {
                    let mut pose = Pose::default();
                    sample(rig.model, ClipId(clip), share * rig.model.clips[clip].duration_s, &mut pose);
                    let palette = Palette::new(rig.model, &pose);
                    joints.iter().map(move |pair| Vec3::from(palette.model_from_node[pair[side].0].translation) * scale)
                });
                (clip, places.collect())
            };
            singles.into_par_iter().filter(|&clip| !rig.model.clips[clip].channels.is_empty()).map(outline).collect()
        };
    if !pairs.removed().is_empty() && !pairs.added().is_empty() {
        let (olds, news) = (outlines(old, 0, *scale, pairs.removed()), outlines(new, 1, 1.0, pairs.added()));
        pairs.join_nearest(|from, to| {
            let (one, other) = (olds.get(&from)?, news.get(&to)?);
            let gap =
                one.iter().zip(other).map(|(a, b)| a.distance(*b)).sum::<f32>() / (one.len().max(1) as f32 * new.size);
            // Two clips that barely move are alike too, so one of another length must fit far better.
            let limit = if has_same_length([&before[from], &after[to]]) { LIKENESS } else { 0.02 * LIKENESS };
            (gap < limit).then_some(gap)
        });
    }
    pairs
}

/// Of its length and its keys' values, whatever the order of its channels.
fn checksum(clip: &Clip) -> u64 {
    let sum_of = |numbers: &mut dyn Iterator<Item = f32>| {
        numbers.fold(0u64, |sum, it| sum.wrapping_mul(31).wrapping_add(it.to_bits().into()))
    };
    let of_channel = |channel: &Channel| match channel {
        Channel::Translation(_, track) | Channel::Scale(_, track) => {
            sum_of(&mut track.values().iter().flat_map(|it| it.to_array()))
        }
        Channel::Rotation(_, track) => sum_of(&mut track.values().iter().flat_map(|it| it.to_array())),
        Channel::Morph(_, track) | Channel::Control(_, track) => sum_of(&mut track.values().iter().copied()),
    };
    clip.channels.iter().map(of_channel).fold(clip.duration_s.to_bits().into(), u64::wrapping_add)
}

/// The time of the old clip at which the shorter new one fits best, as a few of its liveliest joints tell.
fn likeliest_start_s(versions: &Versions<'_>, [old, new]: [&Clip; 2]) -> Option<f32> {
    let mut tracks = Vec::from_iter(rotations(new).filter(|(_, track)| track.times().len() > 2));
    tracks.sort_by_key(|(_, track)| {
        std::cmp::Reverse(track.values().iter().map(|it| degrees(*it, track.values()[0]) as u32).max())
    });
    let old_tracks: HashMap<NodeId, _> = rotations(old).collect();
    let old_track = |node: NodeId| old_tracks.get(&NodeId(versions.nodes.old_of(node.0)?));
    let pairs = Vec::from_iter(tracks.into_iter().filter_map(|(node, track)| Some((old_track(node)?, track))).take(4));
    let misfit = |start_s: f32| {
        let times = MOMENTS.map(|share| share * new.duration_s);
        pairs
            .iter()
            .flat_map(|(old, new)| times.map(|time_s| degrees(old.sample(start_s + time_s), new.sample(time_s))))
            .sum::<f32>()
    };
    let frames = (((old.duration_s - new.duration_s) * old.frame_rate).round() as usize).min(MOST_FRAMES_TRIED);
    let starts = (1..frames).map(|frame| frame as f32 / old.frame_rate);
    starts.map(|start_s| (misfit(start_s), start_s)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}

/// Another rate of keys can round the end to its next frame.
fn has_same_length([old, new]: [&Clip; 2]) -> bool {
    (old.duration_s - new.duration_s).abs()
        <= (if old.frame_rate == new.frame_rate { 0.5 } else { 1.0 }) / old.frame_rate.min(new.frame_rate)
}

/// A take with no keys is no loss and no gain.
pub(super) fn changes(versions: &Versions<'_>, pairs: &Pairs, parts: &[PairedPart]) -> Vec<Change> {
    let (before, after) = (&versions.old.model.clips, &versions.new.model.clips);
    let single = |kind: Kind, clips: &[Clip], index: usize, fate: &str| {
        let Clip { name, duration_s, channels, .. } = &clips[index];
        let message = format!("The clip \"{name}\", of {duration_s:.2} s, is {fate}.");
        (!channels.is_empty()).then(|| Change::new(kind, Place::of_clip(ClipId(index)), message))
    };
    let removed = pairs.removed().into_iter().filter_map(|it| single(Kind::ClipRemoved, before, it, "gone"));
    let added = pairs.added().into_iter().filter_map(|it| single(Kind::ClipAdded, after, it, "new"));
    let mut changes: Vec<Change> = removed.map(Change::in_old).chain(added).collect();
    changes.par_extend(
        pairs
            .all()
            .into_par_iter()
            .flat_map_iter(|(old, new)| of_pair(versions, parts, [&before[old], &after[new]], ClipId(new))),
    );
    changes
}

fn of_pair(versions: &Versions<'_>, parts: &[PairedPart], clips @ [old, new]: [&Clip; 2], id: ClipId) -> Vec<Change> {
    let mut changes = Vec::new();
    if old.name != new.name {
        let message = format!("The clip \"{}\" is now called \"{}\".", old.name, new.name);
        changes.push(Change::new(Kind::ClipRenamed, Place::of_clip(id), message));
    }
    let mut found = differences(versions, parts, clips, Alignment::SAME);
    if !has_same_length(clips) {
        let is_longer = new.duration_s > old.duration_s;
        let mut how = if is_longer { "It goes on further." } else { "Its end is cut off." };
        let others = [
            (
                Alignment { stretch: new.duration_s / old.duration_s, shift_s: 0.0 },
                if is_longer { "It plays slower." } else { "It plays faster." },
            ),
            (
                Alignment { stretch: 1.0, shift_s: new.duration_s - old.duration_s },
                if is_longer { "It starts earlier." } else { "Its start is cut off." },
            ),
        ];
        let total = |all: &[Difference]| all.iter().map(|it| it.amount).sum::<f32>();
        let within = likeliest_start_s(versions, clips)
            .map(|start_s| (Alignment { stretch: 1.0, shift_s: -start_s }, "Both its ends are cut off."));
        for (alignment, words) in others.into_iter().chain(within).filter(|it| it.0.stretch.is_normal()) {
            let other = differences(versions, parts, clips, alignment);
            if total(&other) < 0.5 * total(&found) {
                (found, how) = (other, words);
            }
        }
        let how = if found.len() > MOST_LISTED { String::new() } else { format!(" {how}") };
        let message = format!(
            "The clip \"{}\" lasts {:.3} s in place of {:.3} s.{how}",
            new.name, new.duration_s, old.duration_s
        );
        let share = (new.duration_s - old.duration_s).abs() / new.duration_s.max(old.duration_s);
        changes.push(
            Change::new(Kind::ClipLength, Place { time_s: Some(new.duration_s), ..Place::of_clip(id) }, message)
                .by(share),
        );
    }
    let (listed, others) = found.split_at(if found.len() > MOST_LISTED { 1 } else { found.len() });
    changes.extend(listed.iter().map(|Difference { place, subject, what, amount }| {
        let message = format!(
            "In \"{}\", {subject} {what}, most at frame {:.0}.{}",
            new.name,
            place.time_s.unwrap_or(0.0) * new.frame_rate,
            likewise("joint", others.iter().map(|it| it.subject.clone()).collect()),
        );
        Change::new(Kind::Motion, Place { clip: Some(id), ..*place }, message).by(amount / versions.new.size)
    }));
    changes
}
