//! Live input. Held keys and sliders become keys of parameters, so that what was played is a take.

use super::messages::Notice;
use super::stage::{Focus, HeldKeys, Mode, PlayCommand, StageAction};
use super::state::Session;
use crate::anim::{Mixer, Parameter};
use crate::document::{Change, DriveKeys, EditError, Id, ParameterSpec, Playback};

/// How long a key takes to bring its parameter round.
const STEER_S: f64 = 0.25;
/// The same for a slider, which moves by small steps.
const SLIDE_S: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DriveAction {
    Start,
    /// These keys are down from now on.
    Hold(HeldKeys),
    Stop,
    /// A parameter's slider has moved.
    Slide(Id, f32),
}

impl Session {
    pub(super) fn drive(&mut self, action: DriveAction) -> Result<(), Notice> {
        match (action, self.stage.transport().driving) {
            (DriveAction::Start, None) => self.start_driving(),
            (DriveAction::Hold(keys), Some(_)) => self.hold(keys),
            (DriveAction::Stop, Some(_)) => self.stop_driving(),
            (DriveAction::Slide(id, value), _) => self.slide(id, value),
            _ => Ok(()),
        }
    }

    fn playback(&self) -> &Playback {
        &self.document().recipe.playback
    }

    /// The playhead, to the millisecond.
    fn now_s(&self) -> f64 {
        to_millisecond(self.stage.transport().position_s())
    }

    /// From the playhead, in place of what was recorded after it. A first take starts at 0.
    fn start_driving(&mut self) -> Result<(), Notice> {
        self.editor.end_gesture();
        let driven = self.playback().driven_parameters();
        let has_take = driven.iter().any(|(_, it)| !it.parameter.keys.is_empty());
        self.stage.apply(StageAction::Play(PlayCommand::SetMode(Mode::Mix)))?;
        self.stage.seek(if has_take { self.now_s() } else { 0.0 });
        self.change(Change::Record(driven))?;
        let with_states = self.playback().layers.iter().find(|(_, layer)| layer.has_states());
        if let Some((layer, _)) = with_states.filter(|_| self.stage.selection.focus.id().is_none()) {
            self.stage.apply(StageAction::Focus(Focus::Layer(layer)))?;
        }
        self.stage.start_driving()?;
        self.record(HeldKeys::default(), |_| true)
    }

    fn hold(&mut self, keys: HeldKeys) -> Result<(), Notice> {
        let before = self.stage.character.transport.driving.replace(keys).unwrap_or_default();
        self.record(keys, |which| before.push(which) != keys.push(which))
    }

    /// Sends the parameters of the keys that have `changed` towards what those ask for.
    fn record(&mut self, keys: HeldKeys, changed: impl Fn(DriveKeys) -> bool) -> Result<(), Notice> {
        let steer = |(id, mut spec): (Id, ParameterSpec)| {
            let which = spec.drive.filter(|&which| changed(which))?;
            let value = self.playback().reach_of(&spec.parameter.name, keys.push(which));
            let is_button = matches!(which, DriveKeys::Jump | DriveKeys::Action);
            self.steer(&mut spec.parameter, value, if is_button { 0.0 } else { STEER_S });
            Some((id, spec))
        };
        let steered = self.playback().driven_parameters().into_iter().filter_map(steer).collect();
        self.change(Change::Record(steered)).inspect_err(|_| _ = self.stop_driving())
    }

    fn steer(&self, parameter: &mut Parameter, value: f32, ramp_s: f64) {
        parameter.steer(self.now_s(), value, ramp_s);
        if let Some((end_s, _)) = parameter.keys.last_mut()
            && *end_s > self.now_s()
        {
            *end_s = to_millisecond(*end_s);
        }
    }

    /// A last key marks where the take ends.
    pub(super) fn stop_driving(&mut self) -> Result<(), Notice> {
        if self.stage.transport().driving.is_none() {
            return Ok(());
        }
        let (now_s, mut driven) = (self.now_s(), self.playback().driven_parameters());
        for (_, ParameterSpec { parameter, .. }) in &mut driven {
            let last = (now_s, parameter.value_at(now_s));
            parameter.keys.truncate(parameter.keys_until(now_s));
            parameter.keys.extend(Some(last).filter(|last| parameter.keys.last() != Some(last)));
        }
        let ended = self.change(Change::Record(driven));
        self.stage.character.transport.driving = None;
        self.stage.seek(now_s);
        self.editor.end_gesture();
        ended
    }

    /// While driving, it is recorded. Otherwise it sets a held value, or a key at the playhead.
    fn slide(&mut self, id: Id, value: f32) -> Result<(), Notice> {
        let (mut spec, now_s) = (self.playback().parameters.get(id).ok_or(EditError::Gone)?.clone(), self.now_s());
        let (transport, parameter) = (self.stage.transport(), &mut spec.parameter);
        if transport.driving.is_some() {
            self.steer(parameter, value, SLIDE_S);
            return self.change(Change::Record(vec![(id, spec)]));
        }
        if !parameter.keys.is_empty() {
            parameter.set_key(now_s, value);
            self.stage.seek(now_s);
            return self.change(Change::Parameter(id, spec));
        }
        // A held value is also that of the past, so the phases are rewritten to keep the feet where they are.
        parameter.value = value;
        let (before, now_s): (Mixer, f64) = (transport.mixer.clone(), transport.position_s());
        self.change(Change::Parameter(id, spec))?;
        let kept = self.document().keep_phases([&before, &self.stage.transport().mixer], now_s);
        kept.into_iter().try_for_each(|(id, cue)| self.change(Change::Cue(id, cue)))
    }
}

/// Rounds the time of a parameter's key, so that it is short in a setup file.
pub(crate) fn to_millisecond(time_s: f64) -> f64 {
    (time_s * 1e3).round() / 1e3
}
