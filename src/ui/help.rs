//! The pages under Help.

use egui::{Grid, RichText, Ui, vec2};

use super::{shortcuts, theme, widgets};

const MOUSE: [(&str, &str); 10] = [
    ("Orbit", "Drag"),
    ("Pan", "Right or Shift+drag"),
    ("Zoom", "Wheel"),
    ("Select a joint", "Click"),
    ("Scrub", "Drag the timeline"),
    ("Scrub by frames", "Shift+drag it"),
    ("Zoom the timeline", "Wheel over it"),
    ("Pan the timeline", "Right-drag it"),
    ("Add a marker", "Double-click it"),
    ("Add a cue", "Drag a clip to a lane"),
];

pub fn shortcuts_ui(ui: &mut Ui) -> bool {
    fn group(ui: &mut Ui, title: &str, rows: impl Iterator<Item = (&'static str, String)>) {
        widgets::section(ui, title);
        Grid::new(title).num_columns(2).min_row_height(17.0).spacing(vec2(14.0, 4.0)).show(ui, |ui| {
            for (name, keys) in rows {
                ui.label(name.trim_end_matches('…'));
                ui.label(RichText::new(keys).color(theme::playhead()));
                ui.end_row();
            }
        });
    }
    ui.heading("Shortcuts");
    let room = ui.ctx().content_rect().size() - vec2(60.0, 130.0);
    ui.set_width(room.x.min(930.0));
    egui::ScrollArea::both().max_width(room.x).max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            ui.spacing_mut().item_spacing.x = 30.0;
            let ctx = ui.ctx().clone();
            for (title, shortcuts) in shortcuts::GROUPS {
                ui.vertical(|ui| group(ui, title, shortcuts.iter().map(|it| (it.name, ctx.format_shortcut(&it.keys)))));
            }
            ui.vertical(|ui| group(ui, "Mouse", MOUSE.into_iter().map(|(name, how)| (name, how.to_owned()))));
        });
    });
    ui.add_space(4.0);
    ui.button("Close").clicked()
}

pub fn about_ui(ui: &mut Ui) -> bool {
    ui.set_width(320.0);
    ui.heading(concat!("rigscope ", env!("CARGO_PKG_VERSION")));
    ui.label(concat!(env!("CARGO_PKG_DESCRIPTION"), "."));
    widgets::hint(ui, "Free software under the MIT or Apache 2.0 licence.");
    ui.button("Close").clicked()
}
