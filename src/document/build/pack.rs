//! Makes one model of a .zip: its character, with the clips of every file there that suits it.

use super::{Cache, build};
use crate::document::error::Error;
use crate::document::recipe::{File, Rig};
use crate::import::{Pack, Progress, with_more_clips};
use crate::model::{Finding, Model, Severity};

/// A humanoid's clips for another skeleton are retargeted, since there is no switch for each file. Others are left out.
pub(super) fn assemble(Pack { model, clip_files }: Pack, progress: &Progress) -> Result<Model, Error> {
    if clip_files.is_empty() {
        return Ok(model);
    }
    let (mut cache, name) = (Cache::default(), model.choices.model.chosen.clone().unwrap_or_default());
    let members = [(name, model)].into_iter().chain(clip_files);
    let mut rig = Rig { files: members.map(|(path, model)| cache.hold(&path, model)).collect(), ..Rig::default() };
    let by_name = build(&rig, &mut cache, progress)?;

    let (mut reports, mut notes) = (by_name.files.iter(), Vec::new());
    rig.files.retain_mut(|file: &mut File| {
        let fit = &reports.next().expect("each file has a report").fit;
        let title = file.origin.title();
        let mut note = |code: &'static str, message: String| notes.push(Finding::new(code, Severity::Note, message));
        if fit.binds_badly {
            file.retarget = Some(Default::default());
            note("other-skeleton", format!("{title} in the archive is for another humanoid, and is retargeted."));
        } else if fit.suitability.is_foreign {
            note("not-read", format!("{title} in the archive is for another skeleton, and is left out."));
        }
        fit.binds_badly || !fit.suitability.is_foreign
    });
    let built = if notes.is_empty() { by_name } else { build(&rig, &mut cache, progress)? };
    let mut model = with_more_clips(&built.model, Vec::new(), notes)?;
    // They have the names of their files now, which should not give way to the archive's when that is added to a model.
    model.clips.iter_mut().for_each(|clip| clip.keeps_name = true);
    Ok(model)
}
