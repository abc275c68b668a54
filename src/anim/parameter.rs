//! Named numbers that steer a setup.

use super::Setup;

/// A named number, held or keyed. Spaces, planes, weights, speeds and conditions refer to it by its name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Unique within a setup.
    pub name: String,
    /// Held, if there are no keys.
    pub value: f32,
    /// Times in order, each with a value. They are joined by straight lines and held beyond the ends. Two at one time make a step.
    pub keys: Vec<(f64, f32)>,
}

/// A number that is fixed, or follows a parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// This number.
    Fixed(f32),
    /// The [`Parameter`] of this name.
    Parameter(String),
}

impl Input {
    pub(crate) fn parameter(&self) -> Option<&str> {
        if let Self::Parameter(name) = self { Some(name) } else { None }
    }

    /// A parameter that is not there counts as 0.
    pub(crate) fn value_at(&self, setup: &Setup, time_s: f64) -> f32 {
        match self {
            Self::Fixed(value) => *value,
            Self::Parameter(name) => setup.parameter(name).map_or(0.0, |it| it.value_at(time_s)),
        }
    }
}

/// The line between two neighbouring keys. Beyond the outermost it is level, and has no end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub from_s: f64,
    pub to_s: f64,
    pub from: f32,
    pub to: f32,
}

impl Segment {
    pub fn is_level(&self) -> bool {
        self.from == self.to
    }
}

impl Parameter {
    /// One that holds a value.
    pub fn new(name: impl Into<String>, value: f32) -> Self {
        Self { name: name.into(), value, keys: Vec::new() }
    }

    /// Its value at a time. At a step, that is the value after it.
    pub fn value_at(&self, time_s: f64) -> f32 {
        let line = self.segment_from(time_s);
        if line.is_level() {
            return line.from;
        }
        line.from + (line.to - line.from) * ((time_s - line.from_s) / (line.to_s - line.from_s)) as f32
    }

    /// The segment that goes on from a time.
    pub(super) fn segment_from(&self, time_s: f64) -> Segment {
        self.segment_after(self.keys_until(time_s))
    }

    /// The segment that leads up to a time.
    pub(super) fn segment_until(&self, time_s: f64) -> Segment {
        self.segment_after(self.keys.partition_point(|key| key.0 < time_s))
    }

    /// How many keys are at or before a time.
    pub(crate) fn keys_until(&self, time_s: f64) -> usize {
        self.keys.partition_point(|key| key.0 <= time_s)
    }

    fn segment_after(&self, key_count: usize) -> Segment {
        let first = self.keys.first().map_or(self.value, |key| key.1);
        let (from_s, from) = self.keys[..key_count].last().copied().unwrap_or((f64::NEG_INFINITY, first));
        let (to_s, to) = self.keys.get(key_count).copied().unwrap_or((f64::INFINITY, from));
        Segment { from_s, to_s, from, to }
    }

    /// Replaces all that comes after `at_s` by a line from the value there to `value`, which takes `ramp_s`.
    pub(crate) fn steer(&mut self, at_s: f64, value: f32, ramp_s: f64) {
        let start = (at_s, self.value_at(at_s));
        self.keys.truncate(self.keys_until(at_s));
        let holds = start.1 == value && self.value_at(f64::INFINITY) == value;
        for key in [start, (at_s + ramp_s, value)].into_iter().filter(|_| !holds) {
            if self.keys.last() != Some(&key) {
                self.keys.push(key);
            }
        }
    }

    /// Held at its value of time 0.
    #[cfg(feature = "app")]
    pub(crate) fn as_it_starts(&self) -> Self {
        Self::new(&self.name, self.value_at(0.0))
    }

    /// Adds a key, in place of any at that time.
    #[cfg(feature = "app")]
    pub(crate) fn set_key(&mut self, time_s: f64, value: f32) {
        let after = self.keys_until(time_s);
        let replaced = usize::from(after > 0 && self.keys[after - 1].0 == time_s);
        self.keys.splice(after - replaced..after, [(time_s, value)]);
    }

    /// The same from one of its keys on.
    pub(super) fn tail(&self, first_key: usize) -> Self {
        Self { name: String::new(), value: self.value, keys: self.keys[first_key..].to_vec() }
    }

    /// Up to this time, the two have the same bits.
    pub(super) fn agrees_until(&self, other: &Self) -> f64 {
        let shared = self.keys.iter().zip(&other.keys).take_while(|(own, other)| own == other).count();
        let lines = [self, other].map(|it| it.segment_after(shared));
        let [own_s, other_s] = lines.map(|line| if line.is_level() { line.to_s } else { line.from_s });
        if lines[0].from == lines[1].from { own_s.min(other_s) } else { f64::NEG_INFINITY }
    }
}

/// A setup's parameters at one time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Readings<'a> {
    pub parameters: &'a [Parameter],
    pub time_s: f64,
}

impl<'a> Readings<'a> {
    pub fn new(parameters: &'a [Parameter], time_s: f64) -> Self {
        Self { parameters, time_s }
    }

    pub fn of(self, parameter: usize) -> f32 {
        self.parameters[parameter].value_at(self.time_s)
    }

    /// What a parameter multiplies a number by: 1 if there is none.
    pub fn factor(self, parameter: Option<usize>) -> f32 {
        parameter.map_or(1.0, |it| self.of(it))
    }
}

impl Setup {
    pub(crate) fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|it| it.name == name)
    }

    pub(super) fn parameter_index(&self, name: Option<&str>) -> Option<usize> {
        name.and_then(|name| self.parameters.iter().position(|it| it.name == name))
    }

    /// The time of the last key of any parameter, or 0.
    pub(crate) fn last_key_s(&self) -> f64 {
        self.parameters.iter().filter_map(|it| it.keys.last()).fold(0.0, |last_s, key| key.0.max(last_s))
    }
}
