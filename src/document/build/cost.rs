//! What the stages of a build cost of its budget. A result from the cache is charged too, so the cache never changes an outcome.

use std::collections::HashSet;
use std::sync::Arc;

use super::imports::Imported;
use crate::anim::humanoid::frame_count;
use crate::document::error::Error;
use crate::edit::ClipEdit;
use crate::import;
use crate::model::{Budget, Clip, Model};

pub(super) struct Costs<'a> {
    budget: Budget,
    /// The first file, which is blamed for the edits.
    main: &'a Imported<'a>,
}

impl<'a> Costs<'a> {
    /// Charges for attaching, binding and retargeting. There must be a file.
    pub fn of_files(files: &'a [Imported<'a>]) -> Result<Self, Error> {
        let (costs, mut earned) =
            (Self { budget: Budget::new("putting it together"), main: &files[0] }, HashSet::new());
        files
            .iter()
            .filter(|it| earned.insert(Arc::as_ptr(&it.model)))
            .for_each(|it| costs.budget.allow_for_model(&it.model));
        let own_nodes = files[0].model.nodes.len();
        for added @ Imported { file, model, .. } in &files[1..] {
            costs.spend(added, "added keys", model.key_bytes(), 1)?;
            costs.spend(added, "added files times nodes", own_nodes + model.nodes.len(), 256)?;
            if file.attach || file.prop.is_some() {
                costs.spend(added, "attached vertices", model.mesh_bytes(), 2)?;
            }
            if file.retarget.is_some() {
                let frames = model.clips.iter().map(|clip| frame_count(clip, own_nodes.max(model.nodes.len()))).sum();
                costs.spend(added, "frames to retarget", frames, 48 * model.nodes.len() + 8 * own_nodes)?;
            }
        }
        Ok(costs)
    }

    /// Charges for editing `share` of a clip, from 0 to 1. With no `edit`, it is cut or copied.
    pub fn charge_edit(&self, model: &Model, clip: &Clip, share: f32, edit: Option<ClipEdit>) -> Result<(), Error> {
        self.spend(self.main, "edited keys", (clip.key_bytes() as f32 * share) as usize, 2)?;
        match edit {
            None | Some(ClipEdit::Trim(_) | ClipEdit::Reverse | ClipEdit::Retime(_)) => Ok(()),
            // The others pose every frame.
            Some(_) => {
                self.spend(self.main, "frames to edit", frame_count(clip, model.nodes.len()), 16 * model.nodes.len())
            }
        }
    }

    fn spend(&self, blamed: &Imported<'_>, what: &str, count: usize, bytes_each: usize) -> Result<(), Error> {
        self.budget.spend(what, count, bytes_each).map_err(|cause| {
            let origin = &blamed.file.origin;
            Error::new(origin.path().unwrap_or(origin.title().as_ref()), import::Error::from(cause))
        })
    }
}
