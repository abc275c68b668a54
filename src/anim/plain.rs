//! The pose pipeline written the obvious way, from source keys: the twin that the tuned one is tested and timed against.

use crate::model::{Clip, ClipId, Model, Pose};
#[cfg(any(test, feature = "app"))]
use crate::model::{Palette, Value, accumulate};

/// As [`super::sample`], but without an avatar's gaze and constraints.
pub(crate) fn sample(model: &Model, clip: ClipId, time_s: f32, pose: &mut Pose) {
    sample_clip(model, &model.clips[clip.0], time_s, pose);
}

/// The same for a clip that suits the model, but need not be one of its own.
pub(crate) fn sample_clip(model: &Model, clip: &Clip, time_s: f32, pose: &mut Pose) {
    pose.reset(model);
    let time_s = time_s.max(0.0).min(clip.duration_s);
    for channel in &clip.channels {
        channel.write_after(model, channel.times().partition_point(|&time| time <= time_s), time_s, pose);
    }
}

#[cfg(any(test, feature = "app"))]
pub(crate) fn mix(pose: &mut Pose, other: &Pose, share: f32) {
    pose.locals.iter_mut().zip(&other.locals).for_each(|(own, other)| *own = own.mix(*other, share));
    pose.scalars.iter_mut().zip(&other.scalars).for_each(|(own, other)| *own = own.mix(*other, share));
}

/// As [`Palette::update`] with linear skinning.
#[cfg(any(test, feature = "app"))]
pub(crate) fn update(palette: &mut Palette, model: &Model, pose: &Pose) {
    let Palette { model_from_node, matrices, scalars, .. } = palette;
    accumulate(&model.nodes, &pose.locals, model_from_node);
    matrices.clear();
    for skin in &model.skins {
        matrices.extend(
            skin.joints.iter().zip(&skin.joint_from_mesh).map(|(joint, bind)| model_from_node[joint.0] * *bind),
        );
    }
    matrices.extend(model.parts.iter().map(|part| model_from_node[part.node.0]));
    scalars.clone_from(&pose.scalars);
    model.apply_expressions(scalars);
}
