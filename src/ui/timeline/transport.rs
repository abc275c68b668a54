//! The row of playback controls above the timeline.

use egui::{Align, Button, Layout, Popup, PopupCloseBehavior, RichText, Ui};

use super::track;
use crate::session::{Action, Mode, PlayCommand, StageAction, Travel};
use crate::ui::commands::{self, Command};
use crate::ui::layout::Side;
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::widgets::time::MOST_S;
use crate::ui::widgets::{self, form};
use crate::ui::{self, Cx, shortcuts};

/// Each with its name and tooltip.
pub const TRAVELS: [(Travel, &str, &str); 3] = [
    (Travel::InPlace, "In place", "Take the travel out of what is shown"),
    (Travel::Follow, "Follow", "Move the camera along with a clip that travels"),
    (Travel::AsAuthored, "As authored", "Stand the camera where it sees the whole path"),
];

pub fn ui(ui: &mut Ui, layout: &mut ui::Layout, track: &mut track::State, curves: &mut bool, cx: &mut Cx<'_>) {
    let [is_wide, is_medium] = [1190.0, 960.0].map(|width| ui.available_width() >= width);
    ui.horizontal(|ui| {
        ui.add_enabled_ui(commands::is_possible(Command::SwitchView, cx.session), |ui| {
            let gap = if is_medium { 10.0 } else { 3.0 };
            ui.spacing_mut().item_spacing.x = 2.0;
            buttons_ui(ui, is_medium, cx);
            ui.add_space(gap);
            widgets::command_button(ui, Command::Loop, Icon::Loop, "Loop", is_wide, cx);
            widgets::command_button(ui, Command::Reverse, Icon::Reverse, "Reverse", is_wide, cx);
            ui.add_space(gap);
            speed_ui(ui, is_medium, cx);
            ui.add_space(gap);
            if cx.stage.transport().mode == Mode::Clip {
                fade_ui(ui, is_medium, cx);
            } else {
                drive_ui(ui, cx);
            }
            ui.add_space(gap);
            travel_ui(ui, is_wide, cx);
            ui.add_space(gap);
            position_ui(ui, layout, is_medium, cx);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| views_ui(ui, layout, track, curves, cx));
        });
    });
}

fn buttons_ui(ui: &mut Ui, steps_by_key: bool, cx: &mut Cx<'_>) {
    let play = if cx.stage.transport().playing { Icon::Pause } else { Icon::Play };
    let buttons = [
        (Icon::KeyBack, Command::StepKey { forwards: false }),
        (Icon::FrameBack, Command::StepFrames(-1)),
        (play, Command::PlayPause),
        (Icon::FrameOn, Command::StepFrames(1)),
        (Icon::KeyOn, Command::StepKey { forwards: true }),
        (Icon::Stop, Command::Stop),
    ];
    for (icon, command) in
        buttons.into_iter().filter(|(_, command)| steps_by_key || !matches!(command, Command::StepKey { .. }))
    {
        if icons::button(ui, icon, &shortcuts::tooltip(ui, command)).clicked() {
            cx.run(command);
        }
    }
}

fn drive_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let button = Button::new("Drive").selected(cx.stage.transport().driving.is_some());
    let button = ui.add_enabled(commands::is_possible(Command::Drive, cx.session), button);
    let button = button.on_hover_text(shortcuts::tooltip(ui, Command::Drive));
    if button
        .on_disabled_hover_text("Add a parameter for the keys to set, and a space, plane or states that follow it")
        .clicked()
    {
        cx.run(Command::Drive);
    }
}

fn caption(ui: &mut Ui, name: &str) {
    ui.weak(name);
    ui.add_space(3.0);
}

fn speed_ui(ui: &mut Ui, has_room: bool, cx: &mut Cx<'_>) {
    let mut speed = cx.stage.transport().speed;
    has_room.then(|| caption(ui, "Speed"));
    let field =
        ui.add(widgets::number(&mut speed, -100.0..=100.0, 0.01).suffix("×").min_decimals(2)).accessible_name("Speed");
    if field.on_hover_text("Speed: drag or type. A negative one plays backwards.").changed() {
        cx.act(PlayCommand::SetSpeed(speed));
    }
}

/// The time of a crossfade, with the rest about crossfades folded away behind it.
fn fade_ui(ui: &mut Ui, has_room: bool, cx: &mut Cx<'_>) {
    let transport = cx.stage.transport();
    let (mut fade_s, mut wait) = (transport.fade_s, transport.wait.clone());
    has_room.then(|| caption(ui, "Fade"));
    let field = ui.add(cx.unit.field(&mut fade_s, MOST_S)).accessible_name("Fade");
    if field.on_hover_text("How long a crossfade to the next clip takes").changed() {
        cx.act(PlayCommand::SetFade(fade_s));
    }
    let more = icons::tool(ui, Icon::Open, "More about crossfades", false, wait.is_some())
        .on_hover_text("More about crossfades");
    Popup::menu(&more).close_behavior(PopupCloseBehavior::CloseOnClick).show(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        widgets::section(ui, "Start a crossfade");
        for (choice, name) in form::waits(cx.stage.character.setup(), &wait.clone()) {
            ui.selectable_value(&mut wait, choice, name);
        }
        ui.separator();
        let button = ui.add_enabled(transport.has_crossfade(), Button::new("Lay out the crossfade"));
        let button = button.on_hover_text("Put the last crossfade on the Mix timeline, to scrub through it");
        if button.on_disabled_hover_text("Click another clip first").clicked() {
            cx.act(Action::LayOutCrossfade);
        }
    });
    if wait != transport.wait {
        cx.act(PlayCommand::SetWait(wait));
    }
}

fn travel_ui(ui: &mut Ui, has_room: bool, cx: &mut Cx<'_>) {
    let mut travel = cx.stage.viewport.travel;
    if has_room {
        let switches = TRAVELS.map(|(choice, name, meaning)| (name, format!("{meaning} (C)"), choice == travel));
        travel = widgets::segments(ui, switches).map_or(travel, |at| TRAVELS[at].0);
    } else {
        let list = form::choice(ui, "Travel", 104.0, &mut travel, TRAVELS.map(|(choice, name, _)| (choice, name)));
        list.on_hover_text("How a clip that travels is kept in sight (C)");
    }
    if travel != cx.stage.viewport.travel {
        cx.act(StageAction::Travel(travel));
    }
}

fn position_ui(ui: &mut Ui, layout: &mut ui::Layout, has_room: bool, cx: &mut Cx<'_>) {
    let (now_s, end_s) = (cx.stage.transport().position_s(), cx.stage.transport().duration_s());
    let text = match cx.unit.frame_rate {
        None => format!("{now_s:.3} / {end_s:.3}"),
        Some(rate) => {
            let end = format!("{:.1}", end_s * rate);
            format!("{:>1$.1} / {2}", now_s * rate, end.len(), end.trim_end_matches(".0"))
        }
    };
    ui.label(RichText::new(text).monospace().size(12.5));
    ui.add_space(3.0);
    let (width, units) =
        if has_room { (86.0, [(false, "frames"), (true, "seconds")]) } else { (48.0, [(false, "fr"), (true, "s")]) };
    form::choice(ui, "Ruler unit", width, &mut layout.ruler_in_seconds, units)
        .on_hover_text("The unit of the ruler, and of every time");
}

/// Laid out from the right.
fn views_ui(ui: &mut Ui, layout: &mut ui::Layout, track: &mut track::State, curves: &mut bool, cx: &mut Cx<'_>) {
    let views = [
        (Mode::Clip, true, "Curves", "The selected joint's keys and the morph weights, plotted (U)"),
        (Mode::Mix, false, "Mix", "The whole timeline, with cues and fades to drag (M)"),
        (Mode::Clip, false, "Clip", "One clip at a time (M)"),
    ];
    let is_shown =
        |mode: Mode, plots: bool| cx.stage.transport().mode == mode && (mode == Mode::Mix || *curves == plots);
    if let Some(at) = widgets::segments(
        ui,
        views.map(|(mode, plots, name, meaning)| (name, meaning.to_owned(), is_shown(mode, plots))),
    ) {
        *curves = views[at].1;
        layout.set_open(Side::Bottom, true);
        cx.act(PlayCommand::SetMode(views[at].0));
    }
    ui.add_space(4.0);
    if track.is_zoomed() && ui.button("Fit").on_hover_text("Show the whole timeline").clicked() {
        track.fit();
    }
}
