//! The editors for the things on the timeline: a cue, and a marker.

use egui::{TextEdit, Ui};

use super::{form, source};
use crate::anim::{Ease, Marker, Wait};
use crate::ui::{Cx, widgets};
use crate::viewer::Edit;

pub fn ui(ui: &mut Ui, layer: usize, index: usize, cx: &mut Cx<'_>) {
    let (model, setup) = (cx.viewer.model(), cx.viewer.setup());
    let before = &setup.layers[layer].cues[index];
    let mut cue = before.clone();
    widgets::title(ui, "Cue", &widgets::source_label(model, &cue.source));
    source::ui(ui, model, &mut cue.source);
    ui.separator();
    form::row(ui, "Start", "When it starts on the timeline, unless it waits", |ui| {
        ui.add(widgets::seconds(&mut cue.at_s))
    });
    form::row(ui, "Switch", "What it waits for in the clip before it", |ui| {
        form::wait_choice(ui, ui.available_width(), setup, &mut cue.wait)
    });
    form::row(ui, "Fade in", "How long it takes to replace the clip before it", |ui| {
        let field = ui.add(widgets::seconds(&mut cue.fade_s));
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
    form::row(ui, "Phase", "Where in the clip it starts, from 0 to 1", |ui| {
        let mut phase = cue
            .phase
            .unwrap_or_else(|| cx.viewer.transport.mixer.span_of(layer, index).map_or(0.0, |span| span.phase()));
        let field = ui.add(widgets::number(&mut phase, 0.0..=1.0, 0.005).min_decimals(2));
        cue.phase = if field.changed() { Some(phase) } else { cue.phase };
        if cue.phase.is_some() && ui.button("Reset").clicked() {
            cue.phase = None;
        }
        field
    });
    form::delete_button(ui, cx);

    let same_clips = cue.source.as_clip().is_none_or(|clip| before.source.as_clip().is_none_or(|was| was == clip));
    if same_clips
        && !cue.source.is_nothing()
        && !before.source.is_nothing()
        && (cue.speed, cue.looping, &cue.source) != (before.speed, before.looping, &before.source)
    {
        cx.act(Edit::LiveCue { layer, cue: index, edited: Box::new(cue) });
    } else if cue != *before {
        cx.edit(|setup| setup.layers[layer].cues[index] = cue);
    }
}

pub fn marker_ui(ui: &mut Ui, index: usize, cx: &mut Cx<'_>) {
    let (model, before) = (cx.viewer.model(), &cx.viewer.setup().markers[index]);
    let mut marker = before.clone();
    let duration_s = f64::from(model.clips[marker.clip.0].duration_s);
    widgets::title(ui, "Marker in", &widgets::clip_label(model, marker.clip));
    form::row(ui, "Name", "Markers of one name keep blended clips in step", |ui| {
        ui.add(TextEdit::singleline(&mut marker.name))
    });
    let field = |ui: &mut Ui| ui.add(widgets::seconds(&mut marker.time_s).range(0.0..=duration_s));
    form::row(ui, "Time", "From the start of the clip", field);
    widgets::hint(ui, "Two names set where the clip is entered and left by default:");
    ui.horizontal(|ui| {
        for name in [Marker::BLEND_IN, Marker::BLEND_OUT] {
            ui.selectable_value(&mut marker.name, name.to_owned(), name);
        }
    });
    form::delete_button(ui, cx);
    if marker == *before {
        return;
    }
    cx.edit(|setup| {
        setup.markers[index] = marker.clone();
        // Cues that waited for the last marker of the old name follow it.
        if setup.markers.iter().all(|other| other.name != before.name) {
            let waits = setup.layers.iter_mut().flat_map(|layer| &mut layer.cues).filter_map(|cue| cue.wait.as_mut());
            waits
                .filter(|wait| **wait == Wait::Marker(before.name.clone()))
                .for_each(|wait| *wait = Wait::Marker(marker.name.clone()));
        }
    });
}
