//! The third stage: one added file's clips, bound to the body by name or retargeted to it.

use std::sync::{Arc, OnceLock};

use super::built::{ClipFit, Retargeting};
use super::imports::Imported;
use crate::anim::retarget::{
    JointMap, Joints, Retargeted, Role, binds_badly, can_retarget, find_joints, retarget_clips,
};
use crate::anim::{BoundClip, bind_clips};
use crate::document::keys::{Key, Keyed, Keys};
use crate::document::recipe::JointChoices;
use crate::model::{Clip, Model, NodeId};

/// The body, with what every file's binding needs to know of it, worked out at most once.
pub(super) struct Target<'a> {
    model: &'a Arc<Model>,
    joints: OnceLock<Joints>,
    keys: OnceLock<Keys>,
}

impl<'a> Target<'a> {
    pub fn new(model: &'a Arc<Model>) -> Self {
        Self { model, joints: OnceLock::new(), keys: OnceLock::new() }
    }
}

#[derive(Debug)]
pub(super) struct Binding {
    body: Arc<Model>,
    source: Arc<Model>,
    choices: Option<JointChoices>,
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
        Arc::ptr_eq(&self.body, body) && Arc::ptr_eq(&self.source, &file.model) && self.choices == file.file.retarget
    }

    pub fn new(target: &Target<'_>, file: &Imported<'_>) -> Self {
        let (model, source, choices) = (&**target.model, &*file.model, &file.file.retarget);
        let found = target.joints.get_or_init(|| find_joints(model)).clone();
        let (mut map, mut missing_joints) = (JointMap { model: found, source: find_joints(source) }, Vec::new());
        for (&role, choice) in choices.iter().flatten() {
            let keys = target.keys.get_or_init(|| Keys::new(target.model.clone(), &[], None));
            missing_joints.extend(choose(&mut map.model, role, choice.model.as_ref(), keys).err());
            missing_joints.extend(choose(&mut map.source, role, choice.source.as_ref(), &file.keys).err());
        }

        let (mut fit, mut first_unbound, mut clips) = (ClipFit::default(), None, Vec::new());
        let mut model_from_source = Vec::new();
        if choices.is_some() && can_retarget(&map) {
            Retargeted { clips, model_from_source } = retarget_clips(model, source, &map);
        } else {
            fit.binds_badly = choices.is_none() && !source.clips.is_empty() && binds_badly(model, source, &map);
            for BoundClip { clip, bound, unbound, scale, turned } in bind_clips(model, source) {
                first_unbound = first_unbound.or((!unbound.is_empty()).then_some(clips.len()));
                fit.bound.extend(bound);
                fit.unbound.extend(unbound);
                fit.scale = Some(scale).filter(|&scale| scale != 1.0);
                fit.turned |= turned;
                clips.push(clip);
            }
        }
        fit.retargeting = choices.is_some().then_some(Retargeting { map, model_from_source });
        let (body, source, choices) = (target.model.clone(), file.model.clone(), choices.clone());
        Self { body, source, choices, clips, fit, first_unbound, missing_joints }
    }
}

/// Gives a role the joint that the user chose, or none. The error is a key that leads nowhere.
fn choose(joints: &mut Joints, role: Role, key: Option<&Key>, keys: &Keys) -> Result<(), Key> {
    match key {
        Some(key) => joints.insert(role, NodeId::find(key, keys).ok_or_else(|| key.clone())?),
        None => joints.remove(&role),
    };
    Ok(())
}
