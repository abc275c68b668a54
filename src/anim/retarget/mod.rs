//! Plays one humanoid's clips on another.
//!
//! Each joint takes the turn that its counterpart has from a T pose, so their own axes and rest poses do not matter. The
//! long bones are then pointed as the source's point, the hips travel in proportion to the legs, and hands and feet are
//! brought to the source's contacts.

mod bake;
mod drivers;
mod review;
#[cfg(test)]
mod tests;
mod twist;

use std::collections::BTreeSet;

use bake::Baker;
use glam::Affine3A;
use rayon::prelude::*;
pub(crate) use review::Doubt;

use super::bind_clips;
use super::humanoid::{Body, Found, Role, Skeleton, UpAxis};
use crate::model::{Channel, Clip, ClipId, Model, NodeId};

/// Which joint has each role in the two skeletons.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct JointMap {
    pub model: Found,
    pub source: Found,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Settings {
    pub contacts: bool,
    /// How far the arms and the legs are swung away from the body, in degrees.
    pub arm_spacing: f32,
    pub leg_spacing: f32,
    /// Added to the height of the model's floor, in its own units.
    pub floor: f32,
    /// The source's, in place of the one that is found.
    pub up: Option<UpAxis>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { contacts: true, arm_spacing: 0.0, leg_spacing: 0.0, floor: 0.0, up: None }
    }
}

pub(crate) struct Retargeted {
    pub clips: Vec<Clip>,
    /// What lays the source over the model, at the same height and on the same floor.
    pub model_from_source: Affine3A,
    pub doubts: Vec<Doubt>,
    /// The morphs, expressions and the like that the clips key and the model lacks.
    pub unbound_values: BTreeSet<String>,
}

/// Whether a map has enough of a body: hips, and the two long bones of a limb.
pub(crate) fn is_humanoid(found: &Found) -> bool {
    let has = |role: Role| found.joints.contains_key(&role);
    has(Role::Hips)
        && Role::all().any(|role| has(role) && role.aim().is_some_and(|next| next.aim().is_some() && has(next)))
}

/// Whether binding by name would leave a long bone still, or give it another's keys, axes or length.
pub(crate) fn binds_badly(model: &Model, source: &Model, map: &JointMap) -> bool {
    let matches = super::match_nodes(model, source);
    let fit = crate::model::Fit::new(&model.nodes, &model.skins, source, &matches);
    let pair = |end: Role| Some((*map.model.joints.get(&end)?, *map.source.joints.get(&end)?));
    let mut offsets = Role::all().filter_map(Role::aim).filter_map(pair).map(|(node, from)| {
        let bound = fit.reframes[from.0].transform(source.nodes[from.0].rest).translation;
        (matches[from.0] == Some(node)).then_some((model.nodes[node.0].rest.translation, bound))
    });
    let mut keyed = source.clips.iter().flat_map(|clip| &clip.channels).filter_map(Channel::node);
    keyed.any(|node| source.nodes[node.0].stands_for.is_none())
        && is_humanoid(&map.model)
        && is_humanoid(&map.source)
        && offsets.any(|it| it.is_none_or(|(own, bound)| own.distance(bound) > 0.15 * own.length()))
}

/// `None` unless both are humanoids with a limb in common.
pub(crate) fn retarget_clips(
    model: &Skeleton<'_>,
    source: &Skeleton<'_>,
    map: &JointMap,
    settings: &Settings,
) -> Option<Retargeted> {
    let (own, mut theirs) =
        (Body::new(model, &map.model.joints, None)?, Body::new(source, &map.source.joints, settings.up)?);
    own.limbs.iter().zip(&theirs.limbs).find(|(own, theirs)| own.is_some() && theirs.is_some())?;
    let bound = bind_clips(model.model, source.model);
    let unbound_values = bound.iter().flat_map(|it| it.unbound_values.iter().cloned()).collect();
    let mut clips: Vec<Clip> = bound.into_iter().map(|it| it.clip).collect();
    theirs.trust_elbows();
    let baker = Baker::new(&own, &theirs, settings);
    let is_as_made = Settings { contacts: true, ..*settings } == Settings::default();
    if is_as_made && is_same_skeleton(model.model, source.model, map) && review::keep_height(&baker, &clips) {
        return Some(Retargeted { clips, model_from_source: Affine3A::IDENTITY, doubts: Vec::new(), unbound_values });
    }
    let bake = |(index, clip): (usize, &mut Clip)| {
        clip.channels.retain(|channel| channel.node().is_none());
        clip.channels.extend(baker.bake(ClipId(index)));
    };
    clips.par_iter_mut().enumerate().for_each(bake);
    let doubts = review::doubts(&baker, map, &clips);
    Some(Retargeted { clips, model_from_source: baker.model_from_source(), doubts, unbound_values })
}

/// Whether the joints of each role are namesakes at the same offsets, so that the keys suit the model as they are.
fn is_same_skeleton(model: &Model, source: &Model, map: &JointMap) -> bool {
    let (own, theirs) = (&map.model.joints, &map.source.joints);
    let same = |(node, from): (&NodeId, &NodeId)| {
        let (node, from) = (&model.nodes[node.0], &source.nodes[from.0]);
        let near = node.rest.translation.distance(from.rest.translation) <= 1e-3 * node.rest.translation.length();
        node.name == from.name && near
    };
    // A file of clips is saved in any pose, which moves the hips alone.
    let mut limbs =
        own.iter().filter(|(role, _)| **role != Role::Hips).filter_map(|(role, node)| Some((node, theirs.get(role)?)));
    Role::all().all(|it| it.aim().is_none() || own.contains_key(&it) == theirs.contains_key(&it)) && limbs.all(same)
}
