use std::path::Path;

use glam::Vec3;
use proptest::prelude::*;

use super::*;
use crate::anim::tests::random::setups;
use crate::anim::{Cue, Ik, Marker, Mixer, Transition, Wait};
use crate::fixtures::{ramp, seeded, shifted, skin_at_rest, weighted_mesh};
use crate::import::Builder;
use crate::model::{Channel, Clip, ClipId, NodeId, Pose, Severity};

fn file(name: &str, model: Model) -> File {
    let model = Arc::new(model);
    File {
        origin: Origin::File(name.into()),
        serial: Arc::as_ptr(&model).addr(),
        model,
        attach: false,
        retarget: None,
        options: Options::default(),
        sources: Arc::default(),
    }
}

/// A chain of joints, with a clip of each name that moves them all, and a mesh if asked.
fn chain(joints: &[&str], clips: &[&str], mesh: bool) -> Model {
    let mut rig = Builder::default();
    let ids: Vec<NodeId> = joints
        .iter()
        .enumerate()
        .map(|(at, name)| rig.add_node(*name, at.checked_sub(1).map(NodeId), shifted(0.0, 1.0, 0.0)))
        .collect();
    let channels: Vec<Channel> =
        ids.iter().map(|&id| Channel::Translation(id, ramp(Vec3::Y, Vec3::ONE, 1.0))).collect();
    rig.clips = clips.iter().map(|name| Clip::new(*name, channels.clone())).collect();
    if mesh {
        let skin = skin_at_rest(&rig, &ids);
        rig.add_part(weighted_mesh(&Vec3::AXES.map(|corner| (corner, &[(1, 1.0)][..]))), ids[0], Some(skin));
    }
    rig.build().unwrap()
}

fn clip_names(document: &Document) -> Vec<&str> {
    document.model.clips.iter().map(|clip| clip.name.as_str()).collect()
}

fn round_trip(document: &Document) -> Setup {
    let text = setup_file::write(document, Path::new("a.toml")).unwrap();
    setup_file::read_for(&text, &document.model).unwrap_or_else(|cause| panic!("{cause}\n{text}"))
}

fn open(path: &Path) -> Result<Document, Error> {
    Document::open(&[Origin::File(path.to_owned())], &Progress::default())
}

fn typed(bytes: impl AsRef<[u8]>) -> Result<Document, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("typed.toml"), bytes).unwrap();
    open(&folder.path().join("typed.toml"))
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn random_setups_survive_saving_and_opening(mut setup in setups(), time_s in 0.0..7.0) {
        setup.forget_lost_markers();
        let document = Document { setup, ..Document::from_files(vec![file("rig.glb", crate::anim::tests::rig())]).unwrap() };
        let reopened = round_trip(&document);
        prop_assert_eq!(&reopened, &document.setup);
        let [before, after] = [document.setup, reopened].map(|setup| {
            let mut pose = Pose::default();
            Mixer::new(&document.model, setup).unwrap().pose(&document.model, time_s, &mut pose);
            pose
        });
        prop_assert_eq!(before, after);
    }

    #[test]
    fn any_names_survive_too(names in prop::collection::vec("[a#2*\"\\\\\n\u{1b}\u{9b}é骨 ]{0,3}", 6)) {
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let mut document = Document::from_files(vec![file("rig.glb", chain(&names, &names, false))]).unwrap();
        document.setup = Setup::from_cues((0..6).map(|clip| Cue::new(ClipId(clip), 0.0, 0.0)));
        document.setup.layers[0].name = names[0].to_owned();
        document.setup.layers[0].mask = Some((0..6).map(NodeId).collect());
        document.setup.transitions = (0..6).map(|clip| Transition::new(None, Some(ClipId(clip)), ClipId(0), 0.0)).collect();
        document.setup.markers.push(Marker::new(ClipId(0), names[1], 0.5));
        prop_assert_eq!(round_trip(&document), document.setup);
    }
}

#[test]
fn added_clips_follow_in_order_and_stock_names_give_way_to_the_file() {
    let joints = ["mixamorig7:Hips", "mixamorig7:Spine"];
    let files = vec![
        file("hero.glb", chain(&["hips", "spine"], &["Idle"], true)),
        file("clips/walk.glb", chain(&joints, &["mixamo.com", "Take 001"], true)),
        file("run.fast.glb", chain(&joints, &["Armature|mixamo.com|Layer0"], false)),
        file("set.glb", chain(&joints, &["", "Idle", "Action Hero"], false)),
    ];
    let document = Document::from_files(files).unwrap();
    assert_eq!(clip_names(&document), ["Idle", "walk", "walk (2)", "run.fast", "set", "Idle (set)", "Action Hero"]);
    assert_eq!((document.model.parts.len(), document.model.findings.len()), (1, 0));
    assert_eq!(document.reports[1].summary(), "2 clips, 2 joints bound");
}

#[test]
fn what_did_not_bind_is_a_finding() {
    let hero = file("hero.glb", chain(&["hips", "spine"], &[], true));
    let findings =
        |added: Model| Document::from_files(vec![hero.clone(), file("x.glb", added)]).unwrap().model.findings.clone();
    let partly = &findings(chain(&["hips", "tail"], &["wag"], false))[0];
    assert_eq!((partly.code, partly.severity), ("unbound-channel", Severity::Warning));
    assert_eq!(partly.message, "x.glb animates 1 name that the model lacks (tail). 1 joint bound.");
    assert_eq!(findings(chain(&["fin"], &["swim"], false))[0].severity, Severity::Error);
    assert_eq!(
        findings(chain(&["hips", "spine"], &[], true))[0].message,
        "x.glb has no clip to add. Attach it to use its meshes."
    );
}

#[test]
fn meshes_come_along_only_when_needed_or_asked_for() {
    let joints = ["hips", "spine"];
    let [skeleton, body, coat] = [false, true, true].map(|mesh| file("a.glb", chain(&joints, &["a"], mesh)));
    let parts =
        |files: &[&File]| Document::from_files(files.iter().copied().cloned().collect()).unwrap().model.parts.len();
    assert_eq!(parts(&[&skeleton, &body, &coat]), 1);
    assert_eq!(parts(&[&skeleton, &body, &File { attach: true, ..coat }]), 2);
}

#[test]
fn removing_a_file_keeps_the_rest_of_the_setup_on_its_own_clips() {
    let [hero, walk, run] = ["idle", "walk", "run"].map(|clip| file("a.glb", chain(&["hips", "spine"], &[clip], true)));
    let mut document = Document::from_files(vec![hero.clone(), walk, run.clone()]).unwrap();
    let waiting = Cue { wait: Some(Wait::Marker("step".into())), ..Cue::new(ClipId(2), 1.0, 0.0) };
    document.setup = Setup::from_cues([Cue::new(ClipId(1), 0.0, 0.0), waiting]);
    document.setup.markers.push(Marker::new(ClipId(1), "step", 0.5));
    document.setup.ik.push(Ik::new(NodeId(1), 1, Vec3::X));

    let fewer = document.with_files(vec![hero, run]).unwrap();
    assert_eq!(clip_names(&fewer), ["idle", "run"]);
    assert_eq!(fewer.setup, Setup { ik: document.setup.ik, ..Setup::from_cues([Cue::new(ClipId(1), 1.0, 0.0)]) });
}

#[test]
fn a_file_that_is_listed_twice_keeps_the_choices_of_each_listing() {
    let mut files = File::load_all(&[Origin::Sample, Origin::Sample], &Progress::default()).unwrap();
    (files[1].attach, files[1].retarget) = (true, Some(Default::default()));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    Document::from_files(files).unwrap().save(&path).unwrap();
    let again = Document::open(&[Origin::File(path)], &Progress::default()).unwrap();
    let choices: Vec<_> = again.files.iter().map(|file| (file.attach, file.retarget.is_some())).collect();
    assert_eq!(choices, [(false, false), (true, true)]);
}

#[test]
fn a_saved_setup_moves_with_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("project");
    for sub in ["my models", "setups"] {
        std::fs::create_dir_all(project.join(sub)).unwrap();
    }
    let fox = project.join("my models/fox é.glb");
    std::fs::write(&fox, include_bytes!("../../assets/sample.glb")).unwrap();
    let mut files = File::load_all(&[Origin::File(fox), Origin::Sample], &Progress::default()).unwrap();
    files[1].attach = true;
    let settings = Settings {
        skinning: Some(Skinning::DualQuaternion),
        max_influences: NonZeroUsize::new(2),
        loop_range_s: Some([0.5, 2.0]),
    };
    let setup = Setup::from_cues([Cue::new(ClipId(8), 0.25, 0.0)]);
    let document = Document { settings, setup, ..Document::from_files(files).unwrap() };
    document.save(&project.join("setups/a.toml")).unwrap();

    std::fs::rename(&project, folder.path().join("moved")).unwrap();
    let path = folder.path().join("moved/setups/a.toml");
    assert!(
        std::fs::read_to_string(&path).unwrap().contains(r#"files = ["../my models/fox é.glb", "rigscope:sample"]"#)
    );
    let reopened = open(&path).unwrap();
    assert_eq!((reopened.setup, reopened.settings, reopened.model.parts.len()), (document.setup, settings, 12));
}

/// Every key of version 1. What this file means must never change.
const VERSION_1: &str = include_str!("../../tests/setups/version-1.toml");

#[test]
fn version_1_opens_whole_and_is_written_back_the_same() {
    let written = setup_file::write(&typed(VERSION_1).unwrap(), Path::new("a.toml")).unwrap();
    assert_eq!(written.parse::<toml::Table>().unwrap(), VERSION_1.parse().unwrap());
}

#[test]
fn a_setup_reads_the_same_however_an_editor_saved_it() {
    let windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let wide = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let wanted = typed(VERSION_1).unwrap().setup;
    for bytes in [windows.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
        assert_eq!(typed(bytes).unwrap().setup, wanted);
    }
}

#[test]
fn a_mistake_is_named_with_its_line_and_the_nearest_match() {
    let cue = "[[layers]]\n[[layers.cues]]\n";
    let cases = [
        (format!("{cue}clip = 'walk'\nfadee = 1"), r#"line 5: there is no key "fadee"; the nearest is "fade""#),
        (format!("{cue}clip = 'Wlak'"), r#"line 4: there is no clip "Wlak"; the nearest is "walk""#),
        (
            format!("{cue}clip = 'run'\nwait = 'stpe'\n[[markers]]\nclip = 'walk'\nname = 'step'\ntime = 0"),
            r#"line 5: there is no marker "stpe"; the nearest is "step""#,
        ),
        (
            "[[layers]]\nmask = [\n'chest',\n'forearm_L']".into(),
            r#"line 5: there is no joint "forearm_L"; the nearest is "forearm.L""#,
        ),
        ("[[layers]]\nmode = 'add'".into(), r#"line 3: there is no mode "add"; the nearest is "additive""#),
        ("[layers]".into(), r#"line 2: "layers" is a list, so its heading needs double brackets"#),
        (format!("{cue}at = 1"), r#"line 3: exactly one of the keys "clip", "blend" and "space" is needed here"#),
        (format!("{cue}clip = 'run'\nfade = -1"), r#"line 5: "fade" must be a number from 0 to 1000000000"#),
        (format!("{cue}clip = 'run'\nspeed = nan"), r#"line 5: "speed" must be a number from"#),
        (format!("{cue}clip = 'run'\nat = 1,5"), "line 5: not valid TOML"),
        ("[[ik]]\ntip = 'hips'\nbones = 2\ntarget = [0, 0, 0]".into(), r#"line 4: "bones" must be at most 1"#),
        ("[[ik]]\ntip = 'head'\ntarget = [0, 0]".into(), r#"line 4: "target" must be a list of 3 numbers"#),
        ("version = 2\nnovelty = 1".into(), "line 2: this setup is version 2, and this rigscope reads version 1"),
    ];
    for (rest, wanted) in cases {
        let found = typed(format!("files = ['rigscope:sample']\n{rest}")).unwrap_err().to_string();
        assert!(found.contains(&format!("typed.toml: {wanted}")), "{found}");
    }
    let found = typed("\nfiles = ['gone.glb']").unwrap_err().to_string();
    assert!(found.contains("typed.toml: line 2: ") && found.ends_with("gone.glb: there is no such file"), "{found}");
}

#[test]
fn saving_never_replaces_a_newer_setup_or_another_kind_of_file() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text, cause) in [
        ("a.toml", "\u{feff}version = 2", "newer"),
        ("Cargo.toml", "[package]", "not a rigscope setup"),
        ("a.glb", "glTF", ".toml"),
    ] {
        let path = folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        assert!(Document::sample().save(&path).unwrap_err().to_string().contains(cause));
        assert_eq!(std::fs::read_to_string(path).unwrap(), text);
    }
}

#[test]
fn a_cut_plays_exactly_its_frames_and_keeps_its_cues_when_another_goes() {
    let cut = |name: &str, frames| Cut { name: name.into(), clip: "idle".into(), frames };
    let mut document = Document::sample().with_cuts(&[cut("a", [0.0, 5.0]), cut("b", [37.0, 67.0])]).unwrap();
    assert!((document.model.clips[8].duration_s - 1.0).abs() < 1e-6);
    for time_s in [0.0, 0.31, 1.0, 9.0] {
        let [part, whole] = [(8, time_s), (0, 37.0 / 30.0 + f32::min(time_s, 1.0))].map(|(clip, time_s)| {
            let mut pose = Pose::default();
            crate::anim::sample(&document.model, ClipId(clip), time_s, &mut pose);
            Palette::new(&document.model, &pose).matrices
        });
        assert!(part.iter().zip(whole).all(|(part, whole)| part.abs_diff_eq(whole, 1e-5)), "{time_s}");
    }
    document.setup = Setup::from_cues([7, 8].map(|clip| Cue::new(ClipId(clip), 0.0, 0.0)));
    let fewer = document.with_cuts(&document.cuts[1..]).unwrap();
    assert_eq!((clip_names(&fewer)[7], &fewer.setup), ("b", &Setup::from_cues([Cue::new(ClipId(7), 0.0, 0.0)])));

    let text = setup_file::write(&fewer, Path::new("a.toml")).unwrap();
    assert_eq!(typed(&text).unwrap().cuts, fewer.cuts);
    let fault = typed(text.replace("67.0", "121")).unwrap_err().to_string();
    assert!(fault.ends_with("line 4: frames 37 to 121 are not a range within \"idle\", 0 to 120"), "{fault}");
}

#[test]
fn what_was_chosen_from_a_file_is_saved_with_the_setup() {
    let folder = tempfile::tempdir().unwrap();
    let reopened = |names: &[&str], options: Options| {
        let origins: Vec<Origin> = names.iter().map(|name| Origin::File(crate::fixtures::fixture(name))).collect();
        let path = folder.path().join("saved.toml");
        Document::open_with(&origins, &options, &Progress::default()).unwrap().save(&path).unwrap();
        open(&path).unwrap()
    };
    let human = Options { model: Some("hum".into()), ..Options::default() };
    assert_eq!(clip_names(&reopened(&["wld/pair_chr.s3d", "wld/donor_chr.s3d"], human)), ["L02"]);

    let red = Options { head: Some("01".into()), skin: Some("01".into()), ..Options::default() };
    let choices = reopened(&["wld/pair_chr.s3d"], red).model.choices.clone();
    assert_eq!([choices.head.chosen.unwrap(), choices.skin.chosen.unwrap()], ["01", "01"]);

    let quick = Options { tick_rate: Some(40.0), ..Options::default() };
    assert_eq!(reopened(&["x/arm.x"], quick).model.clips[0].duration_s, 0.5);
}

#[test]
fn a_joint_map_is_typed_in_part_and_saved_in_full() {
    use crate::anim::retarget::Role;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("dance.toml");
    std::fs::write(folder.path().join("fox.glb"), include_bytes!("../../assets/sample.glb")).unwrap();
    std::fs::copy(folder.path().join("fox.glb"), folder.path().join("clips.glb")).unwrap();
    let typed = |joints: &str| {
        let text = format!("files = ['fox.glb', 'clips.glb']\n[[imports]]\nfile = 'clips.glb'\njoints = [{joints}]");
        std::fs::write(&path, text).unwrap();
        open(&path)
    };
    let document =
        typed("{ role = 'chest', model = 'spine', source = 'chest' }, { role = 'head', model = '', source = '' }");
    let map = |document: &Document| document.reports[1].retargeting.clone().unwrap().map;
    let (document, [own, theirs]) = document.map(|it| (it.clone(), map(&it))).unwrap();
    assert_eq!(
        [own[&Role::Chest], theirs[&Role::Chest]],
        ["spine", "chest"].map(|it| document.model.find_node(it).unwrap())
    );
    assert!(!own.contains_key(&Role::Head));

    document.save(&path).unwrap();
    assert!(
        std::fs::read_to_string(&path)
            .unwrap()
            .contains(r#"{ role = "left-foot", model = "foot.L", source = "foot.L" }"#)
    );
    assert_eq!(map(&open(&path).unwrap()), [own, theirs]);

    assert!(
        typed("{ role = 'hip', model = '', source = '' }")
            .unwrap_err()
            .to_string()
            .contains("line 4: there is no role")
    );
    assert!(
        typed("{ role = 'hips', model = 'gone', source = 'hips' }").unwrap().model.findings[0].message.contains("gone")
    );
}
