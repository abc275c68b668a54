//! The editor for a marker.

use egui::{TextEdit, Ui};

use crate::anim::{MAX_MAGNITUDE, Marker};
use crate::document::{Change, Id, Keyed};
use crate::model::ClipId;
use crate::ui::Cx;
use crate::ui::widgets::{self, form};

pub fn ui(ui: &mut Ui, id: Id, cx: &mut Cx<'_>) {
    let Some(before) = cx.stage.document().markers.get(id).or(cx.playback().markers.get(id)) else { return };
    let (keys, mut marker) = (cx.keys(), before.clone());
    let clip = ClipId::find(&marker.clip, keys).map(|clip| &keys.model().clips[clip.0]);
    let duration_s = clip.map_or(MAX_MAGNITUDE, |clip| f64::from(clip.duration_s));
    let unit = clip.map_or(cx.unit, |clip| cx.unit.at_rate(clip.frame_rate));
    widgets::title(ui, "Marker in", &widgets::clip_key_label(keys, &marker.clip));
    form::row(ui, "Name", "Markers of one name keep blended clips in step", |ui| {
        ui.add(TextEdit::singleline(&mut marker.name))
    });
    let field = |ui: &mut Ui| ui.add(unit.field(&mut marker.time_s, duration_s));
    form::row(ui, "Time", "From the start of the clip", field);
    widgets::hint(ui, "Two names set where the clip is entered and left by default:");
    ui.horizontal(|ui| {
        for name in [Marker::BLEND_IN, Marker::BLEND_OUT] {
            ui.selectable_value(&mut marker.name, name.to_owned(), name);
        }
    });
    form::delete_button(ui, cx);
    if marker != *before {
        cx.act(Change::Marker(id, marker));
    }
}
