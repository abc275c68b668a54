//! From a rig to a model.

use super::*;
use crate::anim::humanoid::Role;
use crate::anim::{Cue, LayerMode};
use crate::model::{Palette, Pose, Severity};

#[test]
fn added_clips_follow_in_order_and_stock_names_give_way_to_the_file() {
    let joints = ["mixamorig7:Hips", "mixamorig7:Spine"];
    let files = vec![
        ("hero.glb", chain(&["hips", "spine"], &["Idle"], true)),
        ("clips/walk.glb", chain(&joints, &["mixamo.com", "Take 001"], true)),
        ("run.fast.glb", chain(&joints, &["Armature|mixamo.com|Layer0"], false)),
        ("set.glb", chain(&joints, &["", "Idle", "Action Hero"], false)),
    ];
    let document = of_models(files);
    assert_eq!(clip_names(&document), ["Idle", "walk", "walk (2)", "run.fast", "set", "Idle (set)", "Action Hero"]);
    assert_eq!((document.model().parts.len(), document.model().findings.len()), (1, 0));
    assert_eq!(document.built.files[1].summary(), "2 clips, 2 joints bound");
}

#[test]
fn what_did_not_bind_is_a_finding() {
    let hero = ("hero.glb", chain(&["hips", "spine"], &[], true));
    let findings = |added: Model| of_models([hero.clone(), ("x.glb", added)]).model().findings.clone();
    let partly = &findings(chain(&["hips", "tail"], &["wag"], false))[0];
    assert_eq!((partly.code, partly.severity), ("unbound-channel", Severity::Warning));
    assert_eq!(
        partly.message,
        "x.glb animates 1 name that the model lacks (tail). 1 joint bound, but \"spine\" goes without some of its motion."
    );
    assert_eq!(findings(chain(&["fin"], &["swim"], false))[0].severity, Severity::Error);
    assert_eq!(
        findings(chain(&["hips", "spine"], &[], true))[0].message,
        "x.glb has no clip to add. Attach it to use its meshes."
    );
}

fn file_key(name: &str) -> FileKey {
    FileKey { origin: Origin::file(name), repeat: 0 }
}

#[test]
fn meshes_come_along_only_when_needed_or_asked_for() {
    let files = || {
        Opening::of_models(
            [("skeleton", false), ("body", true), ("coat", true)]
                .map(|(name, mesh)| (name, chain(&["hips", "spine"], &["a"], mesh))),
        )
    };
    assert_eq!(changed(files(), []).model().parts.len(), 1);
    assert_eq!(changed(files(), [Change::Attach(file_key("coat"), true)]).model().parts.len(), 2);
}

#[test]
fn removing_a_file_keeps_each_cue_on_its_own_clip_whatever_that_is_then_called() {
    let files =
        || Opening::of_models(["hero", "walk", "run"].map(|name| (name, chain(&["hips", "spine"], &["go"], true))));
    let all = changed(files(), []);
    assert_eq!(clip_names(&all), ["go", "go (walk)", "go (run)"]);
    let cues = ["go (walk)", "go (run)"].map(|name| CueSpec::new(SourceSpec::Clip(ClipKey::listed(name)), 1.0, 0.0));
    let add_layer = Change::AddLayer(Id::fresh(), LayerSpec::new("", LayerMode::Blend, cues));
    let fewer = changed(files(), [add_layer.clone(), Change::RemoveFile(file_key("walk"))]);
    assert_eq!(fewer.setup.layers[0].cues, [Cue::new(ClipId(1), 1.0, 0.0)]);
    assert_eq!(fewer.problems[0].to_string(), "there is no clip \"go\" of walk");

    let add_again = Change::AddFiles(vec![all.recipe.rig.files[1].clone()], Vec::new());
    let again = changed(files(), [add_layer, Change::RemoveFile(file_key("walk")), add_again]);
    assert_eq!(again.setup.layers[0].cues, [2, 1].map(|clip| Cue::new(ClipId(clip), 1.0, 0.0)));
}

#[test]
fn a_cut_plays_exactly_its_frames_and_keeps_its_cues_when_another_goes() {
    let cut = |name: &str, frames| Edit::cut(ClipKey::listed("idle"), name, frames);
    let first = Id::fresh();
    let cuts = [Change::AddEdits(vec![(first, cut("a", [0.0, 5.0]))]), Change::add_edits([cut("b", [37.0, 67.0])])];
    let document = changed(opening(&[Origin::Sample]), cuts.clone());
    assert!((document.model().clips[8].duration_s - 1.0).abs() < 1e-6);
    for time_s in [0.0, 0.31, 1.0, 9.0] {
        let [part, whole] = [(8, time_s), (0, 37.0 / 30.0 + f32::min(time_s, 1.0))].map(|(clip, time_s)| {
            let mut pose = Pose::default();
            crate::anim::sample(document.model(), ClipId(clip), time_s, &mut pose);
            Palette::new(document.model(), &pose).matrices
        });
        assert!(part.iter().zip(whole).all(|(part, whole)| part.abs_diff_eq(whole, 1e-5)), "{time_s}");
    }

    let cues = ["a", "b"].map(|name| CueSpec::new(SourceSpec::Clip(ClipKey::listed(name)), 0.0, 0.0));
    let later = [Change::AddLayer(Id::fresh(), LayerSpec::new("", LayerMode::Blend, cues)), Change::Remove(first)];
    let fewer = changed(opening(&[Origin::Sample]), cuts.into_iter().chain(later));
    assert_eq!((clip_names(&fewer)[7], &fewer.setup.layers[0].cues[..]), ("b", &[Cue::new(ClipId(7), 0.0, 0.0)][..]));
}

#[test]
fn a_joint_map_is_typed_in_part_and_the_rest_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("dance.toml");
    std::fs::write(folder.path().join("fox.glb"), include_bytes!("../../../assets/sample.glb")).unwrap();
    std::fs::copy(folder.path().join("fox.glb"), folder.path().join("clips.glb")).unwrap();
    let typed = |joints: &str| {
        let text = format!("files = ['fox.glb', 'clips.glb']\n[[imports]]\nfile = 'clips.glb'\njoints = [{joints}]");
        std::fs::write(&path, text).unwrap();
        open(&path)
    };
    let document =
        typed("{ role = 'chest', model = 'spine', source = 'chest' }, { role = 'head', model = '', source = '' }");
    let map = |document: &Document| document.built.files[1].fit.retargeting.clone().unwrap().map;
    let document = document.unwrap();
    let (own, theirs) = (map(&document).model.joints, map(&document).source.joints);
    assert_eq!(
        [own[&Role::Chest], theirs[&Role::Chest]],
        ["spine", "chest"].map(|it| document.model().find_node(it).unwrap())
    );
    assert!(!own.contains_key(&Role::Head));

    save(&document, &path);
    assert!(
        std::fs::read_to_string(&path).unwrap().contains(r#"{ role = "chest", model = "spine", source = "chest" }"#)
    );
    assert!(own.contains_key(&Role::Hips) && map(&open(&path).unwrap()).model.joints == own);

    assert!(
        typed("{ role = 'hip', model = '', source = '' }")
            .unwrap_err()
            .to_string()
            .contains("line 4: there is no role")
    );
    assert!(
        typed("{ role = 'hips', model = 'gone', source = 'hips' }").unwrap().model().findings[0]
            .message
            .contains("gone")
    );
}
