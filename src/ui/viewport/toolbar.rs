//! The slim row of tools above the model.

use egui::{Button, ComboBox, Popup, Ui};

use crate::scene::{ShadingMode, Viewpoint};
use crate::session::{ShownPose, StageAction, Toggle};
use crate::ui::shortcuts::{self, Command};
use crate::ui::{Cx, widgets};

pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        shading_ui(ui, cx);
        ui.separator();
        tool_ui(ui, "Bones", Command::Toggle(Toggle::Bones), cx);
        tool_ui(ui, "Names", Command::Toggle(Toggle::Names), cx);
        tool_ui(ui, "Ghosts", Command::Toggle(Toggle::Ghosts), cx);
        let more = [Toggle::Axes, Toggle::DeformingOnly, Toggle::Trails, Toggle::Bounds, Toggle::Gizmo];
        tool_menu_ui(ui, "More…", &more.map(Command::Toggle), cx);
        ui.separator();
        tool_ui(ui, "Rest pose", Command::Pose(ShownPose::Rest), cx);
        tool_ui(ui, "Bind pose", Command::Pose(ShownPose::Bind), cx);
        ui.separator();
        tool_ui(ui, "Frame", Command::FrameAll, cx);
        let sides = [Viewpoint::Front, Viewpoint::Side, Viewpoint::Top, Viewpoint::ThreeQuarter];
        tool_menu_ui(ui, "Look…", &sides.map(Command::Look), cx);
        tool_ui(ui, "Follow", Command::Toggle(Toggle::FollowRoot), cx);
    });
}

fn tool_ui(ui: &mut Ui, name: &str, command: Command, cx: &mut Cx<'_>) {
    let button = ui.add(Button::selectable(widgets::is_on(command, cx.stage), name));
    if button.on_hover_text(shortcuts::tooltip(ui, command)).clicked() {
        cx.run(command);
    }
}

/// The button is lit while any of its tools is on.
fn tool_menu_ui(ui: &mut Ui, name: &str, commands: &[Command], cx: &mut Cx<'_>) {
    let any_on = commands.iter().any(|&command| widgets::is_on(command, cx.stage));
    Popup::menu(&ui.add(Button::selectable(any_on, name))).show(|ui| widgets::command_items(ui, commands, cx));
}

fn shading_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let current = cx.stage.look.shading.mode;
    let list = ComboBox::from_id_salt("shading").selected_text(current.words()[1]).width(122.0).height(f32::INFINITY);
    let list = list.show_ui(ui, |ui| {
        for mode in ShadingMode::ALL {
            let [_, name, meaning] = mode.words();
            if ui.selectable_label(mode == current, name).on_hover_text(meaning).clicked() {
                cx.act(StageAction::Shade(mode));
            }
        }
        ui.separator();
        widgets::command_items(ui, &[Toggle::Wireframe, Toggle::SeeThrough].map(Command::Toggle), cx);
    });
    list.response.accessible_name("Shading").on_hover_text(shortcuts::tooltip(ui, Command::Shading(1)));
}
