//! The transport and the camera.

use glam::{Vec2, Vec3};

use super::*;
use crate::anim::Source;
use crate::model::{ClipId, Pose};

const STEP_S: f64 = 1.0 / 60.0;

fn sample() -> Driver {
    let mut app = Driver::sample();
    app.act(CameraMove::Resize(Vec2::new(800.0, 600.0)));
    app
}

fn clip(app: &Driver, name: &str) -> ClipId {
    app.stage.model().find_clip(name).unwrap()
}

fn play(app: &mut Driver, name: &str, for_s: f64) {
    let clip = clip(app, name);
    app.act(PlayCommand::Crossfade(clip));
    app.stage.tick(for_s);
}

fn joints(app: &Driver) -> Vec<Vec3> {
    app.stage.character.shapes().joint_positions(&app.stage.character.palette).collect()
}

fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

fn frame(app: &Driver) -> f64 {
    (app.stage.character.transport.position_s() * 30_000.0).round() / 1000.0
}

#[test]
fn the_sample_is_what_it_promises() {
    let app = sample();
    let names: Vec<&str> = app.stage.model().clips.iter().map(|clip| clip.name.as_str()).collect();
    assert_eq!(names, ["idle", "walk", "run", "wave", "jump", "sit-down", "sit"]);
    assert!(app.stage.character.shapes().joints().count() >= 20 && app.stage.character.pose.morph_weights.len() == 2);
    assert!(app.stage.model().findings.is_empty() && include_bytes!("../../../assets/sample.glb").len() < 500_000);
    assert!(app.stage.character.transport.playing && app.stage.character.transport.main_clip() == Some(ClipId(0)));
}

#[test]
fn no_control_makes_the_pose_leap() {
    let mut app = sample();
    let [walk, run, wave] = ["walk", "run", "wave"].map(|name| clip(&app, name));
    let commands = [
        PlayCommand::Crossfade(wave).into(),
        PlayCommand::Crossfade(walk).into(),
        PlayCommand::SetSpeed(2.5).into(),
        PlayCommand::SetSpeed(-0.5).into(),
        Action::SetWeight(run, 0.0),
        PlayCommand::SetLooping(false).into(),
        PlayCommand::SetLooping(true).into(),
        PlayCommand::Crossfade(run).into(),
        PlayCommand::SetSpeed(1.0).into(),
    ];
    for command in commands {
        app.stage.tick(0.11);
        let before = joints(&app);
        app.act(command.clone());
        assert!(furthest(&before, &joints(&app)) < 1e-5, "{command:?}");
    }
    // Long after the start, where a changed duration would otherwise shift the phase most.
    app.stage.tick(1000.3);
    for step in 1..=100 {
        let before = joints(&app);
        app.act(Action::SetWeight(walk, step as f32 / 100.0));
        assert!(furthest(&before, &joints(&app)) < 0.01);
    }
    assert!(matches!(app.stage.character.transport.player.source(), Some(Source::Blend { synced: true, .. })));
    assert_eq!(app.stage.character.clip_weights(), [(run, 0.5), (walk, 0.5)]);
}

#[test]
fn playing_once_stops_on_the_last_frame_and_starts_again_from_the_first() {
    let mut app = sample();
    app.act(PlayCommand::SetLooping(false));
    play(&mut app, "walk", 5.0);
    assert_eq!((app.stage.character.transport.playing, frame(&app)), (false, 30.0));
    app.act(PlayCommand::TogglePlay);
    app.stage.tick(0.1);
    assert_eq!((app.stage.character.transport.playing, frame(&app)), (true, 3.0));
    app.act(PlayCommand::SetSpeed(-1.0));
    app.stage.tick(1.0);
    assert_eq!((app.stage.character.transport.playing, frame(&app)), (false, 0.0));
}

#[test]
fn steps_land_on_frames_and_keys_and_go_round_a_loop() {
    let mut app = sample();
    play(&mut app, "walk", 0.95);
    let mut frames = Vec::new();
    for count in [1, 1, 1, 1, -1, -1, -1] {
        app.act(PlayCommand::StepFrames(count));
        frames.push(frame(&app));
    }
    assert_eq!(frames, [29.0, 30.0, 0.0, 1.0, 0.0, 30.0, 29.0]);
    assert!(!app.stage.character.transport.playing);

    // The idle's keys are sparse for some joints.
    play(&mut app, "idle", 0.0);
    let channel =
        app.stage.model().clips[0].channels.iter().filter(|it| it.node().is_some()).min_by_key(|it| it.times().len());
    let node = channel.unwrap().node();
    let keys = app.stage.model().clips[0].key_times(node);
    app.act(StageAction::Select(node));
    app.act(PlayCommand::StepKey { forwards: true });
    assert!(keys.len() < 100 && app.stage.character.transport.position_s() as f32 == keys[1]);
}

#[test]
fn a_laid_out_crossfade_scrubs_both_ways_through_the_poses_that_played() {
    let mut app = sample();
    play(&mut app, "walk", 2.37);
    play(&mut app, "wave", 0.0);
    let played: Vec<Vec<Vec3>> = (0..30)
        .map(|_| {
            app.stage.tick(STEP_S);
            joints(&app)
        })
        .collect();
    app.act(Action::LayOutCrossfade);
    let start_s = app.stage.character.setup().layers[0].cues[1].at_s;
    for step in (0..30).rev().chain(0..30) {
        app.act(PlayCommand::Seek(start_s + (step + 1) as f64 * STEP_S));
        assert!(furthest(&played[step], &joints(&app)) < 1e-5, "step {step}");
    }
    assert!(app.stage.character.transport.mode == Mode::Mix && !app.is_unsaved());
}

#[test]
fn the_rest_and_bind_poses_pause_and_playing_leaves_them() {
    let mut app = sample();
    app.act(ShownPose::Rest);
    assert!(app.stage.character.pose == Pose::rest(app.stage.model()) && !app.stage.character.transport.playing);
    app.act(ShownPose::Bind);
    assert_eq!(app.stage.character.pose, Pose::bind(app.stage.model()));
    app.act(PlayCommand::TogglePlay);
    assert!(
        app.stage.character.shown_pose == ShownPose::Animated
            && app.stage.character.pose != Pose::rest(app.stage.model())
    );
}

#[test]
fn a_following_camera_stays_over_the_root_at_its_own_height() {
    let mut app = sample();
    let height = app.stage.viewport.view.camera.target.y;
    app.act(Toggle::FollowRoot);
    play(&mut app, "sit", 1.0);
    let root =
        Vec3::from(app.stage.character.palette.model_from_node[app.stage.character.root().unwrap().0].translation);
    assert!(
        root.with_y(0.0).length() > 0.01 && app.stage.viewport.view.camera.target.distance(root.with_y(height)) < 1e-5
    );
}
