//! glTF animations to clips.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::accessor::Reader;
use super::scene::NodeParts;
use super::schema::{self, Int};
use crate::import::Builder;
use crate::import::budget::Cost;
use crate::import::error::{Error, item};
use crate::model::{
    Channel, Clip, ClipId, Control, Finding, Interpolation, MaterialId, MaterialProperty, MorphId, NodeId, PartId,
    Place, Severity, Track, Value, counted, subdivided,
};

const EMISSIVE_STRENGTH: &str = "extensions/KHR_materials_emissive_strength/emissiveStrength";

pub(super) struct Converter<'a> {
    reader: &'a Reader<'a>,
    parts: &'a NodeParts,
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
    Visibility,
}

impl Property {
    /// From a channel's path, or from the end of a KHR_animation_pointer.
    fn parse(path: &str) -> Option<Self> {
        Some(match path {
            "translation" => Self::Translation,
            "rotation" => Self::Rotation,
            "scale" => Self::Scale,
            "weights" => Self::Weights,
            "extensions/KHR_node_visibility/visible" => Self::Visibility,
            _ => Self::Weight(path.strip_prefix("weights/")?.parse().ok()?),
        })
    }
}

/// A channel's KHR_animation_pointer, such as `/nodes/3/weights/1` as `("nodes", 3, "weights/1")`.
fn pointer(target: &schema::Target) -> Option<(&str, usize, &str)> {
    let pointer = &target.extensions.pointer.as_ref().filter(|_| target.path == "pointer")?.pointer;
    let (list, rest) = pointer.strip_prefix('/')?.split_once('/')?;
    let (index, path) = rest.split_once('/')?;
    Some((list, index.parse().ok()?, path))
}

impl<'a> Converter<'a> {
    pub fn new(reader: &'a Reader<'a>, parts: &'a NodeParts) -> Self {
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
                if let Some(("materials", material, path)) = pointer(&channel.target) {
                    channels.extend(self.material_channels(source, material, path, &keys, sampler.output, builder)?);
                }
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
            let message = format!(
                "The clip \"{name}\" has {what} aimed at a camera, a light or something else that is not shown; not played."
            );
            builder.kept.dropped.insert("channels that animate what rigscope does not show".to_owned());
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

    /// Empty for anything but nodes and their morphs.
    fn targets(&self, target: &schema::Target) -> Result<Vec<(NodeId, Property)>, Error> {
        let Some((list, index, path)) = pointer(target) else {
            return Ok(Vec::from_iter(target.node.map(|node| NodeId(node.0)).zip(Property::parse(&target.path))));
        };
        Ok(match Property::parse(path).map(|property| (list, index, property)) {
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
        let parts = item(self.parts, node.0, "node")?.clone();
        let morph_count =
            parts.clone().next().map_or(0, |part| builder.meshes[builder.parts[part].mesh.0].morphs.len());
        let vectors = || keys.track(&self.reader.floats(output)?, 0, 1, Vec3::from);
        let morphs = |targets: Range<usize>| {
            let mut channels = Vec::new();
            for part in parts.clone().map(PartId) {
                self.reader.file.spend(Cost::CHANNEL, targets.len())?;
                let weights = self.reader.scalars(output)?;
                for (lane, target) in targets.clone().enumerate() {
                    let track = keys.track(&weights, lane, targets.len(), |it| it)?;
                    channels.push(Channel::Morph(MorphId { part, target }, track));
                }
            }
            Ok::<Vec<Channel>, Error>(channels)
        };
        Ok(match property {
            Property::Translation => vec![Channel::Translation(node, vectors()?)],
            Property::Scale => vec![Channel::Scale(node, vectors()?)],
            Property::Rotation => {
                vec![Channel::Rotation(node, keys.track(&self.reader.floats(output)?, 0, 1, Quat::from_array)?)]
            }
            Property::Weights => morphs(0..morph_count)?,
            Property::Weight(target) if target < morph_count => morphs(target..target + 1)?,
            Property::Weight(_) => Vec::new(),
            Property::Visibility => {
                let track = keys.track(&self.reader.scalars(output)?, 0, 1, |it| f32::from(it != 0.0))?;
                vec![Channel::Control(Control::Visibility(node), track)]
            }
        })
    }

    /// Empty for a value that the material lacks or that is not drawn.
    fn material_channels(
        &mut self,
        clip: &schema::Animation,
        index: usize,
        path: &str,
        keys: &Keys,
        output: Int,
        builder: &Builder,
    ) -> Result<Vec<Channel>, Error> {
        let Some((material, stated)) = builder.materials.get(index).zip(self.reader.file.json.materials.get(index))
        else {
            return Ok(Vec::new());
        };
        let property = if path == EMISSIVE_STRENGTH {
            Some(MaterialProperty::Emissive)
        } else {
            MaterialProperty::at_gltf_path(path)
        };
        let Some(property) = property.filter(|it| it.numbers().all(|number| material.number(number).is_some())) else {
            return Ok(Vec::new());
        };
        let tracks = match property {
            MaterialProperty::Emissive => {
                let strength = stated.extensions.emission.emissive_strength.unwrap_or(1.0);
                let colors = self.tracks_at(clip, index, &property.gltf_path(), &stated.emissive_factor)?;
                let strengths = self.tracks_at(clip, index, EMISSIVE_STRENGTH, &[strength])?;
                self.reader
                    .file
                    .spend(Cost::KEY, 8 * colors.iter().chain(&strengths).map(|it| it.times().len()).sum::<usize>())?;
                colors.iter().map(|color| product(color, &strengths[0])).collect()
            }
            _ => keys.lanes(self.reader, output, property.width())?,
        };
        let controls = property.numbers().map(|number| Control::Material(MaterialId(index), number));
        Ok(controls.zip(tracks).map(|(control, track)| Channel::Control(control, track)).collect())
    }

    /// The tracks that a clip has for a path in a material, or else some that hold `at_rest`.
    fn tracks_at(
        &mut self,
        clip: &schema::Animation,
        material: usize,
        path: &str,
        at_rest: &[f32],
    ) -> Result<Vec<Track<f32>>, Error> {
        self.reader.spend(clip.channels.len())?;
        match clip.channels.iter().rfind(|it| pointer(&it.target) == Some(("materials", material, path))) {
            Some(channel) => {
                let sampler = item(&clip.samplers, channel.sampler.0, "sampler")?;
                self.keys(sampler)?.lanes(self.reader, sampler.output, at_rest.len())
            }
            None => Ok(at_rest.iter().map(|&value| Track::new(Interpolation::Linear, [(0.0, value)])).collect()),
        }
    }
}

/// Exact where either is constant, and otherwise straight lines through a few points between their keys.
fn product(a: &Track<f32>, b: &Track<f32>) -> Track<f32> {
    const POINTS_A_KEY: usize = 8;
    match (a.values(), b.values()) {
        ([], _) | (_, []) => Track::new(Interpolation::Linear, []),
        (_, &[factor]) => a.map_linear(|value| value * factor),
        (&[factor], _) => b.map_linear(|value| value * factor),
        _ => {
            let mut times = [a.times(), b.times()].concat();
            times.sort_by(f32::total_cmp);
            Track::new(
                Interpolation::Linear,
                subdivided(&times, POINTS_A_KEY).map(|at| (at, a.sample(at) * b.sample(at))),
            )
        }
    }
}

impl Keys {
    /// A track for each component of an output of `width` numbers.
    fn lanes(&self, reader: &Reader<'_>, output: Int, width: usize) -> Result<Vec<Track<f32>>, Error> {
        let numbers = match width {
            1 => reader.scalars(output)?,
            2 => reader.floats::<2>(output)?.into_flattened(),
            3 => reader.floats::<3>(output)?.into_flattened(),
            _ => reader.floats::<4>(output)?.into_flattened(),
        };
        (0..width).map(|lane| self.track(&numbers, lane, width, |it| it)).collect()
    }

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
