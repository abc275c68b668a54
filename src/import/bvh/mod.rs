//! Biovision motion capture: a skeleton and one clip, in the file's own axes and units.

mod parse;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{Quat, Vec3};
use parse::{Bvh, Joint, Property};

use super::{Builder, Context, Error};
use crate::model::{
    Channel, Clip, ClipId, Finding, Interpolation, NodeId, Place, Severity, Track, Transform, Value, counted,
};

pub(super) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Builder, Error> {
    let bvh = parse::parse(&context.text(bytes))?;
    context.progress.report("Reading the clip", 0.6)?;
    let mut builder = Builder::default();
    for joint in &bvh.joints {
        builder.add_node(&joint.name, joint.parent.map(NodeId), Transform::from_translation(joint.offset.into()));
    }
    let Some(stated) = bvh.stated_frames else { return Ok(builder) };
    let frames = bvh.values.len().checked_div(bvh.row_length).unwrap_or(stated.min(1));
    if frames != stated {
        let message = format!(
            "The file says it has {}, but holds {frames}. Those that it holds are played.",
            counted(stated, "frame")
        );
        builder.findings.push(
            Finding::new("frame-count", Severity::Warning, message).at(Place::of_clip(ClipId(builder.clips.len()))),
        );
    }
    if frames > 0 {
        // The format has no name for its clip.
        let name = context.path.and_then(|path| path.file_stem()).unwrap_or_default().to_string_lossy();
        let times: Arc<[f32]> =
            (0..frames).map(|frame| if frame == 0 { 0.0 } else { (frame as f64 * bvh.frame_time_s) as f32 }).collect();
        let channels =
            bvh.joints.iter().enumerate().flat_map(|(node, joint)| channels(&bvh, &times, NodeId(node), joint));
        builder.clips.push(Clip { frame_rate: (1.0 / bvh.frame_time_s) as f32, ..Clip::new(name, channels.collect()) });
    }
    Ok(builder)
}

/// Positions replace the joint's offset, wherever they stand among its channels. Rotations are about the joint's own
/// axes as they turn, in the order given.
fn channels(bvh: &Bvh, times: &Arc<[f32]>, node: NodeId, joint: &Joint) -> impl Iterator<Item = Channel> + use<> {
    let keys = Keys { bvh, times, joint };
    let set = |mut vector: Vec3, axis: usize, value: f32| {
        vector[axis] = value;
        vector
    };
    let turn = |so_far: Quat, axis: usize, degrees: f32| {
        so_far * Quat::from_axis_angle(Vec3::AXES[axis], degrees.to_radians())
    };
    let channels = [
        keys.track(Property::Position, joint.offset.into(), set).map(|track| Channel::Translation(node, track)),
        keys.track(Property::Rotation, Quat::IDENTITY, turn).map(|track| Channel::Rotation(node, track)),
        keys.track(Property::Scale, Vec3::ONE, set).map(|track| Channel::Scale(node, track)),
    ];
    channels.into_iter().flatten()
}

struct Keys<'a> {
    bvh: &'a Bvh,
    times: &'a Arc<[f32]>,
    joint: &'a Joint,
}

impl Keys<'_> {
    /// For each frame, `start` with each of the joint's channels of one property applied; `None` if it has none.
    fn track<T: Value>(&self, property: Property, start: T, apply: impl Fn(T, usize, f32) -> T) -> Option<Track<T>> {
        let own: Vec<_> = self.joint.channels.iter().filter(|channel| channel.0 == property).collect();
        let key = |row: &[f32]| own.iter().fold(start, |so_far, &&(_, axis, column)| apply(so_far, axis, row[column]));
        let values = (!own.is_empty()).then(|| self.bvh.values.chunks_exact(self.bvh.row_length).map(key).collect())?;
        Some(Track::from_columns(Interpolation::Linear, self.times.clone(), values, Vec::new()))
    }
}
