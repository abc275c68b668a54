//! Joints that jump within one frame.

use glam::Quat;

use super::rig::{CheckedSkeleton, degrees, keyed_at};
use crate::model::{Channel, Clip, Finding, Interpolation, Severity, Track};

/// A smaller step is never a pop.
const LEAST_DEG: f32 = 15.0;
/// Keys this close count as one frame apart, whatever the clip's rate.
const FRAME_S: f32 = 0.07;

pub(crate) struct Pop {
    /// The key that it jumps to.
    pub key: usize,
    pub jump_deg: f32,
    /// The most that the joint turns in a frame just before and after.
    around_deg: f32,
    /// Whether the next frame takes it back.
    pub returns: bool,
    pub serious: bool,
}

pub(super) fn rotation_pops(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    rig.grouped(rig.in_clips(|id, clip| {
        let each = clip.channels.iter().filter_map(|channel| match channel {
            Channel::Rotation(node, track) if rig.shows[node.0] => Some((*node, track)),
            _ => None,
        });
        let all: Vec<_> = each.flat_map(|it| pops(clip, it.1).into_iter().map(move |pop| (it, pop))).collect();
        let ((node, track), pop) =
            all.iter().max_by(|(_, a), (_, b)| a.serious.cmp(&b.serious).then(a.jump_deg.total_cmp(&b.jump_deg)))?;
        let time_s = track.times()[pop.key];
        let message = format!(
            "The joint {} jumps {:.0}° {}{}, where the frames around turn it {:.0}° at most.{}",
            rig.node(*node),
            pop.jump_deg,
            rig.moment(Some((id, time_s))),
            if pop.returns { " and straight back" } else { "" },
            pop.around_deg,
            if all.len() > 1 { format!(" It is the worst of {} in that clip.", all.len()) } else { String::new() },
        );
        let finding =
            Finding::new("rotation-pop", if pop.serious { Severity::Warning } else { Severity::Note }, message);
        Some((pop.jump_deg, finding.at(keyed_at(Some(*node), id, time_s)).times(all.len())))
    }))
}

pub(crate) fn pops(clip: &Clip, track: &Track<Quat>) -> Vec<Pop> {
    let (times, keys) = (track.times(), track.values());
    let (steps, frame_s) = (keys.len() - 1, FRAME_S.max(1.5 / clip.frame_rate));
    let gap_s = |step: usize| times[step + 1] - times[step];
    let turn = |step: usize| degrees(keys[step], keys[step + 1]);
    let least_cos = (LEAST_DEG / 2.0).to_radians().cos();
    let sudden = |step: usize| {
        let (a, b) = (keys[step], keys[step + 1]);
        gap_s(step) <= frame_s && a.dot(b).abs() < least_cos * a.length() * b.length()
    };
    let (mut found, mut next) = (Vec::new(), 0);
    for step in
        (0..steps).filter(|&step| steps > 2 && sudden(step) && (0.0..=clip.duration_s).contains(&times[step + 1]))
    {
        if step < next {
            continue;
        }
        let per_frame = |other: usize| turn(other) * (gap_s(step).max(1.0 / clip.frame_rate) / gap_s(other)).min(1.0);
        let beside = |span: usize, reach: usize| {
            (step.saturating_sub(reach)..step).chain(step + span..steps.min(step + span + reach)).map(per_frame)
        };
        let returns = step + 1 < steps
            && sudden(step + 1)
            && degrees(keys[step], keys[step + 2]) < 0.7 * turn(step).min(turn(step + 1));
        let (jump_deg, around_deg) = if returns {
            (turn(step).min(turn(step + 1)), beside(2, 2).fold(0.0, f32::max))
        } else {
            // One other jump nearby may be this one's way back, and does not excuse it.
            let mut near: Vec<f32> = beside(1, 3).collect();
            near.sort_by(|a, b| b.total_cmp(a));
            (turn(step), beside(1, 1).fold(near.get(1).copied().unwrap_or(0.0), f32::max))
        };
        let stepped = track.interpolation() == Interpolation::Step;
        let (noted, serious) = if returns {
            (jump_deg > 1.8 * around_deg, jump_deg > (3.0 * around_deg).max(30.0))
        } else {
            let inside = step > 0 && step + 1 < steps;
            (!stepped && jump_deg > (4.0 * around_deg).max(30.0), inside && jump_deg > (8.0 * around_deg).max(75.0))
        };
        if noted {
            found.push(Pop { key: step + 1, jump_deg, around_deg, returns, serious });
            next = step + 1 + usize::from(returns);
        }
    }
    found
}
