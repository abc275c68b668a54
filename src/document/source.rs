//! A clip or a tree of blended clips, by key.

use glam::Vec2;

use super::keys::{ClipKey, Keyed, Keys};
use crate::anim::{Input, Member, Source, Spot, Stop};

/// A [`Source`] whose clips are named by keys.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SourceSpec {
    Clip(ClipKey),
    Blend { members: Vec<MemberSpec>, synced: bool },
    Space { stops: Vec<StopSpec<f32>>, value: Input },
    Plane { spots: Vec<StopSpec<Vec2>>, point: [Input; 2] },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MemberSpec {
    pub source: SourceSpec,
    pub weight: f32,
    pub offset_s: f64,
}

impl MemberSpec {
    pub fn new(source: SourceSpec, weight: f32) -> Self {
        Self { source, weight, offset_s: 0.0 }
    }
}

/// A member of a space or a plane.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StopSpec<Position> {
    pub source: SourceSpec,
    pub position: Position,
}

/// A space's line, or one of a plane's two, that follows a parameter.
pub(super) struct SteeredAxis<'a> {
    pub parameter: &'a str,
    /// Of the members.
    pub positions: Vec<f32>,
    /// Whether it is a plane's first.
    pub is_across: bool,
}

impl SourceSpec {
    /// The blend that fades a layer out.
    pub const NOTHING: Self = Self::Blend { members: Vec::new(), synced: true };

    pub fn of(source: &Source, keys: &Keys) -> Self {
        let member =
            |it: &Member| MemberSpec { source: Self::of(&it.source, keys), weight: it.weight, offset_s: it.offset_s };
        let stop = |it: &Stop| StopSpec { source: Self::of(&it.source, keys), position: it.position };
        match source {
            Source::Clip(clip) => Self::Clip(clip.key(keys)),
            Source::Blend { members, synced } => {
                Self::Blend { members: members.iter().map(member).collect(), synced: *synced }
            }
            Source::Space { stops, value } => {
                Self::Space { stops: stops.iter().map(stop).collect(), value: Input::Fixed(*value) }
            }
            Source::DrivenSpace { stops, parameter } => {
                Self::Space { stops: stops.iter().map(stop).collect(), value: Input::Parameter(parameter.clone()) }
            }
            Source::Plane { spots, point } => {
                let spot = |it: &Spot| StopSpec { source: Self::of(&it.source, keys), position: it.position };
                Self::Plane { spots: spots.iter().map(spot).collect(), point: point.clone() }
            }
        }
    }

    /// Leaves out the members whose clips `find` does not know. `None` if that leaves no clip where there was one.
    pub fn resolve(&self, find: &mut impl FnMut(&ClipKey) -> Option<crate::model::ClipId>) -> Option<Source> {
        let source = match self {
            Self::Clip(key) => Source::Clip(find(key)?),
            Self::Blend { members, synced } => {
                let member = |it: &MemberSpec| {
                    Some(Member { source: it.source.resolve(find)?, weight: it.weight, offset_s: it.offset_s })
                };
                Source::Blend { members: members.iter().filter_map(member).collect(), synced: *synced }
            }
            Self::Space { stops, value } => {
                let stops =
                    stops.iter().filter_map(|it| Some(Stop::new(it.source.resolve(find)?, it.position))).collect();
                match value {
                    Input::Fixed(value) => Source::Space { stops, value: *value },
                    Input::Parameter(name) => Source::DrivenSpace { stops, parameter: name.clone() },
                }
            }
            Self::Plane { spots, point } => {
                let spots = spots.iter().filter_map(|it| Some(Spot::new(it.source.resolve(find)?, it.position)));
                Source::Plane { spots: spots.collect(), point: point.clone() }
            }
        };
        (self.is_nothing() || !source.is_nothing()).then_some(source)
    }

    pub fn resolve_in(&self, keys: &Keys) -> Option<Source> {
        self.resolve(&mut |key| Keyed::find(key, keys))
    }

    /// Takes over the members' offsets from `source`, which is this resolved in `keys` and then shifted in time.
    pub(super) fn copy_offsets(&mut self, source: &Source, keys: &Keys) {
        let resolves = |source: &Self| source.resolve_in(keys).is_some();
        if let (Self::Blend { members, .. }, Source::Blend { members: shifted, .. }) = (&mut *self, source) {
            let playing = members.iter_mut().filter(|member| resolves(&member.source));
            playing.zip(shifted).for_each(|(member, shifted)| member.offset_s = shifted.offset_s);
        }
        for (child, shifted) in self.children_mut().into_iter().filter(|child| resolves(child)).zip(source.children()) {
            child.copy_offsets(shifted, keys);
        }
    }

    pub fn as_clip(&self) -> Option<&ClipKey> {
        if let Self::Clip(clip) = self { Some(clip) } else { None }
    }

    pub fn is_nothing(&self) -> bool {
        self.as_clip().is_none() && self.children().is_empty()
    }

    /// The sources that it blends; none for a clip.
    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::Clip(_) => Vec::new(),
            Self::Blend { members, .. } => members.iter().map(|member| &member.source).collect(),
            Self::Space { stops, .. } => stops.iter().map(|stop| &stop.source).collect(),
            Self::Plane { spots, .. } => spots.iter().map(|spot| &spot.source).collect(),
        }
    }

    fn children_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Clip(_) => Vec::new(),
            Self::Blend { members, .. } => members.iter_mut().map(|member| &mut member.source).collect(),
            Self::Space { stops, .. } => stops.iter_mut().map(|stop| &mut stop.source).collect(),
            Self::Plane { spots, .. } => spots.iter_mut().map(|spot| &mut spot.source).collect(),
        }
    }

    pub fn first_clip(&self) -> Option<&ClipKey> {
        self.as_clip().or_else(|| self.children().into_iter().find_map(Self::first_clip))
    }

    /// Whether any space or plane in it follows a parameter.
    pub fn is_steered(&self) -> bool {
        !self.steered_axes().is_empty()
    }

    /// The axes that follow a parameter, at any depth.
    pub(super) fn steered_axes(&self) -> Vec<SteeredAxis<'_>> {
        let own: Vec<(&Input, Vec<f32>, bool)> = match self {
            Self::Space { stops, value } => vec![(value, stops.iter().map(|it| it.position).collect(), false)],
            Self::Plane { spots, point } => {
                [0, 1].map(|axis| (&point[axis], spots.iter().map(|it| it.position[axis]).collect(), axis == 0)).into()
            }
            _ => Vec::new(),
        };
        let steered = own.into_iter().filter_map(|(input, positions, is_across)| {
            Some(SteeredAxis { parameter: input.parameter()?, positions, is_across })
        });
        steered.chain(self.children().into_iter().flat_map(Self::steered_axes)).collect()
    }

    /// Visits the value of each space in it, and the point of each plane.
    pub(super) fn for_inputs(&mut self, visit: &mut impl FnMut(&mut Input)) {
        match self {
            Self::Space { value, .. } => visit(value),
            Self::Plane { point, .. } => point.iter_mut().for_each(&mut *visit),
            _ => {}
        }
        self.children_mut().into_iter().for_each(|child| child.for_inputs(visit));
    }

    /// Lets `keep` change each clip, and removes those that it refuses. Returns whether the source is still of use.
    pub(super) fn retain_clips(&mut self, keep: &mut impl FnMut(&mut ClipKey) -> bool) -> bool {
        let was_nothing = self.is_nothing();
        match self {
            Self::Clip(clip) => return keep(clip),
            Self::Blend { members, .. } => members.retain_mut(|member| member.source.retain_clips(keep)),
            Self::Space { stops, .. } => stops.retain_mut(|stop| stop.source.retain_clips(keep)),
            Self::Plane { spots, .. } => spots.retain_mut(|spot| spot.source.retain_clips(keep)),
        }
        was_nothing || !self.is_nothing()
    }

    /// A flat blend of what this plays, in which `clip` has a weight.
    pub fn with_weight(&self, clip: crate::model::ClipId, weight: f32, keys: &Keys) -> Self {
        let mut members = self.as_members();
        let is_it = |member: &MemberSpec| member.source.as_clip().and_then(|key| Keyed::find(key, keys)) == Some(clip);
        let at = members.iter().position(is_it).unwrap_or_else(|| {
            members.push(MemberSpec::new(Self::Clip(clip.key(keys)), 0.0));
            members.len() - 1
        });
        members[at].weight = weight;
        // With no weight anywhere the pose would leap to rest, so the last slider stops just short of 0.
        if members.iter().all(|member| member.weight == 0.0) {
            members[at].weight = 0.01;
        }
        Self::Blend { members, synced: !matches!(self, Self::Blend { synced: false, .. }) }
    }

    fn as_members(&self) -> Vec<MemberSpec> {
        match self {
            Self::Blend { members, .. } => members.clone(),
            other => vec![MemberSpec::new(other.clone(), 1.0)],
        }
    }
}
