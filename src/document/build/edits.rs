//! The last stage: the rig's edits, in order.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::merge::{Merged, clip_name};
use crate::document::error::Error;
use crate::document::keys::{Keyed, Keys};
use crate::document::problem::{Missing, Problem};
use crate::document::recipe::Edit;
use crate::edit::{self, CutError};
use crate::import::with_more_clips;
use crate::model::{Clip, ClipId, Finding, Model, Place, Severity};

pub(super) struct Edited {
    /// Its clips are those of the merged model, and then those that the edits made.
    pub model: Arc<Model>,
    /// For each clip, the index of the file that its keys came from.
    pub clip_files: Vec<usize>,
    /// The edits that were passed over.
    pub problems: Vec<Problem>,
}

pub(super) fn apply(edits: &[Edit], merged: &Merged) -> Result<Edited, Error> {
    let files = merged.reports.iter().enumerate();
    let mut clip_files: Vec<usize> = files.flat_map(|(file, report)| report.clips.clone().map(move |_| file)).collect();
    let mut problems = Vec::new();
    if edits.is_empty() {
        return Ok(Edited { model: merged.model.clone(), clip_files, problems });
    }

    let (keys, from_files) = (Keys::new(merged.model.clone(), &merged.clip_keys, None), &merged.model.clips);
    let mut made: Vec<Clip> = Vec::new();
    // The cuts so far, by name. One that could not be made still owns its name.
    let mut cuts: HashMap<&str, Option<ClipId>> = HashMap::new();
    for Edit::Cut(cut) in edits {
        if cuts.contains_key(cut.name.as_str()) {
            problems.push(Problem::BadCut {
                cut: cut.clone().into(),
                error: CutError::NameTaken { name: cut.name.clone() },
            });
            continue;
        }
        let earlier_cut = cuts.get(&*cut.clip.name).filter(|_| cut.clip.file.is_none()).copied();
        let source = earlier_cut.unwrap_or_else(|| ClipId::find(&cut.clip, &keys));
        let result = source.ok_or_else(|| Problem::Missing(Missing::Clip(cut.clip.clone()))).and_then(|source| {
            let clip = from_files.get(source.0).unwrap_or_else(|| &made[source.0 - from_files.len()]);
            let new = edit::cut(clip, &cut.name, cut.frames)
                .map_err(|error| Problem::BadCut { cut: cut.clone().into(), error })?;
            Ok((new, clip_files[source.0]))
        });
        cuts.insert(&cut.name, result.is_ok().then_some(ClipId(clip_files.len())));
        match result {
            Ok((clip, file)) => {
                made.push(clip);
                clip_files.push(file);
            }
            Err(problem) if problems.contains(&problem) => {}
            Err(problem) => problems.push(problem),
        }
    }

    let mut model = Model::clone(&merged.model);
    let findings = yield_names(&mut model, merged, &clip_files, cuts.into_keys().collect());
    Ok(Edited { model: Arc::new(with_more_clips(&model, made, findings)?), clip_files, problems })
}

/// A cut keeps the name that the user gave it, so a file's clip that comes to have the same is listed under another.
fn yield_names(model: &mut Model, merged: &Merged, clip_files: &[usize], cut_names: HashSet<&str>) -> Vec<Finding> {
    let mut taken: HashSet<String> = model.clips.iter().map(|clip| clip.name.clone()).collect();
    let mut findings = Vec::new();
    for (index, clip) in model.clips.iter_mut().enumerate().filter(|(_, clip)| cut_names.contains(clip.name.as_str())) {
        let origin = &merged.reports[clip_files[index]].key.origin;
        let name = clip_name(clip, &origin.stem(), |name| taken.contains(name) || cut_names.contains(name));
        let message =
            format!("A cut is named \"{}\", so that clip of {} is listed as \"{name}\".", clip.name, origin.title());
        let place = Place { clip: Some(ClipId(index)), ..Place::default() };
        findings.push(Finding::new("duplicate-name", Severity::Warning, message).at(place));
        taken.insert(name.clone());
        clip.name = name;
    }
    findings
}
