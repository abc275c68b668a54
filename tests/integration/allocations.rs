//! The animation core allocates nothing once its buffers have grown.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Arc;

use rigscope::anim::{
    Cue, Ik, Layer, LayerMode, Marker, Member, Mixer, Parameter, Player, RootMotion, Setup, Source, Stop, Switch,
};
use rigscope::glam::Vec3;
use rigscope::model::{Palette, Pose, Skinning};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it hands every call on to the system's allocator unchanged. Growing a block goes through `alloc` by default.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn an_avatar_with_springs_and_constraints_allocates_nothing_once_it_plays() {
    let model = Arc::new(rigscope::import::from_bytes(include_bytes!("../fixtures/vrm/head-1.vrm")).unwrap());
    let (mut setup, mut player) = (Setup::default(), Player::new(model.clone()));
    setup.use_file_springs(true);
    player.set_setup(setup).unwrap();
    let (mut pose, mut palette) = (Pose::rest(&model), Palette::default());
    let mut play = || {
        let before = ALLOCATIONS.get();
        for _ in 0..400 {
            player.tick(1.0 / 60.0);
            player.pose(&mut pose);
            palette.update(&model, &pose);
        }
        ALLOCATIONS.get() - before
    };
    assert!(play() > 0 && play() == 0);
}

#[test]
fn a_steady_frame_allocates_nothing_through_fades_blends_layers_markers_ik_and_root_motion() {
    let model = Arc::new(rigscope::import::from_bytes(include_bytes!("../../assets/sample.glb")).unwrap());
    let [walk, run, wave, idle] = ["walk", "run", "wave", "idle"].map(|name| model.find_clip(name).unwrap());
    let mut setup = Setup::default();
    setup.layers = vec![Layer::new(LayerMode::Additive, [Cue::new(wave, 0.0, 0.0)])];
    setup.markers = vec![Marker::new(walk, "step", 0.2), Marker::new(run, "step", 0.1)];
    setup.ik = vec![Ik::new(model.find_node("hand.L").unwrap(), 2, Vec3::new(0.3, 0.8, 0.2))];
    setup.root_motion = RootMotion::InPlace;

    for (setup, skinning) in [(Setup::default(), Skinning::Linear), (setup, Skinning::DualQuaternion)] {
        let (markers, mut player) = (setup.markers.len(), Player::new(model.clone()));
        player.set_setup(setup).unwrap();
        player.play(idle, true).unwrap();
        let members = vec![Member::new(walk, 0.6), Member::new(run, 0.4)];
        player.crossfade(Source::Blend { members, synced: true }, 60.0, true).unwrap();

        let (mut pose, mut palette) = (Pose::rest(&model), Palette::default());
        palette.skinning = skinning;
        let mut play = || {
            let (before, mut crossed) = (ALLOCATIONS.get(), 0);
            for _ in 0..120 {
                crossed += player.tick(1.0 / 60.0).len();
                player.pose(&mut pose);
                palette.update(&model, &pose);
            }
            (ALLOCATIONS.get() - before, crossed)
        };
        assert!(play().0 > 0, "the first frames grow the buffers, so the count works");
        let (allocations, crossed) = play();
        assert_eq!((allocations, crossed > 0), (0, markers > 0));
    }
}

#[test]
fn a_driven_take_allocates_nothing_even_where_it_has_not_been_played_yet() {
    let model = rigscope::import::from_bytes(include_bytes!("../../assets/sample-moves.glb")).unwrap();
    let [step, walk, run] = ["step", "walk-left", "run-ahead"].map(|name| model.find_clip(name).unwrap());
    let space =
        Source::DrivenSpace { stops: vec![Stop::new(walk, 0.0), Stop::new(run, 1.0)], parameter: "speed".into() };
    let switches = [("wait", "move", "speed > 0.2"), ("move", "wait", "speed < 0.1")]
        .map(|(from, to, when)| Switch::new(Some(from), to, when.parse().unwrap(), 0.3));
    let (mut setup, mut speed) = (Setup::default(), Parameter::new("speed", 0.0));
    speed.keys = (0..60).map(|second| (f64::from(second), (second % 2) as f32)).collect();
    setup.parameters = vec![speed];
    setup.layers = vec![Layer::of_states(LayerMode::Blend, [("wait", step.into()), ("move", space)], switches)];
    setup.root_motion = RootMotion::Accumulate;

    let (mut mixer, mut pose) = (Mixer::new(&model, setup).unwrap(), Pose::rest(&model));
    let mut play = |frames: std::ops::Range<u32>| {
        let before = ALLOCATIONS.get();
        frames.for_each(|frame| mixer.pose(&model, f64::from(frame) / 60.0, &mut pose));
        ALLOCATIONS.get() - before
    };
    assert!(play(0..300) > 0 && play(300..3500) == 0);
}
