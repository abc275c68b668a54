//! What a tile says and shows of one file.

use std::path::Path;
use std::sync::Arc;

use image::RgbaImage;
use serde::{Deserialize, Serialize};

use crate::check;
use crate::document::error::Error;
use crate::document::origin::Origin;
use crate::document::rules::Target;
use crate::import::{self, Options, Progress, Sources};
use crate::model::{Finding, Model, Severity, counted, escape_controls};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub clips: usize,
    pub has_mesh: bool,
    pub errors: usize,
    pub warnings: usize,
    /// The title of the worst finding, unless that is only a note.
    pub worst: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Preview {
    pub summary: Summary,
    /// On a transparent background, so that it suits either theme.
    pub picture: RgbaImage,
}

impl Summary {
    /// Reads and checks a model, as the rules in `target` say. The error is the cause alone, since a tile already has the
    /// file's name. `sources` learns what was read.
    pub fn read(
        path: &Path,
        target: &Target,
        options: &Options,
        progress: &Progress,
        sources: &Arc<Sources>,
    ) -> Result<(Self, Model), String> {
        let read = if target.has_rules() {
            read_by_rules(path, target, options, progress, sources)
        } else {
            import::open_noting(path, options, progress, sources)
                .map(|pack| (check::findings(&pack.model), pack.model))
                .map_err(Error::from)
        };
        let named = format!("{}: ", escape_controls(&path.display().to_string()));
        let (findings, model) = read.map_err(|error| error.to_string().replacen(&named, "", 1))?;
        let count = |severity: Severity| findings.iter().filter(|finding| finding.severity == severity).count();
        let worst = findings.first().filter(|worst| worst.severity > Severity::Note);
        let summary = Self {
            clips: model.clips.len(),
            has_mesh: model.has_surface(),
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
            worst: worst.map(|worst| check::title(worst.code).to_owned()),
        };
        Ok((summary, model))
    }

    pub fn severity(&self) -> Severity {
        match self {
            Self { errors: 1.., .. } => Severity::Error,
            Self { warnings: 1.., .. } => Severity::Warning,
            _ => Severity::Note,
        }
    }

    pub fn is_clips_alone(&self) -> bool {
        self.clips > 0 && !self.has_mesh
    }

    /// Such as "3 clips".
    pub fn clip_count(&self) -> String {
        if self.clips == 0 { "no clips".to_owned() } else { counted(self.clips, "clip") }
    }
}

/// The file's own model, and the findings that are its own to mend and are not accepted.
fn read_by_rules(
    path: &Path,
    target: &Target,
    options: &Options,
    progress: &Progress,
    sources: &Sources,
) -> Result<(Vec<Finding>, Model), Error> {
    let (origin, document) = (Origin::file(path), target.opening(options, progress)?.build(progress)?);
    let built = &*document.built;
    built.files.iter().flat_map(|file| file.sources.paths()).for_each(|read| sources.note(&read));
    if let Some(error) = built.unreadable.iter().find(|error| error.path().is_some_and(|it| Origin::file(it) == origin))
    {
        return Err(error.clone());
    }
    let mut findings = target.findings(built);
    findings.retain(|it| built.file_at(it.place).key.origin == origin && target.acceptance(it, &document).is_none());
    let own = built.files.iter().find(|file| file.key.origin == origin).unwrap_or(&built.files[0]);
    Ok((findings, own.keys.model().clone()))
}
