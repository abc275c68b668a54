//! `rigscope bench`.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::Failure;
use super::args::{Input, Posing};
use super::bench_crowd::CrowdTimes;
use super::output::{print, print_json, table};
use crate::anim::Mixer;
use crate::anim::timing::{PoseTimes, time_poses};
use crate::capture::Canvas;
use crate::model::{Model, Palette, escape_controls};
use crate::render::{Gpu, GpuError};
use crate::scene::{Actor, BoneShapes, Look, View};

const SIZE: [u32; 2] = [1280, 720];
/// Frames are timed until there are the most, or the fewest and the time is up.
const FEWEST_FRAMES: usize = 5;
const MOST_FRAMES: usize = 60;
const TIME_LIMIT: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub(super) struct BenchArgs {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    posing: Posing,
    /// Also time the posing of a crowd of N instances, on one thread and on all
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=crate::scene::Crowd::MOST as i64))]
    crowd: Option<u16>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    clip: Option<&'a str>,
    nodes: usize,
    packed_bytes: Option<usize>,
    pose_ns_per_node: Option<PoseTimes>,
    frame_ms: f64,
    adapter: String,
    software: bool,
    antialiasing: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    crowd: Option<CrowdTimes>,
}

pub(super) fn run(args: &BenchArgs) -> Result<(), Failure> {
    let document = args.input.open()?;
    let (model, chosen) = (&*args.posing.packed(&document), args.posing.clip(&document)?);
    let clip = chosen.or(model.opening_clip());
    let has_timeline = document.setup.layers.iter().any(|layer| !layer.cues.is_empty());
    let played = if has_timeline { chosen } else { clip };
    let duration_s = match played {
        Some(id) => model.clips[id.0].duration_s.into(),
        None => Mixer::new(model, document.setup.clone())?.duration_s(),
    };
    let gpu = Gpu::headless()?;
    let report = Report {
        clip: clip.map(|id| model.clips[id.0].name.as_str()),
        nodes: model.nodes.len(),
        packed_bytes: clip.map(|id| model.packed(id).bytes(&model.clips[id.0])),
        pose_ns_per_node: clip.map(|id| time_poses(model, id)),
        crowd: args.crowd.zip(clip).map(|(count, id)| CrowdTimes::measure(model, id, count.into())),
        frame_ms: time_frames(&gpu, model, args.posing.poser_of(&document, played)?, duration_s)?,
        adapter: gpu.adapter.get_info().name,
        software: gpu.is_software(),
        antialiasing: gpu.affordable_quality().antialiases(),
    };
    if args.json { print_json(&report) } else { print(&text(&report)) }
}

/// The median milliseconds to pose, draw and wait for a frame, at times scattered over `duration_s`.
fn time_frames(
    gpu: &Gpu,
    model: &Model,
    mut palette_at: impl FnMut(f64) -> Palette,
    duration_s: f64,
) -> Result<f64, GpuError> {
    let (shapes, look, mut view, palette) =
        (BoneShapes::new(model), Look::new(model), View::new(model), palette_at(0.0));
    view.camera.frame(&look.points(model, &shapes, &palette), SIZE[0] as f32 / SIZE[1] as f32);
    view.quality = gpu.affordable_quality();
    let mut canvas = Canvas::new(gpu, SIZE, view.quality.antialiases())?;
    let mut draw = |palette: &Palette| {
        canvas.draw(&view.scene(vec![Actor::new(model, &shapes, palette, &look)], canvas.size_px()))
    };
    draw(&palette)?;

    let (started, mut times_ms) = (Instant::now(), Vec::new());
    while times_ms.len() < FEWEST_FRAMES || (times_ms.len() < MOST_FRAMES && started.elapsed() < TIME_LIMIT) {
        // Steps of the golden ratio cover the length evenly, wherever they stop.
        let (begun, share) = (Instant::now(), (0.618_034 * times_ms.len() as f64).fract());
        let palette = palette_at(share * duration_s);
        draw(&palette)?;
        times_ms.push(1e3 * begun.elapsed().as_secs_f64());
    }
    times_ms.sort_by(f64::total_cmp);
    Ok(times_ms[times_ms.len() / 2])
}

fn text(report: &Report<'_>) -> String {
    let mut rows = vec![("Nodes", report.nodes.to_string())];
    if let Some(((clip, bytes), times)) = report.clip.zip(report.packed_bytes).zip(report.pose_ns_per_node) {
        let pair = |tuned: f64, twin: f64| format!("{tuned:.1} ns a node, {:.1} times as fast as plain", twin / tuned);
        rows.extend([
            ("Clip", format!("{}, packed into {bytes} bytes", escape_controls(clip))),
            ("Playback", pair(times.playback, times.plain_playback)),
            ("Seeks", pair(times.seek, times.plain_seek)),
        ]);
    }
    rows.extend(report.crowd.map(|times| ("Crowd", times.text())));
    let quality = if report.antialiasing { "with" } else { "without" };
    rows.extend([
        ("Frame", format!("{:.2} ms at {}x{}, {quality} anti-aliasing", report.frame_ms, SIZE[0], SIZE[1])),
        ("Adapter", escape_controls(&report.adapter) + if report.software { ", a software renderer" } else { "" }),
    ]);
    table(rows.into_iter().map(|(name, value)| [name.to_owned(), value]))
}
