//! Takes in files that were read again, keeping the user's place. That is no edit.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::{Focus, History, Viewer};
use crate::anim::Mixer;
use crate::document::{Document, Reload, Reloaded, remap_source};
use crate::model::{Model, NodeId, PartId};

impl Viewer {
    /// The work to do away from the window, for [`Self::take_reloaded`].
    pub fn reload(&self, everything: bool) -> Reload {
        let (document, cuts) = (self.document.clone(), self.history.unabridged(&self.document).cuts.clone());
        Reload { document, cuts, edited: self.has_unsaved_edits(), everything }
    }

    /// Returns what the setup names and the new model lacks. Fails, changing nothing, with a message for the user.
    pub fn take_reloaded(&mut self, reloaded: &Reloaded) -> Result<Vec<String>, String> {
        let (old, edited) = (self.document.clone(), self.history.is_dirty_unabridged(&self.document));
        let unabridged = self.history.unabridged(&old).clone();
        let (document, lost) =
            if reloaded.whole { (reloaded.document.clone(), Vec::new()) } else { unabridged.onto(&reloaded.document) };
        Mixer::new(&document.model, document.setup.clone()).map_err(|error| error.to_string())?;

        let (view, focus, playing) = (self.view.clone(), self.focus, self.transport.playing);
        let (source, position_s) = (self.transport.player.source().cloned(), self.transport.player.position_s());
        let offered = self.offered.is_some() && old.setup.layers.first() == self.offered.as_ref() && !reloaded.whole;
        let (turns, trails) = (self.turns.clone(), self.motion.kept_trails.clone());
        let picked = self.picked.as_ref().map(|picked| (picked.vertex.part, picked.vertex.index));
        self.set_document(document)?;
        let Document { model, setup, .. } = self.document.clone();
        if reloaded.whole {
            self.history = History::new(&self.document);
        } else {
            self.history.reloaded(&self.document, edited, (!lost.is_empty()).then_some(unabridged));
        }
        self.offered = setup.layers.first().filter(|_| offered).cloned();

        let clip = |id: &mut usize| model.find_clip(&old.model.clips[*id].name).map(|same| *id = same.0).is_some();
        if let Some(mut source) = source
            && !Arc::ptr_eq(&old.model, &model)
            && remap_source(&mut source, &clip)
            && self.transport.player.play(source, self.transport.looping).is_ok()
        {
            self.transport.player.seek(position_s);
        }
        self.transport.playing = playing && !model.clips.is_empty();

        let node = |node: NodeId| same_node(&old.model, &model, node);
        let part = |part: PartId| same_part(&old.model, &model, part);
        self.view.selected = view.selected.and_then(node);
        self.turns = turns.into_iter().filter_map(|(joint, turn)| Some((node(joint)?, turn))).collect();
        self.motion.kept_trails = trails.into_iter().filter_map(node).collect();
        let picked = picked.and_then(|(of, vertex)| Some((part(of)?, vertex)));
        if let Some((part, vertex)) = picked.filter(|&(part, vertex)| vertex < model.mesh_of(part).positions.len()) {
            self.pick(part, vertex);
        }
        let was_shown = |now| same_part(&model, &old.model, now).is_none_or(|then| view.shown[then.0]);
        self.view.shown = model.part_ids().map(was_shown).collect();
        self.focus = match focus {
            Focus::Part(focused) => part(focused).map_or(Focus::Joint, Focus::Part),
            // What has been dropped may have come before it in the setup.
            Focus::Cue { .. } | Focus::Marker(_) | Focus::Ik(_) if !lost.is_empty() => Focus::Joint,
            other => other,
        };
        self.refresh(true);
        Ok(lost)
    }
}

fn same_node(from: &Model, to: &Model, node: NodeId) -> Option<NodeId> {
    namesake(&from.nodes, &to.nodes, node.0, |node| &node.name).map(NodeId)
}

fn same_part(from: &Model, to: &Model, part: PartId) -> Option<PartId> {
    namesake(&from.parts, &to.parts, part.0, |part| &part.name).map(PartId)
}

/// Where several share a name, the nth stays the nth.
fn namesake<T>(from: &[T], to: &[T], index: usize, name: fn(&T) -> &String) -> Option<usize> {
    let wanted = name(&from[index]);
    let nth = from[..index].iter().filter(|it| name(it) == wanted).count();
    (0..to.len()).filter(|&at| name(&to[at]) == wanted).nth(nth)
}
