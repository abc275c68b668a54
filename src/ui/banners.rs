//! What appears over the viewport without blocking it: a load's progress, and messages.

use egui::{Align2, Area, Frame, Id, Label, ProgressBar, Rect, Ui, vec2};

use super::icons::{self, Icon};
use super::{Cx, Status, theme};
use crate::viewer::Request;

fn card(ui: &Ui) -> Frame {
    Frame::popup(ui.style()).inner_margin(10)
}

pub fn ui(ui: &Ui, viewport: Rect, notice: &mut Option<String>, status: &Status<'_>, cx: &mut Cx<'_>) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let (fill, outline) = (theme::ACCENT.gamma_multiply(0.3), (2.0, theme::PLAYHEAD));
        ui.painter().rect(viewport.shrink(6.0), 8.0, fill, outline, egui::StrokeKind::Inside);
    }
    if notice.is_none() && status.loading.is_none() {
        return;
    }
    let area =
        Area::new(Id::unique("banners")).pivot(Align2::CENTER_TOP).fixed_pos(viewport.center_top() + vec2(0.0, 12.0));
    area.show(ui.ctx(), |ui| {
        let width = (viewport.width() - 60.0).clamp(240.0, 520.0);
        if let Some(loading) = &status.loading {
            card(ui).show(ui, |ui| {
                ui.set_width(width);
                ui.add(Label::new(format!("Opening {}", loading.title)).truncate());
                ui.horizontal(|ui| {
                    ui.add(
                        ProgressBar::new(loading.share)
                            .text(loading.stage)
                            .desired_width(width - 66.0)
                            .corner_radius(4),
                    );
                    if ui.button("Cancel").clicked() {
                        cx.act(Request::CancelLoad);
                    }
                });
            });
        }
        if let Some(message) = notice.clone() {
            card(ui).stroke((1.0, theme::ERROR)).show(ui, |ui| {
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
