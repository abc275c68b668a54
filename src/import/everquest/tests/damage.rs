//! Files that are cut short, corrupted, or ask for too much.

use proptest::prelude::*;

use super::*;
use crate::fixtures::seeded;

/// A file either is refused with a place, or poses.
fn assert_survives(bytes: &[u8]) {
    match load(bytes, &Options::default()) {
        Ok(model) => {
            for (index, part) in model.parts().iter().enumerate() {
                let posed = vertices_at(&model, index, model.clips().first().map(|_| 0.15));
                assert_eq!(posed.len(), model.meshes()[part.mesh.0].positions.len());
            }
        }
        Err(error) => {
            let error = error.to_string();
            assert!(error.contains("offset ") || error.starts_with("it has no model"), "{error}");
        }
    }
}

fn samples() -> [Vec<u8>; 3] {
    [pair(), pair_wld().bytes(), motion::flag(0x37).bytes()]
}

proptest! {
    #![proptest_config(seeded(900))]

    #[test]
    fn patched_bytes_never_panic(
        sample in 0..3usize,
        patches in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..5),
    ) {
        let mut bytes = samples()[sample].clone();
        patches.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        assert_survives(&bytes);
    }

    #[test]
    fn a_file_that_is_cut_short_is_refused_with_an_offset(sample in 0..3usize, cut in any::<prop::sample::Index>()) {
        let bytes = &samples()[sample];
        // The last bytes may be a footer, which is optional.
        prop_assert!(refusal(&bytes[..cut.index(bytes.len() - 9)]).contains("offset "));
    }
}

#[test]
fn any_word_of_a_fragment_can_be_wild() {
    for mut wld in [pair_wld(), motion::flag(0x37)] {
        for index in 0..wld.fragments.len() {
            let body = wld.fragments[index].1.clone();
            for word in 0..body.len() / 4 - 1 {
                for wild in [index as i32 + 1, -1, i32::MAX] {
                    wld.patch(index as i32 + 1, word, wild);
                    assert_survives(&wld.bytes());
                }
                wld.fragments[index].1.clone_from(&body);
            }
        }
    }
}

#[test]
fn errors_give_the_fragment_the_offset_and_the_cause() {
    // The header has 28 bytes and the pool 21. The track's body starts at 61, and its use's at 97.
    for (fragment, word, value, message) in [
        (1, 1, 1 << 30, "fragment 1: offset 69: 17179869184 bytes are needed for the keys, but only 16 are left"),
        (2, 0, 99, "fragment 2: offset 97: it refers to fragment 99, but there are 5"),
        (2, 0, 2, "fragment 2: offset 97: it refers to fragment 2, of type 0x13 and not 0x12"),
        (3, 1, 70_000, "fragment 3 \"A_HS_DEF\": offset 125: it has 70000 bones, and may have 1 to 65536"),
    ] {
        let mut wld = Writer::default();
        let track = wld.track("", 0, &[STILL]);
        wld.skeleton("A", &[("", track, 0, &[])], &[]);
        wld.patch(fragment, word, value);
        assert_eq!(refusal(&wld.bytes()), message);
    }
}

#[test]
fn bones_must_form_a_tree() {
    for (first, second, cause) in [
        (&[1][..], &[0][..], "a bone is its own ancestor"),
        (&[1], &[1], "bone 1 is listed as a child twice"),
        (&[2], &[], "bone 0 has child 2, of 2 bones"),
    ] {
        let mut wld = Writer::default();
        wld.skeleton("A", &[("", 0, 0, first), ("", 0, 0, second)], &[]);
        assert!(refusal(&wld.bytes()).ends_with(cause), "{cause}");
    }
}

#[test]
fn a_mesh_must_keep_within_its_lists() {
    let sound = Shape::triangle(1, 0);
    for (shape, cause) in [
        (Shape { faces: vec![[0, 1, 3]], ..sound.clone() }, "a face uses vertex 3, but there are 3"),
        (Shape { pieces: vec![[3, 3]], ..sound.clone() }, "a piece follows bone 3, but there are 3"),
        (Shape { pieces: vec![[4, 0]], ..sound.clone() }, "its pieces cover more than its 3 vertices"),
        (Shape { runs: vec![[2, 0]], ..sound.clone() }, "its runs cover more than its 1 faces"),
        (Shape { runs: vec![[1, 1]], ..sound }, "a run uses material 1, but the palette has 1"),
    ] {
        let mut wld = Writer::default();
        wld.palette(&[0]);
        let skin = wld.mesh("", &shape);
        wld.character("A", &[skin]);
        assert!(refusal(&wld.bytes()).ends_with(cause), "{cause}");
    }
}

#[test]
fn sizes_in_an_archive_that_lie_are_refused() {
    let sound = archive_with(&[("a.wld", pair_wld().bytes())], None, flate2::Compression::fast(), |_| 0);
    let entry = sound.len() - 9 - 12;
    for (at, value, cause) in [
        (entry - 4, i32::MAX, "bytes are needed for the entries"),
        (entry + 8, i32::MAX, "pass the archive's limit"),
        (12, i32::MAX, "bytes are needed for a block"),
        (16, 0, "a block claims 0 bytes"),
        (16, 9000, "a block claims 9000 bytes"),
        (16, 100, "a block does not inflate to its 100 bytes"),
    ] {
        let mut bytes = sound.clone();
        bytes[at..at + 4].copy_from_slice(&words(&[value]));
        assert!(refusal(&bytes).contains(cause), "{cause}");
    }
}

#[test]
fn a_loop_that_needs_countless_keys_is_refused() {
    let mut wld = Writer::default();
    let [fast, slow] = [1, i32::MAX].map(|delay_ms| wld.track("", delay_ms, &[STILL; 2]));
    wld.skeleton("A", &[("", fast, 0, &[1]), ("", slow, 0, &[])], &[]);
    assert!(refusal(&wld.bytes()).contains("so many keys and vertices that reading it passes the limit"));
}

#[test]
fn a_cancelled_load_stops() {
    let progress = Progress::default();
    progress.cancel();
    for bytes in samples() {
        let (options, sources) = Default::default();
        let context = Context::new(&options, &progress, &sources);
        assert!(super::super::read(&bytes, &context).unwrap_err().to_string().ends_with("loading was cancelled"));
    }
}
