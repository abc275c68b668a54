//! Draws a film's frames, while those before are encoded.

use std::f32::consts::TAU;
use std::path::Path;

use image::RgbaImage;

use super::annotation::Annotator;
use super::canvas::Canvas;
use super::colors::Histogram;
use super::error::{Error, OutputFault, in_file, report};
use super::frames::Frames;
use super::framing::{swept_points, turned_points};
use super::gif::Gif;
use super::reel::Reel;
use super::subject::Subject;
use super::video::Video;
use crate::import::Progress;
use crate::scene::{MOST_FRAMES, PictureKind, PictureRequest, Timing};

/// Of the frames that are encoded together. As many again are being drawn.
const BATCH_BYTES: usize = 128 << 20;
/// How many frames a GIF's colours are chosen from.
const SAMPLED_FRAMES: usize = 8;

/// What it takes to draw any frame of one film.
struct Shoot<'a, 'b> {
    canvas: &'a mut Canvas,
    subject: Subject<'b>,
    timing: Timing,
    /// Whether the camera goes once round.
    turns: bool,
    annotator: Annotator,
}

impl Shoot<'_, '_> {
    fn draw(&mut self, frame: usize) -> Result<RgbaImage, Error> {
        let Self { canvas, subject, timing, annotator, .. } = self;
        let (moment, mut view) = ((subject.frame_at)(timing.phase(frame) * subject.duration_s), subject.view.clone());
        view.camera.target += moment.followed;
        if self.turns {
            view.camera.turn(-TAU * frame as f32 / timing.frames as f32);
        }
        annotator.picture(canvas, subject, &moment, &view)
    }

    fn sample_colors(&mut self, progress: &Progress) -> Result<Histogram, Error> {
        let (mut histogram, count) = (Histogram::default(), self.timing.frames.min(SAMPLED_FRAMES));
        for sample in 0..count {
            report(progress, "Choosing colours", 0.0)?;
            histogram.add(&self.draw(sample * self.timing.frames / count)?);
        }
        Ok(histogram)
    }
}

pub(super) fn write(
    canvas: &mut Canvas,
    mut subject: Subject<'_>,
    request: &PictureRequest,
    path: &Path,
    progress: &Progress,
) -> Result<(), Error> {
    let timing @ Timing { frames, duration_s, .. } = Timing::new(request, subject.duration_s);
    if frames > MOST_FRAMES {
        return Err(in_file(path)(OutputFault::TooLong { duration_s, frames }));
    }
    // The video that every player takes has one colour for each two by two pixels.
    let size = request.size.map(|side| side.next_multiple_of(if request.kind == PictureKind::Video { 2 } else { 1 }));
    canvas.resize(size)?;
    if let Some(framing) = request.framing {
        let points = swept_points(&mut subject, frames, progress)?;
        let points = if request.turn_s.is_some() { turned_points(&points) } else { points };
        framing.aim(&mut subject.view.camera, &points, canvas.size_px());
    }

    let (document, background) = (subject.document, subject.view.background);
    let mut shoot =
        Shoot { annotator: Annotator::new(request, canvas), canvas, subject, timing, turns: request.turn_s.is_some() };
    let mut reel: Box<dyn Reel> = match request.kind {
        PictureKind::Gif => Box::new(Gif::new(path, size, timing, shoot.sample_colors(progress)?.colors(background))?),
        PictureKind::Video => Box::new(Video::new(path, size, request.fps)?),
        _ => Box::new(Frames::new(path, frames, background.is_none(), document)?),
    };
    let batch = (BATCH_BYTES / (4 * size[0] as usize * size[1] as usize)).clamp(1, 2 * rayon::current_num_threads());
    let mut drawn = Vec::new();
    for first in (0..frames).step_by(batch) {
        let mut encoded = Ok(());
        drawn = rayon::in_place_scope(|scope| {
            if !drawn.is_empty() {
                scope.spawn(|_| encoded = reel.add(drawn));
            }
            let draw = |frame: usize| {
                report(progress, "Drawing", frame as f32 / frames as f32)?;
                shoot.draw(frame)
            };
            (first..frames.min(first + batch)).map(draw).collect::<Result<Vec<RgbaImage>, Error>>()
        })?;
        encoded?;
    }
    reel.add(drawn)?;
    report(progress, "Finishing", 1.0)?;
    reel.finish(progress)
}
