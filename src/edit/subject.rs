//! A model that is edited or has clips bound to it, with what is worked out about it on first use.

use std::sync::OnceLock;

use glam::Affine3A;

use crate::anim::humanoid::{Body, Found, Skeleton, find};
use crate::check::rig::CheckedSkeleton;
use crate::check::suspects::{Suspect, suspects};
use crate::model::{Model, NodeId, made_once};

pub(crate) struct Subject<'a> {
    pub model: &'a Model,
    rig: OnceLock<CheckedSkeleton<'a>>,
    suspects: OnceLock<Vec<Suspect>>,
    mapped: OnceLock<(Skeleton<'a>, Found)>,
}

impl<'a> Subject<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, rig: OnceLock::new(), suspects: OnceLock::new(), mapped: OnceLock::new() }
    }

    /// As the checks see it, so that a repair and its finding agree.
    pub fn rig(&self) -> &CheckedSkeleton<'a> {
        made_once(&self.rig, || CheckedSkeleton::new(self.model))
    }

    /// The patches of skin that follow the wrong joint.
    pub(super) fn suspects(&self) -> &[Suspect] {
        made_once(&self.suspects, || suspects(self.rig())).as_slice()
    }

    /// Its skeleton, and the joints in that which have a humanoid's roles.
    pub fn mapped(&self) -> &(Skeleton<'a>, Found) {
        self.mapped.get_or_init(|| {
            let skeleton = Skeleton::new(self.model);
            let found = find(&skeleton);
            (skeleton, found)
        })
    }

    /// `None` unless it is a humanoid with both legs.
    pub(super) fn biped(&self) -> Option<Body<'_>> {
        let (skeleton, found) = self.mapped();
        Body::new(skeleton, &found.joints, None).filter(|body| body.legs().count() == 2)
    }
}

/// Where a node's parent is in a pose. The identity for a node that has none.
pub(super) fn model_from_parent(model: &Model, model_from_node: &[Affine3A], node: NodeId) -> Affine3A {
    model.nodes[node.0].parent.map_or(Affine3A::IDENTITY, |parent| model_from_node[parent.0])
}
