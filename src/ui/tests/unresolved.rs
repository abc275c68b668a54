//! What the window shows of a recipe: its steps, its blends, what does not resolve, and its questions.

use super::*;

/// On a setup for the sample that also names a clip and a joint that the sample lacks.
fn incomplete() -> (tempfile::TempDir, Window) {
    let folder = tempfile::tempdir().unwrap();
    let text = "files = ['rigscope:sample']\n[[layers]]\nmask = ['chest', 'wing']\n\
        [[layers.cues]]\nclip = 'walk'\n[[layers.cues]]\nclip = 'fly'\nat = 0.5\n";
    std::fs::write(folder.path().join("a.toml"), text).unwrap();
    let window = Window::on(Driver::after(FileAction::Open(vec![folder.path().join("a.toml")])));
    (folder, window)
}

#[test]
fn what_does_not_resolve_is_listed_survives_other_edits_and_can_be_mended_or_forgotten() {
    let (_folder, mut window) = incomplete();
    assert!(window.says("Part of the setup cannot play") && window.shows("2 unresolved"));
    window.click("Dismiss");
    window.click("Layer 1");
    window.click("Mask hips");
    assert!(window.shows("wing (missing) and below") && window.shows("hips and below"));

    window.click("Cue fly (missing)");
    window.choose("Source clip", "run");
    window.click("1 unresolved");
    window.click("Forget: there is no joint \"wing\"");
    assert!(!window.says("unresolved") && window.setup().layers[0].cues.len() == 2);
}

#[test]
fn undo_and_redo_name_their_steps() {
    let mut window = Window::new();
    window.key(Key::K);
    window.key(Key::Delete);
    window.press(Modifiers::COMMAND, Key::Z);
    window.click("Edit");
    assert!(window.says("Undo adding a marker") && window.says("Redo deleting a marker"));
}

#[test]
fn a_blend_joins_the_clip_list_and_one_click_takes_it_to_the_mix() {
    let mut window = Window::new();
    window.click("Blend");
    window.click("Weight of run");
    window.click("walk");
    window.tick(1.0);
    window.click("Blend of idle + run");
    window.tick(1.0);
    assert_eq!(window.stage().character.clip_weights().len(), 2);
    window.click("To Mix");
    assert!(window.stage().transport().mode == Mode::Mix && window.shows("Cue idle + run"));
}

#[test]
fn saving_over_another_programs_change_asks_and_the_remark_goes_by_itself() {
    let (folder, mut window) = incomplete();
    let path = folder.path().join("a.toml");
    std::fs::write(&path, "files = ['rigscope:sample']").unwrap();
    window.press(Modifiers::COMMAND, Key::S);
    window.key(Key::Escape);
    assert!(!window.says("Another program") && !std::fs::read_to_string(&path).unwrap().contains("fly"));
    window.press(Modifiers::COMMAND, Key::S);
    window.click("Replace");
    assert!(window.shows("Saved a.toml") && std::fs::read_to_string(&path).unwrap().contains("fly"));
    window.0.run_steps(20);
    assert!(!window.shows("Saved a.toml"));
}
