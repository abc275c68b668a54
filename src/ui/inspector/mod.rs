//! The inspector: the details of whatever was last clicked, or else one of the other tabs.

mod accepted;
mod changes;
mod cue;
mod cuts;
mod edits;
mod files;
mod findings;
mod graph;
mod ik;
mod joint;
mod layer;
mod looks;
mod marker;
mod model;
mod packing;
mod pad;
mod parameter;
mod props;
pub(super) mod retargeting;
mod setup;
mod source;
mod springs;
mod switch;
mod transitions;
mod unresolved;
mod vertex;

use egui::{ScrollArea, Ui};

use super::{Cx, widgets};
use crate::session::Focus;

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let stage = cx.stage;
    ui.take_available_width();
    let shown = match stage.selection.focus {
        own @ (Focus::Setup | Focus::Findings | Focus::Changes | Focus::Edits) => own,
        Focus::Edit(_) => Focus::Edits,
        _ => Focus::Joint,
    };
    let mut tab = shown;
    let mut tabs = vec![
        (Focus::Joint, "Inspector"),
        (Focus::Findings, "Findings"),
        (Focus::Edits, "Edits"),
        (Focus::Setup, "Setup"),
    ];
    ui.scope(|ui| {
        if cx.session.comparing.baseline.is_some() {
            tabs.push((Focus::Changes, "Changes"));
            // With one more, the tabs fit on a line only if they are narrower.
            ui.spacing_mut().button_padding.x = 2.0;
        }
        widgets::tabs(ui, &mut tab, &tabs);
    });
    if tab != shown {
        cx.act(tab);
    }
    if stage.document().built.files.is_empty() {
        return;
    }
    // It stays in sight while a state or a switch is edited below it.
    if let Some((id, layer)) =
        stage.selection.focus.id().and_then(|id| cx.playback().layer_with(id)).filter(|it| it.1.has_states())
    {
        graph::ui(ui, id, layer, cx);
    }
    let area = ScrollArea::vertical()
        .id_salt(std::mem::discriminant(if shown == Focus::Edits { &shown } else { &stage.selection.focus }))
        .auto_shrink(false)
        .min_scrolled_height(0.0);
    area.show(ui, |ui| match (stage.selection.focus, stage.selection.joint) {
        (Focus::Findings, _) => findings::ui(ui, cx),
        (Focus::Changes, _) => changes::ui(ui, cx),
        (Focus::Vertex, _) => stage.selection.picked.iter().for_each(|picked| vertex::ui(ui, picked, cx)),
        (Focus::JointMap { file, role }, _) => retargeting::page_ui(ui, file, role, cx),
        (Focus::Edits | Focus::Edit(_), _) => edits::ui(ui, cx),
        (Focus::Setup, _) => setup::ui(ui, cx),
        (Focus::Part(part), _) => model::part_ui(ui, part, cx),
        (Focus::Cue(cue), _) => cue::ui(ui, cue, cx),
        (Focus::Layer(layer), _) => layer::ui(ui, layer, cx),
        (Focus::Switch(id), _) => switch::ui(ui, id, cx),
        (Focus::Parameter(id), _) => parameter::ui(ui, id, cx),
        (Focus::Marker(marker), _) => marker::ui(ui, marker, cx),
        (Focus::Ik(chain), _) => ik::ui(ui, chain, cx),
        (Focus::Joint, Some(node)) => joint::ui(ui, node, cx),
        (Focus::Joint, None) => model::ui(ui, cx),
    });
}
