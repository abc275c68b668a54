//! A clip or a tree of blended clips, by key.

use super::keys::{ClipKey, Keyed, Keys};
use crate::anim::{Member, Source, Stop};

/// A [`Source`] whose clips are named by keys.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SourceSpec {
    Clip(ClipKey),
    Blend { members: Vec<MemberSpec>, synced: bool },
    Space { stops: Vec<StopSpec>, value: f32 },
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

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StopSpec {
    pub source: SourceSpec,
    pub position: f32,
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
            Source::Space { stops, value } => Self::Space { stops: stops.iter().map(stop).collect(), value: *value },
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
                let stop = |it: &StopSpec| Some(Stop::new(it.source.resolve(find)?, it.position));
                Source::Space { stops: stops.iter().filter_map(stop).collect(), value: *value }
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
        }
    }

    fn children_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Clip(_) => Vec::new(),
            Self::Blend { members, .. } => members.iter_mut().map(|member| &mut member.source).collect(),
            Self::Space { stops, .. } => stops.iter_mut().map(|stop| &mut stop.source).collect(),
        }
    }

    /// Lets `keep` change each clip, and removes those that it refuses. Returns whether the source is still of use.
    pub(super) fn retain_clips(&mut self, keep: &mut impl FnMut(&mut ClipKey) -> bool) -> bool {
        let was_nothing = self.is_nothing();
        match self {
            Self::Clip(clip) => return keep(clip),
            Self::Blend { members, .. } => members.retain_mut(|member| member.source.retain_clips(keep)),
            Self::Space { stops, .. } => stops.retain_mut(|stop| stop.source.retain_clips(keep)),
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
