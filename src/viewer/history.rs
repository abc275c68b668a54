//! Undo and redo, by whole copies of the document, which share its models.

use std::sync::Arc;

use crate::document::Document;
use crate::model::Model;

const MOST_STEPS: usize = 500;

pub(crate) struct History {
    past: Vec<Document>,
    future: Vec<Document>,
    saved: Document,
    /// Whether further edits belong to the last step, as during one drag.
    in_gesture: bool,
}

impl History {
    pub(super) fn new(saved: &Document) -> Self {
        Self { past: Vec::new(), future: Vec::new(), saved: saved.clone(), in_gesture: false }
    }

    pub(super) fn record(&mut self, before: Document) {
        if !std::mem::replace(&mut self.in_gesture, true) {
            self.past.drain(..self.past.len().saturating_sub(MOST_STEPS - 1));
            self.past.push(before);
        }
        self.future.clear();
    }

    pub(super) fn end_gesture(&mut self) {
        self.in_gesture = false;
    }

    /// The document one step back or forward from `current`, if there is one. Where it is saved is no edit.
    pub(super) fn step(&mut self, back: bool, current: &Document) -> Option<Document> {
        self.in_gesture = false;
        let (from, to) = if back { (&mut self.past, &mut self.future) } else { (&mut self.future, &mut self.past) };
        let other = from.pop()?;
        to.push(current.clone());
        Some(Document { path: current.path.clone(), ..other })
    }

    /// Whether one step back has this model.
    pub(super) fn was_on(&self, model: &Arc<Model>) -> bool {
        self.past.last().is_some_and(|before| Arc::ptr_eq(&before.model, model))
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

    pub(super) fn mark_saved(&mut self, current: &Document) {
        self.saved = current.clone();
    }

    /// Until there is a setup file, adding clips or trying a skinning mode is only looking, with nothing to lose.
    pub(super) fn is_dirty(&self, current: &Document) -> bool {
        let rest_differs = self.saved.files != current.files || self.saved.settings != current.settings;
        let cuts_differ = self.saved.cuts != current.cuts;
        self.saved.setup != current.setup || cuts_differ || (current.path.is_some() && rest_differs)
    }
}
