//! One row of the clip list.

use egui::{Align2, Rect, Response, Role, Sense, Slider, Ui, WidgetInfo, vec2};

use crate::document::Keyed;
use crate::model::ClipId;
use crate::session::{Action, Mode, StageAction};
use crate::ui::widgets::icons::{self, Icon};
use crate::ui::{Cx, clip_edits, theme, widgets};

const SLIDER_WIDTH: f32 = 62.0;
const NUMBER_WIDTH: f32 = 40.0;

pub struct Row {
    pub clip: ClipId,
    /// Of the pose now.
    pub share: f32,
    pub is_current: bool,
    pub has_slider: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Click {
    Play,
    /// Adds it to those that play side by side, or takes it out.
    Toggle,
    Range,
}

/// The row fills from the left with the clip's share of the pose, so that a crossfade can be watched.
pub fn ui(ui: &mut Ui, &Row { clip, share, is_current, has_slider }: &Row, cx: &mut Cx<'_>) -> Option<Click> {
    let (label, is_selected) = (&cx.keys().labels.clips[clip.0], cx.stage.selection.clips.contains(&clip));
    ui.spacing_mut().item_spacing.x = 3.0;
    let width = ui.available_width() - if has_slider { SLIDER_WIDTH + NUMBER_WIDTH + 10.0 } else { 0.0 };
    let sense = if cx.stage.transport().mode == Mode::Mix { Sense::click_and_drag() } else { Sense::click() };
    let row = widgets::row(ui, width, &label.whole, is_current || is_selected, sense);
    row.dnd_set_drag_payload(clip.key(cx.keys()));
    if let Some(pointer) = row.interact_pointer_pos().filter(|_| row.dragged()) {
        let above = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, row.id));
        above.text(pointer + vec2(12.0, -10.0), Align2::LEFT_BOTTOM, &label.short, theme::body(), theme::text());
    }
    let filled = if is_selected { 1.0 } else { share.min(1.0) };
    if filled > 0.0 {
        ui.painter().rect_filled(
            row.rect.with_max_x(row.rect.left() + row.rect.width() * filled),
            4.0,
            theme::accent(),
        );
    }
    let mut text = row.rect.shrink2(vec2(6.0, 0.0));
    if has_slider {
        weight_ui(ui, clip, &label.whole, cx);
    } else {
        text.max.x = aside_ui(ui, &row, clip, share, filled > 0.9, cx) - 4.0;
    }
    let row = widgets::row_label(ui, row, text, label, theme::text());
    let modifiers = ui.input(|input| input.modifiers);
    let click = if modifiers.shift {
        Click::Range
    } else if modifiers.command {
        Click::Toggle
    } else {
        Click::Play
    };
    menu_ui(&row, clip, cx).or(row.clicked().then_some(click))
}

fn toggle_ghost(clip: ClipId, cx: &mut Cx<'_>) {
    cx.act(StageAction::GhostClip((cx.stage.overlays.motion.ghost_clip != Some(clip)).then_some(clip)));
}

/// The clip's length, or its share while that is only a part; and its ghost's switch. Returns where those start.
fn aside_ui(ui: &Ui, row: &Response, clip: ClipId, share: f32, is_filled: bool, cx: &mut Cx<'_>) -> f32 {
    let (own, is_ghost) = (&cx.stage.model().clips[clip.0], cx.stage.overlays.motion.ghost_clip == Some(clip));
    let is_part = share > 0.0 && share < 0.995;
    let text = match own.duration_s {
        _ if is_part => format!("{:.0}%", 100.0 * share),
        0.0 => "pose".to_owned(),
        duration_s => cx.unit.at_rate(own.frame_rate).text(duration_s.into()),
    };
    let color = if is_filled || is_part { theme::text() } else { theme::weak() };
    let aside =
        ui.painter().text(row.rect.right_center() - vec2(6.0, 0.0), Align2::RIGHT_CENTER, &text, theme::small(), color);
    ui.interact(aside, row.id.with("aside"), Sense::hover())
        .widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
    if !is_ghost && !row.contains_pointer() {
        return aside.left();
    }
    let place = Rect::from_center_size(
        row.rect.right_center() - vec2(aside.width().max(36.0) + 18.0, 0.0),
        vec2(20.0, theme::ROW_HEIGHT),
    );
    let switch = ui.interact(place, row.id.with("ghost"), Sense::CLICK);
    switch.widget_info(|| WidgetInfo::selected(Role::Button, true, is_ghost, format!("Ghost of {}", own.name)));
    let color = if is_ghost {
        theme::marker(0.0)
    } else if switch.hovered() {
        theme::strong()
    } else {
        theme::weak()
    };
    icons::paint(ui.painter(), Icon::Ghost, place.center(), color);
    if switch.on_hover_text("Show it as a ghost over the clip that plays").clicked() {
        toggle_ghost(clip, cx);
    }
    place.left()
}

fn weight_ui(ui: &mut Ui, clip: ClipId, name: &str, cx: &mut Cx<'_>) {
    let before = cx.stage.transport().weight_of(clip);
    let mut weight = before;
    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    let slider =
        Slider::new(&mut weight, 0.0..=1.0).clamping(egui::SliderClamping::Edits).smart_aim(false).show_value(false);
    if ui.add(slider).accessible_name(format!("Weight of {name}")).changed() {
        weight = (weight * 100.0).round() / 100.0;
    }
    let number = widgets::number(&mut weight, 0.0..=1e6, 0.005).fixed_decimals(2);
    ui.add_sized([NUMBER_WIDTH, theme::ROW_HEIGHT - 2.0], number)
        .accessible_name(format!("Weight of {name} as a number"));
    if weight != before {
        cx.act(Action::SetWeight(clip, weight));
    }
}

fn menu_ui(row: &Response, clip: ClipId, cx: &mut Cx<'_>) -> Option<Click> {
    let mut click = None;
    row.context_menu(|ui| {
        if ui.add(widgets::menu_item("Side by side", cx.stage.selection.clips.contains(&clip), "Ctrl+click")).clicked()
        {
            click = Some(Click::Toggle);
        }
        if ui
            .add(widgets::menu_item("Show as a ghost", cx.stage.overlays.motion.ghost_clip == Some(clip), ""))
            .clicked()
        {
            toggle_ghost(clip, cx);
        }
        ui.separator();
        clip_edits::menu_ui(ui, Some(clip), cx);
    });
    click
}
