//! Joints that jump against the motion around them.

use glam::Quat;

use super::jumps::{FRAME_S, Jump, jumps, off_the_way, size_deg};
use super::rig::{CheckedSkeleton, degrees, keyed_at};
use crate::anim::plain::sample_clip;
use crate::model::{Channel, Clip, Finding, NodeId, Palette, Pose, Severity, Track};

/// How far a pop must throw the surface, as a share of the model's size, for a note and for a warning.
const NOTED: f32 = 0.005;
const VISIBLE: f32 = 0.02;
/// Only this many of a clip's jumps, the sharpest, are judged against the rest of the body.
const MOST_JUDGED: usize = 200;

pub(crate) struct Pop {
    pub node: NodeId,
    pub jump: Jump,
    time_s: f32,
    /// How far it throws the surface.
    thrown: f32,
    pub serious: bool,
}

pub(super) fn rotation_pops(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    rig.grouped(rig.in_clips(|id, clip| {
        let all = pops(rig, clip);
        let pop = all.iter().max_by(|a, b| a.serious.cmp(&b.serious).then(a.thrown.total_cmp(&b.thrown)))?;
        let (how, likewise) = if pop.jump.returns { (" and straight back", "stray") } else { ("", "turn it") };
        let message = format!(
            "The joint {} jumps {:.0}° {}{how}, where the keys around {likewise} {:.0}° at most. That throws what it carries by {}.{}",
            rig.node(pop.node),
            pop.jump.degrees(),
            rig.moment(Some((id, pop.time_s))),
            size_deg(pop.jump.around),
            rig.length(pop.thrown),
            if all.len() > 1 { format!(" It is the worst of {} in that clip.", all.len()) } else { String::new() },
        );
        let place = |pop: &Pop| keyed_at(Some(pop.node), id, pop.time_s);
        let others = all.iter().filter(|it| it.serious && it.node != pop.node).map(place).collect();
        let finding = Finding::new("rotation-pop", if pop.serious { Severity::Warning } else { Severity::Note }, message);
        Some((pop.thrown, Finding { others, ..finding.at(place(pop)).times(all.len()) }))
    }))
}

pub(crate) fn rotations(clip: &Clip) -> impl Iterator<Item = (NodeId, &Track<Quat>)> + Clone {
    clip.channels.iter().filter_map(|channel| match channel {
        Channel::Rotation(node, track) => Some((*node, track)),
        _ => None,
    })
}

/// A jump is serious if it shows, and stands out both from its joint's own motion and from the rest of the body's.
pub(crate) fn pops(rig: &CheckedSkeleton<'_>, clip: &Clip) -> Vec<Pop> {
    let (shown, frame_s) = (rotations(clip).filter(|(node, _)| rig.shows[node.0]), clip.frame_rate.recip());
    let each =
        shown.clone().flat_map(|(node, track)| jumps(track, frame_s).into_iter().map(move |it| (node, track, it)));
    let mut all: Vec<_> =
        each.filter(|(_, track, it)| (0.0..=clip.duration_s).contains(&track.times()[it.key])).collect();
    all.sort_by(|a, b| (b.2.degrees() * b.2.contrast()).total_cmp(&(a.2.degrees() * a.2.contrast())));
    all.truncate(MOST_JUDGED);

    let (mut pose, mut palette) = (Pose::default(), Palette::default());
    let judge = |(node, track, jump): (NodeId, &Track<Quat>, Jump)| {
        let (time_s, jump_deg, contrast) = (track.times()[jump.key], jump.degrees(), jump.contrast());
        // Before the jump, since a joint that is scaled to nothing then is being swapped in, unseen.
        sample_clip(rig.model, clip, jump.span_s.start, &mut pose);
        palette.update(rig.model, &pose);
        let sweep = |node: NodeId, turn: Quat| rig.flesh.sweep(node, palette.model_from_node[node.0], turn);
        let thrown = Some(sweep(node, jump.turn)).filter(|&it| it > NOTED * rig.size)?;
        // What each other joint does over the same keys.
        let others = shown.clone().filter(|(other, _)| *other != node).map(|(other, track)| {
            let three = [jump.span_s.start, time_s, jump.span_s.end].map(|time_s| (time_s, track.sample(time_s)));
            (other, if jump.returns { off_the_way(three) } else { three[0].1.conjugate() * three[1].1 })
        });
        let is_alone = |factor: f32| others.clone().all(|(_, turn)| jump_deg > factor * size_deg(turn));
        let is_new = || is_new_pose(rig, clip, node, track, &jump);
        let is_sparse = jump.span_s.end - jump.span_s.start > 2.0 * FRAME_S;
        let stands_out = if !jump.returns {
            let is_inside = jump.key > 1 && jump.key + 1 < track.times().len();
            is_inside && jump_deg > 75.0 && contrast > 8.0 && others.clone().all(|it| thrown > 1.5 * sweep(it.0, it.1))
        } else if is_sparse {
            let is_odd = contrast > 3.0 || is_alone(2.5) || (is_alone(0.6) && !jump.is_in_line());
            jump_deg > 40.0 && is_odd && is_new()
        } else {
            jump_deg > 30.0 && (contrast > 10.0 || ((contrast > 4.0 || (contrast > 2.0 && is_alone(3.0))) && is_new()))
        };
        let serious = stands_out && thrown > VISIBLE * rig.size;
        (serious || !jump.returns || (!is_sparse && contrast > 2.5)).then_some(Pop {
            node,
            jump,
            time_s,
            thrown,
            serious,
        })
    };
    all.into_iter().filter_map(judge).collect()
}

/// Whether no other key of any clip turns the joint nearly so. An animator's poses recur, and a broken key's does not.
fn is_new_pose(rig: &CheckedSkeleton<'_>, clip: &Clip, node: NodeId, track: &Track<Quat>, jump: &Jump) -> bool {
    let (own, near_deg) = (track.values()[jump.key], 0.15 * jump.degrees());
    let elsewhere =
        rig.model.clips.iter().filter(|it| it.name != clip.name).flat_map(rotations).filter(|it| it.0 == node);
    let same_track = track.values().iter().enumerate().filter(|it| it.0 != jump.key).map(|it| it.1);
    same_track.chain(elsewhere.flat_map(|it| it.1.values())).all(|&key| degrees(key, own) > near_deg)
}
