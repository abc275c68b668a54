//! What is playing and where the playhead is, in the Clip view and in the Mix view.

use std::sync::Arc;

use crate::anim::{self, Crossing, Cue, Member, Mixer, Player, Playing, Setup, Source, Wait};
use crate::document::Document;
use crate::model::{ClipId, Model, Pose};

/// How long the first clip of a laid-out crossfade plays before the fade.
const LEAD_IN_S: f64 = 1.0;
/// Moments closer than this are the same key or frame.
pub(super) const NEAR_S: f64 = 2e-4;
/// How long a marker glows after it is passed.
const FLASH_S: f64 = 0.45;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    /// One source at a time, from the clip list. Finished fades are forgotten.
    Clip,
    /// The setup's whole timeline.
    Mix,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Playback {
    /// Fades to a clip in the Clip view, and plays.
    Crossfade(ClipId),
    /// Sets a clip's weight in the Clip view's blend, adding it if need be.
    SetWeight(ClipId, f32),
    /// Changes the Clip view's source without losing its moment.
    SetSource(Source),
    TogglePlay,
    /// Pauses at the start.
    Stop,
    /// Pauses at a time on the ruler.
    Seek(f64),
    StepFrames(i32),
    /// To the next key or the one before: the selected joint's, if it has any.
    StepKey {
        forwards: bool,
    },
    SetLooping(bool),
    SetSpeed(f64),
    SetFade(f64),
    /// What the Clip view's crossfades wait for.
    SetWait(Option<Wait>),
    SetMode(Mode),
}

impl Playback {
    /// Whether it makes no sense while the rest or bind pose is shown.
    pub(super) fn shows_animation(&self) -> bool {
        !matches!(self, Self::SetLooping(_) | Self::SetSpeed(_) | Self::SetFade(_) | Self::SetWait(_))
    }
}

#[derive(Clone)]
pub(crate) struct Transport {
    pub mode: Mode,
    pub playing: bool,
    pub looping: bool,
    /// Of all time, fades included. Negative plays backwards.
    pub speed: f64,
    pub fade_s: f64,
    pub wait: Option<Wait>,
    pub player: Player,
    pub mixer: Mixer,
    model: Arc<Model>,
    mix_time_s: f64,
    loop_range_s: Option<[f64; 2]>,
    /// The markers that were just passed, and how bright each still is, from 1 down to 0.
    flashes: Vec<(usize, f32)>,
    /// The two cues of the last crossfade, timed as it happened.
    crossfade: Option<[Cue; 2]>,
}

impl Transport {
    pub(super) fn new(document: &Document) -> Self {
        let model = document.model.clone();
        let has_timeline = document.setup.layers.iter().any(|layer| !layer.cues.is_empty());
        let mut transport = Self {
            mode: if has_timeline { Mode::Mix } else { Mode::Clip },
            playing: !model.clips.is_empty(),
            looping: true,
            speed: 1.0,
            fade_s: 0.3,
            player: Player::new(model.clone()),
            mixer: Mixer::new(&model, Setup::default()).expect("an empty setup suits any model"),
            mix_time_s: 0.0,
            loop_range_s: None,
            flashes: Vec::new(),
            wait: None,
            crossfade: None,
            model,
        };
        transport.set_document(document).expect("a document's setup suits its model");
        // With no clips this fails, which leaves the rest pose.
        _ = transport.player.play(ClipId(transport.model.clips.iter().position(|it| it.moves()).unwrap_or(0)), true);
        transport
    }

    /// The Clip view follows all of a setup but its cues.
    pub(super) fn set_document(&mut self, document: &Document) -> Result<(), anim::Error> {
        if !Arc::ptr_eq(&self.model, &document.model) {
            self.change_model(document);
        }
        self.mixer.set_setup(&self.model, document.setup.clone())?;
        self.loop_range_s = document.settings.loop_range_s;
        if self.mixer.setup().markers.len() != self.player.timeline().0.setup().markers.len() {
            self.flashes.clear();
        }
        self.wait.take_if(
            |wait| matches!(wait, Wait::Marker(name) if document.setup.markers.iter().all(|it| it.name != *name)),
        );
        let mut rules = document.setup.clone();
        rules.layers.retain(|layer| !layer.morphs.is_empty());
        rules.layers.iter_mut().for_each(|layer| (layer.cues, layer.solo) = (Vec::new(), false));
        self.player.set_setup(rules)
    }

    /// Goes on with the clip of the same name, from the same moment.
    fn change_model(&mut self, document: &Document) {
        let playing = self.player.source().and_then(heaviest_clip);
        let same = playing.and_then(|clip| document.model.find_clip(&self.model.clips[clip.0].name));
        let Self { mut player, mixer, model, .. } = Self::new(document);
        player.set_speed(self.speed);
        player.set_looping(self.looping);
        if same.is_some_and(|clip| player.play(clip, self.looping).is_ok()) {
            player.seek(self.player.position_s());
        } else {
            self.playing = !model.clips.is_empty();
        }
        (self.player, self.mixer, self.model, self.crossfade) = (player, mixer, model, None);
    }

    /// The part of the Mix view's timeline that plays.
    pub fn range_s(&self) -> [f64; 2] {
        self.loop_range_s.unwrap_or([0.0, self.mixer.duration_s()])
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

    pub fn frame_rate(&self) -> f64 {
        self.main_clip().map_or(30.0, |clip| f64::from(self.model.clips[clip.0].frame_rate))
    }

    /// A clip's weight in the Clip view's source, if it is that source or one of its members.
    pub fn weight_of(&self, clip: ClipId) -> f32 {
        members(self.player.source()).iter().find(|member| member.source == clip.into()).map_or(0.0, |it| it.weight)
    }

    pub fn has_crossfade(&self) -> bool {
        self.crossfade.is_some()
    }

    /// The cues of the last crossfade, or with none a cue for the current source.
    pub(super) fn last_crossfade(&self) -> Vec<Cue> {
        let alone = || self.player.source().map(|source| self.cue(source.clone(), 0.0, 0.0));
        self.crossfade.clone().map_or_else(|| Vec::from_iter(alone()), Vec::from)
    }

    fn cue(&self, source: Source, at_s: f64, fade_s: f64) -> Cue {
        Cue { looping: self.looping, ..Cue::new(source, at_s, fade_s) }
    }

    pub(super) fn pose(&mut self, pose: &mut Pose) {
        match self.mode {
            Mode::Clip => self.player.pose(pose),
            Mode::Mix => self.mixer.pose(&self.model, self.mix_time_s, pose),
        }
    }

    pub(super) fn tick(&mut self, step_s: f64) {
        self.flashes.retain_mut(|(_, glow)| {
            *glow -= (step_s / FLASH_S) as f32;
            *glow > 0.0
        });
        let crossed = match self.mode {
            Mode::Clip => self.player.tick(step_s).to_vec(),
            Mode::Mix => self.advance_mix(step_s * self.speed),
        };
        for crossing in crossed {
            self.flashes.retain(|(marker, _)| *marker != crossing.marker);
            self.flashes.push((crossing.marker, 1.0));
        }
        self.playing = self.speed != 0.0 && !self.has_ended();
    }

    fn advance_mix(&mut self, step_s: f64) -> Vec<Crossing> {
        let [start_s, end_s] = self.range_s();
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
            Mode::Clip => !self.player.is_active(),
            Mode::Mix if self.looping => end_s == start_s,
            Mode::Mix if self.speed < 0.0 => self.mix_time_s <= start_s,
            Mode::Mix => self.mix_time_s >= end_s,
        }
    }

    /// `keys` are the ones to step through, on the ruler.
    pub(super) fn apply(&mut self, command: Playback, keys: &[f64]) {
        match command {
            Playback::Crossfade(clip) => self.crossfade(clip),
            Playback::SetWeight(clip, weight) => self.set_weight(clip, weight),
            Playback::SetSource(source) => _ = self.player.set_source(source),
            Playback::TogglePlay => {
                if !self.playing && self.has_ended() {
                    self.rewind();
                }
                self.playing = !self.playing;
            }
            Playback::Stop => {
                self.rewind();
                self.playing = false;
            }
            Playback::Seek(time_s) => self.pause_at(time_s),
            Playback::StepFrames(count) => {
                let (rate, slack) = (self.frame_rate(), NEAR_S * f64::from(count.signum()));
                let frame = (self.position_s() + slack) * rate;
                let time_s = (if count > 0 { frame.floor() } else { frame.ceil() } + f64::from(count)) / rate;
                // A key's own time, so that a stepped key has taken effect on its frame.
                self.step_to(keys.iter().copied().find(|key| (key - time_s).abs() < NEAR_S).unwrap_or(time_s));
            }
            Playback::StepKey { forwards } => {
                let (now_s, mut keys) = (self.position_s(), keys.iter().copied());
                let next =
                    if forwards { keys.find(|&it| it > now_s + NEAR_S) } else { keys.rfind(|&it| it < now_s - NEAR_S) };
                self.step_to(next.unwrap_or(if forwards { f64::INFINITY } else { f64::NEG_INFINITY }));
            }
            Playback::SetLooping(looping) => {
                self.looping = looping;
                self.player.set_looping(looping);
            }
            Playback::SetSpeed(speed) => {
                self.speed = speed;
                self.player.set_speed(speed);
            }
            Playback::SetFade(fade_s) => self.fade_s = fade_s,
            Playback::SetWait(wait) => self.wait = wait,
            Playback::SetMode(mode) => self.mode = mode,
        }
    }

    pub(super) fn cut_to(&mut self, clip: ClipId, time_s: f64) {
        if self.player.play(clip, self.looping).is_ok() {
            self.mode = Mode::Clip;
            self.pause_at(time_s);
        }
    }

    fn rewind(&mut self) {
        match self.mode {
            Mode::Clip => self.player.reset(),
            Mode::Mix => self.mix_time_s = self.range_s()[usize::from(self.speed < 0.0)],
        }
    }

    fn pause_at(&mut self, time_s: f64) {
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

    fn crossfade(&mut self, clip: ClipId) {
        let (duration_s, position_s) = (self.player.duration_s(), self.player.position_s());
        self.crossfade = self.player.source().map(|from| {
            let lead_s = if self.looping { LEAD_IN_S } else { LEAD_IN_S.min(position_s) };
            let phase = (duration_s > 0.0).then(|| ((position_s - lead_s) / duration_s).rem_euclid(1.0));
            [
                Cue { phase, ..self.cue(from.clone(), 0.0, 0.0) },
                Cue { wait: self.wait.clone(), ..self.cue(clip.into(), lead_s, self.fade_s) },
            ]
        });
        // With no time passing, a fade would never show the clip.
        let (fade_s, wait) = if self.speed == 0.0 { (0.0, Some(Wait::Now)) } else { (self.fade_s, self.wait.clone()) };
        if self.player.crossfade_at(clip, fade_s, self.looping, wait).is_ok() {
            (self.mode, self.playing) = (Mode::Clip, true);
        }
    }

    fn set_weight(&mut self, clip: ClipId, weight: f32) {
        let mut members = members(self.player.source());
        match members.iter_mut().find(|member| member.source == clip.into()) {
            Some(member) => member.weight = weight,
            None => members.push(Member::new(clip, weight)),
        }
        // With no weight anywhere the pose would leap to rest, so the last slider stops just short of 0.
        if members.iter().all(|member| member.weight == 0.0) {
            members.iter_mut().filter(|member| member.source == clip.into()).for_each(|member| member.weight = 0.01);
        }
        let synced = !matches!(self.player.source(), Some(Source::Blend { synced: false, .. }));
        _ = self.player.set_source(Source::Blend { members, synced });
        self.mode = Mode::Clip;
    }
}

/// A source as the members of a flat blend.
fn members(source: Option<&Source>) -> Vec<Member> {
    match source {
        Some(Source::Blend { members, .. }) => members.clone(),
        other => other.map(|source| Member::new(source.clone(), 1.0)).into_iter().collect(),
    }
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
    }
}
