//! The editor for a cue, or for a state.

use egui::Ui;

use super::source::{self, Use};
use crate::document::{Change, CueSpec, Id};
use crate::session::Action;
use crate::ui::Cx;
use crate::ui::widgets::time::MOST_S;
use crate::ui::widgets::{self, form};

pub fn ui(ui: &mut Ui, id: Id, cx: &mut Cx<'_>) {
    let Some(before) = cx.playback().cue(id) else { return };
    let (keys, mut cue) = (cx.keys(), before.clone());
    let is_state = cue.state.is_some();
    if let Some(state) = &mut cue.state {
        widgets::section(ui, "State");
        form::row(ui, "Name", "Switches call it by this", |ui| form::settled_text(ui, id, "", &mut state.name));
    } else {
        widgets::title(ui, "Cue", &widgets::source_label(keys, &cue.source));
    }
    source::ui(ui, &mut cue.source, Use::Cue, cx);
    ui.separator();
    if !is_state {
        form::row(ui, "Start", "When it starts on the timeline, unless it waits", |ui| {
            ui.add(cx.unit.field(&mut cue.at_s, MOST_S))
        });
        form::fade_row(ui, "Fade in", &mut cue.fade_s, &mut cue.ease, cx);
    }
    form::row(ui, "Speed", "Negative plays backwards", |ui| {
        let field = ui.add(widgets::number(&mut cue.speed, -100.0..=100.0, 0.01).suffix("×").min_decimals(2));
        ui.checkbox(&mut cue.looping, "Loops");
        field
    });
    form::factor_row(ui, "Speed by", &mut cue.speed_parameter, cx);
    let is_set = cue.wait.is_some() || cue.phase.is_some();
    egui::CollapsingHeader::new(if is_state { "Phase" } else { "Waiting and phase" })
        .default_open(is_set)
        .show_unindented(ui, |ui| timing_ui(ui, id, &mut cue, cx));
    ui.horizontal(|ui| {
        let is_later = cx.playback().layer_with(id).is_some_and(|(_, layer)| layer.cues.position(id) > Some(0));
        if is_state && ui.add_enabled(is_later, egui::Button::new("Start here")).clicked() {
            cx.act(Change::StartState(id));
        }
        form::delete_button(ui, cx);
    });

    let same_clips = cue.source.as_clip().is_none_or(|clip| before.source.as_clip().is_none_or(|was| was == clip));
    // The phase of a state is also that of its other visits, so an edit leaves it alone.
    if same_clips
        && !is_state
        && !cue.source.is_nothing()
        && !before.source.is_nothing()
        && (cue.speed, cue.looping, &cue.source) != (before.speed, before.looping, &before.source)
    {
        cx.act(Action::RetimeCue(id, cue));
    } else if cue != *before {
        cx.act(Change::Cue(id, cue));
    }
}

fn timing_ui(ui: &mut Ui, id: Id, cue: &mut CueSpec, cx: &Cx<'_>) {
    if cue.state.is_none() {
        let waits = form::waits(cx.stage.character.setup(), &cue.wait);
        form::choice_row(ui, "Starts", "What it waits for in the clip before it", &mut cue.wait, waits);
    }
    form::row(ui, "Phase", "Where in the clip it starts, from 0 to 1", |ui| {
        let span =
            cx.stage.document().cue_place(id).and_then(|(layer, at)| cx.stage.transport().mixer.span_of(layer, at));
        let mut phase = cue.phase.or(span.map(|span| span.phase())).unwrap_or(0.0);
        let field = ui.add(widgets::number(&mut phase, 0.0..=1.0, 0.005).min_decimals(2));
        cue.phase = if field.changed() { Some(phase) } else { cue.phase };
        if cue.phase.is_some() && ui.button("Reset").clicked() {
            cue.phase = None;
        }
        field
    });
}
