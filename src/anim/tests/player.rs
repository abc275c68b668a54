use std::sync::Arc;

use super::*;

fn playing(source: impl Into<Source>, looping: bool) -> Player {
    let mut player = Player::new(Arc::new(rig()));
    player.play(source, looping).unwrap();
    player
}

fn arm(player: &mut Player) -> f32 {
    pose_now(player).local(ARM).translation.x
}

#[test]
fn a_player_is_active_until_its_clip_and_its_fade_are_over() {
    let mut player = playing(SHORT, false);
    player.tick(0.9);
    assert!(player.is_active());
    player.tick(0.2);
    assert!(!player.is_active());
    player.crossfade(STILL, 0.5, true).unwrap();
    assert!(player.is_active());
    player.tick(0.6);
    assert!(!player.is_active());
    player.play(SHORT, true).unwrap();
    player.tick(50.0);
    assert!(player.is_active());
    player.stop();
    assert!(!player.is_active() && player.source().is_none());
    assert_eq!(pose_now(&mut player), Pose::rest(&rig()));
}

#[test]
fn a_finished_clip_plays_back_at_once_when_reversed() {
    let mut player = playing(LONG, false);
    player.tick(9.0);
    player.set_speed(-2.0);
    player.tick(0.25);
    assert!(player.is_active());
    assert_close(arm(&mut player), 11.5);
    player.tick(1.0);
    assert!(!player.is_active());
}

#[test]
fn an_unsynced_blend_is_active_until_its_last_member_ends() {
    let mut player = playing(blend([(SHORT, 1.0), (MARCH, 1.0)], false), true);
    player.tick(1.25);
    player.set_looping(false);
    player.tick(0.5);
    assert!(player.is_active());
    player.tick(0.3);
    assert!(!player.is_active());
    assert_close(arm(&mut player), 16.25);
}

#[test]
fn seeking_drops_the_fade_and_reaches_the_last_frame_of_a_loop() {
    let mut player = playing(SHORT, true);
    player.tick(0.37);
    player.crossfade(LONG, 5.0, true).unwrap();
    for (position_s, x) in [(0.5, 10.5), (f64::NAN, 10.0), (-1.0, 10.0), (9.0, 12.0), (2.0, 12.0)] {
        player.seek(position_s);
        assert_close(arm(&mut player), x);
        assert_close(player.position_s(), x - 10.0);
    }
    player.tick(0.25);
    assert_close(arm(&mut player), 10.25);
}

#[test]
fn the_last_frame_of_a_looping_blend_shows_at_any_weight() {
    for step in 1..50 {
        let share = step as f32 / 50.0;
        let mut player = playing(blend([(SHORT, 1.0), (MARCH, 1.0)], true), true);
        player.seek(9.0);
        player.set_source(blend([(SHORT, 1.0 - share), (MARCH, share)], true)).unwrap();
        assert_close(arm(&mut player), 1.0 + 30.5 * f64::from(share));
    }
}

#[test]
fn reset_goes_to_where_play_would_start() {
    let mut player = playing(LONG, false);
    player.tick(0.7);
    player.reset();
    assert_close(arm(&mut player), 10.0);
    player.set_speed(-1.0);
    player.reset();
    assert_close(arm(&mut player), 12.0);
}

#[test]
fn a_waiting_request_is_timed_from_the_moment_of_an_edit() {
    let mut player = playing(LONG, true);
    player.tick(0.25);
    player.crossfade_at(STILL, 0.0, true, Some(Wait::End)).unwrap();
    player.tick(1.25);
    player.set_speed(-1.0);
    player.tick(1.25);
    assert_close(arm(&mut player), 10.25);
    player.tick(0.5);
    assert_close(arm(&mut player), 100.0);
}

#[test]
fn an_edit_does_not_bring_back_a_source_that_was_replaced_during_its_transition() {
    let mut player = playing(STILL, true);
    let transitions = vec![Transition::new(Some(STILL), Some(MARCH), LONG, 0.5)];
    let markers = vec![Marker::new(LONG, "blend-out", 1.0)];
    player.set_setup(Setup { transitions, markers, ..Setup::default() }).unwrap();
    player.crossfade(MARCH, 0.0, true).unwrap();
    player.tick(0.5);
    player.crossfade(SHORT, 0.5, true).unwrap();
    player.tick(0.75);
    player.set_speed(2.0);
    assert_close(arm(&mut player), 5.75);
}

#[test]
fn bad_requests_and_steps_change_nothing() {
    let mut player = playing(LONG, true);
    player.tick(0.5);
    assert!(player.play(ClipId(9), true).is_err() && player.crossfade(SHORT, f64::NAN, true).is_err());
    for step_s in [-1.0, f64::NAN, f64::INFINITY] {
        player.tick(step_s);
    }
    assert_close(arm(&mut player), 10.5);
}

#[test]
fn a_clip_with_a_stop_holds_there_when_played_once_and_runs_on_when_looped() {
    let mut model = rig();
    model.clips[SHORT.0].stop_s = Some(0.8);
    let mut player = Player::new(std::sync::Arc::new(model));
    player.play(SHORT, true).unwrap();
    player.tick(1.5);
    player.set_looping(false);
    assert_close(player.position_s(), 0.5);
    player.tick(3.0);
    assert_close(pose_now(&mut player).local(ARM).translation.x, 0.8);
    player.set_looping(true);
    player.tick(0.1);
    assert_close(player.position_s(), 0.9);
}
