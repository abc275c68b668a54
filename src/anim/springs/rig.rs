//! Which joints swing and what they run into: an avatar's own, and the chains that the user chose.

use std::sync::Arc;

use glam::Vec3;

use crate::model::{Collider, Model, NodeId, Palette, Shape, SpringJoint, skeleton_size};

/// The size of the skeleton for which settings count in metres, as VRM's do: about a person's, corner to corner.
const USUAL_SIZE: f32 = 2.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SpringSetup {
    /// Whether an avatar's own springs swing.
    pub uses_file_springs: bool,
    /// Each joint swings, with all below it. A later entry outranks an earlier one and the file's.
    pub chains: Vec<(NodeId, SpringSettings)>,
    /// The bones that every spring keeps clear of, each with its radius in model units.
    pub colliders: Vec<(NodeId, f32)>,
}

impl SpringSetup {
    /// What one step costs of a budget; 0 if nothing swings.
    pub(in crate::anim) fn step_cost(&self, model: &Model) -> usize {
        let of_joint = |colliders: usize| 100 + 5 * (colliders + self.colliders.len());
        let mut is_chosen = vec![false; if self.chains.is_empty() { 0 } else { model.nodes.len() }];
        self.chains.iter().for_each(|&(node, _)| is_chosen[node.0] = true);
        for at in 0..is_chosen.len() {
            is_chosen[at] |= model.nodes[at].parent.is_some_and(|parent| is_chosen[parent.0]);
        }
        let of_file = model.avatar.springs.iter().filter(|_| self.uses_file_springs);
        is_chosen.iter().filter(|&&it| it).count() * of_joint(model.avatar.colliders.len())
            + of_file.map(|joint| of_joint(joint.colliders.len())).sum::<usize>()
    }
}

/// As in VRM, but in proportion to the model's size, so that the same numbers suit any unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SpringSettings {
    pub stiffness: f32,
    pub drag: f32,
    pub gravity: f32,
}

impl Default for SpringSettings {
    fn default() -> Self {
        Self { stiffness: 1.0, drag: 0.4, gravity: 0.0 }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SpringRig {
    /// In the order of their nodes, each of which is here once.
    pub joints: Vec<SpringJoint>,
    pub colliders: Vec<Collider>,
    /// The nodes whose places the springs change, in order, each with its own joint if it has one.
    pub(super) moved: Vec<(NodeId, Option<usize>)>,
    /// Of the skeleton at rest.
    pub size: f32,
}

impl SpringRig {
    pub fn new(model: &Model, setup: &SpringSetup) -> Self {
        let of_file = if setup.uses_file_springs { &model.avatar.springs[..] } else { &[] };
        if of_file.is_empty() && setup.chains.is_empty() && setup.colliders.is_empty() {
            return Self::default();
        }
        let rest = Palette::new(model, &model.rest).model_from_node;
        let size = skeleton_size(&rest);
        let tails = tails(model);
        let along_bone = |&(node, radius): &(NodeId, f32)| {
            let ends = [Vec3::ZERO, tails[node.0].unwrap_or_default()];
            Collider { node, shape: Shape::Capsule { ends, radius, contains: false } }
        };
        let colliders: Vec<Collider> =
            model.avatar.colliders.iter().copied().chain(setup.colliders.iter().map(along_bone)).collect();
        let added = model.avatar.colliders.len()..colliders.len();
        // A collider that holds tails in is made for one chain alone.
        let repels = |&at: &usize| !matches!(colliders[at].shape, Shape::Capsule { contains: true, .. });
        let for_chains: Arc<[usize]> = (0..colliders.len()).filter(repels).collect();

        let mut joints: Vec<Option<SpringJoint>> = vec![None; model.nodes.len()];
        for joint in of_file {
            let colliders = joint.colliders.iter().copied().chain(added.clone()).collect();
            joints[joint.node.0] = Some(SpringJoint { colliders, ..joint.clone() });
        }
        let mut chosen: Vec<Option<SpringSettings>> = vec![None; model.nodes.len()];
        setup.chains.iter().for_each(|&(node, settings)| chosen[node.0] = Some(settings));
        let (mut rig, mut is_moved) = (Self { colliders, size, ..Self::default() }, vec![false; model.nodes.len()]);
        for ((node, id), of_file) in model.nodes.iter().zip((0..).map(NodeId)).zip(joints) {
            chosen[id.0] = chosen[id.0].or_else(|| chosen[node.parent?.0]);
            // The last joint of a chain goes on as far again as its own bone.
            let onward = || Some(node.rest.rotation.inverse() * node.rest.translation / node.rest.scale);
            let tail = tails[id.0].or_else(onward).filter(|tail| !node.helper && tail.try_normalize().is_some());
            let of_chain = chosen[id.0].zip(tail).map(|(settings, tail)| SpringJoint {
                node: id,
                tail,
                stiffness: settings.stiffness * size / USUAL_SIZE,
                drag: settings.drag.min(1.0),
                gravity: Vec3::NEG_Y * settings.gravity * size / USUAL_SIZE,
                radius: 0.01 * size,
                center: None,
                colliders: for_chains.clone(),
                follows_keys: true,
            });
            let joint = of_chain.or(of_file);
            is_moved[id.0] = joint.is_some() || node.parent.is_some_and(|parent| is_moved[parent.0]);
            rig.moved.extend(is_moved[id.0].then(|| (id, joint.is_some().then_some(rig.joints.len()))));
            rig.joints.extend(joint);
        }
        rig
    }
}

/// For each node, where its first child that stands apart from it rests.
fn tails(model: &Model) -> Vec<Option<Vec3>> {
    let mut tails = vec![None; model.nodes.len()];
    for node in model.nodes.iter().filter(|node| node.rest.translation != Vec3::ZERO) {
        node.parent.into_iter().for_each(|parent| _ = tails[parent.0].get_or_insert(node.rest.translation));
    }
    tails
}
