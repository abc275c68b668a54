//! The model whose clips or meshes are edited, with what is worked out about it.

use std::sync::OnceLock;

use crate::anim::humanoid::{Body, Found, Skeleton, find};
use crate::check::rig::CheckedSkeleton;
use crate::check::suspects::{Suspect, suspects};
use crate::model::{Model, made_once};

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
    pub(super) fn rig(&self) -> &CheckedSkeleton<'a> {
        made_once(&self.rig, || CheckedSkeleton::new(self.model))
    }

    /// The patches of skin that follow the wrong joint.
    pub(super) fn suspects(&self) -> &[Suspect] {
        made_once(&self.suspects, || suspects(self.rig())).as_slice()
    }

    pub(super) fn mapped(&self) -> &(Skeleton<'a>, Found) {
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
