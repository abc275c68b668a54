//! Edits as they go through builds in the background.

use super::*;
use crate::document::Rule;
use crate::edit::ClipEdit;
use crate::session::Notice;

fn edit(clips: &[&str], edit: ClipEdit) -> Change {
    Change::add_edits([Edit::new(clips.iter().map(|name| ClipKey::listed(name)), Rule::Clip(edit, None))])
}

#[test]
fn an_edit_that_cannot_apply_says_why_and_leaves_nothing_to_undo() {
    let mut app = Driver::sample();
    app.act(edit(&["sit-down"], ClipEdit::Loop));
    let Some(notice @ Notice::EditRefused(_)) = &app.messages.notice else { panic!("{:?}", app.messages.notice) };
    assert!(notice.to_string().contains("Loop left \"sit-down\" as it was: it never comes back"), "{notice}");
    assert!(!app.editor.has_unsaved_edits() && app.editor.history().next_undo().is_none() && app.editor.is_built());
}

#[test]
fn an_edit_of_several_clips_keeps_those_that_it_suits() {
    let mut app = Driver::sample();
    app.act(edit(&["walk", "sit"], ClipEdit::MarkFootsteps));
    assert!(matches!(&app.messages.notice, Some(Notice::EditRefused(reasons)) if reasons.len() == 1));
    assert_eq!(app.recipe().rig.edits.values().next().unwrap().clips, [ClipKey::listed("walk")]);
    assert!(app.problems().is_empty() && !app.document().setup.markers.is_empty());
    app.act(Action::Undo);
    assert!(app.document().setup.markers.is_empty());
}
