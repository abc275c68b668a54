//! The Curves view: the clip's channels, plotted under the timeline's ruler, which does the zooming and seeking.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use egui::{Align2, Color32, Label, Rect, Response, RichText, ScrollArea, Sense, Ui, UiBuilder, pos2, vec2};
use egui_plot::{Line, Plot, PlotBounds, PlotPoint, Points};

use super::ruler::{self, Scale};
use crate::document::{self, node_label};
use crate::model::{ClipId, Model, NodeId, PartId};
use crate::scene::curves::{self, Curve, Property, Sample};
use crate::session::{Focus, Stage};
use crate::ui::{Cx, theme, widgets};

const CHOICES_WIDTH: f32 = 112.0;
/// The choices and the legend, left of the plot.
pub const HEADER_WIDTH: f32 = CHOICES_WIDTH + 176.0;
/// Keys closer than this many points on average would hide their line, so they are left out.
const KEY_GAP: f32 = 3.0;
const MOST_READ_OUT: usize = 8;

/// Each with its name and unit.
const PROPERTIES: [(Property, &str, &str); 6] = [
    (Property::Translation, "Translation", ""),
    (Property::Rotation, "Rotation", "°"),
    (Property::Quaternion, "Quaternion", ""),
    (Property::Scale, "Scale", ""),
    (Property::AngularSpeed, "Angular speed", "°/s"),
    (Property::Morphs, "Morph weights", ""),
];
/// The first three are those of the axes.
const COLORS: [Color32; 8] = [
    Color32::from_rgb(255, 116, 100),
    Color32::from_rgb(140, 222, 130),
    Color32::from_rgb(112, 150, 255),
    Color32::from_rgb(240, 220, 110),
    Color32::from_rgb(220, 136, 230),
    Color32::from_rgb(90, 216, 216),
    Color32::from_rgb(255, 170, 90),
    Color32::from_rgb(200, 200, 210),
];

#[derive(Default)]
pub struct State {
    /// Whether the Clip transport mode is shown as curves.
    pub open: bool,
    property: Property,
    /// By name, so that a curve stays hidden from joint to joint.
    hidden: BTreeSet<String>,
    /// What `curves` were made from.
    model: Weak<Model>,
    subject: Option<(ClipId, Property, Option<NodeId>, Option<PartId>)>,
    curves: Vec<Curve>,
    labels: Vec<document::Label>,
    /// The stretch of time and the width in pixels that `drawn` was thinned for.
    window: Option<([f64; 2], usize)>,
    /// The line and the keys of each curve.
    drawn: Vec<[Vec<PlotPoint>; 2]>,
}

impl State {
    fn update(&mut self, stage: &Stage) {
        let part = if let Focus::Part(part) = stage.selection.focus { Some(part) } else { None };
        let subject = stage.transport().main_clip().map(|clip| (clip, self.property, stage.selection.joint, part));
        let (model, weak) = (stage.model(), Arc::downgrade(&stage.document().built.model));
        if self.subject != subject || !self.model.ptr_eq(&weak) {
            let made =
                subject.map(|(clip, it, node, part)| curves::curves(model, &model.clips[clip.0], it, node, part));
            (self.model, self.subject, self.curves, self.window) = (weak, subject, made.unwrap_or_default(), None);
            self.labels = document::labels(self.curves.iter().map(|curve| &curve.name));
        }
    }

    fn thin(&mut self, range_s: [f64; 2], width: f32, pixels_per_point: f32) {
        let window = (range_s, (width * pixels_per_point) as usize);
        if self.window.replace(window) != Some(window) {
            let plotted = |points: &[Sample]| points.iter().map(|&point| point.into()).collect();
            let thin = |curve: &Curve| {
                let keys = Some(curves::within(&curve.keys, range_s)).filter(|it| it.len() as f32 * KEY_GAP < width);
                [plotted(&curve.thinned(range_s, window.1)), plotted(keys.unwrap_or_default())]
            };
            self.drawn = self.curves.iter().map(thin).collect();
        }
    }

    fn shown(&self) -> impl Iterator<Item = (usize, &Curve)> {
        self.curves.iter().enumerate().filter(|(_, curve)| !self.hidden.contains(&curve.name))
    }

    fn name_and_unit(&self) -> (&'static str, &'static str) {
        PROPERTIES.iter().find(|it| it.0 == self.property).map_or(("", ""), |it| (it.1, it.2))
    }

    fn read_out(&self, curve: &Curve, time_s: f64) -> String {
        let unit = self.name_and_unit().1;
        widgets::decimal_text(curve.value_at(time_s), if unit.is_empty() { 3 } else { 1 }) + unit
    }
}

fn color(index: usize) -> Color32 {
    theme::ink(COLORS[index % COLORS.len()])
}

/// `rects` are the header's and the plot's. `timeline` lies under the plot, and takes the pointer.
pub fn ui(
    ui: &mut Ui,
    state: &mut State,
    [header, plot]: [Rect; 2],
    (timeline, scale): (&Response, &Scale),
    cx: &Cx<'_>,
) {
    let (stage, transport) = (cx.stage, cx.stage.transport());
    let (choices, legend) = header.split_left_right_at_x(header.left() + CHOICES_WIDTH);
    choices_ui(&mut ui.new_child(UiBuilder::new().id_salt("choices").max_rect(choices)), state);
    state.update(stage);
    if state.curves.is_empty() {
        let text = Label::new(RichText::new(advice(state, stage)).weak());
        ui.place(plot.shrink(12.0), text.sense(Sense::hover()));
        return;
    }
    // A blend shows its heaviest clip, stretched to the blend's length.
    let clip_s = transport.main_clip().map_or(0.0, |clip| f64::from(stage.model().clips[clip.0].duration_s));
    let pace = Some(clip_s / transport.duration_s()).filter(|it| it.is_normal() && (it - 1.0).abs() > 1e-6);
    let pace = pace.unwrap_or(1.0);
    let legend = UiBuilder::new().id_salt("legend").max_rect(legend.shrink2(vec2(6.0, 0.0)));
    legend_ui(&mut ui.new_child(legend), state, transport.position_s() * pace, stage);

    let range_s = [plot.left(), plot.right()].map(|x| scale.time_of(x) * pace);
    state.thin(range_s, plot.width(), ui.pixels_per_point());
    plot_ui(&mut ui.new_child(UiBuilder::new().id_salt("plot").max_rect(plot)), state, plot, range_s);

    if let Some(pointer) = timeline.hover_pos().filter(|at| plot.contains(*at) && !timeline.dragged()) {
        let time_s = scale.time_of(pointer.x).clamp(0.0, transport.duration_s());
        ui.painter().vline(scale.x_of(time_s), plot.y_range(), (1.0, theme::weak()));
        egui::Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), timeline.id, egui::PopupAnchor::Pointer)
            .gap(14.0)
            .show(|ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                ui.label(cx.unit.text(time_s));
                let mut shown: Vec<_> = state.shown().collect();
                if shown.len() > MOST_READ_OUT {
                    let size = |curve: &Curve| curve.value_at(time_s * pace).abs();
                    shown.sort_by(|a, b| size(b.1).total_cmp(&size(a.1)));
                }
                for (index, curve) in shown.into_iter().take(MOST_READ_OUT) {
                    ui.colored_label(color(index), format!("{}  {}", curve.name, state.read_out(curve, time_s * pace)));
                }
            });
    }
}

fn choices_ui(ui: &mut Ui, state: &mut State) {
    ui.spacing_mut().item_spacing.y = 0.0;
    for (property, name, _) in PROPERTIES {
        let row = widgets::row(ui, CHOICES_WIDTH, name, state.property == property, Sense::CLICK);
        widgets::fitted_text(ui.painter(), row.rect.shrink2(vec2(6.0, 0.0)), name, theme::body(), theme::text());
        if row.clicked() {
            state.property = property;
            state.hidden.clear();
        }
    }
}

/// Why there is nothing to plot, and what to do about it.
fn advice(state: &State, stage: &Stage) -> String {
    let Some((clip, property, node, part)) = state.subject else { return "This model has no clips.".to_owned() };
    let (model, name) = (stage.model(), widgets::clip_label(stage.model(), clip));
    let keyed = |node| model.clips[clip.0].channels.iter().any(|channel| channel.node() == node);
    match (property, node) {
        (Property::Morphs, _) if part.is_some() && keyed(None) => {
            format!("{name} keys no morph of this part. Press Escape to see those of every part.")
        }
        (Property::Morphs, _) => format!("{name} keys no morph weights. Choose another clip or property."),
        (_, None) => {
            "Select a joint to see its curves: click it in the Skeleton tree, or on the model's bones.".to_owned()
        }
        (_, Some(node)) if keyed(Some(node)) => {
            let turns = matches!(property, Property::Quaternion | Property::AngularSpeed);
            let what = if turns { "rotation".to_owned() } else { state.name_and_unit().0.to_lowercase() };
            format!("{name} does not key the {what} of {}. Choose another property.", node_label(model, node))
        }
        (_, Some(node)) => format!("{name} does not key {}. Choose another joint or clip.", node_label(model, node)),
    }
}

/// Each curve's value at the playhead. A click hides it, and the plot fits the rest.
fn legend_ui(ui: &mut Ui, state: &mut State, time_s: f64, stage: &Stage) {
    ui.spacing_mut().item_spacing.y = 0.0;
    if let Some(node) = stage.selection.joint.filter(|_| state.property != Property::Morphs) {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), theme::ROW_HEIGHT), Sense::hover());
        let name = &stage.document().keys().labels.joints[node.0];
        widgets::fitted_label(ui.painter(), rect.shrink2(vec2(4.0, 0.0)), name, theme::body(), theme::joint());
    }
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, theme::ROW_HEIGHT, state.curves.len(), |ui, rows| {
        for index in rows {
            let curve = &state.curves[index];
            let row = widgets::row(ui, ui.available_width(), &format!("Curve {}", curve.name), false, Sense::CLICK);
            let (rect, hidden) = (row.rect.shrink2(vec2(4.0, 0.0)), state.hidden.contains(&curve.name));
            let (ink, text) = if hidden { (theme::line(), theme::weak()) } else { (color(index), theme::text()) };
            ui.painter().circle_filled(rect.left_center() + vec2(4.0, 0.0), 4.0, ink);
            let (value, font) = (state.read_out(curve, time_s), egui::FontId::monospace(11.5));
            let value =
                ui.painter().text(rect.right_center() - vec2(4.0, 0.0), Align2::RIGHT_CENTER, value, font, text);
            let name = rect.with_min_x(rect.left() + 14.0).with_max_x(value.left() - 4.0);
            widgets::fitted_label(ui.painter(), name, &state.labels[index], theme::body(), text);
            let row = row.on_hover_text(format!("{} {}", if hidden { "Show" } else { "Hide" }, curve.name));
            if row.clicked() && !state.hidden.remove(&curve.name) {
                state.hidden.insert(curve.name.clone());
            }
        }
    });
}

/// The values that are in view fill the height.
fn plot_ui(ui: &mut Ui, state: &State, rect: Rect, [from_s, to_s]: [f64; 2]) {
    let values = state.shown().flat_map(|(index, _)| &state.drawn[index][0]).map(|point| point.y);
    let Some((low, high)) = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
        return;
    };
    // Rounding in a constant channel is not blown up to look like motion.
    let least = (1e-3 * high.abs().max(low.abs())).max(if state.name_and_unit().1.is_empty() { 2e-3 } else { 1.0 });
    let (middle, reach) = (low.midpoint(high), 0.58 * (high - low).max(least));
    let (low, high) = (middle - reach, middle + reach);

    let step = ruler::round_step(2.0 * reach * 22.0 / f64::from(rect.height().max(22.0)));
    let marks = ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|mark| mark as f64 * step);
    let marks: Vec<_> =
        marks.map(|it| (it, rect.top() + rect.height() * ((high - it) / (high - low)) as f32)).collect();
    for &(value, y) in &marks {
        ui.painter().hline(rect.x_range(), y, (1.0, if value == 0.0 { theme::line() } else { theme::panel() }));
    }
    let plot = Plot::new("curves").width(rect.width()).height(rect.height()).sense(Sense::hover());
    let plot = plot.show_axes(false).show_grid(false).show_background(false).show_x(false).show_y(false);
    let plot = plot.allow_zoom(false).allow_scroll(false).allow_drag(false).allow_boxed_zoom(false);
    plot.show_crosshair(false).show(ui, |plot| {
        plot.set_plot_bounds(PlotBounds::from_min_max([from_s, low], [to_s, high]));
        for (index, _) in state.shown() {
            let [line, keys] = &state.drawn[index];
            // A band joins the extremes of each column, which suits only a line that has points in all of them.
            let dense = keys.is_empty() && line.len() as f32 > 2.0 * rect.width();
            plot.line(Line::new("", &line[..]).allow_band(dense).color(color(index)).width(1.5).allow_hover(false));
            plot.points(Points::new("", &keys[..]).color(color(index)).radius(2.5).allow_hover(false));
        }
    });
    let (painter, decimals) = (ui.painter().with_clip_rect(rect), (-step.log10().floor()).max(0.0) as usize);
    for (value, y) in marks.into_iter().filter(|(_, y)| rect.y_range().shrink(6.0).contains(*y)) {
        let text = painter.layout_no_wrap(
            widgets::decimal_text(value, decimals) + state.name_and_unit().1,
            theme::small(),
            theme::weak(),
        );
        let place = Align2::LEFT_CENTER.anchor_size(pos2(rect.left() + 3.0, y), text.size());
        painter.rect_filled(place, 2.0, theme::well().gamma_multiply(0.8));
        painter.galley(place.min, text, theme::weak());
    }
}
