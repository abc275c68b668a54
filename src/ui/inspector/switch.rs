//! The editor for a switch between states.

use egui::Ui;

use crate::anim::Condition;
use crate::document::{Change, Id, not_found};
use crate::model::escape_controls;
use crate::ui::Cx;
use crate::ui::widgets::{self, form};

pub const ANY_STATE: &str = "any state";

pub fn ui(ui: &mut Ui, id: Id, cx: &mut Cx<'_>) {
    let playback = cx.playback();
    let Some(((_, layer), before)) = playback.layer_with(id).zip(playback.switch(id)) else { return };
    let mut switch = before.clone();
    widgets::section(ui, "Switch");
    let states = || layer.states().map(|(_, state)| (state.name.clone(), escape_controls(&state.name)));
    let sources = [(None, ANY_STATE.to_owned())].into_iter().chain(states().map(|(name, label)| (Some(name), label)));
    form::choice_row(ui, "From", "The state that it leaves", &mut switch.from, sources);
    form::choice_row(ui, "To", "The state that it leads to", &mut switch.to, states());

    // A text that is no condition stays in the field, with its mistake below, until it is mended.
    let draft_id = egui::Id::unique(("condition", id));
    let (current, draft) = (switch.when.to_string(), ui.data(|data| data.get_temp::<[String; 2]>(draft_id)));
    let mut text = draft.filter(|[of, _]| *of == current).map_or(current.clone(), |[_, text]| text);
    form::row(ui, "When", "Such as: speed > 0.5 and crouch == 0", |ui| form::settled_text(ui, id, "always", &mut text));
    match condition(&text, cx) {
        Ok(when) => {
            switch.when = when;
            ui.data_mut(|data| data.remove::<[String; 2]>(draft_id));
        }
        Err(mistake) => {
            widgets::warning(ui, &escape_controls(&mistake));
            ui.data_mut(|data| data.insert_temp(draft_id, [current, text]));
        }
    }
    let waits = form::waits(cx.stage.character.setup(), &switch.wait);
    form::choice_row(ui, "Starts", "What it then waits for in the state that it leaves", &mut switch.wait, waits);
    form::fade_row(ui, "Fade", &mut switch.fade_s, &mut switch.ease, cx);
    form::delete_button(ui, cx);
    if switch != *before {
        cx.act(Change::Switch(id, switch));
    }
}

fn condition(text: &str, cx: &Cx<'_>) -> Result<Condition, String> {
    let condition = text.parse::<Condition>().map_err(|error| error.to_string())?;
    let known = cx.playback().parameters.values().map(|it| it.parameter.name.as_str());
    match condition.parameters().into_iter().find(|name| cx.playback().parameter_id(name).is_none()) {
        Some(name) => Err(not_found("parameter", name, known).to_string()),
        None => Ok(condition),
    }
}
