//! Undo and redo, by whole copies of the setup, which is small.

use crate::anim::Setup;

const MOST_STEPS: usize = 500;

pub(crate) struct History {
    past: Vec<Setup>,
    future: Vec<Setup>,
    saved: Setup,
    /// Whether further edits belong to the last step, as during one drag.
    in_gesture: bool,
}

impl History {
    pub(super) fn new(saved: &Setup) -> Self {
        Self { past: Vec::new(), future: Vec::new(), saved: saved.clone(), in_gesture: false }
    }

    pub(super) fn record(&mut self, before: Setup) {
        if !std::mem::replace(&mut self.in_gesture, true) {
            self.past.drain(..self.past.len().saturating_sub(MOST_STEPS - 1));
            self.past.push(before);
        }
        self.future.clear();
    }

    pub(super) fn end_gesture(&mut self) {
        self.in_gesture = false;
    }

    /// The setup one step back or forward from `current`, if there is one.
    pub(super) fn step(&mut self, back: bool, current: &Setup) -> Option<Setup> {
        self.in_gesture = false;
        let (from, to) = if back { (&mut self.past, &mut self.future) } else { (&mut self.future, &mut self.past) };
        from.pop().inspect(|_| to.push(current.clone()))
    }

    pub fn in_gesture(&self) -> bool {
        self.in_gesture
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub(super) fn mark_saved(&mut self, current: &Setup) {
        self.saved = current.clone();
    }

    pub(super) fn is_dirty(&self, current: &Setup) -> bool {
        self.saved != *current
    }
}
