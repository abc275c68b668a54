//! The clip list: search, crossfade, and blend by sliders.

use egui::{Align, Align2, Key, Layout, Sense, Slider, Ui, vec2};

use super::{blends, tick_rate};
use crate::document::{Keyed, SourceSpec};
use crate::model::{ClipId, Model};
use crate::session::{Action, Mode, PlayCommand};
use crate::ui::widgets::{self, clip_label, form};
use crate::ui::{Cx, theme};

const SLIDER_WIDTH: f32 = 84.0;

#[derive(Default)]
pub struct State {
    /// Whether the search field has the keyboard.
    pub searching: bool,
    pub wants_focus: bool,
    search: String,
    blending: bool,
    /// The clip that was last scrolled into view.
    revealed: Option<ClipId>,
}

impl State {
    /// Crossfades to the next or previous clip of those that the search lists, going round at the ends.
    pub fn step(&self, by: isize, cx: &mut Cx<'_>) {
        let listed = self.listed(cx.stage.model());
        let current = listed.iter().position(|&clip| Some(clip) == cx.stage.transport().main_clip());
        let next = current.map_or(by.min(0), |index| index as isize + by);
        if !listed.is_empty() {
            cx.act(PlayCommand::Crossfade(listed[next.rem_euclid(listed.len() as isize) as usize]));
        }
    }

    fn listed(&self, model: &Model) -> Vec<ClipId> {
        (0..model.clips.len())
            .filter(|&clip| widgets::matches(&self.search, &clip_title(model, ClipId(clip))))
            .map(ClipId)
            .collect()
    }
}

/// A clip's name, with its meaning if the name is a code.
fn clip_title(model: &Model, clip: ClipId) -> String {
    let (name, meaning) = (clip_label(model, clip), &model.clips[clip.0].meaning);
    if meaning.is_empty() { name } else { format!("{name}  {meaning}") }
}

pub fn ui(ui: &mut Ui, state: &mut State, cx: &mut Cx<'_>) {
    let (model, transport) = (cx.stage.model(), cx.stage.transport());
    ui.take_available_space();
    ui.horizontal(|ui| {
        ui.label("Clips");
        ui.weak(model.clips.len().to_string());
        if model.clips.len() > 1 {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| blend_switches_ui(ui, state, cx));
        }
    });
    if model.clips.is_empty() {
        return widgets::hint(ui, "There are no clips in this file.");
    }

    tick_rate::ui(ui, cx);
    let was_narrowed = !state.search.is_empty();
    let search = widgets::search_field(ui, &mut state.search, "Find a clip");
    if std::mem::take(&mut state.wants_focus) {
        state.search.clear();
        search.request_focus();
    }
    state.searching = search.has_focus();
    let (listed, current) = (state.listed(model), transport.main_clip().filter(|_| transport.mode == Mode::Clip));
    if search.lost_focus()
        && ui.input(|input| input.key_pressed(Key::Enter))
        && !current.is_some_and(|it| listed.contains(&it))
    {
        state.step(1, cx);
    }
    if listed.is_empty() {
        return widgets::hint(ui, "No clip has that in its name.");
    }

    let changed = std::mem::replace(&mut state.revealed, current) != current && !state.blending;
    let changed = changed || (was_narrowed && state.search.is_empty());
    let reveal = listed.iter().position(|&clip| Some(clip) == current).filter(|_| changed || search.changed());
    let weights = cx.stage.character.clip_weights();
    let blends: Vec<_> = cx.playback().blends.iter().filter(|_| state.search.is_empty()).collect();
    let current = current.filter(|_| transport.blend().is_none());
    widgets::list(ui, "clips", listed.len() + blends.len(), reveal, |ui, index| {
        let Some(&clip) = listed.get(index) else {
            let (id, blend) = blends[index - listed.len()];
            return blends::row_ui(ui, id, blend, cx);
        };
        let weight = weights.iter().filter(|(playing, _)| *playing == clip).map(|(_, weight)| weight).sum();
        ui.horizontal(|ui| row_ui(ui, clip, weight, current == Some(clip), state.blending, cx));
    });
}

fn blend_switches_ui(ui: &mut Ui, state: &mut State, cx: &mut Cx<'_>) {
    ui.toggle_value(&mut state.blending, "Blend").on_hover_text("Mix several clips by weight");
    let playing = cx.stage.transport().clip_source().filter(|_| state.blending);
    if let Some(SourceSpec::Blend { members, mut synced }) = playing {
        form::take_to_mix_button(ui, cx);
        let switch = ui.checkbox(&mut synced, "Sync");
        if switch.on_hover_text("Keep the clips in phase, so that their steps line up").changed() {
            cx.act(Action::SetClipSource(SourceSpec::Blend { members, synced }));
        }
    }
}

/// The row fills from the left with the clip's share of the pose, so that a crossfade can be watched.
fn row_ui(ui: &mut Ui, clip: ClipId, weight: f32, current: bool, blending: bool, cx: &mut Cx<'_>) {
    let model = cx.stage.model();
    let name = clip_title(model, clip);
    let width = ui.available_width() - if blending { SLIDER_WIDTH + 10.0 } else { 0.0 };
    let mixing = cx.stage.transport().mode == Mode::Mix;
    let row = widgets::row(ui, width, &name, current, if mixing { Sense::click_and_drag() } else { Sense::click() });
    row.dnd_set_drag_payload(clip.key(cx.keys()));
    if let Some(pointer) = row.interact_pointer_pos().filter(|_| row.dragged()) {
        let above = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, row.id));
        above.text(pointer + vec2(12.0, -10.0), Align2::LEFT_BOTTOM, &name, theme::body(), theme::text());
    }
    let (rect, painter) = (row.rect, ui.painter());
    if weight > 0.0 {
        painter.rect_filled(rect.with_max_x(rect.left() + rect.width() * weight.min(1.0)), 4.0, theme::accent());
    }
    let mut text = rect.shrink2(vec2(6.0, 0.0));
    if !blending {
        let duration_s = model.clips[clip.0].duration_s;
        let length = if duration_s > 0.0 { format!("{duration_s:.2} s") } else { "pose".to_owned() };
        let color = if weight > 0.9 { theme::text() } else { theme::weak() };
        text.max.x =
            painter.text(text.right_center(), Align2::RIGHT_CENTER, length, theme::small(), color).left() - 6.0;
    }
    let fits = widgets::fitted_text(painter, text, &name, theme::body(), theme::text());
    if if fits { row } else { row.on_hover_text(&name) }.clicked() {
        cx.act(PlayCommand::Crossfade(clip));
    }
    if blending {
        let mut weight = cx.stage.transport().weight_of(clip);
        ui.spacing_mut().slider_width = SLIDER_WIDTH;
        let slider = Slider::new(&mut weight, 0.0..=1.0)
            .clamping(egui::SliderClamping::Edits)
            .smart_aim(false)
            .show_value(false);
        let slider = ui.add(slider).accessible_name(format!("Weight of {name}"));
        if slider.on_hover_text(format!("Weight {weight:.2}")).changed() {
            cx.act(Action::SetWeight(clip, weight));
        }
    }
}
