//! The recipe being edited: its history, its file, and the builds that it calls for.

use std::path::Path;
use std::sync::Arc;

use super::suggestion::Suggestion;
use crate::anim;
use crate::document::{
    Built, Cache, Change, CueSpec, Document, EditError, Error, File, History, Id, Keyed, Opening, Problem, Recipe, Rig,
    SaveError, SetupFile,
};
use crate::import::Sources;
use crate::model::ClipId;

/// Why a build is due although the rig is the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reread {
    #[default]
    Nothing,
    ChangedFiles,
    Everything,
}

pub(crate) struct Editor {
    history: History,
    saved: Recipe,
    setup: Option<SetupFile>,
    /// The setup file's size and time when it was last looked at.
    setup_stamp: Arc<Sources>,
    suggestion: Option<Suggestion>,
    /// The recipe and the suggestion, resolved against the last good build.
    document: Arc<Document>,
    cache: Cache,
    /// What the latest build started from, whether it is under way, done or failed.
    attempted: Rig,
    reread: Reread,
    /// The marker that the last change was to, and the recipe from before this gesture first changed it.
    marker_edit: Option<(Id, Recipe)>,
    /// The edits that have been added, and not yet built.
    untried_edits: Vec<Id>,
}

impl Editor {
    /// `step` names the difference between the opening's recipe and the saved one, if there is any.
    pub(super) fn new(opening: Opening, document: Document, step: &'static str) -> Self {
        let Opening { recipe, saved, setup, cache, .. } = opening;
        let (attempted, mut history) = (recipe.rig.clone(), History::new(saved.clone()));
        history.record_alone(step, recipe);
        let (setup_stamp, suggestion, reread, marker_edit) = Default::default();
        let mut editor = Self {
            history,
            saved,
            setup,
            setup_stamp,
            suggestion,
            document: Arc::new(document),
            cache,
            attempted,
            reread,
            marker_edit,
            untried_edits: Vec::new(),
        };
        editor.stamp_setup();
        editor
    }

    /// The user's own decisions, without any suggestion.
    pub fn recipe(&self) -> &Recipe {
        self.history.present()
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub(super) fn document(&self) -> &Arc<Document> {
        &self.document
    }

    pub(super) fn setup(&self) -> Option<&SetupFile> {
        self.setup.as_ref()
    }

    pub fn has_unsaved_edits(&self) -> bool {
        *self.recipe() != self.saved
    }

    /// Whether the model on show is that of the present rig.
    pub fn is_built(&self) -> bool {
        self.document.built.rig == self.recipe().rig
    }

    /// After an error nothing has changed.
    pub(super) fn change(&mut self, change: Change) -> Result<(), EditError> {
        let (name, sets_loop_range) = (change.name(&self.document.recipe), matches!(change, Change::LoopRange(_)));
        let mut before = self.recipe().clone();
        if let Some(suggestion) = &self.suggestion {
            suggestion.add_to(&mut before.playback);
        }
        // A name is typed letter by letter. Cues that wait for it must not be left at another marker's on the way.
        let marker = if let Change::Marker(id, _) = change { Some(id) } else { None };
        let going_on = self.marker_edit.take().filter(|(id, _)| Some(*id) == marker && self.history.in_gesture());
        self.marker_edit = going_on.or_else(|| Some((marker?, before.clone())));
        let mut after = self.marker_edit.as_ref().map_or(&before, |(_, start)| start).clone();
        if let Change::AddEdits(edits) = &change {
            self.untried_edits.extend(edits.iter().map(|(id, _)| *id));
        }
        change.apply(&mut after, &self.document.built)?;

        let mut suggestion = self.suggestion.clone();
        suggestion
            .take_if(|it| before.playback.layers.get(it.id).is_some() && after.playback.layers.get(it.id).is_none());
        if let Some(suggestion) = &mut suggestion {
            suggestion.ignores_loop_range &= !sets_loop_range;
            if suggestion.is_shown_with(&self.recipe().playback)
                && !suggestion.is_adopted(&before.playback, &after.playback)
            {
                after.playback.layers.remove(suggestion.id);
            }
        }
        let document = self.resolve(&after, suggestion.as_ref(), self.document.built.clone());
        anim::validate(document.model(), &document.setup)?;
        let unplayable =
            |it: &Document| it.problems.iter().find(|it| matches!(it, Problem::Unplayable { .. })).cloned();
        if let (None, Some(problem)) = (unplayable(&self.document), unplayable(&document)) {
            return Err(EditError::Unfit(problem.to_string()));
        }
        (self.document, self.suggestion) = (document, suggestion);
        self.history.record(name, after);
        Ok(())
    }

    /// Takes back what the build on show refused of the edits that were just added, and tells why for each.
    pub(super) fn retract_refused_edits(&mut self) -> Vec<String> {
        if !self.is_built() || self.untried_edits.is_empty() {
            return Vec::new();
        }
        let (untried, built, mut recipe) =
            (std::mem::take(&mut self.untried_edits), &self.document.built, self.recipe().clone());
        let mut reasons = Vec::new();
        for ((id, edit), outcome) in
            self.recipe().rig.edits.iter().zip(&built.outcomes).filter(|((id, _), _)| untried.contains(id))
        {
            for (clip, refusal) in
                outcome.refusals.iter().filter(|(_, refusal)| !(outcome.has_changed && refusal.is_needless()))
            {
                let found = clip.as_ref().and_then(|key| ClipId::find(key, &built.keys));
                let what =
                    found.map_or("the mesh".to_owned(), |clip| format!("\"{}\"", built.model.clips[clip.0].name));
                reasons.push(format!("{} left {what} as it was: {refusal}", edit.rule.words().title));
                match recipe.rig.edits.get_mut(id).filter(|_| outcome.has_changed) {
                    Some(edit) => edit.clips.retain(|key| Some(key) != clip.as_ref()),
                    None => _ = recipe.rig.edits.remove(id),
                }
            }
        }
        if !reasons.is_empty() {
            self.history.amend(recipe);
            self.resolve_again();
        }
        reasons
    }

    pub(super) fn end_gesture(&mut self) {
        self.history.end_gesture();
    }

    pub(super) fn undo(&mut self) {
        self.history.undo();
        self.resolve_again();
    }

    pub(super) fn redo(&mut self) {
        self.history.redo();
        self.resolve_again();
    }

    /// Shows these cues in the Mix view, without changing the recipe.
    pub(super) fn suggest(&mut self, cues: Vec<CueSpec>, ignores_loop_range: bool) {
        self.suggestion = Some(Suggestion::new(cues, &self.recipe().playback, ignores_loop_range));
        self.resolve_again();
    }

    pub(super) fn drop_suggestion(&mut self) {
        if self.suggestion.take().is_some() {
            self.resolve_again();
        }
    }

    /// Whether a layer that is no part of the recipe plays over the user's own mix.
    pub fn covers_mix(&self) -> bool {
        let own = &self.recipe().playback;
        self.suggestion.as_ref().is_some_and(|it| it.is_shown_with(own) && !it.fills(own))
    }

    /// A suggestion that is all that the Mix view shows is saved too, since the user takes it for their mix.
    pub(super) fn save(&mut self, path: &Path, may_lose: Option<&str>) -> Result<(), SaveError> {
        let mut recipe = self.recipe().clone();
        if let Some(suggestion) = self.suggestion.as_ref().filter(|it| it.fills(&recipe.playback)) {
            suggestion.add_to(&mut recipe.playback);
        }
        let setup = SetupFile::save(&recipe, path, self.setup.as_ref(), may_lose)?;
        self.take_saved(setup, recipe, "keeping the mix");
        Ok(())
    }

    /// Whether another program has written to the setup file since this was last asked, and left it saying something new.
    pub(super) fn setup_has_news(&mut self) -> bool {
        let was_touched = !self.setup_stamp.changed().is_empty();
        if was_touched {
            self.stamp_setup();
        }
        was_touched && self.setup_has_changed()
    }

    /// Whether the setup file differs from what was last read or written.
    pub(super) fn setup_has_changed(&self) -> bool {
        self.setup.as_ref().is_some_and(SetupFile::has_changed)
    }

    /// Goes on with what the setup file says now. Undo brings back what there was.
    pub(super) fn load_setup(&mut self) -> Result<(), Error> {
        if let Some(SetupFile { path, .. }) = &self.setup {
            let (setup, parsed) = SetupFile::open(path)?;
            self.take_saved(setup, parsed.recipe, "loading the changed setup");
        }
        Ok(())
    }

    fn take_saved(&mut self, setup: SetupFile, recipe: Recipe, step: &'static str) {
        // An equal recipe would only swap every id for another, and so lose the selection.
        if recipe != *self.recipe() {
            self.history.record_alone(step, recipe.clone());
        }
        (self.setup, self.saved) = (Some(setup), recipe);
        self.stamp_setup();
        self.resolve_again();
    }

    fn stamp_setup(&mut self) {
        self.setup_stamp = Arc::default();
        if let Some(setup) = &self.setup {
            self.setup_stamp.note(&setup.path);
        }
    }

    /// Everything on disk whose change calls for a reload.
    pub(super) fn sources(&self) -> Vec<Arc<Sources>> {
        [vec![self.setup_stamp.clone()], self.cache.sources(&self.recipe().rig)].concat()
    }

    pub(super) fn ask_to_reread(&mut self, reread: Reread) {
        self.reread = self.reread.max(reread);
    }

    /// What to build, if a build is due. It then no longer is, whatever comes of it.
    pub(super) fn next_build(&mut self) -> Option<(Rig, Cache, Reread)> {
        if self.reread == Reread::Nothing && self.attempted == self.recipe().rig {
            return None;
        }
        self.attempted = self.recipe().rig.clone();
        Some((self.attempted.clone(), self.cache.clone(), std::mem::take(&mut self.reread)))
    }

    /// Takes what a build learned, keeping the imports that were made beside it.
    pub(super) fn take_cache(&mut self, mut cache: Cache) {
        cache.absorb(&self.cache, &self.recipe().rig.files);
        self.cache = cache;
    }

    pub(super) fn take_imports(&mut self, imports: &Cache, files: &[File]) {
        self.cache.absorb(imports, files);
    }

    /// The names that the clips of these imported files could be listed under.
    pub(super) fn clip_names_in(&self, files: &[File]) -> Vec<String> {
        let clips = files.iter().filter_map(|file| self.cache.model_of(file)).flat_map(|model| &model.clips);
        clips.map(|clip| clip.name.clone()).chain(files.iter().map(|file| file.origin.stem())).collect()
    }

    #[cfg(test)]
    pub(super) fn has_imported(&self, file: &File) -> bool {
        self.cache.model_of(file).is_some()
    }

    /// Any build will do, even one of an earlier rig: keys resolve against whatever there is.
    pub(super) fn take_built(&mut self, built: Arc<Built>) {
        let own = self.resolve(self.recipe(), None, built.clone());
        self.document = self.resolve(self.recipe(), self.suggestion.as_ref(), built);
        // The user is not to be told of a problem in what they never decided.
        if self.document.problems != own.problems {
            (self.document, self.suggestion) = (own, None);
        }
    }

    fn resolve_again(&mut self) {
        self.take_built(self.document.built.clone());
    }

    fn resolve(&self, recipe: &Recipe, suggestion: Option<&Suggestion>, built: Arc<Built>) -> Arc<Document> {
        let mut shown = recipe.clone();
        if let Some(suggestion) = suggestion {
            suggestion.add_to(&mut shown.playback);
            shown.playback.loop_range_s.take_if(|_| suggestion.ignores_loop_range);
        }
        Arc::new(Document::new(shown, built, self.setup.as_ref().map(|setup| setup.path.clone())))
    }
}
