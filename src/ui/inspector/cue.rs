//! The editor for a cue.

use egui::Ui;

use super::source::{self, Use};
use crate::anim::Ease;
use crate::document::{Change, CueSpec, Id};
use crate::session::Action;
use crate::ui::Cx;
use crate::ui::widgets::time::MOST_S;
use crate::ui::widgets::{self, form};

pub fn ui(ui: &mut Ui, id: Id, cx: &mut Cx<'_>) {
    let Some(before) = cx.playback().cue(id) else { return };
    let (keys, mut cue) = (cx.keys(), before.clone());
    widgets::title(ui, "Cue", &widgets::source_label(keys, &cue.source));
    source::ui(ui, keys, &mut cue.source, Use::Cue);
    ui.separator();
    form::row(ui, "Start", "When it starts on the timeline, unless it waits", |ui| {
        ui.add(cx.unit.field(&mut cue.at_s, MOST_S))
    });
    form::row(ui, "Fade in", "How long it takes to replace the clip before it", |ui| {
        let field = ui.add(cx.unit.field(&mut cue.fade_s, MOST_S));
        form::choice(
            ui,
            "Ease",
            ui.available_width(),
            &mut cue.ease,
            [(Ease::Linear, "linear"), (Ease::Smooth, "smooth")],
        );
        field
    });
    form::row(ui, "Speed", "Negative plays backwards", |ui| {
        let field = ui.add(widgets::number(&mut cue.speed, -100.0..=100.0, 0.01).suffix("×").min_decimals(2));
        ui.checkbox(&mut cue.looping, "Loops");
        field
    });
    let is_set = cue.wait.is_some() || cue.phase.is_some();
    egui::CollapsingHeader::new("Waiting and phase")
        .default_open(is_set)
        .show_unindented(ui, |ui| timing_ui(ui, id, &mut cue, cx));
    form::delete_button(ui, cx);

    let same_clips = cue.source.as_clip().is_none_or(|clip| before.source.as_clip().is_none_or(|was| was == clip));
    if same_clips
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
    let waits = form::waits(cx.stage.character.setup(), &cue.wait);
    form::choice_row(ui, "Starts", "What it waits for in the clip before it", &mut cue.wait, waits);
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
