//! Finds any action, clip or joint by its name.

use egui::Ui;

use super::answers::Outcome;
use crate::document::Label;
use crate::model::ClipId;
use crate::scene::{Quality, ShadingMode};
use crate::session::{Action, FileAction, Focus, PlayCommand, StageAction, Travel};
use crate::ui::Cx;
use crate::ui::shortcuts::{self, Command};
use crate::ui::widgets::picker::{Item, Picker};

enum Effect {
    Run(Command),
    Act(Action),
}

pub fn ui(ui: &mut Ui, picker: &mut Picker, cx: &mut Cx<'_>) -> Outcome {
    ui.set_width(440.0);
    let (items, mut effects): (Vec<Item>, Vec<Effect>) = entries(ui, cx).into_iter().unzip();
    match picker.ui(ui, "Find an action, a clip or a joint", &items, None).map(|at| effects.swap_remove(at)) {
        Some(Effect::Run(command)) => cx.run(command),
        Some(Effect::Act(action)) => cx.act(action),
        None => return Outcome::Open,
    }
    Outcome::Answered
}

/// Only what can be done now.
fn entries(ui: &Ui, cx: &Cx<'_>) -> Vec<(Item, Effect)> {
    let keyed = shortcuts::all().map(|it| (it.name, it.keys_text(ui), it.command));
    let others = [("Light or dark theme", Command::LightTheme), ("About rigscope", Command::About)]
        .map(|(name, it)| (name, String::new(), it));
    let possible = keyed
        .chain(others)
        .filter(|&(.., command)| command != Command::Palette && shortcuts::is_possible(command, cx.session));
    let mut entries: Vec<(Item, Effect)> =
        possible.map(|(name, aside, command)| (Item { label: name.into(), aside }, Effect::Run(command))).collect();
    let mut add = |label: Label, aside: &str, action: Action| {
        entries.push((Item { label, aside: aside.to_owned() }, Effect::Act(action)))
    };
    add("Open the sample character".into(), "", FileAction::OpenSample.into());
    add("Open the sample setup".into(), "", FileAction::OpenSampleSetup.into());
    if cx.session.shown_browser().is_some() {
        return entries;
    }

    let (transport, labels) = (cx.stage.transport(), &cx.keys().labels);
    for mode in ShadingMode::ALL {
        add(format!("Shading: {}", mode.words()[1]).into(), "", StageAction::Shade(mode).into());
    }
    for quality in [Quality::Low, Quality::Medium, Quality::High] {
        add(format!("Quality: {quality:?}").into(), "", Action::SetQuality(quality));
    }
    for (travel, name) in
        [(Travel::InPlace, "In place"), (Travel::Follow, "Follow"), (Travel::AsAuthored, "As authored")]
    {
        add(format!("Travel: {name}").into(), "", StageAction::Travel(travel).into());
    }
    add("Findings".into(), "", Focus::Findings.into());
    add("Setup".into(), "", Focus::Setup.into());
    if transport.has_crossfade() {
        add("Lay out the crossfade".into(), "", Action::LayOutCrossfade);
    }
    if transport.blend().is_some() {
        add("Take the blend to Mix".into(), "", Action::TakeBlendToMix);
    }
    for (clip, label) in labels.clips.iter().enumerate() {
        add(label.clone(), "clip", PlayCommand::Crossfade(ClipId(clip)).into());
    }
    for joint in cx.stage.character.shapes().joints() {
        add(labels.joints[joint.0].clone(), "joint", StageAction::Select(Some(joint)).into());
    }
    entries
}
