//! Editing clips, and repairing findings.

use glam::Quat;

use super::*;
use crate::import::Builder;
use crate::model::{Channel, ClipId};
use crate::session::{PlayCommand, StageAction};

fn names(window: &Window) -> Vec<&str> {
    window.stage().model().clips.iter().map(|clip| clip.name.as_str()).collect()
}

fn edit_clip(window: &mut Window, what: &str) {
    window.press(Modifiers::COMMAND, Key::K);
    window.write(&format!("Clip: {what}"));
    window.key(Key::Enter);
}

#[test]
fn f2_renames_and_refuses_a_name_in_use_and_delete_goes_on_to_the_next_clip() {
    let mut window = Window::new();
    window.click("walk");
    window.key(Key::F2);
    window.write("run");
    assert!(window.says("there is already a clip") && !window.shows("Rename"));
    window.write("ning");
    window.key(Key::Enter);
    assert_eq!((names(&window)[1], window.clip_name()), ("running", "running"));

    window.key(Key::Delete);
    assert_eq!((names(&window).len(), window.clip_name()), (6, "run"));
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(names(&window)[1], "running");
}

#[test]
fn a_selection_is_renamed_by_replacing_a_piece() {
    let mut window = Window::new();
    window.act(StageAction::SelectClips([ClipId(1), ClipId(2)].into()));
    window.key(Key::F2);
    window.write("fox ");
    window.key(Key::Enter);
    assert_eq!(names(&window)[..3], ["idle", "fox walk", "fox run"]);
}

#[test]
fn a_trim_takes_the_range_and_can_be_ghosted_switched_off_and_deleted() {
    let mut window = Window::new();
    let whole_s = window.stage().model().clips[0].duration_s;
    window.act(PlayCommand::SetClipRange(Some([0.2, 0.7])));
    edit_clip(&mut window, "Trim");
    assert!((window.stage().model().clips[0].duration_s - 0.5).abs() < 1e-5);
    window.click("Ghost of the unedited clip");
    assert_eq!(window.stage().extras().ghosts.len(), 1);

    window.click("Apply Trim: idle");
    assert_eq!(window.stage().model().clips[0].duration_s, whole_s);
    window.key(Key::Delete);
    assert!(window.stage().extras().ghosts.is_empty() && !window.session().editor.has_unsaved_edits());
}

#[test]
fn a_findings_button_and_fix_all_each_clear_it() {
    let mut builder = Builder::from(Window::new().stage().model().clone());
    let spine = builder.nodes.iter().position(|node| node.name == "spine").unwrap();
    for channel in builder.clips[..2].iter_mut().flat_map(|clip| &mut clip.channels) {
        if let Channel::Rotation(node, track) = channel
            && node.0 == spine
        {
            for (time_s, degrees) in [(0.3, 0.0f32), (0.3 + 1.0 / 30.0, 80.0), (0.3 + 2.0 / 30.0, 0.0)] {
                track.insert(time_s, track.sample(0.3) * Quat::from_rotation_x(degrees.to_radians()));
            }
        }
    }
    builder.clips.remove(0);
    let pops = |window: &Window| window.session().findings().iter().filter(|it| it.code == "rotation-pop").count();
    for button in ["Smooth the pops", "Fix all"] {
        let mut window = Window::on(Driver::of(builder.clone().build().unwrap()));
        window.click("Findings");
        assert_eq!(pops(&window), 1);
        window.click(button);
        assert_eq!((pops(&window), window.session().editor.recipe().rig.edits.len()), (0, 1), "{button}");
    }
}
