//! What to play, as plain data.

use glam::{Quat, Vec2};

use super::layout::Layout;
use super::{Ik, Input, Parameter, SpringSetup, Switch};
use crate::model::{ClipId, Control, MorphId, NodeId, Pose};

/// Everything that a [`super::Mixer`] needs besides the model.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Setup {
    /// Applied in order over the rest pose.
    pub layers: Vec<Layer>,
    /// The numbers that steer it.
    pub parameters: Vec<Parameter>,
    /// Named moments in clips.
    pub markers: Vec<Marker>,
    /// Clips to put between cues, on every layer.
    pub transitions: Vec<Transition>,
    /// Solved in order, after all layers.
    pub ik: Vec<Ik>,
    /// What becomes of the root's travel over the ground.
    pub root_motion: RootMotion,
    /// The joint that carries that travel. `None` picks the highest one that travels in any clip.
    pub root: Option<NodeId>,
    /// Rotations made by hand, each about its joint's own axes. They go on top of the layers and IK.
    pub(crate) turns: Vec<(NodeId, Quat)>,
    /// They come last, after an avatar's constraints.
    pub(crate) springs: SpringSetup,
}

impl Setup {
    /// One layer that plays these cues.
    pub fn from_cues(cues: impl IntoIterator<Item = Cue>) -> Self {
        Self { layers: vec![Layer::new(LayerMode::Blend, cues)], ..Self::default() }
    }

    /// Sets whether the springs that a VRM avatar comes with swing. By default they do not.
    pub fn use_file_springs(&mut self, swing: bool) {
        self.springs.uses_file_springs = swing;
    }

    pub(crate) fn apply_turns(&self, pose: &mut Pose) {
        for &(joint, turn) in &self.turns {
            pose.locals[joint.0].rotation *= turn;
        }
    }
}

/// A sequence of cues. It touches only the properties that its clips key, within its mask.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// For display only.
    pub name: String,
    /// How it combines with the layers before it.
    pub mode: LayerMode,
    /// 0 or more. An override layer counts anything above 1 as 1.
    pub weight: f32,
    /// A parameter that multiplies the weight.
    pub weight_parameter: Option<String>,
    /// These joints and all below them; `None` is every joint. A part's morphs go with the part's node.
    pub mask: Option<Vec<NodeId>>,
    /// Branches that the mask leaves out, except where it names a joint further down.
    pub except: Vec<NodeId>,
    /// Whether it is left out.
    pub mute: bool,
    /// While any layer is soloed, the others are left out.
    pub solo: bool,
    /// In any order; those with the same time play in this one.
    pub cues: Vec<Cue>,
    /// Either none, or a name for each cue. The cues are then states: the first starts at time 0, and the others when a
    /// switch leads to them, whatever their own times, fades and waits.
    pub states: Vec<String>,
    /// The ways between its states.
    pub switches: Vec<Switch>,
    /// Morph weights that the layer keys at all times, in place of its clips' and whatever its mask.
    pub morphs: Vec<(MorphId, f32)>,
    /// The parameters that multiply some of those weights.
    pub morph_parameters: Vec<(MorphId, String)>,
    /// As `morphs`, for an avatar's expressions and gaze.
    pub(crate) controls: Vec<(Control, f32)>,
}

impl Layer {
    /// An unmasked layer of weight 1.
    pub fn new(mode: LayerMode, cues: impl IntoIterator<Item = Cue>) -> Self {
        let cues = cues.into_iter().collect();
        Self {
            name: String::new(),
            mode,
            weight: 1.0,
            weight_parameter: None,
            mask: None,
            except: Vec::new(),
            mute: false,
            solo: false,
            cues,
            states: Vec::new(),
            switches: Vec::new(),
            morphs: Vec::new(),
            morph_parameters: Vec::new(),
            controls: Vec::new(),
        }
    }

    /// An unmasked layer of weight 1, whose states each loop a source. The first is the start.
    pub fn of_states<'a>(
        mode: LayerMode,
        states: impl IntoIterator<Item = (&'a str, Source)>,
        switches: impl IntoIterator<Item = Switch>,
    ) -> Self {
        let (states, cues): (Vec<String>, Vec<Cue>) =
            states.into_iter().map(|(name, source)| (name.to_owned(), Cue::new(source, 0.0, 0.0))).unzip();
        Self { states, switches: switches.into_iter().collect(), ..Self::new(mode, cues) }
    }

    /// Whether it holds any morph or expression itself.
    #[cfg(feature = "app")]
    pub(crate) fn holds_values(&self) -> bool {
        !(self.morphs.is_empty() && self.controls.is_empty())
    }
}

/// How a layer of weight `w` combines with what is below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LayerMode {
    /// By relative strength: it takes the share `w / (w + W)`, where `W` is the weight that lower layers have put on the
    /// same property. Alone on a joint, it applies in full.
    #[default]
    Blend,
    /// It takes the share `w`.
    Override,
    /// It adds `w` times the change since each clip's first frame.
    Additive,
}

/// Starts a source on a layer. The source's time is `phase * duration + (t - start) * speed`.
///
/// Where parameters change the speed or the duration, the phase grows by the integral of `speed / duration`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cue {
    /// What plays.
    pub source: Source,
    /// When it starts, unless it waits.
    pub at_s: f64,
    /// How long it takes to replace what the layer was playing, which keeps running meanwhile.
    pub fade_s: f64,
    /// The shape of that fade.
    pub ease: Ease,
    /// Negative plays backwards.
    pub speed: f64,
    /// A parameter that multiplies the speed.
    pub speed_parameter: Option<String>,
    /// Where in the source it starts, as a share of its duration. `None` is the source's `blend-in` marker or else 0; or
    /// 1 at a negative speed.
    pub phase: Option<f64>,
    /// Whether the source's time wraps, or holds at its ends.
    pub looping: bool,
    /// What it waits for in the source before it. `None` is that source's `blend-out` marker if it has one.
    pub wait: Option<Wait>,
}

impl Cue {
    /// Loops `source` from `at_s` on, at its own speed, fading in over `fade_s`.
    pub fn new(source: impl Into<Source>, at_s: f64, fade_s: f64) -> Self {
        let source = source.into();
        Self {
            source,
            at_s,
            fade_s,
            ease: Ease::Linear,
            speed: 1.0,
            speed_parameter: None,
            phase: None,
            looping: true,
            wait: None,
        }
    }
}

/// The shape of a fade.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ease {
    /// At a constant rate.
    #[default]
    Linear,
    /// Slowly at both ends.
    Smooth,
}

/// When a cue starts: the first such moment from its time on, or at once if none will come.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wait {
    /// At once, even if the playing source has a `blend-out` marker.
    Now,
    /// At the playing source's end or loop seam.
    End,
    /// When the playing source reaches a marker of this name.
    Marker(String),
}

#[cfg(feature = "app")]
impl Wait {
    pub(crate) const NOW: &str = "now";
    pub(crate) const END: &str = "end";
}

/// A clip, or a tree of blended clips.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Source {
    /// One clip.
    Clip(ClipId),
    /// Sources mixed by relative weight.
    Blend {
        /// If there are none, or all weigh 0, the blend keys nothing. A cue of such a blend fades its layer out.
        members: Vec<Member>,
        /// Whether the members run at one phase, over their weighted mean duration and aligned by markers of the same
        /// name. Otherwise each keeps its own time, and the blend lasts as long as the longest.
        synced: bool,
    },
    /// Sources along a line, of which the two around `value` play as a synced blend.
    Space {
        /// In any order.
        stops: Vec<Stop>,
        /// Beyond the outermost stop, that stop plays alone.
        value: f32,
    },
    /// A space whose value is a parameter's. It cannot be part of a blend that is not synced.
    DrivenSpace {
        /// In any order.
        stops: Vec<Stop>,
        /// The parameter's name.
        parameter: String,
    },
    /// Sources on a plane, of which the three around `point` play as a synced blend, by their Delaunay triangles. If it
    /// follows a parameter, it cannot be part of a blend that is not synced.
    Plane {
        /// In any order.
        spots: Vec<Spot>,
        /// Outside all the triangles, the nearest edge plays.
        point: [Input; 2],
    },
}

impl From<ClipId> for Source {
    fn from(clip: ClipId) -> Self {
        Self::Clip(clip)
    }
}

impl Source {
    /// The sources that it blends; none for a clip.
    pub(crate) fn children(&self) -> Vec<&Self> {
        match self {
            Self::Clip(_) => Vec::new(),
            Self::Blend { members, .. } => members.iter().map(|member| &member.source).collect(),
            Self::Space { stops, .. } | Self::DrivenSpace { stops, .. } => stops.iter().map(|it| &it.source).collect(),
            Self::Plane { spots, .. } => spots.iter().map(|spot| &spot.source).collect(),
        }
    }

    /// Where the members of a space or a plane stand, and the point among them that plays.
    pub(crate) fn layout(&self) -> Option<(Layout, [Input; 2])> {
        let line = |stops: &[Stop], x: Input| {
            (Layout::Line(stops.iter().map(|it| it.position).collect()), [x, Input::Fixed(0.0)])
        };
        match self {
            Self::Clip(_) | Self::Blend { .. } => None,
            Self::Space { stops, value } => Some(line(stops, Input::Fixed(*value))),
            Self::DrivenSpace { stops, parameter } => Some(line(stops, Input::Parameter(parameter.clone()))),
            Self::Plane { spots, point } => Some((Layout::plane(spots.iter().map(|it| it.position)), point.clone())),
        }
    }

    /// Whether it is a blend of nothing, which fades a layer out.
    #[cfg(feature = "app")]
    pub(crate) fn is_nothing(&self) -> bool {
        self.as_clip().is_none() && self.children().is_empty()
    }

    pub(crate) fn as_clip(&self) -> Option<ClipId> {
        if let Self::Clip(clip) = self { Some(*clip) } else { None }
    }
}

/// One source in a [`Source::Blend`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// What plays.
    pub source: Source,
    /// 0 or more, relative to the other members.
    pub weight: f32,
    /// How far it runs ahead of a blend that is not synced.
    pub offset_s: f64,
}

impl Member {
    /// A member with no offset.
    pub fn new(source: impl Into<Source>, weight: f32) -> Self {
        Self { source: source.into(), weight, offset_s: 0.0 }
    }
}

/// One source in a [`Source::Space`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stop {
    /// What plays.
    pub source: Source,
    /// The value at which it plays alone.
    pub position: f32,
}

impl Stop {
    /// A source at a place on the line.
    pub fn new(source: impl Into<Source>, position: f32) -> Self {
        Self { source: source.into(), position }
    }
}

/// One source in a [`Source::Plane`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spot {
    /// What plays.
    pub source: Source,
    /// The point at which it plays alone.
    pub position: Vec2,
}

impl Spot {
    /// A source at a place on the plane.
    pub fn new(source: impl Into<Source>, position: Vec2) -> Self {
        Self { source: source.into(), position }
    }
}

/// A named moment in a clip. A clip may have several of one name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Marker {
    /// The clip that it is in.
    pub clip: ClipId,
    /// `blend-in` and `blend-out` are the clip's default points to enter and leave.
    pub name: String,
    /// In the clip's own time, and held within it.
    pub time_s: f64,
}

impl Marker {
    pub(crate) const BLEND_IN: &str = "blend-in";
    pub(crate) const BLEND_OUT: &str = "blend-out";

    /// A marker in a clip.
    pub fn new(clip: ClipId, name: impl Into<String>, time_s: f64) -> Self {
        Self { clip, name: name.into(), time_s }
    }
}

/// Plays `via` once whenever a `to` cue follows a `from` cue. Of several that match, the one with the fewest wildcards
/// wins, then the first. A wildcard never matches `via` itself, nor a source that follows itself.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transition {
    /// `None` is any source.
    pub from: Option<ClipId>,
    /// `None` is any source.
    pub to: Option<ClipId>,
    /// The clip in between.
    pub via: ClipId,
    /// The length of the fade into `via`, and of the one out of it.
    pub fade_s: f64,
}

impl Transition {
    /// One row of the table.
    pub fn new(from: Option<ClipId>, to: Option<ClipId>, via: ClipId, fade_s: f64) -> Self {
        Self { from, to, via, fade_s }
    }
}

/// What becomes of the root's travel over the ground, and of its turning. Sway and bounce always stay in the pose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RootMotion {
    /// It stays in the clips, so a looping clip jumps back to its start.
    #[default]
    Authored,
    /// It is taken out.
    InPlace,
    /// It adds up across loops and fades, from time 0 and for at most a day.
    Accumulate,
}
