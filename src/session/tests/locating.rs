//! Files that have moved, and some that cannot be read among others.

use std::fs;

use super::folder::Folder;
use super::*;
use crate::document::{Lost, Origin};

fn codes(app: &Driver) -> Vec<&str> {
    app.document().model().findings.iter().map(|it| it.code).collect()
}

fn clip_names(app: &Driver) -> Vec<&str> {
    app.document().model().clips.iter().map(|it| it.name.as_str()).collect()
}

#[test]
fn pointing_to_one_texture_finds_its_neighbours_and_the_setup_remembers() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    let faces = "usemtl wood\nf 1/1 2/1 3/1\nusemtl iron\nf 3/1 2/1 1/1\n";
    folder.write("crate.obj", format!("mtllib crate.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n{faces}"));
    folder.write("crate.mtl", "newmtl wood\nmap_Kd wood.png\nnewmtl iron\nmap_Kd iron.png\n");
    for name in ["oak.png", "iron.png"] {
        image::RgbaImage::new(1, 1).save(elsewhere.path(name)).unwrap();
    }
    let mut app = Driver::after(FileAction::Open(vec![folder.path("crate.obj")]));
    assert_eq!(codes(&app), ["missing-texture"; 2]);

    let lost = Lost { file: Origin::file(folder.path("crate.obj")), sought: app.findings()[0].sought.clone() };
    app.act(FileAction::Chosen(Purpose::Locate(lost), vec![elsewhere.path("oak.png")]));
    assert_eq!(codes(&app), [""; 0]);
    app.act(FileAction::SaveTo(folder.path("crate.toml")));
    assert_eq!(codes(&Driver::after(FileAction::Open(vec![folder.path("crate.toml")]))), [""; 0]);
    app.act(Action::Undo);
    assert_eq!(codes(&app), ["missing-texture"; 2]);
}

#[test]
fn a_setup_opens_once_its_model_its_buffer_and_its_clips_are_located() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    elsewhere.export(&["hip"], &["idle"]);
    elsewhere.export_as("moves", &["hip"], &["wave"], 1.0);
    fs::rename(elsewhere.path("hero.bin"), folder.path("data.bin")).unwrap();
    let cue = "[[layers]]\n[[layers.cues]]\nclip = { file = 'moves.gltf', name = 'wave' }";
    folder.write("mix.toml", format!("files = ['hero.gltf', 'moves.gltf']\n{cue}"));

    let mut app = Driver::after(FileAction::Open(vec![folder.path("mix.toml")]));
    for (title, found) in [("hero.gltf", elsewhere.path("hero.gltf")), ("hero.bin", folder.path("data.bin"))] {
        let Some(Notice::Lacks(_, lost)) = app.messages.notice.take() else { panic!("nothing asks for {title}") };
        assert_eq!(lost.title(), title);
        app.act(FileAction::Chosen(Purpose::LocateToOpen(*lost), vec![found]));
    }
    let lost = app.document().built.lost[0].clone();
    app.act(FileAction::Chosen(Purpose::Locate(lost), vec![elsewhere.path("moves.gltf")]));
    assert!(app.editor.has_unsaved_edits() && app.problems().is_empty());
    app.act(FileAction::Save);
    let reopened = Driver::after(FileAction::Open(vec![folder.path("mix.toml")]));
    assert_eq!((clip_names(&reopened), reopened.problems()), (vec!["idle", "wave"], &[][..]));
}

#[test]
fn one_unreadable_file_among_several_is_reported_and_the_rest_open() {
    let folder = Folder::new();
    folder.export(&["hip"], &["idle"]);
    folder.export_as("moves", &["hip"], &["wave"], 1.0);
    folder.write("cut.gltf", "{");
    let [hero, cut, moves] = ["hero.gltf", "cut.gltf", "moves.gltf"].map(|name| folder.path(name));
    let app = Driver::after(FileAction::Open(vec![hero.clone(), cut.clone(), moves.clone()]));
    assert_eq!((clip_names(&app), codes(&app)), (vec!["idle", "wave"], vec!["not-read"]));

    let mut app = Driver::after(FileAction::Open(vec![hero]));
    app.act(FileAction::Add(vec![cut, moves]));
    assert_eq!((clip_names(&app), app.editor.recipe().rig.files.len()), (vec!["idle", "wave"], 2));
    assert!(app.messages.notice.as_ref().unwrap().to_string().contains("cut.gltf"));
}
