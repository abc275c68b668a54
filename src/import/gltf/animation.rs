//! glTF animations to clips.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::accessor::Reader;
use super::schema::{self, Int};
use crate::import::Builder;
use crate::import::error::{Error, item};
use crate::model::{Channel, Clip, Finding, Interpolation, MorphId, NodeId, PartId, Severity, Track, Value, counted};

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
                let played = self.channels(&channel.target, &keys, sampler.output, builder)?;
                skipped += usize::from(played.is_empty());
                channels.extend(played);
                Ok::<(), Error>(())
            };
            convert().map_err(|error| error.at(format!("channel {index}")))?;
        }
        if skipped > 0 {
            let (name, what) = (&source.name, counted(skipped, "channel"));
            let message = format!("The clip \"{name}\" has {what} aimed at no node or morph target; not played.");
            builder.findings.push(Finding::new("unbound-channel", Severity::Note, message));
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

    fn channels(
        &self,
        target: &schema::Target,
        keys: &Keys,
        output: Int,
        builder: &Builder,
    ) -> Result<Vec<Channel>, Error> {
        let Some(Int(index)) = target.node else { return Ok(Vec::new()) };
        let (node, part) = (NodeId(index), *item(self.parts, index, "node")?);
        let vectors = || keys.track(&self.reader.floats(output)?, 0, 1, Vec3::from);
        Ok(match (target.path.as_str(), part) {
            ("translation", _) => vec![Channel::Translation(node, vectors()?)],
            ("scale", _) => vec![Channel::Scale(node, vectors()?)],
            ("rotation", _) => {
                vec![Channel::Rotation(node, keys.track(&self.reader.floats(output)?, 0, 1, Quat::from_array)?)]
            }
            ("weights", Some(part)) => {
                let count = builder.meshes[builder.parts[part.0].mesh.0].morphs.len();
                let weights = self.reader.scalars(output)?;
                let channel = |target: usize| {
                    Ok(Channel::Morph(MorphId { part, target }, keys.track(&weights, target, count, |weight| weight)?))
                };
                (0..count).map(channel).collect::<Result<_, Error>>()?
            }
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
