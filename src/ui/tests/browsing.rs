//! The grid of a folder.

use super::*;
use crate::session::tests::folder::Folder;

#[test]
fn a_tile_opens_its_file_the_keys_step_and_return_and_clips_play_on_the_character() {
    let folder = Folder::pack();
    let mut window = Window::new();
    window.act(FileAction::Dropped(vec![folder.path("")]));
    assert!(window.shows("broken.glb") && window.shows("5 files") && !window.shows("Timeline"));
    window.click("Has clips");
    assert!(!window.shows("broken.glb") && window.shows("3 of 5 files"));
    window.choose("Order", "Most clips first");
    window.click("Hero10.gltf");
    window.key(Key::PageDown);
    assert!(window.shows("2 of 3") && window.stage().document().title() == "hero2.gltf");

    window.press(Modifiers::COMMAND, Key::B);
    window.click("Play moves.bvh on the character");
    assert_eq!(window.clip_name(), "moves");
    window.press(Modifiers::COMMAND, Key::B);
    window.press(Modifiers::COMMAND, Key::F);
    window.write("nothing");
    assert!(window.shows("No file matches."));
    [Key::Escape, Key::Escape].into_iter().for_each(|key| window.key(key));
    assert!(window.shows("Timeline"));
}
