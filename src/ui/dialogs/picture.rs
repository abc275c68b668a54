//! File > Save a picture.

use egui::{Button, Checkbox, Grid, Ui};

use super::answers::{self, Outcome};
use crate::model::counted;
use crate::scene::{self, Framing, PictureKind, PictureRequest};
use crate::session::{FileAction, Picture, Purpose, Stage, Task};
use crate::ui::{Cx, widgets};

const KINDS: [(PictureKind, &str, &str); 5] = [
    (PictureKind::Still, "PNG", "The present pose, as the viewport shows it."),
    (PictureKind::Gif, "GIF", "It loops for ever."),
    (PictureKind::Video, "MP4", "It needs ffmpeg."),
    (PictureKind::Frames, "Frames", "Each is a numbered PNG file."),
    (PictureKind::Sheet, "Sheet", "A pose from every clip, with its name."),
];

pub fn first_choices(stage: &Stage) -> Picture {
    let request = PictureRequest {
        names: stage.look.bones.names && stage.look.bones.visible,
        legend: true,
        ..usual_request(PictureKind::Still, stage)
    };
    Picture { request, transparent: false, holds_pose: false }
}

/// In the viewport's shape, so that the picture holds what that does.
fn usual_request(kind: PictureKind, stage: &Stage) -> PictureRequest {
    let aspect = (stage.viewport.size.x / stage.viewport.size.y.max(1.0)).clamp(0.25, 4.0);
    let of_height = |height: u32| [2 * (0.5 * aspect * height as f32).round() as u32, height];
    let size = match kind {
        PictureKind::Still => of_height(1080),
        PictureKind::Gif => of_height(400),
        PictureKind::Video | PictureKind::Frames => of_height(720),
        PictureKind::Sheet => scene::sheet_size(stage.model().clips.len()),
    };
    PictureRequest::new(kind, size)
}

pub fn ui(ui: &mut Ui, picture: &mut Picture, cx: &mut Cx<'_>) -> Outcome {
    ui.set_width(360.0);
    ui.heading("Save a picture");
    ui.add_space(4.0);
    Grid::new("picture").num_columns(2).min_col_width(76.0).show(ui, |ui| choices_ui(ui, picture, cx.stage));
    let (kind, timing) = (picture.request.kind, picture.timing(&cx.stage.character));
    let length = format!("{} in {:.2} s. ", counted(timing.frames, "frame"), timing.duration_s);
    let about = KINDS.iter().find(|it| it.0 == kind).map_or("", |it| it.2);
    widgets::hint(ui, &format!("{}{about}", if kind.moves() { &length } else { "" }));
    answers::ui(ui, [("Save…", FileAction::Choose(Purpose::Write(Task::Picture(*picture))))], cx)
}

/// Every kind has the same rows, so that nothing moves from under the pointer.
fn choices_ui(ui: &mut Ui, Picture { request, transparent, holds_pose }: &mut Picture, stage: &Stage) {
    row(ui, "Kind", true, |ui| {
        for (kind, name, _) in KINDS {
            let possible = kind != PictureKind::Sheet || !stage.model().clips.is_empty();
            if ui.add_enabled(possible, Button::new(name).selected(request.kind == kind)).clicked()
                && request.kind != kind
            {
                let (turn_s, framing) = (request.turn_s.filter(|_| kind.moves()), request.framing);
                *request = PictureRequest {
                    turn_s,
                    framing,
                    names: request.names,
                    legend: request.legend,
                    ..usual_request(kind, stage)
                };
                *transparent &= kind != PictureKind::Video;
            }
        }
    });
    let kind = request.kind;
    row(ui, "Size", true, |ui| {
        let ([width, height], sides) = (&mut request.size, 1..=kind.longest_side_px());
        ui.add(widgets::number(width, sides.clone(), 4.0)).accessible_name("Width");
        ui.weak("×");
        ui.add(widgets::number(height, sides, 4.0)).accessible_name("Height");
        ui.weak("pixels");
    });
    row(ui, "Background", kind != PictureKind::Video, |ui| _ = ui.checkbox(transparent, "Transparent"));
    row(ui, "Write on it", true, |ui| {
        ui.checkbox(&mut request.names, "Joint names");
        let legend =
            ui.add_enabled(stage.look.shading.mode.ramp().is_some(), Checkbox::new(&mut request.legend, "Legend"));
        legend.on_disabled_hover_text("This shading has no legend");
    });
    row(ui, "Camera", kind != PictureKind::Sheet, |ui| {
        let mut framed = request.framing.is_some();
        ui.checkbox(&mut framed, "Move to fit everything in");
        request.framing = framed.then(Framing::default);
    });
    row(ui, "Rate", kind.moves(), |ui| {
        let rate = widgets::number(&mut request.fps, 1.0..=kind.most_fps(), 0.2).max_decimals(0);
        ui.add(rate).accessible_name("Frames a second");
        ui.weak("frames a second");
    });
    row(ui, "Turntable", kind.moves(), |ui| {
        let (mut turns, mut turn_s) = (request.turn_s.is_some(), request.turn_s.unwrap_or(scene::TURN_S));
        ui.checkbox(&mut turns, "Go round in");
        let time = widgets::number(&mut turn_s, 0.1..=3600.0, 0.05).max_decimals(1).suffix(" s");
        ui.add_enabled(turns, time).accessible_name("Time of a turn");
        ui.add_enabled(turns, Checkbox::new(holds_pose, "Hold the pose"));
        request.turn_s = turns.then_some(turn_s);
    });
}

fn row(ui: &mut Ui, name: &str, enabled: bool, controls_ui: impl FnOnce(&mut Ui)) {
    ui.weak(name);
    ui.add_enabled_ui(enabled, |ui| ui.horizontal(controls_ui));
    ui.end_row();
}
