//! Properties that hold for any setup.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::fixtures::seeded;

fn clips() -> impl Strategy<Value = ClipId> + Clone {
    (0..5usize).prop_map(ClipId)
}

/// Round values, so that starts, seams and markers often coincide.
fn tenths(most: u32) -> impl Strategy<Value = f64> + Clone {
    (0..=most).prop_map(|count| f64::from(count) / 10.0)
}

fn weights() -> impl Strategy<Value = f32> + Clone {
    select(&[0.0f32, 0.25, 1.0, 3.0][..])
}

fn names() -> impl Strategy<Value = &'static str> {
    select(&["left", "right", "blend-in", "blend-out"][..])
}

fn sources() -> impl Strategy<Value = Source> {
    clips().prop_map(Source::Clip).prop_recursive(2, 8, 3, |inner| {
        let members = vec((inner.clone(), weights()).prop_map(|(source, weight)| Member::new(source, weight)), 0..4);
        let stops = vec((inner, weights()).prop_map(|(source, position)| Stop::new(source, position)), 0..4);
        prop_oneof![
            2 => (members, any::<bool>()).prop_map(|(members, synced)| Source::Blend { members, synced }),
            1 => (stops, -1.0f32..4.0).prop_map(|(stops, value)| Source::Space { stops, value }),
        ]
    })
}

fn waits() -> impl Strategy<Value = Option<Wait>> {
    option::of(prop_oneof![Just(Wait::Now), Just(Wait::End), names().prop_map(|name| Wait::Marker(name.into()))])
}

fn cues() -> impl Strategy<Value = Cue> {
    let speeds = select(&[1.0, -1.0, 0.0, 0.3, 2.5][..]);
    (sources(), tenths(40), tenths(15), speeds, option::of(tenths(10)), any::<[bool; 2]>(), waits()).prop_map(
        |(source, at_s, fade_s, speed, phase, [looping, smooth], wait)| {
            let ease = if smooth { Ease::Smooth } else { Ease::Linear };
            Cue { source, at_s, fade_s, ease, speed, speed_parameter: None, phase, looping, wait }
        },
    )
}

fn markers() -> impl Strategy<Value = Vec<Marker>> {
    vec((clips(), names(), tenths(20)).prop_map(|(clip, name, time_s)| Marker::new(clip, name, time_s)), 0..8)
}

/// Markers and transitions.
fn rules() -> impl Strategy<Value = Setup> {
    let row = (option::of(clips()), option::of(clips()), clips(), tenths(8));
    let table = vec(row.prop_map(|(from, to, via, fade_s)| Transition::new(from, to, via, fade_s + 0.1)), 0..3);
    (markers(), table).prop_map(|(markers, transitions)| Setup { markers, transitions, ..Setup::default() })
}

pub fn setups() -> impl Strategy<Value = Setup> {
    let modes = select(&[LayerMode::Blend, LayerMode::Override, LayerMode::Additive][..]);
    let masks = option::of(vec((0..4usize).prop_map(NodeId), 0..3));
    let layer = (modes, weights(), masks, vec(cues(), 0..4), 0..10).prop_map(|(mode, weight, mask, cues, flag)| {
        let morphs = if flag == 2 { vec![(SMILE, 0.5)] } else { Vec::new() };
        Layer { weight, mask, mute: flag == 0, solo: flag == 1, morphs, ..Layer::new(mode, cues) }
    });
    let points = || prop::array::uniform3(-2..=2i8).prop_map(|xyz| Vec3::from(xyz.map(f32::from)));
    let chain = (0..3usize, points(), option::of(points()), any::<bool>(), weights()).prop_map(
        |(bones, target, extra, look, weight)| {
            let goal = if look { IkGoal::LookAt { axis: extra } } else { IkGoal::Reach { pole: extra } };
            Ik { goal, weight, ..Ik::new(HAND, bones, target) }
        },
    );
    let motions = select(&[RootMotion::Authored, RootMotion::InPlace, RootMotion::Accumulate][..]);
    (rules(), vec(layer, 1..4), vec(chain, 0..2), motions).prop_map(|(rules, layers, ik, root_motion)| Setup {
        layers,
        ik,
        root_motion,
        ..rules
    })
}

fn reweighted(source: &Source, weights: &mut dyn Iterator<Item = f32>) -> Source {
    let mut source = source.clone();
    match &mut source {
        Source::Blend { members, .. } => members.iter_mut().for_each(|it| {
            (it.source, it.weight) = (reweighted(&it.source, weights), weights.next().unwrap());
        }),
        Source::Space { stops, value } => {
            stops.iter_mut().for_each(|it| it.source = reweighted(&it.source, weights));
            *value = weights.next().unwrap();
        }
        _ => {}
    }
    source
}

/// A player that has been through some crossfades. The odd steps keep it off loop seams, where poses do jump.
fn players() -> impl Strategy<Value = Player> {
    (rules(), vec((cues(), tenths(25)), 1..4)).prop_map(|(rules, requests)| {
        let mut player = Player::new(Arc::new(rig()));
        player.set_setup(rules).unwrap();
        for (cue, step_s) in requests {
            player.crossfade_at(cue.source, cue.fade_s + 0.1, cue.looping, cue.wait).unwrap();
            player.tick(step_s + 0.01237);
        }
        player
    })
}

fn parameter_names() -> impl Strategy<Value = String> + Clone {
    select(&["x", "y"][..]).prop_map(String::from)
}

fn levels() -> impl Strategy<Value = f32> + Clone {
    select(&[-1.0f32, 0.0, 0.5, 1.0, 2.0][..])
}

fn driven_cues() -> impl Strategy<Value = Cue> {
    let stops = vec((sources(), levels()).prop_map(|(source, at)| Stop::new(source, at)), 0..4);
    let spots = vec((clips(), levels(), levels()).prop_map(|(clip, x, y)| Spot::new(clip, [x, y].into())), 0..6);
    let point = ["x", "y"].map(|name| Input::Parameter(name.into()));
    let source = prop_oneof![
        sources(),
        (stops, parameter_names()).prop_map(|(stops, parameter)| Source::DrivenSpace { stops, parameter }),
        spots.prop_map(move |spots| Source::Plane { spots, point: point.clone() }),
    ];
    (cues(), source, option::of(parameter_names())).prop_map(|(cue, source, speed_parameter)| Cue {
        source,
        speed_parameter,
        ..cue
    })
}

/// With a layer of driven cues and one of states. A few have switches that go round in no time.
pub fn driven_setups() -> impl Strategy<Value = Setup> {
    const STATES: [&str; 3] = ["a", "b", "c"];
    let keys = || {
        vec((tenths(60), levels()), 0..6).prop_map(|mut keys| {
            keys.sort_by(|a, b| a.0.total_cmp(&b.0));
            keys
        })
    };
    let comparison = (parameter_names(), select(&["<", ">", ">=", "==", "!="][..]), levels());
    let condition = (
        vec(comparison.prop_map(|(name, sign, level)| format!("{name} {sign} {level}")), 0..3),
        select(&[" and ", " or "][..]),
    );
    let switch = (option::of(select(&STATES[..])), select(&STATES[..]), condition, tenths(8), waits()).prop_map(
        |(from, to, (tests, word), fade_s, wait)| Switch {
            wait,
            ..Switch::new(from, to, tests.join(word).parse().unwrap(), fade_s)
        },
    );
    let own = (vec(driven_cues(), 0..4), vec(driven_cues(), 3), vec(switch, 0..5), option::of(parameter_names()));
    (setups(), [keys(), keys()], own).prop_map(|(mut setup, [x, y], (cues, of_states, switches, weight_parameter))| {
        setup.parameters = vec![parameters::keyed("x", &x), parameters::keyed("y", &y)];
        setup.layers.insert(
            0,
            Layer { states: STATES.map(String::from).into(), switches, ..Layer::new(LayerMode::Blend, of_states) },
        );
        setup.layers.insert(1, Layer { weight_parameter, ..Layer::new(LayerMode::Blend, cues) });
        setup
    })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn driven_poses_are_finite_and_the_same_in_any_seek_order(setup in driven_setups(), times in vec(tenths(70), 6), far: bool) {
        let (model, mut pose) = (rig(), Pose::default());
        let mixer = Mixer::new(&model, setup.clone());
        prop_assume!(mixer.is_ok());
        let mut mixer = mixer.unwrap();
        for time_s in far.then_some([100.0, 170.0]).into_iter().flatten().chain(times) {
            mixer.pose(&model, time_s, &mut pose);
            prop_assert!(pose.locals.iter().all(|it| it.is_finite()) && mixer.duration_s().is_finite());
            prop_assert_eq!(&pose, &pose_of(&model, &setup, time_s));
        }
    }

    #[test]
    fn what_was_steered_live_has_the_bits_of_its_recording(
        mut setup in driven_setups(), moves in vec((parameter_names(), tenths(12), levels(), tenths(5)), 1..10), swings: bool,
    ) {
        setup.springs.chains.extend(swings.then_some((ARM, SpringSettings::default())));
        let (model, mut pose) = (rig(), Pose::default());
        let mixer = Mixer::new(&model, setup);
        prop_assume!(mixer.is_ok());
        let (mut live, mut now_s) = (mixer.unwrap(), 0.0);
        let mut edited = live.clone();
        for (name, step_s, value, ramp_s) in moves {
            now_s += step_s;
            _ = live.steer(&model, &name, now_s, value, ramp_s);
            edited.set_setup(&model, live.setup().clone()).unwrap();
            let mut fresh = Mixer::new(&model, live.setup().clone()).unwrap();
            for mixer in [&mut live, &mut edited] {
                prop_assert_eq!(mixer.markers_crossed(0.0, 20.0), fresh.markers_crossed(0.0, 20.0));
                for time_s in [0.5 * now_s, now_s + 3.0, now_s + 0.07] {
                    let mut wanted = Pose::default();
                    fresh.pose(&model, time_s, &mut wanted);
                    mixer.pose(&model, time_s, &mut pose);
                    prop_assert_eq!(&pose, &wanted, "at {} s, steered at {} s", time_s, now_s);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn poses_are_finite_and_the_same_in_any_seek_order(setup in setups(), times in vec(tenths(70), 6)) {
        let model = rig();
        let (mut mixer, mut pose) = (Mixer::new(&model, setup.clone()).unwrap(), Pose::default());
        for time_s in times {
            mixer.pose(&model, time_s, &mut pose);
            prop_assert!(pose.locals.iter().all(|it| it.is_finite() && it.rotation.is_normalized()));
            prop_assert!(pose.scalars[0].is_finite() && mixer.duration_s().is_finite());
            prop_assert_eq!(&pose, &pose_of(&model, &setup, time_s));
        }
    }

    #[test]
    fn an_interruption_starts_from_the_pose_on_screen(mut setup in setups(), cue in cues(), at_s in tenths(10)) {
        let (model, at_s) = (rig(), 4.01237 + at_s);
        setup.ik.clear();
        let before = pose_of(&model, &setup, at_s + 1e-8);
        setup.layers[0].cues.push(Cue { at_s, fade_s: cue.fade_s + 0.1, ..cue });
        prop_assert!(gap(&before, &pose_of(&model, &setup, at_s + 1e-8)) < 1e-3);
    }

    #[test]
    fn a_change_of_speed_or_direction_never_moves_the_pose(mut player in players(), steps in vec(tenths(15), 3)) {
        for (speed, step_s) in [-1.0, 2.0, -0.5].into_iter().zip(steps) {
            let before = pose_now(&mut player);
            player.set_speed(speed);
            prop_assert!(gap(&before, &pose_now(&mut player)) < 1e-3);
            player.tick(step_s + 0.00713);
        }
    }

    #[test]
    fn a_change_of_looping_never_moves_the_pose(source in sources(), mut looping: bool, steps in vec(tenths(45), 3)) {
        let mut player = Player::new(Arc::new(rig()));
        player.play(source, looping).unwrap();
        for step_s in steps {
            player.tick(step_s + 0.01237);
            let before = pose_now(&mut player);
            looping = !looping;
            player.set_looping(looping);
            prop_assert!(gap(&before, &pose_now(&mut player)) < 1e-3);
        }
    }

    #[test]
    fn a_change_of_weights_keeps_every_clip_at_its_time(
        cue in cues(), markers in markers(), weights in vec(0.1f32..3.0, 5), now_s in tenths(60), speed in -2.0..2.0,
    ) {
        let (model, now_s) = (rig(), cue.at_s + now_s + 0.01237);
        // Every value stays between the same two stops, so the same clips play before and after.
        let cue = Cue { source: reweighted(&cue.source, &mut std::iter::repeat(1.5)), ..cue };
        let source = reweighted(&cue.source, &mut weights.iter().map(|it| 1.0 + it / 2.0).cycle());
        let mixer = |cue: &Cue| Mixer::new(&model, Setup { markers: markers.clone(), ..Setup::from_cues([cue.clone()]) });
        let old = mixer(&cue).unwrap();
        let new = mixer(&old.keep_moment(&model, 0, 0, Cue { source, speed, ..cue }, now_s).unwrap()).unwrap();
        prop_assert_eq!(old.plan(now_s).len(), new.plan(now_s).len());
        for (was, is) in old.plan(now_s).iter().zip(new.plan(now_s)) {
            prop_assert!((was.time_s - is.time_s).abs() < 1e-4, "{was:?} became {is:?}");
        }
    }

    #[test]
    fn forgetting_finished_fades_changes_no_pose_or_marker(rules in rules(), requests in vec((cues(), tenths(25)), 1..6)) {
        let model = Arc::new(rig());
        let mut player = Player::new(model.clone());
        player.set_setup(rules.clone()).unwrap();
        let (mut whole, mut now_s) = (Setup { layers: Setup::from_cues([]).layers, ..rules }, 0.0);
        for (cue, step_s) in requests {
            let mixer = Mixer::new(&model, whole.clone()).unwrap();
            let waiting = |index| !mixer.spans(0).iter().any(|it| it.cue == index && it.start_s <= now_s);
            let cues = &mut whole.layers[0].cues;
            if !cues.is_empty() && waiting(cues.len() - 1) {
                cues.pop();
            }
            let (looping, wait) = (cue.looping, cue.wait);
            cues.push(Cue { looping, wait: wait.clone(), ..Cue::new(cue.source.clone(), now_s, cue.fade_s) });
            player.crossfade_at(cue.source, cue.fade_s, looping, wait).unwrap();
            let mixer = Mixer::new(&model, whole.clone()).unwrap();
            for step_s in [step_s + 0.01237, 0.31013] {
                prop_assert_eq!(player.tick(step_s).len(), mixer.markers_crossed(now_s, now_s + step_s).len());
                now_s += step_s;
                prop_assert!(gap(&pose_now(&mut player), &pose_of(&model, &whole, now_s)) < 1e-3);
            }
        }
    }
}
