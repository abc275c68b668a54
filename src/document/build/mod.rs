//! Makes one model from a rig, in stages that are each redone only if what they start from has changed.
//!
//! ```text
//! import each file -> attach meshes -> bind or retarget each file's clips -> merge -> mend meshes -> edit clips
//! ```

mod bind;
mod body;
mod built;
mod cost;
mod edits;
mod imports;
mod lineage;
mod mend;
mod merge;
mod pack;

use std::sync::Arc;

use bind::{BindTarget, Binding};
use body::Body;
pub(crate) use built::{Built, FileReport, Retargeting, Work};
use imports::Imports;
use mend::Mended;
use merge::Merged;
use rayon::prelude::*;

use super::edits::Rule;
use super::error::Error;
use super::keys::Keys;
use super::lost::Lost;
use super::recipe::{File, Rig};
use crate::import::{Builder, Progress, Sources};
use crate::model::Model;

/// The results of earlier builds' stages. It changes how long a build takes, and what stands in for a file that can no
/// longer be read, but nothing else. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cache {
    imports: Imports,
    body: Option<Arc<Body>>,
    bindings: Vec<Arc<Binding>>,
    mended: Option<Arc<Mended>>,
    steps: Vec<edits::Step>,
}

impl Cache {
    /// Imports files that are about to join a rig, and writes down in their options whatever import chose by itself. A
    /// saved setup then means the same to the commands, and later on. Returns a result for each file.
    pub fn import_new(&mut self, files: &mut [File], progress: &Progress) -> Vec<Result<(), Error>> {
        self.imports.import_new(files, progress)
    }

    /// Takes the imports of these files that only `other` has.
    pub fn absorb(&mut self, other: &Self, files: &[File]) {
        self.imports.absorb(&other.imports, files);
    }

    /// The file as it is on its own, if it has been read.
    pub fn model_of(&self, file: &File) -> Option<&Arc<Model>> {
        self.imports.model_of(file)
    }

    /// Makes the next build read every file, even those that seem the same, and do without a texture that is damaged.
    pub fn distrust_files(&mut self) {
        self.imports.distrust();
    }

    /// What was read or looked for when the rig's files were last tried. A change to any of it calls for a build.
    pub fn sources(&self, rig: &Rig) -> Vec<Arc<Sources>> {
        self.imports.sources(&rig.files)
    }
}

/// Files that have changed on disk are read again, so a reload is a build of the same rig. `cache` learns from a failure
/// too.
pub(crate) fn build(rig: &Rig, cache: &mut Cache, progress: &Progress) -> Result<Built, Error> {
    let mut work = Work::default();
    let imported = cache.imports.refresh(&rig.files, &mut work, progress)?;
    let Some((_, added)) = imported.split_first() else { return Ok(Built::empty()) };

    let costs = cost::Costs::of_files(&imported)?;
    progress.report("Attaching meshes", 0.9)?;
    let body = Body::of(&imported, cache.body.as_ref(), &mut work)?;
    cache.body = Some(body.clone());

    let target = BindTarget::new(&body.model);
    let bind = |file: &imports::Imported<'_>| {
        progress.report("Binding clips", 0.92)?;
        let known = cache.bindings.iter().find(|binding| binding.is_of(&body.model, file));
        Ok(known.cloned().unwrap_or_else(|| Arc::new(Binding::new(&target, file))))
    };
    // A file that is listed again in the same way is bound once.
    let firsts: Vec<usize> =
        added.iter().map(|file| added.iter().take_while(|it| !it.binds_as(file)).count()).collect();
    let bind_first = |(at, file): (usize, &imports::Imported<'_>)| (firsts[at] == at).then(|| bind(file)).transpose();
    let made = added.par_iter().enumerate().map(bind_first).collect::<Result<Vec<Option<Arc<Binding>>>, Error>>()?;
    let bindings: Vec<Arc<Binding>> = firsts.iter().filter_map(|&first| made[first].clone()).collect();
    work.bindings = bindings.iter().filter(|new| !cache.bindings.iter().any(|old| Arc::ptr_eq(old, new))).count();
    cache.bindings.clone_from(&bindings);

    let file_keys = rig.file_keys();
    let merged = match cache
        .mended
        .as_ref()
        .map(|it| it.merged.clone())
        .filter(|merged| merged.is_of(&body, &bindings, &imported, &file_keys))
    {
        Some(merged) => merged,
        None => Arc::new(Merged::new(body, bindings, &imported, file_keys)?),
    };
    progress.report("Mending meshes", 0.94)?;
    let mesh_edits = rig.edits.values().filter(|edit| edit.is_on && matches!(edit.rule, Rule::Mesh(_)));
    costs.charge_mesh_edits(&merged.model, mesh_edits.count())?;
    let mended = Mended::of(merged, rig, cache.mended.as_ref())?;
    cache.mended = Some(mended.clone());

    let edits::Finished { model, lineages, reports, outcomes, steps } =
        edits::apply(rig, &mended, &cache.steps, &costs, progress)?;
    cache.steps = steps;
    log::debug!("built with {work:?}");
    let identities: Vec<_> = lineages.all.iter().filter(|it| it.listed.is_some()).map(|it| &it.identity).collect();
    Ok(Built {
        keys: Keys::with_identities(model.clone(), &identities, Some(&reports[0].key)),
        model,
        rig: rig.clone(),
        files: reports,
        lineages,
        outcomes,
        unreadable: imported.iter().filter_map(|file| file.failure.clone()).collect(),
        lost: imported.iter().filter_map(|file| Lost::behind(file.failure.as_ref()?)).collect(),
        work,
    })
}

impl Built {
    /// Of a rig with no files.
    pub fn empty() -> Self {
        let model = Arc::new(Builder::default().build().expect("an empty model is sound"));
        let (rig, files, lineages, outcomes, unreadable, lost, work) = Default::default();
        Self { keys: Keys::new(model.clone()), model, rig, files, lineages, outcomes, unreadable, lost, work }
    }
}
