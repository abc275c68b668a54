//! A contact sheet of one model: a pose from each clip, with its name and length.

use std::path::Path;

use super::annotation::Annotator;
use super::canvas::Canvas;
use super::error::{Error, report};
use super::poses::{pose, telling_time_s};
use super::sheet::{Cell, Sheet};
use super::subject::Subject;
use crate::document::labels;
use crate::import::Progress;
use crate::model::{ClipId, Severity};
use crate::scene::{Camera, FilmFrame, PictureRequest};

pub(super) fn write(
    canvas: &mut Canvas,
    subject: &mut Subject<'_>,
    request: &PictureRequest,
    path: &Path,
    progress: &Progress,
) -> Result<(), Error> {
    let (mut frame, mut view) = (FilmFrame::new((subject.frame_at)(0.0).palette), subject.view.clone());
    let (model, count) = (subject.document.model(), subject.document.model().clips.len());
    if count == 0 {
        return Err(Error::NoClips { title: subject.document.title() });
    }
    let sheet = Sheet::new(path, request.size, count, "clip", 1)?;
    canvas.resize(sheet.picture_size())?;

    let mut shots: Vec<(f32, Camera)> = Vec::new();
    for clip in (0..count).map(ClipId) {
        report(progress, "Framing", 0.0)?;
        let time_s = request
            .sheet_time_s
            .map_or_else(|| telling_time_s(model, subject.shapes, clip, &mut frame.palette), |it| it as f32);
        pose(model, clip, time_s, &mut frame.palette);
        let mut camera = view.camera;
        request.framing.unwrap_or_default().aim(&mut camera, &subject.points(&frame), canvas.size_px());
        shots.push((time_s, camera));
    }
    // Most clips share one scale, and the few that need more room do not shrink the rest.
    let mut distances: Vec<f32> = shots.iter().map(|(_, camera)| camera.distance).collect();
    distances.sort_by(f32::total_cmp);
    let least_distance = distances[count * 3 / 4];

    let (names, mut annotator) = (labels(model.clips.iter().map(|clip| &clip.name)), Annotator::new(request, canvas));
    view.has_floor = true;
    sheet.write(view.background.is_none(), progress, |at| {
        let (time_s, camera) = shots[at];
        pose(model, ClipId(at), time_s, &mut frame.palette);
        view.camera = camera;
        view.camera.distance = camera.distance.max(least_distance);
        let picture = annotator.picture(canvas, subject, &frame, &view)?;
        let detail = (format!("{:.2} s", model.clips[at].duration_s), Severity::Note);
        Ok(Cell { picture: Ok(picture), name: names[at].clone(), detail })
    })
}
