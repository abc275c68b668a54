//! The row of playback controls above the timeline.

use egui::{Align, Button, Layout, RichText, Ui};

use super::track;
use crate::session::{Action, Mode, PlayCommand};
use crate::ui::Cx;
use crate::ui::shortcuts::{self, Command};
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::widgets::{self, form};

pub fn ui(
    ui: &mut Ui,
    layout: &mut crate::ui::Layout,
    timeline: &mut track::State,
    curves: &mut bool,
    cx: &mut Cx<'_>,
) {
    ui.horizontal(|ui| {
        ui.add_enabled_ui(shortcuts::is_possible(Command::SwitchView, cx.session), |ui| {
            buttons_ui(ui, cx);
            ui.separator();
            settings_ui(ui, cx);
            ui.separator();
            position_ui(ui, layout, cx);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| views_ui(ui, timeline, curves, cx));
        });
    });
}

fn buttons_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let play = if cx.stage.transport().playing { Icon::Pause } else { Icon::Play };
    let buttons = [
        (Icon::KeyBack, Command::Key { forwards: false }),
        (Icon::FrameBack, Command::Frame(-1)),
        (play, Command::PlayPause),
        (Icon::FrameOn, Command::Frame(1)),
        (Icon::KeyOn, Command::Key { forwards: true }),
        (Icon::Stop, Command::Stop),
    ];
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (icon, command) in buttons {
            if icons::button(ui, icon, &shortcuts::tooltip(ui, command)).clicked() {
                cx.run(command);
            }
        }
    });
}

fn settings_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let transport = cx.stage.transport();
    for (name, command) in [("Loop", Command::Loop), ("Reverse", Command::Reverse)] {
        let switch = ui.add(Button::selectable(widgets::is_on(command, cx.stage), name));
        if switch.on_hover_text(shortcuts::tooltip(ui, command)).clicked() {
            cx.run(command);
        }
    }
    let (mut speed, mut fade_s) = (transport.speed, transport.fade_s);
    let label = ui.weak("Speed");
    let field =
        ui.add(widgets::number(&mut speed, -100.0..=100.0, 0.01).suffix("×").min_decimals(2)).labelled_by(label.id);
    if field.on_hover_text("Drag or type. A negative speed plays backwards.").changed() {
        cx.act(PlayCommand::SetSpeed(speed));
    }
    if transport.mode == Mode::Clip {
        let label = ui.weak("Fade");
        let field = ui.add(widgets::seconds(&mut fade_s)).labelled_by(label.id);
        if field.on_hover_text("How long a crossfade to the next clip takes").changed() {
            cx.act(PlayCommand::SetFade(fade_s));
        }
        if ui.available_width() > 540.0 {
            let mut wait = transport.wait.clone();
            ui.weak("Switch");
            form::wait_choice(ui, 104.0, cx.stage.character.setup(), &mut wait)
                .on_hover_text("When a crossfade to the next clip starts");
            if wait != transport.wait {
                cx.act(PlayCommand::SetWait(wait));
            }
        }
    }
}

fn position_ui(ui: &mut Ui, layout: &mut crate::ui::Layout, cx: &mut Cx<'_>) {
    let transport = cx.stage.transport();
    let (now_s, end_s, rate) = (transport.position_s(), transport.duration_s(), transport.frame_rate());
    let (unit, text) = if layout.ruler_in_seconds {
        ("Seconds", format!("{now_s:.3} / {end_s:.3}"))
    } else {
        let end = format!("{:.1}", end_s * rate);
        ("Frame", format!("{:>1$.1} / {2}", now_s * rate, end.len(), end.trim_end_matches(".0")))
    };
    if ui.button(unit).accessible_name("Ruler unit").on_hover_text("Count in frames or in seconds").clicked() {
        layout.ruler_in_seconds = !layout.ruler_in_seconds;
    }
    ui.label(RichText::new(text).monospace().size(12.5));
}

/// Laid out from the right.
fn views_ui(ui: &mut Ui, timeline: &mut track::State, curves: &mut bool, cx: &mut Cx<'_>) {
    let transport = cx.stage.transport();
    let views = [
        (Mode::Clip, true, "Curves", "The selected joint's keys and the morph weights, plotted (U)"),
        (Mode::Mix, false, "Mix", "The whole timeline, with cues and fades to drag (M)"),
        (Mode::Clip, false, "Clip", "One clip at a time (M)"),
    ];
    for (mode, plots, name, meaning) in views {
        let shown = transport.mode == mode && (mode == Mode::Mix || *curves == plots);
        if ui.add(Button::selectable(shown, name)).on_hover_text(meaning).clicked() {
            *curves = plots;
            cx.act(PlayCommand::SetMode(mode));
        }
    }
    ui.separator();
    if timeline.is_zoomed() && ui.button("Fit").on_hover_text("Show the whole timeline").clicked() {
        timeline.fit();
    }
    if transport.mode == Mode::Clip && transport.has_crossfade() && ui.available_width() > 150.0 {
        let button = ui
            .button("Lay out the crossfade")
            .on_hover_text("Put the last crossfade on the Mix timeline, to scrub through it");
        if button.clicked() {
            cx.act(Action::LayOutCrossfade);
        }
    }
}
