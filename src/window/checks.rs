//! Checks the open model in the background.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::app::App;
use super::jobs::Done;
use crate::check;
use crate::model::{Finding, Severity};

impl App {
    /// One check runs at a time. If its model has been replaced by the time it ends, the next frame starts another.
    pub fn start_check(&mut self) {
        if self.viewer.is_checked() || std::mem::replace(&mut self.checking, true) {
            return;
        }
        let (model, proxy) = (self.viewer.document.model.clone(), self.proxy.clone());
        std::thread::spawn(move || {
            let findings = catch_unwind(AssertUnwindSafe(|| check::findings(&model))).unwrap_or_else(|_| {
                let bug = Finding::new("not-read", Severity::Warning, "The checks ran into a bug in rigscope.");
                model.findings.iter().cloned().chain([bug]).collect()
            });
            _ = proxy.send_event(Done::Checked(model, findings));
        });
    }
}
