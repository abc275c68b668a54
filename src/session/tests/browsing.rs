//! Looking through a folder.

use super::folder::Folder;
use super::*;
use crate::document::folder::PreviewCache;
use crate::model::ClipId;
use crate::session::browser::Query;

fn browser(app: &Driver) -> &Browser {
    app.browser.as_ref().unwrap()
}

fn listed(app: &Driver) -> Vec<&str> {
    browser(app).listed.iter().map(|&at| browser(app).entries[at].name.whole.as_str()).collect()
}

/// With the folder listed, and no preview begun.
fn browse(folder: &Folder, cache: &Folder) -> Driver {
    let mut app = Driver::new(None);
    app.preview_cache = Some(PreviewCache::new(cache.path("thumbnails"), PreviewCache::MOST_BYTES).into());
    app.apply(FileAction::Open(vec![folder.path("")]));
    app.run_only(JobKind::List);
    app
}

#[test]
fn tiles_are_searched_sorted_and_filtered_and_an_unreadable_one_says_why() {
    let (folder, cache) = (Folder::pack(), Folder::new());
    let mut app = browse(&folder, &cache);
    assert_eq!(listed(&app), ["broken.glb", "hero2.gltf", "Hero10.gltf", "moves.bvh", "props/crate.obj"]);
    app.run_jobs();
    assert!(
        matches!(&browser(&app).entries[0].summary, Some(Err(cause)) if !cause.contains("broken.glb") && !cause.is_empty())
    );
    for (query, wanted) in [
        (Query { search: "HERO 1".into(), ..Query::default() }, &["Hero10.gltf"][..]),
        (
            Query { has_clips: true, sort: Sort::MostClips, ..Query::default() },
            &["Hero10.gltf", "hero2.gltf", "moves.bvh"],
        ),
        (Query { has_warnings: true, sort: Sort::Worst, ..Query::default() }, &["broken.glb", "props/crate.obj"]),
    ] {
        app.act(BrowseAction::Query(query));
        assert_eq!(listed(&app), wanted);
    }
}

#[test]
fn tiles_on_screen_come_first_few_pictures_are_held_and_a_second_visit_draws_only_what_changed() {
    let (folder, cache) = (Folder::new(), Folder::new());
    (0..150).for_each(|number| folder.write(&format!("{number}.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
    let mut app = browse(&folder, &cache);
    app.apply(BrowseAction::OnScreen(140..144));
    app.run_only(JobKind::ReadPreviews);
    // One may have been begun before the first tiles were laid out.
    for _ in 0..5 {
        app.queue();
        app.run_job(0);
    }
    assert!((140..144).all(|entry| browser(&app).picture(entry).is_some()));
    app.run_jobs();
    let held = (0..150).filter(|&entry| browser(&app).picture(entry).is_some()).count();
    assert!(
        held == 120
            && browser(&app).picture(140).is_some()
            && browser(&app).entries.iter().all(|it| it.summary.is_some())
    );

    folder.write("7.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n");
    let mut app = browse(&folder, &cache);
    app.run_only(JobKind::ReadPreviews);
    assert_eq!(Vec::from_iter((0..150).filter(|&at| browser(&app).entries[at].summary.is_none())), [7]);
}

#[test]
fn stepping_keeps_the_overlays_the_side_and_the_clip_and_passes_a_file_that_does_not_open() {
    let (folder, cache) = (Folder::pack(), Folder::new());
    let mut app = browse(&folder, &cache);
    app.act(BrowseAction::Open(1));
    app.act(PlayCommand::Crossfade(ClipId(1)));
    app.act(Toggle::Ghosts);
    app.act(CameraMove::LookFrom(crate::scene::Viewpoint::Back));
    let side = app.stage.viewport.view.camera.rotation();
    app.act(BrowseAction::Step(1));
    assert_eq!((app.document().title(), app.stage.transport().main_clip()), ("Hero10.gltf".into(), Some(ClipId(2))));
    assert!(
        app.stage.is_on(Toggle::Ghosts)
            && app.stage.viewport.view.camera.rotation() == side
            && app.shown_browser().is_none()
    );

    [-1, -1].into_iter().for_each(|by| app.act(BrowseAction::Step(by)));
    assert!(app.notice().contains("broken.glb") && app.document().title() == "hero2.gltf");
    app.act(BrowseAction::Step(-1));
    assert_eq!((app.document().title(), app.notice()), ("crate.obj".into(), String::new()));
}

#[test]
fn a_file_of_clips_plays_on_the_open_character_and_is_added_once() {
    let (folder, cache) = (Folder::pack(), Folder::new());
    let mut app = browse(&folder, &cache);
    app.act(BrowseAction::Open(1));
    for _ in 0..2 {
        app.act(PlayCommand::Crossfade(ClipId(0)));
        app.act(BrowseAction::Show(true));
        app.act(BrowseAction::PlayOnCharacter(3));
        assert_eq!(
            (app.clip_names(), app.stage.transport().main_clip()),
            (vec!["idle", "wave", "moves"], Some(ClipId(2)))
        );
        assert!(app.is_playing());
    }
}

#[test]
fn tiles_and_the_opened_character_follow_the_folders_rules() {
    let (folder, cache) = (Folder::new(), Folder::new());
    folder.export(&["body"], &["idle"]);
    folder.export_as("moves", &["body"], &["walk"], 1.0);
    folder.export_as("old", &["body"], &[], 1.0);
    let worst_with = |more: &str| {
        let rules = "ignore = 'old.*'\n[[characters]]\nmodel = 'hero.gltf'\nclips = 'mov*'\n";
        folder.write("rigscope-rules.toml", format!("{rules}{more}"));
        let mut app = browse(&folder, &cache);
        app.run_jobs();
        (
            Vec::from_iter(
                browser(&app).entries.iter().map(|it| it.readable().unwrap().worst.clone().unwrap_or_default()),
            ),
            app,
        )
    };
    assert_eq!(worst_with("require_clips = ['idle', 'walk']").0, ["", ""]);
    let accepted = "require_in_place = 'walk'\n[[accept]]\ncode = 'root-travel'\nreason = 'It leads'";
    assert_eq!(worst_with(accepted).0, ["", ""]);
    let (worst, mut app) = worst_with("require_clips = 'jump'\nrequire_in_place = 'walk'");
    assert_eq!(worst, ["Missing clip", "Root travels"]);
    app.act(BrowseAction::Open(1));
    assert_eq!((app.clip_names(), app.stage.transport().main_clip()), (vec!["idle", "walk"], Some(ClipId(1))));
    assert!(app.findings()[0].code == "root-travel" && !app.is_unsaved());

    let (worst, app) = worst_with("max_joint = 3");
    assert!(worst.len() == 3 && app.notice().contains(r#"line 5: there is no key "max_joint""#), "{}", app.notice());
}
