//! The slim row of tools above the model.

use egui::{ComboBox, Popup, Ui};

use crate::scene::{ShadingMode, Viewpoint};
use crate::session::{ShownPose, StageAction, Toggle};
use crate::ui::commands::Command;
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::widgets::{self, command_button};
use crate::ui::{Cx, shortcuts};

/// Names go, from the least used on, until the row fits.
pub fn ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    let [names_all, names_most, names_bones] = [725.0, 590.0, 420.0].map(|width| ui.available_width() >= width);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        shading_ui(ui, if names_bones { 122.0 } else { 84.0 }, cx);
        let gap = if names_bones { 8.0 } else { 0.0 };
        ui.add_space(gap);
        command_button(ui, Command::Toggle(Toggle::Bones), Icon::Bone, "Bones", names_bones, cx);
        command_button(ui, Command::Toggle(Toggle::Names), Icon::Name, "Names", names_most, cx);
        command_button(ui, Command::Toggle(Toggle::Ghosts), Icon::Ghost, "Ghosts", names_most, cx);
        let more = [
            Toggle::Axes,
            Toggle::DeformingOnly,
            Toggle::Trails,
            Toggle::RootPath,
            Toggle::Bounds,
            Toggle::Springs,
            Toggle::Gizmo,
        ];
        menu_ui(ui, Icon::More, "More overlays", &more.map(Command::Toggle), cx);
        ui.add_space(gap);
        command_button(ui, Command::Pose(ShownPose::Rest), Icon::RestPose, "Rest pose", names_all, cx);
        command_button(ui, Command::Pose(ShownPose::Bind), Icon::BindPose, "Bind pose", names_all, cx);
        ui.add_space(gap);
        command_button(ui, Command::FrameSelection, Icon::Frame, "Frame", names_most, cx);
        use Viewpoint::{Back, Bottom, Front, Left, Right, ThreeQuarter, Top};
        let sides = [Front, Back, Left, Right, Top, Bottom, ThreeQuarter].map(Command::Look);
        menu_ui(ui, Icon::Cube, "Views", &[&sides[..], &[Command::Toggle(Toggle::Orthographic)]].concat(), cx);
    });
}

/// The button is lit while any of its tools is on.
fn menu_ui(ui: &mut Ui, icon: Icon, name: &str, commands: &[Command], cx: &mut Cx<'_>) {
    let any_on = commands.iter().any(|&command| widgets::is_on(command, cx.stage));
    Popup::menu(&icons::tool(ui, icon, name, false, any_on).on_hover_text(name))
        .show(|ui| widgets::command_items(ui, commands, cx));
}

fn shading_ui(ui: &mut Ui, width: f32, cx: &mut Cx<'_>) {
    let current = cx.stage.look.shading.mode;
    let list = ComboBox::from_id_salt("shading")
        .selected_text(current.words()[1])
        .width(width)
        .height(f32::INFINITY)
        .truncate();
    let list = ui
        .allocate_ui(egui::vec2(width, crate::ui::theme::ROW_HEIGHT), |ui| {
            list.show_ui(ui, |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                for mode in ShadingMode::ALL {
                    let [_, name, meaning] = mode.words();
                    if ui.selectable_label(mode == current, name).on_hover_text(meaning).clicked() {
                        cx.act(StageAction::Shade(mode));
                    }
                }
                ui.separator();
                widgets::command_items(ui, &[Toggle::Wireframe, Toggle::SeeThrough].map(Command::Toggle), cx);
            })
        })
        .inner;
    list.response.accessible_name("Shading").on_hover_text(shortcuts::tooltip(ui, Command::StepShading(1)));
}
