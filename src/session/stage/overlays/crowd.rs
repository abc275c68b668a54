//! The crowd view: how many instances there are, and what they play.

use std::time::{Duration, Instant};

use glam::Vec3;

use crate::anim::{Mixer, RootMotion, Setup};
use crate::scene::{Crowd, CrowdRequest, Extras};
use crate::session::stage::character::Character;
use crate::session::stage::play_command::Mode;

/// The poses that share the crowd's buffer: the bind pose and the ghosts.
const OTHER_POSES: usize = 2 + 2 * super::motion::GHOSTS as usize;
/// Whatever the adapter allows, since the poses are also held in main memory and staged.
const MOST_BYTES: u64 = 512 << 20;
/// How many are drawn to begin with, on an adapter that draws on the CPU.
const DRAWN_IN_SOFTWARE: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CrowdSize {
    pub posed: usize,
    /// The rest are posed only.
    pub most_drawn: usize,
}

/// How many instances there are in fact, which the adapter may hold below the [`CrowdSize`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CrowdCounts {
    pub posed: usize,
    pub drawn: usize,
}

#[derive(Clone)]
pub(crate) struct CrowdView {
    /// As the user asked; see [`Self::counts`].
    pub size: CrowdSize,
    /// How long the last posing of all instances took.
    pub pose_time: Duration,
    buffer_bytes: u64,
    /// While it is on: the crowd, and what it was last posed for.
    shown: Option<(Crowd, Option<CrowdRequest>)>,
}

impl Default for CrowdView {
    fn default() -> Self {
        Self::new(MOST_BYTES, false)
    }
}

impl CrowdView {
    /// For an adapter with this largest storage buffer, which may draw on the CPU.
    pub fn new(buffer_bytes: u64, software: bool) -> Self {
        let size = CrowdSize { posed: 100, most_drawn: if software { DRAWN_IN_SOFTWARE } else { Crowd::MOST } };
        Self { size, pose_time: Duration::ZERO, buffer_bytes: buffer_bytes.min(MOST_BYTES), shown: None }
    }

    /// The same choices, switched off.
    pub fn switched_off(&self) -> Self {
        Self { shown: None, ..*self }
    }

    pub fn is_on(&self) -> bool {
        self.shown.is_some()
    }

    /// The most instances whose poses fit in one buffer.
    pub fn room(&self, character: &Character) -> usize {
        let room = Crowd::strides(character.model(), &character.palette).room(self.buffer_bytes);
        room.saturating_sub(OTHER_POSES).clamp(1, Crowd::MOST)
    }

    pub fn counts(&self, character: &Character) -> CrowdCounts {
        let posed = if self.is_on() { self.size.posed.clamp(1, self.room(character)) } else { 1 };
        CrowdCounts { posed, drawn: self.size.most_drawn.clamp(1, posed) }
    }

    pub fn set(&mut self, on: bool, size: CrowdSize) {
        self.shown = on.then(|| self.shown.take().unwrap_or_default());
        self.size = size;
    }

    /// `moved` if more than the time has changed since the last call.
    pub fn update(&mut self, character: &Character, moved: bool) {
        let count = self.counts(character).posed;
        let Some((mut crowd, posed)) = self.shown.take() else { return };
        if moved || posed.is_none() {
            let (mixer, range_s) = Self::timeline(character);
            crowd.play(character.model(), character.shapes(), mixer, range_s, rayon::current_num_threads());
        }
        let animated = character.is_animated();
        let start_s = if character.transport.mode == Mode::Mix { character.transport.range_s()[0] } else { 0.0 };
        let carried = animated && character.root_motion() == RootMotion::Accumulate;
        let request = CrowdRequest {
            count,
            time_s: animated.then(|| character.transport.position_s() - start_s),
            shift: if carried { character.carried.translation.into() } else { Vec3::ZERO },
        };
        if moved || posed != Some(request) {
            let started = Instant::now();
            crowd.pose(character.model(), &character.palette, request);
            self.pose_time = started.elapsed();
        } else {
            crowd.pose_first(character.model(), &character.palette);
        }
        self.shown = Some((crowd, Some(request)));
    }

    /// One pass of what the transport plays. Where root motion accumulates, the others play in place and are carried
    /// along with instance 0.
    fn timeline(character: &Character) -> (Mixer, [f64; 2]) {
        let (mut mixer, range_s) = if character.transport.mode == Mode::Mix {
            (character.transport.mixer.without_springs(), character.transport.range_s())
        } else {
            let mut player = character.transport.player.without_springs();
            player.set_speed(1.0);
            player.seek(0.0);
            let (mixer, now_s) = player.timeline();
            (mixer.clone(), [now_s, now_s + player.duration_s()])
        };
        if mixer.setup().root_motion == RootMotion::Accumulate {
            let setup = Setup { root_motion: RootMotion::InPlace, ..mixer.setup().clone() };
            mixer.set_setup(character.model(), setup).expect("the setup was already playing");
        }
        (mixer, range_s)
    }

    fn drawn(&self, character: &Character) -> Option<(&Crowd, usize)> {
        let drawn = self.counts(character).drawn;
        self.shown.as_ref().filter(|_| drawn > 1).map(|(crowd, _)| (crowd, drawn))
    }

    /// Of a box around all that is drawn; `None` if that is the character alone.
    pub fn corners(&self, character: &Character) -> Option<Vec<Vec3>> {
        self.drawn(character).map(|(crowd, drawn)| crowd.bounds(drawn).corners().collect())
    }

    pub(super) fn draw(&self, character: &Character, extras: &mut Extras) {
        if let Some((crowd, drawn)) = self.drawn(character) {
            extras.crowd = Some(crowd.draw(character.model(), character.shapes(), drawn, &mut extras.overlay));
        }
    }
}
