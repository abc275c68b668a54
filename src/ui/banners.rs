//! What appears over the viewport without blocking it: the progress of loading and writing, and messages.

use egui::{Align2, Area, Frame, Id, Label, ProgressBar, Rect, Ui, vec2};

use super::icons::{self, Icon};
use super::{Cx, Status, foot, theme};
use crate::viewer::Request;

/// How long a brief remark stays.
const REMARK_S: f64 = 2.5;

/// A line at the foot of the viewport, which needs no answer.
pub(crate) struct Remark {
    text: String,
    /// Why something is amiss. With one, the remark stays until that is over.
    cause: Option<String>,
    /// When it was first drawn.
    shown_s: Option<f64>,
}

impl Remark {
    pub fn brief(text: String) -> Self {
        Self { text, cause: None, shown_s: None }
    }

    pub fn lasting(text: &str, cause: String) -> Self {
        Self { text: text.to_owned(), cause: Some(cause), shown_s: None }
    }

    pub fn lasts(&self) -> bool {
        self.cause.is_some()
    }
}

pub fn remark_ui(ui: &Ui, viewport: Rect, slot: &mut Option<Remark>) {
    let Some(remark) = slot else { return };
    if !remark.lasts() {
        let now_s = ui.input(|input| input.time);
        let left_s = *remark.shown_s.get_or_insert(now_s) + REMARK_S - now_s;
        if left_s <= 0.0 {
            *slot = None;
            return;
        }
        ui.ctx().request_repaint_after_secs(left_s as f32);
    }
    let (id, at) = (Id::unique(("remark", &remark.text)), viewport.center_bottom() - vec2(0.0, 10.0));
    foot::area(ui.ctx(), id, Align2::CENTER_BOTTOM, at).interactable(false).show(ui.ctx(), |ui| {
        card(ui).inner_margin(6).show(ui, |ui| {
            ui.set_max_width((viewport.width() - 60.0).clamp(240.0, 520.0));
            ui.colored_label(if remark.lasts() { theme::warning() } else { theme::text() }, &remark.text);
            if let Some(cause) = &remark.cause {
                ui.label(egui::RichText::new(cause).small().weak());
            }
        });
    });
}

fn card(ui: &Ui) -> Frame {
    Frame::popup(ui.style()).inner_margin(10)
}

pub fn ui(ui: &Ui, viewport: Rect, notice: &mut Option<String>, status: &Status<'_>, cx: &mut Cx<'_>) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let (fill, outline) = (theme::accent().gamma_multiply(0.3), (2.0, theme::playhead()));
        ui.painter().rect(viewport.shrink(6.0), 8.0, fill, outline, egui::StrokeKind::Inside);
    }
    if notice.is_none() && status.loading.is_none() && status.writing.is_none() {
        return;
    }
    let area =
        Area::new(Id::unique("banners")).pivot(Align2::CENTER_TOP).fixed_pos(viewport.center_top() + vec2(0.0, 12.0));
    area.show(ui.ctx(), |ui| {
        let width = (viewport.width() - 60.0).clamp(240.0, 520.0);
        let jobs =
            [(&status.loading, "Opening", Request::CancelLoad), (&status.writing, "Saving", Request::CancelTask)];
        for (job, verb, cancel) in jobs {
            let Some(loading) = job else { continue };
            card(ui).show(ui, |ui| {
                ui.set_width(width);
                ui.add(Label::new(format!("{verb} {}", loading.title)).truncate());
                ui.horizontal(|ui| {
                    ui.add(
                        ProgressBar::new(loading.share)
                            .text(loading.stage)
                            .desired_width(width - 66.0)
                            .corner_radius(4),
                    );
                    if ui.button("Cancel").clicked() {
                        cx.act(cancel);
                    }
                });
            });
        }
        if let Some(message) = notice.clone() {
            card(ui).stroke((1.0, theme::error())).show(ui, |ui| {
                ui.horizontal_top(|ui| {
                    ui.vertical(|ui| {
                        ui.set_width(width - 24.0);
                        ui.add(Label::new(message).wrap().selectable(true));
                    });
                    if icons::quiet_button(ui, Icon::Cross, "Dismiss").clicked() {
                        *notice = None;
                    }
                });
            });
        }
    });
}
