//! Draws a film's frames, while those before are encoded.

use std::f32::consts::TAU;
use std::path::Path;

use image::RgbaImage;

use super::colors::Histogram;
use super::frames::Frames;
use super::framing::{swept_points, turned_points};
use super::gif::Gif;
use super::video::Video;
use super::{Canvas, Error, Kind, Order, Subject, in_file, report};
use crate::import::Progress;
use crate::render::GpuModel;

pub(crate) const MOST_FRAMES: usize = 100_000;
/// Of the frames that are encoded together. As many again are being drawn.
const BATCH_BYTES: usize = 128 << 20;
/// How many frames a GIF's colours are chosen from.
const SAMPLED_FRAMES: usize = 8;

/// Where the frames go. Dropped before it is finished, it leaves nothing.
pub(super) trait Reel: Send {
    /// Takes the next frames, at least one.
    fn add(&mut self, frames: Vec<RgbaImage>) -> Result<(), Error>;
    fn finish(self: Box<Self>, progress: &Progress) -> Result<(), Error>;
}

/// Frames are evenly spaced, and the last is one step short of the end, so a loop shows no pose twice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timing {
    /// At least one.
    pub frames: usize,
    pub duration_s: f64,
    /// How often the subject plays. A turntable repeats it a whole number of times, so that both loop together.
    passes: usize,
}

impl Timing {
    pub fn new(order: &Order, subject_s: f64) -> Self {
        let passes =
            order.turn_s.filter(|_| subject_s > 0.0).map_or(1.0, |turn_s| (turn_s / subject_s).round().max(1.0));
        let duration_s = if subject_s > 0.0 { passes * subject_s } else { order.turn_s.unwrap_or(0.0) };
        let most = if order.kind == Kind::Gif { (100.0 * duration_s).round() as usize / 2 } else { usize::MAX };
        let frames = ((duration_s * order.fps).round() as usize).min(most).max(1);
        Self { frames, duration_s, passes: passes as usize }
    }

    /// How far through its pass a frame is, from 0 to under 1.
    fn phase(&self, frame: usize) -> f64 {
        (frame * (self.passes % self.frames) % self.frames) as f64 / self.frames as f64
    }
}

struct Shoot<'a, 'b> {
    canvas: &'a mut Canvas,
    subject: Subject<'b>,
    on_gpu: Option<GpuModel>,
    timing: Timing,
    turns: bool,
}

impl Shoot<'_, '_> {
    fn draw(&mut self, frame: usize) -> Result<RgbaImage, Error> {
        let Self { canvas, subject, timing, .. } = self;
        let (moment, mut view) = ((subject.moment_at)(timing.phase(frame) * subject.duration_s), subject.view.clone());
        view.camera.target += moment.followed;
        if self.turns {
            view.camera.turn(-TAU * frame as f32 / timing.frames as f32);
        }
        let scene = view.scene(subject.rig, &moment.palette, canvas.size_px(), moment.extras);
        let on_gpu = match &mut self.on_gpu {
            Some(on_gpu) => on_gpu,
            none => none.insert(canvas.prepare(&subject.document.model, &moment.palette, &scene)?),
        };
        canvas.draw_whole(on_gpu, &moment.palette, scene)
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
    order: &Order,
    path: &Path,
    progress: &Progress,
) -> Result<(), Error> {
    let timing @ Timing { frames, duration_s, .. } = Timing::new(order, subject.duration_s);
    if frames > MOST_FRAMES {
        let cause = format!("a film has at most {MOST_FRAMES} frames, and these {duration_s:.0} s would take {frames}");
        return Err(in_file(path)(cause));
    }
    // The video that every player takes has one colour for each two by two pixels.
    let size = order.size.map(|side| side.next_multiple_of(if order.kind == Kind::Video { 2 } else { 1 }));
    canvas.resize(size)?;
    if let Some(framing) = order.framing {
        let points = swept_points(&mut subject, frames, progress)?;
        let points = if order.turn_s.is_some() { turned_points(&points) } else { points };
        framing.aim(&mut subject.view.camera, &points, canvas.size_px());
    }

    let (document, background) = (subject.document, subject.view.background);
    let mut shoot = Shoot { canvas, subject, on_gpu: None, timing, turns: order.turn_s.is_some() };
    let mut reel: Box<dyn Reel> = match order.kind {
        Kind::Gif => Box::new(Gif::new(path, size, timing, shoot.sample_colors(progress)?.colors(background))?),
        Kind::Video => Box::new(Video::new(path, size, order.fps)?),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turntable_holds_whole_passes_and_no_frame_is_at_the_end() {
        let order = Order { turn_s: Some(4.0), fps: 2.0, ..Order::new(Kind::Frames, [8, 8]) };
        let timing = Timing::new(&order, 1.5);
        assert_eq!((timing.frames, timing.duration_s), (9, 4.5));
        assert_eq!([0, 1, 3, 8].map(|frame| timing.phase(frame)), [0.0, 1.0 / 3.0, 0.0, 2.0 / 3.0]);
        assert_eq!([0.0, 10.0, 1e-30].map(|subject_s| Timing::new(&order, subject_s).frames), [8, 20, 8]);
    }

    #[test]
    fn no_frame_of_a_gif_is_shorter_than_two_hundredths() {
        let order = Order { fps: 50.0, ..Order::new(Kind::Gif, [8, 8]) };
        assert_eq!([0.0, 0.001, 0.112].map(|subject_s| Timing::new(&order, subject_s).frames), [1, 1, 5]);
    }
}
