//! Setup files, and other programs that write to them.

use std::fs;

use super::folder::{Folder, hero};
use super::*;

/// On `a.toml`, which has the marker "step".
pub fn saved_hero() -> (Folder, Driver) {
    let (folder, mut app) = hero();
    app.act(marker("wave", "step"));
    app.act(FileAction::SaveTo(folder.path("a.toml")));
    (folder, app)
}

/// Presses Ctrl+S, and checks that it asks rather than writes. Returns the answer that replaces the file.
#[track_caller]
pub fn save_is_asked_about(folder: &Folder, app: &mut Driver) -> FileAction {
    let before = folder.read("a.toml");
    app.act(FileAction::Save);
    assert_eq!(folder.read("a.toml"), before);
    let Some(Question::SetupChanged { path, found }) = app.messages.question.clone() else {
        panic!("{:?}", app.messages)
    };
    FileAction::SaveOver { path, found }
}

#[test]
fn hidden_parts_are_as_they_were_left() {
    let (folder, mut app) = hero();
    app.act(Change::ShowParts(vec![("arm".into(), false)]));
    app.act(FileAction::SaveTo(folder.path("a.toml")));
    assert_eq!(folder.start(&["a.toml"]).stage.look.shown, [true, false]);
}

#[test]
fn another_programs_change_is_loaded_as_a_step_unless_there_are_unsaved_edits() {
    let (folder, mut app) = saved_hero();
    let text = folder.read("a.toml");
    folder.write("a.toml", text.replace("step", "stomp"));
    app.reload();
    assert_eq!((app.marker_names(), app.is_unsaved()), (vec!["stomp"], false));

    app.act(marker("idle", "mine"));
    folder.write("a.toml", text);
    app.reload();
    assert!(app.marker_names() == ["stomp", "mine"] && app.notice().starts_with("Another program changed a.toml"));
    app.act(FileAction::LoadSetup);
    assert_eq!((app.marker_names(), app.notice()), (vec!["step"], String::new()));
    app.act(Action::Undo);
    assert_eq!(app.marker_names(), ["stomp", "mine"]);
}

#[test]
fn saving_asks_after_a_change_that_came_with_the_model_or_has_a_typo_or_was_never_told() {
    for (typo, is_told) in [(false, true), (true, true), (false, false)] {
        let (folder, mut app) = saved_hero();
        app.act(marker("idle", "mine"));
        folder.export(&["hip"], &["idle", "wave"]);
        folder.write("a.toml", folder.read("a.toml").replace("step\"", if typo { "step" } else { "stomp\"" }));
        if is_told {
            app.reload();
        }
        let replace = save_is_asked_about(&folder, &mut app);
        app.act(replace);
        assert_eq!((folder.start(&["a.toml"]).marker_names(), app.is_unsaved()), (vec!["step", "mine"], false));
    }
}

#[test]
fn a_change_made_while_the_question_is_open_is_asked_about_too() {
    let (folder, mut app) = saved_hero();
    folder.write("a.toml", folder.read("a.toml") + "# one\n");
    let replace = save_is_asked_about(&folder, &mut app);
    folder.write("a.toml", folder.read("a.toml") + "# two\n");
    app.act(replace);
    assert!(folder.read("a.toml").ends_with("# two\n") && app.messages.question.is_some());
}

#[cfg(unix)]
#[test]
fn paths_start_from_the_real_file_when_saving_through_a_link() {
    let (folder, _) = saved_hero();
    fs::create_dir_all(folder.path("deep/down")).unwrap();
    std::os::unix::fs::symlink("../../a.toml", folder.path("deep/down/link.toml")).unwrap();
    let mut app = folder.start(&["deep/down/link.toml"]);
    app.act(FileAction::Add(vec![folder.path("extra.gltf")]));
    app.act(FileAction::Save);
    assert!(folder.read("a.toml").contains(r#"files = ["hero.gltf", "extra.gltf"]"#), "{}", folder.read("a.toml"));
    assert!(folder.path("deep/down/link.toml").is_symlink());
}

#[test]
fn a_file_that_is_read_only_or_not_plainly_a_setup_is_refused_with_the_cause() {
    let (folder, mut app) = saved_hero();
    app.act(marker("idle", "mine"));
    let mut permissions = folder.path("a.toml").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("a.toml"), permissions).unwrap();
    for (name, text, cause) in [
        ("a.toml", None, "it is read-only"),
        ("newer.toml", Some("\u{feff}version = 2"), "from a newer rigscope"),
        ("Cargo.toml", Some("[package]"), "not a rigscope setup"),
        ("typos.toml", Some("[files]\nexclude = ['a']"), "not a rigscope setup"),
        ("broken.toml", Some("\n[package"), "not valid TOML (line 2"),
        ("a.glb", Some("glTF"), "must end in .toml"),
    ] {
        text.iter().for_each(|text| folder.write(name, text));
        let before = folder.read(name);
        app.act(FileAction::SaveTo(folder.path(name)));
        assert!(app.notice().contains(name) && app.notice().contains(cause), "{}", app.notice());
        assert!(folder.read(name) == before && app.is_unsaved());
    }
}

#[test]
fn save_as_asks_about_the_file_that_the_added_extension_leads_to() {
    let (folder, _) = saved_hero();
    let mut app = folder.start(&["hero.gltf"]);
    app.act(FileAction::Chosen(Purpose::Save, vec![folder.path("a")]));
    let Some(Question::Replace { path, action }) = app.messages.question.clone() else { panic!("{:?}", app.messages) };
    assert!(path == folder.path("a.toml") && folder.read("a.toml").contains("step"));
    app.act(action);
    assert!(!folder.read("a.toml").contains("step"));
}
