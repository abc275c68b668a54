//! The joint map of an added file whose clips are retargeted.

use std::collections::BTreeMap;

use glam::Affine3A;

use super::setup_file::node_names;
use crate::anim::retarget::{JointMap, Role, find_joints};
use crate::model::{Model, NodeId};

/// The names of a role's joint in the model and in the added file, where an empty one means none. A role that is not
/// listed is found by itself.
pub(crate) type JointNames = BTreeMap<Role, [String; 2]>;

/// How a file's clips were retargeted.
#[derive(Clone, Debug)]
pub(crate) struct Retargeting {
    pub map: JointMap,
    /// For each of its clips, what lays its skeleton over the model.
    pub model_from_source: Vec<Affine3A>,
}

/// Also returns the names that are not there, whose roles are found by themselves.
pub(super) fn resolve(models: [&Model; 2], names: &JointNames) -> (JointMap, Vec<String>) {
    let (mut map, known, mut missing) = (models.map(find_joints), models.map(node_names), Vec::new());
    for (role, names) in names {
        for ((joints, known), name) in map.iter_mut().zip(&known).zip(names) {
            match known.iter().position(|it| it == name) {
                _ if name.is_empty() => _ = joints.remove(role),
                Some(node) => _ = joints.insert(*role, NodeId(node)),
                None => missing.push(name.clone()),
            }
        }
    }
    (map, missing)
}

impl Retargeting {
    /// The whole map by name, so that it means the same whatever is found by itself later. A joint with no name of its
    /// own is left to be found again.
    pub fn names(&self, models: [&Model; 2], chosen: &JointNames) -> JointNames {
        let known = models.map(node_names);
        let used = |role: &Role| chosen.contains_key(role) || self.map.iter().all(|joints| joints.contains_key(role));
        let named = |role: Role| {
            let [own, theirs] = [0, 1].map(|side| match self.map[side].get(&role) {
                Some(node) => Some(known[side][node.0].clone()).filter(|name| !name.is_empty()),
                None => Some(String::new()),
            });
            Some((role, [own?, theirs?]))
        };
        Role::all().filter(used).filter_map(named).collect()
    }
}
