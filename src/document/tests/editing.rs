//! Edits in a recipe: their order, their names, their markers and their TOML.

use std::sync::Arc;

use super::*;
use crate::edit::ClipEdit;

const SAMPLE: &str = "files = ['rigscope:sample']\n";
const STEP: &str = "[[markers]]\nclip = 'walk'\nname = 'left foot'\ntime = 0.5\n";

fn with_edits(edits: &str) -> Result<Document, Error> {
    typed(format!("{SAMPLE}edits = [\n{edits}\n]\n{STEP}"))
}

/// Each as its clip, its name and its time in milliseconds.
fn markers(document: &Document) -> Vec<(&str, &str, i64)> {
    let clips = &document.model().clips;
    document
        .setup
        .markers
        .iter()
        .map(|it| (&*clips[it.clip.0].name, &*it.name, (1000.0 * it.time_s).round() as i64))
        .collect()
}

fn on(clip: &str, rule: Rule) -> Change {
    Change::add_edits([Edit::new([ClipKey::listed(clip)], rule)])
}

#[test]
fn markers_follow_every_edit_in_order() {
    let trim = "{ do = 'trim', clip = 'walk', frames = [6, 24] },";
    for (edits, wanted) in [
        (trim.to_owned(), vec![("walk", "left foot", 300)]),
        (format!("{trim}{{ do = 'retime', clip = 'walk', speed = 2 }}"), vec![("walk", "left foot", 150)]),
        (
            "{ do = 'trim', clip = 'walk', frames = [6, 18] }, { do = 'reverse', clip = 'walk' }".into(),
            vec![("walk", "left foot", 100)],
        ),
        ("{ do = 'trim', clip = 'walk', frames = [18, 24] }".into(), vec![]),
        ("{ do = 'trim', clip = 'walk', frames = [18, 24], on = false }".into(), vec![("walk", "left foot", 500)]),
        (
            "{ do = 'duplicate', clip = 'walk', name = 'other' }, { do = 'mirror', clip = 'other' }".into(),
            vec![("walk", "left foot", 500), ("other", "right foot", 500)],
        ),
        (
            format!(
                "{trim}{{ do = 'cut', clip = 'walk', name = 'mid', frames = [3, 12] }}, {{ do = 'remove', clip = 'walk' }}"
            ),
            vec![("mid", "left foot", 200)],
        ),
    ] {
        assert_eq!(markers(&with_edits(&edits).unwrap()), wanted, "{edits}");
    }
}

#[test]
fn the_markers_that_one_of_a_setups_cuts_inherits_do_not_steer_its_mix() {
    let document = typed(format!("{SAMPLE}{STEP}[[cuts]]\nname = 'mid'\nclip = 'walk'\nframes = [6, 24]")).unwrap();
    assert_eq!(markers(&document), [("walk", "left foot", 500)]);
    let folder = tempfile::tempdir().unwrap();
    document.export(&Export::default(), &folder.path().join("out.glb"), &Progress::default()).unwrap();
    assert_eq!(markers(&open(&folder.path().join("out.glb")).unwrap())[1], ("mid", "left foot", 300));
}

#[test]
fn a_marker_that_is_set_on_an_edited_clip_stays_on_its_pose_when_the_edit_goes() {
    let (id, trim) = (Id::fresh(), Edit::new([ClipKey::listed("walk")], Rule::Clip(ClipEdit::Trim([6.0, 24.0]), None)));
    let marker = MarkerSpec { clip: ClipKey::listed("walk"), name: "here".into(), time_s: 0.1 };
    let changes = [Change::AddEdits(vec![(id, trim)]), Change::AddMarker(Id::fresh(), marker), Change::Remove(id)];
    assert_eq!(markers(&changed(opening(&[Origin::Sample]), changes[..2].to_vec())), [("walk", "here", 100)]);
    assert_eq!(markers(&changed(opening(&[Origin::Sample]), changes)), [("walk", "here", 300)]);
}

#[test]
fn a_footstep_that_is_deleted_stays_deleted() {
    let mark = on("walk", Rule::Clip(ClipEdit::MarkFootsteps, None));
    let marked = changed(opening(&[Origin::Sample]), [mark.clone()]);
    let fewer = changed(opening(&[Origin::Sample]), [mark, Change::Remove(marked.markers.iter().next().unwrap().0)]);
    assert_eq!(markers(&fewer), markers(&marked)[1..]);
    assert!(fewer.recipe.rig.edits.is_empty());
}

#[test]
fn cues_keep_their_clips_while_those_swap_names() {
    let cues = ["walk", "run"].map(|name| CueSpec::new(SourceSpec::Clip(ClipKey::listed(name)), 0.0, 0.0));
    let layer = Change::AddLayer(Id::fresh(), LayerSpec::new("", crate::anim::LayerMode::Blend, cues));
    let renames =
        [("walk", "spare"), ("run", "walk"), ("spare", "run")].map(|(old, new)| on(old, Rule::Rename(new.into())));
    let document = changed(opening(&[Origin::Sample]), [layer].into_iter().chain(renames));
    let folder = tempfile::tempdir().unwrap();
    save(&document, &folder.path().join("swapped.toml"));
    for document in [open(&folder.path().join("swapped.toml")).unwrap(), document] {
        assert_eq!(clip_names(&document)[1..3], ["run", "walk"]);
        assert_eq!(
            Vec::from_iter(document.setup.layers[0].cues.iter().map(|it| it.source.as_clip().unwrap().0)),
            [1, 2]
        );
        assert_eq!((document.recipe.rig.edits.len(), &document.model().findings), (2, &vec![]));
    }
}

#[test]
fn renaming_back_leaves_no_edit() {
    let renames = [on("walk", Rule::Rename("stroll".into())), on("stroll", Rule::Rename("walk".into()))];
    assert!(changed(opening(&[Origin::Sample]), renames).recipe.rig.edits.is_empty());
}

#[test]
fn every_kind_of_edit_is_saved_as_it_was_read() {
    let plain = "reverse loop in-place root-motion mirror recentre plant-feet mark-footsteps start-at-first-key close-seam smooth-pops fix-units remove";
    let plain: String =
        plain.split(' ').map(|word| format!("[[edits]]\ndo = '{word}'\nclips = ['a', 'b']\non = false\n")).collect();
    let text = format!(
        "{SAMPLE}[[cuts]]\nname = 'c'\nclip = 'a'\nframes = [0, 1]\n{plain}
        [[edits]]\ndo = 'Cut'\nclip = 'a'\nname = 'd'\nframes = [1, 2]
        [[edits]]\ndo = 'duplicate'\nclip = {{ file = 'x.glb', name = 'a' }}\nname = 'e'
        [[edits]]\ndo = 'rename'\nclip = 'a'\nname = 'f'
        [[edits]]\ndo = 'trim'\nclip = 'a'\nframes = [1, 2]
        [[edits]]\ndo = 'retime'\nclip = 'a'\nspeed = 0.5
        [[edits]]\ndo = 'in-place'\nclip = 'a'\nroot = 'hips'
        [[edits]]\ndo = 'remove-stray-weights'\npart = 'p'\njoint = 'j'
        [[edits]]\ndo = 'fill-weights'\npart = 'p'
        [[edits]]\ndo = 'limit-influences'\nmost = 3"
    );
    let (path, read) =
        (Path::new("a.toml"), |text: &str| setup_file::Parsed::new(text, Path::new("a.toml")).unwrap().recipe);
    let recipe = read(&text);
    assert_eq!(recipe.rig.edits.len(), 23);
    assert_eq!(read(&setup_file::text_of(&recipe, path, None).unwrap()), recipe);
}

#[test]
fn a_mistake_in_an_edit_is_given_its_line() {
    for (edit, wanted) in [
        ("{ do = 'mirrer', clip = 'walk' }", "the nearest is \"mirror\""),
        ("{ do = 'mirror', clip = 'walk', speed = 2 }", "takes no \"speed\""),
        ("{ do = 'mirror', clip = 'wlak' }", "the nearest is \"walk\""),
        ("{ do = 'retime', clip = 'walk', speed = 0 }", "must be from 0.01 to 100"),
        ("{ do = 'trim', clip = 'walk', frames = [900, 901] }", "not a range within"),
        ("{ do = 'loop', clip = 'sit-down' }", "it has no cycle"),
        ("{ do = 'fill-weights', part = 'nose' }", "there is no part \"nose\""),
    ] {
        let error = with_edits(edit).unwrap_err().to_string();
        assert!(error.contains("line 3: ") && error.contains(wanted), "{error}");
    }
    assert!(
        with_edits("{ do = 'smooth-pops', clip = 'walk' }").is_ok(),
        "a repair that is no longer needed is no fault"
    );
}

#[test]
fn a_further_edit_does_not_redo_the_earlier_ones() {
    let mut opening = opening(&[Origin::Sample]);
    let mut build_with = |change: Change| {
        let built = opening.build(&Progress::default()).unwrap().built;
        change.apply(&mut opening.recipe, &built).unwrap();
        opening.build(&Progress::default()).unwrap().built
    };
    build_with(Change::add_edits([Edit::new([], Rule::Mesh(MeshEdit::LimitInfluences(1.try_into().unwrap())))]));
    let before = build_with(on("walk", Rule::Clip(ClipEdit::Reverse, None)));
    let after = build_with(on("run", Rule::Clip(ClipEdit::Reverse, None)));
    assert_eq!(after.model.meshes[0].influences.most(), 1);
    assert!(Arc::ptr_eq(&before.model.meshes, &after.model.meshes));
    assert!(std::ptr::eq(before.model.clips[1].channels[0].times(), after.model.clips[1].channels[0].times()));
}

#[test]
fn root_motion_on_one_clip_leaves_every_clip_playing_in_place_and_accumulating_as_before() {
    use crate::anim::humanoid::figure::{Figure, PLAIN, walk};
    use crate::anim::{Cue, Mixer, RootMotion, Setup};
    use crate::model::{Palette, Pose};

    let given = Figure { girth: 0.08, ..PLAIN }.model(&[&walk, &walk], 1.0);
    let edit = on(&given.clips[0].name, Rule::Clip(ClipEdit::RootMotion, None));
    let document = changed(Opening::of_models([("walker", given.clone())]), [edit]);
    let edited = document.model();
    assert_eq!(edited.nodes.len(), given.nodes.len() + 1);
    let hips_at = |model: &Model, clip: usize, root_motion: RootMotion, is_chosen: bool| {
        let hips = NodeId(model.nodes.iter().position(|it| it.name == given.nodes[0].name).unwrap());
        let setup = Setup {
            root_motion,
            root: is_chosen.then_some(hips),
            ..Setup::from_cues([Cue::new(ClipId(clip), 0.0, 0.0)])
        };
        let mut pose = Pose::rest(model);
        Mixer::new(model, setup).unwrap().pose(model, 2.5, &mut pose);
        Vec3::from(Palette::new(model, &pose).model_from_node[hips.0].translation)
    };
    for (clip, is_chosen) in [(0, false), (1, false), (0, true), (1, true)] {
        for (mode, z) in [(RootMotion::InPlace, 0.0), (RootMotion::Accumulate, 2.5 * 0.8)] {
            crate::fixtures::assert_near(
                hips_at(edited, clip, mode, is_chosen),
                hips_at(&given, clip, mode, is_chosen).with_z(z).to_array(),
            );
        }
    }
}

#[test]
fn the_name_of_a_removed_copy_is_refused_with_the_reason() {
    let copy = "{ do = 'duplicate', clip = 'walk', name = 'W' }";
    let error = with_edits(&format!("{copy}, {{ do = 'remove', clip = 'W' }}, {copy}")).unwrap_err().to_string();
    assert!(error.contains("an earlier edit makes a clip \"W\""), "{error}");
}
