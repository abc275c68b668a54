//! Rig diagnostics: what is wrong with a model, where, by how much, and how it is usually fixed.
//!
//! Lengths are judged as shares of the model's own size, so no check depends on its units.

mod catalog;
pub(crate) mod clips;
pub(crate) mod feet;
mod patches;
pub(crate) mod pops;
pub(crate) mod rig;
mod skeleton;
pub(crate) mod skin;
pub(crate) mod stray;
#[cfg(test)]
mod tests;
pub(crate) mod units;

use std::cmp::Reverse;

pub use catalog::{codes, fix, title};
use rayon::prelude::*;
use rig::CheckedSkeleton;

use crate::model::{Finding, Model};

/// What import had to repair and what the rig's checks find, worst first, with those of one code and severity together.
///
/// Notes that many clips share are one finding, placed at the worst of them. Warnings and errors are one for each clip.
pub fn findings(model: &Model) -> Vec<Finding> {
    let checks: [fn(&CheckedSkeleton<'_>) -> Vec<Finding>; 14] = [
        stray::stray_weights,
        skin::rest_against_bind,
        skin::many_influences,
        skin::many_joints,
        skin::node_transforms,
        skeleton::duplicate_names,
        skeleton::scales,
        skeleton::partly_keyed,
        units::scale_mismatches,
        pops::rotation_pops,
        clips::late_first_keys,
        clips::loop_seams,
        clips::root_travel,
        feet::foot_slides,
    ];
    let rig = CheckedSkeleton::new(model);
    let mut all = model.findings.clone();
    all.par_extend(checks.par_iter().flat_map_iter(|check| check(&rig)));
    all.sort_by_key(|it| (Reverse(it.severity), codes().position(|code| code == it.code), it.code));
    all
}
