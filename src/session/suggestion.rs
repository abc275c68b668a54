//! A layer that the Mix view shows by itself. It is no decision of the user's, so there is nothing to undo or save
//! until they change it.

use crate::anim::LayerMode;
use crate::document::{CueSpec, Id, LayerSpec, Playback};

#[derive(Clone, Debug)]
pub(super) struct Suggestion {
    pub id: Id,
    layer: LayerSpec,
    /// Whether it plays alone over a mix of the user's, rather than filling one that has no cues.
    over_mix: bool,
    /// Whether the user's loop range is set aside, since it might leave out the fade.
    pub ignores_loop_range: bool,
}

impl Suggestion {
    pub fn new(cues: Vec<CueSpec>, own: &Playback, ignores_loop_range: bool) -> Self {
        let over_mix = own.has_cues();
        let (name, mode) = if over_mix { ("Crossfade", LayerMode::Override) } else { ("", LayerMode::Blend) };
        let mut layer = LayerSpec::new(name, mode, cues);
        layer.settings.solo = over_mix;
        Self { id: Id::fresh(), layer, over_mix, ignores_loop_range }
    }

    /// Whether it is all that the Mix view has to play.
    pub fn fills(&self, own: &Playback) -> bool {
        !self.over_mix && self.is_shown_with(own)
    }

    /// Once the user has changed it, their own copy stands in its place. Undoing that brings it back.
    pub fn is_shown_with(&self, own: &Playback) -> bool {
        own.layers.get(self.id).is_none() && (self.over_mix || !own.has_cues())
    }

    /// Layers apply in order, so it goes last to cover a mix, and first to lie under morph sliders.
    pub fn add_to(&self, playback: &mut Playback) {
        if self.is_shown_with(playback) {
            playback.layers.insert(if self.over_mix { playback.layers.len() } else { 0 }, self.id, self.layer.clone());
        }
    }

    /// Whether a change from `before` to `after`, both of which have it, makes it the user's own.
    pub fn is_adopted(&self, before: &Playback, after: &Playback) -> bool {
        if self.over_mix {
            let was_moved_up = after
                .layers
                .iter()
                .last()
                .is_some_and(|(last, _)| last != self.id && before.layers.get(last).is_some());
            after.layers.get(self.id) != Some(&self.layer) || was_moved_up
        } else {
            before.layers != after.layers
        }
    }
}
