//! Changes a built model's clips without building it again, so that its meshes stay shared.

use std::sync::Arc;

use super::builder::{check_channels, check_key_count, tidy_findings};
use super::{Error, frame_rate, repair};
use crate::model::{Clip, ClipId, Finding, Model};

/// `model` with further clips and findings, checked and repaired as [`super::Builder::build`] would. It shares the meshes, and
/// costs nothing for each vertex. The clips must have names of their own.
pub(crate) fn with_more_clips(model: &Model, mut clips: Vec<Clip>, findings: Vec<Finding>) -> Result<Model, Error> {
    check_channels(&clips, &model.nodes, &model.parts, &model.meshes, &model.materials, &model.avatar)?;
    check_key_count(&clips)?;
    frame_rate::infer(&mut clips);
    let mut model = model.clone();
    model.findings.extend(findings);
    for mut clip in clips {
        repair::repair_keys(ClipId(model.clips.len()), &mut clip, &mut model.findings);
        model.clips.push(clip);
        model.packed.push(Arc::default());
    }
    check_key_count(&model.clips)?;
    tidy_findings(&mut model.findings);
    model.adopt_controls();
    Ok(model)
}

/// `model` with these clips in place of its own. They must be sound and have names of their own. Each comes with the clip
/// of `model` that has the same keys, if any, whose packed form it shares.
pub(crate) fn with_other_clips(model: &Model, clips: Vec<(Clip, Option<ClipId>)>) -> Result<Model, Error> {
    let packed =
        clips.iter().map(|(_, same)| same.map_or_else(Arc::default, |it| model.packed[it.0].clone())).collect();
    let clips: Vec<Clip> = clips.into_iter().map(|(clip, _)| clip).collect();
    check_key_count(&clips)?;
    Ok(Model { clips, packed, ..model.clone() })
}

/// Makes a clip's keys fit to be in a model. Returns whether that took no more than normalising its rotations.
pub(crate) fn tidy_keys(clip: &mut Clip) -> bool {
    let (mut findings, has_finite_duration) = (Vec::new(), clip.duration_s.is_finite());
    repair::repair_keys(ClipId(0), clip, &mut findings);
    has_finite_duration && findings.is_empty()
}
