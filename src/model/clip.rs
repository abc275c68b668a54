//! Clips and their channels.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{Control, Kept, Model, MorphId, NodeId, Pose, Track, chord};

/// A track and the property that it drives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Channel {
    /// A node's local translation.
    Translation(NodeId, Track<Vec3>),
    /// A node's local rotation.
    Rotation(NodeId, Track<Quat>),
    /// A node's local scale.
    Scale(NodeId, Track<Vec3>),
    /// The weight of a morph target.
    Morph(MorphId, Track<f32>),
    /// Any other number.
    Control(Control, Track<f32>),
}

impl Channel {
    /// The node that it moves; `None` for a morph weight or a control.
    pub fn node(&self) -> Option<NodeId> {
        match self {
            Self::Translation(node, _) | Self::Rotation(node, _) | Self::Scale(node, _) => Some(*node),
            Self::Morph(..) | Self::Control(..) => None,
        }
    }

    pub(crate) fn control(&self) -> Option<Control> {
        if let Self::Control(control, _) = self { Some(*control) } else { None }
    }

    /// The time of each key, in seconds.
    pub fn times(&self) -> &[f32] {
        self.shared_times()
    }

    pub(super) fn shared_times(&self) -> &Arc<[f32]> {
        match self {
            Self::Translation(_, track) | Self::Scale(_, track) => track.shared_times(),
            Self::Rotation(_, track) => track.shared_times(),
            Self::Morph(_, track) | Self::Control(_, track) => track.shared_times(),
        }
    }

    /// Sets its property to its value at a time, which `passed` of its keys are at or before.
    #[inline]
    pub(crate) fn write_after(&self, model: &Model, passed: usize, time_s: f32, pose: &mut Pose) {
        match self {
            Self::Translation(node, track) => pose.locals[node.0].translation = track.sample_after(passed, time_s),
            Self::Rotation(node, track) => pose.locals[node.0].rotation = track.sample_after(passed, time_s),
            Self::Scale(node, track) => pose.locals[node.0].scale = track.sample_after(passed, time_s),
            Self::Morph(id, track) => pose.scalars[model.morph_slot(*id)] = track.sample_after(passed, time_s),
            Self::Control(id, track) => pose.scalars[model.control_slot(*id)] = track.sample_after(passed, time_s),
        }
    }

    /// The node that it moves, shows or hides.
    pub(crate) fn node_mut(&mut self) -> Option<&mut NodeId> {
        match self {
            Self::Translation(node, _) | Self::Rotation(node, _) | Self::Scale(node, _) => Some(node),
            Self::Control(Control::Visibility(node), _) => Some(node),
            Self::Morph(..) | Self::Control(..) => None,
        }
    }

    /// Whether it is a scale that is ever far from 1.
    pub(crate) fn stretches(&self) -> bool {
        matches!(self, Self::Scale(_, track) if track.values().iter().any(|it| !it.abs_diff_eq(Vec3::ONE, 1e-3)))
    }

    /// Whether the value changes by more than an exporter's rounding.
    pub(crate) fn moves(&self) -> bool {
        match self {
            Self::Translation(_, track) | Self::Scale(_, track) => {
                track.varies(|a, b| a.distance(b) > 1e-4 * b.length().max(0.01))
            }
            Self::Rotation(_, track) => track.varies(|a, b| chord(a, b) > 1e-4),
            Self::Morph(_, track) | Self::Control(_, track) => track.varies(|a, b| (a - b).abs() > 1e-4),
        }
    }
}

/// One named animation. It runs from time 0 to its duration.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Clip {
    /// Unique within a model.
    pub name: String,
    /// What a name that is a code stands for, such as "walk" for `L01`; else empty.
    pub meaning: String,
    /// In seconds; 0 for a single pose or an empty clip.
    pub duration_s: f32,
    /// Where playing it once stops, if the rest only leads back to its start for looping.
    pub stop_s: Option<f32>,
    /// The frames a second that its keys were made at. Leave it 0 to have the builder work it out from their times.
    pub frame_rate: f32,
    /// The rate that the first release worked out, if that was another. The cuts that it stored count in it.
    pub(crate) legacy_frame_rate: Option<f32>,
    /// Where two drive one property, the later wins.
    pub channels: Vec<Channel>,
    /// The named moments that its file gives, in seconds. A mixer heeds only those of its setup.
    pub markers: Vec<(String, f64)>,
    /// Whether its name stays when it is added to a model, even if that is one that exporters make up.
    pub(crate) keeps_name: bool,
    /// Whether it is a baked timeline, whose keys already have the springs in them.
    pub(crate) is_baked: bool,
    pub(crate) kept: Kept,
}

impl Clip {
    /// A clip that lasts until the last of its keys.
    pub fn new(name: impl Into<String>, channels: Vec<Channel>) -> Self {
        let times = channels.iter().flat_map(Channel::times).copied();
        let duration_s = times.filter(|time| time.is_finite()).fold(0.0, f32::max);
        let (name, (meaning, markers, kept)) = (name.into(), Default::default());
        Self {
            name,
            meaning,
            duration_s,
            stop_s: None,
            frame_rate: 0.0,
            legacy_frame_rate: None,
            channels,
            markers,
            keeps_name: false,
            is_baked: false,
            kept,
        }
    }

    /// The same name, length and markers, with other channels.
    pub(crate) fn with_channels(&self, channels: Vec<Channel>) -> Self {
        Self {
            name: self.name.clone(),
            meaning: self.meaning.clone(),
            markers: self.markers.clone(),
            kept: self.kept.clone(),
            channels,
            ..*self
        }
    }

    /// With these channels in place of any that drive the same properties.
    #[cfg(feature = "app")]
    pub(crate) fn overlaid(&self, model: &Model, channels: Vec<Channel>) -> Self {
        let taken: std::collections::HashSet<usize> = channels.iter().map(|it| model.property(it)).collect();
        let others = self.channels.iter().filter(|it| !taken.contains(&model.property(it)));
        self.with_channels(others.cloned().chain(channels).collect())
    }

    /// The part from `from_s` to `to_s` as a clip of its own, which plays exactly as that part does.
    pub fn cut(&self, name: impl Into<String>, from_s: f32, to_s: f32) -> Self {
        let channels = self.channels.iter().map(|channel| match channel {
            Channel::Translation(node, track) => Channel::Translation(*node, track.cut(from_s, to_s)),
            Channel::Rotation(node, track) => Channel::Rotation(*node, track.cut(from_s, to_s)),
            Channel::Scale(node, track) => Channel::Scale(*node, track.cut(from_s, to_s)),
            Channel::Morph(morph, track) => Channel::Morph(*morph, track.cut(from_s, to_s)),
            Channel::Control(control, track) => Channel::Control(*control, track.cut(from_s, to_s)),
        });
        Self {
            duration_s: (to_s - from_s).max(0.0),
            frame_rate: self.frame_rate,
            ..Self::new(name, channels.collect())
        }
    }

    /// Whether anything changes while it plays.
    pub(crate) fn moves(&self) -> bool {
        self.duration_s > 0.0 && self.channels.iter().any(Channel::moves)
    }

    /// The distinct times of the keys within the clip, in order: those of one node, or of all channels.
    pub(crate) fn key_times(&self, node: Option<NodeId>) -> Vec<f32> {
        let mut times: Vec<f32> = Vec::new();
        let mut previous: &[f32] = &[];
        for channel in self.channels.iter().filter(|channel| node.is_none() || channel.node() == node) {
            if channel.times() != previous {
                previous = channel.times();
                times.extend(previous.iter().filter(|time| (0.0..=self.duration_s).contains(time)));
            }
        }
        times.sort_unstable_by(f32::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < 1e-6);
        times
    }
}
