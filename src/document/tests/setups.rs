//! Recipes as TOML.

use proptest::prelude::*;

use super::*;
use crate::anim::tests::random::{driven_setups, setups};
use crate::anim::{LayerMode, Setup, Wait};
use crate::fixtures::seeded;

/// The recipe of a setup for the document's model.
fn recipe_of(setup: &Setup, document: &Document) -> Recipe {
    let keys = document.keys();
    let clip = |clip: ClipId| clip.key(keys);
    let layers = setup.layers.iter().map(|it| {
        let mask = it.mask.as_ref().map(|mask| mask.iter().map(|joint| joint.key(keys)).collect());
        let cue = |(at, cue)| CueSpec {
            state: it.states.get(at).map(|name: &String| StateSpec { name: name.clone(), place: None }),
            ..CueSpec::of(cue, keys)
        };
        LayerSpec {
            settings: LayerSettings {
                name: it.name.clone(),
                mode: it.mode,
                weight: it.weight,
                weight_parameter: it.weight_parameter.clone(),
                mask,
                except: it.except.iter().map(|joint| joint.key(keys)).collect(),
                mute: it.mute,
                solo: it.solo,
            },
            cues: it.cues.iter().enumerate().map(cue).collect(),
            switches: it.switches.iter().cloned().collect(),
            morph_parameters: it.morph_parameters.iter().map(|(morph, name)| (morph.key(keys), name.clone())).collect(),
            morphs: it.morphs.iter().map(|(morph, weight)| (morph.key(keys), *weight)).collect(),
            expressions: Vec::new(),
        }
    });
    let playback = Playback {
        layers: layers.collect(),
        parameters: setup.parameters.iter().map(|it| ParameterSpec { parameter: it.clone(), drive: None }).collect(),
        markers: setup
            .markers
            .iter()
            .map(|it| MarkerSpec { clip: clip(it.clip), name: it.name.clone(), time_s: it.time_s })
            .collect(),
        transitions: setup
            .transitions
            .iter()
            .map(|it| TransitionSpec {
                from: it.from.map(clip),
                to: it.to.map(clip),
                via: clip(it.via),
                fade_s: it.fade_s,
            })
            .collect(),
        ik: setup
            .ik
            .iter()
            .map(|it| IkSpec {
                tip: it.tip.key(keys),
                bones: Some(it.bones),
                target: it.target,
                goal: it.goal,
                weight: it.weight,
                follows: it.follows.map(|joint| joint.key(keys)),
                weight_parameter: it.weight_parameter.clone(),
            })
            .collect(),
        root_motion: setup.root_motion,
        root: setup.root.map(|root| root.key(keys)),
        ..Playback::default()
    };
    Recipe { rig: document.recipe.rig.clone(), playback }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn random_setups_survive_saving_over_one_another_and_resolve_as_they_were(mut setup in setups(), earlier in setups()) {
        let document = of_models([("rig.glb", crate::anim::tests::rig())]);
        let (recipe, earlier) = (recipe_of(&setup, &document), text_of(&recipe_of(&earlier, &document), None));
        let text = text_of(&recipe, Some(&format!("# Mine\n{earlier}")));
        prop_assert!(text.starts_with("# Mine\n"));
        prop_assert_eq!(&read(&text), &recipe);

        for cue in setup.layers.iter_mut().flat_map(|layer| &mut layer.cues) {
            cue.wait.take_if(|wait| matches!(wait, Wait::Marker(name) if setup.markers.iter().all(|it| it.name != *name)));
        }
        prop_assert_eq!(Document::new(recipe, document.built, None).setup, setup);
    }

    #[test]
    fn driven_setups_survive_saving_too(mut setup in driven_setups(), earlier in driven_setups()) {
        let document = of_models([("rig.glb", crate::anim::tests::rig())]);
        for state in &mut setup.layers[0].cues {
            (state.at_s, state.fade_s, state.ease, state.wait) = Default::default();
        }
        let (recipe, earlier) = (recipe_of(&setup, &document), text_of(&recipe_of(&earlier, &document), None));
        prop_assert_eq!(&read(&text_of(&recipe, Some(&earlier))), &recipe);
    }

    #[test]
    fn any_names_survive_too(names in prop::collection::vec("[a#2*/\"\\\\\n\u{1b}\u{9b}é骨 ]{0,3}", 6)) {
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let document = of_models([("rig.glb", chain(&names, &names, false))]);
        let mut setup = Setup::from_cues((0..6).map(|clip| crate::anim::Cue::new(ClipId(clip), 0.0, 0.0)));
        (setup.layers[0].name, setup.layers[0].mask) = (names[0].to_owned(), Some((0..6).map(NodeId).collect()));
        setup.transitions = (0..6).map(|clip| crate::anim::Transition::new(None, Some(ClipId(clip)), ClipId(0), 0.0)).collect();
        setup.markers.push(crate::anim::Marker::new(ClipId(0), names[1], 0.5));
        let reopened = read(&text_of(&recipe_of(&setup, &document), None));
        prop_assert_eq!(Document::new(reopened, document.built, None).setup, setup);
    }
}

#[test]
fn a_file_that_is_listed_twice_keeps_the_choices_and_the_clips_of_each_listing() {
    let second = FileKey { origin: Origin::Sample, repeat: 1 };
    let cue = CueSpec::new(SourceSpec::Clip(ClipKey { file: Some(second.clone()), name: "walk".into() }), 0.0, 0.0);
    let changes = [
        Change::Attach(second.clone(), true),
        Change::Retarget(second, Some(Default::default())),
        Change::AddLayer(Id::fresh(), LayerSpec::new("", LayerMode::Blend, [cue])),
    ];
    let document = changed(opening(&[Origin::Sample, Origin::Sample]), changes);
    let again = typed(text_of(&document.recipe, None)).unwrap();
    assert_eq!((&again.recipe, again.setup.layers[0].cues[0].source.as_clip()), (&document.recipe, Some(ClipId(8))));
}

#[test]
fn a_saved_setup_moves_with_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("project");
    for sub in ["my models", "setups"] {
        std::fs::create_dir_all(project.join(sub)).unwrap();
    }
    let fox = project.join("my models/fox é.glb");
    std::fs::write(&fox, include_bytes!("../../../assets/sample.glb")).unwrap();
    let cue = CueSpec::new(
        SourceSpec::Clip(ClipKey {
            file: Some(FileKey { origin: Origin::file(&fox), repeat: 0 }),
            name: "walk".into(),
        }),
        0.0,
        0.0,
    );
    let add_layer = Change::AddLayer(Id::fresh(), LayerSpec::new("", LayerMode::Blend, [cue]));
    let document = changed(opening(&[Origin::Sample, Origin::file(fox)]), [add_layer]);
    save(&document, &project.join("setups/a.toml"));

    std::fs::rename(&project, folder.path().join("moved")).unwrap();
    let path = folder.path().join("moved/setups/a.toml");
    assert!(
        std::fs::read_to_string(&path).unwrap().contains(r#"files = ["rigscope:sample", "../my models/fox é.glb"]"#)
    );
    assert_eq!(open(&path).unwrap().setup, document.setup);
}

/// Version 1 as it was first released. What this file means must never change.
const VERSION_1: &str = include_str!("../../../tests/setups/version-1.toml");

#[test]
fn version_1_opens_whole_and_is_written_back_the_same() {
    let written = text_of(&typed(VERSION_1).unwrap().recipe, None);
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
        (
            format!("{cue}at = 1"),
            r#"line 3: exactly one of the keys "clip", "blend", "space" and "plane" is needed here"#,
        ),
        (format!("{cue}clip = 'run'\nfade = -1"), r#"line 5: "fade" must be a number from 0 to 1000000000"#),
        (format!("{cue}clip = 'run'\nspeed = nan"), r#"line 5: "speed" must be a number from"#),
        (format!("{cue}clip = 'run'\nat = 1,5"), "line 5: not valid TOML"),
        ("[[ik]]\ntip = 'hips'\nbones = 2\ntarget = [0, 0, 0]".into(), r#"line 4: "bones" must be at most 1"#),
        ("[[ik]]\ntip = 'head'\ntarget = [0, 0]".into(), r#"line 4: "target" must be a list of 3 numbers"#),
        (
            "[[cuts]]\nname = 'a'\nclip = 'idle'\nframes = [37, 121]".into(),
            r#"line 2: the cut "a" cannot be made: frames 37 to 121 are not a range within "idle", 0 to 120"#,
        ),
        ("hidden = ['scarf']".into(), r#"line 2: there is no part "scarf"; the nearest is "Scarf""#),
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
fn what_was_chosen_from_a_file_is_saved_with_the_setup() {
    let folder = tempfile::tempdir().unwrap();
    let reopened = |names: &[&str], options: Options| {
        let origins: Vec<Origin> = names.iter().map(|name| Origin::file(crate::fixtures::fixture(name))).collect();
        let path = folder.path().join("saved.toml");
        save(&changed(Opening::of_files(&origins, &options, &Progress::default()).unwrap(), []), &path);
        open(&path).unwrap()
    };
    let human = Options { model: Some("hum".into()), ..Options::default() };
    assert_eq!(clip_names(&reopened(&["wld/pair_chr.s3d", "wld/donor_chr.s3d"], human)), ["L02"]);

    let red = Options { head: Some("01".into()), skin: Some("01".into()), ..Options::default() };
    let choices = reopened(&["wld/pair_chr.s3d"], red).model().choices.clone();
    assert_eq!([choices.head.chosen.unwrap(), choices.skin.chosen.unwrap()], ["01", "01"]);

    let quick = Options { tick_rate: Some(40.0), ..Options::default() };
    assert_eq!(reopened(&["x/arm.x"], quick).model().clips[0].duration_s, 0.5);
}

#[test]
fn the_settings_of_retargeting_are_read_and_written() {
    let table = "[[imports]]\nfile = 'rigscope:sample'\n";
    let files = format!("files = ['rigscope:sample', 'rigscope:sample']\n{table}{table}");
    let document =
        typed(format!("{files}contacts = false\narm_spacing = 12\nleg_spacing = -3\nfloor = 0.5\nup = '-Z'")).unwrap();
    let settings = document.recipe.rig.files[1].retarget.as_ref().unwrap().settings;
    assert_eq!(
        format!("{settings:?}"),
        "Settings { contacts: false, arm_spacing: 12.0, leg_spacing: -3.0, floor: 0.5, up: Some(MinusZ) }"
    );
    assert_eq!(typed(text_of(&document.recipe, None)).unwrap().recipe, document.recipe);
    assert!(typed(format!("{files}arm_spacing = 200")).unwrap_err().to_string().contains("line 6"));
}

#[test]
fn a_stored_cut_keeps_its_times_where_the_frame_rate_was_corrected() {
    let mut rig = Builder::from(chain(&["hip"], &[], false));
    let keys = (0..25).map(|frame| (1.0 / 30.0 + frame as f32 / 24.0, Vec3::X * frame as f32));
    let track = crate::model::Track::new(crate::model::Interpolation::Linear, keys);
    rig.clips.push(Clip::new("run", vec![Channel::Translation(NodeId(0), track)]));
    let cuts = "[[cuts]]\nname = 'old'\nclip = 'run'\nframes = [60, 124]\n\
        [[edits]]\ndo = 'cut'\nname = 'new'\nclip = 'run'\nframes = [6, 12]";
    let parsed = setup_file::Parsed::new(&format!("files = ['rig.glb']\n{cuts}"), Path::new("cuts.toml")).unwrap();
    let mut opening = Opening::of_models([("rig.glb", rig.build().unwrap())]);
    opening.recipe.rig.edits = parsed.recipe.rig.edits;
    let document = opening.build_whole(&Progress::default()).unwrap();
    let [run, old, new] = &document.model().clips[..] else { panic!("there are two cuts") };
    assert_eq!((run.frame_rate, new.duration_s), (24.0, 0.25));
    assert!((old.duration_s - 64.0 / 120.0).abs() < 1e-6);
}
