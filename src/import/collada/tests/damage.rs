//! Files that are cut short, corrupted, or ask for too much.

use proptest::prelude::*;

use super::*;
use crate::fixtures::{seeded, vertices_at};
use crate::import::{Context, Progress};

/// A file either is refused with its line, or poses.
fn assert_survives(bytes: &[u8]) {
    match super::super::read(bytes, &Context::new(&Default::default(), &Progress::default(), &Default::default())) {
        Ok(builder) => {
            let model = builder.build().unwrap();
            for (index, part) in model.parts().iter().enumerate() {
                let posed = vertices_at(&model, index, model.clips().first().map(|_| 0.5));
                assert_eq!(posed.len(), model.meshes()[part.mesh.0].positions.len());
            }
        }
        Err(error) => assert!(error.to_string().starts_with("line "), "{error}"),
    }
}

#[test]
fn a_file_cut_anywhere_is_refused_with_a_line() {
    for length in (200..ARM.trim_end().len()).step_by(7) {
        assert!(refusal(&ARM[..length]).starts_with("line "), "{length}");
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn patched_bytes_never_panic(patches in prop::collection::vec((0..ARM.len(), any::<u8>()), 1..3)) {
        let mut bytes = ARM.as_bytes().to_vec();
        patches.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        assert_survives(&bytes);
    }
}

#[test]
fn any_number_can_be_replaced_by_a_wild_one() {
    let bytes = ARM.as_bytes();
    for start in (1..bytes.len()).filter(|&at| bytes[at].is_ascii_digit() && b" \">(".contains(&bytes[at - 1])) {
        let end = start + bytes[start..].iter().take_while(|byte| b"0123456789.".contains(byte)).count();
        for wild in ["", "0", "-2", "70", "4294967295", "3e38", "NaN"] {
            assert_survives([&ARM[..start], wild, &ARM[end..]].concat().as_bytes());
        }
    }
}

#[test]
fn errors_give_the_line_and_the_cause() {
    for (old, new, near, cause) in [
        ("<p>0 1 2 3", "<p>0 1 2 9", "<polylist", "a corner refers to vertex 9, but there are only 4"),
        ("<vcount>4<", "<vcount>4000000000<", "<polylist", "its polygons need 4000000000 corners, but it has only 4"),
        ("0 0 100<", "0 0 tall<", "<translate", "<translate> holds \"tall\", which is not a number"),
        ("1 1 1 2<", "1 1 1 3<", "<v>", "<vcount> asks for 6 weights, but <v> has only 5"),
        (
            "\"#arm-points-array\" count=\"4\"",
            "'#a' count='999999999'",
            "<accessor",
            "999999999 rows need 2999999997 numbers, but the array has only 12",
        ),
        (
            "<skin source=\"#shapes\"",
            "<skin source='#skin'",
            "<skin ",
            "a <skin> is the source of a <skin>; a mesh can have one",
        ),
    ] {
        let line = 1 + ARM.lines().position(|line| line.contains(near)).unwrap();
        assert_eq!(refusal(&arm_with(&[(old, new)])), format!("line {line}: {cause}"));
    }
}

#[test]
fn instancing_that_loops_or_runs_away_is_refused() {
    assert!(
        refusal(&document("", "<node id='a'><instance_node url='#a'/></node>")).ends_with("instanced inside itself")
    );
    let level =
        |n: usize| format!("<node id='n{n}'>{}</node>", format!("<instance_node url='#n{}'/>", n + 1).repeat(2));
    let library = format!("<library_nodes>{}<node id='n40'/></library_nodes>", (0..40).map(level).collect::<String>());
    let error = refusal(&document(&library, "<node><instance_node url='#n0'/></node>"));
    assert!(error.contains("so many instanced nodes and parts that reading it passes the limit"), "{error}");
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let nest = |tag: &str| format!("<{tag}>").repeat(50_000) + &format!("</{tag}>").repeat(50_000);
    assert!(refusal(&document("", &nest("node"))).ends_with("deeper than the limit of 4096"));
    let animations = format!("<library_animations>{}</library_animations>", nest("animation"));
    assert_eq!(open(&document(&animations, "<node/>")).nodes().len(), 1);
}

#[test]
fn an_angle_of_countless_turns_is_refused() {
    assert!(refusal(&arm_with(&[("0 0 180", "0 0 1e20")])).contains("so many keys"));
}

#[test]
fn a_cancelled_load_stops() {
    let progress = Progress::default();
    progress.cancel();
    let error = super::super::read(ARM.as_bytes(), &Context::new(&Default::default(), &progress, &Default::default()))
        .unwrap_err();
    assert_eq!(error.to_string(), "loading was cancelled");
}
