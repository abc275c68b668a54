//! Keeps this window's draft in step with its unsaved edits.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::editor::Editor;
use crate::document::{Draft, DraftFolder, Error, Recipe};

/// A drag changes the recipe on every frame, and is written this often.
const INTERVAL: Duration = Duration::from_millis(400);

#[derive(Debug)]
pub(super) struct Recovery {
    /// `None` if the user has no home folder.
    pub folder: Option<DraftFolder>,
    /// Whether the user has quit, and so given up any edits that they did not save.
    pub has_ended: bool,
    draft: Option<Arc<Draft>>,
    /// What was last written or tried, and when.
    kept: Option<(Recipe, Instant)>,
}

impl Recovery {
    pub fn new(folder: Option<DraftFolder>) -> Self {
        Self { folder, has_ended: false, draft: None, kept: None }
    }

    /// When the draft next has to be written, if it is behind the editor's recipe.
    pub fn due_at(&self, editor: &Editor, now: Instant) -> Option<Instant> {
        match &self.kept {
            Some((kept, _)) if kept == editor.recipe() => None,
            Some((_, then)) => Some(*then + INTERVAL),
            None => Some(now),
        }
    }

    /// The draft with the editor's recipe, still to be flushed. `None` if there is no folder for it.
    pub fn update(&mut self, editor: &Editor, now: Instant) -> Result<Option<Arc<Draft>>, Error> {
        self.kept = Some((editor.recipe().clone(), now));
        if let (None, Some(folder)) = (&self.draft, &self.folder) {
            self.draft = Some(Arc::new(folder.new_draft()?));
        }
        self.draft.iter().for_each(|draft| draft.set(editor.recipe(), editor.document(), editor.setup()));
        Ok(self.draft.clone())
    }

    /// Goes on in a draft that has been restored, once any other is discarded.
    pub fn adopt(&mut self, draft: Draft) {
        self.draft = Some(Arc::new(draft));
    }

    pub fn discard(&mut self) -> Result<(), Error> {
        self.kept = None;
        self.draft.take().map_or(Ok(()), |draft| draft.discard())
    }
}
