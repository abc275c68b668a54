//! Reads parameters, states and switches. They name only each other, so a wrong name is a mistake at once.

use glam::DVec2;

use super::read::{Reader, SOURCE_KEYS};
use super::words;
use crate::anim::{Condition, Input, MAX_NAMED, Parameter, Switch};
use crate::document::names::not_found;
use crate::document::parameters::ParameterSpec;
use crate::document::playback::CueSpec;
use crate::document::states::{ANY_STATE, StateSpec};
use crate::document::toml_table::{Field, Result, Table};

impl Reader<'_> {
    /// Before all that could name one.
    pub(super) fn parameters(&mut self, top: Table<'_>) -> Result<Vec<ParameterSpec>> {
        top.tables("parameters", &["name", "value", "keys", "drive"], |table| {
            let field = table.required("name")?;
            let name = new_name("parameter", field, &mut self.parameter_names)?;
            ParameterSpec::refusal(&name).map_or(Ok(()), |cause| Err(field.mistake(cause)))?;
            let mut last_s = f64::NEG_INFINITY;
            let key = |field: Field<'_>| {
                let [time_s, value] = field.numbers()?;
                let is_in_order = std::mem::replace(&mut last_s, time_s) <= time_s;
                is_in_order
                    .then_some((time_s, value as f32))
                    .ok_or_else(|| field.mistake("this key is earlier than the one before"))
            };
            let (value, keys) =
                (table.or("value", 0.0, Field::number)? as f32, table.or("keys", Vec::new(), |it| it.list(key))?);
            Ok(ParameterSpec {
                parameter: Parameter { name, value, keys },
                drive: table.word("drive", words::DRIVE_KEYS)?,
            })
        })
    }

    pub(super) fn parameter(&self, field: Field<'_>) -> Result<String> {
        known("parameter", field.text()?, &self.parameter_names, field)
    }

    /// A parameter's name, or a number.
    pub(super) fn input(&self, field: Field<'_>) -> Result<Input> {
        field.number().map(|it| Input::Fixed(it as f32)).or_else(|_| self.parameter(field).map(Input::Parameter))
    }

    pub(super) fn states(&mut self, layer: Table<'_>) -> Result<(Vec<CueSpec>, Vec<Switch>)> {
        let keys = [&SOURCE_KEYS[..], &["name", "speed", "speed_parameter", "phase", "loop", "place"]].concat();
        let mut names = Vec::new();
        let states = layer.tables("states", &keys, |table| {
            let field = table.required("name")?;
            let name = new_name("state", field, &mut names)?;
            if name == ANY_STATE {
                return Err(field.mistake("\"*\" stands for any state, and cannot name one"));
            }
            let place = table.optional("place", |it| Ok(DVec2::from(it.numbers()?).as_vec2()))?;
            Ok(CueSpec { state: Some(StateSpec { name, place }), ..self.cue(table)? })
        })?;
        let switches = layer.tables("switches", &["from", "to", "when", "fade", "ease", "wait"], |table| {
            self.places.layers.last_mut().into_iter().for_each(|layer| layer.switches.push(table.offset()));
            let state = |field: Field<'_>| known("state", field.text()?, &names, field);
            let from = table.field("from").filter(|it| it.text().ok() != Some(ANY_STATE));
            Ok(Switch {
                from: from.map(state).transpose()?,
                to: state(table.required("to")?)?,
                when: table.or("when", Condition::default(), |field| self.condition(field))?,
                fade_s: table.or("fade", 0.0, Field::amount)?,
                ease: table.word("ease", words::EASES)?,
                wait: table.optional("wait", |field| self.wait(field))?,
            })
        })?;
        Ok((states, switches))
    }

    fn condition(&self, field: Field<'_>) -> Result<Condition> {
        let condition: Condition = field.text()?.parse().map_err(|error| field.mistake(error))?;
        condition
            .parameters()
            .into_iter()
            .try_for_each(|name| known("parameter", name, &self.parameter_names, field).map(drop))?;
        Ok(condition)
    }
}

fn known(noun: &str, name: &str, names: &[String], field: Field<'_>) -> Result<String> {
    let found = names.iter().find(|known| *known == name).cloned();
    found.ok_or_else(|| field.mistake(not_found(noun, name, names.iter().map(String::as_str))))
}

/// Adds it to those that are `taken`.
fn new_name(noun: &str, field: Field<'_>, taken: &mut Vec<String>) -> Result<String> {
    let name = field.text()?.to_owned();
    if taken.contains(&name) {
        return Err(field.mistake(format!("there is already a {noun} \"{name}\"")));
    }
    if taken.len() == MAX_NAMED {
        return Err(field.mistake(format!("there are more {noun}s than the limit of {MAX_NAMED}")));
    }
    taken.push(name.clone());
    Ok(name)
}
