//! The stage while the user drives: which keys are down, and a camera that goes round with the character.

use std::f32::consts::PI;

use glam::Vec3;

use super::play_command::PlayCommand;
use super::state::{Stage, StageAction};
use super::viewport::Travel;
use crate::anim;
use crate::document::DriveKeys;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct HeldKeys {
    /// These two are -1, 0 or 1.
    pub forward: i8,
    pub sideways: i8,
    pub is_fast: bool,
    pub jump: bool,
    pub action: bool,
}

impl HeldKeys {
    /// How hard some of the keys push, and which way: 0, 1, or 2 when fast.
    pub fn push(self, which: DriveKeys) -> i8 {
        match which {
            DriveKeys::Forward => self.forward * (1 + i8::from(self.is_fast)),
            DriveKeys::Sideways => self.sideways * (1 + i8::from(self.is_fast)),
            DriveKeys::Jump => self.jump.into(),
            DriveKeys::Action => self.action.into(),
        }
    }
}

impl Stage {
    /// Plays on without end, seen from behind.
    pub fn start_driving(&mut self) -> Result<(), anim::Error> {
        let speed = Some(self.transport().speed).filter(|&it| it > 0.0).unwrap_or(1.0);
        self.apply(StageAction::Play(PlayCommand::SetSpeed(speed)))?;
        let heading_rad = self.heading_rad();
        self.viewport.view.camera.set_angles(Some(heading_rad + 0.8 * PI), Some(0.3));
        self.apply(StageAction::Travel(Travel::Follow))?;
        self.viewport.view.camera.zoom(0.75);
        let transport = &mut self.character.transport;
        (transport.driving, transport.playing) = (Some(HeldKeys::default()), true);
        Ok(())
    }

    /// How far root motion has turned the character.
    pub(super) fn heading_rad(&self) -> f32 {
        let ahead = self.character.carried.transform_vector3(Vec3::Z);
        ahead.x.atan2(ahead.z)
    }
}
