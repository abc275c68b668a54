//! The list of findings, like with like, worst first.

use egui::{CollapsingHeader, Label, RichText, Ui};

use super::{accepted, files};
use crate::check;
use crate::document::{Change, Lost, Repair};
use crate::model::{Finding, Severity};
use crate::session::{Action, Focus, StageAction};
use crate::ui::{Cx, theme, widgets};

/// More of one kind than this are only counted.
const MOST_LISTED: usize = 50;

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let findings = cx.session.open_findings();
    if !cx.session.is_checked() {
        widgets::hint(ui, "Checking the rig…");
    } else if findings.iter().all(|(_, finding)| finding.severity == Severity::Note) {
        ui.label(if findings.is_empty() { "Nothing was found wrong." } else { "No errors or warnings, only notes." });
    }
    fix_all_ui(ui, &findings, cx);
    files::lost_ui(ui, cx);
    let mut section = None;
    for group in findings.chunk_by(|(_, a), (_, b)| (a.code, a.severity) == (b.code, b.severity)) {
        let Finding { code, severity, .. } = *group[0].1;
        if section.replace(severity) != Some(severity) {
            widgets::section(ui, &format!("{severity}s"));
        }
        let count = if group.len() > 1 { format!(" ({})", group.len()) } else { String::new() };
        // In their own grey, notes would look disabled.
        let color = if severity == Severity::Note { theme::text() } else { theme::severity(severity) };
        let title = RichText::new(format!("{}{count}", check::title(code))).color(color);
        let header = CollapsingHeader::new(title).id_salt((code, severity as u8));
        let shown = header.default_open(severity > Severity::Note).show_unindented(ui, |ui| {
            group.iter().take(MOST_LISTED).for_each(|&(index, finding)| card_ui(ui, index, finding, cx));
            if group.len() > MOST_LISTED {
                widgets::hint(ui, &format!("The check command lists all {}.", group.len()));
            }
        });
        shown.header_response.on_hover_text(code);
    }
    accepted::list_ui(ui, cx);
}

/// It takes the errors and warnings. Notes are often intended, so they are offered only once those are gone.
fn fix_all_ui(ui: &mut Ui, findings: &[(usize, &Finding)], cx: &mut Cx<'_>) {
    let routine = findings
        .iter()
        .filter_map(|(index, _)| cx.session.repairs().get(*index)?.as_ref())
        .filter(|repair| repair.is_routine());
    let (serious, notes): (Vec<&Repair>, Vec<&Repair>) = routine.partition(|repair| repair.severity > Severity::Note);
    let (name, repairs) = if serious.is_empty() { ("Fix all notes", notes) } else { ("Fix all", serious) };
    let meaning = "Applies each safe repair as an edit, which can be undone or switched off";
    if !repairs.is_empty()
        && ui.button(format!("{name} ({})", repairs.len())).accessible_name(name).on_hover_text(meaning).clicked()
    {
        cx.act(Change::add_edits(Repair::together(repairs)));
    }
}

/// The one that was clicked also gives the fix, and leads on to its joint and vertex.
fn card_ui(ui: &mut Ui, index: usize, finding: &Finding, cx: &mut Cx<'_>) {
    let shown = cx.stage.selection.finding == Some(index);
    let card = widgets::card(ui, index, finding.code, shown, |ui| {
        ui.add(Label::new(&finding.message).wrap());
        if let Some(Some(repair)) = cx.session.repairs().get(index) {
            let words = repair.edits[0].rule.words();
            if ui.button(words.title).on_hover_text(words.meaning).clicked() {
                cx.act(Change::add_edits(repair.edits.clone()));
            }
        }
        if finding.sought.is_some() {
            let file = cx.stage.document().built.file_at(finding.place).key.origin.clone();
            files::locate_button(ui, Lost { file, sought: finding.sought.clone() }, cx);
        }
        if !shown {
            return;
        }
        widgets::hint(ui, check::fix(finding.code));
        ui.horizontal_wrapped(|ui| {
            if let Some(node) = finding.place.node {
                let name = widgets::label_button(ui, &cx.keys().labels.joints[node.0], theme::joint());
                if name.on_hover_text("Inspect this joint").clicked() {
                    cx.act(StageAction::Select(Some(node)));
                }
            }
            if let Some(vertex) = finding.place.vertex.filter(|_| cx.stage.selection.picked.is_some())
                && ui.button(format!("Vertex {vertex}")).on_hover_text("Inspect this vertex").clicked()
            {
                cx.act(Focus::Vertex);
            }
        });
        accepted::accept_ui(ui, finding, cx);
    });
    if card.clicked() {
        cx.act(Action::GoToFinding(index));
    }
}
