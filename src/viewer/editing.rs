//! Changes to the document, each of which can be undone.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Action, Focus, Mode, Playback, Viewer};
use crate::anim::{Cue, Layer, LayerMode, Setup};
use crate::document::{Cut, Document, File, Opening};
use crate::model::{ClipId, Model};
use crate::view::Rig;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Edit {
    Setup(Box<Setup>),
    Settings(crate::document::Settings),
    /// Changes a cue's speed, looping or blend weights, keeping the moment of it that is on screen.
    LiveCue {
        layer: usize,
        cue: usize,
        edited: Box<Cue>,
    },
    /// Replaces the list of files.
    Files(Vec<File>),
    Cuts(Vec<Cut>),
    /// Removes the cue, layer, marker or IK chain that the inspector shows.
    DeleteFocused,
}

impl Viewer {
    pub fn has_unsaved_edits(&self) -> bool {
        self.history.is_dirty(&self.document)
    }

    /// For edits that were brought back from an earlier run.
    pub fn mark_unsaved(&mut self) {
        self.history.mark_saved(&Document::empty());
    }

    pub fn save(&mut self, path: PathBuf) -> Result<(), crate::document::Error> {
        self.document.save(&path)?;
        self.document.opening = Opening::new(&path, &[], &Default::default());
        self.document.path = Some(path);
        self.history.mark_saved(&self.document);
        self.offered = None;
        Ok(())
    }

    /// Fails, changing nothing, with a message for the user.
    pub(super) fn edit(&mut self, edit: Edit) -> Result<(), String> {
        let mut document = self.document.clone();
        match edit {
            Edit::Setup(setup) => document.setup = *setup,
            Edit::Settings(settings) => document.settings = settings,
            // An action earlier in the same frame may have removed the cue.
            Edit::LiveCue { layer, cue, .. } if self.focus != (Focus::Cue { layer, cue }) => {}
            Edit::LiveCue { layer, cue, edited } => {
                let (mixer, now_s) = self.transport.timeline();
                let on_screen = self.transport.mode == Mode::Mix && mixer.shows(layer, cue, now_s);
                let kept =
                    if on_screen { mixer.keep_moment(self.model(), layer, cue, *edited, now_s) } else { Ok(*edited) };
                document.setup.layers[layer].cues[cue] = kept.map_err(|error| error.to_string())?;
            }
            Edit::Files(files) => document = document.with_files(files).map_err(|error| error.to_string())?,
            Edit::Cuts(cuts) => document = document.with_cuts(&cuts).map_err(|error| error.to_string())?,
            Edit::DeleteFocused => {
                let setup = &mut document.setup;
                match std::mem::replace(&mut self.focus, Focus::Joint) {
                    Focus::Cue { layer, cue } => _ = setup.layers[layer].cues.remove(cue),
                    Focus::Layer(layer) => _ = setup.layers.remove(layer),
                    Focus::Marker(marker) => _ = setup.markers.remove(marker),
                    Focus::Ik(chain) => _ = setup.ik.remove(chain),
                    other => self.focus = other,
                }
            }
        }
        document.setup.forget_lost_markers();
        let before = self.document.clone();
        if !document.saves_as(&before) {
            self.set_document(document)?;
            self.history.record(before);
        }
        Ok(())
    }

    /// Takes back the step that replaced `model`, whether that was an edit, an undo or a redo.
    pub fn revert_to(&mut self, model: &Arc<Model>) {
        self.apply(if self.history.was_on(model) { Action::Undo } else { Action::Redo });
    }

    /// Takes a list of files that has been loaded. If it is longer, shows what the new ones brought.
    pub fn set_files(&mut self, files: Vec<File>) -> Result<(), String> {
        let count_before = self.document.files.len();
        self.history.end_gesture();
        self.edit(Edit::Files(files))?;
        self.history.end_gesture();
        if let Some(added) = self.document.reports.get(count_before).map(|report| report.clips.clone()) {
            if !added.is_empty() && self.transport.mode == Mode::Clip {
                self.transport.apply(Playback::Crossfade(ClipId(added.start)), &[]);
            }
            self.focus = Focus::Setup;
        }
        self.refresh(true);
        Ok(())
    }

    #[cfg(test)]
    pub fn add_files(&mut self, files: Vec<File>) -> Result<(), String> {
        self.set_files([self.document.files.clone(), files].concat())
    }

    pub(super) fn set_document(&mut self, document: Document) -> Result<(), String> {
        self.transport.set_document(&document).map_err(|error| error.to_string())?;
        let old = std::mem::replace(&mut self.document, document);
        let model = &*self.document.model;
        if !Arc::ptr_eq(&old.model, &self.document.model) {
            (self.rig, self.root) = (Rig::new(model), crate::anim::root_node(model));
            self.view.shown.truncate(self.document.reports[0].parts.end);
            self.view.shown.resize(model.parts.len(), true);
            self.view.bones.visible |= model.parts.is_empty();

            self.view.selected.take_if(|node| node.0 >= model.nodes.len());
            (self.checked, self.shown_finding, self.picked) = (None, None, None);
            self.turns.retain(|node, _| node.0 < model.nodes.len());
            self.motion.kept_trails.retain(|node| node.0 < model.nodes.len());
            if !matches!(self.focus, Focus::Setup | Focus::Findings) {
                self.focus = Focus::Joint;
            }
            if old.model.choices.model.chosen != model.choices.model.chosen {
                // Another character altogether, which is framed as a newly opened one is.
                (self.view.selected, self.viewport) = (None, glam::Vec2::ZERO);
                self.view.shown.fill(true);
            }
        }
        Ok(())
    }

    /// Fills a Mix view that the user has not built anything in. That is no edit of theirs, so there is nothing to undo
    /// and nothing to save.
    pub(super) fn offer_mix(&mut self) -> Result<(), String> {
        let layers = &self.setup().layers;
        let untouched =
            layers.first() == self.offered.as_ref() && layers.iter().skip(1).all(|layer| layer.cues.is_empty());
        if untouched || layers.iter().all(|layer| layer.cues.is_empty()) {
            let was_saved = !self.has_unsaved_edits();
            self.set_document(Document { setup: self.with_crossfade(), ..self.document.clone() })?;
            self.offered = self.setup().layers.first().cloned();
            if was_saved {
                self.history.mark_saved(&self.document);
            }
        }
        Ok(())
    }

    /// The setup with the last crossfade, or else the current clip, as its first layer's cues.
    pub(super) fn with_crossfade(&self) -> Setup {
        let mut setup = self.setup().clone();
        if setup.layers.first().is_none_or(|first| !first.morphs.is_empty()) {
            setup.layers.insert(0, Layer::new(LayerMode::Blend, []));
        }
        setup.layers[0].cues = self.transport.last_crossfade();
        setup.forget_lost_markers();
        setup
    }
}
