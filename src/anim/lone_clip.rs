//! One clip by its own time, with springs.

use super::{Cue, Error, Mixer, Setup, SpringSetup, sample};
use crate::model::{Channel, Clip, ClipId, Model, Pose};

/// A joint whose first and last keys are nearer than this closes a loop.
const SEAM_RAD: f32 = 0.05;

pub(crate) struct LoneClip {
    clip: ClipId,
    /// Gives the springs their past: for a loop its end, and otherwise its first frame.
    past: Mixer,
}

impl LoneClip {
    /// Fails if the springs do not suit the model, or are too many.
    pub fn new(model: &Model, clip: ClipId, springs: &SpringSetup) -> Result<Self, Error> {
        let cue = Cue { looping: ends_as_it_starts(&model.clips[clip.0]), ..Cue::new(clip, 0.0, 0.0) };
        let setup = Setup { springs: springs.clone(), ..Setup::from_cues([cue]) };
        Ok(Self { clip, past: Mixer::new(model, setup)? })
    }

    pub fn pose_cost(&self) -> usize {
        self.past.pose_cost()
    }

    /// As [`sample`], and then the springs swing.
    pub fn pose(&mut self, model: &Model, time_s: f32, pose: &mut Pose) {
        sample(model, self.clip, time_s, pose);
        self.past.swing(model, time_s.max(0.0).min(model.clips[self.clip.0].duration_s).into(), pose);
    }
}

fn ends_as_it_starts(clip: &Clip) -> bool {
    clip.channels.iter().all(|channel| match channel {
        Channel::Rotation(_, track) => track.sample(0.0).angle_between(track.sample(clip.duration_s)) < SEAM_RAD,
        _ => true,
    })
}
