//! Opening something else, and quitting.

use super::folder::hero;
use super::*;

#[test]
fn added_attached_and_retargeted_files_are_asked_about_before_another_model_opens() {
    let changes: [fn(crate::document::FileKey) -> Change; 2] =
        [|file| Change::Attach(file, true), |file| Change::Retarget(file, Some(Default::default()))];
    let (folder, mut added) = hero();
    added.act(FileAction::Add(vec![folder.path("extra.gltf")]));
    let changed = changes.map(|change| {
        let mut app = folder.start(&["hero.gltf", "extra.gltf"]);
        assert!(!app.is_unsaved(), "naming the files again gives the same");
        let extra = app.recipe().rig.file_keys().remove(1);
        app.act(change(extra));
        app
    });
    for mut app in changed.into_iter().chain([added]) {
        app.act(FileAction::OpenSample);
        assert_eq!((&app.messages.question, app.document().title()), (&Some(Question::Unsaved), "hero.gltf".into()));
        app.act(FileAction::Discard);
        assert_eq!(app.document().title(), "Sample fox");
    }
    assert_eq!(folder.draft_count(), 0);
}

#[test]
fn a_file_that_does_not_open_asks_nothing_and_leaves_what_was_open() {
    let (folder, mut app) = hero();
    app.act(marker("idle", "mine"));
    for action in [FileAction::Open(vec![folder.path("gone.glb")]), FileAction::Add(vec![folder.path("gone.glb")])] {
        app.act(Action::DismissNotice);
        app.act(action);
        assert!(app.notice().ends_with("gone.glb: there is no such file") && app.messages.question.is_none());
        assert_eq!((app.marker_names(), app.recipe().rig.files.len()), (vec!["mine"], 1));
    }
}

#[test]
fn a_later_open_overtakes_an_earlier_one_whichever_ends_first() {
    for first in [0, 1] {
        let (folder, mut app) = hero();
        app.apply(FileAction::OpenSample);
        app.apply(FileAction::Open(vec![folder.path("extra.gltf")]));
        assert_eq!(app.queue(), [JobKind::Open; 2]);
        app.run_job(first);
        app.run_jobs();
        assert_eq!((app.document().title(), app.notice()), ("extra.gltf".into(), String::new()));
    }
}

#[test]
fn quitting_saves_first_if_told_to_and_a_cancelled_choice_calls_it_off() {
    let (folder, mut app) = hero();
    app.act(marker("idle", "mine"));
    for answer in [FileAction::Cancel, FileAction::Chosen(Purpose::Save, vec![folder.path("a")])] {
        app.act(FileAction::Quit);
        app.act(FileAction::Save);
        assert_eq!((app.choosing.take(), app.has_quit), (Some(Purpose::Save), false));
        app.act(answer);
        assert_eq!(app.messages.question, None);
    }
    assert!(app.has_quit && folder.read("a.toml").contains("mine") && folder.draft_count() == 0);
}

#[test]
fn discarded_edits_leave_no_draft() {
    let (folder, mut app) = hero();
    app.act(marker("idle", "mine"));
    app.act(FileAction::Quit);
    app.act(FileAction::Discard);
    app.keep_edits_now().unwrap();
    assert_eq!((app.has_quit, folder.draft_count()), (true, 0));
}

#[test]
fn quitting_asks_about_an_export_under_way() {
    for (answer, is_written) in [(FileAction::QuitWhenWritten, true), (FileAction::QuitWithoutWriting, false)] {
        let (folder, mut app) = hero();
        app.apply(FileAction::Write(Task::Export(Default::default()), folder.path("out.glb")));
        app.apply(FileAction::Quit);
        assert_eq!(app.messages.question, Some(Question::StillWriting { title: "out.glb".into() }));
        app.apply(answer);
        assert_eq!((app.queue(), app.has_quit), (vec![JobKind::Write], !is_written));
        app.run_jobs();
        assert_eq!((app.has_quit, folder.path("out.glb").exists()), (true, is_written));
    }
}

#[test]
fn an_export_waits_for_the_build_of_the_last_edit() {
    let (folder, mut app) = hero();
    app.apply(cut("wave", "start"));
    app.act(FileAction::Write(Task::Export(Default::default()), folder.path("out.glb")));
    assert_eq!(folder.start(&["out.glb"]).clip_names(), ["idle", "wave", "start"]);
}

#[test]
fn the_question_about_an_export_goes_when_that_ends() {
    let (folder, mut app) = hero();
    app.apply(FileAction::Write(Task::Export(Default::default()), folder.path("out.glb")));
    app.act(FileAction::Quit);
    assert!(app.has_quit && folder.path("out.glb").exists());
}

#[test]
fn quitting_outranks_a_file_that_is_still_opening_and_waits_for_clips_that_are_being_added() {
    let (folder, mut app) = hero();
    app.apply(FileAction::OpenSample);
    app.apply(FileAction::Add(vec![folder.path("extra.gltf")]));
    app.act(FileAction::Quit);
    assert_eq!((&app.messages.question, app.has_quit), (&Some(Question::Unsaved), false));
    app.act(FileAction::Discard);
    assert!(app.has_quit);
}
