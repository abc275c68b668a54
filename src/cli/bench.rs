//! `rigscope bench`.

use serde::Serialize;

use super::Failure;
use super::args::{Input, Posing};
use super::output::{print, print_json, table};
use crate::anim::timing::{PoseTimes, time_poses};
use crate::model::{Clip, ClipId, plain};

#[derive(clap::Args)]
pub(super) struct BenchArgs {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    posing: Posing,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    clip: &'a str,
    nodes: usize,
    packed_bytes: usize,
    pose_ns_per_node: PoseTimes,
}

pub(super) fn run(args: &BenchArgs) -> Result<(), Failure> {
    let document = args.input.open()?;
    let model = &*document.model;
    let first = model.clips.iter().position(Clip::moves).or((!model.clips.is_empty()).then_some(0)).map(ClipId);
    let Some(id) = args.posing.clip(&document)?.or(first) else {
        return Err(Failure::Usage(format!("{}: it has no clip to time", document.title())));
    };
    let clip = &model.clips[id.0];
    let report = Report {
        clip: &clip.name,
        nodes: model.nodes.len(),
        packed_bytes: model.packed(id).bytes(clip),
        pose_ns_per_node: time_poses(model, id),
    };
    if args.json { print_json(&report) } else { print(&text(&report)) }
}

fn text(report: &Report<'_>) -> String {
    let PoseTimes { playback, seek, plain_playback, plain_seek } = report.pose_ns_per_node;
    let pair = |tuned: f64, twin: f64| format!("{tuned:.1} ns a node, {:.1} times as fast as plain", twin / tuned);
    let rows = [
        ("Clip", format!("{}, packed into {} bytes", plain(report.clip), report.packed_bytes)),
        ("Nodes", report.nodes.to_string()),
        ("Playback", pair(playback, plain_playback)),
        ("Seeks", pair(seek, plain_seek)),
    ];
    table(rows.map(|(name, value)| [name.to_owned(), value]))
}
