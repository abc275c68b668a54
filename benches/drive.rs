//! Times a driven take of ten minutes: `cargo bench --bench drive`.
//!
//! The take has states, a plane of ten clips and accumulated travel, and its stick moves twice a second. The best of the runs is
//! printed, in microseconds a call.

use std::time::Instant;

use rigscope::anim::{Input, Layer, LayerMode, Mixer, Parameter, RootMotion, Setup, Source, Spot, Switch};
use rigscope::glam::Vec2;
use rigscope::model::{Model, Pose};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const TAKE_S: f64 = 600.0;
const FRAMES: usize = 600;

fn main() -> Outcome<()> {
    let model = rigscope::import::from_bytes(include_bytes!("../assets/sample-moves.glb"))?;
    let (mut mixer, mut pose) = (Mixer::new(&model, setup(&model)?)?, Pose::rest(&model));
    for step in 0..2 * TAKE_S as usize {
        let (name, value) =
            if step % 2 == 0 { ("speed", [0.6, 1.7, 1.0, 0.0][step / 2 % 4]) } else { ("turn", (step as f32).sin()) };
        mixer.steer(&model, name, step as f64 / 2.0, value, 0.4)?;
    }

    let started = Instant::now();
    let mut mixer = Mixer::new(&model, mixer.setup().clone())?;
    mixer.pose(&model, TAKE_S, &mut pose);
    println!("{:44} {:8.0}", "open the take and seek to its end", started.elapsed().as_secs_f64() * 1e6);

    let late_s = TAKE_S - FRAMES as f64 / 60.0;
    let steady = best_us(|frame| mixer.pose(&model, late_s + frame as f64 / 60.0, &mut pose));
    // Every other one is at the far end, so that no seek lands near the one before.
    let seek_s = |frame: usize| late_s * (frame % 2) as f64 + (frame * 7919 % FRAMES) as f64 / 60.0;
    let seek = best_us(|frame| mixer.pose(&model, seek_s(frame), &mut pose));
    println!("{:44} {steady:8.2}", "steady frame");
    println!(
        "{:44} {seek:8.2}  {:.1} times a steady frame",
        "seek between the first and the tenth minute",
        seek / steady
    );

    for (name, from_s) in [("steer and pose at the end", late_s), ("steer and pose at the start", 0.0)] {
        let time = best_us(|frame| {
            let now_s = from_s + frame as f64 / 60.0;
            for (name, value) in [("speed", 1.0 + (now_s as f32).sin() / 2.0), ("turn", (now_s as f32).cos())] {
                mixer.steer(&model, name, now_s, value, 1.0 / 60.0).expect("the setup has it");
            }
            mixer.pose(&model, now_s, &mut pose);
        });
        println!("{name:44} {time:8.2}");
    }
    Ok(())
}

fn setup(model: &Model) -> Outcome<Setup> {
    let clip = |name: &str| model.find_clip(name).ok_or("there is no such clip");
    let mut spots = vec![Spot::new(clip("walk-back")?, Vec2::new(0.0, -0.38))];
    for (names, speed) in [
        (["step-left", "step", "step-right"], 0.0),
        (["walk-left", "walk-ahead", "walk-right"], 0.64),
        (["run-left", "run-ahead", "run-right"], 1.7),
    ] {
        for (name, turn) in names.into_iter().zip([-1.4, 0.0, 1.4]) {
            spots.push(Spot::new(clip(name)?, Vec2::new(turn, speed)));
        }
    }
    let plane = Source::Plane { spots, point: ["turn", "speed"].map(|name| Input::Parameter(name.into())) };
    let switches = [
        Switch::new(Some("wait"), "move", "speed > 0.1".parse()?, 0.2),
        Switch::new(Some("move"), "wait", "speed <= 0.1".parse()?, 0.3),
    ];
    let mut setup = Setup::default();
    setup.parameters = vec![Parameter::new("speed", 0.0), Parameter::new("turn", 0.0)];
    setup.layers =
        vec![Layer::of_states(LayerMode::Blend, [("wait", clip("step")?.into()), ("move", plane)], switches)];
    setup.root_motion = RootMotion::Accumulate;
    Ok(setup)
}

fn best_us(mut work: impl FnMut(usize)) -> f64 {
    let run = |_| {
        let started = Instant::now();
        (0..FRAMES).for_each(&mut work);
        started.elapsed().as_secs_f64() * 1e6 / FRAMES as f64
    };
    (0..40).map(run).fold(f64::MAX, f64::min)
}
