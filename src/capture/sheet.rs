//! A contact sheet: a pose from each clip, with its name and length.

use std::path::Path;

use egui::pos2;
use glam::Vec3;
use image::{Rgba, RgbaImage, imageops};

use super::lettering::Lettering;
use super::{Canvas, Error, Kind, Order, Subject, in_file, png, report};
use crate::anim;
use crate::import::Progress;
use crate::model::{ClipId, Model, Palette, Pose, counted, escape_controls};
use crate::view::{Camera, Rig};

const USUAL_CELL_PX: u32 = 280;
const SMALLEST_CELL_PX: u32 = 48;
const GAP_PX: u32 = 2;
const MOUNT: [u8; 4] = [30, 32, 37, 255];
const NAME: [u8; 3] = [232, 235, 240];
const LENGTH: [u8; 3] = [148, 154, 167];

/// A size that gives each clip a square of a handy size.
pub(crate) fn sheet_size(clips: usize) -> [u32; 2] {
    let rows = ((clips as f32 / 1.6).sqrt().round() as u32).max(1);
    let columns = (clips as u32).div_ceil(rows).max(1);
    let cell_px = USUAL_CELL_PX.min((Kind::Sheet.longest_side_px() - GAP_PX) / columns);
    [columns, rows].map(|cells| cells * cell_px + GAP_PX)
}

/// The columns that give the largest squares, and the size of a cell with the gap before it.
fn layout(clips: u32, size: [u32; 2]) -> (u32, [u32; 2]) {
    let [width, height] = size.map(|side| side.saturating_sub(GAP_PX));
    let layouts = (1..=clips).rev().map(|columns| (columns, [width / columns, height / clips.div_ceil(columns)]));
    layouts.max_by_key(|(_, [width, height])| *width.min(height)).unwrap_or_default()
}

fn pose(model: &Model, clip: ClipId, time_s: f32, palette: &mut Palette) {
    let mut pose = Pose::default();
    anim::sample(model, clip, time_s, &mut pose);
    palette.update(model, &pose);
}

/// When the joints are furthest from where they start, travel aside: the peak of a blow, or the end of a fall.
fn telling_time_s(model: &Model, rig: &Rig, clip: ClipId, palette: &mut Palette) -> f32 {
    let mut shape_at = |time_s: f32| {
        pose(model, clip, time_s, palette);
        let joints: Vec<Vec3> = rig.joint_positions(palette).collect();
        let middle = (joints.iter().sum::<Vec3>() / joints.len() as f32).with_y(0.0);
        joints.into_iter().map(move |joint| joint - middle)
    };
    let start: Vec<Vec3> = shape_at(0.0).collect();
    // The last of equals wins, so a clip that moves no joint is shown halfway.
    let times_s =
        [1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12, 6].map(|step| model.clips[clip.0].duration_s * step as f32 / 12.0);
    let moved = times_s.map(|time_s| (shape_at(time_s).zip(&start).map(|(a, &b)| a.distance(b)).sum::<f32>(), time_s));
    moved.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, time_s)| time_s)
}

pub(super) fn write(
    canvas: &mut Canvas,
    subject: &mut Subject<'_>,
    order: &Order,
    path: &Path,
    progress: &Progress,
) -> Result<(), Error> {
    let (mut palette, Subject { document, rig, view, .. }) = ((subject.moment_at)(0.0).palette, subject);
    let (model, [width, height]) = (&*document.model, order.size);
    let (count, (columns, [cell_width, cell_height])) =
        (model.clips.len(), layout(model.clips.len() as u32, order.size));
    if count == 0 {
        return Err(format!("{}: it has no clips to put on a sheet", document.title()).into());
    } else if cell_width.min(cell_height) < SMALLEST_CELL_PX {
        let [width_px, height_px] = sheet_size(count);
        let clips = counted(count, "clip");
        return Err(in_file(path)(format!("{width}x{height} is too small for {clips}; try {width_px}x{height_px}")));
    }
    let caption_px = (cell_width.min(cell_height) / 10).clamp(16, 160);
    let mut lettering = Lettering::new((0.56 * caption_px as f32).max(10.0));
    let [picture_width, picture_height] = [cell_width - GAP_PX, cell_height - GAP_PX - caption_px];
    canvas.resize([picture_width, picture_height])?;

    let mut shots: Vec<(f32, Camera)> = Vec::new();
    for clip in (0..count).map(ClipId) {
        report(progress, "Framing", 0.0)?;
        let time_s = order.sheet_time_s.map_or_else(|| telling_time_s(model, rig, clip, &mut palette), |it| it as f32);
        pose(model, clip, time_s, &mut palette);
        let (points, mut camera) = (view.points(model, rig, &palette), view.camera);
        order.framing.unwrap_or_default().aim(&mut camera, &points, canvas.size_px());
        shots.push((time_s, camera));
    }
    // Most clips share one scale, and the few that need more room do not shrink the rest.
    let mut distances: Vec<f32> = shots.iter().map(|(_, camera)| camera.distance).collect();
    distances.sort_by(f32::total_cmp);
    let least_distance = distances[count * 3 / 4];

    let on_gpu = canvas.prepare(model, &palette, &canvas.scene(rig, &palette, view))?;
    let mount = Rgba(if view.background.is_some() { MOUNT } else { [0; 4] });
    let pending = png::write_pending(path, order.size, view.background.is_none(), |rows| {
        let mut rows_left = height;
        for first in (0..count).step_by(columns as usize) {
            let mut band = RgbaImage::from_pixel(width, cell_height, mount);
            for (column, at) in (0..columns).zip(first..count) {
                report(progress, "Drawing", at as f32 / count as f32)?;
                let ((time_s, camera), clip) = (shots[at], &model.clips[at]);
                pose(model, ClipId(at), time_s, &mut palette);
                view.camera = camera;
                view.camera.distance = camera.distance.max(least_distance);
                let picture = canvas.draw_whole(&on_gpu, &palette, canvas.scene(rig, &palette, view))?;
                let caption = caption(&mut lettering, &clip.name, clip.duration_s, [picture_width, caption_px]);
                let left = i64::from(GAP_PX + column * cell_width);
                imageops::replace(&mut band, &picture, left, GAP_PX.into());
                imageops::replace(&mut band, &caption, left, (GAP_PX + picture_height).into());
            }
            rows(&band)?;
            rows_left -= cell_height;
        }
        rows(&RgbaImage::from_pixel(width, rows_left, mount))
    })?;
    report(progress, "Finishing", 1.0)?;
    pending.keep().map_err(in_file(path))
}

/// The length gives way to a long name.
fn caption(lettering: &mut Lettering, name: &str, duration_s: f32, [width, height]: [u32; 2]) -> RgbaImage {
    let mut caption = RgbaImage::from_pixel(width, height, Rgba(MOUNT));
    let (margin, middle) = ((height / 4) as f32, (height / 2) as f32);
    let room = width as f32 - 2.0 * margin;
    let [name, length] = [escape_controls(name), format!("{duration_s:.2} s")].map(|text| lettering.line(text, room));
    lettering.paint(&mut caption, &name, pos2(margin, middle), NAME);
    if name.size().x + margin + length.size().x <= room {
        lettering.paint(&mut caption, &length, pos2((margin + room - length.size().x).round(), middle), LENGTH);
    }
    caption
}
