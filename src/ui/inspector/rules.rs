//! The Setup tab: everything in a setup that is not on a lane.

use std::num::NonZeroUsize;

use egui::{Button, CollapsingHeader, Ui};

use super::{files, form, ik};
use crate::anim::{RootMotion, Transition};
use crate::document::node_label;
use crate::model::{ClipId, Skinning, escape_controls};
use crate::ui::{Cx, widgets};
use crate::viewer::{Edit, Focus, Toggle};

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (document, setup) = (&cx.viewer.document, cx.viewer.setup());
    let mut section = |name: &str, count: usize, body: fn(&mut Ui, &mut Cx<'_>)| {
        let title = if count > 0 { format!("{name} ({count})") } else { name.to_owned() };
        CollapsingHeader::new(title).id_salt(name).default_open(name == "Files").show_unindented(ui, |ui| body(ui, cx));
        ui.separator();
    };
    section("Files", document.files.len(), files::ui);
    section("Cuts", document.cuts.len(), super::cuts::list_ui);
    section("Transitions", setup.transitions.len(), transitions_ui);
    section("Markers", setup.markers.len(), markers_ui);
    section("IK chains", setup.ik.len(), chains_ui);
    section("Root motion", 0, root_motion_ui);
    section("Skinning", 0, skinning_ui);
}

fn transitions_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (model, before) = (cx.viewer.model(), &cx.viewer.setup().transitions);
    let (mut rows, mut index) = (before.clone(), 0);
    let or_any =
        || [(None, "any clip".to_owned())].into_iter().chain(form::clips(model).map(|(clip, name)| (Some(clip), name)));
    rows.retain_mut(|row| {
        index += 1;
        let mut removed = false;
        ui.push_id(index, |ui| {
            form::choice_row(ui, "From", "The clip that was playing", &mut row.from, or_any());
            form::choice_row(ui, "To", "The clip that is asked for", &mut row.to, or_any());
            form::choice_row(ui, "Via", "The clip that plays once between them", &mut row.via, form::clips(model));
            form::row(ui, "Fades", "Into the via clip, and out of it", |ui| {
                let field = ui.add(widgets::seconds(&mut row.fade_s));
                removed = ui.button("Remove").clicked();
                field
            });
            ui.add_space(4.0);
        });
        !removed
    });
    if before.is_empty() {
        widgets::hint(ui, "Play a clip between two others, such as sit-down between idle and sit.");
    }
    if ui.add_enabled(!model.clips.is_empty(), Button::new("Add a transition")).clicked() {
        let current = cx.viewer.transport.main_clip().unwrap_or(ClipId(0));
        rows.push(Transition::new(None, Some(current), current, 0.2));
    }
    if rows != *before {
        cx.edit(|setup| setup.transitions = rows);
    }
}

fn markers_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let viewer = cx.viewer;
    let label = |at: usize| {
        let marker = &viewer.setup().markers[at];
        format!(
            "{}: {} at {:.2} s",
            widgets::clip_label(viewer.model(), marker.clip),
            escape_controls(&marker.name),
            marker.time_s
        )
    };
    let hint = "In the Clip view, press K or double-click under the ruler to add one.";
    links_ui(ui, (0..viewer.setup().markers.len()).map(|at| (label(at), Focus::Marker(at))), hint, cx);
}

fn chains_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let viewer = cx.viewer;
    let links = viewer.setup().ik.iter().enumerate().map(|(at, chain)| (ik::label(viewer, chain), Focus::Ik(at)));
    links_ui(ui, links, "Select a joint, such as a hand or the head, to add one.", cx);
}

fn links_ui(ui: &mut Ui, links: impl Iterator<Item = (String, Focus)>, hint: &str, cx: &mut Cx<'_>) {
    for (label, focus) in links {
        if ui.add(Button::new(label).truncate()).clicked() {
            cx.act(focus);
        }
    }
    widgets::hint(ui, hint);
}

fn root_motion_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (viewer, setup) = (cx.viewer, cx.viewer.setup());
    let (mut mode, mut root) = (setup.root_motion, setup.root);
    let modes = [
        (RootMotion::Authored, "as authored"),
        (RootMotion::InPlace, "in place"),
        (RootMotion::Accumulate, "accumulating"),
    ];
    form::choice_row(ui, "Travel", "What becomes of the root's travel over the ground", &mut mode, modes);
    let found =
        viewer.root().filter(|_| root.is_none()).map(|node| format!("automatic: {}", node_label(viewer.model(), node)));
    let joints = viewer.rig.joints().map(|joint| (Some(joint), node_label(viewer.model(), joint)));
    let roots = [(None, found.unwrap_or("automatic".to_owned()))].into_iter().chain(joints);
    form::choice_row(ui, "Root", "The joint that carries the character", &mut root, roots);
    if mode == RootMotion::Authored
        && ui.checkbox(&mut viewer.is_on(Toggle::RootPath), "Show the path and speed").changed()
    {
        cx.act(Toggle::RootPath);
    }
    if (mode, root) != (setup.root_motion, setup.root) {
        cx.edit(|setup| (setup.root_motion, setup.root) = (mode, root));
        // Or else the character would soon walk out of the picture.
        if mode == RootMotion::Accumulate && !viewer.is_on(Toggle::FollowRoot) {
            cx.act(Toggle::FollowRoot);
        }
    }
}

fn skinning_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (model, before) = (cx.viewer.model(), cx.viewer.document.settings);
    let mut settings = before;
    let mut method = before.skinning.unwrap_or(model.skinning);
    let modes = [(Skinning::Linear, "linear"), (Skinning::DualQuaternion, "dual quaternion")];
    form::choice_row(ui, "Method", "How the joints that share a vertex are blended", &mut method, modes);
    if method != before.skinning.unwrap_or(model.skinning) {
        settings.skinning = Some(method);
    }
    let mut limits: Vec<NonZeroUsize> =
        [1, 2, 4, 8].into_iter().filter_map(NonZeroUsize::new).chain(before.max_influences).collect();
    limits.sort_unstable();
    limits.dedup();
    let most = model.meshes.iter().map(|mesh| mesh.influences.most()).max().unwrap_or(0);
    let limits = [(None, format!("all (up to {most})"))]
        .into_iter()
        .chain(limits.into_iter().map(|it| (Some(it), format!("at most {it}"))));
    form::choice_row(
        ui,
        "Influences",
        "Preview an engine that keeps only a vertex's heaviest joints",
        &mut settings.max_influences,
        limits,
    );
    if settings != before {
        cx.act(Edit::Settings(settings));
    }
}
