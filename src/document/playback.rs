//! The half of a recipe that says what plays. Each `Spec` is the mixer's type of that name, with keys for indices.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

use glam::{Quat, Vec3};

use super::accept::Acceptance;
use super::id_list::{Id, IdList};
use super::keys::{ClipKey, Key, Keyed, Keys, MorphKey};
use super::parameters::ParameterSpec;
use super::source::SourceSpec;
use super::states::StateSpec;
use crate::anim::{Cue, Ease, IkGoal, LayerMode, RootMotion, Source, SpringSettings, Switch, Wait};
use crate::model::{ClipId, Skinning};

/// It resolves against any build at once, so a change to it never waits.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Playback {
    pub layers: IdList<LayerSpec>,
    /// Whatever names a parameter names one of these.
    pub parameters: IdList<ParameterSpec>,
    /// Made in the Clip view, where they play like clips. They follow no parameter.
    pub blends: IdList<SourceSpec>,
    /// Each in its clip as that was before any edit. A clip that has none here has those of its file, unless the next two
    /// fields say otherwise.
    pub markers: IdList<MarkerSpec>,
    pub ignores_file_markers: bool,
    /// The clips whose file's markers the user has deleted.
    pub unmarked: BTreeSet<ClipKey>,
    pub transitions: IdList<TransitionSpec>,
    pub ik: IdList<IkSpec>,
    /// Rotations made by hand, each about its joint's own axes.
    pub turns: Vec<(Key, Quat)>,
    /// Whether an avatar's own springs swing. Setups from before there were springs do not say, and so keep their poses.
    pub uses_file_springs: bool,
    /// Each joint swings, with all below it.
    pub springs: Vec<(Key, SpringSettings)>,
    /// The bones that springs keep clear of, each with its radius.
    pub colliders: Vec<(Key, f32)>,
    pub root_motion: RootMotion,
    pub root: Option<Key>,
    /// `None` is the model's own.
    pub skinning: Option<Skinning>,
    pub max_influences: Option<NonZeroUsize>,
    /// The part of the timeline that the Mix view plays; the start is before the end.
    pub loop_range_s: Option<[f64; 2]>,
    /// Parts that are not drawn.
    pub hidden: BTreeSet<Key>,
    /// Parts that are drawn although their file hides them.
    pub shown: BTreeSet<Key>,
    /// Findings that are intended.
    pub accepted: IdList<Acceptance>,
}

impl Playback {
    pub fn has_cues(&self) -> bool {
        self.layers.values().any(|layer| !layer.cues.is_empty())
    }

    pub fn cue(&self, id: Id) -> Option<&CueSpec> {
        self.layers.values().find_map(|layer| layer.cues.get(id))
    }

    /// The layer that is this, or has it as a cue or a switch.
    pub fn layer_with(&self, id: Id) -> Option<(Id, &LayerSpec)> {
        self.layers.iter().find(|(own, it)| *own == id || it.cues.get(id).is_some() || it.switches.get(id).is_some())
    }

    pub fn switch(&self, id: Id) -> Option<&Switch> {
        self.layers.values().find_map(|layer| layer.switches.get(id))
    }

    /// Those of all cues and switches.
    pub(super) fn waits_mut(&mut self) -> impl Iterator<Item = &mut Option<Wait>> {
        self.layers.values_mut().flat_map(|LayerSpec { cues, switches, .. }| {
            cues.values_mut().map(|cue| &mut cue.wait).chain(switches.values_mut().map(|switch| &mut switch.wait))
        })
    }

    /// Lets `keep` change every mention of a clip, and removes whatever depends on one that it refuses.
    pub(super) fn retain_clips(&mut self, keep: &mut impl FnMut(&mut ClipKey) -> bool) {
        self.layers.values_mut().for_each(|layer| layer.cues.retain(|cue| cue.source.retain_clips(keep)));
        self.layers.values_mut().for_each(LayerSpec::drop_loose_switches);
        self.blends.retain(|blend| blend.retain_clips(keep));
        self.markers.retain(|marker| keep(&mut marker.clip));
        self.transitions.retain(|row| row.from.iter_mut().chain(&mut row.to).chain([&mut row.via]).all(&mut *keep));
        self.accepted.retain(|it| it.clip.iter_mut().all(&mut *keep));
        let unmarked = std::mem::take(&mut self.unmarked).into_iter();
        self.unmarked = unmarked.filter_map(|mut clip| keep(&mut clip).then_some(clip)).collect();
    }
}

/// Weights that a layer keys at all times.
pub(crate) type Held<K> = Vec<(K, f32)>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LayerSpec {
    pub settings: LayerSettings,
    pub cues: IdList<CueSpec>,
    /// Each is between two of its states.
    pub switches: IdList<Switch>,
    pub morphs: Held<MorphKey>,
    /// The parameters that multiply some of those weights.
    pub morph_parameters: BTreeMap<MorphKey, String>,
    /// An avatar's expressions and gaze, by name.
    pub expressions: Held<Key>,
}

impl LayerSpec {
    /// An unmasked layer of weight 1.
    pub fn new(name: &str, mode: LayerMode, cues: impl IntoIterator<Item = CueSpec>) -> Self {
        let settings = LayerSettings {
            name: name.to_owned(),
            mode,
            weight: 1.0,
            weight_parameter: None,
            mask: None,
            except: Vec::new(),
            mute: false,
            solo: false,
        };
        let (switches, morphs, morph_parameters, expressions) = Default::default();
        Self { settings, cues: cues.into_iter().collect(), switches, morphs, morph_parameters, expressions }
    }

    /// A morph that it no longer holds follows no parameter either.
    pub(super) fn drop_loose_morph_parameters(&mut self) {
        self.morph_parameters.retain(|morph, _| self.morphs.iter().any(|(held, _)| held == morph));
    }

    pub fn holds_values(&self) -> bool {
        !(self.morphs.is_empty() && self.expressions.is_empty())
    }
}

/// All of a layer but what it plays.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LayerSettings {
    pub name: String,
    pub mode: LayerMode,
    pub weight: f32,
    pub weight_parameter: Option<String>,
    pub mask: Option<Vec<Key>>,
    pub except: Vec<Key>,
    pub mute: bool,
    pub solo: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CueSpec {
    pub source: SourceSpec,
    pub at_s: f64,
    pub fade_s: f64,
    pub ease: Ease,
    pub speed: f64,
    pub speed_parameter: Option<String>,
    pub phase: Option<f64>,
    pub looping: bool,
    pub wait: Option<Wait>,
    /// A state has no time, fade, ease or wait of its own.
    pub state: Option<StateSpec>,
}

impl CueSpec {
    /// As [`Cue::new`].
    pub fn new(source: SourceSpec, at_s: f64, fade_s: f64) -> Self {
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
            state: None,
        }
    }

    pub fn of(cue: &Cue, keys: &Keys) -> Self {
        let Cue { at_s, fade_s, ease, speed, phase, looping, .. } = *cue;
        Self {
            source: SourceSpec::of(&cue.source, keys),
            at_s,
            fade_s,
            ease,
            speed,
            phase,
            looping,
            speed_parameter: cue.speed_parameter.clone(),
            wait: cue.wait.clone(),
            state: None,
        }
    }

    /// The mixer's cue, given what its source resolves to.
    pub(super) fn playing(&self, source: Source) -> Cue {
        let Self { at_s, fade_s, ease, speed, phase, looping, .. } = *self;
        Cue {
            source,
            at_s,
            fade_s,
            ease,
            speed,
            phase,
            looping,
            speed_parameter: self.speed_parameter.clone(),
            wait: self.wait.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MarkerSpec {
    pub clip: ClipKey,
    pub name: String,
    pub time_s: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TransitionSpec {
    /// `None` is any clip. So is [`Self::ANY`], unless a clip has that very name.
    pub from: Option<ClipKey>,
    pub to: Option<ClipKey>,
    pub via: ClipKey,
    pub fade_s: f64,
}

impl TransitionSpec {
    pub const ANY: &str = "*";

    /// The clip that `from` or `to` names, or `None` if it stands for any.
    pub fn named<'a>(side: &'a Option<ClipKey>, keys: &Keys) -> Option<&'a ClipKey> {
        side.as_ref().filter(|key| **key != ClipKey::listed(Self::ANY) || ClipId::find(key, keys).is_some())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct IkSpec {
    pub tip: Key,
    /// `None` is two for reaching, or as many as there are; and none for looking.
    pub bones: Option<usize>,
    pub target: Vec3,
    pub follows: Option<Key>,
    pub goal: IkGoal,
    pub weight: f32,
    pub weight_parameter: Option<String>,
}

impl IkSpec {
    /// At full weight, with the usual bones.
    pub fn new(tip: Key, target: Vec3, goal: IkGoal) -> Self {
        Self { tip, bones: None, target, follows: None, goal, weight: 1.0, weight_parameter: None }
    }

    /// How many bones it asks for, where its tip has `above` joints above it.
    pub fn bone_count(&self, above: usize) -> usize {
        self.bones.unwrap_or(if let IkGoal::Reach { .. } = self.goal { above.min(2) } else { 0 })
    }
}
