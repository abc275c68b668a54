//! Feet that skate while the body travels.

use super::clips::travel;
use super::rig::{CheckedSkeleton, keyed_at};
use crate::anim::humanoid::contacts::{Contacts, Path};
use crate::anim::humanoid::{Sampler, place};
use crate::model::{Finding, NodeId, Severity};

/// A longer clip is judged by its start.
const MOST_FRAMES: usize = 120;
/// The share of the body's speed at which a grounded foot slides.
const SLIDING: f32 = 0.3;

/// Those that move something, and have one of these words in their names.
pub(crate) fn joints_named(rig: &CheckedSkeleton<'_>, words: &[&str]) -> Vec<NodeId> {
    let is_named = |node: &NodeId| {
        let name = rig.model.nodes[node.0].name.to_lowercase();
        rig.is_joint[node.0] && rig.shows[node.0] && words.iter().any(|word| name.contains(word))
    };
    rig.model.node_ids().filter(is_named).collect()
}

/// Feet are known by name. A clip that plays in place has no ground to judge them against.
pub(super) fn foot_slides(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let model = rig.model;
    let feet = joints_named(rig, &["foot", "ankle"]);
    rig.grouped(rig.in_clips(|id, clip| {
        let (root, _) = travel(rig, clip).filter(|_| !feet.is_empty())?;
        let frames = ((clip.duration_s * clip.frame_rate) as usize).min(MOST_FRAMES);
        let (times, mut sampler) =
            (Vec::from_iter((0..=frames).map(|it| it as f32 / clip.frame_rate)), Sampler::new(model));
        let mut paths: Vec<Path> = (0..=feet.len()).map(|_| Path { points: Vec::new(), grounded_y: None }).collect();
        for &time_s in &times {
            let placed = sampler.sample(id, time_s);
            paths
                .iter_mut()
                .zip(feet.iter().chain([&root]))
                .for_each(|(path, &node)| path.points.push(place(placed, node)));
        }
        let (body, leg) = (paths.pop()?.points, 0.5 * rig.size);
        let travel = (body[frames] - body[0]).with_y(0.0);
        if frames < 8 || travel.length() < 0.3 * rig.size {
            return None;
        }
        let (contacts, pace) = (Contacts::find(&times, &paths, travel, leg), travel.length() / times[frames] / leg);
        let slides = contacts.touches.iter().zip(&feet).filter_map(|(touches, &foot)| {
            let mut down: Vec<usize> =
                (0..frames).filter(|&it| touches[it].lowness().min(touches[it + 1].lowness()) > 0.5).collect();
            down.sort_by(|&a, &b| touches[a].speed.total_cmp(&touches[b].speed));
            // The slowest quarter, since a low swing is near the ground too.
            let frame = *down.get(down.len() / 4).filter(|_| down.len() >= 3)?;
            Some((touches[frame].speed / pace, foot, frame))
        });
        let (share, foot, frame) = slides.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 > SLIDING)?;
        let time_s = frame as f32 / clip.frame_rate;
        let message = format!(
            "No foot stays planted: {} slides along the ground at {:.0}% of the body's speed {}.",
            rig.node(foot),
            100.0 * share,
            rig.moment(Some((id, time_s))),
        );
        Some((share, Finding::new("foot-slide", Severity::Note, message).at(keyed_at(Some(foot), id, time_s))))
    }))
}
