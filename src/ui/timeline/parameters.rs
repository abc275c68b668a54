//! A parameter's lane in the Mix view: its slider, and its curve with keys to drag.

use egui::{CursorIcon, Pos2, Rangef, Rect, Role, Sense, Shape, Ui, WidgetInfo, pos2, remap, vec2};

use super::ruler::Scale;
use crate::document::{Change, Id, ParameterSpec, free_name};
use crate::model::escape_controls;
use crate::session::{DriveAction, Focus};
use crate::ui::widgets::{self, form};
use crate::ui::{Cx, theme};

pub const LANE_HEIGHT: f32 = 28.0;
/// With more in view, keys are too close to grab, and only the curve shows.
const MOST_GRIPS: usize = 150;

pub fn add_button_ui(ui: &mut Ui, cx: &mut Cx<'_>) {
    if ui
        .button("Add a parameter")
        .on_hover_text("A named number that spaces, weights, speeds and states can follow")
        .clicked()
    {
        let (id, name) = (Id::fresh(), free_name("speed", |name| cx.playback().parameter_id(name).is_some()));
        cx.act(Change::Parameter(id, ParameterSpec { parameter: crate::anim::Parameter::new(name, 0.0), drive: None }));
        cx.act(Focus::Parameter(id));
    }
}

pub fn header_ui(ui: &mut Ui, id: Id, spec: &ParameterSpec, cx: &mut Cx<'_>) {
    let name = escape_controls(&spec.parameter.name);
    ui.spacing_mut().item_spacing.x = 3.0;
    let (rect, row) = ui.allocate_exact_size(vec2(84.0, LANE_HEIGHT - 4.0), Sense::click());
    widgets::paint_row(ui, &row, &format!("Parameter {name}"), cx.stage.selection.focus == Focus::Parameter(id));
    widgets::fitted_text(
        ui.painter(),
        rect.shrink2(vec2(6.0, 0.0)),
        &name,
        theme::body(),
        theme::ink(theme::PARAMETER),
    );
    if row.clicked() {
        cx.act(Focus::Parameter(id));
    }
    let mut value = spec.parameter.value_at(cx.stage.transport().position_s());
    let before = value;
    form::slider(ui, &format!("Value of {name}"), &mut value, cx.playback().range_of(spec));
    if value != before {
        cx.act(DriveAction::Slide(id, value));
    }
}

pub fn curve_ui(ui: &Ui, track: Rect, id: Id, spec: &ParameterSpec, scale: &Scale, cx: &mut Cx<'_>) {
    let (parameter, color) = (&spec.parameter, theme::ink(theme::PARAMETER));
    let (values, heights) = (Rangef::from(cx.playback().range_of(spec)), track.y_range().shrink(5.0).flipped());
    let point_of = |(time_s, value): (f64, f32)| pos2(scale.x_of(time_s), remap(value, values, heights));
    let [from_s, to_s] = [track.left(), track.right()].map(|x| scale.time_of(x));
    let shown = parameter.keys_until(from_s)..parameter.keys_until(to_s);
    let [first, last] = [from_s, to_s].map(|time_s| (time_s, parameter.value_at(time_s)));
    let mut points: Vec<Pos2> =
        [first].iter().chain(&parameter.keys[shown.clone()]).chain([&last]).map(|&it| point_of(it)).collect();
    points.dedup_by(|a, b| a.distance(*b) < 1.0);
    ui.painter().hline(track.x_range(), point_of((0.0, 0.0)).y, (1.0, theme::hover()));
    ui.painter().extend(points.array_windows().map(|&line| Shape::line_segment(line, (1.5, color))));

    let key_at = |pointer: Pos2| {
        let value = remap(pointer.y, heights, values).clamp(values.min, values.max);
        (scale.tidy(scale.time_of(pointer.x)), (value * 20.0).round() / 20.0)
    };
    let mut edited = None;
    // The timeline keeps the pointer, so that a drag here scrubs.
    let double_click = ui.input(|it| {
        it.pointer.interact_pos().filter(|_| it.pointer.button_double_clicked(egui::PointerButton::Primary))
    });
    if let Some((time_s, _)) = double_click.filter(|_| ui.rect_contains_pointer(track)).map(key_at) {
        edited.get_or_insert_with(|| parameter.clone()).set_key(time_s, parameter.value_at(time_s));
    }
    for at in shown.clone().filter(|_| shown.len() <= MOST_GRIPS) {
        let centre = point_of(parameter.keys[at]);
        let grip = ui.interact(
            Rect::from_center_size(centre, vec2(11.0, 11.0)),
            ui.scope_id().with((id, at)),
            Sense::CLICK | Sense::DRAG,
        );
        grip.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Key {} of {}", at + 1, parameter.name)));
        let grip = grip.on_hover_and_drag_cursor(CursorIcon::Move).on_hover_text(format!(
            "{} at {}. Drag it, or right-click to remove it.",
            parameter.keys[at].1,
            cx.unit.text(parameter.keys[at].0)
        ));
        ui.painter().circle_filled(centre, if grip.hovered() { 4.0 } else { 2.5 }, color);
        if grip.clicked() || grip.drag_started() {
            cx.act(Focus::Parameter(id));
        }
        if grip.secondary_clicked() {
            let parameter = edited.get_or_insert_with(|| parameter.clone());
            parameter.value = parameter.keys.remove(at).1;
        } else if let Some((time_s, value)) = grip.interact_pointer_pos().filter(|_| grip.dragged()).map(key_at) {
            let earliest_s = parameter.keys[..at].last().map_or(f64::MIN, |key| key.0);
            let latest_s = parameter.keys.get(at + 1).map_or(f64::MAX, |key| key.0);
            edited.get_or_insert_with(|| parameter.clone()).keys[at] = (time_s.clamp(earliest_s, latest_s), value);
        }
    }
    if let Some(parameter) = edited.filter(|it| it != parameter) {
        cx.act(Change::Parameter(id, ParameterSpec { parameter, drive: spec.drive }));
    }
}
