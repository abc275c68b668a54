//! What the stages of a build cost of its budget. A result from the cache is charged too, so the cache never changes an outcome.

use std::collections::HashSet;
use std::sync::Arc;

use super::imports::Imported;
use crate::anim::humanoid::frame_count;
use crate::document::error::Error;
use crate::edit::ClipEdit;
use crate::model::{Budget, Clip, Model, OverBudget};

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
        let mut own_nodes = files[0].model.nodes.len();
        for added @ Imported { file, model, .. } in &files[1..] {
            costs.spend(added, "added keys", model.key_bytes(), 1)?;
            costs.spend(added, "added files times nodes", own_nodes + model.nodes.len(), 256)?;
            if file.attach || file.prop.is_some() {
                costs.spend(added, "attached vertices", model.mesh_bytes(), 2)?;
                own_nodes += if file.prop.is_some() { model.nodes.len() } else { 0 };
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
        self.spend(self.main, "frames to edit", edit.map_or(0, |edit| edit.cost(model, clip)), 1)
    }

    /// Each edit of weights looks at the whole model, and at its vertices in every clip.
    pub fn charge_mesh_edits(&self, model: &Model, count: usize) -> Result<(), Error> {
        let spent = self.budget.spend_waiting("edits of weights", count, 32 * (model.mesh_bytes() + model.key_bytes()));
        spent.map_err(|cause| Self::blame(self.main, cause))
    }

    fn spend(&self, blamed: &Imported<'_>, what: &str, count: usize, bytes_each: usize) -> Result<(), Error> {
        self.budget.spend(what, count, bytes_each).map_err(|cause| Self::blame(blamed, cause))
    }

    fn blame(Imported { file, .. }: &Imported<'_>, cause: OverBudget) -> Error {
        Error::new(file.origin.path().unwrap_or(file.origin.title().as_ref()), cause)
    }
}
