use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::fixtures::seeded;

fn marked(cues: Vec<Cue>) -> Setup {
    let markers =
        vec![Marker::new(SHORT, "start", 0.0), Marker::new(SHORT, "step", 0.3), Marker::new(LONG, "step", 0.6)];
    Setup { markers, ..Setup::from_cues(cues) }
}

#[track_caller]
fn assert_passes(cue: Cue, from_s: f64, to_s: f64, wanted: &[(usize, f64)]) {
    let found = Mixer::new(&rig(), marked(vec![cue])).unwrap().markers_crossed(from_s, to_s);
    assert_eq!(found.len(), wanted.len(), "{found:?}");
    for (found, &(marker, time_s)) in found.iter().zip(wanted) {
        assert_eq!(found.marker, marker);
        assert_close(found.time_s, time_s);
    }
}

#[test]
fn markers_are_passed_in_order_through_loops_and_in_reverse() {
    assert_passes(from_start(SHORT), 0.0, 2.0, &[(0, 0.0), (1, 0.3), (0, 1.0), (1, 1.3), (0, 2.0)]);
    assert_passes(from_start(SHORT), 1.5, 0.5, &[(1, 1.3), (0, 1.0)]);
    assert_passes(Cue { looping: false, ..from_start(SHORT) }, 0.1, 9.0, &[(1, 0.3)]);
    assert_passes(Cue { speed: -2.0, ..from_start(LONG) }, 0.0, 2.0, &[(2, 0.7), (2, 1.7)]);
    assert_passes(Cue { speed: 0.0, ..from_start(SHORT) }, 0.0, 2.0, &[]);
}

#[test]
fn only_the_heaviest_member_of_a_synced_blend_reports_a_shared_name() {
    assert_passes(from_start(blend([(SHORT, 1.0), (LONG, 3.0)], true)), 0.1, 1.0, &[(2, 0.525)]);
    assert_passes(from_start(blend([(SHORT, 1.0), (LONG, 3.0)], false)), 0.1, 0.9, &[(1, 0.3), (2, 0.6)]);
}

#[test]
fn a_fading_clip_reports_its_markers_with_its_weight_until_it_is_gone() {
    let mixer = Mixer::new(&rig(), marked(vec![from_start(SHORT), Cue::new(STILL, 0.1, 0.8)])).unwrap();
    let found = mixer.markers_crossed(0.05, 9.0);
    assert_eq!(found.len(), 1);
    assert_close(found[0].weight, 0.75);
}

#[test]
fn an_edit_made_exactly_on_a_marker_neither_repeats_nor_loses_it() {
    let mut player = Player::new(Arc::new(rig()));
    player.set_setup(marked(Vec::new())).unwrap();
    player.play(blend([(SHORT, 1.0), (LONG, 1.0)], true), true).unwrap();
    let mut steps = 0;
    for tick in 0..1000 {
        steps += player.tick(player.duration_s() / 10.0).iter().filter(|it| it.marker > 0).count();
        player.set_source(blend([(SHORT, 1.0), (LONG, 0.1 * (tick % 23) as f32)], true)).unwrap();
    }
    assert_eq!(steps, 100);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn each_pass_is_reported_once_however_a_range_is_cut(
        setup in random::setups(), cuts in prop::collection::vec(0..=120u32, 0..30),
    ) {
        let mixer = Mixer::new(&rig(), setup).unwrap();
        let mut times: Vec<f64> = cuts.iter().chain(&[0, 120]).map(|&cut| f64::from(cut) / 10.0).collect();
        times.sort_by(f64::total_cmp);
        let tally = |passes: Vec<Crossing>| {
            let mut passes: Vec<_> = passes.iter().map(|it| (it.layer, it.marker)).collect();
            passes.sort();
            passes
        };
        let whole = tally(mixer.markers_crossed(0.0, 12.0));
        prop_assert_eq!(&tally(times.windows(2).flat_map(|it| mixer.markers_crossed(it[0], it[1])).collect()), &whole);
        prop_assert_eq!(&tally(times.windows(2).flat_map(|it| mixer.markers_crossed(it[1], it[0])).collect()), &whole);
    }
}
