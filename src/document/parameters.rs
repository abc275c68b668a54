//! A recipe's parameters, and keeping all that names one in step with it.

use std::ops::RangeInclusive;

use super::change::{EditError, present};
use super::id_list::Id;
use super::playback::Playback;
use super::source::SteeredAxis;
use crate::anim::{Condition, Input, MAX_NAMED, Parameter};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ParameterSpec {
    pub parameter: Parameter,
    pub drive: Option<DriveKeys>,
}

/// The keys that set a parameter while the user drives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DriveKeys {
    /// W and S.
    Forward,
    /// D and A.
    Sideways,
    /// Space.
    Jump,
    /// E.
    Action,
}

impl ParameterSpec {
    /// Why a parameter cannot be called so, if it cannot.
    pub fn refusal(name: &str) -> Option<String> {
        let rule = "it must be words with single spaces, and no number, \"and\", \"or\", bracket or sign of comparison";
        (!Condition::can_name(name)).then(|| format!("a condition could not name the parameter \"{name}\": {rule}"))
    }
}

impl Playback {
    pub fn parameter_id(&self, name: &str) -> Option<Id> {
        self.parameters.iter().find(|(_, it)| it.parameter.name == name).map(|(id, _)| id)
    }

    fn steered_axes(&self) -> impl Iterator<Item = SteeredAxis<'_>> {
        self.layers.values().flat_map(|layer| layer.cues.values()).flat_map(|cue| cue.source.steered_axes())
    }

    /// Where the members of spaces and planes stand along a parameter.
    fn positions_along(&self, name: &str) -> Vec<f32> {
        self.steered_axes().filter(|axis| axis.parameter == name).flat_map(|axis| axis.positions).collect()
    }

    /// What its slider and its curve span: the members that it moves among or else 0 to 1, and all its values.
    pub fn range_of(&self, ParameterSpec { parameter, .. }: &ParameterSpec) -> RangeInclusive<f32> {
        let mut values = self.positions_along(&parameter.name);
        if values.iter().all(|it| *it == values[0]) {
            values.extend([0.0, 1.0]);
        }
        values.extend(parameter.keys.iter().map(|key| key.1).chain([parameter.value_at(0.0)]));
        values.iter().copied().fold(f32::MAX, f32::min)..=values.iter().copied().fold(f32::MIN, f32::max)
    }

    /// The value for a `push` of the keys, from -2 to 2. One reaches the nearest member that way, and two the farthest.
    pub fn reach_of(&self, name: &str, push: i8) -> f32 {
        let (positions, sign) = (self.positions_along(name), f32::from(push.signum()));
        // A measured position is never quite 0.
        let least = 0.1 * positions.iter().fold(0.0, |most, it| it.abs().max(most));
        let that_way = positions.iter().map(|it| it * sign).filter(|&it| it > least);
        that_way.reduce(if push.abs() > 1 { f32::max } else { f32::min }).map_or(push.into(), |it| it * sign)
    }

    /// Those that keys set. If the user has chosen none, these are the axes of the first space or plane, or else the first.
    pub fn driven_parameters(&self) -> Vec<(Id, ParameterSpec)> {
        let mut all: Vec<(Id, ParameterSpec)> = self.parameters.iter().map(|(id, it)| (id, it.clone())).collect();
        if all.iter().all(|(_, it)| it.drive.is_none()) {
            let first = |across: bool| self.steered_axes().find(|it| it.is_across == across).map(|it| it.parameter);
            let forward = first(false).or(self.parameters.values().next().map(|it| it.parameter.name.as_str()));
            for (_, ParameterSpec { parameter, drive }) in &mut all {
                let roles = [(first(true), DriveKeys::Sideways), (forward, DriveKeys::Forward)];
                *drive = roles.into_iter().find(|(name, _)| *name == Some(&parameter.name)).map(|(_, keys)| keys);
            }
        }
        all.retain(|(_, it)| it.drive.is_some());
        all
    }

    /// Adds it, or replaces the one with this id. All that named that one follows a new name.
    pub(super) fn set_parameter(&mut self, id: Id, new: ParameterSpec) -> Result<(), EditError> {
        let name = new.parameter.name.clone();
        if let Some(refusal) = ParameterSpec::refusal(&name) {
            return Err(EditError::Unfit(refusal));
        }
        if self.parameter_id(&name).is_some_and(|other| other != id) {
            return Err(EditError::Unfit(format!("there is already a parameter \"{name}\"")));
        }
        if self.parameters.get(id).is_none() && self.parameters.len() < MAX_NAMED {
            self.parameters.push(id, new.clone());
        }
        let old = std::mem::replace(present(self.parameters.get_mut(id))?, new).parameter.name;
        self.replace_mentions(&old, &Input::Parameter(name));
        Ok(())
    }

    /// Spaces and planes keep the value that it started with. Its switches go with it.
    pub(super) fn remove_parameter(&mut self, id: Id) -> bool {
        let Some(ParameterSpec { parameter, .. }) = self.parameters.remove(id) else { return false };
        self.replace_mentions(&parameter.name, &Input::Fixed(parameter.value_at(0.0)));
        true
    }

    fn replace_mentions(&mut self, old: &str, new: &Input) {
        // Returns whether the mention stays.
        let rename = |name: &mut String| {
            let is_old = name == old;
            new.parameter().filter(|_| is_old).inspect(|new| *name = (*new).to_owned()).is_some() || !is_old
        };
        let replace_factor = |factor: &mut Option<String>| _ = factor.take_if(|name| !rename(name));
        self.ik.values_mut().for_each(|chain| replace_factor(&mut chain.weight_parameter));
        for layer in self.layers.values_mut() {
            replace_factor(&mut layer.settings.weight_parameter);
            layer.morph_parameters.retain(|_, name| rename(name));
            layer.switches.retain(|switch| switch.when.parameters_mut().into_iter().all(rename));
            for cue in layer.cues.values_mut() {
                replace_factor(&mut cue.speed_parameter);
                cue.source.for_inputs(&mut |input| {
                    if input.parameter() == Some(old) {
                        *input = new.clone();
                    }
                });
            }
        }
    }
}
