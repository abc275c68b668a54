//! The findings of the model on show, their repairs, and which of them are accepted.

use std::sync::Arc;

use super::jobs::JobKind;
use super::state::Session;
use super::work::Work;
use crate::document::rules::Target;
use crate::document::{Acceptance, Origin, Repair};
use crate::model::Finding;

pub(super) struct Checks {
    /// `None` until the checks are done.
    findings: Option<Vec<Finding>>,
    /// For each of those.
    repairs: Vec<Option<Repair>>,
    /// The rules of the folder that the model was opened from.
    pub target: Arc<Target>,
}

impl Checks {
    /// Of no model.
    pub fn new() -> Self {
        Self { findings: Some(Vec::new()), repairs: Vec::new(), target: Self::no_rules() }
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

    /// What was worked out about the model on show is of no use for the next.
    pub(super) fn forget_checks(&mut self) {
        self.jobs.abandon(&[JobKind::Check, JobKind::Stretches, JobKind::Compare]);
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
