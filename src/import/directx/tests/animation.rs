//! Keys, and the rates that they play at.

use glam::Vec3;

use super::{ARM, arm_with, codes, encode, models, open};
use crate::fixtures::{assert_near, palette_at, vertices_at};
use crate::import::{Context, Error, Options, Progress, decode};
use crate::model::{Model, Transform};

fn open_with(body: &str, tick_rate: Option<f64>, watchable: bool) -> Result<Model, Error> {
    let options = Options { tick_rate, watchable, ..Options::default() };
    decode(&encode::text(body), &Context::new(&options, &Progress::default(), &Default::default()))
}

/// A set that keys the frame `a` at these ticks.
fn set(ticks: &[u32]) -> String {
    let keys: String = ticks.iter().map(|tick| format!("{tick}; 3; 1.0,2.0,3.0;;,")).collect();
    format!("AnimationSet {{ Animation {{ {{a}} AnimationKey {{ 2; {}; {keys} }} }} }}", ticks.len())
}

#[test]
fn rotations_are_conjugates_and_each_track_has_its_own_times() {
    for model in models(ARM) {
        let half = 0.5f32.sqrt();
        assert_near(vertices_at(&model, 0, Some(0.0))[3], [3.0, 0.0, -1.0]);
        assert_near(vertices_at(&model, 0, Some(1.0))[3], [2.0 + half, half, -1.0]);
        assert_near(vertices_at(&model, 0, Some(2.0))[3], [2.0, 1.0, -3.0]);
        assert_near(vertices_at(&model, 0, Some(2.0))[2], [2.0, 1.0, -3.0]);
        let clip = &model.clips()[0];
        assert_eq!((clip.name.as_str(), clip.duration_s, clip.frame_rate), ("bend", 2.0, 10.0));
    }
}

#[test]
fn keys_of_every_type_agree_with_the_matrix_that_they_stand_for() {
    // A third of a turn takes x to y, y to z and z to x, after a scale of (2, 3, -4).
    let rows = "0.0,2.0,0.0,0.0, 0.0,0.0,3.0,0.0, -4.0,0.0,0.0,0.0, 10.0,20.0,30.0,1.0";
    let apart = "AnimationKey { 0; 1; 0; 4; 0.5,-0.5,-0.5,-0.5 } AnimationKey { 1; 1; 0; 3; 2.0,3.0,-4.0 }
                 AnimationKey { 2; 1; 0; 3; 10.0,20.0,30.0 }";
    let [three, four] = [3, 4].map(|kind| format!("AnimationKey {{ {kind}; 1; 0; 16; {rows} }}"));
    for keys in [apart, &three, &four] {
        for model in models(&format!("Frame a {{}} AnimationSet {{ Animation {{ {{a}} {keys} }} }}")) {
            let model_from_a = palette_at(&model, Some(0.0)).model_from_nodes()[0];
            assert_near(model_from_a.transform_point3(Vec3::new(1.0, 1.0, -1.0)), [6.0, 22.0, -33.0]);
            assert_eq!(model.clips()[0].duration_s, 0.0);
        }
    }
}

#[test]
fn the_rate_is_the_option_else_the_files_else_the_standard_and_frames_keep_their_numbers() {
    let stated = format!("AnimTicksPerSecond {{ 4800; }} {}", set(&[0, 200, 400, 4800]));
    let (frames, sparse, blink) = (set(&[0, 1, 2, 2400]), set(&[0, 160, 4800]), set(&[0, 60]));
    for (body, option, watchable, rate, stated, last_tick, last_frame) in [
        (&stated, None, true, 4800.0, Some(4800.0), 4800.0, 24.0),
        (&stated, Some(100.0), true, 100.0, Some(4800.0), 4800.0, 24.0),
        (&frames, None, false, 4800.0, None, 2400.0, 2400.0),
        (&frames, None, true, 30.0, None, 2400.0, 2400.0),
        (&frames, Some(12.0), true, 12.0, None, 2400.0, 2400.0),
        (&blink, None, true, 30.0, None, 60.0, 60.0),
        (&sparse, None, true, 4800.0, None, 4800.0, 30.0),
    ] {
        let model = open_with(body, option, watchable).unwrap();
        let clip = &model.clips()[0];
        assert_eq!((model.choices().tick_rate, model.choices().stated_tick_rate), (Some(rate), stated));
        assert_eq!(clip.duration_s, (last_tick / rate) as f32);
        assert!((clip.duration_s * clip.frame_rate - last_frame).abs() < 1e-2, "{body}: {clip:?}");
    }
}

#[test]
fn each_set_plays_at_the_rate_before_it() {
    let body = format!("{0} AnimTicksPerSecond {{ 10; }} {0} AnimTicksPerSecond {{ 20; }} {0}", set(&[0, 20]));
    for model in models(&body) {
        assert_eq!(model.clips().iter().map(|clip| clip.duration_s).collect::<Vec<_>>(), [2.0, 2.0, 1.0]);
    }
}

#[test]
fn a_rate_that_cannot_be_played_is_refused_from_the_user_and_ignored_in_a_file() {
    for rate in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(open_with(ARM, Some(rate), false).unwrap_err().to_string().starts_with("the tick rate must be"));
    }
    assert_eq!(open(&arm_with("fps { 10; }", "{ 0; }")).choices().tick_rate, Some(4800.0));
}

#[test]
fn an_empty_set_is_kept_and_offers_no_rate() {
    let model = open(&format!("Frame a {{}} AnimTicksPerSecond {{ 24; }} {}", set(&[])));
    assert_eq!((model.clips().len(), model.clips()[0].duration_s, model.choices().tick_rate), (1, 0.0, None));
}

#[test]
fn a_key_before_time_zero_does_not_stretch_the_clip() {
    for model in models(&set(&[u32::MAX - 4799, 4800])) {
        assert_eq!(model.clips()[0].channels[0].times(), [-1.0, 1.0]);
    }
}

#[test]
fn missing_frames_get_nodes_only_in_a_file_without_meshes() {
    for model in models(ARM.split_once("Material red").unwrap().0) {
        let nodes: Vec<_> = model.nodes().iter().map(|node| (node.name.as_str(), node.parent, node.rest)).collect();
        assert_eq!(nodes, ["lower-arm", "upper"].map(|name| (name, None, Transform::IDENTITY)));
        assert_near(palette_at(&model, Some(1.5)).model_from_nodes()[1].translation.into(), [0.0, 0.0, -2.0]);
    }
    let model = open(&arm_with("{ upper }", "{ gone }"));
    assert_eq!((model.nodes().len(), codes(&model)), (3, vec!["unweighted-vertex", "unbound-channel"]));
}

#[test]
fn clips_with_no_frames_keep_their_keys_on_a_model_whose_joints_are_turned() {
    let frames = "Frame top { Frame hips { FrameTransformMatrix { 0,0,1,0, 1,0,0,0, 0,1,0,0, 0,6,0,1;; }
        Frame chest { FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,3,1;; } } } }";
    let keys = |name: &str, to: &str| format!("Animation {{ {{ {name} }} AnimationKey {{ 2; 1; 0;3;{to};;; }} }}");
    let clip = format!("AnimationSet hop {{ {} {} }}", keys("hips", "0,8,0"), keys("chest", "0,0,4"));
    for declared in ["", "Frame hips { Frame chest {} }"] {
        let bound = crate::anim::bind_clips(&open(frames), &open(&format!("{declared} {clip}"))).remove(0);
        let own = open(&format!("{frames} {clip}"));
        assert_eq!(format!("{:?}", bound.clip.channels), format!("{:?}", own.clips[0].channels));
    }
}
