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
    assert!(app.stage.character.shapes().joints().count() >= 20 && app.stage.character.pose.scalars.len() == 2);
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

/// Bare bones, 2 tall, whose first clip sways by a twentieth and whose second runs 100 along X.
fn runner() -> Driver {
    use crate::fixtures::{ramp, shifted};
    use crate::model::{Channel, Clip};
    let mut rig = crate::import::Builder::default();
    let hips = rig.add_node("hips", None, shifted(0.0, 0.0, 0.0));
    rig.add_node("head", Some(hips), shifted(0.0, 2.0, 0.0));
    let clip =
        |name, reach: f32| Clip::new(name, vec![Channel::Translation(hips, ramp(Vec3::ZERO, Vec3::X * reach, 1.0))]);
    rig.clips = vec![clip("sway", 0.05), clip("run", 100.0)];
    let mut app = Driver::of(rig.build().unwrap());
    app.act(CameraMove::Resize(Vec2::new(800.0, 600.0)));
    app
}

#[test]
fn a_clip_that_travels_stays_in_sight_in_each_of_the_three_ways_and_sway_moves_no_camera() {
    for (travel, camera_moves, character_moves) in
        [(Travel::Follow, true, true), (Travel::InPlace, false, false), (Travel::AsAuthored, false, true)]
    {
        let mut app = runner();
        app.act(StageAction::Travel(travel));
        let still = app.stage.viewport.view.camera;
        app.stage.tick(0.9);
        assert_eq!(app.stage.viewport.view.camera, still);

        play(&mut app, "run", 0.0);
        let camera = app.stage.viewport.view.camera;
        for _ in 0..110 {
            app.stage.tick(STEP_S);
            let at = app.stage.viewport.projection().project(joints(&app)[0]).unwrap();
            assert!(at.min_element() > 0.0 && at.x < 800.0 && at.y < 600.0, "{travel:?}: {at}");
        }
        let moved = (app.stage.viewport.view.camera.target.distance(camera.target) > 1.0, joints(&app)[0].x > 1.0);
        assert_eq!((moved, app.is_unsaved()), ((camera_moves, character_moves), false), "{travel:?}");
    }
}

#[test]
fn the_clip_views_range_loops_or_stops_at_its_end_and_goes_with_its_clip() {
    let mut app = sample();
    app.act(PlayCommand::SetClipRange(Some([1.0, 2.0])));
    let frames = [0.1, 0.5, 0.7].map(|step_s| {
        app.stage.tick(step_s);
        frame(&app)
    });
    assert_eq!(frames, [30.0, 45.0, 36.0]);
    app.act(PlayCommand::SetLooping(false));
    app.stage.tick(2.0);
    assert_eq!((frame(&app), app.stage.transport().playing), (60.0, false));
    play(&mut app, "sit", 0.0);
    assert_eq!(app.stage.transport().chosen_range_s(), None);
}

#[test]
fn selected_clips_play_side_by_side_on_one_clock_and_the_camera_comes_back() {
    let mut app = sample();
    let (camera, [walk, wave]) = (app.stage.viewport.view.camera, ["walk", "wave"].map(|name| clip(&app, name)));
    let alone = [(walk, 0.25), (wave, 1.25)].map(|(clip, time_s)| {
        app.act(StageAction::ShowMoment(clip, time_s));
        joints(&app)
    });
    app.act(StageAction::SelectClips([walk, wave].into()));
    app.stage.tick(1.25);
    let scene = app.stage.scene();
    let middles: Vec<Vec2> = scene
        .actors
        .iter()
        .map(|it| scene.projection.project(it.scene_from_model.translation.into()).unwrap())
        .collect();
    assert!(
        middles.len() == 2 && (100.0..400.0).contains(&middles[0].x) && (400.0..700.0).contains(&middles[1].x),
        "{middles:?}"
    );
    for (actor, wanted) in scene.actors.iter().zip(alone) {
        assert!(furthest(&Vec::from_iter(app.stage.character.shapes().joint_positions(actor.palette)), &wanted) < 1e-4);
    }
    play(&mut app, "walk", 0.0);
    assert_eq!((app.stage.scene().actors.len(), app.stage.viewport.view.camera), (1, camera));
    app.act(StageAction::SelectClips([walk, wave].into()));
    app.act(StageAction::SelectClips([].into()));
    assert_eq!(app.stage.transport().main_clip(), Some(walk), "and not the longest, which gave the ruler");
}
