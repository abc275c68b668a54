//! A recipe's states. Each is a cue with a name, by which its layer's switches know it.

use glam::Vec2;

use super::change::EditError;
use super::id_list::Id;
use super::names::free_name;
use super::playback::{CueSpec, LayerSpec};
use super::source::SourceSpec;
use crate::anim::Ease;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StateSpec {
    pub name: String,
    /// Where the user put it in the graph, from 0 to 1 across and down.
    pub place: Option<Vec2>,
}

impl LayerSpec {
    /// If any of its cues is a state, all are.
    pub fn has_states(&self) -> bool {
        self.states().next().is_some()
    }

    /// The first is the start.
    pub fn states(&self) -> impl Iterator<Item = (Id, &StateSpec)> {
        self.cues.iter().map_while(|(id, cue)| Some((id, cue.state.as_ref()?)))
    }

    fn has_state(&self, name: &str) -> bool {
        self.states().any(|(_, state)| state.name == name)
    }

    /// On a layer of states, or if it is one itself, a cue joins as a state with a name of its own.
    pub(super) fn add_cue(&mut self, id: Id, mut cue: CueSpec) {
        if self.has_states() || cue.state.is_some() {
            let first_clip = cue.source.first_clip().map_or("state", |clip| &clip.name);
            let stem = cue.state.as_ref().map(|it| it.name.as_str()).filter(|it| !it.is_empty()).unwrap_or(first_clip);
            let name = free_name(stem, |name| name == ANY_STATE || self.has_state(name));
            let state = Some(StateSpec { name, place: cue.state.as_ref().and_then(|it| it.place) });
            cue = CueSpec { state, at_s: 0.0, fade_s: 0.0, ease: Ease::Linear, wait: None, ..cue };
        }
        self.cues.push(id, cue);
    }

    /// Turns its cues into states, or if it has none, gives it one that plays `first`.
    pub(super) fn use_states(&mut self, first: SourceSpec) {
        let mut cues: Vec<(Id, CueSpec)> =
            std::mem::take(&mut self.cues).iter().map(|(id, it)| (id, it.clone())).collect();
        cues.sort_by(|a, b| a.1.at_s.total_cmp(&b.1.at_s));
        cues.extend(cues.is_empty().then(|| (Id::fresh(), CueSpec::new(first, 0.0, 0.0))));
        for (id, mut cue) in cues {
            cue.state.get_or_insert(StateSpec { name: String::new(), place: None });
            self.add_cue(id, cue);
        }
    }

    /// Switches follow a state's new name. `id` must be one of this layer's cues.
    pub(super) fn set_cue(&mut self, id: Id, cue: CueSpec) -> Result<(), EditError> {
        let name_of = |cue: &CueSpec| cue.state.as_ref().map(|state| state.name.clone());
        let names = self.cues.get(id).and_then(name_of).zip(name_of(&cue));
        if let Some((old, new)) = names.filter(|(old, new)| old != new) {
            if new.is_empty() || new == ANY_STATE || self.has_state(&new) {
                return Err(EditError::Unfit(format!("a state needs a name of its own, which \"{new}\" is not")));
            }
            let ends = self.switches.values_mut().flat_map(|switch| switch.from.iter_mut().chain([&mut switch.to]));
            ends.filter(|name| **name == old).for_each(|name| name.clone_from(&new));
        }
        self.cues.get_mut(id).into_iter().for_each(|own| own.clone_from(&cue));
        Ok(())
    }

    /// A state that goes takes its switches with it.
    pub(super) fn drop_loose_switches(&mut self) {
        let names: Vec<String> = self.states().map(|(_, state)| state.name.clone()).collect();
        self.switches.retain(|switch| switch.from.iter().chain([&switch.to]).all(|name| names.contains(name)));
    }
}

/// How a setup file says that a switch is from any state.
pub(super) const ANY_STATE: &str = "*";
