//! Several clips side by side, each on a copy of the character, on the transport's one clock.

use std::collections::BTreeSet;

use crate::model::{Bounds, ClipId};
use crate::scene::{Lineup, Look, Member};
use crate::session::stage::character::Character;

#[derive(Clone, Default)]
pub(crate) struct ClipGrid {
    /// `None` unless two or more clips are selected.
    pub lineup: Option<Lineup>,
}

impl ClipGrid {
    /// More would each be too small to judge.
    pub const MOST_CLIPS: usize = 100;

    /// `moved` if more than the time has changed since the last call.
    pub fn update(&mut self, clips: &BTreeSet<ClipId>, character: &Character, look: &Look, aspect: f32, moved: bool) {
        let known_room = self.lineup.take().filter(|_| !moved).map(|lineup| lineup.room);
        if clips.len() < 2 {
            return;
        }
        let room = known_room.unwrap_or_else(|| {
            Bounds::from_iter(look.points(character.model(), character.shapes(), &character.figure.standing))
        });
        let member = |&clip: &ClipId| {
            let palette = character.palette_of(clip, character.transport.position_s());
            let name = character.document.keys().labels.clips[clip.0].short.clone();
            Member { name, travel: character.travel_in(&palette), palette }
        };
        self.lineup = Some(Lineup { members: clips.iter().take(Self::MOST_CLIPS).map(member).collect(), room, aspect });
    }
}
