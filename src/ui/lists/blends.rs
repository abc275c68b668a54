//! The blends that the user has made, which follow the clips in their list and play like them.

use egui::{Sense, Ui, vec2};

use crate::document::{Change, Id, SourceSpec};
use crate::session::{Mode, PlayCommand};
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::{Cx, theme, widgets};

pub fn row_ui(ui: &mut Ui, id: Id, blend: &SourceSpec, cx: &mut Cx<'_>) {
    let (transport, name) = (cx.stage.transport(), format!("Blend of {}", widgets::source_label(cx.keys(), blend)));
    let current = transport.mode == Mode::Clip && transport.blend() == Some(id);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let row = widgets::row(ui, ui.available_width() - 24.0, &name, current, Sense::click());
        let color = if blend.resolve_in(cx.keys()).is_some() { theme::text() } else { theme::warning() };
        let fits = widgets::fitted_text(ui.painter(), row.rect.shrink2(vec2(6.0, 0.0)), &name, theme::body(), color);
        if if fits { row } else { row.on_hover_text(&name) }.clicked() {
            cx.act(PlayCommand::CrossfadeToBlend(id));
        }
        if icons::quiet_button(ui, Icon::Cross, "Delete this blend").clicked() {
            cx.act(Change::Remove(id));
        }
    });
}
