//! The jobs that the session is waiting for. The one rule for staleness: an outcome counts only while its ticket is here.

use std::sync::Arc;

use crate::import::Progress;

/// In the order in which waiting jobs start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum JobKind {
    KeepDraft,
    Open,
    List,
    Import,
    Build,
    OpenBaseline,
    Compare,
    Write,
    ReadPreviews,
    Stretches,
    MeasurePacking,
    DrawPreview,
    Check,
}

impl JobKind {
    /// Those that the user waits for, and can cancel.
    pub const LOADING: [Self; 4] = [Self::Open, Self::List, Self::Import, Self::OpenBaseline];

    /// Whether nobody is waiting for it.
    pub fn is_background(self) -> bool {
        self >= Self::Stretches
    }

    /// Whether it has to end before the program does, so as to leave no half-written file behind.
    pub fn writes(self) -> bool {
        matches!(self, Self::KeepDraft | Self::Write)
    }
}

/// Stands for one job. Its clones are equal.
#[derive(Clone, Debug)]
pub(crate) struct Ticket {
    pub kind: JobKind,
    pub progress: Arc<Progress>,
}

impl PartialEq for Ticket {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.progress, &other.progress)
    }
}

#[derive(Debug)]
pub(crate) struct Running {
    pub ticket: Ticket,
    /// The file that it is about.
    pub title: String,
}

#[derive(Debug, Default)]
pub(crate) struct Jobs(Vec<Running>);

impl Jobs {
    pub fn all(&self) -> &[Running] {
        &self.0
    }

    pub fn find(&self, kind: JobKind) -> Option<&Running> {
        self.0.iter().find(|job| job.ticket.kind == kind)
    }

    pub(super) fn start(&mut self, kind: JobKind, title: String) -> Ticket {
        let ticket = Ticket { kind, progress: Arc::default() };
        self.0.push(Running { ticket: ticket.clone(), title });
        ticket
    }

    /// `None` if the job has been abandoned.
    pub(super) fn finish(&mut self, ticket: &Ticket) -> Option<Running> {
        self.0.iter().position(|job| job.ticket == *ticket).map(|at| self.0.remove(at))
    }

    /// Cancels the jobs of these kinds, and ignores whatever comes of them.
    pub(super) fn abandon(&mut self, kinds: &[JobKind]) {
        self.0.extract_if(.., |job| kinds.contains(&job.ticket.kind)).for_each(|job| job.ticket.progress.cancel());
    }
}
