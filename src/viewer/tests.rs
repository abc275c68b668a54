use glam::{Vec2, Vec3};

use super::*;
use crate::anim::Source;
use crate::document::Document;
use crate::model::PartId;

const STEP_S: f64 = 1.0 / 60.0;

fn sample() -> Viewer {
    let mut viewer = Viewer::new(Document::sample());
    viewer.apply(CameraMove::Resize(Vec2::new(800.0, 600.0)).into());
    viewer
}

fn clip(viewer: &Viewer, name: &str) -> ClipId {
    viewer.model().find_clip(name).unwrap()
}

fn act(viewer: &mut Viewer, action: impl Into<Action>) {
    assert_eq!(viewer.apply(action.into()), None);
}

fn play(viewer: &mut Viewer, name: &str, for_s: f64) {
    act(viewer, Playback::Crossfade(clip(viewer, name)));
    viewer.tick(for_s);
}

fn joints(viewer: &Viewer) -> Vec<Vec3> {
    viewer.rig.joint_positions(&viewer.palette).collect()
}

fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

fn frame(viewer: &Viewer) -> f64 {
    (viewer.transport.position_s() * 30_000.0).round() / 1000.0
}

#[test]
fn the_sample_is_what_it_promises() {
    let viewer = sample();
    let names: Vec<&str> = viewer.model().clips.iter().map(|clip| clip.name.as_str()).collect();
    assert_eq!(names, ["idle", "walk", "run", "wave", "jump", "sit-down", "sit"]);
    assert!(viewer.rig.joints().count() >= 20 && viewer.pose.morph_weights.len() == 2);
    assert!(viewer.model().findings.is_empty() && include_bytes!("../../assets/sample.glb").len() < 500_000);
    assert!(viewer.transport.playing && viewer.transport.main_clip() == Some(ClipId(0)));
}

#[test]
fn no_control_makes_the_pose_leap() {
    let mut viewer = sample();
    let [walk, run, wave] = ["walk", "run", "wave"].map(|name| clip(&viewer, name));
    let commands = [
        Playback::Crossfade(wave),
        Playback::Crossfade(walk),
        Playback::SetSpeed(2.5),
        Playback::SetSpeed(-0.5),
        Playback::SetWeight(run, 0.0),
        Playback::SetLooping(false),
        Playback::SetLooping(true),
        Playback::Crossfade(run),
        Playback::SetSpeed(1.0),
    ];
    for command in commands {
        viewer.tick(0.11);
        let before = joints(&viewer);
        act(&mut viewer, command.clone());
        assert!(furthest(&before, &joints(&viewer)) < 1e-5, "{command:?}");
    }
    // Long after the start, where a changed duration would otherwise shift the phase most.
    viewer.tick(1000.3);
    for step in 1..=100 {
        let before = joints(&viewer);
        act(&mut viewer, Playback::SetWeight(walk, step as f32 / 100.0));
        assert!(furthest(&before, &joints(&viewer)) < 0.01);
    }
    assert!(matches!(viewer.transport.player.source(), Some(Source::Blend { synced: true, .. })));
    assert_eq!(viewer.clip_weights(), [(run, 0.5), (walk, 0.5)]);
}

#[test]
fn playing_once_stops_on_the_last_frame_and_starts_again_from_the_first() {
    let mut viewer = sample();
    act(&mut viewer, Playback::SetLooping(false));
    play(&mut viewer, "walk", 5.0);
    assert_eq!((viewer.transport.playing, frame(&viewer)), (false, 30.0));
    act(&mut viewer, Playback::TogglePlay);
    viewer.tick(0.1);
    assert_eq!((viewer.transport.playing, frame(&viewer)), (true, 3.0));
    act(&mut viewer, Playback::SetSpeed(-1.0));
    viewer.tick(1.0);
    assert_eq!((viewer.transport.playing, frame(&viewer)), (false, 0.0));
}

#[test]
fn steps_land_on_frames_and_keys_and_go_round_a_loop() {
    let mut viewer = sample();
    play(&mut viewer, "walk", 0.95);
    let mut frames = Vec::new();
    for count in [1, 1, 1, 1, -1, -1, -1] {
        act(&mut viewer, Playback::StepFrames(count));
        frames.push(frame(&viewer));
    }
    assert_eq!(frames, [29.0, 30.0, 0.0, 1.0, 0.0, 30.0, 29.0]);
    assert!(!viewer.transport.playing);

    // The idle's keys are sparse for some joints.
    play(&mut viewer, "idle", 0.0);
    let channel =
        viewer.model().clips[0].channels.iter().filter(|it| it.node().is_some()).min_by_key(|it| it.times().len());
    let node = channel.unwrap().node();
    let keys = viewer.model().clips[0].key_times(node);
    act(&mut viewer, Action::Select(node));
    act(&mut viewer, Playback::StepKey { forwards: true });
    assert!(keys.len() < 100 && viewer.transport.position_s() as f32 == keys[1]);
}

#[test]
fn a_laid_out_crossfade_scrubs_both_ways_through_the_poses_that_played() {
    let mut viewer = sample();
    play(&mut viewer, "walk", 2.37);
    play(&mut viewer, "wave", 0.0);
    let played: Vec<Vec<Vec3>> = (0..30)
        .map(|_| {
            viewer.tick(STEP_S);
            joints(&viewer)
        })
        .collect();
    act(&mut viewer, Action::LayOutCrossfade);
    let start_s = viewer.setup().layers[0].cues[1].at_s;
    for step in (0..30).rev().chain(0..30) {
        act(&mut viewer, Playback::Seek(start_s + (step + 1) as f64 * STEP_S));
        assert!(furthest(&played[step], &joints(&viewer)) < 1e-5, "step {step}");
    }
    assert!(viewer.transport.mode == Mode::Mix && !viewer.has_unsaved_edits());
}

#[test]
fn a_drag_is_undone_as_one_step() {
    let mut viewer = sample();
    act(&mut viewer, Playback::SetMode(Mode::Mix));
    let at = |viewer: &Viewer| viewer.setup().layers[0].cues[0].at_s;
    for drag in [[0.1, 0.2], [0.3, 0.4]] {
        for at_s in drag {
            let mut setup = viewer.setup().clone();
            setup.layers[0].cues[0].at_s = at_s;
            act(&mut viewer, setup);
        }
        act(&mut viewer, Action::EndGesture);
    }
    let steps = [Action::Undo, Action::Undo, Action::Undo, Action::Redo, Action::Redo].map(|action| {
        act(&mut viewer, action);
        at(&viewer)
    });
    assert_eq!(steps, [0.2, 0.0, 0.0, 0.2, 0.4]);
}

#[test]
fn the_rest_and_bind_poses_pause_and_playing_leaves_them() {
    let mut viewer = sample();
    act(&mut viewer, ShownPose::Rest);
    assert!(viewer.pose == Pose::rest(viewer.model()) && !viewer.transport.playing);
    act(&mut viewer, ShownPose::Bind);
    assert_eq!(viewer.pose, Pose::bind(viewer.model()));
    act(&mut viewer, Playback::TogglePlay);
    assert!(viewer.shown_pose == ShownPose::Animated && viewer.pose != Pose::rest(viewer.model()));
}

#[test]
fn soloing_a_part_twice_shows_them_all_again() {
    let mut viewer = sample();
    act(&mut viewer, Action::SoloPart(Some(PartId(2))));
    assert_eq!(viewer.scene().parts.iter().map(|drawn| drawn.part).collect::<Vec<_>>(), [PartId(2)]);
    act(&mut viewer, Action::SoloPart(Some(PartId(2))));
    assert_eq!(viewer.scene().parts.len(), viewer.model().parts.len());
}

#[test]
fn a_following_camera_stays_over_the_root_at_its_own_height() {
    let mut viewer = sample();
    let height = viewer.view.camera.target.y;
    act(&mut viewer, Toggle::FollowRoot);
    play(&mut viewer, "sit", 1.0);
    let root = Vec3::from(viewer.palette.model_from_node[viewer.root().unwrap().0].translation);
    assert!(root.with_y(0.0).length() > 0.01 && viewer.view.camera.target.distance(root.with_y(height)) < 1e-5);
}
