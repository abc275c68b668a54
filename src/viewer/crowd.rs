//! The crowd view: how many instances there are, and what they play.

use std::time::{Duration, Instant};

use glam::Vec3;

use super::{CameraMove, Mode, ShownPose, Viewer};
use crate::anim::{Mixer, RootMotion, Setup};
use crate::view::{Crowd, Moment, Overlay};

/// The poses that share the crowd's buffer: the bind pose and the ghosts.
const OTHER_POSES: usize = 1 + 2 * super::motion::GHOSTS as usize;
/// Whatever the adapter allows, since the poses are also held in main memory and staged.
const MOST_BYTES: u64 = 512 << 20;
const DRAWN_IN_SOFTWARE: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CrowdSize {
    pub posed: usize,
    /// The rest are posed only.
    pub most_drawn: usize,
}

#[derive(Clone)]
pub(crate) struct CrowdView {
    /// As the user asked; see [`Viewer::crowd_counts`].
    pub size: CrowdSize,
    /// How long the last posing of all instances took.
    pub pose_time: Duration,
    buffer_bytes: u64,
    /// While it is on: the crowd, and what it was last posed for.
    shown: Option<(Crowd, Option<Moment>)>,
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
    pub(super) fn habits(&self) -> Self {
        Self { shown: None, ..*self }
    }

    pub fn is_on(&self) -> bool {
        self.shown.is_some()
    }
}

impl Viewer {
    /// The most instances whose poses fit in one buffer.
    pub fn crowd_room(&self) -> usize {
        let room = Crowd::strides(self.model(), &self.palette).room(self.crowd.buffer_bytes);
        room.saturating_sub(OTHER_POSES).clamp(1, Crowd::MOST)
    }

    /// How many instances are posed, and how many of those drawn.
    pub fn crowd_counts(&self) -> [usize; 2] {
        let posed = if self.crowd.is_on() { self.crowd.size.posed.clamp(1, self.crowd_room()) } else { 1 };
        [posed, self.crowd.size.most_drawn.clamp(1, posed)]
    }

    /// Frames what is then drawn, if that changes.
    pub(super) fn set_crowd(&mut self, on: bool, size: CrowdSize) {
        let [_, before] = self.crowd_counts();
        if on && !self.crowd.is_on() {
            self.view.camera.look_down();
        }
        self.crowd.shown = on.then(|| self.crowd.shown.take().unwrap_or_default());
        self.crowd.size = size;
        if self.crowd_counts()[1] != before {
            self.update_crowd(true);
            self.move_camera(CameraMove::FrameAll);
        }
    }

    /// `moved` if more than the time has changed since the last call.
    pub(super) fn update_crowd(&mut self, moved: bool) {
        let [count, _] = self.crowd_counts();
        let Some((mut crowd, posed)) = self.crowd.shown.take() else { return };
        if moved || posed.is_none() {
            let (mixer, range_s) = self.crowd_timeline();
            crowd.play(self.model(), &self.rig, mixer, range_s, rayon::current_num_threads());
        }
        let animated = self.shown_pose == ShownPose::Animated;
        let start_s = if self.transport.mode == Mode::Mix { self.transport.range_s()[0] } else { 0.0 };
        let carried = animated && self.setup().root_motion == RootMotion::Accumulate;
        let moment = Moment {
            count,
            time_s: animated.then(|| self.transport.position_s() - start_s),
            shift: if carried { self.carried.translation.into() } else { Vec3::ZERO },
        };
        if moved || posed != Some(moment) {
            let started = Instant::now();
            crowd.pose(self.model(), &self.palette, moment);
            self.crowd.pose_time = started.elapsed();
        } else {
            crowd.pose_first(self.model(), &self.palette);
        }
        self.crowd.shown = Some((crowd, Some(moment)));
    }

    /// One pass of what the transport plays. Where root motion accumulates, the others play in place and are carried
    /// along with instance 0.
    fn crowd_timeline(&self) -> (Mixer, [f64; 2]) {
        let (mut mixer, range_s) = if self.transport.mode == Mode::Mix {
            (self.transport.mixer.clone(), self.transport.range_s())
        } else {
            let mut player = self.transport.player.clone();
            player.set_speed(1.0);
            player.seek(0.0);
            let (mixer, now_s) = player.timeline();
            (mixer.clone(), [now_s, now_s + player.duration_s()])
        };
        if mixer.setup().root_motion == RootMotion::Accumulate {
            let setup = Setup { root_motion: RootMotion::InPlace, ..mixer.setup().clone() };
            mixer.set_setup(self.model(), setup).expect("the setup was already playing");
        }
        (mixer, range_s)
    }

    fn drawn_crowd(&self) -> Option<(&Crowd, usize)> {
        let [_, drawn] = self.crowd_counts();
        self.crowd.shown.as_ref().filter(|_| drawn > 1).map(|(crowd, _)| (crowd, drawn))
    }

    pub(super) fn crowd_corners(&self) -> Option<Vec<Vec3>> {
        self.drawn_crowd().map(|(crowd, drawn)| crowd.bounds(drawn).corners().collect())
    }

    pub(super) fn draw_crowd(&self, overlay: &mut Overlay) {
        if let Some((crowd, drawn)) = self.drawn_crowd() {
            crowd.draw(self.model(), &self.rig, drawn, overlay);
        }
    }
}
