//! The Edits tab: every edit in order, each to switch off, delete or change.

use std::num::NonZeroUsize;

use egui::{Frame, Sense, Ui, vec2};

use crate::document::{Change, ClipKey, Cut, Edit, Id, Keyed, Label, MeshEdit, Rule};
use crate::edit::{ClipEdit, SPEEDS};
use crate::model::{ClipId, counted, escape_controls};
use crate::session::{Focus, Mode, PlayCommand, Toggle};
use crate::ui::widgets::form;
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::{Cx, theme, widgets};

/// More of an edit's clips than this are only counted.
const MOST_NAMED: usize = 12;

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let edits = &cx.stage.document().recipe.rig.edits;
    let how = if edits.is_empty() {
        "Right-click a clip to edit it, or repair a finding."
    } else {
        "They apply from the top down."
    };
    widgets::hint(ui, &format!("{how} Your files are never changed."));
    for (at, (id, before)) in edits.iter().enumerate() {
        let (mut edit, faults) = (before.clone(), faults(at, cx));
        ui.push_id(id, |ui| {
            ui.horizontal(|ui| row_ui(ui, id, &mut edit, faults.iter().any(|(_, is_serious)| *is_serious), cx));
            if cx.stage.selection.focus == Focus::Edit(id) {
                Frame::new()
                    .fill(theme::well())
                    .corner_radius(4)
                    .inner_margin(7)
                    .show(ui, |ui| editor_ui(ui, &mut edit, &faults, cx));
            }
        });
        if edit != *before {
            cx.act(Change::Edit(id, edit));
        }
    }
}

/// What the edit at this place left undone, each with whether that is a fault and not just needless.
fn faults(at: usize, cx: &Cx<'_>) -> Vec<(String, bool)> {
    let Some(outcome) = cx.stage.document().built.outcomes.get(at).filter(|_| cx.session.editor.is_built()) else {
        return Vec::new();
    };
    let refused = outcome.refusals.iter().map(|(clip, refusal)| {
        let what = clip.as_ref().map_or("The mesh".to_owned(), |clip| clip_name(clip, cx));
        (escape_controls(&format!("{what} is left as it is: {refusal}.")), !refusal.is_needless())
    });
    outcome
        .missing
        .iter()
        .map(|missing| (escape_controls(&format!("There is no {missing}.")), true))
        .chain(refused)
        .collect()
}

/// As the clip list has it, or had it before the clip was removed.
fn clip_name(key: &ClipKey, cx: &Cx<'_>) -> String {
    let lineages = &cx.stage.document().built.lineages;
    let removed = lineages.find_removed(key).filter(|_| ClipId::find(key, cx.keys()).is_none());
    removed.map_or_else(|| widgets::clip_key_label(cx.keys(), key), |at| escape_controls(&lineages.all[at].first_name))
}

/// Such as "Mirror: walk".
fn label(edit: &Edit, cx: &Cx<'_>) -> String {
    let what = match (&edit.rule, &edit.clips[..]) {
        (Rule::Mesh(MeshEdit::StrayWeights { joint, .. }), _) => joint.to_string(),
        (Rule::Mesh(MeshEdit::FillWeights { part }), _) => part.to_string(),
        (Rule::Mesh(MeshEdit::LimitInfluences(most)), _) => most.to_string(),
        (Rule::Cut(Cut { name, .. }) | Rule::Duplicate(name) | Rule::Rename(name), _) => name.clone(),
        (_, [clip]) => clip_name(clip, cx),
        (_, clips) => counted(clips.len(), "clip"),
    };
    format!("{}: {what}", edit.rule.words().title)
}

fn row_ui(ui: &mut Ui, id: Id, edit: &mut Edit, has_fault: bool, cx: &mut Cx<'_>) {
    let (label, is_open) = (Label::new(&label(edit, cx)), cx.stage.selection.focus == Focus::Edit(id));
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.checkbox(&mut edit.is_on, "")
        .accessible_name(format!("Apply {}", label.whole))
        .on_hover_text("Switch it on or off");
    let row = widgets::row(ui, ui.available_width() - 26.0, &label.whole, is_open, Sense::click());
    let color = if has_fault {
        theme::warning()
    } else if edit.is_on {
        theme::text()
    } else {
        theme::weak()
    };
    let text = row.rect.shrink2(vec2(4.0, 0.0));
    if widgets::row_label(ui, row, text, &label, color).clicked() {
        show_clip_of(edit, cx);
        cx.act(if is_open { Focus::Edits } else { Focus::Edit(id) });
    }
    if icons::quiet_button(ui, Icon::Cross, "Delete this edit")
        .accessible_name(format!("Delete {}", label.whole))
        .clicked()
    {
        cx.act(Change::Remove(id));
    }
}

/// Plays the clip that an edit made or changed, unless one of those or the mix is on show.
fn show_clip_of(edit: &Edit, cx: &mut Cx<'_>) {
    let keys = edit.rule.made_name().map_or_else(|| edit.clips.clone(), |name| vec![ClipKey::listed(name)]);
    let (clips, transport) =
        (Vec::from_iter(keys.iter().filter_map(|key| ClipId::find(key, cx.keys()))), cx.stage.transport());
    if transport.mode == Mode::Clip && transport.main_clip().is_none_or(|clip| !clips.contains(&clip)) {
        cx.actions.extend(clips.first().map(|&clip| PlayCommand::Crossfade(clip).into()));
    }
}

fn editor_ui(ui: &mut Ui, edit: &mut Edit, faults: &[(String, bool)], cx: &mut Cx<'_>) {
    ui.take_available_width();
    widgets::hint(ui, &format!("{}.", edit.rule.words().meaning));
    let source = edit.clips.first().and_then(|key| ClipId::find(key, cx.keys()));
    if let (Rule::Cut(Cut { is_legacy: true, .. }), Some(source)) = (&edit.rule, source)
        && let Some(rate) = cx.stage.model().clips[source.0].legacy_frame_rate
    {
        widgets::hint(ui, &format!("This cut counts {rate} frames a second, as when it was saved."));
    }
    match &mut edit.rule {
        Rule::Cut(Cut { frames: [first, last], .. }) | Rule::Clip(ClipEdit::Trim([first, last]), _) => {
            let frame = |ui: &mut Ui, frame: &mut f64, range| {
                ui.add(widgets::number(frame, range, 0.25).max_decimals(0).update_while_editing(false))
            };
            form::row(ui, "First frame", "Counted in the clip as it is before this edit", |ui| {
                frame(ui, first, 0.0..=*last)
            });
            form::row(ui, "Last frame", "Counted in the clip as it is before this edit", |ui| {
                frame(ui, last, *first..=1e7)
            });
        }
        Rule::Clip(ClipEdit::Retime(speed), _) => {
            form::row(ui, "Speed", "2 is twice as fast", |ui| {
                ui.add(widgets::number(speed, SPEEDS, 0.01).suffix("×").update_while_editing(false))
            });
        }
        Rule::Mesh(MeshEdit::LimitInfluences(most)) => {
            let mut count = most.get();
            form::row(ui, "At most", "Joints for each vertex", |ui| ui.add(widgets::number(&mut count, 1..=16, 0.05)));
            *most = NonZeroUsize::new(count).unwrap_or(*most);
        }
        Rule::Mesh(MeshEdit::StrayWeights { part, .. }) => {
            widgets::facts(ui, "part", &[("Part", escape_controls(part.as_str()))])
        }
        Rule::Rename(_) => widgets::facts(ui, "was", &[("Was", escape_controls(&edit.clips[0].name))]),
        _ => {}
    }
    if edit.clips.len() > 1 || edit.rule.made_name().is_some() {
        let names: Vec<String> = edit.clips.iter().take(MOST_NAMED).map(|clip| clip_name(clip, cx)).collect();
        let more = if edit.clips.len() > MOST_NAMED { ", …" } else { "" };
        widgets::facts(ui, "clips", &[(if edit.clips.len() > 1 { "Clips" } else { "From" }, names.join(", ") + more)]);
    }
    for (text, is_serious) in faults.iter().take(MOST_NAMED) {
        if *is_serious { widgets::warning(ui, text) } else { widgets::hint(ui, text) }
    }
    if matches!(edit.rule, Rule::Clip(..)) {
        form::toggle_box(ui, "Ghost of the unedited clip", Toggle::Unedited, cx);
    }
}
