//! Times retargeting and each edit on a capture of one minute and of ten: `cargo bench --bench long_clips [-- PROGRAM]`.
//!
//! Each figure is a command's time less that of the same command without the work. Name another build of the program to
//! time that instead.

use std::f32::consts::TAU;
use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const RATE: usize = 120;
const RUNS: usize = 5;
const INFO: [&str; 2] = ["info", "--sample"];
const EDITS: [&str; 6] = ["loop", "in-place", "root-motion", "mirror", "recentre", "plant-feet"];

struct Joint(String, [f32; 3], Vec<Joint>);

fn main() -> Result<()> {
    let program =
        std::env::args().skip(1).find(|arg| arg != "--bench").unwrap_or(env!("CARGO_BIN_EXE_rigscope").to_owned());
    let folder = tempfile::tempdir()?;
    let output = folder.path().join("edited.glb");
    let export = ["export", "-o", output.to_str().ok_or("the temporary folder's name is not text")?];
    for seconds in [60, 600] {
        let path = folder.path().join("capture.bvh");
        std::fs::write(&path, capture(seconds * RATE)?)?;
        let time = |command: &[&str], flags: &[&str]| best_ms(&program, &[command, flags].concat(), &path);
        let (read, written) = (time(&INFO, &[])?, time(&export, &[])?);
        println!("{} frames: read in {read:.0} ms, exported in {written:.0} ms", seconds * RATE);
        println!("{:>14} {:6.0} ms", "retarget", time(&INFO, &["--retarget"])? - read);
        for edit in EDITS {
            println!("{edit:>14} {:6.0} ms", time(&export, &["--edit", edit])? - written);
        }
    }
    Ok(())
}

fn best_ms(program: &str, args: &[&str], capture: &Path) -> Result<f64> {
    let mut best = f64::INFINITY;
    for _ in 0..RUNS {
        let started = Instant::now();
        let ran = Command::new(program).args(args).arg(capture).stdout(Stdio::null()).output()?;
        best = best.min(1e3 * started.elapsed().as_secs_f64());
        if !ran.status.success() {
            return Err(String::from_utf8_lossy(&ran.stderr).into());
        }
    }
    Ok(best)
}

/// Each joint is the only child of the one before, and the last has `below`.
fn chain(side: &str, joints: &[(&str, [f32; 3])], below: Vec<Joint>) -> Vec<Joint> {
    let sign = if side == "Right" { -1.0 } else { 1.0 };
    joints
        .iter()
        .rev()
        .fold(below, |below, &(name, [x, y, z])| vec![Joint(format!("{side}{name}"), [sign * x, y, z], below)])
}

/// A BVH of 52 joints that all sway, while the hips go forwards.
fn capture(frames: usize) -> Result<String> {
    let (mut arms, mut legs) =
        (chain("", &[("Neck", [0.0, 14.0, 0.0]), ("Head", [0.0, 10.0, 0.0])], Vec::new()), Vec::new());
    for side in ["Left", "Right"] {
        let finger = |(at, name): (usize, &str)| {
            let [a, b, c] = [1, 2, 3].map(|joint| format!("Hand{name}{joint}"));
            chain(
                side,
                &[(&a, [8.0, 0.0, 4.0 - 2.0 * at as f32]), (&b, [3.0, 0.0, 0.0]), (&c, [3.0, 0.0, 0.0])],
                Vec::new(),
            )
        };
        let fingers = ["Thumb", "Index", "Middle", "Ring", "Pinky"].into_iter().enumerate().flat_map(finger).collect();
        let arm = [
            ("Shoulder", [5.0, 10.0, 0.0]),
            ("Arm", [12.0, 0.0, 0.0]),
            ("ForeArm", [28.0, 0.0, 0.0]),
            ("Hand", [26.0, 0.0, 0.0]),
        ];
        let leg = [
            ("UpLeg", [9.0, -5.0, 0.0]),
            ("Leg", [0.0, -42.0, 0.0]),
            ("Foot", [0.0, -42.0, 0.0]),
            ("ToeBase", [0.0, -7.0, 12.0]),
        ];
        arms.extend(chain(side, &arm, fingers));
        legs.extend(chain(side, &leg, Vec::new()));
    }
    legs.extend(chain("", &["Spine", "Spine1", "Spine2"].map(|name| (name, [0.0, 12.0, 0.0])), arms));
    let mut text = "HIERARCHY\n".to_owned();
    let joints = write_joint(&mut text, &Joint("Hips".to_owned(), [0.0; 3], legs), true)?;
    writeln!(text, "MOTION\nFrames: {frames}\nFrame Time: {}", 1.0 / RATE as f64)?;
    for frame in 0..frames {
        write!(text, "0 96 {}", frame as f32 * 0.8)?;
        for column in 0..3 * joints {
            write!(text, " {:.2}", 10.0 * (TAU * (frame % RATE) as f32 / RATE as f32 + column as f32).sin())?;
        }
        text.push('\n');
    }
    Ok(text)
}

/// Returns how many joints that was.
fn write_joint(text: &mut String, Joint(name, [x, y, z], children): &Joint, is_root: bool) -> Result<usize> {
    let (kind, positions) = if is_root { ("ROOT", "6 Xposition Yposition Zposition") } else { ("JOINT", "3") };
    writeln!(text, "{kind} {name}\n{{\nOFFSET {x} {y} {z}\nCHANNELS {positions} Zrotation Xrotation Yrotation")?;
    let below = children.iter().map(|child| write_joint(text, child, false)).sum::<Result<usize>>()?;
    text.push_str("}\n");
    Ok(1 + below)
}
