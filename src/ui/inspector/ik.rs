//! The editor for an IK chain, and the buttons that make one.

use egui::Ui;
use glam::Vec3;

use super::form;
use crate::anim::{Ik, IkGoal};
use crate::document::node_label;
use crate::model::NodeId;
use crate::ui::{Cx, widgets};
use crate::viewer::{Focus, ShownPose, Viewer};

pub fn label(viewer: &Viewer, chain: &Ik) -> String {
    let verb = if let IkGoal::LookAt { .. } = chain.goal { "looks" } else { "reaches" };
    format!("{} {verb}", node_label(viewer.model(), chain.tip))
}

/// Where a joint is in the space of IK targets.
fn position(viewer: &Viewer, joint: NodeId) -> Vec3 {
    viewer.carried.inverse().transform_point3(viewer.palette.model_from_node[joint.0].translation.into())
}

/// A new chain starts out changing little: its target is where the joint is, or straight ahead of it.
pub fn add_buttons_ui(ui: &mut Ui, tip: NodeId, cx: &mut Cx<'_>) {
    let viewer = cx.viewer;
    let (above, here) = (viewer.model().ancestors(tip).count(), position(viewer, tip));
    let reach = Ik::new(tip, above.min(2), here);
    let look = Ik {
        goal: IkGoal::LookAt { axis: None },
        ..Ik::new(tip, 0, here + viewer.model().front * 0.35 * viewer.rig.size)
    };
    let kinds = [
        ("Add reach IK", "Bend the joints above, to put this one on a target", reach),
        ("Add look-at", "Turn this joint to face a target", look),
    ];
    ui.horizontal(|ui| {
        for (name, meaning, chain) in kinds {
            let possible = above > 0 || chain.goal != IkGoal::Reach { pole: None };
            if ui.add_enabled(possible, egui::Button::new(name)).on_hover_text(meaning).clicked() {
                cx.edit(|setup| setup.ik.push(chain));
                cx.act(Focus::Ik(viewer.setup().ik.len()));
                cx.act(ShownPose::Animated);
            }
        }
    });
}

pub fn ui(ui: &mut Ui, index: usize, cx: &mut Cx<'_>) {
    let (viewer, before) = (cx.viewer, &cx.viewer.setup().ik[index]);
    let (mut chain, step) = (before.clone(), 0.003 * viewer.rig.size);
    let above: Vec<NodeId> = viewer.model().ancestors(chain.tip).collect();
    widgets::title(ui, "IK chain", &label(viewer, &chain));
    form::row(ui, "Bones", "How many joints above the tip may turn", |ui| {
        let field = ui.add(widgets::number(&mut chain.bones, 0..=above.len(), 0.05));
        let top = above[..chain.bones].last().unwrap_or(&chain.tip);
        ui.add(egui::Label::new(format!("from {}", node_label(viewer.model(), *top))).truncate());
        field
    });
    form::row(ui, "Weight", "From the animated pose to the solved one", |ui| {
        form::slider(ui, "Weight", &mut chain.weight, 0.0..=1.0)
    });
    form::row(ui, "Target", "In model space", |ui| form::point(ui, "Target", &mut chain.target, step));
    match &mut chain.goal {
        IkGoal::Reach { pole } => {
            let mut used = pole.is_some();
            if ui.checkbox(&mut used, "Bend towards a pole").changed() {
                // Out from the bend that the chain has now, so that nothing moves yet.
                let joints: Vec<Vec3> =
                    [chain.tip].iter().chain(&above[..chain.bones]).map(|&joint| position(viewer, joint)).collect();
                let (middle, chord) = (joints[joints.len() / 2], joints[joints.len() - 1] - joints[0]);
                let out = (middle - joints[0])
                    .reject_from_normalized(chord.normalize_or_zero())
                    .normalize_or(viewer.model().front);
                *pole = used.then_some(middle + out * 0.15 * viewer.rig.size);
            }
            if let Some(pole) = pole {
                form::row(ui, "Pole", "In model space", |ui| form::point(ui, "Pole", pole, step));
            }
        }
        IkGoal::LookAt { axis } => {
            let named = [
                ("X", Vec3::X),
                ("Y", Vec3::Y),
                ("Z", Vec3::Z),
                ("-X", Vec3::NEG_X),
                ("-Y", Vec3::NEG_Y),
                ("-Z", Vec3::NEG_Z),
            ];
            let typed = axis
                .filter(|axis| named.iter().all(|(_, known)| known != axis))
                .map(|axis| (Some(axis), axis.to_string()));
            let named = named.map(|(name, axis)| (Some(axis), format!("its {name} axis")));
            let choices = [(None, "its front at rest".to_owned())].into_iter().chain(named).chain(typed);
            form::choice_row(ui, "Points", "Which side of the joint faces the target", axis, choices);
        }
    }
    widgets::hint(ui, "Drag the target in the viewport, while the clip plays if you like.");
    form::delete_button(ui, cx);
    if chain != *before {
        cx.edit(|setup| setup.ik[index] = chain);
    }
}
