//! States, their switches and the conditions of those.

use super::parameters::keyed;
use super::*;

fn switch(from: &str, to: &str, when: &str) -> Switch {
    Switch::new(Some(from).filter(|from| *from != "*"), to, when.parse().unwrap(), 0.25)
}

fn at_end(switch: Switch) -> Switch {
    Switch { wait: Some(Wait::End), ..switch }
}

fn machine(keys: &[(f64, f32)], switches: impl IntoIterator<Item = Switch>) -> Setup {
    let states = [("a", SHORT), ("b", LONG), ("c", MARCH)].map(|(name, clip)| (name, clip.into()));
    let layers = vec![Layer::of_states(LayerMode::Blend, states, switches)];
    Setup { layers, parameters: vec![keyed("p", keys), keyed("q", &[(2.0, 0.0), (2.0, 1.0)])], ..Setup::default() }
}

/// Such as "a 0, b 1.5".
fn visits(setup: Setup) -> String {
    let mixer = Mixer::new(&rig(), setup).unwrap();
    let visit = |it: &span::Span| format!("{} {}", ["a", "b", "c"][it.cue], (it.start_s * 1e4).round() / 1e4);
    Vec::from_iter(mixer.spans(0).iter().take(6).map(visit)).join(", ")
}

const HILL: &[(f64, f32)] = &[(1.0, 0.0), (2.0, 1.0), (3.0, 1.0), (4.0, 0.0)];

#[test]
fn a_switch_acts_as_a_cue_at_the_moment_its_condition_turns_true() {
    let setup = machine(HILL, [switch("a", "b", "p > 0.5"), switch("b", "a", "p < 0.5")]);
    let cues = Setup::from_cues([from_start(SHORT), Cue::new(LONG, 1.5, 0.25), Cue::new(SHORT, 3.5, 0.25)]);
    for time_s in [0.5, 1.6, 2.4, 3.7, 5.0] {
        assert_eq!(pose_of(&rig(), &setup, time_s), pose_of(&rig(), &cues, time_s));
    }
    let mixer = Mixer::new(&rig(), setup).unwrap();
    assert_eq!([1.4, 1.5, 9.0].map(|time_s| mixer.state(0, time_s).unwrap()), ["a", "b", "a"]);
}

#[test]
fn opposite_conditions_never_chatter_where_they_meet() {
    for [up, down] in [[">=", "<"], [">", "<="], [">=", "<="]] {
        let switches = [switch("a", "b", &format!("p {up} 0.3")), switch("b", "a", &format!("p {down} 0.3"))];
        assert_eq!(visits(machine(HILL, switches)), "a 0, b 1.3, a 3.7");
    }
    let peak = [(0.0, 0.0), (1.0, 1.0), (2.0, 0.0)];
    assert_eq!(visits(machine(&peak, [switch("a", "b", "p >= 1"), switch("b", "a", "p < 1")])), "a 0, b 1, a 1");
    assert_eq!(visits(machine(&peak, [switch("a", "b", "p > 1"), switch("a", "c", "p == 0.5")])), "a 0, c 0.5");
}

#[test]
fn and_binds_tighter_than_or_unless_brackets_say() {
    let first = |when| visits(machine(HILL, [switch("a", "b", when)]));
    assert_eq!(first("p > 0.5 and q > 0"), "a 0, b 2");
    assert_eq!(first("p > 0.5 or p > 0.25 and q == 1"), "a 0, b 1.5");
    assert_eq!(first("(p > 0.5 or p > 0.25) and q == 1"), "a 0, b 2");
}

#[test]
fn a_wait_holds_a_switch_back_and_a_sooner_one_overtakes_it() {
    let waiting = || at_end(switch("a", "b", "p > 0.25"));
    assert_eq!(visits(machine(HILL, [waiting()])), "a 0, b 2");
    assert_eq!(visits(machine(HILL, [waiting(), switch("*", "c", "p > 0.75")])), "a 0, c 1.75");
    let marked = Switch { wait: Some(Wait::Marker("step".into())), ..waiting() };
    assert_eq!(
        visits(Setup { markers: vec![Marker::new(SHORT, "step", 0.4)], ..machine(HILL, [marked]) }),
        "a 0, b 1.4"
    );
}

#[test]
fn from_any_state_fires_once_each_time_its_condition_turns_true() {
    let switches = [switch("*", "c", "p > 0.5 or q == 0"), at_end(switch("c", "b", "")), switch("*", "a", "p > 0.75")];
    assert_eq!(visits(machine(HILL, switches)), "a 0, c 0, b 1.5, a 1.75");
}

#[test]
fn the_table_of_transitions_applies_to_switches() {
    let transitions = vec![Transition::new(Some(SHORT), Some(LONG), KICK, 0.25)];
    let setup = Setup { transitions, ..machine(HILL, [switch("a", "b", "p > 0.5"), switch("b", "c", "p < 0.5")]) };
    assert_eq!(visits(setup), "a 0, b 1.5, b 2.25, c 3.5");
}

#[test]
fn a_loop_that_takes_no_time_is_refused_by_name_and_leaves_a_steered_mixer_as_it_was() {
    let switches = || [switch("a", "b", "p > 0.5"), switch("b", "c", "p > 0.25"), switch("c", "b", "p > 0.75")];
    let refusal = Mixer::new(&rig(), machine(HILL, switches())).unwrap_err().to_string();
    assert!(refusal.contains("at 1.75 s the switches go round from \"c\" to \"b\" to \"c\" in no time"), "{refusal}");

    let (model, setup) = (rig(), machine(&[(0.0, 0.6)], switches()));
    let mut mixer = Mixer::new(&model, setup.clone()).unwrap();
    assert!(mixer.steer(&model, "p", 1.0, 1.0, 0.0).is_err());
    assert_eq!((mixer.setup(), mixer.state(0, 5.0)), (&setup, Some("c")));
}

#[test]
fn input_at_a_time_out_of_reach_is_refused_and_changes_nothing() {
    let (model, setup) = (rig(), machine(HILL, [at_end(switch("a", "b", "")), at_end(switch("b", "a", ""))]));
    let mut mixer = Mixer::new(&model, setup.clone()).unwrap();
    let duration_s = mixer.duration_s();
    for (at_s, value) in [(f64::NAN, 0.0), (1e6, 1.0)] {
        assert!(mixer.steer(&model, "p", at_s, value, 0.0).is_err(), "at {at_s} s");
        assert_eq!((mixer.setup(), mixer.duration_s()), (&setup, duration_s));
    }
}

#[test]
fn a_loop_that_takes_time_goes_on_for_hours_and_lasts_one_round() {
    let (model, setup) = (rig(), machine(&[], [at_end(switch("a", "b", "")), at_end(switch("b", "a", ""))]));
    let mut mixer = Mixer::new(&model, Setup { parameters: Vec::new(), ..setup }).unwrap();
    let mut pose = Pose::default();
    mixer.pose(&model, 36_002.0, &mut pose);
    assert_close(pose.local(ARM).translation.x, 11.0);
    assert_eq!(mixer.duration_s(), 3.0);
}

#[test]
fn a_condition_is_read_as_people_type_it_and_a_mistake_is_named() {
    let read = |text: &str| text.parse::<Condition>().map(|it| it.to_string()).unwrap_or_else(|it| it.to_string());
    assert_eq!(read(" turn rate>=-.5&&(0.5<b OR ((c=1))) "), "turn rate >= -0.5 and (b > 0.5 or c == 1)");
    assert_eq!(read("speed"), "the condition needs one of <, <=, >, >=, == and != at its end");
    assert_eq!(read("a > 1 and"), "the condition needs a parameter at its end");
    assert_eq!(read("(a > 1"), "the condition needs \")\" at its end");
    assert_eq!(read("a => 1"), "the condition needs one of <, <=, >, >=, == and != where it has \"=>\"");
    assert_eq!(read("a > 0,5"), "\"a\" and \"0,5\" are not a parameter and a number, such as 0.5");
    assert!(read(&"(".repeat(9999)).contains("limit"));
}
