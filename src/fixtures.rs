//! Helpers that the tests of several modules share.

use glam::{DQuat, Quat};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The same cases on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn rotations() -> impl Strategy<Value = Quat> {
    prop::array::uniform4(-1.0f32..1.0).prop_filter_map("too short to normalise", |xyzw| {
        let raw = Quat::from_array(xyzw);
        (raw.length() > 0.1).then(|| raw.normalize())
    })
}

/// In radians, by the chord: the arc cosine of a dot product cannot resolve small angles.
pub fn angle_between(a: DQuat, b: DQuat) -> f64 {
    let (a, b) = (a.normalize(), b.normalize());
    4.0 * ((a - b).length().min((a + b).length()) / 2.0).asin()
}
