use super::*;

#[test]
fn a_cues_time_follows_its_phase_speed_and_looping() {
    let with = |speed, phase, looping| Setup::from_cues([Cue { speed, phase, looping, ..Cue::new(LONG, 1.0, 0.0) }]);
    assert_arm(&with(2.0, Some(0.25), true), &[(0.5, -4.0), (1.0, 10.5), (2.0, 10.5), (2.25, 11.0)]);
    assert_arm(&with(1.0, None, false), &[(9.0, 12.0)]);
    assert_arm(&with(-1.0, None, true), &[(1.0, 12.0), (1.5, 11.5), (3.5, 11.5)]);
    assert_arm(&with(0.0, Some(0.5), true), &[(7.0, 11.0)]);
}

#[test]
fn the_old_side_of_a_fade_keeps_running_with_its_own_fade() {
    let mut setup = Setup::from_cues([from_start(SHORT), Cue::new(LONG, 1.0, 1.0), Cue::new(STILL, 1.5, 0.5)]);
    let old = 0.25 * 0.75 + 0.75 * 10.75;
    assert_arm(&setup, &[(1.5, 5.5), (1.75, 0.5 * old + 50.0), (2.0, 100.0)]);
    setup.layers[0].cues[1].ease = Ease::Smooth;
    assert_arm(&setup, &[(1.25, 0.25 + 10.0 * 0.15625)]);
}

#[test]
fn a_side_that_does_not_key_a_property_gives_the_value_from_below() {
    let setup = Setup::from_cues([from_start(STILL), Cue::new(KICK, 1.0, 1.0)]);
    assert_arm(&setup, &[(1.5, 48.0), (2.0, -4.0)]);
}

/// When a second cue at `at_s` starts, after `first` with markers in the long clip.
fn start_after(first: Cue, markers: &[(&str, f64)], at_s: f64, wait: Option<Wait>) -> f64 {
    let mut setup = Setup::from_cues([first, Cue { wait, ..Cue::new(STILL, at_s, 0.0) }]);
    setup.markers = markers.iter().map(|&(name, time_s)| Marker::new(LONG, name, time_s)).collect();
    Mixer::new(&rig(), setup).unwrap().span_of(0, 1).unwrap().start_s
}

#[test]
fn a_cue_waits_for_a_marker_or_the_end() {
    let (long, step) = (from_start(LONG), Some(Wait::Marker("step".into())));
    let marks = [("step", 0.5)];
    assert_close(start_after(long.clone(), &marks, 0.6, step.clone()), 2.5);
    assert_close(start_after(long.clone(), &marks, 2.5, step.clone()), 2.5);
    assert_close(start_after(Cue { speed: -2.0, ..long.clone() }, &marks, 0.1, step.clone()), 0.75);
    assert_close(start_after(Cue { looping: false, ..long.clone() }, &marks, 0.6, step), 0.6);
    assert_close(start_after(long.clone(), &[], 0.0, Some(Wait::End)), 2.0);
    assert_close(start_after(long.clone(), &[], 2.1, Some(Wait::End)), 4.0);
    assert_close(start_after(Cue { speed: 0.0, ..long }, &[], 0.3, Some(Wait::End)), 0.3);
    assert_close(start_after(from_start(STILL), &[], 0.3, Some(Wait::End)), 0.3);
}

#[test]
fn blend_in_and_blend_out_are_the_default_points_to_enter_and_leave() {
    let marks = [("blend-in", 0.5), ("blend-out", 1.5)];
    assert_close(start_after(from_start(LONG), &marks, 0.2, None), 1.0);
    assert_close(start_after(Cue { phase: Some(0.0), ..from_start(LONG) }, &marks, 0.2, None), 1.5);
    assert_close(start_after(from_start(LONG), &marks, 0.2, Some(Wait::Now)), 0.2);
}

#[test]
fn a_transition_plays_once_between_two_cues() {
    let mut setup = Setup::from_cues([from_start(STILL), Cue::new(SHORT, 1.0, 9.0)]);
    setup.transitions.push(Transition::new(Some(STILL), Some(SHORT), LONG, 0.5));
    assert_arm(&setup, &[(1.25, 55.125), (2.0, 11.0), (2.75, 6.0), (3.25, 0.75)]);
}

#[test]
fn the_transition_with_the_fewest_wildcards_wins() {
    let via = |from: ClipId, to: ClipId| {
        let mut setup = Setup::from_cues([from_start(from), Cue::new(to, 1.0, 0.0)]);
        let rows = [(None, None, KICK), (None, Some(SHORT), MARCH), (Some(STILL), Some(SHORT), LONG)];
        setup.transitions = rows.map(|(from, to, via)| Transition::new(from, to, via, 0.0)).to_vec();
        Mixer::new(&rig(), setup).unwrap().spans(0)[1].via
    };
    assert_eq!([via(STILL, SHORT), via(LONG, SHORT), via(SHORT, LONG)], [Some(LONG), Some(MARCH), Some(KICK)]);
    assert_eq!([via(LONG, LONG), via(KICK, LONG), via(LONG, KICK)], [None; 3]);
}

#[test]
fn a_synced_blend_shares_one_phase_over_the_mean_duration() {
    let members = [(SHORT, 1.0), (LONG, 3.0)];
    assert_arm(&Setup::from_cues([from_start(blend(members, true))]), &[(0.875, 8.375), (2.625, 8.375)]);
    assert_arm(&Setup::from_cues([from_start(blend(members, false))]), &[(1.5, 8.75)]);
    assert_arm(&Setup::from_cues([from_start(blend([(SHORT, 0.0)], true))]), &[(0.5, -4.0)]);
}

#[test]
fn a_synced_blend_lines_up_markers_of_one_name() {
    let mut setup = Setup::from_cues([from_start(blend([(SHORT, 1.0), (LONG, 1.0)], true))]);
    let marks = [(SHORT, "left", 0.2), (SHORT, "right", 0.6), (LONG, "left", 1.5), (LONG, "right", 0.5)];
    setup.markers = marks.map(|(clip, name, time_s)| Marker::new(clip, name, time_s)).to_vec();
    let mixer = Mixer::new(&rig(), setup).unwrap();
    for (phase, short_s, long_s) in [(0.2, 0.2, 1.5), (0.3, 0.3, 1.75), (0.6, 0.6, 0.5), (1.9, 0.9, 1.0)] {
        let plan = mixer.plan(1.5 * phase);
        assert_close(plan[0].time_s, short_s);
        assert_close(plan[1].time_s, long_s);
    }
}

#[test]
fn a_blend_space_plays_the_two_stops_around_its_value() {
    let stops = vec![Stop::new(STILL, 6.0), Stop::new(SHORT, 0.0), Stop::new(LONG, 2.0)];
    for (value, x) in [(-1.0, 0.0), (0.5, 2.5), (2.0, 10.0), (5.0, 77.5), (9.0, 100.0)] {
        assert_arm(&Setup::from_cues([from_start(Source::Space { stops: stops.clone(), value })]), &[(0.0, x)]);
    }
}
