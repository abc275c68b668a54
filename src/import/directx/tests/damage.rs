//! Files that are cut short, patched or built to do harm.

use proptest::prelude::*;
use proptest::sample::Index;

use super::{ARM, TRIANGLE, arm_with, encode, refusal};
use crate::fixtures::{seeded, vertices_at};
use crate::import::{Context, Progress, from_bytes};
use crate::model::Model;

/// A file either poses, with a finite place for each vertex, or is refused with the place of its fault.
fn poses_or_is_refused(bytes: &[u8]) {
    match from_bytes(bytes) {
        Ok(model) => {
            for (index, part) in model.parts().iter().enumerate() {
                let vertices = vertices_at(&model, index, model.clips().first().map(|_| 1.5));
                let positions = &model.meshes()[part.mesh.0].positions;
                assert!(vertices.len() == positions.len() && positions.iter().all(|it| it.is_finite()));
                assert!(vertices.iter().all(|it| it.is_finite()) || has_huge_numbers(&model));
            }
        }
        Err(error) => {
            let error = error.to_string();
            assert!(["line ", "offset ", "unpacked offset "].iter().any(|it| error.starts_with(it)), "{error}");
        }
    }
}

/// They are finite themselves, but their products need not be.
fn has_huge_numbers(model: &Model) -> bool {
    format!("{:?}", (model.nodes(), model.skins(), model.meshes(), model.clips()))
        .split([' ', ',', '(', ')', '[', ']'])
        .any(|word| word.parse::<f32>().is_ok_and(|it| it.abs() > 1e9))
}

#[test]
fn another_digit_in_any_fraction_still_opens() {
    let mut file = encode::text(ARM);
    let fractions: Vec<usize> =
        (17..file.len()).filter(|&at| file[at - 1] == b'.' && file[at].is_ascii_digit()).collect();
    assert!(fractions.len() > 100);
    for at in fractions {
        let digit = std::mem::replace(&mut file[at], b'7');
        assert!(vertices_at(&from_bytes(&file).unwrap(), 0, Some(1.5)).iter().all(|it| it.is_finite()));
        file[at] = digit;
    }
}

#[test]
fn a_truncated_file_poses_or_is_refused() {
    let files = encode::all(ARM);
    proptest!(seeded(1000), |(file: Index, end: Index)| {
        let file = file.get(&files);
        poses_or_is_refused(&file[..4 + end.index(file.len() - 4)]);
    });
}

#[test]
fn a_patched_file_poses_or_is_refused() {
    let files = encode::all(ARM);
    let byte = prop_oneof![any::<u8>(), prop::sample::select(b"0139-.e{}\"\0\x01\x7f\xff".to_vec())];
    proptest!(seeded(3000), |(file in any::<Index>(), patches in prop::collection::vec((any::<Index>(), byte), 1..4))| {
        let mut file = file.get(&files).clone();
        patches.into_iter().for_each(|(at, byte)| *at.get_mut(&mut file[8..]) = byte);
        poses_or_is_refused(&file);
    });
}

#[test]
fn a_fault_is_named_with_its_line_or_offset() {
    for (old, new, cause) in [
        ("1; 4; 0,1,2,3", "1; 4; 0,1,2,4", "there is no vertex 4, only 4 in all"),
        ("0,1,1,0", "0,1,2,0", "there is no normal 2, only 2 in all"),
        ("2; 3, 2;", "2; 7, 2;", "there is no vertex 7, only 4 in all"),
        ("1; 1; 0;;", "1; 1; 1;;", "there is no material 1, only 1 in all"),
        ("4; 0.0;0.0;1.0;", "4000000000; 0.0;0.0;1.0;", "4000000000 vertices cannot fit in the "),
        ("rot { 0; 2;", "rot { 9; 2;", "keys are of type 9"),
        ("10; 3;", "10; 4;", "a key has 4 values, and its type takes 3"),
        ("0.0;0.6;", "0.0;oops;", "expected a number, but found \"oops\""),
        ("XSkinMeshHeader { 2; 2; 2; }", "DeclData { 1; 2;0;3;0; 1; 0; }", "4 vertices need 12 DWORDs"),
        ("Frame lower-arm {", "Frame lower-arm { { upper }", "the frame \"upper\" is placed inside itself"),
        ("Frame lower-arm {", "Frame lower-arm { { gone }", "a frame refers to \"gone\", which is not in the file"),
    ] {
        let (body, line) = (arm_with(old, new), 1 + ARM.lines().position(|line| line.contains(old)).unwrap());
        let error = refusal(&encode::text(&body));
        assert!(error.starts_with(&format!("line {line}: {cause}")), "{error}");
        let error = refusal(&encode::binary(&body, true));
        assert!(error.starts_with("offset ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_binary_list_that_overruns_the_file_is_refused() {
    let error = refusal(b"xof 0303bin 0032\x07\0\xff\xff\xff\xff\0\0");
    assert_eq!(error, "offset 22: 4294967295 elements cannot fit in the 2 bytes that are left");
}

#[test]
fn unpacked_sizes_that_lie_are_refused() {
    let plain = encode::text(ARM);
    let stating = |total: usize, block: usize| {
        let mut file = encode::mszip(&plain, 1 << 15);
        file[16..20].copy_from_slice(&(total as u32).to_le_bytes());
        file[20..22].copy_from_slice(&(block as u16).to_le_bytes());
        refusal(&file)
    };
    let body = ARM.len();
    assert!(stating(4_000_000_000, body).starts_with("offset 16: it unpacks to 4000000000 bytes, and the limit"));
    assert!(stating(9999, body).starts_with("offset 16: it states 9999 unpacked bytes, but its blocks hold"));
    for block in [100, body - 1, body + 1] {
        assert!(stating(block + 16, block).starts_with("offset 20: the compressed block does not unpack"));
    }
    assert!(refusal(&encode::mszip(&plain, 1)).contains("1025 blocks hold only"));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let nest = |kind: &str| {
        encode::text(&(format!("Frame {{}} {}", format!("{kind} {{").repeat(50_000)) + &"}".repeat(50_000)))
    };
    assert_eq!(refusal(&nest("Frame")), "line 1: frames are nested deeper than the limit of 4096");
    assert_eq!(from_bytes(&nest("Unknown")).unwrap().nodes().len(), 1);
}

#[test]
fn references_that_multiply_a_mesh_beyond_reason_are_refused() {
    let large = TRIANGLE.replace("1; 3;0,1,2;;", &format!("10000; {}", "3;0,1,2;,".repeat(10_000)));
    let error = refusal(&encode::text(&format!("Mesh m {{ {large} }} Frame {{ {} }}", "{m}".repeat(5000))));
    assert_eq!(error, "line 1: references place more than the limit of 134217728 corners");
}

#[test]
fn a_cancelled_load_stops() {
    let progress = Progress::default();
    progress.cancel();
    for file in encode::all(ARM) {
        let (options, sources) = Default::default();
        let context = Context::new(&options, &progress, &sources);
        assert_eq!(super::super::read(&file, &context).unwrap_err().to_string(), "loading was cancelled");
    }
}
