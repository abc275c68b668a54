//! Unsaved edits after the program has been killed.

use std::fs;

use super::folder::{Folder, hero};
use super::saving::{save_is_asked_about, saved_hero};
use super::*;

/// With a draft that has the marker "mine".
fn killed() -> Folder {
    let (folder, mut app) = hero();
    app.act(marker("wave", "mine"));
    folder
}

#[test]
fn the_edits_and_the_files_that_are_named_next_both_apply() {
    let folder = killed();
    let app = folder.start(&["hero.gltf", "extra.gltf"]);
    assert_eq!((app.marker_names(), app.clip_names()), (vec!["mine"], vec!["idle", "wave", "jump"]));
    drop(app);
    let app = folder.start(&["hero.gltf", "extra.gltf"]);
    assert_eq!((app.clip_names().len(), app.is_unsaved(), folder.draft_count()), (3, true, 1));
}

#[test]
fn the_edits_come_back_although_the_model_was_away_for_the_kill_or_for_a_start() {
    let (folder, mut app) = hero();
    fs::rename(folder.path("hero.gltf"), folder.path("away")).unwrap();
    app.reload();
    app.act(marker("wave", "mine"));
    drop(app);
    assert!(folder.start(&[]).notice().contains("Your unsaved edits to hero.gltf are kept"));
    fs::rename(folder.path("away"), folder.path("hero.gltf")).unwrap();
    assert_eq!(folder.start(&["hero.gltf"]).marker_names(), ["mine"]);
}

#[test]
fn a_draft_opens_although_its_clip_is_gone() {
    let folder = killed();
    folder.export(&["hip"], &["idle"]);
    let app = folder.start(&[]);
    assert_eq!((app.marker_names(), app.problems().len(), app.is_unsaved()), (vec!["mine"], 1, true));
}

#[test]
fn saving_asks_if_the_setup_changed_while_the_program_was_dead() {
    let (folder, mut app) = saved_hero();
    app.act(marker("idle", "mine"));
    drop(app);
    folder.write("a.toml", folder.read("a.toml").replace("step", "stomp"));
    let mut app = folder.start(&["a.toml"]);
    assert_eq!(app.marker_names(), ["step", "mine"]);
    save_is_asked_about(&folder, &mut app);
}

#[test]
fn the_edits_of_another_file_or_a_living_window_are_left_alone() {
    let folder = killed();
    let other = folder.start(&["extra.gltf"]);
    assert!(other.notice().starts_with("Unsaved edits to hero.gltf are waiting") && !other.is_unsaved());
    let (first, second) = (folder.start(&["hero.gltf"]), folder.start(&["hero.gltf"]));
    assert_eq!((first.marker_names().len(), second.marker_names().len(), folder.draft_count()), (1, 0, 1));
}

#[test]
fn a_damaged_draft_is_set_aside() {
    let folder = killed();
    let draft = folder
        .path("drafts")
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().path())
        .find(|it| crate::document::is_setup(it))
        .unwrap();
    fs::write(&draft, fs::read_to_string(&draft).unwrap() + "[[oops").unwrap();
    let app = folder.start(&["hero.gltf"]);
    assert!(app.notice().contains("set aside") && app.clip_names().len() == 2, "{}", app.notice());
    assert!(fs::read_to_string(draft.with_extension("toml.kept")).unwrap().contains("mine"));
}

#[test]
fn a_draft_as_first_released_still_opens() {
    let folder = Folder::new();
    fs::create_dir(folder.path("drafts")).unwrap();
    folder.write("drafts/1-1.toml", include_str!("../../../tests/setups/first-draft.toml"));
    let app = folder.start(&[]);
    assert_eq!((app.document().setup.markers[0].time_s, app.is_unsaved()), (0.5, true));
}

#[test]
fn a_choice_of_how_to_read_the_model_is_still_unsaved_after_a_kill() {
    let (folder, mut app) = hero();
    let file = app.recipe().rig.file_keys().remove(0);
    app.act(Change::Import(file, crate::import::Options { tick_rate: Some(10.0), ..Default::default() }.into()));
    drop(app);
    assert!(folder.start(&[]).is_unsaved());
}

#[test]
fn a_draft_opens_without_an_added_file_that_is_gone_and_takes_it_when_it_returns() {
    let (folder, mut app) = hero();
    app.act(FileAction::Add(vec![folder.path("extra.gltf")]));
    app.act(marker("jump", "mine"));
    drop(app);
    fs::rename(folder.path("extra.gltf"), folder.path("away")).unwrap();
    let mut app = folder.start(&[]);
    assert_eq!((app.marker_names(), app.clip_names().len()), (vec!["mine"], 2));
    assert_eq!(app.findings()[0].message, "extra.gltf cannot be read, so its clips are left out.");
    fs::rename(folder.path("away"), folder.path("extra.gltf")).unwrap();
    app.reload();
    assert_eq!((app.clip_names().len(), app.problems().len()), (3, 0));
}

#[test]
fn an_older_draft_opens_if_the_newest_cannot() {
    let folder = killed();
    folder.start(&["extra.gltf"]).act(marker("jump", "newer"));
    fs::remove_file(folder.path("extra.gltf")).unwrap();
    assert_eq!((folder.start(&[]).marker_names(), folder.draft_count()), (vec!["mine"], 2));
}
