//! glTF animations to clips.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::accessor::Reader;
use super::schema::{self, Int};
use crate::import::Builder;
use crate::import::error::{Error, item};
use crate::model::{
    Channel, Clip, ClipId, Finding, Interpolation, MorphId, NodeId, PartId, Place, Severity, Track, Value, counted,
};

pub(super) struct Converter<'a> {
    reader: &'a Reader<'a>,
    /// The part that each node carries.
    parts: &'a [Option<PartId>],
    times: HashMap<Int, Arc<[f32]>>,
}

/// When a sampler's keys are and how they join.
struct Keys {
    times: Arc<[f32]>,
    interpolation: Interpolation,
}

/// What a channel drives.
#[derive(Clone, Copy)]
enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    /// Of one morph target.
    Weight(usize),
}

impl Property {
    /// From a channel's path, or from the end of a KHR_animation_pointer.
    fn parse(path: &str) -> Option<Self> {
        Some(match path {
            "translation" => Self::Translation,
            "rotation" => Self::Rotation,
            "scale" => Self::Scale,
            "weights" => Self::Weights,
            _ => Self::Weight(path.strip_prefix("weights/")?.parse().ok()?),
        })
    }
}

/// `/nodes/3/weights/1` as `("nodes", 3, Weight(1))`.
fn parse_pointer(pointer: &str) -> Option<(&str, usize, Property)> {
    let (list, rest) = pointer.strip_prefix('/')?.split_once('/')?;
    let (index, path) = rest.split_once('/')?;
    Some((list, index.parse().ok()?, Property::parse(path)?))
}

impl<'a> Converter<'a> {
    pub fn new(reader: &'a Reader<'a>, parts: &'a [Option<PartId>]) -> Self {
        Self { reader, parts, times: HashMap::new() }
    }

    pub fn convert(&mut self, source: &schema::Animation, builder: &mut Builder) -> Result<(), Error> {
        let mut channels = Vec::new();
        let (mut skipped, mut end_s) = (0, 0.0f32);
        for (index, channel) in source.channels.iter().enumerate() {
            let mut convert = || {
                let sampler = item(&source.samplers, channel.sampler.0, "sampler")?;
                let keys = self.keys(sampler)?;
                // A channel that is not played still counts towards the clip's length.
                end_s = keys.times.last().filter(|time| time.is_finite()).map_or(end_s, |time| time.max(end_s));
                let before = channels.len();
                for (node, property) in self.targets(&channel.target)? {
                    channels.extend(self.channels(node, property, &keys, sampler.output, builder)?);
                }
                skipped += usize::from(channels.len() == before);
                Ok::<(), Error>(())
            };
            convert().map_err(|error| error.at(format!("channel {index}")))?;
        }
        if skipped > 0 {
            let (name, what) = (&source.name, counted(skipped, "channel"));
            let message = format!("The clip \"{name}\" has {what} aimed at no node or morph target; not played.");
            builder.kept.dropped.insert("channels that animate neither a node nor a morph target".to_owned());
            builder.findings.push(
                Finding::new("unbound-channel", Severity::Note, message)
                    .at(Place::of_clip(ClipId(builder.clips.len()))),
            );
        }
        let mut clip = Clip::new(&source.name, channels);
        clip.duration_s = clip.duration_s.max(end_s);
        builder.clips.push(clip);
        Ok(())
    }

    fn keys(&mut self, sampler: &schema::AnimationSampler) -> Result<Keys, Error> {
        let interpolation = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::Cubic,
            Some(other) => return Err(Error::new(format!("\"{other}\" is not STEP, LINEAR or CUBICSPLINE"))),
        };
        let times = match self.times.get(&sampler.input) {
            Some(times) => times.clone(),
            None => self.reader.scalars(sampler.input)?.into(),
        };
        self.times.insert(sampler.input, times.clone());
        Ok(Keys { times, interpolation })
    }

    /// Empty for what rigscope does not animate, such as materials, cameras and lights.
    fn targets(&self, target: &schema::Target) -> Result<Vec<(NodeId, Property)>, Error> {
        let Some(pointer) = target.extensions.pointer.as_ref().filter(|_| target.path == "pointer") else {
            return Ok(Vec::from_iter(target.node.map(|node| NodeId(node.0)).zip(Property::parse(&target.path))));
        };
        Ok(match parse_pointer(&pointer.pointer) {
            Some(("nodes", node, property)) => vec![(NodeId(node), property)],
            // A mesh's weights hold for each of its nodes that has none of its own.
            Some(("meshes", mesh, property @ (Property::Weights | Property::Weight(_)))) => {
                self.reader.spend(self.parts.len())?;
                let nodes = self.reader.file.json.nodes.iter().enumerate();
                let users = nodes.filter(|(_, node)| node.mesh == Some(Int(mesh)) && node.weights.is_none());
                users.map(|(node, _)| (NodeId(node), property)).collect()
            }
            _ => Vec::new(),
        })
    }

    fn channels(
        &self,
        node: NodeId,
        property: Property,
        keys: &Keys,
        output: Int,
        builder: &Builder,
    ) -> Result<Vec<Channel>, Error> {
        let part = *item(self.parts, node.0, "node")?;
        let morph_count = part.map_or(0, |part| builder.meshes[builder.parts[part.0].mesh.0].morphs.len());
        let vectors = || keys.track(&self.reader.floats(output)?, 0, 1, Vec3::from);
        let morphs = |part: PartId, targets: Range<usize>| {
            let weights = self.reader.scalars(output)?;
            let channel = |(lane, target)| {
                Ok(Channel::Morph(MorphId { part, target }, keys.track(&weights, lane, targets.len(), |it| it)?))
            };
            targets.clone().enumerate().map(channel).collect::<Result<_, Error>>()
        };
        Ok(match (property, part) {
            (Property::Translation, _) => vec![Channel::Translation(node, vectors()?)],
            (Property::Scale, _) => vec![Channel::Scale(node, vectors()?)],
            (Property::Rotation, _) => {
                vec![Channel::Rotation(node, keys.track(&self.reader.floats(output)?, 0, 1, Quat::from_array)?)]
            }
            (Property::Weights, Some(part)) => morphs(part, 0..morph_count)?,
            (Property::Weight(target), Some(part)) if target < morph_count => morphs(part, target..target + 1)?,
            _ => Vec::new(),
        })
    }
}

impl Keys {
    /// Lane `lane` of an output that interleaves `lanes` tracks. A spline has a slope before and after each value.
    fn track<U: Copy, T: Value>(
        &self,
        output: &[U],
        lane: usize,
        lanes: usize,
        from: fn(U) -> T,
    ) -> Result<Track<T>, Error> {
        let (count, cubic) = (self.times.len(), self.interpolation == Interpolation::Cubic);
        let needed = count * lanes * if cubic { 3 } else { 1 };
        if output.len() != needed {
            return Err(Error::new(format!("its {count} keys need {needed} values, but it has {}", output.len())));
        }
        let at = |row: usize| from(output[row * lanes + lane]);
        let (values, tangents) = if cubic {
            (0..count).map(|key| (at(3 * key + 1), [at(3 * key), at(3 * key + 2)])).unzip()
        } else {
            ((0..count).map(at).collect(), Vec::new())
        };
        Ok(Track::from_columns(self.interpolation, self.times.clone(), values, tangents))
    }
}
