//! Ways to look at a joint's local transform, so that it can be compared with the other version's.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::versions::Versions;
use crate::model::{NodeId, Palette, Transform};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Viewpoint {
    AsKeyed,
    /// As a change from the rest pose, in the joint's own axes.
    FromRest,
    /// The same in model space, where other axes and units make no difference.
    FromRestInModel,
    FromBindInModel,
}

impl Viewpoint {
    pub const ALL: [Self; 4] = [Self::AsKeyed, Self::FromRest, Self::FromRestInModel, Self::FromBindInModel];
}

#[derive(Clone, Copy)]
pub(super) struct View {
    /// What counts as no motion.
    origin: Transform,
    /// For offsets from the parent.
    model_from_parent: Mat3A,
    /// From the joint's own axes to those that turns are told in.
    axes: Quat,
}

impl View {
    /// `side` is 0 for the old joint of the pair, and 1 for the new.
    pub fn new(versions: &Versions<'_>, pair: [NodeId; 2], side: usize, viewpoint: Viewpoint) -> Self {
        let (rig, chain) = ([&versions.old, &versions.new][side], &versions.chains(pair)[side]);
        let (palette, origin) = match viewpoint {
            Viewpoint::AsKeyed => (&rig.rest, Transform::IDENTITY),
            Viewpoint::FromBindInModel => (&rig.bind, combined(chain, |node| rig.model.bind[node.0])),
            _ => (&rig.rest, combined(chain, |node| rig.model.nodes[node.0].rest)),
        };
        let above = |palette: &Palette, side: usize| {
            versions.paired_parents(pair)[side].map_or(Mat3A::IDENTITY, |it| palette.model_from_node[it.0].matrix3)
        };
        if matches!(viewpoint, Viewpoint::AsKeyed | Viewpoint::FromRest) {
            return Self { origin, model_from_parent: above(&versions.new.rest, 1), axes: Quat::IDENTITY };
        }
        let axes = Transform::from_affine(palette.model_from_node[pair[side].0]).rotation;
        Self { origin, model_from_parent: above(palette, side) * [versions.scale, 1.0][side], axes }
    }

    pub fn of(self, local: Transform) -> Transform {
        Transform {
            translation: self.model_from_parent * (local.translation - self.origin.translation),
            rotation: self.axes * self.origin.rotation.conjugate() * local.rotation * self.axes.conjugate(),
            scale: local.scale / Vec3::select(self.origin.scale.cmpeq(Vec3::ZERO), Vec3::ONE, self.origin.scale),
        }
    }
}

/// The local transforms of a chain of nodes, from its top, as one.
pub(super) fn combined(chain: &[NodeId], local: impl Fn(NodeId) -> Transform) -> Transform {
    match chain {
        &[node] => local(node),
        _ => Transform::from_affine(
            chain.iter().fold(Affine3A::IDENTITY, |above, &node| above * local(node).to_affine()),
        ),
    }
}
