//! File > Export.

use egui::{Checkbox, RadioButton, Ui};

use super::{Cx, Dialog, dialogs, widgets};
use crate::document::Export;
use crate::export::Only;
use crate::model::escape_controls;
use crate::viewer::{Purpose, Request, Task, Viewer};

const SHARES: [(Option<Only>, &str); 4] = [
    (None, "Everything"),
    (Some(Only::Skeleton), "Skeleton only"),
    (Some(Only::Mesh), "Mesh only"),
    (Some(Only::Clips), "Clips only"),
];

pub fn dialog(viewer: &Viewer) -> Dialog {
    Dialog::Export(Export { bake: viewer.document.has_timeline(), ..Export::default() })
}

/// Returns whether it is done.
pub fn ui(ui: &mut Ui, export: &mut Export, cx: &mut Cx<'_>) -> bool {
    let (document, playing) = (&cx.viewer.document, cx.viewer.transport.main_clip());
    ui.set_width(420.0);
    ui.heading(Task::Export(*export).title());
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
            let name = format!("Only {}", widgets::clip_label(&document.model, clip));
            alone |= ui.add(RadioButton::new(alone, name)).clicked();
        }
        export.clip = playing.filter(|_| alone);
        let name = format!("Bake the mix into the clip \"{}\"", escape_controls(&document.baked_name()));
        let bake = ui.add_enabled(document.has_timeline(), Checkbox::new(&mut export.bake, name));
        bake.on_disabled_hover_text("It takes clips, and a mix with a cue or an IK chain");
    });
    ui.separator();
    ui.checkbox(&mut export.options.compact, "Compact");
    widgets::hint(ui, "Drops redundant keys and quantizes. Vertices move by up to about 0.1% of the model's size.");
    dialogs::answers_ui(ui, [("Export…", Request::Choose(Purpose::Write(Task::Export(*export))))], cx)
}
