//! Plays a setup with states as a game would: it steers a parameter, and moves the instance by root motion.
//!
//!     cargo run --example drive --no-default-features

use rigscope::anim::{Layer, LayerMode, Mixer, Parameter, RootMotion, Setup, Source, Stop, Switch};
use rigscope::model::Pose;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = rigscope::import::from_bytes(include_bytes!("../assets/sample-moves.glb"))?;
    let clip = |name: &str| model.find_clip(name).ok_or("there is no such clip");

    let stops = vec![Stop::new(clip("walk-ahead")?, 0.64), Stop::new(clip("run-ahead")?, 1.7)];
    let states = [("wait", clip("step")?.into()), ("move", Source::DrivenSpace { stops, parameter: "speed".into() })];
    let switches = [
        Switch::new(Some("wait"), "move", "speed > 0.1".parse()?, 0.2),
        Switch::new(Some("move"), "wait", "speed <= 0.1".parse()?, 0.3),
    ];
    let mut setup = Setup::default();
    setup.parameters = vec![Parameter::new("speed", 0.0)];
    setup.layers = vec![Layer::of_states(LayerMode::Blend, states, switches)];
    setup.root_motion = RootMotion::InPlace;

    let (mut mixer, mut pose) = (Mixer::new(&model, setup)?, Pose::rest(&model));
    for (second, stick) in [0.0, 0.64, 1.7, 1.7, 0.0, 0.0].into_iter().enumerate() {
        let now_s = second as f64;
        mixer.steer(&model, "speed", now_s, stick, 0.25)?;
        mixer.pose(&model, now_s, &mut pose);
        let ahead = mixer.travel(&model, now_s).translation.z;
        println!("{now_s} s: {}, {ahead:.2} m ahead", mixer.state(0, now_s).unwrap_or_default());
    }
    // The input was recorded, so any earlier moment can be had again.
    println!("back at 2.5 s: {:.2} m ahead", mixer.travel(&model, 2.5).translation.z);
    Ok(())
}
