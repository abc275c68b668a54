//! The Setup tab: everything in a setup that is not on a lane.

use std::num::NonZeroUsize;

use egui::{CollapsingHeader, Ui};

use super::{files, ik, springs, transitions, unresolved};
use crate::anim::RootMotion;
use crate::document::{Change, Id, Keyed, MarkerSpec, node_label};
use crate::model::{ClipId, Skinning, escape_controls};
use crate::session::{Focus, Toggle};
use crate::ui::Cx;
use crate::ui::widgets::{self, form};

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (rig, playback, problems) = (&cx.stage.document().recipe.rig, cx.playback(), cx.session.problems());
    let marker_count = markers(cx).count();
    let mut section = |name: &str, count: usize, open: bool, body: fn(&mut Ui, &mut Cx<'_>)| {
        let title = if count > 0 { format!("{name} ({count})") } else { name.to_owned() };
        CollapsingHeader::new(title).id_salt(name).default_open(open).show_unindented(ui, |ui| body(ui, cx));
        ui.separator();
    };
    if !problems.is_empty() {
        section("Unresolved", problems.len(), true, unresolved::ui);
    }
    section("Files", rig.files.len(), true, files::ui);
    section("Transitions", playback.transitions.len(), false, transitions::ui);
    section("Markers", marker_count, false, markers_ui);
    section("IK chains", playback.ik.len(), false, chains_ui);
    section("Springs", playback.springs.len(), false, springs::list_ui);
    section("Root motion", 0, false, root_motion_ui);
    section("Skinning", 0, false, skinning_ui);
}

/// Those in use, and then those that wait for their clips.
fn markers<'a>(cx: &Cx<'a>) -> impl Iterator<Item = (Id, &'a MarkerSpec)> + use<'a> {
    let keys = cx.keys();
    let waiting = cx.playback().markers.iter().filter(move |(_, marker)| ClipId::find(&marker.clip, keys).is_none());
    cx.stage.document().markers.iter().chain(waiting)
}

fn markers_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (keys, unit) = (cx.keys(), cx.unit);
    let links = markers(cx).map(|(id, MarkerSpec { clip, name, time_s })| {
        let time = ClipId::find(clip, keys)
            .map_or(unit, |clip| unit.at_rate(keys.model().clips[clip.0].frame_rate))
            .text(*time_s);
        let (clip, name) = (widgets::clip_key_label(keys, clip), escape_controls(name));
        (format!("{clip}: {name} at {time}"), Focus::Marker(id))
    });
    links_ui(ui, links, "In the Clip view, press K or double-click under the ruler to add one.", cx);
}

fn chains_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let keys = cx.keys();
    let links = cx.playback().ik.iter().map(|(id, chain)| (ik::label(keys, chain), Focus::Ik(id)));
    links_ui(ui, links, "Select a joint, such as a hand or the head, to add one.", cx);
}

fn links_ui(ui: &mut Ui, links: impl Iterator<Item = (String, Focus)>, hint: &str, cx: &mut Cx<'_>) {
    for (label, focus) in links {
        if widgets::label_button(ui, &label.into(), crate::ui::theme::text()).clicked() {
            cx.act(focus);
        }
    }
    widgets::hint(ui, hint);
}

fn root_motion_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (stage, keys, before) = (cx.stage, cx.keys(), cx.playback());
    let (mut mode, mut root) = (before.root_motion, before.root.clone());
    let modes = [
        (RootMotion::Authored, "as authored"),
        (RootMotion::InPlace, "in place"),
        (RootMotion::Accumulate, "accumulating"),
    ];
    form::choice_row(
        ui,
        "In the mix",
        "What becomes of the root's travel, here and in a baked mix. The export dialog has its own choice for clips",
        &mut mode,
        modes,
    );
    let found = stage
        .character
        .root()
        .filter(|_| root.is_none())
        .map(|node| format!("automatic: {}", node_label(stage.model(), node)));
    form::row(ui, "Root", "The joint that carries the character", |ui| {
        let (none, joints) = (found.as_deref().unwrap_or("automatic"), stage.character.shapes().joints());
        form::joint_choice(ui, "Root", ui.available_width(), keys, &mut root, none, joints)
    });
    if mode == RootMotion::Authored {
        form::toggle_box(ui, "Show the path and speed", Toggle::RootPath, cx);
    }
    if root != before.root {
        cx.act(Change::Root(root));
    }
    if mode != before.root_motion {
        cx.act(Change::RootMotion(mode));
    }
}

fn skinning_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let (model, before) = (cx.stage.model(), cx.playback());
    let mut method = before.skinning.unwrap_or(model.skinning);
    let modes = [(Skinning::Linear, "linear"), (Skinning::DualQuaternion, "dual quaternion")];
    form::choice_row(ui, "Method", "How the joints that share a vertex are blended", &mut method, modes);
    if method != before.skinning.unwrap_or(model.skinning) {
        cx.act(Change::Skinning(method));
    }
    let mut limits: Vec<NonZeroUsize> =
        [1, 2, 4, 8].into_iter().filter_map(NonZeroUsize::new).chain(before.max_influences).collect();
    limits.sort_unstable();
    limits.dedup();
    let most = model.meshes.iter().map(|mesh| mesh.influences.most()).max().unwrap_or(0);
    let limits = [(None, format!("all (up to {most})"))]
        .into_iter()
        .chain(limits.into_iter().map(|it| (Some(it), format!("at most {it}"))));
    let mut limit = before.max_influences;
    form::choice_row(
        ui,
        "Influences",
        "Preview an engine that keeps only a vertex's heaviest joints",
        &mut limit,
        limits,
    );
    if limit != before.max_influences {
        cx.act(Change::MaxInfluences(limit));
    }
}
