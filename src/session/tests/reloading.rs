//! Files that change on disk, and builds.

use std::fs;

use glam::Quat;

use super::folder::{Folder, hero};
use super::*;
use crate::anim::humanoid::figure::{PLAIN, walk};
use crate::anim::{LayerMode, Marker};
use crate::document::{CueSpec, Export, Keyed, LayerSpec, SourceSpec};
use crate::model::{ClipId, NodeId, PartId};

impl Driver {
    fn remark(&self) -> String {
        self.messages.remark.as_ref().map(ToString::to_string).unwrap_or_default()
    }

    fn problem_texts(&self) -> Vec<String> {
        self.problems().iter().map(ToString::to_string).collect()
    }
}

#[test]
fn the_users_place_is_kept_by_name_and_a_reload_is_no_edit() {
    let (folder, mut app) = hero();
    let turn = Quat::from_rotation_x(1.0).normalize();
    app.act(CameraMove::Zoom(2.0, glam::Vec2::ZERO));
    app.act(StageAction::ShowMoment(ClipId(1), 0.5));
    app.act(Action::SetWeight(ClipId(0), 0.25));
    app.act(StageAction::Select(Some(NodeId(1))));
    app.act(Change::ShowParts(vec![("hip".into(), false)]));
    app.act(Change::Turn("arm".into(), Some(turn)));
    app.act(StageAction::KeepTrail(NodeId(0), true));
    app.act(StageAction::Pick(PartId(1), 2));
    let (camera, history) = (app.stage.viewport.view.camera, format!("{:?}", app.editor.history()));
    folder.export_as("hero", &["tail", "hip", "arm"], &["run", "idle", "wave"], 4.0);
    app.reload();
    assert_eq!(app.remark(), "Reloaded hero.bin and hero.gltf");

    let Stage { character, selection, overlays, viewport, look } = &app.stage;
    assert_eq!([0, 1, 2].map(|clip| character.transport.weight_of(ClipId(clip))), [0.0, 0.25, 1.0]);
    assert!(!character.transport.playing && (character.pose.locals[0].translation.x - 1.0).abs() < 1e-5);
    assert_eq!((look.selected, &look.shown[..]), (Some(NodeId(2)), &[true, false, true][..]));
    assert!(character.pose.locals[2].rotation.abs_diff_eq(turn, 1e-6));
    assert_eq!(overlays.motion.kept_trails, [NodeId(1)].into());
    let picked = selection.picked.as_ref().unwrap();
    assert_eq!(
        (picked.vertex.part, selection.focus, picked.stretches.as_ref().unwrap().len()),
        (PartId(2), Focus::Vertex, 3)
    );
    assert_eq!((viewport.view.camera.distance, format!("{:?}", app.editor.history())), (camera.distance, history));
}

#[test]
fn undo_and_redo_go_through_edits_on_the_new_model() {
    let (folder, mut app) = hero();
    app.act(marker("wave", "step"));
    app.act(cut("wave", "start"));
    folder.export(&["hip", "arm", "tail"], &["wave", "idle"]);
    app.reload();
    for (step, clips, markers) in
        [(Action::Undo, 2, 1), (Action::Undo, 2, 0), (Action::Redo, 2, 1), (Action::Redo, 3, 1)]
    {
        app.act(step);
        assert_eq!((app.stage.model().nodes.len(), app.stage.model().clips.len()), (3, clips));
        assert_eq!(app.document().setup.markers, vec![Marker::new(ClipId(0), "step", 1.0); markers]);
        assert_eq!((app.is_unsaved(), app.document().built.work.imports), (markers > 0, 0));
    }
}

#[test]
fn a_marker_waits_for_its_clip_and_is_still_unsaved() {
    let (folder, mut app) = hero();
    app.act(marker("wave", "step"));
    folder.export(&["hip"], &["idle"]);
    app.reload();
    assert!(app.document().setup.markers.is_empty() && app.notice().contains("there is no clip \"wave\""));
    app.act(marker("idle", "breath"));
    app.act(FileAction::Quit);
    assert_eq!((&app.messages.question, app.has_quit, folder.draft_count()), (&Some(Question::Unsaved), false, 1));
    app.act(FileAction::Cancel);

    folder.export(&["hip"], &["idle", "run", "wave"]);
    app.reload();
    assert_eq!((app.document().setup.markers[0].clip, app.notice()), (ClipId(2), String::new()));
}

#[test]
fn what_does_not_resolve_is_shown_saved_reopened_and_back_with_its_target() {
    let (folder, mut app) = hero();
    let mut layer =
        LayerSpec::new("", LayerMode::Blend, [CueSpec::new(SourceSpec::Clip(ClipKey::listed("wave")), 0.0, 0.0)]);
    layer.settings.mask = Some(vec!["arm".into()]);
    app.act(Change::AddLayer(Id::fresh(), layer));
    app.act(marker("wave", "step"));
    app.act(FileAction::SaveTo(folder.path("a.toml")));
    let (text, whole) = (folder.read("a.toml"), app.document().setup.clone());

    folder.export(&["hip"], &["idle"]);
    app.reload();
    app.act(FileAction::Save);
    assert_eq!(folder.read("a.toml"), text);
    let mut app = folder.start(&["a.toml"]);
    assert_eq!(app.problem_texts(), ["there is no clip \"wave\"", "there is no joint \"arm\""]);

    folder.export(&["hip", "arm"], &["idle", "wave"]);
    app.reload();
    assert!(app.problems().is_empty() && app.document().setup == whole && !app.is_unsaved());
}

#[test]
fn forgetting_a_problem_removes_only_what_has_it() {
    let (folder, mut app) = hero();
    [marker("wave", "step"), marker("idle", "breath"), cut("wave", "start")].into_iter().for_each(|it| app.act(it));
    folder.export(&["hip"], &["idle"]);
    app.reload();
    let [problem] = app.problems() else { panic!("{:?}", app.problems()) };
    let forget = Change::Forget(problem.clone());
    app.act(forget);
    assert_eq!((app.marker_names(), app.recipe().rig.edits.len(), app.problems().len()), (vec!["breath"], 0, 0));
}

#[test]
fn a_half_written_buffer_keeps_the_model_and_edits_go_on() {
    let (folder, mut app) = hero();
    folder.write("hero.bin", [0; 10]);
    app.reload();
    app.act(cut("wave", "start"));
    assert_eq!((app.document().built.unreadable.len(), app.clip_names()), (1, vec!["idle", "wave", "start"]));
    assert!(app.editor.sources().iter().all(|it| it.changed().is_empty()), "it waits for the next change");
    folder.export(&["hip"], &["wave"]);
    app.reload();
    assert_eq!((app.document().built.unreadable.len(), app.clip_names()), (0, vec!["wave", "start"]));
}

#[test]
fn a_missing_library_and_texture_are_taken_when_they_appear_whole() {
    let folder = Folder::new();
    folder.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl skin\nf 1/1 2/1 3/1\n");
    let mut app = folder.start(&["a.obj"]);
    folder.write("a.mtl", "newmtl skin\nmap_Kd skin.png\n");
    app.reload();
    let lacks_texture = |app: &Driver| app.findings().iter().any(|it| it.code == "missing-texture");
    assert!(app.remark() == "Reloaded a.mtl" && lacks_texture(&app));

    fs::create_dir(folder.path("Textures")).unwrap();
    app.reload();
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(2, 2).write_to(&mut png, image::ImageFormat::Png).unwrap();
    folder.write("Textures/SKIN.png", png.get_ref());
    app.reload();
    assert!(app.remark() == "Reloaded SKIN.png" && !lacks_texture(&app));
    folder.write("Textures/SKIN.png", &png.get_ref()[..30]);
    app.reload();
    assert!(app.document().built.unreadable[0].to_string().contains("SKIN.png") && !lacks_texture(&app));
}

#[test]
fn a_cut_reads_binds_and_copies_nothing_and_the_old_model_plays_meanwhile() {
    let mut app = Driver::sample();
    for number in 0..20 {
        app.add_model(&format!("dance{number}.bvh"), PLAIN.model(&[&walk], 1.0));
        let file = app.recipe().rig.file_keys().pop().unwrap();
        app.act(Change::Retarget(file, Some(Default::default())));
        assert_eq!(app.document().built.work.bindings, 1);
    }
    let before = app.document().built.clone();
    app.apply(cut("dance", "bow"));
    assert_eq!((app.queue(), app.clip_names().len()), (vec![JobKind::Build], 27));
    app.run_jobs();
    let after = &app.document().built;
    assert_eq!((&after.work, after.model.clips.len()), (&Default::default(), 28));
    assert!(std::sync::Arc::ptr_eq(&before.model.meshes, &after.model.meshes));
}

#[test]
fn a_cut_keeps_its_name_when_a_clip_of_that_name_is_added() {
    let (folder, mut app) = hero();
    app.act(cut("wave", "jump"));
    app.act(marker("jump", "mine"));
    app.act(FileAction::Add(vec![folder.path("extra.gltf")]));
    assert_eq!(app.clip_names(), ["idle", "wave", "jump (extra)", "jump"]);
    assert_eq!(app.document().setup.markers[0].clip, ClipId(3));
}

#[test]
fn a_cut_leaves_attached_parts_hidden() {
    let (folder, mut app) = hero();
    app.act(FileAction::Add(vec![folder.path("extra.gltf")]));
    let extra = app.recipe().rig.file_keys().pop().unwrap();
    app.act(Change::Attach(extra, true));
    let hide = Change::ShowParts(vec![(PartId(2).key(app.document().keys()), false)]);
    app.act(hide);
    app.act(cut("wave", "start"));
    assert_eq!(app.stage.look.shown, [true, true, false, true]);
}

#[test]
fn slow_additions_all_arrive_and_keep_the_edits_made_meanwhile() {
    let (folder, mut app) = hero();
    folder.export_as("more", &["hip"], &["roll"], 1.0);
    app.apply(FileAction::Add(vec![folder.path("extra.gltf")]));
    app.apply(FileAction::Add(vec![folder.path("more.gltf")]));
    app.apply(marker("idle", "breath"));
    assert_eq!(app.queue()[..2], [JobKind::Import; 2]);
    app.run_job(1);
    app.apply(cut("wave", "start"));
    app.run_jobs();
    assert_eq!((app.clip_names(), app.marker_names()), (vec!["idle", "wave", "roll", "jump", "start"], vec!["breath"]));
}

#[test]
fn the_one_clip_to_export_is_the_same_clip_after_a_reload() {
    let (folder, mut app) = hero();
    let export = Task::Export(Export { clips: Some(vec![ClipId(1).key(app.document().keys())]), ..Export::default() });
    folder.export(&["hip"], &["wave", "idle"]);
    app.reload();
    app.act(FileAction::Write(export.clone(), folder.path("out.glb")));
    assert_eq!(folder.start(&["out.glb"]).clip_names(), ["wave"]);

    folder.export(&["hip"], &["run", "idle"]);
    app.reload();
    app.act(FileAction::Write(export, folder.path("gone.glb")));
    assert!(app.notice().contains("\"wave\" that was chosen is gone") && !folder.path("gone.glb").exists());
}

#[test]
fn a_marker_at_the_limit_of_time_survives_a_lower_tick_rate() {
    let mut app = Driver::after(FileAction::Open(vec![crate::fixtures::fixture("x/arm.x")]));
    let clip = ClipId(0).key(app.document().keys());
    app.act(Change::AddMarker(Id::fresh(), MarkerSpec { clip, name: "far".into(), time_s: 1e9 }));
    let (file, slow) = (
        app.recipe().rig.file_keys().remove(0),
        crate::import::Options { tick_rate: Some(0.01), ..Default::default() },
    );
    app.act(Change::Import(file, Box::new(slow)));
    assert_eq!((app.stage.transport().duration_s().round(), app.document().setup.markers[0].time_s), (2000.0, 1e9));
}

#[test]
fn markers_do_not_pass_to_an_added_files_clip_of_the_same_name() {
    use crate::document::Keyed;
    let (folder, mut app) = hero();
    folder.export_as("extra", &["hip"], &["wave"], 1.0);
    app.act(marker("wave", "before"));
    app.act(FileAction::Add(vec![folder.path("extra.gltf")]));
    let clip = crate::model::ClipId(1).key(app.document().keys());
    app.act(Change::AddMarker(Id::fresh(), MarkerSpec { clip, name: "after".into(), time_s: 0.5 }));
    folder.export(&["hip", "arm"], &["idle"]);
    app.reload();
    assert_eq!((app.clip_names(), app.document().setup.markers.len()), (vec!["idle", "wave"], 0));
    assert_eq!((app.marker_names().len(), app.problems().len()), (2, 1));
}

#[test]
fn imports_that_are_no_longer_used_are_let_go() {
    let (_folder, mut app) = hero();
    let first = app.recipe().rig.files[0].clone();
    for rate in 1..8 {
        let options = crate::import::Options { tick_rate: Some(rate.into()), ..Default::default() };
        let file = app.recipe().rig.file_keys().remove(0);
        app.act(Change::Import(file, options.into()));
        assert_eq!(app.editor.has_imported(&first), rate <= 4);
    }
}
