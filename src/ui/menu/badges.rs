//! The counts at the right of the menu bar, each of which leads to its list.

use egui::{RichText, Ui};

use crate::model::{Severity, counted};
use crate::session::{Focus, JobKind};
use crate::ui::commands::Command;
use crate::ui::{Cx, shortcuts, theme};

/// Laid out from the right.
pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (findings, problems) = (cx.session.open_findings(), cx.session.problems());
    if let Some(worst) = findings.first().map(|(_, finding)| finding.severity).filter(|&worst| worst > Severity::Note) {
        let count = findings.iter().filter(|(_, finding)| finding.severity == worst).count();
        if ui.button(RichText::new(counted(count, &worst.to_string())).color(theme::severity(worst))).clicked() {
            cx.act(Focus::Findings);
        }
    }
    if !problems.is_empty() {
        let badge = ui.button(RichText::new(format!("{} unresolved", problems.len())).color(theme::warning()));
        if badge.on_hover_text("What the setup asks for and the model cannot give").clicked() {
            cx.act(Focus::Setup);
        }
    }
    if let Some(view) = &cx.stage.overlays.comparison
        && ui
            .button(counted(view.changes().len(), "change"))
            .on_hover_text("What differs from the old version")
            .clicked()
    {
        cx.act(Focus::Changes);
    }
    if cx.session.comparing.previous.is_some()
        && ui.button("What changed?").on_hover_text(shortcuts::tooltip(ui, Command::CompareWithPrevious)).clicked()
    {
        cx.run(Command::CompareWithPrevious);
    }
    if cx.session.jobs.find(JobKind::Build).is_some() {
        ui.weak("Updating…");
    }
}
