//! Picks the pose that stands for a clip or a file in a single picture.

use glam::Vec3;

use crate::anim;
use crate::model::{ClipId, Model, Palette, Pose};
use crate::scene::BoneShapes;

pub(super) fn pose(model: &Model, clip: ClipId, time_s: f32, palette: &mut Palette) {
    let mut pose = Pose::default();
    anim::sample(model, clip, time_s, &mut pose);
    palette.update(model, &pose);
}

/// When the joints are furthest from where they start, travel aside: the peak of a blow, or the end of a fall.
pub(super) fn telling_time_s(model: &Model, shapes: &BoneShapes, clip: ClipId, palette: &mut Palette) -> f32 {
    let mut shape_at = |time_s: f32| {
        pose(model, clip, time_s, palette);
        let joints: Vec<Vec3> = shapes.joint_positions(palette).collect();
        let middle = (joints.iter().sum::<Vec3>() / joints.len() as f32).with_y(0.0);
        joints.into_iter().map(move |joint| joint - middle)
    };
    let start: Vec<Vec3> = shape_at(0.0).collect();
    // The last of equals wins, so a clip that moves no joint is shown halfway.
    let times_s =
        [1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12, 6].map(|step| model.clips[clip.0].duration_s * step as f32 / 12.0);
    let moved = times_s.map(|time_s| (shape_at(time_s).zip(&start).map(|(a, &b)| a.distance(b)).sum::<f32>(), time_s));
    moved.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, time_s)| time_s)
}
