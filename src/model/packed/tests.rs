use proptest::prelude::*;

use super::Timeline;
use crate::fixtures::seeded;

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_timeline_counts_keys_as_a_binary_search_does(
        gaps in prop_oneof![
            (1..200usize, 0.001..2.0f32).prop_map(|(count, gap)| vec![gap; count]),
            prop::collection::vec(prop_oneof![Just(0.0), 0.03..0.04f32, 0.0..5.0f32], 1..40),
        ],
        start_s in -3.0..600.0f32,
    ) {
        let times: Vec<f32> = gaps.iter().scan(start_s, |time, gap| { *time += gap; Some(*time) }).collect();
        let timeline = Timeline::new(times.as_slice().into());
        for time_s in times.iter().flat_map(|&key| [key.next_down(), key, key.next_up(), key + 0.017, -1e30, 1e30]) {
            prop_assert_eq!(timeline.passed(time_s), times.partition_point(|&time| time <= time_s));
        }
    }
}
