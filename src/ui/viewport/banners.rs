//! What appears over the viewport without blocking it: the progress of loading and writing, and messages.

use egui::{Align2, Area, Color32, Frame, Id, Label, ProgressBar, Rect, RichText, Ui, vec2};

use super::status_line;
use crate::model::escape_controls;
use crate::session::{Action, FileAction, Focus, JobKind, Notice, Purpose, Running};
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::{Cx, theme};

/// How long a remark stays.
const REMARK_S: f64 = 2.5;

/// The remark on show, and when it was first drawn.
pub type ShownRemark = Option<(String, f64)>;

fn card(ui: &Ui) -> Frame {
    Frame::popup(ui.style()).inner_margin(10)
}

fn card_width(viewport: Rect) -> f32 {
    (viewport.width() - 60.0).clamp(240.0, 520.0)
}

/// Along the top. Returns whether there are any.
pub fn ui(ui: &Ui, viewport: Rect, cx: &mut Cx<'_>) -> bool {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let (fill, outline) = (theme::accent().gamma_multiply(0.3), (2.0, theme::playhead()));
        ui.painter().rect(viewport.shrink(6.0), 8.0, fill, outline, egui::StrokeKind::Inside);
    }
    let jobs = cx.session.jobs.all().iter().filter_map(|job| match job.ticket.kind {
        JobKind::Open | JobKind::List | JobKind::OpenBaseline => Some((job, "Opening", FileAction::CancelLoad)),
        JobKind::Import => Some((job, "Adding", FileAction::CancelLoad)),
        JobKind::Write => Some((job, "Saving", FileAction::CancelWrite)),
        _ => None,
    });
    let (jobs, notice): (Vec<_>, _) = (jobs.collect(), &cx.session.messages.notice);
    if jobs.is_empty() && notice.is_none() {
        return false;
    }
    let area =
        Area::new(Id::unique("banners")).pivot(Align2::CENTER_TOP).fixed_pos(viewport.center_top() + vec2(0.0, 12.0));
    area.show(ui.ctx(), |ui| {
        for (job, verb, cancel) in jobs {
            if progress_ui(ui, card_width(viewport), verb, job) {
                cx.act(cancel);
            }
        }
        if let Some(notice) = notice {
            notice_ui(ui, card_width(viewport), notice, cx);
        }
    });
    true
}

/// Returns whether the user cancelled it.
fn progress_ui(ui: &mut Ui, width: f32, verb: &str, Running { ticket, title }: &Running) -> bool {
    let (step, share) = ticket.progress.stage();
    let step = if ticket.progress.is_cancelled() { "Cancelling" } else { step };
    let shown = card(ui).show(ui, |ui| {
        ui.set_width(width);
        ui.add(Label::new(format!("{verb} {title}")).truncate());
        let row = ui.horizontal(|ui| {
            ui.add(ProgressBar::new(share).text(step).desired_width(width - 66.0).corner_radius(4));
            ui.button("Cancel").clicked()
        });
        row.inner
    });
    shown.inner
}

fn notice_ui(ui: &mut Ui, width: f32, notice: &Notice, cx: &mut Cx<'_>) {
    let (color, remedy): (Color32, Option<(&str, Action)>) = match notice {
        Notice::SetupChanged { .. } => (theme::warning(), Some(("Load its changes", FileAction::LoadSetup.into()))),
        Notice::Unresolved(_) => (theme::warning(), Some(("Show the list", Focus::Setup.into()))),
        Notice::Lacks(_, lost) => {
            (theme::error(), Some(("Locate…", FileAction::Choose(Purpose::LocateToOpen(*lost.clone())).into())))
        }
        _ => (theme::error(), None),
    };
    card(ui).stroke((1.0, color)).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            ui.vertical(|ui| {
                ui.set_width(width - 24.0);
                ui.add(Label::new(escape_controls(&notice.to_string())).wrap().selectable(true));
                if let Some((_, action)) = remedy.filter(|(name, _)| ui.button(*name).clicked()) {
                    cx.act(Action::DismissNotice);
                    cx.act(action);
                }
            });
            if icons::quiet_button(ui, Icon::Cross, "Dismiss").clicked() {
                cx.act(Action::DismissNotice);
            }
        });
    });
}

/// Along the bottom: what is amiss for as long as it is, and a remark for a moment.
pub fn remarks_ui(ui: &Ui, viewport: Rect, shown: &mut ShownRemark, cx: &mut Cx<'_>) {
    const WAITING: &str = "A file cannot be read: waiting for it to change";
    let (messages, unreadable) = (&cx.session.messages, cx.stage.document().built.unreadable.first());
    if let Some(error) = &messages.build_failure {
        line_ui(
            ui,
            viewport,
            "The last change could not be built, so the model is as it was",
            Some(&error.to_string()),
        );
    }
    if let Some(error) = messages.setup_failure.as_ref().or(unreadable) {
        line_ui(ui, viewport, WAITING, Some(&error.to_string()));
    }
    if cx.session.editor.covers_mix() {
        line_ui(ui, viewport, "The crossfade plays alone, and is not saved. Your mix is as you left it.", None);
    }

    let (text, now_s) = (messages.remark.as_ref().map(ToString::to_string), ui.input(|input| input.time));
    let since_s = shown.take().filter(|(known, _)| Some(known) == text.as_ref()).map_or(now_s, |(_, since_s)| since_s);
    let Some(text) = text else { return };
    if now_s >= since_s + REMARK_S {
        return cx.act(Action::DismissRemark);
    }
    ui.ctx().request_repaint_after_secs((since_s + REMARK_S - now_s) as f32);
    line_ui(ui, viewport, &text, None);
    *shown = Some((text, since_s));
}

fn line_ui(ui: &Ui, viewport: Rect, text: &str, cause: Option<&str>) {
    let (id, at) = (Id::unique(("remark", text)), viewport.center_bottom() - vec2(0.0, 10.0));
    status_line::area(ui.ctx(), id, Align2::CENTER_BOTTOM, at).interactable(false).show(ui.ctx(), |ui| {
        card(ui).inner_margin(6).show(ui, |ui| {
            ui.set_max_width(card_width(viewport));
            ui.colored_label(if cause.is_some() { theme::warning() } else { theme::text() }, escape_controls(text));
            if let Some(cause) = cause {
                ui.label(RichText::new(escape_controls(cause)).small().weak());
            }
        });
    });
}
