//! Rows, lists, fields and text, in the window's own style.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{
    Color32, DragValue, FontId, Grid, Label, Painter, Rect, Response, RichText, Role, ScrollArea, Sense, TextEdit, Ui,
    WidgetInfo, pos2, vec2,
};

use crate::document;
use crate::ui::theme;

pub fn search_field(ui: &mut Ui, text: &mut String, hint: &str) -> Response {
    let field = TextEdit::singleline(text).id(egui::Id::unique(hint)).hint_text(hint).margin(vec2(6.0, 3.0));
    let response = ui.add(field.desired_width(ui.available_width())).accessible_name(hint);
    if response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Escape)) {
        text.clear();
    }
    response
}

/// Whether Enter has just ended the typing in a text field.
pub fn was_entered(ui: &Ui, field: &Response) -> bool {
    field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

/// Gives a text field the keyboard, so that typing replaces what it holds.
pub fn focus_and_select(ui: &Ui, field: &Response, text: &str) {
    field.request_focus();
    let mut state = TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
    state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all_str(text)));
    state.store(ui.ctx(), field.id);
}

pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, current: &mut T, choices: &[(T, &str)]) {
    ui.horizontal_wrapped(|ui| {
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

/// The longest form of a label that is no wider than `width`.
pub fn fitted(painter: &Painter, label: &document::Label, font: &FontId, width: f32) -> String {
    label.fitted(|text| painter.layout_no_wrap(text.to_owned(), font.clone(), Color32::PLACEHOLDER).size().x <= width)
}

/// Paints a label on one line at the left of `rect`, shortened if need be. Returns whether that is its whole name.
pub fn fitted_label(painter: &Painter, rect: Rect, label: &document::Label, font: FontId, color: Color32) -> bool {
    let text = fitted(painter, label, &font, rect.width());
    if rect.width() >= font.size {
        painter.text(rect.left_center(), egui::Align2::LEFT_CENTER, &text, font, color);
    }
    text == label.whole
}

/// The same for a text that stands alone.
pub fn fitted_text(painter: &Painter, rect: Rect, text: &str, font: FontId, color: Color32) -> bool {
    fitted_label(painter, rect, &text.into(), font, color)
}

/// Paints a label within a row, which gets the whole name as a tooltip if that does not show.
pub fn row_label(ui: &Ui, row: Response, rect: Rect, label: &document::Label, color: Color32) -> Response {
    if fitted_label(ui.painter(), rect, label, theme::body(), color) { row } else { row.on_hover_text(&label.whole) }
}

/// A button as wide as its label, or as there is room for.
pub fn label_button(ui: &mut Ui, label: &document::Label, color: Color32) -> Response {
    let text = fitted(ui.painter(), label, &theme::body(), ui.available_width() - 16.0);
    let button = ui.button(RichText::new(&text).color(color));
    if text == label.whole { button } else { button.accessible_name(&label.whole).on_hover_text(&label.whole) }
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

/// A box that is clicked as a whole, and outlined once it has been. Buttons in it get their own clicks.
pub fn card(ui: &mut Ui, index: usize, name: &str, is_chosen: bool, contents: impl FnOnce(&mut Ui)) -> Response {
    let card = ui.scope_builder(egui::UiBuilder::new().id_salt(index).sense(Sense::click()), |ui| {
        let fill = if !is_chosen && ui.response().hovered() { theme::hover() } else { theme::well() };
        let outline = (1.0, if is_chosen { theme::playhead() } else { fill });
        egui::Frame::new().fill(fill).stroke(outline).corner_radius(4).inner_margin(7).show(ui, |ui| {
            ui.take_available_width();
            contents(ui);
        });
    });
    card.response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_chosen, name));
    card.response.on_hover_cursor(egui::CursorIcon::PointingHand)
}

pub fn title(ui: &mut Ui, kind: &str, name: &str) {
    section(ui, kind);
    ui.add(Label::new(RichText::new(name).heading()).wrap());
}

pub fn section(ui: &mut Ui, name: &str) {
    ui.add_space(3.0);
    ui.label(RichText::new(name.to_uppercase()).font(theme::small()).color(theme::weak()).extra_letter_spacing(0.6));
}

pub fn hint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

/// Like a [`hint`], in the colour of warnings.
pub fn warning(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).color(theme::warning())).wrap());
}

/// With no minus on a value that rounds to zero.
pub fn decimal_text(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if text.chars().all(|it| matches!(it, '-' | '0' | '.')) { text.replace('-', "") } else { text }
}

/// Names and their values, in two columns.
pub fn facts(ui: &mut Ui, id: &str, rows: &[(&str, String)]) {
    Grid::new(id).num_columns(2).min_col_width(76.0).min_row_height(16.0).show(ui, |ui| {
        for (name, value) in rows {
            ui.weak(*name);
            ui.add(Label::new(value).wrap());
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

/// Buttons that are joined into one control, each with a name, a tooltip and whether it is on. Returns the one clicked.
pub fn segments<const N: usize>(ui: &mut Ui, switches: [(&str, String, bool); N]) -> Option<usize> {
    let (spacing, mut clicked) = (std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 1.0), None);
    for (at, (name, meaning, on)) in switches.into_iter().enumerate() {
        let place = if ui.layout().prefer_right_to_left() { N - 1 - at } else { at };
        let [left, right] = [place == 0, place == N - 1].map(|is_outer| if is_outer { 4 } else { 0 });
        let button = egui::Button::new(name).selected(on).corner_radius(egui::CornerRadius {
            nw: left,
            sw: left,
            ne: right,
            se: right,
        });
        clicked = clicked.or(ui.add(button).on_hover_text(meaning).clicked().then_some(at));
    }
    ui.spacing_mut().item_spacing.x = spacing;
    clicked
}

/// A name with a number at its right, as in a table.
pub fn value_row(ui: &mut Ui, label: &document::Label, value: &str, selected: bool, sense: Sense) -> Response {
    let row = row(ui, ui.available_width(), &label.whole, selected, sense);
    let inner = row.rect.shrink2(vec2(6.0, 0.0));
    let number = ui.painter().text(
        inner.right_center(),
        egui::Align2::RIGHT_CENTER,
        value,
        FontId::monospace(12.0),
        theme::text(),
    );
    ui.painter().hline(inner.x_range(), inner.bottom(), (1.0, theme::hover()));
    row_label(
        ui,
        row,
        inner.with_max_x(number.left() - 6.0),
        label,
        if selected { theme::joint() } else { theme::text() },
    )
}
