//! Undo and redo, by whole copies of the document, which share its models.

use std::sync::Arc;

use crate::document::{Document, File};
use crate::model::Model;

const MOST_STEPS: usize = 500;

#[derive(Clone)]
pub(crate) struct History {
    past: Vec<Document>,
    future: Vec<Document>,
    saved: Document,
    /// The latest read of each file that has been reloaded, which stands in for the earlier ones in every step.
    fresh: Vec<File>,
    /// The document before a reload took something from its setup, and after.
    abridged: Option<[Document; 2]>,
    /// Whether the first of those has anything that is not saved.
    unabridged_is_dirty: bool,
    /// Whether further edits belong to the last step, as during one drag.
    in_gesture: bool,
}

impl History {
    pub(super) fn new(saved: &Document) -> Self {
        Self {
            past: Vec::new(),
            future: Vec::new(),
            saved: saved.clone(),
            fresh: Vec::new(),
            abridged: None,
            unabridged_is_dirty: false,
            in_gesture: false,
        }
    }

    pub(super) fn record(&mut self, before: Document) {
        if !std::mem::replace(&mut self.in_gesture, true) {
            self.past.drain(..self.past.len().saturating_sub(MOST_STEPS - 1));
            self.past.push(before);
        }
        self.future.clear();
    }

    /// As [`Self::is_dirty`], counting edits that a reload has set aside.
    pub(super) fn is_dirty_unabridged(&self, current: &Document) -> bool {
        self.is_dirty(current) || (self.unabridged_is_dirty && !std::ptr::eq(self.unabridged(current), current))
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
        // Should the fresh files not go together as that step had them, it is better stale than lost.
        let other = other.clone().refreshed(&self.fresh, current).unwrap_or(other);
        Some(Document { path: current.path.clone(), opening: current.opening.clone(), ..other })
    }

    /// Takes note of a reload that led to `current`, and of the setup before it if something was lost.
    pub(super) fn reloaded(&mut self, current: &Document, was_dirty: bool, unabridged: Option<Document>) {
        self.fresh.retain(|file| !current.files.iter().any(|it| it.is_read_of(file)));
        self.fresh.extend_from_slice(&current.files);
        self.abridged = unabridged.map(|before| [before, current.clone()]);
        self.unabridged_is_dirty = was_dirty;
        if !was_dirty {
            self.saved = current.clone();
        } else if let Ok(saved) = self.saved.clone().refreshed(&self.fresh, current) {
            self.saved = saved;
        }
    }

    /// `current` with what reloads have taken from it, unless it has been edited since.
    pub(super) fn unabridged<'a>(&'a self, current: &'a Document) -> &'a Document {
        self.abridged.as_ref().filter(|[_, after]| after.saves_as(current)).map_or(current, |[before, _]| before)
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
        (self.saved, self.unabridged_is_dirty) = (current.clone(), true);
    }

    /// Until there is a setup file, adding clips or trying a skinning mode is only looking, with nothing to lose.
    pub(super) fn is_dirty(&self, current: &Document) -> bool {
        let rest_differs = self.saved.files != current.files || self.saved.settings != current.settings;
        let cuts_differ = self.saved.cuts != current.cuts;
        let maps = |it: &Document| Vec::from_iter(it.files.iter().flat_map(|file| file.retarget.clone()).flatten());
        self.saved.setup != current.setup
            || cuts_differ
            || maps(&self.saved) != maps(current)
            || (current.path.is_some() && rest_differs)
    }
}
