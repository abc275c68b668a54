//! Turns animation sets into clips.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::Nodes;
use super::parse::{File, Keys, Values};
use super::{MIRROR, matrix, timing};
use crate::import::{Builder, Context, Error};
use crate::model::{Channel, Clip, Finding, Interpolation, Node, NodeId, Severity, Track, Transform, Value, counted};

/// In a file with no meshes, a frame that is animated but missing gets a node, so that the clips can be added to a
/// model. Nothing is known of where such a node rests, so it has no parent and the identity.
pub fn add_clips<'a>(
    file: &'a File,
    mut nodes: Nodes<'a>,
    context: &Context<'_>,
    builder: &mut Builder,
) -> Result<(), Error> {
    let mut unbound = Vec::new();
    for (set, timing) in file.sets.iter().zip(timing::of_sets(file, context.options)) {
        context.progress.report("Reading clips", 0.55)?;
        let mut channels = Vec::new();
        for animation in set.animations.iter().filter(|animation| !animation.tracks.is_empty()) {
            let name = animation.frame.as_str();
            if file.meshes.is_empty() && !name.is_empty() {
                nodes.entry(name).or_insert_with(|| {
                    builder.nodes.push(Node { is_only_named: true, ..Node::new(name, None, Transform::IDENTITY) });
                    NodeId(builder.nodes.len() - 1)
                });
            }
            let Some(&node) = nodes.get(name) else {
                unbound.push(name);
                continue;
            };
            animation.tracks.iter().for_each(|keys| add_channels(keys, node, timing.rate, &mut channels, builder));
        }
        if set.tracks().next().is_some() && builder.choices.tick_rate.is_none() {
            builder.choices.tick_rate = Some(timing.rate);
            builder.choices.stated_tick_rate = set.tick_rate.or(file.tick_rate);
        }
        let frame_rate = (timing.rate / timing.ticks_per_frame) as f32;
        builder.clips.push(Clip { frame_rate, ..Clip::new(&set.name, channels) });
    }
    if let Some(first) = unbound.first() {
        let count = counted(unbound.len(), "animation");
        let message = format!("Left out for moving no frame in the file: {count}, such as that of \"{first}\".");
        builder.findings.push(Finding::new("unbound-channel", Severity::Note, message));
    }
    Ok(())
}

fn add_channels(keys: &Keys, node: NodeId, rate: f64, channels: &mut Vec<Channel>, builder: &mut Builder) {
    fn track<T: Value>(times: Arc<[f32]>, values: impl Iterator<Item = T>) -> Track<T> {
        Track::from_columns(Interpolation::Linear, times, values.collect(), Vec::new())
    }
    let times = keys.ticks.iter().map(|tick| (tick / rate) as f32).collect();
    match &keys.values {
        Values::Rotations(values) => {
            // Keys are the conjugates of what the matrices imply, which negates x, y and z. The mirror negates x and y.
            let turns = values.iter().map(|&[w, x, y, z]| Quat::from_xyzw(x, y, -z, w));
            channels.push(Channel::Rotation(node, track(times, turns)));
        }
        Values::Scales(values) => channels.push(Channel::Scale(node, track(times, values.iter().map(|&it| it.into())))),
        Values::Positions(values) => {
            channels.push(Channel::Translation(node, track(times, values.iter().map(|&it| Vec3::from(it) * MIRROR))));
        }
        Values::Matrices(values) => {
            let matrices: Vec<_> = values.iter().map(matrix).collect();
            channels.extend(builder.matrix_channels(node, Interpolation::Linear, times, &matrices));
        }
    }
}
