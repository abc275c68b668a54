//! Play, crossfade and tick, for code that has no use for a timeline.

use std::sync::Arc;

use super::root::Stride;
use super::source::phase_of;
use super::span::Span;
use super::{Crossing, Cue, Error, Layer, LayerMode, Mixer, RootMotion, Setup, Source, Wait};
use crate::model::{Model, Pose};

/// One animated instance of a shared model: a clock, and a layer of cues that grows at one end and is forgotten at the
/// other. Methods that take a source fail, changing nothing, if it does not suit the model.
#[derive(Clone, Debug)]
pub struct Player {
    model: Arc<Model>,
    /// Layer 0 is the player's own.
    mixer: Mixer,
    clock_s: f64,
    speed: f64,
    crossed: Vec<Crossing>,
}

impl Player {
    /// A player at rest.
    pub fn new(model: Arc<Model>) -> Self {
        let mixer = Mixer::new(&model, Setup::from_cues([])).expect("an empty setup suits any model");
        Self { model, mixer, clock_s: 0.0, speed: 1.0, crossed: Vec::new() }
    }

    /// Plays by a setup's markers, transitions, IK and root motion. Its layers go on top of the player's own, and run on
    /// the player's clock.
    pub fn set_setup(&mut self, mut setup: Setup) -> Result<(), Error> {
        setup.layers.insert(0, Layer::new(LayerMode::Blend, self.cues().to_vec()));
        self.replace(setup)
    }

    /// Cuts to the start of a source, and back to the origin if root motion had accumulated.
    pub fn play(&mut self, source: impl Into<Source>, looping: bool) -> Result<(), Error> {
        self.set_cues(vec![self.cue(source.into(), 0.0, looping)])?;
        self.mixer.resume_travel(self.clock_s, Stride::default());
        Ok(())
    }

    /// Fades to a source from whatever shows now, an unfinished fade included.
    pub fn crossfade(&mut self, source: impl Into<Source>, fade_s: f64, looping: bool) -> Result<(), Error> {
        self.crossfade_at(source, fade_s, looping, None)
    }

    /// As [`Self::crossfade`], but when the playing source reaches a marker or its end. See [`Cue::wait`].
    pub fn crossfade_at(
        &mut self,
        source: impl Into<Source>,
        fade_s: f64,
        looping: bool,
        wait: Option<Wait>,
    ) -> Result<(), Error> {
        let mut cues = self.cues().to_vec();
        // A request that is still waiting has been overtaken.
        let started = |index: usize| self.mixer.spans(0).iter().any(|it| it.cue == index && it.start_s <= self.clock_s);
        cues.truncate((0..cues.len()).rfind(|&index| started(index)).map_or(0, |last| last + 1));
        cues.push(Cue { wait, ..self.cue(source.into(), fade_s, looping) });
        self.set_cues(cues)
    }

    /// Changes the current source in place, keeping its moment: for blend weights that move while it plays.
    pub fn set_source(&mut self, source: Source) -> Result<(), Error> {
        let last = self.cues().len().wrapping_sub(1);
        self.edit_cues(|index, cue| Cue {
            source: if index == last { &source } else { &cue.source }.clone(),
            ..cue.clone()
        })
    }

    /// Stops playing anything, which leaves the rest pose.
    pub fn stop(&mut self) {
        self.set_cues(Vec::new()).expect("having no cue suits any model");
    }

    /// Goes back to where the current source starts, dropping any fade.
    pub fn reset(&mut self) {
        self.seek(if self.speed < 0.0 { self.duration_s() } else { 0.0 });
    }

    /// Goes to a time within the current source, dropping any fade.
    pub fn seek(&mut self, position_s: f64) {
        let Some(cue) = self.cues().last() else { return };
        let position_s = position_s.max(0.0).min(self.duration_s());
        let phase = Some(phase_of(position_s, self.duration_s()));
        let cue = Cue { phase, ..self.cue(cue.source.clone(), 0.0, cue.looping) };
        self.set_cues(vec![cue]).expect("the source was already playing");
        if self.mixer.setup().root_motion != RootMotion::Authored {
            let so_far = self.mixer.stride_within(&self.model, 0, position_s);
            self.mixer.resume_travel(self.clock_s, so_far);
        }
    }

    /// Scales how fast time passes, fades included. Negative plays backwards. The pose does not leap.
    pub fn set_speed(&mut self, speed: f64) {
        self.speed = if speed.is_finite() { speed } else { 1.0 };
        let speed = self.direction();
        // Only a clock of more than a billion loops could fail, and then the direction stays.
        _ = self.edit_cues(|_, cue| Cue { speed, ..cue.clone() });
    }

    /// Makes the current source loop, or stop at its end, from where it is.
    pub fn set_looping(&mut self, looping: bool) {
        let last = self.cues().len().wrapping_sub(1);
        // It fails only as `set_speed` does, and then the looping stays.
        _ = self
            .edit_cues(|index, cue| Cue { looping: if index == last { looping } else { cue.looping }, ..cue.clone() });
    }

    /// Lets time pass, and returns the markers that it passed. A step that is negative or not finite counts as 0.
    pub fn tick(&mut self, step_s: f64) -> &[Crossing] {
        let (before_s, step_s) = (self.clock_s, step_s * self.speed.abs());
        self.clock_s += if step_s.is_finite() { step_s.max(0.0) } else { 0.0 };
        self.clock_s = self.clock_s.min(super::validate::MAX_MAGNITUDE);
        self.mixer.look_ahead(&self.model, self.clock_s);
        self.mixer.find_crossings(before_s, self.clock_s, &mut self.crossed);

        // Springs still swing from a fade that is over.
        let forgotten_s = self.clock_s - if self.mixer.has_springs() { super::springs::MEMORY_S } else { 0.0 };
        let settled = |span: &&Span| span.via.is_none() && span.weight_at(forgotten_s) >= 1.0;
        if let Some(span) = self.mixer.spans(0).iter().rfind(settled).filter(|span| span.cue > 0) {
            let mut cues = self.cues()[span.cue..].to_vec();
            // It stands first now, so what it waited for and faded from is written into it.
            (cues[0].at_s, cues[0].fade_s, cues[0].phase) = (span.start_s, 0.0, Some(span.phase()));
            let start_s = span.start_s;
            cues.iter_mut().for_each(|cue| cue.at_s = cue.at_s.max(start_s));
            // If the mixer refuses them, the settled cues stay in its list, which gives the same pose.
            _ = self.set_cues(cues);
        }
        &self.crossed
    }

    /// Whether the pose is still changing: something loops, fades, waits or has not reached its end.
    pub fn is_active(&self) -> bool {
        self.mixer.spans(0).last().is_some_and(|span| {
            let runs = span.tree.looping && span.duration_s() > 0.0;
            runs || self.clock_s < span.played_once_s().max(span.start_s + span.fade_s)
        })
    }

    /// The source that was last asked for.
    pub fn source(&self) -> Option<&Source> {
        self.cues().last().map(|cue| &cue.source)
    }

    /// How long one pass through the current source takes at speed 1.
    pub fn duration_s(&self) -> f64 {
        self.mixer.spans(0).last().map_or(0.0, Span::duration_s)
    }

    /// The time within the current source.
    pub fn position_s(&self) -> f64 {
        self.mixer.spans(0).last().map_or(0.0, |span| span.position_at(self.clock_s))
    }

    /// Sets `pose` to the pose now.
    pub fn pose(&mut self, pose: &mut Pose) {
        self.mixer.pose(&self.model, self.clock_s, pose);
    }

    /// The model that it plays.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// How root motion has moved the character, unless the setup leaves it as authored. See [`Mixer::travel`].
    pub fn travel(&mut self) -> glam::Affine3A {
        self.mixer.travel(&self.model, self.clock_s)
    }

    /// See [`Mixer::without_springs`].
    #[cfg(feature = "app")]
    pub(crate) fn without_springs(&self) -> Self {
        Self { mixer: self.mixer.without_springs(), model: self.model.clone(), crossed: Vec::new(), ..*self }
    }

    /// The mixer underneath, and the time on its timeline.
    #[cfg(feature = "app")]
    pub(crate) fn timeline(&self) -> (&Mixer, f64) {
        (&self.mixer, self.clock_s)
    }

    #[cfg(feature = "app")]
    pub(crate) fn timeline_mut(&mut self) -> (&mut Mixer, f64) {
        (&mut self.mixer, self.clock_s)
    }

    fn cues(&self) -> &[Cue] {
        &self.mixer.setup().layers[0].cues
    }

    fn direction(&self) -> f64 {
        if self.speed < 0.0 { -1.0 } else { 1.0 }
    }

    fn cue(&self, source: Source, fade_s: f64, looping: bool) -> Cue {
        Cue { looping, speed: self.direction(), ..Cue::new(source, self.clock_s, fade_s) }
    }

    /// Applies a live edit to the cues that it changes.
    fn edit_cues(&mut self, edit: impl Fn(usize, &Cue) -> Cue) -> Result<(), Error> {
        let mut cues = self.cues().to_vec();
        for (index, cue) in cues.iter_mut().enumerate() {
            let edited = edit(index, cue);
            if edited != *cue {
                *cue = self.mixer.keep_moment(&self.model, 0, index, edited, self.clock_s)?;
            }
            // An edit rewrites the past. A cue that has started must stay put, and one that waits must wait from now.
            let spans = self.mixer.spans(0);
            match spans.iter().position(|span| span.cue == index && span.start_s <= self.clock_s) {
                // No edit moves a transition, and a later time could bring back the source that this cue replaced.
                Some(first) if first > 0 && spans[first - 1].via.is_some() => {}
                Some(first) => (cue.at_s, cue.wait) = (spans[first].start_s, Some(Wait::Now)),
                None => cue.at_s = self.clock_s,
            }
        }
        self.set_cues(cues)
    }

    fn set_cues(&mut self, cues: Vec<Cue>) -> Result<(), Error> {
        let mut setup = self.mixer.setup().clone();
        setup.layers[0].cues = cues;
        self.replace(setup)
    }

    /// An edit rewrites the past, so the travel so far is carried over it.
    fn replace(&mut self, setup: Setup) -> Result<(), Error> {
        let tracked =
            self.mixer.setup().root_motion != RootMotion::Authored && setup.root_motion != RootMotion::Authored;
        let so_far = if tracked { self.mixer.stride_so_far(&self.model, self.clock_s) } else { Stride::default() };
        self.mixer.set_setup(&self.model, setup)?;
        self.mixer.resume_travel(self.clock_s, so_far);
        self.mixer.start_at_first_cue();
        Ok(())
    }
}
