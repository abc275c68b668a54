use glam::Vec3;
use proptest::prelude::*;

use crate::fixtures::{assert_all_near, palette_at, seeded};
use crate::import::from_bytes;
use crate::model::Model;

const ARM: &str = include_str!("../../../tests/fixtures/bvh/arm.bvh");

fn joints_at(model: &Model, time_s: f32) -> Vec<Vec3> {
    palette_at(model, Some(time_s)).model_from_nodes().iter().map(|matrix| matrix.translation.into()).collect()
}

fn read(text: &str) -> Model {
    from_bytes(text.as_bytes()).unwrap()
}

#[test]
fn each_joint_follows_its_own_channel_order() {
    let model = read(ARM);
    let names: Vec<&str> = model.nodes.iter().map(|node| node.name.as_str()).collect();
    assert_eq!(names, ["rig:Hips", "Left Arm", "Hand", "Hand_End"]);
    assert_eq!((model.clips[0].duration_s, model.clips[0].frame_rate, model.findings.len()), (1.0, 2.0, 0));
    // The hips turn about Z and then their own X, which takes their Y to Z.
    let turned = [[1.0, 2.0, 3.0], [1.0, 2.0, 4.0], [1.0, 4.0, 4.0], [1.0, 5.0, 4.0]];
    assert_all_near(&joints_at(&model, 0.5), &turned.map(Vec3::from));
    // The arm turns about X and then its own Z, which takes its X to Z. The hand's X replaces its offset of 2.
    let reached = [[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 1.0, 5.0], [0.0, 1.0, 6.0]];
    assert_all_near(&joints_at(&model, 1.0), &reached.map(Vec3::from));
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let wanted = joints_at(&read(ARM), 0.7);
    let variants = [
        format!("\u{feff}{}\r\n\r\n\u{1a}", ARM.replace('\n', "\r\n")),
        ARM.replace('\n', "\r"),
        ARM.replace("  ", "\t").replace("0 ", "0\t").replace(": ", ":"),
        ARM.to_uppercase(),
        ARM.replace("Hand\n    {", "Hand {").replace(" 1 2 3 ", "\n1 2 3\n"),
    ];
    for text in variants {
        assert_eq!(joints_at(&read(&text), 0.7), wanted, "{text:?}");
    }
}

#[test]
fn a_frame_count_that_disagrees_gives_way_to_the_rows() {
    for stated in ["0", "2", "4000000000"] {
        let model = read(&ARM.replace("Frames: 3", &format!("Frames: {stated}")));
        assert_eq!((model.clips[0].duration_s, model.findings[0].code), (1.0, "frame-count"));
    }
    assert!(read(ARM.split("MOTION").next().unwrap()).clips.is_empty());
}

#[test]
fn damage_is_named_with_its_line() {
    let cases = [
        ("1 2 3 0 0 0 2", "1 2 3 0 0 2", "line 25: the joints have 10 channels, but this frame has values for 9"),
        ("1 2 3 0 0 0 2", "1 2 3 0 0 0 2 7", "line 25: the joints have 10 channels, but this frame has values for 11"),
        (" 90 0 5\n", "", "line 26: the joints have 10 channels, but this frame has values for 7"),
        ("0.5", "0,5", "line 23: \"0,5\" has a decimal comma, where BVH needs a point"),
        ("0.5", "0", "line 23: a frame cannot last 0 s"),
        ("CHANNELS 1", "CHANNELS 99999999999", "line 14: expected a channel such as Zrotation, found \"End\""),
        ("}\nMOTION", "MOTION", "line 20: expected the rest of the joint \"rig:Hips\", found \"MOTION\""),
    ];
    for (good, bad, wanted) in cases {
        assert_eq!(from_bytes(ARM.replace(good, bad).as_bytes()).unwrap_err().to_string(), wanted);
    }
}

#[test]
fn a_very_deep_chain_needs_no_deep_stack() {
    let text = format!("HIERARCHY ROOT a {{ {}{}", "JOINT b { OFFSET 0 1 0 ".repeat(50_000), "}".repeat(50_001));
    assert!(
        crate::import::from_bytes(text.as_bytes())
            .unwrap_err()
            .to_string()
            .ends_with("nested nodes, and the limit is 4096")
    );
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_cut_or_patched_file_is_refused_or_poses(length in 0..=ARM.len(), patches in prop::collection::vec((0..ARM.len(), any::<u8>()), 0..3)) {
        let mut bytes = ARM.as_bytes().to_vec();
        patches.iter().for_each(|&(at, byte)| bytes[at] = byte);
        for bytes in [&bytes[..length], &bytes] {
            if let Ok(model) = from_bytes(bytes) {
                let palette = palette_at(&model, model.clips.first().map(|_| 0.6));
                prop_assert!(palette.model_from_nodes().iter().all(|matrix| matrix.is_finite()));
            }
        }
    }
}
