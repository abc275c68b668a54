//! What a tile says and shows of one file.

use std::path::Path;
use std::sync::Arc;

use image::RgbaImage;
use serde::{Deserialize, Serialize};

use crate::check;
use crate::import::{self, Options, Progress, Sources};
use crate::model::{Model, Severity, counted};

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
    /// Reads and checks a model. The error is the cause alone, since a tile already has the file's name.
    /// `sources` learns what was read.
    pub fn read(
        path: &Path,
        options: &Options,
        progress: &Progress,
        sources: &Arc<Sources>,
    ) -> Result<(Self, Model), String> {
        let named = format!("{}: ", crate::model::escape_controls(&path.display().to_string()));
        let model = import::open_noting(path, options, progress, sources)
            .map_err(|error| error.to_string().replacen(&named, "", 1))?;
        let findings = check::findings(&model);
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
