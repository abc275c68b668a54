//! Accepting a finding as intended, and the list of those that are.

use egui::{Button, CollapsingHeader, Label, TextEdit, Ui};

use crate::check;
use crate::document::{Acceptance, Change, Id};
use crate::model::{Finding, escape_controls};
use crate::session::Action;
use crate::ui::{Cx, widgets};

/// A button that opens a field for the reason.
pub fn accept_ui(ui: &mut Ui, finding: &Finding, cx: &mut Cx<'_>) {
    let id = egui::Id::unique(("reason", &finding.message));
    let Some(mut reason) = ui.data(|data| data.get_temp::<String>(id)) else {
        if ui.button("It is intended…").on_hover_text("Stops counting it. The reason is saved in the setup").clicked()
        {
            ui.data_mut(|data| data.insert_temp(id, String::new()));
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        return;
    };
    let field = TextEdit::singleline(&mut reason).id(id).hint_text("Why is it intended?").desired_width(f32::INFINITY);
    let field = ui.add(field).accessible_name("Reason");
    let was_entered = widgets::was_entered(ui, &field);
    let has_reason = !reason.trim().is_empty();
    let buttons =
        |ui: &mut Ui| [ui.add_enabled(has_reason, Button::new("Accept")).clicked(), ui.button("Cancel").clicked()];
    let [was_accepted, was_cancelled] = ui.horizontal(buttons).inner;
    let is_done = has_reason && (was_entered || was_accepted);
    if is_done {
        cx.act(Change::Accept(Id::fresh(), Acceptance::of(finding, cx.keys(), reason.trim())));
    }
    ui.data_mut(
        |data| if is_done || was_cancelled { data.remove::<String>(id) } else { _ = data.insert_temp(id, reason) },
    );
}

/// Each accepted finding with its reason, and then the setup's acceptances that no finding needs any more.
pub fn list_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (session, own) = (cx.session, &cx.playback().accepted);
    let findings = session.findings().iter().enumerate();
    let used: Vec<(usize, &Finding, &Acceptance)> =
        findings.filter_map(|(at, it)| Some((at, it, session.acceptance(it)?))).collect();
    let is_unused = |(_, it): &(Id, &Acceptance)| session.is_checked() && used.iter().all(|used| used.2 != *it);
    let unused: Vec<(Id, &Acceptance)> = own.iter().filter(is_unused).collect();
    if used.is_empty() && unused.is_empty() {
        return;
    }
    let header = CollapsingHeader::new(format!("Accepted ({})", used.len() + unused.len())).id_salt("accepted");
    header.show_unindented(ui, |ui| {
        for (index, finding, acceptance) in used {
            let card = widgets::card(ui, index, finding.code, cx.stage.selection.finding == Some(index), |ui| {
                ui.add(Label::new(escape_controls(&acceptance.reason)).wrap());
                widgets::hint(ui, &finding.message);
                match own.iter().find(|(_, it)| *it == acceptance) {
                    Some((id, _)) => take_back_ui(ui, id, cx),
                    None => widgets::hint(ui, "The folder's rules accept it."),
                }
            });
            if card.clicked() {
                cx.act(Action::GoToFinding(index));
            }
        }
        for (id, acceptance) in unused {
            widgets::hint(
                ui,
                &format!("No longer found: {}. {}", check::title(acceptance.code), escape_controls(&acceptance.reason)),
            );
            ui.push_id(id, |ui| take_back_ui(ui, id, cx));
        }
    });
}

fn take_back_ui(ui: &mut Ui, id: Id, cx: &mut Cx<'_>) {
    if ui.button("Take back").clicked() {
        cx.act(Change::Remove(id));
    }
}
