//! Runs the program on files of a usual size and of ten times it: `cargo bench --bench growth [-- FOLDER]`.
//!
//! It prints the time to read each (`info`), the time and peak memory to a picture (`render`), and the time of a frame
//! (`bench`). Memory is only known on Linux. Given a folder, it leaves the files there, to be opened in the window.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PROGRAM: &str = env!("CARGO_BIN_EXE_rigscope");
const RUNS: usize = 3;
const KEYS_A_SECOND: usize = 30;

#[derive(Clone, Copy)]
struct Size {
    vertices: usize,
    joints: usize,
    seconds: usize,
    clips: usize,
    cues: usize,
}

/// What grows, its usual count, and the file for a count.
type Case = (&'static str, usize, fn(usize) -> Size);

/// What each case has of the things that it does not grow.
const SMALL: Size = Size { vertices: 10_000, joints: 60, seconds: 2, clips: 2, cues: 0 };

fn main() -> Result<()> {
    let temporary = tempfile::tempdir()?;
    let kept = std::env::args_os().skip(1).find(|arg| arg != "--bench").map(PathBuf::from);
    let folder = kept.as_deref().unwrap_or(temporary.path());
    std::fs::create_dir_all(folder)?;
    let cases: [Case; 5] = [
        ("vertices", 100_000, |vertices| Size { vertices, ..SMALL }),
        ("joints", 300, |joints| Size { joints, ..SMALL }),
        ("seconds", 60, |seconds| Size { seconds, clips: 1, ..SMALL }),
        ("clips", 50, |clips| Size { clips, ..SMALL }),
        ("cues", 100, |cues| Size { cues, ..SMALL }),
    ];
    println!("{:16} {:>8} {:>10} {:>8} {:>9}", "", "read ms", "picture ms", "peak MB", "frame ms");
    for (what, usual, size) in cases {
        for count in [usual, 10 * usual] {
            let file = write(folder, &format!("{what}-{count}"), size(count))?;
            let command = |name: &str| {
                let mut command = Command::new(PROGRAM);
                command.arg(name).arg(&file);
                command
            };
            let (read_ms, _) = best_run(&mut command("info"))?;
            let clip = if what == "cues" { ["--time", "50"] } else { ["--clip-index", "0"] };
            let (picture_ms, peak_mb) = best_run(command("render").args(clip).arg("-o").arg(folder.join("out.png")))?;
            let report: Value = serde_json::from_slice(&command("bench").arg("--json").output()?.stdout)?;
            let frame_ms = report["frame_ms"].as_f64().ok_or("bench gave no frame time")?;
            println!("{count:>7} {what:8} {read_ms:8.0} {picture_ms:10.0} {peak_mb:8.0} {frame_ms:9.1}");
        }
    }
    Ok(())
}

/// The least milliseconds and the most megabytes of a few runs.
fn best_run(command: &mut Command) -> Result<(f64, f64)> {
    let (mut best_ms, mut most_mb) = (f64::INFINITY, f64::NAN);
    for _ in 0..RUNS {
        let (started, mut child) = (Instant::now(), command.stdout(Stdio::null()).spawn()?);
        while child.try_wait()?.is_none() {
            most_mb = most_mb.max(peak_mb(child.id()).unwrap_or(f64::NAN));
            std::thread::sleep(Duration::from_millis(2));
        }
        best_ms = best_ms.min(1e3 * started.elapsed().as_secs_f64());
        if !child.wait()?.success() {
            return Err(format!("{command:?} failed").into());
        }
    }
    Ok((best_ms, most_mb))
}

fn peak_mb(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}

/// Returns the file to open: the model, or a setup for it if there are cues.
fn write(folder: &Path, name: &str, size: Size) -> Result<PathBuf> {
    let mut buffer = Buffer::default();
    let mut gltf = tube(size, &mut buffer);
    gltf["buffers"] = json!([{ "uri": format!("{name}.bin"), "byteLength": buffer.bytes.len() }]);
    (gltf["bufferViews"], gltf["accessors"]) = (buffer.views.into(), buffer.accessors.into());
    let (model, setup) = (folder.join(format!("{name}.gltf")), folder.join(format!("{name}.toml")));
    std::fs::write(model.with_extension("bin"), buffer.bytes)?;
    std::fs::write(&model, gltf.to_string())?;
    if size.cues == 0 {
        return Ok(model);
    }
    let mut text = format!("version = 1\nfiles = [\"{name}.gltf\"]\n[[layers]]\n");
    for cue in 0..size.cues {
        writeln!(text, "[[layers.cues]]\nclip = \"clip{}\"\nat = {cue}.0\nfade = 0.3", cue % size.clips)?;
    }
    std::fs::write(&setup, text)?;
    Ok(setup)
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Returns the accessor's index.
    fn add<T: bytemuck::Pod>(&mut self, kind: &str, component: u32, items: impl Iterator<Item = T>) -> usize {
        let (items, index): (Vec<T>, usize) = (items.collect(), self.views.len());
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(&*items) }));
        self.accessors
            .push(json!({ "bufferView": index, "type": kind, "componentType": component, "count": items.len() }));
        self.bytes.extend_from_slice(bytemuck::cast_slice(&items));
        index
    }
}

/// An upright tube of height 2 around one chain of joints, each of which sways in every clip.
fn tube(size: Size, buffer: &mut Buffer) -> Value {
    const SHORT: u32 = 5123;
    const INT: u32 = 5125;
    const FLOAT: u32 = 5126;
    let (side, bone) = (size.vertices.isqrt(), 2.0 / size.joints as f32);
    let grid = || (0..side * side).map(|at| ((at % side) as f32 / side as f32, (at / side) as f32 / side as f32));
    let outward = |around: f32| (around * std::f32::consts::TAU).sin_cos();
    let joints = |up: f32| [0, 1, 2, 3].map(|next| (up * (size.joints - 4) as f32) as u16 + next);
    let attributes = json!({
        "POSITION": buffer.add("VEC3", FLOAT, grid().map(|(at, up)| [0.3 * outward(at).0, 2.0 * up, 0.3 * outward(at).1])),
        "NORMAL": buffer.add("VEC3", FLOAT, grid().map(|(at, _)| [outward(at).0, 0.0, outward(at).1])),
        "JOINTS_0": buffer.add("VEC4", SHORT, grid().map(|(_, up)| joints(up))),
        "WEIGHTS_0": buffer.add("VEC4", FLOAT, grid().map(|_| [0.4f32, 0.3, 0.2, 0.1])),
    });
    let corners = (0..side * (side - 1)).flat_map(|at| {
        let next = at - at % side + (at + 1) % side;
        [at, next, next + side, at, next + side, at + side].map(|corner| corner as u32)
    });
    let indices = buffer.add("SCALAR", INT, corners);

    let lowered = |joint: usize| glam::Mat4::from_translation(glam::Vec3::NEG_Y * bone * (joint + 1) as f32);
    let inverse_binds = buffer.add("MAT4", FLOAT, (0..size.joints).map(lowered));
    let nodes = (0..size.joints).map(|joint| {
        let children = Vec::from_iter((joint + 1..size.joints).take(1));
        json!({ "name": format!("joint{joint}"), "translation": [0.0, bone, 0.0], "children": children })
    });

    let times_s = || (0..=size.seconds * KEYS_A_SECOND).map(|key| key as f32 / KEYS_A_SECOND as f32);
    let input = buffer.add("SCALAR", FLOAT, times_s());
    let clips = (0..size.clips).map(|clip| {
        let track = |joint: usize| {
            let angle = |time_s: f32| bone * (std::f32::consts::PI * time_s + bone * joint as f32 + clip as f32).sin();
            let output =
                buffer.add("VEC4", FLOAT, times_s().map(|time_s| glam::Quat::from_rotation_z(0.3 * angle(time_s))));
            let channel = json!({ "sampler": joint, "target": { "node": joint, "path": "rotation" } });
            (json!({ "input": input, "output": output }), channel)
        };
        let (samplers, channels): (Vec<Value>, Vec<Value>) = (0..size.joints).map(track).unzip();
        json!({ "name": format!("clip{clip}"), "samplers": samplers, "channels": channels })
    });
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, size.joints] }],
        "nodes": Vec::from_iter(nodes.chain([json!({ "name": "tube", "mesh": 0, "skin": 0 })])),
        "meshes": [{ "primitives": [{ "attributes": attributes, "indices": indices }] }],
        "skins": [{ "joints": Vec::from_iter(0..size.joints), "inverseBindMatrices": inverse_binds }],
        "animations": Vec::from_iter(clips),
    })
}
