//! The one list to pick a clip, joint or anything else from: it opens at the current value, and typing narrows it.

use egui::{Align2, Id, Key, Modifiers, Sense, TextEdit, Ui, vec2};

use super::basic::{hint, list, row, row_label};
use crate::document::{Label, matches_search};
use crate::ui::theme;

/// A list this short is taken in at a glance, and gets no search field.
const MOST_UNSEARCHED: usize = 5;
const MOST_ROWS: usize = 13;

pub struct Item {
    pub label: Label,
    /// At the right of its row, such as its keys.
    pub aside: String,
}

#[derive(Clone, Default)]
pub struct Picker {
    search: String,
    /// Among the matches.
    highlighted: usize,
    /// A popup's first frames only measure it, so it takes a few to scroll there.
    frames_shown: u8,
}

impl Picker {
    /// Returns the item that was picked. `name` is that of the search field.
    pub fn ui(&mut self, ui: &mut Ui, name: &str, items: &[Item], current: Option<usize>) -> Option<usize> {
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
            .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
        let mut reveals = self.frames_shown < 3 || up + down > 0;
        if self.frames_shown == 0 {
            self.highlighted = current.unwrap_or(0);
        }
        self.frames_shown = self.frames_shown.saturating_add(1);
        if items.len() > MOST_UNSEARCHED {
            let field =
                TextEdit::singleline(&mut self.search).id(Id::unique(name)).hint_text(name).margin(vec2(6.0, 3.0));
            let field = ui.add(field.desired_width(ui.available_width())).accessible_name(name);
            field.request_focus();
            if field.changed() {
                (self.highlighted, reveals) = (0, true);
            }
        }
        let mut matches: Vec<usize> =
            (0..items.len()).filter(|&at| matches_search(&self.search, &items[at].label.whole)).collect();
        matches.sort_by_key(|&at| !items[at].label.short.eq_ignore_ascii_case(self.search.trim()));
        self.highlighted = (self.highlighted + down).saturating_sub(up).min(matches.len().saturating_sub(1));
        let mut picked = matches.get(self.highlighted).copied().filter(|_| enter > 0);

        // Its height is that of all the items, so that nothing moves as the search narrows them.
        let rows =
            ((0.6 * ui.ctx().content_rect().height() / theme::ROW_HEIGHT) as usize).min(MOST_ROWS).min(items.len());
        let size = vec2(ui.available_width(), rows as f32 * theme::ROW_HEIGHT + 1.0);
        ui.allocate_ui(size, |ui| {
            ui.set_min_size(size);
            if matches.is_empty() {
                return hint(ui, "Nothing has that in its name.");
            }
            // One list can open in the frame in which another closes, so their rows need ids of their own.
            let id = format!("picker {}", ui.layer_id().id.value());
            list(ui, &id, matches.len(), reveals.then_some(self.highlighted), |ui, index| {
                let at = matches[index];
                picked =
                    picked.or(item_ui(ui, &items[at], index == self.highlighted, current == Some(at)).then_some(at));
            });
        });
        picked
    }
}

/// Returns whether it was clicked.
fn item_ui(ui: &mut Ui, Item { label, aside }: &Item, is_highlighted: bool, is_current: bool) -> bool {
    let row = row(ui, ui.available_width(), &label.whole, is_highlighted, Sense::CLICK);
    if is_current {
        ui.painter().rect_filled(row.rect, 4.0, theme::accent());
    }
    let inner = row.rect.shrink2(vec2(6.0, 0.0));
    let aside = ui.painter().text(
        inner.right_center() - vec2(4.0, 0.0),
        Align2::RIGHT_CENTER,
        aside,
        theme::small(),
        theme::weak(),
    );
    row_label(ui, row, inner.with_max_x(aside.left() - 2.0), label, theme::text()).clicked()
}
