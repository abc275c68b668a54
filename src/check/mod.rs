//! Rig diagnostics: what is wrong with a model, where, by how much, and how it is usually fixed.
//!
//! Lengths are judged as shares of the model's own size, so no check depends on its units.

#[cfg(feature = "app")]
pub(crate) mod binding;
mod catalog;
pub(crate) mod clips;
pub(crate) mod feet;
pub(crate) mod flesh;
pub(crate) mod jumps;
mod normals;
mod patches;
pub(crate) mod pops;
pub(crate) mod rig;
mod skeleton;
pub(crate) mod skin;
mod stray;
pub(crate) mod suspects;
#[cfg(test)]
pub(crate) mod tests;
mod time_scale;
mod twist;
pub(crate) mod units;
pub(crate) mod words;

use std::cmp::Reverse;

pub use catalog::{codes, fix, title};
use rayon::prelude::*;
use rig::CheckedSkeleton;

use crate::model::{Finding, Model, Place, Severity};

/// What import had to repair and what the rig's checks find, worst first, with those of one code and severity together.
///
/// Notes that many clips share are one finding, placed at the worst of them. Warnings and errors are one for each clip.
pub fn findings(model: &Model) -> Vec<Finding> {
    findings_of(&CheckedSkeleton::new(model))
}

pub(crate) fn findings_of(rig @ CheckedSkeleton { model, .. }: &CheckedSkeleton<'_>) -> Vec<Finding> {
    let checks: [fn(&CheckedSkeleton<'_>) -> Vec<Finding>; 18] = [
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
        twist::collapses,
        normals::wrong_normals,
        time_scale::time_scales,
        clips::late_first_keys,
        clips::loop_seams,
        clips::root_travel,
        feet::foot_slides,
        damaged_images,
    ];
    let mut all = model.findings.clone();
    all.par_extend(checks.par_iter().flat_map_iter(|check| check(rig)));
    all.extend(rig.over_budget.as_ref().map(|cause| {
        let message =
            format!("Only the first {} of its {} clips were checked: {cause}.", rig.clips.len(), model.clips.len());
        Finding::new("not-read", Severity::Warning, message)
    }));
    let top = rig.top();
    all.iter_mut().filter(|it| it.place == Place::default()).for_each(|it| it.place = top);
    sort(&mut all);
    all
}

/// Decodes each image that has not been yet, and keeps none. It starts from the last, since drawing starts from the first.
fn damaged_images(rig: &CheckedSkeleton<'_>) -> Vec<Finding> {
    rig.model.images.iter().rev().par_bridge().for_each(|image| _ = image.fault());
    rig.model.damaged_images().collect()
}

/// Worst first, with those of one code and severity together.
pub(crate) fn sort(findings: &mut [Finding]) {
    findings.sort_by_key(|it| (Reverse(it.severity), codes().position(|code| code == it.code), it.code));
}
