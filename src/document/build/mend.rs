//! The fifth stage: the edits that change meshes or the skeleton.

use std::sync::Arc;

use super::built::{EditOutcome, FileReport};
use super::merge::Merged;
use crate::document::edits::{MeshEdit, Rule};
use crate::document::error::Error;
use crate::document::keys::{Key, Keyed, Keys};
use crate::document::problem::Missing;
use crate::document::recipe::Rig;
use crate::edit::{self, ClipEdit, Subject};
use crate::model::{Clip, Model, NodeId, PartId};

#[derive(Debug)]
pub(super) struct Mended {
    pub merged: Arc<Merged>,
    request: MendRequest,
    /// Its clips are the merged model's.
    pub model: Arc<Model>,
    /// The same, each at an address that lasts as long as this does.
    pub clips: Vec<Arc<Clip>>,
    pub reports: Vec<FileReport>,
    /// One for each mesh edit that is on.
    pub outcomes: Vec<EditOutcome>,
}

/// What a rig asks of this stage.
#[derive(Debug, PartialEq)]
struct MendRequest {
    meshes: Vec<MeshEdit>,
    /// Whether an edit needs a root on the ground, and above which joint if that was chosen.
    ground_root: Option<Option<Key>>,
}

impl MendRequest {
    fn of(rig: &Rig) -> Self {
        let rules = || rig.edits.values().filter(|edit| edit.is_on).map(|edit| &edit.rule);
        let meshes = rules().filter_map(|rule| if let Rule::Mesh(edit) = rule { Some(edit.clone()) } else { None });
        let root =
            |rule: &Rule| if let Rule::Clip(ClipEdit::RootMotion, root) = rule { Some(root.clone()) } else { None };
        Self { meshes: meshes.collect(), ground_root: rules().find_map(root) }
    }
}

impl Mended {
    /// `known` itself, if that is of the same model and edits.
    pub fn of(merged: Arc<Merged>, rig: &Rig, known: Option<&Arc<Self>>) -> Result<Arc<Self>, Error> {
        let request = MendRequest::of(rig);
        if let Some(known) = known.filter(|it| Arc::ptr_eq(&it.merged, &merged) && it.request == request) {
            return Ok(known.clone());
        }
        let (mut model, mut reports, mut outcomes) = (merged.model.clone(), merged.reports.clone(), Vec::new());
        if !request.meshes.is_empty() || request.ground_root.is_some() {
            let keys = Keys::new(model.clone());
            outcomes = request.meshes.iter().map(|edit| mend(&mut model, edit, &keys)).collect();
            if let Some(carrier) = request.ground_root.as_ref().map(|key| NodeId::find(key.as_ref()?, &keys))
                && let Some((rooted, root)) = { edit::with_ground_root(&Subject::new(&model), carrier)? }
            {
                model = Arc::new(rooted);
                reports.iter_mut().for_each(|report| report.fit.make_room_for(root));
            }
        }
        let clips = model.clips.iter().cloned().map(Arc::new).collect();
        Ok(Arc::new(Self { merged, request, model, clips, reports, outcomes }))
    }
}

fn mend(model: &mut Arc<Model>, edit: &MeshEdit, keys: &Keys) -> EditOutcome {
    let find_part = |key: &Key| PartId::find(key, keys).ok_or_else(|| Missing::Part(key.clone()));
    let attempt = |subject: Subject<'_>| {
        let of_part = |part: PartId| move |influences| vec![(keys.model().parts[part.0].mesh, influences)];
        Ok(match edit {
            MeshEdit::StrayWeights { part, joint } => {
                let (part, joint) =
                    (find_part(part)?, NodeId::find(joint, keys).ok_or_else(|| Missing::Joint(joint.clone()))?);
                edit::remove_stray_weights(&subject, part, joint).map(of_part(part))
            }
            MeshEdit::FillWeights { part } => {
                let part = find_part(part)?;
                edit::fill_weights(&subject, part).map(of_part(part))
            }
            MeshEdit::LimitInfluences(most) => edit::limit_influences(&subject, *most),
        })
    };
    match attempt(Subject::new(model)) {
        Err(missing) => EditOutcome { missing: vec![missing], ..EditOutcome::default() },
        Ok(Err(refusal)) => EditOutcome { refusals: vec![(None, refusal)], ..EditOutcome::default() },
        Ok(Ok(meshes)) => {
            Arc::make_mut(model).set_influences(meshes);
            EditOutcome { has_changed: true, ..EditOutcome::default() }
        }
    }
}
