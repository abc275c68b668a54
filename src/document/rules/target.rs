//! One character to check: a model, the files whose clips go on it, and what the rules say of it.

use super::demands::Demands;
use crate::check::{self, rig::CheckedSkeleton};
use crate::document::accept::Acceptance;
use crate::document::build::Built;
use crate::document::error::Error;
use crate::document::opening::Opening;
use crate::document::origin::Origin;
use crate::document::resolve::Document;
use crate::import::{Options, Progress};
use crate::model::Finding;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Target {
    /// Or a setup.
    pub model: Origin,
    pub clips: Vec<Origin>,
    /// The files that the model lists, if it is a setup.
    pub(super) listed: Vec<Origin>,
    pub retargets: bool,
    pub(super) demands: Demands,
    pub(super) accepted: Vec<Acceptance>,
}

impl Target {
    /// With no rules.
    pub fn alone(model: Origin) -> Self {
        Self {
            model,
            clips: Vec::new(),
            listed: Vec::new(),
            retargets: false,
            demands: Demands::default(),
            accepted: Vec::new(),
        }
    }

    pub fn has_rules(&self) -> bool {
        *self != Self::alone(self.model.clone())
    }

    /// The model, and then its clip files.
    pub fn files(&self) -> Vec<Origin> {
        std::iter::once(&self.model).chain(&self.clips).cloned().collect()
    }

    /// Whether a file is checked as a part of this character.
    pub fn includes(&self, file: &Origin) -> bool {
        self.clips.contains(file) || self.listed.contains(file)
    }

    /// As far as one of its files matters: a clip file needs only the model, and the model needs all of them.
    pub fn narrowed_to(&self, file: &Origin) -> Self {
        if !self.clips.contains(file) {
            return self.clone();
        }
        let demands = Demands { lacks_some_files: true, ..self.demands.clone() };
        Self { clips: vec![file.clone()], demands, ..self.clone() }
    }

    pub fn opening(&self, options: &Options, progress: &Progress) -> Result<Opening, Error> {
        let mut opening = Opening::of_readable_files(&self.files(), options, &[], progress)?;
        if self.retargets {
            opening.retarget_added_files();
        }
        Ok(opening)
    }

    /// What accepts a finding, in the document's own setup or in the rules.
    pub fn acceptance<'a>(&'a self, finding: &Finding, document: &'a Document) -> Option<&'a Acceptance> {
        Acceptance::covering(document.recipe.playback.accepted.values().chain(&self.accepted), finding, document.keys())
    }

    /// What the checks find, and each rule that is broken, worst first.
    pub fn findings(&self, built: &Built) -> Vec<Finding> {
        let rig = CheckedSkeleton::new(&built.model);
        let mut findings = check::findings_of(&rig);
        findings.extend(self.demands.unmet(built, &rig));
        check::sort(&mut findings);
        findings
    }
}
