//! The ways in which a recipe changes. Each touches only what it names, so whatever does not resolve is left alone.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use glam::Quat;

use super::accept::Acceptance;
use super::build::Built;
use super::edits::Edit;
use super::id_list::Id;
use super::keys::{ClipKey, Key, Keyed, Keys, MorphKey};
use super::lost::Lost;
use super::origin::FileKey;
use super::parameters::ParameterSpec;
use super::playback::{CueSpec, Held, IkSpec, LayerSettings, LayerSpec, MarkerSpec, Playback, TransitionSpec};
use super::problem::{Missing, Problem};
use super::recipe::{File, Prop, Recipe, RetargetSpec};
use super::source::SourceSpec;
use super::{edit_changes, markers};
use crate::anim::{self, LayerMode, MAX_MAGNITUDE, RootMotion, SpringSettings, Switch, Wait};
use crate::edit::Refusal;
use crate::import::Options;
use crate::model::{ClipId, Control, MorphId, NodeId, PartId, Skinning};

const MORPH_LAYER: &str = "Morph sliders";

/// A variant that starts with `Add` takes a fresh id, so that its sender can go on to select the new thing.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Change {
    /// With the names that their clips could be listed under.
    AddFiles(Vec<File>, Vec<String>),
    RemoveFile(FileKey),
    Attach(FileKey, bool),
    Retarget(FileKey, Option<RetargetSpec>),
    /// Hangs an added file on a joint, or with `None` takes it off.
    Prop(FileKey, Option<Prop>),
    /// Reads a file with other choices.
    Import(FileKey, Box<Options>),
    Locate(Lost, PathBuf),
    AddEdits(Vec<(Id, Edit)>),
    Edit(Id, Edit),

    AddLayer(Id, LayerSpec),
    Layer(Id, LayerSettings),
    /// By this many places towards the end.
    MoveLayer(Id, isize),
    AddCue {
        layer: Id,
        id: Id,
        cue: CueSpec,
    },
    Cue(Id, CueSpec),
    /// Turns a layer's cues into states. One with no cue gets a state that plays this.
    UseStates(Id, SourceSpec),
    /// Makes a state its layer's first.
    StartState(Id),
    AddSwitch {
        layer: Id,
        id: Id,
        switch: Switch,
    },
    Switch(Id, Switch),
    /// Adds it, or replaces the one with this id.
    Parameter(Id, ParameterSpec),
    /// Parameters as the user has driven them. The take plays whole, and adds up its travel.
    Record(Vec<(Id, ParameterSpec)>),
    AddBlend(Id, SourceSpec),
    Blend(Id, SourceSpec),
    AddMarker(Id, MarkerSpec),
    Marker(Id, MarkerSpec),
    AddTransition(Id, TransitionSpec),
    Transition(Id, TransitionSpec),
    AddIk(Id, IkSpec),
    Ik(Id, IkSpec),
    Accept(Id, Acceptance),
    /// An edit, layer, cue, switch, parameter, blend, marker, transition, IK chain or acceptance.
    Remove(Id),

    /// Holds a morph at a weight, or with `None` leaves it to the clips again.
    HoldMorph(MorphKey, Option<f32>),
    /// The same for an avatar's expression or gaze.
    HoldExpression(Key, Option<f32>),
    /// Multiplies a morph's weight on a layer by a parameter, or by none. The layer starts to hold it if need be.
    DriveMorph {
        layer: Id,
        morph: MorphKey,
        parameter: Option<String>,
    },
    UseFileSprings(bool),
    /// Makes a joint and all below it swing, or with `None` stop.
    Spring(Key, Option<SpringSettings>),
    /// Gives a bone a radius that springs keep clear of, or none.
    Collider(Key, Option<f32>),
    /// Sets a joint's whole turn by hand, or with `None` takes it back.
    Turn(Key, Option<Quat>),
    ResetTurns,
    /// Each of these parts, and whether to show it.
    ShowParts(Vec<(Key, bool)>),
    RootMotion(RootMotion),
    Root(Option<Key>),
    Skinning(Skinning),
    MaxInfluences(Option<NonZeroUsize>),
    LoopRange(Option<[f64; 2]>),
    /// Gives up waiting for something: removes whatever has this problem.
    Forget(Problem),
}

/// Why a change was not made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum EditError {
    #[error("what was being changed is no longer there")]
    Gone,
    #[error("there is no clip {clip}")]
    NoSuchClip { clip: ClipKey },
    /// Such as a name that cannot be used, or a layer that could not be played out.
    #[error("{0}")]
    Unfit(String),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Mixer(#[from] anim::Error),
}

impl Change {
    pub fn add_edits(edits: impl IntoIterator<Item = Edit>) -> Self {
        Self::AddEdits(edits.into_iter().map(|edit| (Id::fresh(), edit)).collect())
    }

    /// What follows "Undo" in the menu. `before` is the recipe that it applies to.
    pub fn name(&self, before: &Recipe) -> &'static str {
        let playback = &before.playback;
        match self {
            Self::AddFiles(files, _) if files.iter().any(|file| file.prop.is_some()) => "hanging a prop",
            Self::Prop(..) => "changing a prop",
            Self::AddFiles(..) => "adding clips",
            Self::RemoveFile(_) => "removing a file",
            Self::Attach(_, true) => "attaching meshes",
            Self::Attach(_, false) => "detaching meshes",
            Self::Retarget(..) => "changing the retargeting",
            Self::Import(..) => "changing how a file is read",
            Self::Locate(..) => "locating a file",
            Self::AddEdits(edits) => {
                let mut kinds = edits.iter().map(|(_, edit)| edit.rule.words().doing);
                kinds.next().filter(|first| kinds.all(|other| other == *first)).unwrap_or("the repairs")
            }
            Self::Edit(..) => "changing an edit",
            Self::Remove(id) if before.rig.edits.get(*id).is_some() => "deleting an edit",
            Self::AddLayer(..) => "adding a layer",
            Self::Layer(..) => "changing a layer",
            Self::MoveLayer(..) => "moving a layer",
            Self::UseStates(..) => "turning to states",
            Self::AddCue { layer, .. } if playback.layers.get(*layer).is_some_and(LayerSpec::has_states) => {
                "adding a state"
            }
            Self::Cue(_, CueSpec { state: Some(_), .. }) | Self::StartState(_) => "changing a state",
            Self::Remove(id) if playback.cue(*id).is_some_and(|cue| cue.state.is_some()) => "deleting a state",
            Self::AddSwitch { .. } => "adding a switch",
            Self::Switch(..) => "changing a switch",
            Self::Remove(id) if playback.switch(*id).is_some() => "deleting a switch",
            Self::Record(_) => "driving",
            Self::Parameter(id, _) if playback.parameters.get(*id).is_none() => "adding a parameter",
            Self::Parameter(..) => "changing a parameter",
            Self::Remove(id) if playback.parameters.get(*id).is_some() => "deleting a parameter",
            Self::AddCue { .. } => "adding a cue",
            Self::Cue(..) => "changing a cue",
            Self::AddBlend(..) => "making a blend",
            Self::Blend(..) => "changing a blend",
            Self::AddMarker(..) => "adding a marker",
            Self::Marker(..) => "changing a marker",
            Self::AddTransition(..) => "adding a transition",
            Self::Transition(..) => "changing a transition",
            Self::AddIk(..) => "adding an IK chain",
            Self::Ik(..) => "changing an IK chain",
            Self::Remove(id) if playback.layers.get(*id).is_some() => "deleting a layer",
            Self::Remove(id) if playback.cue(*id).is_some() => "deleting a cue",
            Self::Remove(id) if playback.blends.get(*id).is_some() => "deleting a blend",
            Self::Remove(id) if playback.transitions.get(*id).is_some() => "deleting a transition",
            Self::Remove(id) if playback.ik.get(*id).is_some() => "deleting an IK chain",
            Self::Accept(..) => "accepting a finding",
            Self::Remove(id) if playback.accepted.get(*id).is_some() => "taking back an acceptance",
            Self::Remove(_) => "deleting a marker",
            Self::HoldMorph(_, Some(_)) | Self::DriveMorph { .. } => "setting a morph",
            Self::HoldMorph(_, None) => "letting a morph go",
            Self::HoldExpression(_, Some(_)) => "setting an expression",
            Self::HoldExpression(_, None) => "letting an expression go",
            Self::UseFileSprings(_) | Self::Spring(..) => "changing the springs",
            Self::Collider(..) => "changing a collider",
            Self::Turn(_, Some(_)) => "turning a joint",
            Self::Turn(_, None) | Self::ResetTurns => "resetting turned joints",
            Self::ShowParts(parts) if parts.iter().all(|(_, shown)| *shown) => "showing parts",
            Self::ShowParts(_) => "hiding parts",
            Self::RootMotion(_) | Self::Root(_) => "changing the root motion",
            Self::Skinning(_) | Self::MaxInfluences(_) => "changing the skinning",
            Self::LoopRange(_) => "changing the loop range",
            Self::Forget(_) => "removing what was unresolved",
        }
    }

    /// `built` is the model on show, which tells when two keys mean the same thing. After an error, drop the recipe.
    pub fn apply(self, recipe: &mut Recipe, built: &Built) -> Result<(), EditError> {
        let (playback, keys) = (&mut recipe.playback, &built.keys);
        match self {
            Self::AddFiles(files, clip_names) => add_files(recipe, files, &clip_names, built),
            Self::RemoveFile(file) => remove_file(recipe, &file, keys)?,
            Self::Attach(file, attach) => file_mut(recipe, &file)?.attach = attach,
            Self::Retarget(file, spec) => set_retarget(recipe, &file, spec, built)?,
            Self::Prop(file, prop) => file_mut(recipe, &file)?.prop = prop,
            Self::Import(file, options) => set_options(recipe, &file, *options, built)?,
            Self::Locate(lost, found) => recipe.locate(&lost, &found),
            Self::AddEdits(edits) => {
                edits.into_iter().try_for_each(|(id, edit)| edit_changes::add(recipe, id, edit, built))?
            }
            Self::Edit(id, edit) => *present(recipe.rig.edits.get_mut(id))? = edit,

            Self::AddLayer(id, layer) => playback.layers.push(id, layer),
            Self::Layer(id, settings) => present(playback.layers.get_mut(id))?.settings = settings,
            Self::MoveLayer(id, by) => {
                let from = present(playback.layers.position(id))?;
                playback.layers.swap(from, from.saturating_add_signed(by).min(playback.layers.len() - 1));
            }
            Self::AddCue { layer, id, cue } => present(playback.layers.get_mut(layer))?.add_cue(id, cue),
            Self::Cue(id, cue) => layer_with(playback, id)?.set_cue(id, cue)?,
            Self::UseStates(layer, first) => layer_with(playback, layer)?.use_states(first),
            Self::StartState(id) => {
                let cues = &mut layer_with(playback, id)?.cues;
                cues.swap(0, present(cues.position(id))?);
            }
            Self::AddSwitch { layer, id, switch } => layer_with(playback, layer)?.switches.push(id, switch),
            Self::Switch(id, switch) => *present(layer_with(playback, id)?.switches.get_mut(id))? = switch,
            Self::Parameter(id, parameter) => playback.set_parameter(id, parameter)?,
            Self::Record(driven) => {
                (playback.root_motion, playback.loop_range_s) = (RootMotion::Accumulate, None);
                driven.into_iter().try_for_each(|(id, it)| playback.set_parameter(id, it))?
            }
            Self::AddBlend(id, blend) => playback.blends.push(id, blend),
            Self::Blend(id, blend) => *present(playback.blends.get_mut(id))? = blend,
            Self::AddMarker(id, marker) => markers::add(recipe, id, marker, built),
            Self::Marker(id, marker) => markers::set(recipe, id, Some(marker), built)?,
            Self::AddTransition(id, row) => playback.transitions.push(id, row),
            Self::Transition(id, row) => *present(playback.transitions.get_mut(id))? = row,
            Self::AddIk(id, chain) => playback.ik.push(id, chain),
            Self::Ik(id, chain) => *present(playback.ik.get_mut(id))? = chain,
            Self::Accept(id, acceptance) => playback.accepted.push(id, acceptance),
            Self::Remove(id) => remove(recipe, id, built)?,

            Self::HoldMorph(morph, weight) => hold::<MorphId>(playback, |it| &mut it.morphs, morph, weight, keys),
            Self::HoldExpression(name, weight) => {
                hold::<Control>(playback, |it| &mut it.expressions, name, weight, keys)
            }
            Self::DriveMorph { layer, morph, parameter } => drive_morph(layer_with(playback, layer)?, morph, parameter),
            Self::UseFileSprings(swing) => playback.uses_file_springs = swing,
            Self::Spring(joint, settings) => set_for_joint(&mut playback.springs, joint, settings, keys),
            Self::Collider(joint, radius) => set_for_joint(&mut playback.colliders, joint, radius, keys),
            Self::Turn(joint, turn) => set_for_joint(&mut playback.turns, joint, turn.map(Quat::normalize), keys),
            Self::ResetTurns => playback.turns.clear(),
            Self::ShowParts(parts) => show_parts(playback, parts, keys),
            Self::RootMotion(mode) => playback.root_motion = mode,
            Self::Root(root) => playback.root = root,
            Self::Skinning(method) => playback.skinning = Some(method),
            Self::MaxInfluences(most) => playback.max_influences = most,
            Self::LoopRange(range_s) => playback.loop_range_s = range_s,
            Self::Forget(problem) => forget(recipe, &problem),
        }
        for layer in recipe.playback.layers.values_mut() {
            layer.drop_loose_switches();
            layer.drop_loose_morph_parameters();
        }
        Ok(())
    }
}

fn layer_with(playback: &mut Playback, id: Id) -> Result<&mut LayerSpec, EditError> {
    let (layer, _) = present(playback.layer_with(id))?;
    present(playback.layers.get_mut(layer))
}

fn drive_morph(layer: &mut LayerSpec, morph: MorphKey, parameter: Option<String>) {
    if layer.morphs.iter().all(|(held, _)| *held != morph) {
        layer.morphs.push((morph.clone(), 1.0));
    }
    layer.morph_parameters.remove(&morph);
    layer.morph_parameters.extend(parameter.map(|name| (morph, name)));
}

pub(super) fn present<T>(found: Option<T>) -> Result<T, EditError> {
    found.ok_or(EditError::Gone)
}

/// Whether two keys are spelled alike, or lead to one thing.
fn same<T: Keyed<Key: PartialEq> + PartialEq>(a: &T::Key, b: &T::Key, keys: &Keys) -> bool {
    a == b || T::find(a, keys).is_some_and(|found| Some(found) == T::find(b, keys))
}

fn file_mut<'a>(recipe: &'a mut Recipe, key: &FileKey) -> Result<&'a mut File, EditError> {
    present(recipe.rig.position_of(key)).map(|at| &mut recipe.rig.files[at])
}

/// A key that is only a name that the new files contest has to say its file, or it could come to mean their clip.
fn add_files(recipe: &mut Recipe, files: Vec<File>, clip_names: &[String], built: &Built) {
    files.into_iter().for_each(|file| recipe.rig.add(file));
    let Some(first) = built.files.first() else { return };
    recipe.retain_clips(|key| {
        let is_contested = key.file.is_none() && clip_names.iter().any(|name| **name == *key.name);
        if is_contested && ClipId::find(key, &built.keys).is_some_and(|clip| first.clips.contains(&clip.0)) {
            key.file = Some(first.key.clone());
        }
        true
    });
}

/// What uses its clips stays, unresolved, and works again if the file is added again.
fn remove_file(recipe: &mut Recipe, removed: &FileKey, keys: &Keys) -> Result<(), EditError> {
    let at = present(recipe.rig.position_of(removed).filter(|&at| at > 0))?;
    recipe.rig.files.remove(at);
    let listings_left = recipe.rig.files.iter().filter(|file| file.origin == removed.origin).count();
    recipe.retain_clips(|key| {
        // Other clips may now be listed under other names, so a key that is only such a name has to say its file.
        if let Some(clip) = ClipId::find(key, keys).filter(|_| key.file.is_none()) {
            *key = clip.key(keys);
        }
        if let Some(file) = key.file.as_mut().filter(|file| file.origin == removed.origin) {
            if file.repeat == removed.repeat {
                file.repeat = listings_left;
            } else if (removed.repeat..=listings_left).contains(&file.repeat) {
                file.repeat -= 1;
            }
        }
        true
    });
    Ok(())
}

/// Retargeted files of one skeleton share their joint map. One that joins them takes it, and a change goes to all.
fn set_retarget(
    recipe: &mut Recipe,
    key: &FileKey,
    mut spec: Option<RetargetSpec>,
    built: &Built,
) -> Result<(), EditError> {
    let (at, keys) = (present(recipe.rig.position_of(key))?, recipe.rig.file_keys());
    let is_alike = |other: &FileKey| {
        other != key && built.file(key).zip(built.file(other)).is_some_and(|(a, b)| a.has_skeleton_of(b))
    };
    let before = recipe.rig.files[at].retarget.take();
    let alike = recipe.rig.files.iter_mut().zip(&keys).filter(|(_, key)| is_alike(key));
    let mut alike = alike.filter_map(|(file, _)| file.retarget.as_mut());
    match (&mut spec, before) {
        (Some(spec), None) if *spec == RetargetSpec::default() => *spec = alike.next().cloned().unwrap_or_default(),
        (Some(spec), Some(before)) if spec.joints != before.joints => {
            alike.for_each(|other| other.joints.clone_from(&spec.joints))
        }
        _ => {}
    }
    recipe.rig.files[at].retarget = spec;
    Ok(())
}

/// A marker stays on its frame when its clip is read at another tick rate.
fn set_options(recipe: &mut Recipe, file: &FileKey, options: Options, built: &Built) -> Result<(), EditError> {
    let new_rate = options.tick_rate;
    let old = std::mem::replace(&mut file_mut(recipe, file)?.options, options);
    let old_rate = old.tick_rate.or(built.file(file).and_then(|report| report.keys.model().choices.tick_rate));
    let Some(stretch) = old_rate.zip(new_rate).map(|(old, new)| old / new) else { return Ok(()) };
    for marker in recipe.playback.markers.values_mut() {
        if ClipId::find(&marker.clip, &built.keys).is_some_and(|clip| built.file_of(clip).key == *file) {
            marker.time_s = (marker.time_s * stretch).min(MAX_MAGNITUDE);
        }
    }
    Ok(())
}

fn remove(recipe: &mut Recipe, id: Id, built: &Built) -> Result<(), EditError> {
    if recipe.rig.edits.get(id).is_some() {
        edit_changes::remove(recipe, id, built);
        return Ok(());
    }
    let playback = &mut recipe.playback;
    let removed = playback.layers.remove(id).is_some()
        || playback
            .layers
            .values_mut()
            .any(|layer| layer.cues.remove(id).is_some() || layer.switches.remove(id).is_some())
        || playback.remove_parameter(id)
        || playback.blends.remove(id).is_some()
        || playback.transitions.remove(id).is_some()
        || playback.ik.remove(id).is_some()
        || playback.accepted.remove(id).is_some();
    if removed { Ok(()) } else { markers::set(recipe, id, None, built) }
}

/// `None` takes the joint off the list.
fn set_for_joint<T>(list: &mut Vec<(Key, T)>, joint: Key, value: Option<T>, keys: &Keys) {
    match (list.iter().position(|(it, _)| same::<NodeId>(it, &joint, keys)), value) {
        (Some(at), Some(value)) => list[at].1 = value,
        (None, Some(value)) => list.push((joint, value)),
        (_, None) => list.retain(|(it, _)| !same::<NodeId>(it, &joint, keys)),
    }
}

/// A weight goes to the top layer that already has it, or else to the sliders' own layer, which goes once it is empty.
/// `held_by` gives a layer's list of that kind.
fn hold<T: Keyed<Key: PartialEq> + PartialEq>(
    playback: &mut Playback,
    held_by: fn(&mut LayerSpec) -> &mut Held<T::Key>,
    slider: T::Key,
    weight: Option<f32>,
    keys: &Keys,
) {
    let (layers, is_it) = (&mut playback.layers, |key: &T::Key| same::<T>(key, &slider, keys));
    let Some(weight) = weight else {
        layers.values_mut().for_each(|layer| held_by(layer).retain(|(key, _)| !is_it(key)));
        return layers.retain(|it| it.settings.name != MORPH_LAYER || it.holds_values() || !it.cues.is_empty());
    };
    if let Some(held) = layers.values_mut().flat_map(held_by).rfind(|(key, _)| is_it(key)) {
        held.1 = weight;
        return;
    }
    let is_for_sliders = |layer: &LayerSpec| layer.settings.name == MORPH_LAYER || layer.holds_values();
    if !layers.values().any(is_for_sliders) {
        layers.push(Id::fresh(), LayerSpec::new(MORPH_LAYER, LayerMode::Override, []));
    }
    if let Some(layer) = layers.values_mut().rfind(|layer| is_for_sliders(layer)) {
        held_by(layer).push((slider, weight));
    }
}

/// Only what differs from the file is noted.
fn show_parts(playback: &mut Playback, parts: Vec<(Key, bool)>, keys: &Keys) {
    let named: std::collections::BTreeSet<PartId> =
        parts.iter().filter_map(|(key, _)| PartId::find(key, keys)).collect();
    for list in [&mut playback.hidden, &mut playback.shown] {
        list.retain(|key| PartId::find(key, keys).is_none_or(|part| !named.contains(&part)));
    }
    let in_file = keys.model().parts_on_show();
    for (key, is_shown) in parts {
        if is_shown != PartId::find(&key, keys).is_none_or(|part| in_file[part.0]) {
            if is_shown { &mut playback.shown } else { &mut playback.hidden }.insert(key);
        }
    }
}

fn forget(recipe: &mut Recipe, problem: &Problem) {
    let playback = &mut recipe.playback;
    match problem {
        Problem::Missing(Missing::Clip(clip)) => recipe.retain_clips(|key| key != clip),
        Problem::Missing(Missing::Joint(joint)) => {
            // A mask that is left empty touches nothing, as it did while its joints were missing.
            let masks = playback.layers.values_mut().filter_map(|layer| layer.settings.mask.as_mut());
            masks.for_each(|mask| mask.retain(|key| key != joint));
            playback.layers.values_mut().for_each(|layer| layer.settings.except.retain(|key| key != joint));
            playback.ik.retain(|chain| chain.tip != *joint && chain.follows.as_ref() != Some(joint));
            recipe.rig.files.iter_mut().for_each(|file| _ = file.prop.take_if(|prop| prop.joint == *joint));
            playback.turns.retain(|(key, _)| key != joint);
            playback.springs.retain(|(key, _)| key != joint);
            playback.colliders.retain(|(key, _)| key != joint);
            playback.root.take_if(|root| root == joint);
            recipe.rig.edits.retain(|edit| edit.rule.joint() != Some(joint));
        }
        Problem::Missing(Missing::Part(part)) => {
            playback.hidden.remove(part);
            playback.shown.remove(part);
            recipe.rig.edits.retain(|edit| edit.rule.part() != Some(part));
            playback.layers.values_mut().for_each(|layer| layer.morphs.retain(|(key, _)| key.part != *part));
        }
        Problem::Missing(Missing::Morph(morph)) => {
            playback.layers.values_mut().for_each(|layer| layer.morphs.retain(|(key, _)| key != morph));
        }
        Problem::Missing(Missing::Expression(name)) => {
            playback.layers.values_mut().for_each(|layer| layer.expressions.retain(|(key, _)| key != name));
        }
        Problem::Missing(Missing::Marker(name)) => {
            playback.waits_mut().for_each(|wait| _ = wait.take_if(|wait| *wait == Wait::Marker(name.clone())));
        }
        &Problem::Unplayable { layer, switch, .. } => {
            let Some(layer) = playback.layers.values_mut().nth(layer) else { return };
            match switch.and_then(|at| layer.switches.iter().nth(at)).map(|(id, _)| id) {
                Some(id) => _ = layer.switches.remove(id),
                None => layer.cues = Default::default(),
            }
        }
        Problem::TooManyMarkers => (playback.markers, playback.ignores_file_markers) = (Default::default(), true),
        Problem::ChainTooLong { tip, above } => playback.ik.retain(|it| it.tip != *tip || it.bones <= Some(*above)),
        Problem::BadEdit { at, clip, .. } => {
            let mut places = 0..;
            let is_left = |edit: &mut Edit| clip.is_some() && edit.retain_clips(|key| Some(&*key) != clip.as_ref());
            recipe.rig.edits.retain(|edit| places.next() != Some(*at) || is_left(edit));
        }
    }
}
