//! What is playing and where the playhead is, in the Clip view and in the Mix view.

use std::sync::Arc;

use super::driving::HeldKeys;
use super::play_command::{Mode, PlayCommand};
use crate::anim::{self, Crossing, Cue, Mixer, Player, Playing, RootMotion, Setup, Source, Wait};
use crate::document::{Document, Id, SourceSpec};
use crate::model::{ClipId, NodeId, Pose};

/// How long the first clip of a laid-out crossfade plays before the fade.
const LEAD_IN_S: f64 = 1.0;
/// Moments closer than this are the same key or frame.
pub(super) const NEAR_S: f64 = 2e-4;
/// How long a marker glows after it is passed.
pub(crate) const FLASH_S: f64 = 0.45;

#[derive(Clone)]
pub(crate) struct Transport {
    pub mode: Mode,
    pub playing: bool,
    pub looping: bool,
    /// Of all time, fades included. Negative plays backwards.
    pub speed: f64,
    pub fade_s: f64,
    pub wait: Option<Wait>,
    /// While the user drives, the keys that are down. The Mix view then plays on without end.
    pub driving: Option<HeldKeys>,
    pub player: Player,
    pub mixer: Mixer,
    document: Arc<Document>,
    /// Which of the recipe's blends the Clip view plays, if any.
    blend: Option<Id>,
    mix_time_s: f64,
    /// It lasts until another clip plays.
    clip_range_s: Option<[f64; 2]>,
    /// The joint that carries the character, unless the recipe names another.
    root: Option<NodeId>,
    /// Whether travel is taken out, whatever the recipe says.
    in_place: bool,
    /// The markers that were just passed, and how bright each still is, from 1 down to 0.
    flashes: Vec<(usize, f32)>,
    /// The two cues of the last crossfade, timed as it happened.
    crossfade: Option<[Cue; 2]>,
}

impl Transport {
    /// Plays the recipe's timeline if it has one, else its last blend, else the first clip that moves. `root` is the joint
    /// that carries the character unless the recipe names another.
    pub(super) fn new(document: Arc<Document>, root: Option<NodeId>) -> Result<Self, anim::Error> {
        let (model, playback) = (document.built.model.clone(), &document.recipe.playback);
        let mut transport = Self {
            mode: if playback.has_cues() { Mode::Mix } else { Mode::Clip },
            playing: !model.clips.is_empty(),
            looping: true,
            speed: 1.0,
            fade_s: 0.3,
            player: Player::new(model.clone()),
            mixer: Mixer::new(&model, Setup::default())?,
            document: document.clone(),
            blend: None,
            mix_time_s: 0.0,
            clip_range_s: None,
            root,
            in_place: false,
            flashes: Vec::new(),
            wait: None,
            driving: None,
            crossfade: None,
        };
        transport.take_setup()?;
        let blend = playback.blends.iter().rev().find_map(|(id, blend)| Some((id, blend.resolve_in(document.keys())?)));
        transport.blend = blend.as_ref().map(|(id, _)| *id);
        if let Some(source) = blend.map(|(_, source)| source).or(model.opening_clip().map(Source::from)) {
            transport.player.play(source, true)?;
        }
        Ok(transport)
    }

    /// The same moment of the same thing, in another document.
    pub(super) fn carried_to(&self, document: Arc<Document>, root: Option<NodeId>) -> Result<Self, anim::Error> {
        let mut next = Self { document: document.clone(), root, ..self.clone() };
        if Arc::ptr_eq(&self.document.built.model, &document.built.model) {
            next.take_setup()?;
        } else {
            let fresh = Self::new(document.clone(), root)?;
            (next.player, next.mixer, next.crossfade) = (fresh.player, fresh.mixer, None);
            next.take_setup()?;
            next.player.set_speed(self.speed);
            next.player.set_looping(self.looping);
            match self.clip_source().and_then(|source| source.resolve_in(document.keys())) {
                Some(source) => {
                    next.player.play(source, self.looping)?;
                    next.player.seek(self.player.position_s());
                }
                None => (next.playing, next.blend) = (fresh.playing, fresh.blend),
            }
        }
        if self.document.setup.markers.len() != document.setup.markers.len() {
            next.flashes.clear();
        }
        let is_gone = |name: &str| document.setup.markers.iter().all(|marker| marker.name != name);
        next.wait.take_if(|wait| matches!(wait, Wait::Marker(name) if is_gone(name)));
        next.follow_blends(&self.document)?;
        Ok(next)
    }

    /// Plays as `other` does, and its clip if there is one of that name.
    pub(super) fn take_playback_from(&mut self, other: &Self) -> Result<(), anim::Error> {
        self.apply(PlayCommand::SetLooping(other.looping), &[])?;
        self.apply(PlayCommand::SetSpeed(other.speed), &[])?;
        let name = other.main_clip().map(|clip| &other.document.model().clips[clip.0].name);
        if let Some(clip) = name.and_then(|name| self.document.model().find_clip(name)) {
            self.cut_to(clip, if other.playing { 0.0 } else { other.position_s() })?;
            self.playing = other.playing;
        }
        Ok(())
    }

    pub(super) fn set_in_place(&mut self, in_place: bool) -> Result<(), anim::Error> {
        self.in_place = in_place;
        self.take_setup()
    }

    /// The Clip view follows all of a setup but its cues, with the parameters as they start.
    fn take_setup(&mut self) -> Result<(), anim::Error> {
        let mut setup = Setup { root: self.document.setup.root.or(self.root), ..self.document.setup.clone() };
        if self.in_place {
            setup.root_motion = RootMotion::InPlace;
        }
        self.mixer.set_setup(self.document.model(), setup.clone())?;
        setup.layers.retain(|layer| layer.holds_values());
        setup.layers.iter_mut().for_each(|it| (it.cues, it.states, it.switches, it.solo) = Default::default());
        setup.parameters = setup.parameters.iter().map(anim::Parameter::as_it_starts).collect();
        self.player.set_setup(setup)
    }

    /// Shows a blend that has just been made or changed, by hand or by an undo. One that is gone leaves its first clip.
    fn follow_blends(&mut self, before: &Document) -> Result<(), anim::Error> {
        let document = self.document.clone();
        let (old, new) = (&before.recipe.playback.blends, &document.recipe.playback.blends);
        if old == new {
            // Loading a setup again gives everything in it new ids.
            let place = self.blend.and_then(|id| old.position(id).or(new.position(id)));
            self.blend = place.and_then(|at| new.iter().nth(at)).map(|(id, _)| id);
            return Ok(());
        }
        let changed = new.iter().rfind(|&(id, blend)| old.get(id) != Some(blend));
        if let Some((id, source)) = changed.and_then(|(id, blend)| Some((id, blend.resolve_in(document.keys())?))) {
            return self.swap(source, Some(id));
        }
        if self.blend.take_if(|id| new.get(*id).is_none()).is_some()
            && let Some(clip) = self.player.source().and_then(first_clip)
        {
            self.swap(clip.into(), None)?;
        }
        Ok(())
    }

    fn swap(&mut self, source: Source, blend: Option<Id>) -> Result<(), anim::Error> {
        if self.player.source().is_some() {
            self.player.set_source(source)
        } else {
            self.player.play(source, self.looping)
        }?;
        (self.blend, self.crossfade) = (blend, None);
        Ok(())
    }

    pub fn blend(&self) -> Option<Id> {
        self.blend
    }

    /// What the Clip view plays. A blend is as the recipe has it, with any members that do not resolve.
    pub fn clip_source(&self) -> Option<SourceSpec> {
        let blend = self.blend.and_then(|id| self.document.recipe.playback.blends.get(id)).cloned();
        blend.or_else(|| Some(SourceSpec::of(self.player.source()?, self.document.keys())))
    }

    /// The part of the ruler that the user has chosen to play, if any.
    pub fn chosen_range_s(&self) -> Option<[f64; 2]> {
        match self.mode {
            Mode::Clip => self
                .clip_range_s
                .map(|ends_s| ends_s.map(|it| it.min(self.player.duration_s())))
                .filter(|[from, to]| from < to),
            Mode::Mix => self.document.recipe.playback.loop_range_s,
        }
    }

    /// The part of the ruler that plays.
    pub fn range_s(&self) -> [f64; 2] {
        let whole_s = if self.mode == Mode::Clip { self.player.duration_s() } else { self.mixer.duration_s() };
        let whole_s = if self.driving.is_some() { whole_s.max(self.mix_time_s) } else { whole_s };
        self.chosen_range_s().unwrap_or([0.0, whole_s])
    }

    /// How brightly a marker glows, from 0 to 1.
    pub fn flash(&self, marker: usize) -> f32 {
        self.flashes.iter().rfind(|(passed, _)| self.playing && *passed == marker).map_or(0.0, |&(_, glow)| glow)
    }

    pub(super) fn timeline_mut(&mut self) -> (&mut Mixer, f64) {
        match self.mode {
            Mode::Clip => self.player.timeline_mut(),
            Mode::Mix => (&mut self.mixer, self.mix_time_s),
        }
    }

    /// The length of the ruler.
    pub fn duration_s(&self) -> f64 {
        match self.mode {
            Mode::Clip => self.player.duration_s(),
            Mode::Mix => self.mixer.duration_s().max(self.range_s()[1]),
        }
    }

    /// Where the playhead is on the ruler.
    pub fn position_s(&self) -> f64 {
        match self.mode {
            Mode::Clip => self.player.position_s(),
            Mode::Mix => self.mix_time_s,
        }
    }

    /// The mixer that makes the pose, and the time on its timeline.
    pub fn timeline(&self) -> (&Mixer, f64) {
        match self.mode {
            Mode::Clip => self.player.timeline(),
            Mode::Mix => (&self.mixer, self.mix_time_s),
        }
    }

    pub fn plan(&self) -> Vec<Playing> {
        let (mixer, time_s) = self.timeline();
        mixer.plan(time_s)
    }

    /// The clip whose frames the ruler counts: the Clip view's heaviest, or the mix's first.
    pub fn main_clip(&self) -> Option<ClipId> {
        match self.mode {
            Mode::Clip => heaviest_clip(self.player.source()?),
            Mode::Mix => heaviest_clip(&self.mixer.setup().layers.iter().flat_map(|layer| &layer.cues).next()?.source),
        }
    }

    /// The main clip, but only in the Clip view.
    pub fn clip_view_clip(&self) -> Option<ClipId> {
        self.main_clip().filter(|_| self.mode == Mode::Clip)
    }

    /// The same, unless that is one of a blend.
    pub fn lone_clip(&self) -> Option<ClipId> {
        self.clip_view_clip().filter(|_| self.blend.is_none())
    }

    pub fn frame_rate(&self) -> f64 {
        self.main_clip().map_or(30.0, |clip| f64::from(self.document.model().clips[clip.0].frame_rate))
    }

    /// A clip's weight in the Clip view's source, if it is that source or one of its members.
    pub fn weight_of(&self, clip: ClipId) -> f32 {
        match self.player.source() {
            Some(Source::Blend { members, .. }) => {
                members.iter().find(|it| it.source == clip.into()).map_or(0.0, |it| it.weight)
            }
            other => f32::from(other == Some(&clip.into())),
        }
    }

    pub fn has_crossfade(&self) -> bool {
        self.crossfade.is_some()
    }

    /// The cues of the last crossfade, or with none a cue for the current source.
    pub fn last_crossfade(&self) -> Vec<Cue> {
        let alone = || self.player.source().map(|source| self.cue(source.clone(), 0.0, 0.0));
        self.crossfade.clone().map_or_else(|| Vec::from_iter(alone()), Vec::from)
    }

    fn cue(&self, source: Source, at_s: f64, fade_s: f64) -> Cue {
        Cue { looping: self.looping, ..Cue::new(source, at_s, fade_s) }
    }

    pub(super) fn pose(&mut self, pose: &mut Pose) {
        match self.mode {
            Mode::Clip => self.player.pose(pose),
            Mode::Mix => self.mixer.pose(self.document.model(), self.mix_time_s, pose),
        }
    }

    pub(super) fn tick(&mut self, step_s: f64) {
        self.flashes.retain_mut(|(_, glow)| {
            *glow -= (step_s / FLASH_S) as f32;
            *glow > 0.0
        });
        let crossed = match self.mode {
            Mode::Clip => self.advance_clip(step_s),
            Mode::Mix => self.advance_mix(step_s * self.speed),
        };
        for crossing in crossed {
            self.flashes.retain(|(marker, _)| *marker != crossing.marker);
            self.flashes.push((crossing.marker, 1.0));
        }
        self.playing = self.speed != 0.0 && !self.has_ended();
    }

    fn advance_clip(&mut self, step_s: f64) -> Vec<Crossing> {
        let Some([start_s, end_s]) = self.chosen_range_s() else { return self.player.tick(step_s).to_vec() };
        let (from_s, forwards) = (self.player.position_s(), self.speed >= 0.0);
        let to_s = from_s.clamp(start_s, end_s) + step_s * self.speed;
        let crossed = self.player.tick(step_s).to_vec();
        if !(start_s - NEAR_S..=end_s + NEAR_S).contains(&from_s) {
            self.player.seek(if forwards { start_s } else { end_s });
        } else if !(start_s..=end_s).contains(&to_s) {
            let wrapped_s = start_s + (to_s - start_s).rem_euclid(end_s - start_s);
            self.player.seek(if self.looping { wrapped_s } else { to_s.clamp(start_s, end_s) });
        }
        crossed
    }

    fn advance_mix(&mut self, step_s: f64) -> Vec<Crossing> {
        let [start_s, end_s] = if self.driving.is_some() { [0.0, f64::INFINITY] } else { self.range_s() };
        let from_s = self.mix_time_s.clamp(start_s, end_s);
        self.mix_time_s = (from_s + step_s).clamp(start_s, end_s);
        let mut crossed = self.mixer.markers_crossed(from_s, self.mix_time_s);
        if self.looping && end_s > start_s && !(start_s..=end_s).contains(&(from_s + step_s)) {
            self.mix_time_s = start_s + (from_s + step_s - start_s).rem_euclid(end_s - start_s);
            crossed.extend(self.mixer.markers_crossed(if step_s > 0.0 { start_s } else { end_s }, self.mix_time_s));
        }
        crossed
    }

    fn has_ended(&self) -> bool {
        let [start_s, end_s] = self.range_s();
        match self.mode {
            Mode::Clip if self.chosen_range_s().is_none() => !self.player.is_active(),
            _ if self.driving.is_some() => false,
            _ if self.looping => end_s == start_s,
            _ if self.speed < 0.0 => self.position_s() <= start_s + 1e-9,
            _ => self.position_s() >= end_s - 1e-9,
        }
    }

    /// `keys` are the ones to step through, on the ruler.
    pub(super) fn apply(&mut self, command: PlayCommand, keys: &[f64]) -> Result<(), anim::Error> {
        match command {
            PlayCommand::Crossfade(clip) => self.crossfade(clip.into(), None)?,
            PlayCommand::CrossfadeToBlend(id) => {
                let blend = self.document.recipe.playback.blends.get(id);
                if let Some(source) = blend.and_then(|blend| blend.resolve_in(self.document.keys())) {
                    self.crossfade(source, Some(id))?;
                }
            }
            PlayCommand::Swap(clip) => {
                self.swap(clip.into(), None)?;
                self.mode = Mode::Clip;
            }
            PlayCommand::TogglePlay => {
                if !self.playing && self.has_ended() {
                    self.rewind();
                }
                self.playing = !self.playing;
            }
            PlayCommand::Stop => {
                self.rewind();
                self.playing = false;
            }
            PlayCommand::Seek(time_s) => self.pause_at(time_s),
            PlayCommand::StepFrames(count) => {
                let (rate, slack) = (self.frame_rate(), NEAR_S * f64::from(count.signum()));
                let frame = (self.position_s() + slack) * rate;
                let time_s = (if count > 0 { frame.floor() } else { frame.ceil() } + f64::from(count)) / rate;
                // A key's own time, so that a stepped key has taken effect on its frame.
                self.step_to(keys.iter().copied().find(|key| (key - time_s).abs() < NEAR_S).unwrap_or(time_s));
            }
            PlayCommand::StepKey { forwards } => {
                let (now_s, mut keys) = (self.position_s(), keys.iter().copied());
                let next =
                    if forwards { keys.find(|&it| it > now_s + NEAR_S) } else { keys.rfind(|&it| it < now_s - NEAR_S) };
                self.step_to(next.unwrap_or(if forwards { f64::INFINITY } else { f64::NEG_INFINITY }));
            }
            PlayCommand::SetLooping(looping) => {
                self.looping = looping;
                self.player.set_looping(looping);
            }
            PlayCommand::SetSpeed(speed) => {
                self.speed = speed;
                self.player.set_speed(speed);
            }
            PlayCommand::SetFade(fade_s) => self.fade_s = fade_s,
            PlayCommand::SetWait(wait) => self.wait = wait,
            PlayCommand::SetMode(mode) => self.mode = mode,
            PlayCommand::SetClipRange(range_s) => self.clip_range_s = range_s,
        }
        Ok(())
    }

    pub(super) fn cut_to(&mut self, clip: ClipId, time_s: f64) -> Result<(), anim::Error> {
        self.player.play(clip, self.looping)?;
        (self.mode, self.blend, self.clip_range_s) = (Mode::Clip, None, None);
        self.pause_at(time_s);
        Ok(())
    }

    fn rewind(&mut self) {
        let start_s = self.range_s()[usize::from(self.speed < 0.0)];
        match self.mode {
            Mode::Clip if self.chosen_range_s().is_none() => self.player.reset(),
            Mode::Clip => self.player.seek(start_s),
            Mode::Mix => self.mix_time_s = start_s,
        }
    }

    pub(super) fn pause_at(&mut self, time_s: f64) {
        self.playing = false;
        match self.mode {
            Mode::Clip => self.player.seek(time_s),
            Mode::Mix => self.mix_time_s = time_s.clamp(0.0, self.duration_s()),
        }
    }

    /// A step stops at an end of the ruler, and while looping the next one goes round to the other.
    fn step_to(&mut self, time_s: f64) {
        let (now_s, end_s) = (self.position_s(), self.duration_s());
        let past_end = self.looping && time_s > end_s && now_s > end_s - NEAR_S;
        let past_start = self.looping && time_s < 0.0 && now_s < NEAR_S;
        self.pause_at(if past_end || past_start { end_s - now_s } else { time_s });
    }

    fn crossfade(&mut self, to: Source, blend: Option<Id>) -> Result<(), anim::Error> {
        let (duration_s, position_s) = (self.player.duration_s(), self.player.position_s());
        self.crossfade = self.player.source().map(|from| {
            let lead_s = if self.looping { LEAD_IN_S } else { LEAD_IN_S.min(position_s) };
            let phase = (duration_s > 0.0).then(|| ((position_s - lead_s) / duration_s).rem_euclid(1.0));
            [
                Cue { phase, ..self.cue(from.clone(), 0.0, 0.0) },
                Cue { wait: self.wait.clone(), ..self.cue(to.clone(), lead_s, self.fade_s) },
            ]
        });
        // With no time passing, a fade would never show the clip.
        let (fade_s, wait) = if self.speed == 0.0 { (0.0, Some(Wait::Now)) } else { (self.fade_s, self.wait.clone()) };
        self.player.crossfade_at(to, fade_s, self.looping, wait)?;
        (self.mode, self.playing, self.blend, self.clip_range_s) = (Mode::Clip, true, blend, None);
        Ok(())
    }
}

fn first_clip(source: &Source) -> Option<ClipId> {
    source.as_clip().or_else(|| source.children().into_iter().find_map(first_clip))
}

pub(super) fn heaviest_clip(source: &Source) -> Option<ClipId> {
    match source {
        Source::Clip(clip) => Some(*clip),
        Source::Blend { members, .. } => {
            heaviest_clip(&members.iter().max_by(|a, b| a.weight.total_cmp(&b.weight))?.source)
        }
        Source::Space { stops, value } => heaviest_clip(
            &stops.iter().min_by(|a, b| (a.position - value).abs().total_cmp(&(b.position - value).abs()))?.source,
        ),
        Source::DrivenSpace { .. } | Source::Plane { .. } => first_clip(source),
    }
}
