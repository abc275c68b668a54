//! One source playing on a layer: its time, its fade, and when it reaches a marker or its end.

use std::sync::Arc;

use super::budget::spend_steps;
use super::clock::{Clock, Stretch};
use super::parameter::Readings;
use super::source::{Tree, phase_of};
use super::{Cue, Ease, Error, Marker, Parameter, Setup, Wait};
use crate::model::{Budget, ClipId};

/// One source on a layer's timeline. It plays from its start until a later span has fully faded in.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    /// An index into the layer's cues.
    pub cue: usize,
    /// Set if this is the transition that leads into the cue, rather than the cue's own source.
    pub via: Option<ClipId>,
    /// On a layer of states, the switch that started it.
    pub switch: Option<usize>,
    /// When a switch first asked to leave it; infinite if none has.
    pub(super) first_asked_s: f64,
    pub start_s: f64,
    pub fade_s: f64,
    /// Before any parameter has its say.
    pub speed: f64,
    pub(super) ease: Ease,
    /// The source's time at the start.
    origin_s: f64,
    pub(super) tree: Arc<Tree>,
    /// Only if its pace depends on parameters.
    pub(super) clock: Option<Box<Clock>>,
}

impl Span {
    /// `tree` is the cue's source.
    pub(super) fn new(setup: &Setup, index: usize, cue: &Cue, tree: Arc<Tree>, start_s: f64) -> Self {
        let now = Readings::new(&setup.parameters, start_s);
        let speed_parameter = setup.parameter_index(cue.speed_parameter.as_deref());
        let origin_s = match cue.phase {
            Some(phase) => phase * tree.duration_s,
            None if cue.speed * f64::from(now.factor(speed_parameter)) < 0.0 => tree.duration_s,
            None => tree.next_mark(Marker::BLEND_IN, 0.0, true, now).unwrap_or(0.0),
        };
        Self {
            cue: index,
            via: None,
            switch: None,
            first_asked_s: f64::INFINITY,
            start_s,
            fade_s: cue.fade_s,
            speed: cue.speed,
            ease: cue.ease,
            origin_s,
            clock: Clock::new(&tree, start_s, cue.speed, speed_parameter).map(Box::new),
            tree,
        }
    }

    /// The length of one pass through the source, in its own time.
    pub fn duration_s(&self) -> f64 {
        self.tree.duration_s
    }

    /// Whether parameters set its pace.
    #[cfg(feature = "app")]
    pub fn is_driven(&self) -> bool {
        self.clock.is_some()
    }

    /// The source's unwrapped time.
    #[inline]
    pub fn time_at(&self, now_s: f64) -> f64 {
        self.origin_s + self.elapsed_at(now_s)
    }

    #[inline]
    pub(super) fn elapsed_at(&self, now_s: f64) -> f64 {
        self.clock.as_ref().map_or((now_s - self.start_s) * self.speed, |clock| clock.elapsed_at(now_s))
    }

    /// The source's time within one pass; before the start, where it will start.
    pub fn position_at(&self, now_s: f64) -> f64 {
        self.tree.wrap(self.time_at(now_s.max(self.start_s)), now_s <= self.start_s)
    }

    pub fn phase(&self) -> f64 {
        phase_of(self.origin_s, self.tree.duration_s)
    }

    /// How far the fade has got, from 0 to 1.
    pub fn weight_at(&self, now_s: f64) -> f32 {
        if now_s >= self.start_s + self.fade_s {
            return 1.0; // Also covers a cut of no length.
        }
        let t = ((now_s - self.start_s) / self.fade_s).max(0.0) as f32;
        if self.ease == Ease::Smooth { t * t * (3.0 - 2.0 * t) } else { t }
    }

    /// Makes its time known up to `until_s`.
    pub(super) fn reach(&mut self, parameters: &[Parameter], until_s: f64, budget: &Budget) -> Result<(), Error> {
        self.clock.as_mut().map_or(Ok(()), |clock| clock.reach(&self.tree, parameters, until_s, budget))
    }

    /// The known stretches at a steady rate, from the one that has `from_s` on.
    pub(super) fn stretches(&self, from_s: f64) -> impl Iterator<Item = Stretch> {
        let only = Stretch { from_s: self.start_s, to_s: f64::INFINITY, elapsed_s: 0.0, rate: self.speed };
        let driven = self.clock.iter().flat_map(move |clock| &clock.stretches[clock.place_of(from_s)..]);
        driven.copied().chain(self.clock.is_none().then_some(only))
    }

    /// When a cue that is asked for at `from_s` has waited out this span. `None` if there is nothing to wait for.
    pub(super) fn wait_out(
        &mut self,
        wait: Option<&Wait>,
        from_s: f64,
        parameters: &[Parameter],
        budget: &Budget,
    ) -> Result<Option<f64>, Error> {
        let (tree, asked_s) = (self.tree.clone(), from_s.max(self.start_s));
        let mark = match wait {
            Some(Wait::Now) => return Ok(None),
            Some(Wait::End) => None,
            Some(Wait::Marker(name)) => Some(name.as_str()),
            None => Some(Marker::BLEND_OUT),
        };
        let first_s = if mark.is_some() { asked_s } else { from_s.max(self.past_first_seam_s()) };
        let mut from_s = first_s;
        loop {
            self.reach(parameters, from_s, budget)?;
            let Some(stretch) = self.stretches(from_s).next() else { return Ok(None) };
            let now = Readings::new(parameters, from_s);
            let found_s = self.when(from_s, stretch.rate, |time_s, forwards| match mark {
                Some(name) => tree.next_mark(name, time_s, forwards, now),
                None => tree.next_phase(forwards.into(), time_s, forwards),
            });
            // Waiting ends when what it waits for is out of reach, so that no start depends on keys that come after it.
            match found_s {
                Some(found_s) if found_s > stretch.to_s => from_s = stretch.to_s,
                _ => return Ok(found_s.or((from_s > first_s).then_some(from_s))),
            }
            spend_steps(budget, 1 + tree.size / 16)?;
        }
    }

    /// The seam that a loop starts on is not its end.
    fn past_first_seam_s(&self) -> f64 {
        self.start_s + if self.tree.looping && self.duration_s() > 0.0 { 1e-4 } else { 0.0 }
    }

    /// When it has played through once: a loop its whole length, and anything else until it stops changing. That is its
    /// start if it never does.
    pub(super) fn played_once_s(&self) -> f64 {
        let end_within = |stretch: Stretch| {
            let (forwards, pass_s) = (stretch.rate > 0.0, self.duration_s().copysign(stretch.rate));
            let left_s = match self.tree.looping {
                true => pass_s - stretch.elapsed_s,
                false => self.tree.extent_s()[usize::from(forwards)] - (self.origin_s + stretch.elapsed_s),
            };
            let wait_s = Some(left_s / stretch.rate).filter(|it| it.is_finite())?;
            Some(stretch.from_s + wait_s.max(0.0)).filter(|&end_s| end_s <= stretch.to_s)
        };
        self.stretches(self.start_s).find_map(end_within).unwrap_or(self.start_s)
    }

    /// When the source, going on at `rate`, gets to the time that `next` gives for its time and direction at `from_s`.
    fn when(&self, from_s: f64, rate: f64, next: impl Fn(f64, bool) -> Option<f64>) -> Option<f64> {
        let time_s = self.time_at(from_s);
        let wait_s = (next(time_s, rate > 0.0)? - time_s) / rate;
        wait_s.is_finite().then(|| from_s + wait_s.max(0.0))
    }
}
