//! How long checking and comparing take: `cargo bench --bench check [-- FILE...]`. With no file, on generated rigs of several sizes.

use std::time::Instant;

use rigscope::glam::{Affine3A, Quat, Vec3};
use rigscope::import::{self, Builder};
use rigscope::model::{Channel, Clip, Influence, Interpolation, Mesh, Model, NodeId, Skin, Track, Transform};

const RUNS: usize = 5;
const COLUMNS: usize = 100;

fn main() -> Result<(), import::Error> {
    let files: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    for file in &files {
        import::open(file)?;
        report(&format!("{file}, with loading"), || {
            import::open(file).map_or(0, |it| rigscope::check::findings(&it).len())
        });
        #[cfg(feature = "app")]
        compare_commands(file);
    }
    let sizes = [
        [10_000, 50, 76, 40],
        [1_000_000, 50, 1, 40],
        [10_000, 3000, 1, 40],
        [10_000, 50, 500, 40],
        [10_000, 50, 1, 18_000],
    ];
    for [vertices, joints, clips, frames] in sizes.into_iter().filter(|_| files.is_empty()) {
        let model = ribbon(vertices, joints, clips, frames)?;
        let name = format!("{vertices} vertices, {joints} joints, {clips} clips of {frames} frames");
        report(&name, || rigscope::check::findings(&model).len());
    }
    Ok(())
}

/// `diff` against `check`, each from the start of its process. The thinned copy shares no track with the file.
#[cfg(feature = "app")]
fn compare_commands(file: &str) {
    let count = |list: &str, args: &[&str]| {
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_rigscope")).args(args).output().expect("it starts");
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        report[list].as_array().map_or(0, Vec::len)
    };
    let thinned = concat!(env!("CARGO_TARGET_TMPDIR"), "/thinned.glb");
    count("", &["export", file, "--compact", "-o", thinned]);
    report("the check command", || count("findings", &["check", file, "--json"]));
    report("the diff command, with itself", || count("changes", &["diff", file, file, "--json"]));
    report("the diff command, with a thinned copy", || count("changes", &["diff", file, thinned, "--json"]));
}

fn report(name: &str, check: impl Fn() -> usize) {
    let timed = |_| {
        let start = Instant::now();
        let count = check();
        (start.elapsed(), count)
    };
    let mut runs: Vec<_> = (0..RUNS).map(timed).collect();
    runs.sort();
    let (median, count) = runs[RUNS / 2];
    println!("{:8.1} ms  {count:3} found  {name}", median.as_secs_f64() * 1e3);
}

/// A ribbon along a swaying chain, with one stray weight so that the clips have to be played.
fn ribbon(vertices: usize, joints: usize, clips: usize, frames: usize) -> Result<Model, import::Error> {
    let mut builder = Builder::default();
    for joint in 0..joints {
        builder.add_node(
            format!("joint {joint}"),
            joint.checked_sub(1).map(NodeId),
            Transform::from_translation(Vec3::Y),
        );
    }
    let height = |vertex: usize| (vertex / COLUMNS * COLUMNS) as f32 / vertices as f32 * (joints - 1) as f32;
    let positions = (0..vertices).map(|it| Vec3::new((it % COLUMNS) as f32 / COLUMNS as f32, 1.0 + height(it), 0.0));
    let corners = (0..vertices - COLUMNS).filter(|it| it % COLUMNS + 1 < COLUMNS);
    let indices = corners.flat_map(|it| [it, it + 1, it + COLUMNS, it + 1, it + COLUMNS + 1, it + COLUMNS]);
    let mut mesh = Mesh::new("ribbon", positions.collect(), indices.map(|it| it as u32).collect());
    for vertex in 0..vertices {
        let (joint, weight) = (height(vertex) as u16, height(vertex).fract());
        let pair = if vertex == 0 {
            [(0, 0.5), (joints as u16 - 1, 0.5)]
        } else {
            [(joint, 1.0 - weight), (joint + 1, weight)]
        };
        mesh.influences.push(pair.map(|(joint, weight)| Influence { joint, weight }));
    }
    let binds = (0..joints).map(|it| (NodeId(it), Affine3A::from_translation(Vec3::NEG_Y * (it + 1) as f32)));
    let carrier = builder.add_node("ribbon", None, Transform::IDENTITY);
    builder.add_part(mesh, carrier, Some(Skin::new(binds)));
    let keys = (0..=frames).map(|it| (it as f32 / 30.0, Quat::from_rotation_z(0.05 * (it as f32 * 0.2).sin())));
    let sway = Track::new(Interpolation::Linear, keys);
    let channels: Vec<Channel> = (0..joints).map(|it| Channel::Rotation(NodeId(it), sway.clone())).collect();
    builder.clips.extend((0..clips).map(|it| Clip::new(format!("sway {it}"), channels.clone())));
    builder.build()
}
