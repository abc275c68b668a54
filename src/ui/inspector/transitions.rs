//! The table of transitions.

use egui::{Button, Ui};

use crate::document::{Change, ClipKey, Id, Keys, TransitionSpec};
use crate::ui::Cx;
use crate::ui::widgets::{self, form};

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (keys, rows) = (cx.keys(), &cx.playback().transitions);
    for (id, before) in rows.iter() {
        let (mut row, mut removed) = (before.clone(), false);
        ui.push_id(id, |ui| {
            side_ui(ui, "From", "The clip that was playing", keys, &mut row.from);
            side_ui(ui, "To", "The clip that is asked for", keys, &mut row.to);
            let clips = form::clips(keys, Some(&row.via));
            form::choice_row(ui, "Via", "The clip that plays once between them", &mut row.via, clips);
            form::row(ui, "Fades", "Into the via clip, and out of it", |ui| {
                let field = ui.add(cx.unit.field(&mut row.fade_s, widgets::time::MOST_S));
                removed = ui.button("Remove").clicked();
                field
            });
            ui.add_space(4.0);
        });
        if removed {
            cx.act(Change::Remove(id));
        } else if row != *before {
            cx.act(Change::Transition(id, row));
        }
    }
    if rows.is_empty() {
        widgets::hint(ui, "Play a clip between two others, such as sit-down between idle and sit.");
    }
    let clip = cx.main_clip_key();
    if ui.add_enabled(clip.is_some(), Button::new("Add a transition")).clicked()
        && let Some(via) = clip
    {
        cx.act(Change::AddTransition(
            Id::fresh(),
            TransitionSpec { from: None, to: Some(via.clone()), via, fade_s: 0.2 },
        ));
    }
}

fn side_ui(ui: &mut Ui, name: &str, meaning: &str, keys: &Keys, side: &mut Option<ClipKey>) {
    let named = TransitionSpec::named(side, keys).cloned();
    let clips = form::clips(keys, named.as_ref()).into_iter().map(|(clip, label)| (Some(clip), label));
    let mut chosen = named.clone();
    form::choice_row(ui, name, meaning, &mut chosen, [(None, "any clip".into())].into_iter().chain(clips));
    if chosen != named {
        *side = chosen;
    }
}
