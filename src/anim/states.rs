//! Follows a layer's switches from state to state, along the parameters' keys. Each switch that fires calls a cue.

use std::collections::HashSet;

use super::budget::spend_steps;
use super::condition::TimeSide;
use super::schedule::{Call, Scheduler};
use super::span::Span;
use super::{Condition, Ease, Error, Wait};

/// A setup whose states need more spans than this is refused. If only a later seek needs them, the layer stays in the
/// state that it has got to.
const MOST_SPANS: usize = 250_000;

/// A way from one of a layer's [states](super::Layer::states) to another.
///
/// At the first moment in its state when its condition holds, it acts as a cue for `to`. Of several, the one that would
/// start soonest wins, then one from any state, then the first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Switch {
    /// `None` is any state but `to`. Such a switch fires only as its condition turns true, and not while that lasts.
    pub from: Option<String>,
    /// The state to go to.
    pub to: String,
    /// What the parameters must say.
    pub when: Condition,
    /// As [`super::Cue::fade_s`].
    pub fade_s: f64,
    /// The shape of that fade.
    pub ease: Ease,
    /// As [`super::Cue::wait`].
    pub wait: Option<Wait>,
}

impl Switch {
    /// One that waits for nothing but its condition.
    pub fn new(from: Option<&str>, to: &str, when: Condition, fade_s: f64) -> Self {
        Self { from: from.map(str::to_owned), to: to.to_owned(), when, fade_s, ease: Ease::Linear, wait: None }
    }
}

impl<'a> Scheduler<'a> {
    /// The part of [`Self::run`] for a layer of states. The search for a way out of the last state that was kept resumes at
    /// `from_s`, or where a switch first asked to leave it if that is earlier.
    pub(super) fn follow_switches(&mut self, from_s: f64, horizon_s: f64) -> Result<bool, Error> {
        if self.spans.is_empty() {
            self.place(Call { cue: 0, switch: None, at_s: 0.0, fade_s: 0.0, ease: Ease::Linear, wait: None }, 0.0)?;
        }
        let mut quiet_until_s = from_s;
        // The switches that have fired at the latest instant.
        let (mut instant_s, mut fired): (f64, Vec<usize>) = (f64::NAN, Vec::new());
        while let Some((call, start_s)) = self.next_call(quiet_until_s)? {
            let switch = call.switch.unwrap_or_default();
            if std::mem::replace(&mut instant_s, start_s) != start_s {
                fired.clear();
            }
            if let Some(first) = fired.iter().position(|&it| it == switch) {
                return Err(self.endless_loop(&fired[first..], start_s));
            }
            if self.spans.len() >= MOST_SPANS && start_s <= horizon_s {
                return Err(Error::new(format!("the states switch more often than the limit of {MOST_SPANS} times")));
            }
            if start_s > horizon_s && call.at_s > self.setup.last_key_s() {
                return Ok(true);
            }
            fired.push(switch);
            self.place(call, start_s)?;
            quiet_until_s = f64::NEG_INFINITY;
        }
        Ok(false)
    }

    /// The switch that leaves the last state, and when it starts.
    fn next_call(&mut self, quiet_until_s: f64) -> Result<Option<(Call<'a>, f64)>, Error> {
        let (setup, layer, last) = (self.setup, self.layer, self.spans.len() - 1);
        let (state, is_start) = (&layer.states[self.spans[last].cue], last == 0);
        let entered_s =
            self.spans[last - usize::from(last > 0 && self.spans[last - 1].leads_into(&self.spans[last]))].start_s;
        let leaves = |switch: &Switch| switch.from.as_ref().map_or(switch.to != *state, |from| from == state);
        let mut open: Vec<(usize, &Switch)> = layer.switches.iter().enumerate().filter(|it| leaves(it.1)).collect();
        open.sort_by_key(|it| it.1.from.is_some());
        spend_steps(self.budget, layer.switches.len() / 16)?;
        // Each comparison looks its parameter up by name.
        let tries = open.iter().map(|it| it.1.when.size()).sum::<usize>() * (1 + setup.parameters.len() / 32);

        let mut now_s = quiet_until_s.min(self.spans[last].first_asked_s).max(entered_s);
        self.spans[last].first_asked_s = f64::INFINITY;
        let mut best: Option<((f64, bool, usize), Call<'a>)> = None;
        while now_s.is_finite() && best.is_none_or(|((start_s, ..), _)| now_s <= start_s) {
            spend_steps(self.budget, tries)?;
            let fires = |(_, switch): &mut (usize, &Switch)| {
                let holds = |side: TimeSide| switch.when.holds(setup, now_s, side);
                // What held only at the instant of coming here may be the very thing that has just ceased.
                let is_true = holds(TimeSide::After) || now_s > entered_s && holds(TimeSide::At);
                let is_new = || if now_s == entered_s { is_start } else { !holds(TimeSide::Before) };
                is_true && (switch.from.is_some() || switch.when.is_always() || is_new())
            };
            for (index, switch) in Vec::from_iter(open.extract_if(.., fires)) {
                let Switch { fade_s, ease, ref wait, .. } = *switch;
                let cue = layer.states.iter().position(|name| *name == switch.to).unwrap_or_default();
                let call = Call { cue, switch: Some(index), at_s: now_s, fade_s, ease, wait: wait.as_ref() };
                let rank = (self.start_of(call)?, switch.from.is_some(), index);
                best = best.filter(|(best, _)| *best < rank).or(Some((rank, call)));
                self.spans[last].first_asked_s = self.spans[last].first_asked_s.min(now_s);
            }
            now_s = open.iter().map(|it| it.1.when.next_change_s(setup, now_s)).fold(f64::INFINITY, f64::min);
        }
        Ok(best.map(|((start_s, ..), call)| (call, start_s)))
    }

    fn endless_loop(&self, switches: &[usize], at_s: f64) -> Error {
        let round = switches.last().into_iter().chain(switches);
        let names: Vec<String> = round.map(|&it| format!("\"{}\"", self.layer.switches[it].to)).collect();
        let (names, at_s) = (names.join(" to "), (at_s * 1e3).round() / 1e3);
        let cause = format!(
            "at {at_s} s the switches go round from {names} in no time; make one wait, or their conditions exclude each other"
        );
        Error::new(cause).at_switch(switches[switches.len() - 1])
    }
}

impl Span {
    /// Whether this is the transition into `next`.
    fn leads_into(&self, next: &Self) -> bool {
        self.via.is_some() && next.via.is_none() && (self.cue, self.switch) == (next.cue, next.switch)
    }
}

/// When a layer's states have shown all that they will: once the keys are over, and they come back to one of them.
pub(super) fn first_repeat_s(spans: &[Span], last_key_s: f64) -> Option<f64> {
    let mut seen = HashSet::new();
    let after = &spans[spans.partition_point(|span| span.start_s < last_key_s)..];
    after.iter().find(|span| span.via.is_none() && !seen.insert(span.cue)).map(|span| span.start_s)
}
