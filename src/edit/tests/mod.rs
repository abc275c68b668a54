//! Each edit against values worked by hand, on chains and on generated bodies.

mod bodies;
mod clips;
mod weights;

use glam::{Quat, Vec3};

use super::*;
use crate::anim::humanoid::{Sampler, place};
use crate::fixtures::{assert_near, ramp, shifted};
use crate::import::Builder;
use crate::model::Interpolation::{Linear, Step};
use crate::model::{Channel, Clip, Model, NodeId, Track};

fn apply(edit: ClipEdit, model: &Model) -> Result<Edited, Refusal> {
    edit.apply(&Subject::new(model), &model.clips[0], None)
}

/// Where every node is.
fn places(model: &Model, clip: &Clip, time_s: f32) -> Vec<Vec3> {
    let placed = Sampler::new(model).sample_clip(clip, time_s).to_vec();
    (0..placed.len()).map(|node| place(&placed, NodeId(node))).collect()
}

/// Hips at a height of 1, with a leg of two bones that reaches the ground, and one clip at 30 frames a second.
fn chain(channels: Vec<Channel>) -> Model {
    let mut builder = Builder::default();
    let hips = builder.add_node("hips", None, shifted(0.0, 1.0, 0.0));
    let knee = builder.add_node("knee", Some(hips), shifted(0.0, -0.5, 0.0));
    builder.add_node("end", Some(knee), shifted(0.0, -0.5, 0.0));
    builder.clips.push(Clip { frame_rate: 30.0, ..Clip::new("take", channels) });
    builder.build().unwrap()
}

/// The knee's angle in degrees, at each of this many frames after the first.
fn bend(frames: usize, degrees: impl Fn(f32) -> f32) -> Channel {
    let keys = (0..=frames).map(|it| (it as f32 / 30.0, Quat::from_rotation_x(degrees(it as f32).to_radians())));
    Channel::Rotation(NodeId(1), Track::new(Linear, keys))
}

fn knee_degrees(clip: &Clip, frame: f32) -> f32 {
    let Some(Channel::Rotation(_, track)) = clip.channels.iter().rfind(|it| it.node() == Some(NodeId(1))) else {
        panic!()
    };
    track.sample(frame / 30.0).to_euler(glam::EulerRot::XYZ).0.to_degrees()
}
