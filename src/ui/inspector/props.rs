//! Props: the button that hangs one on a joint, and where each hangs.

use egui::Ui;

use crate::document::{Change, FileKey, Keyed, Prop};
use crate::model::NodeId;
use crate::session::{FileAction, Purpose};
use crate::ui::Cx;
use crate::ui::widgets::{self, form};

pub fn add_button_ui(ui: &mut Ui, joint: NodeId, cx: &mut Cx<'_>) {
    if ui
        .button("Hang a prop…")
        .on_hover_text("A model from another file, such as a sword, to move with this joint")
        .clicked()
    {
        cx.act(FileAction::Choose(Purpose::Prop(joint.key(cx.keys()))));
    }
}

pub fn ui(ui: &mut Ui, file: &FileKey, before: &Prop, cx: &mut Cx<'_>) {
    let (shapes, mut prop, mut joint) = (cx.stage.character.shapes(), before.clone(), Some(before.joint.clone()));
    form::row(ui, "Hangs on", "The joint that it moves with", |ui| {
        form::joint_choice(ui, "Hangs on", ui.available_width(), cx.keys(), &mut joint, "nothing", shapes.joints())
    });
    form::row(ui, "Offset", "Along the joint's axes, in the model's units", |ui| {
        form::point(ui, "Offset", &mut prop.offset, 0.001 * shapes.size)
    });
    form::row(ui, "Rotation", "In degrees about X, then Y, then Z", |ui| {
        form::point(ui, "Rotation", &mut prop.rotation, 1.0)
    });
    form::row(ui, "Scale", "Of its size in its own file", |ui| {
        let step = 0.005 * f64::from(prop.scale.abs());
        ui.add(widgets::number(&mut prop.scale, 1e-3..=1e3, step).suffix("×").min_decimals(2))
    });
    let after = joint.map(|joint| Prop { joint, ..prop });
    if after.as_ref() != Some(before) {
        cx.act(Change::Prop(file.clone(), after));
    }
}
