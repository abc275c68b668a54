//! Rows, lists, fields and text, in the window's own style.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{
    Color32, DragValue, FontId, Grid, Label, Painter, Rect, Response, RichText, Role, ScrollArea, Sense, TextEdit, Ui,
    WidgetInfo, pos2, vec2,
};

use crate::ui::theme;

/// Whether a name holds every word of a search, in any case and order.
pub fn matches(search: &str, name: &str) -> bool {
    search.is_empty() || {
        let name = name.to_lowercase();
        search.to_lowercase().split_whitespace().all(|word| name.contains(word))
    }
}

pub fn search_field(ui: &mut Ui, text: &mut String, hint: &str) -> Response {
    let field = TextEdit::singleline(text).id(egui::Id::unique(hint)).hint_text(hint).margin(vec2(6.0, 3.0));
    let response = ui.add(field.desired_width(ui.available_width())).accessible_name(hint);
    if response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Escape)) {
        text.clear();
    }
    response
}

pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, current: &mut T, choices: &[(T, &str)]) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for &(value, name) in choices {
            let color = if *current == value { theme::text() } else { theme::weak() };
            let tab = egui::Button::new(RichText::new(name).color(color)).frame_when_inactive(*current == value);
            if ui.add(tab).clicked() {
                *current = value;
            }
        }
    });
}

/// Lit while it is `on`, with its keys or some other aside at the right.
pub fn menu_item(name: &str, on: bool, aside: impl Into<String>) -> egui::Button<'_> {
    let color = if on { theme::text() } else { theme::weak() };
    egui::Button::new(name).selected(on).shortcut_text(RichText::new(aside).color(color))
}

/// Paints one line of text at the left of `rect`, cut short with an ellipsis if it does not fit. Returns whether it fits.
pub fn fitted_text(painter: &Painter, rect: Rect, text: &str, font: FontId, color: Color32) -> bool {
    let mut job = egui::text::LayoutJob::simple_singleline(text.to_owned(), font, color);
    job.wrap = egui::text::TextWrapping::truncate_at_width(rect.width().max(0.0));
    let galley = painter.layout_job(job);
    let fits = !galley.elided;
    painter.galley(pos2(rect.left(), rect.center().y - 0.5 * galley.size().y), galley, color);
    fits
}

/// One row of a list, with its background painted and nothing on it yet.
pub fn row(ui: &mut Ui, width: f32, name: &str, selected: bool, sense: Sense) -> Response {
    let (_, response) = ui.allocate_exact_size(vec2(width, theme::ROW_HEIGHT), sense);
    paint_row(ui, &response, name, selected);
    response
}

pub fn paint_row(ui: &Ui, row: &Response, name: &str, selected: bool) {
    row.widget_info(|| WidgetInfo::selected(Role::Button, true, selected, name));
    if selected || row.hovered() {
        ui.painter().rect_filled(row.rect, 4.0, if selected { theme::raised() } else { theme::hover() });
    }
}

/// A long list that lays out only the rows in view, and scrolls just enough to show row `reveal`.
pub fn list(ui: &mut Ui, id: &str, count: usize, reveal: Option<usize>, mut row_ui: impl FnMut(&mut Ui, usize)) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::vertical().id_salt(id).auto_shrink(false).min_scrolled_height(0.0).show_rows(
        ui,
        theme::ROW_HEIGHT,
        count,
        |ui, rows| {
            if let Some(wanted) = reveal {
                let top = ui.cursor().top() + (wanted as f32 - rows.start as f32) * theme::ROW_HEIGHT;
                let rect = Rect::from_min_size(pos2(ui.cursor().left(), top), vec2(1.0, theme::ROW_HEIGHT));
                ui.scroll_to_rect_animation(rect, None, egui::style::ScrollAnimation::none());
            }
            for index in rows {
                ui.scope_builder(egui::UiBuilder::new().scope_id(egui::Id::unique((id, index))), |ui| {
                    row_ui(ui, index)
                });
            }
        },
    );
}

pub fn title(ui: &mut Ui, kind: &str, name: &str) {
    section(ui, kind);
    ui.add(Label::new(RichText::new(name).heading()).truncate());
}

pub fn section(ui: &mut Ui, name: &str) {
    ui.add_space(3.0);
    ui.label(RichText::new(name.to_uppercase()).font(theme::small()).color(theme::weak()).extra_letter_spacing(0.6));
}

pub fn hint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

/// Names and their values, in two columns.
pub fn facts(ui: &mut Ui, id: &str, rows: &[(&str, String)]) {
    Grid::new(id).num_columns(2).min_col_width(76.0).min_row_height(16.0).show(ui, |ui| {
        for (name, value) in rows {
            ui.weak(*name);
            ui.add(Label::new(value).truncate());
            ui.end_row();
        }
    });
}

/// A number to drag or type. The range bounds edits only, so that showing a value never changes it.
pub fn number<T: Numeric>(value: &mut T, range: RangeInclusive<T>, speed: f64) -> DragValue<'_> {
    DragValue::new(value).range(range).clamp_existing_to_range(false).speed(speed).max_decimals(if T::INTEGRAL {
        0
    } else {
        3
    })
}

pub fn seconds(value: &mut f64) -> DragValue<'_> {
    number(value, 0.0..=86_400.0, 0.01).suffix(" s").min_decimals(2)
}
