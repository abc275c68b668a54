//! Finds any action, clip or joint by its name.

use egui::Ui;

use super::answers::Outcome;
use crate::document::{Label, Rule, SampleSetup};
use crate::edit::ClipEdit;
use crate::model::ClipId;
use crate::scene::{Quality, ShadingMode};
use crate::session::{Action, FileAction, Focus, PlayCommand, StageAction};
use crate::ui::commands::{self, Command};
use crate::ui::widgets::picker::{Item, Picker};
use crate::ui::{Cx, clip_edits, shortcuts, timeline};

enum Effect {
    Run(Command),
    Act(Box<Action>),
    Edit(ClipEdit),
    Duplicate,
}

pub fn ui(ui: &mut Ui, picker: &mut Picker, cx: &mut Cx<'_>) -> Outcome {
    ui.set_width(440.0);
    let (items, mut effects): (Vec<Item>, Vec<Effect>) = entries(ui, cx).into_iter().unzip();
    match picker.ui(ui, "Find an action, a clip or a joint", &items, None).map(|at| effects.swap_remove(at)) {
        Some(Effect::Run(command)) => cx.run(command),
        Some(Effect::Act(action)) => cx.act(*action),
        Some(Effect::Edit(edit)) => clip_edits::apply(edit, &clip_edits::targets(cx.stage, None), cx),
        Some(Effect::Duplicate) => clip_edits::duplicate(&clip_edits::targets(cx.stage, None), cx),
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
        .filter(|&(.., command)| command != Command::Palette && commands::is_possible(command, cx.session));
    let mut entries: Vec<(Item, Effect)> =
        possible.map(|(name, aside, command)| (Item { label: name.into(), aside }, Effect::Run(command))).collect();
    if commands::is_possible(Command::Rename(None), cx.session) {
        let edits = clip_edits::GROUPS.into_iter().flatten().map(|&edit| (Rule::Clip(edit, None), Effect::Edit(edit)));
        for (rule, effect) in edits.chain([(Rule::Duplicate(String::new()), Effect::Duplicate)]) {
            entries.push((
                Item { label: format!("Clip: {}", rule.words().title).into(), aside: "edit".to_owned() },
                effect,
            ));
        }
    }
    let mut add = |label: Label, aside: &str, action: Action| {
        entries.push((Item { label, aside: aside.to_owned() }, Effect::Act(Box::new(action))))
    };
    add("Open the sample character".into(), "", FileAction::OpenSample.into());
    add("Open the sample setup".into(), "", FileAction::OpenSampleSetup(SampleSetup::Mix).into());
    add("Drive the sample".into(), "", FileAction::OpenSampleSetup(SampleSetup::Drive).into());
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
    for (travel, name, _) in timeline::TRAVELS {
        add(format!("Travel: {name}").into(), "", StageAction::Travel(travel).into());
    }
    add("Findings".into(), "", Focus::Findings.into());
    add("Edits".into(), "", Focus::Edits.into());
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
