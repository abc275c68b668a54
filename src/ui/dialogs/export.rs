//! File > Export.

use egui::{Checkbox, RadioButton, Ui};

use super::answers::{self, Outcome};
use crate::document::{Export, Keyed};
use crate::export::Only;
use crate::model::escape_controls;
use crate::session::{FileAction, Purpose, Task};
use crate::ui::{Cx, theme, widgets};

const SHARES: [(Option<Only>, &str); 4] = [
    (None, "Everything"),
    (Some(Only::Skeleton), "Skeleton only"),
    (Some(Only::Mesh), "Mesh only"),
    (Some(Only::Clips), "Clips only"),
];

pub fn ui(ui: &mut Ui, export: &mut Export, cx: &mut Cx<'_>) -> Outcome {
    let (document, playing) = (cx.stage.document(), cx.stage.transport().main_clip());
    ui.set_width(420.0);
    ui.heading(Task::Export(export.clone()).title());
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 14.0;
        for (only, name) in SHARES {
            ui.radio_value(&mut export.options.only, only, name);
        }
    });
    ui.separator();
    ui.add_enabled_ui(export.has_clips(), |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        let mut alone = export.clip.is_some();
        ui.radio_value(&mut alone, false, "All clips");
        if let Some(clip) = playing {
            let name = format!("Only {}", widgets::clip_label(document.model(), clip));
            alone |= ui.add(RadioButton::new(alone, name)).clicked();
        }
        export.clip = playing.filter(|_| alone).map(|clip| clip.key(document.keys()));
        let name = format!("Bake the mix into the clip \"{}\"", escape_controls(&document.baked_name()));
        let bake = ui.add_enabled(document.has_timeline(), Checkbox::new(&mut export.bake, name));
        bake.on_disabled_hover_text("It takes clips, and a mix with a cue or an IK chain");
    });
    ui.separator();
    ui.checkbox(&mut export.options.compact, "Compact");
    widgets::hint(ui, "Drops redundant keys and quantizes. Vertices move by up to about 0.1% of the model's size.");
    if !cx.session.problems().is_empty() {
        ui.colored_label(theme::warning(), "What the Setup tab lists as unresolved is left out.");
    }
    answers::ui(ui, [("Export…", FileAction::Choose(Purpose::Write(Task::Export(export.clone()))))], cx)
}
