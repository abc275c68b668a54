//! The editor for an IK chain, and the buttons that make one.

use egui::Ui;
use glam::Vec3;

use crate::anim::IkGoal;
use crate::document::{Change, Id, IkSpec, Keyed, Keys};
use crate::model::NodeId;
use crate::session::{Focus, ShownPose, Stage};
use crate::ui::widgets::form;
use crate::ui::{Cx, widgets};

pub fn label(keys: &Keys, chain: &IkSpec) -> String {
    let verb = if let IkGoal::LookAt { .. } = chain.goal { "looks" } else { "reaches" };
    format!("{} {verb}", widgets::joint_key_label(keys, &chain.tip))
}

/// Where a joint is in the space of IK targets.
fn position(stage: &Stage, joint: NodeId) -> Vec3 {
    stage.character.carried.inverse().transform_point3(stage.character.position(joint))
}

/// A new chain starts out changing little: its target is where the joint is, or straight ahead of it.
pub fn add_buttons_ui(ui: &mut Ui, tip: NodeId, cx: &mut Cx<'_>) {
    let stage = cx.stage;
    let (above, here) = (stage.model().ancestors(tip).count(), position(stage, tip));
    let reach = IkSpec::new(tip.key(cx.keys()), here, IkGoal::Reach { pole: None });
    let ahead = here + stage.model().front * 0.35 * stage.character.shapes().size;
    let look = IkSpec { target: ahead, goal: IkGoal::LookAt { axis: None }, ..reach.clone() };
    let kinds = [
        ("Add reach IK", "Bend the joints above, to put this one on a target", reach),
        ("Add look-at", "Turn this joint to face a target", look),
    ];
    ui.horizontal(|ui| {
        for (name, meaning, chain) in kinds {
            let possible = above > 0 || chain.goal != IkGoal::Reach { pole: None };
            if ui.add_enabled(possible, egui::Button::new(name)).on_hover_text(meaning).clicked() {
                let id = Id::fresh();
                cx.act(Change::AddIk(id, chain));
                cx.act(Focus::Ik(id));
                cx.act(ShownPose::Animated);
            }
        }
    });
}

pub fn ui(ui: &mut Ui, id: Id, cx: &mut Cx<'_>) {
    let Some(before) = cx.playback().ik.get(id) else { return };
    widgets::title(ui, "IK chain", &label(cx.keys(), before));
    let Some(tip) = NodeId::find(&before.tip, cx.keys()) else {
        widgets::hint(ui, "It is kept, and works again once the model has that joint.");
        return form::delete_button(ui, cx);
    };
    let (stage, mut chain) = (cx.stage, before.clone());
    let (above, step): (Vec<NodeId>, f32) =
        (stage.model().ancestors(tip).collect(), 0.003 * stage.character.shapes().size);
    let turned = &above[..chain.bone_count(above.len()).min(above.len())];
    form::row(ui, "Bones", "How many joints above the tip may turn", |ui| {
        let mut bones = chain.bone_count(above.len());
        let field = ui.add(widgets::number(&mut bones, 0..=above.len(), 0.05));
        chain.bones = if field.changed() { Some(bones) } else { chain.bones };
        ui.add(
            egui::Label::new(format!("from {}", cx.keys().labels.joints[turned.last().unwrap_or(&tip).0].short))
                .truncate(),
        );
        field
    });
    form::row(ui, "Weight", "From the animated pose to the solved one", |ui| {
        form::slider(ui, "Weight", &mut chain.weight, 0.0..=1.0)
    });
    form::factor_row(ui, "Weight by", &mut chain.weight_parameter, cx);
    form::row(ui, "Follows", "A joint that the target moves with, such as the hand that holds a sword", |ui| {
        let joints = stage.model().listed_nodes().filter(|&it| it != tip);
        form::joint_choice(ui, "Follows", ui.available_width(), cx.keys(), &mut chain.follows, "no joint", joints)
    });
    let [old_space, space] = [&before.follows, &chain.follows]
        .map(|key| stage.character.model_from_target(key.as_ref().and_then(|it| NodeId::find(it, cx.keys()))));
    if chain.follows != before.follows {
        // It goes onto a joint, and comes off one where it is.
        let kept = (space.inverse() * old_space).transform_point3(chain.target);
        chain.target = if chain.follows.is_some() { Vec3::ZERO } else { kept };
    }
    let meaning = if chain.follows.is_some() { "In the space of the joint that it follows" } else { "In model space" };
    form::row(ui, "Target", meaning, |ui| form::point(ui, "Target", &mut chain.target, step));
    match &mut chain.goal {
        IkGoal::Reach { pole } => {
            let mut used = pole.is_some();
            if ui.checkbox(&mut used, "Bend towards a pole").changed() {
                // Out from the bend that the chain has now, so that nothing moves yet.
                let joints: Vec<Vec3> = [tip].iter().chain(turned).map(|&joint| position(stage, joint)).collect();
                let (middle, chord) = (joints[joints.len() / 2], joints[joints.len() - 1] - joints[0]);
                let out = (middle - joints[0])
                    .reject_from_normalized(chord.normalize_or_zero())
                    .normalize_or(stage.model().front);
                *pole = used.then_some(middle + out * 0.15 * stage.character.shapes().size);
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
        cx.act(Change::Ik(id, chain));
    }
}
