//! The pages under Help.

use egui::{Align, Layout, RichText, Ui, vec2};

use super::answers::{self, Outcome};
use crate::ui::{shortcuts, theme, widgets};

const MOUSE: [(&str, &str); 15] = [
    ("Orbit", "Drag"),
    ("Pan", "Right or Shift+drag"),
    ("Zoom", "Wheel or pinch"),
    ("Orbit by trackpad", "Two fingers"),
    ("Set the pivot", "Double-click"),
    ("Compare clips", "Ctrl+click them"),
    ("Select a joint", "Click its bone"),
    ("Inspect a vertex", "Click the mesh"),
    ("Turn a joint", "E, then drag a ring"),
    ("Scrub", "Drag the timeline"),
    ("Scrub by frames", "Shift+drag it"),
    ("Zoom the timeline", "Wheel over it"),
    ("Pan the timeline", "Right-drag it"),
    ("Add a marker", "Double-click it"),
    ("Add a cue", "Drag a clip to a lane"),
];

const COLUMN_WIDTH: f32 = 236.0;
const COLUMN_GAP: f32 = 26.0;

/// As many columns as fit, of about equal length.
pub fn shortcuts_ui(ui: &mut Ui) -> Outcome {
    let mut groups: Vec<(&str, Vec<(&str, String)>)> = Vec::new();
    for (title, shortcuts) in shortcuts::GROUPS {
        groups.push((title, shortcuts.iter().map(|it| (it.name, it.keys_text(ui))).collect()));
    }
    groups.push(("Mouse", MOUSE.map(|(name, how)| (name, how.to_owned())).into()));
    let room = ui.ctx().content_rect().size() - vec2(60.0, 130.0);
    let count = ((room.x / (COLUMN_WIDTH + COLUMN_GAP)) as usize).clamp(1, 4);
    let all_rows: usize = groups.iter().map(|(_, rows)| rows.len()).sum();

    ui.set_width(count as f32 * (COLUMN_WIDTH + COLUMN_GAP));
    ui.heading("Shortcuts");
    egui::ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(COLUMN_GAP, 3.0);
        ui.spacing_mut().interact_size.y = 16.0;
        ui.columns(count, |columns| {
            let mut before = 0;
            for (title, rows) in &groups {
                group_ui(&mut columns[(before + rows.len() / 2) * count / all_rows], title, rows);
                before += rows.len();
            }
        });
    });
    ui.add_space(4.0);
    answers::close_ui(ui)
}

fn group_ui(ui: &mut Ui, title: &str, rows: &[(&str, String)]) {
    widgets::section(ui, title);
    for (name, keys) in rows {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            ui.label(name.trim_end_matches('…'));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.label(RichText::new(keys).color(theme::playhead()));
            });
        });
    }
    ui.add_space(6.0);
}

pub fn about_ui(ui: &mut Ui) -> Outcome {
    ui.set_width(320.0);
    ui.heading(concat!("rigscope ", env!("CARGO_PKG_VERSION")));
    ui.label(concat!(env!("CARGO_PKG_DESCRIPTION"), "."));
    widgets::hint(ui, "Free software under the MIT or Apache 2.0 licence.");
    answers::close_ui(ui)
}
