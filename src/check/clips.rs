//! How clips start and end.

use super::rig::{CheckedSkeleton, degrees, keyed_at};
use super::words::number;
use crate::model::{Channel, Clip, ClipId, Finding, NodeId, Severity};

/// A root that ends this share of the model's size from its start has travelled.
const FAR: f32 = 0.15;
/// The least differences between a clip's ends that show: an angle, a share of the model's size, and a scale or weight.
const SEAM_DEG: f32 = 3.0;
const SEAM_SHARE: f32 = 0.01;
const SEAM_FACTOR: f32 = 0.05;
/// Words in the names of clips that are meant to loop.
const CYCLES: [&str; 7] = ["loop", "cycle", "walk", "run", "idle", "swim", "sprint"];

/// The channel that starts to move first, and how long the clip holds still before that, if that is half a frame or more.
pub(crate) fn opening_hold(clip: &Clip) -> Option<(&Channel, f32)> {
    let moving = clip.channels.iter().filter(|it| it.moves());
    let first = moving.min_by(|a, b| a.times()[0].total_cmp(&b.times()[0]))?;
    Some((first, first.times()[0].min(clip.duration_s))).filter(|(_, hold_s)| hold_s * clip.frame_rate >= 0.5)
}

/// Whether its name says that it is meant to loop.
pub(crate) fn is_named_as_cycle(clip: &Clip) -> bool {
    let name = format!("{} {}", clip.name, clip.meaning).to_lowercase();
    CYCLES.iter().any(|word| name.contains(word))
}

pub(super) fn late_first_keys(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    rig.grouped(rig.in_clips(|id, clip| {
        let (first, hold_s) = opening_hold(clip)?;
        let message = format!(
            "The clip \"{}\" holds still for {} s before its first key, at frame {:.0}, and so pauses each time it loops.",
            clip.name,
            number(hold_s),
            hold_s * clip.frame_rate,
        );
        let long = hold_s >= (0.25 * clip.duration_s).max(0.25);
        let finding = Finding::new("late-first-key", if long { Severity::Warning } else { Severity::Note }, message);
        Some((hold_s, finding.at(keyed_at(first.node(), id, hold_s))))
    }))
}

/// The root that ends farthest from its start, if that is far, and the distance.
pub(super) fn travel(rig: &CheckedSkeleton<'_>, clip: &Clip) -> Option<(NodeId, f32)> {
    farthest_root(rig, clip).filter(|it| it.1 > FAR * rig.size)
}

fn farthest_root(rig: &CheckedSkeleton<'_>, clip: &Clip) -> Option<(NodeId, f32)> {
    let each = clip.channels.iter().filter_map(|channel| match channel {
        Channel::Translation(node, track) if rig.carries[node.0] && rig.shows[node.0] => {
            let end = track.sample(clip.stop_s.unwrap_or(clip.duration_s));
            Some((*node, rig.in_model(*node, end - track.sample(0.0)).length()))
        }
        _ => None,
    });
    each.max_by(|a, b| a.1.total_cmp(&b.1))
}

pub(super) fn root_travel(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    rig.grouped(rig.in_clips(|id, _| travelled(rig, id, FAR)))
}

/// How far a clip's root ends from its start, with a note, if that is over this share of the model's size.
pub(crate) fn travelled(rig: &CheckedSkeleton<'_>, id: ClipId, least_share: f32) -> Option<(f32, Finding)> {
    let clip = &rig.model.clips[id.0];
    let (node, distance) = farthest_root(rig, clip).filter(|it| it.1 > least_share * rig.size)?;
    let message = format!(
        "In \"{}\", {} ends {} from its start, and snaps back if the clip loops without root motion.",
        clip.name,
        rig.node(node),
        rig.length(distance),
    );
    let place = keyed_at(Some(node), id, clip.stop_s.unwrap_or(clip.duration_s));
    Some((distance, Finding::new("root-travel", Severity::Note, message).at(place)))
}

/// Always a note, since no file says which clips loop. Those named as cycles are kept apart from the one-shots.
pub(super) fn loop_seams(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let seams = rig.in_clips(|id, clip| Some((is_named_as_cycle(clip), seam(rig, id)?)));
    let of_kind = |cycles: bool| seams.iter().filter(|it| it.0 == cycles).map(|it| it.1.clone()).collect();
    [true, false].into_iter().flat_map(|cycles| rig.grouped(of_kind(cycles))).collect()
}

/// How much a clip's ends differ, with a note, if that shows.
pub(crate) fn seam(rig: &CheckedSkeleton<'_>, id: ClipId) -> Option<(f32, Finding)> {
    let clip = &rig.model.clips[id.0];
    let traveller = travel(rig, clip).map(|it| it.0);
    let end_s = clip.duration_s;
    // Each as a multiple of the least that shows.
    let gap = |channel: &Channel| match channel {
        Channel::Rotation(_, track) => degrees(track.sample(0.0), track.sample(end_s)) / SEAM_DEG,
        Channel::Translation(node, _) if traveller == Some(*node) => 0.0,
        Channel::Translation(node, track) => {
            rig.in_model(*node, track.sample(end_s) - track.sample(0.0)).length() / (SEAM_SHARE * rig.size)
        }
        Channel::Scale(_, track) => {
            let (start, end) = (track.sample(0.0), track.sample(end_s));
            (end - start).length() / start.length().max(end.length()).max(1e-30) / SEAM_FACTOR
        }
        Channel::Morph(_, track) => (track.sample(end_s) - track.sample(0.0)).abs() / SEAM_FACTOR,
        Channel::Control(..) => 0.0,
    };
    let shown = clip.channels.iter().filter(|it| it.node().is_none_or(|node| rig.shows[node.0]));
    let (channel, gap) = shown.map(|it| (it, gap(it))).filter(|it| it.1 > 1.0).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let mut place = keyed_at(channel.node(), id, end_s);
    let what = match channel {
        Channel::Rotation(node, _) => format!("{} turns {:.0}°", rig.node(*node), gap * SEAM_DEG),
        Channel::Translation(node, _) => {
            format!("{} moves {}", rig.node(*node), rig.length(gap * SEAM_SHARE * rig.size))
        }
        Channel::Scale(node, _) => format!("{} changes size by {:.0}%", rig.node(*node), 100.0 * gap * SEAM_FACTOR),
        Channel::Morph(morph, _) => {
            place.part = Some(morph.part);
            let name = &rig.model.mesh_of(morph.part).morphs[morph.target].name;
            format!("the morph \"{name}\" changes by {}", number(gap * SEAM_FACTOR))
        }
        Channel::Control(..) => return None,
    };
    let message = format!("The clip \"{}\" does not end as it starts: if it loops, {what} at the seam.", clip.name);
    Some((gap, Finding::new("loop-seam", Severity::Note, message).at(place)))
}
