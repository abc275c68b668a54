//! Comparing the open model with another file, and with what it was before a reload.

use super::folder::Folder;
use super::*;
use crate::scene::ShadingMode;

fn kinds(app: &Driver) -> Vec<&'static str> {
    app.stage.overlays.comparison.as_ref().unwrap().changes().iter().map(|it| it.kind.words()[0]).collect()
}

#[test]
fn a_reload_offers_the_version_before_and_the_comparison_follows_later_builds() {
    let folder = Folder::new();
    folder.export(&["body"], &["walk"]);
    let mut app = Driver::after(FileAction::Open(vec![folder.path("hero.gltf")]));
    app.act(cut("walk", "start"));
    app.act(Action::Undo);
    assert!(app.comparing.previous.is_none());

    folder.export_as("hero", &["body"], &["walk"], 2.0);
    app.reload();
    app.act(FileAction::CompareWithPrevious);
    assert!(kinds(&app).contains(&"motion") && app.stage.selection.focus == Focus::Changes);
    assert_eq!((app.stage.scene().actors.len(), app.stage.shading_mode()), (2, ShadingMode::Distance));

    // Until the next comparison is made, nothing points into a model that is gone.
    folder.export(&["body"], &["walk"]);
    app.files_changed();
    app.run_only(JobKind::Build);
    assert_eq!((app.stage.scene().actors.len(), app.stage.shading_mode()), (1, ShadingMode::Material));
    app.run_jobs();
    assert_eq!(kinds(&app), [""; 0]);
    app.act(FileAction::StopComparing);
    assert!(app.stage.scene().actors.len() == 1 && !app.is_unsaved());
}

#[test]
fn a_lost_clip_plays_on_the_old_version_and_a_bad_file_changes_nothing() {
    let folder = Folder::new();
    folder.export(&["body"], &["walk"]);
    folder.export_as("old", &["body"], &["walk", "run"], 1.0);
    let mut app = Driver::after(FileAction::Open(vec![folder.path("hero.gltf")]));
    app.act(FileAction::Compare(folder.path("old.gltf")));
    app.act(FileAction::Compare(folder.path("absent.glb")));
    assert!(app.notice().starts_with("Could not compare with") && app.notice().contains("absent.glb"));
    assert_eq!(kinds(&app), ["clip-removed"]);
    app.act(StageAction::GoToChange(0));
    assert_eq!(app.stage.overlays.comparison.as_ref().unwrap().lost_clip(), Some("run"));

    app.act(FileAction::OpenSample);
    assert!(app.comparing.baseline.is_none() && app.stage.overlays.comparison.is_none());
}
