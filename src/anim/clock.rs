//! The time of a source whose pace depends on parameters.
//!
//! That time is an integral. It is summed once, into a table of stretches at a steady rate, so that any moment is a
//! look-up. A stretch ends at each key, and while a parameter changes, at each step of a grid that is fixed to the timeline.
//! New keys thus leave the table before them as it is.

use super::budget::spend_steps;
use super::parameter::Readings;
use super::source::Tree;
use super::{Error, Parameter, STEP_S};
use crate::model::Budget;

/// A time during which a source runs at one rate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub from_s: f64,
    pub to_s: f64,
    /// How far the source has run by `from_s`.
    pub elapsed_s: f64,
    pub rate: f64,
}

impl Stretch {
    pub fn elapsed_at(&self, now_s: f64) -> f64 {
        self.elapsed_s + (now_s - self.from_s) * self.rate
    }
}

#[derive(Clone, Debug)]
pub(super) struct Clock {
    start_s: f64,
    speed: f64,
    speed_parameter: Option<usize>,
    /// All that the rate depends on.
    parameters: Vec<usize>,
    /// End to end from the start, as far as they have been needed.
    pub stretches: Vec<Stretch>,
}

impl Clock {
    /// `None` if no parameter has a say.
    pub fn new(tree: &Tree, start_s: f64, speed: f64, speed_parameter: Option<usize>) -> Option<Self> {
        let parameters: Vec<usize> = tree.parameters.iter().copied().chain(speed_parameter).collect();
        (!parameters.is_empty()).then_some(Self { start_s, speed, speed_parameter, parameters, stretches: Vec::new() })
    }

    /// Works out the stretches up to one that goes on past `until_s`.
    pub fn reach(&mut self, tree: &Tree, all: &[Parameter], until_s: f64, budget: &Budget) -> Result<(), Error> {
        loop {
            let (from_s, elapsed_s) = match self.stretches.last() {
                Some(last) if last.to_s > until_s || last.to_s.is_infinite() => return Ok(()),
                Some(last) => (last.to_s, last.elapsed_at(last.to_s)),
                None => (self.start_s, 0.0),
            };
            spend_steps(budget, 1 + tree.size / 16)?;
            let lines = self.parameters.iter().map(|&it| all[it].segment_from(from_s));
            let (mut to_s, is_level) =
                lines.fold((f64::INFINITY, true), |(to_s, level), it| (it.to_s.min(to_s), level && it.is_level()));
            if !is_level {
                let steps = [1.0, 2.0].map(|ahead| ((from_s / STEP_S).floor() + ahead) * STEP_S);
                to_s = steps.into_iter().filter(|&step_s| step_s > from_s).fold(to_s, f64::min);
            }
            let now = Readings::new(all, if is_level { from_s } else { from_s.midpoint(to_s) });
            let rate = self.speed * f64::from(now.factor(self.speed_parameter)) * tree.pace(now);
            self.stretches.push(Stretch { from_s, to_s, elapsed_s, rate });
        }
    }

    /// Drops the stretches that go on past a time.
    pub fn forget_after(&mut self, time_s: f64) {
        self.stretches.truncate(self.stretches.partition_point(|it| it.to_s <= time_s));
    }

    /// Which stretch has a time. The first and the last also stand for all beyond them.
    pub fn place_of(&self, now_s: f64) -> usize {
        self.stretches.partition_point(|it| it.from_s <= now_s).saturating_sub(1)
    }

    pub fn elapsed_at(&self, now_s: f64) -> f64 {
        self.stretches.get(self.place_of(now_s)).map_or(0.0, |it| it.elapsed_at(now_s))
    }
}
