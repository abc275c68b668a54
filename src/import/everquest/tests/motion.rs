//! Clips, their timing, and the loops of scenery.

use super::*;
use crate::import::everquest::lore::meaning;

fn bat(tracks: &[(&str, i32, &[Key])]) -> Model {
    let mut wld = Writer::default();
    wld.character("BAT", &[]);
    for &(name, delay_ms, keys) in tracks {
        wld.track(name, delay_ms, keys);
    }
    open(&wld)
}

#[test]
fn a_clip_lasts_a_delay_for_each_key_and_leads_back_to_its_first() {
    let keys = [shift(0, 0, 0), shift(2, 0, 0), shift(6, 0, 0)];
    let model = bat(&[("L01BAT_TRACK", 0, &[shift(0, 1, 0)]), ("L01BATPE_TRACK", 50, &keys)]);
    let clip = &model.clips()[0];
    assert_eq!((clip.meaning.as_str(), clip.duration_s, clip.stop_s, clip.frame_rate), ("walk", 0.15, Some(0.1), 20.0));
    // The root is constant, the pelvis's keys replace its rest, and the head keeps its rest.
    for (time_s, x) in [(0.025, 1.0), (0.1, 6.0), (0.125, 3.0), (0.15, 0.0)] {
        assert_near(node_at(&model, 2, Some(time_s)), [x, 2.0, -1.0]);
    }
}

#[test]
fn the_delay_defaults_and_a_short_track_holds() {
    let model = bat(&[
        ("C01BAT_TRACK", 0, &[STILL; 4]),
        ("C01BATPE_TRACK", 30, &[STILL, shift(1, 0, 0)]),
        ("P01BAT_TRACK", 0, &[STILL]),
    ]);
    let timing: Vec<_> = model.clips().iter().map(|clip| (clip.duration_s, clip.stop_s)).collect();
    assert_eq!(timing, [(0.4, Some(0.3)), (0.1, Some(0.0))]);
    assert_near(node_at(&model, 1, Some(0.25)), Vec3::X);
}

#[test]
fn rotations_take_the_shorter_arc() {
    let model = bat(&[("L01BATPE_TRACK", 100, &[STILL, [-11585, 0, -11585, 0, 0, 0, 0, 256]])]);
    assert_near(node_at(&model, 2, Some(0.05)), [2f32.sqrt(), 2f32.sqrt(), 0.0]);
}

#[test]
fn clips_are_in_order_of_name_and_the_first_track_of_a_name_wins() {
    let model = bat(&[
        ("T05BAT_TRACK", 0, &[STILL]),
        ("C01BAT_TRACK", 0, &[shift(1, 0, 0)]),
        ("C01BAT_TRACK", 0, &[shift(2, 0, 0)]),
        ("D01BATWING_TRACK", 0, &[STILL]),
        ("L01ABATPE_TRACK", 0, &[STILL]),
        ("L02BL02B_BATPE_TRACK", 0, &[STILL]),
    ]);
    assert_eq!(clip_names(&model), ["C01", "L01A", "L02B", "T05"]);
    assert_near(node_at(&model, 0, Some(0.0)), Vec3::X);
    assert!(model.choices().donor.all.is_empty());
}

#[test]
fn bones_of_one_name_share_a_track() {
    let mut wld = Writer::default();
    let [root, twin] = [(); 2].map(|()| wld.track("BAT_TRACK", 0, &[STILL]));
    wld.skeleton("BAT", &[("BAT_DAG", root, 0, &[1]), ("BAT_DAG", twin, 0, &[])], &[]);
    wld.track("L01BAT_TRACK", 0, &[shift(1, 0, 0)]);
    assert_near(node_at(&open(&wld), 1, Some(0.0)), [2.0, 0.0, 0.0]);
}

#[test]
fn codes_have_meanings() {
    let found = ["C11", "D05", "L01A", "S28", "T07", "L10", "L00", "X01"].map(|code| meaning(code).unwrap_or_default());
    assert_eq!(found, ["round kick", "death", "walk", "emote", "flying kick", "", "", ""]);
}

#[test]
fn scenery_loops_each_of_its_own_tracks_at_its_own_pace() {
    let mut wld = Writer::default();
    let slow = wld.track("TREE_TRACK", 200, &[shift(1, 0, 0), shift(5, 0, 0)]);
    let fast = wld.track("TREETOP_TRACK", 100, &[STILL, shift(0, 0, 1)]);
    wld.skeleton("TREE", &[("", slow, 0, &[1]), ("", fast, 0, &[])], &[]);
    let model = open(&wld);
    assert_eq!((clip_names(&model), model.clips()[0].duration_s), (vec!["Loop"], 0.4));
    for (time_s, wanted) in [(None, [1.0, 0.0, 0.0]), (Some(0.2), [5.0, 0.0, 0.0]), (Some(0.3), [3.0, 1.0, 0.0])] {
        assert_near(node_at(&model, 1, time_s), wanted);
    }
}

/// A flag whose first vertex is at x = 0, 1 and 3 from its centre, in frames of the given type.
pub fn flag(kind: i32) -> Writer {
    let mut wld = Writer::default();
    let frames = [0, 4, 12].map(|x| shorts(&[x, 0, 0, 0, 0, 4, 0, 4, 0])).concat();
    let frames = wld.add(kind, "", &[words(&[0]), shorts(&[3, 3, 200, 0, 2]), frames].concat());
    let frames = wld.add(0x2F, "", &words(&[frames, 0]));
    prop(wld, &Shape { frames, centre: [10.0, 0.0, 0.0], ..Shape::triangle(0, 0) })
}

#[test]
fn vertex_animation_plays_as_morphs() {
    let model = open(&flag(0x37));
    let clip = &model.clips()[0];
    assert_eq!(
        (model.meshes()[0].morphs.len(), clip.duration_s, clip.stop_s, clip.frame_rate),
        (3, 0.6, Some(0.4), 5.0)
    );
    for (time_s, x) in [(0.0, 10.0), (0.1, 10.5), (0.3, 12.0), (0.5, 11.5), (0.6, 10.0)] {
        let posed = vertices_at(&model, 0, Some(time_s));
        assert_near(posed[0], [x, 0.0, 0.0]);
        assert_near(posed[1], [10.0, 1.0, 0.0]);
    }
    assert_eq!(codes(&open(&flag(0x2E))), ["not-read"]);
}
