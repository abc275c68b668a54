//! Feet that skate while the body travels.

use glam::{Vec3, Vec3Swizzles};

use super::clips::travel;
use super::rig::{CheckedSkeleton, keyed_at};
use crate::anim::plain::sample;
use crate::model::{Finding, NodeId, Palette, Pose, Severity};

/// A longer clip is judged by its start.
const MOST_FRAMES: usize = 120;
/// A foot that is this share of the model's size above its lowest is still on the ground.
const GROUNDED: f32 = 0.02;
/// The share of the body's speed at which a grounded foot slides.
const SLIDING: f32 = 0.3;

/// Feet are known by name. A clip that plays in place has no ground to judge them against.
pub(super) fn foot_slides(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let model = rig.model;
    let is_foot = |node: &NodeId| {
        let name = model.nodes[node.0].name.to_lowercase();
        rig.is_joint[node.0] && rig.shows[node.0] && ["foot", "ankle"].iter().any(|word| name.contains(word))
    };
    let feet: Vec<NodeId> = rig.node_ids().filter(is_foot).collect();
    rig.grouped(rig.in_clips(|id, clip| {
        let (root, _) = travel(rig, clip).filter(|_| !feet.is_empty())?;
        let frames = ((clip.duration_s * clip.frame_rate) as usize).min(MOST_FRAMES);
        let (mut pose, mut palette) = (Pose::default(), Palette::default());
        let paths: Vec<Vec<Vec3>> = (0..=frames)
            .map(|frame| {
                sample(model, id, frame as f32 / clip.frame_rate, &mut pose);
                palette.update(model, &pose);
                feet.iter().chain([&root]).map(|node| palette.model_from_node[node.0].translation.into()).collect()
            })
            .collect();
        let step = |of: usize, frame: usize| paths[frame][of].xz().distance(paths[frame + 1][of].xz());
        let pace = paths[0][feet.len()].xz().distance(paths[frames][feet.len()].xz()) / frames as f32;
        if frames < 8 || pace * (frames as f32) < 0.3 * rig.size {
            return None;
        }
        let slides = (0..feet.len()).filter_map(|foot| {
            let ground = paths.iter().map(|it| it[foot].y).fold(f32::INFINITY, f32::min) + GROUNDED * rig.size;
            let mut down: Vec<usize> =
                (0..frames).filter(|&it| paths[it][foot].y.max(paths[it + 1][foot].y) < ground).collect();
            down.sort_by(|&a, &b| step(foot, a).total_cmp(&step(foot, b)));
            // The slowest quarter, since a low swing is near the ground too.
            let frame = *down.get(down.len() / 4).filter(|_| down.len() >= 3)?;
            Some((step(foot, frame) / pace, feet[foot], frame))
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
