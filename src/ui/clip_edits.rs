//! What can be done to one clip or a selection, for the clip list's menu, the Edit menu and the palette alike.

use egui::Ui;

use super::commands::Command;
use super::{Cx, widgets};
use crate::document::{Change, Edit, Id, Keyed, Rule, is_name_free};
use crate::edit::{ClipEdit, last_frame};
use crate::model::ClipId;
use crate::session::{Focus, Mode, PlayCommand, Stage};

/// In the groups of the menu. A trim and a retime are given their values when they are added.
pub const GROUPS: [&[ClipEdit]; 3] = [
    &[ClipEdit::Trim([0.0; 2]), ClipEdit::Retime(1.0), ClipEdit::Reverse, ClipEdit::Loop],
    &[ClipEdit::InPlace, ClipEdit::RootMotion, ClipEdit::Recentre, ClipEdit::Mirror],
    &[ClipEdit::PlantFeet, ClipEdit::MarkFootsteps],
];

/// The clips that a command is for: the selection, or else the one that plays. A row that is `clicked` outside the
/// selection stands alone.
pub fn targets(stage: &Stage, clicked: Option<ClipId>) -> Vec<ClipId> {
    let (selected, transport) = (&stage.selection.clips, stage.transport());
    match clicked {
        Some(clip) if !selected.contains(&clip) => vec![clip],
        _ if !selected.is_empty() => selected.iter().copied().collect(),
        _ => Vec::from_iter(transport.lone_clip()),
    }
}

pub fn menu_ui(ui: &mut Ui, clicked: Option<ClipId>, cx: &mut Cx<'_>) {
    let clips = targets(cx.stage, clicked);
    let item = |ui: &mut Ui, rule: Rule, ending: &str, keys: &str| {
        let name = format!("{}{ending}", rule.words().title);
        ui.add_enabled(!clips.is_empty(), widgets::menu_item(&name, false, keys))
            .on_hover_text(rule.words().meaning)
            .clicked()
    };
    if clips.len() > 1 {
        ui.weak(format!("{} clips", clips.len()));
    }
    if item(ui, Rule::Rename(String::new()), "…", "F2") {
        cx.run(Command::Rename(clicked));
    }
    if item(ui, Rule::Duplicate(String::new()), "", "") {
        duplicate(&clips, cx);
    }
    if item(ui, Rule::Remove, "", "Delete") {
        remove(&clips, cx);
    }
    for group in GROUPS {
        ui.separator();
        for &edit in group {
            if item(ui, Rule::Clip(edit, None), if has_values(edit) { "…" } else { "" }, "") {
                apply(edit, &clips, cx);
            }
        }
    }
}

fn has_values(edit: ClipEdit) -> bool {
    matches!(edit, ClipEdit::Trim(_) | ClipEdit::Retime(_))
}

pub fn duplicate(clips: &[ClipId], cx: &mut Cx<'_>) {
    let (document, mut given) = (cx.stage.document(), Vec::new());
    let copy = |clip: &ClipId| {
        let stem = format!("{} copy", document.model().clips[clip.0].name);
        let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem} {number}")));
        let is_free =
            |name: &String| !given.contains(name) && is_name_free(name, None, &document.recipe, &document.built);
        let name = names.find(is_free).expect("there is no end of numbers");
        given.push(name.clone());
        Edit::new([clip.key(document.keys())], Rule::Duplicate(name))
    };
    cx.act(Change::add_edits(clips.iter().map(copy)));
}

pub fn remove(clips: &[ClipId], cx: &mut Cx<'_>) {
    // Playback goes on with a neighbour, so that Delete can work its way down a list.
    let all = (0..cx.stage.model().clips.len()).map(ClipId).filter(|clip| !clips.contains(clip));
    let neighbour = all.clone().find(|clip| Some(clip) > clips.last()).or(all.clone().next_back());
    if let Some(next) = neighbour.filter(|_| targets(cx.stage, None).iter().any(|clip| clips.contains(clip))) {
        cx.act(PlayCommand::Crossfade(next));
    }
    cx.act(Change::add_edits([Edit::new(clips.iter().map(|clip| clip.key(cx.keys())), Rule::Remove)]));
}

/// A trim starts as the range that is set on the ruler, or else as the whole clip.
pub fn apply(mut edit: ClipEdit, clips: &[ClipId], cx: &mut Cx<'_>) {
    let (model, transport) = (cx.stage.model(), cx.stage.transport());
    let shown = transport.clip_view_clip().filter(|clip| clips.contains(clip));
    if let ClipEdit::Trim(frames) = &mut edit {
        let range = shown.zip(transport.chosen_range_s());
        let chosen = range
            .map(|(clip, range_s)| range_s.map(|end_s| (end_s * f64::from(model.clips[clip.0].frame_rate)).round()));
        *frames =
            chosen.unwrap_or([0.0, clips.iter().map(|clip| last_frame(&model.clips[clip.0])).fold(0.0, f64::max)]);
        cx.act(PlayCommand::SetClipRange(None));
    }
    if let ([clip], None, Mode::Clip) = (clips, shown, transport.mode) {
        cx.act(PlayCommand::Crossfade(*clip));
    }
    let (id, root) = (Id::fresh(), cx.playback().root.clone().filter(|_| edit.needs_root()));
    cx.act(Change::AddEdits(vec![(
        id,
        Edit::new(clips.iter().map(|clip| clip.key(cx.keys())), Rule::Clip(edit, root)),
    )]));
    cx.act(Focus::Edit(id));
}
