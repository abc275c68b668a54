//! Times the kernels of the animation core, and how they grow: `cargo bench --bench pose [-- FILE CLIP]`.
//!
//! It prints the best of its runs in nanoseconds a node. With no file, it makes rigs of the usual size and of ten times it.

use std::hint::black_box;
use std::time::Instant;

use rigscope::anim::{Cue, Member, Mixer, Setup, Source, sample};
use rigscope::glam::{Quat, Vec3};
use rigscope::import::Builder;
use rigscope::model::{Channel, Clip, ClipId, Interpolation, Model, NodeId, Palette, Pose, Track, Transform};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<()> {
    println!("{:34} {:>8} {:>8} {:>8} {:>8} {:>8}", "", "pack ms", "sample", "seek", "blend", "palette");
    if let [file, clip] = &std::env::args().skip(1).filter(|arg| arg != "--bench").collect::<Vec<String>>()[..] {
        let model = rigscope::import::open(file)?;
        return report(clip, &model, model.find_clip(clip).ok_or("there is no such clip")?, 1);
    }
    for (joints, seconds, cues) in [(300, 60, 1), (3000, 60, 1), (300, 600, 1), (300, 60, 100), (300, 60, 1000)] {
        report(&format!("{joints} joints, {seconds} s, {cues} cues"), &rig(joints, seconds)?, ClipId(0), cues)?;
    }
    Ok(())
}

/// Limbs of five joints on one root, each joint keyed 30 times a second.
fn rig(joints: usize, seconds: usize) -> Outcome<Model> {
    let mut rig = Builder::default();
    let channels = (0..joints).map(|joint| {
        let parent = joint.checked_sub(1).map(|before| NodeId(if joint % 5 == 1 { 0 } else { before }));
        let node = rig.add_node("", parent, Transform::from_translation(Vec3::Y));
        let key = |frame: usize| (frame as f32 / 30.0, Quat::from_rotation_x((0.1 * (frame + joint) as f32).sin()));
        Channel::Rotation(node, Track::new(Interpolation::Linear, (0..=30 * seconds).map(key)))
    });
    rig.clips = vec![Clip::new("sway", channels.collect())];
    Ok(rig.build()?)
}

/// `blend` is a whole mixer: planning, sampling twice and blending.
fn report(name: &str, model: &Model, clip: ClipId, cues: usize) -> Outcome<()> {
    let (mut pose, duration_s) = (Pose::rest(model), model.clips()[clip.0].duration_s);
    let started = Instant::now();
    sample(model, clip, 0.0, &mut pose);
    let pack_ms = started.elapsed().as_secs_f64() * 1e3;

    let mut later = Member::new(clip, 0.4);
    later.offset_s = f64::from(duration_s) / 2.0;
    let blend = Source::Blend { members: vec![Member::new(clip, 0.6), later], synced: false };
    let setup = Setup::from_cues((0..cues).map(|cue| Cue::new(blend.clone(), cue as f64 / 10.0, 0.0)));
    let (mut mixer, mut palette) = (Mixer::new(model, setup)?, Palette::new(model, &pose));

    let nodes = model.nodes().len();
    let times = [
        best_ns(nodes, |frame| sample(model, clip, (frame as f32 / 60.0) % duration_s, &mut pose)),
        best_ns(nodes, |frame| sample(model, clip, (frame * 7919 % 10_007) as f32 / 10_007.0 * duration_s, &mut pose)),
        best_ns(nodes, |frame| mixer.pose(model, frame as f64 / 60.0, &mut pose)),
        best_ns(nodes, |_| black_box(&mut palette).update(model, &pose)),
    ];
    println!("{name:34} {pack_ms:8.2}{}", times.map(|time| format!(" {time:8.2}")).concat());
    Ok(())
}

fn best_ns(nodes: usize, mut work: impl FnMut(usize)) -> f64 {
    let frames = (100_000 / nodes).max(30);
    let run = |run: usize| {
        let started = Instant::now();
        (run * frames..(run + 1) * frames).for_each(&mut work);
        started.elapsed().as_secs_f64() * 1e9 / (frames * nodes) as f64
    };
    (0..40).map(run).fold(f64::MAX, f64::min)
}
