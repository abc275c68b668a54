//! What appears over the panels: progress, messages, the path field and Help.

use std::path::PathBuf;

use egui::{Align2, Area, Frame, Grid, Id, Key, Label, Modal, ProgressBar, Rect, RichText, TextEdit, Ui, vec2};

use super::icons::{self, Icon};
use super::{Cx, Panels, Status, shortcuts, theme, widgets};
use crate::viewer::Request;

const MOUSE: [(&str, &str); 8] = [
    ("Orbit", "Drag"),
    ("Pan", "Right or Shift+drag"),
    ("Zoom", "Wheel"),
    ("Select a joint", "Click"),
    ("Scrub", "Drag the timeline"),
    ("Scrub by frames", "Shift+drag it"),
    ("Zoom the timeline", "Wheel over it"),
    ("Pan the timeline", "Right-drag it"),
];

pub(crate) enum Dialog {
    /// Asks for a path to open. `no_service` if that is because the system's dialog did not appear.
    Path {
        text: String,
        no_service: bool,
    },
    Shortcuts,
    About,
}

impl Dialog {
    pub fn path() -> Self {
        Self::Path { text: String::new(), no_service: false }
    }
}

pub fn ui(ui: &mut Ui, viewport: Rect, panels: &mut Panels, status: &Status<'_>, cx: &mut Cx<'_>) {
    banners_ui(ui, viewport, &mut panels.notice, status, cx);
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        ui.painter().rect(
            viewport.shrink(6.0),
            8.0,
            theme::ACCENT.gamma_multiply(0.3),
            (2.0, theme::PLAYHEAD),
            egui::StrokeKind::Inside,
        );
    }
    let Some(dialog) = &mut panels.dialog else { return };
    let modal = Modal::new(Id::unique(("dialog", std::mem::discriminant(dialog)))).frame(card(ui).inner_margin(16));
    let shown = modal.show(ui.ctx(), |ui| match dialog {
        Dialog::Path { text, no_service } => path_ui(ui, text, *no_service, cx),
        Dialog::Shortcuts => shortcuts_ui(ui),
        Dialog::About => about_ui(ui),
    });
    if shown.inner || shown.should_close() {
        panels.dialog = None;
    }
}

fn card(ui: &Ui) -> Frame {
    Frame::popup(ui.style()).inner_margin(10)
}

fn banners_ui(ui: &Ui, viewport: Rect, notice: &mut Option<String>, status: &Status<'_>, cx: &mut Cx<'_>) {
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

// Each of the dialogs returns whether it is done.

fn path_ui(ui: &mut Ui, text: &mut String, no_service: bool, cx: &mut Cx<'_>) -> bool {
    ui.set_width(460.0);
    ui.heading("Open a file");
    if no_service {
        widgets::hint(ui, "The system's file dialog did not appear. It needs xdg-desktop-portal or zenity.");
    }
    let field = TextEdit::singleline(text)
        .hint_text("/path/to/character.glb")
        .desired_width(f32::INFINITY)
        .margin(vec2(6.0, 4.0));
    let field = ui.add(field).accessible_name("Path");
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    let path = typed_path(text);
    let buttons = ui.horizontal(|ui| [ui.add_enabled(path.is_some(), egui::Button::new("Open")), ui.button("Cancel")]);
    let [open, cancel] = buttons.inner.map(|button| button.clicked());
    path.filter(|_| open || entered).map(|path| cx.act(Request::Open(path))).is_some() || cancel
}

/// Reads a path as a shell or a file manager would have it pasted: in quotes, as a file URI, or from `~`.
fn typed_path(text: &str) -> Option<PathBuf> {
    let text = text.trim().trim_matches(['"', '\'']);
    if let Some(uri) = text.strip_prefix("file://") {
        return Some(percent_encoding::percent_decode_str(uri).decode_utf8_lossy().as_ref().into());
    }
    let from_home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    from_home.or((!text.is_empty()).then(|| text.into()))
}

fn shortcuts_ui(ui: &mut Ui) -> bool {
    fn group(ui: &mut Ui, title: &str, rows: impl Iterator<Item = (&'static str, String)>) {
        widgets::section(ui, title);
        Grid::new(title).num_columns(2).min_row_height(17.0).spacing(vec2(14.0, 4.0)).show(ui, |ui| {
            for (name, keys) in rows {
                ui.label(name.trim_end_matches('…'));
                ui.label(RichText::new(keys).color(theme::PLAYHEAD));
                ui.end_row();
            }
        });
    }
    ui.heading("Shortcuts");
    let room = ui.ctx().content_rect().size() - vec2(60.0, 130.0);
    egui::ScrollArea::both().max_width(room.x).max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            ui.spacing_mut().item_spacing.x = 30.0;
            for (index, (title, shortcuts)) in shortcuts::GROUPS.iter().enumerate() {
                ui.vertical(|ui| {
                    let ctx = ui.ctx().clone();
                    group(
                        ui,
                        title,
                        shortcuts.iter().map(|shortcut| (shortcut.name, ctx.format_shortcut(&shortcut.keys))),
                    );
                    if index + 1 == shortcuts::GROUPS.len() {
                        group(ui, "Mouse", MOUSE.into_iter().map(|(name, how)| (name, how.to_owned())));
                    }
                });
            }
        });
    });
    ui.add_space(4.0);
    ui.button("Close").clicked()
}

fn about_ui(ui: &mut Ui) -> bool {
    ui.set_width(320.0);
    ui.heading(concat!("rigscope ", env!("CARGO_PKG_VERSION")));
    ui.label(concat!(env!("CARGO_PKG_DESCRIPTION"), "."));
    widgets::hint(ui, "Free software under the MIT or Apache 2.0 licence.");
    ui.button("Close").clicked()
}
