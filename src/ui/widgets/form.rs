//! The rows and pickers that editors are made of.

use egui::{Align, ComboBox, Layout, PopupCloseBehavior, Response, Ui, vec2};
use glam::Vec3;

use super::basic::{fitted, number, row_label};
use super::icons::{self, Icon};
use super::names::{clip_key_label, joint_key_label};
use super::picker::{Item, Picker};
use crate::anim::{Ease, Setup, Wait};
use crate::document::{ClipKey, Id, Key, Keyed, Keys, Label};
use crate::model::{ClipId, NodeId, escape_controls};
use crate::session::{Action, Toggle};
use crate::ui::commands::Command;
use crate::ui::{Cx, theme};

const NAME_WIDTH: f32 = 72.0;

/// A named row. The response that `control` returns takes the name, and `meaning` as its tooltip.
pub fn row(ui: &mut Ui, name: &str, meaning: &str, control: impl FnOnce(&mut Ui) -> Response) {
    ui.push_id(name, |ui| {
        ui.horizontal(|ui| {
            ui.allocate_ui_with_layout(
                vec2(NAME_WIDTH, theme::ROW_HEIGHT),
                Layout::left_to_right(Align::Center),
                |ui| {
                    ui.set_min_width(NAME_WIDTH);
                    ui.weak(name).on_hover_text(meaning);
                },
            );
            control(ui).accessible_name(name).on_hover_text(meaning);
        })
    });
}

/// A drop-down list that is `width` wide whatever it shows.
pub fn choice<T: PartialEq, S: Into<Label>>(
    ui: &mut Ui,
    name: &str,
    width: f32,
    current: &mut T,
    choices: impl IntoIterator<Item = (T, S)>,
) -> Response {
    let (mut values, items): (Vec<T>, Vec<Item>) =
        choices.into_iter().map(|(value, label)| (value, Item { label: label.into(), aside: String::new() })).unzip();
    let at = values.iter().position(|value| value == current);
    let shown = at.map(|at| fitted(ui.painter(), &items[at].label, &theme::body(), width - 34.0)).unwrap_or_default();
    let whole = at.map(|at| &items[at].label.whole).filter(|whole| **whole != shown);
    let list = ComboBox::from_id_salt(name).selected_text(shown).width(width).height(f32::INFINITY).truncate();
    let id = ui.scope_id().with(("picker", name));
    let mut picker: Picker = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    let shown = ui.allocate_ui(vec2(width, theme::ROW_HEIGHT), |ui| {
        list.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, |ui| {
            ui.set_width(width.max(if items.len() > 8 { 230.0 } else { 130.0 }));
            match picker.ui(ui, "Type to search", &items, at) {
                Some(picked) => {
                    *current = values.swap_remove(picked);
                    ui.close();
                }
                None => _ = ui.data_mut(|data| data.insert_temp(id, picker)),
            }
        })
    });
    whole.into_iter().fold(shown.inner.response.accessible_name(name), Response::on_hover_text)
}

pub fn choice_row<T: PartialEq, S: Into<Label>>(
    ui: &mut Ui,
    name: &str,
    meaning: &str,
    current: &mut T,
    choices: impl IntoIterator<Item = (T, S)>,
) {
    row(ui, name, meaning, |ui| choice(ui, name, ui.available_width(), current, choices));
}

/// Every clip of the model, for a [`choice`] that stands at `current`. That keeps its key, and is listed even if missing.
pub fn clips(keys: &Keys, current: Option<&ClipKey>) -> Vec<(ClipKey, Label)> {
    let found = current.and_then(|key| ClipId::find(key, keys));
    let missing = current.filter(|_| found.is_none()).map(|key| (key.clone(), clip_key_label(keys, key).into()));
    let listed = (0..keys.model().clips.len()).map(ClipId).map(|clip| {
        let key = current.filter(|_| found == Some(clip)).cloned().unwrap_or_else(|| clip.key(keys));
        (key, keys.labels.clips[clip.0].clone())
    });
    missing.into_iter().chain(listed).collect()
}

/// A list of `joints`, after an entry for no joint that is called `none`. A key that leads nowhere is listed too.
pub fn joint_choice(
    ui: &mut Ui,
    name: &str,
    width: f32,
    keys: &Keys,
    key: &mut Option<Key>,
    none: &str,
    joints: impl Iterator<Item = NodeId>,
) -> Response {
    #[derive(Clone, Copy, PartialEq)]
    enum Entry {
        None,
        Current,
        Other(NodeId),
    }
    let found = key.as_ref().and_then(|key| NodeId::find(key, keys));
    let entry_of = |joint: NodeId| if found == Some(joint) { Entry::Current } else { Entry::Other(joint) };
    let mut entries = vec![(Entry::None, Label::new(none))];
    entries.extend(joints.map(|joint| (entry_of(joint), keys.labels.joints[joint.0].clone())));
    if let Some(key) = key.as_ref().filter(|_| entries.iter().all(|(entry, _)| *entry != Entry::Current)) {
        entries.insert(1, (Entry::Current, joint_key_label(keys, key).into()));
    }
    let mut entry = if key.is_some() { Entry::Current } else { Entry::None };
    let response = choice(ui, name, width, &mut entry, entries);
    match entry {
        Entry::None => *key = None,
        Entry::Current => {}
        Entry::Other(joint) => *key = Some(joint.key(keys)),
    }
    response
}

/// What a switch can wait for: nothing, the end, or any of the setup's marker names.
pub fn waits(setup: &Setup, wait: &Option<Wait>) -> Vec<(Option<Wait>, String)> {
    let mut names: Vec<&str> = setup.markers.iter().map(|marker| marker.name.as_str()).collect();
    names.retain(|name| ![Wait::NOW, Wait::END].contains(name));
    names.sort_unstable();
    names.dedup();
    // The default differs from "now" only where there is a blend-out marker.
    let differs = names.contains(&crate::anim::Marker::BLEND_OUT) || *wait == Some(Wait::Now);
    let at_once = if differs { vec![(None, "at blend-out"), (Some(Wait::Now), "now")] } else { vec![(None, "now")] };
    let fixed =
        at_once.into_iter().chain([(Some(Wait::End), "at the end")]).map(|(wait, text)| (wait, text.to_owned()));
    names.retain(|&name| name != crate::anim::Marker::BLEND_OUT || *wait == Some(Wait::Marker(name.to_owned())));
    let marked =
        names.into_iter().map(|name| (Some(Wait::Marker(name.to_owned())), format!("at {}", escape_controls(name))));
    let mut choices: Vec<(Option<Wait>, String)> = fixed.chain(marked).collect();
    if let Some(Wait::Marker(name)) = wait.as_ref().filter(|_| choices.iter().all(|(known, _)| known != wait)) {
        choices.push((wait.clone(), format!("at {} (missing)", escape_controls(name))));
    }
    choices
}

/// A slider that fills the row, with its value beside it to type in.
pub fn slider(ui: &mut Ui, name: &str, value: &mut f32, range: std::ops::RangeInclusive<f32>) -> Response {
    ui.spacing_mut().slider_width = (ui.available_width() - 58.0).max(30.0);
    let (least, step) = (range.start().min(0.0), f64::from(range.end() - range.start()) / 200.0);
    let bar = egui::Slider::new(value, range).clamping(egui::SliderClamping::Edits).smart_aim(false).show_value(false);
    let bar = ui.add(bar).accessible_name(name);
    if bar.changed() {
        *value = (*value * 100.0).round() / 100.0;
    }
    ui.add(number(value, least..=1e6, step).fixed_decimals(2)).accessible_name(format!("{name} as a number"));
    bar
}

/// `step` is how far a point of dragging moves it.
pub fn point(ui: &mut Ui, name: &str, point: &mut Vec3, step: f32) -> Response {
    ui.spacing_mut().item_spacing.x = 3.0;
    let size = vec2((ui.available_width() - 8.0) / 3.0, theme::ROW_HEIGHT);
    let [x, _, _] = [0, 1, 2].map(|axis| {
        let decimals = if point[axis].abs() < 10.0 { 2 } else { 0 };
        let field =
            number(&mut point[axis], -1e9..=1e9, f64::from(step)).min_decimals(decimals).max_decimals(decimals + 1);
        ui.add_sized(size, field).accessible_name(format!("{name} {}", ["X", "Y", "Z"][axis]))
    });
    x
}

/// A field that changes `text` only once the typing is over, since the letters on the way may be no valid value.
pub fn settled_text(ui: &mut Ui, owner: Id, hint: &str, text: &mut String) -> Response {
    let id = ui.scope_id().with(owner);
    let mut typed: String = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| text.clone());
    let field = ui.add(egui::TextEdit::singleline(&mut typed).id(id).hint_text(hint));
    if field.lost_focus() && !ui.input(|input| input.key_pressed(egui::Key::Escape)) {
        typed.trim().clone_into(text);
    }
    let is_typing = field.has_focus();
    ui.data_mut(|data| if is_typing { _ = data.insert_temp(id, typed) } else { data.remove::<String>(id) });
    field
}

pub fn fade_row(ui: &mut Ui, name: &str, fade_s: &mut f64, ease: &mut Ease, cx: &Cx<'_>) {
    row(ui, name, "How long it takes to replace the clip before it", |ui| {
        let field = ui.add(cx.unit.field(fade_s, super::time::MOST_S));
        choice(ui, "Ease", ui.available_width(), ease, [(Ease::Linear, "linear"), (Ease::Smooth, "smooth")]);
        field
    });
}

/// Every parameter, after an entry for none that is called `none`.
pub fn parameters(cx: &Cx<'_>, none: &str) -> Vec<(Option<String>, String)> {
    let names = cx.playback().parameters.values().map(|it| &it.parameter.name);
    [(None, none.to_owned())].into_iter().chain(names.map(|name| (Some(name.clone()), escape_controls(name)))).collect()
}

/// The parameter that multiplies the number in the row above. It shows only once there are parameters.
pub fn factor_row(ui: &mut Ui, name: &str, parameter: &mut Option<String>, cx: &Cx<'_>) {
    if !cx.playback().parameters.is_empty() {
        choice_row(ui, name, "A parameter that multiplies it", parameter, parameters(cx, "no parameter"));
    }
}

/// A box that shows one of the stage's switches, and flips it.
pub fn toggle_box(ui: &mut Ui, name: &str, toggle: Toggle, cx: &mut Cx<'_>) -> Response {
    let response = ui.checkbox(&mut cx.stage.is_on(toggle), name);
    if response.changed() {
        cx.act(toggle);
    }
    response
}

pub fn delete_button(ui: &mut Ui, cx: &mut Cx<'_>) {
    if ui.button("Delete").on_hover_text("Remove it (Delete)").clicked() {
        cx.run(Command::Delete);
    }
}

/// For the blend that the Clip view plays.
pub fn take_to_mix_button(ui: &mut Ui, cx: &mut Cx<'_>) {
    if ui.button("To Mix").on_hover_text("Play this blend on a new layer of the Mix view").clicked() {
        cx.act(Action::TakeBlendToMix);
    }
}

/// A line of text after a cross that is called `name`. Returns whether that was clicked.
pub fn removable_row(ui: &mut Ui, name: &str, text: impl Into<Label>) -> bool {
    let row = ui.horizontal(|ui| {
        let removed = icons::quiet_button(ui, Icon::Cross, name).clicked();
        let label: Label = text.into();
        let (rect, text) = ui.allocate_exact_size(vec2(ui.available_width(), theme::ROW_HEIGHT), egui::Sense::hover());
        text.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, &label.whole));
        row_label(ui, text, rect, &label, theme::text());
        removed
    });
    row.inner
}
