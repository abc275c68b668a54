//! The third stage: one added file's clips, bound to the body by name or retargeted to it.

use std::sync::{Arc, OnceLock};

use super::built::{ClipFit, Retargeting};
use super::imports::Imported;
use crate::anim::humanoid::{Confidence, Found, Role};
use crate::anim::retarget::{JointMap, Retargeted, binds_badly, retarget_clips};
use crate::anim::{BoundClip, bind_clips};
use crate::check::binding::suitability;
use crate::document::keys::{Key, Keyed, Keys};
use crate::document::recipe::RetargetSpec;
use crate::edit::Subject;
use crate::model::{Channel, Clip, Model, NodeId};

/// The body, with what every file's binding needs to know of it, worked out at most once.
pub(super) struct BindTarget<'a> {
    model: &'a Arc<Model>,
    subject: Subject<'a>,
    keys: OnceLock<Keys>,
}

impl<'a> BindTarget<'a> {
    pub fn new(model: &'a Arc<Model>) -> Self {
        Self { model, subject: Subject::new(model), keys: OnceLock::new() }
    }
}

#[derive(Debug)]
pub(super) struct Binding {
    body: Arc<Model>,
    source: Arc<Model>,
    choices: Option<RetargetSpec>,
    /// A prop has no clips.
    pub is_prop: bool,
    /// Under their names in the file.
    pub clips: Vec<Clip>,
    pub fit: ClipFit,
    /// The first of the clips that animates something that the body lacks.
    pub first_unbound: Option<usize>,
    /// The user's choices for the joint map that lead nowhere. Their roles are found by themselves.
    pub missing_joints: Vec<Key>,
}

impl Binding {
    pub fn is_of(&self, body: &Arc<Model>, file: &Imported<'_>) -> bool {
        Arc::ptr_eq(&self.body, body)
            && Arc::ptr_eq(&self.source, &file.model)
            && self.choices == file.file.retarget
            && self.is_prop == file.file.prop.is_some()
    }

    pub fn new(target: &BindTarget<'_>, file: &Imported<'_>) -> Self {
        let (model, source, choices) = (&**target.model, &*file.model, &file.file.retarget);
        let unbound = Self {
            body: target.model.clone(),
            source: file.model.clone(),
            choices: choices.clone(),
            is_prop: file.file.prop.is_some(),
            clips: Vec::new(),
            fit: ClipFit::default(),
            first_unbound: None,
            missing_joints: Vec::new(),
        };
        if unbound.is_prop {
            return unbound;
        }
        let (skeleton, found) = target.subject.mapped();
        let source_subject = Subject::new(source);
        let (source_skeleton, found_in_source) = source_subject.mapped();
        let (mut map, mut missing_joints) =
            (JointMap { model: found.clone(), source: found_in_source.clone() }, Vec::new());
        for (&role, choice) in choices.iter().flat_map(|spec| &spec.joints) {
            let keys = target.keys.get_or_init(|| Keys::new(target.model.clone()));
            missing_joints.extend(choose(&mut map.model, role, choice.model.as_ref(), keys).err());
            missing_joints.extend(choose(&mut map.source, role, choice.source.as_ref(), &file.keys).err());
        }

        let (mut fit, mut first_unbound, mut clips) = (ClipFit::default(), None, Vec::new());
        let (mut model_from_source, mut doubts) = (None, Vec::new());
        if let Some(retargeted) =
            choices.as_ref().and_then(|spec| retarget_clips(skeleton, source_skeleton, &map, &spec.settings))
        {
            model_from_source = Some(retargeted.model_from_source);
            Retargeted { clips, doubts, unbound_values: fit.unbound, .. } = retargeted;
        } else {
            fit.binds_badly = choices.is_none() && binds_badly(model, source, &map);
            fit.suitability = suitability(target.subject.rig(), source);
            for BoundClip { clip, bound, unbound, scale, turned, unbound_values } in bind_clips(model, source) {
                first_unbound = first_unbound.or((!unbound.is_empty()).then_some(clips.len()));
                fit.bound.extend(bound);
                fit.unbound.extend(unbound);
                fit.scale = Some(scale).filter(|&scale| scale != 1.0);
                fit.turned |= turned;
                fit.suitability.loses_morph |= !unbound_values.is_empty() && keys_a_control(source);
                clips.push(clip);
            }
        }
        fit.retargeting = choices.is_some().then_some(Retargeting { map, model_from_source, doubts });
        Self { clips, fit, first_unbound, missing_joints, ..unbound }
    }
}

fn keys_a_control(source: &Model) -> bool {
    let is_one = |channel: &Channel| {
        channel.control().is_some() || channel.node().is_some_and(|node| source.nodes[node.0].stands_for.is_some())
    };
    source.clips.iter().flat_map(|clip| &clip.channels).any(|channel| is_one(channel) && channel.moves())
}

/// Gives a role the joint that the user chose, or none. The error is a key that leads nowhere.
fn choose(found: &mut Found, role: Role, key: Option<&Key>, keys: &Keys) -> Result<(), Key> {
    let joint = key.map(|key| NodeId::find(key, keys).ok_or_else(|| key.clone())).transpose()?;
    found.set(role, joint, Confidence::Stated);
    Ok(())
}
