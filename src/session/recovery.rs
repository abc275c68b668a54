//! Keeps this window's draft in step with its unsaved edits.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::editor::Editor;
use super::jobs::JobKind;
use super::messages::Remark;
use super::state::Session;
use super::work::Work;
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
    fn due_at(&self, editor: &Editor, now: Instant) -> Option<Instant> {
        match &self.kept {
            Some((kept, _)) if kept == editor.recipe() => None,
            Some((_, then)) => Some(*then + INTERVAL),
            None => Some(now),
        }
    }

    /// The draft with the editor's recipe, still to be flushed. `None` if there is no folder for it.
    fn update(&mut self, editor: &Editor, now: Instant) -> Result<Option<Arc<Draft>>, Error> {
        self.kept = Some((editor.recipe().clone(), now));
        if let (None, Some(folder)) = (&self.draft, &self.folder) {
            self.draft = Some(Arc::new(folder.new_draft()?));
        }
        if let Some(draft) = &self.draft {
            draft.set(editor.recipe(), editor.document(), editor.setup());
        }
        Ok(self.draft.clone())
    }

    /// Goes on in a draft that has been restored, once any other is discarded.
    pub fn adopt(&mut self, draft: Draft) {
        self.draft = Some(Arc::new(draft));
    }

    fn discard(&mut self) -> Result<(), Error> {
        self.kept = None;
        self.draft.take().map_or(Ok(()), |draft| draft.discard())
    }
}

impl Session {
    /// Starts writing unsaved edits to the draft, or deletes that if there are none. If it is too soon, returns when to
    /// call again.
    pub fn keep_edits(&mut self, now: Instant) -> Option<Instant> {
        if !self.has_edits_to_keep() {
            self.discard_draft();
            return None;
        }
        let due_at =
            self.recovery.due_at(&self.editor, now).filter(|_| self.jobs.find(JobKind::KeepDraft).is_none())?;
        if due_at > now {
            return Some(due_at);
        }
        match self.recovery.update(&self.editor, now) {
            Ok(Some(draft)) => self.start(String::new(), Work::KeepDraft(draft)),
            Ok(None) => self.messages.remark = Some(Remark::NoHome),
            Err(error) => self.messages.remark = Some(Remark::NoDraft(error.into())),
        }
        None
    }

    /// For when the program ends without the user having quit: writes any unsaved edits to the draft at once.
    pub fn keep_edits_now(&mut self) -> Result<(), Error> {
        if !self.has_edits_to_keep() {
            return self.recovery.discard();
        }
        self.recovery.update(&self.editor, Instant::now())?.map_or(Ok(()), |draft| draft.flush())
    }

    fn has_edits_to_keep(&self) -> bool {
        self.editor.has_unsaved_edits() && !self.recovery.has_ended
    }

    pub(super) fn discard_draft(&mut self) {
        if let Err(error) = self.recovery.discard() {
            self.messages.remark = Some(Remark::DraftStays(error));
        }
    }
}
