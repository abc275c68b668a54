//! The findings of the model on show, their repairs, and which of them are accepted.

use std::sync::Arc;

use super::jobs::JobKind;
use super::state::Session;
use super::work::Work;
use crate::document::rules::Target;
use crate::document::{Acceptance, Origin, Repair};
use crate::model::{ClipId, Finding, Packing, PackingCost};

pub(super) struct Checks {
    /// `None` until the checks are done.
    findings: Option<Vec<Finding>>,
    /// For each of those.
    repairs: Vec<Option<Repair>>,
    /// The clip that was last asked about, and what it takes in each form once that is known.
    packings: Option<(ClipId, Vec<(Packing, PackingCost)>)>,
    /// The rules of the folder that the model was opened from.
    pub target: Arc<Target>,
}

impl Checks {
    /// Of no model.
    pub fn new() -> Self {
        Self { findings: Some(Vec::new()), repairs: Vec::new(), packings: None, target: Self::no_rules() }
    }

    pub fn no_rules() -> Arc<Target> {
        Arc::new(Target::alone(Origin::Sample))
    }
}

impl Session {
    /// Accepted ones too. Until the checks are done, they are those of the build alone.
    pub fn findings(&self) -> &[Finding] {
        self.checks.findings.as_deref().unwrap_or(&self.document().model().findings)
    }

    pub fn acceptance(&self, finding: &Finding) -> Option<&Acceptance> {
        self.checks.target.acceptance(finding, self.document())
    }

    /// Those that are not accepted, each with its index.
    pub fn open_findings(&self) -> Vec<(usize, &Finding)> {
        self.findings().iter().enumerate().filter(|(_, finding)| self.acceptance(finding).is_none()).collect()
    }

    /// For each finding, once the checks are done.
    pub fn repairs(&self) -> &[Option<Repair>] {
        &self.checks.repairs
    }

    pub fn is_checked(&self) -> bool {
        self.checks.findings.is_some()
    }

    pub(super) fn take_findings(&mut self, findings: Vec<Finding>, repairs: Vec<Option<Repair>>) {
        (self.checks.findings, self.checks.repairs, self.stage.selection.finding) = (Some(findings), repairs, None);
    }

    /// `None` until it is asked for, and empty until it is known.
    pub fn packings(&self, clip: ClipId) -> Option<&[(Packing, PackingCost)]> {
        self.checks.packings.as_ref().filter(|(measured, _)| *measured == clip).map(|(_, costs)| &costs[..])
    }

    pub(super) fn measure_packing(&mut self, clip: ClipId) {
        self.jobs.abandon(&[JobKind::MeasurePacking]);
        self.checks.packings = Some((clip, Vec::new()));
        self.start(String::new(), Work::MeasurePacking(self.document().built.model.clone(), clip));
    }

    pub(super) fn take_packings(&mut self, costs: Vec<(Packing, PackingCost)>) {
        self.checks.packings = self.checks.packings.take().map(|(clip, _)| (clip, costs));
    }

    /// What was worked out about the model on show is of no use for the next.
    pub(super) fn forget_checks(&mut self) {
        self.jobs.abandon(&[JobKind::Check, JobKind::Stretches, JobKind::MeasurePacking, JobKind::Compare]);
        self.checks.packings = None;
        (self.checks.findings, self.checks.repairs) = (None, Vec::new());
    }

    pub(super) fn start_checks(&mut self) {
        let built = self.document().built.clone();
        if !self.is_checked() && self.jobs.find(JobKind::Check).is_none() {
            self.start(String::new(), Work::Check(built.clone(), self.checks.target.clone()));
        }
        let unmeasured = self.stage.selection.picked.as_ref().filter(|picked| picked.stretches.is_none());
        if let Some(picked) = unmeasured.filter(|_| self.jobs.find(JobKind::Stretches).is_none()) {
            self.start(String::new(), Work::Stretches(built.model.clone(), Box::new(picked.vertex.clone())));
        }
    }
}
