//! A contact sheet: a pose from each clip, with its name and length.

use std::path::Path;

use egui::pos2;
use glam::Vec3;
use image::{Rgba, RgbaImage, imageops};

use super::canvas::Canvas;
use super::error::{Error, OutputFault, in_file, report};
use super::lettering::Lettering;
use super::png;
use super::subject::Subject;
use crate::anim;
use crate::import::Progress;
use crate::model::{ClipId, Model, Palette, Pose, escape_controls};
use crate::scene::{BoneShapes, Camera, Extras, PictureRequest, SHEET_GAP_PX, sheet_size};

const SMALLEST_CELL_PX: u32 = 48;
const MOUNT: [u8; 4] = [30, 32, 37, 255];
const NAME: [u8; 3] = [232, 235, 240];
const LENGTH: [u8; 3] = [148, 154, 167];

/// The columns that give the largest squares, and the size of a cell with the gap before it.
fn layout(clips: u32, size: [u32; 2]) -> (u32, [u32; 2]) {
    let [width, height] = size.map(|side| side.saturating_sub(SHEET_GAP_PX));
    let layouts = (1..=clips).rev().map(|columns| (columns, [width / columns, height / clips.div_ceil(columns)]));
    layouts.max_by_key(|(_, [width, height])| *width.min(height)).unwrap_or_default()
}

fn pose(model: &Model, clip: ClipId, time_s: f32, palette: &mut Palette) {
    let mut pose = Pose::default();
    anim::sample(model, clip, time_s, &mut pose);
    palette.update(model, &pose);
}

/// When the joints are furthest from where they start, travel aside: the peak of a blow, or the end of a fall.
fn telling_time_s(model: &Model, shapes: &BoneShapes, clip: ClipId, palette: &mut Palette) -> f32 {
    let mut shape_at = |time_s: f32| {
        pose(model, clip, time_s, palette);
        let joints: Vec<Vec3> = shapes.joint_positions(palette).collect();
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
    request: &PictureRequest,
    path: &Path,
    progress: &Progress,
) -> Result<(), Error> {
    let (mut palette, document, mut view) = ((subject.frame_at)(0.0).palette, subject.document, subject.view.clone());
    let (model, [width, height]) = (document.model(), request.size);
    let (count, (columns, [cell_width, cell_height])) =
        (model.clips.len(), layout(model.clips.len() as u32, request.size));
    if count == 0 {
        return Err(Error::NoClips { title: document.title() });
    } else if cell_width.min(cell_height) < SMALLEST_CELL_PX {
        return Err(in_file(path)(OutputFault::SheetTooSmall {
            size: request.size,
            clips: count,
            usual: sheet_size(count),
        }));
    }
    let caption_px = (cell_width.min(cell_height) / 10).clamp(16, 160);
    let mut lettering = Lettering::new((0.56 * caption_px as f32).max(10.0));
    let [picture_width, picture_height] = [cell_width - SHEET_GAP_PX, cell_height - SHEET_GAP_PX - caption_px];
    canvas.resize([picture_width, picture_height])?;

    let mut shots: Vec<(f32, Camera)> = Vec::new();
    for clip in (0..count).map(ClipId) {
        report(progress, "Framing", 0.0)?;
        let time_s = request
            .sheet_time_s
            .map_or_else(|| telling_time_s(model, subject.shapes, clip, &mut palette), |it| it as f32);
        pose(model, clip, time_s, &mut palette);
        let (points, mut camera) = (subject.points(&palette), view.camera);
        request.framing.unwrap_or_default().aim(&mut camera, &points, canvas.size_px());
        shots.push((time_s, camera));
    }
    // Most clips share one scale, and the few that need more room do not shrink the rest.
    let mut distances: Vec<f32> = shots.iter().map(|(_, camera)| camera.distance).collect();
    distances.sort_by(f32::total_cmp);
    let least_distance = distances[count * 3 / 4];

    let mount = Rgba(if view.background.is_some() { MOUNT } else { [0; 4] });
    let pending = png::write_pending(path, request.size, view.background.is_none(), |rows| {
        let mut rows_left = height;
        for first in (0..count).step_by(columns as usize) {
            let mut band = RgbaImage::from_pixel(width, cell_height, mount);
            for (column, at) in (0..columns).zip(first..count) {
                report(progress, "Drawing", at as f32 / count as f32)?;
                let ((time_s, camera), clip) = (shots[at], &model.clips[at]);
                pose(model, ClipId(at), time_s, &mut palette);
                view.camera = camera;
                view.camera.distance = camera.distance.max(least_distance);
                let picture =
                    canvas.draw_whole(view.scene(subject.actors(&palette, Extras::default()), canvas.size_px()))?;
                let caption = caption(&mut lettering, &clip.name, clip.duration_s, [picture_width, caption_px]);
                let left = i64::from(SHEET_GAP_PX + column * cell_width);
                imageops::replace(&mut band, &picture, left, SHEET_GAP_PX.into());
                imageops::replace(&mut band, &caption, left, (SHEET_GAP_PX + picture_height).into());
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
