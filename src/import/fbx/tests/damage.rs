//! Damaged files give an error or a sound model.

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::anim::deform;
use crate::fixtures::seeded;
use crate::import::{Context, Progress};

const FILES: [&str; 3] = ["fbx/arm.fbx", "fbx/mast.fbx", "obj/sign.obj"];

fn error_of(bytes: impl AsRef<[u8]>) -> String {
    from_bytes(bytes.as_ref()).unwrap_err().to_string()
}

fn assert_sound_or_refused(bytes: &[u8]) {
    let model = match from_bytes(bytes) {
        Ok(model) => model,
        Err(error) => return assert_eq!(error.to_string().lines().count(), 1),
    };
    assert!(model.nodes().iter().all(|node| node.rest.is_finite()));
    let palette = palette_at(&model, model.clips().first().map(|clip| clip.duration_s / 3.0));
    for part in model.part_ids() {
        assert_eq!(deform(&model, &palette, part).positions.len(), model.mesh_of(part).positions.len());
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_file_can_be_cut_anywhere(file in 0..FILES.len(), end: Index) {
        let bytes = std::fs::read(fixture(FILES[file])).unwrap();
        assert_sound_or_refused(&bytes[..end.index(bytes.len())]);
    }

    #[test]
    fn any_bytes_can_be_changed(file in 0..FILES.len(), patches in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        let mut bytes = std::fs::read(fixture(FILES[file])).unwrap();
        patches.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        assert_sound_or_refused(&bytes);
    }

    #[test]
    fn any_number_can_be_changed(at: Index, value in prop::sample::select(&["0", "-1", "3", "1e39", "nan", "99999"][..])) {
        let text = std::fs::read_to_string(fixture(FILES[0])).unwrap();
        let starts: Vec<usize> = text.match_indices(',').map(|(comma, _)| comma + 1).collect();
        let (before, rest) = text.split_at(*at.get(&starts));
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "-.".contains(c));
        assert_sound_or_refused([before, value, after].concat().as_bytes());
    }
}

#[test]
fn errors_say_where() {
    let text = std::fs::read_to_string(fixture(FILES[0])).unwrap();
    let error = error_of(text.replace("0,1,-3", "0,1.-.,-3"));
    assert!(error.starts_with("near line 27: "), "{error}");
    let cut: String = text.split_inclusive('\n').take(40).collect();
    assert!(error_of(&cut).starts_with("near line 40: "), "{}", error_of(&cut));
    let obj = "v 0 0 0\nv 1 0 0\nv 0 one 0\nv 1 1 0\nf 1 2 3\n";
    assert!(error_of(obj).starts_with("near line 3: "), "{}", error_of(obj));

    let error = error_of(&std::fs::read(fixture(FILES[1])).unwrap()[..9000]);
    let offset: usize = error.strip_prefix("near byte ").unwrap().split(':').next().unwrap().parse().unwrap();
    assert!((8800..=9000).contains(&offset), "{error}");
}

#[test]
fn endless_turns_and_nesting_are_refused() {
    let mut scene = Scene::new();
    let wheel = scene.node("wheel", TOP, "");
    scene.key(wheel, "Lcl Rotation", &[('Z', LINEAR, &[(0.0, 0.0), (1.0, 1e15)])]);
    assert!(error_of(scene.text()).starts_with("take 0 \"take\": it comes to so many keys that reading it"));
    let mut scene = Scene::new();
    (0..3000).fold(TOP, |parent, _| scene.node("link", parent, ""));
    assert_eq!(error_of(scene.text()), "its nodes are nested deeper than the limit of 2048");
}

#[test]
fn a_file_cut_between_its_sections_says_what_it_lost() {
    let text = std::fs::read_to_string(fixture(FILES[0])).unwrap();
    let model = from_bytes(text.split("Connections:").next().unwrap().as_bytes()).unwrap();
    assert!(
        model.findings()[0].message.starts_with("The file has 1 mesh that no node places"),
        "{:?}",
        model.findings()
    );
}

#[test]
fn an_obj_with_no_faces_is_refused() {
    assert!(error_of("v 0 0 0\nv 1 0 0\nl 1 2\n").starts_with("it has no faces"));
}

#[test]
fn parsing_can_be_cancelled() {
    let progress = Progress::default();
    progress.cancel();
    let long = Scene::new().text().replace("Objects:", &format!("{}Objects:", "; padding\n".repeat(20_000)));
    let read = super::super::read(long.as_bytes(), &Context::new(&Default::default(), &progress, &Default::default()));
    assert_eq!((read.unwrap_err().to_string().as_str(), progress.stage().0), ("loading was cancelled", "Parsing"));
}

#[test]
fn a_cluster_whose_bone_was_not_exported_is_named() {
    use super::{Scene, TOP, array};
    let mut scene = Scene::new();
    let [body, bone] = ["body", "bone"].map(|name| scene.node(name, TOP, ""));
    scene.triangle(&[body]);
    let mesh = scene.last_id;
    let skin = scene.add("Deformer", "Deformer::", "Skin", "");
    scene.connect(skin, mesh);
    let identity = || (0..16).map(|at| u8::from(at % 5 == 0));
    let weights = array("Indexes", [0, 1, 2]) + &array("Weights", [0.5; 3]);
    let content = weights + &array("Transform", identity()) + &array("TransformLink", identity());
    let [kept, lost] =
        ["SubDeformer::kept", "SubDeformer::tail"].map(|it| scene.add("Deformer", it, "Cluster", &content));
    [(kept, skin), (lost, skin), (bone, kept)].into_iter().for_each(|(from, to)| scene.connect(from, to));
    let model = from_bytes(scene.text().as_bytes()).unwrap();
    let finding = model.findings().iter().find(|it| it.code == "missing-joint").unwrap();
    assert!(
        finding.message.contains("1 joint that the scene lacks, as by the cluster \"tail\""),
        "{}",
        finding.message
    );
    assert_eq!(model.skins()[0].joints.len(), 1);
}
