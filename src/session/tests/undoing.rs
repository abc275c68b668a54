//! What counts as an edit, and what a step of undo is.

use glam::Quat;

use super::folder::hero;
use super::*;
use crate::anim::LayerMode;
use crate::document::{CueSpec, LayerSpec, MemberSpec, SourceSpec};
use crate::model::{ClipId, NodeId};

fn clip(name: &str) -> SourceSpec {
    SourceSpec::Clip(ClipKey::listed(name))
}

#[test]
fn a_drag_is_undone_as_one_named_step() {
    let mut app = Driver::sample();
    app.act(PlayCommand::SetMode(Mode::Mix));
    let id = app.document().cue_ids[0][0];
    for drag in [[0.1, 0.2], [0.3, 0.4]] {
        drag.into_iter().for_each(|at_s| app.apply(Change::Cue(id, CueSpec::new(clip("idle"), at_s, 0.0))));
        app.apply(Action::EndGesture);
    }
    assert_eq!((app.editor.history().next_undo(), app.editor.history().next_redo()), (Some("changing a cue"), None));
    let steps = [Action::Undo, Action::Undo, Action::Undo, Action::Redo, Action::Redo].map(|action| {
        app.act(action);
        app.document().setup.layers[0].cues[0].at_s
    });
    assert_eq!(steps, [0.2, 0.0, 0.0, 0.2, 0.4]);
}

#[test]
fn a_blend_from_the_clip_view_is_undone_saved_and_taken_to_the_mix() {
    let (folder, mut app) = hero();
    let tree = |weight| SourceSpec::Blend {
        members: vec![MemberSpec::new(clip("idle"), 1.0), MemberSpec::new(clip("wave"), weight)],
        synced: true,
    };
    let weights = |app: &Driver| app.stage.character.clip_weights();
    app.act(Action::SetClipSource(tree(1.0)));
    app.act(Action::SetClipSource(tree(3.0)));
    app.act(Action::Undo);
    let even = [(ClipId(0), 0.5), (ClipId(1), 0.5)];
    assert_eq!(weights(&app), even);

    app.act(FileAction::SaveTo(folder.path("a.toml")));
    assert_eq!(weights(&folder.start(&["a.toml"])), even);
    app.act(Action::TakeBlendToMix);
    assert_eq!((app.stage.transport().mode, weights(&app), app.is_unsaved()), (Mode::Mix, even.to_vec(), true));

    app.act(PlayCommand::SetMode(Mode::Clip));
    [Action::Undo, Action::Undo].into_iter().for_each(|undo| app.act(undo));
    assert_eq!(weights(&app), [(ClipId(0), 1.0)]);
}

#[test]
fn a_turn_by_hand_is_the_step_that_undo_takes_back() {
    let (_folder, mut app) = hero();
    app.act(marker("idle", "breath"));
    app.act(Change::Turn("arm".into(), Some(Quat::from_rotation_x(1.0))));
    let angle = |app: &Driver| app.stage.character.pose.local(NodeId(1)).rotation.to_axis_angle().1;
    assert!((angle(&app) - 1.0).abs() < 1e-5);
    app.act(Action::Undo);
    assert_eq!((angle(&app), app.marker_names()), (0.0, vec!["breath"]));
}

#[test]
fn laying_out_a_crossfade_leaves_the_users_mix_alone() {
    let mut app = Driver::sample();
    app.act(Change::AddLayer(Id::fresh(), LayerSpec::new("", LayerMode::Blend, [CueSpec::new(clip("sit"), 0.0, 0.0)])));
    app.act(Change::LoopRange(Some([0.0, 0.5])));
    let mine = app.recipe().clone();
    app.act(PlayCommand::Crossfade(ClipId(1)));
    app.act(Action::LayOutCrossfade);
    app.stage.tick(1.15);
    let weights = app.stage.character.clip_weights();
    assert!(matches!(weights[..], [(ClipId(0), _), (ClipId(1), half)] if (half - 0.5).abs() < 1e-4), "{weights:?}");
    assert_eq!((app.recipe(), app.editor.history().next_undo()), (&mine, Some("changing the loop range")));

    [Mode::Clip, Mode::Mix].into_iter().for_each(|mode| app.act(PlayCommand::SetMode(mode)));
    assert_eq!((app.document().recipe.clone(), app.stage.transport().range_s()), (mine, [0.0, 0.5]));
}

#[test]
fn a_change_that_cannot_be_made_says_why_and_changes_nothing() {
    let mut app = Driver::sample();
    let too_late = CueSpec::new(clip("idle"), f64::NAN, 0.0);
    for (change, cause) in [
        (cut("idle", "walk"), "there is already a clip \"walk\""),
        (cut("nap", "doze"), "there is no clip \"nap\""),
        (Change::Remove(Id::fresh()), "no longer there"),
        (Change::AddLayer(Id::fresh(), LayerSpec::new("", LayerMode::Blend, [too_late])), "Nothing was changed"),
    ] {
        app.act(Action::DismissNotice);
        app.act(change);
        assert!(app.notice().contains(cause) && !app.is_unsaved(), "{}", app.notice());
    }
}

#[test]
fn the_first_recipe_is_still_reached_after_more_steps_than_are_kept() {
    let (_folder, mut app) = hero();
    for step in 1..600 {
        app.apply_all(vec![Change::LoopRange(Some([0.0, f64::from(step)])).into(), Action::EndGesture]);
    }
    (0..600).for_each(|_| app.apply(Action::Undo));
    assert!(!app.is_unsaved());
}

#[test]
fn a_cue_follows_a_marker_whose_new_name_is_typed_by_way_of_anothers() {
    use crate::anim::{LayerMode, Wait};
    use crate::document::{CueSpec, LayerSpec, SourceSpec};
    let (_folder, mut app) = hero();
    app.act(marker("idle", "a"));
    app.act(marker("idle", "ab"));
    let cue = CueSpec::new(SourceSpec::Clip(ClipKey::listed("wave")), 0.0, 0.0);
    let cue = CueSpec { wait: Some(Wait::Marker("a".into())), ..cue };
    app.act(Change::AddLayer(Id::fresh(), LayerSpec::new("", LayerMode::Blend, [cue])));
    let (id, spec) = app.recipe().playback.markers.iter().map(|(id, it)| (id, it.clone())).next().unwrap();
    for name in ["ab", "abc"] {
        app.apply(Change::Marker(id, MarkerSpec { name: name.into(), ..spec.clone() }));
    }
    assert_eq!(app.document().setup.layers[0].cues[0].wait, Some(Wait::Marker("abc".into())));
}
