//! File > Save a picture.

use egui::{Button, Checkbox, Grid, Ui};

use super::{Cx, Dialog, Panels, dialogs, widgets};
use crate::capture::{self, Framing, Kind, Order};
use crate::model::counted;
use crate::viewer::{Picture, Purpose, Request, Task, Viewer};

const KINDS: [(Kind, &str, &str); 5] = [
    (Kind::Still, "PNG", "The present pose, as the viewport shows it."),
    (Kind::Gif, "GIF", "It loops for ever."),
    (Kind::Video, "MP4", "It needs ffmpeg."),
    (Kind::Frames, "Frames", "Each is a numbered PNG file."),
    (Kind::Sheet, "Sheet", "A pose from every clip, with its name."),
];

/// Starts from the choices that were last made.
pub fn open(panels: &mut Panels, cx: &Cx<'_>) {
    let first = || Picture { order: usual_order(Kind::Still, cx.viewer), transparent: false, holds_pose: false };
    panels.dialog = Some(Dialog::Picture(panels.picture.unwrap_or_else(first)));
}

/// In the viewport's shape, so that the picture holds what that does.
fn usual_order(kind: Kind, viewer: &Viewer) -> Order {
    let aspect = (viewer.viewport().x / viewer.viewport().y.max(1.0)).clamp(0.25, 4.0);
    let of_height = |height: u32| [2 * (0.5 * aspect * height as f32).round() as u32, height];
    let size = match kind {
        Kind::Still => of_height(1080),
        Kind::Gif => of_height(400),
        Kind::Video | Kind::Frames => of_height(720),
        Kind::Sheet => capture::sheet_size(viewer.model().clips.len()),
    };
    Order::new(kind, size)
}

/// Returns whether it is done.
pub fn ui(ui: &mut Ui, picture: &mut Picture, cx: &mut Cx<'_>) -> bool {
    ui.set_width(360.0);
    ui.heading("Save a picture");
    ui.add_space(4.0);
    Grid::new("picture").num_columns(2).min_col_width(76.0).show(ui, |ui| choices_ui(ui, picture, cx.viewer));
    let (kind, timing) = (picture.order.kind, picture.timing(cx.viewer));
    let length = format!("{} in {:.2} s. ", counted(timing.frames, "frame"), timing.duration_s);
    let about = KINDS.iter().find(|it| it.0 == kind).map_or("", |it| it.2);
    widgets::hint(ui, &format!("{}{about}", if kind.moves() { &length } else { "" }));
    dialogs::answers_ui(ui, [("Save…", Request::Choose(Purpose::Write(Task::Picture(*picture))))], cx)
}

/// Every kind has the same rows, so that nothing moves from under the pointer.
fn choices_ui(ui: &mut Ui, Picture { order, transparent, holds_pose }: &mut Picture, viewer: &Viewer) {
    row(ui, "Kind", true, |ui| {
        for (kind, name, _) in KINDS {
            let possible = kind != Kind::Sheet || !viewer.model().clips.is_empty();
            if ui.add_enabled(possible, Button::new(name).selected(order.kind == kind)).clicked() && order.kind != kind
            {
                let (turn_s, framing) = (order.turn_s.filter(|_| kind.moves()), order.framing);
                *order = Order { turn_s, framing, ..usual_order(kind, viewer) };
                *transparent &= kind != Kind::Video;
            }
        }
    });
    let kind = order.kind;
    row(ui, "Size", true, |ui| {
        let ([width, height], sides) = (&mut order.size, 1..=kind.longest_side_px());
        ui.add(widgets::number(width, sides.clone(), 4.0)).accessible_name("Width");
        ui.weak("×");
        ui.add(widgets::number(height, sides, 4.0)).accessible_name("Height");
        ui.weak("pixels");
    });
    row(ui, "Background", kind != Kind::Video, |ui| _ = ui.checkbox(transparent, "Transparent"));
    row(ui, "Camera", kind != Kind::Sheet, |ui| {
        let mut framed = order.framing.is_some();
        ui.checkbox(&mut framed, "Move to fit everything in");
        order.framing = framed.then(Framing::default);
    });
    row(ui, "Rate", kind.moves(), |ui| {
        let rate = widgets::number(&mut order.fps, 1.0..=kind.most_fps(), 0.2).max_decimals(0);
        ui.add(rate).accessible_name("Frames a second");
        ui.weak("frames a second");
    });
    row(ui, "Turntable", kind.moves(), |ui| {
        let (mut turns, mut turn_s) = (order.turn_s.is_some(), order.turn_s.unwrap_or(capture::TURN_S));
        ui.checkbox(&mut turns, "Go round in");
        let time = widgets::number(&mut turn_s, 0.1..=3600.0, 0.05).max_decimals(1).suffix(" s");
        ui.add_enabled(turns, time).accessible_name("Time of a turn");
        ui.add_enabled(turns, Checkbox::new(holds_pose, "Hold the pose"));
        order.turn_s = turns.then_some(turn_s);
    });
}

fn row(ui: &mut Ui, name: &str, enabled: bool, controls_ui: impl FnOnce(&mut Ui)) {
    ui.weak(name);
    ui.add_enabled_ui(enabled, |ui| ui.horizontal(controls_ui));
    ui.end_row();
}
