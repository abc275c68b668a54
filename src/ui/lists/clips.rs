//! The clip list: search, crossfade, blend by sliders, and select several to see side by side.

use std::collections::BTreeSet;

use egui::{Align, Layout, Ui};

use super::clip_row::{self, Click, Row};
use super::{blends, tick_rate};
use crate::document::{Keys, SourceSpec, matches_search};
use crate::model::ClipId;
use crate::session::{Action, PlayCommand, StageAction};
use crate::ui::Cx;
use crate::ui::commands::Command;
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::widgets::{self, form};

#[derive(Default)]
pub struct State {
    /// Whether the search field has the keyboard.
    pub searching: bool,
    pub wants_focus: bool,
    search: String,
    blending: bool,
    /// The members of the blend, which are listed first. It stands still during a drag, so no row leaves the pointer.
    gathered: Vec<ClipId>,
    /// How many blends are listed after the clips. It stands still too, or a scroll bar could appear and move a slider.
    blend_rows: usize,
    /// The clip that was last scrolled into view.
    revealed: Option<ClipId>,
    /// Where a range that is selected with Shift starts.
    anchor: Option<ClipId>,
}

impl State {
    fn matches(&self, keys: &Keys) -> Vec<ClipId> {
        let labels = &keys.labels.clips;
        (0..labels.len()).filter(|&clip| matches_search(&self.search, &labels[clip].whole)).map(ClipId).collect()
    }

    /// Crossfades to the next or previous clip of those that the search lists, going round at the ends.
    pub fn step(&self, by: isize, cx: &mut Cx<'_>) {
        let listed = self.matches(cx.keys());
        let current = listed.iter().position(|&clip| Some(clip) == cx.stage.transport().main_clip());
        let next = current.map_or(by.min(0), |index| index as isize + by);
        if !listed.is_empty() {
            cx.act(PlayCommand::Crossfade(listed[next.rem_euclid(listed.len() as isize) as usize]));
        }
    }

    /// Selects all that the search lists, or else ends the selection.
    pub fn toggle_side_by_side(&self, cx: &mut Cx<'_>) {
        let listed = self.matches(cx.keys()).into_iter().filter(|_| cx.stage.selection.clips.is_empty());
        cx.act(StageAction::SelectClips(listed.collect()));
    }

    /// While a blend is being made, the first match joins it. Otherwise it plays, unless a match already does.
    fn enter(&mut self, cx: &mut Cx<'_>) {
        let (matches, transport) = (self.matches(cx.keys()), cx.stage.transport());
        if self.blending || transport.blend().is_some() {
            let new =
                matches.into_iter().find(|&clip| transport.weight_of(clip) == 0.0).filter(|_| !self.search.is_empty());
            cx.actions.extend(new.map(|clip| Action::SetWeight(clip, 1.0)));
            self.blending = true;
            self.search.clear();
        } else if !transport.clip_view_clip().is_some_and(|it| matches.contains(&it)) {
            self.step(1, cx);
        }
    }

    fn select(&mut self, clip: ClipId, click: Click, listed: &[ClipId], cx: &mut Cx<'_>) {
        let (selected, playing) = (&cx.stage.selection.clips, cx.stage.transport().main_clip());
        let mut clips: BTreeSet<ClipId> =
            if selected.is_empty() { playing.into_iter().collect() } else { selected.clone() };
        let place = |clip: ClipId| listed.iter().position(|&other| other == clip);
        let anchor = self.anchor.filter(|_| !selected.is_empty()).or(playing);
        self.anchor = if click == Click::Range { anchor } else { Some(clip) };
        match (click, anchor.and_then(place).zip(place(clip))) {
            (Click::Play, _) => return cx.act(PlayCommand::Crossfade(clip)),
            (Click::Range, Some((from, to))) => clips = listed[from.min(to)..=from.max(to)].iter().copied().collect(),
            _ if clips.len() > 1 && clips.remove(&clip) => {}
            _ => _ = clips.insert(clip),
        }
        cx.act(StageAction::SelectClips(clips));
    }
}

pub fn ui(ui: &mut Ui, state: &mut State, cx: &mut Cx<'_>) {
    let (model, transport) = (cx.stage.model(), cx.stage.transport());
    ui.take_available_space();
    ui.horizontal(|ui| header_ui(ui, state, cx));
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
    if widgets::was_entered(ui, &search) {
        state.enter(cx);
    }
    if state.blending {
        ui.horizontal(|ui| blend_ui(ui, cx));
    }

    let gathered_before = state.gathered.len();
    if !ui.input(|input| input.pointer.any_down() || input.pointer.any_released()) {
        state.gathered = (0..model.clips.len())
            .map(ClipId)
            .filter(|&clip| state.blending && transport.weight_of(clip) > 0.0)
            .collect();
        state.blend_rows = cx.playback().blends.len();
    }
    state.gathered.retain(|clip| clip.0 < model.clips.len());
    let others = state.matches(cx.keys()).into_iter().filter(|clip| !state.gathered.contains(clip));
    let listed: Vec<ClipId> = state.gathered.iter().copied().chain(others).collect();
    if listed.is_empty() {
        return widgets::hint(ui, "No clip has that in its name.");
    }

    let current = transport.lone_clip().filter(|_| cx.stage.selection.clips.is_empty());
    let has_moved = std::mem::replace(&mut state.revealed, current) != current
        || (was_narrowed && state.search.is_empty())
        || search.changed();
    let reveal = match state.blending {
        true => (gathered_before == 0 || was_narrowed == state.search.is_empty()).then_some(0),
        false => listed.iter().position(|&clip| Some(clip) == current).filter(|_| has_moved),
    };
    let weights = if cx.stage.selection.clips.is_empty() { cx.stage.character.clip_weights() } else { Vec::new() };
    let blends: Vec<_> =
        cx.playback().blends.iter().take(state.blend_rows).filter(|_| state.search.is_empty()).collect();
    widgets::list(ui, "clips", listed.len() + blends.len(), reveal, |ui, index| {
        let Some(&clip) = listed.get(index) else {
            let (id, blend) = blends[index - listed.len()];
            return blends::row_ui(ui, id, blend, cx);
        };
        let share = weights.iter().filter(|(playing, _)| *playing == clip).map(|(_, weight)| weight).sum();
        let row = Row { clip, share, is_current: current == Some(clip), has_slider: state.blending };
        if let Some(click) = ui.horizontal(|ui| clip_row::ui(ui, &row, cx)).inner {
            state.select(clip, click, &listed, cx);
        }
    });
}

fn header_ui(ui: &mut Ui, state: &mut State, cx: &mut Cx<'_>) {
    let count = cx.stage.model().clips.len();
    ui.label("Clips");
    ui.weak(count.to_string());
    if count > 1 {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let blend = icons::tool(ui, Icon::Sliders, "Blend", true, state.blending);
            state.blending ^= blend.on_hover_text("Mix several clips by weight").clicked();
            widgets::command_button(
                ui,
                Command::SideBySide,
                Icon::Tiles,
                "Side by side",
                ui.available_width() > 104.0,
                cx,
            );
        });
    }
}

/// It is there before any blend is, so that the rows do not move when the first slider does.
fn blend_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let Some(SourceSpec::Blend { members, mut synced }) = cx.stage.transport().clip_source() else {
        ui.set_min_height(crate::ui::theme::ROW_HEIGHT);
        ui.weak("Move a slider to mix a clip in.");
        return;
    };
    if ui.checkbox(&mut synced, "Sync").on_hover_text("Keep the clips in phase, so that their steps line up").changed()
    {
        cx.act(Action::SetClipSource(SourceSpec::Blend { members, synced }));
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| form::take_to_mix_button(ui, cx));
}
