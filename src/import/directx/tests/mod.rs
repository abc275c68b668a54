//! Small files in every encoding, and what they should come to, worked by hand.

mod animation;
mod damage;
mod encode;
mod geometry;

use crate::import::from_bytes;
use crate::model::Model;

/// Without its header.
const ARM: &str = include_str!("../../../../tests/fixtures/x/arm.x").split_at(16).1;
/// The fields of a mesh.
const TRIANGLE: &str = "3; 0.0;0.0;0.0;, 0.0;1.0;0.0;, 1.0;0.0;0.0;; 1; 3;0,1,2;;";

#[track_caller]
fn arm_with(old: &str, new: &str) -> String {
    assert!(ARM.contains(old), "the arm has no {old}");
    ARM.replace(old, new)
}

/// The body as read from each encoding and size of float.
fn models(body: &str) -> impl Iterator<Item = Model> {
    encode::all(body).into_iter().map(|bytes| from_bytes(&bytes).unwrap())
}

#[track_caller]
fn open(body: &str) -> Model {
    from_bytes(&encode::text(body)).unwrap()
}

#[track_caller]
fn refusal(bytes: &[u8]) -> String {
    from_bytes(bytes).map(drop).unwrap_err().to_string()
}

fn codes(model: &Model) -> Vec<&str> {
    model.findings().iter().map(|finding| finding.code).collect()
}

#[test]
fn the_binary_fixtures_are_the_arm_encoded() {
    let binary = encode::binary(ARM, false);
    crate::fixtures::assert_fixture("x/arm-mszip.x", &encode::mszip(&binary, 400));
    crate::fixtures::assert_fixture("x/arm-binary.x", &binary);
}
