//! File > Export.

use std::num::NonZeroUsize;

use egui::{Button, Checkbox, Label, ScrollArea, Ui};

use super::answers::{self, Outcome};
use crate::anim::RootMotion;
use crate::document::{Export, Keyed};
use crate::edit::ClipEdit;
use crate::export::Only;
use crate::model::{ClipId, counted, escape_controls};
use crate::session::{FileAction, Purpose, Stage, Task};
use crate::ui::{Cx, theme, widgets};

/// What thinning starts at, as a share of the model's size.
const USUAL_TOLERANCE: f32 = 0.001;
/// What the dialog needs besides its two lists.
const FIXED_HEIGHT: f32 = 390.0;

const SHARES: [(Option<Only>, &str); 4] = [
    (None, "Everything"),
    (Some(Only::Skeleton), "Skeleton only"),
    (Some(Only::Mesh), "Mesh only"),
    (Some(Only::Clips), "Clips only"),
];

/// As the viewport is, and without takes that have no keys.
pub fn first_choices(stage: &Stage) -> Export {
    let (document, model) = (stage.document(), stage.model());
    let keyed = (0..model.clips.len()).map(ClipId).filter(|clip| !model.clips[clip.0].channels.is_empty());
    let is_in_place =
        [stage.character.root_motion(), document.recipe.playback.root_motion].contains(&RootMotion::InPlace);
    Export {
        clips: Some(keyed.map(|clip| clip.key(document.keys())).collect()),
        bake: document.has_timeline(),
        drops_hidden_parts: true,
        edits: Vec::from_iter(is_in_place.then_some(ClipEdit::InPlace)),
        max_influences: document.recipe.playback.max_influences,
        is_vrm: model.kept.is_vrm(),
        ..Export::default()
    }
}

pub fn ui(ui: &mut Ui, export: &mut Export, cx: &mut Cx<'_>) -> Outcome {
    let room = (ui.ctx().content_rect().height() - FIXED_HEIGHT).clamp(60.0, 330.0);
    ui.set_width(440.0);
    ui.heading(Task::Export(export.clone()).title());
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 14.0;
        for (only, name) in SHARES {
            ui.radio_value(&mut export.options.only, only, name);
        }
    });
    ui.separator();
    ui.add_enabled_ui(export.has_clips(), |ui| clips_ui(ui, export, 0.65 * room, cx.stage));
    ui.separator();
    ui.add_enabled_ui(export.options.only.is_none_or(|only| only == Only::Mesh), |ui| mesh_ui(ui, export, cx.stage));
    size_ui(ui, export);

    let mut dropped = cx.stage.document().dropped_by(export);
    dropped.extend((!cx.session.problems().is_empty()).then(|| "what the Setup tab lists as unresolved".to_owned()));
    if !dropped.is_empty() {
        ui.separator();
        ui.colored_label(theme::warning(), "Not exported:");
        ScrollArea::vertical().id_salt("dropped").max_height(0.3 * room).auto_shrink([false, true]).show(ui, |ui| {
            dropped.iter().for_each(|what| _ = ui.add(Label::new(escape_controls(&format!("•  {what}"))).wrap()));
        });
    }
    answers::ui(ui, [("Export…", FileAction::Choose(Purpose::Write(Task::Export(export.clone()))))], cx)
}

fn clips_ui(ui: &mut Ui, export: &mut Export, height: f32, stage: &Stage) {
    let (document, clips) = (stage.document(), &stage.model().clips);
    let mut ticked = vec![false; clips.len()];
    export
        .clips
        .iter()
        .flatten()
        .filter_map(|key| ClipId::find(key, document.keys()))
        .for_each(|clip| ticked[clip.0] = true);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    ui.horizontal(|ui| {
        ui.label(format!("{} of {}", ticked.iter().filter(|it| **it).count(), counted(clips.len(), "clip")));
        let shown = crate::ui::clip_edits::targets(stage, None);
        for (name, is_all) in [("All", true), ("None", false)] {
            if ui.button(name).clicked() {
                ticked.fill(is_all);
            }
        }
        if ui.add_enabled(!shown.is_empty(), Button::new("Only what plays")).clicked() {
            ticked = (0..clips.len()).map(|clip| shown.contains(&ClipId(clip))).collect();
        }
    });
    let list = ScrollArea::vertical()
        .id_salt("clips")
        .max_height(height)
        .min_scrolled_height(height)
        .auto_shrink([false, true]);
    list.show_rows(ui, ui.spacing().interact_size.y, clips.len(), |ui, rows| {
        for clip in rows {
            let (name, is_empty) = (&document.keys().labels.clips[clip].whole, clips[clip].channels.is_empty());
            let label = if is_empty { format!("{name} (empty)") } else { name.clone() };
            ui.checkbox(&mut ticked[clip], label).accessible_name(format!("Export {name}"));
        }
    });
    export.clips =
        Some((0..clips.len()).filter(|&clip| ticked[clip]).map(|clip| ClipId(clip).key(document.keys())).collect());

    ui.separator();
    let name = format!("Bake the mix into the clip \"{}\"", escape_controls(&document.baked_name()));
    let bake = ui.add_enabled(document.has_timeline(), Checkbox::new(&mut export.bake, name));
    bake.on_disabled_hover_text("It takes clips, and a mix with a cue or an IK chain");
    let mut is_in_place = !export.edits.is_empty();
    ui.checkbox(&mut is_in_place, "In place: remove each clip's travel");
    export.edits = Vec::from_iter(is_in_place.then_some(ClipEdit::InPlace));
    ui.checkbox(&mut export.each_clip, "One file for each clip")
        .on_hover_text("Each has its clip's name after the one you give");
}

fn mesh_ui(ui: &mut Ui, export: &mut Export, stage: &Stage) {
    let hidden = stage.document().shown_parts.iter().filter(|is_shown| !**is_shown).count();
    if hidden > 0 {
        let mut keeps = !export.drops_hidden_parts;
        ui.checkbox(&mut keeps, format!("Include {}", counted(hidden, "hidden part")));
        export.drops_hidden_parts = !keeps;
    }
    ui.horizontal(|ui| {
        let (mut is_limited, mut most) =
            (export.max_influences.is_some(), export.max_influences.map_or(4, usize::from));
        ui.checkbox(&mut is_limited, "Limit influences to")
            .on_hover_text("The weights are refitted to the clips' motion");
        ui.add_enabled(is_limited, widgets::number(&mut most, 1..=16, 0.05)).accessible_name("Most influences");
        export.max_influences = NonZeroUsize::new(most).filter(|_| is_limited);
    });
}

fn size_ui(ui: &mut Ui, export: &mut Export) {
    let compact = ui.checkbox(&mut export.options.compact, "Compact");
    compact.on_hover_text("Drops redundant keys and quantizes. Vertices move by up to about 0.1% of the model's size.");
    ui.horizontal(|ui| {
        let (mut thins, mut percent) =
            (export.tolerance.is_some(), 100.0 * export.tolerance.unwrap_or(USUAL_TOLERANCE));
        ui.checkbox(&mut thins, "Thin the keys, moving nothing by more than");
        ui.add_enabled(thins, widgets::number(&mut percent, 0.0..=10.0, 0.005).suffix("% of the size"))
            .accessible_name("Tolerance");
        export.tolerance = thins.then_some(percent / 100.0);
    });
}
