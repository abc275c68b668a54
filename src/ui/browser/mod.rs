//! A folder's models as a grid of tiles, which takes the place of the viewport and its panels.

mod tile;

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use egui::{Align, ColorImage, Frame, Layout, Panel, Rect, RichText, ScrollArea, TextureHandle, Ui, vec2};
use image::RgbaImage;

use super::commands::Command;
use super::widgets::icons::Icon;
use super::widgets::{self, form};
use super::{Cx, theme};
use crate::document::file_title;
use crate::model::{counted, escape_controls};
use crate::session::{BrowseAction, Browser, Sort};

const LEAST_TILE_WIDTH: f32 = 164.0;
const GAP: f32 = 8.0;
const SORTS: [(Sort, &str); 5] = [
    (Sort::Name, "By name"),
    (Sort::Newest, "Newest first"),
    (Sort::Largest, "Largest first"),
    (Sort::MostClips, "Most clips first"),
    (Sort::Worst, "Worst first"),
];

/// The texture of each picture on screen, by its entry.
type Textures = HashMap<usize, (Weak<RgbaImage>, TextureHandle)>;

#[derive(Default)]
pub struct State {
    pub wants_focus: bool,
    pub pages_to_scroll: f32,
    textures: Textures,
    was_shown: bool,
}

/// Returns the grid's rectangle.
pub fn ui(ui: &mut Ui, frame: Frame, browser: &Browser, state: &mut State, cx: &mut Cx<'_>) -> Rect {
    Panel::top("browser bar").frame(frame).show(ui, |ui| ui.horizontal(|ui| bar_ui(ui, browser, state, cx)));
    let grid =
        egui::CentralPanel::no_frame().frame(frame.fill(theme::well())).show(ui, |ui| match browser.listed.len() {
            0 if browser.entries.is_empty() => {
                widgets::hint(ui, "There is no model in this folder, or in those below it.")
            }
            0 => widgets::hint(ui, "No file matches."),
            _ => grid_ui(ui, browser, state, cx),
        });
    grid.response.rect
}

fn bar_ui(ui: &mut Ui, browser: &Browser, state: &mut State, cx: &mut Cx<'_>) {
    let mut query = browser.query.clone();
    if !cx.stage.document().built.files.is_empty() {
        let name = widgets::fitted(
            ui.painter(),
            &cx.stage.document().title().into(),
            &theme::body(),
            0.12 * ui.available_width(),
        );
        widgets::command_button(ui, Command::Browse, Icon::Back, &name, true, cx);
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.checkbox(&mut query.has_warnings, "Has warnings");
        ui.checkbox(&mut query.has_clips, "Has clips");
        form::choice(ui, "Order", 130.0, &mut query.sort, SORTS);
        let size = vec2((0.4 * ui.available_width()).min(240.0), theme::ROW_HEIGHT);
        let search = ui.allocate_ui(size, |ui| widgets::search_field(ui, &mut query.search, "Find a file")).inner;
        if std::mem::take(&mut state.wants_focus) {
            search.request_focus();
        }
        if let Some(&first) = browser.listed.first().filter(|_| widgets::was_entered(ui, &search)) {
            cx.act(BrowseAction::Open(first));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            ui.label(RichText::new(file_title(&browser.folder)).heading())
                .on_hover_text(escape_controls(&browser.folder.to_string_lossy()));
            ui.weak(counts(browser));
        });
    });
    if query != browser.query {
        cx.act(BrowseAction::Query(query));
    }
}

/// Such as "12 of 80 files, 30 still to read".
fn counts(browser: &Browser) -> String {
    let (all, unread) = (browser.entries.len(), browser.entries.iter().filter(|entry| entry.summary.is_none()).count());
    let listed = if browser.listed.len() < all { format!("{} of ", browser.listed.len()) } else { String::new() };
    let waiting = if unread > 0 { format!(", {unread} still to read") } else { String::new() };
    format!("{listed}{}{waiting}", counted(all, "file"))
}

/// Only the rows in view are laid out, and only their pictures are on the GPU.
fn grid_ui(ui: &mut Ui, browser: &Browser, state: &mut State, cx: &mut Cx<'_>) {
    let room = ui.available_size() - vec2(6.0, 0.0);
    let columns = ((room.x + GAP) / (LEAST_TILE_WIDTH + GAP)).max(1.0) as usize;
    let size = tile::size(((room.x + GAP) / columns as f32 - GAP).floor());
    ui.spacing_mut().item_spacing = vec2(GAP, GAP);
    let mut area = ScrollArea::vertical().id_salt((&browser.folder, &browser.query.search)).auto_shrink(false);
    let has_returned = !std::mem::replace(&mut state.was_shown, true);
    if let Some(place) = browser.current_place().filter(|place| has_returned && !browser.on_screen.contains(place)) {
        area = area.vertical_scroll_offset((place / columns) as f32 * (size.y + GAP));
    }
    let mut old_textures = std::mem::take(&mut state.textures);
    area.show_rows(ui, size.y, browser.listed.len().div_ceil(columns), |ui, rows| {
        ui.scroll_with_delta(vec2(0.0, -0.9 * room.y * std::mem::take(&mut state.pages_to_scroll)));
        let on_screen = rows.start * columns..(rows.end * columns).min(browser.listed.len());
        for row in browser.listed[on_screen.clone()].chunks(columns) {
            ui.horizontal(|ui| {
                for &entry in row {
                    let texture =
                        browser.picture(entry).map(|picture| texture_of(ui, picture, old_textures.remove(&entry)));
                    tile::ui(ui, size, browser, entry, texture.as_ref().map(|(_, texture)| texture.id()), cx);
                    state.textures.extend(texture.map(|texture| (entry, texture)));
                }
            });
        }
        if on_screen != browser.on_screen {
            cx.act(BrowseAction::OnScreen(on_screen));
        }
    });
}

fn texture_of(
    ui: &Ui,
    picture: &Arc<RgbaImage>,
    known: Option<(Weak<RgbaImage>, TextureHandle)>,
) -> (Weak<RgbaImage>, TextureHandle) {
    known.filter(|(source, _)| source.as_ptr() == Arc::as_ptr(picture)).unwrap_or_else(|| {
        let image = ColorImage::from_rgba_unmultiplied([picture.width() as usize, picture.height() as usize], picture);
        (Arc::downgrade(picture), ui.ctx().load_texture("thumbnail", image, egui::TextureOptions::LINEAR))
    })
}
